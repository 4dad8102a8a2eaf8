//! This module describes the attack on one king by three feature vectors, which are never summed into one score.
//!
//! Let A be the 64 by 64 matrix that says which squares the enemy piece on each square attacks.
//! [`KingAttack::laplacian`] describes the king's square by the spectrum of A's graph. [`KingAttack::d4`] decomposes
//! A's row sums by the symmetries of the board. [`KingAttack::rays`] gives the directions from which the king is in
//! check.

use nalgebra::DMatrix;
use shakmaty::{Bitboard, Color, Role, Square, attacks};

use crate::chess::Planes;

pub const DEFAULT_EIGENSPACES: usize = 5;
pub const MAX_EIGENSPACES: usize = 64;
/// The irreducible representations of D4, the symmetry group of the square.
pub const IRREPS: [&str; 5] = ["A1", "A2", "B1", "B2", "E"];
pub const D4_LEN: usize = IRREPS.len() * 64;
pub const RAYS_LEN: usize = 16;

/// Eigenvalues that differ by no more than this count as equal.
const TOLERANCE: f64 = 1e-8;

/// A board, and the side whose king is under attack.
#[derive(Clone, Copy)]
pub struct KingAttack {
    pub planes: Planes,
    pub defender: Color,
}

impl KingAttack {
    fn king(&self) -> Option<Square> {
        self.planes.pieces(self.defender.king()).first()
    }

    /// Returns the rows of the attack matrix A. Each row has the squares that the enemy piece on that square attacks.
    fn attack_rows(&self) -> [Bitboard; 64] {
        let mut rows = [Bitboard::EMPTY; 64];
        for piece in Role::ALL.map(|role| role.of(!self.defender)) {
            for from in self.planes.pieces(piece) {
                rows[from as usize] = attacks::attacks(from, piece, self.planes.occupied());
            }
        }
        rows
    }

    /// Returns the lengths of the king square's projections on the eigenspaces of the graph Laplacian, for its `count`
    /// smallest distinct eigenvalues.
    pub fn laplacian(&self, count: usize) -> Vec<f64> {
        let mut lengths = vec![0.0; count];
        let (Some(king), true) = (self.king(), self.planes.in_check(self.defender)) else {
            // A king that is not in check is an isolated vertex, which lies in the null space.
            if let Some(first) = lengths.first_mut() {
                *first = 1.0;
            }
            return lengths;
        };
        let mut spectrum = self.spectrum(king);
        spectrum.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (length, eigenspace) in lengths.iter_mut().zip(spectrum.chunk_by(|a, b| b.0 - a.0 <= TOLERANCE)) {
            *length = eigenspace.iter().map(|pair| pair.1).sum::<f64>().sqrt();
        }
        lengths
    }

    /// Returns the eigenvalues, each with the square of its eigenvector's entry at the king. The Laplacian has a block
    /// for each connected component, and only the king's block needs eigenvectors. Isolated squares are left out.
    fn spectrum(&self, king: Square) -> Vec<(f64, f64)> {
        let rows = self.attack_rows();
        let mut neighbours = rows;
        for from in Square::ALL {
            for to in rows[from as usize] {
                neighbours[to as usize].add(from);
            }
        }
        let mut unvisited: Bitboard =
            Square::ALL.into_iter().filter(|&square| neighbours[square as usize].any()).collect();
        let mut spectrum = Vec::new();
        while let Some(seed) = unvisited.first() {
            let (mut component, mut frontier) = (Bitboard::EMPTY, Bitboard::from(seed));
            while frontier.any() {
                component |= frontier;
                frontier = frontier
                    .into_iter()
                    .fold(Bitboard::EMPTY, |next, square| next | neighbours[square as usize])
                    & !component;
            }
            unvisited &= !component;
            let squares: Vec<Square> = component.into_iter().collect();
            let half = |from: usize, to: usize| {
                if rows[squares[from] as usize].contains(squares[to]) { 0.5 } else { 0.0 }
            };
            let symmetric =
                DMatrix::<f64>::from_fn(squares.len(), squares.len(), |i, j| half(i, j) + half(j, i));
            let laplacian = DMatrix::from_diagonal(&symmetric.column_sum()) - symmetric;
            match squares.binary_search(&king) {
                Ok(index) => {
                    let eigen = laplacian.symmetric_eigen();
                    spectrum.extend(
                        eigen
                            .eigenvalues
                            .iter()
                            .zip(eigen.eigenvectors.row(index))
                            .map(|(&value, entry)| (value, entry * entry)),
                    );
                }
                Err(_) => {
                    spectrum.extend(laplacian.symmetric_eigenvalues().iter().map(|&value| (value, 0.0)))
                }
            }
        }
        spectrum
    }

    /// Returns the row sums of the attack matrix, projected on each of [`IRREPS`]. The five projections add up to the
    /// row sums.
    pub fn d4(&self) -> [[f64; 64]; IRREPS.len()] {
        // This is the character table of D4. Its columns are the identity, the half turn, two quarter turns, the file
        // and rank mirrors, and two diagonal mirrors.
        const CHARACTERS: [[i8; 8]; 5] = [
            [1, 1, 1, 1, 1, 1, 1, 1],
            [1, 1, 1, 1, -1, -1, -1, -1],
            [1, 1, -1, -1, 1, 1, -1, -1],
            [1, 1, -1, -1, -1, -1, 1, 1],
            [2, -2, 0, 0, 0, 0, 0, 0],
        ];
        let mut eighths = [[0i16; 64]; IRREPS.len()];
        for (from, row) in Square::ALL.into_iter().zip(self.attack_rows()).filter(|(_, row)| row.any()) {
            let images = [
                from,
                from.rotate_180(),
                from.rotate_90(),
                from.rotate_270(),
                from.flip_horizontal(),
                from.flip_vertical(),
                from.flip_diagonal(),
                from.flip_anti_diagonal(),
            ];
            let sum = row.count() as i16;
            for (part, characters) in eighths.iter_mut().zip(CHARACTERS) {
                for (image, character) in images.into_iter().zip(characters) {
                    part[image as usize] += i16::from(characters[0] * character) * sum;
                }
            }
        }
        eighths.map(|part| part.map(|eighths| f64::from(eighths) / 8.0))
    }

