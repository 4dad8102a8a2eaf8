// This module charts the evaluation, the clocks and the Power of Position of a game, ply by ply.

import { COLORS } from "chessops/types";
import type { PlyData } from "../answers";
import { capitalized, clockText, evaluationText, signed } from "../format";
import type { MoveNode } from "../gameTree";
import { moveNumber } from "../line";
import { Chart, type ChartProps } from "../parts/Chart";

/** An advantage is cut off at this many pawns, because a larger one would flatten the rest of the curve. */
const MAX_ADVANTAGE = 8;
/** The ticks of the axis may be this many plies apart. The numbers are even, so all ticks are moves of one side. */
const STEPS = [2, 10, 20, 40, 100, 200, 1000, 2000, 10000];
const CLOCK_STEPS = [1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600, 86400, 604800];

function advantage({ eval_cp, eval_mate }: PlyData): number | null {
  if (eval_cp !== null) return Math.max(-MAX_ADVANTAGE, Math.min(MAX_ADVANTAGE, eval_cp / 100));
  return eval_mate === null ? null : Math.sign(eval_mate) * MAX_ADVANTAGE;
}

interface CurvesProps {
  plies: PlyData[];
  mainLine: MoveNode[];
  ply: number | undefined;
  onPick: (ply: number) => void;
}

export function Curves({ plies, mainLine, ply, onPick }: CurvesProps) {
  const clocks = COLORS.map((color) => ({
    label: capitalized(color),
    values: plies.map((facts, at) => (mainLine[at]?.position.turn === color ? null : facts.clock)),
  }));
  const evaluationAt = (at: number) => {
    const facts = plies[at];
    return facts ? evaluationText(facts) : "";
  };
  const curves: Omit<ChartProps, "x">[] = [
    {
      title: "Evaluation",
      series: [{ label: "Evaluation", values: plies.map(advantage), describe: evaluationAt }],
      shape: "area",
      yText: signed,
      yRange: [-MAX_ADVANTAGE, MAX_ADVANTAGE],
    },
    { title: "Clock", series: clocks, yText: clockText, ySteps: CLOCK_STEPS, bridgesGaps: true },
    {
      title: "Power of Position",
      series: [{ label: "White less Black", values: plies.map((facts) => facts.power) }],
      shape: "area",
      yText: signed,
    },
  ];
  const xText = (at: number) => {
    const node = mainLine[at];
    return node?.san ? moveNumber(node).replace(/\D/g, "") : "";
  };
  const known = curves.filter(({ series }) =>
    series.some(({ values }) => values.filter((value) => value !== null).length > 1),
  );
  return (
    <div class="curves">
      {known.map((curve) => (
        <section key={curve.title} class="card">
          <h2>{curve.title}</h2>
          <Chart
            {...curve}
            x={[...plies.keys()]}
            xText={xText}
            xSteps={STEPS}
            height={120}
            marked={ply}
            onPick={onPick}
          />
        </section>
      ))}
    </div>
  );
}
