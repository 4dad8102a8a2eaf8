//! This module reads and writes `plyscan.json`, the manifest that lists the segments of a corpus.
//!
//! Replacing this file is what commits a change. [`Manifest::read`] accepts every earlier format version, and returns a
//! manifest only if its checksum matches and its segments have ascending, disjoint ranges of ids. The field names are
//! part of the stored format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use plyscan_engine::chess::{GameId, Renames};
use serde::{Deserialize, Serialize};

use super::conditions::ConditionIndex;
use crate::columns::UserColumn;
use crate::corpus::storage::files::{Folder, MANIFEST_FILE, Storage};
use crate::corpus::{CorpusErrorKind, SegmentFacts};
use crate::{Error, Result};

pub const FORMAT_VERSION: u32 = 3;
/// The text that begins the manifest's last field, a checksum of everything before it.
const CHECKSUM: &[u8] = b"\"checksum\":";

/// The kinds of a segment's files. Each Parquet file has a folder of that name.
pub const SEGMENT: &str = "segment";
pub const ATTACHMENT: &str = "attachment";
pub const GAMES: &str = "games";
pub const PLIES: &str = "plies";
pub const REJECTS: &str = "rejects";
pub const SCAN: &str = "scan";
pub const FOLDERS: [&str; 4] = [SCAN, GAMES, PLIES, REJECTS];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    /// Whether the corpus omits the plies Parquet files.
    pub lean: bool,
    /// In a cached corpus, this records the state of the PGN file that it was compiled from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The first game id that has not been used. Neither an id nor a segment number is ever used again.
    #[serde(default)]
    pub next_game: u64,
    #[serde(default)]
    pub next_segment: u32,
    /// The renames of players that are applied to games which are added later.
    #[serde(default, skip_serializing_if = "Renames::is_empty")]
    pub renames: Renames,
    /// The indexes on conditions, which every segment has as attachments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub indexes: Vec<ConditionIndex>,
    /// The columns that the user has attached. A segment has an attachment for each one of which it has values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<UserColumn>,
    #[serde(skip_serializing)]
    pub segments: Vec<SegmentEntry>,
    /// The checksum of the manifest's text. It covers the segments' checksums, so it also serves as a fingerprint of
    /// the corpus.
    #[serde(skip_serializing)]
    pub checksum: u32,
}

/// The manifest's description of one segment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SegmentEntry {
    /// The number in the names of the segment's files.
    pub number: u32,
    #[serde(default = "first_version")]
    pub version: u32,
    /// The segment's ids lie in `first_game..end_game`. They have gaps where games were removed.
    pub first_game: u64,
    #[serde(default)]
    pub end_game: u64,
    pub games: u32,
    pub half_moves: u64,
    pub rejects: u64,
    /// The length in bytes of each file, by its kind.
    pub files: BTreeMap<String, u64>,
    /// The CRC-32 of the segment's directory, or in version 1 of its sums file. It is a fingerprint of the whole
    /// segment.
    pub checksum: u32,
    /// The statistics of the segment's games. They are `None` in a segment of version 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub facts: Option<SegmentFacts>,
    /// The files that have been attached to the segment since it was written, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub attachments: BTreeMap<String, Attachment>,
}

/// The manifest's description of a file that was added to a segment without rewriting it.
///
/// The file has the layout of a segment file, and so has named parts and checksums of its own. Its parts refer to games
/// by their index in the segment. It is therefore valid for a copy of the segment, but not for a rewritten one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    /// The number in the file's name. It comes from the same counter as the numbers of segments, so a file that
    /// replaces another has a higher generation, and never has the name of one that a reader may still need.
    pub generation: u32,
    pub len: u64,
    /// The CRC-32 of the file's directory.
    pub checksum: u32,
}

impl Attachment {
    /// Returns the path of the file, relative to the corpus folder.
    pub fn path(&self) -> PathBuf {
        file_path(ATTACHMENT, self.generation)
    }
}

fn first_version() -> u32 {
    1
}

/// Returns the path of one of a segment's files, relative to the corpus folder.
pub fn file_path(kind: &str, segment: u32) -> PathBuf {
    match kind {
        GAMES | PLIES | REJECTS => Path::new(kind).join(format!("{segment:06}.parquet")),
        _ => Path::new(SCAN).join(format!("{segment:06}.{kind}")),
    }
}

/// Returns every kind of file that a segment of any version can have.
pub fn file_kinds() -> impl Iterator<Item = &'static str> {
    [SEGMENT, ATTACHMENT].into_iter().chain(SegmentEntry::VERSION_1_FILES)
}

impl SegmentEntry {
    /// Returns the relative paths of the segment's files, with those in `scan/` first. A kind that is not a plain word
    /// is left out, because its path could lead out of the corpus.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let kinds = self
            .files
            .keys()
            .filter(|kind| kind.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'));
        let mut paths: Vec<PathBuf> = kinds.map(|kind| file_path(kind, self.number)).collect();
        paths.extend(self.attachments.values().map(Attachment::path));
        paths.sort_by_key(|path| !path.starts_with(SCAN));
        paths.into_iter()
    }

    /// Returns whether any of these ascending ids lies in the segment's range of ids.
    pub fn holds_any_of(&self, ids: &[GameId]) -> bool {
        ids.get(ids.partition_point(|id| id.0 < self.first_game)).is_some_and(|id| id.0 < self.end_game)
    }

