// This module shows buttons that download a file, and says why if a download fails.

import { useLayoutEffect, useState } from "preact/hooks";
import type { Values } from "../address";
import { onReconnect, send } from "../server";
import { Failure } from "./States";

/** A downloaded file stays in memory for this long, as the browser needs a moment to start reading it. */
const URL_LIFETIME_MS = 60_000;

export function save(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFETIME_MS);
}

export interface Download {
  label: string;
  /** The path of the request ends in the name of the file. */
  path: string;
  /** Returns the parameters of the request. It is called at each click. */
  values: () => Values;
  /** A request with a body is sent by POST. */
  body?: File;
}

interface DownloadsProps {
  /** This names what the files hold. An error is shown only for as long as it stays the same. */
  subject: string;
  files: Download[];
}

export function Downloads({ subject, files }: DownloadsProps) {
  const [busyWith, setBusyWith] = useState<string>();
  const [error, setError] = useState<string>();
  useLayoutEffect(() => setError(undefined), [subject]);
  useLayoutEffect(() => onReconnect(() => setError(undefined)), []);
  const fetchFile = async ({ path, values, body }: Download) => {
    if (busyWith) return;
    setBusyWith(path);
    setError(undefined);
    try {
      save(path.replace(/.*\//, ""), await send(path, values(), { body, method: body ? "POST" : "GET" }));
    } catch (failure) {
      setError(failure instanceof Error ? failure.message : String(failure));
    }
    setBusyWith(undefined);
  };
  return (
    <>
      <div class="row">
        <span class="note">Download</span>
        {files.map((file) => (
          <button
            key={file.path}
            type="button"
            aria-disabled={busyWith !== undefined}
            onClick={() => fetchFile(file)}
          >
            {busyWith === file.path ? "Writing…" : file.label}
          </button>
        ))}
      </div>
      {error && <Failure error={error} />}
    </>
  );
}
