//! This module defines the loop that a Rust programmer would write with shakmaty, over moves that are already decoded.

use plyscan::Corpus;
use plyscan_engine::chess::Game;
use shakmaty::{Bitboard, Chess, Color, File, Move, Position};

/// Reads every game of a corpus.
pub fn read_games(corpus: &Corpus) -> Vec<Game> {
    corpus.all_games().map(|game| game.unwrap().1).collect()
}

pub struct Games(Vec<(Chess, Vec<Move>)>);

impl Games {
    pub fn decode(games: &[Game]) -> Games {
        let decode = |game: &Game| {
            let start = game.moves().start.to_chess().expect("a stored start is legal");
            let mut position = start.clone();
            let moves = game.words.iter().map(|word| {
                let parts = word.parts().expect("a stored word names a move");
                let candidates = parts.wing().map_or_else(
                    || position.san_candidates(parts.role, parts.to),
                    |wing| position.castling_moves(wing),
                );
                let fits = |m: &Move| m.from() == Some(parts.from) && m.promotion() == parts.promotion();
                let m = candidates.into_iter().find(fits).expect("a stored move is legal");
                position.play_unchecked(m);
                m
            });
            (start, moves.collect())
        };
        Games(games.iter().map(decode).collect())
    }

    /// The games in which `holds` is true at more than `plies` plies. Every ply is looked at.
    pub fn count(&self, plies: usize, holds: impl Fn(&Chess) -> bool) -> u64 {
        let passes = |(start, moves): &&(Chess, Vec<Move>)| {
            let (mut position, mut count) = (start.clone(), usize::from(holds(start)));
            for &m in moves {
                position.play_unchecked(m);
                count += usize::from(holds(&position));
            }
            count > plies
        };
        self.0.iter().filter(passes).count() as u64
    }
}

pub fn white_passed_pawn(position: &Chess) -> bool {
    let enemy = position.board().by_piece(Color::Black.pawn());
    let mut stopped =
        (enemy | (enemy & !Bitboard::from(File::A)).shift(-1) | (enemy & !Bitboard::from(File::H)).shift(1))
            .shift(-8);
    [-8, -16, -32].into_iter().for_each(|steps| stopped |= stopped.shift(steps));
    (position.board().by_piece(Color::White.pawn()) & !stopped).any()
}
