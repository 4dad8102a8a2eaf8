// Where some pieces stand in the positions that match.

import { makePiece } from "chessops/fen";
import { COLORS, ROLES } from "chessops/types";
import { makeSquare } from "chessops/util";
import type { ViewProps } from "../address";
import { Choice, chosen, type Option } from "../parts/Choice";
import { Awaited } from "../parts/States";
import { useReply } from "../server";
import { capitalized, counted, percent } from "../words";
import { SQUARES } from "./SetupBoard";

const PIECES: Option[] = COLORS.flatMap((color) =>
  ROLES.map((role): Option => [makePiece({ color, role }), `${capitalized(color)} ${role}s`]),
);

interface Heat {
  positions: number;
  /** From a1 to h8. */
  squares: number[];
}

function Squares({ positions, squares }: Heat) {
  const most = Math.max(1, ...squares);
  return (
    <div class="heat" role="img" aria-label={`A heatmap of ${counted(positions, "position")}`}>
      {SQUARES.map((square) => {
        const count = squares[square] ?? 0;
        // By the root, or the rarer squares would all look alike.
        const style = { "--heat": `${Math.round(100 * Math.sqrt(count / most))}%` };
        return (
          <span key={square} style={style} title={`${makeSquare(square)}: ${percent(count, positions)}`} />
        );
      })}
    </div>
  );
}

export function Heatmap({ query, fields, change }: ViewProps & { query: string }) {
  const pieces = chosen(PIECES, fields.heat ?? "N");
  const heat = useReply<Heat>("heatmap", { query, pieces });
  return (
    <div class="heatmap">
      <Awaited reply={heat}>{(data) => <Squares {...data} />}</Awaited>
      <Choice
        isBare
        label="Heatmap of"
        options={PIECES}
        value={pieces}
        onChange={(heat) => change({ heat })}
      />
    </div>
  );
}
