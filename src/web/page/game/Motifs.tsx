// Lists the themes, such as forks and pins, that occur in a game.

import type { MoveNode } from "../gameTree";
import { moveText } from "../line";
import { useThemeTitle } from "../useReply";
import type { GameFacts } from "./facts";

interface MotifsProps {
  facts: GameFacts;
  mainLine: MoveNode[];
  here: MoveNode;
  onPick: (node: MoveNode) => void;
}

export function Motifs({ facts, mainLine, here, onPick }: MotifsProps) {
  const titleOf = useThemeTitle();
  const chip = ({ query, first_ply, last_ply }: GameFacts["themes"][number]) => {
    const [node, [name = "", side]] = [mainLine[first_ply], query.split(/[()]/)];
    const holdsHere = here.ply !== undefined && first_ply <= here.ply && here.ply <= last_ply;
    return (
      node && (
        <button
          key={query + first_ply}
          type="button"
          title={query}
          aria-pressed={holdsHere}
          onClick={() => onPick(node)}
        >
          {side && <span class={`side ${side}`} role="img" aria-label={side} />}
          {titleOf(name)} <span class="note">{moveText(node)}</span>
        </button>
      )
    );
  };
  return (
    <section class="card" aria-label="Motifs">
      <h2>Motifs and structures</h2>
      {facts.themes.length === 0 && <p class="note">None of the built-in themes occurs in this game.</p>}
      <div class="row chips">{facts.themes.map(chip)}</div>
    </section>
  );
}
