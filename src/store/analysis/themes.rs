//! This module finds the built-in themes that occur in a game, and classifies boards by pawn structure or ending.
//!
//! A theme is a predicate of the library, such as a tactical motif or a mating pattern, that comes with an example
//! game. This file runs the same definitions as a search does, so it has no chess rules of its own.

#![warn(missing_docs)]

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use plyscan_engine::chess::{Game, GameId, GameMoves, Keyword, Ply, Tags, Transition};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::{Boards, Evaluator, Program};
use plyscan_engine::language::{Definition, Expr, Library, Query, Topic};
use plyscan_engine::pgn;
use plyscan_engine::pgn::{Entry, ReadOptions};
use shakmaty::Color;

use crate::Result;
use crate::corpus::Corpus;
use crate::scan::{PlyMatcher, ScanOptions};

/// A range of plies in which a theme holds on at least every second ply.
///
/// ```
/// # use plyscan_store as plyscan;
/// # let (_folder, corpus) = plyscan::testing::compile_text("e4 e5 Nf3 Nc6 Bc4 Nf6 Ng5 a6 Nxf7 *", &Default::default());
/// let themes = corpus.themes(0)?;
/// assert_eq!((themes[0].query.as_str(), themes[0].first_ply), ("fork(white)", 9));
/// # Ok::<(), plyscan::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Occurrence {
    /// The query that finds the theme, with its side if it takes one.
    pub query: String,
    /// The first ply of the range.
    pub first_ply: usize,
    /// The last ply of the range.
    pub last_ply: usize,
}

impl Corpus {
    /// Returns the motifs, mates, structures and other built-in themes of a game, in the order in which they begin.
    pub fn themes(&self, game_id: u64) -> Result<Vec<Occurrence>> {
        occurrences(self.read_game(GameId(game_id))?.moves())
    }
}

/// Returns the occurrences of all themes in a game, in the order in which they begin.
pub fn occurrences(moves: GameMoves<'_>) -> Result<Vec<Occurrence>> {
    let (mut calls, mut exprs) = (Vec::new(), Vec::new());
    for theme in Library::all_themes() {
        let (name, takes_a_side) = (theme.name(), theme.takes_a_side());
        for side in Color::ALL.into_iter().take(if takes_a_side { 2 } else { 1 }) {
            calls.push(if takes_a_side { format!("{name}({side})") } else { name.to_owned() });
            exprs.push(Query::from_theme(theme, side.name())?.into_ply_expr());
        }
    }
    let mut found: Vec<Occurrence> = Vec::new();
    PlyMatcher::new(&exprs, ScanOptions::default()).trace_game(moves, |index, trace| {
        for run in trace.runs() {
            let (query, first_ply, last_ply) = (&calls[index], run.start, run.end - 1);
            match found.last_mut() {
                Some(last) if last.query == *query && last.last_ply + 2 >= first_ply => {
                    last.last_ply = last_ply
                }
                _ => found.push(Occurrence { query: query.clone(), first_ply, last_ply }),
            }
        }
    })?;
    found.sort_by_key(|occurrence| occurrence.first_ply);
    Ok(found)
}

/// Returns the names of the themes of these topics that a side has at one of these plies.
pub fn shown_by(
    topics: &[Topic],
    side: Color,
    moves: GameMoves<'_>,
    plies: RangeInclusive<usize>,
) -> Result<Vec<String>> {
    let themes: Vec<_> = topics.iter().flat_map(|&topic| Library::themes(topic)).collect();
    let exprs = themes.iter().map(|theme| Ok(Query::from_theme(theme, side.name())?.into_ply_expr()));
    let mut names = Vec::new();
    PlyMatcher::new(&exprs.collect::<Result<Vec<_>>>()?, ScanOptions::default()).trace_game(
        moves,
        |index, trace| {
            if trace.runs().flatten().any(|ply| plies.contains(&ply)) {
                names.push(themes[index].name().to_owned());
            }
        },
    )?;
    Ok(names)
}

/// Returns the first ply at which a theme holds in its example game, or `None` if it has no such example.
pub fn example(theme: &Definition) -> Result<Option<Transition>> {
    let Some(theme_example) = theme.theme_example else { return Ok(None) };
    let mut entries = Vec::new();
    pgn::read_with_tags(&theme_example.pgn(), &Tags::default(), &ReadOptions::default(), &mut entries);
    let Some(Entry::Accepted { game, .. }) = entries.pop() else { return Ok(None) };
    Ok(first_ply(&game, Query::parse(theme_example.call)?.into_ply_expr())?
        .and_then(|ply| game.moves().transition_to(ply)))
}

