// The built-in themes, to tick.

import { useEffect, useState } from "preact/hooks";
import type { ViewProps } from "../address";
import { Choice, type Option } from "../parts/Choice";
import { type Predicate, predicates } from "../server";
import { spoken } from "../words";
import { listOf } from "./writing";

/** A structure stands on the board for a while. Any other theme happens at a move. */
const TOPICS = {
  themes: ["Tactical motifs", "Mates", "Ideas", "Exact themes"],
  structures: ["Structures", "Endings"],
};
const SIDES: Option[] = [
  ["any", "either side"],
  ["white", "White"],
  ["black", "Black"],
];

export function Themes({ fields, change, field }: ViewProps & { field: keyof typeof TOPICS }) {
  const [known, setKnown] = useState<Predicate[]>([]);
  useEffect(() => {
    predicates.then(setKnown);
  }, []);
  const ticked = listOf(fields[field]);

  const entry = ({ name, meaning, takes_a_side }: Predicate) => {
    const call = ticked.find((item) => item.split("(")[0] === name);
    const tick = (side: string) => {
      const now = takes_a_side ? `${name}(${side})` : name;
      change({
        [field]: (call ? ticked.map((item) => (item === call ? now : item)) : [...ticked, now]).join(" "),
      });
    };
    const untick = () => change({ [field]: ticked.filter((item) => item !== call).join(" ") });
    return (
      <div key={name}>
        <label class="tick" title={meaning.replaceAll("`", "")}>
          <input
            type="checkbox"
            checked={call !== undefined}
            onChange={() => (call ? untick() : tick("any"))}
          />
          {spoken(name)}
        </label>
        {call && takes_a_side && (
          <Choice
            isBare
            label={`Side of ${spoken(name)}`}
            options={SIDES}
            value={call.split(/[()]/)[1]}
            onChange={tick}
          />
        )}
      </div>
    );
  };
  return (
    <>
      {field === "themes" && (
        <label class="tick">
          <input
            type="checkbox"
            checked={Boolean(fields.together)}
            onChange={(event) => change({ together: event.currentTarget.checked ? 1 : undefined })}
          />
          All at one move, not just in one game
        </label>
      )}
      {TOPICS[field].map((topic) => (
        <fieldset key={topic} class="themes">
          <legend>{topic}</legend>
          {known.filter((predicate) => predicate.is_theme && predicate.topic === topic).map(entry)}
        </fieldset>
      ))}
    </>
  );
}
