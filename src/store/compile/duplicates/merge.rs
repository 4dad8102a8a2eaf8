//! This module merges the tags, clocks, evaluations, annotations and attached data of a duplicate into the game that stays.
//!
//! The copy is one that [`Fingerprint::can_merge_with`](super::fingerprint::Fingerprint::can_merge_with)
//! has passed, so their clocks, evaluations, notes and columns are either the same or known to only one.

use foldhash::HashMap;
use plyscan_engine::chess::{Annotation, AnnotationKind, Clock, Game, Outcome, PlayerName, Round, Tags};
use plyscan_engine::pgn::{self, letters_and_digits};

use super::fingerprint::hash_notes;

/// The prefix of a tag that keeps a value that contradicts the game's own, as in `OtherEvent`.
const OTHER: &str = "Other";

pub fn merge(game: &mut Game, mut copy: Game) {
    let tags_before = game.tags.clone();
    let only_copy_has_result =
        game.header.outcome == Outcome::Unknown && copy.header.outcome != Outcome::Unknown;
    // The Termination tag is taken from the copy that has the result.
    if only_copy_has_result
        && let Some(termination) = copy.tags.known("Termination")
        && let Some(own) = tags_before.known("Termination").filter(|&own| own != termination)
    {
        game.tags.set("Termination", termination);
        add_other_value(&mut game.tags, "Termination", own);
    }
    for (name, value) in copy.tags.iter() {
        merge_tag(&mut game.tags, name, value, [game.header.outcome, copy.header.outcome]);
    }
    merge_annotations(game, &mut copy);
    if game.evals.is_empty() {
        game.evals = copy.evals;
    }
    if let Some(attached) = copy.attached {
        game.attached =
            Some(Box::new(game.attached.take().unwrap_or_default().merged(*attached, &game.evals)));
    }
    if is_finer(&copy.clocks, &game.clocks) {
        game.clocks = copy.clocks;
    }
    if is_finer(bytemuck::cast_slice(&copy.elapsed), bytemuck::cast_slice(&game.elapsed)) {
        game.elapsed = copy.elapsed;
    }
    if only_copy_has_result || game.tags != tags_before {
        let outcome = if only_copy_has_result { copy.header.outcome } else { game.header.outcome };
        pgn::read_header_again(game, outcome);
    }
}

/// Returns whether `times` should replace `others`: either `others` is empty, or only `times` has fractions of a
/// second.
fn is_finer(times: &[Clock], others: &[Clock]) -> bool {
    let has_fractions =
        |times: &[Clock]| times.iter().filter_map(|time| time.millis()).any(|millis| millis % 1000 != 0);
    others.is_empty() || (has_fractions(times) && !has_fractions(others))
}

fn merge_annotations(game: &mut Game, copy: &mut Game) {
    let has_more_values = |a: &Game, b: &Game| {
        let lengths = |game: &Game| [game.clocks.len(), game.evals.len(), game.elapsed.len()];
        lengths(a).into_iter().zip(lengths(b)).any(|(a, b)| a > b)
    };
    let mut keeps_commands = has_more_values(copy, game);
    if hash_notes(game).is_none() && hash_notes(copy).is_some() {
        keeps_commands = has_more_values(game, copy);
        std::mem::swap(&mut game.annotations, &mut copy.annotations);
    }
    // A comment of only commands may say more than its values do, such as the depth of an evaluation.
    let is_only_commands = |annotation: &Annotation| {
        annotation.kind == AnnotationKind::Commands
            || annotation.words().is_some_and(|words| words.is_empty())
    };
    let mut commands: Vec<Annotation> = copy.annotations.drain(..).filter(is_only_commands).collect();
    if !keeps_commands {
        // Both have the same values, so at each ply the longer comment stays.
        let lengths = |annotations: &[Annotation]| {
            let mut by_ply: HashMap<usize, usize> = HashMap::default();
            for annotation in annotations.iter().filter(|annotation| is_only_commands(annotation)) {
                *by_ply.entry(annotation.ply).or_default() += annotation.text.len();
            }
            by_ply
        };
        let (own, copied) = (lengths(&game.annotations), lengths(&commands));
        let is_longer_in_copy =
            |annotation: &Annotation| copied.get(&annotation.ply) > own.get(&annotation.ply);
        commands.retain(is_longer_in_copy);
        game.annotations
            .retain(|annotation| !(is_only_commands(annotation) && is_longer_in_copy(annotation)));
    }
    game.annotations.extend(commands);
    game.annotations.sort_by_key(|annotation| annotation.ply);
}

