// This module shows the large board, on which the user makes legal moves.

import { Chessground } from "@lichess-org/chessground";
import type { Api } from "@lichess-org/chessground/api";
import type { DrawShape } from "@lichess-org/chessground/draw";
import type { Key } from "@lichess-org/chessground/types";
import { normalizeMove } from "chessops/chess";
import { chessgroundDests, chessgroundMove } from "chessops/compat";
import { parseSan } from "chessops/san";
import type { Color, Move, NormalMove, Role } from "chessops/types";
import { parseSquare } from "chessops/util";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { fenOf, type LineNode } from "../line";
import { PieceImage } from "./Diagram";

const PROMOTIONS: Role[] = ["queen", "knight", "rook", "bishop"];

interface PlayBoardProps {
  node: LineNode;
  bottom: Color;
  arrows?: DrawShape[];
  onMove: (move: Move) => void;
}

/** Returns the arrow of a move from a position, or none if there is no such move. */
export function arrow(
  from: LineNode | undefined,
  san: string | null | undefined,
  brush: string,
): DrawShape[] {
  const move = from && san ? parseSan(from.position, san) : undefined;
  const [orig, dest] = move ? chessgroundMove(move) : [];
  return orig ? [{ orig, dest, brush }] : [];
}

export function PlayBoard({ node, bottom, arrows = [], onMove }: PlayBoardProps) {
  const element = useRef<HTMLDivElement>(null);
  const ground = useRef<Api | undefined>(undefined);
  const [promoting, setPromoting] = useState<NormalMove>();
  const { position } = node;
  const fen = fenOf(node);

  const moved = useRef((_from: Key, _to: Key) => {});
  moved.current = (fromKey, toKey) => {
    const [from, to] = [parseSquare(fromKey), parseSquare(toKey)];
    if (from === undefined || to === undefined) return;
    if (position.board.pawn.has(from) && /[18]/.test(toKey)) setPromoting({ from, to });
    else onMove(normalizeMove(position, { from, to }));
  };

  useLayoutEffect(() => {
    if (!element.current) return;
    ground.current = Chessground(element.current, {
      fen,
      animation: { enabled: !matchMedia("(prefers-reduced-motion)").matches, duration: 140 },
      movable: { free: false, events: { after: (from, to) => moved.current(from, to) } },
      premovable: { enabled: false },
    });
    return () => ground.current?.destroy();
  }, []);
  useLayoutEffect(() => setPromoting(undefined), [fen]);
  useLayoutEffect(() => {
    if (promoting) return;
    ground.current?.set({
      fen,
      orientation: bottom,
      turnColor: position.turn,
      check: position.isCheck(),
      lastMove: node.move && chessgroundMove(node.move),
      movable: { color: position.turn, dests: chessgroundDests(position) },
    });
  }, [fen, bottom, promoting]);
  useLayoutEffect(() => ground.current?.setAutoShapes(arrows), [JSON.stringify(arrows)]);

  // The board caches its screen coordinates, which go stale when the page around it changes.
  // The board also keeps a click from moving the focus, so later keys would still go to the last field.
  const prepareForPointer = () => {
    ground.current?.state.dom.bounds.clear();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  };
  return (
    <div class="play-board" data-fen={fen} onPointerDownCapture={prepareForPointer}>
      <div ref={element} />
      {promoting && (
        <div class="promotion cg-wrap">
          {PROMOTIONS.map((role) => (
            <button
              key={role}
              type="button"
              aria-label={`Promote to a ${role}`}
              onClick={() => onMove({ ...promoting, promotion: role })}
            >
              <PieceImage piece={{ color: position.turn, role }} />
            </button>
          ))}
          <button type="button" aria-label="Take the move back" onClick={() => setPromoting(undefined)}>
            ×
          </button>
        </div>
      )}
    </div>
  );
}
