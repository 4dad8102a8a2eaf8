// A card that opens and closes.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface FoldProps {
  title: ComponentChildren;
  startsOpen: boolean;
  children: ComponentChildren;
}

export function Fold({ title, startsOpen, children }: FoldProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details class="card" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {children}
    </details>
  );
}
