// This module formats numbers and names for display.

import type { Evaluated } from "./answers";

/** The server gives this evaluation, in centipawns, to a position that is mate. */
const MATED_CP = 100_000;

export function thousands(number: number): string {
  return number.toLocaleString("en");
}

export function counted(number: number, noun: string): string {
  return `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** Formats a share as a percentage. A small share gets a decimal, and never shows as zero. */
export function percent(part: number, whole: number): string {
  const share = whole === 0 ? 0 : (100 * part) / whole;
  if (share > 0 && share < 0.05) return "<0.1%";
  return `${share.toFixed(share > 0 && share < 9.95 ? 1 : 0)}%`;
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Writes the name of a column as a heading: `mean_elo` is "Mean Elo". */
export function headingOf(name: string): string {
  return capitalized(name.replaceAll("_", " ").replace(/ elo$/, " Elo"));
}

export function resultText(result: string): string {
  return result.replaceAll("1/2", "½").replace("-", "–");
}

export function clockText(seconds: number): string {
  const whole = Math.floor(seconds);
  const twoDigits = (number: number) => String(number).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours > 0 ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(whole % 60)}`;
}

/** Converts `2020` or `2020-07` to a point on an axis of years. */
export function yearOf(period: string): number {
  const [year, month = "1"] = period.split("-");
  return Number(year) + (Number(month) - 1) / 12;
}

export function monthText(year: number): string {
  const months = Math.round(12 * year);
  return `${Math.floor(months / 12)}-${String((months % 12) + 1).padStart(2, "0")}`;
}

export function signed(value: number): string {
  return value.toLocaleString("en", { signDisplay: "exceptZero", maximumFractionDigits: 2 });
}

export function evaluationText({ eval_cp, eval_mate }: Evaluated): string {
  if (eval_mate === 0 || Math.abs(eval_cp ?? 0) === MATED_CP) return "Checkmate";
  if (eval_mate !== null) return `${eval_mate > 0 ? "White" : "Black"} mates in ${Math.abs(eval_mate)}`;
  return eval_cp === null ? "" : signed(eval_cp / 100);
}
