//! This module derives a condition of the query language from a filter on `plies`, `moves` or `nodes` that has no
//! exact translation.
//!
//! The scan leaves out the rows that fail the condition, at the speed of the kernels. DataFusion still applies the
//! filter, so the text of a move or a signature is made only for the rows that are left.
//!
//! Every shortcut here has one contract: its condition holds in each row for which the filter is TRUE. It may hold in
//! more rows, but never in fewer. `tests/product/sql_narrowing.rs` compares each with the plain filter, and
//! checks that each reaches the scan.

use arrow::array::Array;
use arrow::datatypes::DataType;
use datafusion::common::{Column as SqlColumn, ScalarValue};
use datafusion::logical_expr::expr::{InList, Like};
use datafusion::logical_expr::{BinaryExpr, Expr as SqlExpr, Operator};
use plyscan_engine::chess::{Keyword, MoveWord, PieceSet, Planes, State, role_name};
use plyscan_engine::language::{Comparison, Expr, Fact, Glob, Number, Op, Quantity, TimeOp};
use plyscan_engine::real::Real;
use plyscan_store::columns::{BeforeColumn, Column, MoveColumn, MoverColumn, PlyColumn, TableKind, board};
use plyscan_store::corpus::Corpus;
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{Bitboard, Color, Role, Square};

use super::{comparison_op, translate};
use crate::catalog::Catalog;
use crate::functions::{IntegerOperation, SAME_POSITION, as_column_function, position_hash};

const ANYWHERE: Bitboard = Bitboard::FULL;

/// Returns a condition that holds in each row for which `filter` is TRUE, or `None` if none is known.
pub fn implied(filter: &SqlExpr, kind: TableKind, catalog: &Catalog) -> Option<Expr> {
    let is_outside_not = true;
    let implied_by_part =
        |part: &SqlExpr| translate(part, kind, is_outside_not).or_else(|| implied(part, kind, catalog));
    let is_before_move = |column: &SqlColumn| matches!(kind.column(&column.name), Ok(Column::Before(_)));
    match filter {
        SqlExpr::BinaryExpr(BinaryExpr { left, op: Operator::And, right }) => [left, right]
            .into_iter()
            .filter_map(|part| implied_by_part(part))
            .reduce(|a, b| Expr::and([a, b])),
        SqlExpr::BinaryExpr(BinaryExpr { left, op: Operator::Or, right }) => {
            Some(Expr::or([implied_by_part(left)?, implied_by_part(right)?]))
        }
        _ if !filter.column_refs().into_iter().any(is_before_move) => implied_by_test(filter, catalog),
        // These columns of `moves` have the values that their namesakes in `plies` have one row earlier.
        _ if filter.column_refs().into_iter().all(is_before_move) => {
            implied_by_test(filter, catalog).map(Expr::one_ply_later)
        }
        _ => None,
    }
}

/// Does what [`implied`] does for a filter on `plies` that is neither `AND` nor `OR`.
fn implied_by_test(filter: &SqlExpr, catalog: &Catalog) -> Option<Expr> {
    let by_value = match filter {
        SqlExpr::BinaryExpr(BinaryExpr { left, op, right }) => comparison_op(*op)
            .zip(right.as_literal())
            .and_then(|(op, value)| compared(left, op, value, catalog)),
        SqlExpr::InList(InList { expr, list, negated: false }) => {
            let each = list.iter().map(|value| compared(expr, Op::Equal, value.as_literal()?, catalog));
            each.collect::<Option<Vec<_>>>().map(Expr::or)
        }
        SqlExpr::IsNotNull(value) => match column(value) {
            Some(Column::Move(MoveColumn::Captured | MoveColumn::CapturedOrigin)) => {
                Some(Expr::capture_made(None))
            }
            _ => None,
        },
        SqlExpr::Like(like) => implied_by_san_pattern(like),
        _ => same_position(filter),
    };
    by_value.or_else(|| match filter {
        SqlExpr::IsNotNull(value) => where_not_null(value, catalog),
        _ => where_not_null(filter, catalog),
    })
}

fn column(expr: &SqlExpr) -> Option<Column> {
    let name = &expr.try_as_col()?.name;
    TableKind::Plies.column(name).or_else(|_| TableKind::Moves.column(name)).ok()
}

/// Returns the number of the language that equals a column which the user has attached.
fn user_column(expr: &SqlExpr, catalog: &Catalog) -> Option<Number> {
    Some(Quantity::Column(catalog.corpus.user_column(&expr.try_as_col()?.name).ok()?.name).into())
}

/// For a call of a built-in function on the table's own `board`, returns its name and its other arguments.
fn call_on_board(expr: &SqlExpr) -> Option<(&str, &[SqlExpr])> {
    let (name, arguments) = as_column_function(expr)?;
    let (subject, others) = arguments.split_first()?;
    (column(subject)? == Column::Board).then_some((name, others))
}

