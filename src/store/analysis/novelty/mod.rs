//! This module finds the novelty of a game: its first move that leaves all earlier games of the corpus, and does not
//! transpose back into one of them soon after. Positions are the same by the rule of repetition, as in the explorer.
//!
//! The search runs in rounds. Each round takes the next few positions of the games whose novelty is not yet known, and
//! scans the corpus once for earlier games that had those [`WantedPositions`]. So it holds a few positions for each game
//! that is asked about, and never all positions of all games.
//!
//! The rounds go by the number of pieces, from the most to the fewest. Pieces never come back, so a round needs only one
//! stretch of each game of the corpus, and all rounds together look at each position about once.

mod asked;
mod counts;
mod in_line;
mod key;
mod prefilter;
mod rows;
mod wanted;

use std::ops::RangeInclusive;

use arrow::array::RecordBatch;
use plyscan_engine::chess::{GameId, GameMoves, Keyword, MoveWord, Sidecars, State, Transition};
use rayon::prelude::*;
use shakmaty::Square;

use self::asked::{AskedGame, AskedGames};
pub use self::in_line::NoveltyOptions;
use self::rows::ListedNovelty;
use self::wanted::{PositionList, WantedPositions};
use crate::Result;
use crate::background::check_cancelled;
use crate::columns::TableBuilder;
use crate::corpus::Morsel;
use crate::scan::Scan;

/// A move is no novelty if one of this many positions, from the one that it leads to on, is that of an earlier game.
const TRANSPOSING_PLIES: usize = 12;
/// A round takes at least this many positions for each open game, on average.
const POSITIONS_PER_GAME: usize = 24;
/// A round reads the whole corpus, so it takes at least this many positions however few games are open.
const MIN_POSITIONS_PER_ROUND: usize = 1 << 18;

/// A number of positions for each number of pieces.
type PositionsByPieces = [usize; Square::ALL.len() + 1];

/// A game whose novelty is not yet known.
struct OpenGame {
    asked: AskedGame,
    /// The last ply whose position has been looked for, or else the first ply.
    last_ply: usize,
    /// The last ply so far whose position an earlier game had, or else the first ply.
    last_known_ply: usize,
}

impl OpenGame {
    /// Returns the number of pieces in each of the game's positions that have not been looked for.
    fn pieces_ahead(&self, moves: &GameMoves<'_>) -> impl Iterator<Item = usize> {
        let after_each_move =
            moves.words.iter().scan(moves.start.planes.occupied().count(), |pieces, word| {
                *pieces = pieces.saturating_sub(word.is_capture().into());
                Some(*pieces)
            });
        after_each_move.skip(self.last_ply)
    }

    /// Returns the game's moves of the round for these numbers of pieces, with the position before them.
    fn moves<'a>(&self, moves: &GameMoves<'a>, round: &RangeInclusive<usize>) -> (State, &'a [MoveWord]) {
        let plies = self.pieces_ahead(moves).take_while(|pieces| round.contains(pieces)).count();
        (moves.state_at(self.last_ply).unwrap_or(*moves.start), &moves.words[self.last_ply..][..plies])
    }
}

/// The state of the search for the games of one morsel that are asked about.
pub struct Novelties {
    morsel: Morsel,
    open: Vec<OpenGame>,
    /// The novelties found so far, each as the game and the ply that its new move leads to.
    found: Vec<(AskedGame, usize)>,
}

