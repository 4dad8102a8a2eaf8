//! This module prints conditions as query text, which `--explain` shows. Parsing the text with the built-in names gives
//! the same condition.

#![deny(clippy::wildcard_enum_match_arm)]

mod header;
pub mod value;

use std::fmt::{self, Display, Formatter};

use shakmaty::Role;
use shakmaty::san::San;

use self::header::write_header;
use self::value::{quoted, write_terms};
use super::{
    BoardTest, Comparison, Completeness, Expr, Fact, Legal, Likeness, MoveFilter, Paths, RepeatCount, TimeOp,
};
use crate::chess::{Keyword, PIECES, PieceSet, State, role_name};
use crate::language::squares;
use crate::real::Real;

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Expr::Constant(true) => f.write_str("1 = 1"),
            Expr::Constant(false) => f.write_str("0 = 1"),
            Expr::Not(inner) if let Expr::Board(BoardTest::Any(set)) = &**inner => write!(f, "none({set})"),
            Expr::Not(inner) if matches!(**inner, Expr::And(_) | Expr::Or(_)) => write!(f, "not ({inner})"),
            Expr::Not(inner) => write!(f, "not {inner}"),
            Expr::And(parts) => {
                let conjunct = |part: &Expr| {
                    if matches!(part, Expr::Or(_)) { format!("({part})") } else { part.to_string() }
                };
                f.write_str(&joined(parts.iter().map(conjunct), " and "))
            }
            Expr::Or(parts) => f.write_str(&joined(parts, " or ")),
            Expr::Header(test) => write_header(f, test),
            Expr::Ever(inner) => match &inner.clone().into_conjuncts()[..] {
                [Expr::Fact(Fact::LastPly), rest @ ..] => write!(f, "AtEnd({})", Expr::and(rest.to_vec())),
                _ => write!(f, "Ever({inner})"),
            },
            Expr::Count(inner, Comparison { op, bound }) => write!(f, "Count({inner}) {} {bound}", op.name()),
            Expr::Time(op, operands) => write_time(f, op, operands),
            Expr::Board(test) => write_board_test(f, test),
            Expr::Fact(fact) => write_fact(f, fact),
            Expr::Compare(number, Comparison { op, bound }) if number.is_real() => {
                write!(f, "{number} {} {}", op.name(), Real(*bound))
            }
            Expr::Compare(number, Comparison { op, bound }) => write!(f, "{number} {} {bound}", op.name()),
            Expr::SomePiece(binding) => write!(f, "SomePiece({binding})"),
            Expr::AnyLine(inner) => write!(f, "AnyLine({inner})"),
        }
    }
}

fn joined(parts: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(separator)
}

/// Formats a comparison as the arguments `op, n`.
fn arguments(Comparison { op, bound }: Comparison) -> String {
    format!("{}, {bound}", op.name())
}

fn write_time(f: &mut Formatter<'_>, op: &TimeOp, operands: &[Expr]) -> fmt::Result {
    let (name, number) = match op {
        TimeOp::Prev => ("Prev", None),
        TimeOp::Next => ("Next", None),
        TimeOp::Once => ("Once", None),
        TimeOp::Later => ("Later", None),
        TimeOp::Held(plies) => ("Held", Some(plies)),
        TimeOp::Within(plies) => ("Within", Some(plies)),
        TimeOp::Until => ("Until", None),
        TimeOp::Line => ("Line", None),
        TimeOp::ThemeStart(..) => ("", None),
        TimeOp::Sequence(lengths) => return write_sequence(f, lengths, operands),
        TimeOp::Repeat(RepeatCount { least, most }) => {
            return write!(f, "Repeat({}, {least}, {most})", step(operands));
        }
        TimeOp::Echo(Likeness { differences, area }) => {
            return write!(f, "Echo({}, {differences}, \"{}\")", operands[0], squares::text(*area));
        }
    };
    write!(f, "{name}({}", joined(operands, ", "))?;
    if let Some(number) = number {
        write!(f, ", {number}")?;
    }
    f.write_str(")")
}

/// Formats one step of a `Sequence` or a `Repeat`.
fn step(line: &[Expr]) -> String {
    match line {
        [only] if !matches!(only, Expr::Time(TimeOp::Line, _)) => only.to_string(),
        _ => format!("Line({})", joined(line, ", ")),
    }
}

