//! The planner's choices as `--explain` prints them, and its estimates beside the measured costs.

use plyscan::{Library, Query};
use plyscan_engine::kernel::{Program, cost};

use crate::support::{FEW, Sandbox};

const ONE_PASS: &str = "replay each game in one pass";
const STRETCHES: &str = "replay each game in stretches until its answer is known";
const SHORT_STRETCHES: &str = "replay each game in short stretches until its answer is known";
const STORED_MOVES: &str = "count on the stored moves, or else ";

/// Returns the description of a stage's test, as `--explain` prints it.
fn stage(sandbox: &Sandbox, query: &str, name: &str) -> String {
    let stages = sandbox.ok(&["search", "c", query, "--explain", "--format", "csv"]);
    let mut rows = csv::Reader::from_reader(stages.as_bytes()).into_records().map(Result::unwrap);
    rows.find(|row| row[0].ends_with(name)).unwrap()[2].to_owned()
}

#[test]
fn explain_names_the_strategy() {
    let sandbox = Sandbox::with_corpus(FEW);
    let cases = [
        // These read other plies, or cost too little for stopping early to pay.
        ("queen_sacrifice", "", ONE_PASS),
        ("Ever(queens_off) and Ever(pinned_piece)", "", ONE_PASS),
        ("Count(in_check(white)) > 3", "", ONE_PASS),
        // These read whole boards, but only at their own ply.
        ("attacked_piece(white)", "", STRETCHES),
        ("Never(attacked_piece(black))", "", STRETCHES),
        ("Count(hanging_piece(white)) > 30", "", SHORT_STRETCHES),
        // One view answers each of these.
        ("Count(passed_pawn(white)) > 10", STORED_MOVES, ONE_PASS),
        ("Streak(queens_off, 20)", STORED_MOVES, ONE_PASS),
        ("subfen('8/8/8/8/8/8/PPP5/8')", STORED_MOVES, STRETCHES),
    ];
    for (query, first, then) in cases {
        let replay = stage(&sandbox, query, "replay");
        assert!(replay.contains(&format!(": {first}{then};")), "{query}: {replay}");
    }
}

#[cfg(feature = "sql")]
#[test]
fn the_plan_of_a_statement_names_the_strategy() {
    let plan = Sandbox::with_corpus(FEW)
        .rows("c", "EXPLAIN SELECT count(*) FROM games WHERE matches(score, 'attacked_piece(white)')");
    assert!(plan.contains(&format!("kernel=[{STRETCHES};")), "{plan}");
}

#[test]
fn header_tests_run_from_the_cheapest_and_read_a_column_once() {
    let query = "tag(Site, x) and event_kind(blitz) and elo_diff(>, 0) and white_elo_between(2400, 2600)";
    assert_eq!(
        stage(&Sandbox::with_corpus(FEW), query, "headers"),
        r#"white_elo in 2400..2600 and white_elo - black_elo > 0 and event_kind in (blitz) and tag "Site" is "x""#
    );
}

#[test]
fn the_estimates_agree_with_the_measured_costs() {
    let mut costs = Vec::new();
    for definition in Library::default().definitions() {
        let Some(measured) = definition.measured() else { continue };
        let program = Program::new([&Query::parse(&definition.example()).unwrap().into_ply_expr()]);
        let replay = if program.reads_boards() { cost::REPLAY_BOARD } else { cost::BATCH_PLY };
        // The benchmark measures games without stored checks, whereas the estimate counts on them.
        if !program.asks_for_checks() {
            costs.push((f64::from((replay + program.cost()).get()), measured.cycles));
        }
    }
    assert!(costs.len() > 90, "{}", costs.len());

    // An estimate knows little of how many positions a conjunct rules out, so a few are far off.
    let close =
        costs.iter().filter(|(estimate, measured)| (0.25..=4.0).contains(&(estimate / measured))).count();
    assert!(100 * close >= 85 * costs.len(), "only {close} of {} are within a factor of four", costs.len());

    let pairs = costs.iter().flat_map(|a| costs.iter().map(move |b| (a, b)));
    let distinct: Vec<_> = pairs.filter(|(slow, fast)| slow.1 >= 3.0 * fast.1).collect();
    let ordered = distinct.iter().filter(|(slow, fast)| slow.0 > fast.0).count();
    assert!(100 * ordered >= 90 * distinct.len(), "only {ordered} of {} pairs are in order", distinct.len());
}
