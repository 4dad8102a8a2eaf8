//! This module parses one record, which is a tag section and all text up to the next one, into games.
//!
//! A record nearly always holds one game. It holds more if games lack their tags or their moves. Each game becomes an
//! [`Entry`]: it is accepted, or refused with its line and its original text, so that a bad game does not stop the rest
//! of the file.

use std::ops::Range;

use shakmaty::CastlingMode;

use super::movetext::commands::Decimals;
use super::movetext::comment::{self, CommentEnd};
use super::movetext::words::{
    CUT_TAG, can_salvage_at, closing_result, next_untagged_game, numbered_move, stray_move, untagged_game,
};
use super::movetext::{MainLine, MovetextReader};
use super::tags::pair::{self, RawTag};
use super::tags::{start, time_control, values};
use super::text::{AsciiText, blank_prefix, count_lines, line_end};
use super::tree::{PlayedVariations, build_tree};
use super::{Defect, ReadOptions, limits};
use crate::chess::{AnnotationKind, Clock, Game, Phases, State, Tags};
use crate::encoding::decode;

/// The result of parsing one game of the input.
#[derive(Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "nearly every entry is a game, which a box would slow down")]
pub enum Entry {
    /// A game that was parsed. `line` is its first line, and `is_cut` is true if only its first moves were salvaged.
    Accepted {
        game: Game,
        line: u64,
        warnings: Vec<String>,
        is_cut: bool,
        /// The defect of each variation that has a move which cannot be played.
        broken_variations: Vec<Defect>,
    },
    Refused(Refusal),
}

impl Entry {
    /// Returns the approximate memory that the entry takes, in bytes.
    pub fn bytes(&self) -> usize {
        let contents = match self {
            Entry::Accepted { game, .. } => game.bytes(),
            Entry::Refused(refusal) => refusal.pgn.len(),
        };
        size_of::<Entry>() + contents
    }

    /// Returns whether the entry has a common tag or a move, which arbitrary text would not.
    pub fn is_surely_game(&self) -> bool {
        const USUAL: [&str; 7] = ["Event", "Site", "Date", "White", "Black", "Result", "FEN"];
        match self {
            Entry::Accepted { game, .. } => {
                !game.words.is_empty() || USUAL.iter().any(|name| game.tags.get(name).is_some())
            }
            Entry::Refused(refusal) => refusal.is_game,
        }
    }
}

/// Receives entries in input order.
pub trait EntrySink {
    fn push(&mut self, entry: Entry);

    /// Returns whether the sink wants no more entries. The parser then stops soon, and leaves the rest unread.
    fn is_closed(&self) -> bool;
}

impl EntrySink for Vec<Entry> {
    fn push(&mut self, entry: Entry) {
        Vec::push(self, entry);
    }

    fn is_closed(&self) -> bool {
        false
    }
}

/// A game that could not be parsed.
#[derive(Debug, PartialEq)]
pub struct Refusal {
    /// The line of the defect.
    pub line: u64,
    pub defect: Defect,
    /// The text of the game, as the user wrote it. It is only an excerpt if the game is too large.
    pub pgn: String,
    /// Whether the text is clearly a game. See [`Entry::is_surely_game`].
    pub is_game: bool,
}

impl Refusal {
    pub fn new(line: u64, defect: Defect, text: &[u8]) -> Refusal {
        let kept = if defect == Defect::TooLarge { excerpt(text) } else { text };
        Refusal { line, defect, pgn: decode(kept).trim().to_owned(), is_game: pair::has_usual_tag(kept) }
    }
}

/// The number of bytes that are kept of a game that is too large, so that the user can recognise it.
const EXCERPT_BYTES: usize = 64 << 10;

