//! This module builds `AnyLine`, and analyses conditions for a search of the lines of a tree.
//!
//! Lines share their first plies. A condition with a bounded [`Horizon`] has the same value at a shared ply in all of them,
//! except just before they part, so it is evaluated only once there.

use super::{BoardTest, Expr, Fact, Level, Number, OtherPly, Quantity, Set, Subtree, TimeOp};

/// A condition that reads plies farther away than this counts as reading the whole line.
const WIDEST_HORIZON: usize = 48;

/// The plies around the current one that the value of a condition can depend on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Horizon {
    pub back: usize,
    pub ahead: usize,
    /// Whether it also depends on the plies since the last capture or pawn move before those, as a repetition does.
    pub has_repetition: bool,
}

impl Horizon {
    /// Returns `None` if the tree may depend on any ply of the line.
    pub fn of(tree: Subtree<'_>) -> Option<Horizon> {
        let at = |other: &OtherPly| Some(if other.offset()? < 0 { (1, 0) } else { (0, 1) });
        let (back, ahead) = match tree {
            Subtree::Condition(Expr::AnyLine(_)) => return Some(Horizon::default()),
            Subtree::Condition(Expr::Fact(Fact::Repetition(_))) => {
                return Some(Horizon { has_repetition: true, ..Horizon::default() });
            }
            Subtree::Condition(Expr::Header(test)) if test.depends_on_moves() => return None,
            Subtree::Quantity(Quantity::Header(number)) if number.field().depends_on_moves() => return None,
            // A side's latest clock reading may lie any number of plies back.
            Subtree::Condition(Expr::Fact(Fact::Clock(..) | Fact::Supplied(_))) => return None,
            Subtree::Condition(Expr::Fact(Fact::LastPly) | Expr::Time(TimeOp::Next, _)) => (0, 1),
            Subtree::Condition(Expr::Time(TimeOp::Prev, _)) => (1, 0),
            Subtree::Condition(Expr::Time(TimeOp::Held(plies) | TimeOp::Within(plies), _)) => (*plies, 0),
            Subtree::Condition(Expr::Time(TimeOp::Line, steps)) => (steps.len(), 0),
            Subtree::Condition(Expr::Time(TimeOp::ThemeStart(..), _)) => (0, 0),
            Subtree::Set(Set::At(other, _)) | Subtree::Quantity(Quantity::At(other, _)) => at(other)?,
            _ if tree.reads_other_plies() => return None,
            _ => (0, 0),
        };
        let mut widest = Some(Horizon::default());
        tree.for_each_child(|child| {
            widest = widest.and_then(|widest| Some(widest.with(Horizon::of(child)?)))
        });
        let inner = widest?;
        let horizon = Horizon { back: inner.back.saturating_add(back), ahead: inner.ahead + ahead, ..inner };
        (horizon.back.max(horizon.ahead) <= WIDEST_HORIZON).then_some(horizon)
    }

    /// Returns the horizon that covers both.
    #[must_use]
    pub fn with(self, other: Horizon) -> Horizon {
        Horizon {
            back: self.back.max(other.back),
            ahead: self.ahead.max(other.ahead),
            has_repetition: self.has_repetition || other.has_repetition,
        }
    }
}

/// A condition on the plies of all lines, which holds where they show why a game matches.
#[derive(Clone, Debug)]
pub struct LineWitness {
    pub condition: Expr,
    /// If this is false, the condition holds at all plies of the lines that match, and no single ply shows why.
    pub shows_ply: bool,
}

impl Expr {
    /// Builds `AnyLine(self)`. Tests of the tags move out, as all lines have the same. A line has no variations of its
    /// own, so an `AnyLine` within is replaced by its operand.
    #[must_use]
    pub fn any_line(self) -> Expr {
        let conjuncts = self.within_one_line().ever().into_conjuncts();
        let (of_moves, of_header): (Vec<_>, Vec<_>) = conjuncts.into_iter().partition(Expr::differs_by_line);
        let of_lines = (!of_moves.is_empty()).then(|| Expr::AnyLine(Box::new(Expr::and(of_moves))));
        Expr::and(of_header.into_iter().chain(of_lines))
    }

