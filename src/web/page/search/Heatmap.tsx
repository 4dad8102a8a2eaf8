// This module shows how often the chosen pieces stand on each square in the positions that match a search.

import { makePiece } from "chessops/fen";
import { COLORS, FILE_NAMES, RANK_NAMES, ROLES } from "chessops/types";
import { makeSquare } from "chessops/util";
import type { ViewProps } from "../address";
import { capitalized, counted, percent } from "../format";
import { Choice, chosen, type Option } from "../parts/Choice";
import { Awaited } from "../parts/States";
import { useRequest } from "../useRequest";
import { SQUARES } from "./SetupBoard";

const PIECES: Option[] = COLORS.flatMap((color) =>
  ROLES.map((role): Option => [makePiece({ color, role }), `${capitalized(color)} ${role}s`]),
);

interface HeatmapData {
  positions: number;
  /** Each square has a count, in the order from a1 to h8. */
  squares: number[];
}

function Squares({ positions, squares }: HeatmapData) {
  const most = Math.max(0, ...squares);
  const square = (index: number) => {
    const count = squares[index] ?? 0;
    // The colour follows the square root of the count, because otherwise the rarer squares would all look alike.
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
  const heat = useRequest<HeatmapData>("heatmap", { query, pieces });
  return (
    <div class="heatmap stack">
      <Choice
        hidesLabel
        label="Heatmap of"
        options={PIECES}
        value={pieces}
        onChange={(heat) => change({ heat })}
      />
      <Awaited request={heat}>{(data) => <Squares {...data} />}</Awaited>
    </div>
  );
}
