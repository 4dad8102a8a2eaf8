//! This module writes the annotations of a ChessBase game as glyphs, comments and commands such as `[%cal]`.
//!
//! Training questions, sounds, pictures, videos and the colours of variations have no form in PGN, and are left out.

use std::path::Path;

use cbvault_format::cbh::GameAnnotations;
use cbvault_format::game::annotations::{
    Annotation, GAME_POSITION, Kind, Quotation, arrows, squares, timing,
};
use plyscan_engine::chess::{Clock, Elapsed, Eval};
use plyscan_engine::pgn::{self, Decimals};
use shakmaty::{Color, Square};

use super::errors::reason;
use crate::input::databases::damage::Damage;
use crate::input::databases::stored::DatabaseOptions;
use crate::input::databases::writer::GameWriter;

/// ChessBase's fonts draw pieces in place of these letters of Windows-1252, and in place of these private ones of Unicode.
const FONT_PIECES: [(char, char); 6] =
    [('¢', 'K'), ('£', 'Q'), ('¦', 'R'), ('¥', 'B'), ('¤', 'N'), ('§', 'P')];
const PRIVATE_PIECES: [(char, char); 6] = [
    ('\u{e024}', 'K'),
    ('\u{e025}', 'Q'),
    ('\u{e026}', 'R'),
    ('\u{e027}', 'B'),
    ('\u{e028}', 'N'),
    ('\u{e029}', 'P'),
];
/// The mark that asks for a diagram, as PGN has it.
const DIAGRAM: &str = "[#]";

pub struct Annotations<'a> {
    /// Each annotation with the place of its move in the stored order, sorted by that.
    placed: Vec<(i32, Annotation<'a>)>,
    options: DatabaseOptions,
}

impl<'a> Annotations<'a> {
    pub fn none(options: DatabaseOptions) -> Annotations<'a> {
        Annotations { placed: Vec::new(), options }
    }

    pub fn parse(
        record: &'a [u8],
        game_id: u32,
        options: DatabaseOptions,
    ) -> Result<Annotations<'a>, Damage> {
        if record.is_empty() {
            return Ok(Annotations::none(options));
        }
        // A record begins with its game's id, but some other programs leave that 0.
        let id = if record.starts_with(&[0; 3]) { 0 } else { game_id };
        let items = GameAnnotations::parse(Path::new(""), record, id).and_then(|annotations| {
            annotations.iter().map(|item| item.map(|item| (item.position, item.annotation))).collect()
        });
        let mut placed: Vec<_> = items.map_err(|error| {
            Damage::new(format!("its annotations cannot be decoded ({})", reason(&error)))
        })?;
        placed.sort_by_key(|&(place, _)| place);
        Ok(Annotations { placed, options })
    }

    fn at(&self, place: i32) -> &[(i32, Annotation<'a>)] {
        let from = |first: i32| self.placed.partition_point(|&(own, _)| own < first);
        &self.placed[from(place)..from(place.saturating_add(1))]
    }

    /// Writes what belongs to the whole game: its time control, its last clocks, and a comment before its first move.
    pub fn write_for_game(&self, out: &mut GameWriter) {
        let mut parts = Vec::new();
        for &(_, annotation) in self.at(GAME_POSITION) {
            let Annotation::Other { data, .. } = annotation else {
                parts.extend(self.comment_part(annotation, None));
                continue;
            };
            match annotation.kind() {
                Kind::ClockWhite => out.tags.set_known("WhiteClock", clock(data).and_then(pgn::clock_text)),
                Kind::ClockBlack => out.tags.set_known("BlackClock", clock(data).and_then(pgn::clock_text)),
                Kind::TimeControl => out.tag("TimeControl", &time_control(data)),
                Kind::Evaluations => parts.extend(evaluation_profile(data)),
                _ => parts.extend(self.comment_part(annotation, None)),
            }
        }
        out.comment(&parts.join(" "));
    }

    #[inline]
    pub fn write_before(&self, place: usize, out: &mut GameWriter) {
        for &(_, annotation) in self.at(place as i32) {
            if let Annotation::Text { before: true, text, .. } = annotation {
                out.comment(&self.text(text));
            }
        }
    }

    #[inline]
    pub fn write_after(&self, place: usize, out: &mut GameWriter) {
        let own = self.at(place as i32).iter().map(|&(_, annotation)| annotation);
        self.write_on_last_move(own.filter(|annotation| annotation.kind() != Kind::TextBefore), out);
    }

    /// Writes the annotations of places past the game's `moves` moves, which ChessBase shows at its end.
    pub fn write_past(&self, moves: usize, out: &mut GameWriter) {
        let past = self
            .placed
            .iter()
            .filter(|&&(place, _)| usize::try_from(place).is_ok_and(|place| place >= moves));
        let is_text = |annotation: &Annotation<'_>| matches!(annotation, Annotation::Text { .. });
        self.write_on_last_move(past.map(|&(_, annotation)| annotation).filter(is_text), out);
    }

    fn write_on_last_move(&self, annotations: impl Iterator<Item = Annotation<'a>>, out: &mut GameWriter) {
        let mut parts = Vec::new();
        for annotation in annotations {
            if let Annotation::Symbols { on_move, on_position, prefix } = annotation {
                [prefix, on_move, on_position]
                    .into_iter()
                    .filter(|&glyph| glyph != 0)
                    .for_each(|glyph| out.glyph(glyph));
            }
            parts.extend(self.comment_part(annotation, Some(!out.turn())));
        }
        if !parts.is_empty() {
            out.comment(&parts.join(" "));
        }
    }

    /// Returns an annotation's text or command. `mover` is the side whose move it follows, if it follows one.
    fn comment_part(&self, annotation: Annotation<'_>, mover: Option<Color>) -> Option<String> {
        let data = match annotation {
            Annotation::Text { text, .. } => return Some(self.text(text)),
            Annotation::Squares(data) => {
                return marks("csl", squares(data).map(|(color, at)| (color, vec![at])));
            }
            Annotation::Arrows(data) => {
                return marks("cal", arrows(data).map(|(color, from, to)| (color, vec![from, to])));
            }
            Annotation::Symbols { .. } => return None,
            Annotation::Other { data, .. } => data,
        };
        match (annotation.kind(), mover) {
            (Kind::Quotation, _) => Some(Quotation::parse_classic(data)?.chessbase_text()),
            (Kind::Medal, _) => Some(format!("[%mdl {}]", u32::from_be_bytes(data.try_into().ok()?))),
            (Kind::ClockWhite, Some(Color::White)) | (Kind::ClockBlack, Some(Color::Black)) => {
                pgn::clock_command(clock(data)?)
            }
            (Kind::TimeSpent, Some(_)) => {
                let (hours, minutes, seconds, hundredths) = timing::time_spent(data, true)?;
                let whole = (u64::from(hours) * 60 + u64::from(minutes)) * 60 + u64::from(seconds);
                pgn::elapsed_command(Elapsed(Clock::from_millis(1000 * whole + 10 * u64::from(hundredths))?))
            }
            (Kind::ComputerEvaluation, Some(mover)) => {
                pgn::eval_command(evaluation(data, mover)?, Decimals::Two)
            }
            _ => None,
        }
    }

    /// Decodes the text of a comment, with letters for its pieces.
    fn text(&self, stored: &[u8]) -> String {
        let bytes = stored.split(|&byte| byte == 0).next().unwrap_or_default();
        let mut text = with_piece_letters(&self.options.text(bytes)).replace(['\u{e005}', '\u{4}'], DIAGRAM);
        if self.options.encoding.is_none() && str::from_utf8(bytes).is_err() {
            text = replaced(&text, &FONT_PIECES).replace('ž', DIAGRAM);
        }
        text
    }
}

