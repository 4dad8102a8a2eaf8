//! This module cuts a stream into records. A record is a game's tags, and all that follows up to the next game's tags.
//!
//! This is the sequential step of parsing, so it plays no moves and only finds boundaries. The records can then be
//! parsed in parallel.
//!
//! Where a record ends depends on its bytes alone, never on how much was read at a time.

use std::io::{self, Read};
use std::ops::Range;

use super::limits;
use super::movetext::comment::{self, CommentEnd};
use super::movetext::spelling;
use super::tags::pair;
use super::text::{blank_prefix, count_lines, line_end};

/// A run of consecutive whole records, which one thread parses.
pub struct Chunk {
    bytes: Vec<u8>,
    /// The offset at which each record ends, and the number of its first line.
    records: Vec<(usize, u64)>,
    first_line: u64,
    /// Whether the input is truncated at the end of this chunk, possibly inside the last record.
    pub ends_in_cut: bool,
}

impl Chunk {
    pub fn is_blank(&self) -> bool {
        blank_prefix(&self.bytes) == self.bytes.len()
    }

    /// Returns the number of the chunk's first line, and the chunk's bytes.
    pub fn text(&self) -> (u64, &[u8]) {
        (self.first_line, &self.bytes)
    }

    /// Returns each record with the number of its first line.
    pub fn records(&self) -> impl ExactSizeIterator<Item = (u64, &[u8])> {
        let mut start = 0;
        self.records
            .iter()
            .map(move |&(end, line)| (line, &self.bytes[std::mem::replace(&mut start, end)..end]))
    }
}

/// Reads a stream, and yields it as chunks of whole records.
pub struct Splitter<R> {
    input: R,
    chunk_bytes: usize,
    /// The bytes that have been read, but are not yet part of a chunk.
    pending: Vec<u8>,
    line: u64,
    finished: bool,
    /// The error with which a truncated input ended. It is returned after all the chunks before it.
    cut: Option<io::Error>,
}

/// The number of bytes that any decision looks ahead, except in a comment.
const LOOKAHEAD: usize = limits::TAG_BYTES;

/// The length past which a record is cut between two games. Games without tags all fall in one record, and short games
/// take a hundred times the memory of their text.
const UNTAGGED_BYTES: usize = 256 << 10;

impl<R: Read> Splitter<R> {
    /// Creates a splitter that reads about `chunk_bytes` at a time. The lines of `input` must end in `\n`.
    pub fn new(input: R, chunk_bytes: usize) -> Splitter<R> {
        Splitter { input, chunk_bytes, pending: Vec::new(), line: 1, finished: false, cut: None }
    }

    pub fn next_chunk(&mut self) -> io::Result<Option<Chunk>> {
        loop {
            self.read_more()?;
            let (mut ends, mut start) = (Vec::new(), 0);
            while let Some(len) = record_len(&self.pending[start..], self.finished) {
                start += len.min(limits::GAME_BYTES + 1);
                ends.push(start);
                if len > limits::GAME_BYTES {
                    let chunk = self.take(ends);
                    self.skip_to_next_game()?;
                    return Ok(Some(chunk));
                }
            }
            if !ends.is_empty() {
                return Ok(Some(self.take(ends)));
            } else if self.finished {
                return self.cut.take().map_or(Ok(None), Err);
            }
        }
    }

    fn take(&mut self, ends: Vec<usize>) -> Chunk {
        let rest = self.pending.split_off(ends.last().copied().unwrap_or(0));
        let bytes = std::mem::replace(&mut self.pending, rest);
        let first_line = self.line;
        let (mut records, mut start) = (Vec::with_capacity(ends.len()), 0);
        for end in ends {
            records.push((end, self.line));
            self.line += count_lines(&bytes[start..end]);
            start = end;
        }
        Chunk { bytes, records, first_line, ends_in_cut: self.cut.is_some() && self.pending.is_empty() }
    }

