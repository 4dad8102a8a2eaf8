//! The open files of one segment.

use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

use bytes::Bytes;

use super::Reject;
use super::checked::{self, Checked};
use super::headers::HEADER_BYTES;
use super::manifest::{self, Part, SegmentEntry};
use super::table_file::TableFile;
use crate::columns::{GameColumn, PlyColumn};
use crate::{Error, Result};

/// All files are opened at once, so that a reader outlives their removal by a writer.
pub struct Segment {
    entry: SegmentEntry,
    pub(super) sums: Bytes,
    pub(super) headers: Checked,
    pub(super) moves: Checked,
    pub(super) skip: Checked,
    pub(super) starts: Checked,
    pub(super) oversize: Checked,
    pub(super) players: Checked,
    pub(super) notes: Checked,
    pub(super) noted: Checked,
    pub(super) games: TableFile,
    pub(super) plies: Option<TableFile>,
    pub(super) rejects: TableFile,
    longest_name: OnceLock<usize>,
}

impl Segment {
    pub fn open(folder: &Path, entry: &SegmentEntry) -> Result<Segment> {
        let path = |part: Part| folder.join(part.path(entry.number));
        let len = |part: Part| {
            let unlisted = || {
                Error::damaged(
                    &folder.join(manifest::FILE_NAME),
                    format!("it lacks {}", part.path(entry.number).display()),
                )
            };
            entry.files.get(&part).copied().ok_or_else(unlisted)
        };
        let sums = checked::map(&path(Part::Sums), len(Part::Sums)?)?;
        let mut unread_sums = sums.clone();
        let mut open = |part: Part| Checked::open(path(part), len(part)?, &mut unread_sums);
        // In the order of `Part`.
        let segment = Segment {
            entry: entry.clone(),
            sums,
            headers: open(Part::Headers)?,
            moves: open(Part::Moves)?,
            skip: open(Part::Skip)?,
            starts: open(Part::Starts)?,
            oversize: open(Part::Oversize)?,
            players: open(Part::Players)?,
            notes: open(Part::Notes)?,
            noted: open(Part::Noted)?,
            games: TableFile::new(open(Part::Games)?, GameColumn::stored_schema),
            plies: match entry.files.contains_key(&Part::Plies) {
                true => Some(TableFile::new(open(Part::Plies)?, PlyColumn::stored_schema)),
                false => None,
            },
            rejects: TableFile::new(open(Part::Rejects)?, Reject::schema),
            longest_name: OnceLock::new(),
        };
        if segment.headers.size() as u64 != u64::from(entry.games) * HEADER_BYTES as u64 {
            return Err(segment.headers.damaged("its length does not fit the number of games"));
        }
        Ok(segment)
    }

    pub fn entry(&self) -> &SegmentEntry {
        &self.entry
    }

    /// Every file but the sums.
    pub(super) fn files(&self) -> impl Iterator<Item = (Part, &Checked)> {
        let mapped = [
            &self.headers,
            &self.moves,
            &self.skip,
            &self.starts,
            &self.oversize,
            &self.players,
            &self.notes,
            &self.noted,
        ];
        let tables = [Some(&self.games), self.plies.as_ref(), Some(&self.rejects)]
            .map(|table| table.map(|table| &table.file));
        Part::ALL
            .into_iter()
            .zip(mapped.into_iter().map(Some).chain(tables))
            .filter_map(|(part, file)| Some((part, file?)))
    }

    /// `None` in a lean corpus.
    pub fn plies_file(&self) -> Option<&Checked> {
        self.plies.as_ref().map(|table| &table.file)
    }

    /// In bytes.
    pub fn longest_name(&self) -> Result<usize> {
        if let Some(&longest) = self.longest_name.get() {
            return Ok(longest);
        }
        let ends = self.players()?.ends;
        let lengths = [0].iter().chain(ends).zip(ends).map(|(start, end)| end.saturating_sub(*start));
        let longest = lengths.max().unwrap_or(0) as usize;
        Ok(*self.longest_name.get_or_init(|| longest))
    }

    /// About the most bytes that the tags of a game take.
    pub fn widest_tags(&self) -> Result<usize> {
        self.games.widest_rows()
    }

    pub fn players(&self) -> Result<Players<'_>> {
        let count = self.players.values::<u32>(0, 1)?[0] as usize;
        Ok(Players { file: &self.players, ends: self.players.values(4, count)? })
    }
}

impl fmt::Debug for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entry.fmt(f)
    }
}

/// The names of a segment's players.
pub struct Players<'a> {
    file: &'a Checked,
    ends: &'a [u32],
}

impl<'a> Players<'a> {
    /// One more than the highest id.
    pub fn id_count(&self) -> usize {
        self.ends.len() + 1
    }

    /// Id 0 is the unknown player.
    pub fn name(&self, id: usize) -> Result<Option<&'a str>> {
        let Some(index) = id.checked_sub(1) else { return Ok(None) };
        let end =
            *self.ends.get(index).ok_or_else(|| self.file.damaged("a game names a player that it lacks"))?
                as usize;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        let text = 4 * self.id_count();
        str::from_utf8(self.file.bytes(text + start..text + end)?)
            .map(Some)
            .map_err(|_| self.file.damaged("a name is not UTF-8"))
    }
}
