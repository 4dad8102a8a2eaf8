// The game view shows one game, and lets the user play through it.

import type { Color, Move } from "chessops/types";
import { makeSquare, opposite } from "chessops/util";
import { useMemo } from "preact/hooks";
import { href, type ViewProps } from "../address";
import type { GameData } from "../answers";
import { capitalized, clockText, counted, evaluationText, resultText } from "../format";
import { alternative, lineFrom, lineWith, type MoveNode, pathTo, readTree, type Tree } from "../gameTree";
import { after, explorerFields, moveText } from "../line";
import { Collapsible } from "../parts/Cards";
import { save } from "../parts/Downloads";
import { useEvaluation } from "../parts/Evaluation";
import { arrow, PlayBoard } from "../parts/PlayBoard";
import { SearchLinks } from "../parts/SearchLinks";
import { Awaited, Empty, Failure } from "../parts/States";
import { Stepper } from "../parts/Stepper";
import { useRequest, useThemeTitle } from "../useRequest";
import { Curves } from "./Curves";
import { Notation } from "./Notation";

export function GameView(props: ViewProps) {
  const { id, line, query } = props.fields;
  const request = useRequest<GameData>(id === undefined ? undefined : `game/${encodeURIComponent(id)}`, {
    line,
    query,
  });
  const tree = useMemo(() => request.data && readTree(request.data.pgn), [request.data]);
  if (id === undefined)
    return <Empty title="No game is open.">Choose one in the explorer or in a search.</Empty>;
  return (
    <Awaited request={request}>
      {(facts) =>
        tree ? (
          <Game {...props} facts={facts} tree={tree} />
        ) : (
          <Failure error="this game's position cannot be drawn" />
        )
      }
    </Awaited>
  );
}

interface MotifsProps {
  facts: GameData;
  mainLine: MoveNode[];
  here: MoveNode;
  onPick: (node: MoveNode) => void;
}

/** Lists the themes, such as forks and pins, that occur in the game. */
function Motifs({ facts, mainLine, here, onPick }: MotifsProps) {
  const titleOf = useThemeTitle();
  const chip = ({ query, first_ply, last_ply }: GameData["themes"][number]) => {
    const [node, [name = "", side]] = [mainLine[first_ply], query.split(/[()]/)];
    const holdsHere = here.ply !== undefined && first_ply <= here.ply && here.ply <= last_ply;
    return (
      node && (
        <button
          key={query + first_ply}
          type="button"
          title={query}
          aria-pressed={holdsHere}
          onClick={() => onPick(node)}
        >
          {side && <span class={`side ${side}`} role="img" aria-label={side} />}
          {titleOf(name)} <span class="note">{moveText(node)}</span>
        </button>
      )
    );
  };
  return (
    <section class="card" aria-label="Motifs">
      <h2>Motifs and structures</h2>
      {facts.themes.length === 0 && <p class="note">None of the built-in themes occurs in this game.</p>}
      <div class="row chips">{facts.themes.map(chip)}</div>
    </section>
  );
}

interface GameProps extends ViewProps {
  facts: GameData;
  tree: Tree;
}

function tagOf(tree: Tree, name: string): string | undefined {
  return tree.tags.get(name)?.replace(/(^|\.)\?+/g, "") || undefined;
}

