//! This module recognises the conditions that the position index and the material index can answer without replay.
//!
//! The position index answers for one whole board, with or without a side to move. The material index lists, for each
//! combination of at most [`MOST_LISTED_PIECES`] pieces, the games that reach it. So it can answer a condition only if
//! that reads nothing but piece counts, and no board with more pieces can meet it.

use std::sync::Arc;

use plyscan_engine::chess::{MaterialKey, PieceSet, Planes};
use plyscan_engine::language::{BoardTest, Completeness, Expr, Fact, Set};
use shakmaty::{Color, Role};

use crate::corpus::MOST_LISTED_PIECES;

/// A condition on piece counts alone, which only boards with few enough pieces to be in the material index can meet.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SmallMaterial(Arc<Expr>);

impl SmallMaterial {
    /// Returns the condition if `expr` is of this kind and asks for nothing else.
    pub fn from_expr(expr: &Expr) -> Option<SmallMaterial> {
        conjuncts(expr).iter().all(is_of_counts).then(|| SmallMaterial::implied_by(expr))?
    }

    /// Returns a condition of this kind that holds wherever `expr` does, or `None` if `expr` may allow too many pieces.
    pub fn implied_by(expr: &Expr) -> Option<SmallMaterial> {
        let caps = conjuncts(expr).iter().filter_map(Cap::from_expr).collect();
        if most_pieces(caps)? > MOST_LISTED_PIECES {
            return None;
        }
        let of_counts = conjuncts(expr).iter().filter(|part| is_of_counts(part));
        Some(SmallMaterial(Arc::new(Expr::and(of_counts.cloned()))))
    }

    pub fn fits(&self, material_key: MaterialKey) -> bool {
        answer(&self.0, material_key) == Some(true)
    }
}

fn conjuncts(expr: &Expr) -> &[Expr] {
    if let Expr::And(parts) = expr { parts } else { std::slice::from_ref(expr) }
}

/// Returns the kinds of piece if `set` is simply the squares on which they stand.
fn kinds_of(set: &Set) -> Option<PieceSet> {
    match set {
        Set::Pieces(kinds) if !kinds.has_empty_square() => Some(*kinds),
        _ => None,
    }
}

/// Returns whether `expr` reads nothing but piece counts.
fn is_of_counts(expr: &Expr) -> bool {
    match expr {
        Expr::Not(_) | Expr::And(_) | Expr::Or(_) => expr.children().iter().all(is_of_counts),
        _ => answer(expr, MaterialKey(0)).is_some(),
    }
}

/// Evaluates `expr` on piece counts. Returns `None` if the counts are not enough to decide it.
fn answer(expr: &Expr, material_key: MaterialKey) -> Option<bool> {
    let count = |set: &Set| Some(material_key.total(kinds_of(set)?) as i64);
    // The first answer that is not `neutral` decides.
    let joined = |parts: &[Expr], neutral: bool| {
        let mut answers = parts.iter().map(|part| answer(part, material_key));
        answers.find(|&answer| answer != Some(neutral)).unwrap_or(Some(neutral))
    };
    match expr {
        Expr::Not(inner) => Some(!answer(inner, material_key)?),
        Expr::And(parts) => joined(parts, true),
        Expr::Or(parts) => joined(parts, false),
        Expr::Board(BoardTest::Any(set)) => Some(count(set)? > 0),
        Expr::Board(BoardTest::Compare(tally, comparison)) => {
            let terms = tally.iter().map(|(weight, set)| Some(weight * count(set)?));
            Some(comparison.holds(terms.sum::<Option<i64>>()?))
        }
        _ => None,
    }
}

/// An upper bound on the total number of pieces of some kinds.
struct Cap {
    kinds: PieceSet,
    most: usize,
}

impl Cap {
    fn from_expr(expr: &Expr) -> Option<Cap> {
        match expr {
            Expr::Not(inner) if let Expr::Board(BoardTest::Any(set)) = &**inner => {
                Some(Cap { kinds: kinds_of(set)?, most: 0 })
            }
            Expr::Board(BoardTest::Compare(tally, comparison)) => {
                let kinds = tally.iter().try_fold(PieceSet::NONE, |kinds, (weight, set)| {
                    (*weight > 0).then_some(kinds | kinds_of(set)?)
                })?;
                Some(Cap { kinds, most: usize::try_from(*comparison.hull().end()).ok()? })
            }
            _ => None,
        }
    }
}

/// Returns an upper bound on the number of pieces on a board that keeps to all the caps, or `None` if some kind of
/// piece has no cap.
fn most_pieces(mut caps: Vec<Cap>) -> Option<usize> {
    let kings = PieceSet::role(Role::King);
    let (mut capped, mut total) = (kings, 2usize);
    caps.sort_by_key(|cap| cap.most);
    for Cap { kinds, most } in caps {
        if kinds & !capped != PieceSet::NONE {
            total = total.saturating_add(most.saturating_sub((kinds & kings).pieces().count()));
            capped = capped | kinds;
        }
    }
    (capped == PieceSet::OCCUPIED).then_some(total)
}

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
