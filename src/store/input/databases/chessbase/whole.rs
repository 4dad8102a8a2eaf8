//! This module checks that the files of names, and the `.cbj`, are whole. The crate would take a lost record for a blank one.
//!
//! Each has a header that counts its records. A copy that was interrupted is too short, or ends in zeros.

use std::io::{self, Read, Seek, SeekFrom};

use crate::database_files::DatabaseFiles;
use crate::input::databases::records::{next_record, open};
use crate::input::error::cut_off;

/// The files of entities: players, tournaments, annotators, sources and teams.
const OF_ENTITIES: [&str; 5] = ["cbp", "cbt", "cbc", "cbs", "cbe"];
/// An entity begins with its two children in a search tree, which differ or are both -1, and with a byte of balance.
const NODE_BYTES: u64 = 9;

pub fn check(files: &DatabaseFiles) -> io::Result<()> {
    for extension in
        OF_ENTITIES.into_iter().chain(["cbj"]).filter(|extension| files.file(extension).is_some())
    {
        let lacks_end = || cut_off(format!("its .{extension} lacks its end"));
        let mut file = open(files, extension)?;
        let header = next_record::<28>(&mut file, extension)?.ok_or_else(lacks_end)?;
        let field = |index: usize| u64::from(u32::from_le_bytes(header.as_chunks::<4>().0[index]));
        let (header_bytes, record_bytes, records) = match extension {
            "cbj" => (32, field(1), field(2)),
            _ => (28 + field(6), NODE_BYTES + field(3), field(0)),
        };
        let Some(last) = records.checked_sub(1) else { continue };
        let start = last.saturating_mul(record_bytes).saturating_add(header_bytes);
        if start.saturating_add(record_bytes) > file.metadata()?.len() {
            return Err(lacks_end());
        }
        let mut record = Vec::new();
        file.seek(SeekFrom::Start(start))?;
        file.take(record_bytes.min(1024)).read_to_end(&mut record)?;
        if record.iter().all(|&byte| byte == 0) {
            return Err(lacks_end());
        }
    }
    Ok(())
}
