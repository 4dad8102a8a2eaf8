// The search: forms that write a query, and its results.

import type { ComponentChildren } from "preact";
import { type Change, type Fields, href, type ViewProps } from "../address";
import { filterTerms } from "../filters";
import { FilterForm } from "../parts/FilterForm";
import { Fold } from "../parts/Fold";
import { QueryField } from "../parts/QueryField";
import type { CorpusFacts } from "../server";
import { Matches } from "./Matches";
import { Material } from "./Material";
import { Pattern } from "./Pattern";
import { QueryHelp } from "./QueryHelp";
import { Themes } from "./Themes";
import { listOf, queryOf, rewritten, written } from "./writing";

/** An empty field is not in the address, so this stands for a query whose text has been deleted. */
const DELETED = " ";

function CountedFold({
  title,
  count,
  children,
}: {
  title: string;
  count: number;
  children: ComponentChildren;
}) {
  const heading = (
    <>
      {title} {count > 0 && <span class="badge">{count}</span>}
    </>
  );
  return (
    <Fold title={heading} startsOpen={count > 0}>
      {children}
    </Fold>
  );
}

export function Search({ fields, change, limits }: ViewProps & { limits?: CorpusFacts["limits"] }) {
  const query = fields.query === DELETED ? "" : queryOf(fields);
  const edited = (text: string, forms: Fields) => (text === written(forms) ? undefined : text || DELETED);
  const changeForm: Change = (values, manner) => {
    const texts = Object.entries(values).map(([name, value]) => [name, value ? String(value) : undefined]);
    const next: Fields = { ...fields, ...Object.fromEntries(texts) };
    const text =
      fields.query === undefined ? written(next) : rewritten(query, written(fields), written(next));
    change({ ...values, query: edited(text, next), page: undefined }, manner);
  };
  const form = { fields, change: changeForm };

  return (
    <div class="columns search">
      <div class="stack forms">
        <Pattern {...form} />
        <CountedFold title="Material" count={listOf(fields.material).length}>
          <Material {...form} />
        </CountedFold>
        <CountedFold title="Themes" count={listOf(fields.themes).length}>
          <Themes {...form} field="themes" />
        </CountedFold>
        <CountedFold title="Structures and endings" count={listOf(fields.structures).length}>
          <Themes {...form} field="structures" />
        </CountedFold>
        <CountedFold title="Players, ratings, dates" count={filterTerms(fields).length}>
          <FilterForm {...form} />
        </CountedFold>
      </div>
      <div class="stack">
        <section class="card" aria-label="The query">
          <div class="row">
            <QueryField
              label="Query"
              hint="Put pieces on the board or tick a theme, and the query is written here. Or type it."
              text={query}
              onChange={(text) => change({ query: edited(text, fields), page: undefined }, "typing")}
            />
            <a href={href("search")}>Start over</a>
          </div>
          <QueryHelp />
        </section>
        <Matches query={query} limits={limits} fields={fields} change={change} />
      </div>
    </div>
  );
}
