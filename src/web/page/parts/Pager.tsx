// From one page of results to the next.

import { thousands } from "../words";

interface PagerProps {
  /** From 1. */
  page: number;
  pages: number;
  onTurn: (page: number) => void;
}

export function Pager({ page, pages, onTurn }: PagerProps) {
  if (pages <= 1) return null;
  const turn = (label: string, to: number) => {
    const exists = to >= 1 && to <= pages;
    return (
      <button type="button" aria-disabled={!exists} onClick={() => exists && onTurn(to)}>
        {label}
      </button>
    );
  };
  return (
    <div class="row pager">
      {turn("Previous", page - 1)}
      <span>
        Page {page} of {thousands(pages)}
      </span>
      {turn("Next", page + 1)}
    </div>
  );
}
