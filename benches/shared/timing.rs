//! This module takes the measurements, and prints their tables in Markdown.

use std::fmt::Display;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use plyscan::{Corpus, Query};

/// The shortest of some runs, and what the last one gave.
pub fn best<T>(runs: usize, mut work: impl FnMut() -> T) -> (Duration, T) {
    let timed = |_| {
        let started = Instant::now();
        // Or the compiler leaves out the runs whose results are not used.
        let result = std::hint::black_box(work());
        (started.elapsed(), result)
    };
    (0..runs).map(timed).reduce(|best, next| (best.0.min(next.0), next.1)).unwrap()
}

/// Parses, plans and counts, on a corpus that is open.
pub fn search(corpus: &Corpus, text: &str, threads: usize) -> (Duration, u64) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| best(21, || corpus.count(&Query::parse(text).unwrap()).unwrap()))
}

pub struct Run {
    pub time: Duration,
    /// The most that was seen.
    heap_kib: Option<u64>,
}

impl Run {
    pub fn heap(&self) -> String {
        self.heap_kib.map(|kib| format!("{} MB", kib * 1024 / 1_000_000)).unwrap_or_default()
    }
}

/// The anonymous memory of a process that is resident, where Linux tells.
pub fn heap_kib(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("RssAnon:")?.1.split_whitespace().next()?.parse().ok()
}

/// The whole process.
pub fn plyscan(arguments: &[&str]) -> Run {
    let started = Instant::now();
    let mut child = Command::new(env!("CARGO_BIN_EXE_plyscan"))
        .args(arguments)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let process = child.id();
    let heap = move || {
        std::thread::sleep(Duration::from_millis(10));
        heap_kib(process)
    };
    let watcher = std::thread::spawn(move || std::iter::from_fn(heap).max());
    assert!(child.wait().unwrap().success(), "plyscan {arguments:?} failed");
    Run { time: started.elapsed(), heap_kib: watcher.join().unwrap() }
}

pub fn size(corpus: &Corpus) -> u64 {
    let files = walkdir::WalkDir::new(corpus.path())
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files.map(|entry| entry.metadata().unwrap().len()).sum()
}

pub fn shown(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds => format!("{:.1} ms", 1000.0 * seconds),
    }
}

pub fn heading(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

pub fn row(cells: &[&dyn Display]) {
    println!("| {} |", cells.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | "));
}
