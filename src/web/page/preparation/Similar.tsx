// This view shows the games that come nearest to a position, each at its nearest ply.

import { type ViewProps, wholeNumber } from "../address";
import type { Table } from "../answers";
import { boardOf, Diagram } from "../parts/Diagram";
import { Awaited, Empty } from "../parts/States";
import { type Match, MatchCard } from "../search/MatchCard";
import { useRequest } from "../useRequest";
import { QuestionForm } from "./QuestionForm";

const MORE_GAMES = 24;
const MOST_GAMES = 960;

interface NearGame extends Match {
  distance: number;
  reversed: boolean;
}

export function Similar(props: ViewProps) {
  const { position, where, either } = props.fields;
  const limit = wholeNumber(props.fields.limit, 1, MOST_GAMES, MORE_GAMES);
  const values = { position, where, limit, either_colour: either && "true" };
  const nearest = useRequest<Table<NearGame>>(position?.trim() ? "similar" : undefined, values);
  const board = boardOf(position ?? "");
  const card = (game: NearGame) => (
    <MatchCard key={game.game_id} match={game} bottom={game.reversed ? "black" : "white"}>
      <b>
        Distance {game.distance}
        {game.reversed && ", colours reversed"}
      </b>
    </MatchCard>
  );
  const found = ({ rows }: Table<NearGame>) => (
    <section class="card stack" aria-label="Similar positions">
      <div class="cards">
        {board && (
          <div class="game-card">
            <Diagram board={board} />
            <b>Your position</b>
          </div>
        )}
        {rows.map(card)}
      </div>
      {rows.length === limit && limit < MOST_GAMES && (
        <button type="button" onClick={() => props.change({ limit: limit + MORE_GAMES }, "replace")}>
          More games
        </button>
      )}
    </section>
  );
  return (
    <div class="stack report">
      <QuestionForm
        {...props}
        action="Find"
        inputs={[{ name: "position", label: "Position", hint: "A FEN, or 1.d4 d5 2.c4 e6", isWide: true }]}
      >
        <label class="tick">
          <input
            type="checkbox"
            checked={Boolean(either)}
            onChange={(event) => props.change({ either: event.currentTarget.checked ? 1 : undefined })}
          />
          Either colour
        </label>
      </QuestionForm>
      {position?.trim() ? (
        <Awaited request={nearest}>
          {(table) => (table.rows.length > 0 ? found(table) : <Empty title="No game passes the filter." />)}
        </Awaited>
      ) : (
        <Empty title="Give a position.">Every board also has the link “Similar positions”.</Empty>
      )}
    </div>
  );
}
