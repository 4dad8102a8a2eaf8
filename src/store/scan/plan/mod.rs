//! This module splits an expression that has one value for a game into three stages: headers, the skip index, and
//! replay.
//!
//! Replay is by far the most expensive stage, so it sees only the games that the other two can neither rule out nor
//! accept. A stage only ever removes games from the set that it is given.
//!
//! `AnyLine` has a plan of its own for the main lines. It replays the variations of only the games that fail that.

pub mod bounds;
pub mod index_keys;
pub mod options;
pub mod pruning;
pub mod stored;
pub mod strategy;
pub mod window;

use std::fmt;
use std::ops::Add;

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::GameTree;
use plyscan_engine::language::Expr;

use self::bounds::Bounds;
use self::pruning::PruningPredicate;
use self::stored::StoredConditions;
use super::ScanOptions;
use super::run::game_tester::{GameTester, LineTest};
use super::run::header_tester::HeaderTester;
use super::run::line_matcher::{LineMatcher, Wanted};
use super::run::ply_range::PlyRange;
use super::run::replay_stage::ReplayStage;
use crate::Result;
use crate::corpus::{ConditionIndex, Morsel, SegmentEntry};

/// The stages that select games. A plan caches by segment number, so it must be used with one corpus only.
pub struct Plan {
    tester: GameTester,
    stored: StoredConditions,
    /// The test for the conjuncts that need no moves. It is exact, so those conjuncts are not evaluated again.
    headers: PruningPredicate,
    /// A necessary condition for the conjuncts that need moves. A game that fails it cannot match.
    possible: PruningPredicate,
    /// A sufficient condition for the conjuncts that need moves. A game that passes it matches without replay.
    certain: PruningPredicate,
    /// The stage for the conjuncts that need the moves of the main line, if there are any.
    replay: Option<ReplayStage>,
    /// The operands of the conjuncts that are an `AnyLine`. They are tested last.
    of_lines: Vec<Expr>,
    of_headers: Expr,
    of_moves: Expr,
}

/// A description of each stage of a plan, for explaining a query. A field is `None` if its stage has nothing to do.
pub struct Stages {
    pub headers: Option<String>,
    pub skip_index: Option<String>,
    /// The strategy of the replay stage, and the size and estimated cost of its program.
    pub kernel: Option<String>,
}

impl Plan {
    /// Plans an expression that has one value for a game, without any index on a condition.
    pub fn new(expr: Expr, options: ScanOptions) -> Plan {
        Plan::with_indexes(expr, options, &[])
    }

    /// Plans an expression that has one value for a game, for a corpus that has these indexes on conditions.
    pub fn with_indexes(expr: Expr, options: ScanOptions, indexes: &[ConditionIndex]) -> Plan {
        let stored = StoredConditions::new(indexes);
        let bounds = Bounds { use_index: options.skip, stored: &stored };
        let (of_moves, of_headers): (Vec<_>, Vec<_>) =
            expr.into_conjuncts().into_iter().partition(Expr::needs_replay);
        let (mut of_lines, mut of_main_line) = (Vec::new(), Vec::new());
        for conjunct in &of_moves {
            match conjunct {
                Expr::AnyLine(inner) => of_lines.push((**inner).clone()),
                _ => of_main_line.push(conjunct.clone()),
            }
        }
        let [of_moves, of_main_line, of_headers] = [of_moves, of_main_line, of_headers].map(Expr::and);
        Plan {
            tester: game_tester(of_moves.line_conditions(), options, indexes),
            headers: bounds.possible(&of_headers),
            possible: bounds.possible(&of_moves),
            certain: bounds.certain(&of_moves),
            replay: of_main_line.needs_replay().then(|| ReplayStage::new(&of_main_line, options)),
            of_lines,
            stored,
            of_headers,
            of_moves,
        }
    }

    /// Narrows the plan to the games in which, as far as headers and indexes can tell, `of_plies` may hold at some ply.
    #[must_use]
    pub fn where_possible(mut self, of_plies: &Expr, options: ScanOptions) -> Plan {
        let possible = Bounds { use_index: options.skip, stored: &self.stored }.possible(of_plies);
        self.possible = PruningPredicate::all([self.possible, possible]);
        self
    }

    /// Does what [`Plan::where_possible`] does for a condition that may hold in any line.
    #[must_use]
    pub fn where_possible_in_some_line(self, of_plies: &Expr, options: ScanOptions) -> Plan {
        // An `AnyLine` within the condition asks about other lines, so it cannot be bounded by this one.
        if of_plies.searches_variations() {
            self
        } else {
            self.where_possible(&of_plies.clone().any_line(), options)
        }
    }

