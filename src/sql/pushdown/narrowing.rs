//! Derives a condition of the query language from a filter on `plies` that has no exact translation.
//!
//! The scan leaves out the rows that fail the condition, at the speed of the kernels. DataFusion still applies the
//! filter, so the text of a move or a signature is made only for the rows that are left.
//!
//! Every shortcut here has one contract: its condition holds in each row for which the filter is TRUE. It may hold in
//! more rows, but never in fewer. `tests/product/sql_narrowing.rs` compares each with the plain filter.

use arrow::array::Array;
use datafusion::common::ScalarValue;
use datafusion::logical_expr::expr::{InList, Like};
use datafusion::logical_expr::{BinaryExpr, Expr as SqlExpr, Operator};
use plyscan_engine::chess::{Keyword, MoveWord, role_name};
use plyscan_engine::language::{Comparison, Expr, Fact, Op, Query, TimeOp, quoted};
use plyscan_store::columns::{Column, MoveColumn, MoverColumn, PlyColumn, TableKind, board};
use plyscan_store::corpus::Corpus;
use shakmaty::uci::UciMove;
use shakmaty::{Color, Square};

use super::{comparison_op, translate};
use crate::functions::{IntegerOperation, OperatorChain, SAME_POSITION, call_of_columns, position_hash};

/// Returns a condition that holds in each row for which `filter` is TRUE, or `None` if none is known.
pub fn implied(filter: &SqlExpr, corpus: &Corpus) -> Option<Expr> {
    let implied_by_part =
        |part: &SqlExpr| translate(part, TableKind::Plies, true).or_else(|| implied(part, corpus));
    let by_value = match filter {
        SqlExpr::BinaryExpr(BinaryExpr { left, op: Operator::And, right }) => {
            return [left, right]
                .into_iter()
                .filter_map(|part| implied_by_part(part))
                .reduce(|a, b| Expr::and([a, b]));
        }
        SqlExpr::BinaryExpr(BinaryExpr { left, op: Operator::Or, right }) => {
            return Some(Expr::or([implied_by_part(left)?, implied_by_part(right)?]));
        }
        SqlExpr::BinaryExpr(BinaryExpr { left, op, right }) => comparison_op(*op)
            .zip(right.as_literal())
            .and_then(|(op, value)| compared(left, op, value, corpus)),
        SqlExpr::InList(InList { expr, list, negated: false }) => {
            let each = list.iter().map(|value| compared(expr, Op::Equal, value.as_literal()?, corpus));
            each.collect::<Option<Vec<_>>>().map(Expr::or)
        }
        SqlExpr::IsNotNull(value) => match column(value) {
            Some(Column::Move(MoveColumn::Captured | MoveColumn::CapturedOrigin)) => {
                parsed("capture_made(any)")
            }
            _ => None,
        },
        SqlExpr::Like(like) => implied_by_san_pattern(like),
        _ => same_position(filter),
    };
    by_value.or_else(|| match filter {
        SqlExpr::IsNotNull(value) => where_not_null(value, corpus),
        _ => where_not_null(filter, corpus),
    })
}

fn column(expr: &SqlExpr) -> Option<Column> {
    TableKind::Plies.column(&expr.try_as_col()?.name).ok()
}

/// For a call of a built-in function on the table's own `board`, returns its name and its other arguments.
fn call_on_board(expr: &SqlExpr) -> Option<(&str, &[SqlExpr])> {
    let (name, arguments) = call_of_columns(expr)?;
    let (subject, others) = arguments.split_first()?;
    (column(subject)? == Column::Board).then_some((name, others))
}

fn parsed(query: &str) -> Option<Expr> {
    Query::parse(query).ok().map(Query::of_plies)
}

/// Returns a condition that holds wherever `left op value` is TRUE. The language's `eval` equals `eval_cp` wherever
/// that is not NULL, and its material balance is `material_diff`.
fn compared(left: &SqlExpr, op: Op, value: &ScalarValue, corpus: &Corpus) -> Option<Expr> {
    let number = match *value {
        ScalarValue::Int32(number) => i64::from(number?),
        ScalarValue::Int64(number) => number?,
        _ if op == Op::Equal => return equal_to_text(left, value.try_as_str()??),
        _ => return None,
    };
    if column(left) == Some(Column::Ply(PlyColumn::EvalCentipawns)) {
        return Some(Expr::Fact(Fact::Eval(Comparison::new(op, number))));
    }
    match call_on_board(left)? {
        ("material_diff", _) => parsed(&format!("material_balance({}, {number})", op.name())),
        ("position_hash", _) if op == Op::Equal => listed_with_hash(number, corpus),
        _ => None,
    }
}