/// Returns a condition that holds wherever `left op value` is TRUE. The language's `eval` equals `eval_cp` wherever
/// that is not NULL, and its material balance is `material_diff`.
fn compared(left: &SqlExpr, op: Op, value: &ScalarValue, catalog: &Catalog) -> Option<Expr> {
    if let Some(column) = user_column(left, catalog) {
        let bound = f64::try_from(value.cast_to(&DataType::Float64).ok()?).ok()?;
        // DataFusion tells -0.0 from 0.0, and a float cannot hold every large integer.
        let is_exact = bound.abs() < Real::GREATEST_WHOLE as f64 && bound.to_bits() != (-0.0f64).to_bits();
        return is_exact.then(|| column.compared_with_real(op, Real::from_float(bound)));
    }
    let number = match *value {
        ScalarValue::Int32(number) => i64::from(number?),
        ScalarValue::Int64(number) => number?,
        _ if op == Op::Equal => {
            let text = value.try_as_str()??;
            return column(left)
                .map_or_else(|| call_equals(left, text), |column| column_equals(column, text));
        }
        _ => return None,
    };
    if column(left) == Some(Column::Ply(PlyColumn::EvalCentipawns)) {
        return Some(Expr::Fact(Fact::Eval(Comparison::new(op, number))));
    }
    match call_on_board(left)? {
        ("material_diff", _) => Expr::material_balance(Comparison::new(op, number)),
        ("position_hash", _) if op == Op::Equal => listed_with_hash(number, &catalog.corpus),
        _ => None,
    }
}

/// Returns a condition that holds wherever `column = text` is TRUE. It may accept other spellings of the text, and
/// other moves between the same squares. A text that the column cannot hold narrows nothing.
fn column_equals(column: Column, text: &str) -> Option<Expr> {
    let role = || Role::ALL.into_iter().find(|&role| role_name(role) == text);
    let square = || text.parse::<Square>().ok().map(Bitboard::from);
    Some(match column {
        Column::San => Expr::played(text.parse().ok()?)?,
        Column::Uci => {
            let UciMove::Normal { from, to, .. } = text.parse().ok()? else { return None };
            // Castling may be written as the king's move onto its rook.
            let castled =
                Expr::and([Expr::move_made(Some(Role::King), from.into(), ANYWHERE), Expr::castled()]);
            Expr::or([Expr::move_made(None, from.into(), to.into()), castled])
        }
        Column::Ply(PlyColumn::Move) => {
            let words = Color::ALL.into_iter().filter_map(|color| MoveWord::from_text(color, text));
            let parts = words.filter_map(MoveWord::parts).next()?;
            let moved = Expr::move_made(Some(parts.role), parts.from.into(), parts.to.into());
            if parts.wing().is_some() { Expr::or([moved, Expr::castled()]) } else { moved }
        }
        Column::Move(MoveColumn::Mover) => after_turn_of(Color::from_name(text)?),
        Column::Move(MoveColumn::Piece) => Expr::move_made(Some(role()?), ANYWHERE, ANYWHERE),
        Column::Move(MoveColumn::From) => Expr::move_made(None, square()?, ANYWHERE),
        Column::Move(MoveColumn::To) => Expr::move_made(None, ANYWHERE, square()?),
        Column::Move(MoveColumn::Captured) => Expr::capture_made(Some(role()?)),
        Column::Move(MoveColumn::CapturedOrigin) => Expr::capture_made(None),
        Column::Before(BeforeColumn::Fen) => position_of(text)?,
        Column::Mover(player @ (MoverColumn::Name | MoverColumn::OpponentName)) => {
            let named = |mover: Color| if player == MoverColumn::Name { mover } else { !mover };
            let moved_as =
                |mover| Expr::and([Expr::player_name(named(mover), Glob::new(text)), after_turn_of(mover)]);
            Expr::or(Color::ALL.map(moved_as))
        }
        _ => return None,
    })
}

/// Returns a condition that holds after each move of a side. Unlike the predicates on moves, it includes a null move.
fn after_turn_of(color: Color) -> Expr {
    Expr::Fact(Fact::ToMove(!color))
}

/// Returns a condition that holds wherever a function of the board gives this text.
fn call_equals(call: &SqlExpr, text: &str) -> Option<Expr> {
    match call_on_board(call)? {
        ("material_signature", _) => Expr::material(text),
        ("pawn_fen", _) => Some(Expr::pawn_structure(text.parse().ok()?)),
        ("fen" | "epd", _) => position_of(text),
        ("piece_at", [square]) => {
            let square: Square = square.as_literal()?.try_as_str()??.parse().ok()?;
            Some(Expr::on(PieceSet::from_letters(text).ok()?, square.into()))
        }
        _ => None,
    }
}

/// Returns the condition that a position has the board and the side to move of a FEN.
fn position_of(fen: &str) -> Option<Expr> {
    let setup = fen.parse::<Fen>().ok()?.into_setup();
    Some(Expr::position(&State {
        planes: Planes::from_board(&setup.board),
        turn: setup.turn,
        ..State::INITIAL
    }))
}

