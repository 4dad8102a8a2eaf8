// Shows a short summary of the query language.

import { href } from "../address";

const EXAMPLES = [
  ["queens_off and passed_pawn(white)", "both in one position"],
  ["Never(castled(black)) and result(B)", "in no position, and a fact of the game"],
  ["InPhase(bishop_pair(white), endgame)", "in a phase of the game"],
  ["Held(opposite_bishops, 20)", "for twenty half-moves"],
  ['played(white, "Bxh7+") and Later(checkmate(black))', "a move, and what came of it"],
  ["Count(in_check(black)) >= 8", "how often"],
];

export function QueryHelp() {
  return (
    <details class="query-help">
      <summary class="note">Help with queries</summary>
      <p>
        Join names with <code>and</code>, <code>or</code> and <code>not</code>. Ctrl-Space lists every name,
        Tab completes one, and pointing at one says what it means.
      </p>
      <ul>
        {EXAMPLES.map(([query, meaning]) => (
          <li key={query}>
            <a href={href("search", { query })}>
              <code>{query}</code>
            </a>{" "}
            <span class="note">{meaning}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
