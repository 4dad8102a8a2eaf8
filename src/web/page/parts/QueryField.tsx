// This module shows the editor for a query, with its highlighting, completion, help, error marks and warning. The
// server checks the query, so the page needs no parser of its own.

import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { StreamLanguage, type StringStream, syntaxTree } from "@codemirror/language";
import { type Diagnostic, linter } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { type EditorView, hoverTooltip } from "@codemirror/view";
import { fetchAnswer } from "../answerCache";
import type { Predicate, Predicates } from "../answers";
import { capitalized } from "../format";
import { TYPING_PAUSE_MS } from "../server";
import { normalizedName } from "../terms";
import { useRequest } from "../useRequest";
import { CONNECTIVES, completions, help } from "./completion";
import { Editor } from "./Editor";
import { Warnings } from "./States";

function token(stream: StringStream): string | null {
  if (stream.match(/^#.*/)) return "comment";
  if (stream.match(/^("[^"]*"?|'[^']*'?)/)) return "string";
  if (stream.match(/^\d+(\.\d+)?/)) return "number";
  if (stream.match(/^\w+/)) return CONNECTIVES.includes(stream.current().toLowerCase()) ? "keyword" : null;
  stream.next();
  return null;
}

/** Fetches the predicates. It does not report a failure, because the view says when the server is gone. */
async function predicates(): Promise<Predicate[]> {
  const answer = await fetchAnswer<Predicates>({ path: "predicates" }).catch(() => undefined);
  return answer?.predicates ?? [];
}

async function complete(context: CompletionContext) {
  const word = context.matchBefore(/[A-Za-z]\w*/);
  const isInText = ["string", "comment"].includes(
    syntaxTree(context.state).resolveInner(context.pos, -1).name,
  );
  if (isInText || !(word || context.explicit)) return null;
  const from = word?.from ?? context.pos;
  return {
    from,
    options: completions(context.state.sliceDoc(0, from), await predicates()),
    validFor: /^\w*$/,
  };
}

async function helpAt({ state }: EditorView, at: number) {
  const word = state.wordAt(at);
  const name = word && normalizedName(state.sliceDoc(word.from, word.to));
  const predicate = (await predicates()).find((known) => normalizedName(known.name) === name);
  return word && predicate
    ? { pos: word.from, end: word.to, create: () => ({ dom: help(predicate) }) }
    : null;
}

interface Check {
  /** This is null if the query is valid. `start` and `end` are offsets in bytes of UTF-8. */
  fault: { message: string; start: number; end: number } | null;
  warning: string | null;
  name_warnings: string[];
}

async function diagnostics({ state }: EditorView): Promise<Diagnostic[]> {
  const query = state.doc.toString();
  if (query.trim() === "") return [];
  // A failure is ignored here, because the view says when the server is gone.
  const check = await fetchAnswer<Check>({ path: "check", values: { query } }).catch(() => undefined);
  if (!check?.fault) return [];
  const bytes = new TextEncoder().encode(query);
  const offsetOf = (byte: number) => new TextDecoder().decode(bytes.subarray(0, byte)).length;
  const { message, start, end } = check.fault;
  return [{ from: offsetOf(start), to: offsetOf(end), severity: "error", message }];
}

const queryLanguage: Extension = [
  StreamLanguage.define({ token }),
  autocompletion({ override: [complete] }),
  hoverTooltip(helpAt),
  linter(diagnostics, { delay: 2 * TYPING_PAUSE_MS }),
];

interface QueryFieldProps {
  label: string;
  hint: string;
  text: string;
  onChange: (text: string) => void;
  onSubmit?: () => void;
}

/** Warns of the players in a query whose names fit several people, or leave out similar names. */
export function NameWarnings({ query = "" }: { query?: string }) {
  const path = query.trim() === "" ? undefined : "check";
  const check = useRequest<Check>(path, { query }, { pauseMs: TYPING_PAUSE_MS });
  return <Warnings texts={(path && check.data?.name_warnings) || []} />;
}

export function QueryField(props: QueryFieldProps) {
  const path = props.text.trim() === "" ? undefined : "check";
  const warning = useRequest<Check>(path, { query: props.text }, { pauseMs: TYPING_PAUSE_MS }).data?.warning;
  return (
    <div class="query-field">
      <Editor {...props} language={queryLanguage} submitsAtEnter />
      {warning && <p class="warning">{capitalized(warning)}</p>}
    </div>
  );
}
