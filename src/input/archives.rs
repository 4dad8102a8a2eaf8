//! The members of tar and 7z archives, in their order.

use std::io::{self, Read, Seek};

use sevenz_rust2::{ArchiveReader, EntryDecision, Password};

use super::trouble::{cut_off, damaged};

/// A decoder may keep 2 GiB of what it has unpacked, as that of `zstd --long=31` does.
pub const WINDOW_BITS: u32 = if usize::BITS < 64 { 30 } else { 31 };
pub const WINDOW_KIB: u32 = 1 << (WINDOW_BITS - 10);

/// A file in an archive.
pub struct Member<'a> {
    pub path: &'a str,
    /// Whether the archive is known to have no other.
    pub is_alone: bool,
    /// The error matters only if the member is wanted.
    pub content: io::Result<&'a mut dyn Read>,
}

pub type MemberVisitor<'a> = &'a mut dyn FnMut(Member<'_>) -> io::Result<()>;

pub fn tar(input: impl Read, visit: MemberVisitor<'_>) -> io::Result<()> {
    let mut archive = tar::Archive::new(Endless(input));
    for entry in archive.entries()? {
        let mut entry = entry.map_err(damaged)?;
        if entry.header().entry_type().is_file() {
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            visit(Member { path: path.trim_start_matches("./"), is_alone: false, content: Ok(&mut entry) })?;
        }
    }
    // A compressed archive has its checksum at the very end.
    io::copy(&mut archive.into_inner().0, &mut io::sink()).map(drop)
}

/// A tar archive marks its own end, so its reader meets that of the input only where it is cut off.
struct Endless<R>(R);

impl<R: Read> Read for Endless<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() => Err(cut_off("the tar archive lacks its end")),
            len => Ok(len),
        }
    }
}

pub fn seven_zip(file: impl Read + Seek, visit: MemberVisitor<'_>) -> io::Result<()> {
    let unreadable = |error| match error {
        sevenz_rust2::Error::UnsupportedCompressionMethod(method) if method.contains("AES") => {
            io::Error::other("the 7z archive has a password; unpack it first")
        }
        error => io::Error::other(format!(
            "the 7z archive is damaged, truncated or of an unsupported kind ({error}); nothing can be salvaged of it"
        )),
    };
    let mut archive = ArchiveReader::new_with_memory_limit(file, Password::empty(), WINDOW_KIB as usize)
        .map_err(unreadable)?;
    // More threads would each hold a whole block.
    archive.set_thread_count(1);
    let is_alone = archive.archive().files.iter().filter(|entry| !entry.is_directory()).count() == 1;
    let mut failure = None;
    let listed = archive.for_each_entries_with_decision(|entry, content| {
        if !entry.is_directory() {
            failure = visit(Member { path: entry.name(), is_alone, content: Ok(content) }).err();
        }
        Ok(if failure.is_some() { EntryDecision::Stop } else { EntryDecision::Continue })
    });
    failure.map_or(listed.map_err(unreadable), Err)
}
