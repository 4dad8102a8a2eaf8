//! This module finds the novelty of a game: its first move that leaves all earlier games of the corpus, and does not
//! transpose back into one of them soon after. Positions are the same by the rule of repetition, as in the explorer.
//!
//! The search runs in rounds. Each round takes the next few positions of the games whose novelty is not yet known, and
//! scans the corpus once for earlier games that had those [`WantedPositions`]. So it holds a few positions for each game
//! that is asked about, and never all positions of all games.

mod in_line;
mod prefilter;
mod wanted;

use std::ops::Range;

use arrow::array::RecordBatch;
use plyscan_engine::chess::{GameId, GameMoves, Keyword, MoveWord, PlayOrder, Sidecars, State, Transition};
use rayon::prelude::*;

pub use self::in_line::NoveltyOptions;
use self::wanted::{AskedGame, WantedPositions, play_orders};
use crate::Result;
use crate::background::check_cancelled;
use crate::columns::TableBuilder;
use crate::corpus::Morsel;
use crate::scan::{Scan, Selection};

/// A move is no novelty if one of this many positions, from the one that it leads to on, is that of an earlier game.
const TRANSPOSING_PLIES: usize = 12;
/// The number of half-moves of each game in the first round. Each later round takes half as many as all before it.
const FIRST_ROUND_MOVES: usize = 16;
/// A round reads the whole corpus, so it takes more moves of each game until it has this many different positions.
const MIN_POSITIONS_PER_ROUND: usize = 1 << 20;

/// Returns the first ply at which a game has a position.
fn first_ply_with(moves: &GameMoves<'_>, state: &State) -> Option<usize> {
    moves.states_at(0..moves.positions()).position(|reached| reached.repeats(state))
}

/// A game whose novelty is not yet known.
struct OpenGame {
    /// The game's index in its morsel.
    index: usize,
    asked: AskedGame,
    /// The ply from which the novelty is sought.
    first_ply: usize,
    /// The last ply so far whose position an earlier game had, or else `first_ply`.
    last_known_ply: usize,
}

impl OpenGame {
    /// Returns the game's moves of a round, with the ply and the position before them. The round may run past the game's end.
    fn moves<'a>(&self, moves: &GameMoves<'a>, round: &Range<usize>) -> (usize, State, &'a [MoveWord]) {
        let [first, end] =
            [round.start, round.end].map(|offset| (self.first_ply + offset).min(moves.words.len()));
        (first, moves.state_at(first).unwrap_or(*moves.start), &moves.words[first..end])
    }
}

/// The state of the search for the games of one morsel that are asked about.
pub struct Novelties {
    morsel: Morsel,
    open: Vec<OpenGame>,
    /// The novelties found so far, each as the index of the game and the ply that its new move leads to.
    found: Vec<(usize, usize)>,
}

/// Adds the positions after these moves of each open game to those that a round looks for. Returns the number of games that
/// have further moves.
fn add_moves(all: &[Novelties], wanted: &mut WantedPositions<'_>, offsets: &Range<usize>) -> Result<usize> {
    let mut longer_games = 0;
    for Novelties { morsel, open, .. } in all {
        check_cancelled()?;
        let morsel_moves = morsel.moves(Sidecars::NONE)?;
        for game in open {
            let moves_left = morsel_moves.positions(game.index) - 1 - game.first_ply;
            if moves_left > offsets.start {
                let (_, before, words) = game.moves(&morsel_moves.get(game.index)?, offsets);
                wanted.add(game.asked, before, words);
            }
            longer_games += usize::from(moves_left > offsets.end);
        }
    }
    Ok(longer_games)
}

impl Novelties {
    /// Finds the novelties of the games of a scan, in the order of the corpus. A game has no novelty if it ends in a known
    /// position before it has one, or if it leaves the earlier games by a null move.
    pub fn find(scan: &Scan) -> Result<Vec<Novelties>> {
        Novelties::in_rounds(scan, None, MIN_POSITIONS_PER_ROUND)
    }

