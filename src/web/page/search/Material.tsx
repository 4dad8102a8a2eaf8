// This module shows the search's form for how many pieces of each kind a position must have.

import { makePiece } from "chessops/fen";
import { COLORS, type Piece } from "chessops/types";
import type { ViewProps } from "../address";
import { Choice } from "../parts/Choice";
import { PieceImage } from "../parts/Diagram";
import { COUNTED_ROLES, countOptions, listOf, PAWN_BALANCES } from "./forms";

const ONLY_KINGS_AND_PAWNS = "Q=0 R=0 B=0 N=0 q=0 r=0 b=0 n=0";

export function Material({ fields, change }: ViewProps) {
  const asked = listOf(fields.material);
  const balance = asked.find((comparison) => PAWN_BALANCES.some(([known]) => known === comparison));
  const replace = (old: string | undefined, comparison: string) =>
    change({ material: [...asked.filter((other) => other !== old), comparison].join(" ").trim() });
  const counter = (piece: Piece) => {
    const letter = makePiece(piece);
    const old = asked.find((comparison) => comparison.startsWith(letter) && comparison !== balance);
    return (
      <div key={letter}>
        <PieceImage piece={piece} />
        <Choice
          hidesLabel
          label={`${piece.color} ${piece.role}s`}
          options={countOptions(piece.role)}
          value={old?.slice(1)}
          onChange={(count) => replace(old, count && letter + count)}
        />
      </div>
    );
  };
  return (
    <>
      <div class="material cg-wrap">
        {COLORS.map((color) => COUNTED_ROLES.map((role) => counter({ color, role })))}
      </div>
      <Choice
        label="Number of pawns"
        options={PAWN_BALANCES}
        value={balance}
        onChange={(comparison) => replace(balance, comparison)}
      />
      <div class="row links">
        <button type="button" class="link" onClick={() => change({ material: undefined })}>
          Any material
        </button>
        <button type="button" class="link" onClick={() => change({ material: ONLY_KINGS_AND_PAWNS })}>
          Only kings and pawns
        </button>
      </div>
    </>
  );
}
