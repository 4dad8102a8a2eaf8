//! This module chooses the plans that are typical of the games that match, and puts them in order.

use foldhash::HashSet;
use plyscan_engine::chess::Keyword;

use super::plan::{Plan, PlanKind};
use super::tally::{Elsewhere, Matched, PlanTally};

/// A plan is listed only if it has at least this share of the matches.
const LEAST_SHARE: f64 = 0.02;
/// From this many matches on, a plan of one game is not listed.
const MATCHES_FOR_REPEATS: f64 = 10.0;
/// A longer plan takes the place of a shorter one if it has at least this share of that one's games.
const REPLACING_SHARE: f64 = 0.6;
/// A longer route is not listed if it has less than this share of the games of each route that it extends.
const LEAST_SHARE_OF_SHORTER: f64 = 0.25;
/// A plan that is hardly commoner than elsewhere is ranked as if it were this many times commoner.
const LEAST_TIMES_COMMONER: f64 = 1.1;

#[derive(Clone, Copy)]
pub struct RankedPlan {
    pub plan: Plan,
    pub tally: PlanTally,
    /// The share of the matches that have the plan, from 0 to 1.
    pub share: f64,
    /// That share divided by the share in other games, or `None` if there are no other games. A plan that no other game
    /// has counts as that of one.
    pub times_commoner: Option<f64>,
}

impl RankedPlan {
    fn merit(&self) -> f64 {
        self.share * self.times_commoner.unwrap_or(1.0).max(LEAST_TIMES_COMMONER).ln()
    }
}

/// Returns the best `top` plans of each side and kind.
pub fn ranked(matched: &Matched, elsewhere: &Elsewhere, top: usize) -> Vec<RankedPlan> {
    let matches = matched.totals.games() as f64;
    let games_of = |plan: &Plan| matched.plans.get(plan).map_or(0.0, |tally| tally.totals().games() as f64);
    let least_games = (LEAST_SHARE * matches).max(if matches < MATCHES_FOR_REPEATS { 1.0 } else { 2.0 });
    let (mut plans, mut replaced) = (Vec::new(), HashSet::default());
    for (&plan, &tally) in matched.plans.iter().filter(|(plan, _)| games_of(plan) >= least_games) {
        let (games, shorter) = (games_of(&plan), plan.shorter_plans());
        let least_share = match plan.kind() {
            PlanKind::Advance | PlanKind::Route => LEAST_SHARE_OF_SHORTER,
            // An earlier step of the same pawn makes no other plan, and only names the break more fully.
            PlanKind::Break if !plan.is_of_two_pawns() => REPLACING_SHARE,
            PlanKind::Break | PlanKind::Exchange => 0.0,
        };
        if !shorter.is_empty() && shorter.iter().all(|shorter| games < least_share * games_of(shorter)) {
            continue;
        }
        replaced.extend(shorter.into_iter().filter(|shorter| games >= REPLACING_SHARE * games_of(shorter)));
        let (share, other_games) = (games / matches, elsewhere.plans.get(&plan).copied().unwrap_or(1));
        let times_commoner =
            (elsewhere.games > 0).then(|| share * elsewhere.games as f64 / other_games as f64);
        plans.push(RankedPlan { plan, tally, share, times_commoner });
    }
    plans.retain(|ranked| {
        let is_typical = ranked.times_commoner.is_none_or(|times| times >= 1.0);
        is_typical && !replaced.contains(&ranked.plan) && ranked.plan.without_origin().is_none()
    });
    let group = |ranked: &RankedPlan| (ranked.plan.side.index(), ranked.plan.kind());
    plans.sort_by(|a, b| {
        group(a).cmp(&group(b)).then(b.merit().total_cmp(&a.merit())).then(a.plan.moves.cmp(&b.plan.moves))
    });
    let groups = plans.chunk_by(|a, b| group(a) == group(b));
    let mut plans: Vec<RankedPlan> = groups.flat_map(|of_group| of_group.iter().take(top)).copied().collect();
    // An exchange is shown from the square from which it is most often made.
    for ranked in plans.iter_mut().filter(|ranked| ranked.plan.kind() == PlanKind::Exchange) {
        let by_origin = matched.plans.iter().filter(|(plan, _)| plan.without_origin() == Some(ranked.plan));
        if let Some((_, usual)) = by_origin.max_by_key(|(plan, tally)| (tally.totals().games(), plan.moves)) {
            ranked.tally.model = usual.model;
        }
    }
    plans
}
