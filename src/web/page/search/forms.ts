// This module defines the state of the search's forms, and builds the query that it stands for.
//
// The address holds either the fields of the forms or the field `query`, whichever was changed last. The other is
// always worked out from it, here or in readQuery.ts, so the two cannot disagree. Beside `query`, the address keeps
// only the choices that have no effect yet.

import { makeBoardFen } from "chessops/fen";
import type { Role } from "chessops/types";
import type { Fields, Values } from "../address";
import { FILTER_FIELDS, filterTerms, namesColor, playerTerm } from "../filters";
import type { Option } from "../parts/Choice";
import { boardOf } from "../parts/Diagram";
import { conjuncts } from "../terms";

export const FORM_FIELDS = [
  ...["board", "fit", "empty", "material", "structures", "held", "turn", "themes", "together", "mirror"],
  // These fields hold the terms of the query that no form can show. `typed` is tested on the board's position.
  // `outside` stays outside the `FlipColor` of `mirror`, and outside the `Ever` that `apart` puts around the position.
  ...["typed", "outside", "apart", "comments"],
  ...FILTER_FIELDS,
];

/** These are the topics of the two lists of checkboxes. A structure lasts a while, and any other theme is one move. */
export const TOPICS = {
  themes: ["Tactical motifs", "Mates", "Ideas", "Exact themes"],
  structures: ["Structures", "Endings"],
};
export const SIDES: Option[] = [
  ["any", "by either side"],
  ["white", "by White"],
  ["black", "by Black"],
  ["winner", "by the winner"],
  ["loser", "by the loser"],
  ["player", "by the player"],
  ["opponent", "by the opponent"],
];
export const DURATIONS: Option[] = [
  ["", "Any time"],
  ["4", "2 moves"],
  ["10", "5 moves"],
  ["20", "10 moves"],
];
export const COUNTED_ROLES: Role[] = ["queen", "rook", "bishop", "knight", "pawn"];
export const PAWN_BALANCES: Option[] = [
  ["", "Any"],
  ["P=p", "Equal"],
  ["P>p", "White has more"],
  ["P<p", "Black has more"],
];

/** Returns the options for the number of one kind of piece. Each value is a comparison without the piece's letter. */
export function countOptions(role: Role): Option[] {
  const most = role === "pawn" ? 8 : 2;
  const exact = Array.from({ length: most + 1 }, (_, count): Option => [`=${count}`, `${count}`]);
  const ranges = role === "pawn" ? ["<=2", "<=4", ">=1", ">=5"] : [">=1"];
  const shown = (range: string): Option => [range, range.replace("<=", "≤").replace(">=", "≥")];
  return [["", "any"], ...exact, ...ranges.map(shown)];
}

/** Splits a field that is a list: of squares, of counts such as `Q=0`, or of themes such as `fork(white)`. */
export function listOf(text: string | undefined): string[] {
  return text?.split(" ").filter((item) => item !== "") ?? [];
}

export function themeParts(item: string): { name: string; side?: string } {
  const [name = "", side] = item.split(/[()]/);
  return { name, side };
}

/** Returns the term for a ticked theme. Until a player is named, "player" and "opponent" mean either side. */
export function themeTerm(item: string, player: string | undefined): string {
  const { name, side } = themeParts(item);
  const ifWhitePlays = (condition: string | undefined) =>
    condition ? `FlipColor(${name}(white) and ${condition})` : `${name}(any)`;
  switch (side) {
    case "winner":
      return ifWhitePlays("result(W)");
    case "loser":
      return ifWhitePlays("result(B)");
    case "player":
      return ifWhitePlays(playerTerm(player, "white"));
    case "opponent":
      return ifWhitePlays(playerTerm(player, "black"));
    default:
      return item;
  }
}

/** Returns the terms that describe what stands on the board. */
export function positionTerms(forms: Fields): string[] {
  const board = boardOf(forms.board ?? "");
  const terms: string[] = [];
  if (board && forms.fit === "pawns") {
    const pawns = board.clone();
    for (const square of board.occupied.diff(board.pawn)) pawns.take(square);
    terms.push(`pawn_structure("${makeBoardFen(pawns)}")`);
  } else if (board?.occupied.nonEmpty()) {
    terms.push(`${forms.fit === "exact" ? "position" : "subfen"}("${makeBoardFen(board)}")`);
  }
  if (forms.empty) terms.push(`none(occupied & "${forms.empty}")`);
  if (forms.material) terms.push(`material_count("${listOf(forms.material).join(",")}")`);
  return [...terms, ...listOf(forms.structures).map((item) => themeTerm(item, forms.player))];
}

