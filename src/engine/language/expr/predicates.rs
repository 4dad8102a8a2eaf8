//! This module builds the conditions of common built-in predicates from typed arguments, for code that derives a query.
//!
//! Each constructor gives the very expression that the predicate of its name expands to, so the scan finds the same
//! shortcuts for both. Code that wrote query text instead would notice no misspelt name and no missing quote. A
//! predicate that is more than a node or two is taken from the library, so that it has one definition.

use shakmaty::san::SanPlus;
use shakmaty::{Bitboard, Board, Color, Role};

use super::{
    BoardTest, Comparison, Completeness, Expr, Fact, Glob, HeaderTest, MoveFilter, Paths, PlayerTest, Set,
};
use crate::chess::{Keyword, MoveSquares, PieceSet, Planes};
use crate::language::{Library, Query};

impl Expr {
    /// Builds the condition that this side has just moved.
    pub fn moved(color: Color) -> Expr {
        Expr::and([Expr::Fact(Fact::ToMove(!color)), Expr::any(Set::Moved(MoveSquares::To))])
    }

    /// Builds the condition that a piece of this role, or of any for `None`, has moved between these sets of squares.
    pub fn move_made(role: Option<Role>, from: Bitboard, to: Bitboard) -> Expr {
        last_move(MoveFilter::Along(Paths {
            mover: role.map_or(PieceSet::OCCUPIED, PieceSet::role),
            from,
            to,
        }))
    }

    /// Builds the condition that a piece of this role, or of any for `None`, has just been taken.
    pub fn capture_made(role: Option<Role>) -> Expr {
        last_move(MoveFilter::Capture(role))
    }

    /// Builds the condition that a pawn has just been promoted to this role, or to any for `None`.
    pub fn promotion_made(role: Option<Role>) -> Expr {
        last_move(MoveFilter::Promotion(role))
    }

    /// Builds the condition that either side has just castled.
    pub fn castled() -> Expr {
        Expr::or(Color::ALL.map(|color| last_move(MoveFilter::Castling(color, None))))
    }

    /// Builds the condition that either side has just played this move. Returns `None` for a move that chess does not
    /// have, such as a null move.
    pub fn played(san: SanPlus) -> Option<Expr> {
        from_library("played", &["any", &san.to_string()])
    }

    /// Builds the condition that the side to move is in check.
    pub fn in_check() -> Expr {
        from_library("in_check", &[]).expect("the predicate needs no argument")
    }

    /// Builds the condition that the side to move is mated.
    pub fn checkmate() -> Expr {
        from_library("checkmate", &[]).expect("the predicate needs no argument")
    }

    /// Builds the condition that one of these pieces stands on one of these squares.
    pub fn on(pieces: PieceSet, squares: Bitboard) -> Expr {
        Expr::any(Set::and([Set::Pieces(pieces), Set::Squares(squares)]))
    }

    /// Builds the condition that the pawns are exactly those of this board.
    pub fn pawn_structure(board: Board) -> Expr {
        let pawns: Board = board.into_iter().filter(|(_, piece)| piece.role == Role::Pawn).collect();
        Expr::Board(BoardTest::Pattern(Planes::from_board(&pawns), Completeness::AllPawns))
    }

    /// Builds the condition that the board has exactly the pieces of a signature such as `KRPvKR`. Returns `None` if
    /// the text is no signature.
    pub fn material(signature: &str) -> Option<Expr> {
        from_library("material", &[signature])
    }

    /// Builds the condition that White's material minus Black's passes the comparison. Returns `None` if its bound is
    /// past the language's limit on numbers.
    pub fn material_balance(comparison: Comparison) -> Option<Expr> {
        from_library("material_balance", &[comparison.op.name(), &comparison.bound.to_string()])
    }

    /// Builds the condition that the whole name of this side's player fits the pattern.
    pub fn player_name(color: Color, pattern: Glob) -> Expr {
        Expr::Header(HeaderTest::Player(color, PlayerTest::Pattern(pattern)))
    }
}

fn last_move(filter: MoveFilter) -> Expr {
    Expr::Board(BoardTest::Move(filter))
}

/// Expands a built-in predicate, or returns `None` if it refuses an argument. It panics if no built-in has this name.
fn from_library(name: &str, arguments: &[&str]) -> Option<Expr> {
    let library = Library::default();
    let definition = library.require(name).expect("a test calls every constructor");
    let arguments: Vec<String> = arguments.iter().map(|&argument| argument.to_owned()).collect();
    Query::call(definition, &arguments, &library).ok().map(Query::into_ply_expr)
}
