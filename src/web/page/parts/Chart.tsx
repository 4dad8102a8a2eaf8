// This module draws a chart of curves or bars with uPlot.

import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";

/** The series get these colours, which can be told apart both on a light page and on a dark one. */
const COLORS = ["#3b82c4", "#e08a1e", "#3f9d5b", "#d1504b", "#9270ca", "#8c8c8c"];
const AXIS = { stroke: "#888", grid: { stroke: "#8883", width: 1 }, ticks: { show: false } };
const LETTER_WIDTH = 7;
/** A chart with fewer x values than this has a dot at each point. */
const FEW_POINTS = 16;

export interface Series {
  label: string;
  values: (number | null)[];
  /** Returns what the legend says of the point with this index, where that is more than its value. */
  describe?: (index: number) => string;
}

export interface ChartProps {
  title: string;
  /** The x values must be in ascending order. */
  x: number[];
  series: Series[];
  xText?: (x: number) => string;
  yText?: (y: number) => string;
  /** The ticks of an axis are one of these distances apart. */
  xSteps?: number[];
  ySteps?: number[];
  yRange?: [number, number];
  shape?: "lines" | "area" | "bars";
  /** If this is true, a curve continues across unknown values. Otherwise it has a gap there. */
  bridgesGaps?: boolean;
  height?: number;
  /** A vertical line is drawn at this x. */
  marked?: number;
  onPick?: (x: number) => void;
}

/** On an axis of whole numbers, the distance between ticks is 1, 2, 5, 10, 20 and so on. */
export const WHOLE_STEPS = Array.from({ length: 20 }, (_, power) =>
  [1, 2, 5].map((digit) => digit * 10 ** power),
).flat();
export const MONTH_STEPS = [1 / 12, 1 / 4, 1 / 2, ...WHOLE_STEPS];

function colorOf(seriesIndex: number): string {
  return COLORS[seriesIndex % COLORS.length] ?? "";
}

/** Formats a number for the chart. A number of four digits has no comma, as it may be a year or a rating. */
function numberText(number: number): string {
  const isTiny = number !== 0 && Math.abs(number) < 1e-6;
  return number.toLocaleString("en", {
    maximumSignificantDigits: Number.isInteger(number) ? 21 : 8,
    notation: isTiny ? "scientific" : "standard",
    useGrouping: Math.abs(number) >= 10_000,
  });
}

/** Returns whole steps if all values are whole numbers, so that the axis has no ticks between them. */
function stepsFor(values: (number | null)[]): number[] | undefined {
  return values.every((value) => value === null || Number.isInteger(value)) ? WHOLE_STEPS : undefined;
}

/** Returns the indexes of the values that have no known neighbour, and so lie on no line. */
function isolated(values: (number | null)[]): number[] {
  const isKnown = (index: number) => typeof values[index] === "number";
  return [...values.keys()].filter((index) => isKnown(index) && !isKnown(index - 1) && !isKnown(index + 1));
}

function options(props: ChartProps, width: number): uPlot.Options {
  const { x, xText = numberText, yText = numberText, shape = "lines", yRange } = props;
  const longest = (texts: string[]) => Math.max(1, ...texts.map((text) => text.length)) * LETTER_WIDTH;
  const fromZero: uPlot.Range.Function = (_, low, high) => [Math.min(0, low), Math.max(0, 1.05 * high)];
  const needsDots = shape !== "bars" && !props.bridgesGaps;
  const curve = ({ label, values, describe }: Series, index: number): uPlot.Series => {
    const color = colorOf(index);
    return {
      label,
      stroke: color,
      width: shape === "bars" ? 0 : 2,
      fill: { lines: undefined, area: `${color}44`, bars: color }[shape],
      paths: shape === "bars" ? uPlot.paths.bars?.({ size: [0.7, 60] }) : undefined,
      points: {
        show: shape === "lines" && x.length < FEW_POINTS,
        filter: (_plot, _series, showsAll) => (showsAll || !needsDots ? null : isolated(values)),
        fill: color,
      },
      spanGaps: props.bridgesGaps,
      value: (_plot, y, _series, at) => (y === null || at === null ? "" : (describe?.(at) ?? yText(y))),
    };
  };
  const hasMargins = shape === "bars" || x.length === 1;
  return {
    width,
    height: props.height ?? 190,
    // By default, uPlot swallows a click if the pointer has moved at all.
    cursor: { y: false, drag: { x: false, click: () => {} } },
    scales: {
      x: { time: false, range: hasMargins ? (_, low, high) => [low - 0.5, high + 0.5] : undefined },
      y: { range: yRange ?? (shape === "bars" ? fromZero : undefined) },
    },
    axes: [
      {
        ...AXIS,
        size: 26,
        incrs: props.xSteps ?? stepsFor(x),
        space: Math.min(160, longest(x.slice(0, 100).map(xText))) + 24,
        values: (_, marks) => marks.map(xText),
      },
      {
        ...AXIS,
        incrs: props.ySteps ?? stepsFor(props.series.flatMap((series) => series.values)),
        space: 20,
        size: (_, texts) => longest(texts ?? []) + 18,
        values: (_, marks) => marks.map(yText),
      },
    ],
    series: [{ label: " ", value: (_, at) => (at === null ? "" : xText(at)) }, ...props.series.map(curve)],
  };
}

/** Draws a point that several curves share as a disc with a sector for each, so that the last hides none of them. */
function drawSharedPoints(plot: uPlot, { x, series, shape = "lines" }: ChartProps): void {
  if (shape !== "lines") return;
  for (const [index, xValue] of x.entries()) {
    const colorsByValue = new Map<number, string[]>();
    for (const [seriesIndex, { values }] of series.entries()) {
      const value = values[index];
      // uPlot's first series is the x axis. A click on the legend hides a curve.
      if (typeof value !== "number" || !plot.series[seriesIndex + 1]?.show) continue;
      colorsByValue.set(value, [...(colorsByValue.get(value) ?? []), colorOf(seriesIndex)]);
    }
    // In a long chart, the curves that rest at zero would line the axis with discs.
    if (x.length >= FEW_POINTS) colorsByValue.delete(0);
    for (const [value, colors] of colorsByValue) {
      if (colors.length < 2) continue;
      const [left, top] = [plot.valToPos(xValue, "x", true), plot.valToPos(value, "y", true)];
      const angle = (2 * Math.PI) / colors.length;
      for (const [sector, color] of colors.entries()) {
        plot.ctx.beginPath();
        plot.ctx.moveTo(left, top);
        plot.ctx.arc(left, top, 5 * devicePixelRatio, sector * angle, (sector + 1) * angle);
        plot.ctx.fillStyle = color;
        plot.ctx.fill();
      }
    }
  }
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
    const draw = (drawn: uPlot) => {
      // uPlot remembers the styles that it last gave the canvas, so they must be put back.
      drawn.ctx.save();
      drawSharedPoints(drawn, props);
      drawMark(drawn, latest.current.marked);
      drawn.ctx.restore();
    };
    const hooks = { draw: [draw] };
    const data: uPlot.AlignedData = [props.x, ...props.series.map((series) => series.values)];
    const made = new uPlot({ ...options(props, host.clientWidth), hooks }, data, host);
    const pick = (event: MouseEvent) => {
      const x = props.x[made.posToIdx(event.clientX - made.over.getBoundingClientRect().left)];
      if (x !== undefined) latest.current.onPick?.(x);
    };
    made.over.addEventListener("click", pick);
    made.over.addEventListener("mousemove", (event) => event.buttons === 1 && pick(event));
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
