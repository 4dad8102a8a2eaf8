//! This module opens a segment, an immutable set of files with up to 2^20 games, and gives access to its named parts.
//!
//! Opening fails if the segment has a required part that this release does not know, or if its headers or ids do not
//! fit its number of games. Parts refer to a game by its index in the segment; [`Segment::id`] and
//! [`Segment::index_of`] convert between that index and the game's id.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::OnceLock;

use arrow::array::{BinaryBuilder, StringArray};
use bytes::Bytes;
use plyscan_engine::chess::GameId;

use crate::corpus::CorpusErrorKind;
use crate::corpus::format::attached::{VALUES, VALUES_INDEX};
use crate::corpus::format::conditions::ConditionIndex;
use crate::corpus::format::headers::{HEADER_BYTES, MORSEL_GAMES};
use crate::corpus::format::manifest::{FORMAT_VERSION, GAMES, PLIES, REJECTS, SEGMENT, SegmentEntry};
use crate::corpus::format::part::Part;
use crate::corpus::format::records::FideIdRecord;
use crate::corpus::format::stored::{StoredParts, open_file};
use crate::corpus::parquet::table_file::TableFile;
use crate::corpus::storage::files::{OpenFile, Storage};
use crate::corpus::storage::verified_bytes::{Paging, VerifiedBytes};
use crate::{Error, Result};

/// An open segment. All its files are opened at once, so it stays readable after a writer removes them.
pub struct Segment {
    entry: SegmentEntry,
    pub(crate) stored: StoredParts,
    pub(crate) attachments: BTreeMap<String, StoredParts>,
    /// The empty bytes that are returned for any part that the segment lacks.
    absent: VerifiedBytes,
    pub(crate) moves: VerifiedBytes,
    /// Each game's id minus `entry.first_game`. It is `None` if the ids have no gaps.
    ids: Option<Vec<u32>>,
    pub(crate) games: TableFile,
    pub(crate) plies: Option<TableFile>,
    pub(crate) rejects: TableFile,
    longest_name: OnceLock<usize>,
    tag_names: OnceLock<Option<Vec<String>>>,
    /// In a segment before version 3, this caches for each morsel the FIDE ids that were read from its tags.
    pub(crate) fide_ids_by_morsel: Vec<OnceLock<Vec<FideIdRecord>>>,
}

impl Segment {
    pub(crate) fn open(storage: &dyn Storage, entry: &SegmentEntry) -> Result<Segment> {
        let open = |kind: &str| open_file(storage, entry, kind);
        let stored = match entry.version {
            1 => StoredParts::open_version_1(storage, entry)?,
            2..=FORMAT_VERSION => StoredParts::open(open(SEGMENT)?, entry.checksum, open)?,
            version => {
                let kind = CorpusErrorKind::TooNew { found: version.into(), known: FORMAT_VERSION };
                return Err(kind.at(storage.path()));
            }
        };
        let mut attachments = BTreeMap::new();
        for (name, attachment) in &entry.attachments {
            let file = OpenFile::open(storage, &attachment.path(), attachment.len);
            match file.and_then(|file| StoredParts::open(file, attachment.checksum, open)) {
                // A search gives the same answers without an index.
                Err(Error::Damaged { .. }) if ConditionIndex::owns(name) => {}
                parts => _ = attachments.insert(name.clone(), parts?),
            }
        }
        let is_known = |name: &str| {
            [GAMES, PLIES, REJECTS, VALUES, VALUES_INDEX].contains(&name)
                || Part::all().any(|part| part.name() == name)
        };
        for (name, part) in attachments.values().chain([&stored]).flat_map(|stored| &stored.parts) {
            if part.required && !is_known(name) {
                return Err(CorpusErrorKind::UnknownPart(name.clone()).at(storage.path()));
            }
        }
        let absent = VerifiedBytes::new(&stored.file, 0..0, Paging::default(), &Bytes::new())?;
        let part = |name: &str| stored.get(name).cloned();
        let table = |kind: &str| {
            part(kind).map(TableFile::new).ok_or_else(|| absent.damaged(format!("it lacks {kind}")))
        };
        let ids = part(Part::Ids.name()).map(|ids| ids.all().map(<[u32]>::to_vec)).transpose()?;
        let segment = Segment {
            entry: entry.clone(),
            moves: part(Part::Moves.name()).unwrap_or_else(|| absent.clone()),
            ids,
            games: table(GAMES)?,
            plies: table(PLIES).ok(),
            rejects: table(REJECTS)?,
            longest_name: OnceLock::new(),
            tag_names: OnceLock::new(),
            fide_ids_by_morsel: vec![OnceLock::new(); (entry.games as usize).div_ceil(MORSEL_GAMES)],
            absent,
            stored,
            attachments,
        };
        let headers = segment.part(Part::Headers);
        if headers.size() as u64 != u64::from(entry.games) * HEADER_BYTES as u64 {
            return Err(headers.damaged("its headers do not fit the number of games"));
        } else if !segment.ids_fit() {
            return Err(segment.absent.damaged("its ids do not fit its games"));
        }
        Ok(segment)
    }

    fn ids_fit(&self) -> bool {
        let Some(ids) = &self.ids else { return !self.entry.has_gaps() };
        ids.len() == self.entry.games as usize
            && ids.is_sorted_by(|a, b| a < b)
            && ids.last().is_none_or(|&last| self.entry.first_game + u64::from(last) < self.entry.end_game)
    }

    pub fn entry(&self) -> &SegmentEntry {
        &self.entry
    }

