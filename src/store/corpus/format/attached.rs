//! This module defines how an engine's analysis and the user's columns are stored.
//!
//! Each is an attachment of a segment, which holds chunks as a sidecar does. A game has at most one value in it. The names
//! and the encodings are part of the stored format.

use plyscan_engine::chess::{Analysis, ColumnName, ColumnValues, Eval, Game, MoveWord};
use plyscan_engine::real::Real;

use super::chunks::{EncodedChunk, encode_values};
use super::codec::{Coded, put, put_difference, take, take_difference};
use crate::Result;

/// The name of the attachment that holds the analysis.
pub const ANALYSIS: &str = "analysis";
/// The start of the name of each attachment that holds a column.
const COLUMN_PREFIX: &str = "column ";
/// The names of the two parts of these attachments.
pub const VALUES: &str = "values";
pub const VALUES_INDEX: &str = "values.index";

pub fn column_attachment(name: ColumnName) -> String {
    format!("{COLUMN_PREFIX}{name}")
}

/// Returns whether a [`Game`] that is read whole carries what an attachment says about it.
pub fn is_carried_by_games(attachment: &str) -> bool {
    attachment == ANALYSIS || attachment.starts_with(COLUMN_PREFIX)
}

/// Takes what is attached to these games out of them, and returns the chunks of each attachment with its name.
pub fn take_and_encode(games: &mut [Game]) -> Result<Vec<(String, Vec<EncodedChunk>)>> {
    let taken: Vec<_> =
        (0u32..).zip(games).filter_map(|(index, game)| Some((index, game.attached.take()?))).collect();
    let analyses = taken.iter().map(|(index, attached)| (*index, attached.analysis.as_slice()));
    let mut encoded = vec![(ANALYSIS.to_owned(), encode_values(analyses)?)];
    let mut columns: Vec<(ColumnName, u32, &ColumnValues)> = Vec::new();
    for (index, attached) in &taken {
        columns.extend(attached.columns.iter().map(|(name, values)| (*name, *index, values)));
    }
    columns.sort_by_key(|&(name, ..)| name);
    for column in columns.chunk_by(|a, b| a.0 == b.0) {
        let values = column.iter().map(|&(_, index, values)| (index, std::slice::from_ref(values)));
        encoded.push((column_attachment(column[0].0), encode_values(values)?));
    }
    encoded.retain(|(_, chunks)| !chunks.is_empty());
    Ok(encoded)
}

/// An analysis is stored as the length and the text of the engine's name, its nodes, whether it replaces the game's own
/// evaluations, the number of positions, their evaluations, and their best moves.
impl Coded for Analysis {
    fn fit(values: &[Analysis], half_moves: usize) -> bool {
        matches!(values, [analysis] if analysis.evals.len() == half_moves + 1)
    }

    fn encode(values: &[Analysis], out: &mut Vec<u8>) {
        for Analysis { engine, nodes, replaces_own, evals, best_moves } in values {
            put(engine.len() as u64, out);
            out.extend_from_slice(engine.as_bytes());
            for number in [*nodes, (*replaces_own).into(), evals.len() as u64] {
                put(number, out);
            }
            Eval::encode(evals, out);
            out.extend(best_moves.iter().flat_map(|word| word.0.to_le_bytes()));
        }
    }

    fn decode(bytes: &mut &[u8], count: usize, out: &mut Vec<Analysis>) -> Option<()> {
        for _ in 0..count {
            let name_len = take(bytes)? as usize;
            let engine = str::from_utf8(bytes.split_off(..name_len)?).ok()?.to_owned();
            let (nodes, replaces_own, positions) = (take(bytes)?, take(bytes)? != 0, take(bytes)? as usize);
            let mut evals = Vec::with_capacity(positions.min(bytes.len()));
            Eval::decode(bytes, positions, &mut evals)?;
            let (words, _) = bytes.split_off(..2 * positions)?.as_chunks::<2>();
            let best_moves = words.iter().map(|&word| MoveWord(u16::from_le_bytes(word))).collect();
            out.push(Analysis { engine, nodes, replaces_own, evals, best_moves });
        }
        Some(())
    }
}

const AS_DIFFERENCES: u64 = 0;
const AS_FLOATS: u64 = 1;

/// A column's values are stored as their number and their form. Whole numbers then follow as differences, and any others
/// as 64-bit floats.
impl Coded for ColumnValues {
    fn fit(values: &[ColumnValues], half_moves: usize) -> bool {
        matches!(values, [ColumnValues(values)] if values.len() == half_moves + 1)
    }

    fn encode(games: &[ColumnValues], out: &mut Vec<u8>) {
        for ColumnValues(values) in games {
            put(values.len() as u64, out);
            if values.iter().all(|&value| value == Real::UNKNOWN || value.whole().is_some()) {
                put(AS_DIFFERENCES, out);
                let mut last = 0;
                values.iter().for_each(|value| put_difference(value.whole(), &mut last, out));
            } else {
                put(AS_FLOATS, out);
                out.extend(values.iter().flat_map(|value| value.float().to_le_bytes()));
            }
        }
    }

    fn decode(bytes: &mut &[u8], count: usize, out: &mut Vec<ColumnValues>) -> Option<()> {
        for _ in 0..count {
            let (positions, form) = (take(bytes)? as usize, take(bytes)?);
            let mut values = Vec::with_capacity(positions.min(bytes.len()));
            match form {
                AS_DIFFERENCES => {
                    let mut last = 0;
                    for _ in 0..positions {
                        let whole = take_difference(bytes, &mut last)?;
                        values.push(whole.map_or(Real::UNKNOWN, |whole| Real::from_float(whole as f64)));
                    }
                }
                AS_FLOATS => {
                    let (floats, _) = bytes.split_off(..positions.checked_mul(8)?)?.as_chunks::<8>();
                    values.extend(floats.iter().map(|&float| Real::from_float(f64::from_le_bytes(float))));
                }
                _ => return None,
            }
            out.push(ColumnValues(values));
        }
        Some(())
    }
}
