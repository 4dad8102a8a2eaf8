//! Recognises the expressions that the position index can answer: one whole board, with or without a side to move.

use plyscan_engine::chess::Planes;
use plyscan_engine::language::{BoardTest, Completeness, Expr, Fact};
use shakmaty::Color;

/// A position to look up in the position index. Castling and en passant rights are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PositionKey {
    pub planes: Planes,
    /// The side to move, or `None` if either side may be.
    pub turn: Option<Color>,
}

impl PositionKey {
    /// Returns the key if `expr` asks for one whole board, perhaps with a side to move, and for nothing else.
    pub fn from_expr(expr: &Expr) -> Option<PositionKey> {
        match expr {
            Expr::Board(BoardTest::Pattern(planes, Completeness::Whole)) => {
                Some(PositionKey { planes: *planes, turn: None })
            }
            Expr::And(parts) => match &parts[..] {
                [board @ Expr::Board(_), Expr::Fact(Fact::ToMove(turn))]
                | [Expr::Fact(Fact::ToMove(turn)), board @ Expr::Board(_)] => {
                    Some(PositionKey { turn: Some(*turn), ..PositionKey::from_expr(board)? })
                }
                _ => None,
            },
            _ => None,
        }
    }
}
