// Builds the links from a report's shares of inaccuracies, mistakes and blunders to searches for those moves.

import { type Fields, href } from "../address";
import type { Row } from "../answers";
import { playerTerm } from "../filters";
import { enclosed, quoted } from "../terms";

/** The bands of clock time, each with its upper limit in seconds and its label. The last band has no limit. */
export type ClockBands = [number | null, string][];

const JUDGEMENTS = new Map([
  ["inaccuracies", "inaccuracy"],
  ["mistakes", "mistake"],
  ["blunders", "blunder"],
  ["opponent_blunders", "blunder"],
]);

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

function rowCondition(row: Row, bands: ClockBands): string {
  if (typeof row.phase === "string") return `phase = ${sqlText(row.phase)}`;
  const index = bands.findIndex(([, label]) => label === row.clock);
  const [start, end] = [bands[index - 1]?.[0] ?? 0, bands[index]?.[0]];
  return end ? `clock >= ${start} AND clock < ${end}` : `clock >= ${start}`;
}

/** Returns the address of the moves that a cell counts, if it counts errors and there are any. */
export function errorsLink(column: string, row: Row, subject: Fields, bands: ClockBands): string | undefined {
  const judgement = JUDGEMENTS.get(column);
  if (!judgement || !row[column]) return undefined;
  const sql = [
    "SELECT game_id, ply, mover_name, san, cp_loss, clock, board",
    `FROM search_plies(${sqlText(movesQuery(subject, column.startsWith("opponent")))})`,
    `WHERE judgement = ${sqlText(judgement)} AND ${rowCondition(row, bands)}`,
    "ORDER BY cp_loss DESC, game_id, ply",
  ];
  return href("sql", { sql: sql.join("\n") });
}
