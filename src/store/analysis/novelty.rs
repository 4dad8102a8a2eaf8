//! This module finds the novelty of a game: its first move that no earlier game of the corpus had played in the same
//! position. Positions are the same by the rule of repetition, as in the explorer.
//!
//! The search runs in rounds. Each round takes the next few moves of the games whose novelty is not yet known, and
//! scans the whole corpus for the earliest game that played each of those moves. So it holds a few moves for each game
//! that is asked about, and never all moves of all games.

use std::hash::{BuildHasher, Hasher};
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::RecordBatch;
use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use plyscan_engine::chess::{
    GameId, GameMoves, HeaderField, Keyword, MoveWord, PlayOrder, Sidecars, State, Transition,
};
use rayon::prelude::*;

use crate::Result;
use crate::background::check_cancelled;
use crate::columns::TableBuilder;
use crate::corpus::{Corpus, Morsel};
use crate::scan::{Scan, Selection};

/// The number of half-moves of each game in the first round. Each later round takes half as many as all before it.
const FIRST_ROUND_MOVES: usize = 12;
/// A round reads the whole corpus, so where few games are left it takes more moves of each: about this many in total.
const MIN_MOVES_PER_ROUND: usize = 1 << 18;

/// A number that rises with the [order of play](plyscan_engine::chess::PlayOrder), but puts games without a year last.
type OrderKey = u64;

/// Gives each game its [`OrderKey`].
///
/// A game is only ever compared with a game that is asked about. So times and rounds are read only for the dates of the
/// games that are asked about, and on any other date all games have the rank 0.
struct OrderKeys {
    /// The rank of each game by time and round, for each morsel that has a game of such a date. The key is the morsel's
    /// first game id.
    ranks: HashMap<GameId, Vec<u32>>,
}

impl OrderKeys {
    fn new(corpus: &Corpus, asked: &[Novelties]) -> Result<OrderKeys> {
        let mut dates = HashSet::default();
        for Novelties { morsel, open, .. } in asked {
            let date = morsel.values(HeaderField::Date)?;
            dates.extend(open.iter().map(|&index| date(index)));
        }
        let of_morsel = |morsel| {
            check_cancelled()?;
            let morsel = corpus.morsel(morsel)?;
            let date = morsel.values(HeaderField::Date)?;
            let indices: Vec<usize> =
                (0..morsel.len()).filter(|&index| dates.contains(&date(index))).collect();
            let orders = morsel.play_orders(&indices)?;
            Ok((morsel.id(0), morsel.len(), indices, orders))
        };
        let mut by_morsel = corpus.morsels().into_par_iter().map(of_morsel).collect::<Result<Vec<_>>>()?;
        by_morsel.retain(|(_, _, indices, _)| !indices.is_empty());

        // The date comes before the rank in an order key, so the rank need not depend on it.
        let mut games = Vec::new();
        let mut ranks = Vec::new();
        for (morsel_index, (first_id, len, indices, orders)) in (0u32..).zip(by_morsel) {
            let game = |(index, order): (usize, PlayOrder)| {
                (order.time, order.round.packed(), morsel_index, index as u16)
            };
            games.extend(indices.into_iter().zip(orders).map(game));
            ranks.push((first_id, vec![0; len]));
        }
        games.par_sort_unstable();
        for (rank, (_, _, morsel_index, index)) in (0..).zip(games) {
            ranks[morsel_index as usize].1[usize::from(index)] = rank;
        }
        Ok(OrderKeys { ranks: ranks.into_iter().collect() })
    }

    /// Returns a function that gives the order key of a game from its index in the morsel.
    fn in_morsel<'a>(&'a self, morsel: &'a Morsel) -> Result<impl Fn(usize) -> OrderKey> {
        let (dates, ranks) = (morsel.values(HeaderField::Date)?, self.ranks.get(&morsel.id(0)));
        Ok(move |index| {
            let date = dates(index).map_or(u32::MAX, |date| date as u32);
            u64::from(date) << 32 | u64::from(ranks.map_or(0, |ranks| ranks[index]))
        })
    }
}

/// A hash of a move with the position before it.
type MoveKey = u64;

