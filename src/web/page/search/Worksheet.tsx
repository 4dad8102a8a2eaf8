// This module shows the form that turns the matches of a search into a worksheet to print.

import { thousands } from "../format";
import { Choice, type Option } from "../parts/Choice";
import { Downloads } from "../parts/Downloads";
import { useSessionState } from "../useSessionState";

/** Twelve diagrams fill one sheet of paper. */
const DEFAULT_FORM = { size: "12", pick: "", title: "", task: "", answer: "" };
const PICKS: Option[] = [
  ["", "The first in this order"],
  ["random", "Drawn at random"],
];
const ANSWERS: Option[] = [
  ["", "The whole idea"],
  ["1", "The first move"],
  ["3", "2 moves"],
  ["5", "3 moves"],
  ["9", "5 moves"],
  ["19", "10 moves"],
];

interface WorksheetProps {
  search: { query: string; sort: string };
  maxDiagrams: number;
}

export function Worksheet({ search, maxDiagrams }: WorksheetProps) {
  const [isOpen, setOpen] = useSessionState("fold worksheet", false);
  const [form, setForm] = useSessionState("worksheet", DEFAULT_FORM);
  const size = /^\s*\d+\s*$/.test(form.size) ? Number(form.size) : 0;
  const isSizeValid = size >= 1 && size <= maxDiagrams;
  const values = () => ({
    ...search,
    ...(form.pick ? { sample: size, seed: Math.floor(Math.random() * 2 ** 32) } : { limit: size }),
    title: form.title.trim(),
    task: form.task.trim(),
    answer_plies: form.answer,
  });
  const field = (name: "size" | "title" | "task", label: string, hint?: string) => (
    <label>
      {label}
      <input
        value={form[name]}
        placeholder={hint}
        aria-invalid={name === "size" && !isSizeValid}
        onInput={(event) => setForm({ ...form, [name]: event.currentTarget.value })}
      />
    </label>
  );
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Make a worksheet</summary>
      <div class="worksheet">
        {field("title", "Title", "The themes and players")}
        {field("task", "Task", "Such as: Find the win")}
        {field("size", "Diagrams")}
        <Choice
          label="Games"
          options={PICKS}
          value={form.pick}
          onChange={(pick) => setForm({ ...form, pick })}
        />
        <Choice
          label="Answers"
          options={ANSWERS}
          value={form.answer}
          onChange={(answer) => setForm({ ...form, answer })}
        />
      </div>
      {isSizeValid ? (
        <Downloads
          subject={JSON.stringify([search, form])}
          files={[{ label: "Worksheet", path: "download/worksheet.html", values }]}
        />
      ) : (
        <p class="warning">A worksheet has from 1 to {thousands(maxDiagrams)} diagrams.</p>
      )}
    </details>
  );
}
