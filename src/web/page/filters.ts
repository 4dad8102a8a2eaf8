// The filters that the explorer and the search share, and the query that they stand for.

import type { Fields } from "./address";

export const FILTER_FIELDS = ["player", "color", "min", "max", "from", "to", "speed"] as const;

export function quoted(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

/** Whatever the text is, it stays one term. A comment in it ends at its line. */
export function enclosed(text: string): string {
  return text.includes("#") ? `(${text}\n)` : `(${text})`;
}

export function rating(text: string | undefined): number | undefined {
  return /^\s*\d{1,4}\s*$/.test(text ?? "") ? Number(text) : undefined;
}

/** The first and the last day of a year, a month or a day. */
export function days(text: string | undefined): [string, string] | undefined {
  const [, year, month, day] = text?.trim().match(/^(\d{4})(?:[-./](\d\d?)(?:[-./](\d\d?))?)?$/) ?? [];
  if (year === undefined) return undefined;
  const date = (inMonth: number, onDay: number) => new Date(Date.UTC(Number(year), inMonth - 1, onDay));
  const first = date(Number(month ?? 1), Number(day ?? 1));
  if (first.getUTCMonth() + 1 !== Number(month ?? 1)) return undefined;
  const last = day === undefined ? date(Number(month ?? 12) + 1, 0) : first;
  return [first.toISOString().slice(0, 10), last.toISOString().slice(0, 10)];
}

/** A field that is still being typed counts for nothing. */
export function filterTerms(fields: Fields): string[] {
  const terms: string[] = [];
  const player = fields.player?.trim();
  if (player) {
    const isSide = fields.color === "white" || fields.color === "black";
    terms.push(isSide ? `player(${quoted(player)}, ${fields.color})` : `player(${quoted(player)})`);
  }
  const [least, most] = [rating(fields.min), rating(fields.max)];
  if (least !== undefined) terms.push(`both_elo_ge(${least})`);
  if (most !== undefined) terms.push(`white_elo <= ${most} and black_elo <= ${most}`);
  const [first, last] = [days(fields.from)?.[0], days(fields.to)?.[1]];
  if (first || last) terms.push(`date_in("${first ?? "0001-01-01"}", "${last ?? "9999-12-31"}")`);
  const [, ofEvent, speed] = fields.speed?.match(/^(event-)?([a-z]+)$/) ?? [];
  if (speed) terms.push(ofEvent ? `event_kind(${speed})` : `tc_category(${speed})`);
  return terms;
}

/** With the free query of the field `where`. */
export function filterQuery(fields: Fields): string {
  const [terms, own] = [filterTerms(fields), fields.where?.trim()];
  if (!own) return terms.join(" and ");
  return terms.length === 0 ? own : [...terms, enclosed(own)].join(" and ");
}

export function filtersOf(fields: Fields): Fields {
  return Object.fromEntries(FILTER_FIELDS.map((name) => [name, fields[name]]));
}
