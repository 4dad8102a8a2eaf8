// Shows a board on which the user sets up any pattern of pieces, with the pointer or the keyboard.

import type { Board } from "chessops/board";
import { parsePiece } from "chessops/fen";
import type { Piece, Square } from "chessops/types";
import { makeSquare, squareFile, squareRank } from "chessops/util";
import { useRef, useState } from "preact/hooks";
import { Diagram } from "../parts/Diagram";
import type { StartDrag } from "./useDrag";

/** The content that a pattern requires of a square. */
export type Content = Piece | "empty" | "any";

/** The squares in reading order, from a8 to h1. */
export const SQUARES: Square[] = Array.from({ length: 64 }, (_, place) => place ^ 56);

const STEPS = new Map([
  ["ArrowLeft", { files: -1, ranks: 0 }],
  ["ArrowRight", { files: 1, ranks: 0 }],
  ["ArrowUp", { files: 0, ranks: 1 }],
  ["ArrowDown", { files: 0, ranks: -1 }],
]);

export function described(content: Content): string {
  return typeof content === "object" ? `${content.color} ${content.role}` : content;
}

export function isSame(one: Content, other: Content): boolean {
  return described(one) === described(other);
}

function typed(key: string): Content | undefined {
  if (key === "Delete" || key === "Backspace") return "any";
  if (key === "x") return "empty";
  return key.length === 1 ? parsePiece(key) : undefined;
}

interface SetupBoardProps {
  board: Board;
  /** The squares that must be empty. */
  empty: Square[];
  /** The content that a click puts on a square. A second click removes it. */
  tool: Content;
  onPut: (changes: [Square, Content][]) => void;
  startDrag: StartDrag;
}

export function SetupBoard({ board, empty, tool, onPut, startDrag }: SetupBoardProps) {
  const grid = useRef<HTMLFieldSetElement>(null);
  // Tab stops at one square, and the arrows reach the others.
  const [cursor, setCursor] = useState<Square>(28);
  const contentOf = (square: Square): Content =>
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
  /** A piece that is dropped beside the board is taken off. */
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
