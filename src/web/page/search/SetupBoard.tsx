// This module shows a board on which the user sets up any pattern of pieces, by clicking, dragging or typing.

import type { Board } from "chessops/board";
import { parsePiece } from "chessops/fen";
import type { Piece, Square } from "chessops/types";
import { makeSquare, squareFile, squareRank } from "chessops/util";
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { Diagram, PieceImage } from "../parts/Diagram";

/** A pattern requires a piece on a square, or requires it to be empty, or allows anything there. */
export type SquareContent = Piece | "empty" | "any";

/** The squares are in reading order, from a8 to h1. */
export const SQUARES: Square[] = Array.from({ length: 64 }, (_, index) => index ^ 56);

const STEPS = new Map([
  ["ArrowLeft", { files: -1, ranks: 0 }],
  ["ArrowRight", { files: 1, ranks: 0 }],
  ["ArrowUp", { files: 0, ranks: 1 }],
  ["ArrowDown", { files: 0, ranks: -1 }],
]);

export function described(content: SquareContent): string {
  return typeof content === "object" ? `${content.color} ${content.role}` : content;
}

export function isSame(one: SquareContent, other: SquareContent): boolean {
  return described(one) === described(other);
}

function typed(key: string): SquareContent | undefined {
  if (key === "Delete" || key === "Backspace") return "any";
  if (key === "x") return "empty";
  return key.length === 1 ? parsePiece(key) : undefined;
}

/** A pointer that moves no further than this many pixels is a click. */
const CLICK_DISTANCE = 5;

/** A function of this type starts a drag. `onDrop` gets no square if the piece was dropped beside the board. */
type StartDrag = (event: PointerEvent, piece: Piece, onDrop: (square?: Square) => void) => void;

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

interface SetupBoardProps {
  board: Board;
  /** These squares must be empty. */
  empty: Square[];
  /** A click puts this content on a square, and a second click removes it. */
  tool: SquareContent;
  onPut: (changes: [Square, SquareContent][]) => void;
  startDrag: StartDrag;
}

export function SetupBoard({ board, empty, tool, onPut, startDrag }: SetupBoardProps) {
  const grid = useRef<HTMLFieldSetElement>(null);
  // Tab stops at one square, and the arrows reach the others.
  const [cursor, setCursor] = useState<Square>(28);
  const contentOf = (square: Square): SquareContent =>
    board.get(square) ?? (empty.includes(square) ? "empty" : "any");

  const press = (event: KeyboardEvent, square: Square) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const [step, content] = [STEPS.get(event.key), typed(event.key)];
    if (step) {
      const onBoard = (coordinate: number) => Math.max(0, Math.min(7, coordinate));
      const next = 8 * onBoard(squareRank(square) + step.ranks) + onBoard(squareFile(square) + step.files);
      grid.current?.querySelectorAll("button")[SQUARES.indexOf(next)]?.focus();
    }
    if (content) onPut([[square, content]]);
    if (step || content) event.preventDefault();
  };
  /** Starts to drag the piece on a square. If it is dropped beside the board, it is removed. */
  const lift = (event: PointerEvent, from: Square) => {
    const piece = board.get(from);
    if (!piece) return;
    startDrag(event, piece, (to) => {
      if (to === undefined) onPut([[from, "any"]]);
      else if (to !== from)
        onPut([
          [from, "any"],
          [to, piece],
        ]);
    });
  };

  return (
    <div class="setup">
      <Diagram board={board} />
      <fieldset
        ref={grid}
        class="squares"
        aria-label="The board: type a piece's letter, or x for an empty square"
      >
        {SQUARES.map((square) => (
          <button
            key={square}
            type="button"
            tabIndex={square === cursor ? 0 : -1}
            aria-label={`${makeSquare(square)}: ${described(contentOf(square))}`}
            class={board.has(square) ? "occupied" : undefined}
            data-square={square}
            data-file={squareRank(square) === 0 ? makeSquare(square)[0] : undefined}
            data-rank={squareFile(square) === 0 ? makeSquare(square)[1] : undefined}
            onFocus={() => setCursor(square)}
            onKeyDown={(event) => press(event, square)}
            onPointerDown={(event) => lift(event, square)}
            onClick={() => onPut([[square, isSame(contentOf(square), tool) ? "any" : tool]])}
          >
            {contentOf(square) === "empty" && "×"}
          </button>
        ))}
      </fieldset>
    </div>
  );
}