/// The way in which the game's value of a tag and the copy's value are combined.
enum TagMerge {
    KeepOwn,
    Replace(String),
    /// The two values contradict each other, so one goes into a tag such as `OtherEvent`.
    KeepBoth,
}

/// Merges one tag of the copy into `tags`. `outcomes` has the game's outcome and then the copy's.
fn merge_tag(tags: &mut Tags, name: &str, value: &str, outcomes: [Outcome; 2]) {
    let own = tags.get(name).unwrap_or("").to_owned();
    if own == value || matches!(value, "" | "?") {
        return;
    }
    let merge = if matches!(own.as_str(), "" | "?") {
        TagMerge::Replace(value.to_owned())
    } else if name == "Result" {
        merge_results(&own, value, outcomes)
    } else {
        merge_values(name, &own, value)
    };
    match merge {
        TagMerge::KeepOwn => {}
        TagMerge::Replace(merged) => _ = tags.set(name, &merged),
        // A win or a draw takes precedence over a result that counts as unknown, such as `0-0`.
        TagMerge::KeepBoth
            if name == "Result" && outcomes[0] == Outcome::Unknown && outcomes[1] != Outcome::Unknown =>
        {
            tags.set(name, value);
            add_other_value(tags, name, &own);
        }
        TagMerge::KeepBoth => add_other_value(tags, name, value),
    }
}

fn merge_results(own: &str, copy: &str, [own_outcome, copy_outcome]: [Outcome; 2]) -> TagMerge {
    if copy == "*" || (own_outcome == copy_outcome && own_outcome != Outcome::Unknown) {
        TagMerge::KeepOwn
    } else if own == "*" {
        TagMerge::Replace(copy.to_owned())
    } else {
        TagMerge::KeepBoth
    }
}

fn merge_values(name: &str, own: &str, copy: &str) -> TagMerge {
    let longer = |own_length: usize, copy_length: usize| {
        if copy_length > own_length { TagMerge::Replace(copy.to_owned()) } else { TagMerge::KeepOwn }
    };
    let is_unknown = |value: &str| {
        let is_number = name.ends_with("Elo") || name.ends_with("FideId");
        value.chars().all(|letter| matches!(letter, '?' | '-' | '.' | ' ') || (is_number && letter == '0'))
    };
    if is_unknown(copy) {
        return TagMerge::KeepOwn;
    } else if is_unknown(own) {
        return TagMerge::Replace(copy.to_owned());
    }
    match name {
        "White" | "Black" => {
            longer(PlayerName::read(own).letter_count(), PlayerName::read(copy).letter_count())
        }
        "Date" | "UTCDate" | "EventDate" => merge_dates(own, copy),
        "Round" if !own.contains(char::is_alphabetic) && Round::read(own).may_equal(Round::read(copy)) => {
            let numbers = |text| Round::read(text).0.iter().filter(|&&number| number != 0).count();
            longer(numbers(own), numbers(copy))
        }
        "Event" | "Site" | "Round" | "Opening" if letters_and_digits(own) == letters_and_digits(copy) => {
            TagMerge::KeepOwn
        }
        _ => TagMerge::KeepBoth,
    }
}

fn merge_dates(own_text: &str, copy_text: &str) -> TagMerge {
    let ((own, own_doubt), (copy, copy_doubt)) = (pgn::read_date(own_text), pgn::read_date(copy_text));
    let both = own.completed_by(copy);
    if !own.may_equal(copy) || (both == own && copy_doubt.is_some()) {
        TagMerge::KeepBoth
    } else if both == own {
        TagMerge::KeepOwn
    } else if both == copy || own_doubt.is_some() {
        TagMerge::Replace(copy_text.to_owned())
    } else {
        TagMerge::Replace(both.to_string())
    }
}

/// Stores a value in a tag such as `OtherEvent` or, if that has a different value, in `OtherEvent2` and so on.
fn add_other_value(tags: &mut Tags, name: &str, value: &str) {
    let name = name
        .strip_prefix(OTHER)
        .map_or(name, |name| name.trim_end_matches(|letter: char| letter.is_ascii_digit()));
    for number in 1.. {
        let other_name =
            if number == 1 { format!("{OTHER}{name}") } else { format!("{OTHER}{name}{number}") };
        match tags.get(&other_name) {
            Some(present) if present != value => {}
            Some(_) => return,
            None => {
                tags.set(&other_name, value);
                return;
            }
        }
    }
}
