//! These Criterion benchmarks run on one thread, over the PGN file that `PLYSCAN_BENCH_PGN` names, or the sample.

#[path = "../shared/baseline.rs"]
mod baseline;
mod encoders;
mod measures;
mod predicates;

use criterion::{Criterion, Throughput};
use plyscan::{CompileOptions, Corpus, Query};
use plyscan_engine::chess::Game;
use plyscan_store::scan::{Plan, Scan, ScanOptions};
use shakmaty::Position;

/// Counts the games that match, without any shortcut that skips games or plies.
fn count_without_skipping(corpus: &Corpus, query: &Query) -> u64 {
    let plan = Plan::new(query.to_game_expr(), ScanOptions { skip: false, ..ScanOptions::default() });
    Scan::with_plan(corpus, plan).count().unwrap().matched
}

fn searches(criterion: &mut Criterion, corpus: &Corpus, games: &[Game]) {
    let (decoded, pool) =
        (baseline::Games::decode(games), rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
    let loops: [(&str, &dyn Fn() -> u64); 2] = [
        ("queens_off", &|| decoded.count(0, |position| position.board().queens().is_empty())),
        ("passed_pawn(white)", &|| decoded.count(0, baseline::white_passed_pawn)),
    ];
    let mut group = criterion.benchmark_group("search");
    group.sample_size(10).throughput(Throughput::Elements(corpus.half_moves()));
    for (text, by_loop) in loops {
        let query = Query::parse(text).unwrap();
        let by_plan = || pool.install(|| count_without_skipping(corpus, &query));
        assert_eq!(by_plan(), by_loop());
        group.bench_function(format!("{text}/plyscan"), |bencher| bencher.iter(by_plan));
        group.bench_function(format!("{text}/shakmaty"), |bencher| bencher.iter(by_loop));
    }
}

fn main() {
    let (pgn, folder) = (
        std::env::var("PLYSCAN_BENCH_PGN").unwrap_or_else(|_| "data/sample.pgn".to_owned()),
        tempfile::tempdir().unwrap(),
    );
    let mut options = CompileOptions::default();
    options.lean = true;
    plyscan::compile(&[pgn], &folder, &options).unwrap();
    let corpus = Corpus::open(&folder).unwrap();
    let games = baseline::read_games(&corpus);

    let mut criterion =
        Criterion::default().warm_up_time(std::time::Duration::from_millis(200)).configure_from_args();
    searches(&mut criterion, &corpus, &games);
    predicates::run(&mut criterion, &corpus, &games);
    encoders::run(&mut criterion, &games);
    measures::run(&mut criterion, &games);
}
