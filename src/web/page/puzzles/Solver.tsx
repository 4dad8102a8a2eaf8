// This module shows one puzzle on a board, checks the user's moves, and plays the opponent's.

import { useEffect, useMemo, useState } from "preact/hooks";
import { href } from "../address";
import { capitalized } from "../format";
import { after, afterSan, explorerFields, type LineNode, moveText, played, startAt } from "../line";
import { PlayBoard } from "../parts/PlayBoard";
import { Failure } from "../parts/States";
import { useThemeTitle } from "../useRequest";

/** A wrong move stays on the board for this long, and so long does the opponent take to reply. */
const PAUSE_MS = 500;

export interface Puzzle {
  game_id: number;
  ply: number;
  fen: string;
  solution: string;
  /** These are the moves of the solution in UCI. */
  moves: string;
  themes: string;
  played: string | null;
  white: string | null;
  black: string | null;
}

interface SolverProps {
  puzzle: Puzzle;
  onNext: () => void;
}

export function Solver(props: SolverProps) {
  const { fen, moves } = props.puzzle;
  const solution = useMemo(() => {
    const start = startAt(fen);
    return start && played(start, moves.split(" ")).nodes;
  }, [fen, moves]);
  return solution ? (
    <Attempt {...props} solution={solution} />
  ) : (
    <Failure error="this position cannot be drawn" />
  );
}

function Attempt({ puzzle, onNext, solution }: SolverProps & { solution: [LineNode, ...LineNode[]] }) {
  const [start] = solution;
  const [path, setPath] = useState<LineNode[]>([start]);
  const [wrong, setWrong] = useState<LineNode>();
  const [remark, setRemark] = useState("");
  const [wasShown, setShown] = useState(false);
  const titleOf = useThemeTitle();
  const [here, solver] = [path.at(-1) ?? start, start.position.turn];
  const isOver = path.length === solution.length || here.position.isCheckmate();
  const playsByItself = !isOver && (wasShown || here.position.turn !== solver);

  useEffect(() => {
    if (!wrong && !playsByItself) return;
    const goOn = () => (wrong ? setWrong(undefined) : setPath(solution.slice(0, path.length + 1)));
    const timer = setTimeout(goOn, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [wrong, path, playsByItself]);

  const play = (next: LineNode) => {
    const flip = solver === "black" ? 1 : undefined;
    if (isOver) location.hash = href("explorer", { ...explorerFields([...path, next]), flip });
    if (isOver || wrong || playsByItself) return;
    // Any mate solves a puzzle.
    const isRight = next.san === solution[path.length]?.san || next.position.isCheckmate();
    setRemark(
      isRight ? `${moveText(next)} is right. Go on.` : `${moveText(next)} is not the move. Try again.`,
    );
    if (isRight) setPath([...path, next]);
    else setWrong(next);
  };
  const playTyped = (event: Event & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    const typed = String(new FormData(event.currentTarget).get("move")).trim();
    const next = afterSan(here, typed);
    if (next?.move) play(next);
    else setRemark(`“${typed}” is not a legal move.`);
    event.currentTarget.reset();
  };
  const game = { id: puzzle.game_id, ply: puzzle.ply, flip: solver === "black" ? 1 : undefined };
  const verdict = wasShown ? "That was the solution." : "Solved.";
  const themeText = (name: string) => capitalized(titleOf(name).replaceAll("_", " "));

  return (
    <div class="columns game">
      <div class="board-column">
        <div class="board-stage">
          <PlayBoard node={wrong ?? here} bottom={solver} onMove={(move) => play(after(here, move))} />
        </div>
      </div>
      <section class="card stack beside-board puzzle" aria-label="Puzzle">
        <h2>{capitalized(solver)} to move and win</h2>
        <p role="status">{isOver ? verdict : remark || "Just one move wins. Make it on the board."}</p>
        {isOver ? (
          <>
            <p>
              <b>{puzzle.solution}</b>
            </p>
            <p class="note">{puzzle.themes.split(" ").map(themeText).join(" · ")}</p>
            <p>
              <a href={href("game", game)}>
                {puzzle.white ?? "?"} – {puzzle.black ?? "?"}
              </a>{" "}
              {puzzle.played ? `went on with ${puzzle.played}.` : "ended here."}
            </p>
          </>
        ) : (
          <form onSubmit={playTyped}>
            <label>
              Or type your move
              <input name="move" placeholder="Nf3" autocomplete="off" spellcheck={false} />
            </label>
          </form>
        )}
        <div class="row">
          {!isOver && (
            <button type="button" onClick={() => setShown(true)}>
              Show the solution
            </button>
          )}
          <button type="button" class={isOver ? "primary" : undefined} onClick={onNext}>
            Next puzzle
          </button>
        </div>
      </section>
    </div>
  );
}