    /// Returns false only if the condition has the same value in all lines of a game.
    pub fn differs_by_line(&self) -> bool {
        match self {
            Expr::Constant(_) | Expr::AnyLine(_) => false,
            Expr::Header(test) => test.depends_on_moves(),
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) => self.children().iter().any(Expr::differs_by_line),
            _ => true,
        }
    }

    /// Returns the condition as it applies to one line, taken as a game.
    #[must_use]
    pub fn within_one_line(mut self) -> Expr {
        self.rewrite(&mut |expr| {
            if let Expr::AnyLine(inner) = expr { Some((**inner).clone()) } else { None }
        });
        self
    }

    /// Returns whether the condition asks about any line but the main one.
    pub fn searches_variations(&self) -> bool {
        Subtree::Condition(self).has(&|tree| matches!(tree, Subtree::Condition(Expr::AnyLine(_))))
    }

    /// Returns the operands of all `AnyLine` in the condition.
    pub fn line_conditions(&self) -> Vec<&Expr> {
        let mut conditions = Vec::new();
        Subtree::Condition(self).visit(&mut |tree| {
            if let Subtree::Condition(Expr::AnyLine(inner)) = tree {
                conditions.push(&**inner);
            }
        });
        conditions
    }

    /// Returns a condition on the plies of a line that holds at some ply exactly if this condition on games holds for the
    /// line.
    pub fn as_ply_condition(&self) -> Expr {
        match self {
            Expr::Ever(plies) => (**plies).clone(),
            Expr::Or(parts) => Expr::or(parts.iter().map(Expr::as_ply_condition)),
            _ => self.clone(),
        }
    }

    /// Returns a condition on the plies of all lines that holds where they show why a game matches. Returns `None` unless an
    /// `AnyLine` shows that, as the [witness](Expr::witness) of the main line then serves.
    pub fn line_witness(&self) -> Option<LineWitness> {
        match self {
            Expr::AnyLine(inner) => Some(match (&**inner, inner.witness()) {
                (Expr::Ever(plies), _) => LineWitness { condition: (**plies).clone(), shows_ply: true },
                (_, witness) => LineWitness {
                    shows_ply: witness.is_some(),
                    condition: Expr::and([(**inner).clone()].into_iter().chain(witness)),
                },
            }),
            Expr::And(parts) => {
                let shows_ply = |part: &&Expr| {
                    part.witness().is_some() || part.line_witness().is_some_and(|witness| witness.shows_ply)
                };
                parts
                    .iter()
                    .find(shows_ply)
                    .map_or_else(|| parts.iter().find_map(Expr::line_witness), Expr::line_witness)
            }
            Expr::Or(parts) if parts.iter().any(|part| part.line_witness().is_some()) => {
                let is_main_line = Expr::Fact(Fact::InVariation).ever().negated();
                let of_part = |part: &Expr| {
                    let shown = match part.line_witness() {
                        Some(witness) => witness.condition,
                        None => Expr::and([is_main_line.clone()].into_iter().chain(part.witness())),
                    };
                    // The other lines must not answer what the part asks of the main line.
                    let of_lines = part
                        .clone()
                        .into_conjuncts()
                        .into_iter()
                        .filter(|conjunct| part.line_witness().is_none() || !conjunct.differs_by_line());
                    Expr::and(of_lines.chain([shown]))
                };
                Some(LineWitness { condition: Expr::or(parts.iter().map(of_part)), shows_ply: true })
            }
            _ => None,
        }
    }

    /// Replaces each largest part that has a horizon and depends on the ply by a [`Fact::Supplied`]. Returns those parts,
    /// in the order of their numbers.
    pub fn take_bounded_parts(&mut self) -> Vec<Expr> {
        let mut parts: Vec<Expr> = Vec::new();
        self.rewrite(&mut |expr| {
            if let Expr::AnyLine(_) = expr {
                return Some(expr.clone());
            }
            let tree = Subtree::Condition(expr);
            if expr.level() == Level::Game || Horizon::of(tree).is_none() || tree.has_free_variable() {
                return None;
            }
            let number = parts.iter().position(|part| part == expr).unwrap_or_else(|| {
                parts.push(expr.clone());
                parts.len() - 1
            });
            Some(Expr::Fact(Fact::Supplied(number)))
        });
        parts
    }

    /// Replaces each outermost condition for which `replacement` gives another, also within sets and numbers.
    fn rewrite(&mut self, replacement: &mut Replacement<'_>) {
        if let Some(replaced) = replacement(self) {
            *self = replaced;
            return;
        }
        match self {
            Expr::Not(inner) | Expr::Ever(inner) | Expr::Count(inner, _) | Expr::AnyLine(inner) => {
                inner.rewrite(replacement)
            }
            Expr::And(parts) | Expr::Or(parts) | Expr::Time(_, parts) => {
                parts.iter_mut().for_each(|part| part.rewrite(replacement))
            }
            Expr::Board(BoardTest::Any(set)) => rewrite_set(set, replacement),
            Expr::Board(BoardTest::Compare(tally, _)) => {
                tally.iter_mut().for_each(|(_, set)| rewrite_set(set, replacement))
            }
            Expr::Compare(number, _) => rewrite_number(number, replacement),
            Expr::SomePiece(binding) => {
                rewrite_set(&mut binding.over, replacement);
                binding.body.rewrite(replacement);
            }
            Expr::Constant(_) | Expr::Header(_) | Expr::Board(_) | Expr::Fact(_) => {}
        }
    }
}

