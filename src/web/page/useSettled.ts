import { useEffect, useState } from "preact/hooks";

/** Debounces a value: a new value is returned only after it has stayed the same for `pauseMs` milliseconds. */
export function useSettled<T>(value: T, pauseMs: number): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), pauseMs);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
