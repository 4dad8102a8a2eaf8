// This module shows the moves of a game, with its comments and variations.

import { type ComponentChildren, Fragment } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { GameData } from "../answers";
import { resultText } from "../format";
import type { Item, MoveNode, Tree } from "../gameTree";
import { moveNumber } from "../line";
import { glyphOf, isOfMove, precedesMove, type Quality, qualityOf } from "./glyphs";

const LEGEND: [Quality, string][] = [
  ["good", "! good"],
  ["inaccuracy", "?! inaccuracy"],
  ["mistake", "? mistake"],
  ["blunder", "?? blunder"],
];

interface NotationProps {
  tree: Tree;
  facts: GameData;
  /** The search holds at these nodes. */
  matches: Set<MoveNode>;
  here: MoveNode;
  onPick: (node: MoveNode) => void;
}

export function Notation({ tree, facts, matches, here, onPick }: NotationProps) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Only the box is scrolled to the current move, because scrolling the page would take the board off the screen.
    const move = box.current?.querySelector<HTMLElement>("[aria-current=true]");
    box.current?.scrollTo({ top: move ? move.offsetTop - box.current.clientHeight / 2 : 0 });
  }, [here]);
  const judgementOf = (node: MoveNode) => facts.plies[node.ply ?? -1]?.judgement;

  const move = (node: MoveNode, needsNumber: boolean) => {
    const [glyphs, judgement] = [node.glyphs.map(glyphOf), judgementOf(node)];
    const before = node.glyphs.filter(precedesMove).map(glyphOf);
    const after = node.glyphs.filter((written) => !precedesMove(written)).map(glyphOf);
    const meanings = [
      ...glyphs.map((glyph) => glyph.meaning),
      judgement && `${judgement} by the evaluations`,
    ];
    const classes = ["move", qualityOf(node.glyphs, judgement), matches.has(node) && "match"];
    return (
      <button
        type="button"
        class={classes.filter(Boolean).join(" ")}
        title={meanings.filter(Boolean).join("; ") || undefined}
        tabIndex={-1}
        aria-current={node === here}
        onClick={() => onPick(node)}
      >
        {before.map((glyph) => `${glyph.sign} `).join("")}
        {(needsNumber || node.position.turn === "black") && <span class="note">{moveNumber(node)}</span>}
        {node.san}
        {after.map((glyph) => (isOfMove(glyph) ? glyph.sign : ` ${glyph.sign}`)).join("")}
      </button>
    );
  };
  const content = (item: Item, before: Item | undefined): ComponentChildren => {
    switch (item.kind) {
      case "move":
        return move(item.node, before?.kind !== "move");
      case "comment":
        return <span class="comment">{item.text}</span>;
      case "text":
        return <span title="This cannot be played on the board.">{item.text}</span>;
      case "glyph":
        return <span title={glyphOf(item.text).meaning}>{glyphOf(item.text).sign}</span>;
      case "variation":
        return <div class="variation">{line(item.items)}</div>;
    }
  };
  const line = (items: Item[]) =>
    items.map((item, index) => <Fragment key={index}>{content(item, items[index - 1])} </Fragment>);

  const qualities = new Set(
    [...tree.byKey.values()].map((node) => qualityOf(node.glyphs, judgementOf(node))),
  );
  const legend = LEGEND.filter(([quality]) => qualities.has(quality));
  return (
    <>
      <div ref={box} class="notation">
        {line(tree.items)}
        <b>{resultText(tree.tags.get("Result") ?? "")}</b>
      </div>
      {legend.length + matches.size > 0 && (
        <p class="row legend">
          {legend.map(([quality, text]) => (
            <span key={quality} class={quality}>
              {text}
            </span>
          ))}
          {matches.size > 0 && <span class="match">matches the search</span>}
          {facts.plies.some((ply) => ply.judgement) && (
            <span class="note">A move without a sign is judged by the evaluations.</span>
          )}
        </p>
      )}
    </>
  );
}
