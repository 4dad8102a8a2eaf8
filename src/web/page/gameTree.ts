// Reads PGN into a tree of moves and variations. Whatever cannot be played stays as text, so nothing that was written
// is lost.

import { type CommentShape, parseComment } from "chessops/pgn";
import { afterSan, type Stop, startAt } from "./line";
import { pgnTokens } from "./pgnTokens";

/** Deeper variations are written in brackets, as drawing one inside the other would exhaust the stack. */
const MOST_DEPTH = 30;

export interface MoveNode extends Stop {
  /** The node's name in the address: its ply on the main line, and otherwise `v` with a number. */
  key: string;
  /** The node's ply, which is set only on the main line. */
  ply?: number;
  parent?: MoveNode;
  /** The moves from this position. The first of them continues the line. */
  children: MoveNode[];
  /** In a variation, this is the move that the variation replaces. */
  replaced?: MoveNode;
  /** The move's glyphs as they were written: `!?`, `+-` or `$14`. */
  glyphs: string[];
  shapes: CommentShape[];
}

/** An element of the notation, which shows its elements in the order in which they were written. */
export type Item =
  | { kind: "move"; node: MoveNode }
  | { kind: "comment" | "text" | "glyph"; text: string }
  | { kind: "variation"; items: Item[] };

export interface Tree {
  tags: Map<string, string>;
  root: MoveNode;
  byKey: Map<string, MoveNode>;
  items: Item[];
  /** This is the first word of the main line that is no legal move. */
  illegal?: string;
}

/** A line whose end has not been read yet. */
interface OpenLine {
  items: Item[];
  /** The next move is played from here. After a move that cannot be played, there is none. */
  here?: MoveNode;
  /** A variation starts from here, which is before the latest move. */
  before?: MoveNode;
  replaced?: MoveNode;
  hasMoves: boolean;
  /** The latest move number, which is shown only if its move cannot be played. */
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
    const stop = parent && afterSan(parent, san);
    if (parent && stop) {
      const ply = this.isInMainLine ? (parent.ply ?? 0) + 1 : undefined;
      const key = ply === undefined ? `v${tree.byKey.size}` : String(ply);
      line.here = {
        ...stop,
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
    const items = this.outerLines.length < MOST_DEPTH ? [] : outer.items;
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

/** Reads the first game. It starts at its FEN tag, or else at `usualStart`. It gives nothing if that tag is illegal. */
export function readTree(pgn: string, usualStart = startAt(undefined)): Tree | undefined {
  const tokens = [...pgnTokens(pgn)];
  const tags = new Map<string, string>();
  let firstOfMoves = 0;
  for (let token = tokens[0]; token?.kind === "tag"; token = tokens[++firstOfMoves])
    tags.set(token.name, token.value);
  const start = tags.has("FEN") ? startAt(tags.get("FEN")) : usualStart;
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
export function wayTo(node: MoveNode): MoveNode[] {
  const way: MoveNode[] = [];
  for (let at: MoveNode | undefined = node; at; at = at.parent) way.push(at);
  return way.reverse();
}

/** Returns the nodes from this one to the end of its line. */
export function lineFrom(node: MoveNode): MoveNode[] {
  const line: MoveNode[] = [];
  for (let at: MoveNode | undefined = node; at; at = at.children[0]) line.push(at);
  return line;
}

/** Returns the move that could have been played instead, `step` entries further among the alternatives. */
export function alternative(node: MoveNode, step: number): MoveNode | undefined {
  const siblings = node.parent?.children ?? [];
  return siblings[siblings.indexOf(node) + step];
}
