// The themes that occur in a game.

import { moveText } from "../line";
import { spoken } from "../words";
import type { GameFacts } from "./facts";
import type { Twig } from "./tree";

interface MotifsProps {
  facts: GameFacts;
  mainLine: Twig[];
  here: Twig;
  onPick: (twig: Twig) => void;
}

export function Motifs({ facts, mainLine, here, onPick }: MotifsProps) {
  const chip = ({ query, first_ply, last_ply }: GameFacts["themes"][number]) => {
    const [twig, [name = "", side]] = [mainLine[first_ply], query.split(/[()]/)];
    const holdsHere = here.ply !== undefined && first_ply <= here.ply && here.ply <= last_ply;
    return (
      twig && (
        <button
          key={query + first_ply}
          type="button"
          title={query}
          aria-pressed={holdsHere}
          onClick={() => onPick(twig)}
        >
          {side && <span class={`side ${side}`} role="img" aria-label={side} />}
          {spoken(name)} <span class="note">{moveText(twig)}</span>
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
