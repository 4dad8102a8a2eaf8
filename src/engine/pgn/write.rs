//! This module writes games as PGN in export format.
//!
//! A game stores its clocks and evaluations as numbers and its annotations as text. The writer puts both back among the
//! moves, and generates a command such as `[%clk]` only for a value that no stored comment already gives. In a
//! game that an engine has analysed, a bad move also gets a comment that names the better one.

use std::borrow::Cow;

use shakmaty::{CastlingMode, Color};

use super::movetext::commands::{self, Decimals};
use super::movetext::engine_comment;
use super::movetext::profile::Profile;
use super::movetext::readings::Readings;
use super::tags::{date, start, values};
use super::tree::with_comment_at;
use crate::chess::{
    Annotation, AnnotationKind, Elapsed, Eval, Game, GameMoves, Judgement, Keyword, MoveWord, Nag, Phases,
    State, Transition, TreeNode, Verdict,
};

/// The comment that marks a match.
const MARK: &str = "match";
/// The end of a comment that names the better move.
const WAS_BEST: &str = " was best.";
const LINE_WIDTH: usize = 80;
const SEVEN_TAG_ROSTER: [&str; 7] = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];

/// Returns the PGN of a game with all its tags and annotations. The node `marked` gets the comment `{ match }`.
pub fn game_text(game: &Game, marked: Option<TreeNode>) -> String {
    let with_mark = marked.and_then(|node| with_comment_at(game, node, MARK));
    let marked = marked.filter(|_| with_mark.is_none()).map(|node| node.ply);
    let moves = GameMoves { annotations: with_mark.as_ref().unwrap_or(&game.annotations), ..game.moves() };
    let mut out = String::new();
    write_tags(game, &mut out);
    out.push('\n');
    let mut line_start = out.len();
    let mut tokens = tokens(moves, &game.elapsed, Decimals::from_tags(&game.tags), marked);
    tokens.push(game.header.outcome.name().to_owned());
    for token in tokens {
        if out.len() > line_start {
            let fits = out.len() - line_start + 1 + token.lines().next().map_or(0, str::len) < LINE_WIDTH;
            out.push(if fits { ' ' } else { '\n' });
            line_start = if fits { line_start } else { out.len() };
        }
        // An annotation keeps its own line breaks, and gets no others.
        if let Some(last_break) = token.rfind('\n') {
            line_start = out.len() + last_break + 1;
        }
        out.push_str(&token);
    }
    out + "\n\n"
}

/// Returns the moves without annotations, on one line: `1. e4 c5 2. Nf3`.
pub fn moves_text(moves: GameMoves<'_>) -> String {
    tokens(GameMoves::bare(moves.start, moves.words, moves.phases), &[], Decimals::Two, None).join(" ")
}

/// Returns the moves played from `start`, numbered and on one line.
pub fn line_text(start: &State, words: &[MoveWord]) -> String {
    moves_text(GameMoves::bare(start, words, Phases::from_moves(start, words)))
}

/// Writes the Seven Tag Roster, and then the other tags in their original order. The tags that other programs must
/// understand to read the game get their standard spelling.
fn write_tags(game: &Game, out: &mut String) {
    let mut tags = game.tags.clone();
    tags.set("Result", game.header.outcome.name());
    // PGN has no way to write a forfeit or a penalty, such as `+/-`, `0-0` or `1/2-0`.
    if let Some(written) = game.tags.known("Result")
        && !values::is_plain_result(written)
        && tags.get("OriginalResult").is_none()
    {
        tags.set("OriginalResult", written);
    }
    let written_date = game.tags.known("Date").unwrap_or("");
    if !date::is_standard(written_date) {
        let (date, doubt) = date::read(written_date);
        tags.set("Date", &date.to_string());
        if doubt.is_some() && tags.get("OriginalDate").is_none() {
            tags.set("OriginalDate", written_date);
        }
    }
    let start = game.moves().start;
    // A corpus of the first release knows Chess960 only by the tag.
    let is_chess960 = game.castling_mode.is_chess960()
        || start.needs_chess960()
        || start::castling_mode(&tags) == Ok(CastlingMode::Chess960);
    if game.start.is_some() || is_chess960 || tags.known("FEN").is_some() {
        tags.set("SetUp", "1");
        tags.set("FEN", &start.fen());
    } else if tags.get("SetUp") == Some("1") {
        tags.set("SetUp", "0");
    }
    let is_usual = |variant: &str| matches!(&*variant.to_lowercase(), "standard" | "from position");
    if is_chess960 {
        tags.set("Variant", "Chess960");
    } else if tags.get("Variant").is_some_and(|variant| !is_usual(variant)) {
        tags.set("Variant", "Standard");
    }
    let roster = SEVEN_TAG_ROSTER.map(|name| (name, tags.known(name).unwrap_or("?")));
    for (name, value) in
        roster.into_iter().chain(tags.iter().filter(|(name, _)| !SEVEN_TAG_ROSTER.contains(name)))
    {
        write_tag(name, value, out);
    }
}

