//! This module has an engine analyse games, and attaches what it finds to their segments.
//!
//! A game is cut into stretches of a fixed length. An engine starts each stretch afresh, and goes through it backwards, so
//! that what it has learned of a position helps with the one before. The result therefore does not depend on the number of
//! threads. Finished games are committed every few seconds, and a later run leaves them out.

#![warn(missing_docs)]

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use plyscan_engine::chess::{Analysis, Eval, Game, GameId, MoveWord, Sidecar, Sidecars, State};
use plyscan_engine::language::{Expr, Fact, Query, Subtree};

use super::change::{Change, SegmentPlan};
use crate::Result;
use crate::compile::{indexes_reading, update_indexes};
use crate::corpus::{ANALYSIS, AttachedChange, Corpus, SegmentEntry, Transaction};
use crate::parallel::{each_or_error, map_in_order};
use crate::scan::{Scan, Selection};
use crate::uci::{EngineOptions, EnginePool, Engines};

const DEFAULT_NODES: u64 = 100_000;
/// The number of positions in a stretch.
const STRETCH: usize = 32;
/// The most nodes of the searches from which the time of a run is estimated, and their number.
const TRIAL_NODES: u64 = 100_000;
const TRIALS: usize = 4;
/// The least time between two commits. They are further apart if they would otherwise take more than one part in
/// `COMMIT_SHARE` of the time, and as a run grows long.
const COMMIT_INTERVAL: Duration = Duration::from_secs(2);
const COMMIT_SHARE: u32 = 100;

/// The games to [analyse](AnalysisJob), and the engine. Start from [`Default`] and set the fields that you need.
///
/// ```
/// # use plyscan_store as plyscan;
/// let mut options = plyscan::AnalysisOptions::default();
/// options.filter = plyscan::Query::parse("year >= 2024")?;
/// # Ok::<(), plyscan::QueryError>(())
/// ```
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AnalysisOptions {
    /// The query that selects the games. It is deserialised from the text of `where`.
    #[serde(rename = "where", deserialize_with = "crate::deserialize::query")]
    pub filter: Query,
    /// The engine and its effort.
    pub engine: EngineOptions,
    /// The engine's evaluations are used even where a game has its own, which stay stored.
    pub replace: bool,
}

/// What an [`AnalysisJob`] will do. That type has an example.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AnalysisPlan {
    /// The name that the engine gives itself.
    pub engine: String,
    /// The nodes that it searches in each position.
    pub nodes: u64,
    /// The games that will be analysed.
    pub games: u64,
    /// The positions of those games.
    pub positions: u64,
    /// The number of those games that have an analysis by another engine or with fewer nodes, which will be replaced.
    pub redone: u64,
    /// The engines and the nodes of the analyses that will be replaced.
    pub replaced: BTreeSet<(String, u64)>,
    /// The selected games that are left out, because this engine has already searched them as deeply.
    pub done_before: u64,
    /// The number of the games left out that will change between their own evaluations and the engine's.
    pub switched: u64,
    /// The time that the run should take on rayon's current pool.
    pub expected_time: Duration,
    /// Warnings about the players' names in the query.
    pub warnings: Vec<String>,
}

/// An analysis that is ready to run. It holds the writer's lock, and has started an engine.
///
/// ```no_run
/// # use plyscan_store as plyscan;
/// let mut job = plyscan::AnalysisJob::new("corpus", &Default::default())?;
/// println!("this takes {:?}", job.plan().expected_time);
/// job.run(|_positions_done| {})?;
/// # Ok::<(), plyscan::Error>(())
/// ```
pub struct AnalysisJob {
    engines: EnginePool,
    // This field precedes the transaction so that it is dropped first, and no file is mapped during clean-up.
    corpus: Corpus,
    transaction: Transaction,
    replace: bool,
    to_analyse: Vec<GameId>,
    to_switch: Vec<GameId>,
    plan: AnalysisPlan,
    stored: u64,
}

/// Some positions of one game.
struct Stretch {
    id: GameId,
    game: Arc<Game>,
    plies: Range<usize>,
}

impl AnalysisJob {
    /// Selects the games, starts the engine, and times a few of its searches.
    pub fn new(corpus: impl AsRef<Path>, options: &AnalysisOptions) -> Result<AnalysisJob> {
        let (mut transaction, corpus) = Transaction::amend(corpus.as_ref())?;
        corpus.entries().iter().for_each(|entry| transaction.keep(entry.clone()));
        let engines = EnginePool::start(&options.engine)?;
        let plan = AnalysisPlan {
            engine: engines.name().to_owned(),
            nodes: options.engine.nodes_or(DEFAULT_NODES),
            warnings: corpus.name_warnings(&options.filter)?,
            ..AnalysisPlan::default()
        };
        let (replace, to_analyse, to_switch) = (options.replace, Vec::new(), Vec::new());
        let mut job =
            AnalysisJob { engines, corpus, transaction, replace, to_analyse, to_switch, plan, stored: 0 };
        for selection in Scan::new(&job.corpus, options.filter.to_game_expr()).map(Ok) {
            job.add(&selection?)?;
        }
        (job.plan.games, job.plan.switched) = (job.to_analyse.len() as u64, job.to_switch.len() as u64);
        job.plan.expected_time = job.expected_time()?;
        Ok(job)
    }

