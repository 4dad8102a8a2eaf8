//! Turns a record into games. It is nearly always one; games without tags or moves make it more.

use std::ops::Range;

use shakmaty::CastlingMode;

use super::commands::Decimals;
use super::comment::{self, CommentEnd};
use super::movetext::{MainLine, MovetextReader};
use super::tag::{self, RawTag};
use super::text::{AsciiText, blank_prefix, count_lines, line_end};
use super::words::word_starts;
use super::{Defect, limits, spelling, start, time_control, values};
use crate::chess::{Clock, Game, Phases, State, Tags};
use crate::encoding::decode;

/// What became of one game of the input.
#[derive(Debug, PartialEq)]
pub enum Entry {
    Accepted { game: Game, line: u64, warnings: Vec<String> },
    Refused(Refusal),
}

#[derive(Debug, PartialEq)]
pub struct Refusal {
    /// The line of the defect.
    pub line: u64,
    pub defect: Defect,
    /// As the user wrote it.
    pub pgn: String,
    /// It has a usual tag or a move, which chance text would not.
    pub is_game: bool,
}

/// How much of a game that is too large is kept, to recognise it by.
const EXCERPT_BYTES: usize = 64 << 10;

/// Appends the games of a record, whose first line has the number `line`, to `entries`.
pub fn read_record(record: &[u8], line: u64, entries: &mut Vec<Entry>) {
    let mut out = EntrySink { entries };
    if record.len() > limits::GAME_BYTES {
        return out.refuse(line, Defect::TooLarge, excerpt(record));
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
    }
    let body = AsciiText::new(&record[body_start..]);
    let mut at = 0;
    if !raw_tags.is_empty() {
        at = out.read_game(raw_tags, GameText { line, head, body: &body, start: 0 });
    }
    if blank_prefix(&body[at..]) < body.len() - at {
        out.read_untagged(&body, at, line + count_lines(head) + count_lines(&body[..at]));
    }
}

/// The start of a text that is too large to keep, in whole letters.
fn excerpt(text: &[u8]) -> &[u8] {
    let Some(start) = text.get(..=EXCERPT_BYTES) else { return text };
    let is_first_byte = |&byte: &u8| byte & 0b1100_0000 != 0b1000_0000;
    &text[..start.iter().rposition(is_first_byte).unwrap_or(EXCERPT_BYTES)]
}

/// The tags at the start of a record, and the offset after the last of them.
fn tag_section(record: &[u8]) -> Result<(Vec<RawTag<'_>>, usize), (usize, Defect)> {
    let (mut tags, mut end, mut at) = (Vec::with_capacity(20), 0, 0);
    loop {
        at += blank_prefix(&record[at..]);
        match record.get(at) {
            Some(b'[') if !tags.is_empty() || tag::begins(&record[at..]) => {
                let tag = tag::read(&record[at..]).ok_or((at, Defect::CutInTag))?;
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
            // One too many, or that of a pair whose line ended before it.
            Some(b']' | b')' | b'}') if end > 0 => (at, end) = (at + 1, at + 1),
            Some(b'{') => match comment::extent(&record[at..]) {
                CommentEnd::Closed { len, .. } => at += len,
                _ => return Ok((tags, end)),
            },
            _ => return Ok((tags, end)),
        }
    }
}

/// Where a section names both players twice, the number of tags that belong to the first game.
fn tags_of_moveless_game(tags: &[RawTag<'_>]) -> Option<usize> {
    let twice = |name: &[u8]| tags.iter().filter(|tag| tag.name.eq_ignore_ascii_case(name)).count() > 1;
    let repeats =
        |&index: &usize| tags[..index].iter().any(|tag| tag.name.eq_ignore_ascii_case(tags[index].name));
    (twice(b"White") && twice(b"Black")).then(|| (1..tags.len()).find(repeats))?
}

/// Where a game stands in its record.
#[derive(Clone, Copy)]
struct GameText<'a> {
    /// The line on which `head` begins.
    line: u64,
    /// What stands before the movetext.
    head: &'a [u8],
    body: &'a AsciiText<'a>,
    /// The offset of the movetext in `body`.
    start: usize,
}

impl GameText<'_> {
    fn original(&self, movetext: Range<usize>) -> Vec<u8> {
        [self.head, self.body.original(movetext)].concat()
    }
}