/// Returns a condition that holds wherever `san LIKE pattern` is TRUE. Each letter of the pattern must occur somewhere
/// in the move's text, so the move must do what each letter stands for.
fn implied_by_san_pattern(like: &Like) -> Option<Expr> {
    if like.negated
        || like.case_insensitive
        || like.escape_char.is_some()
        || column(&like.expr)? != Column::San
    {
        return None;
    }
    let pattern = like.pattern.as_literal()?.try_as_str()??;
    let letters = "x+#=OKQRBN".chars().filter(|&letter| pattern.contains(letter));
    letters.filter_map(implied_by_san_letter).reduce(|a, b| Expr::and([a, b]))
}

fn implied_by_san_letter(letter: char) -> Option<Expr> {
    Some(match letter {
        'x' => Expr::capture_made(None),
        '+' => Expr::in_check(),
        '#' => Expr::checkmate(),
        '=' => Expr::promotion_made(None),
        'O' => Expr::castled(),
        'K' => Expr::move_made(Some(Role::King), ANYWHERE, ANYWHERE),
        _ => {
            let role = Some(Role::from_char(letter)?);
            Expr::or([Expr::move_made(role, ANYWHERE, ANYWHERE), Expr::promotion_made(role)])
        }
    })
}

/// Returns a condition that holds wherever the board is the same position as a constant one.
fn same_position(filter: &SqlExpr) -> Option<Expr> {
    let (SAME_POSITION, [other]) = call_on_board(filter)? else { return None };
    let other = other.as_literal()?.to_array().ok().filter(|other| other.is_valid(0))?;
    Some(Expr::position(&board::read(&other).ok()?.next()?.state))
}

/// Returns a condition that holds wherever the board has this hash, provided that no two positions of the corpus share
/// it. A hash cannot be inverted, so the position is looked up in the position index of the largest segment.
fn listed_with_hash(hash: i64, corpus: &Corpus) -> Option<Expr> {
    let (index, _) = corpus.entries().iter().enumerate().max_by_key(|(_, entry)| entry.games)?;
    let segment = corpus.segment(index).ok()?;
    let mut states = segment.position_index().all().ok()?.iter().map(|listed| listed.state());
    Some(Expr::position(&states.find(|state| position_hash(state) == hash)?))
}

/// Returns a condition that holds wherever `expr` is not NULL. It looks only through operators that give NULL for NULL.
fn where_not_null(expr: &SqlExpr, catalog: &Catalog) -> Option<Expr> {
    use Operator::{Divide, Minus, Multiply, Plus};
    let implied_by_operand = |operand: &SqlExpr| where_not_null(operand, catalog);
    match expr {
        _ if let Some(column) = user_column(expr, catalog) => {
            Some(column.compared_with_real(Op::AtLeast, Real::from_float(f64::NEG_INFINITY)))
        }
        _ if let Some(("wdl" | "dtz", _)) = call_on_board(expr) => {
            catalog.library.tablebases().map(Expr::fits_tablebases)
        }
        SqlExpr::Column(_) => where_column_has_value(column(expr)?, &catalog.corpus),
        SqlExpr::Cast(cast) => implied_by_operand(&cast.expr),
        SqlExpr::Negative(inner) | SqlExpr::Not(inner) => implied_by_operand(inner),
        // `NULL NOT IN (...)` is NULL too, as a list is never empty.
        SqlExpr::InList(list) => implied_by_operand(&list.expr),
        SqlExpr::BinaryExpr(BinaryExpr { left, op, right })
            if comparison_op(*op).is_some() || matches!(op, Plus | Minus | Multiply | Divide) =>
        {
            implied_by_operand(left).or_else(|| implied_by_operand(right))
        }
        SqlExpr::ScalarFunction(call)
            if call.name() == "abs" || call.func.inner().is::<IntegerOperation>() =>
        {
            call.args.iter().find_map(implied_by_operand)
        }
        _ => None,
    }
}

/// Returns a condition that holds wherever a column of clocks or evaluations is not NULL.
fn where_column_has_value(column: Column, corpus: &Corpus) -> Option<Expr> {
    let anything = Comparison::new(Op::AtLeast, i32::MIN.into());
    let has_eval = || Expr::Fact(Fact::Eval(anything));
    let has_clock = || Expr::or(Color::ALL.map(|color| Expr::Fact(Fact::Clock(color, anything))));
    match column {
        Column::Ply(PlyColumn::EvalCentipawns | PlyColumn::EvalMate)
        | Column::Move(MoveColumn::CentipawnLoss | MoveColumn::Accuracy | MoveColumn::Judgement) => {
            Some(has_eval())
        }
        // These columns need an evaluation at the previous ply, and none at their own.
        Column::Move(MoveColumn::EvalBefore | MoveColumn::MateBefore) => {
            Some(Expr::Time(TimeOp::Prev, vec![has_eval()]))
        }
        Column::Ply(PlyColumn::Clock) => Some(has_clock()),
        Column::Before(BeforeColumn::Clock) => Some(has_clock()),
        // A comment may state the time of a move that has no clock, and the language cannot ask for that.
        Column::TimeSpent if !corpus.has_elapsed_times() => Some(has_clock()),
        _ => None,
    }
}
