// This module shows one section of a report. The server says whether it is a table, a tree or a chart, and how each
// column is shown, so this file knows no section by its name. A share of errors links to a statement that lists those
// moves.

import { type Fields, href } from "../address";
import type { Row, Table } from "../answers";
import { playerTerm } from "../filters";
import { headingOf, monthText, yearOf } from "../format";
import { Chart, MONTH_STEPS, WHOLE_STEPS } from "../parts/Chart";
import { Bar } from "../parts/ResultBar";
import { enclosed, quoted } from "../terms";
import { useThemeTitle } from "../useRequest";
import { Picture, type PictureData } from "./Picture";

interface CurveLayout {
  kind: "curve";
  x: string;
  is_monthly: boolean;
  y: string;
  is_percent: boolean;
  series: string | null;
}

interface ErrorsStyle {
  kind: "errors";
  judgement: string;
  by_opponent: boolean;
  grouped_by: "phase" | "clock";
}

type CellStyle =
  | { kind: "plain" | "detail" | "one_line" | "score_with_bar" | "moves" | "opening" | "theme" | "game_link" }
  | { kind: "line"; color: string }
  | ErrorsStyle;

/** This mirrors the Rust type `Section`, whose documentation explains each layout and each style. */
export interface SectionData {
  name: string;
  title: string;
  note: string;
  layout: { kind: "table" } | { kind: "tree"; color: string | null } | CurveLayout;
  shown_columns: [string, CellStyle][];
  table: Table;
  pictures: PictureData[];
}

/** Each band of clock time has its upper limit in seconds and its label. The last band has no limit. */
export type ClockBands = [number | null, string][];

interface SectionProps {
  section: SectionData;
  subject: Fields;
  clockBands: ClockBands;
}

function Curves({ section, layout }: { section: SectionData; layout: CurveLayout }) {
  const { rows } = section.table;
  const timeOf = (row: Row) => yearOf(String(row[layout.x]));
  const nameOf = (row: Row) => String((layout.series && row[layout.series]) || layout.y);
  const x = [...new Set(rows.map(timeOf))].sort((a, b) => a - b);
  const curve = (name: string) => {
    const known = new Map(
      rows.filter((row) => nameOf(row) === name).map((row) => [timeOf(row), Number(row[layout.y])]),
    );
    return { label: headingOf(name), values: x.map((time) => known.get(time) ?? null) };
  };
  return (
    <Chart
      title={section.title}
      x={x}
      xText={layout.is_monthly ? monthText : String}
      xSteps={layout.is_monthly ? MONTH_STEPS : WHOLE_STEPS}
      bridgesGaps
      yText={layout.is_percent ? (share) => `${Number(share.toPrecision(3))}%` : undefined}
      series={[...new Set(rows.map(nameOf))].map(curve)}
    />
  );
}

function sqlText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** Returns the query for the plies that the report's side, or its opponent, has moved to. */
function movesQuery({ player, moves, where }: Fields, isOpponent: boolean): string {
  const moved = `moved(${isOpponent ? "black" : "white"})`;
  const terms = [
    player ? `FlipColor(${playerTerm(player, "white")} and ${moved})` : moved,
    moves && `Ever(exact_position(${quoted(moves)}))`,
    where && `Ever${enclosed(where)}`,
  ];
  return terms.filter(Boolean).join(" and ");
}

/** Returns the SQL condition for the moves that a row counts. */
function rowCondition(row: Row, style: ErrorsStyle, bands: ClockBands): string {
  if (style.grouped_by === "phase") return `phase = ${sqlText(String(row.phase))}`;
  const index = bands.findIndex(([, label]) => label === row.clock);
  const [start, end] = [bands[index - 1]?.[0] ?? 0, bands[index]?.[0]];
  return end ? `clock >= ${start} AND clock < ${end}` : `clock >= ${start}`;
}

