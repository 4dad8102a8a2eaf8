//! This module reads times of day and FIDE ids, two kinds of tag value that are needed too often to be decoded from the
//! games Parquet file.
//!
//! Since version 3, a segment stores each in a part of its own, if any of its games has one. For an
//! older segment they are read from the tags, which gives the same values more slowly.

use std::sync::OnceLock;

use arrow::array::AsArray;
use plyscan_engine::chess::{Date, FideId, HeaderField, PlayOrder, Round, TimeOfDay};
use shakmaty::ByColor;

use crate::Result;
use crate::columns::GameColumn;
use crate::corpus::Morsel;
use crate::corpus::format::part::Part;
use crate::corpus::format::records::{self, FideIdRecord};

/// The first version whose segments have the parts `times` and `fide_ids`.
const FIRST_VERSION: u32 = 3;

pub type GameFideIds = ByColor<Option<FideId>>;

impl Morsel {
    /// Returns the keys that sort these games in the order in which they were played. The indices must be ascending.
    pub fn play_orders(&self, indices: &[usize]) -> Result<Vec<PlayOrder>> {
        let (dates, times) = (self.values(HeaderField::Date)?, self.times_of_day(indices)?);
        let mut orders = Vec::with_capacity(indices.len());
        if indices.is_empty() {
            return Ok(orders);
        }
        for portion in self.portions(&[GameColumn::ROUND], indices)? {
            let rounds = self.array(GameColumn::ROUND, &indices[portion.clone()])?;
            for (row, round) in portion.zip(rounds.as_string::<i32>()) {
                orders.push(PlayOrder {
                    date: Date(dates(indices[row]).unwrap_or(0) as u32),
                    time: times[row],
                    round: round.map(Round::read).unwrap_or_default(),
                    id: self.id(indices[row]),
                });
            }
        }
        Ok(orders)
    }

    /// Returns the time of day of each of these games. The indices must be ascending.
    pub(crate) fn times_of_day(&self, indices: &[usize]) -> Result<Vec<TimeOfDay>> {
        let segment = self.segment();
        let part = segment.part(Part::Times);
        if part.size() > 0 {
            let times: &[TimeOfDay] = part.values(self.range().start * size_of::<TimeOfDay>(), self.len())?;
            return Ok(indices.iter().map(|&index| times[index]).collect());
        }
        if segment.entry().version >= FIRST_VERSION
            || indices.is_empty()
            || !segment.may_have_any_tag(&TimeOfDay::TAGS)?
        {
            return Ok(vec![TimeOfDay::default(); indices.len()]);
        }
        let mut times = Vec::with_capacity(indices.len());
        self.for_each_tags(indices, |_, tags| times.push(TimeOfDay::from_tags(tags)))?;
        Ok(times)
    }

    /// Returns the FIDE ids of each game by its index, or `None` if no game of the morsel has any.
    pub fn fide_ids(&self) -> Result<Option<Vec<GameFideIds>>> {
        let segment = self.segment();
        let all_records = if segment.entry().version >= FIRST_VERSION {
            segment.part(Part::FideIds).all()?
        } else if segment.may_have_any_tag(&FideId::TAGS)? {
            self.fide_ids_from_tags(&segment.fide_ids_by_morsel[self.index_in_segment()])?
        } else {
            &[]
        };
        let mut ids = None;
        for (index, record) in records::within(all_records, self.range(), |record: &FideIdRecord| record.game)
        {
            ids.get_or_insert_with(|| vec![GameFideIds::default(); self.len()])[index] = record.ids();
        }
        Ok(ids)
    }

    fn fide_ids_from_tags<'a>(&self, cache: &'a OnceLock<Vec<FideIdRecord>>) -> Result<&'a [FideIdRecord]> {
        if cache.get().is_none() {
            let mut found = Vec::new();
            self.for_each_tags(&(0..self.len()).collect::<Vec<_>>(), |index, tags| {
                found.extend(FideIdRecord::from_tags((self.range().start + index) as u32, tags));
            })?;
            let _ = cache.set(found);
        }
        Ok(cache.get().map_or(&[], Vec::as_slice))
    }
}
