// This module sends requests to the server with the access token, and waits for the server to return if it does not
// answer.

import { encoded, type Values } from "./address";

/** A request starts this long after the last keystroke. */
export const TYPING_PAUSE_MS = 150;
/** While the server does not answer, the page polls it at this interval. */
const RECONNECT_MS = 1000;

/**
 * The token moves from the address into the storage of this origin, where reloads and new tabs find it.
 * A server on another port cannot read it there, as it could a cookie.
 */
const givenToken = new URLSearchParams(location.search).get("token");
if (givenToken !== null) {
  history.replaceState(history.state, "", location.pathname + location.hash);
  try {
    localStorage.setItem("token", givenToken);
  } catch {
    // The browser blocks storage, so the token lasts only until the next reload.
  }
}

/** Returns the access token. The stored one has priority, as another tab may have stored that of a restarted server. */
function token(): string {
  try {
    return localStorage.getItem("token") ?? givenToken ?? "";
  } catch {
    return givenToken ?? "";
  }
}

/** This error means that the request itself is wrong, so a retry would fail in the same way. */
export class BadRequestError extends Error {}

const reconnectListeners = new Set<() => void>();
let isReconnecting = false;

/** Calls `listener` whenever failed requests are worth another try. It returns a function that unsubscribes. */
export function onReconnect(listener: () => void): () => void {
  reconnectListeners.add(listener);
  return () => reconnectListeners.delete(listener);
}

function announceReconnection(): void {
  for (const listener of [...reconnectListeners]) listener();
}

addEventListener("storage", (event) => {
  if (event.key === "token") announceReconnection();
});

function request(path: string, values: Values, init: RequestInit): Promise<Response> {
  return fetch(`api/${path}?${encoded(values)}`, {
    ...init,
    headers: { Authorization: `Bearer ${token()}` },
  });
}

async function reconnect(): Promise<void> {
  if (isReconnecting) return;
  isReconnecting = true;
  while (isReconnecting) {
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    const response = await request("corpus", {}, {}).catch(() => undefined);
    isReconnecting = response === undefined;
  }
  announceReconnection();
}

function unreachable(signal: AbortSignal | null | undefined): Error {
  if (!signal?.aborted) void reconnect();
  return new Error("The server does not answer. Is `plyscan serve` still running?");
}

/** Returns the body of the answer, or throws an error whose message is meant for the user. */
export async function send(path: string, values: Values, init: RequestInit = {}): Promise<Blob> {
  const lose = () => {
    throw unreachable(init.signal);
  };
  const response = await request(path, values, init).catch(lose);
  if (response.ok) return response.blob().catch(lose);
  if (response.status === 401) {
    throw new Error("This page lacks the server's token. Open the address that `plyscan serve` printed.");
  }
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw response.status === 400 || response.status === 404 ? new BadRequestError(error) : new Error(error);
}
