// Shows one page of results, with buttons above and below it that turn to the other pages.

import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { thousands } from "../words";

interface PagedProps {
  label: string;
  /** The heading, which stands beside the upper buttons. */
  heading: ComponentChildren;
  /** The first page is 1. */
  page: number;
  pages: number;
  onTurn: (page: number) => void;
  children: ComponentChildren;
}

export function Paged({ label, heading, page, pages, onTurn, children }: PagedProps) {
  const section = useRef<HTMLElement>(null);
  const button = (text: string, to: number) => {
    const exists = to >= 1 && to <= pages;
    const turn = () => {
      if (!exists) return;
      onTurn(to);
      // A page is read from its start.
      if (section.current && section.current.getBoundingClientRect().top < 0)
        section.current.scrollIntoView();
    };
    return (
      <button type="button" aria-disabled={!exists} onClick={turn}>
        {text}
      </button>
    );
  };
  const pager = () =>
    pages > 1 && (
      <div class="row pager">
        {button("Previous", page - 1)}
        <span>
          Page {page} of {thousands(pages)}
        </span>
        {button("Next", page + 1)}
      </div>
    );
  return (
    <section ref={section} class="card stack" aria-label={label}>
      <div class="row spread">
        {heading}
        {pager()}
      </div>
      {children}
      {pager()}
    </section>
  );
}
