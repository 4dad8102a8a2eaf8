//! This module finds the files of a ChessBase or Scid database, given any one of them.
//!
//! The files of a database share their folder and their name, and differ in their extensions. Letter case is ignored, as
//! they come from systems that ignore it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DatabaseFormat {
    ChessBase,
    Scid4,
    Scid5,
}

/// ChessBase's search indexes, keys and settings, which hold nothing of the games.
const UNREAD_CHESSBASE: [&str; 24] = [
    "cbl", "cbm", "cbtt", "cbb", "cbgi", "cit", "cib", "cit2", "cib2", "flags", "ini", "ico", "pgi", "ckn",
    "cko", "ck1", "ck2", "ck3", "cpn", "cpo", "cp1", "cp2", "cp3", "patterns",
];

impl DatabaseFormat {
    /// Returns the format whose databases have a file with the extension of this path.
    pub fn of(path: &Path) -> Option<DatabaseFormat> {
        let extension = lower_extension(path)?;
        let formats = [DatabaseFormat::ChessBase, DatabaseFormat::Scid4, DatabaseFormat::Scid5];
        let reading = formats.into_iter().find(|format| format.extensions().contains(&&*extension));
        reading.or(UNREAD_CHESSBASE.contains(&&*extension).then_some(DatabaseFormat::ChessBase))
    }

    /// Returns the extensions of the files that are read. The first three are those of the index, the moves and the
    /// players. Other programs use some of the later ones too.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            DatabaseFormat::ChessBase => &["cbh", "cbg", "cbp", "cba", "cbt", "cbc", "cbs", "cbj", "cbe"],
            DatabaseFormat::Scid4 => &["si4", "sg4", "sn4"],
            DatabaseFormat::Scid5 => &["si5", "sg5", "sn5"],
        }
    }

    /// Returns the extensions of the files without which a database cannot be read.
    pub fn required(self) -> &'static [&'static str] {
        if self == DatabaseFormat::ChessBase { &self.extensions()[..7] } else { self.extensions() }
    }

    pub fn program(self) -> &'static str {
        if self == DatabaseFormat::ChessBase { "ChessBase" } else { "Scid" }
    }
}

pub fn lower_extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_ascii_lowercase())
}

/// The files of one database, of which some may be missing.
#[derive(Clone, Debug)]
pub struct DatabaseFiles {
    pub format: DatabaseFormat,
    /// The file that exists for each of the format's extensions.
    files: Vec<Option<PathBuf>>,
}

impl DatabaseFiles {
    /// Returns the database that a file belongs to, or `None` if it belongs to none. A link to one file is enough.
    pub fn of(path: &Path) -> Option<DatabaseFiles> {
        let beside = DatabaseFiles::beside(path);
        if beside.as_ref().is_some_and(|files| !files.missing().is_empty()) && path.is_symlink() {
            return DatabaseFiles::beside(&path.canonicalize().ok()?).or(beside);
        }
        beside
    }

    fn beside(path: &Path) -> Option<DatabaseFiles> {
        let format = DatabaseFormat::of(path).filter(|_| path.is_file())?;
        let (mut listing, mut files) = (None, Vec::new());
        for (place, extension) in format.extensions().iter().enumerate() {
            let wanted = path.with_extension(extension);
            let usual = [wanted.clone(), path.with_extension(extension.to_ascii_uppercase())];
            let in_other_case = || {
                let name = wanted.file_name()?.to_string_lossy().to_lowercase();
                let names = listing.get_or_insert_with(|| names_beside(path));
                names
                    .iter()
                    .find(|found| found.to_string_lossy().to_lowercase() == name)
                    .map(|found| path.with_file_name(found))
            };
            files.push(usual.into_iter().find(|file| file.is_file()).or_else(in_other_case));
            if place == 2 && files.iter().all(Option::is_none) {
                return None;
            }
        }
        Some(DatabaseFiles { format, files })
    }

    /// Returns the file with one of the format's extensions, if it exists.
    pub fn file(&self, extension: &str) -> Option<&Path> {
        self.files[self.format.extensions().iter().position(|known| *known == extension)?].as_deref()
    }

    /// Returns the extensions of the files that are needed and do not exist.
    pub fn missing(&self) -> Vec<&'static str> {
        self.format.required().iter().copied().filter(|extension| self.file(extension).is_none()).collect()
    }

    /// Returns the files that are read, in the order of the format's extensions.
    pub fn all(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().flatten().map(PathBuf::as_path)
    }

    /// Returns the file that stands for the database, which is its index unless that is missing.
    pub fn main(&self) -> &Path {
        self.all().next().unwrap_or(Path::new(""))
    }
}

fn names_beside(path: &Path) -> Vec<OsString> {
    let entries = std::path::absolute(path).ok().and_then(|path| std::fs::read_dir(path.parent()?).ok());
    let mut names: Vec<OsString> =
        entries.into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
    names.sort();
    names
}
