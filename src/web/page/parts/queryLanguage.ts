// Gives the editor its support for the query language: highlighting, completion, help and error marks.

import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { StreamLanguage, type StringStream, syntaxTree } from "@codemirror/language";
import { type Diagnostic, linter } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { type EditorView, hoverTooltip } from "@codemirror/view";
import { ask } from "../answerCache";
import type { Predicate, Predicates } from "../answers";
import { TYPING_PAUSE_MS } from "../server";
import { folded } from "../terms";
import { CONNECTIVES, completions, help } from "./completion";

function token(stream: StringStream): string | null {
  if (stream.match(/^#.*/)) return "comment";
  if (stream.match(/^("[^"]*"?|'[^']*'?)/)) return "string";
  if (stream.match(/^\d+/)) return "number";
  if (stream.match(/^\w+/)) return CONNECTIVES.includes(stream.current().toLowerCase()) ? "keyword" : null;
  stream.next();
  return null;
}

/** Fetches the predicates. It does not report a failure, because the view says when the server is gone. */
async function predicates(): Promise<Predicate[]> {
  const answer = await ask<Predicates>({ path: "predicates" }).catch(() => undefined);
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
  const name = word && folded(state.sliceDoc(word.from, word.to));
  const predicate = (await predicates()).find((known) => folded(known.name) === name);
  return word && predicate
    ? { pos: word.from, end: word.to, create: () => ({ dom: help(predicate) }) }
    : null;
}

export interface Check {
  /** The error in the query, if there is one. `start` and `end` are offsets in bytes of UTF-8. */
  fault: { message: string; start: number; end: number } | null;
  warning: string | null;
}

async function faults({ state }: EditorView): Promise<Diagnostic[]> {
  const query = state.doc.toString();
  if (query.trim() === "") return [];
  // A failure is ignored here, because the view says when the server is gone.
  const check = await ask<Check>({ path: "check", values: { query } }).catch(() => undefined);
  if (!check?.fault) return [];
  const bytes = new TextEncoder().encode(query);
  const place = (byte: number) => new TextDecoder().decode(bytes.subarray(0, byte)).length;
  const { message, start, end } = check.fault;
  return [{ from: place(start), to: place(end), severity: "error", message }];
}

export const queryLanguage: Extension = [
  StreamLanguage.define({ token }),
  autocompletion({ override: [complete] }),
  hoverTooltip(helpAt),
  linter(faults, { delay: 2 * TYPING_PAUSE_MS }),
];
