// This module keeps state that is not in the address, but outlasts its view and a reload: unsent text, open cards and
// scroll positions.

import { useState } from "preact/hooks";

const STORAGE_KEY = "plyscan-kept";
const MAX_VALUES = 300;

function stored(): [string, unknown][] {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]");
  } catch {
    return [];
  }
}

/** The value that was set longest ago comes first in this map. */
const values = new Map(stored());

addEventListener("pagehide", () => {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify([...values]));
  } catch {
    // The browser blocks storage, so the values last only until the next reload.
  }
});

export function sessionValue<T>(key: string): T | undefined {
  return values.get(key) as T | undefined;
}

/** Stores a value under `key`. Passing `undefined` removes it. */
export function setSessionValue(key: string, value: unknown): void {
  values.delete(key);
  if (value !== undefined) values.set(key, value);
  const [oldest] = values.keys();
  if (values.size > MAX_VALUES && oldest !== undefined) values.delete(oldest);
}

/** Works like `useState`, with a value for each key. Setting `undefined` goes back to `initial`. */
export function useSessionState<T>(key: string, initial: T): [T, (value: T | undefined) => void] {
  const [, setChanged] = useState({});
  const set = (value: T | undefined) => {
    setSessionValue(key, value);
    setChanged({});
  };
  return [sessionValue<T>(key) ?? initial, set];
}
