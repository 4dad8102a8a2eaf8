// From a position on to a search.

import { makeBoardFen } from "chessops/fen";
import { type Fields, href } from "../address";
import { enclosed, filtersOf } from "../filters";
import type { Stop } from "../line";
import { written } from "../search/writing";

/** The filters among `fields` go along. */
export function SearchLinks({ stop, fields = {} }: { stop: Stop; fields?: Fields }) {
  const search = (pattern: Fields) => {
    const forms = { ...filtersOf(fields), board: makeBoardFen(stop.position.board), ...pattern };
    const query = fields.where?.trim() && `${written(forms)} and Ever${enclosed(fields.where)}`;
    return href("search", { ...forms, query });
  };
  return (
    <>
      <a href={search({ turn: stop.position.turn })}>Search this position</a>
      <a href={search({ fit: "pawns" })}>Search these pawns</a>
    </>
  );
}
