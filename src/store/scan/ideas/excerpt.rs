//! This module defines [`Excerpt`], the part of a game that a condition is about.
//!
//! A worksheet draws one diagram for a row and prints the moves after it as the answer. A query can have several
//! conditions that each suggest an excerpt, so this file also has the rules that choose among them.

use std::cmp::Reverse;

/// The most plies by which an answer is extended to reach a move that the query only mentions beside its idea.
pub const LONGEST_FOLLOW_UP: usize = 20;

/// The kind of thing that a condition is about. Among conditions that hold at one ply, a later variant decides the
/// diagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Focus {
    Position,
    /// The condition only asks which side is to move.
    Turn,
    /// The condition is about a position with a certain side to move, such as a structure or an ending to be played.
    Setting,
    Move,
    /// The condition is a theme that states which move begins it.
    Idea,
}

#[derive(Clone, Copy, Debug)]
pub struct Excerpt {
    /// The ply of the position to draw.
    pub diagram: usize,
    /// The ply at which the idea is complete, and which an answer must reach.
    pub idea_end: usize,
    /// The ply at which the condition holds.
    pub(super) holds_at: usize,
    pub(super) focus: Focus,
    /// The condition was reached through an operator such as `Later` or `Ever`, and so only qualifies the ply in question.
    pub(super) is_elsewhere: bool,
}

impl Excerpt {
    pub(super) fn new(focus: Focus, ply: usize) -> Excerpt {
        let diagram = if focus == Focus::Move { ply.saturating_sub(1) } else { ply };
        Excerpt { diagram, idea_end: ply, holds_at: ply, focus, is_elsewhere: false }
    }

    /// Returns whether the excerpt is about a move or an idea, and not about a position.
    pub fn is_of_moves(self) -> bool {
        self.focus >= Focus::Move
    }

    pub(super) fn elsewhere(self) -> Excerpt {
        Excerpt { is_elsewhere: true, ..self }
    }

    /// Chooses among the excerpts of conditions that all hold at `ply`.
    ///
    /// What holds at the ply itself decides. But a theme at another ply outranks a plain position or move, which is then
    /// only a circumstance of the theme. An idea also outranks a setting, unless that is asked for with a side to move.
    pub(super) fn for_conjunction(parts: &[Excerpt], ply: usize) -> Option<Excerpt> {
        let (others, own): (Vec<Excerpt>, Vec<Excerpt>) = parts.iter().partition(|part| part.is_elsewhere);
        let other = others.into_iter().min_by_key(|part| Reverse(part.theme_rank()));
        let Some(mut chosen) = own.iter().copied().min_by_key(|part| (Reverse(part.focus), part.diagram))
        else {
            return other;
        };
        let asks_for_turn = own.iter().any(|part| part.focus == Focus::Turn);
        let is_posed_setting = asks_for_turn && chosen.focus == Focus::Setting;
        if asks_for_turn && own.len() > 1 && chosen.focus <= Focus::Setting {
            chosen = Excerpt::new(Focus::Setting, ply);
        }
        chosen.idea_end = own.iter().map(|part| part.idea_end).fold(chosen.idea_end, usize::max);

        let Some(mut other) = other else { return Some(chosen) };
        match (chosen.focus, other.focus) {
            (Focus::Position | Focus::Turn, Focus::Idea | Focus::Setting) => Some(other),
            (Focus::Setting, Focus::Idea) if !is_posed_setting => Some(other),
            (Focus::Move, Focus::Idea) => {
                if ply <= other.idea_end + LONGEST_FOLLOW_UP {
                    other.idea_end = other.idea_end.max(ply);
                }
                Some(other)
            }
            _ => Some(chosen),
        }
    }

    /// Chooses among the excerpts of the alternatives that hold at `ply`.
    pub(super) fn for_alternatives(parts: &[Excerpt], ply: usize) -> Option<Excerpt> {
        parts.iter().copied().min_by_key(|part| (part.holds_at != ply, Reverse(part.focus), part.diagram))
    }

    fn theme_rank(self) -> Option<Focus> {
        matches!(self.focus, Focus::Setting | Focus::Idea).then_some(self.focus)
    }
}
