// The moves that have been made, and a field to type more.

import { useState } from "preact/hooks";
import type { Values } from "../address";
import { bareMoves, explorerFields, moveNumber, movesIn, played, type Stop, startAt } from "../line";

export function LineOfMoves({
  stops,
  ply,
  onPick,
}: {
  stops: Stop[];
  ply: number;
  onPick: (ply: number) => void;
}) {
  if (stops.length === 1) return <p class="note">Make a move on the board, or choose one from the table.</p>;
  return (
    <p class="moves">
      {stops.slice(1).map((stop, index) => (
        <button
          key={index}
          type="button"
          class="move"
          aria-current={index + 1 === ply}
          onClick={() => onPick(index + 1)}
        >
          {(stop.position.turn === "black" || index === 0) && <span class="note">{moveNumber(stop)}</span>}
          {stop.san}
        </button>
      ))}
    </p>
  );
}

interface MoveFieldProps {
  here: Stop;
  onMoves: (stops: Stop[]) => void;
  /** With the fields of its address. */
  onPosition: (start: Values) => void;
}

export function MoveField({ here, onMoves, onPosition }: MoveFieldProps) {
  const [text, setText] = useState("");
  const [fault, setFault] = useState<string>();

  /** Gives what is wrong with the text, if anything is. */
  const take = (): string | undefined => {
    const moves = bareMoves(text);
    if (moves.includes("/")) {
      const start = startAt(text.trim().replace(/\s+/g, " "));
      if (!start) return "That is not the FEN of a legal position.";
      onPosition(explorerFields([start]));
      return undefined;
    }
    // Moves that are numbered from the first are a whole line.
    const usualStart = /^\s*1\s*\.(?!\.)/.test(moves) ? startAt(undefined) : undefined;
    const { stops, illegal } = played(usualStart ?? here, movesIn(moves));
    if (illegal) return `${illegal} is not a legal move there.`;
    if (usualStart) onPosition(explorerFields(stops));
    else if (stops.length > 1) onMoves(stops.slice(1));
    return undefined;
  };
  const submit = (event: Event) => {
    event.preventDefault();
    const found = take();
    setFault(found);
    if (!found) setText("");
  };
  return (
    <form onSubmit={submit}>
      <input
        aria-label="Moves or a FEN"
        placeholder="Type moves, or paste a FEN"
        value={text}
        spellcheck={false}
        autocapitalize="off"
        aria-invalid={fault !== undefined}
        onInput={(event) => {
          setText(event.currentTarget.value);
          setFault(undefined);
        }}
      />
      {fault && (
        <p class="warning" role="alert">
          {fault}
        </p>
      )}
    </form>
  );
}
