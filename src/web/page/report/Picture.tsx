// This module draws a board that illustrates a section of a report, with its arrows.

import type { Color, Square } from "chessops/types";
import { parseUci, squareFile, squareRank } from "chessops/util";
import { boardOf, Diagram } from "../parts/Diagram";

/** This mirrors the Rust type `Picture`. */
export interface PictureData {
  caption: string;
  board: string;
  bottom: Color;
  last_move: string | null;
  arrows: { uci: string; colour: number }[];
}

/** Returns the middle of a square, where the board is 8 wide. */
function middleOf(square: Square, bottom: Color): [number, number] {
  const seen = bottom === "white" ? square : 63 - square;
  return [squareFile(seen) + 0.5, 7.5 - squareRank(seen)];
}

function Arrow({ uci, colour, bottom }: { uci: string; colour: number; bottom: Color }) {
  const move = parseUci(uci);
  if (!move || !("from" in move)) return null;
  const [x, y] = middleOf(move.from, bottom);
  const [toX, toY] = middleOf(move.to, bottom);
  const neck = Math.hypot(toX - x, toY - y) - 0.38;
  const degrees = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
  return (
    <path
      class={`colour-${colour}`}
      data-move={uci}
      d={`M.13 -.08H${neck}v-.14l.33 .22-.33 .22v-.14H.13z`}
      transform={`translate(${x} ${y}) rotate(${degrees})`}
    />
  );
}

export function Picture({ picture }: { picture: PictureData }) {
  const { caption, board, bottom, last_move, arrows } = picture;
  return (
    <figure>
      <Diagram board={boardOf(board)} bottom={bottom} lastMove={last_move}>
        <svg class="plan-arrows" viewBox="0 0 8 8" aria-hidden="true">
          {[...arrows].reverse().map((arrow) => (
            <Arrow key={`${arrow.uci} ${arrow.colour}`} {...arrow} bottom={bottom} />
          ))}
        </svg>
      </Diagram>
      {caption && <figcaption class="note">{caption}</figcaption>}
    </figure>
  );
}
