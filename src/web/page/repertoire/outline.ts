// This module declares the server's answer about a repertoire, and links its lines to the explorer.

import { INITIAL_FEN } from "chessops/fen";
import { href } from "../address";
import { movesIn, NULL_MOVE } from "../line";

/** A line has its moves with their numbers, and the positions before and after them. */
export interface ShownLine {
  text: string;
  start: string;
  fen: string;
}

/** This is a move of the book or, without a text, a position from which the repertoire starts. */
export interface BookMove {
  /** This is the index of the entry for the position before the move. */
  parent: number | null;
  text: string | null;
  fen: string;
  /** This is true if the position is followed under another move. */
  transposes: boolean;
  incidence: number;
  /** This is the incidence of the gaps in this position. */
  gaps: number;
  /** The repertoire's side left the book here in this many games. */
  own: number;
  /** The opponent left the book here in this many games. */
  opponent: number;
}

export interface Outline {
  positions: number;
  warnings: string[];
  coverage: number;
  /** This part of the coverage comes from lines that end with a move of the opponent. */
  unanswered: number;
  departures: { left_by: string; games: number; score: number | null }[];
  tree: BookMove[];
  gaps: { line: ShownLine; incidence: number; games: number; score: number | null }[];
  lapses: {
    line: ShownLine;
    played: string;
    book: string;
    games: number;
    score: number | null;
    cost: number | null;
  }[];
  choices: { line: ShownLine; book: string }[];
}

/** Returns the address of the explorer at the end of a line, with the repertoire's side at the bottom. */
export function explorerLink({ text, start, fen }: ShownLine, side: string): string {
  const [moves, flip] = [movesIn(text), side === "black" ? 1 : undefined];
  // The explorer cannot play a null move.
  if (moves.includes(NULL_MOVE)) return href("explorer", { fen, flip });
  return href("explorer", { fen: start === INITIAL_FEN ? undefined : start, moves: moves.join(" "), flip });
}