    /// Does what [`find`](Novelties::find) does, from the ply at which each game first has this position. A game that
    /// never has it is left out.
    fn find_after(scan: &Scan, state: &State) -> Result<Vec<Novelties>> {
        Novelties::in_rounds(scan, Some(state), MIN_POSITIONS_PER_ROUND)
    }

    fn in_rounds(scan: &Scan, after: Option<&State>, min_positions: usize) -> Result<Vec<Novelties>> {
        let asked = |morsel| {
            let Selection { morsel, games, .. } = scan.select(morsel)?;
            let mut starts: Vec<(usize, usize)> = Vec::new();
            match after.filter(|_| games.any()) {
                Some(state) => {
                    let morsel_moves = morsel.moves(Sidecars::NONE)?;
                    for index in games.iter() {
                        starts
                            .extend(first_ply_with(&morsel_moves.get(index)?, state).map(|ply| (index, ply)));
                    }
                }
                None => starts.extend(games.iter().map(|index| (index, 0))),
            }
            let indices: Vec<usize> = starts.iter().map(|&(index, _)| index).collect();
            Ok((play_orders(&morsel, &indices)?, morsel, starts.into_iter()))
        };
        let (mut all, mut orders) = (Vec::new(), Vec::new());
        for (more, morsel, games) in scan.morsels().into_par_iter().map(asked).collect::<Result<Vec<_>>>()? {
            if !more.is_empty() {
                let open = |((index, first_ply), asked)| OpenGame {
                    index,
                    asked,
                    first_ply,
                    last_known_ply: first_ply,
                };
                let open = games.zip(orders.len() as AskedGame..).map(open).collect();
                all.push(Novelties { morsel, open, found: Vec::new() });
                orders.extend(more);
            }
        }
        let mut round = 0..FIRST_ROUND_MOVES;
        while all.iter().any(|of_morsel| !of_morsel.open.is_empty()) {
            let mut wanted = WantedPositions::new(&orders);
            let mut longer_games = add_moves(&all, &mut wanted, &round)?;
            while longer_games > 0 && wanted.len() < min_positions {
                let more = ((min_positions - wanted.len()) / longer_games).max(FIRST_ROUND_MOVES);
                longer_games = add_moves(&all, &mut wanted, &(round.end..round.end + more))?;
                round.end += more;
            }
            wanted.remove_known(scan.corpus())?;
            all.par_iter_mut().try_for_each(|of_morsel| of_morsel.finish_round(&wanted, &round))?;
            round = round.end..round.end + round.end / 2;
        }
        all.iter_mut().for_each(|of_morsel| of_morsel.found.sort_unstable());
        Ok(all)
    }

    /// Ends a round. Each open game gets its novelty, stays open, or is dropped because it has none.
    fn finish_round(&mut self, wanted: &WantedPositions<'_>, round: &Range<usize>) -> Result<()> {
        let morsel_moves = self.morsel.moves(Sidecars::NONE)?;
        for mut game in std::mem::take(&mut self.open) {
            let moves = morsel_moves.get(game.index)?;
            let (mut ply, mut state, words) = game.moves(&moves, round);
            for &word in words {
                if ply - game.last_known_ply == TRANSPOSING_PLIES {
                    break;
                }
                state.play(word);
                ply += 1;
                if !wanted.is_new(game.asked, &state) {
                    game.last_known_ply = ply;
                }
            }
            if ply - game.last_known_ply < TRANSPOSING_PLIES && ply < moves.words.len() {
                self.open.push(game);
            } else if game.last_known_ply < ply && !moves.words[game.last_known_ply].is_null() {
                self.found.push((game.index, game.last_known_ply + 1));
            }
        }
        Ok(())
    }

