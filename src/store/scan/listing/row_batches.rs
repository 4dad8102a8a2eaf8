//! This module turns the rows of a search into Arrow batches, each of a bounded number of bytes.
//!
//! Rows in the order of the corpus are streamed a morsel at a time. Rows in any other order are first chosen and sorted
//! as [`Hit`]s, and their columns are then fetched from all over the corpus.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::{Array, RecordBatch};
use arrow::compute::interleave_record_batch;
use foldhash::HashSet;
use rayon::prelude::*;

use super::batch_sizer::BatchSizer;
use super::hit::Hit;
use super::row_selector::RowSelector;
use super::shortlist::Hits;
use super::{FoundRow, ListedColumn, MOST_ROWS};
use crate::columns::{Batches, batches_or_error};
use crate::corpus::{Morsel, NoSuchGame};
use crate::parallel::{each_or_error, map_in_order};
use crate::scan::{Scan, Selection};
use crate::{Result, memory};

/// The most bytes that a hash set takes for each hash, counting its old table while it grows.
const BYTES_OF_SEEN_HASH: usize = 32;

/// A search whose settings are final.
#[derive(Clone)]
pub struct RowBatches {
    pub scan: Scan,
    pub selector: Arc<RowSelector>,
    pub columns: Arc<[ListedColumn]>,
    /// The number of rows that are wanted. The batches may have more in all, so the caller must still cut them off.
    pub limit: usize,
    /// The memory limit in bytes, or `None` for the default limit.
    pub memory_limit: Option<usize>,
}

/// Rows of one morsel in the order of the corpus, with their hashes if they are to be distinct.
struct MorselRows {
    morsel: Morsel,
    rows: Vec<FoundRow>,
    hashes: Vec<u64>,
}

impl RowBatches {
    pub fn start(self) -> Batches {
        let options = &self.selector.options;
        if !options.order.is_by_id() || options.sample.is_some() {
            self.sorted(0)
        } else if options.distinct {
            self.streamed_distinct()
        } else if options.every_ply {
            let found = self.found_rows();
            self.streamed(found)
        } else {
            self.streamed_games()
        }
    }

    fn memory_limit(&self) -> usize {
        self.memory_limit.unwrap_or_else(memory::default_limit)
    }

    /// Gives a row for each game. A morsel nearly always makes one batch, which the thread that scanned it builds.
    fn streamed_games(self) -> Batches {
        let of_morsel = self.scan.clone().map(move |Selection { morsel, games, .. }| {
            let mut rows = self.selector.rows(&morsel, &games)?;
            rows.truncate(self.limit);
            let (portions, search) = (self.portions(&morsel, &rows)?, self.clone());
            let mut batches = portions.into_iter().map(move |rows| search.batch(&morsel, rows));
            Ok(batches.next().into_iter().chain(batches))
        });
        Box::new(of_morsel.flat_map(batches_or_error))
    }

    /// Streams the rows without their columns, in corpus order.
    fn found_rows(&self) -> impl Iterator<Item = Result<MorselRows>> + Send + use<> {
        let (splitter, selector) = (self.selector.clone(), self.selector.clone());
        let groups = self.scan.clone().map(move |Selection { morsel, games, .. }| {
            let groups = splitter.groups(&morsel, games)?;
            Ok(groups.into_iter().map(|games| (morsel.clone(), games)).collect())
        });
        map_in_order(groups.flat_map(each_or_error), 1, move |group| {
            let (morsel, games) = group?;
            let rows = selector.rows(&morsel, &games)?;
            let hashes =
                if selector.options.distinct { selector.hashes(&morsel, &rows)? } else { Vec::new() };
            Ok(MorselRows { morsel, rows, hashes })
        })
    }

    /// Builds the batches of `found` in parallel, and keeps their order.
    fn streamed(self, found: impl Iterator<Item = Result<MorselRows>> + Send + 'static) -> Batches {
        let search = self.clone();
        let portions = move |found: Result<MorselRows>| {
            let MorselRows { morsel, mut rows, .. } = found?;
            rows.truncate(search.limit);
            Ok(search.portions(&morsel, &rows)?.into_iter().map(|rows| (morsel.clone(), rows)).collect())
        };
        Box::new(map_in_order(found.map(portions).flat_map(each_or_error), 1, move |portion| {
            let (morsel, rows) = portion?;
            self.batch(&morsel, rows)
        }))
    }

    /// Streams rows for as long as the hashes of their positions fit in memory. After that, a sort that can spill finds
    /// all the rows anew, and those that have been listed are skipped.
    fn streamed_distinct(self) -> Batches {
        const NOT_STOPPED: usize = usize::MAX;
        let most_hashes = self.memory_limit() / BYTES_OF_SEEN_HASH;
        let stopped_after = Arc::new(AtomicUsize::new(NOT_STOPPED));
        let (mut seen, stop) = (HashSet::default(), stopped_after.clone());
        let unseen = self.found_rows().map_while(move |mut found| {
            if let Ok(MorselRows { rows, hashes, .. }) = &mut found {
                if seen.len() + rows.len() > most_hashes {
                    stop.store(seen.len(), Relaxed);
                    return None;
                }
                let mut hashes = hashes.iter();
                rows.retain(|_| hashes.next().is_some_and(|&hash| seen.insert(hash)));
            }
            Some(found)
        });
        let first = self.clone().streamed(unseen);
        let rest = std::iter::once_with(move || match stopped_after.load(Relaxed) {
            NOT_STOPPED => None,
            listed => Some(self.sorted(listed)),
        });
        Box::new(first.chain(rest.flatten().flatten()))
    }

