// This module shows the search's form for the pattern of pieces to look for, and for how it must match.

import { Board } from "chessops/board";
import { INITIAL_BOARD_FEN, makeBoardFen, makePiece } from "chessops/fen";
import { COLORS, ROLES, type Square } from "chessops/types";
import { makeSquare, parseSquare } from "chessops/util";
import { useState } from "preact/hooks";
import type { ViewProps } from "../address";
import { Choice, EITHER_COLOR, type Option } from "../parts/Choice";
import { boardOf, PieceImage } from "../parts/Diagram";
import { Warnings } from "../parts/States";
import { DURATIONS, isTurnOfThemes, listOf, patternWarnings, turnOfThemes } from "./forms";
import { described, isSame, SetupBoard, type SquareContent, useDrag } from "./SetupBoard";

const FITS: Option[] = [
  ["", "At least these"],
  ["exact", "Exactly these"],
  ["pawns", "Just the pawns"],
];

export function Pattern({ fields, change }: ViewProps) {
  const [tool, setTool] = useState<SquareContent>({ color: "white", role: "knight" });
  const [startDrag, draggedPiece] = useDrag();
  const board = boardOf(fields.board ?? "") ?? Board.empty();
  const empty = listOf(fields.empty).flatMap((name) => parseSquare(name) ?? []);
  const turn = isTurnOfThemes(fields) ? turnOfThemes(fields) : (fields.turn ?? "");

  const put = (changes: [Square, SquareContent][]) => {
    const [pieces, marked] = [board.clone(), new Set(empty)];
    for (const [square, content] of changes) {
      pieces.take(square);
      marked.delete(square);
      if (content === "empty") marked.add(square);
      else if (content !== "any") pieces.set(square, content);
    }
    change({
      board: pieces.occupied.isEmpty() ? undefined : makeBoardFen(pieces),
      empty: [...marked].map(makeSquare).sort().join(" "),
    });
  };
  const toolButton = (content: SquareContent, label: string, key: string) => (
    <button
      key={key}
      type="button"
      aria-label={label}
      title={`${label} (${key})`}
      aria-pressed={isSame(tool, content)}
      onClick={() => setTool(content)}
      onPointerDown={(event) => {
        if (typeof content !== "object") return;
        startDrag(event, content, (square) => square !== undefined && put([[square, content]]));
      }}
    >
      {typeof content === "object" ? <PieceImage piece={content} /> : { empty: "×", any: "⌫" }[content]}
    </button>
  );
  const pieceButtons = COLORS.map((color) =>
    ROLES.map((role) => toolButton({ color, role }, described({ color, role }), makePiece({ color, role }))),
  );

  return (
    <section class="card stack" aria-label="Pattern">
      <SetupBoard board={board} empty={empty} tool={tool} onPut={put} startDrag={startDrag} />
      {draggedPiece}
      <div class="palette cg-wrap">
        {pieceButtons[0]}
        {toolButton("empty", "Must be empty", "x")}
        {pieceButtons[1]}
        {toolButton("any", "Erase", "Delete")}
      </div>
      <p class="note">Drag a piece, or choose it and click its squares. × keeps a square empty.</p>
      <div class="row links">
        <button type="button" class="link" onClick={() => change({ board: undefined, empty: undefined })}>
          Clear the board
        </button>
        <button
          type="button"
          class="link"
          onClick={() => change({ board: INITIAL_BOARD_FEN, empty: undefined })}
        >
          Starting position
        </button>
      </div>
      <div class="fit">
        <Choice label="Pieces" options={FITS} value={fields.fit} onChange={(fit) => change({ fit })} />
        <Choice
          label="To move"
          options={turn === undefined ? [["", "By theme"]] : EITHER_COLOR}
          isDisabled={turn === undefined}
          value={turn}
          onChange={(color) => change({ turn: color })}
        />
        <Choice
          label="Lasting"
          options={DURATIONS}
          value={fields.held}
          onChange={(held) => change({ held })}
        />
      </div>
      <label class="tick">
        <input
          type="checkbox"
          checked={Boolean(fields.mirror)}
          onChange={(event) => change({ mirror: event.currentTarget.checked ? 1 : undefined })}
        />
        Also with the colours exchanged
      </label>
      <Warnings texts={patternWarnings(fields)} />
    </section>
  );
}
