// This module reads and writes the page's address, such as `#/search?themes=fork&page=2`. The address holds the whole
// state of a view, so every view can be bookmarked, reloaded and left with Back.

import { useLayoutEffect, useState } from "preact/hooks";

export type Fields = Record<string, string | undefined>;
export type Values = Record<string, string | number | undefined>;

export interface Address {
  view: string;
  fields: Fields;
  /** This is true if the user came by a link or by Back, and false after a change within the view. */
  isNavigation: boolean;
}

/**
 * This says how a change enters the browser's history. `push` adds an entry, and `replace` adds none. `typing` adds one
 * entry for a whole run of changes to the same field.
 */
export type HistoryMode = "push" | "typing" | "replace";
/** A change sets fields of the address. If typing sets several, `typedInto` names the one that is typed into. */
export type Change = (values: Values, mode?: HistoryMode, typedInto?: string) => void;

export interface ViewProps {
  fields: Fields;
  change: Change;
  /** This is the name of the server's engine. It is null if there is none, and undefined until that is known. */
  engine?: string | null;
}

/** Encodes the values as a query string, and omits those that are empty. */
export function encoded(values: Values): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) {
    if (value !== undefined && value !== "") parameters.set(name, String(value));
  }
  return parameters.toString();
}

export function href(view: string, values: Values = {}): string {
  const parameters = encoded(values);
  return parameters ? `#/${view}?${parameters}` : `#/${view}`;
}

export function parsed(hash: string): Address {
  const [, view, parameters] = hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  return {
    view: view || "explorer",
    fields: Object.fromEntries(new URLSearchParams(parameters)),
    isNavigation: true,
  };
}

/** If the last change came from typing, this names the fields that it set. */
let typedFields: string | undefined;

/** Returns the current address, and the function that changes it. */
export function useAddress(): [Address, Change] {
  const [address, setAddress] = useState(() => parsed(location.hash));
  useLayoutEffect(() => {
    const follow = () => {
      typedFields = undefined;
      setAddress(parsed(location.hash));
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  const change: Change = (values, mode = "push", names = Object.keys(values).join()) => {
    const present = parsed(location.hash);
    const next = href(present.view, { ...present.fields, ...values });
    const replaces = mode === "replace" || (mode === "typing" && typedFields === names);
    typedFields = mode === "typing" ? names : undefined;
    if (replaces || next === location.hash) history.replaceState(null, "", next);
    else history.pushState(null, "", next);
    setAddress({ ...parsed(next), isNavigation: false });
  };
  return [address, change];
}

/** Parses a whole number from the address, and clamps it to its range. */
export function wholeNumber(text: string | undefined, min: number, max: number, fallback: number): number {
  const number = Number.parseInt(text ?? "", 10);
  return Number.isNaN(number) ? fallback : Math.max(min, Math.min(max, number));
}