    /// Returns the order of play of each game that has a novelty.
    fn play_orders(&self) -> Result<Vec<PlayOrder>> {
        self.morsel.play_orders(&self.found.iter().map(|&(index, _)| index).collect::<Vec<_>>())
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

    /// Returns the ply of the second game's novelty. Each game is a FEN without its counters, or nothing, and its moves.
    fn novelty_of_second(games: [(&str, &str); 2]) -> Option<usize> {
        let tag = |fen: &str| if fen.is_empty() { String::new() } else { format!("[FEN \"{fen} 0 1\"]\n\n") };
        let text = games.map(|(fen, moves)| format!("{}{moves} *\n\n", tag(fen))).concat();
        let (_folder, corpus) = compile_text(&text, &Default::default());
        let all = found(&Scan::new(&corpus, Expr::Constant(true)), MIN_POSITIONS_PER_ROUND);
        all.into_iter().find(|&(id, _)| id == 1).map(|(_, ply)| ply)
    }

    #[test]
    fn a_position_is_new_if_the_rights_to_castle_or_to_capture_en_passant_differ() {
        let after_e4 = |first, second| novelty_of_second([(first, "1. e4"), (second, "1. e4")]);
        assert_eq!(after_e4("4k3/8/8/8/8/8/4P3/4K2R w K -", "4k3/8/8/8/8/8/4P3/4K2R w - -"), Some(1));
        assert_eq!(after_e4("4k3/8/8/8/3p4/4P3/8/4K3 w - -", "4k3/8/8/8/3p4/8/4P3/4K3 w - -"), Some(1));
        // No pawn can capture on e3.
        assert_eq!(after_e4("4k3/8/8/8/8/4P3/8/4K3 w - -", "4k3/8/8/8/8/8/4P3/4K3 w - -"), None);
    }

    #[test]
    fn a_move_that_transposes_back_is_no_novelty() {
        let after_known =
            |moves: &str| novelty_of_second([("", "1. d4 d5 2. c4 e6 3. Nc3 Nf6"), ("", moves)]);
        assert_eq!(after_known("1. c4 e6 2. Nc3 d5 3. d4 Be7"), Some(6));
        assert_eq!(after_known("1. c4 e6 2. Nc3 d5 3. d4"), None);
        assert_eq!(after_known("1. c4 e6 2. Nc3 d5 3. e3"), Some(1));
        assert_eq!(after_known("1. d4 d5 2. -- e6"), None);
        // These games are back at the twelfth half-move, and at the thirteenth.
        let away = "1. Nf3 Nc6 2. Ne5 Nb4 3. d4 Na6 4. c4 d5 5. Nf3 e6";
        assert_eq!(after_known(&format!("{away} 6. Ng1 Nb8")), None);
        assert_eq!(after_known(&format!("{away} 6. Nc3 Nb8 7. Ng1")), Some(1));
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
            let own: Vec<_> = games[id].moves().plies().map(|ply| ply.state.repetition_key()).collect();
            let stays_new =
                |&ply: &usize| own[ply..].iter().take(12).all(|position| !known.contains(position));
            let first_new = (1..own.len()).find(stays_new).filter(|ply| !games[id].words[ply - 1].is_null());
            expected.extend(first_new.map(|ply| (id as u64, ply)));
            known.extend(own);
        }
        expected.sort_unstable();
        expected
    }

    fn found(scan: &Scan, min_positions: usize) -> Vec<(u64, usize)> {
        let all = Novelties::in_rounds(scan, None, min_positions).unwrap();
        let found = all.iter().flat_map(|of_morsel| of_morsel.moves().unwrap());
        found.map(|(id, played)| (id.0, played.number)).collect()
    }

    #[test]
    fn a_novelty_is_the_first_move_that_leaves_all_older_games() {
        let mut games = narrow_games(&mut rng(5), 150);
        games.extend(games[..10].to_vec());
        // These have captures and set-up positions, and the copies stay open through all rounds.
        let others = random_games(&mut rng(7), 40);
        games.extend(others.iter().chain(&others[..10]).cloned());
        let expected = date_and_find_plainly(&mut games);
        let (_folder, corpus) = compile_games(&games);
        for min_positions in [0, 3000, MIN_POSITIONS_PER_ROUND] {
            assert_eq!(found(&Scan::new(&corpus, Expr::Constant(true)), min_positions), expected);
        }
        assert!(
            expected.len() <= games.len() - 20
                && expected.iter().any(|&(_, ply)| ply + TRANSPOSING_PLIES > FIRST_ROUND_MOVES)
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
        assert_eq!(pool.install(|| found(&asked, MIN_POSITIONS_PER_ROUND)), expected);
        assert!(expected.len() > 10, "{}", expected.len());
    }
}
