// Declares the types of the server's answers that several views read.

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

export interface CorpusFacts {
  name: string;
  /** A value that changes whenever the corpus does. */
  version: string;
  games: number;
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
  /** The name as people write it. */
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
