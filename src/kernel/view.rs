//! The little that a condition reads of a board, and the moves that can change it.
//!
//! Each input of a view is a sum over the pieces on the board: of their squares' bits, or of weights.
//! So a move adds to it an amount that its word alone gives, and most moves add nothing.

use shakmaty::{Bitboard, Piece, Role, Square};

use super::positions::INPUTS;
use crate::chess::{PIECES, PieceSet, Planes, WordRange};
use crate::language::{BoardTest, Comparison, Completeness, Expr, Op, Quantity, Set, Subtree, Variable};

/// Of the plies of master games: how many move a piece of one role and colour, and how many take one.
const MOVES: [f32; 6] = [0.135, 0.09, 0.075, 0.09, 0.06, 0.06];
const CAPTURES: [f32; 6] = [0.05, 0.02, 0.018, 0.012, 0.006, 0.0];
/// Where more plies change a view, finding them saves nothing.
const MOST_CHANGES: f32 = 0.6;
/// Two conditions share a replay if that adds no more than this share of the plies to either.
const SHARING: f32 = 0.15;

/// `weight` for each of these pieces on one of these squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Weighted {
    weight: i64,
    pieces: PieceSet,
    squares: Bitboard,
}

impl Weighted {
    /// If only captures and promotions change the size of `set`.
    fn steady(weight: i64, set: &Set) -> Option<Weighted> {
        let (pieces, squares) = match set {
            Set::Pieces(pieces) => (*pieces, Bitboard::FULL),
            Set::And(parts) if let [Set::Pieces(pieces), squares] = &parts[..] => {
                (*pieces, squares.constant()?)
            }
            _ => return None,
        };
        let term = Weighted { weight, pieces, squares };
        (!pieces.has_empty_square() && term.movers() == PieceSet::NONE).then_some(term)
    }

