// Declares the types of the data that the server sends about a game.

export type Judgement = "inaccuracy" | "mistake" | "blunder";

export interface PlyFacts {
  eval_cp: number | null;
  eval_mate: number | null;
  /** The seconds that the mover has left. */
  clock: number | null;
  judgement: Judgement | null;
  /** White's Power of Position less Black's. */
  power: number;
}

export interface GameFacts {
  game_id: number;
  pgn: string;
  opening_name: string | null;
  plies: PlyFacts[];
  themes: { query: string; first_ply: number; last_ply: number }[];
  /** The plies at which the query holds. */
  matches: number[];
}