function Game({ fields, change, engine, facts, tree }: GameProps) {
  // A match in a variation names its line, and its ply in that line as `at`.
  const line = useMemo(() => lineWith(tree.root, facts.line), [tree, facts]);
  const here = tree.byKey.get(fields.ply ?? "") ?? line[Number(fields.at)] ?? tree.root;
  const matches = facts.matches.flatMap((ply) => line[ply] ?? []);
  const [path, mainLine] = [pathTo(here), lineFrom(tree.root)];
  const bottom = fields.flip ? "black" : "white";
  const goTo = (node: MoveNode) => change({ ply: node.key }, "replace");
  const toward = (node: MoveNode | undefined) => (node && node !== here ? () => goTo(node) : undefined);
  const nextMatch = facts.matches.find((ply) => ply > line.indexOf(here)) ?? facts.matches[0];
  const keys = {
    Home: toward(tree.root),
    ArrowLeft: toward(here.parent),
    ArrowRight: toward(here.children[0]),
    End: toward(lineFrom(here).at(-1)),
    ArrowUp: toward(alternative(here, -1) ?? here.replaced),
    Escape: toward(here.replaced),
    ArrowDown: toward(alternative(here, 1)),
    f: () => change({ flip: fields.flip ? undefined : 1 }, "replace"),
    m: toward(line[nextMatch ?? -1]),
  };
  /** Follows a move that was made on the board. If the game does not have it, the explorer opens. */
  const play = (move: Move) => {
    const next = after(here, move);
    const known = here.children.find((child) => child.san === next.san);
    if (known) goTo(known);
    else location.hash = href("explorer", { ...explorerFields([...path, next]), flip: fields.flip });
  };
  const player = (color: Color) => {
    const tag = color === "white" ? "White" : "Black";
    const lastMove = path.findLast(
      (node) => node.san && node.ply !== undefined && node.position.turn !== color,
    );
    const clock = facts.plies[lastMove?.ply ?? -1]?.clock ?? null;
    const name = tagOf(tree, tag);
    return (
      <p class="player">
        {name ? <a href={href("report", { player: name })}>{name}</a> : tag}
        <span class="note">{tagOf(tree, `${tag}Elo`)}</span>
        {clock !== null && <span class="clock">{clockText(clock)}</span>}
      </p>
    );
  };
  const arrows = here.shapes.map(({ from, to, color }) => ({
    orig: makeSquare(from),
    dest: from === to ? undefined : makeSquare(to),
    brush: color,
  }));
  const occasion = ["Event", "Site", "Date", "ECO"].flatMap((name) => tagOf(tree, name) ?? []);
  if (facts.opening_name) occasion.push(facts.opening_name);
  const [round, annotator] = [tagOf(tree, "Round"), tagOf(tree, "Annotator")];
  if (round && round !== "-") occasion.push(`round ${round}`);
  if (annotator) occasion.push(`notes by ${annotator}`);
  const factsHere = facts.plies[here.ply ?? -1];
  const better = factsHere?.judgement && factsHere.better_move;
  const evaluation = useEvaluation(engine, path);

  return (
    <div class="columns game">
      <div class="board-column">
        <div class="board-stage">
          {player(opposite(bottom))}
          <PlayBoard
            node={here}
            bottom={bottom}
            arrows={[...arrows, ...arrow(here.parent, better, "green"), ...evaluation.arrows]}
            onMove={play}
          />
          {player(bottom)}
          <Stepper keys={keys} />
        </div>
        {evaluation.panel}
        <div class="row links">
          <a href={href("explorer", { ...explorerFields(path), flip: fields.flip })}>Explore from here</a>
          <SearchLinks node={here} />
          <button
            type="button"
            class="link"
            onClick={() => save(`game-${facts.game_id}.pgn`, new Blob([facts.pgn]))}
          >
            Download PGN
          </button>
        </div>
      </div>
      <div class="stack">
        <section class="card stack beside-board" aria-label="Moves">
          <div>
            <h2>
              {tagOf(tree, "White") ?? "?"} – {tagOf(tree, "Black") ?? "?"}{" "}
              {resultText(tree.tags.get("Result") ?? "")}
            </h2>
            <p class="note">{occasion.join(" · ")}</p>
          </div>
          <Notation tree={tree} facts={facts} matches={new Set(matches)} here={here} onPick={goTo} />
          <div class="row spread">
            <p role="status">
              {here.san ? `After ${moveText(here)}` : "At the start"}{" "}
              <b>{factsHere && evaluationText(factsHere)}</b>
              {better && ` ${capitalized(factsHere.judgement ?? "")}. ${better} was best.`}
            </p>
            {keys.Escape && (
              <button type="button" onClick={keys.Escape}>
                Leave the variation (Esc)
              </button>
            )}
            {facts.matches.length > 0 && (
              <button type="button" title={fields.query} aria-disabled={!keys.m} onClick={keys.m}>
                Next of {counted(facts.matches.length, "matching position")} (M)
              </button>
            )}
          </div>
        </section>
        <Curves
          plies={facts.plies}
          mainLine={mainLine}
          ply={here.ply}
          onPick={(ply) => change({ ply }, "replace")}
        />
        <Motifs facts={facts} mainLine={mainLine} here={here} onPick={goTo} />
        <Collapsible name="Tags" title="All tags" startsOpen={false}>
          <table class="tags">
            <tbody>
              {[...tree.tags].map(([name, value]) => (
                <tr key={name}>
                  <th>{name}</th>
                  <td>{value}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </Collapsible>
      </div>
    </div>
  );
}
