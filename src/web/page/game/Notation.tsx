// The moves of a game, with its comments and variations.

import { type ComponentChildren, Fragment } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { moveNumber } from "../line";
import { resultText } from "../words";
import type { GameFacts } from "./facts";
import { lineFrom, type Tree, type Twig } from "./tree";

/** Deeper variations are reached by the keys alone, as drawing them would exhaust the stack. */
const MOST_DEPTH = 30;
const GLYPHS: Record<number, string | undefined> = {
  1: "!",
  2: "?",
  3: "!!",
  4: "??",
  5: "!?",
  6: "?!",
  7: "□",
  10: " =",
  13: " ∞",
  14: " +=",
  15: " =+",
  16: " ±",
  17: " ∓",
  18: " +−",
  19: " −+",
  146: " N",
};

interface NotationProps {
  tree: Tree;
  facts: GameFacts;
  here: Twig;
  onPick: (twig: Twig) => void;
}

export function Notation({ tree, facts, here, onPick }: NotationProps) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Only the box scrolls, or the board would leave the screen.
    const move = box.current?.querySelector<HTMLElement>("[aria-current=true]");
    box.current?.scrollTo({ top: move ? move.offsetTop - box.current.clientHeight / 2 : 0 });
  }, [here]);
  const matches = new Set(facts.matches);

  const remark = (text: string) => text && <span class="comment">{text} </span>;
  const move = (twig: Twig, needsNumber: boolean) => {
    const judgement = twig.ply === undefined ? null : facts.plies[twig.ply]?.judgement;
    const isMatch = twig.ply !== undefined && matches.has(twig.ply);
    return (
      <button
        type="button"
        class={["move", judgement, isMatch && "match"].filter(Boolean).join(" ")}
        title={judgement ?? undefined}
        tabIndex={-1}
        aria-current={twig === here}
        onClick={() => onPick(twig)}
      >
        {(needsNumber || twig.position.turn === "black") && <span class="note">{moveNumber(twig)}</span>}
        {twig.san}
        {twig.nags.map((nag) => GLYPHS[nag] ?? ` $${nag}`).join("")}
      </button>
    );
  };
  const line = (first: Twig, depth: number): ComponentChildren => {
    let isInterrupted = true;
    return lineFrom(first).map((twig) => {
      const needsNumber = isInterrupted;
      const siblings = twig.parent?.children ?? [];
      const others = siblings[0] === twig && depth < MOST_DEPTH ? siblings.slice(1) : [];
      isInterrupted = twig.comment !== "" || others.length > 0;
      return (
        <Fragment key={twig.key}>
          {remark(twig.before)}
          {move(twig, needsNumber)} {remark(twig.comment)}
          {others.map((other) => (
            <div key={other.key} class="variation">
              {line(other, depth + 1)}
            </div>
          ))}
          {twig.unplayable.map((text) => remark(`(${text})`))}
        </Fragment>
      );
    });
  };

  const [first] = tree.root.children;
  return (
    <div ref={box} class="notation">
      {remark(tree.root.comment)}
      {first && line(first, 0)} <b>{resultText(tree.tags.get("Result") ?? "")}</b>
    </div>
  );
}
