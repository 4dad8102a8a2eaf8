// This module says why the explorer has no moves to show, and where to go instead.

import { href } from "../address";
import type { Count, Table } from "../answers";
import { joined } from "../filters";
import { boardOf, Diagram } from "../parts/Diagram";
import { Awaited, Empty } from "../parts/States";
import { enclosed } from "../terms";
import { useRequest } from "../useRequest";

const STARTS_SHOWN = 6;

/** Offers the starting positions of games that never have the usual one, such as those of Chess960. */
function OtherStarts({ where }: { where: string }) {
  const query = joined(["ply(=, 0)", "min_ply(1)"], where && `Ever${enclosed(where)}`);
  const games = useRequest<Table<{ fen: string }>>("search", { query, limit: 10 * STARTS_SHOWN });
  const starts = ({ rows }: Table<{ fen: string }>) => {
    const fens = [...new Set(rows.map((game) => game.fen))].slice(0, STARTS_SHOWN);
    if (fens.length === 0) return <Empty title="None of these games has a move." />;
    return (
      <>
        <Empty title="None of these games starts from this position.">
          They start elsewhere, as games of Chess960 and puzzles do. Choose one of their positions, paste a
          FEN, or <a href={href("search", { query: where })}>list the games</a>.
        </Empty>
        <div class="cards">
          {fens.map((fen) => (
            <a key={fen} class="game-card" title={fen} href={href("explorer", { fen, where })}>
              <Diagram board={boardOf(fen)} />
            </a>
          ))}
        </div>
      </>
    );
  };
  return <Awaited request={games}>{starts}</Awaited>;
}

export function NoGames({ where, isAtStart }: { where: string; isAtStart: boolean }) {
  const passing = useRequest<Count>("count", { query: where });
  const cause = ({ why_empty }: Count) => {
    if (why_empty)
      return <Empty title={where ? "No game passes the filters." : "There are no games."}>{why_empty}</Empty>;
    if (isAtStart) return <OtherStarts where={where} />;
    const advice = where ? "Go back a move, or loosen the filters." : "Go back a move.";
    return <Empty title="No game goes on from here.">{advice}</Empty>;
  };
  // While the request is pending, the cause that was found for the previous filters must not be shown.
  return <Awaited request={passing.isBusy ? { ...passing, data: undefined } : passing}>{cause}</Awaited>;
}
