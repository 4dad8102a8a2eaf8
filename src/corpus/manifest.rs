//! `plyscan.json`: what a corpus consists of. Replacing it is what commits a change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::Unusable;
use crate::{Error, Result};

pub const FORMAT_VERSION: u32 = 1;
pub const FILE_NAME: &str = "plyscan.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    /// There is no plies Parquet.
    pub lean: bool,
    /// In a cached corpus, what its PGN file was like.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    pub segments: Vec<SegmentEntry>,
    /// CRC-32 of the compact JSON of the manifest, with this field 0.
    checksum: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SegmentEntry {
    /// In the names of its files.
    pub number: u32,
    pub first_game: u64,
    pub games: u32,
    pub half_moves: u64,
    pub rejects: u64,
    /// The length of each file.
    pub files: BTreeMap<Part, u64>,
    /// CRC-32 of its sums file, and so a fingerprint of the whole segment.
    pub checksum: u32,
}

/// The files of a segment, in the order of their page checksums in the sums file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Headers,
    Moves,
    Skip,
    Starts,
    Oversize,
    Players,
    Notes,
    Noted,
    Games,
    Plies,
    Rejects,
    Sums,
}

impl Part {
    pub const ALL: [Part; 12] = {
        use Part::*;
        [Headers, Moves, Skip, Starts, Oversize, Players, Notes, Noted, Games, Plies, Rejects, Sums]
    };

    pub fn folder(self) -> &'static str {
        match self {
            Part::Games => "games",
            Part::Plies => "plies",
            Part::Rejects => "rejects",
            Part::Headers
            | Part::Moves
            | Part::Skip
            | Part::Starts
            | Part::Oversize
            | Part::Players
            | Part::Notes
            | Part::Noted
            | Part::Sums => "scan",
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Part::Headers => "headers",
            Part::Moves => "moves",
            Part::Skip => "skip",
            Part::Starts => "starts",
            Part::Oversize => "oversize",
            Part::Players => "players",
            Part::Notes => "notes",
            Part::Noted => "noted",
            Part::Sums => "sums",
            Part::Games | Part::Plies | Part::Rejects => "parquet",
        }
    }

    /// From the corpus folder.
    pub fn path(self, segment: u32) -> PathBuf {
        Path::new(self.folder()).join(format!("{segment:06}.{}", self.extension()))
    }
}

impl SegmentEntry {
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.keys().map(|part| part.path(self.number))
    }
}

impl Manifest {
    pub fn new(lean: bool) -> Manifest {
        Manifest { format_version: FORMAT_VERSION, lean, source: None, segments: Vec::new(), checksum: 0 }
    }

    pub fn games(&self) -> u64 {
        self.segments.iter().map(|segment| u64::from(segment.games)).sum()
    }

    /// Differs between corpora whose contents do.
    #[cfg(feature = "cluster")]
    pub fn fingerprint(&self) -> u32 {
        self.checksum
    }

    pub fn exists_in(folder: &Path) -> bool {
        folder.join(FILE_NAME).exists()
    }

    pub fn read(folder: &Path) -> Result<Manifest> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u64,
        }

        let path = folder.join(FILE_NAME);
        let bytes = fs::read(&path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound if !folder.exists() => Unusable::Missing.at(folder),
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Unusable::NoManifest.at(folder),
            _ => Error::at(&path)(error),
        })?;
        let unreadable = |error: serde_json::Error| Error::damaged(&path, error.to_string());
        let version = serde_json::from_slice::<Versioned>(&bytes).map_err(unreadable)?.format_version;
        if version > FORMAT_VERSION.into() {
            return Err(Unusable::TooNew { found: version, known: FORMAT_VERSION }.at(folder));
        }
        let manifest: Manifest = serde_json::from_slice(&bytes).map_err(unreadable)?;
        let mut next_game = 0;
        let consecutive = manifest.segments.iter().all(|segment| {
            let follows =
                segment.first_game == next_game && segment.half_moves.max(segment.rejects) <= 1 << 48;
            next_game += u64::from(segment.games);
            follows
        });
        if manifest != manifest.clone().sealed() || version == 0 || !consecutive {
            return Err(Error::damaged(&path, "its checksum does not match"));
        }
        Ok(manifest)
    }

    /// Stands in for a manifest that is damaged or lost, to say which files are ours: those of each
    /// segment of which `scan/` has a file. It tells nothing else.
    pub fn of_files_in(folder: &Path) -> Result<Manifest> {
        let (scan, mut numbers) = (folder.join(Part::Headers.folder()), BTreeSet::new());
        for entry in fs::read_dir(&scan).into_iter().flatten() {
            let path = entry.map_err(Error::at(&scan))?.path();
            let number = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            let is_ours = |&number: &u32| Part::ALL.iter().any(|part| folder.join(part.path(number)) == path);
            numbers.extend(number.filter(is_ours));
        }
        let segment = |number| SegmentEntry {
            number,
            files: Part::ALL.into_iter().map(|part| (part, 0)).collect(),
            ..SegmentEntry::default()
        };
        Ok(Manifest { segments: numbers.into_iter().map(segment).collect(), ..Manifest::new(false) })
    }

    /// With the checksum of its present contents.
    pub fn sealed(mut self) -> Manifest {
        self.checksum = 0;
        self.checksum = crc32fast::hash(&serde_json::to_vec(&self).unwrap_or_default());
        self
    }
}
