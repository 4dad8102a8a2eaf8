//! Move predicates: about the move that led to a position, and false at ply 0.

use shakmaty::san::{San, SanPlus, Suffix};
use shakmaty::{Bitboard, CastlingSide, Color, Piece, Role};

use super::Yields::Position;
use super::{Definition, native};
use crate::chess::{Keyword, PieceSet};
use crate::language::arguments::{Argument, is_any};
use crate::language::error::Parsed;
use crate::language::value::Value;
use crate::language::{BoardTest, Expr, MoveFilter, Query};

const BY_WORD: &str = "a bit set over move words";

pub const ALL: &[Definition] = &[
    native(
        Position,
        "move_made(piece: text = any, from: squares = any, to: squares = any)",
        "The piece, a type or a letter such as `\"N\"` or `\"n\"`, has moved from one of these squares to one of those",
        BY_WORD,
        move_made,
    )
    .like("move_made(knight, f3, e5)")
    .note("Castling is the king's move to the g- or c-file."),
    native(Position, "played(side, san: text)", "Its move fits the SAN: piece, target, and whatever else is written", BY_WORD, played)
        .like("played(white, \"Bxh7\")")
        .note("A mate is a check too. A pawn move without origin or `x` is a push. Only `O-O` and `O-O-O` match castling."),
    native(Position, "capture_made(type)", "A piece of that type was taken", BY_WORD, |a| {
        test(MoveFilter { captured: a[0].role()?.map_or(PieceSet::OCCUPIED, PieceSet::role), ..MoveFilter::ANY })
    }),
    native(Position, "promotion_made(type)", "A pawn was promoted to that type", BY_WORD, |a| {
        test(MoveFilter { promotes: true, promotion: a[0].role()?, ..MoveFilter::ANY })
    }),
    native(Position, "en_passant_made", "A pawn was taken en passant", BY_WORD, |_| test(MoveFilter { en_passant: true, ..MoveFilter::ANY })),
    native(Position, "castled(side, wing: text = any)", "It has just castled, `kingside` or `queenside`", BY_WORD, |a| {
        let wing = if is_any(a[1].text()?) { None } else { Some(a[1].keyword("a wing", &["any"])?) };
        test(castling(a[0].side()?, wing))
    }),
];

impl Keyword for CastlingSide {
    const ALL: &[(Self, &str)] = &[(Self::KingSide, "kingside"), (Self::QueenSide, "queenside")];
}

fn test(filter: MoveFilter) -> Parsed<Value> {
    Ok(Expr::Board(BoardTest::Move(filter)).into())
}

fn castling(color: Color, wing: Option<CastlingSide>) -> MoveFilter {
    MoveFilter { mover: PieceSet::piece(color.king()), castles: Some(true), wing, ..MoveFilter::ANY }
}

fn move_made(a: &[Argument]) -> Parsed<Value> {
    let mover = match a[0].text()?.parse().ok().and_then(Piece::from_char) {
        Some(piece) => PieceSet::piece(piece),
        None => a[0].role()?.map_or(PieceSet::OCCUPIED, PieceSet::role),
    };
    test(MoveFilter { mover, from: a[1].squares()?, to: a[2].squares()?, ..MoveFilter::ANY })
}

fn played(a: &[Argument]) -> Parsed<Value> {
    let color = a[0].side()?;
    let malformed = || a[1].is_not("a move in SAN, such as \"Nbd2\", \"exd5\", \"e8=Q+\" or \"O-O\"");
    let text = a[1].text()?.trim().trim_end_matches(['!', '?']).replace('0', "O");
    let SanPlus { san, suffix } = text.parse().map_err(|_| malformed())?;
    let filter = match san {
        San::Castle(wing) => castling(color, Some(wing)),
        San::Normal { role, file, rank, capture, to, promotion } => {
            let can_promote = role == Role::Pawn && Bitboard::BACKRANKS.contains(to);
            if promotion.is_some_and(|role| !can_promote || matches!(role, Role::Pawn | Role::King)) {
                return Err(malformed());
            }
            let captured = match capture {
                true => PieceSet::OCCUPIED,
                false if role == Role::Pawn && file.is_none() => PieceSet::EMPTY_SQUARE,
                false => PieceSet::ALL,
            };
            let from =
                file.map_or(Bitboard::FULL, Bitboard::from) & rank.map_or(Bitboard::FULL, Bitboard::from);
            let mover = PieceSet::piece(role.of(color));
            MoveFilter {
                mover,
                from,
                to: to.into(),
                captured,
                promotion,
                castles: Some(false),
                ..MoveFilter::ANY
            }
        }
        San::Put { .. } | San::Null => return Err(malformed()),
    };
    let effect = suffix.map(|suffix| {
        let name = if suffix == Suffix::Check { "in_check" } else { "checkmate" };
        Query::parse(&format!("{name}({})", (!color).name())).map(Query::of_plies).map_err(|_| malformed())
    });
    Ok(Expr::and([Expr::Board(BoardTest::Move(filter))].into_iter().chain(effect.transpose()?)).into())
}
