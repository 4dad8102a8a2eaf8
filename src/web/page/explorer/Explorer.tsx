// The explorer view shows a board, and how the games of the corpus continued from its position.

import { useState } from "preact/hooks";
import { href, type ViewProps, wholeNumber } from "../address";
import type { Table } from "../answers";
import { FILTER_FIELDS, filterTerms, filterWarnings, gameTerms, joined } from "../filters";
import { capitalized } from "../format";
import { after, afterSan, type Line, type LineNode, movesIn, movesOf, played, startAt } from "../line";
import { Collapsible } from "../parts/Cards";
import { useEvaluation } from "../parts/Evaluation";
import { FilterForm } from "../parts/FilterForm";
import { arrow, PlayBoard } from "../parts/PlayBoard";
import { NameWarnings, QueryField } from "../parts/QueryField";
import { SearchLinks } from "../parts/SearchLinks";
import { Awaited, Empty, Failure } from "../parts/States";
import { Stepper } from "../parts/Stepper";
import { TYPING_PAUSE_MS } from "../server";
import { useDebounced, useRequest } from "../useRequest";
import { GameList } from "./GameList";
import { LineOfMoves, MoveField } from "./Moves";
import { NoGames } from "./NoGames";
import { codeOf, type Names, Replies, type ReplyRow } from "./Replies";
import { Trend } from "./Trend";

export function Explorer(props: ViewProps) {
  const start = startAt(props.fields.fen);
  if (start) return <LineExplorer {...props} line={played(start, movesIn(props.fields.moves ?? ""))} />;
  return (
    <Empty title="The address has no legal position.">
      <a href={href("explorer")}>Begin at the usual start</a>
    </Empty>
  );
}

function LineExplorer({ fields, change, engine, line }: ViewProps & { line: Line }) {
  const last = line.nodes.length - 1;
  const ply = wholeNumber(fields.ply, 0, last, last);
  const path = line.nodes.slice(0, ply + 1);
  const here = line.nodes[ply] ?? line.nodes[0];
  const where = useDebounced(joined(filterTerms(fields), fields.where), TYPING_PAUSE_MS);
  const position = { fen: fields.fen, moves: movesOf(path) };
  const replies = useRequest<Table<ReplyRow>>("explore", { ...position, where });
  const names = useRequest<Names>("explore/names", position);
  const evaluation = useEvaluation(engine, path);
  const [pointedAt, setPointedAt] = useState<string>();

  const goTo = (to: number) => change({ ply: to === last ? undefined : to, reply: undefined }, "replace");
  const play = (nodes: LineNode[]) => {
    setPointedAt(undefined);
    // The later moves of the line are kept for as long as the user follows them.
    const isOnLine = nodes.length === 1 && nodes[0]?.san === line.nodes[ply + 1]?.san;
    if (isOnLine) change({ ply: ply + 1 === last ? undefined : ply + 1, reply: undefined });
    else change({ moves: movesOf([...path, ...nodes]), ply: undefined, reply: undefined });
  };
  const playSan = (san: string) => {
    const next = afterSan(here, san);
    if (next) play([next]);
  };
  const favourite = replies.isBusy ? undefined : replies.data?.rows[0]?.san;
  const keys = {
    Home: ply > 0 ? () => goTo(0) : undefined,
    ArrowLeft: ply > 0 ? () => goTo(ply - 1) : undefined,
    ArrowRight: ply < last ? () => goTo(ply + 1) : favourite ? () => playSan(favourite) : undefined,
    End: ply < last ? () => goTo(last) : undefined,
    f: () => change({ flip: fields.flip ? undefined : 1 }, "replace"),
  };
  const opening = names.data?.opening;
  const report = {
    moves: position.moves,
    player: fields.player,
    color: fields.player?.trim() ? fields.color : undefined,
    where: joined(gameTerms(fields), fields.where),
  };
  const isFlipped = (fields.color === "black") !== Boolean(fields.flip);
  const hasGames = Boolean(replies.data?.rows.length);

  return (
    <div class="columns explorer">
      <div class="board-column">
        <div class="board-stage">
          <PlayBoard
            node={here}
            bottom={isFlipped ? "black" : "white"}
            arrows={[...evaluation.arrows, ...arrow(here, pointedAt, "paleBlue")]}
            onMove={(move) => play([after(here, move)])}
          />
          <Stepper keys={keys} />
        </div>
        {evaluation.panel}
        <LineOfMoves nodes={line.nodes} ply={ply} onPick={goTo} />
        {line.illegal && (
          <Failure error={`the line ends before ${line.illegal}, which is not a legal move`} />
        )}
        <MoveField
          here={here}
          onMoves={play}
          onPosition={(start) =>
            change({ fen: undefined, moves: undefined, ply: undefined, reply: undefined, ...start })
          }
        />
        <div class="row links">
          <SearchLinks node={here} fields={fields} />
          {ply > 0 && !fields.fen && <a href={href("report", report)}>Report on this opening</a>}
          <a href={href("novelties", { ...position, where })}>Novelties</a>
        </div>
      </div>
      <div class="stack">
        <Filters fields={fields} change={change} />
        <NameWarnings query={where} />
        <section class="card beside-board" aria-label="Replies">
          <h2 class="opening">
            <span class="note">{codeOf(opening)}</span>{" "}
            {opening?.name || `${capitalized(here.position.turn)} to move`}
          </h2>
          <Awaited request={replies}>
            {({ rows }) =>
              rows.length === 0 ? (
                <NoGames where={where} isAtStart={ply === 0} />
              ) : (
                <Replies
                  rows={rows}
                  names={names.isBusy ? undefined : names.data}
                  selected={fields.reply}
                  onPlay={(san) => !replies.isBusy && playSan(san)}
                  onPoint={setPointedAt}
                  onSelect={(reply) => change({ reply })}
                />
              )
            }
          </Awaited>
        </section>
        {hasGames && <Trend parameters={{ ...position, where }} reply={fields.reply} />}
        {hasGames && (
          <GameList
            parameters={{ ...position, where }}
            isFlipped={isFlipped}
            fields={fields}
            change={change}
          />
        )}
      </div>
    </div>
  );
}

function Filters({ fields, change }: ViewProps) {
  const query = joined(filterTerms(fields), fields.where);
  const title = (
    <>
      Filters <span class="note">{query || "all games"}</span>
    </>
  );
  const clear = () =>
    change(Object.fromEntries([...FILTER_FIELDS, "where"].map((name) => [name, undefined])));
  return (
    <Collapsible name="Filters" title={title} startsOpen={query !== "" || filterWarnings(fields).size > 0}>
      <FilterForm fields={fields} change={change} />
      <div class="row">
        <QueryField
          label="Any query"
          hint="Any query, such as: opposite_castled and max_ply(60)"
          text={fields.where ?? ""}
          onChange={(where) => change({ where }, "typing")}
        />
        <button type="button" onClick={clear}>
          Clear
        </button>
      </div>
    </Collapsible>
  );
}
