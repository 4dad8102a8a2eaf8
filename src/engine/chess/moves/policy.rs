//! This module numbers the moves as the policy head of AlphaZero does, for those who train a model.
//!
//! A move is seen from the mover's side, so Black's ranks are reversed. Its index is 64 times its plane, plus its origin.
//! `docs/training.md` lists the planes.

use shakmaty::{Color, Role, Square};

use crate::chess::MoveParts;

pub const POLICY_PLANES: usize = 73;

/// The steps of a queen and of a knight in files and ranks, each clockwise from the north.
const DIRECTIONS: [(i32, i32); 8] = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)];
const JUMPS: [(i32, i32); 8] = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
const FIRST_JUMP_PLANE: usize = 56;
const FIRST_UNDERPROMOTION_PLANE: usize = 64;

impl MoveParts {
    /// Returns the index of the move. Castling counts as the king's move onto its rook.
    pub fn policy_index(self) -> usize {
        let seen = |square: Square| if self.color == Color::White { square } else { square.flip_vertical() };
        let (from, to) = (seen(self.from), seen(self.to));
        let (files, ranks) = (to.file() as i32 - from.file() as i32, to.rank() as i32 - from.rank() as i32);
        let place_in =
            |steps: [(i32, i32); 8], step| steps.iter().position(|&known| known == step).unwrap_or(0);
        let plane = match self.promotion() {
            Some(role @ (Role::Knight | Role::Bishop | Role::Rook)) => {
                FIRST_UNDERPROMOTION_PLANE
                    + 3 * (role as usize - Role::Knight as usize)
                    + (files + 1) as usize
            }
            _ if self.role == Role::Knight => FIRST_JUMP_PLANE + place_in(JUMPS, (files, ranks)),
            _ => 7 * place_in(DIRECTIONS, (files.signum(), ranks.signum())) + from.distance(to) as usize - 1,
        };
        64 * plane + from as usize
    }
}
