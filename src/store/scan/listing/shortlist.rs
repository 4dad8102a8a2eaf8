//! This module sorts, samples and deduplicates the rows of a search within a memory limit.
//!
//! Hits that can no longer be listed are dropped as early as possible. If the others still do not fit, they spill to a
//! temporary file. The result does not depend on the limit, nor on the order in which hits arrive.

use rayon::prelude::*;

use super::hit::Hit;
use super::sorted_runs::{RunOrder, SortedRuns};
use crate::Result;

pub type Hits = Box<dyn Iterator<Item = Result<Hit>> + Send>;

/// The rules for which hits are listed. They apply in the order of the fields.
#[derive(Clone, Copy)]
pub struct Quota {
    /// Whether only the first of the hits with the same hash is kept.
    pub distinct: bool,
    /// The size of the sample, which is the hits with the smallest hashes, or `None` for no sampling.
    pub sample: Option<usize>,
    pub limit: usize,
}

impl Quota {
    /// Drops the hits that would not be listed, whatever other hits arrive later.
    pub fn cut(self, hits: &mut Vec<Hit>) {
        if self.distinct {
            sort(hits, RunOrder::Hash);
            hits.dedup_by_key(|hit| hit.hash);
        }
        match self.sample {
            Some(rows) if hits.len() > rows => {
                hits.select_nth_unstable_by_key(rows, |hit| (hit.hash, hit.id, hit.ply));
                hits.truncate(rows);
            }
            None if hits.len() > self.limit => {
                hits.select_nth_unstable(self.limit);
                hits.truncate(self.limit);
            }
            _ => {}
        }
    }

    fn run_order(self) -> RunOrder {
        if self.distinct || self.sample.is_some() { RunOrder::Hash } else { RunOrder::Listing }
    }
}

/// Sorts on the calling thread. It must not use the thread pool, because its callers hold a lock that the pool's other
/// tasks wait for.
fn sort(hits: &mut [Hit], order: RunOrder) {
    hits.sort_unstable_by(|a, b| order.prefix(a).cmp(&order.prefix(b)).then_with(|| a.cmp(b)));
}

/// The hits that may still be listed, in memory or spilled to disk.
pub struct Shortlist {
    quota: Quota,
    memory_limit: usize,
    hits: Vec<Hit>,
    /// The memory that `hits` takes, in bytes.
    bytes: usize,
    /// The number of hits that the last cut left. The next cut is due when that number has doubled.
    settled: usize,
    spilled: Option<SortedRuns>,
}

impl Shortlist {
    pub fn new(quota: Quota, memory_limit: usize) -> Shortlist {
        Shortlist { quota, memory_limit, hits: Vec::new(), bytes: 0, settled: 0, spilled: None }
    }

    pub fn add(&mut self, more: impl IntoIterator<Item = Hit>) -> Result<()> {
        // Half of the limit is set aside for the spare capacity of the vector.
        let most_bytes = self.memory_limit / 2;
        for hit in more {
            self.bytes += hit.bytes();
            self.hits.push(hit);
            if self.bytes > most_bytes {
                self.cut();
                if self.bytes > most_bytes / 2 {
                    self.spill()?;
                }
            }
        }
        if self.hits.len() > 2 * self.settled {
            self.cut();
        }
        Ok(())
    }

    fn cut(&mut self) {
        self.quota.cut(&mut self.hits);
        self.settled = self.hits.len();
        self.bytes = self.hits.iter().map(Hit::bytes).sum();
    }

    fn spill(&mut self) -> Result<()> {
        let order = self.quota.run_order();
        let runs = match &mut self.spilled {
            Some(runs) => runs,
            None => self.spilled.insert(SortedRuns::new(order)?),
        };
        sort(&mut self.hits, order);
        (self.bytes, self.settled) = (0, 0);
        runs.add_run(self.hits.drain(..).map(Ok))
    }

    /// Returns the hits that are listed, in the order of the listing.
    pub fn finish(mut self) -> Result<Hits> {
        self.cut();
        let Shortlist { quota, memory_limit, mut hits, spilled, .. } = self;
        let Some(mut runs) = spilled else {
            hits.par_sort_unstable();
            return Ok(Box::new(hits.into_iter().take(quota.limit).map(Ok)));
        };
        sort(&mut hits, quota.run_order());
        runs.add_run(hits.into_iter().map(Ok))?;
        let merged = runs.merge()?;
        if matches!(quota.run_order(), RunOrder::Listing) {
            return Ok(Box::new(merged.take(quota.limit)));
        }

        // The merge is by hash. A second sort puts the hits that are kept into the order of the listing.
        let mut listed = Shortlist::new(Quota { distinct: false, sample: None, ..quota }, memory_limit);
        let (mut last_hash, mut kept) = (None, 0);
        for hit in merged {
            let hit = hit?;
            if quota.sample == Some(kept) {
                break;
            }
            if !quota.distinct || last_hash != Some(hit.hash) {
                last_hash = Some(hit.hash);
                kept += 1;
                listed.add([hit])?;
            }
        }
        listed.finish()
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::HashSet;

    use plyscan_engine::chess::GameId;
    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn any_memory_limit_gives_what_a_plain_sort_does() {
        let mut random = StdRng::seed_from_u64(1);
        let mut hit = |id: u64| Hit {
            number: Reverse(random.random_bool(0.8).then(|| random.random_range(-3..3))),
            key: vec![random.random(); random.random_range(0..40)].into(),
            id: GameId(id),
            line: plyscan_engine::chess::LineId(random.random()),
            ply: random.random_bool(0.5).then(|| random.random()),
            hash: random.random_range(0..700),
        };
        let hits: Vec<Hit> = (0..2000).map(&mut hit).collect();
        for (distinct, sample) in [(false, None), (true, None), (true, Some(300)), (true, Some(0))] {
            for limit in [usize::MAX, 150] {
                let mut expected = hits.clone();
                expected.sort();
                let mut seen = HashSet::new();
                expected.retain(|hit| !distinct || seen.insert(hit.hash));
                expected.sort_by_key(|hit| hit.hash);
                expected.truncate(sample.unwrap_or(usize::MAX));
                expected.sort();
                expected.truncate(limit);
                // The smallest limit makes more runs than one pass merges.
                for memory_limit in [1000, 30_000, usize::MAX] {
                    let mut shortlist = Shortlist::new(Quota { distinct, sample, limit }, memory_limit);
                    hits.chunks(97).for_each(|hits| shortlist.add(hits.to_vec()).unwrap());
                    let listed: Vec<Hit> = shortlist.finish().unwrap().map(Result::unwrap).collect();
                    assert_eq!(listed, expected, "{distinct} {sample:?} {limit} {memory_limit}");
                }
            }
        }
    }
}
