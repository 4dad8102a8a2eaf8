//! Cuts a text that has a record on each line, such as JSON Lines or EPD, into records.
//!
//! Blank lines are skipped. A line that is too long or cut off becomes a reject, and no more of a line than the limit
//! of a game is held in memory.

use std::io::{self, BufRead, BufReader, Read};

use plyscan_engine::pgn::{Defect, blank_prefix, limits};

use super::error::is_cut_off;
use super::raw::{Push, RawKind, RawRecord};

pub fn read(input: impl Read, kind: RawKind, push: Push<'_>) -> io::Result<()> {
    let mut input = BufReader::with_capacity(1 << 16, input);
    for line in 1.. {
        let mut bytes = Vec::new();
        let read = input.by_ref().take(limits::GAME_BYTES as u64 + 1).read_until(b'\n', &mut bytes);
        let kind = match &read {
            Ok(0) => break,
            Ok(_) if bytes.len() > limits::GAME_BYTES && !bytes.ends_with(b"\n") => {
                input.skip_until(b'\n')?;
                RawKind::Refused(Defect::TooLarge)
            }
            Ok(_) => kind.clone(),
            Err(error) if is_cut_off(error) => RawKind::Refused(Defect::CutOff),
            Err(_) => return read.map(drop),
        };
        bytes.drain(..blank_prefix(&bytes));
        if !bytes.is_empty() {
            push(RawRecord { line, number: None, bytes, kind })?;
        }
        read?;
    }
    Ok(())
}
