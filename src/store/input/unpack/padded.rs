//! Decodes concatenated compressed streams that may have zeros between and after them.
//!
//! The tar of macOS pads what it writes to standard output with zeros. `gzip` and `tar` pass over
//! them, but the decoders for several streams take them for a damaged stream.

use std::io::{self, BufRead, Read};

/// Decodes one stream after another with `D`, which reads no further than the end of its stream.
pub struct PaddedStreams<R, D> {
    /// The decoder of the current stream, or `None` after the last stream.
    decoder: Option<D>,
    begin: Box<dyn Fn(R) -> io::Result<D>>,
    into_input: fn(D) -> R,
}

impl<R: BufRead, D: Read> PaddedStreams<R, D> {
    pub fn new(
        input: R,
        begin: impl Fn(R) -> io::Result<D> + 'static,
        into_input: fn(D) -> R,
    ) -> io::Result<PaddedStreams<R, D>> {
        Ok(PaddedStreams { decoder: Some(begin(input)?), begin: Box::new(begin), into_input })
    }
}

impl<R: BufRead, D: Read> Read for PaddedStreams<R, D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let len = decoder.read(buffer)?;
            if len > 0 || buffer.is_empty() {
                return Ok(len);
            }
            if let Some(mut input) = self.decoder.take().map(self.into_input)
                && skip_zeros(&mut input)?
            {
                self.decoder = Some((self.begin)(input)?);
            }
        }
        Ok(0)
    }
}

/// Passes over zeros, and says whether anything follows them.
pub fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = input.fill_buf()?;
        let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
        if zeros == 0 {
            return Ok(!bytes.is_empty());
        }
        input.consume(zeros);
    }
}
