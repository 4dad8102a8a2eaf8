// This module draws wins, draws and losses as one bar.

import type { Results } from "../answers";
import { counted, percent } from "../format";

export interface BarPart {
  games: number;
  name: "white" | "draw" | "black" | "won" | "lost";
  noun: string;
}

export function Bar({ parts }: { parts: BarPart[] }) {
  const all = parts.reduce((sum, part) => sum + part.games, 0);
  const label = parts.map((part) => counted(part.games, part.noun)).join(", ");
  return (
    <div class="bar" role="img" aria-label={label} title={label}>
      {parts.map(({ games, name }) => (
        <span key={name} class={name} style={{ flexGrow: String(games) }}>
          <small>{percent(games, all)}</small>
        </span>
      ))}
    </div>
  );
}

export function ResultBar({ results }: { results: Results }) {
  const parts: BarPart[] = [
    { games: results.white_wins, name: "white", noun: "white win" },
    { games: results.draws, name: "draw", noun: "draw" },
    { games: results.black_wins, name: "black", noun: "black win" },
  ];
  return <Bar parts={parts} />;
}
