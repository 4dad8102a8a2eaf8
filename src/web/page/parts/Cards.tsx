// This module shows the two kinds of card that have controls of their own: one that opens and closes, and one that has
// pages.

import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { thousands } from "../format";
import { useSessionState } from "../useSessionState";

interface CollapsibleProps {
  /** Cards of one name open and close together. */
  name: string;
  title: ComponentChildren;
  /** This says whether the card is open until the user toggles it. Later changes of this value have no effect. */
  startsOpen: boolean;
  children: ComponentChildren;
}

/** Shows a card that opens and closes, and stays as the user has left it. */
export function Collapsible({ name, title, startsOpen, children }: CollapsibleProps) {
  const [isOpenAtFirst] = useState(startsOpen);
  const [isOpen, setOpen] = useSessionState(`fold ${name}`, isOpenAtFirst);
  return (
    <details class="card" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {children}
    </details>
  );
}

interface PagedProps {
  label: string;
  /** The heading stands beside the upper buttons. */
  heading: ComponentChildren;
  /** Pages are numbered from 1. */
  page: number;
  pages: number;
  onTurn: (page: number) => void;
  children: ComponentChildren;
}

/** Shows one page of results, with buttons above and below it that turn to the other pages. */
export function Paged({ label, heading, page, pages, onTurn, children }: PagedProps) {
  const section = useRef<HTMLElement>(null);
  const button = (text: string, to: number) => {
    const exists = to >= 1 && to <= pages;
    const turn = () => {
      if (!exists) return;
      onTurn(to);
      // The top of the card is scrolled into view, so that the new page is read from its start.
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
