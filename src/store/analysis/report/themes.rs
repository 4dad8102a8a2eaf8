//! This module finds the games in which each pawn structure and each ending lasts long enough to count in a report.
//!
//! A theme that lasts [`MIN_PLIES`] plies holds on at least one of the boards that are that many plies apart. So all
//! themes are first tested on that sample of the boards, and each is then followed through only the games in which the
//! sample had it. The answer is that of following every theme through every game, which takes several times as long.

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{Keyword, MoveWord, Phase, Ply, Sidecars, State};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::{Boards, Evaluator, Program};
use plyscan_engine::language::{BoardTest, Expr, Library, Query, Set, Subtree, TimeOp, Topic};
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

/// Finds all pawn structures and endings of the library, each of which depends only on where the pieces stand.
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
        debug_assert!(conditions.iter().all(reads_only_pieces));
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
        // The boards of one phase are alike, so whole blocks of them fail the same condition of a theme.
        let mut by_phase: Vec<Sample<'_>> = Phase::ALL.iter().map(|_| Sample::new(&self.on_boards)).collect();
        let morsel_moves = morsel.moves(Sidecars::NONE)?;
        let mut reader = morsel_moves.reader(games);
        while let Some((index, game_moves)) = reader.next()? {
            let (mut planes, mut played) = (game_moves.start.planes, 0);
            for ply in (MIN_PLIES - 1..game_moves.positions()).step_by(MIN_PLIES) {
                game_moves.words[played..ply].iter().for_each(|word| planes ^= *word.delta());
                played = ply;
                let (state, phase) = (State { planes, ..State::INITIAL }, game_moves.phases.at(ply));
                let sample = &mut by_phase[phase.index()];
                sample.plies.push(Ply { state, last_move: MoveWord::NONE, phase });
                sample.games.push(index);
                if sample.plies.len() == Boards::AT_A_TIME {
                    check_cancelled()?;
                    sample.test(&mut by_theme);
                }
            }
        }
        for sample in by_phase.iter_mut().filter(|sample| !sample.plies.is_empty()) {
            sample.test(&mut by_theme);
        }
        Ok(by_theme)
    }
}

fn reads_only_pieces(condition: &Expr) -> bool {
    let reads_more = |tree: Subtree<'_>| {
        matches!(
            tree,
            Subtree::Condition(Expr::Fact(_) | Expr::Board(BoardTest::Move(_) | BoardTest::Legal(_)))
                | Subtree::Set(Set::Moved(_) | Set::Origin | Set::LegalFrom)
        )
    };
    condition.fits_a_board() && !Subtree::Condition(condition).has(&reads_more)
}

/// Some boards that wait to be tested.
struct Sample<'p> {
    evaluator: Evaluator<'p>,
    /// The boards, of which only the pieces are filled in.
    plies: Vec<Ply>,
    /// For each board, this holds the index of its game in the morsel.
    games: Vec<usize>,
}

impl<'p> Sample<'p> {
    fn new(program: &'p Program) -> Sample<'p> {
        Sample {
            evaluator: Evaluator::new(program, VectorLevel::best()),
            plies: Vec::new(),
            games: Vec::new(),
        }
    }

    /// Adds the game of each board to the games of the themes that hold on it, and empties the sample.
    fn test(&mut self, by_theme: &mut [Bits]) {
        for (holds, games) in self.evaluator.run(&mut Boards::new(&self.plies), &[]).iter().zip(by_theme) {
            holds.iter().for_each(|row| games.set(self.games[row], true));
        }
        self.plies.clear();
        self.games.clear();
    }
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