/// A main line that was read to its end.
struct Played {
    start: State,
    line: MainLine,
    /// The bytes of its movetext.
    len: usize,
}

/// One that was not.
struct Unplayable {
    defect: Defect,
    at: usize,
    moves_played: usize,
}

struct EntrySink<'a> {
    entries: &'a mut Vec<Entry>,
}

impl EntrySink<'_> {
    fn refuse(&mut self, line: u64, defect: Defect, text: &[u8]) {
        self.refuse_game(line, defect, text, tag::has_usual_tag(text));
    }

    fn refuse_game(&mut self, line: u64, defect: Defect, text: &[u8], is_game: bool) {
        let pgn = decode(text).trim().to_owned();
        self.entries.push(Entry::Refused(Refusal { line, defect, pgn, is_game }));
    }

    /// Reads one game, and gives the offset in the body at which it ends.
    fn read_game(&mut self, raw_tags: &[RawTag<'_>], text: GameText<'_>) -> usize {
        let mut warnings = Vec::new();
        let tags = collect_tags(raw_tags, &mut warnings);
        let first_line = text.line + count_lines(&text.head[..blank_prefix(text.head)]);
        let movetext = &text.body[text.start..];
        let start = match start::read(&tags, &mut warnings) {
            Ok(start) => start,
            Err(defect) => {
                self.refuse(first_line, defect, &text.original(text.start..text.body.len()));
                return text.body.len();
            }
        };
        let mut played = play(movetext, start.state, &tags, &mut warnings);
        if let (Err(_), Some(state)) = (&played, start.overruled)
            && let Ok(from_fen) = play(movetext, state, &tags, &mut warnings)
        {
            warnings.push("SetUp is 0, but the moves fit only the FEN, which is kept".to_owned());
            played = Ok(from_fen);
        }
        let Played { start: state, mut line, len } = match played {
            Ok(played) => played,
            Err(Unplayable { defect, at, moves_played }) => {
                let next_game = if raw_tags.is_empty() { next_untagged_game(movetext, at) } else { None };
                let end = text.start + next_game.unwrap_or(movetext.len());
                let is_game = moves_played > 0
                    || tag::has_usual_tag(text.head)
                    || numbered_move(movetext.trim_ascii_start()).is_some();
                let line = text.line + count_lines(text.head) + count_lines(&movetext[..at]);
                self.refuse_game(line, defect, &text.original(text.start..end), is_game);
                return end;
            }
        };
        if line.margin.may_show_hours
            && tags
                .known("TimeControl")
                .is_some_and(|text| time_control::shows_hours(text, &line.margin.clocks))
        {
            for clock in &mut line.margin.clocks {
                let as_hours = clock.millis().and_then(|millis| Clock::from_millis(60 * u64::from(millis)));
                *clock = as_hours.unwrap_or(Clock::NONE);
            }
        }
        let game = Game {
            header: values::header(&tags, line.outcome, &line.margin.clocks, &mut warnings),
            tags,
            phases: Phases::of(&state, &line.words),
            start: (state != State::INITIAL).then(|| Box::new(state)),
            castling_mode: if state.needs_chess960() { CastlingMode::Chess960 } else { start.castling_mode },
            words: line.words,
            annotations: line.margin.annotations(text.body, text.start),
            clocks: line.margin.clocks,
            evals: line.margin.evals,
        };
        self.entries.push(Entry::Accepted { game, line: first_line, warnings });
        text.start + len
    }

    /// Finds the games in the text from `at` on, which follows no tags. All else in it is prose.
    #[cold]
    fn read_untagged(&mut self, body: &AsciiText<'_>, mut at: usize, mut line: u64) {
        if memchr::memmem::find(&body[at..], b"[\0E\0v\0e\0n\0t\0").is_some() {
            return self.refuse(line, Defect::MixedEncoding, excerpt(body.original(at..body.len())));
        }
        while let Some(start) = untagged_game(&body[at..]).map(|found| at + found) {
            line += count_lines(&body[at..start]);
            at = self.read_game(&[], GameText { line, head: b"", body, start }).max(start + 1);
            line += count_lines(&body[start..at]);
        }
        let rest = body[at..].trim_ascii_end();
        let last_line = rest.rsplit(|&byte| byte == b'\n').next().unwrap_or(rest);
        if last_line.starts_with(b"[") && last_line[1..].iter().all(u8::is_ascii_alphabetic) {
            self.refuse(line + count_lines(rest), Defect::CutInTag, last_line);
        }
    }
}