/// Passes the games of a record, whose first line has the number `line`, to `entries`.
pub fn read_record(record: &[u8], line: u64, options: &ReadOptions, entries: &mut dyn EntrySink) {
    let mut out = RecordReader { entries, options };
    if record.len() > limits::GAME_BYTES {
        return out.refuse(line, Defect::TooLarge, record);
    }
    let (raw_tags, body_start) = match tag_section(record) {
        Ok(section) => section,
        Err((at, defect)) => return out.refuse(line + count_lines(&record[..at]), defect, record),
    };
    let head = &record[..body_start];
    let mut raw_tags = &raw_tags[..];
    while let Some(len) = tags_of_moveless_game(raw_tags) {
        out.read_game(&raw_tags[..len], GameText { line, head, body: &AsciiText::new(b""), start: 0 });
        raw_tags = &raw_tags[len..];
        if out.entries.is_closed() {
            return;
        }
    }
    let mut body = AsciiText::new(&record[body_start..]);
    if let Some(letters) = &options.letters {
        letters.respell(&mut body);
    }
    let mut at = 0;
    if !raw_tags.is_empty() {
        at = out.read_game(raw_tags, GameText { line, head, body: &body, start: 0 });
    }
    if blank_prefix(&body[at..]) < body.len() - at {
        out.read_untagged(&body, at, line + count_lines(head) + count_lines(&body[..at]));
    }
}

/// Returns the start of a text that is too large to keep, without splitting a UTF-8 character.
fn excerpt(text: &[u8]) -> &[u8] {
    let Some(start) = text.get(..=EXCERPT_BYTES) else { return text };
    let is_first_byte = |&byte: &u8| byte & 0b1100_0000 != 0b1000_0000;
    &text[..start.iter().rposition(is_first_byte).unwrap_or(EXCERPT_BYTES)]
}

/// Returns the tags at the start of a record, and the offset after the last of them. An error has the offset of the
/// defect.
pub fn tag_section(record: &[u8]) -> Result<(Vec<RawTag<'_>>, usize), (usize, Defect)> {
    let (mut tags, mut end, mut at) = (Vec::with_capacity(20), 0, 0);
    loop {
        at += blank_prefix(&record[at..]);
        match record.get(at) {
            Some(b'[') if !tags.is_empty() || pair::begins(&record[at..]) => {
                let tag = pair::read(&record[at..]).ok_or((at, Defect::CutInTag))?;
                if tags.len() == limits::TAGS {
                    return Err((at, Defect::TooManyTags));
                }
                at += tag.len;
                end = at;
                if !tag.name.is_empty() {
                    tags.push(tag);
                }
            }
            Some(b';' | b'%') => at = line_end(record, at),
            // This bracket is a surplus one, or closes a tag pair whose line ended before it.
            Some(b']' | b')' | b'}') if end > 0 => (at, end) = (at + 1, at + 1),
            Some(b'{') => match comment::extent(&record[at..]) {
                CommentEnd::Closed { len, .. } => at += len,
                _ => return Ok((tags, end)),
            },
            _ => return Ok((tags, end)),
        }
    }
}

/// Returns the number of tags that belong to a first game without moves, if a tag section names both players twice.
fn tags_of_moveless_game(tags: &[RawTag<'_>]) -> Option<usize> {
    let twice = |name: &[u8]| tags.iter().filter(|tag| tag.name.eq_ignore_ascii_case(name)).count() > 1;
    let repeats =
        |&index: &usize| tags[..index].iter().any(|tag| tag.name.eq_ignore_ascii_case(tags[index].name));
    (twice(b"White") && twice(b"Black")).then(|| (1..tags.len()).find(repeats))?
}

/// The location of a game's text in its record.
#[derive(Clone, Copy)]
struct GameText<'a> {
    /// The line on which `head` begins.
    line: u64,
    /// The text before the movetext, which holds the tags.
    head: &'a [u8],
    body: &'a AsciiText<'a>,
    /// The offset of the movetext in `body`.
    start: usize,
}

impl GameText<'_> {
    fn first_line(&self) -> u64 {
        self.line + count_lines(&self.head[..blank_prefix(self.head)])
    }

    fn original(&self, movetext: Range<usize>) -> Vec<u8> {
        [self.head, self.body.original(movetext)].concat()
    }
}

/// A main line, as far as it could be read.
struct Played {
    start: State,
    line: MainLine,
    /// The offset in the movetext at which the game ends, or at which the defect is.
    end: usize,
    defect: Option<Defect>,
}

/// Parses games, and passes the result of each to `entries`.
struct RecordReader<'a> {
    entries: &'a mut dyn EntrySink,
    options: &'a ReadOptions,
}

