// This module reads PGN into a tree of moves and variations. Whatever cannot be played stays as text, so nothing that
// was written is lost.

import { type CommentShape, parseComment } from "chessops/pgn";
import { afterSan, type LineNode, startAt } from "./line";

/** Variations deeper than this are written in brackets, as nesting their elements would exhaust the stack. */
const MAX_DEPTH = 30;

export interface MoveNode extends LineNode {
  /** The key names the node in the address. It is the ply on the main line, and elsewhere `v` with a number. */
  key: string;
  /** Only a node of the main line has a ply. */
  ply?: number;
  parent?: MoveNode;
  /** The children are the moves from this position, and the first of them continues the line. */
  children: MoveNode[];
  /** In a variation, this is the move that the variation replaces. */
  replaced?: MoveNode;
  /** The move's glyphs stay as they were written, such as `!?`, `+-` or `$14`. */
  glyphs: string[];
  shapes: CommentShape[];
}

/** The notation is a list of these items, in the order in which they were written. */
export type Item =
  | { kind: "move"; node: MoveNode }
  | { kind: "comment" | "text" | "glyph"; text: string }
  | { kind: "variation"; items: Item[] };

export interface Tree {
  tags: Map<string, string>;
  root: MoveNode;
  byKey: Map<string, MoveNode>;
  items: Item[];
  /** This is the first word of the main line that is not a legal move. */
  illegal?: string;
}

type Token =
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

/** Cuts PGN into tokens. It is lenient, because variations are stored as they were written, and users paste games. */
export function* pgnTokens(pgn: string): Generator<Token> {
  for (const { 0: text, groups = {} } of pgn.matchAll(TOKEN)) {
    const kind = KINDS.find((name) => groups[name] !== undefined) ?? "word";
    if (kind === "tag")
      yield { kind, name: groups.name ?? "", value: (groups.value ?? "").replace(/\\(.)/g, "$1") };
    else if (kind === "comment") yield { kind, text: text.replace(/^[{;]|\}$/g, "") };
    else yield { kind, text };
  }
}

/** The reader keeps this state for each line whose end it has not yet reached. */
interface OpenLine {
  items: Item[];
  /** The next move is played from this node. It is undefined after a move that cannot be played. */
  here?: MoveNode;
  /** A variation starts from this node, which is the one before the latest move. */
  before?: MoveNode;
  replaced?: MoveNode;
  hasMoves: boolean;
  /** The latest move number is shown only if its move cannot be played. */
  number: string;
}

class TreeReader {
  private readonly outerLines: OpenLine[] = [];
  private line: OpenLine;

  constructor(readonly tree: Tree) {
    this.line = { items: tree.items, here: tree.root, before: tree.root, hasMoves: false, number: "" };
  }

  get isInMainLine(): boolean {
    return this.outerLines.length === 0;
  }

  number(text: string): void {
    this.line.number += text;
  }

  move(san: string): void {
    const { line, tree } = this;
    const parent = line.here;
    const next = parent && afterSan(parent, san);
    if (parent && next) {
      const ply = this.isInMainLine ? (parent.ply ?? 0) + 1 : undefined;
      const key = ply === undefined ? `v${tree.byKey.size}` : String(ply);
      line.here = {
        ...next,
        key,
        ply,
        parent,
        replaced: line.replaced,
        children: [],
        glyphs: [],
        shapes: [],
      };
      if (line.hasMoves || this.isInMainLine) parent.children.unshift(line.here);
      else parent.children.push(line.here);
      tree.byKey.set(key, line.here);
      line.items.push({ kind: "move", node: line.here });
      line.number = "";
    } else {
      line.here = undefined;
      this.word(san);
    }
    line.before = parent;
    line.hasMoves = true;
  }

  word(text: string): void {
    if (this.isInMainLine) this.tree.illegal ??= text;
    this.line.items.push({ kind: "text", text: this.line.number + text });
    this.line.number = "";
  }

  glyph(text: string): void {
    const { here, hasMoves, items } = this.line;
    if (here && hasMoves) here.glyphs.push(text);
    else items.push({ kind: "glyph", text });
  }

  comment(written: string): void {
    const { text, shapes } = parseComment(written);
    if (this.line.hasMoves || this.isInMainLine) this.line.here?.shapes.push(...shapes);
    const prose = text.replace(/\[%[^\]]*\]/g, "").trim();
    if (prose) this.line.items.push({ kind: "comment", text: prose });
  }

  open(): void {
    const outer = this.line;
    const items = this.outerLines.length < MAX_DEPTH ? [] : outer.items;
    outer.items.push(items === outer.items ? { kind: "text", text: "(" } : { kind: "variation", items });
    this.outerLines.push(outer);
    const { before, here } = outer;
    this.line = { items, here: before, before, replaced: here ?? before, hasMoves: false, number: "" };
  }

  close(): void {
    const outer = this.outerLines.pop();
    if (outer?.items === this.line.items) outer.items.push({ kind: "text", text: ")" });
    this.line = outer ?? this.line;
  }
}

/** Reads the first game, which starts at its FEN tag or else at `defaultStart`. An illegal FEN gives `undefined`. */
export function readTree(pgn: string, defaultStart = startAt(undefined)): Tree | undefined {
  const tokens = [...pgnTokens(pgn)];
  const tags = new Map<string, string>();
  let firstOfMoves = 0;
  for (let token = tokens[0]; token?.kind === "tag"; token = tokens[++firstOfMoves])
    tags.set(token.name, token.value);
  const start = tags.has("FEN") ? startAt(tags.get("FEN")) : defaultStart;
  if (!start) return undefined;
  const root: MoveNode = { position: start.position, key: "0", ply: 0, children: [], glyphs: [], shapes: [] };
  const reader = new TreeReader({ tags, root, byKey: new Map([[root.key, root]]), items: [] });
  for (const token of tokens.slice(firstOfMoves)) {
    if (token.kind === "tag" || (token.kind === "result" && reader.isInMainLine)) break;
    // A word with a square in it is a move in some other language, so the moves after it cannot be followed.
    if (token.kind === "word" && /[a-h][1-8]/.test(token.text)) reader.move(token.text);
    else if (token.kind === "result") reader.word(token.text);
    else reader[token.kind](token.text);
  }
  return reader.tree;
}

/** Returns the nodes from the start to this one. */
export function pathTo(node: MoveNode): MoveNode[] {
  const path: MoveNode[] = [];
  for (let at: MoveNode | undefined = node; at; at = at.parent) path.push(at);
  return path.reverse();
}

/** Returns the nodes from this one to the end of its line. */
export function lineFrom(node: MoveNode): MoveNode[] {
  const line: MoveNode[] = [];
  for (let at: MoveNode | undefined = node; at; at = at.children[0]) line.push(at);
  return line;
}

/** Returns the nodes of the line that has these moves, or of as many of them as the tree has. */
export function lineWith(root: MoveNode, moves: string[]): MoveNode[] {
  // Two variations may begin with the same moves, so all nodes that fit are followed.
  let fitting = [root];
  for (const san of moves) {
    const next = fitting.flatMap((node) => node.children.filter((child) => child.san === san));
    if (next.length === 0) break;
    fitting = next;
  }
  return pathTo(fitting.find((node) => node.children.length === 0) ?? fitting[0] ?? root);
}

/** Returns the move that could have been played instead, `step` entries further among the alternatives. */
export function alternative(node: MoveNode, step: number): MoveNode | undefined {
  const siblings = node.parent?.children ?? [];
  return siblings[siblings.indexOf(node) + step];
}
