// This module takes the text of a query apart, just far enough for the forms to find their own terms in it.
// The server decides what a query means, and whether it is valid.

/** This matches one token: quoted text, a comment, `&&` or `||`, a word, or any other character. */
const TOKEN = /"(?:[^"]|"")*"?|'(?:[^']|'')*'?|#.*|&&|\|\||[\p{L}\p{N}_]+|[\s\S]/gu;

function tokens(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

export function quoted(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

/** Returns the text of an argument, whether or not it is in quotes. */
export function unquoted(argument: string): string | undefined {
  const [, quote, inner] = argument.match(/^(["'])(.*)\1$/s) ?? [];
  if (quote === undefined || inner === undefined)
    return /^[^\s(),"']+$/.test(argument) ? argument : undefined;
  return tokens(argument).length === 1 ? inner.replaceAll(quote + quote, quote) : undefined;
}

/** Encloses text so that it stays one term, whatever it holds. A comment in it ends at its line. */
export function enclosed(text: string): string {
  return text.includes("#") ? `(${text}\n)` : `(${text})`;
}

export function splitComments(text: string): { code: string; comments: string[] } {
  const isComment = (token: string) => token.startsWith("#");
  const all = tokens(text);
  return { code: all.filter((token) => !isComment(token)).join(""), comments: all.filter(isComment) };
}

/** Normalizes a name for comparison, as the language ignores case and underscores in names. */
export function normalizedName(name: string): string {
  return name.toLowerCase().replaceAll("_", "");
}

/** Normalizes a term for comparison, so that its spaces, its quotes and the spelling of its names do not matter. */
export function normalized(term: string): string {
  const plain = (token: string) =>
    /^["']/.test(token) ? quoted(unquoted(token) ?? token) : normalizedName(token);
  return tokens(term)
    .filter((token) => token.trim() !== "")
    .map(plain)
    .join(" ");
}

/** Splits at the separators outside all brackets. It returns `undefined` if the brackets do not pair up. */
function split(text: string, separators: string[]): string[] | undefined {
  const parts = [""];
  let depth = 0;
  for (const token of tokens(text)) {
    if (token === "(") depth += 1;
    if (token === ")") depth -= 1;
    if (depth < 0) return undefined;
    if (depth === 0 && separators.includes(token.toLowerCase())) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return depth === 0 ? parts.map((part) => part.trim()) : undefined;
}

/** Returns the terms that `and` joins in text without comments. Any of them can be joined with others by `and`. */
export function conjuncts(text: string): string[] {
  const alternatives = split(text, ["or", "||"]);
  if (alternatives && alternatives.length > 1) return [`(${text.trim()})`];
  const parts = split(text, ["and", "&&"]) ?? [text.trim()];
  return parts.filter((part) => part !== "");
}

/**
 * Tells whether every bracket and quote of a text without comments is closed. Otherwise its terms cannot be told
 * apart.
 */
export function isClosed(text: string): boolean {
  const isOpenQuote = (token: string) => /^["']/.test(token) && token.split(token.charAt(0)).length % 2 === 0;
  return split(text, []) !== undefined && !tokens(text).some(isOpenQuote);
}

export interface Call {
  /** The name has been normalized by `normalizedName`. */
  name: string;
  arguments: string[];
}

export function callOf(term: string): Call | undefined {
  const [, name, inner] = term.match(/^(\w+)\s*\((.*)\)$/s) ?? [];
  const given = inner === undefined ? undefined : split(inner, [","]);
  return name && given ? { name: normalizedName(name), arguments: given } : undefined;
}

/** Returns the arguments if the term is a call of `name` with exactly `count` of them. */
export function argumentsOf(term: string, name: string, count: number): string[] | undefined {
  const call = callOf(term);
  return call?.name === normalizedName(name) && call.arguments.length === count ? call.arguments : undefined;
}

/** Removes from `terms` the first that `read` recognises, and returns what it has read. */
export function take<T>(terms: string[], read: (term: string) => T | undefined): T | undefined {
  for (const [index, term] of terms.entries()) {
    const value = read(term);
    if (value === undefined) continue;
    terms.splice(index, 1);
    return value;
  }
  return undefined;
}

/** Removes from `terms` the first that `write` gives for one of the values, and returns that value. */
export function takeOneOf(
  terms: string[],
  values: string[],
  write: (value: string) => string | undefined,
): string | undefined {
  const byTerm = new Map(values.map((value) => [normalized(write(value) ?? ""), value]));
  return take(terms, (term) => byTerm.get(normalized(term)));
}

/** Finds the innermost call that is still open at the end of `text`, and the number of the argument there, from 0. */
export function openCall(text: string): { name: string; argument: number } | undefined {
  const open: { name: string; argument: number }[] = [];
  let previous = "";
  for (const token of tokens(text).filter((token) => token.trim() !== "")) {
    const innermost = open.at(-1);
    if (token === "(") open.push({ name: normalizedName(previous), argument: 0 });
    else if (token === ")") open.pop();
    else if (token === "," && innermost) innermost.argument += 1;
    previous = token;
  }
  return open.at(-1);
}