    /// Returns the bytes of a part, which are empty if the segment lacks it.
    pub(crate) fn part(&self, part: Part) -> &VerifiedBytes {
        self.named_part(part.name())
    }

    pub(crate) fn named_part(&self, name: &str) -> &VerifiedBytes {
        self.stored.get(name).unwrap_or(&self.absent)
    }

    /// Returns a part of the [attachment](crate::corpus::Attachment) with this name, or `None` if the segment has no
    /// such attachment. The bytes are empty if the attachment lacks the part.
    pub fn attached_part(&self, attachment: &str, part: &str) -> Option<&VerifiedBytes> {
        Some(self.attachments.get(attachment)?.get(part).unwrap_or(&self.absent))
    }

    /// Returns the id of the game with this index in the segment.
    #[inline]
    pub fn id(&self, game: usize) -> GameId {
        GameId(self.entry.first_game + self.ids.as_ref().map_or(game as u64, |ids| ids[game].into()))
    }

    pub fn index_of(&self, id: GameId) -> Option<usize> {
        let offset = u32::try_from(id.0.checked_sub(self.entry.first_game)?).ok()?;
        match &self.ids {
            Some(ids) => ids.binary_search(&offset).ok(),
            None => (offset < self.entry.games).then_some(offset as usize),
        }
    }

    /// Returns whether the segment has every index that this release would write.
    pub fn is_indexed(&self) -> bool {
        // The indexes were introduced together, and this one is non-empty in any segment that has a game.
        self.entry.games == 0 || self.part(Part::Departures).size() > 0
    }

    /// Returns the plies Parquet file, or `None` in a lean corpus, which does not store it.
    pub fn plies_file(&self) -> Option<&VerifiedBytes> {
        self.plies.as_ref().map(|table| &table.file)
    }

    /// Returns the length in bytes of the longest player name.
    pub fn longest_name(&self) -> Result<usize> {
        if let Some(&longest) = self.longest_name.get() {
            return Ok(longest);
        }
        let ends = self.players()?.ends;
        let lengths = [0].iter().chain(ends).zip(ends).map(|(start, end)| end.saturating_sub(*start));
        let longest = lengths.max().unwrap_or(0) as usize;
        Ok(*self.longest_name.get_or_init(|| longest))
    }

    /// Returns the names of the tags that any game of the segment has, or `None` if the Parquet dictionaries do not
    /// list them all.
    pub(crate) fn tag_names(&self) -> Result<Option<&[String]>> {
        if self.tag_names.get().is_none() {
            let _ = self.tag_names.set(self.games.distinct_texts("tags.key_value.key")?);
        }
        Ok(self.tag_names.get().and_then(Option::as_deref))
    }

    /// Returns false only if no game of the segment has a tag with one of these names.
    pub(crate) fn may_have_any_tag(&self, names: &[&str]) -> Result<bool> {
        let Some(present) = self.tag_names()? else { return Ok(true) };
        Ok(present.iter().any(|present| names.iter().any(|name| name.eq_ignore_ascii_case(present))))
    }

    pub fn players(&self) -> Result<Players<'_>> {
        let file = self.part(Part::Players);
        let count = file.values::<u32>(0, 1)?[0] as usize;
        Ok(Players { file, ends: file.values(4, count)? })
    }
}

impl fmt::Debug for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entry.fmt(f)
    }
}

/// The names of a segment's players.
pub struct Players<'a> {
    file: &'a VerifiedBytes,
    ends: &'a [u32],
}

impl<'a> Players<'a> {
    /// Returns the number of ids, which includes id 0 for the unknown player.
    pub fn id_count(&self) -> usize {
        self.ends.len() + 1
    }

    /// Returns the name of the player with this id, or `None` for id 0, the unknown player.
    pub fn name(&self, id: usize) -> Result<Option<&'a str>> {
        self.name_bytes(id)?.map(|name| str::from_utf8(name).map_err(|_| self.not_text())).transpose()
    }

    /// Returns the name of each id. It checks all the text at once, which is much faster than checking each name.
    pub fn names(&self, ids: impl Iterator<Item = usize>) -> Result<StringArray> {
        let mut names = BinaryBuilder::new();
        for id in ids {
            names.append_option(self.name_bytes(id)?);
        }
        StringArray::try_from_binary(names.finish()).map_err(|_| self.not_text())
    }

    fn not_text(&self) -> Error {
        self.file.damaged("a name is not UTF-8")
    }

    #[inline]
    fn name_bytes(&self, id: usize) -> Result<Option<&'a [u8]>> {
        let Some(index) = id.checked_sub(1) else { return Ok(None) };
        let end =
            *self.ends.get(index).ok_or_else(|| self.file.damaged("a game names a player that it lacks"))?
                as usize;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        let text = 4 * self.id_count();
        self.file.bytes(text + start..text + end).map(Some)
    }

    /// Calls `visit` with each id that has a name, and that name. It verifies the text of all names at once.
    pub fn for_each_name(&self, mut visit: impl FnMut(usize, &'a str)) -> Result<()> {
        let (offset, len) = (4 * self.id_count(), self.ends.last().map_or(0, |&end| end as usize));
        let text = str::from_utf8(self.file.bytes(offset..offset + len)?).map_err(|_| self.not_text())?;
        let mut start = 0;
        for (id, &end) in (1..).zip(self.ends) {
            visit(id, text.get(start..end as usize).ok_or_else(|| self.not_text())?);
            start = end as usize;
        }
        Ok(())
    }
}
