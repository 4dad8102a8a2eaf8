// This module plays moves with chessops, and represents a line of play as a list of positions.

import { Chess, normalizeMove, type Position } from "chessops/chess";
import { INITIAL_FEN, makeFen, parseFen } from "chessops/fen";
import { makeSanAndPlay, parseSan } from "chessops/san";
import type { Move } from "chessops/types";
import { opposite, parseUci } from "chessops/util";

/** A node of a line holds a position, and the move that led to it unless the line starts there. */
export interface LineNode {
  position: Position;
  move?: Move;
  san?: string;
}

export function startAt(fen: string | undefined): LineNode | undefined {
  const position = parseFen(fen ?? INITIAL_FEN).chain((setup) => Chess.fromSetup(setup));
  return position.isOk ? { position: position.value } : undefined;
}

export function fenOf({ position }: LineNode): string {
  return makeFen(position.toSetup());
}

export function after(node: LineNode, move: Move): LineNode {
  const position = node.position.clone();
  return { position, move, san: makeSanAndPlay(position, move) };
}

export const NULL_MOVE = "--";
const FIGURINES = "♔♕♖♗♘♙♚♛♜♝♞♟";

/** Returns a move as chessops reads it: with letters for its pieces, and with O for castling. */
function standardSan(written: string): string {
  return written
    .replace(/[♔-♟]/g, (figurine) => "KQRBNP".charAt(FIGURINES.indexOf(figurine) % 6))
    .replace(/^P| ?e\.p\.$|\+\+$/g, "")
    .replace(":", "x")
    .replace(/[0o]/g, "O");
}

/** Passes the turn to the other side. It returns `undefined` in check, where a side cannot pass. */
function afterNullMove({ position }: LineNode): LineNode | undefined {
  if (position.isCheck()) return undefined;
  const next = position.clone();
  next.epSquare = undefined;
  next.halfmoves += 1;
  if (next.turn === "black") next.fullmoves += 1;
  next.turn = opposite(next.turn);
  return { position: next, san: NULL_MOVE };
}

/** Plays a move in SAN. It also accepts a move that is given by its squares, as `g1f3`, and a null move. */
export function afterSan(node: LineNode, written: string): LineNode | undefined {
  if (/^(--|Z0|0000|@@@@)$/.test(written)) return afterNullMove(node);
  const [{ position }, san] = [node, standardSan(written)];
  const move = parseSan(position, san) ?? parseUci(san.replace(/[-x+#]/g, ""));
  return move && position.isLegal(move) ? after(node, normalizeMove(position, move)) : undefined;
}

/** Returns the moves of a text such as `1.e4 c5 2. Nf3!`, without their numbers and marks. */
export function movesIn(text: string): string[] {
  const words = text.replace(/\d+\s*(\.+|…)|[!?,]/g, " ").split(/\s+/);
  return words.filter((word) => word !== "");
}

export interface Line {
  /** The first node is the start of the line, and each move adds one. */
  nodes: [LineNode, ...LineNode[]];
  /** If the line broke off at an illegal move, this is that move. */
  illegal?: string;
}

/** Plays the moves from `start`, up to the first that is illegal. */
export function played(start: LineNode, moves: string[]): Line {
  const nodes: Line["nodes"] = [start];
  let last = start;
  for (const san of moves) {
    const next = afterSan(last, san);
    if (!next?.move) return { nodes, illegal: san };
    nodes.push(next);
    last = next;
  }
  return { nodes };
}

export function movesOf(nodes: LineNode[]): string {
  return nodes.flatMap((node) => node.san ?? []).join(" ");
}

/** Returns the number of the move that led to this position: `12.` or `12…`. */
export function moveNumber({ position }: LineNode): string {
  return position.turn === "black" ? `${position.fullmoves}.` : `${position.fullmoves - 1}…`;
}

export function moveText(node: LineNode): string {
  return node.san === undefined ? "the start" : `${moveNumber(node)}${node.san}`;
}

/**
 * Returns the fields of the explorer's address for the end of a path. The explorer cannot play a null move, so the fields
 * start after the last one.
 */
export function explorerFields(path: LineNode[]): { fen?: string; moves: string } {
  const lastNullMove = path.findLastIndex((node) => node.san === NULL_MOVE);
  const [start, ...moves] = path.slice(Math.max(0, lastNullMove));
  const fen = start && fenOf(start);
  return { fen: fen === INITIAL_FEN ? undefined : fen, moves: movesOf(moves) };
}
