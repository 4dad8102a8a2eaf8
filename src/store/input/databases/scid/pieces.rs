//! This module turns the code of a move in a Scid database into its squares.
//!
//! A code is one byte. Its high four bits give the piece's place in its side's list, and its low four bits, the *way*, say
//! where that piece goes.

use std::array;
use std::sync::LazyLock;

use plyscan_engine::chess::{MoveWord, State};
use shakmaty::{ByColor, CastlingSide, Color, File, Piece, Rank, Role, Square};

use crate::input::databases::writer::{GameWriter, StoredMove};

type MovesOfPiece = [[Option<StoredMove>; 16]; 64];

/// The move of each piece, by its square and its way. A table saves a branch on the kind of piece, which cannot be predicted.
static MOVES: LazyLock<Box<[[MovesOfPiece; 6]; 2]>> = LazyLock::new(|| {
    let of_piece = |piece| Square::ALL.map(|from| array::from_fn(|way| move_of(piece, from, way)));
    Box::new([Color::Black, Color::White].map(|color| Role::ALL.map(|role| of_piece(role.of(color)))))
});

/// Returns `None` if the way stands for no move, or for a queen's move on a diagonal.
fn move_of(Piece { color, role }: Piece, from: Square, way: usize) -> Option<StoredMove> {
    let (file, rank, mut promotion) = (File::ALL[way % 8], Rank::ALL[way % 8], None);
    let to = match role {
        Role::King if way == 0 => return Some(StoredMove::Null),
        Role::King if way == 9 => return Some(StoredMove::Castle(CastlingSide::QueenSide)),
        Role::King if way == 10 => return Some(StoredMove::Castle(CastlingSide::KingSide)),
        Role::King => from.offset(*[-9, -8, -7, -1, 1, 7, 8, 9].get(way - 1)?)?,
        Role::Knight => from.offset(*[-17, -15, -10, -6, 6, 10, 15, 17].get(way.checked_sub(1)?)?)?,
        Role::Bishop => from.offset((file as i32 - from.file() as i32) * if way < 8 { 9 } else { -7 })?,
        Role::Queen if way == from.file() as usize => return None,
        Role::Rook | Role::Queen if way < 8 => Square::from_coords(file, from.rank()),
        Role::Rook | Role::Queen => Square::from_coords(from.file(), rank),
        Role::Pawn if way == 15 => from.offset(color.fold_wb(16, -16))?,
        Role::Pawn => {
            promotion =
                [None, Some(Role::Queen), Some(Role::Rook), Some(Role::Bishop), Some(Role::Knight)][way / 3];
            from.offset(color.fold_wb(1, -1) * [7, 8, 9][way % 3])?
        }
    };
    Some(StoredMove::Squares { from, to, promotion })
}

/// The squares of each side's pieces, in the order in which Scid numbers them. The king comes first.
#[derive(Clone, Copy)]
pub struct PieceLists {
    lists: ByColor<PieceList>,
    /// The place in its list of the piece on each square.
    places: [u8; 64],
}

#[derive(Clone, Copy)]
struct PieceList {
    squares: [Square; 16],
    len: u8,
}

impl PieceLists {
    const EMPTY: PieceLists = {
        let list = PieceList { squares: [Square::A1; 16], len: 0 };
        PieceLists { lists: ByColor { white: list, black: list }, places: [0; 64] }
    };

    pub fn usual() -> PieceLists {
        let officers = [File::E, File::A, File::B, File::C, File::D, File::F, File::G, File::H];
        let mut usual = PieceLists::EMPTY;
        for color in Color::ALL {
            let officers = officers.map(|file| Square::from_coords(file, color.backrank()));
            let pawns = File::ALL.map(|file| Square::from_coords(file, color.relative_rank(Rank::Second)));
            for (place, square) in (0..).zip(officers.into_iter().chain(pawns)) {
                usual.put(color, place, square);
            }
            usual.lists.get_mut(color).len = 16;
        }
        usual
    }

    /// Numbers the pieces in the order of a FEN, except that the king changes places with the first. Returns `None` if a
    /// side has more than sixteen.
    pub fn from_fen(fen: &str) -> Option<PieceLists> {
        let (planes, mut found) = (State::from_fen(fen).ok()?.planes, PieceLists::EMPTY);
        for square in Square::ALL.map(Square::flip_vertical) {
            let Some(Piece { color, role }) = planes.piece_at(square) else { continue };
            let PieceList { squares: [first, ..], len } = *found.lists.get(color);
            if len == 16 {
                return None;
            }
            if role == Role::King && len > 0 {
                found.put(color, len, first);
                found.put(color, 0, square);
            } else {
                found.put(color, len, square);
            }
            found.lists.get_mut(color).len += 1;
        }
        Some(found)
    }

    #[inline]
    fn put(&mut self, color: Color, place: u8, square: Square) {
        self.lists.get_mut(color).squares[usize::from(place)] = square;
        self.places[square as usize] = place;
    }

    /// Returns the move that a code stands for, or `None` if it stands for none. A queen's move on a diagonal takes its
    /// target from the next of `codes`.
    #[inline]
    pub fn decode(&self, code: u8, codes: &mut &[u8], out: &GameWriter) -> Option<StoredMove> {
        let (turn, way) = (out.turn(), usize::from(code & 15));
        let list = self.lists.get(turn);
        let from = *list.squares[..list.len.into()].get(usize::from(code >> 4))?;
        let role = out.role_at(from)?;
        match MOVES[turn as usize][role as usize - 1][from as usize][way] {
            None if role == Role::Queen => {
                let to = *Square::ALL.get(usize::from(codes.split_off_first()?.checked_sub(64)?))?;
                Some(StoredMove::Squares { from, to, promotion: None })
            }
            found => found,
        }
    }

    /// Follows a legal move. The last piece of a list takes the place of one that is captured.
    #[inline]
    pub fn play(&mut self, word: MoveWord) {
        let Some(parts) = word.parts() else { return };
        let mover = self.places[parts.from as usize];
        if let Some(wing) = parts.wing() {
            self.put(parts.color, self.places[parts.to as usize], wing.rook_to(parts.color));
        } else if parts.captured.is_some() {
            let theirs = self.lists.get_mut(!parts.color);
            theirs.len -= 1;
            let last = theirs.squares[usize::from(theirs.len)];
            self.put(!parts.color, self.places[parts.victim_square() as usize], last);
        }
        self.put(parts.color, mover, parts.target());
    }
}
