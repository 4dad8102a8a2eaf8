//! This module provides the entry points that parse games from a [`Chunk`] of records or from a string.
//!
//! A chunk comes from a PGN file. A string comes from another format, such as a table cell that holds movetext, whose
//! other fields supply tags. Each game becomes one [`Entry`], whether it is accepted or refused.

use super::movetext::words::{has_game_words, untagged_game};
use super::record::{Entry, EntrySink, Refusal, read_record, tag_section};
use super::split::{Chunk, Splitter, after_last_result};
use super::tags::pair::{RawTag, has_usual_tag};
use super::text::{AsciiText, UnixLineEnds, blank_prefix, count_lines};
use super::write::write_tag;
use super::{Defect, ReadOptions};
use crate::chess::Tags;

/// Parses the records of a chunk, and passes an entry for each game to `entries`.
pub fn read_chunk(chunk: &Chunk, options: &ReadOptions, entries: &mut dyn EntrySink) {
    let count = chunk.records().len();
    for (index, (line, record)) in chunk.records().enumerate() {
        if entries.is_closed() {
            return;
        }
        if chunk.ends_in_cut && index + 1 == count {
            read_before_cut(record, line, options, entries);
        } else {
            read_record(record, line, options, entries);
        }
    }
}

/// Parses the last record of a truncated input. Only a result shows that a game is complete, so any text after the last
/// result is refused.
fn read_before_cut(record: &[u8], line: u64, options: &ReadOptions, entries: &mut dyn EntrySink) {
    let len = after_last_result(&[record, b"\n"].concat()).unwrap_or(0);
    let (whole, rest) = record.split_at(len.min(record.len()));
    read_record(whole, line, options, entries);
    let gap = blank_prefix(rest);
    if gap < rest.len() {
        let line = line + count_lines(whole) + count_lines(&rest[..gap]);
        entries.push(Entry::Refused(Refusal::new(line, Defect::CutOff, rest)));
    }
}

/// Parses PGN or bare moves. The first game gains each of `tags` that it lacks. Line numbers count from 1.
pub fn read_with_tags(text: &str, tags: &Tags, options: &ReadOptions, entries: &mut dyn EntrySink) {
    let text = with_tags(text, tags);
    let mut splitter = Splitter::new(UnixLineEnds::new(text.as_bytes()), text.len() + 1);
    // Reading from memory cannot fail.
    while let Ok(Some(chunk)) = splitter.next_chunk() {
        read_chunk(&chunk, options, entries);
    }
}

/// Returns `text` with `tags` merged into its tag section.
fn with_tags(text: &str, tags: &Tags) -> String {
    let Ok((mut own, end)) = tag_section(text.as_bytes()) else { return text.to_owned() };
    let (head, movetext) = text.split_at_checked(end).unwrap_or(("", text));
    let mut out = String::with_capacity(text.len() + 2 * tags.bytes());
    // python-chess writes the whole Seven Tag Roster, with `?` where `tags` may have the real value.
    let gives_way = |tag: &RawTag<'_>| {
        matches!(&*tag.value(), "" | "?" | "*" | "????.??.??") && tags.known(&tag.usual_name()).is_some()
    };
    if own.iter().any(gives_way) {
        own.retain(|tag| !gives_way(tag));
        own.iter().for_each(|tag| write_tag(&tag.usual_name(), &tag.value(), &mut out));
    } else if !head.is_empty() {
        out.extend([head, "\n"]);
    }
    for (name, value) in tags.iter() {
        // A FEN that comes with a complete PGN game is often its final position, and not its start.
        let is_start = !head.is_empty() && matches!(name, "FEN" | "SetUp");
        if !is_start && !own.iter().any(|tag| tag.name.eq_ignore_ascii_case(name.as_bytes())) {
            write_tag(name, value, &mut out);
        }
    }
    out.push('\n');
    out + movetext.trim_start()
}

/// Returns whether the text has a tag, a move or a result.
pub fn may_hold_game(text: &str) -> bool {
    let movetext = AsciiText::new(text.as_bytes());
    has_game_words(&movetext)
        || untagged_game(&movetext).is_some()
        || text.trim() == "*"
        || has_usual_tag(&movetext)
}

/// Returns the tag section at the start of a game's text, as it is written.
pub fn tag_text(text: &str) -> &str {
    tag_section(text.as_bytes()).ok().and_then(|(_, end)| text.get(..end)).unwrap_or("")
}
