// This module charts the share of each move of the explorer's position over the years.

import type { Values } from "../address";
import type { Table } from "../answers";
import { monthText, percent, thousands, yearOf } from "../format";
import { Chart, MONTH_STEPS, type Series, WHOLE_STEPS } from "../parts/Chart";
import { Awaited } from "../parts/States";
import { useRequest } from "../useRequest";

const CURVES = 5;
/** If the games span fewer years than this, the chart shows months. */
const MIN_YEARS = 3;

interface Point {
  period: string;
  san: string;
  games: number;
}

function gamesBy<K>(points: Point[], key: (point: Point) => K): Map<K, number> {
  const games = new Map<K, number>();
  for (const point of points) games.set(key(point), (games.get(key(point)) ?? 0) + point.games);
  return games;
}

/** Charts each move's share of the games of each period, without smoothing. A period without games is a gap. */
function Shares({ points, reply }: { points: Point[]; reply: string | undefined }) {
  const periodsPerYear = points[0]?.period.includes("-") ? 12 : 1;
  const numberOf = (point: Point) => Math.round(periodsPerYear * yearOf(point.period));
  const all = gamesBy(points, numberOf);
  if (all.size < 2) return <p class="note">The dates of these games are too few for a trend.</p>;
  const [first, last] = [Math.min(...all.keys()), Math.max(...all.keys())];
  const numbers = Array.from({ length: last - first + 1 }, (_, index) => first + index);

  const byFrequency = [...gamesBy(points, (point) => point.san)]
    .sort((a, b) => b[1] - a[1])
    .map(([san]) => san);
  const curve = (san: string): Series => {
    const own = gamesBy(
      points.filter((point) => point.san === san),
      numberOf,
    );
    const counts = (number: number) => [own.get(number) ?? 0, all.get(number) ?? 0] as const;
    const share = (part: number, whole: number) => (whole === 0 ? null : (100 * part) / whole);
    return {
      label: san,
      values: numbers.map((number) => share(...counts(number))),
      describe: (index) => {
        const [part, whole] = counts(first + index);
        return `${percent(part, whole)} (${thousands(part)})`;
      },
    };
  };
  return (
    <Chart
      title="The share of each move over time"
      x={numbers.map((number) => number / periodsPerYear)}
      xText={periodsPerYear === 12 ? monthText : String}
      xSteps={periodsPerYear === 12 ? MONTH_STEPS : WHOLE_STEPS}
      yText={(share) => `${share}%`}
      ySteps={WHOLE_STEPS}
      series={byFrequency.filter((san, rank) => rank < CURVES || san === reply).map(curve)}
      height={140}
    />
  );
}

function periods({ rows }: Table<Point>): number {
  return new Set(rows.map((point) => point.period)).size;
}

export function Trend({ parameters, reply }: { parameters: Values; reply: string | undefined }) {
  const years = useRequest<Table<Point>>("explore/trend", parameters);
  const known = years.data?.rows.map((point) => Number(point.period)) ?? [];
  const isShort = known.length > 0 && (known.at(-1) ?? 0) - (known[0] ?? 0) + 1 < MIN_YEARS;
  const months = useRequest<Table<Point>>(isShort ? "explore/trend" : undefined, {
    ...parameters,
    by: "month",
  });
  // Some dates have no month, so months are shown only if they give more points than years do.
  const byMonth = years.data && months.data && periods(months.data) > periods(years.data);
  return (
    <section class="card" aria-label="Trend">
      <h2>Share by {byMonth ? "month" : "year"}</h2>
      <Awaited request={byMonth ? months : years}>
        {({ rows }) => <Shares points={rows} reply={reply} />}
      </Awaited>
    </section>
  );
}
