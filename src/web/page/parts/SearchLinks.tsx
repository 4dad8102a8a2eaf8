// From a position on to a search.

import { makeBoardFen } from "chessops/fen";
import { type Fields, href } from "../address";
import type { Stop } from "../line";

/** `filters` go along. */
export function SearchLinks({ stop, filters }: { stop: Stop; filters?: Fields }) {
  const board = makeBoardFen(stop.position.board);
  return (
    <>
      <a href={href("search", { ...filters, board, turn: stop.position.turn })}>Search this position</a>
      <a href={href("search", { ...filters, board, fit: "pawns" })}>Search these pawns</a>
    </>
  );
}
