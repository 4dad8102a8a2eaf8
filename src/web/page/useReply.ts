// Provides the hooks through which a view requests data from the server, and sees it as pending, present or failed.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Values } from "./address";
import { ask, forget, keyOf, onCorpusChange, recall } from "./answerCache";
import type { Predicate, Predicates } from "./answers";
import { onReconnect, Refusal } from "./server";

export interface Reply<T> {
  /** While the reply is busy, this is the answer to the question before. */
  data?: T;
  error?: Error;
  isBusy: boolean;
  /** Asks the server again, even if its answer is known. */
  retry: () => void;
}

interface Options {
  pauseMs?: number;
  body?: string;
}

/**
 * Asks whenever the arguments change, and cancels the request before. Without a path it asks nothing.
 * It asks again by itself when the corpus has changed, and when the server is back after a failure.
 */
export function useReply<T>(path: string | undefined, values: Values = {}, options: Options = {}): Reply<T> {
  const { pauseMs = 0, body } = options;
  const [attempt, setAttempt] = useState(0);
  const [, setAnswered] = useState({});
  const last = useRef<{ key?: string; data?: T; error?: Error }>({});
  const question = path === undefined ? undefined : { path, values, body };
  const key = question && `${attempt} ${keyOf(question)}`;
  if (question && last.current.key !== key) {
    const data = recall<T>(question);
    if (data !== undefined) last.current = { key, data };
  }
  const isBusy = question !== undefined && last.current.key !== key;

  useLayoutEffect(() => {
    if (!question || !isBusy) return;
    const controller = new AbortController();
    const start = async () => {
      const outcome = await ask<T>(question, controller.signal).then(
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

  const askAgain = () => setAttempt((earlier) => earlier + 1);
  const askAgainIfFailed = () => {
    const { error } = last.current;
    if (error && !(error instanceof Refusal)) askAgain();
  };
  useLayoutEffect(() => onCorpusChange(askAgain), []);
  useLayoutEffect(() => onReconnect(askAgainIfFailed), []);

  const retry = () => {
    if (question) forget(question);
    askAgain();
  };
  if (!question) return { isBusy, retry };
  return { data: last.current.data, error: isBusy ? undefined : last.current.error, isBusy, retry };
}

const NONE: Predicate[] = [];

/** Returns the predicates of the query language. The list is empty until the server has sent it. */
export function usePredicates(): Predicate[] {
  return useReply<Predicates>("predicates").data?.predicates ?? NONE;
}

/** Returns the function that turns `back_rank_mate` into "Back rank mate". */
export function useThemeTitle(): (name: string) => string {
  const predicates = usePredicates();
  return (name) => predicates.find((predicate) => predicate.name === name)?.title ?? name;
}
