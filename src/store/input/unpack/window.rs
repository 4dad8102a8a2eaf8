//! This module limits the window of a zstd, xz or 7z decoder, which is the part of its output that it keeps in memory.
//!
//! A file states the window that it needs. The decoders take that memory only as their output fills it, so a small
//! file takes little. PPMd, a method of 7z, is the exception: it takes the memory for its model at once.

use std::io::{self, Read};

use sevenz_rust2::{Archive, Coder, EncoderMethod};

use crate::input::error::past_limit;

/// The memory that an LZMA decoder may need beside its window, in KiB. The crates count it against their limits.
const DECODER_KIB: u32 = 8 << 10;
/// The size of the PPMd model that any archive may ask for. It is what the highest level of 7-Zip uses.
const MODEL_BYTES: u64 = 256 << 20;
/// A larger PPMd model may have this many times the size of its archive. 7-Zip itself keeps the model below 32 times
/// the unpacked size.
const MODEL_BYTES_PER_PACKED_BYTE: u64 = 1000;
/// The errors with which zstd and xz refuse a window. Neither crate has a type for them.
const REFUSALS: [&str; 2] =
    ["Frame requires too much memory for decoding", "needed memory too big for mem_limit_kb"];

/// The limit on a decoder's window. Of several decoders that run inside each other, only one gets the large window.
#[derive(Clone, Copy)]
pub enum DecoderWindow {
    /// A window of 2 GiB, which `zstd --long=31` needs.
    Large,
    /// A window of 256 MiB, for a decoder inside another that may have taken the large window.
    Small,
}

impl DecoderWindow {
    pub fn bits(self) -> u32 {
        match self {
            DecoderWindow::Large if usize::BITS < 64 => 30,
            DecoderWindow::Large => 31,
            DecoderWindow::Small => 28,
        }
    }

    fn bytes(self) -> u64 {
        1 << self.bits()
    }

    /// Returns the memory that an LZMA decoder with this window may take, in KiB.
    pub fn decoder_kibibytes(self) -> u32 {
        (1 << (self.bits() - 10)) + DECODER_KIB
    }

    /// Checks the windows of a 7z archive that is `packed_bytes` long. Returns the limit for decoders inside it.
    pub fn check_seven_zip(self, archive: &Archive, packed_bytes: u64) -> io::Result<DecoderWindow> {
        let model_limit = MODEL_BYTES.max(packed_bytes.saturating_mul(MODEL_BYTES_PER_PACKED_BYTE));
        let mut inner = self;
        for block in &archive.blocks {
            // The coders of a block all run at the same time.
            let windows: u64 = block.coders.iter().map(window_bytes).sum();
            let is_ppmd = |coder: &&Coder| coder.encoder_method_id() == EncoderMethod::ID_PPMD;
            let models: u64 = block.coders.iter().filter(is_ppmd).map(window_bytes).sum();
            if windows > self.bytes() {
                return Err(self.exceeded());
            }
            if models > model_limit {
                return Err(past_limit(format!(
                    "the 7z archive asks for a PPMd model of {} MiB, and the limit for an archive of its size is \
                     {} MiB; unpack it first",
                    models >> 20,
                    model_limit >> 20
                )));
            }
            if windows > DecoderWindow::Small.bytes() {
                inner = DecoderWindow::Small;
            }
        }
        Ok(inner)
    }

    fn exceeded(self) -> io::Error {
        let limit = match self {
            DecoderWindow::Large => format!("{} GiB", self.bytes() >> 30),
            DecoderWindow::Small => format!("{} MiB inside another compressed file", self.bytes() >> 20),
        };
        past_limit(format!(
            "the file was packed with a window (dictionary) larger than the limit of {limit}; unpack it first"
        ))
    }
}

/// Returns the size of the window or model that a coder of 7z states, or 0 if its method has none of any size.
fn window_bytes(coder: &Coder) -> u64 {
    match (coder.encoder_method_id(), coder.properties()) {
        (EncoderMethod::ID_LZMA | EncoderMethod::ID_PPMD, &[_, a, b, c, d, ..]) => {
            u32::from_le_bytes([a, b, c, d]).into()
        }
        // The codes of LZMA2 stand for 4 KiB, 6 KiB, 8 KiB, 12 KiB and so on.
        (EncoderMethod::ID_LZMA2, &[code @ 0..=40, ..]) => (2 + u64::from(code % 2)) << (code / 2 + 11),
        _ => 0,
    }
}

/// A decoder of zstd or xz, whose refusal of a window is reported with the limit.
pub struct WindowedDecoder<D> {
    pub decoder: D,
    pub window: DecoderWindow,
}

impl<D: Read> Read for WindowedDecoder<D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.decoder.read(buffer) {
            Err(error) if REFUSALS.contains(&error.to_string().as_str()) => Err(self.window.exceeded()),
            read => read,
        }
    }
}
