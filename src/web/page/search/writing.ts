// Writes the query that the board and the forms stand for.

import { makeBoardFen } from "chessops/fen";
import type { Fields } from "../address";
import { enclosed, filterTerms } from "../filters";
import { boardOf } from "../parts/Diagram";

/** The fields that are lists, of squares, counts such as `Q=0`, or themes such as `fork(white)`. */
export function listOf(text: string | undefined): string[] {
  return text?.split(" ").filter((item) => item !== "") ?? [];
}

function patternTerms(fields: Fields): string[] {
  const board = boardOf(fields.board ?? "");
  const terms: string[] = [];
  if (board && fields.fit === "pawns") {
    const pawns = board.clone();
    for (const square of board.occupied.diff(board.pawn)) pawns.take(square);
    terms.push(`pawn_structure("${makeBoardFen(pawns)}")`);
  } else if (board?.occupied.nonEmpty()) {
    terms.push(`${fields.fit === "exact" ? "position" : "subfen"}("${makeBoardFen(board)}")`);
  }
  if (fields.empty) terms.push(`none(occupied & "${fields.empty}")`);
  if (fields.material) terms.push(`material_count("${listOf(fields.material).join(",")}")`);
  return [...terms, ...listOf(fields.structures)];
}

/** What is asked of one position, and then of the game for each motif, mate or idea. */
function chessTerms(fields: Fields): string[] {
  let standing = patternTerms(fields);
  if (fields.held && standing.length > 0) standing = [`Held(${standing.join(" and ")}, ${fields.held})`];
  if (fields.turn) standing.push(`to_move(${fields.turn})`);
  const events = listOf(fields.themes);
  const moments = standing.length > 0 ? [standing.join(" and "), ...events] : events;
  return fields.together || moments.length === 1 ? moments : moments.map((moment) => `Ever(${moment})`);
}

export function written(fields: Fields): string {
  const chess = chessTerms(fields);
  const either = fields.mirror && chess.length > 0 ? [`FlipColor(${chess.join(" and ")})`] : chess;
  return [...either, ...filterTerms(fields)].join(" and ");
}

/** The field `query` is there once the text has been edited. */
export function queryOf(fields: Fields): string {
  return fields.query ?? written(fields);
}

/** The edited query, after the forms have gone from writing `before` to writing `now`. What was typed is kept. */
export function rewritten(edited: string, before: string, now: string): string {
  if (before === now) return edited;
  if (before !== "" && edited.includes(before)) {
    if (now !== "") return edited.replace(before, () => now);
    const rest = edited.replace(`${before} and `, "").replace(` and ${before}`, "");
    if (rest !== edited) return rest;
  }
  if (now === "" || edited.trim() === "") return now || edited;
  return `${now} and ${/\bor\b|\|\||#/i.test(edited) ? enclosed(edited) : edited}`;
}
