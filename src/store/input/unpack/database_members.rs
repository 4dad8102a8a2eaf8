//! This module copies the files of the databases in an archive to a temporary folder, as a database can be read only with all
//! its files at hand.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use tempfile::TempDir;

use crate::database_files::{DatabaseFiles, DatabaseFormat, lower_extension};
use crate::input::error::Decoding;

pub struct DatabaseMembers {
    /// The folder in which the temporary one is made.
    scratch: PathBuf,
    folder: Option<TempDir>,
    /// Each database, by its format and its path in lower case without the extension.
    databases: IndexMap<(DatabaseFormat, PathBuf), CopiedDatabase>,
}

#[derive(Default)]
pub struct CopiedDatabase {
    /// The paths of its files in the archive.
    pub members: Vec<String>,
    /// The copy of any one of them.
    copy: Option<PathBuf>,
}

impl DatabaseMembers {
    pub fn new(scratch: &Path) -> DatabaseMembers {
        DatabaseMembers { scratch: scratch.to_owned(), folder: None, databases: IndexMap::new() }
    }

    /// Notes a member of this format, and copies it if it is one that is read.
    pub fn add(
        &mut self,
        format: DatabaseFormat,
        member: &str,
        content: io::Result<&mut dyn Read>,
    ) -> io::Result<()> {
        let entry = self.databases.entry((format, Path::new(&member.to_lowercase()).with_extension("")));
        let (number, database) = (entry.index(), entry.or_default());
        database.members.push(member.to_owned());
        let extension = lower_extension(Path::new(member)).unwrap_or_default();
        if !format.extensions().contains(&&*extension) {
            return Ok(());
        }
        let folder = match &self.folder {
            Some(folder) => folder,
            None => self.folder.insert(tempfile::tempdir_in(&self.scratch)?),
        };
        let copy = database.copy.insert(folder.path().join(format!("{number}.{extension}")));
        let mut file = File::create_new(copy).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => {
                io::Error::other("the archive has this file twice; unpack it first")
            }
            _ => error,
        })?;
        io::copy(&mut Decoding(content?), &mut file).map(drop)
    }

    pub fn databases(&self) -> impl Iterator<Item = &CopiedDatabase> {
        self.databases.values()
    }
}

impl CopiedDatabase {
    /// Returns the member that stands for the database, and the copies. Returns `None` if the members only have the
    /// extensions of one.
    pub fn open(&self) -> Option<(&str, DatabaseFiles)> {
        let files = DatabaseFiles::of(self.copy.as_ref()?)?;
        let is_main = |member: &&String| lower_extension(Path::new(member)) == lower_extension(files.main());
        Some((self.members.iter().find(is_main)?, files))
    }
}
