//! This module builds and reads the departures index, which records the order in which a game's pawns leave their home
//! squares.
//!
//! A pawn never returns home. So a position can occur only in a game whose first departures are exactly the home pawns
//! that the position lacks, which rules out most games in a search for an early position.

use plyscan_engine::chess::{GameMoves, HomePawns, MoveWord};
use shakmaty::Square;

use crate::Result;
use crate::corpus::Morsel;
use crate::corpus::format::part::Part;

const PAWNS: usize = 16;
const ORDER_BITS: usize = 4;
pub const COLUMNS: usize = PAWNS * ORDER_BITS;

/// The departure order of one game. Four bits for each pawn say how many pawns left home before it. A pawn that stays
/// has 15, as the last to leave would.
#[derive(Clone, Copy)]
pub struct Departures(pub u64);

const fn pawn_number(home: Square) -> usize {
    home as usize / 32 * 8 + home as usize % 8
}

/// For each move word without its captured piece, this has a bit for each pawn home square that the move leaves or
/// enters.
static TOUCHED: [u16; MoveWord::QUIET] = {
    const fn bit(square: Square) -> u16 {
        if HomePawns::SQUARES.contains(square) { 1 << pawn_number(square) } else { 0 }
    }
    let mut touched = [0; _];
    let mut word = 0;
    while word < MoveWord::QUIET {
        if let Some(parts) = MoveWord(word as u16).parts() {
            touched[word] = bit(parts.from) | bit(parts.to);
        }
        word += 1;
    }
    touched
};

impl Departures {
    #[inline(always)]
    pub fn new(moves: GameMoves<'_>) -> Departures {
        let (mut order, mut gone, mut home) = ([0u16; 2 * PAWNS], 0, u16::MAX);
        // A branch on whether a move is a departure would be unpredictable. So every move is written to the next
        // entry, and only a departure advances the count.
        let mut touch = |squares: u16| {
            order[gone % (2 * PAWNS)] = home & squares;
            gone += usize::from(home & squares != 0);
            home &= !squares;
        };
        HomePawns::from_planes(&moves.start.planes)
            .vacated()
            .for_each(|square| touch(1 << pawn_number(square)));
        moves.words.iter().for_each(|word| touch(TOUCHED[word.quiet_index()]));
        let mut ordinals = !0;
        for (ordinal, leaving) in (0..PAWNS as u64).zip(order).take(gone) {
            ordinals ^= (15 - ordinal) << (leaving.trailing_zeros() as usize % PAWNS * ORDER_BITS);
        }
        Departures(ordinals)
    }
}

impl Morsel {
    /// Clears the bit in `games` of each game in which the pawns at home were never exactly `home`. It may leave some
    /// such games set, and leaves all set if the segment lacks the index.
    pub fn retain_with_home_pawns(&self, home: HomePawns, games: &mut [u64]) -> Result<()> {
        let gone = home.vacated().count();
        if gone == PAWNS {
            return Ok(());
        }
        for square in home.vacated() {
            // This says for each game whether the pawn's number in the departure order is below `gone`. The comparison
            // goes from the low bits to the high ones.
            let mut is_below = vec![0; games.len()];
            for bit in gone.trailing_zeros() as usize..ORDER_BITS {
                let Some(column) =
                    self.bit_column(Part::Departures, COLUMNS, pawn_number(square) * ORDER_BITS + bit)?
                else {
                    return Ok(());
                };
                for (is_below, set) in is_below.iter_mut().zip(column) {
                    *is_below = if gone >> bit & 1 == 1 { *is_below | !set } else { *is_below & !set };
                }
            }
            games.iter_mut().zip(is_below).for_each(|(games, is_below)| *games &= is_below);
        }
        Ok(())
    }
}