impl RecordReader<'_> {
    fn refuse(&mut self, line: u64, defect: Defect, text: &[u8]) {
        self.entries.push(Entry::Refused(Refusal::new(line, defect, text)));
    }

    /// Parses one game, and returns the offset in the body at which it ends.
    fn read_game(&mut self, raw_tags: &[RawTag<'_>], text: GameText<'_>) -> usize {
        let mut warnings = Vec::new();
        let mut tags = collect_tags(raw_tags, text.head, &mut warnings);
        let movetext = &text.body[text.start..];
        let start = match start::read(&tags, &mut warnings) {
            Ok(start) => start,
            Err(defect) => {
                self.refuse(text.first_line(), defect, &text.original(text.start..text.body.len()));
                return text.body.len();
            }
        };
        let mut played = play(movetext, start.state, &tags, &mut warnings);
        if let (Some(_), Some(state)) = (&played.defect, start.overruled)
            && let from_fen @ Played { defect: None, .. } = play(movetext, state, &tags, &mut warnings)
        {
            warnings.push("SetUp is 0, but the moves fit only the FEN, which is kept".to_owned());
            played = from_fen;
        }
        if let Some(defect) = played.defect.clone() {
            let at = played.end;
            let next_game = if raw_tags.is_empty() { next_untagged_game(movetext, at) } else { None };
            played.end = next_game.unwrap_or(movetext.len());
            let has_begun = !played.line.words.is_empty() || pair::has_usual_tag(text.head);
            if !(self.options.salvage && has_begun && can_salvage_at(&defect)) {
                let is_game = has_begun || numbered_move(movetext.trim_ascii_start()).is_some();
                let line = text.line + count_lines(text.head) + count_lines(&movetext[..at]);
                let refusal = Refusal::new(line, defect, &text.original(text.start..text.start + played.end));
                self.entries.push(Entry::Refused(Refusal { is_game, ..refusal }));
                return text.start + played.end;
            }
            if let Some((outcome, len)) = closing_result(&movetext[at..played.end]) {
                (played.line.outcome, played.end) = (Some(outcome), at + len);
            }
            warnings.push(format!("the game is cut before the {defect}"));
            tags.set(CUT_TAG, &defect.to_string());
        }
        let end = text.start + played.end;
        self.accept(tags, played, start.castling_mode, text, warnings);
        end
    }

    fn accept(
        &mut self,
        tags: Tags,
        played: Played,
        castling_mode: CastlingMode,
        text: GameText<'_>,
        mut warnings: Vec<String>,
    ) {
        let Played { start, line, defect, end } = played;
        let mut annotations = line.annotations.to_annotations(text.body, text.start);
        let mut readings = line.annotations.readings;
        if line.annotations.may_show_hours
            && tags.known("TimeControl").is_some_and(|text| time_control::shows_hours(text, &readings.clocks))
        {
            for clock in &mut readings.clocks {
                let as_hours = clock.millis().and_then(|millis| Clock::from_millis(60 * u64::from(millis)));
                *clock = as_hours.unwrap_or(Clock::NONE);
            }
        }
        if let Some(letters) = &self.options.letters {
            for variation in annotations.iter_mut().filter(|own| own.kind == AnnotationKind::Variation) {
                variation.text = letters.translated(&variation.text).into();
            }
        }
        let mut game = Game {
            header: values::header(&tags, line.outcome, &readings.clocks, &mut warnings),
            tags,
            phases: Phases::from_moves(&start, &line.words),
            start: (start != State::INITIAL).then(|| Box::new(start)),
            castling_mode: if start.needs_chess960() { CastlingMode::Chess960 } else { castling_mode },
            words: line.words,
            annotations,
            clocks: readings.clocks,
            evals: readings.evals,
            elapsed: readings.elapsed,
            variations: None,
            attached: None,
        };
        let PlayedVariations { broken, past_limit, .. } = build_tree(&mut game);
        if let Some(defect) = past_limit {
            return self.refuse(text.first_line(), defect, &text.original(text.start..text.start + end));
        }
        self.entries.push(Entry::Accepted {
            game,
            line: text.first_line(),
            warnings,
            is_cut: defect.is_some(),
            broken_variations: broken,
        });
    }

    /// Parses the games without tags in `body`, from offset `at` on. All other text there is skipped as prose.
    #[cold]
    fn read_untagged(&mut self, body: &AsciiText<'_>, mut at: usize, mut line: u64) {
        if memchr::memmem::find(&body[at..], b"[\0E\0v\0e\0n\0t\0").is_some() {
            return self.refuse(line, Defect::MixedEncoding, excerpt(body.original(at..body.len())));
        }
        while let Some(start) = untagged_game(&body[at..]).map(|found| at + found) {
            line += count_lines(&body[at..start]);
            at = self.read_game(&[], GameText { line, head: b"", body, start }).max(start + 1);
            line += count_lines(&body[start..at]);
            if self.entries.is_closed() {
                return;
            }
        }
        let rest = body[at..].trim_ascii_end();
        let last_line = rest.rsplit(|&byte| byte == b'\n').next().unwrap_or(rest);
        if last_line.starts_with(b"[") && last_line[1..].iter().all(u8::is_ascii_alphabetic) {
            self.refuse(line + count_lines(rest), Defect::CutInTag, last_line);
        }
    }
}

