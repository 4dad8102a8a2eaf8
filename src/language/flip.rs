//! The twins of an expression: colours exchanged, and files mirrored.

use shakmaty::{Bitboard, Color};

use super::{BoardTest, Direction, Expr, Fact, Field, HeaderTest, MoveFilter, Set, Step};
use crate::chess::{Keyword, Outcome, PieceSet};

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
        let all = |parts: &[Expr]| parts.iter().map(|part| self.expr(part)).collect();
        match expr {
            Expr::Not(inner) => self.expr(inner).negated(),
            Expr::And(parts) => Expr::And(all(parts)),
            Expr::Or(parts) => Expr::Or(all(parts)),
            Expr::Ever(inner) => Expr::Ever(Box::new(self.expr(inner))),
            Expr::Count(inner, comparison) => Expr::Count(Box::new(self.expr(inner)), *comparison),
            Expr::Time(op, parts) => Expr::Time(op.clone(), all(parts)),
            Expr::Board(test) => Expr::Board(self.board_test(test)),
            Expr::Header(test) if self == Flip::Colors => Expr::Header(swap_header(test)),
            Expr::Fact(fact) if self == Flip::Colors => Expr::Fact(match *fact {
                Fact::ToMove(color) => Fact::ToMove(!color),
                Fact::Clock(color, comparison) => Fact::Clock(!color, comparison),
                Fact::Eval(comparison) => Fact::Eval(comparison.negated_operand()),
                same => same,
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
            BoardTest::Pattern { board, exact } => {
                let mut board = board.clone();
                match self {
                    Flip::Colors => board.mirror(),
                    Flip::Files => board.flip_horizontal(),
                }
                BoardTest::Pattern { board, exact: *exact }
            }
            BoardTest::Move(filter) => BoardTest::Move(MoveFilter {
                mover: self.pieces(filter.mover),
                captured: self.pieces(filter.captured),
                from: self.squares(filter.from),
                to: self.squares(filter.to),
                ..*filter
            }),
            BoardTest::Legal(_) => test.clone(),
        }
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
        let side = |color: Color| color ^ (self == Flip::Colors);
        match step {
            Step::Shift(direction) => Step::Shift(turned(direction)),
            Step::Ray(direction) => Step::Ray(turned(direction)),
            Step::Pawn(color) => Step::Pawn(side(color)),
            Step::Span(color) => Step::Span(side(color)),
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

fn swap_header(test: &HeaderTest) -> HeaderTest {
    match test {
        HeaderTest::Within(Field::Rating(color), range) => {
            HeaderTest::Within(Field::Rating(!*color), range.clone())
        }
        HeaderTest::Within(Field::Outcome, one) => {
            let outcome = Outcome::from_index(*one.start() as usize).unwrap_or_default();
            HeaderTest::is(Field::Outcome, outcome.swap_colors())
        }
        HeaderTest::Within(..) => test.clone(),
        HeaderTest::RatingGap(comparison) => HeaderTest::RatingGap(comparison.negated_operand()),
        HeaderTest::Player(color, pattern) => HeaderTest::Player(!*color, pattern.clone()),
        HeaderTest::Tag { name, pattern, colors_swapped } => {
            let swapped = name.split_at_checked(5).and_then(|(side, rest)| {
                Some(format!("{}{rest}", Color::from_name(side)?.fold_wb("Black", "White")))
            });
            let name = swapped.unwrap_or_else(|| name.clone());
            HeaderTest::Tag { name, pattern: pattern.clone(), colors_swapped: !colors_swapped }
        }
    }
}
