// The search view shows the forms, the query that they stand for, and the results.

import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { type Change, href, type ViewProps } from "../address";
import type { Limits } from "../answers";
import { filterTerms, filterWarnings } from "../filters";
import { Collapsible } from "../parts/Cards";
import { FilterForm } from "../parts/FilterForm";
import { NameWarnings, QueryField } from "../parts/QueryField";
import { Warnings } from "../parts/States";
import { isClosed, splitComments } from "../terms";
import { usePredicates } from "../useRequest";
import {
  changedForms,
  FORM_FIELDS,
  listOf,
  type WaitingChoice,
  waitingChoices,
  withWaitingChoices,
  writeQuery,
} from "./forms";
import { Matches } from "./Matches";
import { Material } from "./Material";
import { Pattern } from "./Pattern";
import { readQuery } from "./readQuery";
import { Themes } from "./Themes";

const NO_FORMS = Object.fromEntries(FORM_FIELDS.map((name) => [name, undefined]));

interface CountedCardProps {
  title: string;
  count: number;
  children: ComponentChildren;
}

function CountedCard({ title, count, children }: CountedCardProps) {
  const heading = (
    <>
      {title} {count > 0 && <span class="badge">{count}</span>}
    </>
  );
  return (
    <Collapsible name={title} title={heading} startsOpen={count > 0}>
      {children}
    </Collapsible>
  );
}

const EXAMPLES = [
  ["queens_off and passed_pawn(white)", "both in one position"],
  ["Never(castled(black)) and result(B)", "in no position, and a fact of the game"],
  ["InPhase(bishop_pair(white), endgame)", "in a phase of the game"],
  ["Held(opposite_bishops, 20)", "for twenty half-moves"],
  ['played(white, "Bxh7+") and Later(checkmate(black))', "a move, and what came of it"],
  ["Count(in_check(black)) >= 8", "how often"],
];

/** Shows a short summary of the query language. */
function QueryHelp() {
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

/** Names the choices of the forms that the typed query leaves out, and offers to write them into it. */
function UnusedChoices({ choices, change }: { choices: WaitingChoice[]; change: Change }) {
  const labels = choices.map(({ label }) => `“${label}”`).join(" and ");
  const values = Object.fromEntries(choices.flatMap((choice) => Object.entries(choice.values)));
  return (
    <p class="warning" role="status">
      The query that you typed does not use what you chose under {labels}.{" "}
      <button type="button" class="link" onClick={() => change(values)}>
        Add it to the query
      </button>
    </p>
  );
}

export function Search({ fields, change, limits }: ViewProps & { limits?: Limits }) {
  const predicates = usePredicates();
  const read = useMemo(() => fields.query && readQuery(fields.query, predicates), [fields.query, predicates]);
  const { forms, unused } = read
    ? withWaitingChoices(read, fields)
    : { forms: changedForms(fields, {}), unused: [] };
  const query = fields.query ?? writeQuery(forms);
  // The query may end in a comment, so the closing bracket has a line of its own.
  const searched = fields.variations && splitComments(query).code.trim() ? `AnyLine(${query}\n)` : query;
  const isReadable = isClosed(splitComments(query).code);
  const typedOnly = [forms.typed, forms.outside].filter(Boolean).join(" and ");
  const changeForm: Change = (values, mode) => {
    if (!isReadable) return;
    const typedInto = mode === "typing" ? Object.keys(values).join() : undefined;
    change({ ...changedForms(forms, values), query: undefined, page: undefined }, mode, typedInto);
  };
  const changeText = (text: string) => {
    const waiting = fields.query ? {} : { ...NO_FORMS, ...waitingChoices(forms) };
    // Without a query, the address would be read as forms, and the waiting themes and side to move as chosen.
    const unticked = text === "" ? { themes: undefined, structures: undefined, turn: undefined } : {};
    change({ ...waiting, ...unticked, query: text, page: undefined }, "typing", "query");
  };
  const form = { fields: forms, change: changeForm };

  return (
    <div class="columns search">
      <fieldset class="stack forms" disabled={!isReadable}>
        <Warnings
          texts={[
            !isReadable && "The forms wait until you have closed the bracket or the quote in the query.",
          ]}
        />
        <Pattern {...form} />
        <CountedCard title="Material" count={listOf(forms.material).length}>
          <Material {...form} />
        </CountedCard>
        <CountedCard title="Themes" count={listOf(forms.themes).length}>
          <Themes {...form} field="themes" />
        </CountedCard>
        <CountedCard title="Structures and endings" count={listOf(forms.structures).length}>
          <Themes {...form} field="structures" />
        </CountedCard>
        <CountedCard
          title="Players, results, dates"
          count={filterTerms(forms).length + filterWarnings(forms).size}
        >
          <FilterForm {...form} />
        </CountedCard>
      </fieldset>
      <div class="stack results-column">
        <section class="card" aria-label="The query">
          <div class="row">
            <QueryField
              label="Query"
              hint="Put pieces on the board or tick a theme, and the query is written here. Or type it."
              text={query}
              onChange={changeText}
            />
            <a href={href("search")}>Start over</a>
          </div>
          {isReadable && typedOnly && typedOnly !== query.trim() && (
            <p class="note typed-only">
              Beside the forms, it asks: <code>{typedOnly}</code>
            </p>
          )}
          {isReadable && forms.mirror && forms.outside && (
            <p class="note">
              The colours are not exchanged in <code>{forms.outside}</code>, which stands outside{" "}
              <code>FlipColor</code>.
            </p>
          )}
          {isReadable && unused.length > 0 && <UnusedChoices choices={unused} change={changeForm} />}
          <label class="tick in-variations">
            <input
              type="checkbox"
              checked={Boolean(fields.variations)}
              onChange={(event) =>
                change({ variations: event.currentTarget.checked ? 1 : undefined, page: undefined })
              }
            />
            Search the variations too
          </label>
          <NameWarnings query={query} />
          <QueryHelp />
        </section>
        <Matches query={searched} limits={limits} fields={fields} change={change} />
      </div>
    </div>
  );
}