/// This runs for every move of the corpus. It hashes plain numbers, because the derived `Hash` of their types is not
/// inlined, and then takes several times as long.
#[inline(always)]
fn move_key(before: &State, word: MoveWord) -> MoveKey {
    // The move word already says whose turn it is.
    let (planes, _, castling, en_passant) = before.repetition_key();
    let mut hasher = FixedState::default().build_hasher();
    for plane in planes.0 {
        hasher.write_u64(plane);
    }
    hasher.write_u64(castling.0);
    hasher.write_u16(word.0);
    hasher.write_u8(en_passant.map_or(u8::MAX, u8::from));
    hasher.finish()
}

/// Returns the game's moves whose indices are in the range, each with the position before it. The range may run past
/// the end.
fn moves<'a>(
    game_moves: &GameMoves<'a>,
    move_range: Range<usize>,
) -> impl Iterator<Item = (State, MoveWord)> + use<'a> {
    let first = move_range.start.min(game_moves.words.len());
    let mut state = game_moves.state_at(first).unwrap_or(*game_moves.start);
    game_moves.words[first..move_range.end.min(game_moves.words.len())].iter().map(move |&word| {
        let before = state;
        state.play(word);
        (before, word)
    })
}

/// The state of the search for the games of one morsel that are asked about.
pub struct Novelties {
    morsel: Morsel,
    /// The indices of the games that need another round.
    open: Vec<usize>,
    /// The novelties found so far, each as the index of the game and the ply that its new move leads to.
    found: Vec<(usize, usize)>,
}

/// The moves that a round looks for.
struct WantedMoves {
    /// For each move, this holds the lowest order key found so far among the games that played it.
    earliest: HashMap<MoveKey, AtomicU64>,
    /// The range of the number of pieces on the boards before these moves.
    pieces: RangeInclusive<usize>,
    /// The highest order key among the games that these moves come from. A later game cannot be the first to play any
    /// of them.
    latest: OrderKey,
}

impl Novelties {
    /// Finds the novelties of the games of a scan, in the order of the corpus. A game has no novelty if all its moves
    /// were known.
    pub fn find(scan: &Scan) -> Result<Vec<Novelties>> {
        Novelties::in_rounds(scan, MIN_MOVES_PER_ROUND)
    }

    fn in_rounds(scan: &Scan, min_moves: usize) -> Result<Vec<Novelties>> {
        let asked = |Selection { morsel, games, .. }| {
            Ok(Novelties { morsel, open: games.iter().collect(), found: Vec::new() })
        };
        let mut all = scan.clone().map(asked).collect::<Result<Vec<_>>>()?;
        all.retain(|of_morsel| !of_morsel.open.is_empty());
        let order_keys = OrderKeys::new(scan.corpus(), &all)?;
        let mut move_range = 0..FIRST_ROUND_MOVES;
        while let open @ 1.. = all.iter().map(|of_morsel| of_morsel.open.len()).sum::<usize>() {
            move_range.end = move_range.end.max(move_range.start + min_moves / open);
            let wanted = WantedMoves::new(&all, &move_range, &order_keys)?;
            wanted.find_earliest(scan.corpus(), &order_keys)?;
            all.par_iter_mut()
                .try_for_each(|of_morsel| of_morsel.finish_round(&wanted, &move_range, &order_keys))?;
            move_range = move_range.end..move_range.end + move_range.end / 2;
        }
        all.iter_mut().for_each(|of_morsel| of_morsel.found.sort_unstable());
        Ok(all)
    }

