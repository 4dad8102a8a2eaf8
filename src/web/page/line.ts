// Positions, and the moves between them.

import { Chess, normalizeMove, type Position } from "chessops/chess";
import { INITIAL_FEN, makeFen, parseFen } from "chessops/fen";
import { makeSanAndPlay, parseSan } from "chessops/san";
import type { Move } from "chessops/types";
import { parseUci } from "chessops/util";

/** A position, with the move that led to it. */
export interface Stop {
  position: Position;
  move?: Move;
  san?: string;
}

export function startAt(fen: string | undefined): Stop | undefined {
  const position = parseFen(fen ?? INITIAL_FEN).chain((setup) => Chess.fromSetup(setup));
  return position.isOk ? { position: position.value } : undefined;
}

export function fenOf({ position }: Stop): string {
  return makeFen(position.toSetup());
}

export function after(stop: Stop, move: Move): Stop {
  const position = stop.position.clone();
  return { position, move, san: makeSanAndPlay(position, move) };
}

/** A move by its squares, as `g1f3`, will do too. */
export function afterSan(stop: Stop, san: string): Stop | undefined {
  const { position } = stop;
  const move = parseSan(position, san) ?? parseUci(san);
  return move && position.isLegal(move) ? after(stop, normalizeMove(position, move)) : undefined;
}

/** Text as it is pasted from PGN, without its tags, comments and result. */
export function bareMoves(text: string): string {
  return text.replace(/\{[^}]*\}|\[[^\]]*\]|\$\d+/g, " ").replace(/(1-0|0-1|1\/2-1\/2|\*)\s*$/, "");
}

/** The moves of a text such as `1.e4 c5 2. Nf3!`, without their numbers and marks. */
export function movesIn(text: string): string[] {
  const words = text.replace(/\d+\s*(\.+|…)|[!?,]/g, " ").split(/\s+/);
  return words.filter((word) => word !== "").map((word) => word.replaceAll("0", "O"));
}

export interface Line {
  /** The start is the first. */
  stops: [Stop, ...Stop[]];
  /** The move at which it broke off. */
  illegal?: string;
}

export function played(start: Stop, moves: string[]): Line {
  const stops: Line["stops"] = [start];
  let last = start;
  for (const san of moves) {
    const next = afterSan(last, san);
    if (!next) return { stops, illegal: san };
    stops.push(next);
    last = next;
  }
  return { stops };
}

export function movesOf(stops: Stop[]): string {
  return stops.flatMap((stop) => stop.san ?? []).join(" ");
}

/** That of the move which led here: `12.` or `12…`. */
export function moveNumber({ position }: Stop): string {
  return position.turn === "black" ? `${position.fullmoves}.` : `${position.fullmoves - 1}…`;
}

export function moveText(stop: Stop): string {
  return stop.san === undefined ? "the start" : `${moveNumber(stop)}${stop.san}`;
}

/** The fields of the explorer's address, at the end of these stops. */
export function explorerFields(stops: Stop[]): { fen?: string; moves: string } {
  const fen = stops[0] && fenOf(stops[0]);
  return { fen: fen === INITIAL_FEN ? undefined : fen, moves: movesOf(stops) };
}
