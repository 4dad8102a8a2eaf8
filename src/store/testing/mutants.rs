//! This module runs the fuzzers' oracles on a few thousand seeded mutations of samples, and on the inputs that the
//! fuzzers once found.

use plyscan_engine::testing::rng;
use rand::prelude::*;

use super::naive_values::Generator;
use super::{naive, oracles};

/// Returns `count` samples into which random bytes or pieces of other samples have been spliced.
fn mutants(samples: &[Vec<u8>], count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut rng = rng(1);
    (0..count).map(move |_| {
        let mut bytes = samples.choose(&mut rng).unwrap().clone();
        for _ in 0..rng.random_range(1..4) {
            let (donor, at) = (samples.choose(&mut rng).unwrap(), rng.random_range(0..=bytes.len()));
            let from = rng.random_range(0..donor.len());
            let piece = if rng.random_bool(0.2) {
                vec![rng.random()]
            } else {
                donor[from..].iter().copied().take(rng.random_range(0..12)).collect()
            };
            bytes.splice(at..bytes.len().min(at + rng.random_range(0..4)), piece);
        }
        bytes
    })
}

/// Returns `count` samples with one token replaced by another of its class, so that many are still valid queries.
fn reworded(samples: &[Vec<u8>], count: usize) -> impl Iterator<Item = Vec<u8>> {
    fn tokens(text: &[u8]) -> Vec<&[u8]> {
        let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        text.chunk_by(|a, b| in_word(a) && in_word(b)).collect()
    }
    let class = |token: &[u8]| (token[0].is_ascii_alphabetic(), token[0].is_ascii_digit());
    let (mut rng, all) = (rng(3), samples.iter().flat_map(|sample| tokens(sample)).collect::<Vec<_>>());
    (0..count).map(move |_| {
        let mut tokens = tokens(samples.choose(&mut rng).unwrap());
        let replaced = tokens.choose_mut(&mut rng).unwrap();
        *replaced = all.iter().filter(|token| class(token) == class(replaced)).choose(&mut rng).unwrap();
        tokens.concat()
    })
}

fn files_in(folder: &str) -> Vec<Vec<u8>> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().map(|path| std::fs::read(path).unwrap()).filter(|bytes| bytes.len() < 5000).collect()
}

#[test]
fn mutated_pgn() {
    mutants(&files_in("../../tests/data/pgn-cases"), 2000).for_each(|bytes| oracles::pgn(&bytes));
}

#[test]
fn mutated_records() {
    let samples = files_in("../../tests/data/formats");
    mutants(&samples, 2000).for_each(|bytes| oracles::input(&bytes));
    for oracle in [oracles::csv, oracles::epd, oracles::json] {
        mutants(&samples, 200).for_each(|bytes| oracle(&bytes));
    }
}

#[test]
fn mutated_scid_databases() {
    let samples = ['4', '5'].map(|version| {
        let read = |kind| std::fs::read(format!("../../tests/data/databases/games.{kind}{version}")).unwrap();
        ["si", "sg", "sn"].map(read).join(oracles::FILE_SEPARATOR)
    });
    assert_eq!(samples.each_ref().map(|bytes| oracles::scid(bytes)), [3, 4]);
    let accepted: usize = mutants(&samples, 2000).map(|bytes| oracles::scid(&bytes)).sum();
    assert!(accepted > 500, "only {accepted} games of the mutants are read");
}

#[test]
fn mutated_time_controls() {
    let samples =
        ["40/120, SD/30 d5", "90 min for 40 moves + 30 sec per move", "90'/40m + 30\"", "40/5400+30:*60"];
    mutants(&samples.map(Vec::from), 2000).for_each(|bytes| oracles::time_control(&bytes));
}

#[test]
fn mutated_queries() {
    let mut samples: Vec<Vec<u8>> =
        naive::atoms().into_iter().map(|(text, _)| format!("Held({text}, 2) or not {text}").into()).collect();
    let mut rng = rng(4);
    samples.extend((0..60).map(|_| Generator { rng: &mut rng, variables: 0 }.condition(2).text.into()));
    samples.extend(
        [
            "Anywhere(on(N, d4) and played(white, 'Nbd2'))",
            "Rotate(any(ray(north, a1-b3) & rooks))",
            "skewer or windmill(black, 2)",
        ]
        .map(Vec::from),
    );
    samples.push(
        b"define f(side, n: number = 2, s: set) = popcount(s & pawns(side)) * 2 > n ;; f(white, 1, ~d4)"
            .into(),
    );
    let parsed =
        mutants(&samples, 1000).chain(reworded(&samples, 2000)).filter(|bytes| oracles::query(bytes)).count();
    assert!(parsed > 100, "only {parsed} mutants are queries");
}

#[test]
fn mutated_corpora() {
    let mut rng = rng(2);
    (0..100).for_each(|_| oracles::corpus(&rng.random::<[u8; 8]>()));
}

/// Each file once made a fuzzer fail. The first word of the file's name says which fuzzer.
#[test]
fn findings_stay_mended() {
    for entry in std::fs::read_dir("../../tests/data/findings").unwrap().map(Result::unwrap) {
        let (name, bytes) = (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap());
        match name.split('-').next() {
            Some("pgn") => oracles::pgn(&bytes),
            Some("input") => oracles::input(&bytes),
            Some("scid") => _ = oracles::scid(&bytes),
            Some("query") => _ = oracles::query(&bytes),
            _ => oracles::corpus(&bytes),
        }
    }
}