/// Plays the main line from `start`. If a bracket closes nothing, it tries once more and ignores such brackets.
fn play(movetext: &[u8], start: State, tags: &Tags, warnings: &mut Vec<String>) -> Played {
    let reader =
        || MovetextReader::new(movetext, start, tags.get("Result") == Some("0-0"), Decimals::from_tags(tags));
    let read = |mut reader: MovetextReader<'_>| {
        let mut defect = reader.run().err();
        if defect.is_none()
            && let Some(at) = stray_move(&movetext[reader.at..])
        {
            reader.at += at;
            defect = Some(Defect::MoveAfterResult(reader.quote(&movetext[reader.at..])));
        }
        Played { start, end: reader.at, line: reader.finish(), defect }
    };
    let played = read(reader());
    if let Some(Defect::StrayCloser(bracket)) = played.defect
        && let played @ Played { defect: None, .. } = read(reader().ignoring_stray_closers(bracket))
    {
        warnings.push(format!("'{bracket}' closes nothing, and is passed over"));
        return played;
    }
    played
}

/// Decodes the tags, which are in the text `section`.
fn collect_tags(raw_tags: &[RawTag<'_>], section: &[u8], warnings: &mut Vec<String>) -> Tags {
    // Copying and checking the whole section is faster than doing so for each name and value. That is not done if it
    // holds much besides these tags, such as those of other games.
    let tag_bytes: usize = raw_tags.iter().map(|tag| tag.len).sum();
    let copied = if section.len() <= 2 * tag_bytes { str::from_utf8(section).ok() } else { None };
    let mut tags = match copied {
        Some(text) => Tags::with_text(text, raw_tags.len()),
        None => Tags::with_capacity(raw_tags.len(), tag_bytes),
    };
    for raw in raw_tags {
        if copied.is_some()
            && let Some((name, value)) = raw.verbatim_in(section)
            && tags.add_from_text(name, value)
        {
            continue;
        }
        let (name, value) = (raw.usual_name(), raw.value());
        if let Some(earlier) = tags.set(&name, &value).filter(|earlier| *earlier != value) {
            warnings.push(format!("tag {name} is given twice; {earlier:?} gives way to {value:?}"));
        }
    }
    tags
}

/// Collects entries, and closes once they take more than a given number of bytes.
///
/// A parsed game can take a hundred times the memory of its text, and one record can hold millions of games. So the
/// parser hands over each entry at once, and the receiver can make it stop.
pub struct LimitedEntries {
    pub entries: Vec<Entry>,
    bytes: usize,
    limit: usize,
}

impl LimitedEntries {
    pub fn new(limit: usize) -> LimitedEntries {
        LimitedEntries { entries: Vec::new(), bytes: 0, limit }
    }
}

impl EntrySink for LimitedEntries {
    fn push(&mut self, entry: Entry) {
        self.bytes += entry.bytes();
        self.entries.push(entry);
    }

    fn is_closed(&self) -> bool {
        self.bytes > self.limit
    }
}