type Replacement<'a> = dyn FnMut(&Expr) -> Option<Expr> + 'a;

fn rewrite_set(set: &mut Set, replacement: &mut Replacement<'_>) {
    match set {
        Set::When(expr) => expr.rewrite(replacement),
        Set::Those(binding) => {
            rewrite_set(&mut binding.over, replacement);
            binding.body.rewrite(replacement);
        }
        Set::Not(inner)
        | Set::Step(_, inner)
        | Set::At(_, inner)
        | Set::Trail(inner)
        | Set::Followed(inner)
        | Set::LegalTo(inner) => rewrite_set(inner, replacement),
        Set::And(sets) | Set::Or(sets) => sets.iter_mut().for_each(|set| rewrite_set(set, replacement)),
        Set::Slide(_, sets) | Set::Attacks(sets) => {
            sets.iter_mut().for_each(|set| rewrite_set(set, replacement))
        }
        Set::Pieces(_)
        | Set::Squares(_)
        | Set::Fixed(_)
        | Set::Moved(_)
        | Set::Variable(_)
        | Set::Origin
        | Set::LegalFrom => {}
    }
}

fn rewrite_number(number: &mut Number, replacement: &mut Replacement<'_>) {
    for (_, quantity) in &mut number.terms {
        match quantity {
            Quantity::Size(set) => rewrite_set(set, replacement),
            Quantity::Product(a, b) | Quantity::Arithmetic(_, a, b) => {
                [a, b].into_iter().for_each(|factor| rewrite_number(factor, replacement))
            }
            Quantity::At(_, inner) | Quantity::Max(inner) => rewrite_number(inner, replacement),
            Quantity::OfPlies(_, expr) => expr.rewrite(replacement),
            Quantity::LegalMoves
            | Quantity::Distance(_)
            | Quantity::Header(_)
            | Quantity::Probe(..)
            | Quantity::Column(_)
            | Quantity::Fraction(_) => {}
        }
    }
}
