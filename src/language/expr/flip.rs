//! The twins of an expression: colours exchanged, and files mirrored.

#![deny(clippy::wildcard_enum_match_arm)]

use shakmaty::{Bitboard, Color, File, Rank};

use super::{BoardTest, Direction, Expr, Fact, Glob, HeaderTest, MoveFilter, Paths, Set, Step};
use crate::chess::{HeaderField, Keyword, Outcome, PieceSet};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flip {
    Colors,
    Files,
}

impl Flip {
    /// `expr`, or its twin.
    pub fn either(self, expr: Expr) -> Expr {
        let twin = self.expr(&expr);
        Expr::or([expr, twin])
    }

    fn expr(self, expr: &Expr) -> Expr {
        let all = |parts: &[Expr]| -> Vec<Expr> { parts.iter().map(|part| self.expr(part)).collect() };
        match expr {
            Expr::Not(inner) => self.expr(inner).negated(),
            Expr::And(parts) => Expr::and(all(parts)),
            Expr::Or(parts) => Expr::or(all(parts)),
            Expr::Ever(inner) => Expr::Ever(Box::new(self.expr(inner))),
            Expr::Count(inner, comparison) => Expr::Count(Box::new(self.expr(inner)), *comparison),
            Expr::Time(op, parts) => Expr::Time(op.clone(), all(parts)),
            Expr::Board(test) => Expr::Board(self.board_test(test)),
            Expr::Header(test) if self == Flip::Colors => swap_header(test),
            Expr::Fact(fact) if self == Flip::Colors => Expr::Fact(match *fact {
                Fact::ToMove(color) => Fact::ToMove(!color),
                Fact::Clock(color, comparison) => Fact::Clock(!color, comparison),
                Fact::Eval(comparison) => Fact::Eval(comparison.negated_operand()),
                Fact::Phase(_)
                | Fact::Ply(_)
                | Fact::LastPly
                | Fact::MoveNumber(_)
                | Fact::Repetition(_)
                | Fact::Comment(_) => fact.clone(),
                Fact::Glyph(nag) => Fact::Glyph(nag.swap_colors()),
            }),
            Expr::Constant(_) | Expr::Header(_) | Expr::Fact(_) => expr.clone(),
        }
    }

    fn board_test(self, test: &BoardTest) -> BoardTest {
        match test {
            BoardTest::Any(set) => BoardTest::Any(self.set(set)),
            BoardTest::Compare(tally, comparison) => BoardTest::Compare(
                tally.iter().map(|(weight, set)| (*weight, self.set(set))).collect(),
                *comparison,
            ),
            BoardTest::Pattern(planes, extent) => {
                let planes = match self {
                    Flip::Colors => planes.swap_colors(),
                    Flip::Files => planes.mirror_files(),
                };
                BoardTest::Pattern(planes, *extent)
            }
            BoardTest::Move(filter) => BoardTest::Move(self.move_filter(*filter)),
            BoardTest::Legal(_) => test.clone(),
        }
    }

    fn move_filter(self, filter: MoveFilter) -> MoveFilter {
        match filter {
            MoveFilter::Along(Paths { mover, from, to }) => MoveFilter::Along(Paths {
                mover: self.pieces(mover),
                from: self.squares(from),
                to: self.squares(to),
            }),
            MoveFilter::San { piece, file, rank, captures, to, promotion } => {
                let (file, rank, to) = match self {
                    Flip::Colors => (file, rank.map(Rank::flip_vertical), to.flip_vertical()),
                    Flip::Files => (file.map(File::flip_horizontal), rank, to.flip_horizontal()),
                };
                MoveFilter::San {
                    piece: piece.role.of(self.side(piece.color)),
                    file,
                    rank,
                    captures,
                    to,
                    promotion,
                }
            }
            MoveFilter::Castling(color, wing) => MoveFilter::Castling(self.side(color), wing),
            MoveFilter::Capture(_) | MoveFilter::Promotion(_) | MoveFilter::EnPassant => filter,
        }
    }

    fn side(self, color: Color) -> Color {
        if self == Flip::Colors { !color } else { color }
    }

