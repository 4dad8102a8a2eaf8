// This module provides the hooks through which a view requests data from the server, and sees it as pending, present or
// failed. A hook cancels its previous request, so a late answer cannot replace a newer one.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Values } from "./address";
import { cachedAnswer, evictAnswer, fetchAnswer, keyOf, onCorpusChange } from "./answerCache";
import type { Predicate, Predicates } from "./answers";
import { BadRequestError, onReconnect } from "./server";

export interface RequestState<T> {
  /** While a request is pending, this is the answer to the previous one. */
  data?: T;
  error?: Error;
  isBusy: boolean;
  /** Sends the request again, even if its answer is cached. */
  retry: () => void;
}

interface Options {
  pauseMs?: number;
  body?: string | File;
}

/**
 * Sends a request whenever the arguments change, and cancels the previous one. Without a path, it sends nothing.
 * It repeats the request by itself when the corpus has changed, and when the server is back after a failure.
 */
export function useRequest<T>(
  path: string | undefined,
  values: Values = {},
  options: Options = {},
): RequestState<T> {
  const { pauseMs = 0, body } = options;
  const [attempt, setAttempt] = useState(0);
  const [, setAnswered] = useState({});
  const last = useRef<{ key?: string; data?: T; error?: Error }>({});
  const request = path === undefined ? undefined : { path, values, body };
  const key = request && `${attempt} ${keyOf(request)}`;
  if (request && last.current.key !== key) {
    const data = cachedAnswer<T>(request);
    if (data !== undefined) last.current = { key, data };
  }
  const isBusy = request !== undefined && last.current.key !== key;

  useLayoutEffect(() => {
    if (!request || !isBusy) return;
    const controller = new AbortController();
    const start = async () => {
      const outcome = await fetchAnswer<T>(request, controller.signal).then(
        (data) => ({ data }),
        (error: Error) => ({ error }),
      );
      if (controller.signal.aborted) return;
      last.current = { key, ...outcome };
      setAnswered({});
    };
    const timer = setTimeout(start, last.current.key === undefined ? 0 : pauseMs);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [key]);

  const resend = () => setAttempt((earlier) => earlier + 1);
  const resendIfFailed = () => {
    const { error } = last.current;
    if (error && !(error instanceof BadRequestError)) resend();
  };
  useLayoutEffect(() => onCorpusChange(resend), []);
  useLayoutEffect(() => onReconnect(resendIfFailed), []);

  const retry = () => {
    if (request) evictAnswer(request);
    resend();
  };
  if (!request) return { isBusy, retry };
  return { data: last.current.data, error: isBusy ? undefined : last.current.error, isBusy, retry };
}

const NONE: Predicate[] = [];

/** Returns the predicates of the query language. The list is empty until the server has sent it. */
export function usePredicates(): Predicate[] {
  return useRequest<Predicates>("predicates").data?.predicates ?? NONE;
}

/** Returns the function that turns `back_rank_mate` into "Back rank mate". */
export function useThemeTitle(): (name: string) => string {
  const predicates = usePredicates();
  return (name) => predicates.find((predicate) => predicate.name === name)?.title ?? name;
}

/** Debounces a value: a new value is returned only after it has stayed the same for `pauseMs` milliseconds. */
export function useDebounced<T>(value: T, pauseMs: number): T {
  const [debounced, setDebounced] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebounced(value), pauseMs);
    return () => clearTimeout(timer);
  }, [value]);
  return debounced;
}
