// Cuts PGN into its tokens, as people write it. Variations are stored as they were written, and users paste games.

export type Token =
  | { kind: "tag"; name: string; value: string }
  | { kind: "comment" | "number" | "move" | "glyph" | "word"; text: string }
  | { kind: "open" | "close" | "result"; text: string };

const PATTERNS = {
  tag: /\[\s*(?<name>\w+)\s*"(?<value>(?:[^"\\]|\\.)*)"\s*\]/,
  comment: /\{[^}]*\}?|;.*/,
  open: /\(/,
  close: /\)/,
  result: /(?:1\s?[-–:]\s?0|0\s?[-–:]\s?1|(?:1\/2|½|0\.5)\s?[-–:]\s?(?:1\/2|½|0\.5)|½)(?![-\d])|\*/,
  move: /(?:[KQRBNP♔-♟]?[a-h]?[1-8]?[-x:]?[a-h][1-8](?:=?[QRBNqrbn♔-♟](?![a-h\d]))?|[O0o]-[O0o](?:-[O0o])?)(?:#|\+\+?(?![-=/−]))?(?: ?e\.p\.)?|(?:--|Z0|0000|@@@@)(?![-+])/,
  number: /\d+(?:\s*[.…])*|[.…]+/,
  glyph: /\$\d+|[!?]+|[-+=/−±∓⩱⩲∞□]+|N(?![\p{L}\d])/u,
  word: /[^\s(){};$,]+/,
};
const TOKEN = new RegExp(
  Object.entries(PATTERNS)
    .map(([kind, pattern]) => `(?<${kind}>${pattern.source})`)
    .join("|"),
  "gu",
);
const KINDS = Object.keys(PATTERNS) as Token["kind"][];

export function* pgnTokens(pgn: string): Generator<Token> {
  for (const { 0: text, groups = {} } of pgn.matchAll(TOKEN)) {
    const kind = KINDS.find((name) => groups[name] !== undefined) ?? "word";
    if (kind === "tag")
      yield { kind, name: groups.name ?? "", value: (groups.value ?? "").replace(/\\(.)/g, "$1") };
    else if (kind === "comment") yield { kind, text: text.replace(/^[{;]|\}$/g, "") };
    else yield { kind, text };
  }
}
