//! This module applies a [`Symmetry`] to a whole expression, for operators such as `FlipColor`, `Rotate` and
//! `Anywhere`.
//!
//! Every symmetry moves the squares that a user wrote, but only the exchange of colours moves those in a built-in's
//! meaning. The matches have no wildcard arm, so a new kind of node cannot be left untransformed by accident.

#![deny(clippy::wildcard_enum_match_arm)]

use shakmaty::{Bitboard, Color, File, Rank, Role, Square};

use super::{
    Binding, BoardTest, Expr, Fact, Glob, HeaderTest, Legal, Likeness, MoveFilter, Number, Paths, Quantity,
    Set, Step, Symmetry, TimeOp,
};
use crate::chess::{DistanceTarget, HeaderField, Keyword, Outcome};

impl Symmetry {
    /// Returns the image of `expr`. Returns `None` if there is none: a shift takes a piece of a pattern or a whole list
    /// of squares off the board, or the image of a pawn's move would be impossible.
    pub fn transform(self, expr: &Expr) -> Option<Expr> {
        let all =
            |parts: &[Expr]| -> Option<Vec<Expr>> { parts.iter().map(|part| self.transform(part)).collect() };
        Some(match expr {
            Expr::Not(inner) => self.transform(inner)?.negated(),
            Expr::And(parts) => Expr::and(all(parts)?),
            Expr::Or(parts) => Expr::or(all(parts)?),
            Expr::Ever(inner) => Expr::Ever(Box::new(self.transform(inner)?)),
            Expr::AnyLine(inner) => Expr::AnyLine(Box::new(self.transform(inner)?)),
            Expr::Count(inner, comparison) => Expr::Count(Box::new(self.transform(inner)?), *comparison),
            Expr::Time(TimeOp::Echo(likeness), parts) => Expr::Time(
                TimeOp::Echo(Likeness { area: self.squares(likeness.area)?, ..*likeness }),
                all(parts)?,
            ),
            Expr::Time(TimeOp::ThemeStart(side, beginning), parts) => {
                Expr::Time(TimeOp::ThemeStart(side.map(|side| self.side(side)), *beginning), all(parts)?)
            }
            Expr::Time(op, parts) => Expr::Time(op.clone(), all(parts)?),
            Expr::Board(test) => self.board_test(test)?,
            Expr::Compare(number, comparison) => Expr::Compare(self.number(number)?, *comparison),
            Expr::SomePiece(binding) => Expr::SomePiece(self.binding(binding)?),
            Expr::Header(test) if self == Symmetry::Colors => swap_header(test),
            Expr::Fact(fact) if self == Symmetry::Colors => Expr::Fact(swap_fact(fact)),
            Expr::Constant(_) | Expr::Header(_) | Expr::Fact(_) => expr.clone(),
        })
    }

    fn board_test(self, test: &BoardTest) -> Option<Expr> {
        Some(Expr::Board(match test {
            BoardTest::Any(set) => BoardTest::Any(self.set(set)?),
            BoardTest::Compare(tally, comparison) => {
                let tally = tally.iter().map(|(weight, set)| Some((*weight, self.set(set)?)));
                BoardTest::Compare(tally.collect::<Option<_>>()?, *comparison)
            }
            BoardTest::Pattern(planes, completeness) => {
                BoardTest::Pattern(self.board(planes)?, *completeness)
            }
            BoardTest::Move(filter) => return self.move_filter(*filter),
            // Only a reflection transforms castling and en passant rights. Rotations and shifts leave them as they
            // are.
            BoardTest::Legal(Legal::Rights { castling, en_passant }) if self.is_mirror() => {
                BoardTest::Legal(Legal::Rights {
                    castling: self.squares(*castling)?,
                    en_passant: en_passant.and_then(|square| self.square(square)),
                })
            }
            BoardTest::Legal(_) => test.clone(),
        }))
    }

    fn is_mirror(self) -> bool {
        self == Symmetry::Colors || self == Symmetry::Files
    }

    fn square(self, square: Square) -> Option<Square> {
        self.squares(square.into())?.first()
    }

