// Curves or bars.

import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";

/** Each can be told from the others, on a light page and on a dark one. */
const COLORS = ["#3b82c4", "#e08a1e", "#3f9d5b", "#d1504b", "#9270ca", "#8c8c8c"];
const AXIS = { stroke: "#888", grid: { stroke: "#8883", width: 1 }, ticks: { show: false } };
const LETTER_WIDTH = 7;

export interface Series {
  label: string;
  values: (number | null)[];
}

export interface ChartProps {
  title: string;
  /** They rise. */
  x: number[];
  series: Series[];
  xText?: (x: number) => string;
  yText?: (y: number) => string;
  /** The distances that the marks of an axis may have. */
  xSteps?: number[];
  ySteps?: number[];
  yRange?: [number, number];
  shape?: "lines" | "area" | "bars";
  height?: number;
  /** A line is drawn at this x. */
  marked?: number;
  onPick?: (x: number) => void;
}

export const WHOLE_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000];
export const MONTH_STEPS = [1 / 12, 1 / 4, 1 / 2, ...WHOLE_STEPS];

function options(props: ChartProps, width: number): uPlot.Options {
  const { x, xText = String, yText = (y) => y.toLocaleString("en"), shape = "lines", yRange } = props;
  const longest = (texts: string[]) => Math.max(1, ...texts.map((text) => text.length)) * LETTER_WIDTH;
  const fromZero: uPlot.Range.Function = (_, low, high) => [Math.min(0, low), Math.max(0, 1.05 * high)];
  const curve = ({ label }: Series, index: number): uPlot.Series => {
    const color = COLORS[index % COLORS.length];
    return {
      label,
      stroke: color,
      width: shape === "bars" ? 0 : 2,
      fill: { lines: undefined, area: `${color}44`, bars: color }[shape],
      paths: shape === "bars" ? uPlot.paths.bars?.({ size: [0.7, 60] }) : undefined,
      points: { show: shape === "lines" && x.length < 16 },
      spanGaps: true,
      value: (_, y) => (y === null ? "" : yText(y)),
    };
  };
  const hasMargins = shape === "bars" || x.length === 1;
  return {
    width,
    height: props.height ?? 190,
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { time: false, range: hasMargins ? (_, low, high) => [low - 0.5, high + 0.5] : undefined },
      y: { range: yRange ?? (shape === "bars" ? fromZero : undefined) },
    },
    axes: [
      {
        ...AXIS,
        size: 26,
        incrs: props.xSteps,
        space: Math.min(160, longest(x.slice(0, 100).map(xText))) + 24,
        values: (_, marks) => marks.map(xText),
      },
      {
        ...AXIS,
        incrs: props.ySteps,
        space: 20,
        size: (_, texts) => longest(texts ?? []) + 18,
        values: (_, marks) => marks.map(yText),
      },
    ],
    series: [{ label: " ", value: (_, at) => (at === null ? "" : xText(at)) }, ...props.series.map(curve)],
  };
}

function drawMark(plot: uPlot, x: number | undefined): void {
  if (x === undefined) return;
  plot.ctx.fillStyle = "#e08a1e";
  plot.ctx.fillRect(plot.valToPos(x, "x", true) - 1, plot.bbox.top, 2 * devicePixelRatio, plot.bbox.height);
}

export function Chart(props: ChartProps) {
  const element = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | undefined>(undefined);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const host = element.current;
    if (!host) return;
    const hooks = { draw: [(drawn: uPlot) => drawMark(drawn, latest.current.marked)] };
    const data: uPlot.AlignedData = [props.x, ...props.series.map((series) => series.values)];
    const made = new uPlot({ ...options(props, host.clientWidth), hooks }, data, host);
    made.over.addEventListener("click", (event) => {
      const x = props.x[made.posToIdx(event.clientX - made.over.getBoundingClientRect().left)];
      if (x !== undefined) latest.current.onPick?.(x);
    });
    const observer = new ResizeObserver(() => made.setSize({ width: host.clientWidth, height: made.height }));
    observer.observe(host);
    plot.current = made;
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [JSON.stringify([props.x, props.series, props.shape, props.x.map(props.xText ?? String)])]);
  useLayoutEffect(() => {
    if (plot.current?.status === 1) plot.current.redraw(false);
  }, [props.marked]);

  return <div ref={element} class="chart" role="img" aria-label={props.title} />;
}
