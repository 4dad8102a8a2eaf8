//! This module declares the nodes of an expanded query: conditions, sets of squares and numbers.
//!
//! Each of the three can contain the others, so they are declared together. A node has a value at each ply, which is a
//! position of a game, or one value for the whole game. Nodes compare and hash by their structure, so equal
//! subexpressions can be recognised.

use shakmaty::Bitboard;

use super::{
    Comparison, Completeness, Fact, HeaderNumber, HeaderTest, Legal, Lines, MoveFilter, OtherPly, Step,
    TimeOp,
};
use crate::chess::{ColumnName, DistanceTarget, MoveSquares, PieceSet, Planes};
use crate::real::{Arithmetic, Real};
use crate::tablebases::{Metric, Tablebases};

/// A condition on a game, or on each of its plies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Constant(bool),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Header(HeaderTest),
    /// The operand holds at some ply of the game. The other quantifiers are defined through this one.
    Ever(Box<Expr>),
    /// The number of plies at which the operand holds passes the comparison.
    Count(Box<Expr>, Comparison),
    Time(TimeOp, Vec<Expr>),
    Board(BoardTest),
    Fact(Fact),
    /// A number passes the comparison. The number has no constant term, and is more than a [`Tally`].
    Compare(Number, Comparison),
    /// The body holds for one of the pieces that stood on the set at ply 0. The variable is that piece's current
    /// square.
    SomePiece(Box<Binding>),
    /// The operand holds for one of the game's lines, taken as a game. It has one value for a line, and no `AnyLine` of its
    /// own.
    AnyLine(Box<Expr>),
}

/// A question about one position and the move that led to it. Its sets may look at other plies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BoardTest {
    /// The set has a square.
    Any(Set),
    Compare(Tally, Comparison),
    /// The pieces of the pattern stand on their squares.
    Pattern(Planes, Completeness),
    Move(MoveFilter),
    Legal(Legal),
}

/// A set of squares, which has a value at each ply.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Set {
    Pieces(PieceSet),
    /// Squares that the user wrote, which a symmetry moves.
    Squares(Bitboard),
    /// Squares that belong to the meaning of a built-in. Only the exchange of colours moves them.
    Fixed(Bitboard),
    Not(Box<Set>),
    And(Vec<Set>),
    Or(Vec<Set>),
    Step(Step, Box<Set>),
    /// The squares that sliders on the first set attack, where the second set blocks them.
    Slide(Lines, Box<[Set; 2]>),
    /// The squares that the pieces on the first set would attack if those on the second were not in the way.
    /// [`Set::attacks`] builds it only if the first set can hold every kind of slider.
    Attacks(Box<[Set; 2]>),
    /// Squares of the move that led to this ply.
    Moved(MoveSquares),
    Variable(Variable),
    /// The squares of the set for which the body holds.
    Those(Box<Binding>),
    /// Every square if the condition holds, and else none.
    When(Box<Expr>),
    /// The set at another ply. It is empty if the game lacks that ply.
    At(OtherPly, Box<Set>),
    /// The union of the set over this ply and all earlier ones.
    Trail(Box<Set>),
    /// The current squares of the pieces that stood on the set at ply 0.
    Followed(Box<Set>),
    /// The square on which the piece that has just moved stood at ply 0.
    Origin,
    /// The squares of the pieces that have a legal move.
    LegalFrom,
    /// The squares to which the pieces on the set can legally move.
    LegalTo(Box<Set>),
}

/// A weighted sum of the sizes of sets.
pub type Tally = Vec<(i64, Set)>;

/// A constant plus a sum of quantities, each with its weight.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Number {
    pub terms: Vec<(i64, Quantity)>,
    pub constant: i64,
}

/// A term of a [`Number`] that depends on the position or on the game.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    Size(Set),
    LegalMoves,
    Distance(DistanceTarget),
    Header(HeaderNumber),
    Product(Number, Number),
    At(OtherPly, Number),
    OfPlies(PlyMeasure, Expr),
    /// The greatest value of the number over the plies at which it is known.
    Max(Number),
    /// What the tablebases say about the position.
    Probe(Metric, Tablebases),
    /// This variant and the two after it are [real](Number::is_real). It is the value of a user's column.
    Column(ColumnName),
    Fraction(Real),
    Arithmetic(Arithmetic, Number, Number),
}

/// A way to derive one number for a game from the plies at which a condition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlyMeasure {
    Count,
    Longest,
    FirstPly,
}

/// A variable with its set and its condition: `variable in over: body`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub variable: Variable,
    pub over: Set,
    pub body: Expr,
}

/// A variable that `those` or `SomePiece` binds. Its number is one more than the highest of the variables bound inside
/// its body. So equal expressions are equal trees, and no binding can capture another's variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(pub usize);