    /// Runs the first stage, which clears the games that fail the header predicates.
    pub(super) fn retain_by_headers(&self, morsel: &Morsel, games: &mut Bits) -> Result<()> {
        self.headers.retain(&self.tester.headers, morsel, games)
    }

    /// Runs the index and replay stages, which clear the games whose moves do not match.
    pub(super) fn retain_by_moves(&self, morsel: &Morsel, games: &mut Bits) -> Result<ScanMetrics> {
        let mut metrics = ScanMetrics { after_headers: games.count() as u64, ..ScanMetrics::default() };
        self.possible.retain(&self.tester.headers, morsel, games)?;
        metrics.after_index = games.count() as u64;
        if self.of_moves.needs_replay() && games.any() {
            let certain = self.certain.passing(&self.tester.headers, morsel, games)?;
            games.remove(&certain);
            metrics.replayed = games.count() as u64;
            if let Some(replay) = self.replay.as_ref().filter(|_| games.any()) {
                metrics.positions = replay.retain(&self.tester, morsel, games)?;
            }
            for condition in &self.of_lines {
                metrics.positions += self.tester.line_test(condition)?.retain(morsel, games)?;
            }
            *games |= &certain;
        }
        metrics.matched = games.count() as u64;
        Ok(metrics)
    }

    /// Returns false only if the manifest shows that no game of the segment matches.
    pub(super) fn may_match(&self, segment: &SegmentEntry) -> bool {
        self.headers.may_pass(segment)
    }

    /// Returns the conjuncts that the headers decide.
    pub fn header_expr(&self) -> &Expr {
        &self.of_headers
    }

    /// Returns the conjuncts that need the moves.
    pub fn move_expr(&self) -> &Expr {
        &self.of_moves
    }

    pub fn stages(&self) -> Stages {
        let shown = |predicate: &PruningPredicate| {
            (*predicate != PruningPredicate::ALWAYS).then(|| predicate.to_string())
        };
        let of_lines = self.of_lines.iter().filter_map(|condition| self.tester.line_test(condition).ok());
        let kernels: Vec<String> = self
            .replay
            .iter()
            .map(ReplayStage::to_string)
            .chain(of_lines.map(|test| test.to_string()))
            .collect();
        Stages {
            headers: shown(&self.headers),
            skip_index: shown(&self.possible),
            kernel: (!kernels.is_empty()).then(|| kernels.join("; then ")),
        }
    }
}

/// Returns a tester that answers tests of the header, and `AnyLine` of each of these conditions.
pub(super) fn game_tester<'a>(
    of_lines: impl IntoIterator<Item = &'a Expr>,
    options: ScanOptions,
    indexes: &[ConditionIndex],
) -> GameTester {
    let planned = |condition: &Expr| -> (Expr, Box<dyn LineTest>) {
        let main_lines = Plan::with_indexes(condition.clone(), options, indexes);
        let variations = LineMatcher::new(&condition.as_ply_condition(), options);
        (condition.clone(), Box::new(AnyLinePlan { main_lines, variations }))
    };
    GameTester {
        headers: HeaderTester::new(options.level),
        lines: of_lines.into_iter().map(planned).collect(),
    }
}

struct AnyLinePlan {
    main_lines: Plan,
    variations: LineMatcher,
}

impl LineTest for AnyLinePlan {
    fn retain(&self, morsel: &Morsel, games: &mut Bits) -> Result<u64> {
        let (plan, all) = (&self.main_lines, games.clone());
        plan.retain_by_headers(morsel, games)?;
        let on_main_lines = plan.retain_by_moves(morsel, games)?.positions;
        let undecided = all.without(games);
        let pass = |_: &GameTree<'_>, range: PlyRange| games.set(range.index, true);
        Ok(on_main_lines + self.variations.trace(&plan.tester, morsel, &undecided, Wanted::First, pass)?)
    }
}

impl fmt::Display for AnyLinePlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.main_lines.stages().kernel {
            Some(of_main_lines) => write!(f, "{of_main_lines}; then {}", self.variations),
            None => self.variations.fmt(f),
        }
    }
}

/// The number of games that came through each stage of a scan. The counts of single morsels add up to those of the scan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScanMetrics {
    pub after_headers: u64,
    pub after_index: u64,
    pub replayed: u64,
    /// The number of positions, not of games, that replay looked at.
    pub positions: u64,
    pub matched: u64,
}

impl Add for ScanMetrics {
    type Output = ScanMetrics;

    fn add(self, other: ScanMetrics) -> ScanMetrics {
        ScanMetrics {
            after_headers: self.after_headers + other.after_headers,
            after_index: self.after_index + other.after_index,
            replayed: self.replayed + other.replayed,
            positions: self.positions + other.positions,
            matched: self.matched + other.matched,
        }
    }
}
