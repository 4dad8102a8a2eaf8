// Shows the form that filters games by player and colour, result, rating, dates and speed.

import type { ViewProps } from "../address";
import { filterFaults, RESULTS, SPEEDS } from "../filters";
import { Choice, EITHER_COLOR } from "./Choice";
import { PlayerField } from "./PlayerField";
import { Warnings } from "./States";

const RANGES = [
  { name: "min", label: "Both rated from", hint: "any" },
  { name: "max", label: "Rated up to", hint: "any" },
  { name: "from", label: "Played from", hint: "such as 1990" },
  { name: "to", label: "Played until", hint: "or 2020-06-30" },
];

export function FilterForm({ fields, change }: ViewProps) {
  const faults = filterFaults(fields);
  return (
    <div>
      <div class="filters">
        <PlayerField name={fields.player ?? ""} onInput={(player) => change({ player }, "typing")} />
        <Choice
          label="As"
          options={EITHER_COLOR}
          value={fields.color}
          onChange={(color) => change({ color })}
        />
        <Choice
          label="Result"
          options={RESULTS}
          value={fields.result}
          onChange={(result) => change({ result })}
        />
        <Choice label="Speed" options={SPEEDS} value={fields.speed} onChange={(speed) => change({ speed })} />
        {RANGES.map(({ name, label, hint }) => (
          <label key={name}>
            {label}
            <input
              value={fields[name] ?? ""}
              placeholder={hint}
              aria-invalid={faults.has(name)}
              onInput={(event) => change({ [name]: event.currentTarget.value }, "typing")}
            />
          </label>
        ))}
      </div>
      <Warnings texts={[...faults.values()]} />
    </div>
  );
}
