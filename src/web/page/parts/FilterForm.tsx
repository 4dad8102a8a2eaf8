// Player and colour, rating, dates and speed.

import type { ViewProps } from "../address";
import { days, rating } from "../filters";
import { Choice, EITHER_COLOR, type Option } from "./Choice";
import { PlayerField } from "./PlayerField";

/** Games over the board seldom have a time control, so there the name of the event has to tell. */
const SPEEDS: Option[] = [
  ["", "Any"],
  ["ultrabullet", "Ultrabullet"],
  ["bullet", "Bullet"],
  ["blitz", "Blitz"],
  ["rapid", "Rapid"],
  ["classical", "Classical"],
  ["correspondence", "Correspondence"],
  ["event-blitz", "Blitz, by event name"],
  ["event-rapid", "Rapid, by event name"],
  ["event-classical", "Classical, by event name"],
];

const RANGES = [
  { name: "min", label: "Both rated from", hint: "any", read: rating },
  { name: "max", label: "Rated up to", hint: "any", read: rating },
  { name: "from", label: "Played from", hint: "such as 1990", read: days },
  { name: "to", label: "Played until", hint: "or 2020-06-30", read: days },
];

export function FilterForm({ fields, change }: ViewProps) {
  return (
    <div class="filters">
      <PlayerField name={fields.player ?? ""} onInput={(player) => change({ player }, "typing")} />
      <Choice
        label="As"
        options={EITHER_COLOR}
        value={fields.color}
        onChange={(color) => change({ color })}
      />
      <Choice label="Speed" options={SPEEDS} value={fields.speed} onChange={(speed) => change({ speed })} />
      {RANGES.map(({ name, label, hint, read }) => (
        <label key={name}>
          {label}
          <input
            value={fields[name] ?? ""}
            placeholder={hint}
            aria-invalid={Boolean(fields[name]) && read(fields[name]) === undefined}
            onInput={(event) => change({ [name]: event.currentTarget.value }, "typing")}
          />
        </label>
      ))}
    </div>
  );
}
