// This module plots a column of numbers from a SQL result against the first column. The chart is a curve if the first
// column has rising numbers, and otherwise it has bars.

import type { ViewProps } from "../address";
import type { Table } from "../answers";
import { Chart, WHOLE_STEPS } from "../parts/Chart";
import { Choice, chosen, type Option } from "../parts/Choice";

const MAX_LABEL_LENGTH = 20;

export function RowChart({ table: { columns, rows }, fields, change }: ViewProps & { table: Table }) {
  const [first, ...others] = columns;
  const measures = others.filter((column) => column.is_number).map(({ name }): Option => [name, name]);
  // A list of games gets no chart, as its ids are not a meaningful axis.
  if (!first || first.name === "game_id" || rows.length < 2 || measures.length === 0) return null;

  const measure = chosen(measures, fields.chart);
  const keys = rows.map((row) => row[first.name]);
  const numbers = keys.filter((key) => typeof key === "number");
  const isCurve =
    numbers.length === rows.length && numbers.every((key, at) => key > (numbers[at - 1] ?? -Infinity));
  const values = rows.map((row) => (row[measure] === null ? null : Number(row[measure])));
  const common = { title: `${measure} by ${first.name}`, series: [{ label: measure, values }], height: 240 };
  return (
    <section class="card" aria-label="Chart">
      <div class="row">
        <Choice
          hidesLabel
          label="Chart of"
          options={measures}
          value={measure}
          onChange={(chart) => change({ chart })}
        />
        <span class="note">by {first.name}</span>
      </div>
      {isCurve ? (
        <Chart {...common} x={numbers} />
      ) : (
        <Chart
          {...common}
          shape="bars"
          x={[...rows.keys()]}
          xSteps={WHOLE_STEPS}
          xText={(at) => String(keys[at] ?? "").slice(0, MAX_LABEL_LENGTH)}
        />
      )}
    </section>
  );
}