/**
 * Tells whether "To move" chooses the side of the themes. With a theme, "White to move" means that White plays it, as
 * under a diagram. It means the side to move only if the board or a structure gives a position that may come at
 * another move.
 */
export function isTurnOfThemes(forms: Fields): boolean {
  const hasPosition = Boolean(forms.board || forms.structures);
  return Boolean(forms.themes) && (!hasPosition || Boolean(forms.together));
}

/** Returns the side that all ticked themes have, or `any` if they differ. */
export function commonSide(forms: Fields): string {
  const sides = new Set(listOf(forms.themes).map((item) => themeParts(item).side ?? "any"));
  const [first = "any"] = sides;
  return sides.size === 1 ? first : "any";
}

/**
 * Returns what "To move" shows where it belongs to the themes. It returns `undefined` if the themes have sides that it
 * cannot show, such as the winner's, or different ones. It must then leave them alone.
 */
export function turnOfThemes(forms: Fields): string | undefined {
  const sides = new Set(listOf(forms.themes).flatMap((item) => themeParts(item).side ?? []));
  const [side] = sides;
  return sides.size === 1 && ["any", "white", "black"].includes(side ?? "") ? side : undefined;
}

/** Tells whether a side to move was chosen that the ticked themes do not have. It counts again once they are gone. */
function isTurnUnused(forms: Fields): boolean {
  return Boolean(forms.turn) && isTurnOfThemes(forms) && turnOfThemes(forms) !== forms.turn;
}

/** Tells whether the same themes are ticked before and after a change, but with other sides. */
function isChangeOfSide(before: Fields, after: Fields): boolean {
  const names = (forms: Fields) => listOf(forms.themes).map((item) => themeParts(item).name);
  return before.themes !== after.themes && names(before).join() === names(after).join();
}

/**
 * Keeps "To move" and the sides of the themes in step, where it belongs to them. The field `turn` keeps its value, so
 * that it is the side to move again when the last theme is unticked.
 */
function withTurnOfThemes(before: Fields, after: Fields, isTurnChosen: boolean): Fields {
  const side = turnOfThemes(after);
  if (isChangeOfSide(before, after)) {
    const follows = turnOfThemes(before) === before.turn || side === "any";
    if (!before.turn || !follows) return after;
    return { ...after, turn: side === "any" ? undefined : side };
  }
  const takesTurn = side === "any" || (isTurnChosen && side !== undefined);
  if (!takesTurn) return after;
  const withTurn = (item: string) => {
    const theme = themeParts(item);
    return theme.side === undefined ? item : `${theme.name}(${after.turn ?? "any"})`;
  };
  return { ...after, themes: listOf(after.themes).map(withTurn).join(" ") };
}

/** Returns the forms after a change. */
export function changedForms(forms: Fields, values: Values): Fields {
  const next = Object.fromEntries(FORM_FIELDS.map((name) => [name, forms[name]]));
  for (const [name, value] of Object.entries(values)) next[name] = value ? String(value) : undefined;
  // Without a `FlipColor` or an `Ever` to stay outside of, these terms are like any that were typed.
  if (next.outside && !next.mirror && !next.apart) {
    next.typed = [next.typed, next.outside].filter(Boolean).join(" and ");
    next.outside = undefined;
  }
  return isTurnOfThemes(next) ? withTurnOfThemes(forms, next, "turn" in values) : next;
}

/** Returns the terms for the themes and the position. The themes come first, so that a game is shown at its theme. */
function chessTerms(forms: Fields): string[] {
  let position = positionTerms(forms);
  if (forms.held && position.length > 0) position = [`Held(${position.join(" and ")}, ${forms.held})`];
  if (forms.turn && !isTurnOfThemes(forms)) position.push(`to_move(${forms.turn})`);
  position.push(...conjuncts(forms.typed ?? ""));
  const themes = listOf(forms.themes).map((item) => themeTerm(item, forms.player));
  if (forms.together) return [...themes, ...position];
  // Inside `FlipColor`, a game would be shown at a bare position, and not at its theme.
  const isApart = forms.apart || (forms.mirror && themes.length > 0 && !forms.outside);
  if (isApart && position.length > 0) position = [`Ever(${position.join(" and ")})`];
  return [...themes.map((theme) => `Ever(${theme})`), ...position];
}