/// Returns a condition that holds wherever `left = text` is TRUE. It may accept other spellings of the text, and other
/// moves between the same squares. If the language refuses the text, nothing is narrowed.
fn equal_to_text(left: &SqlExpr, text: &str) -> Option<Expr> {
    let query = match (column(left), call_on_board(left)) {
        (Some(Column::San), _) => format!("played(any, {})", quoted(text)),
        (Some(Column::Uci), _) => {
            let UciMove::Normal { from, to, .. } = text.parse().ok()? else { return None };
            // Castling may be written as the king's move onto its rook.
            format!("move_made(any, {from}, {to}) or move_made(king, {from}, any) and castled(any)")
        }
        (Some(Column::Ply(PlyColumn::Move)), _) => {
            let words = Color::ALL.into_iter().filter_map(|color| MoveWord::from_text(color, text));
            let parts = words.filter_map(MoveWord::parts).next()?;
            format!("move_made({}, {}, {})", role_name(parts.role), parts.from, parts.to)
                + if parts.wing().is_some() { " or castled(any)" } else { "" }
        }
        (Some(Column::Move(column)), _) => match column {
            MoveColumn::Mover => format!("moved({})", quoted(text)),
            MoveColumn::Piece => format!("move_made({})", quoted(text)),
            MoveColumn::From => format!("move_made(any, {})", quoted(text)),
            MoveColumn::To => format!("move_made(any, any, {})", quoted(text)),
            MoveColumn::Captured => format!("capture_made({})", quoted(text)),
            MoveColumn::CapturedOrigin => "capture_made(any)".to_owned(),
            _ => return None,
        },
        (Some(Column::Mover(MoverColumn::Name)), _) => {
            format!("white_name({0}) and moved(white) or black_name({0}) and moved(black)", quoted(text))
        }
        (_, Some(("material_signature", _))) => format!("material({})", quoted(text)),
        (_, Some(("pawn_fen", _))) => format!("pawn_structure({})", quoted(text)),
        (_, Some(("fen" | "epd", _))) => format!("position({})", quoted(text)),
        (_, Some(("piece_at", [square]))) => {
            let square: Square = square.as_literal()?.try_as_str()??.parse().ok()?;
            format!("on({}, {square})", quoted(text))
        }
        _ => return None,
    };
    parsed(&query)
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
    let meanings = [
        ('x', "capture_made(any)"),
        ('+', "in_check(any)"),
        ('#', "checkmate(any)"),
        ('=', "promotion_made(any)"),
        ('O', "castled(any)"),
        ('K', "move_made(king)"),
        ('Q', "move_made(queen) or promotion_made(queen)"),
        ('R', "move_made(rook) or promotion_made(rook)"),
        ('B', "move_made(bishop) or promotion_made(bishop)"),
        ('N', "move_made(knight) or promotion_made(knight)"),
    ];
    let pattern = like.pattern.as_literal()?.try_as_str()??;
    let needs = meanings.into_iter().filter(|(letter, _)| pattern.contains(*letter));
    needs.filter_map(|(_, query)| parsed(query)).reduce(|a, b| Expr::and([a, b]))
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
fn where_not_null(expr: &SqlExpr, corpus: &Corpus) -> Option<Expr> {
    use Operator::{Divide, Minus, Multiply, Plus};
    let implied_by_operand = |operand: &SqlExpr| where_not_null(operand, corpus);
    match expr {
        SqlExpr::Column(_) => where_column_has_value(column(expr)?, corpus),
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
            if call.name() == "abs"
                || call.func.inner().is::<IntegerOperation>()
                || call.func.inner().is::<OperatorChain>() =>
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
        // A comment may state the time of a move that has no clock, and the language cannot ask for that.
        Column::TimeSpent if !corpus.has_elapsed_times() => Some(has_clock()),
        _ => None,
    }
}