/// Writes one tag pair on a line of its own, and escapes its value.
pub fn write_tag(name: &str, value: &str, out: &mut String) {
    out.extend(["[", name, " \""]);
    for letter in value.chars() {
        if matches!(letter, '"' | '\\') {
            out.push('\\');
        }
        out.push(if letter.is_control() { ' ' } else { letter });
    }
    out.push_str("\"]\n");
}

/// Returns the numbered moves and the annotations in order, as the units between which a line may break.
fn tokens(
    moves: GameMoves<'_>,
    elapsed: &[Elapsed],
    decimals: Decimals,
    marked: Option<usize>,
) -> Vec<String> {
    let profile = comments(moves.annotations).find_map(Profile::read);
    let profile = profile.map(|profile| profile.evals(moves.start, moves.words.len()));
    let commenter = Commenter { moves, elapsed, profile: profile.unwrap_or_default(), decimals, marked };
    let mut tokens = Vec::with_capacity(moves.words.len() + 2);
    let mut annotations = moves.annotations;
    // Black's move gets its number only at the start, and after a comment or a variation.
    let mut interrupted = true;
    for Transition { number, before, ply } in moves.transitions() {
        let (mut here, later) =
            annotations.split_at(annotations.partition_point(|annotation| annotation.ply <= number));
        annotations = later;
        if let Some(before) = before {
            let mut san = before.san(ply.last_move);
            if let [first, rest @ ..] = here
                && is_suffix(first)
            {
                san.push_str(&first.text);
                here = rest;
            }
            tokens.push(match before.turn {
                Color::White => format!("{}. {san}", before.move_number),
                Color::Black if interrupted => format!("{}... {san}", before.move_number),
                Color::Black => san,
            });
            interrupted = false;
        }
        let current = without_outdated_advice(&moves, number, here);
        let here = &current[..];
        let advice = before.and_then(|before| advice(&moves, number, &before, here));
        let generated = commenter.comment(number, here);
        interrupted |= generated.is_some()
            || advice.is_some()
            || here.iter().any(|annotation| annotation.kind != AnnotationKind::Glyph);
        let (before_it, after_it) = here.split_at(generated_comment_index(here));
        let (glyphs, before_it) = before_it.split_at(before_it.iter().position(is_in_braces).unwrap_or(0));
        tokens.extend(glyphs.iter().map(annotation_text).chain(commenter.replacing_eval(number, here)));
        tokens.extend(before_it.iter().map(annotation_text).chain(advice).chain(generated));
        tokens.extend(after_it.iter().map(annotation_text));
    }
    tokens
}

/// Returns a comment such as `{ Blunder. Ne4 was best. }` for the move that led from `before` to a ply, unless the move is
/// not bad or one of its `own` comments already names the best move.
fn advice(moves: &GameMoves<'_>, ply: usize, before: &State, own: &[Annotation]) -> Option<String> {
    let better = before.san(moves.better_move_to(ply)?);
    let (initial, rest) = Verdict::at_ply(moves, ply)?.judgement()?.name().split_at(1);
    let is_new = own.iter().all(|annotation| !annotation.text.contains(WAS_BEST));
    is_new.then(|| format!("{{ {}{rest}. {better}{WAS_BEST} }}", initial.to_uppercase()))
}

/// Returns the annotations of a ply. Where the engine's evaluations judge its move, a comment that has nothing but an
/// earlier [`advice`] is left out, as it may contradict them.
fn without_outdated_advice<'a>(
    moves: &GameMoves<'_>,
    ply: usize,
    own: &'a [Annotation],
) -> Cow<'a, [Annotation]> {
    let is_advice = |annotation: &Annotation| {
        let parts = annotation.text.trim().strip_suffix(WAS_BEST).and_then(|text| text.split_once(". "));
        parts.is_some_and(|(judgement, san)| {
            !san.contains(' ') && Judgement::ALL.iter().any(|(_, name)| name.eq_ignore_ascii_case(judgement))
        })
    };
    if !own.iter().any(is_advice) || !moves.is_judged_by_engine(ply) {
        return Cow::Borrowed(own);
    }
    own.iter().filter(|annotation| !is_advice(annotation)).cloned().collect()
}