fn play(
    movetext: &[u8],
    start: State,
    tags: &Tags,
    warnings: &mut Vec<String>,
) -> Result<Played, Unplayable> {
    let reader =
        || MovetextReader::new(movetext, start, tags.get("Result") == Some("0-0"), Decimals::of(tags));
    let read = |mut reader: MovetextReader<'_>| {
        let mut defect = reader.run().err();
        if defect.is_none()
            && let Some(at) = stray_move(&movetext[reader.at..])
        {
            reader.at += at;
            defect = Some(Defect::MoveAfterResult(reader.quote(&movetext[reader.at..])));
        }
        match defect {
            None => Ok(Played { start, len: reader.at, line: reader.finish() }),
            Some(defect) => Err(Unplayable { defect, at: reader.at, moves_played: reader.moves_played() }),
        }
    };
    let played = read(reader());
    if let Err(Unplayable { defect: Defect::StrayCloser(bracket), .. }) = played
        && let Ok(played) = read(reader().passing_over(bracket))
    {
        warnings.push(format!("'{bracket}' closes nothing, and is passed over"));
        return Ok(played);
    }
    played
}

fn collect_tags(raw_tags: &[RawTag<'_>], warnings: &mut Vec<String>) -> Tags {
    let mut tags = Tags::with_capacity(raw_tags.len(), raw_tags.iter().map(|tag| tag.len).sum());
    for raw in raw_tags {
        let (name, value) = (raw.usual_name(), raw.value());
        if let Some(earlier) = tags.set(&name, &value).filter(|earlier| *earlier != value) {
            warnings.push(format!("tag {name} is given twice; {earlier:?} gives way to {value:?}"));
        }
    }
    tags
}

/// The number at the start of `text`, if a move follows it.
fn numbered_move(text: &[u8]) -> Option<&[u8]> {
    let (number, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let gap = rest.iter().take(8).take_while(|byte| matches!(byte, b'.' | b' ' | b'\n')).count();
    let is_move = |text| spelling::is_move(text) || spelling::has_foreign_letter(text);
    (!number.is_empty() && rest[..gap].contains(&b'.') && is_move(&rest[gap..])).then_some(number)
}

fn begins_line(text: &[u8], at: usize) -> bool {
    text[..at].iter().rfind(|&&byte| byte != b' ' && byte != b'\t').is_none_or(|&byte| byte == b'\n')
}

/// Where a line begins with a numbered move, or with two moves.
fn untagged_game(text: &[u8]) -> Option<usize> {
    let two_moves =
        |text: &[u8]| word_starts(text).take(2).filter(|&at| spelling::is_move(&text[at..])).count() == 2;
    word_starts(text)
        .find(|&at| begins_line(text, at) && (numbered_move(&text[at..]).is_some() || two_moves(&text[at..])))
}

fn next_untagged_game(text: &[u8], from: usize) -> Option<usize> {
    let after = line_end(text, from);
    let first_move = |&at: &usize| begins_line(text, at) && numbered_move(&text[at..]) == Some(b"1");
    word_starts(&text[after..]).map(|at| after + at).find(first_move)
}

/// A move that carries the game on past its result: on the same line, or numbered, on the next.
fn stray_move(tail: &[u8]) -> Option<usize> {
    let at = word_starts(tail).next()?;
    match numbered_move(&tail[at..]) {
        _ if tail[..at].contains(&b'(') => None,
        Some(number) => (number != b"1" && count_lines(&tail[..at]) < 2).then_some(at),
        None => (at < line_end(tail, 0) && spelling::is_move(&tail[at..])).then_some(at),
    }
}