/** Returns the address of the SQL view that lists the errors which a cell counts. */
function errorsLink(row: Row, style: ErrorsStyle, subject: Fields, bands: ClockBands): string {
  const sql = [
    "SELECT game_id, ply, mover_name, san, cp_loss, clock, board",
    `FROM search_plies(${sqlText(movesQuery(subject, style.by_opponent))})`,
    `WHERE judgement = ${sqlText(style.judgement)} AND ${rowCondition(row, style, bands)}`,
    "ORDER BY cp_loss DESC, game_id, ply",
  ];
  return href("sql", { sql: sql.join("\n") });
}

function SectionTable({ section: { layout, shown_columns, table }, subject, clockBands }: SectionProps) {
  const titleOf = useThemeTitle();
  const { rows } = table;
  const columns = shown_columns.filter(([, style]) => style.kind !== "detail");
  const classOf = (name: string) =>
    table.columns.some((column) => column.name === name && column.is_number) ? "number" : undefined;
  const hasFraction = (name: string) =>
    rows.some((row) => typeof row[name] === "number" && !Number.isInteger(row[name]));
  const content = (row: Row, name: string, style: CellStyle, above: Row | undefined) => {
    const value = row[name];
    const text = typeof value === "number" && hasFraction(name) ? value.toFixed(1) : String(value ?? "");
    switch (style.kind) {
      case "moves": {
        const color = (layout.kind === "tree" && layout.color) || undefined;
        const moves = `${subject.moves ?? ""} ${row.line}`.trim();
        const indentation = { marginLeft: `${Number(row.level) * 0.9}em` };
        return (
          <a class="line" style={indentation} href={href("explorer", { ...subject, color, moves })}>
            {text}
          </a>
        );
      }
      case "line":
        return (
          <a href={href("explorer", { ...subject, color: style.color, moves: text, flip: 1 })}>{text}</a>
        );
      case "game_link":
        return <a href={href("game", { id: String(row.game_id), ply: row.ply?.toString() })}>{text}</a>;
      case "opening":
        return text !== above?.[name] && <span class="note">{text}</span>;
      case "one_line":
        return <span class="brief">{text}</span>;
      case "theme":
        return titleOf(text);
      case "errors":
        if (!value) return text;
        return (
          <a href={errorsLink(row, style, subject, clockBands)} title="List these moves">
            {text}
          </a>
        );
      default:
        return text;
    }
  };
  const bar = (row: Row) => (
    <Bar
      parts={[
        { games: Number(row.wins), name: "won", noun: "win" },
        { games: Number(row.draws), name: "draw", noun: "draw" },
        { games: Number(row.losses), name: "lost", noun: "defeat" },
      ]}
    />
  );
  return (
    <table>
      <thead>
        <tr>
          {columns.map(([name, style]) => [
            <th key={name} class={classOf(name)}>
              {headingOf(name)}
            </th>,
            style.kind === "score_with_bar" && (
              <th key="bar" class="results">
                Won / drawn / lost
              </th>
            ),
          ])}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            {columns.map(([name, style]) => [
              <td key={name} class={classOf(name)}>
                {content(row, name, style, rows[index - 1])}
              </td>,
              style.kind === "score_with_bar" && (
                <td key="bar" class="results">
                  {bar(row)}
                </td>
              ),
            ])}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Section(props: SectionProps) {
  const { section } = props;
  const { layout } = section;
  const content = (
    <div class="scrolls">
      {layout.kind === "curve" ? <Curves section={section} layout={layout} /> : <SectionTable {...props} />}
    </div>
  );
  return (
    <section class="card" aria-label={section.title}>
      <h2>{section.title}</h2>
      <p class="note">{section.note}</p>
      {section.pictures.length === 0 ? (
        content
      ) : (
        <div class="illustrated">
          {section.pictures.map((picture) => (
            <Picture key={picture.caption} picture={picture} />
          ))}
          {content}
        </div>
      )}
    </section>
  );
}