fn first_ply(game: &Game, expr: Expr) -> Result<Option<usize>> {
    let mut first = None;
    PlyMatcher::new(&[expr], ScanOptions::default())
        .trace_game(game.moves(), |_, trace| first = trace.first())?;
    Ok(first)
}

/// Names a board after the first theme of a topic that either side has.
pub struct Classifier {
    names: Vec<&'static str>,
    program: Program,
}

/// Names the pawn structure of a board.
pub static STRUCTURES: LazyLock<Classifier> = LazyLock::new(|| Classifier::new(Topic::Structures));
/// Names the ending of a board.
pub static ENDINGS: LazyLock<Classifier> = LazyLock::new(|| Classifier::new(Topic::Endings));

impl Classifier {
    fn new(topic: Topic) -> Classifier {
        let parsed = Library::themes(topic)
            .filter_map(|theme| Some((theme.name(), Query::from_theme(theme, "any").ok()?.into_ply_expr())));
        let (names, exprs): (Vec<_>, Vec<_>) = parsed.unzip();
        Classifier { names, program: Program::plain(&exprs) }
    }

    /// Returns the name of the first theme that holds at each ply, or `None` where no theme holds.
    pub fn names(&self, plies: &[Ply]) -> Vec<Option<&'static str>> {
        let (mut evaluator, mut names) =
            (Evaluator::new(&self.program, VectorLevel::best()), vec![None; plies.len()]);
        for (plies, names) in plies.chunks(Boards::AT_A_TIME).zip(names.chunks_mut(Boards::AT_A_TIME)) {
            for (holds, &name) in evaluator.run(&mut Boards::new(plies), &[]).iter().zip(&self.names).rev() {
                holds.iter().for_each(|row| names[row] = Some(name));
            }
        }
        names
    }
}

#[cfg(test)]
mod tests {
    use plyscan_engine::chess::State;
    use plyscan_engine::testing::read_games;
    use shakmaty::fen::Fen;
    use shakmaty::{CastlingMode, EnPassantMode, Position};

    use super::*;

    #[test]
    fn every_theme_holds_in_its_example_and_in_that_with_the_colours_exchanged() {
        for theme in Library::all_themes() {
            let theme_example = theme.theme_example.unwrap();
            assert!(theme_example.call.starts_with(theme.name()));
            let shown = example(theme).unwrap().unwrap_or_else(|| panic!("{theme:?}"));

            let game = read_games(theme_example.pgn()).remove(0);
            let mut setup = game.moves().start.to_chess().unwrap().to_setup(EnPassantMode::Legal);
            setup.mirror();
            let moves = game.words.iter().map(|word| word.parts().unwrap().uci(CastlingMode::Standard));
            let mirrored =
                |letter: char| letter.to_digit(10).map_or(letter, |rank| char::from(b'9' - rank as u8));
            let moves: String = moves.collect::<Vec<_>>().join(" ").chars().map(mirrored).collect();
            let mirrored_game =
                read_games(format!("[FEN \"{}\"] {moves} *", Fen::try_from_setup(setup).unwrap())).remove(0);
            let call = theme_example
                .call
                .replace("white", "WHITE")
                .replace("black", "white")
                .replace("WHITE", "black");
            assert_eq!(
                first_ply(&mirrored_game, Query::parse(&call).unwrap().into_ply_expr()).unwrap(),
                Some(shown.number),
                "{call}"
            );
        }
    }

    #[test]
    fn a_quiet_opening_has_no_theme() {
        let game = read_games("1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. d3 d6 *").remove(0);
        assert_eq!(occurrences(game.moves()).unwrap(), []);
    }

    #[test]
    fn a_classifier_names_the_example_of_each_class() {
        for (topic, classifier) in [(Topic::Structures, &*STRUCTURES), (Topic::Endings, &*ENDINGS)] {
            for theme in Library::themes(topic) {
                let expected = match theme.name() {
                    "bishop_ending" => "opposite_bishop_ending",
                    "lucena" | "philidor" => "rook_ending",
                    name => name,
                };
                assert_eq!(classifier.names(&[example(theme).unwrap().unwrap().ply]), [Some(expected)]);
            }
            assert_eq!(classifier.names(&[Ply::alone(State::INITIAL)]), [None]);
        }
    }
}
