//! Listings, sorts and exports are bounded by bytes, however wide their rows or large their games are.

use crate::support::{SAMPLE, Sandbox};

/// One game of 1,000 half-moves after these tags and this comment.
fn long_game(tags: &str, comment: &str) -> String {
    format!("[Event \"x\"]\n{tags}\n{{{comment}}} {}*\n\n", "Nf3 Nf6 Ng1 Ng8 ".repeat(250))
}

#[test]
fn batches_of_wide_rows_are_cut_by_their_bytes() {
    let sandbox = Sandbox::new();
    let tags: String = (0..3).map(|tag| format!("[T{tag} \"{}\"]\n", "x".repeat(50_000))).collect();
    sandbox.write("a.pgn", long_game(&tags, "") + &"[Event \"short\"]\n\n1. e4 *\n\n".repeat(50));
    sandbox.ok(&["compile", "a.pgn", "-o", "c", "--lean"]);
    let corpus = plyscan::Corpus::open(sandbox.path("c")).unwrap();
    for order in [plyscan::Order::default(), plyscan::Order::parse("-ply", &Default::default()).unwrap()] {
        let matches =
            corpus.search(&plyscan::Query::parse("1 = 1").unwrap()).at_every_ply().ordered_by(order);
        let mut rows = 0;
        for batch in matches.with_columns(&["ply", "tags"]).unwrap() {
            let batch = batch.unwrap();
            let bytes = batch.column(1).to_data().get_slice_memory_size().unwrap();
            assert!(bytes <= 64 << 20, "{bytes} bytes in {} rows", batch.num_rows());
            rows += batch.num_rows();
        }
        assert_eq!(rows, 1001 + 50 * 2);
    }
}

#[test]
fn a_search_that_spills_lists_the_same_rows() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    sandbox.ok(&["compile", SAMPLE, "-o", "c", "--append"]);
    let search = ["search", "c", "phase(opening)", "--every-ply", "--columns", "game_id,ply"];
    for flags in [
        &["--sort", "-white,san"][..],
        &["--distinct"],
        &["--distinct", "--sort", "-Count(capture_made)", "--limit", "900"],
        &["--sample", "1500"],
    ] {
        let in_memory = sandbox.listed(&[&search, flags].concat());
        assert!(in_memory.lines().count() >= 900);
        for limit in ["20K", "200K"] {
            let spilled = sandbox.listed(&[&search, flags, &["--memory-limit", limit]].concat());
            assert!(spilled == in_memory, "{flags:?} in {limit}");
        }
    }
}

#[test]
fn distinct_rows_go_on_where_their_hashes_stopped_fitting() {
    let sandbox = Sandbox::new();
    for (file, moves) in [("a.pgn", "e4 e5 Nf3"), ("b.pgn", "e4 e5 Bc4 Nf6"), ("c.pgn", "e4 c5")] {
        sandbox.write(file, format!("{moves} *"));
        sandbox.ok(&["compile", file, "-o", "c", "--append"]);
    }
    let search =
        ["search", "c", "1 = 1", "--every-ply", "--distinct", "--columns", "san", "--memory-limit", "200"];
    assert_eq!(sandbox.listed(&search).replace('\n', " "), "\"\" e4 e5 Nf3 Bc4 Nf6 c5");
}

#[cfg(unix)]
#[test]
fn a_sort_that_cannot_spill_says_so() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    let search = ["search", "c", "--sort", "white", "--memory-limit", "1K"];
    let output = sandbox.program(crate::support::BINARY, &search).env("TMPDIR", "missing").output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && log.contains("past its memory limit"), "{log}");
}

/// The command's peak memory is read while it waits for the end of its output to be taken.
#[cfg(target_os = "linux")]
#[test]
fn the_rows_of_one_game_share_it() {
    use std::io::{BufRead, BufReader};

    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", long_game("", &"word ".repeat(180_000)));
    sandbox.ok(&["compile", "a.pgn", "-o", "c"]);
    for format in ["epd", "html"] {
        let search = ["search", "c", "1 = 1", "--every-ply", "--format", format, "--threads", "2"];
        let mut command = sandbox.program(crate::support::BINARY, &search);
        let mut child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        lines.next().unwrap().unwrap();
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        let kilobytes: usize = peak.trim_end_matches("kB").trim().parse().unwrap();
        assert!(lines.count() >= 1000 && child.wait().unwrap().success());
        assert!(kilobytes < 400_000, "{format}: {kilobytes} kB");
    }
}
