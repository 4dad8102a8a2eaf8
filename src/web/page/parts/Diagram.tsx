// This module draws a position that takes no input. It uses the pieces of the large board, at any size.

import type { Board } from "chessops/board";
import { makeBoardFen, parseBoardFen } from "chessops/fen";
import type { Color, Piece, Square } from "chessops/types";
import { parseUci, squareFile, squareRank } from "chessops/util";
import { type ComponentChildren, h } from "preact";

export function PieceImage({ piece, style }: { piece: Piece; style?: Record<string, string> }) {
  return h("piece", { class: `${piece.color} ${piece.role}`, style });
}

export function squareOffset(square: Square, bottom: Color = "white"): Record<string, string> {
  const seen = bottom === "white" ? square : 63 - square;
  return { left: `${12.5 * squareFile(seen)}%`, top: `${12.5 * (7 - squareRank(seen))}%` };
}

/** Parses the board of a FEN, or of its first field alone. */
export function boardOf(fen: string): Board | undefined {
  const board = parseBoardFen(fen.trim().split(" ")[0] ?? "");
  return board.isOk ? board.value : undefined;
}

interface DiagramProps {
  board: Board | undefined;
  bottom?: Color;
  /** The squares of this move, which is in UCI notation, are highlighted. */
  lastMove?: string | null;
  children?: ComponentChildren;
}

export function Diagram({ board, bottom, lastMove, children }: DiagramProps) {
  const move = parseUci(lastMove ?? "");
  const highlighted = move && "from" in move ? [move.from, move.to] : [];
  return (
    <div class="cg-wrap diagram" role="img" aria-label={board ? makeBoardFen(board) : "An empty board"}>
      {highlighted.map((square) => (
        <span key={square} class="lit" style={squareOffset(square, bottom)} />
      ))}
      {[...(board ?? [])].map(([square, piece]) => (
        <PieceImage key={square} piece={piece} style={squareOffset(square, bottom)} />
      ))}
      {children}
    </div>
  );
}
