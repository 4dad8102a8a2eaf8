//! This module finds the games in which each pawn structure and each ending lasts long enough to count in a report.
//!
//! A theme that lasts [`MIN_PLIES`] plies holds on at least one of the boards that are that many plies apart. So all
//! themes are first tested on that sample of the boards, and each is then followed through only the games in which the
//! sample had it. The answer is that of following every theme through every game, which takes several times as long.

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{Keyword, MoveWord, Ply, Sidecars};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::{Boards, Evaluator, Program};
use plyscan_engine::language::{Expr, Library, Query, TimeOp, Topic};
use shakmaty::Color;

use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::Morsel;
use crate::scan::{PlyMatcher, ScanOptions};

/// A pawn structure or an ending counts only if it lasts this many plies.
const MIN_PLIES: usize = 6;

/// A pawn structure or an ending.
#[derive(Clone, Copy)]
pub struct Theme {
    pub topic: Topic,
    pub name: &'static str,
    /// The side that has the theme, or `None` if the theme takes no side.
    pub owner: Option<Color>,
}

/// Finds all pawn structures and endings of the library, each of which a single board decides.
pub struct ThemeFinder {
    /// The themes in the order of the library. One that takes a side is listed for White, and then for Black.
    pub themes: Vec<Theme>,
    /// The program that tests all themes on single boards.
    on_boards: Program,
    /// For each theme, this holds the matcher for the plies at which it has lasted long enough.
    lasting: Vec<PlyMatcher>,
}

impl ThemeFinder {
    pub fn new() -> Result<ThemeFinder> {
        let (mut themes, mut conditions) = (Vec::new(), Vec::new());
        for topic in [Topic::Structures, Topic::Endings] {
            for theme in Library::themes(topic) {
                let owners = if theme.takes_a_side() { &Color::ALL.map(Some)[..] } else { &[None] };
                for &owner in owners {
                    themes.push(Theme { topic, name: theme.name(), owner });
                    let side = owner.unwrap_or(Color::White);
                    conditions.push(Query::from_theme(theme, side.name())?.into_ply_expr());
                }
            }
        }
        debug_assert!(conditions.iter().all(Expr::fits_a_board));
        let on_boards = Program::plain(&conditions);
        // The tables that views need would take longer to build than they save on so few games.
        let options = ScanOptions { skip: false, ..ScanOptions::default() };
        let lasting = |holds| PlyMatcher::new(&[Expr::Time(TimeOp::Held(MIN_PLIES), vec![holds])], options);
        Ok(ThemeFinder { themes, on_boards, lasting: conditions.into_iter().map(lasting).collect() })
    }

    /// Returns the index of the theme that has the same name as this one, and the other owner if it has one.
    pub fn with_colors_swapped(&self, index: usize) -> usize {
        match self.themes[index].owner {
            Some(Color::White) => index + 1,
            Some(Color::Black) => index - 1,
            None => index,
        }
    }

    /// Returns, for each theme, those of `games` in which it lasts long enough.
    pub fn games_by_theme(&self, morsel: &Morsel, games: &Bits) -> Result<Vec<Bits>> {
        let mut by_theme = self.candidates(morsel, games)?;
        for (games, matcher) in by_theme.iter_mut().zip(&self.lasting).filter(|(games, _)| games.any()) {
            let candidates = games.clone();
            matcher.trace_morsel(morsel, &candidates, |index, _, trace| {
                games.set(index, trace.first().is_some());
            })?;
        }
        Ok(by_theme)
    }

    /// Returns, for each theme, those of `games` in which it holds on a board of the sample.
    fn candidates(&self, morsel: &Morsel, games: &Bits) -> Result<Vec<Bits>> {
        let mut by_theme = vec![Bits::zeros(morsel.len()); self.themes.len()];
        let mut evaluator = Evaluator::new(&self.on_boards, VectorLevel::best());
        let mut test = |sample: &mut Sample| {
            for (holds, games) in
                evaluator.run(&mut Boards::new(&sample.plies), &[]).iter().zip(&mut by_theme)
            {
                holds.iter().for_each(|row| games.set(sample.games[row], true));
            }
            sample.plies.clear();
            sample.games.clear();
        };
        let morsel_moves = morsel.moves(Sidecars::NONE)?;
        let (mut reader, mut sample) = (morsel_moves.reader(games), Sample::default());
        while let Some((index, game_moves)) = reader.next()? {
            let mut state = *game_moves.start;
            sample.plies.push(Ply { state, last_move: MoveWord::NONE, phase: game_moves.phases.at(0) });
            for (number, words) in (1..).zip(game_moves.words.as_chunks::<MIN_PLIES>().0) {
                words.iter().for_each(|&word| state.play(word));
                let phase = game_moves.phases.at(number * MIN_PLIES);
                sample.plies.push(Ply { state, last_move: words[MIN_PLIES - 1], phase });
            }
            sample.games.resize(sample.plies.len(), index);
            if sample.plies.len() >= Boards::AT_A_TIME {
                check_cancelled()?;
                test(&mut sample);
            }
        }
        if !sample.plies.is_empty() {
            test(&mut sample);
        }
        Ok(by_theme)
    }
}

/// The boards that wait to be tested.
#[derive(Default)]
struct Sample {
    plies: Vec<Ply>,
    /// For each ply, this holds the index of its game in the morsel.
    games: Vec<usize>,
}

#[cfg(test)]
mod tests {
    use plyscan_engine::pgn;
    use plyscan_engine::testing::{random_games, random_line, read_games, rng};

    use super::*;
    use crate::scan::Trace;
    use crate::testing::compile_games;

    #[test]
    fn the_sample_misses_no_theme_that_lasts() {
        let finder = ThemeFinder::new().unwrap();
        let mut games = random_games(&mut rng(8), 150);
        // Each example goes on with random moves, and is cut off at each of the plies after its theme begins.
        for theme in [Topic::Structures, Topic::Endings].into_iter().flat_map(Library::themes) {
            let example = read_games(theme.theme_example.unwrap().pgn()).swap_remove(0);
            let last = example.moves().plies().last().unwrap().state;
            let (_, more) = random_line(&mut rng(9), last.to_chess().unwrap(), 8);
            let (mut words, mut turn) = (example.words.clone(), last.turn);
            for played in more {
                words.push(MoveWord::from_move(turn, played));
                turn = !turn;
                let start = example.moves().start;
                let text = format!("[FEN \"{}\"]\n\n{} *\n", start.fen(), pgn::line_text(start, &words));
                games.extend(read_games(text));
            }
        }
        let (_folder, corpus) = compile_games(&games);
        let morsel = corpus.morsel(corpus.morsels()[0]).unwrap();
        let all = Bits::ones(morsel.len());
        let by_theme = finder.games_by_theme(&morsel, &all).unwrap();
        for (index, (found, matcher)) in by_theme.iter().zip(&finder.lasting).enumerate() {
            let (theme, swapped) = (finder.themes[index], finder.themes[finder.with_colors_swapped(index)]);
            assert_eq!((swapped.name, swapped.owner), (theme.name, theme.owner.map(Color::other)));
            let mut expected = Bits::zeros(morsel.len());
            let record = |game, _, trace: Trace<'_>| expected.set(game, trace.first().is_some());
            matcher.trace_morsel(&morsel, &all, record).unwrap();
            assert!(*found == expected, "{}", theme.name);
        }
        assert!(by_theme.iter().filter(|games| games.any()).count() > finder.themes.len() / 2);
    }
}
