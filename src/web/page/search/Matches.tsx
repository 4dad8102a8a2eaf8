// This module shows the results of a search: the number of matching games, and the games page by page.

import { useRef } from "preact/hooks";
import { href, type ViewProps, wholeNumber } from "../address";
import type { Count, Limits, Table } from "../answers";
import { counted, percent, thousands } from "../format";
import { Paged } from "../parts/Cards";
import { Choice, chosen, type Option } from "../parts/Choice";
import { Downloads } from "../parts/Downloads";
import { ResultBar } from "../parts/ResultBar";
import { Awaited, Empty } from "../parts/States";
import { TYPING_PAUSE_MS } from "../server";
import { type RequestState, useDebounced, useRequest } from "../useRequest";
import { Heatmap } from "./Heatmap";
import { type Match, MatchCard } from "./MatchCard";
import { Worksheet } from "./Worksheet";

const PAGE_GAMES = 12;
const ORDERS: Option[] = [
  ["white_elo + black_elo", "Highest rated"],
  ["-date", "Latest"],
  ["date", "Earliest"],
  ["ply_count", "Shortest"],
  ["-ply_count", "Longest"],
  ["game_id", "As stored"],
];

interface SummaryProps {
  count: Count;
  search: { query: string; sort: string };
  limits: Limits | undefined;
}

function Summary({ count, search, limits }: SummaryProps) {
  const most = limits?.download ?? count.games;
  const file = (label: string, name: string) => ({
    label: count.games > most ? `${label} (first ${thousands(most)})` : label,
    path: `download/${name}`,
    values: () => ({ ...search, limit: most }),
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
        subject={JSON.stringify(search)}
        files={[file("PGN", "games.pgn"), file("CSV", "games.csv"), file("Parquet", "games.parquet")]}
      />
      {!search.query.startsWith("AnyLine(") && search.query.trim() && (
        <a href={href("plans", { query: search.query })}>Plans after these matches</a>
      )}
      <Worksheet search={search} maxDiagrams={limits?.worksheet ?? count.games} />
    </div>
  );
}

/** Keeps the number of matches in sight on a narrow screen, where the results are below the forms. */
function CountBar({ count }: { count: RequestState<Count> }) {
  let text = "Searching…";
  if (!count.isBusy) text = count.data ? counted(count.data.games, "game") : "The search has failed";
  const showResults = () => document.querySelector(".results-column")?.scrollIntoView();
  return (
    <button type="button" class="count-bar primary" onClick={showResults}>
      {text}
    </button>
  );
}

interface MatchesProps extends ViewProps {
  query: string;
  limits: Limits | undefined;
}

export function Matches({ query: typed, limits, fields, change }: MatchesProps) {
  const query = useDebounced(typed, TYPING_PAUSE_MS);
  const count = useRequest<Count>("count", { query });
  const games = count.data?.games ?? 0;
  const reachable = Math.floor((limits?.rows ?? Number.POSITIVE_INFINITY) / PAGE_GAMES);
  const pages = Math.min(Math.ceil(games / PAGE_GAMES), reachable);
  const page = wholeNumber(fields.page, 1, Math.max(1, pages), 1);
  const sort = chosen(ORDERS, fields.sort);

  // The rows and the heatmap wait for the count, so that it has the processor to itself.
  const lastCounted = useRef(query);
  if (!count.isBusy) lastCounted.current = query;
  const rows = useRequest<Table<Match>>(games > 0 ? "search" : undefined, {
    query: lastCounted.current,
    sort,
    offset: (page - 1) * PAGE_GAMES,
    limit: PAGE_GAMES,
  });

  const order = (
    <Choice
      hidesLabel
      label="Order"
      options={ORDERS}
      value={sort}
      onChange={(sort) => change({ sort, page: undefined })}
    />
  );
  const found = (data: Count) => (
    <div class="stack">
      <section class="card summary" aria-label="Summary">
        <Summary count={data} search={{ query, sort }} limits={limits} />
        <Heatmap query={lastCounted.current} fields={fields} change={change} />
      </section>
      <Paged label="Matches" heading={order} page={page} pages={pages} onTurn={(page) => change({ page })}>
        <Awaited request={rows}>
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
      </Paged>
    </div>
  );
  const ofTyped = { ...count, isBusy: count.isBusy || query !== typed };
  return (
    <>
      <Awaited request={ofTyped}>
        {(data) =>
          data.games === 0 ? <Empty title="No game matches.">{data.why_empty}</Empty> : found(data)
        }
      </Awaited>
      <CountBar count={ofTyped} />
    </>
  );
}