    /// Returns the directions from which the king is attacked.
    ///
    /// Entries 0 to 7 are the eight rays from the king, each with the reciprocal of the distance of a slider that
    /// attacks along it. Entry 8 counts the attacking knights, entry 9 flags the enemy king, and entries 10 and 11 flag
    /// a pawn on the lower and on the higher file. The last four entries are always 0.
    pub fn rays(&self) -> [f64; RAYS_LEN] {
        const STEPS: [(i32, i32); 8] = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1), (-1, 1), (1, -1)];
        let mut rays = [0.0; RAYS_LEN];
        let Some(king) = self.king() else { return rays };
        for from in self.planes.attackers(king, !self.defender) {
            let step = ((from.file() - king.file()).signum(), (from.rank() - king.rank()).signum());
            match self.planes.role_at(from) {
                Some(Role::Knight) => rays[8] += 1.0,
                Some(Role::King) => rays[9] = 1.0,
                Some(Role::Pawn) => rays[if step.0 < 0 { 10 } else { 11 }] = 1.0,
                _ => {
                    if let Some(ray) = STEPS.iter().position(|&known| known == step) {
                        rays[ray] = 1.0 / f64::from(king.distance(from));
                    }
                }
            }
        }
        rays
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::{Board, Position};

    use super::*;
    use crate::testing::{random_positions, rng};

    fn king_attack(board: &Board, defender: Color) -> KingAttack {
        KingAttack { planes: Planes::from_board(board), defender }
    }

    fn black_king(board: &str) -> KingAttack {
        king_attack(&board.parse().unwrap(), Color::Black)
    }

    #[test]
    fn a_lone_rook_attacks_its_file_and_rank() {
        let rows = black_king("8/8/8/3k4/8/8/3R4/8").attack_rows();
        let expected: Bitboard = "a2 b2 c2 e2 f2 g2 h2 d1 d3 d4 d5"
            .split(' ')
            .map(|name| name.parse::<Square>().unwrap())
            .collect();
        assert_eq!(rows[Square::D2 as usize], expected);
        assert_eq!(rows.iter().filter(|row| row.any()).count(), 1);
    }

    #[test]
    fn the_spectrum_of_a_lone_check_is_that_of_a_star() {
        // With n = 11 leaves, the eigenvalues are 0, 1/2 (n - 1 times) and (n + 1) / 2.
        let expected = [1.0 / 12.0, 10.0 / 11.0, 1.0 / 132.0, 0.0, 0.0];
        let found = black_king("8/8/8/3k4/8/8/3R4/8").laplacian(5);
        assert!(
            found.iter().zip(expected).all(|(length, square)| (length * length - square).abs() < 1e-12),
            "{found:?}"
        );
    }

    #[test]
    fn rays_have_their_order() {
        let rays = black_king("8/8/5B2/2N5/R2k4/4P3/2N5/3Q4").rays();
        assert_eq!(
            rays,
            [0.0, 1.0 / 3.0, 0.0, 1.0 / 3.0, 0.5, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]
        );
    }

    #[test]
    fn symmetries_of_a_pawnless_board() {
        let board: Board = "8/1n4k1/8/2Q5/8/2B2N2/6R1/K7".parse().unwrap();
        let (mut turned, mut mirrored) = (board.clone(), board.clone());
        turned.rotate_90();
        mirrored.flip_horizontal();
        let [plain, turned, mirrored] =
            [&board, &turned, &mirrored].map(|board| king_attack(board, Color::Black));
        assert_eq!(plain.d4()[0], turned.d4()[0]);
        assert_ne!(plain.d4()[4], turned.d4()[4]);
        assert!(plain.laplacian(64)[1] > 0.0);
        assert!(plain.laplacian(64).iter().zip(mirrored.laplacian(64)).all(|(a, b)| (a - b).abs() < 1e-9));
    }

    #[test]
    fn channels_are_whole_finite_and_repeatable() {
        let mut positions = random_positions(&mut rng(1), 80);
        let extremes = ["7k/6Q1/6K1/8/8/8/8/8 b - -", "7k/8/8/8/8/8/8/K7 w - -"];
        positions.extend(extremes.map(|fen| crate::chess::State::from_fen(fen).unwrap().to_chess().unwrap()));
        for position in positions {
            let attack = king_attack(position.board(), position.turn());
            for (square, row) in attack.attack_rows().into_iter().enumerate() {
                assert_eq!(attack.d4().iter().map(|part| part[square]).sum::<f64>(), row.count() as f64);
            }
            assert_eq!(attack.rays() != [0.0; RAYS_LEN], position.is_check());
            let lengths = attack.laplacian(MAX_EIGENSPACES);
            assert!((lengths.iter().map(|length| length * length).sum::<f64>() - 1.0).abs() < 1e-9);
            assert_eq!(lengths, attack.laplacian(MAX_EIGENSPACES));
        }
    }
}
