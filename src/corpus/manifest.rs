//! `plyscan.json`: what a corpus consists of. Replacing it is what commits a change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
            _ => "scan",
        }
    }

    /// From the corpus folder.
    pub fn path(self, segment: u32) -> PathBuf {
        let extension =
            if self.folder() == "scan" { format!("{self:?}").to_lowercase() } else { "parquet".to_owned() };
        Path::new(self.folder()).join(format!("{segment:06}.{extension}"))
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
            io::ErrorKind::NotFound if !folder.exists() => Error::corpus(folder, "no such corpus or file"),
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Error::corpus(
                folder,
                format!("not a corpus: it has no {FILE_NAME}; `plyscan compile` makes one from PGN"),
            ),
            _ => Error::at(&path)(error),
        })?;
        let unreadable = |error: serde_json::Error| Error::damaged(&path, error.to_string());
        let version = serde_json::from_slice::<Versioned>(&bytes).map_err(unreadable)?.format_version;
        if version > FORMAT_VERSION.into() {
            let reason = format!(
                "its format version {version} is newer than this plyscan reads ({FORMAT_VERSION}); upgrade plyscan"
            );
            return Err(Error::corpus(folder, reason));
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

    /// With the checksum of its present contents.
    pub fn sealed(mut self) -> Manifest {
        self.checksum = 0;
        self.checksum = crc32fast::hash(&serde_json::to_vec(&self).unwrap_or_default());
        self
    }
}