    /// Ends a round. Each open game gets its novelty, stays open, or is dropped because it has no more moves.
    fn finish_round(
        &mut self,
        wanted: &WantedMoves,
        move_range: &Range<usize>,
        order_keys: &OrderKeys,
    ) -> Result<()> {
        let (morsel_moves, order_key) =
            (self.morsel.moves(Sidecars::NONE)?, order_keys.in_morsel(&self.morsel)?);
        for index in std::mem::take(&mut self.open) {
            let game_moves = morsel_moves.get(index)?;
            let is_new = |(before, word)| {
                let earliest = wanted.earliest.get(&move_key(&before, word));
                earliest.is_some_and(|first| first.load(Relaxed) == order_key(index))
            };
            match moves(&game_moves, move_range.clone()).position(is_new) {
                Some(offset) => self.found.push((index, move_range.start + offset + 1)),
                None if game_moves.words.len() > move_range.end => self.open.push(index),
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

impl WantedMoves {
    fn new(all: &[Novelties], move_range: &Range<usize>, order_keys: &OrderKeys) -> Result<WantedMoves> {
        let (mut earliest, mut fewest, mut most) = (HashMap::default(), usize::MAX, 0);
        let mut latest = 0;
        for Novelties { morsel, open, .. } in all {
            check_cancelled()?;
            let (morsel_moves, order_key) = (morsel.moves(Sidecars::NONE)?, order_keys.in_morsel(morsel)?);
            for &index in open {
                latest = latest.max(order_key(index));
                for (before, word) in moves(&morsel_moves.get(index)?, move_range.clone()) {
                    earliest.insert(move_key(&before, word), AtomicU64::new(OrderKey::MAX));
                    let pieces = before.planes.occupied().count();
                    (fewest, most) = (fewest.min(pieces), most.max(pieces));
                }
            }
        }
        Ok(WantedMoves { earliest, pieces: fewest..=most, latest })
    }

    /// Scans the corpus for the earliest game that played each move.
    fn find_earliest(&self, corpus: &Corpus, order_keys: &OrderKeys) -> Result<()> {
        corpus.morsels().into_par_iter().try_for_each(|morsel| {
            check_cancelled()?;
            let morsel = corpus.morsel(morsel)?;
            let (morsel_moves, order_key) = (morsel.moves(Sidecars::NONE)?, order_keys.in_morsel(&morsel)?);
            for index in (0..morsel.len()).filter(|&index| order_key(index) <= self.latest) {
                self.record_game(&morsel_moves.get(index)?, order_key(index));
            }
            Ok(())
        })
    }

    /// Records this game as the earliest for each wanted move that it plays, unless an earlier game is known.
    fn record_game(&self, game_moves: &GameMoves<'_>, order_key: OrderKey) {
        let mut pieces = game_moves.start.planes.occupied().count();
        for (before, word) in moves(game_moves, 0..usize::MAX) {
            if pieces < *self.pieces.start() {
                return;
            }
            // Most games are not the earliest. Loading first avoids a write, which would take the cache line from
            // other threads.
            if self.pieces.contains(&pieces)
                && let Some(first) = self.earliest.get(&move_key(&before, word))
                && order_key < first.load(Relaxed)
            {
                first.fetch_min(order_key, Relaxed);
            }
            pieces = pieces.saturating_sub(word.is_capture().into());
        }
    }
}

#[cfg(test)]
mod tests {
    use plyscan_engine::language::Expr;
    use plyscan_engine::testing::{narrow_games, rng};
    use rand::prelude::*;

    use super::*;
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

    #[test]
    fn a_novelty_is_the_first_move_that_no_older_game_has() {
        let mut games = narrow_games(&mut rng(5), 150);
        games.extend(games[..10].to_vec());
        let mut random = rng(6);
        for game in &mut games {
            game.tags.set("Date", ["?", "2020.??.??", "2020.03.04"].choose(&mut random).unwrap());
            game.tags.set("UTCTime", ["?", "09:00:00", "21:00:00"].choose(&mut random).unwrap());
            game.tags.set("Round", &random.random_range(1..13).to_string());
        }
        let (_folder, corpus) = compile_games(&games);
        let mut by_age: Vec<usize> = (0..games.len()).collect();
        by_age.sort_by_key(|&id| {
            let known = |name| games[id].tags.known(name);
            let date = known("Date").map(|date| date.replace('?', "0"));
            (date.is_none(), date, known("UTCTime"), known("Round").unwrap().parse::<u32>().unwrap())
        });
        let (mut known, mut expected) = (Vec::new(), Vec::new());
        for id in by_age {
            let own: Vec<_> =
                games[id].moves().plies().map(|ply| ply.state.epd()).zip(games[id].words.clone()).collect();
            expected.extend(
                own.iter().position(|played| !known.contains(played)).map(|index| (id as u64, index + 1)),
            );
            known.extend(own);
        }
        expected.sort_unstable();
        for min_moves in [0, 3000, MIN_MOVES_PER_ROUND] {
            let all = Novelties::in_rounds(&Scan::new(&corpus, Expr::Constant(true)), min_moves).unwrap();
            let found = all.iter().flat_map(|of_morsel| of_morsel.moves().unwrap());
            assert_eq!(found.map(|(id, played)| (id.0, played.number)).collect::<Vec<_>>(), expected);
        }
        assert!(expected.len() <= 150 && expected.iter().any(|&(_, ply)| ply > FIRST_ROUND_MOVES));
    }
}
