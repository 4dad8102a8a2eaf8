// This module shows a labelled list from which the user chooses one value.

/** An option consists of its value and the text that is shown for it. */
export type Option = readonly [string, string];

export const SIDES: Option[] = [
  ["white", "White"],
  ["black", "Black"],
];
export const EITHER_COLOR: Option[] = [["", "Either"], ...SIDES];

interface ChoiceProps {
  label: string;
  options: readonly Option[];
  value: string | undefined;
  onChange: (value: string) => void;
  /** If this is true, only a screen reader is told the label. */
  hidesLabel?: boolean;
  isDisabled?: boolean;
}

/** Returns `value` if it is one of the options, and otherwise the value of the first option. */
export function chosen(options: readonly Option[], value: string | undefined): string {
  return (options.find(([known]) => known === value) ?? options[0])?.[0] ?? "";
}

export function Choice({ label, options, value, onChange, hidesLabel, isDisabled }: ChoiceProps) {
  return (
    <label>
      {!hidesLabel && label}
      <select
        aria-label={label}
        disabled={isDisabled}
        value={chosen(options, value)}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}
