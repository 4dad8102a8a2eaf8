// This module finds the completions that the query's editor offers for a word: the values of an argument, or else the
// names of the language.

import type { Completion } from "@codemirror/autocomplete";
import { COLORS, ROLES } from "chessops/types";
import type { Predicate } from "../answers";
import { normalizedName, openCall } from "../terms";

export const CONNECTIVES = ["and", "or", "not"];
const WORDS_OF_KIND = new Map<string, readonly string[]>([
  ["side", [...COLORS, "any"]],
  ["type", ROLES],
  ["phase", ["opening", "middlegame", "endgame"]],
  ["file", []],
  ["op", []],
  ["squares", []],
]);

/** Builds the help for a predicate. Text between backticks in its meaning is shown as code. */
export function help({ signature, meaning }: Predicate): HTMLElement {
  const element = (tag: string, text: string) =>
    Object.assign(document.createElement(tag), { textContent: text });
  const box = element("div", "");
  box.className = "help";
  box.append(element("strong", signature));
  box.append(...meaning.split("`").map((text, index) => (index % 2 === 0 ? text : element("code", text))));
  return box;
}

/**
 * Returns the kind of an argument. A signature writes a parameter as `kind`, `name: kind` or `name: kind = default`,
 * and `...` repeats the last one.
 */
function kindOf({ signature }: Predicate, argument: number): string | undefined {
  const parameters = signature.match(/\((.*)\)/)?.[1]?.split(", ") ?? [];
  const repeated = parameters.at(-1) === "..." ? parameters.length - 2 : argument;
  return parameters[Math.min(argument, repeated)]?.match(/(\w+)( = .*)?$/)?.[1];
}

/** Returns the words that fit an argument, or `undefined` if it takes an expression. */
function wordsFor(predicate: Predicate, argument: number): readonly string[] | undefined {
  const kind = kindOf(predicate, argument);
  if (kind !== "text") return WORDS_OF_KIND.get(kind ?? "");
  // A predicate that takes one of a few words begins its meaning with them.
  const [firstSentence = ""] = predicate.meaning.split(". ");
  return /^(Any of )?`/.test(firstSentence) ? (firstSentence.match(/(?<=`)\w+(?=`)/g) ?? []) : [];
}

/** Returns the completions for a word. `before` is the query up to that word. */
export function completions(before: string, predicates: Predicate[]): Completion[] {
  const call = openCall(before);
  const called = predicates.find((predicate) => normalizedName(predicate.name) === call?.name);
  const words = call && called && wordsFor(called, call.argument);
  if (words) return words.map((label) => ({ label }));
  const names = predicates.map((predicate) => ({
    label: predicate.name,
    detail: predicate.signature.slice(predicate.name.length),
    info: () => help(predicate),
  }));
  return [...CONNECTIVES.map((label) => ({ label, boost: 1 })), ...names];
}
