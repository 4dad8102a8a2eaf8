//! This module finds the novelty of a game: its first move that no earlier game of the corpus had played in the same
//! position. Positions are the same by the rule of repetition, as in the explorer.
//!
//! The search runs in rounds. Each round takes the next few moves of the games whose novelty is not yet known, and
//! scans the corpus once for earlier games that played those [`WantedMoves`]. So it holds a few moves for each game
//! that is asked about, and never all moves of all games.

mod prefilter;
mod wanted;

use std::ops::Range;

use arrow::array::RecordBatch;
use plyscan_engine::chess::{GameId, GameMoves, Keyword, MoveWord, Sidecars, State, Transition};
use rayon::prelude::*;

use self::wanted::{AskedGame, WantedMoves, play_orders};
use crate::Result;
use crate::background::check_cancelled;
use crate::columns::TableBuilder;
use crate::corpus::Morsel;
use crate::scan::{Scan, Selection};

/// The number of half-moves of each game in the first round. Each later round takes half as many as all before it.
const FIRST_ROUND_MOVES: usize = 12;
/// A round reads the whole corpus, so where few games are left it takes more moves of each: about this many in total.
const MIN_MOVES_PER_ROUND: usize = 1 << 18;

/// Returns the game's moves whose indices are in the range, and the position before the first. The range may run past
/// the end.
fn moves<'a>(game_moves: &GameMoves<'a>, move_range: &Range<usize>) -> (State, &'a [MoveWord]) {
    let [first, end] = [move_range.start, move_range.end].map(|index| index.min(game_moves.words.len()));
    (game_moves.state_at(first).unwrap_or(*game_moves.start), &game_moves.words[first..end])
}

/// The state of the search for the games of one morsel that are asked about.
pub struct Novelties {
    morsel: Morsel,
    /// The games that need another round, each with its index in the morsel.
    open: Vec<(usize, AskedGame)>,
    /// The novelties found so far, each as the index of the game and the ply that its new move leads to.
    found: Vec<(usize, usize)>,
}

impl Novelties {
    /// Finds the novelties of the games of a scan, in the order of the corpus. A game has no novelty if all its moves
    /// were known.
    pub fn find(scan: &Scan) -> Result<Vec<Novelties>> {
        Novelties::in_rounds(scan, MIN_MOVES_PER_ROUND)
    }

    fn in_rounds(scan: &Scan, min_moves: usize) -> Result<Vec<Novelties>> {
        let asked = |morsel| {
            let Selection { morsel, games, .. } = scan.select(morsel)?;
            let indices: Vec<usize> = games.iter().collect();
            let orders = play_orders(&morsel, &indices)?;
            Ok((morsel, indices, orders))
        };
        let (mut all, mut orders) = (Vec::new(), Vec::new());
        for (morsel, indices, more) in
            scan.morsels().into_par_iter().map(asked).collect::<Result<Vec<_>>>()?
        {
            if !indices.is_empty() {
                let open = indices.into_iter().zip(orders.len() as AskedGame..).collect();
                all.push(Novelties { morsel, open, found: Vec::new() });
                orders.extend(more);
            }
        }
        let mut move_range = 0..FIRST_ROUND_MOVES;
        while let open @ 1.. = all.iter().map(|of_morsel| of_morsel.open.len()).sum::<usize>() {
            move_range.end = move_range.end.max(move_range.start + min_moves / open);
            let mut wanted = WantedMoves::new(&orders);
            all.iter().try_for_each(|of_morsel| of_morsel.start_round(&mut wanted, &move_range))?;
            wanted.remove_known(scan.corpus())?;
            all.par_iter_mut().try_for_each(|of_morsel| of_morsel.finish_round(&wanted, &move_range))?;
            move_range = move_range.end..move_range.end + move_range.end / 2;
        }
        all.iter_mut().for_each(|of_morsel| of_morsel.found.sort_unstable());
        Ok(all)
    }

    /// Adds the next moves of each open game to those that the round looks for.
    fn start_round(&self, wanted: &mut WantedMoves<'_>, move_range: &Range<usize>) -> Result<()> {
        check_cancelled()?;
        let morsel_moves = self.morsel.moves(Sidecars::NONE)?;
        for &(index, game) in &self.open {
            let (before, words) = moves(&morsel_moves.get(index)?, move_range);
            wanted.add(game, before, words);
        }
        Ok(())
    }

    /// Ends a round. Each open game gets its novelty, stays open, or is dropped because it has no more moves.
    fn finish_round(&mut self, wanted: &WantedMoves<'_>, move_range: &Range<usize>) -> Result<()> {
        let morsel_moves = self.morsel.moves(Sidecars::NONE)?;
        for (index, game) in std::mem::take(&mut self.open) {
            let game_moves = morsel_moves.get(index)?;
            let (before, words) = moves(&game_moves, move_range);
            match wanted.first_new(game, before, words) {
                Some(offset) => self.found.push((index, move_range.start + offset + 1)),
                None if game_moves.words.len() > move_range.end => self.open.push((index, game)),
                None => {}
            }
        }
        Ok(())
    }

    /// Returns each game that has a novelty, with that move.
    pub fn moves(&self) -> Result<Vec<(GameId, Transition)>> {
        let (morsel_moves, mut moves) = (self.morsel.moves(Sidecars::NONE)?, Vec::new());
        for &(index, ply) in &self.found {
            let played = morsel_moves.get(index)?.transition_to(ply);
            moves.extend(played.map(|played| (self.morsel.id(index), played)));
        }
        Ok(moves)
    }

