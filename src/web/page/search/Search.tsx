// The search view shows the forms, the query that they stand for, and the results.

import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { type Change, href, type ViewProps } from "../address";
import type { Limits } from "../answers";
import { filterFaults, filterTerms } from "../filters";
import { FilterForm } from "../parts/FilterForm";
import { Fold } from "../parts/Fold";
import { QueryField } from "../parts/QueryField";
import { Warnings } from "../parts/States";
import { isClosed, splitComments } from "../terms";
import { usePredicates } from "../useReply";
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
import { QueryHelp } from "./QueryHelp";
import { readQuery } from "./readQuery";
import { Themes } from "./Themes";

const NO_FORMS = Object.fromEntries(FORM_FIELDS.map((name) => [name, undefined]));

interface CountedFoldProps {
  title: string;
  count: number;
  children: ComponentChildren;
}

function CountedFold({ title, count, children }: CountedFoldProps) {
  const heading = (
    <>
      {title} {count > 0 && <span class="badge">{count}</span>}
    </>
  );
  return (
    <Fold name={title} title={heading} startsOpen={count > 0}>
      {children}
    </Fold>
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
  const isReadable = isClosed(splitComments(query).code);
  const typedOnly = [forms.typed, forms.outside].filter(Boolean).join(" and ");
  const changeForm: Change = (values, manner) => {
    if (!isReadable) return;
    const typedInto = manner === "typing" ? Object.keys(values).join() : undefined;
    change({ ...changedForms(forms, values), query: undefined, page: undefined }, manner, typedInto);
  };
  const changeText = (text: string) => {
    const waiting = fields.query ? {} : { ...NO_FORMS, ...waitingChoices(forms) };
    // Without a query, the address would be read as forms, and the waiting themes as ticked.
    const unticked = text === "" ? { themes: undefined, structures: undefined } : {};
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
        <CountedFold title="Material" count={listOf(forms.material).length}>
          <Material {...form} />
        </CountedFold>
        <CountedFold title="Themes" count={listOf(forms.themes).length}>
          <Themes {...form} field="themes" />
        </CountedFold>
        <CountedFold title="Structures and endings" count={listOf(forms.structures).length}>
          <Themes {...form} field="structures" />
        </CountedFold>
        <CountedFold
          title="Players, results, dates"
          count={filterTerms(forms).length + filterFaults(forms).size}
        >
          <FilterForm {...form} />
        </CountedFold>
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
          {isReadable && unused.length > 0 && <UnusedChoices choices={unused} change={changeForm} />}
          <QueryHelp />
        </section>
        <Matches query={query} limits={limits} fields={fields} change={change} />
      </div>
    </div>
  );
}
