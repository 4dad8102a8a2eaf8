//! This module builds Arrow string columns without allocating a string for each row.
//!
//! [`Texts`] serves columns with few distinct values, and formats each value once. [`MoveTexts`] serves columns of
//! moves, whose text is short enough to copy at a fixed length.

use std::hash::Hash;
use std::sync::Arc;

use arrow::array::{ArrayRef, NullBufferBuilder, StringArray, StringBuilder};
use arrow::buffer::OffsetBuffer;
use foldhash::HashMap;
use plyscan_engine::chess::MoveText;

use crate::Result;

/// A cache of the text of each key that has occurred.
#[derive(Default)]
pub struct Texts<K = u64>(HashMap<K, String>);

impl<K: Copy + Eq + Hash> Texts<K> {
    /// Builds a string column from keys, where `None` is NULL. `text` is called once for each key that is not yet
    /// cached.
    #[inline(always)]
    pub fn array(&mut self, keys: impl Iterator<Item = Option<K>>, text: impl Fn(K) -> String) -> ArrayRef {
        let (rows, mut keys) = (keys.size_hint().0, keys.peekable());
        let mut builder = StringBuilder::with_capacity(rows, 8 * rows);
        while let Some(key) = keys.next() {
            let value = key.map(|key| self.0.entry(key).or_insert_with(|| text(key)).as_str());
            builder.append_option(value);
            while keys.next_if_eq(&key).is_some() {
                builder.append_option(value);
            }
        }
        Arc::new(builder.finish())
    }
}

/// A builder of a column of moves as text.
pub struct MoveTexts {
    letters: Vec<u8>,
    ends: Vec<i32>,
    nulls: NullBufferBuilder,
}

impl MoveTexts {
    pub fn with_capacity(rows: usize) -> MoveTexts {
        let mut ends = Vec::with_capacity(rows + 1);
        ends.push(0);
        MoveTexts { letters: Vec::with_capacity(8 * rows), ends, nulls: NullBufferBuilder::new(rows) }
    }

    #[inline(always)]
    pub fn push(&mut self, text: Option<MoveText>) {
        let Some(text) = text else { return self.push_null() };
        let ((letters, len), start) = (text.letters(), self.letters.len());
        // A copy of a fixed length is a single store.
        self.letters.extend_from_slice(&letters);
        self.letters.truncate(start + len);
        self.ends.push(self.letters.len() as i32);
    }

    fn push_null(&mut self) {
        self.mark_valid();
        self.nulls.append_null();
        self.ends.push(self.letters.len() as i32);
    }

    /// Marks the rows since the last null as valid. `push` leaves the validity bitmap alone, to save time.
    fn mark_valid(&mut self) {
        self.nulls.append_n_non_nulls(self.ends.len() - 1 - self.nulls.len());
    }

    pub fn finish(mut self) -> Result<ArrayRef> {
        self.mark_valid();
        let offsets = OffsetBuffer::new(self.ends.into());
        Ok(Arc::new(StringArray::try_new(offsets, self.letters.into(), self.nulls.finish())?))
    }
}
