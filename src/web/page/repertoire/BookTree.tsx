// This module shows the book of a repertoire as a tree. A row is a run of moves up to the next choice, and has the figures
// of all that follows its first move.

import { useMemo } from "preact/hooks";
import { percent, thousands } from "../format";
import { useSessionState } from "../useSessionState";
import { type BookMove, explorerLink } from "./outline";

/** Rows up to this depth are open at first. */
const OPEN_DEPTH = 1;
/** Rows are not indented further than this depth. */
const MAX_INDENT = 12;

interface Branch {
  move: BookMove;
  parent?: Branch;
  children: Branch[];
  /** These figures include all later moves. */
  sums: { gaps: number; own: number; opponent: number };
}

/** Links the moves, and returns the positions from which the repertoire starts. The likelier of two moves comes first. */
function linked(moves: BookMove[]): Branch[] {
  const branches = moves.map((move): Branch => {
    const { gaps, own, opponent } = move.transposes ? { gaps: 0, own: 0, opponent: 0 } : move;
    return { move, children: [], sums: { gaps, own, opponent } };
  });
  for (const branch of branches.toReversed()) {
    branch.children.sort((a, b) => b.move.incidence - a.move.incidence);
    const parent = branches[branch.move.parent ?? -1];
    if (!parent) continue;
    branch.parent = parent;
    parent.children.unshift(branch);
    for (const name of ["gaps", "own", "opponent"] as const) parent.sums[name] += branch.sums[name];
  }
  return branches.filter((branch) => !branch.parent);
}

function linkTo(branch: Branch, side: string): string {
  const texts: string[] = [];
  let first = branch;
  for (; first.parent; first = first.parent) texts.unshift(first.move.text ?? "");
  return explorerLink({ text: texts.join(" "), start: first.move.fen, fen: branch.move.fen }, side);
}

/** Returns the moves from this one up to the first position that has several replies or none. */
function runFrom(first: Branch): Branch[] {
  const run = [first];
  for (let last = first; last.children.length === 1 && last.children[0]; last = last.children[0])
    run.push(last.children[0]);
  return run;
}

function Rows({ branch, depth, side }: { branch: Branch; depth: number; side: string }) {
  const run = runFrom(branch);
  const last = run.at(-1) ?? branch;
  const [isOpen, setOpen] = useSessionState(`book ${last.move.fen}`, depth < OPEN_DEPTH);
  const label = ({ move }: Branch, index: number) => {
    const follows = index > 0 && run[index - 1]?.move.text !== null;
    return (follows ? move.text?.replace(/^\d+\.\.\. /, "") : move.text) ?? "Start";
  };
  const { gaps, own, opponent } = branch.sums;
  return (
    <>
      <tr>
        <td style={{ paddingLeft: `${6 + 14 * Math.min(depth, MAX_INDENT)}px` }}>
          {last.children.length > 0 && (
            <button
              type="button"
              class="link"
              aria-expanded={isOpen}
              aria-label={`Replies to ${last.move.text ?? "the start"}`}
              onClick={() => setOpen(!isOpen)}
            >
              {isOpen ? "▾" : "▸"}
            </button>
          )}
          {run.map((step, index) => (
            <a key={index} class="book-move" href={linkTo(step, side)}>
              {label(step, index)}
            </a>
          ))}
          {last.move.transposes && <span class="note">transposes</span>}
        </td>
        <td class="number">{percent(branch.move.incidence, 1)}</td>
        <td class="number">{gaps > 0 && percent(gaps, 1)}</td>
        <td class="number">{own > 0 && thousands(own)}</td>
        <td class="number">{opponent > 0 && thousands(opponent)}</td>
      </tr>
      {isOpen &&
        last.children.map((child) => (
          <Rows key={child.move.text} branch={child} depth={depth + 1} side={side} />
        ))}
    </>
  );
}

export function BookTree({ moves, side }: { moves: BookMove[]; side: string }) {
  const starts = useMemo(() => linked(moves), [moves]);
  return (
    <section class="card whole" aria-label="The book">
      <h2>The book</h2>
      <p class="note">
        Reached is how often a game comes to a row's first move. The other figures include all that follows
        it.
      </p>
      <div class="scrolls">
        <table class="book">
          <thead>
            <tr>
              <th>Moves</th>
              <th class="number">Reached</th>
              <th class="number">Gaps</th>
              <th class="number">You left</th>
              <th class="number">Opponent left</th>
            </tr>
          </thead>
          <tbody>
            {starts.map((start) => (
              <Rows key={start.move.fen} branch={start} depth={0} side={side} />
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
