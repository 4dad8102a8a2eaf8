// How many of each piece there must be.

import { makePiece } from "chessops/fen";
import { COLORS, type Piece, type Role } from "chessops/types";
import type { ViewProps } from "../address";
import { Choice, type Option } from "../parts/Choice";
import { PieceImage } from "../parts/Diagram";
import { listOf } from "./writing";

const COUNTED: Role[] = ["queen", "rook", "bishop", "knight", "pawn"];
const NO_OFFICERS = "Q=0 R=0 B=0 N=0 q=0 r=0 b=0 n=0";

/** Each is a comparison, without the piece's letter. */
function counts(role: Role): Option[] {
  const exact = Array.from(
    { length: role === "pawn" ? 9 : 3 },
    (_, count): Option => [`=${count}`, `${count}`],
  );
  const ranges = role === "pawn" ? ["<=2", "<=4", ">=1", ">=5"] : [">=1"];
  const shown = (range: string): Option => [range, range.replace("<=", "≤").replace(">=", "≥")];
  return [["", "any"], ...exact, ...ranges.map(shown)];
}

export function Material({ fields, change }: ViewProps) {
  const asked = listOf(fields.material);
  const counter = (piece: Piece) => {
    const letter = makePiece(piece);
    const others = asked.filter((count) => !count.startsWith(letter));
    return (
      <div key={letter}>
        <PieceImage piece={piece} />
        <Choice
          isBare
          label={`${piece.color} ${piece.role}s`}
          options={counts(piece.role)}
          value={asked.find((count) => count.startsWith(letter))?.slice(1)}
          onChange={(count) => change({ material: (count ? [...others, letter + count] : others).join(" ") })}
        />
      </div>
    );
  };
  return (
    <>
      <div class="material cg-wrap">
        {COLORS.map((color) => COUNTED.map((role) => counter({ color, role })))}
      </div>
      <div class="row links">
        <button type="button" class="link" onClick={() => change({ material: undefined })}>
          Any material
        </button>
        <button type="button" class="link" onClick={() => change({ material: NO_OFFICERS })}>
          Only kings and pawns
        </button>
      </div>
    </>
  );
}