    fn move_filter(self, filter: MoveFilter) -> Option<Expr> {
        let test = |filter| Expr::Board(BoardTest::Move(filter));
        Some(test(match filter {
            MoveFilter::Along(Paths { mover, from, to }) => MoveFilter::Along(Paths {
                mover: self.pieces(mover),
                from: self.squares(from)?,
                to: self.squares(to)?,
            }),
            MoveFilter::San { piece, file, rank, captures, to, promotion } => {
                let (from, to) = (self.squares(filter.paths().from)?, self.square(to)?);
                let is_turned = matches!(self, Symmetry::Turn(_));
                if piece.role == Role::Pawn
                    && (is_turned || (promotion.is_some() && !Bitboard::BACKRANKS.contains(to)))
                {
                    return None;
                }
                let (file, rank) = match (file, rank) {
                    (None, None) => (None, None),
                    _ => (
                        File::ALL.into_iter().find(|&file| from.is_subset(Bitboard::from(file))),
                        Rank::ALL.into_iter().find(|&rank| from.is_subset(Bitboard::from(rank))),
                    ),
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
        }))
    }

    fn binding(self, Binding { variable, over, body }: &Binding) -> Option<Box<Binding>> {
        Some(Box::new(Binding { variable: *variable, over: self.set(over)?, body: self.transform(body)? }))
    }

    fn set(self, set: &Set) -> Option<Set> {
        let all = |sets: &[Set]| sets.iter().map(|set| self.set(set)).collect::<Option<Vec<Set>>>();
        let both = |[first, second]: &[Set; 2]| Some(Box::new([self.set(first)?, self.set(second)?]));
        let boxed = |set: &Set| self.set(set).map(Box::new);
        Some(match set {
            Set::Pieces(kinds) => Set::Pieces(self.pieces(*kinds)),
            Set::Squares(squares) => Set::Squares(self.squares(*squares)?),
            Set::Fixed(squares) if self == Symmetry::Colors => Set::Fixed(self.squares(*squares)?),
            Set::Fixed(_) | Set::Moved(_) | Set::Variable(_) | Set::Origin | Set::LegalFrom => set.clone(),
            Set::Not(inner) => Set::Not(boxed(inner)?),
            Set::And(sets) => Set::And(all(sets)?),
            Set::Or(sets) => Set::Or(all(sets)?),
            Set::Step(step, inner) => Set::Step(self.step(*step), boxed(inner)?),
            Set::Slide(lines, sets) => Set::Slide(*lines, both(sets)?),
            Set::Attacks(sets) => Set::Attacks(both(sets)?),
            Set::Those(binding) => Set::Those(self.binding(binding)?),
            Set::When(expr) => Set::When(Box::new(self.transform(expr)?)),
            Set::At(other, inner) => Set::At(*other, boxed(inner)?),
            Set::Trail(inner) => Set::Trail(boxed(inner)?),
            Set::Followed(inner) => Set::Followed(boxed(inner)?),
            Set::LegalTo(inner) => Set::LegalTo(boxed(inner)?),
        })
    }

    fn step(self, step: Step) -> Step {
        match step {
            Step::Shift(direction) => Step::Shift(self.direction(direction)),
            Step::Ray(direction) => Step::Ray(self.direction(direction)),
            Step::Forward(color) => Step::Forward(self.side(color)),
            Step::Ahead(color) => Step::Ahead(self.side(color)),
            Step::Pawn(color) => Step::Pawn(self.side(color)),
            Step::Span(color) => Step::Span(self.side(color)),
            Step::Files | Step::Beside | Step::Knight | Step::King => step,
        }
    }

    fn number(self, number: &Number) -> Option<Number> {
        let term = |(weight, quantity): &(i64, Quantity)| {
            let image = match quantity {
                Quantity::Size(set) => Quantity::Size(self.set(set)?),
                Quantity::LegalMoves | Quantity::Probe(..) | Quantity::Column(_) | Quantity::Fraction(_) => {
                    quantity.clone()
                }
                Quantity::Distance(target) => {
                    Quantity::Distance(DistanceTarget { board: self.board(&target.board)?, ..*target })
                }
                Quantity::Arithmetic(operation, a, b) => {
                    Quantity::Arithmetic(*operation, self.number(a)?, self.number(b)?)
                }
                Quantity::Header(number) if self.side(Color::White).is_black() => {
                    Quantity::Header(number.swap_colors())
                }
                Quantity::Header(number) => Quantity::Header(*number),
                Quantity::Product(a, b) => Quantity::Product(self.number(a)?, self.number(b)?),
                Quantity::At(other, number) => Quantity::At(*other, self.number(number)?),
                Quantity::OfPlies(measure, plies) => Quantity::OfPlies(*measure, self.transform(plies)?),
                Quantity::Max(number) => Quantity::Max(self.number(number)?),
            };
            Some((*weight, image))
        };
        Some(Number {
            terms: number.terms.iter().map(term).collect::<Option<_>>()?,
            constant: number.constant,
        })
    }
}

/// Returns the fact with the colours exchanged.
fn swap_fact(fact: &Fact) -> Fact {
    match *fact {
        Fact::ToMove(color) => Fact::ToMove(!color),
        Fact::CanCastle(color, wing) => Fact::CanCastle(!color, wing),
        Fact::Clock(color, comparison) => Fact::Clock(!color, comparison),
        Fact::Eval(comparison) => Fact::Eval(comparison.negated_operand()),
        Fact::Glyph(nag) => Fact::Glyph(nag.swap_colors()),
        Fact::Phase(_)
        | Fact::Ply(_)
        | Fact::LastPly
        | Fact::MoveNumber(_)
        | Fact::Repetition(_)
        | Fact::Comment(_)
        | Fact::InVariation
        | Fact::AfterMove
        | Fact::Supplied(_) => fact.clone(),
    }
}

/// Returns the header test with the colours exchanged.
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
        | HeaderTest::EventKinds(_)
        | HeaderTest::Opening(_)
        | HeaderTest::Chess960
        | HeaderTest::Days { .. } => test.clone(),
        HeaderTest::Sum(sum, comparison) => HeaderTest::Sum(
            sum.iter().map(|&(weight, number)| (weight, number.swap_colors())).collect(),
            *comparison,
        ),
        HeaderTest::Bit(number, bit) => HeaderTest::Bit(number.swap_colors(), *bit),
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

/// Exchanges the colours in a test of the `Result` tag. If the pattern matches only one side's win, the new test
/// matches the other side's win instead, and still matches whatever else the pattern did.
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
