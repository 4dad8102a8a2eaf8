// Shows one section of a report, as a table or as curves.

import { type Fields, href } from "../address";
import type { Column, Row, Table } from "../answers";
import { Chart, MONTH_STEPS, WHOLE_STEPS } from "../parts/Chart";
import { Bar } from "../parts/ResultBar";
import { useThemeTitle } from "../useReply";
import { monthText, spoken, yearOf } from "../words";
import { type ClockBands, errorsLink } from "./errorLinks";

export interface SectionData {
  name: string;
  title: string;
  note: string;
  table: Table;
}

/** The sections that are drawn as curves, with the columns of their axes. */
const CURVES: Record<string, { time: "month" | "year"; value: string } | undefined> = {
  rating: { time: "month", value: "rating" },
  years: { time: "year", value: "share" },
};
/** The columns that a table omits, because the result bar, the indentation or the link to a game conveys them. */
const UNLISTED = ["wins", "draws", "losses", "level", "ply"];

interface SectionProps {
  section: SectionData;
  subject: Fields;
  clockBands: ClockBands;
}

/** Draws a section as one curve for each speed. */
function Curves({ section, time, value }: { section: SectionData; time: "month" | "year"; value: string }) {
  const { rows } = section.table;
  const when = (row: Row) => yearOf(String(row[time]));
  const x = [...new Set(rows.map(when))].sort((a, b) => a - b);
  const curve = (speed: Row[string]) => {
    const known = new Map(
      rows.filter((row) => row.speed === speed).map((row) => [when(row), Number(row[value])]),
    );
    return { label: spoken(String(speed || value)), values: x.map((at) => known.get(at) ?? null) };
  };
  return (
    <Chart
      title={section.title}
      x={x}
      xText={time === "month" ? monthText : String}
      xSteps={time === "month" ? MONTH_STEPS : WHOLE_STEPS}
      bridgesGaps
      yText={value === "share" ? (share) => `${Number(share.toPrecision(3))}%` : undefined}
      series={[...new Set(rows.map((row) => row.speed))].map(curve)}
    />
  );
}

function listedColumns({ columns, rows }: Table): Column[] {
  const isTree = columns.some(({ name }) => name === "level");
  const isListed = (name: string) => !UNLISTED.includes(name) && !(isTree && name === "line");
  return columns.filter(({ name }) => isListed(name) && rows.some((row) => row[name] !== null));
}

function Figures({ section, subject, clockBands }: SectionProps) {
  const titleOf = useThemeTitle();
  const [columns, { rows }] = [listedColumns(section.table), section.table];
  const hasResults = rows.some((row) => row.wins !== undefined);
  const hasFraction = (name: string) =>
    rows.some((row) => typeof row[name] === "number" && !Number.isInteger(row[name]));
  const fractions = new Set(columns.map(({ name }) => name).filter(hasFraction));
  const color = section.name.match(/^(white|black)_/)?.[1];
  const content = (row: Row, name: string, above: Row | undefined) => {
    const text = String(row[name] ?? "");
    if (name === "moves" && row.level !== undefined) {
      const moves = `${subject.moves ?? ""} ${row.line}`.trim();
      const style = { marginLeft: `${Number(row.level) * 0.9}em` };
      return (
        <a class="line" style={style} href={href("explorer", { ...subject, color, moves })}>
          {text}
        </a>
      );
    }
    if (["game_id", "game", "line"].includes(name) && row.game_id !== undefined) {
      return <a href={href("game", { id: String(row.game_id), ply: row.ply?.toString() })}>{text}</a>;
    }
    if (name === "opening") return text !== above?.opening && <span class="note">{text}</span>;
    if (name === "last_played" || name === "date") return <span class="brief">{text}</span>;
    if (name === "theme") return titleOf(text);
    const figure = fractions.has(name) && text !== "" ? Number(text).toFixed(1) : text;
    const errors = errorsLink(name, row, subject, clockBands);
    return errors ? (
      <a href={errors} title="List these moves">
        {figure}
      </a>
    ) : (
      figure
    );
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
          {columns.map(({ name, is_number }) => [
            <th key={name} class={is_number ? "number" : undefined}>
              {spoken(name)}
            </th>,
            name === "score" && hasResults && (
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
            {columns.map(({ name, is_number }) => [
              <td key={name} class={is_number ? "number" : undefined}>
                {content(row, name, rows[index - 1])}
              </td>,
              name === "score" && hasResults && (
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
  const axes = CURVES[section.name];
  return (
    <section class="card" aria-label={section.title}>
      <h2>{section.title}</h2>
      <p class="note">{section.note}</p>
      <div class="scrolls">{axes ? <Curves section={section} {...axes} /> : <Figures {...props} />}</div>
    </section>
  );
}
