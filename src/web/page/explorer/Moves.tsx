// This module shows the moves that have been made in the explorer, and a field in which to type or paste more.

import { useState } from "preact/hooks";
import type { Values } from "../address";
import { lineFrom, pgnTokens, readTree } from "../gameTree";
import { explorerFields, type LineNode, moveNumber, startAt } from "../line";
import { useSessionState } from "../useSessionState";

export function LineOfMoves({
  nodes,
  ply,
  onPick,
}: {
  nodes: LineNode[];
  ply: number;
  onPick: (ply: number) => void;
}) {
  if (nodes.length === 1) return <p class="note">Make a move on the board, or choose one from the table.</p>;
  return (
    <p class="moves">
      {nodes.slice(1).map((node, index) => (
        <button
          key={index}
          type="button"
          class="move"
          aria-current={index + 1 === ply}
          onClick={() => onPick(index + 1)}
        >
          {(node.position.turn === "black" || index === 0) && <span class="note">{moveNumber(node)}</span>}
          {node.san}
        </button>
      ))}
    </p>
  );
}

interface MoveFieldProps {
  here: LineNode;
  onMoves: (nodes: LineNode[]) => void;
  /** This is called with the address fields of a new position. */
  onPosition: (start: Values) => void;
}

/** Tells whether the text is a whole game, with tags or moves numbered from 1, and not a continuation. */
function isWholeGame(text: string): boolean {
  const tokens = [...pgnTokens(text)].filter((token) => token.kind !== "comment");
  const [first] = tokens;
  return first?.kind === "tag" || (first?.kind === "number" && /^1\s*\.?$/.test(first.text));
}

export function MoveField({ here, onMoves, onPosition }: MoveFieldProps) {
  const [text, setText] = useSessionState("draft moves", "");
  const [error, setError] = useState<string>();

  /** Applies the typed text, and returns what is wrong with it, if anything is. */
  const take = (): string | undefined => {
    if (/^\s*\w*(\/\w+){2,}/.test(text)) {
      const start = startAt(text.trim().replace(/\s+/g, " "));
      if (!start) return "That is not the FEN of a legal position.";
      onPosition(explorerFields([start]));
      return undefined;
    }
    const tree = readTree(text, isWholeGame(text) ? undefined : here);
    if (!tree) return "The FEN tag does not have a legal position.";
    if (tree.illegal) return `${tree.illegal} is not a legal move there.`;
    const line = lineFrom(tree.root).filter((node) => node.ply !== undefined);
    if (isWholeGame(text) || line.some((node) => node.san && !node.move)) onPosition(explorerFields(line));
    else if (line.length > 1) onMoves(line.slice(1));
    return undefined;
  };
  const press = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    const found = take();
    setError(found);
    if (!found) setText("");
  };
  // An `input` would drop the line breaks of pasted PGN, which end its `;` comments.
  return (
    <div>
      <textarea
        rows={1}
        aria-label="Moves or a FEN"
        placeholder="Type moves, or paste a FEN or a game"
        value={text}
        spellcheck={false}
        autocapitalize="off"
        enterkeyhint="go"
        aria-invalid={error !== undefined}
        onKeyDown={press}
        onInput={(event) => {
          setText(event.currentTarget.value);
          setError(undefined);
        }}
      />
      {error && (
        <p class="warning" role="alert">
          {error}
        </p>
      )}
    </div>
  );
}
