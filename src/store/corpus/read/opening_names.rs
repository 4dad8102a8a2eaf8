//! Computes the column `opening_name`. It is derived from the moves when it is read, so corpora of every version have
//! it.

use std::borrow::Cow;

use plyscan_engine::chess::Sidecars;

use crate::Result;
use crate::corpus::Morsel;
use crate::openings::Openings;

impl Morsel {
    /// Returns what [`opening_name`](crate::openings::opening_name) gives for these games, but reads
    /// the tags of only the games that have no named position. The indices must be ascending.
    pub fn opening_names(&self, indices: &[usize]) -> Result<Vec<Option<Cow<'static, str>>>> {
        let (scores, openings) = (self.scores(Sidecars::NONE)?, Openings::built_in());
        let (mut names, mut unnamed) = (Vec::with_capacity(indices.len()), Vec::new());
        for &index in indices {
            let score = scores.get(index)?;
            let opening = openings.of_line(score.start, score.words);
            if opening.is_none() {
                unnamed.push(index);
            }
            names.push(opening.map(|opening| Cow::Borrowed(opening.name.as_str())));
        }
        if !unnamed.is_empty() {
            self.for_each_tags(&unnamed, |index, tags| {
                names[indices.partition_point(|&earlier| earlier < index)] =
                    tags.opening_with_variation().map(Cow::Owned);
            })?;
        }
        Ok(names)
    }
}
