// Caches the latest answers of the server, so that Back shows a view at once and runs no SQL a second time.

import { encoded, type Values } from "./address";
import { send } from "./server";

const MOST_BYTES = 32 << 20;
const MOST_ANSWERS = 500;

export interface Question {
  path: string;
  values?: Values;
  /** A question with a body is sent by POST. */
  body?: string;
}

/** The cached answers. The least recently used one comes first. */
const answers = new Map<string, { data: unknown; bytes: number }>();
const changeListeners = new Set<() => void>();
let corpusVersion: string | undefined;

export function keyOf({ path, values = {}, body }: Question): string {
  return JSON.stringify([path, encoded(values), body]);
}

export function recall<T>(question: Question): T | undefined {
  const key = keyOf(question);
  const answer = answers.get(key);
  if (answer === undefined) return undefined;
  answers.delete(key);
  answers.set(key, answer);
  return answer.data as T;
}

export function forget(question: Question): void {
  answers.delete(keyOf(question));
}

function remember(question: Question, data: unknown, bytes: number): void {
  answers.set(keyOf(question), { data, bytes });
  let total = [...answers.values()].reduce((sum, answer) => sum + answer.bytes, 0);
  for (const [key, answer] of answers) {
    if (total <= MOST_BYTES && answers.size <= MOST_ANSWERS) break;
    answers.delete(key);
    total -= answer.bytes;
  }
}

/** A bitboard has more digits than a number here holds, so it stays text. */
function keepDigits(_name: string, value: unknown, context?: { source?: string }): unknown {
  const isTooLong = Number.isInteger(value) && !Number.isSafeInteger(value);
  return isTooLong ? (context?.source ?? value) : value;
}

/** Asks the server, unless its answer is still known. */
export async function ask<T>(question: Question, signal?: AbortSignal): Promise<T> {
  const known = recall<T>(question);
  if (known !== undefined) return known;
  const { path, values = {}, body } = question;
  const content = await send(path, values, { signal, body, method: body === undefined ? "GET" : "POST" });
  const data = JSON.parse(await content.text(), keepDigits);
  if (!signal?.aborted) remember(question, data, content.size);
  return data;
}

/** Calls `listener` whenever the corpus has changed. It returns the function that ends this. */
export function onCorpusChange(listener: () => void): () => void {
  changeListeners.add(listener);
  return () => changeListeners.delete(listener);
}

/** Forgets all answers if they are of another version of the corpus. */
export function noteCorpusVersion(version: string): void {
  const hasChanged = corpusVersion !== undefined && corpusVersion !== version;
  corpusVersion = version;
  if (!hasChanged) return;
  answers.clear();
  for (const listener of [...changeListeners]) listener();
}
