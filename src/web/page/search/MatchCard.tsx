// This module shows a game that a search has found, as a board with the players below it.

import type { Color } from "chessops/types";
import type { ComponentChildren } from "preact";
import { href } from "../address";
import type { ListedGame } from "../answers";
import { resultText } from "../format";
import { boardOf, Diagram } from "../parts/Diagram";

export interface Match extends ListedGame {
  line: number;
  san: string | null;
  uci: string | null;
  fen: string | null;
}

interface MatchCardProps {
  match: Match;
  /** The game's view marks the plies at which this query holds. */
  query?: string;
  bottom?: Color;
  /** These stand directly below the board. */
  children?: ComponentChildren;
}

export function MatchCard({ match, query, bottom, children }: MatchCardProps) {
  const [, turn, , , , number] = match.fen?.split(" ") ?? [];
  const move = turn === "b" ? `${number}.${match.san}` : `${Number(number) - 1}…${match.san}`;
  const ply = match.ply ?? undefined;
  const place = match.line === 0 ? { ply } : { line: match.line, at: ply };
  const about = [match.san && move, match.line > 0 && "in a variation", resultText(match.result), match.year];
  const flip = bottom === "black" ? 1 : undefined;
  return (
    <a class="game-card" href={href("game", { id: match.game_id, ...place, query, flip })}>
      <Diagram board={boardOf(match.fen ?? "")} lastMove={match.uci} bottom={bottom} />
      {children}
      <span>
        {match.white ?? "?"} <span class="note">{match.white_elo}</span>
      </span>
      <span>
        {match.black ?? "?"} <span class="note">{match.black_elo}</span>
      </span>
      <span class="note" title={match.event ?? undefined}>
        {[...about, match.event].filter(Boolean).join(" · ")}
      </span>
    </a>
  );
}
