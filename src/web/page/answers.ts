// This module declares the types of the server's answers that several files read.

export type Cell = string | number | boolean | null | object;
export type Row = Record<string, Cell | undefined>;

export interface Column {
  name: string;
  is_number: boolean;
}

export interface Table<R = Row> {
  columns: Column[];
  rows: R[];
}

export interface Limits {
  rows: number;
  download: number;
  worksheet: number;
}

export interface CorpusInfo {
  name: string;
  /** This value changes whenever the corpus does. */
  version: string;
  games: number;
  /** This is the name of the server's engine, if it has one. */
  engine: string | null;
  limits: Limits;
}

export interface Results {
  white_wins: number;
  draws: number;
  black_wins: number;
}

export interface Count extends Results {
  games: number;
  of: number;
  white_score: number | null;
  mean_elo: number | null;
  why_empty: string | null;
}

export interface ListedGame {
  game_id: number;
  white: string | null;
  black: string | null;
  white_elo: number | null;
  black_elo: number | null;
  result: string;
  year: number | null;
  event: string | null;
  ply: number | null;
}

export interface Predicate {
  name: string;
  /** The title is the name in plain words, such as "Back rank mate". */
  title: string;
  signature: string;
  type: string;
  topic: string;
  meaning: string;
  is_theme: boolean;
  takes_a_side: boolean;
}

export interface Predicates {
  predicates: Predicate[];
}

export type Judgement = "inaccuracy" | "mistake" | "blunder";

export interface Evaluated {
  eval_cp: number | null;
  eval_mate: number | null;
}

export interface PlyData extends Evaluated {
  /** The side that has just moved has this many seconds left. */
  clock: number | null;
  judgement: Judgement | null;
  /** An engine would have played this in place of the last move. */
  better_move: string | null;
  /** This is White's Power of Position minus Black's. */
  power: number;
}

export interface GameData {
  game_id: number;
  pgn: string;
  opening_name: string | null;
  plies: PlyData[];
  themes: { query: string; first_ply: number; last_ply: number }[];
  /** These are the moves of the line that the request names, which by default is the main line. */
  line: string[];
  /** The query of the request holds at these plies of that line. */
  matches: number[];
}
