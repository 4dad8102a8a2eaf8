// This module shows the links that lead from a position to a search for it, to similar positions, and to its plans.

import { makeBoardFen } from "chessops/fen";
import { type Fields, href } from "../address";
import { filtersOf, filterTerms, joined } from "../filters";
import { fenOf, type LineNode } from "../line";
import { splitComments } from "../terms";

/** Shows the links for the position of `node`. They carry the filters among `fields` into the search. */
export function SearchLinks({ node, fields = {} }: { node: LineNode; fields?: Fields }) {
  const where = splitComments(fields.where ?? "").code.trim();
  const forms = {
    ...filtersOf(fields),
    board: makeBoardFen(node.position.board),
    // The explorer's filter may hold anywhere in the game, so it stays outside the terms about the position.
    outside: where && `Ever(${where})`,
    // This puts the position into a first `Ever` of its own. Each game is then shown at that position, and not where
    // the filter has matched.
    apart: where && 1,
  };
  const aboutBoard = { position: fenOf(node), where: joined(filterTerms(fields), fields.where) };
  return (
    <>
      <a href={href("search", { ...forms, turn: node.position.turn })}>Search this position</a>
      <a href={href("search", { ...forms, fit: "pawns" })}>Search these pawns</a>
      <a href={href("similar", aboutBoard)}>Similar positions</a>
      <a href={href("plans", aboutBoard)}>Plans</a>
    </>
  );
}