    fn add(&mut self, Selection { morsel, games, .. }: &Selection) -> Result<()> {
        let (morsel_moves, plan) = (morsel.moves(Sidecar::Evals.into())?, &mut self.plan);
        for index in games.iter() {
            let moves = morsel_moves.get(index)?;
            match moves.analysis_at(0) {
                Some(earlier) if earlier.engine == plan.engine && earlier.nodes >= plan.nodes => {
                    plan.done_before += 1;
                    if earlier.replaces_own != self.replace && morsel_moves.has_own_evals(index)? {
                        self.to_switch.push(morsel.id(index));
                    }
                }
                earlier => {
                    plan.redone += u64::from(earlier.is_some());
                    plan.replaced.extend(earlier.map(|earlier| (earlier.engine.clone(), earlier.nodes)));
                    plan.positions += moves.positions() as u64;
                    self.to_analyse.push(morsel.id(index));
                }
            }
        }
        Ok(())
    }

    /// Times searches from the middle of games that are spread over the job.
    fn expected_time(&self) -> Result<Duration> {
        let (nodes, mut times) = (self.plan.nodes.min(TRIAL_NODES), Vec::new());
        for &id in self.to_analyse.iter().step_by(self.to_analyse.len().div_ceil(TRIALS).max(1)) {
            let game = self.corpus.read_game(id)?;
            times.push(self.engines.with(|engine| {
                let started = Instant::now();
                engine.evaluate(&game.moves(), game.words.len() / 2, nodes).map(|_| started.elapsed())
            })?);
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let engines = rayon::current_num_threads().min(cores).min(self.plan.positions as usize / STRETCH + 1);
        let searches = self.plan.positions as f64 * (self.plan.nodes as f64 / nodes as f64) / engines as f64;
        let each = times.iter().sum::<Duration>().as_secs_f64() / times.len().max(1) as f64;
        Ok(Duration::try_from_secs_f64(each * searches).unwrap_or(Duration::MAX))
    }

    /// Returns what the job will do.
    pub fn plan(&self) -> &AnalysisPlan {
        &self.plan
    }

    /// Returns the number of games whose analysis has been committed so far.
    pub fn stored(&self) -> u64 {
        self.stored
    }

    /// Analyses the games, with an engine for each thread of rayon's current pool. `progress` is told the number of
    /// positions that are done. After an error, the games that were finished before it stay stored.
    pub fn run(&mut self, mut progress: impl FnMut(u64)) -> Result<()> {
        let (replaces_own, to_switch) = (self.replace, std::mem::take(&mut self.to_switch));
        self.commit(&to_switch, |_, old| Some(Analysis { replaces_own, ..old? }))?;

        let (corpus, ids) = (self.corpus.clone(), std::mem::take(&mut self.to_analyse));
        let (engines, nodes) = (self.engines.clone(), self.plan.nodes);
        let searched =
            map_in_order(stretches(&corpus, &ids), 4, move |stretch| search(&engines, stretch?, nodes));
        let (started, mut done) = (Instant::now(), 0);
        let (mut finished, mut of_game, mut next_commit) = (BTreeMap::new(), Vec::new(), started);
        for outcome in searched {
            let (stretch, found) = match outcome {
                Ok(searched) => searched,
                Err(error) => return self.store(&mut finished).and(Err(error)),
            };
            done += found.len() as u64;
            progress(done);
            of_game.extend(found);
            if of_game.len() > stretch.game.words.len() {
                let ((evals, best_moves), engine) = (of_game.drain(..).unzip(), self.plan.engine.clone());
                finished.insert(stretch.id, Analysis { engine, nodes, replaces_own, evals, best_moves });
            }
            if !finished.is_empty() && Instant::now() >= next_commit {
                let commit_started = Instant::now();
                self.store(&mut finished)?;
                let interval =
                    (commit_started.elapsed() * COMMIT_SHARE).max(started.elapsed() / COMMIT_SHARE);
                next_commit = Instant::now() + interval.max(COMMIT_INTERVAL);
            }
        }
        self.store(&mut finished)
    }

    fn store(&mut self, finished: &mut BTreeMap<GameId, Analysis>) -> Result<()> {
        let ids: Vec<GameId> = finished.keys().copied().collect();
        self.commit(&ids, |id, _| finished.remove(&id))?;
        self.stored += ids.len() as u64;
        Ok(())
    }

    fn commit(
        &mut self,
        ids: &[GameId],
        change: impl FnMut(GameId, Option<Analysis>) -> Option<Analysis>,
    ) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let corpus = self.transaction.list_segments_again();
        let entries = change_analyses(&mut self.transaction, corpus, ids, change)?;
        entries.into_iter().for_each(|entry| self.transaction.keep(entry));
        update_indexes(&mut self.transaction, &|_, _| {})?;
        self.transaction.commit_and_go_on()
    }
}

