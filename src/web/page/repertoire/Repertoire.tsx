// The repertoire view holds the games against a file that the user chooses. It shows the book as a tree, the replies that
// the book lacks, and where games left it.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ViewProps } from "../address";
import { counted, percent, thousands } from "../format";
import { Choice, chosen, SIDES } from "../parts/Choice";
import { PlayerField } from "../parts/FilterForm";
import { NameWarnings, QueryField } from "../parts/QueryField";
import { RepertoireField } from "../parts/RepertoireField";
import { Awaited, Empty, Warnings } from "../parts/States";
import { useRequest } from "../useRequest";
import { BookTree } from "./BookTree";
import { explorerLink, type Outline, type ShownLine } from "./outline";

const LEFT_BY: Record<string, string> = {
  own: "You left the book",
  opponent: "The opponent left it",
  book_ended: "The book ended",
  game_ended: "The game ended",
};
/** A list shows this many rows until the user asks for all. */
const FIRST_ROWS = 10;

/** A file cannot be part of the address, so the chosen one is kept here while the user looks at other views. */
let chosenFile: File | undefined;

interface ListProps {
  title: string;
  /** The headings of the columns that hold numbers follow those of the columns that hold text. */
  texts: string[];
  numbers: string[];
  rows: ComponentChildren[][];
}

function List({ title, texts, numbers, rows }: ListProps) {
  const [showsAll, setShowsAll] = useState(false);
  const classOf = (column: number) => (column < texts.length ? undefined : "number");
  return (
    <section class="card" aria-label={title}>
      <h2>{title}</h2>
      {rows.length === 0 ? (
        <p class="note">There are none.</p>
      ) : (
        <div class="scrolls">
          <table class="lines">
            <thead>
              <tr>
                {[...texts, ...numbers].map((heading, column) => (
                  <th key={heading} class={classOf(column)}>
                    {heading}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {(showsAll ? rows : rows.slice(0, FIRST_ROWS)).map((cells, row) => (
                <tr key={row}>
                  {cells.map((cell, column) => (
                    <td key={column} class={classOf(column)}>
                      {cell}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {!showsAll && rows.length > FIRST_ROWS && (
        <button type="button" class="link" onClick={() => setShowsAll(true)}>
          Show {counted(rows.length, "row")}
        </button>
      )}
    </section>
  );
}

function Findings({ outline, side }: { outline: Outline; side: string }) {
  const link = (line: ShownLine) => <a href={explorerLink(line, side)}>{line.text || "The start"}</a>;
  const score = (value: number | null) => (value === null ? "" : `${value.toFixed(1)}%`);
  return (
    <div class="findings">
      <section class="card stack whole" aria-label="Coverage">
        <p role="status">
          <strong class="count">Coverage {(100 * outline.coverage).toFixed(1)}%</strong>{" "}
          <span class="note">with a book of {counted(outline.positions, "position")}</span>
        </p>
        {outline.unanswered > 0 && (
          <p class="note">
            That includes {percent(outline.unanswered, 1)} in lines that end with a move of the opponent,
            without an answer.
          </p>
        )}
        <Warnings texts={outline.warnings} />
      </section>
      <BookTree moves={outline.tree} side={side} />
      <List
        title="The likeliest gaps"
        texts={["Line"]}
        numbers={["Incidence", "Games", "Your score"]}
        rows={outline.gaps.map((gap) => [
          link(gap.line),
          percent(gap.incidence, 1),
          thousands(gap.games),
          score(gap.score),
        ])}
      />
      <List
        title="Where you left the book most often"
        texts={["After", "Played", "Book"]}
        numbers={["Games", "Your score", "Points lost"]}
        rows={outline.lapses.map((lapse) => [
          link(lapse.line),
          lapse.played,
          lapse.book,
          thousands(lapse.games),
          score(lapse.score),
          lapse.cost?.toFixed(1),
        ])}
      />
      <List
        title="How the games left the book"
        texts={["Departure"]}
        numbers={["Games", "Your score"]}
        rows={outline.departures.map((row) => [LEFT_BY[row.left_by], thousands(row.games), score(row.score)])}
      />
      <List
        title="Where the book gives you several moves"
        texts={["After", "Book"]}
        numbers={[]}
        rows={outline.choices.map((choice) => [link(choice.line), choice.book])}
      />
    </div>
  );
}

export function Repertoire({ fields, change }: ViewProps) {
  const [file, setFile] = useState(chosenFile);
  const [draft, setDraft] = useState({ player: fields.player, where: fields.where });
  const side = chosen(SIDES, fields.side);
  const values = { side, player: fields.player, where: fields.where };
  const outline = useRequest<Outline>(file && "repertoire", values, { body: file });
  const submit = (event?: Event) => {
    event?.preventDefault();
    change(draft);
  };
  const choose = (picked: File) => {
    chosenFile = picked;
    setFile(picked);
  };
  return (
    <div class="stack report">
      <form class="card row" onSubmit={submit}>
        <RepertoireField file={file} onChoose={choose} />
        <Choice label="For" options={SIDES} value={side} onChange={(side) => change({ side })} />
        <PlayerField name={draft.player ?? ""} onInput={(player) => setDraft({ ...draft, player })} />
        <QueryField
          label="Only these games"
          hint="Only some games, such as: year >= 2020"
          text={draft.where ?? ""}
          onChange={(where) => setDraft({ ...draft, where })}
          onSubmit={submit}
        />
        <button type="submit" class="primary">
          Check
        </button>
      </form>
      <NameWarnings query={fields.where} />
      {file ? (
        <Awaited request={outline}>{(data) => <Findings outline={data} side={side} />}</Awaited>
      ) : (
        <Empty title="Choose a PGN file with your repertoire.">
          Name a player to see where that player's games left it. The gaps are weighed by everybody's games.
        </Empty>
      )}
    </div>
  );
}
