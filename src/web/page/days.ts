// Parses dates in the forms that people type into a filter.

/** The first and the last day of a year, a month or a day, as `2010-01-31`. */
export interface Days {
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
export function readDays(text: string): Days | undefined {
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
export function shortestText(day: string, end: keyof Days): string | undefined {
  return [day.slice(0, 4), day.slice(0, 7), day].find((text) => readDays(text)?.[end] === day);
}