pub fn with_piece_letters(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { replaced(text, &PRIVATE_PIECES) }
}

fn replaced(text: &str, pairs: &[(char, char)]) -> String {
    text.chars()
        .map(|letter| pairs.iter().find(|(old, _)| *old == letter).map_or(letter, |&(_, new)| new))
        .collect()
}

/// Writes coloured squares or arrows as a command. The squares are numbered from 1, file by file.
fn marks(command: &str, marks: impl Iterator<Item = (u8, Vec<u8>)>) -> Option<String> {
    let mark = |(color, squares): (u8, Vec<u8>)| {
        let letter = match color {
            3 => "Y",
            4 => "R",
            7 => "B",
            _ => "G",
        };
        let name = |&number: &u8| {
            Some(Square::ALL.get(usize::from(number.checked_sub(1)?))?.flip_diagonal().to_string())
        };
        Some(letter.to_owned() + &squares.iter().map(name).collect::<Option<String>>()?)
    };
    let marks: Vec<String> = marks.filter_map(mark).collect();
    (!marks.is_empty()).then(|| format!("[%{command} {}]", marks.join(",")))
}

/// A clock is stored in hundredths of a second.
fn clock(data: &[u8]) -> Option<Clock> {
    Clock::from_millis(10 * u64::from(u32::from_be_bytes(data.try_into().ok()?)))
}

/// An evaluation is stored as its value, its kind and its depth. The value is in centipawns, or in moves to mate.
fn evaluation(data: &[u8], mover: Color) -> Option<Eval> {
    let &[value, kind, _depth] = data.as_chunks::<2>().0 else { return None };
    match (i16::from_le_bytes(kind), i16::from_le_bytes(value)) {
        (0, centipawns) => Some(Eval::from_centipawns(centipawns.into())),
        (1, 0) => Some(Eval::from_mate(mover, 0)),
        (1, moves) => Some(Eval::from_mate(Color::from_white(moves > 0), moves.unsigned_abs())),
        _ => None,
    }
}

/// Writes the evaluations of the whole main line as ChessBase does.
fn evaluation_profile(data: &[u8]) -> Option<String> {
    let values: Vec<String> =
        timing::evaluations(data, true)?.iter().map(|entry| entry.profile_value().to_string()).collect();
    Some(format!("[%evp 0,{},{}]", values.len().checked_sub(1)?, values.join(",")))
}

/// Writes a time control as PGN does. It has up to three stages, each with its time and its increment in hundredths of a
/// second, and its number of moves.
fn time_control(data: &[u8]) -> String {
    const REST_OF_THE_GAME: u16 = 1000;
    let mut stages = Vec::new();
    for &[a, b, c, d, e, f, g, h, i, j, _kind] in data.as_chunks::<11>().0 {
        let [time, increment] = [[a, b, c, d], [e, f, g, h]].map(|bytes| i32::from_be_bytes(bytes) / 100);
        let moves = u16::from_be_bytes([i, j]);
        if time < 0 || increment < 0 || time + increment == 0 {
            break;
        }
        let is_last = moves == 0 || moves >= REST_OF_THE_GAME;
        let period = if is_last { time.to_string() } else { format!("{moves}/{time}") };
        stages.push(if increment > 0 { format!("{period}+{increment}") } else { period });
        if is_last {
            break;
        }
    }
    stages.join(":")
}