/**
 * Returns the terms that are tested a second time with the colours exchanged. A result and a player's colour are among
 * them.
 */
function mirroredTerms(forms: Fields): string[] {
  return [...chessTerms(forms), ...filterTerms(forms).filter(namesColor)];
}

export function writeQuery(forms: Fields): string {
  const mirrored = forms.mirror ? mirroredTerms(forms) : [];
  const isMirrored = mirrored.length > 0;
  const chess = isMirrored ? [`FlipColor(${mirrored.join(" and ")})`] : chessTerms(forms);
  const filters = filterTerms(forms).filter((term) => !(isMirrored && namesColor(term)));
  const query = [...chess, ...conjuncts(forms.outside ?? ""), ...filters].join(" and ");
  return query && forms.comments ? `${query} ${forms.comments}` : query;
}

/** These fields can be chosen while they have no effect. Each is listed with the label of its control. */
const LABELS: Record<string, string> = {
  color: "As",
  result: "Result",
  min: "Both rated from",
  max: "Rated up to",
  from: "Played from",
  to: "Played until",
  held: "Lasting",
  fit: "Pieces",
  turn: "To move",
  together: "All at one move",
  mirror: "Also with the colours exchanged",
};
const MAY_WAIT = Object.keys(LABELS);

/** Returns the choices that the query does not show, as they wait for a player or a position, or cannot be read. */
export function waitingChoices(forms: Fields): Fields {
  const isIdle = (name: string) => writeQuery({ ...forms, [name]: undefined }) === writeQuery(forms);
  const waiting = Object.fromEntries(MAY_WAIT.filter(isIdle).map((name) => [name, forms[name]]));
  // A side to move that the themes have taken is part of the query.
  if (!isTurnUnused(forms)) waiting.turn = undefined;
  const lacksPlayer = (item: string) => /\((player|opponent)\)/.test(item) && !playerTerm(forms.player);
  for (const name of ["themes", "structures"])
    waiting[name] = listOf(forms[name]).filter(lacksPlayer).join(" ");
  return waiting;
}

/** A waiting choice was made in a form, but had no effect without a player or a position. */
export interface WaitingChoice {
  label: string;
  values: Fields;
}

function choicesAmong(waiting: Fields, read: Fields): WaitingChoice[] {
  const withSides = (name: string) => {
    const withSide = (item: string) => {
      const { name: theme, side } = themeParts(item);
      const chosen = listOf(waiting[name]).find((other) => themeParts(other).name === theme);
      return side === "any" ? (chosen ?? item) : item;
    };
    return listOf(read[name]).map(withSide).join(" ") || undefined;
  };
  return [
    ...Object.entries(LABELS).map(([name, label]) => ({
      label,
      values: { [name]: read[name] ?? waiting[name] },
    })),
    { label: "Themes", values: { themes: withSides("themes") } },
    { label: "Structures and endings", values: { structures: withSides("structures") } },
  ];
}

/**
 * Puts the waiting choices back into forms that were read from text. A choice that would now change the query is
 * returned as `unused`, because the search must run the text as it was typed.
 */
export function withWaitingChoices(
  read: Fields,
  waiting: Fields,
): { forms: Fields; unused: WaitingChoice[] } {
  const query = writeQuery(read);
  const unused: WaitingChoice[] = [];
  let forms = read;
  for (const choice of choicesAmong(waiting, read)) {
    const chosen = { ...forms, ...choice.values };
    if (writeQuery(changedForms(chosen, {})) === query) forms = chosen;
    else unused.push(choice);
  }
  return { forms, unused };
}

/** Returns, for each choice about the pattern that has no effect or cannot be made, a message that says why. */
export function patternWarnings(forms: Fields): (string | false | undefined)[] {
  return [
    forms.fit && !forms.board && "“Pieces” has no effect until you put some on the board.",
    forms.held &&
      positionTerms(forms).length === 0 &&
      "“Lasting” has no effect until you choose pieces, material or a structure. A theme is a move, and does not last.",
    isTurnUnused(forms) &&
      `“To move: ${forms.turn === "white" ? "White" : "Black"}” is not used while the ticked themes have other sides.`,
    isTurnOfThemes(forms) &&
      turnOfThemes(forms) === undefined &&
      "“To move” follows the sides that the ticked themes have. Change them under “Themes”.",
    forms.mirror &&
      mirroredTerms(forms).length === 0 &&
      "Exchanging the colours has no effect until you choose pieces, material or a theme.",
  ];
}
