// This module converts the filters that the explorer and the search share into query terms, and reads such terms back
// into fields.

import type { Fields } from "./address";
import type { Option } from "./parts/Choice";
import { argumentsOf, callOf, enclosed, normalized, quoted, take, takeOneOf, unquoted } from "./terms";

export const FILTER_FIELDS = ["player", "color", "result", "min", "max", "from", "to", "speed"] as const;

/** Games over the board seldom have a time control, so the speed filter can also go by the event's name. */
export const SPEEDS: Option[] = [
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
export const RESULTS: Option[] = [
  ["", "Any"],
  ["W", "White wins"],
  ["D", "Draw"],
  ["B", "Black wins"],
  ["decisive", "Not a draw"],
  ["won", "The player wins"],
  ["lost", "The player loses"],
];
/** These days stand for the open end of a range of dates. */
const [FIRST_DAY, LAST_DAY] = ["0001-01-01", "9999-12-31"];

/** A year, a month or a day is given by its first and its last day, in the form `2010-01-31`. */
interface Days {
  first: string;
  last: string;
}

function daysOf(year: number, month?: number, day?: number): Days | undefined {
  const date = (inMonth: number, onDay: number) => {
    const made = new Date(0);
    made.setUTCFullYear(year, inMonth - 1, onDay);
    return made;
  };
  const first = date(month ?? 1, day ?? 1);
  if (first.getUTCMonth() + 1 !== (month ?? 1) || first.getUTCDate() !== (day ?? 1)) return undefined;
  const last = day === undefined ? date((month ?? 12) + 1, 0) : first;
  return { first: first.toISOString().slice(0, 10), last: last.toISOString().slice(0, 10) };
}

/**
 * Reads `2010`, `2010-01`, `2010.01.31`, `2010.??.??`, `01.2010` and `31.01.2010`. With slashes or hyphens,
 * the day or the month may come first, so such a date is read only if it can mean just one day.
 */
function readDays(text: string): Days | undefined {
  const known = text.trim().replace(/([-./]\?\?)+$/, "");
  if (/^\d{4}([-./]\d\d?){0,2}$/.test(known)) {
    const [year = 0, month, day] = known.split(/[-./]/).map(Number);
    return daysOf(year, month, day);
  }
  if (!/^(\d\d?[-./] ?){1,2}\d{4}$/.test(known)) return undefined;
  const [year = 0, second, first] = known.split(/[-./]/).map(Number).reverse();
  const dayFirst = daysOf(year, second, first);
  if (first === undefined || first === second || known.includes(".")) return dayFirst;
  const monthFirst = daysOf(year, first, second);
  return dayFirst && monthFirst ? undefined : (dayFirst ?? monthFirst);
}

/** Returns the shortest text whose first or last day is this one: `1990` for the first day 1990-01-01. */
function shortestText(day: string, end: keyof Days): string | undefined {
  return [day.slice(0, 4), day.slice(0, 7), day].find((text) => readDays(text)?.[end] === day);
}

function valuesOf(options: Option[]): string[] {
  return options.map(([value]) => value).filter((value) => value !== "");
}

function isSide(color: string | undefined): boolean {
  return color === "white" || color === "black";
}

/** Reads a lower limit on ratings, such as `2600`, `2,600` and `2600+`. */
function readMinRating(text: string): number | undefined {
  return readMaxRating(text.replace(/\+\s*$/, ""));
}

function readMaxRating(text: string): number | undefined {
  const digits = text.trim().replace(/^(\d)[,.' ](\d{3})$/, "$1$2");
  return /^\d{1,4}$/.test(digits) ? Number(digits) : undefined;
}

export function playerTerm(player: string | undefined, color?: string): string | undefined {
  const name = player?.trim();
  if (!name) return undefined;
  return isSide(color) ? `player(${quoted(name)}, ${color})` : `player(${quoted(name)})`;
}

function resultTerm(result: string | undefined, player: string | undefined): string | undefined {
  if (result === undefined || !valuesOf(RESULTS).includes(result)) return undefined;
  if (result !== "won" && result !== "lost") return `result(${result})`;
  const asWhite = playerTerm(player, "white");
  return asWhite && `FlipColor(${asWhite} and result(${result === "won" ? "W" : "B"}))`;
}

function speedTerm(speed: string | undefined): string | undefined {
  if (speed === undefined || !valuesOf(SPEEDS).includes(speed)) return undefined;
  return speed.startsWith("event-") ? `event_kind(${speed.replace("event-", "")})` : `tc_category(${speed})`;
}

/** Returns the terms of all filters but the player's. A field that cannot be read gives a warning and no term. */
export function gameTerms(fields: Fields): string[] {
  const [min, max] = [readMinRating(fields.min ?? ""), readMaxRating(fields.max ?? "")];
  const [first, last] = [readDays(fields.from ?? "")?.first, readDays(fields.to ?? "")?.last];
  const terms = [
    resultTerm(fields.result, fields.player),
    min !== undefined && `both_elo_ge(${min})`,
    max !== undefined && `white_elo <= ${max} and black_elo <= ${max}`,
    (first || last) && `date_in("${first ?? FIRST_DAY}", "${last ?? LAST_DAY}")`,
    speedTerm(fields.speed),
  ];
  return terms.flatMap((term) => term || []);
}

export function filterTerms(fields: Fields): string[] {
  const player = playerTerm(fields.player, fields.color);
  return player ? [player, ...gameTerms(fields)] : gameTerms(fields);
}

/** Joins terms with a query that the user has typed. */
export function joined(terms: string[], typed: string | undefined): string {
  const own = typed?.trim();
  if (!own) return terms.join(" and ");
  return terms.length === 0 ? own : [...terms, enclosed(own)].join(" and ");
}

/** Returns, for each field that is filled in but filters nothing, a warning that says why. */
export function filterWarnings(fields: Fields): Map<string, string> {
  const warnings = new Map<string, string>();
  const check = (name: string, read: (text: string) => unknown, advice: string) => {
    const text = fields[name]?.trim();
    if (text && read(text) === undefined) warnings.set(name, `“${text}” is not used. ${advice}`);
  };
  if (isSide(fields.color) && !playerTerm(fields.player)) {
    warnings.set("color", "“As” filters no games until you name a player.");
  }
  if (valuesOf(RESULTS).includes(fields.result ?? "") && !resultTerm(fields.result, fields.player)) {
    warnings.set("result", "This result filters no games until you name a player.");
  }
  check("min", readMinRating, "Write a rating such as 2600.");
  check("max", readMaxRating, "Write a rating such as 2600.");
  check("from", readDays, "Write a date such as 2010, 2010-01-31 or 31.01.2010.");
  check("to", readDays, "Write a date such as 2010, 2010-01-31 or 31.01.2010.");
  return warnings;
}

export function filtersOf(fields: Fields): Fields {
  return Object.fromEntries(FILTER_FIELDS.map((name) => [name, fields[name]]));
}

function readPlayer(term: string): Fields | undefined {
  const call = callOf(term);
  if (call?.name !== "player" || call.arguments.length > 2) return undefined;
  const [player, color] = call.arguments.map(unquoted);
  if (!player?.trim()) return undefined;
  if (call.arguments.length === 1) return { player };
  return isSide(color) ? { player, color } : undefined;
}

/** Tells whether a term of the filters names a colour, so that exchanging the colours changes it. */
export function namesColor(term: string): boolean {
  return readPlayer(term)?.color !== undefined || /^result \( [wb] \)$/.test(normalized(term));
}

function readDates(term: string): Fields | undefined {
  const [first, last] = argumentsOf(term, "date_in", 2)?.map(unquoted) ?? [];
  if (first === undefined || last === undefined) return undefined;
  const [from, to] = [shortestText(first, "first"), shortestText(last, "last")];
  if (from === undefined || to === undefined) return undefined;
  if (last === LAST_DAY) return { from };
  return first === FIRST_DAY ? { to } : { from, to };
}

/** Removes the upper rating limit from `terms`, and returns it. It consists of two terms, and needs both. */
function takeMaxRating(terms: string[]): string | undefined {
  const limitOf = (term: string, side: string) =>
    normalized(term).match(new RegExp(`^${side}elo < = (\\d{1,4})$`))?.[1];
  const ofBlack = terms.map((term) => limitOf(term, "black"));
  const max = take(terms, (term) => {
    const limit = limitOf(term, "white");
    return ofBlack.includes(limit) ? limit : undefined;
  });
  if (max !== undefined) takeOneOf(terms, [max], (limit) => `black_elo <= ${limit}`);
  return max;
}

/** Removes from `terms` those that the filters can show, and returns them as fields. */
export function takeFilters(terms: string[]): Fields {
  const person = take(terms, readPlayer);
  return {
    ...person,
    ...take(terms, readDates),
    result: takeOneOf(terms, valuesOf(RESULTS), (result) => resultTerm(result, person?.player)),
    min: take(terms, (term) => argumentsOf(term, "both_elo_ge", 1)?.[0]?.match(/^\d{1,4}$/)?.[0]),
    max: takeMaxRating(terms),
    speed: takeOneOf(terms, valuesOf(SPEEDS), speedTerm),
  };
}
