//! This module times the kernels' cost for each position predicate. With `PLYSCAN_BENCH_RECORD` set, the figures and
//! each predicate's share of games replace those that the library shows.

use std::fmt::Write;
use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput};
use plyscan::{Corpus, Library, Query};
use plyscan_engine::chess::Game;
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::{Evaluator, Program, Replay};

const GAMES: usize = 1000;

/// The processor's speed, from a chain of multiplications and additions: 3 + 1 cycles a link.
fn cycles_per_second() -> f64 {
    const LINKS: u32 = 20_000_000;
    let time = |_| {
        let (started, addend) = (Instant::now(), black_box(3u64));
        black_box((0..LINKS).fold(addend, |value, _| value.wrapping_mul(value).wrapping_add(addend)));
        started.elapsed()
    };
    4.0 * f64::from(LINKS) / (0..5).map(time).min().unwrap().as_secs_f64()
}

/// The time that replay and the kernels take over these games.
fn time_kernels(evaluator: &mut Evaluator<'_>, games: &[&Game]) -> Duration {
    let (mut batch, mut time) = (Replay::new(VectorLevel::best()), Duration::ZERO);
    for (key, game) in games.iter().enumerate() {
        let moves = game.moves();
        batch.push(key, moves, 0..moves.positions());
        if batch.is_full() || key + 1 == games.len() {
            let started = Instant::now();
            black_box(evaluator.run(batch.positions(), &[]));
            time += started.elapsed();
            batch.clear();
        }
    }
    time
}

pub fn run(criterion: &mut Criterion, corpus: &Corpus, games: &[Game]) {
    let games: Vec<&Game> = games.iter().step_by(games.len().div_ceil(GAMES)).collect();
    let positions: usize = games.iter().map(|game| game.moves().positions()).sum();
    let (speed, records, mut table) =
        (cycles_per_second(), std::env::var_os("PLYSCAN_BENCH_RECORD").is_some(), String::new());
    let mut group = criterion.benchmark_group("predicate");
    group
        .sample_size(10)
        .warm_up_time(Duration::from_millis(30))
        .measurement_time(Duration::from_millis(100))
        .nresamples(2000);
    group.throughput(Throughput::Elements(positions as u64));
    let library = Library::default();
    let measured = || library.definitions().filter(|definition| definition.is_measured());
    for definition in measured() {
        let (name, query) = (definition.name(), Query::parse(&definition.example()).unwrap());
        let program = Program::new([&query.clone().into_ply_expr()]);
        let (mut evaluator, mut times) = (Evaluator::new(&program, VectorLevel::best()), Vec::new());
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|rounds| {
                (0..rounds)
                    .map(|_| time_kernels(&mut evaluator, &games))
                    .inspect(|&time| times.push(time))
                    .sum()
            });
        });
        times.sort();
        let Some(median) = times.get(times.len() / 2) else { continue };
        let cycles = median.as_secs_f64() * speed / positions as f64;
        println!("{name}: {cycles:.1} cycles a position at {:.2} GHz\n", speed / 1e9);
        if records {
            writeln!(
                table,
                "{name}\t{cycles:.1}\t{:.5}",
                corpus.count(&query).unwrap() as f64 / corpus.games() as f64
            )
            .unwrap();
        }
    }
    if records {
        let measured_all = table.lines().count() == measured().count();
        assert!(measured_all, "a filter left some predicates out, so nothing is recorded");
        std::fs::write("src/engine/language/library/measured.tsv", table).unwrap();
    }
}
