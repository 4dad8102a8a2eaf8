// The SQL view lets the user write a statement, runs it on the server, and shows its rows.

import { PostgreSQL, sql } from "@codemirror/lang-sql";
import { Compartment, type Extension } from "@codemirror/state";
import { ViewPlugin } from "@codemirror/view";
import { useLayoutEffect, useState } from "preact/hooks";
import { href, type ViewProps } from "../address";
import { evictAnswer, fetchAnswer } from "../answerCache";
import type { Table } from "../answers";
import { counted } from "../format";
import { Editor } from "../parts/Editor";
import { Awaited, Empty, Warnings } from "../parts/States";
import { onReconnect } from "../server";
import { useRequest } from "../useRequest";
import { useSessionState } from "../useSessionState";
import { RowChart } from "./RowChart";
import { Rows } from "./Rows";

const MAX_ROWS = 1000;
const EXAMPLES = [
  [
    "Openings",
    "SELECT eco, count(*) AS games\nFROM games WHERE eco IS NOT NULL\nGROUP BY eco ORDER BY games DESC LIMIT 15",
  ],
  [
    "Draws by year",
    "SELECT year, round(100.0 * count(*) FILTER (WHERE result = '1/2-1/2') / count(*), 1) AS percent\nFROM games WHERE year IS NOT NULL\nGROUP BY year ORDER BY year",
  ],
  ["Positions", "SELECT game_id, ply, white, black, san, board\nFROM search_plies('double_check') LIMIT 20"],
  ["Tables and columns", "SELECT table_name, column_name, data_type FROM information_schema.columns"],
];

interface SqlAnswer extends Table {
  has_more: boolean;
  warnings: string[];
}

/** Returns the editor's support for SQL. It completes column names once the server has listed them. */
function sqlLanguage(): Extension {
  const tables = new Compartment();
  const learnTables = ViewPlugin.define((view) => {
    const body = "SELECT table_name, column_name FROM information_schema.columns";
    const learn = ({ rows }: Table<{ table_name: string; column_name: string }>) => {
      const schema: Record<string, string[]> = {};
      for (const row of rows) schema[row.table_name] = [...(schema[row.table_name] ?? []), row.column_name];
      const language = sql({ dialect: PostgreSQL, schema, defaultTable: "games", upperCaseKeywords: true });
      view.dispatch({ effects: tables.reconfigure(language) });
    };
    // A failure is ignored here, because running a statement reports that the server is gone.
    const askForColumns = () =>
      fetchAnswer<Parameters<typeof learn>[0]>({ path: "sql", body }).then(learn, () => {});
    askForColumns();
    return { destroy: onReconnect(askForColumns) };
  });
  return [tables.of(sql({ dialect: PostgreSQL })), learnTables];
}

export function Sql({ fields, change }: ViewProps) {
  const [draft, setDraft] = useSessionState(`draft ${href("sql", { sql: fields.sql })}`, fields.sql ?? "");
  const [language] = useState(sqlLanguage);
  const [isStopped, setStopped] = useState(false);
  useLayoutEffect(() => setStopped(false), [fields.sql]);
  const path = fields.sql?.trim() && !isStopped ? "sql" : undefined;
  const result = useRequest<SqlAnswer>(path, { limit: MAX_ROWS }, { body: fields.sql });
  const run = () => {
    setStopped(false);
    setDraft(undefined);
    // The button Run always sends the statement, even if its rows are cached.
    evictAnswer({ path: "sql", values: { limit: MAX_ROWS }, body: draft });
    if (draft === fields.sql) result.retry();
    else change({ sql: draft, chart: undefined, page: undefined });
  };

  const rows = (table: SqlAnswer) => (
    <div class="stack">
      <RowChart table={table} fields={fields} change={change} />
      <Rows table={table} fields={fields} change={change}>
        {table.has_more
          ? `The first ${counted(MAX_ROWS, "row")}; there are more`
          : counted(table.rows.length, "row")}
      </Rows>
    </div>
  );
  return (
    <div class="stack sql">
      <section class="card stack">
        <Editor
          label="SQL"
          hint="SELECT … FROM games"
          text={draft}
          language={language}
          onChange={setDraft}
          onSubmit={run}
        />
        <div class="row links">
          <button type="button" class="primary" title="Ctrl-Enter" onClick={run}>
            Run
          </button>
          {result.isBusy && (
            <button type="button" onClick={() => setStopped(true)}>
              Stop
            </button>
          )}
          <span class="note">Examples:</span>
          {EXAMPLES.map(([title, text]) => (
            <a key={title} href={href("sql", { sql: text })}>
              {title}
            </a>
          ))}
        </div>
      </section>
      {path ? (
        <Awaited request={result}>
          {(table) => (
            <>
              <Warnings texts={table.warnings} />
              {table.rows.length > 0 ? rows(table) : <Empty title="No rows." />}
            </>
          )}
        </Awaited>
      ) : (
        <Empty title={isStopped ? "Stopped." : "Write a query, or take an example."}>
          Ctrl-Enter runs it. The tables are <code>games</code>, <code>plies</code>, <code>annotations</code>{" "}
          and <code>search('QUERY')</code>.
        </Empty>
      )}
    </div>
  );
}
