//! Pattern predicates.

use shakmaty::{Board, Color, Role};

use super::Yields::Position;
use super::{Definition, defined, native};
use crate::chess::PieceSet;
use crate::language::arguments::Argument;
use crate::language::error::Parsed;
use crate::language::value::Value;
use crate::language::{BoardTest, Comparison, Expr, Fact, Op, Set};

pub const ALL: &[Definition] = &[
    native(
        Position,
        "subfen(fen: text)",
        "At least these pieces stand there",
        "(board ^ pattern) & squares = 0",
        |a| Ok(Expr::Board(BoardTest::Pattern { board: board(&a[0])?, exact: false }).into()),
    )
    .like("subfen(\"8/8/p7/8/8/1B3N2/8/8\")"),
    native(
        Position,
        "position(fen: text)",
        "Exactly this board, and this side to move if one is given",
        "board ^ pattern = 0",
        position,
    )
    .like("position(\"rnbqkbnr/pp2pppp/3p4/2p5/4P3/5N2/PPPP1PPP/RNBQKB1R w\")")
    .note("Later fields of the FEN are ignored."),
    native(
        Position,
        "pawn_structure(fen: text)",
        "Exactly the pawns of this board",
        "subfen of the pawns, and popcount(pawns) = n",
        pawn_structure,
    )
    .like("pawn_structure(\"8/pp3ppp/2p5/3p4/3P4/4P3/PP3PPP/8\")"),
    defined(
        Position,
        "on(letters: text, squares)",
        "One of these pieces stands on one of the squares; `.` is an empty square",
        "any(pieces(letters) & squares)",
    )
    .like("on(\"N\", \"d6 e6\")"),
];

fn board(fen: &Argument) -> Parsed<Board> {
    let placement = fen.text()?.split_whitespace().next().unwrap_or("");
    placement
        .parse()
        .map_err(|_| fen.is_not("a FEN: it needs eight ranks of eight squares, such as 8/8/p7/8/8/1B3N2/8/8"))
}

fn position(a: &[Argument]) -> Parsed<Value> {
    let pattern = Expr::Board(BoardTest::Pattern { board: board(&a[0])?, exact: true });
    let turn = a[0].text()?.split_whitespace().nth(1).map(|turn| {
        let color = turn.parse().ok().and_then(Color::from_char);
        color.ok_or_else(|| a[0].fault(format!("the side to move in a FEN is w or b, not {turn:?}")))
    });
    Ok(Expr::and([pattern].into_iter().chain(turn.transpose()?.map(|color| Expr::Fact(Fact::ToMove(color)))))
        .into())
}

fn pawn_structure(a: &[Argument]) -> Parsed<Value> {
    let pawns: Board = board(&a[0])?.into_iter().filter(|(_, piece)| piece.role == Role::Pawn).collect();
    let counts = Color::ALL.map(|color| {
        let count = Comparison::new(Op::Equal, pawns.by_color(color).count() as i64);
        Expr::compare(vec![(1, Set::Pieces(PieceSet::piece(color.pawn())))], count)
    });
    Ok(Expr::and([Expr::Board(BoardTest::Pattern { board: pawns, exact: false })].into_iter().chain(counts))
        .into())
}
