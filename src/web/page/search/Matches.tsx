// What a search has found.

import { useRef } from "preact/hooks";
import { href, type ViewProps, wholeNumber } from "../address";
import { Choice, chosen, type Option } from "../parts/Choice";
import { boardOf, Diagram } from "../parts/Diagram";
import { Downloads } from "../parts/Downloads";
import { Pager } from "../parts/Pager";
import { ResultBar } from "../parts/ResultBar";
import { Awaited, Empty } from "../parts/States";
import {
  type CorpusFacts,
  type Count,
  type ListedGame,
  type Table,
  TYPING_PAUSE_MS,
  useReply,
} from "../server";
import { useSettled } from "../useSettled";
import { counted, percent, resultText, thousands } from "../words";
import { Heatmap } from "./Heatmap";

const PAGE_GAMES = 12;
/** Five sheets of paper. */
const WORKSHEET_GAMES = 60;
const ORDERS: Option[] = [
  ["white_elo + black_elo", "Highest rated"],
  ["-year,-month,-day", "Latest"],
  ["year,month,day", "Earliest"],
  ["ply_count", "Shortest"],
  ["-ply_count", "Longest"],
  ["game_id", "As stored"],
];

interface Match extends ListedGame {
  san: string | null;
  uci: string | null;
  fen: string | null;
}

function MatchCard({ match, query }: { match: Match; query: string }) {
  const [, turn, , , , number] = match.fen?.split(" ") ?? [];
  const move = turn === "b" ? `${number}.${match.san}` : `${Number(number) - 1}…${match.san}`;
  return (
    <a class="game-card" href={href("game", { id: match.game_id, ply: match.ply ?? undefined, query })}>
      <Diagram board={boardOf(match.fen ?? "")} lastMove={match.uci} />
      <span>
        {match.white ?? "?"} <span class="note">{match.white_elo}</span>
      </span>
      <span>
        {match.black ?? "?"} <span class="note">{match.black_elo}</span>
      </span>
      <span class="note" title={match.event ?? undefined}>
        {[match.san && move, resultText(match.result), match.year, match.event].filter(Boolean).join(" · ")}
      </span>
    </a>
  );
}

interface SummaryProps {
  count: Count;
  search: { query: string; sort: string };
  mostGames: number;
}

function Summary({ count, search, mostGames }: SummaryProps) {
  const file = (label: string, name: string, most: number) => ({
    label: count.games > most ? `${label} (first ${thousands(most)})` : label,
    path: `download/${name}`,
    values: { ...search, limit: most },
  });
  const figures = [
    count.white_score !== null && `White scores ${count.white_score}%`,
    count.mean_elo !== null && `mean rating ${count.mean_elo}`,
  ];
  return (
    <div class="stack">
      <p role="status">
        <strong class="count">{counted(count.games, "game")}</strong>{" "}
        <span class="note">
          {percent(count.games, count.of)} of {thousands(count.of)}
        </span>
      </p>
      <ResultBar results={count} />
      <p class="note">{figures.filter(Boolean).join(" · ")}</p>
      <Downloads
        files={[
          file("PGN", "games.pgn", mostGames),
          file("Worksheet", "worksheet.html", WORKSHEET_GAMES),
          file("CSV", "games.csv", mostGames),
          file("Parquet", "games.parquet", mostGames),
        ]}
      />
    </div>
  );
}

interface MatchesProps extends ViewProps {
  query: string;
  limits: CorpusFacts["limits"] | undefined;
}

export function Matches({ query: typed, limits, fields, change }: MatchesProps) {
  const query = useSettled(typed, TYPING_PAUSE_MS);
  const count = useReply<Count>("count", { query });
  const games = count.data?.games ?? 0;
  const reachable = Math.floor((limits?.rows ?? Number.POSITIVE_INFINITY) / PAGE_GAMES);
  const pages = Math.min(Math.ceil(games / PAGE_GAMES), reachable);
  const page = wholeNumber(fields.page, 1, Math.max(1, pages), 1);
  const sort = chosen(ORDERS, fields.sort);

  // The rows and the heatmap wait for the count, so that it has the processor to itself.
  const lastCounted = useRef(query);
  if (!count.isBusy) lastCounted.current = query;
  const rows = useReply<Table<Match>>(games > 0 ? "search" : undefined, {
    query: lastCounted.current,
    sort,
    offset: (page - 1) * PAGE_GAMES,
    limit: PAGE_GAMES,
  });

  const found = (data: Count) => (
    <div class="stack">
      <section class="card summary" aria-label="Summary">
        <Summary count={data} search={{ query, sort }} mostGames={limits?.download ?? data.games} />
        <Heatmap query={lastCounted.current} fields={fields} change={change} />
      </section>
      <section class="card stack" aria-label="Matches">
        <div class="row spread">
          <Choice
            isBare
            label="Order"
            options={ORDERS}
            value={sort}
            onChange={(sort) => change({ sort, page: undefined })}
          />
          <Pager page={page} pages={pages} onTurn={(page) => change({ page })} />
        </div>
        <Awaited reply={rows}>
          {(table) => (
            <div class="cards">
              {table.rows.map((match) => (
                <MatchCard key={match.game_id} match={match} query={query} />
              ))}
            </div>
          )}
        </Awaited>
        {page === reachable && games > page * PAGE_GAMES && (
          <p class="note">The pages end here. For the other games, narrow the search or download it.</p>
        )}
      </section>
    </div>
  );
  return (
    <Awaited reply={{ ...count, isBusy: count.isBusy || query !== typed }}>
      {(data) => (data.games === 0 ? <Empty title="No game matches.">{data.why_empty}</Empty> : found(data))}
    </Awaited>
  );
}