    pub fn batch(moves: &[(GameId, Transition)]) -> Result<RecordBatch> {
        let mut table = TableBuilder::new(moves);
        table.count("game_id", |(id, _)| id.0 as i64);
        table.integer("ply", |(_, played)| Some(played.number as i32));
        table.integer("move_number", |(_, played)| Some(played.before?.move_number as i32));
        table.text("mover", |(_, played)| Some(played.before?.turn.name()));
        table.text("san", |(_, played)| played.san());
        table.text("fen", |(_, played)| Some(played.ply.state.fen()));
        table.finish()
    }
}

#[cfg(test)]
mod tests {
    use foldhash::HashSet;
    use plyscan_engine::chess::Game;
    use plyscan_engine::language::Expr;
    use plyscan_engine::testing::{narrow_games, random_games, rng};
    use rand::prelude::*;

    use super::*;
    use crate::corpus::MORSEL_GAMES;
    use crate::testing::{compile_games, compile_text};

    #[test]
    fn a_move_is_new_if_the_rights_to_castle_or_to_capture_en_passant_differ() {
        let novelty_of_second = |first: &str, second: &str| {
            let game = |fen| format!("[FEN \"{fen} 0 1\"]\n\n1. Kd1 *\n\n");
            let (_folder, corpus) = compile_text(&(game(first) + &game(second)), &Default::default());
            let all = Novelties::find(&Scan::new(&corpus, Expr::Constant(true))).unwrap();
            all[0].moves().unwrap().iter().any(|(id, _)| id.0 == 1)
        };
        assert!(novelty_of_second("4k3/8/8/8/8/8/8/4K2R w K -", "4k3/8/8/8/8/8/8/4K2R w - -"));
        assert!(novelty_of_second("4k3/8/8/3pP3/8/8/8/4K3 w - -", "4k3/8/8/3pP3/8/8/8/4K3 w - d6"));
        // No pawn can capture on d6.
        assert!(!novelty_of_second("4k3/8/8/3p4/8/8/8/4K3 w - -", "4k3/8/8/3p4/8/8/8/4K3 w - d6"));
    }

    /// Dates the games at random, with many ties. Returns the id of each game that then has a novelty, with its ply.
    fn date_and_find_plainly(games: &mut [Game]) -> Vec<(u64, usize)> {
        let mut random = rng(6);
        for game in &mut *games {
            game.tags.set("Date", ["?", "2020.??.??", "2020.03.04"].choose(&mut random).unwrap());
            game.tags.set("UTCTime", ["?", "09:00:00", "21:00:00"].choose(&mut random).unwrap());
            game.tags.set("Round", &random.random_range(1..13).to_string());
        }
        let mut by_age: Vec<usize> = (0..games.len()).collect();
        by_age.sort_by_cached_key(|&id| {
            let known = |name| games[id].tags.known(name);
            let date = known("Date").map(|date| date.replace('?', "0"));
            (date.is_none(), date, known("UTCTime"), known("Round").unwrap().parse::<u32>().unwrap())
        });
        let (mut known, mut expected) = (HashSet::default(), Vec::new());
        for id in by_age {
            let positions = games[id].moves().plies().map(|ply| ply.state.repetition_key());
            let own: Vec<_> = positions.zip(games[id].words.clone()).collect();
            expected.extend(
                own.iter().position(|played| !known.contains(played)).map(|index| (id as u64, index + 1)),
            );
            known.extend(own);
        }
        expected.sort_unstable();
        expected
    }

    fn found(scan: &Scan, min_moves: usize) -> Vec<(u64, usize)> {
        let all = Novelties::in_rounds(scan, min_moves).unwrap();
        let found = all.iter().flat_map(|of_morsel| of_morsel.moves().unwrap());
        found.map(|(id, played)| (id.0, played.number)).collect()
    }

    #[test]
    fn a_novelty_is_the_first_move_that_no_older_game_has() {
        let mut games = narrow_games(&mut rng(5), 150);
        games.extend(games[..10].to_vec());
        // These have captures and set-up positions, and the copies stay open through all rounds.
        let others = random_games(&mut rng(7), 40);
        games.extend(others.iter().chain(&others[..10]).cloned());
        let expected = date_and_find_plainly(&mut games);
        let (_folder, corpus) = compile_games(&games);
        for min_moves in [0, 3000, MIN_MOVES_PER_ROUND] {
            assert_eq!(found(&Scan::new(&corpus, Expr::Constant(true)), min_moves), expected);
        }
        assert!(
            expected.len() <= games.len() - 20 && expected.iter().any(|&(_, ply)| ply > FIRST_ROUND_MOVES)
        );
    }

    #[test]
    fn a_few_games_are_compared_with_every_stage_of_the_corpus() {
        let mut games = narrow_games(&mut rng(5), 3000);
        games = games.iter().cycle().take(MORSEL_GAMES + 1000).cloned().collect();
        let mut expected = date_and_find_plainly(&mut games);
        expected.retain(|(id, _)| id % 7 == 0);
        let (_folder, corpus) = compile_games(&games);
        let asked = Scan::from_ids(&corpus, (0..corpus.games()).step_by(7).map(GameId).collect()).unwrap();
        // With one thread, the first stage has one morsel.
        let pool = crate::background::thread_pool(1).unwrap();
        assert_eq!(pool.install(|| found(&asked, MIN_MOVES_PER_ROUND)), expected);
        assert!(expected.len() > 10, "{}", expected.len());
    }
}
