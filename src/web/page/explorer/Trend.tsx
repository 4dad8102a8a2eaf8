// The share of each move over the years.

import type { Values } from "../address";
import { Chart, MONTH_STEPS, WHOLE_STEPS } from "../parts/Chart";
import { Awaited } from "../parts/States";
import { type Table, useReply } from "../server";
import { monthText, yearOf } from "../words";

const CURVES = 5;
/** With fewer years, the months are shown. */
const LEAST_YEARS = 3;
/** The shares of fewer games are mostly chance. */
const ENOUGH_GAMES = 100;
/** Unless that would leave fewer points. */
const LEAST_POINTS = 6;

interface Point {
  period: string;
  san: string;
  games: number;
}

/** Neighbouring periods, taken together until they have enough games. It stands at that of its middle game. */
interface Pool {
  period: string;
  points: Point[];
}

function total(points: Point[]): number {
  return points.reduce((sum, point) => sum + point.games, 0);
}

function pooled(points: Point[]): Pool[] {
  const enough = Math.min(ENOUGH_GAMES, total(points) / LEAST_POINTS);
  const groups: Point[][] = [];
  for (const point of points) {
    const last = groups.at(-1);
    if (last && (last.at(-1)?.period === point.period || total(last) < enough)) last.push(point);
    else groups.push([point]);
  }
  if (groups.length > 2 && total(groups.at(-1) ?? []) < enough / 2) groups.push(groups.splice(-2).flat());
  return groups.map((group) => {
    const middle = group.find((_, at) => 2 * total(group.slice(0, at + 1)) >= total(group));
    return { period: middle?.period ?? "", points: group };
  });
}

function Shares({ points, reply }: { points: Point[]; reply: string | undefined }) {
  const pools = pooled(points);
  if (pools.length < 2) return <p class="note">The dates of these games are too few for a trend.</p>;

  const games = new Map<string, number>();
  for (const point of points) games.set(point.san, (games.get(point.san) ?? 0) + point.games);
  const byFrequency = [...games].sort((a, b) => b[1] - a[1]).map(([san]) => san);
  const moves = byFrequency.filter((san, rank) => rank < CURVES || san === reply);
  const shares = (san: string) =>
    pools.map((pool) => (100 * total(pool.points.filter((point) => point.san === san))) / total(pool.points));
  const isMonthly = points[0]?.period.includes("-");
  return (
    <Chart
      title="The share of each move over time"
      x={pools.map((pool) => yearOf(pool.period))}
      xText={isMonthly ? monthText : String}
      xSteps={isMonthly ? MONTH_STEPS : WHOLE_STEPS}
      yText={(share) => `${Math.round(share)}%`}
      series={moves.map((san) => ({ label: san, values: shares(san) }))}
      height={140}
    />
  );
}

function periods({ rows }: Table<Point>): number {
  return new Set(rows.map((point) => point.period)).size;
}

export function Trend({ question, reply }: { question: Values; reply: string | undefined }) {
  const years = useReply<Table<Point>>("explore/trend", question);
  const isShort = years.data !== undefined && periods(years.data) < LEAST_YEARS;
  const months = useReply<Table<Point>>(isShort ? "explore/trend" : undefined, { ...question, by: "month" });
  // Some dates have no month.
  const byMonth = years.data && months.data && periods(months.data) > periods(years.data);
  return (
    <section class="card" aria-label="Trend">
      <h2>
        Share by {byMonth ? "month" : "year"} <span class="note">pooled where games are few</span>
      </h2>
      <Awaited reply={byMonth ? months : years}>
        {({ rows }) => <Shares points={rows} reply={reply} />}
      </Awaited>
    </section>
  );
}
