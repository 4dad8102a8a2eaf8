//! Turns a record into games. It is nearly always one; games without tags or moves make it more.

use super::comment::{self, CommentEnd};
use super::movetext::{MovetextReader, word_starts};
use super::tag::{self, RawTag};
use super::text::{asciify, blank_prefix, count_lines, line_end};
use super::{Defect, limits, spelling, values};
use crate::chess::{Game, Phases, State, Tags};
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
    pub pgn: String,
}

/// How much of a game that is too large is kept, to recognise it by.
const EXCERPT_BYTES: usize = 64 << 10;

/// Appends the games of a record, whose first line has the number `line`, to `entries`.
pub fn read_record(record: &[u8], line: u64, entries: &mut Vec<Entry>) {
    let mut out = EntrySink { entries };
    if record.len() > limits::GAME_BYTES {
        return out.refuse(line, Defect::TooLarge, &record[..EXCERPT_BYTES]);
    }
    let (raw_tags, body_start) = match tag_section(record) {
        Ok(section) => section,
        Err((at, defect)) => return out.refuse(line + count_lines(&record[..at]), defect, record),
    };
    let mut raw_tags = &raw_tags[..];
    while let Some(len) = tags_of_moveless_game(raw_tags) {
        out.read_game(&raw_tags[..len], b"", RecordText { line, head: &record[..body_start] });
        raw_tags = &raw_tags[len..];
    }
    let body = asciify(&record[body_start..]);
    let mut at = 0;
    if !raw_tags.is_empty() {
        at = out.read_game(raw_tags, &body, RecordText { line, head: &record[..body_start] });
    }
    if blank_prefix(&body[at..]) < body.len() - at {
        out.read_untagged(&body[at..], line + count_lines(&record[..body_start]) + count_lines(&body[..at]));
    }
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

/// What stands before a game's movetext, and the line on which that begins.
#[derive(Clone, Copy)]
struct RecordText<'a> {
    line: u64,
    head: &'a [u8],
}

struct EntrySink<'a> {
    entries: &'a mut Vec<Entry>,
}

impl EntrySink<'_> {
    fn refuse(&mut self, line: u64, defect: Defect, text: &[u8]) {
        self.entries.push(Entry::Refused(Refusal { line, defect, pgn: decode(text).trim().to_owned() }));
    }

    /// Reads one game from the start of `body`, and gives the number of bytes that it took.
    fn read_game(&mut self, raw_tags: &[RawTag<'_>], body: &[u8], source: RecordText<'_>) -> usize {
        let mut warnings = Vec::new();
        let tags = collect_tags(raw_tags, &mut warnings);
        let first_line = source.line + count_lines(&source.head[..blank_prefix(source.head)]);
        let start = match values::start(&tags) {
            Ok(start) => start,
            Err(defect) => {
                self.refuse(first_line, defect, &[source.head, body].concat());
                return body.len();
            }
        };
        let mut reader = MovetextReader::new(body, start, tags.get("Result") == Some("0-0"));
        let read = reader.run().and_then(|()| match stray_move(&body[reader.at..]) {
            Some(at) => {
                reader.at += at;
                Err(Defect::MoveAfterResult(reader.quote(&body[reader.at..])))
            }
            None => Ok(()),
        });
        let at = reader.at;
        if let Err(defect) = read {
            let next_game = if raw_tags.is_empty() { next_untagged_game(body, at) } else { None };
            let end = next_game.unwrap_or(body.len());
            let line = source.line + count_lines(source.head) + count_lines(&body[..at]);
            self.refuse(line, defect, &[source.head, &body[..end]].concat());
            return end;
        }
        let line = reader.finish();
        let game = Game {
            header: values::header(&tags, line.outcome, &mut warnings),
            tags,
            phases: Phases::of(&start, &line.words),
            start: (start != State::INITIAL).then(|| Box::new(start)),
            words: line.words,
            clocks: line.clocks,
            evals: line.evals,
        };
        self.entries.push(Entry::Accepted { game, line: first_line, warnings });
        at
    }

    /// Finds the games in text that follows no tags. All else in it is prose.
    #[cold]
    fn read_untagged(&mut self, mut text: &[u8], mut line: u64) {
        if memchr::memmem::find(text, b"[\0E\0v\0e\0n\0t\0").is_some() {
            return self.refuse(line, Defect::MixedEncoding, &text[..text.len().min(EXCERPT_BYTES)]);
        }
        while let Some(start) = untagged_game(text) {
            line += count_lines(&text[..start]);
            let len = self.read_game(&[], &text[start..], RecordText { line, head: b"" }).max(1);
            line += count_lines(&text[start..start + len]);
            text = &text[start + len..];
        }
        let last_line = text.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or(text);
        if last_line.starts_with(b"[") && last_line[1..].iter().all(u8::is_ascii_alphabetic) {
            self.refuse(line + count_lines(text.trim_ascii_end()), Defect::CutInTag, last_line);
        }
    }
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
    (!number.is_empty() && rest[..gap].contains(&b'.') && spelling::is_move(&rest[gap..])).then_some(number)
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
