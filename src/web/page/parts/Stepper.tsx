// This module shows the buttons under a board that step through the moves, and handles their keyboard shortcuts.

import { useLayoutEffect, useRef } from "preact/hooks";

/** This maps each key to its action. A key without an action is disabled. */
export type Keys = Record<string, (() => void) | undefined>;

const BUTTONS = [
  { key: "Home", sign: "|◀", label: "To the start", hint: "Home" },
  { key: "ArrowLeft", sign: "◀", label: "Back a move", hint: "←" },
  { key: "ArrowRight", sign: "▶", label: "On a move", hint: "→" },
  { key: "End", sign: "▶|", label: "To the end", hint: "End" },
  { key: "f", sign: "⇅", label: "Flip the board", hint: "F" },
];

function isTyping({ target }: KeyboardEvent): boolean {
  return target instanceof Element && target.closest("input, select, textarea, [contenteditable]") !== null;
}

export function Stepper({ keys }: { keys: Keys }) {
  const latest = useRef(keys);
  latest.current = keys;
  // This is a layout effect, because a plain one runs a frame after the board appears, and would miss a quick key.
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent) => {
      const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
      // Keys with a modifier are left to the browser, where Alt with an arrow means Back.
      if (!(key in latest.current) || event.altKey || event.ctrlKey || event.metaKey || isTyping(event))
        return;
      event.preventDefault();
      latest.current[key]?.();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);

  return (
    <div class="stepper">
      {BUTTONS.map(({ key, sign, label, hint }) => (
        <button
          key={key}
          type="button"
          aria-label={label}
          aria-disabled={keys[key] === undefined}
          title={`${label} (${hint})`}
          onClick={keys[key]}
        >
          {sign.replace(/[◀▶]/, "$&\ufe0e")}
        </button>
      ))}
    </div>
  );
}
