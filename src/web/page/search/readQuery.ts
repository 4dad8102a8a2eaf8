// This module reads the text of a query into the forms. Writing those forms gives a query with the same meaning.

import { makeBoardFen, makePiece } from "chessops/fen";
import { COLORS } from "chessops/types";
import type { Fields } from "../address";
import type { Predicate } from "../answers";
import { namesColor, takeFilters } from "../filters";
import { boardOf } from "../parts/Diagram";
import {
  argumentsOf,
  callOf,
  conjuncts,
  normalized,
  splitComments,
  take,
  takeOneOf,
  unquoted,
} from "../terms";
import {
  COUNTED_ROLES,
  countOptions,
  DURATIONS,
  isTurnOfThemes,
  PAWN_BALANCES,
  SIDES,
  TOPICS,
  themeParts,
  themeTerm,
} from "./forms";

/** Each list of checkboxes has a map from normalized query terms to the items that they stand for. */
type Catalogue = Record<keyof typeof TOPICS, Map<string, string>>;

const FITS = new Map([
  ["subfen", undefined],
  ["position", "exact"],
  ["pawnstructure", "pawns"],
]);

function itemsByTerm(predicates: Predicate[], topics: string[], player: string | undefined) {
  const items = new Map<string, string>();
  for (const { name, signature, topic, is_theme, takes_a_side } of predicates) {
    if (!is_theme || !topics.includes(topic)) continue;
    const defaultSide = signature.match(/\(side = (\w+)/)?.[1] ?? "any";
    items.set(normalized(name), takes_a_side ? `${name}(${defaultSide})` : name);
    for (const [side] of takes_a_side ? SIDES : []) {
      const term = normalized(themeTerm(`${name}(${side})`, player));
      if (!items.has(term)) items.set(term, `${name}(${side})`);
    }
  }
  return items;
}

/** Removes the themes from `terms`. Each theme is taken only once, as it has one checkbox. */
function takeThemes(terms: string[], read: (term: string) => string | undefined): string | undefined {
  const items: string[] = [];
  const readNew = (term: string) => {
    const item = read(term);
    const isTicked = items.some((ticked) => themeParts(ticked).name === themeParts(item ?? "").name);
    return isTicked ? undefined : item;
  };
  for (let item = take(terms, readNew); item; item = take(terms, readNew)) items.push(item);
  return items.join(" ") || undefined;
}

function readBoard(term: string): Fields | undefined {
  const call = callOf(term);
  if (!call || !FITS.has(call.name) || call.arguments.length !== 1) return undefined;
  const [fen, fit] = [unquoted(call.arguments[0] ?? ""), FITS.get(call.name)];
  const board = boardOf(fen ?? "");
  if (!board || makeBoardFen(board) !== fen) return undefined;
  const canBeShown = fit === "pawns" ? board.occupied.equals(board.pawn) : board.occupied.nonEmpty();
  return canBeShown ? { board: fen, fit } : undefined;
}

function readEmptySquares(term: string): string | undefined {
  return normalized(term).match(/^none \( occupied & "([a-h][1-8](?: [a-h][1-8])*)" \)$/)?.[1];
}

/** Reads a call of `material_count`, if each of its comparisons is an option of a different control. */
function readMaterial(term: string): string | undefined {
  const [text] = argumentsOf(term, "material_count", 1) ?? [];
  const comparisons = unquoted(text ?? "")
    ?.replaceAll(" ", "")
    .split(",");
  if (!comparisons) return undefined;
  const ofPieces = COLORS.flatMap((color) =>
    COUNTED_ROLES.map((role) =>
      countOptions(role).flatMap(([count]) => (count ? makePiece({ color, role }) + count : [])),
    ),
  );
  const controls = [...ofPieces, PAWN_BALANCES.flatMap(([balance]) => balance || [])];
  const used = new Set(comparisons.map((asked) => controls.findIndex((options) => options.includes(asked))));
  return used.size === comparisons.length && !used.has(-1) ? comparisons.join(" ") : undefined;
}

function takePieces(terms: string[], catalogue: Catalogue): Fields {
  return {
    ...take(terms, readBoard),
    empty: take(terms, readEmptySquares),
    material: take(terms, readMaterial),
    structures: takeThemes(terms, (term) => catalogue.structures.get(normalized(term))),
  };
}

function readHeld(term: string, catalogue: Catalogue): Fields | undefined {
  const [inner, held] = argumentsOf(term, "Held", 2) ?? [];
  if (!inner || !held || !DURATIONS.some(([plies]) => plies === held)) return undefined;
  const terms = conjuncts(inner);
  const pieces = takePieces(terms, catalogue);
  return terms.length === 0 ? { ...pieces, held } : undefined;
}

function takePosition(terms: string[], themes: Fields, catalogue: Catalogue): Fields {
  const pieces = take(terms, (term) => readHeld(term, catalogue)) ?? takePieces(terms, catalogue);
  if (isTurnOfThemes({ ...themes, ...pieces })) return pieces;
  return { ...pieces, turn: takeOneOf(terms, [...COLORS], (color) => `to_move(${color})`) };
}

function hasAny(fields: Fields): boolean {
  return Object.values(fields).some(Boolean);
}

function textOf(terms: string[]): string | undefined {
  return terms.join(" and ") || undefined;
}

/** Reads a position that stands in an `Ever` of its own. */
function readApart(term: string, themes: Fields, catalogue: Catalogue): Fields | undefined {
  const terms = conjuncts(argumentsOf(term, "Ever", 1)?.[0] ?? "");
  const position = takePosition(terms, themes, catalogue);
  return hasAny(position) ? { ...position, typed: textOf(terms), apart: "1" } : undefined;
}

/** Reads the terms about themes and positions. Those that no form can show go into `typed` and `outside`. */
function readChess(given: string[], catalogue: Catalogue, isMirrored: boolean): Fields {
  const terms = [...given];
  const atOneMove = takeThemes(terms, (term) => catalogue.themes.get(normalized(term)));
  const inEver = (term: string) => catalogue.themes.get(normalized(argumentsOf(term, "Ever", 1)?.[0] ?? ""));
  const themes = atOneMove ? { themes: atOneMove, together: "1" } : { themes: takeThemes(terms, inEver) };
  const position = takePosition(terms, themes, catalogue);
  // No field holds terms that are inside the `FlipColor` but outside the `Ever`.
  const mayBeApart = !atOneMove && !hasAny(position) && (!isMirrored || terms.length === 1);
  const apart = mayBeApart ? take(terms, (term) => readApart(term, themes, catalogue)) : undefined;
  if (apart) return { ...themes, ...apart, outside: textOf(terms) };
  return { ...themes, ...position, typed: textOf(terms) };
}

function catalogueOf(predicates: Predicate[], player: string | undefined): Catalogue {
  return {
    themes: itemsByTerm(predicates, TOPICS.themes, player),
    structures: itemsByTerm(predicates, TOPICS.structures, player),
  };
}

/**
 * Reads a query that has a `FlipColor`, whose own terms are `inner`. The filters that name a colour are read from
 * `inner`, and the other filters from `outer`.
 */
function readMirrored(inner: string[], outer: string[], predicates: Predicate[]): Fields {
  const isNeutral = (term: string) => !namesColor(term);
  const candidates = [...inner.filter(namesColor), ...outer.filter(isNeutral)];
  const filters = takeFilters(candidates);
  const inside = [...inner.filter(isNeutral), ...candidates.filter(namesColor)];
  const outside = [...candidates.filter(isNeutral), ...outer.filter(namesColor)];
  const chess = readChess(inside, catalogueOf(predicates, filters.player), true);
  return { ...filters, ...chess, mirror: "1", outside: textOf(outside) };
}

export function readQuery(text: string, predicates: Predicate[]): Fields {
  const { code, comments } = splitComments(text);
  const remarks = { comments: comments.join("\n") || undefined };
  const terms = conjuncts(code);
  const filters = takeFilters(terms);
  const plain = readChess(terms, catalogueOf(predicates, filters.player), false);
  const flip = terms.find((term) => argumentsOf(term, "FlipColor", 1));
  if (!flip || hasAny({ ...plain, typed: undefined })) return { ...remarks, ...filters, ...plain };
  const outer = conjuncts(code);
  outer.splice(outer.indexOf(flip), 1);
  return {
    ...remarks,
    ...readMirrored(conjuncts(argumentsOf(flip, "FlipColor", 1)?.[0] ?? ""), outer, predicates),
  };
}
