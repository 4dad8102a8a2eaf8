// Shows a card that opens and closes, and stays as the user has left it.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useKept } from "../useKept";

interface FoldProps {
  /** Folds of one name open and close together. */
  name: string;
  title: ComponentChildren;
  /** Whether the fold is open until the user opens or closes it. Later changes of this value have no effect. */
  startsOpen: boolean;
  children: ComponentChildren;
}

export function Fold({ name, title, startsOpen, children }: FoldProps) {
  const [isOpenAtFirst] = useState(startsOpen);
  const [isOpen, setOpen] = useKept(`fold ${name}`, isOpenAtFirst);
  return (
    <details class="card" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {children}
    </details>
  );
}
