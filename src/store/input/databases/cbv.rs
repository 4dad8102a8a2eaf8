//! This module visits the members of a `.cbv`, the archive in which ChessBase packs a database.
//!
//! A table of the members is followed by their contents, each a run of blocks. The `cbvault` crates unpack a block. Their own
//! reader of archives is not used, as it holds a whole member in memory, checks no checksum, and refuses a name with an accent.

use std::io::{self, BufReader, Read};

use cbvault_format::archive::{BLOCK_HEAD, ENTRY_SIZE, Mode, huffman, lz};
use plyscan_engine::encoding::decode;

use crate::input::error::{cut_off, damaged};
use crate::input::unpack::archives::{Member, MemberVisitor};

const HEADER_BYTES: usize = 8;
/// An entry of the table begins with the member's name. These are the offsets of its three u64 fields.
const NAME_BYTES: usize = 128;
const OFFSET_AT: usize = 149;
const PACKED_AT: usize = 157;
const SIZE_AT: usize = 165;
/// A block may repeat bytes from this far back.
const WINDOW: usize = 8 << 10;

/// Calls `visit` for each member, in the order in which they are stored.
pub fn members(input: impl Read, visit: MemberVisitor<'_>) -> io::Result<()> {
    let (mut input, mut header) = (BufReader::new(input), [0; HEADER_BYTES]);
    input.read_exact(&mut header)?;
    let mut table = vec![[0; ENTRY_SIZE as usize]; u16::from_le_bytes([header[2], header[3]]).into()];
    input
        .read_exact(table.as_flattened_mut())
        .map_err(|_| cut_off("the archive ends in its list of files"))?;
    let mut position = (HEADER_BYTES + table.as_flattened().len()) as u64;
    for entry in &table {
        let field = |at: usize| entry[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
        let name = decode(entry[..NAME_BYTES].split(|&byte| byte == 0).next().unwrap_or_default())
            .replace('\\', "/");
        let gap = field(OFFSET_AT).checked_sub(position).ok_or_else(|| fault("its files overlap"))?;
        io::copy(&mut input.by_ref().take(gap), &mut io::sink())?;
        let packed = input.by_ref().take(field(PACKED_AT));
        let mut content = Blocks { packed, remaining: field(SIZE_AT), unpacked: Vec::new(), read: 0 };
        visit(Member { path: &name, is_alone: false, content: Ok(&mut content) })?;
        io::copy(&mut content.packed, &mut io::sink())?;
        position = field(OFFSET_AT).saturating_add(field(PACKED_AT));
    }
    Ok(())
}

fn fault(reason: &str) -> io::Error {
    damaged(io::Error::other(reason))
}

/// The content of one member.
struct Blocks<R> {
    packed: io::Take<R>,
    /// The number of bytes that later blocks must still give.
    remaining: u64,
    /// The last block, after the end of what came before it. The first `read` bytes have been passed on.
    unpacked: Vec<u8>,
    read: usize,
}

impl<R: Read> Blocks<R> {
    /// A block has its length, a checksum, a byte that says how it is packed, and then its data.
    fn unpack_next(&mut self) -> io::Result<()> {
        let (mut head, ended) = ([0; BLOCK_HEAD], |_| cut_off("a file of the archive lacks its end"));
        self.packed.read_exact(&mut head).map_err(ended)?;
        let mut block = vec![0; u16::from_le_bytes([head[0], head[1]]).into()];
        self.packed.read_exact(&mut block).map_err(ended)?;
        let sum =
            block.as_chunks().0.iter().fold(0, |sum: u16, &word| sum.wrapping_add(u16::from_le_bytes(word)));
        if sum != u16::from_le_bytes([head[2], head[3]]) {
            return Err(fault("a block does not fit its checksum"));
        }
        self.unpacked.drain(..self.unpacked.len().saturating_sub(WINDOW));
        self.read = self.unpacked.len();
        let (out, mut between) = (&mut self.unpacked, Vec::new());
        let unhuff = |data, out: &mut Vec<u8>| huffman::decode("", data, out, &mut huffman::Table::new(), 0);
        let unpacked = match block.split_first() {
            Some((&Mode::STORED, data)) => {
                out.extend_from_slice(data);
                Ok(())
            }
            Some((&Mode::LZ, data)) => lz::decode("", data, out, 0),
            Some((&Mode::HUFFMAN, data)) => unhuff(data, out),
            Some((&Mode::HUFFMAN_LZ, data)) => {
                unhuff(data, &mut between).and_then(|()| lz::decode("", &between, out, 0))
            }
            _ => return Err(fault("a block is packed in an unknown way")),
        };
        unpacked.map_err(|_| fault("a block cannot be unpacked"))?;
        let added = (self.unpacked.len() - self.read) as u64;
        self.remaining =
            self.remaining.checked_sub(added).ok_or_else(|| fault("a file is longer than it claims"))?;
        Ok(())
    }
}

impl<R: Read> Read for Blocks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.read == self.unpacked.len() && self.remaining > 0 {
            self.unpack_next()?;
        }
        let len = (&self.unpacked[self.read..]).read(buffer)?;
        self.read += len;
        Ok(len)
    }
}
