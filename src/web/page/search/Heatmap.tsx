// Shows how often the chosen pieces stand on each square in the positions that match a search.

import { makePiece } from "chessops/fen";
import { COLORS, FILE_NAMES, RANK_NAMES, ROLES } from "chessops/types";
import { makeSquare } from "chessops/util";
import type { ViewProps } from "../address";
import { Choice, chosen, type Option } from "../parts/Choice";
import { Awaited } from "../parts/States";
import { useReply } from "../useReply";
import { capitalized, counted, percent } from "../words";
import { SQUARES } from "./SetupBoard";

const PIECES: Option[] = COLORS.flatMap((color) =>
  ROLES.map((role): Option => [makePiece({ color, role }), `${capitalized(color)} ${role}s`]),
);

interface Heat {
  positions: number;
  /** The count for each square, from a1 to h8. */
  squares: number[];
}

function Squares({ positions, squares }: Heat) {
  const most = Math.max(0, ...squares);
  const square = (index: number) => {
    const count = squares[index] ?? 0;
    // The colour goes by the square root, or the rarer squares would all look alike.
    const style = { "--heat": `${Math.round(100 * Math.sqrt(count / Math.max(1, most)))}%` };
    return (
      <span key={index} style={style} title={`${makeSquare(index)}: ${percent(count, positions)}`}>
        {Math.round((100 * count) / positions) || ""}
      </span>
    );
  };
  const names = (all: readonly string[]) => all.map((name) => <span key={name}>{name}</span>);
  return (
    <figure class="heat-board">
      <div class="ranks">{names(RANK_NAMES.toReversed())}</div>
      <div class="heat" role="img" aria-label={`A heatmap of ${counted(positions, "position")}`}>
        {SQUARES.map(square)}
      </div>
      <div class="files">{names(FILE_NAMES)}</div>
      <figcaption class="note">
        <span class="heat-scale">
          0% <span /> {percent(most, positions)}
        </span>
        How often one stands there, in {counted(positions, "position")}
      </figcaption>
    </figure>
  );
}

export function Heatmap({ query, fields, change }: ViewProps & { query: string }) {
  const pieces = chosen(PIECES, fields.heat ?? "N");
  const heat = useReply<Heat>("heatmap", { query, pieces });
  return (
    <div class="heatmap stack">
      <Choice
        isBare
        label="Heatmap of"
        options={PIECES}
        value={pieces}
        onChange={(heat) => change({ heat })}
      />
      <Awaited reply={heat}>{(data) => <Squares {...data} />}</Awaited>
    </div>
  );
}