fn write_sequence(f: &mut Formatter<'_>, lengths: &[usize], mut operands: &[Expr]) -> fmt::Result {
    let mut steps = Vec::new();
    for &length in lengths {
        let (line, later) = operands.split_at(length);
        steps.push(step(line));
        operands = later;
    }
    write!(f, "Sequence({})", steps.join(", "))
}

fn write_fact(f: &mut Formatter<'_>, fact: &Fact) -> fmt::Result {
    match *fact {
        Fact::Comment(ref pattern) => write!(f, "comment({})", quoted(pattern.as_str())),
        Fact::Glyph(nag) => write!(f, "nag({})", nag.0),
        Fact::ToMove(color) => write!(f, "to_move({})", color.name()),
        Fact::CanCastle(color, wing) => write!(f, "can_castle({}, {})", color.name(), wing.name()),
        Fact::Phase(phase) => write!(f, "phase({})", phase.name()),
        Fact::Ply(comparison) => write!(f, "ply({})", arguments(comparison)),
        Fact::InVariation => f.write_str("in_variation"),
        Fact::AfterMove => f.write_str("any(moved_to)"),
        Fact::Supplied(number) => write!(f, "supplied({number})"),
        Fact::LastPly => f.write_str("not Next(1 = 1)"),
        Fact::MoveNumber(comparison) => write!(f, "move_number({})", arguments(comparison)),
        Fact::Repetition(times) => write!(f, "repetition({times})"),
        Fact::Clock(color, Comparison { op, bound }) => {
            write!(f, "clock({}, {}, {})", color.name(), op.name(), bound as f64 / 1000.0)
        }
        Fact::Eval(comparison) => write!(f, "eval({})", arguments(comparison)),
    }
}

fn write_board_test(f: &mut Formatter<'_>, test: &BoardTest) -> fmt::Result {
    match test {
        BoardTest::Any(set) => write!(f, "any({set})"),
        BoardTest::Compare(tally, Comparison { op, bound }) => {
            write_terms(f, tally.iter().map(|(weight, set)| (*weight, format!("popcount({set})"))))?;
            write!(f, " {} {bound}", op.name())
        }
        BoardTest::Pattern(planes, completeness) => {
            let name = match completeness {
                Completeness::Partial => "subfen",
                Completeness::AllPawns => "pawn_structure",
                Completeness::Whole => "position",
            };
            write!(f, "{name}(\"{}\")", planes.to_board())
        }
        BoardTest::Move(filter) => write_move(f, *filter),
        BoardTest::Legal(Legal::NoMove) => f.write_str("mover_is_stuck"),
        BoardTest::Legal(Legal::CanMate) => f.write_str("mover_can_mate"),
        BoardTest::Legal(Legal::CanDiscoverCheck) => f.write_str("mover_can_discover_check"),
        BoardTest::Legal(Legal::CanTakeEnPassant) => f.write_str("mover_can_take_en_passant"),
        BoardTest::Legal(Legal::Rights { castling, en_passant }) => {
            let square = en_passant.map_or_else(|| "-".to_owned(), |square| square.to_string());
            write!(f, "rights(\"{} {square}\")", State::castling_text(*castling))
        }
    }
}

fn write_move(f: &mut Formatter<'_>, filter: MoveFilter) -> fmt::Result {
    let role = |role: Option<Role>| role.map_or("any", role_name);
    match filter {
        MoveFilter::Along(Paths { from, to, .. }) if from.is_empty() || to.is_empty() => {
            f.write_str("any(nowhere)")
        }
        MoveFilter::Along(Paths { mover, from, to }) => {
            let piece = match PIECES.into_iter().find(|&piece| PieceSet::piece(piece) == mover) {
                Some(piece) => format!("\"{}\"", piece.char()),
                None => role(Role::ALL.into_iter().find(|&role| PieceSet::role(role) == mover)).to_owned(),
            };
            write!(f, "move_made({piece}, \"{}\", \"{}\")", squares::text(from), squares::text(to))
        }
        MoveFilter::San { piece, file, rank, captures, to, promotion } => {
            let san = San::Normal { role: piece.role, file, rank, capture: captures, to, promotion };
            write!(f, "played({}, \"{san}\")", piece.color.name())
        }
        MoveFilter::Capture(taken) => write!(f, "capture_made({})", role(taken)),
        MoveFilter::Promotion(new) => write!(f, "promotion_made({})", role(new)),
        MoveFilter::EnPassant => f.write_str("en_passant_made"),
        MoveFilter::Castling(color, wing) => {
            write!(f, "castled({}, {})", color.name(), wing.map_or("any", Keyword::name))
        }
    }
}