    /// Reads at least as much as is pending, so that a long record is rescanned only a few times.
    fn read_more(&mut self) -> io::Result<()> {
        if self.finished {
            return Ok(());
        }
        let wanted = self.chunk_bytes.max(self.pending.len()).max(1);
        self.pending.reserve(wanted);
        match self.input.by_ref().take(wanted as u64).read_to_end(&mut self.pending) {
            Ok(len) => self.finished = len < wanted,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                (self.finished, self.cut) = (true, Some(error));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Drops the rest of a record that is too long to hold.
    fn skip_to_next_game(&mut self) -> io::Result<()> {
        loop {
            let next = pair::first_on_a_line(&self.pending);
            let kept = if self.finished { 0 } else { 1024 };
            let dropped = next.unwrap_or(self.pending.len().saturating_sub(kept));
            self.line += count_lines(&self.pending[..dropped]);
            self.pending.drain(..dropped);
            if next.is_some() || self.finished {
                return Ok(());
            }
            self.read_more()?;
        }
    }
}

/// Returns the length of the first record, or `None` if more bytes are needed to tell.
fn record_len(bytes: &[u8], finished: bool) -> Option<usize> {
    let horizon = limits::GAME_BYTES + limits::COMMENT_BYTES + LOOKAHEAD;
    let complete = finished || bytes.len() >= horizon;
    let bytes = &bytes[..bytes.len().min(horizon)];
    let len = RecordScanner { bytes, complete, at: 0, first_tag: None, in_text: false }.run()?;
    if len == 0 || (!complete && len + LOOKAHEAD > bytes.len()) {
        return None;
    }
    Some(if len > limits::GAME_BYTES {
        after_last_result(&bytes[..limits::GAME_BYTES]).unwrap_or(len)
    } else {
        len
    })
}

/// Returns the offset after the last line that ends in a result. Games without tags all fall in one record, which can
/// be cut after any such line.
pub fn after_last_result(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr_iter(b'\n', bytes).map(|newline| newline + 1).find(|&end| {
        let line = bytes[end.saturating_sub(16)..end].trim_ascii_end();
        let word = line.rsplit(u8::is_ascii_whitespace).next().unwrap_or(line);
        spelling::outcome(word).is_some_and(|(_, len)| len == word.len())
    })
}

/// The state of the search for the end of one record.
struct RecordScanner<'a> {
    bytes: &'a [u8],
    /// Whether no more bytes will come.
    complete: bool,
    at: usize,
    first_tag: Option<&'a [u8]>,
    /// Whether the search has passed anything other than tags and comments.
    in_text: bool,
}

impl<'a> RecordScanner<'a> {
    fn run(mut self) -> Option<usize> {
        let (bytes, mut may_cut) = (self.bytes, true);
        loop {
            let from = self.at;
            let next = if self.in_text { self.next_mark() } else { from + blank_prefix(&bytes[from..]) };
            if self.in_text
                && may_cut
                && let Some(gap) = self.gap_after_result(from.max(UNTAGGED_BYTES)..next)
            {
                let count = |bracket: u8| memchr::memchr_iter(bracket, &bytes[..gap]).count();
                if count(b'(') == count(b')') {
                    return Some(gap);
                }
                // The result may be that of a variation. Counting again at each later one would take quadratic time.
                may_cut = false;
            }
            self.at = next;
            match bytes.get(next) {
                None => return Some(bytes.len()),
                Some(b'[') if self.in_text || self.first_tag.is_none() => {
                    if !pair::begins(&bytes[next..]) {
                        (self.at, self.in_text) = (next + 1, true);
                    } else if self.in_text {
                        return Some(next);
                    } else {
                        self.skip_tag();
                    }
                }
                Some(b'[') => {
                    let after_blank_line =
                        bytes[from..next].iter().filter(|&&byte| byte == b'\n').count() > 1;
                    let first_tag = self.first_tag;
                    let name = self.skip_tag();
                    if after_blank_line && first_tag.is_some_and(|first| first.eq_ignore_ascii_case(name)) {
                        return Some(next);
                    }
                }
                Some(b'{') => match comment::extent(&bytes[next..]) {
                    CommentEnd::Closed { len, .. } => self.at += len,
                    CommentEnd::Open { resume: Some(resume) } => return Some(next + resume),
                    CommentEnd::Open { resume: None } => {
                        (self.at, self.in_text) = (next + limits::COMMENT_BYTES / 2, true)
                    }
                    CommentEnd::Unfinished if self.complete => {
                        return Some(
                            pair::first_on_a_line(&bytes[next..]).map_or(bytes.len(), |tag| next + tag),
                        );
                    }
                    CommentEnd::Unfinished => return None,
                },
                Some(b';' | b'%') => self.at = line_end(bytes, next),
                Some(b']' | b')' | b'}') if !self.in_text && self.first_tag.is_some() => self.at += 1,
                Some(_) => self.in_text = true,
            }
        }
    }

    /// Returns the first offset in `stretch` that follows a result and may begin another game. The range must hold no
    /// comment.
    fn gap_after_result(&self, mut stretch: Range<usize>) -> Option<usize> {
        let bytes = self.bytes;
        let begins_game = |&at: &usize| {
            if !bytes[at - 1].is_ascii_whitespace() || !bytes[at].is_ascii_alphanumeric() {
                return false;
            }
            let before = bytes[at.saturating_sub(16)..at].trim_ascii_end();
            let word = before.rsplit(u8::is_ascii_whitespace).next().unwrap_or(before);
            matches!(word, b"1-0" | b"0-1" | b"1/2-1/2" | b"*")
        };
        stretch.find(begins_game)
    }

    /// Returns the offset of the next byte that may open a tag, a comment or an escaped line.
    fn next_mark(&self) -> usize {
        let rest = &self.bytes[self.at..];
        let mark = memchr::memchr3(b'[', b'{', b';', rest).unwrap_or(rest.len());
        let escape = memchr::memchr_iter(b'%', &rest[..mark]).find(|&at| at > 0 && rest[at - 1] == b'\n');
        self.at + escape.unwrap_or(mark)
    }

    /// Skips a tag, or the line of a tag that is cut off, and returns its name.
    fn skip_tag(&mut self) -> &'a [u8] {
        let rest = &self.bytes[self.at..];
        let (name, len) =
            pair::read(rest).map_or_else(|| (&rest[..1], line_end(rest, 0)), |tag| (tag.name, tag.len));
        self.first_tag.get_or_insert(name);
        self.at += len;
        name
    }
}
