// This module shows a form whose texts enter the address only when it is submitted. It ends with a filter on the games.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Fields, ViewProps } from "../address";
import { PlayerField } from "../parts/FilterForm";
import { NameWarnings, QueryField } from "../parts/QueryField";

export interface FormInput {
  /** This is the name of the field in the address. */
  name: string;
  label: string;
  hint?: string;
  kind?: "query" | "player";
  isWide?: boolean;
}

interface QuestionFormProps extends ViewProps {
  inputs: FormInput[];
  /** This is the text of the button. */
  action: string;
  /** These controls stand before the filter, and act at once. */
  children?: ComponentChildren;
}

const FILTER: FormInput = {
  name: "where",
  label: "Only these games",
  hint: "Only some games, such as: year >= 2020",
  kind: "query",
};

export function QuestionForm({ fields, change, inputs, action, children }: QuestionFormProps) {
  const submitted: Fields = Object.fromEntries([...inputs, FILTER].map(({ name }) => [name, fields[name]]));
  const [draft, setDraft] = useState(submitted);
  useLayoutEffect(() => setDraft(submitted), [JSON.stringify(submitted)]);
  const submit = (event?: Event) => {
    event?.preventDefault();
    change(draft);
  };
  const field = ({ name, label, hint = "", kind, isWide }: FormInput) => {
    const text = draft[name] ?? "";
    const set = (typed: string) => setDraft((earlier) => ({ ...earlier, [name]: typed }));
    if (kind === "player") return <PlayerField key={name} label={label} name={text} onInput={set} />;
    if (kind === "query")
      return <QueryField key={name} label={label} hint={hint} text={text} onChange={set} onSubmit={submit} />;
    return (
      <label key={name} class={isWide ? "wide" : undefined}>
        {label}
        <input value={text} placeholder={hint} onInput={(event) => set(event.currentTarget.value)} />
      </label>
    );
  };
  return (
    <>
      <form class="card row" onSubmit={submit}>
        {inputs.map(field)}
        {children}
        {field(FILTER)}
        <button type="submit" class="primary">
          {action}
        </button>
      </form>
      <NameWarnings query={fields.where} />
    </>
  );
}