    /// Returns whether the segment's parts can be copied as they are. A segment of version 1 cannot, as it has no
    /// directory of its parts, and an empty segment is not copied.
    pub fn can_be_copied(&self) -> bool {
        self.version >= 2 && self.games > 0
    }

    pub fn has_gaps(&self) -> bool {
        self.end_game - self.first_game != u64::from(self.games)
    }
}

impl Manifest {
    pub const MOST_IDS: u64 = 1 << 60;

    pub fn new(lean: bool) -> Manifest {
        Manifest {
            format_version: FORMAT_VERSION,
            lean,
            source: None,
            next_game: 0,
            next_segment: 0,
            renames: Renames::default(),
            indexes: Vec::new(),
            columns: Vec::new(),
            segments: Vec::new(),
            checksum: 0,
        }
    }

    pub fn games(&self) -> u64 {
        self.segments.iter().map(|segment| u64::from(segment.games)).sum()
    }

    /// Lists a column of the user's. If it is listed already, it keeps integers only if the added one has them too.
    pub fn add_column(&mut self, column: UserColumn) {
        match self.columns.iter_mut().find(|listed| listed.name == column.name) {
            Some(listed) => listed.whole &= column.whole,
            None => self.columns.push(column),
        }
    }

    pub fn exists_in(folder: &Path) -> bool {
        folder.join(MANIFEST_FILE).exists()
    }

    pub fn read(folder: &Path) -> Result<Manifest> {
        Manifest::read_from(&Folder::new(folder))
    }

    pub fn read_from(storage: &dyn Storage) -> Result<Manifest> {
        Manifest::parse(storage.path(), &storage.read_manifest()?)
    }

    /// Parses and checks the manifest of the corpus at `folder`.
    pub(crate) fn parse(folder: &Path, bytes: &[u8]) -> Result<Manifest> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u64,
        }

        let path = folder.join(MANIFEST_FILE);
        let unreadable = |error: serde_json::Error| Error::damaged(&path, error.to_string());
        let version = serde_json::from_slice::<Versioned>(bytes).map_err(unreadable)?.format_version;
        if version > FORMAT_VERSION.into() {
            return Err(CorpusErrorKind::TooNew { found: version, known: FORMAT_VERSION }.at(folder));
        }
        let mut manifest: Manifest = serde_json::from_slice(bytes).map_err(unreadable)?;
        let checksum = if version == 1 { manifest.complete_version_1() } else { checksum(bytes) };
        if checksum != manifest.checksum || version == 0 || !manifest.is_in_order() {
            return Err(Error::damaged(&path, "its checksum does not match"));
        }
        Ok(manifest)
    }

    /// Returns whether the segments' ranges of ids ascend without overlap, and all counts are small enough that no sum
    /// of them can overflow.
    fn is_in_order(&self) -> bool {
        let mut end = 0;
        let follows = |segment: &SegmentEntry| {
            let span = segment.end_game.checked_sub(segment.first_game);
            let counts = segment.files.values().chain([&segment.half_moves, &segment.rejects]);
            let attached_lengths = segment.attachments.values().map(|attachment| &attachment.len);
            let is_sound = end <= segment.first_game
                && span.is_some_and(|span| (segment.games.into()..=u32::MAX.into()).contains(&span))
                && counts.chain(attached_lengths).all(|&count| count <= 1 << 40);
            end = segment.end_game;
            is_sound
        };
        self.segments.iter().all(follows) && end <= self.next_game && self.next_game <= Manifest::MOST_IDS
    }

    /// Formats the manifest as JSON, with a line for each segment and the checksum at the end.
    pub fn text(&self) -> serde_json::Result<Vec<u8>> {
        let head = serde_json::to_string_pretty(self)?;
        let segments = self.segments.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
        let head = head.strip_suffix("\n}").unwrap_or(&head);
        let mut text =
            format!("{head},\n  \"segments\": [\n    {}\n  ],\n  ", segments.join(",\n    ")).into_bytes();
        text.extend(CHECKSUM);
        text.extend(format!(" {}\n}}\n", checksum(&text)).bytes());
        Ok(text)
    }

    /// Builds a substitute for a damaged or lost manifest. It says only which files belong to the corpus, namely those
    /// of each segment that has a file in `scan/`.
    pub fn from_files_in(folder: &Path) -> Result<Manifest> {
        let (scan, mut numbers) = (folder.join(SCAN), BTreeSet::new());
        for entry in fs::read_dir(&scan).into_iter().flatten() {
            let path = entry.map_err(Error::at(&scan))?.path();
            let number = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            let is_ours =
                |&number: &u32| file_kinds().any(|kind| folder.join(file_path(kind, number)) == path);
            numbers.extend(number.filter(is_ours));
        }
        let segment = |&number| SegmentEntry {
            number,
            files: file_kinds().map(|kind| (kind.to_owned(), 0)).collect(),
            ..SegmentEntry::default()
        };
        Ok(Manifest {
            next_segment: numbers.last().map_or(0, |last| last.saturating_add(1)),
            segments: numbers.iter().map(segment).collect(),
            ..Manifest::new(false)
        })
    }
}

/// Computes the checksum over the text itself, so that it covers fields which this release does not know. White space
/// is left out, as tools change line ends.
fn checksum(text: &[u8]) -> u32 {
    let covered = &text[..memchr::memmem::rfind(text, CHECKSUM).unwrap_or(0)];
    crc32fast::hash(&covered.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>())
}
