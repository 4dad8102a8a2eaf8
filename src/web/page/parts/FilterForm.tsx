// This module shows the form that filters games by player and colour, result, rating, dates and speed.

import { useId } from "preact/hooks";
import type { ViewProps } from "../address";
import type { Table } from "../answers";
import { filterWarnings, RESULTS, SPEEDS } from "../filters";
import { counted } from "../format";
import { TYPING_PAUSE_MS } from "../server";
import { useRequest } from "../useRequest";
import { Choice, EITHER_COLOR } from "./Choice";
import { Warnings } from "./States";

const RANGES = [
  { name: "min", label: "Both rated from", hint: "any" },
  { name: "max", label: "Rated up to", hint: "any" },
  { name: "from", label: "Played from", hint: "such as 1990" },
  { name: "to", label: "Played until", hint: "or 2020-06-30" },
];

export interface PlayerSummary {
  name: string;
  games: number;
}

interface PlayerFieldProps {
  label?: string;
  name: string;
  onInput: (name: string) => void;
}

/** Shows a field for a player's name, which suggests similar names from the corpus. */
export function PlayerField({ label = "Player", name, onInput }: PlayerFieldProps) {
  const list = useId();
  const path = name.trim().length < 2 ? undefined : "players";
  const similar = useRequest<Table<PlayerSummary>>(path, { name, limit: 12 }, { pauseMs: TYPING_PAUSE_MS });
  return (
    <label class="wide">
      {label}
      <input
        value={name}
        list={list}
        placeholder="Anyone"
        autocomplete="off"
        spellcheck={false}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
      <datalist id={list}>
        {similar.data?.rows.map((player) => (
          <option key={player.name} value={player.name} label={counted(player.games, "game")} />
        ))}
      </datalist>
    </label>
  );
}

export function FilterForm({ fields, change }: ViewProps) {
  const warnings = filterWarnings(fields);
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
              aria-invalid={warnings.has(name)}
              onInput={(event) => change({ [name]: event.currentTarget.value }, "typing")}
            />
          </label>
        ))}
      </div>
      <Warnings texts={[...warnings.values()]} />
    </div>
  );
}
