//! This module turns a tree of moves with comments into one game with variations.
//!
//! The first move that is added to a position continues its line, and the later ones become variations. The tree is
//! walked without recursion, so its depth is no danger.

use super::limits::{VARIATION_DEPTH, VARIATION_PLIES};
use crate::chess::{Annotation, AnnotationKind, Game, GameMoves, Header, MoveWord, Phases, State, Tags};
use crate::error::{Invalid, Result};

/// The length in bytes at which a line of a variation's text is broken.
const LINE_WIDTH: usize = 72;

#[derive(Debug, thiserror::Error)]
#[error(
    "the tree is too large for one game, which has at most {VARIATION_PLIES} moves in variations that are nested \
     {VARIATION_DEPTH} deep; ask for fewer games or a smaller depth"
)]
pub struct TreeTooLarge;

impl Invalid for TreeTooLarge {}

/// Identifies a move of a [`MoveTree`], and the position after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TreeMoveId(usize);

impl TreeMoveId {
    /// This stands for the first position, to which no move leads.
    pub const START: TreeMoveId = TreeMoveId(0);
}

struct TreeMove {
    word: MoveWord,
    comment: Option<String>,
    replies: Vec<TreeMoveId>,
}

pub struct MoveTree {
    start: State,
    moves: Vec<TreeMove>,
}

/// A step in the writing of a variation.
enum Step<'a> {
    /// Writes the first of these moves from a position, the others as variations, and then the rest of its line.
    Moves(State, &'a [TreeMoveId]),
    Open,
    Close,
}

impl MoveTree {
    /// Creates a tree without moves. Its comment stands before the first move.
    pub fn new(start: State, comment: Option<String>) -> MoveTree {
        MoveTree { start, moves: vec![TreeMove { word: MoveWord::NONE, comment, replies: Vec::new() }] }
    }

    /// Adds a legal move in the position after `previous`.
    pub fn add(
        &mut self,
        previous: TreeMoveId,
        word: MoveWord,
        comment: Option<String>,
    ) -> Result<TreeMoveId> {
        if self.moves.len() > VARIATION_PLIES {
            return Err(TreeTooLarge.into());
        }
        let id = TreeMoveId(self.moves.len());
        self.moves[previous.0].replies.push(id);
        self.moves.push(TreeMove { word, comment, replies: Vec::new() });
        Ok(id)
    }

    /// Returns the tree as a game without a result, whose variations are only text.
    pub fn to_game(&self, event: &str) -> Result<Game> {
        let (mut state, mut words, mut annotations) = (self.start, Vec::new(), Vec::new());
        let mut annotate =
            |ply, kind, text: String| annotations.push(Annotation { ply, kind, text: text.into() });
        let mut last = &self.moves[0];
        last.padded_comment().into_iter().for_each(|text| annotate(0, AnnotationKind::Comment, text));
        while let Some((first, others)) = last.replies.split_first() {
            last = &self.moves[first.0];
            words.push(last.word);
            last.padded_comment()
                .into_iter()
                .for_each(|text| annotate(words.len(), AnnotationKind::Comment, text));
            for &other in others {
                annotate(words.len(), AnnotationKind::Variation, self.variation_text(state, other)?);
            }
            state.play(last.word);
        }
        let mut tags = Tags::default();
        tags.set("Event", event);
        let moves = GameMoves {
            castling_mode: shakmaty::CastlingMode::from_chess960(self.start.needs_chess960()),
            ..GameMoves::bare(&self.start, &words, Phases::from_moves(&self.start, &words))
        };
        Ok(Game { annotations, ..Game::from_moves(tags, Header::default(), moves) })
    }

    /// Writes a move from the position `before` and all that follows it, without the outermost brackets.
    fn variation_text(&self, before: State, first: TreeMoveId) -> Result<String> {
        let (mut text, first) = (WrappedText::default(), [first]);
        let (mut steps, mut depth, mut needs_number) = (vec![Step::Moves(before, &first)], 1, true);
        while let Some(step) = steps.pop() {
            match step {
                Step::Open if depth == VARIATION_DEPTH => return Err(TreeTooLarge.into()),
                Step::Open => {
                    text.push("(");
                    (depth, needs_number) = (depth + 1, true);
                }
                Step::Close => {
                    text.push(")");
                    (depth, needs_number) = (depth - 1, true);
                }
                Step::Moves(_, []) => {}
                Step::Moves(state, [first, others @ ..]) => {
                    let played = &self.moves[first.0];
                    let (number, san) = (state.move_number, state.san(played.word));
                    text.push(&match (state.turn.is_white(), needs_number) {
                        (true, _) => format!("{number}. {san}"),
                        (false, true) => format!("{number}... {san}"),
                        (false, false) => san,
                    });
                    played
                        .padded_comment()
                        .into_iter()
                        .for_each(|comment| text.push(&format!("{{{comment}}}")));
                    needs_number = played.comment.is_some();
                    steps.push(Step::Moves(state.after(played.word), &played.replies));
                    for other in others.iter().rev() {
                        steps.extend([
                            Step::Close,
                            Step::Moves(state, std::slice::from_ref(other)),
                            Step::Open,
                        ]);
                    }
                }
            }
        }
        Ok(text.text)
    }
}

impl TreeMove {
    /// Returns the text between the braces of the comment, which nothing in it can end.
    fn padded_comment(&self) -> Option<String> {
        let comment =
            self.comment.as_ref()?.replace('{', "(").replace('}', ")").replace('[', "(").replace(']', ")");
        Some(format!(" {} ", comment.replace(char::is_control, " ")))
    }
}

#[derive(Default)]
struct WrappedText {
    text: String,
    /// The offset at which the last line begins.
    line_start: usize,
}

impl WrappedText {
    fn push(&mut self, token: &str) {
        let is_attached = self.text.is_empty() || self.text.ends_with('(') || token == ")";
        if !is_attached && self.text.len() - self.line_start + token.len() >= LINE_WIDTH {
            self.text.push('\n');
            self.line_start = self.text.len();
        } else if !is_attached {
            self.text.push(' ');
        }
        self.text.push_str(token);
    }
}
