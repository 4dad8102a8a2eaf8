// Shows the links that lead from a position to a search for it.

import { makeBoardFen } from "chessops/fen";
import { type Fields, href } from "../address";
import { filtersOf } from "../filters";
import type { Stop } from "../line";
import { splitComments } from "../terms";

/** Shows the links for the position of `stop`. They carry the filters among `fields` into the search. */
export function SearchLinks({ stop, fields = {} }: { stop: Stop; fields?: Fields }) {
  const where = splitComments(fields.where ?? "").code.trim();
  const forms = {
    ...filtersOf(fields),
    board: makeBoardFen(stop.position.board),
    outside: where && `Ever(${where})`,
    // In an `Ever` of its own the position comes first, so the games are shown there.
    apart: where && 1,
  };
  return (
    <>
      <a href={href("search", { ...forms, turn: stop.position.turn })}>Search this position</a>
      <a href={href("search", { ...forms, fit: "pawns" })}>Search these pawns</a>
    </>
  );
}
