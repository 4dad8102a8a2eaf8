// This module caches the latest answers of the server, so that Back shows a view at once and runs no SQL a second time.

import { encoded, type Values } from "./address";
import { send } from "./server";

const MAX_BYTES = 32 << 20;
const MAX_ANSWERS = 500;

export interface ApiRequest {
  path: string;
  values?: Values;
  /** A request with a body is sent by POST. */
  body?: string | File;
}

/** The least recently used answer comes first in this map. */
const answers = new Map<string, { data: unknown; bytes: number }>();
const changeListeners = new Set<() => void>();
let corpusVersion: string | undefined;

export function keyOf({ path, values = {}, body }: ApiRequest): string {
  const content = body instanceof File ? [body.name, body.size, body.lastModified] : body;
  return JSON.stringify([path, encoded(values), content]);
}

export function cachedAnswer<T>(request: ApiRequest): T | undefined {
  const key = keyOf(request);
  const answer = answers.get(key);
  if (answer === undefined) return undefined;
  answers.delete(key);
  answers.set(key, answer);
  return answer.data as T;
}

export function evictAnswer(request: ApiRequest): void {
  answers.delete(keyOf(request));
}

function cacheAnswer(request: ApiRequest, data: unknown, bytes: number): void {
  answers.set(keyOf(request), { data, bytes });
  let total = [...answers.values()].reduce((sum, answer) => sum + answer.bytes, 0);
  for (const [key, answer] of answers) {
    if (total <= MAX_BYTES && answers.size <= MAX_ANSWERS) break;
    answers.delete(key);
    total -= answer.bytes;
  }
}

/** Keeps a long integer as text, because a bitboard has more digits than a JavaScript number holds. */
function keepDigits(_name: string, value: unknown, context?: { source?: string }): unknown {
  const isTooLong = Number.isInteger(value) && !Number.isSafeInteger(value);
  return isTooLong ? (context?.source ?? value) : value;
}

/** Returns the cached answer to a request, or else fetches it from the server. */
export async function fetchAnswer<T>(request: ApiRequest, signal?: AbortSignal): Promise<T> {
  const known = cachedAnswer<T>(request);
  if (known !== undefined) return known;
  const { path, values = {}, body } = request;
  const content = await send(path, values, { signal, body, method: body === undefined ? "GET" : "POST" });
  const data = JSON.parse(await content.text(), keepDigits);
  if (!signal?.aborted) cacheAnswer(request, data, content.size);
  return data;
}

/** Calls `listener` whenever the corpus has changed. It returns a function that removes the listener. */
export function onCorpusChange(listener: () => void): () => void {
  changeListeners.add(listener);
  return () => changeListeners.delete(listener);
}

/** Clears the cache if its answers belong to another version of the corpus. */
export function noteCorpusVersion(version: string): void {
  const hasChanged = corpusVersion !== undefined && corpusVersion !== version;
  corpusVersion = version;
  if (!hasChanged) return;
  answers.clear();
  for (const listener of [...changeListeners]) listener();
}
