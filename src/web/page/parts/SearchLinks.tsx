// Shows the links that lead from a position to a search for it.

import { makeBoardFen } from "chessops/fen";
import { type Fields, href } from "../address";
import { filtersOf } from "../filters";
import type { LineNode } from "../line";
import { splitComments } from "../terms";

/** Shows the links for the position of `node`. They carry the filters among `fields` into the search. */
export function SearchLinks({ node, fields = {} }: { node: LineNode; fields?: Fields }) {
  const where = splitComments(fields.where ?? "").code.trim();
  const forms = {
    ...filtersOf(fields),
    board: makeBoardFen(node.position.board),
    outside: where && `Ever(${where})`,
    // With an `Ever` of its own, the position comes first in the query, so each game is shown at that position.
    apart: where && 1,
  };
  return (
    <>
      <a href={href("search", { ...forms, turn: node.position.turn })}>Search this position</a>
      <a href={href("search", { ...forms, fit: "pawns" })}>Search these pawns</a>
    </>
  );
}