/// Chooses the numbers of pieces that the next round looks at. Returns `None` if no open game has a position left.
fn next_round(all: &[Novelties], min_positions: usize) -> Result<Option<RangeInclusive<usize>>> {
    let by_morsel = all.par_iter().map(Novelties::positions_ahead).collect::<Result<Vec<_>>>()?;
    let open_games: usize = all.iter().map(|of_morsel| of_morsel.open.len()).sum();
    let enough = min_positions.max(POSITIONS_PER_GAME * open_games);
    let (mut round, mut positions): (Option<RangeInclusive<usize>>, usize) = (None, 0);
    for pieces in (0..=Square::ALL.len()).rev() {
        let more: usize = by_morsel.iter().map(|ahead| ahead[pieces]).sum();
        if more > 0 && positions < enough {
            round = Some(pieces..=round.map_or(pieces, |round| *round.end()));
            positions += more;
        }
    }
    Ok(round)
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
        let (asked, by_morsel) = AskedGames::read(scan, after)?;
        let mut all: Vec<_> =
            by_morsel.into_iter().map(|(morsel, games)| Novelties::new(morsel, games)).collect();
        while let Some(round) = next_round(&all, min_positions)? {
            let lists = all.par_iter().map(|of_morsel| of_morsel.positions_of(&round));
            let mut wanted = WantedPositions::new(&asked, round.clone(), lists)?;
            wanted.remove_known(scan.corpus())?;
            all.par_iter_mut().try_for_each(|of_morsel| of_morsel.finish_round(&wanted, &round))?;
        }
        all.iter_mut().for_each(|of_morsel| of_morsel.found.sort_unstable_by_key(|(game, _)| game.index));
        Ok(all)
    }

    fn new(morsel: Morsel, games: Vec<AskedGame>) -> Novelties {
        let open =
            |asked: AskedGame| OpenGame { asked, last_ply: asked.first_ply, last_known_ply: asked.first_ply };
        Novelties { morsel, open: games.into_iter().map(open).collect(), found: Vec::new() }
    }

    /// Counts the positions of the open games that have not been looked for.
    fn positions_ahead(&self) -> Result<PositionsByPieces> {
        let (morsel_moves, mut positions) = (self.morsel.moves(Sidecars::NONE)?, [0; _]);
        for game in &self.open {
            let moves = morsel_moves.get(game.asked.index_in_morsel)?;
            game.pieces_ahead(&moves).for_each(|pieces| positions[pieces] += 1);
        }
        Ok(positions)
    }

    /// Lists the positions that the open games have in a round.
    fn positions_of(&self, round: &RangeInclusive<usize>) -> Result<PositionList> {
        check_cancelled()?;
        let (morsel_moves, mut positions) = (self.morsel.moves(Sidecars::NONE)?, PositionList::default());
        for game in &self.open {
            let (before, words) = game.moves(&morsel_moves.get(game.asked.index_in_morsel)?, round);
            positions.add(game.asked.index, before, words);
        }
        Ok(positions)
    }

    /// Ends a round. Each open game gets its novelty, stays open, or is dropped because it has none.
    fn finish_round(&mut self, wanted: &WantedPositions<'_>, round: &RangeInclusive<usize>) -> Result<()> {
        let morsel_moves = self.morsel.moves(Sidecars::NONE)?;
        for mut game in std::mem::take(&mut self.open) {
            let moves = morsel_moves.get(game.asked.index_in_morsel)?;
            let (mut state, words) = game.moves(&moves, round);
            for &word in words {
                if game.last_ply - game.last_known_ply == TRANSPOSING_PLIES {
                    break;
                }
                state.play(word);
                game.last_ply += 1;
                if !wanted.is_new(game.asked.index, &state) {
                    game.last_known_ply = game.last_ply;
                }
            }
            let new_plies = game.last_ply - game.last_known_ply;
            if new_plies < TRANSPOSING_PLIES && game.last_ply < moves.words.len() {
                self.open.push(game);
            } else if new_plies > 0 && !moves.words[game.last_known_ply].is_null() {
                self.found.push((game.asked, game.last_known_ply + 1));
            }
        }
        Ok(())
    }

    /// Returns each novelty with the order of play of its game.
    fn listed(&self) -> Result<Vec<ListedNovelty>> {
        let indices: Vec<usize> = self.found.iter().map(|(game, _)| game.index_in_morsel).collect();
        let with_orders = self.found.iter().zip(self.morsel.play_orders(&indices)?);
        Ok(with_orders
            .map(|(&(game, ply), order)| ListedNovelty { order, first_ply: game.first_ply, ply })
            .collect())
    }

    /// Returns each game that has a novelty, with that move.
    pub fn moves(&self) -> Result<Vec<(GameId, Transition)>> {
        let (morsel_moves, mut moves) = (self.morsel.moves(Sidecars::NONE)?, Vec::new());
        for &(AskedGame { index_in_morsel, .. }, ply) in &self.found {
            let played = morsel_moves.get(index_in_morsel)?.transition_to(ply);
            moves.extend(played.map(|played| (self.morsel.id(index_in_morsel), played)));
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
    use plyscan_engine::testing::{narrow_games, random_games, read_games, rng};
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
        // These have captures and set-up positions. A game whose first half is also a game can stay open for many rounds.
        let others = random_games(&mut rng(7), 40);
        games.extend(others.iter().chain(&others[..10]).cloned().chain(others[5..30].iter().map(first_half)));
        let expected = date_and_find_plainly(&mut games);
        let (_folder, corpus) = compile_games(&games);
        for min_positions in [0, 3000, MIN_POSITIONS_PER_ROUND] {
            assert_eq!(found(&Scan::new(&corpus, Expr::Constant(true)), min_positions), expected);
        }
        assert!(expected.len() <= games.len() - 20);

        let (_, by_morsel) = AskedGames::read(&Scan::new(&corpus, Expr::Constant(true)), None).unwrap();
        let all: Vec<_> =
            by_morsel.into_iter().map(|(morsel, games)| Novelties::new(morsel, games)).collect();
        let first_round = next_round(&all, 0).unwrap().unwrap();
        let pieces_at =
            |&(id, ply): &(u64, usize)| games[id as usize].moves().planes_at(ply).occupied().count();
        assert!(expected.iter().map(pieces_at).any(|pieces| pieces < *first_round.start()));
    }

    fn first_half(game: &Game) -> Game {
        let text = plyscan_engine::pgn::line_text(game.moves().start, &game.words[..game.words.len() / 2]);
        read_games(format!("[FEN \"{}\"]\n\n{text} *", game.moves().start.fen())).remove(0)
    }

    #[test]
    fn of_games_with_the_same_moves_only_the_earliest_has_a_novelty() {
        let game = |year, moves| format!("[Date \"{year}.01.01\"]\n\n{moves} *\n\n");
        let games = [(2003, "1. e4 e5"), (2001, "1. e4 e5"), (2002, "1. e4 e5"), (2004, "1. e4 e5 2. Nf3")];
        let (_folder, corpus) =
            compile_text(&games.map(|(year, moves)| game(year, moves)).concat(), &Default::default());
        let among = |ids: &[u64]| {
            let asked = Scan::from_ids(&corpus, ids.iter().copied().map(GameId).collect()).unwrap();
            found(&asked, MIN_POSITIONS_PER_ROUND)
        };
        assert_eq!(among(&[0, 1, 2, 3]), [(1, 1), (3, 3)]);
        assert_eq!(among(&[0, 2, 3]), [(3, 3)]);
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
