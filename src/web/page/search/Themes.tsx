// This module lists the built-in themes as checkboxes for the search.

import type { ViewProps } from "../address";
import type { Predicate, Predicates } from "../answers";
import { Choice } from "../parts/Choice";
import { Awaited } from "../parts/States";
import { useRequest } from "../useRequest";
import { commonSide, listOf, SIDES, TOPICS, themeParts } from "./forms";

export function Themes({ fields, change, field }: ViewProps & { field: keyof typeof TOPICS }) {
  const known = useRequest<Predicates>("predicates");
  const ticked = listOf(fields[field]);

  const entry = ({ name, title, meaning, takes_a_side }: Predicate) => {
    const item = ticked.find((other) => themeParts(other).name === name);
    const side = item && themeParts(item).side;
    const tick = (newSide: string) => {
      const now = takes_a_side ? `${name}(${newSide})` : name;
      const items = item ? ticked.map((other) => (other === item ? now : other)) : [...ticked, now];
      change({ [field]: items.join(" ") });
    };
    const untick = () => change({ [field]: ticked.filter((other) => other !== item).join(" ") });
    const lacksPlayer = (side === "player" || side === "opponent") && !fields.player?.trim();
    return (
      <div key={name}>
        <label class="tick" title={meaning.replaceAll("`", "")}>
          <input
            type="checkbox"
            checked={item !== undefined}
            onChange={() => (item ? untick() : tick(field === "themes" ? commonSide(fields) : "any"))}
          />
          {title}
        </label>
        {side && (
          <Choice hidesLabel label={`Side of ${title}`} options={SIDES} value={side} onChange={tick} />
        )}
        {lacksPlayer && <p class="warning">Either side counts until you name a player below.</p>}
      </div>
    );
  };
  const topic = (name: string, predicates: Predicate[]) => (
    <fieldset key={name} class="themes">
      <legend>{name}</legend>
      {predicates.filter((predicate) => predicate.is_theme && predicate.topic === name).map(entry)}
    </fieldset>
  );
  return (
    <>
      {field === "themes" && (
        <label class="tick">
          <input
            type="checkbox"
            checked={Boolean(fields.together)}
            onChange={(event) => change({ together: event.currentTarget.checked ? 1 : undefined })}
          />
          All at one move, with the pieces and the material
        </label>
      )}
      <p class="note">Once you tick one, you can choose its side.</p>
      <Awaited request={known}>
        {({ predicates }) => <div class="stack">{TOPICS[field].map((name) => topic(name, predicates))}</div>}
      </Awaited>
    </>
  );
}
