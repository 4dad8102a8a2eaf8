//! What stands beside the moves of a main line: clocks, evaluations and annotations.

use std::ops::Range;

use shakmaty::Color;

use super::commands::{Decimals, UsualCommands};
use super::comment;
use super::text::AsciiText;
use crate::chess::{Annotation, AnnotationKind, Clock, Eval, Nag, words_of_comment};
use crate::encoding::decode;

/// An annotation, by its place in the movetext.
struct Noticed {
    ply: usize,
    kind: AnnotationKind,
    text: Range<usize>,
}

pub struct Margin {
    pub clocks: Vec<Clock>,
    /// Every clock has the form `1:30`, which was read as minutes and seconds.
    pub may_show_hours: bool,
    pub evals: Vec<Eval>,
    decimals: Decimals,
    marks: Vec<Noticed>,
    /// The last comment, with its place among the marks, if export can make it again.
    left_out: Option<(usize, Noticed)>,
}

/// A ply keeps the first value that is given for it. False if this is not that.
fn keep<T: Copy>(values: &mut Vec<T>, ply: usize, none: T, value: Option<T>) -> bool {
    let Some(value) = value.filter(|_| values.len() < ply) else { return false };
    values.resize(ply - 1, none);
    values.push(value);
    true
}

impl Margin {
    pub fn new(decimals: Decimals) -> Margin {
        Margin {
            clocks: Vec::new(),
            may_show_hours: true,
            evals: Vec::new(),
            decimals,
            marks: Vec::new(),
            left_out: None,
        }
    }

    pub fn mark(&mut self, ply: usize, kind: AnnotationKind, text: Range<usize>) {
        self.marks.push(Noticed { ply, kind, text });
    }

    /// `inside` is the part of `movetext` between the braces, and `turn` the side to move after `ply`.
    pub fn comment(&mut self, movetext: &[u8], inside: Range<usize>, ply: usize, turn: Color) {
        // Export writes its comment after all others of the ply.
        if let Some((place, earlier)) = self.left_out.take()
            && earlier.ply == ply
        {
            self.marks.insert(place, earlier);
        }
        let text = &movetext[inside.clone()];
        let mark = Noticed { ply, kind: AnnotationKind::Comment, text: inside };
        let Some(UsualCommands { eval, clock }) = UsualCommands::read(text, self.decimals) else {
            self.commands(text, ply, turn);
            return self.marks.push(mark);
        };
        let eval_is_kept = eval.is_none_or(|value| self.eval(value, ply, turn));
        let clock_is_kept = clock.is_none_or(|value| self.clock(value, ply));
        if eval_is_kept && clock_is_kept {
            self.left_out = Some((self.marks.len(), mark));
        } else {
            self.marks.push(mark);
        }
    }

    pub fn commands(&mut self, text: &[u8], ply: usize, turn: Color) {
        for (name, value) in comment::commands(text) {
            match name {
                b"clk" => _ = self.clock(&value, ply),
                b"eval" => _ = self.eval(&value, ply, turn),
                _ => {}
            }
        }
    }

    fn clock(&mut self, value: &[u8], ply: usize) -> bool {
        self.may_show_hours &= comment::may_be_hours(value);
        keep(&mut self.clocks, ply, Clock::NONE, comment::clock(value))
    }

    fn eval(&mut self, value: &[u8], ply: usize, turn: Color) -> bool {
        keep(&mut self.evals, ply, Eval::NONE, comment::eval(value, turn))
    }

    /// Gives a value, or none, to each move.
    pub fn fill(&mut self, moves: usize) {
        if !self.clocks.is_empty() {
            self.clocks.resize(moves, Clock::NONE);
        }
        if !self.evals.is_empty() {
            self.evals.resize(moves, Eval::NONE);
        }
    }

    /// In the user's own letters. The movetext began at `start` in `body`.
    pub fn annotations(&self, body: &AsciiText<'_>, start: usize) -> Vec<Annotation> {
        let annotation = |&Noticed { ply, kind, ref text }: &Noticed| {
            let place = start + text.start..start + text.end;
            let text = decode(body.original(place.clone()));
            match kind {
                // It may be a glyph only once it has been respelled, as with a soft hyphen in it.
                AnnotationKind::Glyph if Nag::read(text.trim()).is_none() => {
                    Annotation { ply, kind, text: decode(&body[place]).trim().into() }
                }
                AnnotationKind::Glyph => Annotation { ply, kind, text: text.trim().into() },
                AnnotationKind::Comment if text.contains('%') && words_of_comment(&text).is_empty() => {
                    Annotation { ply, kind: AnnotationKind::Commands, text: text.into() }
                }
                _ => Annotation { ply, kind, text: text.into() },
            }
        };
        self.marks.iter().map(annotation).collect()
    }
}
