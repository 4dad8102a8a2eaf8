//! This module visits the members of tar and 7z archives in the order in which they are stored.
//!
//! An archive states the sizes of its own headers, index and decoder window. Each of them has a limit here, so that a
//! small file cannot claim any amount of memory.

use std::cell::Cell;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use sevenz_rust2::{Archive, ArchiveReader, EntryDecision, Password};

use super::format::{self, Container};
use super::readers::{Peeked, skip_zeros};
use super::window::DecoderWindow;
use crate::input::error::{cut_off, damaged, past_limit};

/// The most bytes that a tar archive may have between two members: long names, attributes and padding.
const TAR_HEADER_BYTES: usize = 4 << 20;
/// The most memory, in KiB, that the index of a 7z archive may take.
const INDEX_KIB: usize = 128 << 10;

/// A file in an archive.
pub struct Member<'a> {
    pub path: &'a str,
    /// Whether the archive is known to have no other file.
    pub is_alone: bool,
    /// The unpacked bytes. An error here matters only if the visitor wants this member.
    pub content: io::Result<&'a mut dyn Read>,
}

pub type MemberVisitor<'a> = &'a mut dyn FnMut(Member<'_>) -> io::Result<()>;

/// Calls `visit` for each file in a tar archive, or in several that were joined end to end.
pub fn tar(input: impl Read, visit: MemberVisitor<'_>) -> io::Result<()> {
    let mut input = BufReader::new(input);
    one_tar(&mut input, visit)?;
    while skip_zeros(&mut input)? {
        let mut next = Peeked::new(&mut input, format::MAGIC_BYTES);
        if !matches!(Container::from_magic(next.head()), Some(Container::Tar)) {
            // A compressed archive has its checksum at the very end.
            return io::copy(&mut next, &mut io::sink()).map(drop);
        }
        one_tar(next, visit)?;
    }
    Ok(())
}

fn one_tar(input: impl Read, visit: MemberVisitor<'_>) -> io::Result<()> {
    let allowance = Cell::new(None);
    let mut archive = tar::Archive::new(TarInput { input, allowance: &allowance });
    let mut entries = archive.entries()?;
    loop {
        allowance.set(Some(TAR_HEADER_BYTES));
        let Some(mut entry) = entries.next().transpose().map_err(damaged)? else { return Ok(()) };
        allowance.set(None);
        let kind = entry.header().entry_type();
        if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            visit(Member { path: path.trim_start_matches("./"), is_alone: false, content: Ok(&mut entry) })?;
        }
        // What the visitor has left would count as part of the next header.
        io::copy(&mut entry, &mut io::sink()).map_err(damaged)?;
    }
}

/// The input of the `tar` crate, with a limit on headers. The crate would read a member's name or attributes whole,
/// whatever their size.
struct TarInput<'a, R> {
    input: R,
    /// The bytes that the current header may still take, or `None` while a member's content is read.
    allowance: &'a Cell<Option<usize>>,
}

impl<R: Read> Read for TarInput<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(buffer)?;
        // A tar archive marks its own end, so its reader reaches the end of the input only if the archive is cut off.
        if len == 0 && !buffer.is_empty() {
            return Err(cut_off("the tar archive lacks its end"));
        }
        if let Some(allowance) = self.allowance.get() {
            let too_long = || {
                let limit = TAR_HEADER_BYTES >> 20;
                past_limit(format!("a member's name or attributes are longer than the limit of {limit} MiB"))
            };
            self.allowance.set(Some(allowance.checked_sub(len).ok_or_else(too_long)?));
        }
        Ok(len)
    }
}

/// Checks a 7z archive against the limits for its index and its window. Returns the limit for decoders inside it.
pub fn check_seven_zip(mut file: impl Read + Seek, window: DecoderWindow) -> io::Result<DecoderWindow> {
    let index = match Archive::read_with_memory_limit(&mut file, &Password::empty(), INDEX_KIB) {
        Err(sevenz_rust2::Error::MaxMemLimited { .. }) => {
            return Err(past_limit(format!(
                "the index of the 7z archive needs more than the limit of {} MiB; unpack it first",
                INDEX_KIB >> 10
            )));
        }
        index => index.map_err(unreadable)?,
    };
    let packed_bytes = file.seek(SeekFrom::End(0))?;
    file.rewind()?;
    window.check_seven_zip(&index, packed_bytes)
}

fn unreadable(error: sevenz_rust2::Error) -> io::Error {
    match error {
        sevenz_rust2::Error::UnsupportedCompressionMethod(method) if method.contains("AES") => {
            io::Error::other("the 7z archive has a password; unpack it first")
        }
        error => io::Error::other(format!(
            "the 7z archive is damaged, truncated or of an unsupported kind ({error}); nothing can be salvaged of it"
        )),
    }
}

/// Calls `visit` for each file in a 7z archive, and stops at its first error. The archive must have passed
/// [`check_seven_zip`], because this reader has only one limit for the index and for the window.
pub fn seven_zip(file: impl Read + Seek, window: DecoderWindow, visit: MemberVisitor<'_>) -> io::Result<()> {
    let mut archive =
        ArchiveReader::new_with_memory_limit(file, Password::empty(), window.decoder_kibibytes() as usize)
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
