// The puzzle view has the server's engine find puzzles in the games, and shows one at a time.

import { useEffect } from "preact/hooks";
import { type Fields, href, type ViewProps, wholeNumber } from "../address";
import type { Table } from "../answers";
import { counted, thousands } from "../format";
import { PlayerField } from "../parts/FilterForm";
import { NameWarnings, QueryField } from "../parts/QueryField";
import { Awaited, Empty, Warnings } from "../parts/States";
import { useRequest } from "../useRequest";
import { useSessionState } from "../useSessionState";
import { type Puzzle, Solver } from "./Solver";

/** An answer has the puzzles of at most one game. */
interface Found {
  puzzles: Table<Puzzle>;
  /** So many of the selected games have been examined. The next request goes on from there. */
  offset: number;
  games: number;
  warnings: string[];
}

export function Puzzles({ engine, ...props }: ViewProps) {
  if (engine === undefined) return null;
  if (engine === null) {
    return (
      <Empty title="Puzzles need an engine.">
        Start the server with <code>plyscan serve CORPUS --engine</code>
      </Empty>
    );
  }
  return (
    <div class="stack">
      <PuzzleForm {...props} />
      <NameWarnings query={props.fields.query} />
      <NextPuzzle {...props} />
    </div>
  );
}

function PuzzleForm({ fields, change }: ViewProps) {
  const form: Fields = { player: fields.player, query: fields.query };
  const [draft, setDraft] = useSessionState(`draft ${href("puzzles", form)}`, form);
  const submit = (event?: Event) => {
    event?.preventDefault();
    setDraft(undefined);
    const seed = Math.floor(Math.random() * 1e6);
    change({ player: draft.player, query: draft.query, seed, offset: undefined, index: undefined });
  };
  return (
    <form class="card row" onSubmit={submit}>
      <PlayerField
        label="Wins missed by"
        name={draft.player ?? ""}
        onInput={(player) => setDraft({ ...draft, player })}
      />
      <QueryField
        label="Games or theme"
        hint="Any games, or a theme, such as: fork and year >= 2020"
        text={draft.query ?? ""}
        onChange={(query) => setDraft({ ...draft, query })}
        onSubmit={submit}
      />
      <button type="submit" class="primary">
        Find puzzles
      </button>
    </form>
  );
}

function NextPuzzle({ fields, change }: ViewProps) {
  const search = { query: fields.query, player: fields.player, seed: fields.seed ?? 0 };
  const request = useRequest<Found>("puzzles", { ...search, offset: fields.offset });
  const found = request.isBusy ? undefined : request.data;
  const index = wholeNumber(fields.index, 0, Number.MAX_SAFE_INTEGER, 0);
  const puzzle = found?.puzzles.rows[index];
  const laterOffset = found && found.offset < found.games ? found.offset : undefined;
  // The engine looks for the next puzzle while this one is solved.
  useRequest(puzzle && laterOffset !== undefined ? "puzzles" : undefined, { ...search, offset: laterOffset });
  useEffect(() => {
    if (!puzzle && laterOffset !== undefined) change({ offset: laterOffset, index: undefined }, "replace");
  }, [puzzle, laterOffset]);

  const next = () => {
    const isInThisGame = found?.puzzles.rows[index + 1] !== undefined;
    change(isInThisGame ? { index: index + 1 } : { offset: found?.offset, index: undefined });
  };
  const content = ({ offset, games }: Found) => {
    if (puzzle) return <Solver key={puzzle.fen} puzzle={puzzle} onNext={next} />;
    if (found && laterOffset === undefined) {
      return (
        <Empty title="There are no more puzzles.">The engine has searched {counted(games, "game")}.</Empty>
      );
    }
    return (
      <p class="working" role="status">
        The engine has searched {thousands(offset)} of {counted(games, "game")}…
      </p>
    );
  };
  return (
    <>
      <Warnings texts={found?.warnings ?? []} />
      <Awaited request={request}>{content}</Awaited>
    </>
  );
}
