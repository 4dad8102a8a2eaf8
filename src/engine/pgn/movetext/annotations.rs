//! This module collects the clocks, evaluations and annotations of a game while its main line is played.
//!
//! Clocks, move times and evaluations are parsed into lists by move. Comments, glyphs and variations are recorded as
//! ranges of the movetext, and are copied at the end. A comment that export can regenerate from its values is not kept
//! as text.

use std::ops::Range;

use shakmaty::Color;

use super::commands::{Decimals, UsualCommands};
use super::profile::Profile;
use super::readings::{ReadingLists, Readings, keep};
use super::{comment, engine_comment};
use crate::chess::{Annotation, AnnotationKind, Clock, Eval, Nag, State, words_of_comment};
use crate::encoding::decode;
use crate::pgn::limits;
use crate::pgn::text::AsciiText;

/// An annotation that is still only a byte range of the movetext.
struct AnnotationSpan {
    ply: usize,
    kind: AnnotationKind,
    text: Range<usize>,
}

/// The values and annotations that have been found so far in one game's movetext.
pub struct AnnotationCollector {
    pub readings: ReadingLists,
    /// Whether every clock so far has the form `1:30`. That was parsed as minutes and seconds, but may mean hours.
    pub may_show_hours: bool,
    /// The values from engines' comments. They count only where no command gives a value.
    engine_readings: ReadingLists,
    /// The first `[%evp]` profile. It counts only where neither a command nor an engine's comment gives a value.
    profile: Option<Profile>,
    decimals: Decimals,
    spans: Vec<AnnotationSpan>,
    /// The last comment, if it was omitted because export can regenerate it, and the index at which it would stand
    /// among the annotations.
    omitted_comment: Option<(usize, AnnotationSpan)>,
}

impl AnnotationCollector {
    pub fn new(decimals: Decimals) -> AnnotationCollector {
        AnnotationCollector {
            readings: ReadingLists::default(),
            may_show_hours: true,
            engine_readings: ReadingLists::default(),
            profile: None,
            decimals,
            spans: Vec::new(),
            omitted_comment: None,
        }
    }

    pub fn is_past_limit(&self) -> bool {
        self.spans.len() > limits::ANNOTATIONS
    }

    pub fn mark(&mut self, ply: usize, kind: AnnotationKind, text: Range<usize>) {
        self.spans.push(AnnotationSpan { ply, kind, text });
    }

    /// Records a comment and its values. `inside` is the range of `movetext` between the braces, and `turn` is the side
    /// to move after `ply`.
    pub fn comment(&mut self, movetext: &[u8], inside: Range<usize>, ply: usize, turn: Color) {
        // Export writes its comment after all others of the ply, so an omitted comment must be kept if another
        // follows.
        if let Some((index, earlier)) = self.omitted_comment.take()
            && earlier.ply == ply
        {
            self.spans.insert(index, earlier);
        }
        let text = &movetext[inside.clone()];
        let mark = AnnotationSpan { ply, kind: AnnotationKind::Comment, text: inside };
        let Some(UsualCommands { eval, clock }) = UsualCommands::read(text, self.decimals) else {
            self.commands(text, ply, turn);
            self.engine_values(text, ply, turn);
            return self.spans.push(mark);
        };
        let eval_is_kept = eval.is_none_or(|value| self.eval(value, ply, turn));
        let clock_is_kept = clock.is_none_or(|value| self.clock(value, ply));
        if eval_is_kept && clock_is_kept {
            self.omitted_comment = Some((self.spans.len(), mark));
        } else {
            self.spans.push(mark);
        }
    }

    /// Records the values of the `[%name value]` commands in `text`, but not the text itself.
    pub fn commands(&mut self, text: &[u8], ply: usize, turn: Color) {
        for (name, value) in comment::commands(text) {
            let readings = Readings::from_command(name, &value, turn);
            if name == b"clk" || readings.clock.is_some() {
                self.may_show_hours &= comment::may_be_hours(&value);
            }
            self.readings.add(ply, readings);
        }
    }

    fn engine_values(&mut self, text: &[u8], ply: usize, turn: Color) {
        let readings = engine_comment::read(text, turn);
        self.may_show_hours &= readings.clock.is_none();
        self.engine_readings.add(ply, readings);
        if self.profile.is_none() {
            self.profile = Profile::read(text);
        }
    }

    fn clock(&mut self, value: &[u8], ply: usize) -> bool {
        self.may_show_hours &= comment::may_be_hours(value);
        keep(&mut self.readings.clocks, ply, Clock::NONE, comment::clock(value))
    }

    fn eval(&mut self, value: &[u8], ply: usize, turn: Color) -> bool {
        keep(&mut self.readings.evals, ply, Eval::NONE, comment::eval(value, turn))
    }

    /// Completes the lists from engines' comments and the profile. Each list is then empty, or has one entry for each
    /// move.
    pub fn fill(&mut self, start: &State, moves: usize) {
        self.readings.fill(moves, &self.engine_readings);
        if let Some(profile) = self.profile.take() {
            let evals = profile.evals(start, moves);
            self.readings.fill(moves, &ReadingLists { evals, ..ReadingLists::default() });
        }
    }

    /// Returns the annotations with their original text, before its conversion to ASCII. The movetext begins at offset
    /// `start` in `body`.
    pub fn to_annotations(&self, body: &AsciiText<'_>, start: usize) -> Vec<Annotation> {
        let annotation = |&AnnotationSpan { ply, kind, ref text }: &AnnotationSpan| {
            let range = start + text.start..start + text.end;
            let text = decode(body.original(range.clone()));
            match kind {
                // The text may be a valid glyph only in its ASCII form, for example if it has a soft hyphen.
                AnnotationKind::Glyph if Nag::read(text.trim()).is_none() => {
                    Annotation { ply, kind, text: decode(&body[range]).trim().into() }
                }
                AnnotationKind::Glyph => Annotation { ply, kind, text: text.trim().into() },
                AnnotationKind::Comment if text.contains('%') && words_of_comment(&text).is_empty() => {
                    Annotation { ply, kind: AnnotationKind::Commands, text: text.into() }
                }
                _ => Annotation { ply, kind, text: text.into() },
            }
        };
        self.spans.iter().map(annotation).collect()
    }
}
