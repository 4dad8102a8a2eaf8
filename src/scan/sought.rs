//! What the position index can be asked.

use shakmaty::Color;

use crate::chess::Planes;
use crate::language::{BoardTest, Completeness, Expr, Fact};

/// A board, with any rights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PositionKey {
    pub planes: Planes,
    pub turn: Option<Color>,
}

impl PositionKey {
    /// If `expr` asks for that and nothing else.
    pub fn of(expr: &Expr) -> Option<PositionKey> {
        match expr {
            Expr::Board(BoardTest::Pattern(planes, Completeness::Whole)) => {
                Some(PositionKey { planes: *planes, turn: None })
            }
            Expr::And(parts) => match &parts[..] {
                [board @ Expr::Board(_), Expr::Fact(Fact::ToMove(turn))]
                | [Expr::Fact(Fact::ToMove(turn)), board @ Expr::Board(_)] => {
                    Some(PositionKey { turn: Some(*turn), ..PositionKey::of(board)? })
                }
                _ => None,
            },
            _ => None,
        }
    }
}
