// This module shows what the server's engine makes of the position on the board.

import type { DrawShape } from "@lichess-org/chessground/draw";
import type { ComponentChildren } from "preact";
import type { Evaluated } from "../answers";
import { evaluationText } from "../format";
import { explorerFields, type LineNode } from "../line";
import { TYPING_PAUSE_MS } from "../server";
import { useRequest } from "../useRequest";
import { useSessionState } from "../useSessionState";
import { arrow } from "./PlayBoard";

/** A short search answers at once, and a longer one then takes its place. */
const SHORT_NODES = 30_000;
const LONG_NODES = 1_000_000;
/** The later moves of an engine's line mean little. */
const SHOWN_WORDS = 12;

interface Evaluation extends Evaluated {
  best_move: string | null;
  line: string;
}

interface LiveEvaluation {
  /** This is the arrow of the best move, if that is known. */
  arrows: DrawShape[];
  panel: ComponentChildren;
}

/** Evaluates the last position of a path. Without an engine, it gives neither an arrow nor a panel. */
export function useEvaluation(engine: string | null | undefined, path: LineNode[]): LiveEvaluation {
  const [isOn, setOn] = useSessionState("engine is on", true);
  const [route, position] = [engine && isOn ? "evaluate" : undefined, explorerFields(path)];
  const pause = { pauseMs: TYPING_PAUSE_MS };
  const short = useRequest<Evaluation>(route, { ...position, nodes: SHORT_NODES }, pause);
  const hasShort = route !== undefined && !short.isBusy && !short.error;
  const long = useRequest<Evaluation>(
    hasShort ? route : undefined,
    { ...position, nodes: LONG_NODES },
    pause,
  );
  const found = hasShort ? ((long.isBusy ? undefined : long.data) ?? short.data) : undefined;
  const error = short.error ?? long.error;
  const panel = engine && (
    <section class="evaluation" aria-label="Engine" aria-busy={short.isBusy || long.isBusy}>
      <label class="tick">
        <input type="checkbox" checked={isOn} onChange={(event) => setOn(event.currentTarget.checked)} />{" "}
        {engine}
      </label>
      {found && <b>{evaluationText(found)}</b>}
      {found && <span class="note">{found.line.split(" ").slice(0, SHOWN_WORDS).join(" ")}</span>}
      {error && <span role="alert">{error.message}</span>}
    </section>
  );
  return { arrows: arrow(path.at(-1), found?.best_move, "paleGrey"), panel };
}
