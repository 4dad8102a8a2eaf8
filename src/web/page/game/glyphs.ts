// This module maps the numeric annotation glyphs (NAGs) of PGN to the signs that books print for them.

import type { Judgement } from "../answers";

interface Glyph {
  sign: string;
  meaning: string;
}

/** These glyphs judge a move. They are in the order of their numbers, which start at 1. */
const OF_MOVE: Glyph[] = [
  { sign: "!", meaning: "a good move" },
  { sign: "?", meaning: "a mistake" },
  { sign: "!!", meaning: "a brilliant move" },
  { sign: "??", meaning: "a blunder" },
  { sign: "!?", meaning: "an interesting move" },
  { sign: "?!", meaning: "a dubious move" },
  { sign: "□", meaning: "the only move" },
  { sign: "□", meaning: "the only reasonable move" },
  { sign: "??", meaning: "the worst move" },
];

const OTHERS: [number, string, string][] = [
  [10, "=", "the position is drawish"],
  [11, "=", "the chances are equal"],
  [12, "=", "the chances are equal, with active play"],
  [13, "∞", "the position is unclear"],
  [14, "+=", "White is slightly better"],
  [15, "=+", "Black is slightly better"],
  [16, "±", "White is better"],
  [17, "∓", "Black is better"],
  [18, "+−", "White is winning"],
  [19, "−+", "Black is winning"],
  [20, "+−−", "White has a crushing advantage"],
  [21, "−−+", "Black has a crushing advantage"],
  [140, "∆", "with the idea"],
  [141, "∇", "aimed against"],
  [142, "⌓", "better is"],
  [143, "≤", "worse is"],
  [144, "=", "equivalent is"],
  [145, "RR", "an editor's remark"],
  [146, "N", "a novelty"],
];

/** Each row has the first and the last number of a run in which even numbers are White's and odd ones Black's. */
const OF_A_SIDE: [number, number, string, string][] = [
  [22, 23, "⊙", "is in zugzwang"],
  [24, 29, "○", "has more space"],
  [30, 35, "⟳", "leads in development"],
  [36, 39, "↑", "has the initiative"],
  [40, 41, "→", "has the attack"],
  [44, 47, "=∞", "has compensation"],
  [48, 53, "⊞", "controls the centre"],
  [54, 59, "≫", "controls the kingside"],
  [60, 65, "≪", "controls the queenside"],
  [130, 135, "⇆", "has counterplay"],
  [136, 139, "⊕", "is in time trouble"],
];

/** Looks up a number such as `$14`, or a sign. A glyph without a usual sign is shown as it was written. */
export function glyphOf(written: string): Glyph {
  if (!written.startsWith("$"))
    return OF_MOVE.find(({ sign }) => sign === written) ?? { sign: written, meaning: "" };
  const number = Number(written.slice(1));
  const other = OTHERS.find(([known]) => known === number);
  if (other) return { sign: other[1], meaning: other[2] };
  const ofSide = OF_A_SIDE.find(([first, last]) => first <= number && number <= last);
  if (ofSide) return { sign: ofSide[2], meaning: `${number % 2 === 0 ? "White" : "Black"} ${ofSide[3]}` };
  return OF_MOVE[number - 1] ?? { sign: written, meaning: "" };
}

/** Tells whether a glyph judges its move. Such a glyph follows the move directly, and any other after a space. */
export function isOfMove(glyph: Glyph): boolean {
  return OF_MOVE.includes(glyph);
}

/** The glyphs from 140 to 145, such as "better is", are printed before their move. */
export function precedesMove(written: string): boolean {
  return /^\$14[0-5]$/.test(written);
}

export type Quality = Judgement | "good";

const QUALITIES = new Map<string, Quality>([
  ["!", "good"],
  ["!!", "good"],
  ["?!", "inaccuracy"],
  ["?", "mistake"],
  ["??", "blunder"],
]);

/** Returns the quality that colours a move. The annotator's sign decides, or without one the evaluations do. */
export function qualityOf(glyphs: string[], judgement: Judgement | null | undefined): Quality | undefined {
  const signs = glyphs.map((written) => glyphOf(written).sign).filter((sign) => /^[!?]+$/.test(sign));
  return signs[0] === undefined ? (judgement ?? undefined) : QUALITIES.get(signs[0]);
}
