// The query language in the editor: colours, completion, help, and faults marked in place.

import { autocompletion, type Completion, type CompletionContext } from "@codemirror/autocomplete";
import { StreamLanguage, type StringStream, syntaxTree } from "@codemirror/language";
import { type Diagnostic, linter } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { type EditorView, hoverTooltip } from "@codemirror/view";
import { ask, type Predicate, predicates, TYPING_PAUSE_MS } from "../server";

const CONNECTIVES = ["and", "or", "not"];
const ARGUMENTS = "white black pawn knight bishop rook queen king opening middlegame endgame".split(" ");

function token(stream: StringStream): string | null {
  if (stream.match(/^#.*/)) return "comment";
  if (stream.match(/^("[^"]*"?|'[^']*'?)/)) return "string";
  if (stream.match(/^\d+/)) return "number";
  if (stream.match(/^\w+/)) return CONNECTIVES.includes(stream.current().toLowerCase()) ? "keyword" : null;
  stream.next();
  return null;
}

/** Its meaning has code between backticks. */
function help({ signature, meaning }: Predicate): HTMLElement {
  const element = (tag: string, text: string) =>
    Object.assign(document.createElement(tag), { textContent: text });
  const box = element("div", "");
  box.className = "help";
  box.append(element("strong", signature));
  box.append(...meaning.split("`").map((text, index) => (index % 2 === 0 ? text : element("code", text))));
  return box;
}

async function complete(context: CompletionContext) {
  const word = context.matchBefore(/[A-Za-z]\w*/);
  const isInText = ["string", "comment"].includes(
    syntaxTree(context.state).resolveInner(context.pos, -1).name,
  );
  if (isInText || !(word || context.explicit)) return null;
  const names = (await predicates).map(
    (predicate): Completion => ({
      label: predicate.name,
      detail: predicate.signature.slice(predicate.name.length),
      info: () => help(predicate),
    }),
  );
  const words = [...CONNECTIVES, ...ARGUMENTS].map((label) => ({ label, boost: 1 }));
  return { from: word?.from ?? context.pos, options: [...words, ...names], validFor: /^\w*$/ };
}

/** Names ignore case and underscores. */
function folded(name: string): string {
  return name.toLowerCase().replaceAll("_", "");
}

async function helpAt({ state }: EditorView, at: number) {
  const word = state.wordAt(at);
  const name = word && folded(state.sliceDoc(word.from, word.to));
  const predicate = (await predicates).find((known) => folded(known.name) === name);
  return word && predicate
    ? { pos: word.from, end: word.to, create: () => ({ dom: help(predicate) }) }
    : null;
}

export interface Check {
  /** Its place is in bytes of UTF-8. */
  fault: { message: string; start: number; end: number } | null;
  warning: string | null;
}

async function faults({ state }: EditorView): Promise<Diagnostic[]> {
  const query = state.doc.toString();
  if (query.trim() === "") return [];
  // The view says so if the server is gone.
  const check = await ask<Check>("check", { query }).catch(() => undefined);
  if (!check?.fault) return [];
  const bytes = new TextEncoder().encode(query);
  const place = (byte: number) => new TextDecoder().decode(bytes.subarray(0, byte)).length;
  const { message, start, end } = check.fault;
  return [{ from: place(start), to: place(end), severity: "error", message }];
}

export const queryLanguage: Extension = [
  StreamLanguage.define({ token }),
  autocompletion({ override: [complete], icons: false }),
  hoverTooltip(helpAt),
  linter(faults, { delay: 2 * TYPING_PAUSE_MS }),
];
