//! This module follows a condition that holds in a game down to the themes, moves and positions that make it hold.
//!
//! Each method is given a condition and a ply at which that is known to hold. What stands under a `not` did not happen,
//! and so has no idea to show.

use plyscan_engine::chess::GameMoves;
use plyscan_engine::language::{Beginning, BoardTest, Expr, Fact, Legal, Level, Likeness, TimeOp};
use shakmaty::{Bitboard, Color};

use super::excerpt::{Excerpt, Focus, LONGEST_FOLLOW_UP};
use super::lines::locate_steps;
use super::truth::Truth;
use crate::Result;

pub struct Walk<'a> {
    pub truth: &'a Truth<'a>,
    pub game: GameMoves<'a>,
}

impl Walk<'_> {
    /// Follows the condition at `preferred` if it holds there, and else at the first ply at which it does.
    pub fn somewhere(&self, condition: &Expr, preferred: usize) -> Result<Option<Excerpt>> {
        if self.truth.holds(condition, preferred)? {
            return self.at(condition, preferred);
        }
        self.at_any(condition, self.truth.plies(condition)?.iter().next())
    }

    fn at_any(&self, condition: &Expr, ply: Option<usize>) -> Result<Option<Excerpt>> {
        ply.map_or(Ok(None), |ply| self.at(condition, ply))
    }

    /// Returns the excerpt that `condition` is about, given that it holds at `ply`, or `None` if it is about no ply.
    fn at(&self, condition: &Expr, ply: usize) -> Result<Option<Excerpt>> {
        let own = |focus| Ok(Some(Excerpt::new(focus, ply)));
        match condition {
            // The test for the right to capture en passant reads the last move, but the capture is still to come.
            Expr::And(parts) if parts.contains(&Expr::Board(BoardTest::Legal(Legal::CanTakeEnPassant))) => {
                let mut excerpts = self.excerpts(parts, ply)?;
                excerpts.retain(|excerpt| excerpt.focus != Focus::Move);
                Ok(Excerpt::for_conjunction(&excerpts, ply))
            }
            Expr::And(parts) => Ok(Excerpt::for_conjunction(&self.excerpts(parts, ply)?, ply)),
            Expr::Or(parts) => {
                Ok(Excerpt::for_alternatives(&self.excerpts(self.holding(parts, ply)?, ply)?, ply))
            }
            Expr::Ever(plies) | Expr::Count(plies, _) => {
                Ok(self.somewhere(plies, ply)?.map(Excerpt::elsewhere))
            }
            Expr::Not(negated) if let Expr::Not(inner) = &**negated => self.at(inner, ply),
            Expr::Time(op, operands) => self.over_time(op, operands, ply),
            _ if condition.level() == Level::Game => {
                let plies = match condition {
                    Expr::Compare(number, _) => number.measured_plies().cloned(),
                    _ => condition.witness(),
                };
                let Some(plies) = plies else { return Ok(None) };
                Ok(self.somewhere(&plies, ply)?.map(Excerpt::elsewhere))
            }
            Expr::Fact(Fact::ToMove(_)) => own(Focus::Turn),
            _ if condition.is_about_move() => own(Focus::Move),
            _ => own(Focus::Position),
        }
    }

    fn excerpts<'e>(&self, parts: impl IntoIterator<Item = &'e Expr>, ply: usize) -> Result<Vec<Excerpt>> {
        parts.into_iter().filter_map(|part| self.at(part, ply).transpose()).collect()
    }

    fn holding<'e>(&self, parts: &'e [Expr], ply: usize) -> Result<Vec<&'e Expr>> {
        let mut holding = Vec::new();
        for part in parts {
            if self.truth.holds(part, ply)? {
                holding.push(part);
            }
        }
        Ok(holding)
    }

    /// Follows a time operator to the ply at which its operand holds.
    fn over_time(&self, op: &TimeOp, operands: &[Expr], ply: usize) -> Result<Option<Excerpt>> {
        let (Some(first), Some(last)) = (operands.first(), operands.last()) else { return Ok(None) };
        let end = self.game.positions();
        let other_ply = match op {
            TimeOp::Prev => ply.checked_sub(1),
            TimeOp::Next => Some(ply + 1).filter(|&next| next < end),
            TimeOp::Once => self.truth.plies(first)?.last_in(0..ply + 1),
            TimeOp::Within(_) => self.truth.plies(first)?.last_in(0..ply),
            TimeOp::Later => self.truth.plies(first)?.first_in(ply + 1..end),
            TimeOp::Held(_) => return self.at(first, ply),
            TimeOp::Echo(_) => return Ok(Some(Excerpt::new(Focus::Position, ply))),
            TimeOp::Until => {
                let goal = self.at_any(last, self.truth.plies(last)?.first_in(ply..end))?;
                let mut excerpts = self.excerpts(self.holding(operands, ply)?, ply)?;
                excerpts.extend(goal.map(Excerpt::elsewhere));
                return Ok(Excerpt::for_conjunction(&excerpts, ply));
            }
            TimeOp::Line => return self.line(operands, ply),
            TimeOp::Repeat(_) => return self.line(&[Expr::Time(op.clone(), operands.to_vec())], ply),
            TimeOp::Sequence(lengths) => return self.sequence(operands, lengths, ply),
            TimeOp::ThemeStart(side, beginning) => {
                return self.stated(first, *side, *beginning, ply).map(Some);
            }
        };
        Ok(self.at_any(first, other_ply)?.map(Excerpt::elsewhere))
    }

    /// Returns the excerpt of a `Line` that ends at `ply`. A line of moves starts at its first step, but a theme among
    /// the steps still decides which side is to move.
    fn line(&self, steps: &[Expr], ply: usize) -> Result<Option<Excerpt>> {
        let mut excerpts = Vec::new();
        for (step, ply) in locate_steps(self.truth, steps, ply)? {
            excerpts
                .extend(self.at(step, ply)?.filter(|step| !step.is_elsewhere || step.focus == Focus::Idea));
        }
        let focus = excerpts.iter().map(|step| step.focus).max().unwrap_or(Focus::Position);
        if focus < Focus::Move {
            return Ok(Some(Excerpt::new(Focus::Position, ply)));
        }
        let themes = excerpts.iter().filter(|step| step.focus == Focus::Idea);
        let side = themes.map(|theme| theme.diagram).min().map(|diagram| self.game.turn_at(diagram));
        let diagrams = excerpts.iter().map(|step| step.diagram);
        let diagram =
            diagrams.filter(|&diagram| side.is_none_or(|side| self.game.turn_at(diagram) == side)).min();
        let idea_end = excerpts.iter().map(|step| step.idea_end).fold(ply, usize::max);
        Ok(Some(Excerpt { diagram: diagram.unwrap_or(ply), idea_end, ..Excerpt::new(focus, ply) }))
    }

    /// Returns the excerpt of a `Sequence` whose last step holds at `ply`. The earlier steps, which may lie far back,
    /// only qualify that one.
    fn sequence(&self, mut operands: &[Expr], lengths: &[usize], ply: usize) -> Result<Option<Excerpt>> {
        let (mut excerpts, mut end) = (Vec::new(), ply + 1);
        for &length in lengths.iter().rev() {
            let (earlier, steps) = operands.split_at(operands.len() - length);
            let step =
                if let [only] = steps { only.clone() } else { Expr::Time(TimeOp::Line, steps.to_vec()) };
            let Some(found) = self.truth.plies(&step)?.last_in(0..end) else { break };
            let excerpt = self.at(&step, found)?;
            excerpts.extend(if found == ply { excerpt } else { excerpt.map(Excerpt::elsewhere) });
            (operands, end) = (earlier, found);
        }
        Ok(Excerpt::for_conjunction(&excerpts, ply))
    }

    /// Returns the excerpt of a theme whose definition states where it begins, and which side plays it.
    fn stated(&self, theme: &Expr, side: Option<Color>, beginning: Beginning, ply: usize) -> Result<Excerpt> {
        let (first_move, ahead) = match beginning {
            Beginning::Setting { ahead } => return self.setting(theme, side, ahead, ply),
            Beginning::Idea { back, ahead } => {
                let onset = self.onset(theme, ply)?;
                let of_lines = self.first_move_of_lines(theme, onset)?;
                (onset.saturating_sub(back).min(of_lines.unwrap_or(onset)), ahead)
            }
            Beginning::Manoeuvre { moves, pause } => {
                (self.first_move_of_piece(self.onset(theme, ply)?, moves, pause), 0)
            }
        };
        // If the other side made that move, the idea starts with the reply to it.
        let diagram = if side == Some(self.game.turn_at(first_move)) {
            first_move
        } else if first_move > 0 {
            first_move - 1
        } else {
            usize::from(side.is_some() && self.game.positions() > 1)
        };
        let idea_end = ply.min(self.onset(theme, ply)? + LONGEST_FOLLOW_UP).saturating_add(ahead);
        Ok(Excerpt { diagram, idea_end, ..Excerpt::new(Focus::Idea, ply) })
    }

    /// Returns the ply at which a theme that holds at `ply` began to hold. A theme such as a pin goes on holding after
    /// each move of its side, so gaps of one ply are bridged.
    fn onset(&self, theme: &Expr, mut ply: usize) -> Result<usize> {
        let plies = self.truth.plies(theme)?;
        while let Some(earlier) = plies.last_in(ply.saturating_sub(2)..ply) {
            ply = earlier;
        }
        Ok(ply)
    }

    /// Gives the ply after the earliest move that a `Line` or an `Echo` among the theme's own conditions reaches back to.
    fn first_move_of_lines(&self, theme: &Expr, ply: usize) -> Result<Option<usize>> {
        Ok(match theme {
            Expr::And(parts) | Expr::Or(parts) => {
                let parts =
                    if let Expr::Or(_) = theme { self.holding(parts, ply)? } else { parts.iter().collect() };
                let moves = parts.into_iter().map(|part| self.first_move_of_lines(part, ply));
                moves.collect::<Result<Vec<_>>>()?.into_iter().flatten().min()
            }
            Expr::Time(TimeOp::Line, steps) => self.line(steps, ply)?.map(|line| line.diagram + 1),
            Expr::Time(TimeOp::Echo(Likeness { differences: 0, area: Bitboard::FULL }), operands) => {
                let (plies, board) = (self.truth.plies(&operands[0])?, self.game.planes_at(ply));
                let echoed =
                    (0..ply).rfind(|&earlier| plies.get(earlier) && self.game.planes_at(earlier) == board);
                echoed.map(|earlier| earlier + 1)
            }
            _ => None,
        })
    }

    /// Follows the piece that moved to `ply` back through up to `moves` of its moves, each at most `pause` plies before
    /// the next. Returns the ply after the first of them.
    fn first_move_of_piece(&self, mut ply: usize, moves: usize, pause: usize) -> usize {
        for _ in 1..moves {
            let Some(later) = self.game.move_to(ply).parts() else { break };
            let is_arrival = |&earlier: &usize| {
                self.game.move_to(earlier).parts().is_some_and(|earlier| earlier.target() == later.from)
            };
            let Some(earlier) = (ply.saturating_sub(pause)..ply).rfind(is_arrival) else { break };
            ply = earlier;
        }
        ply
    }

    /// Returns the excerpt of a setting, which is a position that `side` is to play. If the other side is to move, the
    /// diagram is of the next ply. If the setting is gone by then, or the game is over, it is of the ply before, from
    /// which the side reached the setting.
    fn setting(&self, theme: &Expr, side: Option<Color>, ahead: usize, ply: usize) -> Result<Excerpt> {
        let last = self.game.words.len();
        let diagram = if side.is_none_or(|side| side == self.game.turn_at(ply)) {
            ply
        } else if ply + 1 < last && self.truth.holds(theme, ply + 1)? {
            ply + 1
        } else if ply > 0 {
            ply - 1
        } else {
            last.min(1)
        };
        Ok(Excerpt {
            diagram,
            idea_end: diagram.max(ply).saturating_add(ahead),
            ..Excerpt::new(Focus::Setting, ply)
        })
    }
}
