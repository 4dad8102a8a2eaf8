// Plays moves with chessops, and represents a line of play as a list of positions.

import { Chess, normalizeMove, type Position } from "chessops/chess";
import { INITIAL_FEN, makeFen, parseFen } from "chessops/fen";
import { makeSanAndPlay, parseSan } from "chessops/san";
import type { Move } from "chessops/types";
import { opposite, parseUci } from "chessops/util";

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

const NULL_MOVE = "--";
const FIGURINES = "♔♕♖♗♘♙♚♛♜♝♞♟";

/** Returns a move as chessops reads it: with letters for its pieces, and with O for castling. */
function standardSan(written: string): string {
  return written
    .replace(/[♔-♟]/g, (figurine) => "KQRBNP".charAt(FIGURINES.indexOf(figurine) % 6))
    .replace(/^P| ?e\.p\.$|\+\+$/g, "")
    .replace(":", "x")
    .replace(/[0o]/g, "O");
}

/** A side that is in check cannot pass. */
function afterNullMove({ position }: Stop): Stop | undefined {
  if (position.isCheck()) return undefined;
  const next = position.clone();
  next.epSquare = undefined;
  next.halfmoves += 1;
  if (next.turn === "black") next.fullmoves += 1;
  next.turn = opposite(next.turn);
  return { position: next, san: NULL_MOVE };
}

/** Plays a move in SAN. It also accepts a move that is given by its squares, as `g1f3`, and a null move. */
export function afterSan(stop: Stop, written: string): Stop | undefined {
  if (/^(--|Z0|0000|@@@@)$/.test(written)) return afterNullMove(stop);
  const [{ position }, san] = [stop, standardSan(written)];
  const move = parseSan(position, san) ?? parseUci(san.replace(/[-x+#]/g, ""));
  return move && position.isLegal(move) ? after(stop, normalizeMove(position, move)) : undefined;
}

/** Returns the moves of a text such as `1.e4 c5 2. Nf3!`, without their numbers and marks. */
export function movesIn(text: string): string[] {
  const words = text.replace(/\d+\s*(\.+|…)|[!?,]/g, " ").split(/\s+/);
  return words.filter((word) => word !== "");
}

export interface Line {
  /** The positions of the line, beginning with its start. */
  stops: [Stop, ...Stop[]];
  /** The illegal move at which the line broke off, if there is one. */
  illegal?: string;
}

export function played(start: Stop, moves: string[]): Line {
  const stops: Line["stops"] = [start];
  let last = start;
  for (const san of moves) {
    const next = afterSan(last, san);
    if (!next?.move) return { stops, illegal: san };
    stops.push(next);
    last = next;
  }
  return { stops };
}

export function movesOf(stops: Stop[]): string {
  return stops.flatMap((stop) => stop.san ?? []).join(" ");
}

/** Returns the number of the move that led to this position: `12.` or `12…`. */
export function moveNumber({ position }: Stop): string {
  return position.turn === "black" ? `${position.fullmoves}.` : `${position.fullmoves - 1}…`;
}

export function moveText(stop: Stop): string {
  return stop.san === undefined ? "the start" : `${moveNumber(stop)}${stop.san}`;
}

/**
 * Returns the fields of the explorer's address at the end of these stops. No game has a null move, so they start after
 * it.
 */
export function explorerFields(way: Stop[]): { fen?: string; moves: string } {
  const lastNullMove = way.findLastIndex((stop) => stop.san === NULL_MOVE);
  const [start, ...moves] = way.slice(Math.max(0, lastNullMove));
  const fen = start && fenOf(start);
  return { fen: fen === INITIAL_FEN ? undefined : fen, moves: movesOf(moves) };
}
