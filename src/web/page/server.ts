// Requests to the server.

import { useLayoutEffect, useState } from "preact/hooks";
import { encoded, type Values } from "./address";

/**
 * Moves the token from the address into the storage of this origin, where reloads and new tabs find it.
 * A server on another port cannot read it there, as it could a cookie.
 */
function takeToken(): string {
  const given = new URLSearchParams(location.search).get("token");
  if (given !== null) history.replaceState(history.state, "", location.pathname + location.hash);
  try {
    if (given !== null) localStorage.setItem("token", given);
    return localStorage.getItem("token") ?? "";
  } catch {
    // The browser blocks storage, so the token lasts only until the next reload.
    return given ?? "";
  }
}

const token = takeToken();

/** So long after the last key, a request starts. */
export const TYPING_PAUSE_MS = 150;

export type Cell = string | number | boolean | null | object;
export type Row = Record<string, Cell | undefined>;

export interface Column {
  name: string;
  is_number: boolean;
}

export interface Table<R = Row> {
  columns: Column[];
  rows: R[];
}

/** The request itself is at fault, so it would be refused again. */
export class Refusal extends Error {}

export async function send(path: string, values: Values, init: RequestInit = {}): Promise<Response> {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(`api/${path}?${encoded(values)}`, { ...init, headers }).catch(() => {
    throw new Error("The server does not answer. Is `plyscan serve` still running?");
  });
  if (response.ok) return response;
  const denial = await response.json().catch(() => ({ error: response.statusText }));
  throw response.status === 400 || response.status === 404
    ? new Refusal(denial.error)
    : new Error(denial.error);
}

/** A bitboard has more digits than a number here holds, so it stays text. */
function keepDigits(_name: string, value: unknown, context?: { source?: string }): unknown {
  const isTooLong = Number.isInteger(value) && !Number.isSafeInteger(value);
  return isTooLong ? (context?.source ?? value) : value;
}

export async function ask<T>(path: string, values: Values = {}, init: RequestInit = {}): Promise<T> {
  const response = await send(path, values, init);
  return JSON.parse(await response.text(), keepDigits);
}

export interface Reply<T> {
  /** While it is busy, that of the request before. */
  data?: T;
  error?: Error;
  isBusy: boolean;
  retry: () => void;
}

interface Options {
  pauseMs?: number;
  body?: string;
}

/** Asks whenever the arguments change, and cancels the request before. Without a path it asks nothing. */
export function useReply<T>(path: string | undefined, values: Values = {}, options: Options = {}): Reply<T> {
  const { pauseMs = 0, body } = options;
  const [attempt, setAttempt] = useState(0);
  const [last, setLast] = useState<{ key?: string; data?: T; error?: Error }>({});
  const key = JSON.stringify([path, encoded(values), body, attempt]);
  useLayoutEffect(() => {
    if (path === undefined) return;
    const controller = new AbortController();
    const init = { signal: controller.signal, body, method: body === undefined ? "GET" : "POST" };
    const start = async () => {
      const outcome = await ask<T>(path, values, init).then(
        (data) => ({ data }),
        (error: Error) => ({ error }),
      );
      if (!controller.signal.aborted) setLast({ key, ...outcome });
    };
    const timer = setTimeout(start, last.key === undefined ? 0 : pauseMs);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [key]);

  const retry = () => setAttempt((earlier) => earlier + 1);
  if (path === undefined) return { isBusy: false, retry };
  const isBusy = last.key !== key;
  return { data: last.data, error: isBusy ? undefined : last.error, isBusy, retry };
}

export interface CorpusFacts {
  name: string;
  games: number;
  limits: { rows: number; download: number };
}

export interface Results {
  white_wins: number;
  draws: number;
  black_wins: number;
}

export interface Count extends Results {
  games: number;
  of: number;
  white_score: number | null;
  mean_elo: number | null;
  why_empty: string | null;
}

export interface ListedGame {
  game_id: number;
  white: string | null;
  black: string | null;
  white_elo: number | null;
  black_elo: number | null;
  result: string;
  year: number | null;
  event: string | null;
  ply: number | null;
}

export interface Predicate {
  name: string;
  signature: string;
  type: string;
  topic: string;
  meaning: string;
  is_theme: boolean;
  takes_a_side: boolean;
}

/** They stay the same for as long as the server runs. */
export const predicates: Promise<Predicate[]> = ask<{ predicates: Predicate[] }>("predicates").then(
  (answer) => answer.predicates,
  () => [],
);
