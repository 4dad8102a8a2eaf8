//! What stands beside the moves of a main line: clocks, evaluations and annotations.

use std::ops::Range;

use shakmaty::Color;

use super::commands::{Decimals, UsualCommands};
use super::notes::{NoteLists, Notes, keep};
use super::profile::Profile;
use super::text::AsciiText;
use super::{comment, engine_comment, limits};
use crate::chess::{Annotation, AnnotationKind, Clock, Eval, Nag, State, words_of_comment};
use crate::encoding::decode;

/// An annotation, by its place in the movetext.
struct Noticed {
    ply: usize,
    kind: AnnotationKind,
    text: Range<usize>,
}

pub struct AnnotationCollector {
    pub notes: NoteLists,
    /// Every clock has the form `1:30`, which was read as minutes and seconds.
    pub may_show_hours: bool,
    /// What engines' comments say, and then the first profile, count where no command gives a value.
    of_engines: NoteLists,
    profile: Option<Profile>,
    decimals: Decimals,
    marks: Vec<Noticed>,
    /// The last comment, with its place among the marks, if export can make it again.
    left_out: Option<(usize, Noticed)>,
}

impl AnnotationCollector {
    pub fn new(decimals: Decimals) -> AnnotationCollector {
        AnnotationCollector {
            notes: NoteLists::default(),
            may_show_hours: true,
            of_engines: NoteLists::default(),
            profile: None,
            decimals,
            marks: Vec::new(),
            left_out: None,
        }
    }

    pub fn is_past_limit(&self) -> bool {
        self.marks.len() > limits::ANNOTATIONS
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
            self.other_spellings(text, ply, turn);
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
            let notes = Notes::of_command(name, &value, turn);
            if name == b"clk" || notes.clock.is_some() {
                self.may_show_hours &= comment::may_be_hours(&value);
            }
            self.notes.add(ply, notes);
        }
    }

    fn other_spellings(&mut self, text: &[u8], ply: usize, turn: Color) {
        let notes = engine_comment::read(text, turn);
        self.may_show_hours &= notes.clock.is_none();
        self.of_engines.add(ply, notes);
        if self.profile.is_none() {
            self.profile = Profile::read(text);
        }
    }

    fn clock(&mut self, value: &[u8], ply: usize) -> bool {
        self.may_show_hours &= comment::may_be_hours(value);
        keep(&mut self.notes.clocks, ply, Clock::NONE, comment::clock(value))
    }

    fn eval(&mut self, value: &[u8], ply: usize, turn: Color) -> bool {
        keep(&mut self.notes.evals, ply, Eval::NONE, comment::eval(value, turn))
    }

    /// Gives a value, or none, to each move.
    pub fn fill(&mut self, start: &State, moves: usize) {
        self.notes.fill(moves, &self.of_engines);
        if let Some(profile) = self.profile.take() {
            let evals = profile.evals(start, moves);
            self.notes.fill(moves, &NoteLists { evals, ..NoteLists::default() });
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