    fn set(self, set: &Set) -> Set {
        let all = |sets: &[Set]| sets.iter().map(|set| self.set(set)).collect();
        match set {
            Set::Pieces(kinds) => Set::Pieces(self.pieces(*kinds)),
            Set::Squares(squares) => Set::Squares(self.squares(*squares)),
            Set::Fixed(squares) if self == Flip::Colors => Set::Fixed(self.squares(*squares)),
            Set::Fixed(_) => set.clone(),
            Set::Not(inner) => Set::Not(Box::new(self.set(inner))),
            Set::And(sets) => Set::And(all(sets)),
            Set::Or(sets) => Set::Or(all(sets)),
            Set::Step(step, inner) => Set::Step(self.step(*step), Box::new(self.set(inner))),
            Set::Slide(lines, sets) => Set::Slide(*lines, Box::new(sets.each_ref().map(|set| self.set(set)))),
        }
    }

    fn step(self, step: Step) -> Step {
        let turned = |Direction { files, ranks }| match self {
            Flip::Colors => Direction::new(files, -ranks),
            Flip::Files => Direction::new(-files, ranks),
        };
        match step {
            Step::Shift(direction) => Step::Shift(turned(direction)),
            Step::Ray(direction) => Step::Ray(turned(direction)),
            Step::Pawn(color) => Step::Pawn(self.side(color)),
            Step::Span(color) => Step::Span(self.side(color)),
            Step::Files | Step::Beside | Step::Knight | Step::King => step,
        }
    }

    fn squares(self, squares: Bitboard) -> Bitboard {
        match self {
            Flip::Colors => squares.flip_vertical(),
            Flip::Files => squares.flip_horizontal(),
        }
    }

    fn pieces(self, kinds: PieceSet) -> PieceSet {
        if self == Flip::Colors { kinds.swap_colors() } else { kinds }
    }
}

fn swap_header(test: &HeaderTest) -> Expr {
    use HeaderField::{
        Date, Day, Eco, EndgamePly, MiddlegamePly, Month, Plies, Speed, Termination, TimeBase, TimeIncrement,
    };
    Expr::Header(match test {
        HeaderTest::Within(HeaderField::Rating(color), range) => {
            HeaderTest::Within(HeaderField::Rating(!*color), range.clone())
        }
        HeaderTest::Within(HeaderField::Outcome, one) => {
            let outcome = Outcome::from_index(*one.start() as usize).unwrap_or_default();
            HeaderTest::is(HeaderField::Outcome, outcome.swap_colors())
        }
        HeaderTest::Within(
            Termination | Speed | Eco | Date | Month | Day | TimeBase | TimeIncrement | Plies | MiddlegamePly
            | EndgamePly,
            _,
        )
        | HeaderTest::Years(_)
        | HeaderTest::Days { .. } => test.clone(),
        HeaderTest::RatingGap(comparison) => HeaderTest::RatingGap(comparison.negated_operand()),
        HeaderTest::Player(color, pattern) => HeaderTest::Player(!*color, pattern.clone()),
        HeaderTest::Tag { name, pattern } if name.eq_ignore_ascii_case("Result") => {
            return swap_result_tag(pattern);
        }
        HeaderTest::Tag { name, pattern } => {
            let swapped = name.split_at_checked(5).and_then(|(side, rest)| {
                Some(format!("{}{rest}", Color::from_name(side)?.fold_wb("Black", "White")))
            });
            HeaderTest::Tag { name: swapped.unwrap_or_else(|| name.clone()), pattern: pattern.clone() }
        }
    })
}

/// A pattern that fits one side's win fits the other's instead. Whatever else it fits stays.
fn swap_result_tag(pattern: &Glob) -> Expr {
    let fits = |pattern: Glob| Expr::Header(HeaderTest::Tag { name: "Result".to_owned(), pattern });
    let (white, black) = (Outcome::WhiteWins.name(), Outcome::BlackWins.name());
    let (from, to) = match (pattern.matches(white), pattern.matches(black)) {
        (true, false) => (Glob::new(white), Glob::new(black)),
        (false, true) => (Glob::new(black), Glob::new(white)),
        (true, true) | (false, false) => return fits(pattern.clone()),
    };
    if *pattern == from {
        return fits(to);
    }
    Expr::or([Expr::and([fits(pattern.clone()), fits(from).negated()]), fits(to)])
}