fn is_in_braces(annotation: &Annotation) -> bool {
    matches!(annotation.kind, AnnotationKind::Comment | AnnotationKind::Commands)
}

fn is_suffix(annotation: &Annotation) -> bool {
    annotation.kind == AnnotationKind::Glyph && annotation.text.starts_with(['!', '?'])
}

fn comments(annotations: &[Annotation]) -> impl Iterator<Item = &[u8]> {
    annotations.iter().filter(|annotation| is_in_braces(annotation)).map(|comment| comment.text.as_bytes())
}

/// Generates the comments that a game does not store as text.
struct Commenter<'a> {
    moves: GameMoves<'a>,
    elapsed: &'a [Elapsed],
    /// The evaluations that an `[%evp]` command in one of the game's comments gives for all moves.
    profile: Vec<Eval>,
    decimals: Decimals,
    marked: Option<usize>,
}

impl Commenter<'_> {
    /// Returns a comment with the evaluation that is in use, if a stored comment gives another one. It must come before
    /// that comment, as readers take the first.
    fn replacing_eval(&self, ply: usize, own: &[Annotation]) -> Option<String> {
        let turn = self.moves.turn_at(ply);
        let stated = comments(own).find_map(|text| Readings::from_commands(text, turn).eval)?;
        let eval = Some(self.moves.eval_at(ply)).filter(|&eval| eval != stated)?;
        Some(format!("{{ {} }}", commands::eval_command(eval, self.decimals)?))
    }

    /// Returns a comment with the ply's evaluation, clock and move time, less those that the stored comments already
    /// give. `own` has the annotations of this ply. Returns `None` if there is nothing to write.
    fn comment(&self, ply: usize, own: &[Annotation]) -> Option<String> {
        let (index, turn) = (ply.wrapping_sub(1), self.moves.turn_at(ply));
        let given = |read: fn(&[u8], Color) -> Readings| {
            comments(own).map(|text| read(text, turn)).fold(Readings::default(), Readings::or)
        };
        let from_commands = given(Readings::from_commands);
        let implied = given(engine_comment::read)
            .or(Readings { eval: self.profile.get(index).copied(), ..Readings::default() });

        let (eval, clock) = (self.moves.eval_at(ply), self.moves.clock_at(ply));
        let elapsed = self.elapsed.get(index).copied().unwrap_or(Elapsed::NONE);
        let mut parts = Vec::new();
        if ply > 0 && from_commands.eval.is_none() && implied.eval != Some(eval) {
            parts.extend(commands::eval_command(eval, self.decimals));
        }
        if from_commands.clock.is_none() && implied.clock != Some(clock) {
            parts.extend(commands::clock_command(clock));
        }
        if from_commands.elapsed.is_none() && implied.elapsed != Some(elapsed) {
            parts.extend(commands::elapsed_command(elapsed));
        }
        if self.marked == Some(ply) {
            parts.push(MARK.to_owned());
        }
        (!parts.is_empty()).then(|| format!("{{ {} }}", parts.join(" ")))
    }
}

/// Returns the index among a ply's annotations at which the generated comment goes: after the stored comments or, if
/// there are none, before the variations.
fn generated_comment_index(own: &[Annotation]) -> usize {
    match own.iter().rposition(is_in_braces) {
        Some(last) => last + 1,
        None => own.iter().position(|own| own.kind == AnnotationKind::Variation).unwrap_or(own.len()),
    }
}

fn annotation_text(annotation: &Annotation) -> String {
    let text = &annotation.text;
    match (annotation.kind, annotation.nag()) {
        (AnnotationKind::Comment | AnnotationKind::Commands, _) => format!("{{{text}}}"),
        (AnnotationKind::LineComment, _) => format!(";{text}\n"),
        (AnnotationKind::Variation, _) => format!("({text})"),
        // Other programs know only the six suffixes and the numbers.
        (AnnotationKind::Glyph, Some(Nag(number))) if !is_suffix(annotation) => format!("${number}"),
        (AnnotationKind::Glyph, _) => text.to_string(),
    }
}
