// A game's moves with their variations.

import {
  type ChildNode,
  type CommentShape,
  type Node,
  type PgnNodeData,
  parseComment,
  parsePgn,
} from "chessops/pgn";
import { afterSan, type Stop, startAt } from "../line";

export interface Twig extends Stop {
  /** In the address: its ply on the main line, and else `v` with a number. */
  key: string;
  /** Only the main line has one. */
  ply?: number;
  parent?: Twig;
  /** The first goes on with the line. */
  children: Twig[];
  before: string;
  comment: string;
  nags: number[];
  shapes: CommentShape[];
  /** Variations from here that cannot be played, as they were written. */
  unplayable: string[];
}

export interface Tree {
  tags: Map<string, string>;
  root: Twig;
  byKey: Map<string, Twig>;
}

const FIGURINES = { "♔♚": "K", "♕♛": "Q", "♖♜": "R", "♗♝": "B", "♘♞": "N" };

/** Variations are stored as they were written. To chessops, an empty line ends the game, and ♘f3 is f3. */
function tidied(pgn: string): string {
  const inMove = (figures: string) => new RegExp(`[${figures}](?=[a-h]?[1-8]?x?[a-h][1-8])`, "g");
  return Object.entries(FIGURINES).reduce(
    (text, [figures, letter]) => text.replace(inMove(figures), letter),
    pgn.replace(/\n\s*\n/g, "\n"),
  );
}

function remarks(comments: string[] = []): { comment: string; shapes: CommentShape[] } {
  const parsed = comments.map(parseComment);
  const text = parsed.map((comment) => comment.text.replace(/\[%[^\]]*\]/g, "")).join(" ");
  return { comment: text.trim(), shapes: parsed.flatMap((comment) => comment.shapes) };
}

export function readTree(pgn: string): Tree | undefined {
  const [game] = parsePgn(tidied(pgn), () => new Map());
  const start = game && startAt(game.headers.get("FEN"));
  if (!game || !start) return undefined;
  const root: Twig = {
    ...start,
    ...remarks(game.comments),
    key: "0",
    ply: 0,
    children: [],
    before: "",
    nags: [],
    unplayable: [],
  };
  const byKey = new Map([[root.key, root]]);

  const grow = (parent: Twig, { data }: ChildNode<PgnNodeData>): Twig | undefined => {
    const stop = afterSan(parent, data.san);
    if (!stop) return undefined;
    const ply = parent.ply !== undefined && parent.children.length === 0 ? parent.ply + 1 : undefined;
    const key = ply === undefined ? `v${byKey.size}` : String(ply);
    const before = remarks(data.startingComments).comment;
    return {
      ...stop,
      ...remarks(data.comments),
      key,
      ply,
      parent,
      children: [],
      before,
      nags: data.nags ?? [],
      unplayable: [],
    };
  };
  // Not by recursion, as a game may have thousands of moves.
  const open: [Twig, Node<PgnNodeData>][] = [[root, game.moves]];
  for (const [parent, node] of open) {
    for (const child of node.children) {
      const twig = grow(parent, child);
      if (twig) {
        parent.children.push(twig);
        byKey.set(twig.key, twig);
        open.push([twig, child]);
      } else {
        parent.unplayable.push([child.data, ...child.mainline()].map((move) => move.san).join(" "));
      }
    }
  }
  return { tags: game.headers, root, byKey };
}

/** From the start to this twig. */
export function wayTo(twig: Twig): Twig[] {
  const way: Twig[] = [];
  for (let at: Twig | undefined = twig; at; at = at.parent) way.push(at);
  return way.reverse();
}

/** From this twig to the end of its line. */
export function lineFrom(twig: Twig): Twig[] {
  const line: Twig[] = [];
  for (let at: Twig | undefined = twig; at; at = at.children[0]) line.push(at);
  return line;
}

/** The move that could have been played instead, so many places on. */
export function alternative(twig: Twig, step: number): Twig | undefined {
  const siblings = twig.parent?.children ?? [];
  return siblings[siblings.indexOf(twig) + step];
}