    /// Sorts all the rows, and returns their batches without the first `skipped` rows.
    fn sorted(self, skipped: usize) -> Batches {
        let hits = self.selector.sorted_hits(&self.scan, self.limit, self.memory_limit());
        batches_or_error(hits.and_then(|mut hits| {
            hits.by_ref().take(skipped).try_for_each(|hit| hit.map(drop))?;
            let (mut waiting, mut sizer) = (Vec::new(), BatchSizer::new(MOST_ROWS));
            Ok(std::iter::from_fn(move || self.next_sorted(&mut hits, &mut waiting, &mut sizer).transpose()))
        }))
    }

    /// Builds the next batch of a sorted search, or returns `None` at its end. `waiting` holds the hits that have been
    /// taken from `hits` but are in no batch yet.
    fn next_sorted(
        &self,
        hits: &mut Hits,
        waiting: &mut Vec<Hit>,
        sizer: &mut BatchSizer,
    ) -> Result<Option<RecordBatch>> {
        for hit in hits.take(MOST_ROWS - waiting.len()) {
            waiting.push(Hit { key: Box::default(), ..hit? });
        }
        if waiting.is_empty() {
            return Ok(None);
        }
        let (count, batch) = sizer.read(waiting, |hits, most_bytes| self.scattered(hits, most_bytes))?;
        waiting.drain(..count);
        Ok(Some(batch))
    }

    /// Builds one batch from hits that lie anywhere in the corpus, and keeps their order. Returns it with its size in
    /// bytes, or `None` if that is more than `most_bytes`.
    fn scattered(&self, hits: &[Hit], most_bytes: usize) -> Result<Option<(RecordBatch, usize)>> {
        let mut by_id: Vec<usize> = (0..hits.len()).collect();
        by_id.sort_unstable_by_key(|&row| (hits[row].id, hits[row].line, hits[row].ply));
        let (mut morsels, mut rest) = (Vec::new(), &by_id[..]);
        while let Some(&row) = rest.first() {
            let morsel = self.scan.corpus().locate(hits[row].id)?.ok_or(NoSuchGame::Removed(hits[row].id))?;
            let found = |hit: &Hit| {
                Some(FoundRow {
                    index: morsel.index_of(hit.id)?,
                    line: hit.line,
                    ply: hit.ply.map(usize::from),
                    sort_value: self.selector.sort_value(hit),
                })
            };
            let rows: Vec<FoundRow> = rest.iter().map_while(|&row| found(&hits[row])).collect();
            rest = &rest[rows.len()..];
            morsels.push((morsel, rows));
        }

        let bytes = AtomicUsize::new(0);
        let parts_of_morsel = |(morsel, rows): (Morsel, Vec<FoundRow>)| {
            let mut parts = Vec::new();
            for rows in self.portions(&morsel, &rows)? {
                if bytes.load(Relaxed) > most_bytes {
                    break;
                }
                let part = self.batch(&morsel, rows)?;
                for column in part.columns() {
                    bytes.fetch_add(column.to_data().get_slice_memory_size()?, Relaxed);
                }
                parts.push(part);
            }
            Ok(parts)
        };
        let parts = morsels.into_par_iter().map(parts_of_morsel).collect::<Result<Vec<_>>>()?;
        let (parts, bytes): (Vec<&RecordBatch>, _) = (parts.iter().flatten().collect(), bytes.into_inner());
        if bytes > most_bytes {
            return Ok(None);
        }

        // For each hit, this gets the part that has its row, and the index of the row in that part.
        let mut sources = vec![(0, 0); hits.len()];
        let rows_of_parts = parts
            .iter()
            .enumerate()
            .flat_map(|(index, part)| (0..part.num_rows()).map(move |row| (index, row)));
        for (&hit, source) in by_id.iter().zip(rows_of_parts) {
            sources[hit] = source;
        }
        Ok(Some((interleave_record_batch(&parts, &sources)?, bytes)))
    }

    fn portions(&self, morsel: &Morsel, rows: &[FoundRow]) -> Result<Vec<Vec<FoundRow>>> {
        let portions = ListedColumn::portions(&self.columns, morsel, rows)?;
        Ok(portions.into_iter().map(<[FoundRow]>::to_vec).collect())
    }

    fn batch(&self, morsel: &Morsel, mut rows: Vec<FoundRow>) -> Result<RecordBatch> {
        if !self.selector.needs_plies() && self.columns.iter().any(|column| column.is_of_ply()) {
            self.selector.add_plies(morsel, &mut rows)?;
        }
        ListedColumn::batch(&self.columns, morsel, &rows)
    }
}
