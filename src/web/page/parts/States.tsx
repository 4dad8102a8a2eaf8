// Shows a placeholder for a result that is pending, empty or failed.

import type { ComponentChildren } from "preact";
import { Refusal } from "../server";
import type { Reply } from "../useReply";
import { capitalized } from "../words";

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
  // The lines after the first point at a place in the query.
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
  reply: Reply<T>;
  children: (data: T) => ComponentChildren;
}

/** An earlier result stays, dimmed, until the next is there. */
export function Awaited<T>({ reply, children }: AwaitedProps<T>) {
  const { error, retry } = reply;
  if (error) return <Failure error={error.message} retry={error instanceof Refusal ? undefined : retry} />;
  return (
    <div class="awaited" aria-busy={reply.isBusy}>
      {reply.data !== undefined ? children(reply.data) : reply.isBusy && <p class="working">Working…</p>}
    </div>
  );
}
