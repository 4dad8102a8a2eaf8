// The address holds the whole state of a view: `#/search?themes=fork&page=2`.

import { useLayoutEffect, useState } from "preact/hooks";

export type Fields = Record<string, string | undefined>;
export type Values = Record<string, string | number | undefined>;

export interface Address {
  view: string;
  fields: Fields;
  /** The user came here by a link or by Back, and not by a change within the view. */
  isArrival: boolean;
}

/**
 * How a change enters the history: Back undoes one `step`, or a run of `typing` in one field. `quiet` adds no entry.
 */
export type Manner = "step" | "typing" | "quiet";
/** `typedInto` names the field that is typed into, where `values` has others too. */
export type Change = (values: Values, manner?: Manner, typedInto?: string) => void;

export interface ViewProps {
  fields: Fields;
  change: Change;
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
    isArrival: true,
  };
}

/** The fields that the last change typed into, if it was typing. */
let typedFields: string | undefined;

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

  const change: Change = (values, manner = "step", names = Object.keys(values).join()) => {
    const present = parsed(location.hash);
    const next = href(present.view, { ...present.fields, ...values });
    const replaces = manner === "quiet" || (manner === "typing" && typedFields === names);
    typedFields = manner === "typing" ? names : undefined;
    if (replaces || next === location.hash) history.replaceState(null, "", next);
    else history.pushState(null, "", next);
    setAddress({ ...parsed(next), isArrival: false });
  };
  return [address, change];
}

/** Parses a whole number from the address, and clamps it to its range. */
export function wholeNumber(text: string | undefined, least: number, most: number, usual: number): number {
  const number = Number.parseInt(text ?? "", 10);
  return Number.isNaN(number) ? usual : Math.max(least, Math.min(most, number));
}
