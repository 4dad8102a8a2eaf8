//! Criterion benchmarks on one thread, over the PGN file that `PLYSCAN_BENCH_PGN` names, or the sample.

#[path = "../shared/baseline.rs"]
mod baseline;
mod encoders;
mod measures;
mod predicates;

use criterion::{Criterion, Throughput};
use plyscan::internals::{self, Game};
use plyscan::{CompileOptions, Corpus, Query};
use shakmaty::Position;

fn searches(criterion: &mut Criterion, corpus: &Corpus, games: &[Game]) {
    let (decoded, pool) =
        (baseline::Games::of(games), rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
    let loops: [(&str, &dyn Fn() -> u64); 2] = [
        ("queens_off", &|| decoded.count(0, |position| position.board().queens().is_empty())),
        ("passed_pawn(white)", &|| decoded.count(0, baseline::white_passed_pawn)),
    ];
    let mut group = criterion.benchmark_group("search");
    group.sample_size(10).throughput(Throughput::Elements(corpus.half_moves()));
    for (text, by_loop) in loops {
        let query = Query::parse(text).unwrap();
        let by_plan = || pool.install(|| internals::count_without_skipping(corpus, &query).unwrap());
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
    let games = internals::games(&corpus, u64::MAX).unwrap();

    let mut criterion =
        Criterion::default().warm_up_time(std::time::Duration::from_millis(200)).configure_from_args();
    searches(&mut criterion, &corpus, &games);
    predicates::run(&mut criterion, &corpus, &games);
    encoders::run(&mut criterion, &games);
    measures::run(&mut criterion, &games);
}