/// Returns the stretches of the games with these ascending ids, in order.
fn stretches<'a>(corpus: &'a Corpus, ids: &'a [GameId]) -> impl Iterator<Item = Result<Stretch>> + 'a {
    /// The number of games whose moves are read at a time.
    const GAMES_PER_READ: usize = 64;
    ids.chunks(GAMES_PER_READ).flat_map(|ids| corpus.by_morsel(ids)).flat_map(|selection| {
        each_or_error(selection.and_then(|(morsel, indices)| {
            let (morsel_moves, mut stretches) = (morsel.moves(Sidecars::NONE)?, Vec::new());
            for index in indices {
                let (id, moves) = (morsel.id(index), morsel_moves.get(index)?);
                let game = Arc::new(Game::from_moves(Default::default(), Default::default(), moves));
                for first in (0..moves.positions()).step_by(STRETCH) {
                    let plies = first..moves.positions().min(first + STRETCH);
                    stretches.push(Stretch { id, game: game.clone(), plies });
                }
            }
            Ok(stretches)
        }))
    })
}

/// Returns the evaluation and the best move at each ply of a stretch.
fn search(engines: &Engines, stretch: Stretch, nodes: u64) -> Result<(Stretch, Vec<(Eval, MoveWord)>)> {
    let moves = stretch.game.moves();
    let mut found: Vec<_> = engines.with(|engine| {
        stretch.plies.clone().rev().map(|ply| engine.evaluate(&moves, ply, nodes)).collect()
    })?;
    found.reverse();
    // PGN has no evaluation for the usual start, so a game that is exported and compiled again would differ in it.
    if stretch.plies.start == 0 && *moves.start == State::INITIAL {
        found[0].0 = Eval::NONE;
    }
    Ok((stretch, found))
}

/// Replaces the analysis of each of these ascending ids by what `change` makes of it. Returns the entries of all segments
/// of `corpus`, without the bits of the indexes that are out of date.
fn change_analyses(
    transaction: &mut Transaction,
    corpus: Corpus,
    mut ids: &[GameId],
    mut change: impl FnMut(GameId, Option<Analysis>) -> Option<Analysis>,
) -> Result<Vec<SegmentEntry>> {
    let reads_evals = |tree: Subtree<'_>| matches!(tree, Subtree::Condition(Expr::Fact(Fact::Eval(_))));
    let outdated = indexes_reading(transaction.indexes(), &reads_evals)?;
    let mut entries = corpus.entries().to_vec();
    for (segment_index, entry) in entries.iter_mut().enumerate() {
        let own;
        (own, ids) = ids.split_at(ids.partition_point(|id| id.0 < entry.end_game));
        if own.is_empty() {
            continue;
        }
        let segment = corpus.segment(segment_index)?;
        let mut changed = AttachedChange::new(&segment, ANALYSIS, &transaction.staging())?;
        for (id, game) in own.iter().filter_map(|&id| Some((id, segment.index_of(id)?))) {
            changed.change(game as u32, |old| change(id, old))?;
        }
        transaction.attach_chunks(entry, ANALYSIS, changed.finish()?)?;
        outdated.iter().for_each(|index| _ = entry.attachments.remove(&index.attachment()));
    }
    Ok(entries)
}

impl Change {
    /// Removes the engine's analysis of the games that match. Their own evaluations are then in use again.
    pub fn drop_analysis(corpus: impl AsRef<Path>, query: &Query) -> Result<Change> {
        let (mut transaction, corpus) = Transaction::amend(corpus.as_ref())?;
        let mut ids = Vec::new();
        for selection in Scan::new(&corpus, query.to_game_expr()).map(Ok) {
            let Selection { morsel, games, .. } = selection?;
            let morsel_moves = morsel.moves(Sidecar::Evals.into())?;
            for index in games.iter() {
                ids.extend(morsel_moves.get(index)?.analysis_at(0).map(|_| morsel.id(index)));
            }
        }
        let warnings = corpus.name_warnings(query)?;
        let entries = change_analyses(&mut transaction, corpus, &ids, |_, _| None)?;
        let steps = entries.into_iter().map(SegmentPlan::Keep).collect();
        let change = Change::new(transaction, steps, ids.len() as u64);
        Ok(Change { warnings, changes_manifest: !ids.is_empty(), ..change })
    }
}
