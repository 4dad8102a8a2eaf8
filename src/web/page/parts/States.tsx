// This module shows a placeholder for a result that is pending, empty or failed.

import type { ComponentChildren } from "preact";
import { capitalized } from "../format";
import { BadRequestError } from "../server";
import type { RequestState } from "../useRequest";

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty" role="status">
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

/** Shows each text as a warning, and skips the entries that are not set. */
export function Warnings({ texts }: { texts: (string | false | undefined)[] }) {
  return (
    <>
      {texts.filter(Boolean).map((text) => (
        <p key={String(text)} class="warning" role="status">
          {text}
        </p>
      ))}
    </>
  );
}

export function Failure({ error, retry }: { error: string; retry?: () => void }) {
  // Any lines after the first quote the query, and point at the error in it.
  const [cause = "", ...excerpt] = error.split("\n");
  return (
    <div class="failure" role="alert">
      <div>
        <p>{capitalized(cause)}</p>
        {excerpt.length > 0 && <pre>{excerpt.join("\n")}</pre>}
      </div>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

interface AwaitedProps<T> {
  request: RequestState<T>;
  children: (data: T) => ComponentChildren;
}

/** Shows the data of a request, or its error. While the request is pending, the previous data stays, dimmed. */
export function Awaited<T>({ request, children }: AwaitedProps<T>) {
  const { error, retry } = request;
  if (error)
    return <Failure error={error.message} retry={error instanceof BadRequestError ? undefined : retry} />;
  return (
    <div class="awaited" aria-busy={request.isBusy}>
      {request.data !== undefined
        ? children(request.data)
        : request.isBusy && <p class="working">Working…</p>}
    </div>
  );
}
