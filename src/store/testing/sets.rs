//! This module generates random conditions on sets of squares.
//!
//! They are built without the simplifying constructors, so that a test can compare a condition with its [`simplified`]
//! form.

use plyscan_engine::chess::{Keyword, PieceSet};
use plyscan_engine::language::{BoardTest, Comparison, Direction, Expr, Lines, Op, Set, Step};
use rand::prelude::*;
use shakmaty::{Bitboard, Color};

/// Returns a random condition on the board. It mentions few kinds of piece, so that the kernels can usually evaluate it
/// through a view, only at the plies that change those pieces.
pub fn random_board_test(rng: &mut StdRng) -> Expr {
    let letters =
        ["P", "p", "Pp", "N", "Bb", "B", "b", "R", "r", "K", "k", "Qq", "NBnb", ".", ".P", "PNBRQK"];
    let kinds: Vec<PieceSet> =
        letters.choose_multiple(rng, 3).map(|letters| PieceSet::from_letters(letters).unwrap()).collect();
    let test = |rng: &mut StdRng| {
        let depth = rng.random_range(0..4);
        if rng.random_bool(0.5) {
            return Expr::Board(BoardTest::Any(random_set(rng, &kinds, depth)));
        }
        let terms = rng.random_range(1..4);
        let tally =
            (0..terms).map(|_| (rng.random_range(-3..4), random_set(rng, &kinds, depth / 2))).collect();
        Expr::Board(BoardTest::Compare(
            tally,
            Comparison::new(Op::ALL.choose(rng).unwrap().0, rng.random_range(-2..6)),
        ))
    };
    match rng.random_range(0..3) {
        0 => test(rng),
        1 => Expr::and([test(rng), test(rng).negated()]),
        _ => Expr::or([test(rng), Expr::and([test(rng), test(rng)])]),
    }
}

fn random_set(rng: &mut StdRng, kinds: &[PieceSet], depth: usize) -> Set {
    let pieces = Set::Pieces(*kinds.choose(rng).unwrap());
    if depth == 0 {
        let squares = [Bitboard::LIGHT_SQUARES, Bitboard::DARK_SQUARES, Bitboard(rng.random())];
        let on = Set::Fixed(*squares.choose(rng).unwrap());
        return if rng.random_bool(0.7) { pieces } else { Set::And(vec![pieces, on]) };
    }
    let [a, b] = [(); 2].map(|()| random_set(rng, kinds, depth - 1));
    let direction = Direction::ALL.choose(rng).unwrap().0;
    let steps =
        [Step::Shift(direction), Step::Ray(direction), Step::Knight, Step::King, Step::Pawn(Color::Black)];
    match rng.random_range(0..8) {
        0 => Set::Not(Box::new(a)),
        1 => Set::And(vec![a, b]),
        2 => Set::And(vec![pieces, Set::Or(vec![a, Set::Not(Box::new(b))])]),
        3 => Set::Or(vec![a, b]),
        4 => Set::Slide(*[Lines::Straight, Lines::Diagonal].choose(rng).unwrap(), Box::new([a, b])),
        5 => Set::Attacks(Box::new([a, b])),
        _ => Set::Step(*steps.choose(rng).unwrap(), Box::new(a)),
    }
}

/// Rebuilds `expr` with the simplifying constructors, as the language would have built it.
pub fn simplified(expr: &Expr) -> Expr {
    match expr {
        Expr::Board(BoardTest::Any(set)) => Expr::any(set.clone()),
        Expr::Board(BoardTest::Compare(tally, comparison)) => Expr::compare(tally.clone(), *comparison),
        Expr::Not(inner) => simplified(inner).negated(),
        Expr::And(parts) => Expr::and(parts.iter().map(simplified)),
        Expr::Or(parts) => Expr::or(parts.iter().map(simplified)),
        _ => expr.clone(),
    }
}
