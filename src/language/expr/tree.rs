//! Conditions, sets and numbers. Each can hold the others, so they are declared together.

use shakmaty::Bitboard;

use super::{
    Comparison, Completeness, Fact, HeaderNumber, HeaderTest, Legal, Lines, MoveFilter, OtherPly, Step,
    TimeOp,
};
use crate::chess::{MoveSquares, PieceSet, Planes};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Constant(bool),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Header(HeaderTest),
    /// The other quantifiers are written with this one.
    Ever(Box<Expr>),
    Count(Box<Expr>, Comparison),
    Time(TimeOp, Vec<Expr>),
    Board(BoardTest),
    Fact(Fact),
    /// Of a number without a constant, which is more than a [`Tally`].
    Compare(Number, Comparison),
    /// The variable is where one of the pieces that stood on the set at ply 0 is now.
    SomePiece(Box<Binding>),
}

/// A question about one position and the move that led to it. Its sets may look at other plies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BoardTest {
    /// The set has a square.
    Any(Set),
    Compare(Tally, Comparison),
    /// These pieces stand there.
    Pattern(Planes, Completeness),
    Move(MoveFilter),
    Legal(Legal),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Set {
    Pieces(PieceSet),
    /// Squares that the user wrote, which a symmetry moves.
    Squares(Bitboard),
    /// Squares that belong to the meaning of a built-in, which it does not.
    Fixed(Bitboard),
    Not(Box<Set>),
    And(Vec<Set>),
    Or(Vec<Set>),
    Step(Step, Box<Set>),
    /// What sliders on the first set attack, where the second set blocks.
    Slide(Lines, Box<[Set; 2]>),
    /// Of the move that led here.
    Moved(MoveSquares),
    Variable(Variable),
    /// The squares of the set for which the body holds.
    Those(Box<Binding>),
    /// Every square if it holds, and else none.
    When(Box<Expr>),
    /// Empty if the game lacks that ply.
    At(OtherPly, Box<Set>),
    /// The union over this ply and those before it.
    Trail(Box<Set>),
    /// Where the pieces that stood on it at ply 0 are now.
    Followed(Box<Set>),
    /// Where the piece that has just moved stood at ply 0.
    Origin,
    LegalFrom,
    /// Where the pieces on it can go.
    LegalTo(Box<Set>),
}

/// A weighted sum of the sizes of sets.
pub type Tally = Vec<(i64, Set)>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Number {
    pub terms: Vec<(i64, Quantity)>,
    pub constant: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    Size(Set),
    LegalMoves,
    Header(HeaderNumber),
    Product(Number, Number),
    At(OtherPly, Number),
    OfPlies(PlyMeasure, Expr),
    /// Over the plies at which it is known.
    Max(Number),
}

/// A number for a game, from the plies at which a condition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlyMeasure {
    Count,
    Longest,
    FirstPly,
}

/// `variable in over: body`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub variable: Variable,
    pub over: Set,
    pub body: Expr,
}

/// Its number is one more than that of any variable that is bound inside its body. So equal expressions
/// are equal trees, and none can capture another's variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(pub usize);
