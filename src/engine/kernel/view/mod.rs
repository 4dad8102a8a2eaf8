//! This module finds the *view* of a condition: the up to four numbers that it reads of a board, and the moves that can
//! change them.
//!
//! Each input of a view is a sum over the pieces on the board, either of their squares' bits or of weights. So a move
//! adds to it an amount that depends only on the move's word, and most moves add nothing. A condition with a view needs
//! no replay of whole boards, and is evaluated only at the plies that change an input.

pub mod changes;
pub mod counter;

use shakmaty::{Bitboard, Piece, Role, Square};

use super::cost::{MOST_ADDED_CHANGES, MOST_CHANGES};
use super::replay::positions::INPUTS;
use crate::chess::{PIECES, PieceSet, Planes, WordRange};
use crate::language::{BoardTest, Comparison, Completeness, Expr, Op, Quantity, Set, Subtree, Variable};

/// By role, the share of the plies of master games that move a piece of that role and one colour.
const MOVES: [f32; 6] = [0.135, 0.09, 0.075, 0.09, 0.06, 0.06];
/// By role, the share of the plies of master games that capture a piece of that role and one colour.
const CAPTURES: [f32; 6] = [0.05, 0.02, 0.018, 0.012, 0.006, 0.0];

/// A term of a count, which adds `weight` for each of `pieces` that stands on one of `squares`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Weighted {
    weight: i64,
    pieces: PieceSet,
    squares: Bitboard,
}

impl Weighted {
    /// Returns the term for `set` if only captures and promotions can change its size.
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

    /// Returns the pieces whose ordinary moves can change the term.
    fn movers(self) -> PieceSet {
        match self.squares {
            Bitboard::FULL => PieceSet::NONE,
            Bitboard::LIGHT_SQUARES | Bitboard::DARK_SQUARES => self.pieces & !PieceSet::role(Role::Bishop),
            _ => self.pieces,
        }
    }
}

/// One of the numbers that a view reads of a board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// The bitboard of these pieces.
    Squares(PieceSet),
    /// The sum of these terms.
    Count(Vec<Weighted>),
}

impl Input {
    /// Returns a count and a comparison of it that together answer `test`, if there are such.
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

    /// Returns the input that equals `Set::Pieces(kinds)` or its complement, or `None` if that set is constant.
    pub fn for_squares(kinds: PieceSet) -> Option<Input> {
        let pieces = if kinds.has_empty_square() { !kinds } else { kinds };
        (pieces != PieceSet::NONE).then_some(Input::Squares(pieces))
    }

    /// Returns what a piece on a square adds to the input.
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

/// Returns terms that add 1 for each piece that stands where the pattern has it, and subtract 1 for each piece that the
/// pattern does not allow.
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

/// The inputs that a condition reads, and the pieces whose moves or capture can change them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    /// The inputs, of which there are at most [`INPUTS`].
    pub inputs: Vec<Input>,
    /// The pieces whose moves can change an input. Special moves, such as promotions, can change it too.
    pub movers: PieceSet,
    /// The pieces whose capture can change an input.
    pub victims: PieceSet,
}

impl View {
    const EMPTY: View = View { inputs: Vec::new(), movers: PieceSet::NONE, victims: PieceSet::NONE };

    /// Returns the view of `expr`. It is `None` if `expr` asks about more than the board, or is cheaper on the whole
    /// board or as separate parts.
    pub fn for_expr(expr: &Expr) -> Option<View> {
        match expr {
            Expr::Board(test) => View::for_test(test),
            Expr::Compare(..) => View::EMPTY.with_tree(Subtree::Condition(expr), &[]),
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) => expr
                .children()
                .iter()
                .try_fold(View::EMPTY, |view, part| view.shared_with(&View::for_expr(part)?)),
            _ => None,
        }
    }

    fn for_test(test: &BoardTest) -> Option<View> {
        if let Some((input, _)) = Input::counting(test) {
            return View::EMPTY.with(&input);
        }
        match test {
            BoardTest::Any(set) => View::EMPTY.with_tree(Subtree::Set(set), &[]),
            BoardTest::Compare(tally, _) => {
                tally.iter().try_fold(View::EMPTY, |view, (_, set)| view.with_tree(Subtree::Set(set), &[]))
            }
            BoardTest::Pattern(..) | BoardTest::Move(_) | BoardTest::Legal(_) => None,
        }
    }

    /// Adds the inputs that `tree` reads, or returns `None` if no view can serve it. `bound` has the variables of the
    /// enclosing loops.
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

    /// Adds an input. Returns `None` if the view then has too many inputs, or changes too often.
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

    /// Returns one view for the conditions of both, or `None` if they do not fit in one or two replays are cheaper.
    pub fn shared_with(&self, other: &View) -> Option<View> {
        let both = other.inputs.iter().try_fold(self.clone(), View::with)?;
        (both.changing_share() <= self.changing_share().max(other.changing_share()) + MOST_ADDED_CHANGES)
            .then_some(both)
    }

    /// Estimates the share of all plies that change the view.
    pub fn changing_share(&self) -> f32 {
        let sum = |pieces: PieceSet, shares: [f32; 6]| -> f32 {
            pieces.pieces().map(|piece| shares[piece.role as usize - 1]).sum()
        };
        let (moves, captures) = (sum(self.movers, MOVES), sum(self.victims, CAPTURES));
        moves + captures - moves * captures
    }

    /// Returns ranges of move words that contain every move which changes the view.
    pub fn changing_moves(&self) -> Vec<WordRange> {
        [WordRange::moving(self.movers, true), WordRange::taking(self.victims)].concat()
    }
}
