// Lets the user drag a piece onto a square of the search's board, by mouse or by touch.

import type { Piece, Square } from "chessops/types";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { PieceImage } from "../parts/Diagram";

/** A pointer that moves no further than this many pixels is a click. */
const CLICK_DISTANCE = 5;

/** `onDrop` gets no square if the piece was dropped beside the board. */
export type StartDrag = (event: PointerEvent, piece: Piece, onDrop: (square?: Square) => void) => void;

/** Finds the square by the pointer's coordinates, as all events of a touch go to the element where it began. */
function squareUnder({ clientX, clientY }: PointerEvent): Square | undefined {
  const square = document.elementFromPoint(clientX, clientY)?.closest<HTMLElement>("[data-square]");
  return square ? Number(square.dataset.square) : undefined;
}

/** Returns the function that starts a drag, and the piece that follows the pointer meanwhile. */
export function useDrag(): [StartDrag, ComponentChildren] {
  const [dragged, setDragged] = useState<{ piece: Piece; x: number; y: number }>();
  const start: StartDrag = (first, piece, onDrop) => {
    if (first.button !== 0) return;
    const listening = new AbortController();
    const options = { signal: listening.signal };
    const hasMoved = (event: PointerEvent) =>
      Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) > CLICK_DISTANCE;
    const follow = (event: PointerEvent) =>
      setDragged(hasMoved(event) ? { piece, x: event.clientX, y: event.clientY } : undefined);
    const end = (event: PointerEvent) => {
      listening.abort();
      setDragged(undefined);
      if (event.type === "pointerup" && hasMoved(event)) onDrop(squareUnder(event));
    };
    addEventListener("pointermove", follow, options);
    addEventListener("pointerup", end, options);
    addEventListener("pointercancel", end, options);
  };
  const image = dragged && (
    <div class="dragged cg-wrap" style={{ left: `${dragged.x}px`, top: `${dragged.y}px` }}>
      <PieceImage piece={dragged.piece} />
    </div>
  );
  return [start, image];
}