    /// The pieces whose plain moves can change it.
    fn movers(self) -> PieceSet {
        match self.squares {
            Bitboard::FULL => PieceSet::NONE,
            Bitboard::LIGHT_SQUARES | Bitboard::DARK_SQUARES => self.pieces & !PieceSet::role(Role::Bishop),
            _ => self.pieces,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// Where these pieces stand.
    Squares(PieceSet),
    Count(Vec<Weighted>),
}

impl Input {
    /// The count that answers a test by itself, if there is one.
    pub fn counting(test: &BoardTest) -> Option<(Input, Comparison)> {
        let (terms, comparison) = match test {
            BoardTest::Any(set) => (vec![Weighted::steady(1, set)?], Comparison::new(Op::Greater, 0)),
            BoardTest::Compare(tally, comparison) => (
                tally.iter().map(|(weight, set)| Weighted::steady(*weight, set)).collect::<Option<_>>()?,
                *comparison,
            ),
            BoardTest::Pattern(planes, completeness) => (
                pattern_terms(planes, *completeness),
                Comparison::new(Op::Equal, planes.occupied().count() as i64),
            ),
            BoardTest::Move(_) | BoardTest::Legal(_) => return None,
        };
        Some((Input::Count(terms), comparison))
    }

    /// The input from which `Set::Pieces(kinds)` is read, as it is or as its complement.
    pub fn for_squares(kinds: PieceSet) -> Option<Input> {
        let pieces = if kinds.has_empty_square() { !kinds } else { kinds };
        (pieces != PieceSet::NONE).then_some(Input::Squares(pieces))
    }

    /// What a piece on a square adds to it.
    pub fn weight(&self, piece: Piece, square: Square) -> u64 {
        match self {
            Input::Squares(pieces) => u64::from(pieces.contains(piece)) << square as u32,
            Input::Count(terms) => {
                let counted =
                    terms.iter().filter(|term| term.pieces.contains(piece) && term.squares.contains(square));
                counted.fold(0, |sum, term| sum.wrapping_add_signed(term.weight))
            }
        }
    }

    #[inline(always)]
    pub fn value(&self, planes: &Planes) -> u64 {
        match self {
            Input::Squares(pieces) => pieces.squares(planes).0,
            Input::Count(terms) => {
                let mut sum = 0u64;
                for term in terms {
                    let count = (term.pieces.squares(planes) & term.squares).count() as i64;
                    sum = sum.wrapping_add_signed(term.weight.wrapping_mul(count));
                }
                sum
            }
        }
    }
}

/// A piece in its place counts for the pattern, and one that it does not allow counts against it.
fn pattern_terms(planes: &Planes, completeness: Completeness) -> Vec<Weighted> {
    let mut terms = Vec::new();
    for piece in PIECES {
        let (pieces, squares) = (PieceSet::piece(piece), planes.pieces(piece));
        if squares.any() {
            terms.push(Weighted { weight: 1, pieces, squares });
        }
        if completeness.complete().contains(piece) {
            terms.push(Weighted { weight: -1, pieces, squares: !squares });
        }
    }
    terms
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    /// At most [`INPUTS`].
    pub inputs: Vec<Input>,
    /// Apart from the special moves, only moves of these and captures of those change an input.
    pub movers: PieceSet,
    pub victims: PieceSet,
}

impl View {
    const BLIND: View = View { inputs: Vec::new(), movers: PieceSet::NONE, victims: PieceSet::NONE };

    /// `None` if `expr` asks about more than the board, or is better served by all of it, or in parts.
    pub fn of(expr: &Expr) -> Option<View> {
        match expr {
            Expr::Board(test) => View::of_test(test),
            Expr::Compare(..) => View::BLIND.with_tree(Subtree::Condition(expr), &[]),
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) => {
                expr.children().iter().try_fold(View::BLIND, |view, part| view.shared_with(&View::of(part)?))
            }
            Expr::Constant(_)
            | Expr::Header(_)
            | Expr::Ever(_)
            | Expr::Count(..)
            | Expr::Time(..)
            | Expr::Fact(_)
            | Expr::SomePiece(_) => None,
        }
    }

    fn of_test(test: &BoardTest) -> Option<View> {
        if let Some((input, _)) = Input::counting(test) {
            return View::BLIND.with(&input);
        }
        match test {
            BoardTest::Any(set) => View::BLIND.with_tree(Subtree::Set(set), &[]),
            BoardTest::Compare(tally, _) => {
                tally.iter().try_fold(View::BLIND, |view, (_, set)| view.with_tree(Subtree::Set(set), &[]))
            }
            BoardTest::Pattern(..) | BoardTest::Move(_) | BoardTest::Legal(_) => None,
        }
    }

    /// `bound` are the variables of the loops around it.
    fn with_tree(self, tree: Subtree<'_>, bound: &[Variable]) -> Option<View> {
        match tree {
            Subtree::Set(Set::Pieces(kinds)) if let Some(input) = Input::for_squares(*kinds) => {
                return self.with(&input);
            }
            Subtree::Set(Set::Variable(variable)) if bound.contains(variable) => {}
            Subtree::Set(
                Set::Pieces(_)
                | Set::Squares(_)
                | Set::Fixed(_)
                | Set::Not(_)
                | Set::And(_)
                | Set::Or(_)
                | Set::Step(..)
                | Set::Slide(..)
                | Set::Those(_)
                | Set::When(_),
            )
            | Subtree::Condition(
                Expr::Constant(_)
                | Expr::Not(_)
                | Expr::And(_)
                | Expr::Or(_)
                | Expr::Compare(..)
                | Expr::Board(BoardTest::Any(_) | BoardTest::Compare(..)),
            )
            | Subtree::Number(_)
            | Subtree::Quantity(Quantity::Size(_) | Quantity::Product(..)) => {}
            _ => return None,
        }
        let bound = [bound, tree.binding().map(|binding| binding.variable).as_slice()].concat();
        let mut view = Some(self);
        tree.for_each_child(|child| view = view.take().and_then(|view| view.with_tree(child, &bound)));
        view
    }

    fn with(mut self, input: &Input) -> Option<View> {
        if self.inputs.contains(input) {
            return Some(self);
        }
        match input {
            Input::Squares(pieces) => {
                (self.movers, self.victims) = (self.movers | *pieces, self.victims | *pieces)
            }
            Input::Count(terms) => {
                for term in terms {
                    (self.movers, self.victims) = (self.movers | term.movers(), self.victims | term.pieces);
                }
            }
        }
        self.inputs.push(input.clone());
        (self.inputs.len() <= INPUTS && self.changing_share() <= MOST_CHANGES).then_some(self)
    }

    /// One view for the conditions of both, unless two replays are cheaper.
    pub fn shared_with(&self, other: &View) -> Option<View> {
        let both = other.inputs.iter().try_fold(self.clone(), View::with)?;
        (both.changing_share() <= self.changing_share().max(other.changing_share()) + SHARING).then_some(both)
    }

    /// About what share of all plies change it.
    pub fn changing_share(&self) -> f32 {
        let sum = |pieces: PieceSet, shares: [f32; 6]| -> f32 {
            pieces.pieces().map(|piece| shares[piece.role as usize - 1]).sum()
        };
        let (moves, captures) = (sum(self.movers, MOVES), sum(self.victims, CAPTURES));
        moves + captures - moves * captures
    }

    /// Every move that changes it lies in one of these.
    pub fn changing_moves(&self) -> Vec<WordRange> {
        [WordRange::moving(self.movers, true), WordRange::taking(self.victims)].concat()
    }
}
