//! What must hold for any bytes. The tests feed these mutated samples; so can a fuzzer.

use std::path::Path;
use std::sync::LazyLock;

use tempfile::TempDir;

use super::{compile_text, read_entries, read_games};
use crate::corpus::GameColumn;
use crate::pgn::{self, Entry};
use crate::scan::{Plan, PlyScan, PlyTableColumn, ScanOptions};
use crate::{CompileOptions, Corpus, Library, Query, Result};

const GAMES: &str = r#"[White "A"] [WhiteElo "70000"] [Event "E"] [Date "2020.01.02"] [TimeControl "60+1"]
1. e4 {[%clk 0:01:00] [%eval 0.3]} d5 {[%clk 0:00:59]} 2. e5 f5 3. exf6 Nc6 4. fxg7 Be6 5. gxh8=Q Qd7 6. Nf3 O-O-O *
[Black "B"] [FEN "7k/5Q2/6K1/8/8/8/8/8 w - - 0 60"]
60. Qg7# 1-0
[Event "refused"]
1. e5 *"#;

/// The result does not depend on the size of chunks, and an accepted game survives being written.
pub fn pgn(bytes: &[u8]) {
    let entries = read_entries(bytes, 1 << 16);
    assert_eq!(entries, read_entries(bytes, 7));
    for entry in entries {
        if let Entry::Accepted { game, .. } = entry {
            let again = read_games(pgn::game_text(&game, None));
            assert_eq!(again.len(), 1);
            assert_eq!(
                (&again[0].words, &again[0].clocks, again[0].header.outcome),
                (&game.words, &game.clocks, game.header.outcome)
            );
        }
    }
}

/// A query is refused, or gives one answer with and without skipping.
pub fn query(bytes: &[u8]) {
    static CORPUS: LazyLock<(TempDir, Corpus)> =
        LazyLock::new(|| compile_text(GAMES, &CompileOptions::default()));
    let text = String::from_utf8_lossy(bytes);
    let (definitions, text) = text.rsplit_once(";;").unwrap_or(("", &text));
    let mut library = Library::default();
    let query = library.define(definitions, "fuzz").and_then(|()| Query::parse_with(text, &library));
    let Ok(query) = query.map_err(|error| error.to_string()) else { return };
    let unit = &CORPUS.1.units()[0];
    let select =
        |skip| Plan::of_query(&query, ScanOptions { skip, ..ScanOptions::default() }).select(unit).unwrap().0;
    assert_eq!(select(true), select(false), "{text}");
}

/// Each four bytes change a byte of a file. The checksums of the mapped files are then made to
/// agree, as only malice would, so that the readers behind them are reached.
pub fn corpus(bytes: &[u8]) {
    static CORPUS: LazyLock<(TempDir, Corpus)> =
        LazyLock::new(|| compile_text(GAMES, &CompileOptions::default()));
    let (original, copy) = (&CORPUS.1, tempfile::tempdir().unwrap());
    let entry = &original.manifest().segments[0];
    let paths: Vec<_> = entry.paths().chain(["plyscan.json".into()]).collect();
    let mut files: Vec<Vec<u8>> =
        paths.iter().map(|path| std::fs::read(original.path().join(path)).unwrap()).collect();
    for &[file, high, low, value] in bytes.as_chunks().0 {
        let (path, file) =
            (&paths[usize::from(file) % paths.len()], &mut files[usize::from(file) % paths.len()]);
        let at = usize::from(u16::from_be_bytes([high, low])) % file.len();
        file[at] = if path.ends_with("plyscan.json") { value & 0x7f } else { value };
    }
    let mapped = paths.iter().take_while(|path| path.starts_with("scan")).count();
    let sums: Vec<u8> = files[..mapped]
        .iter()
        .flat_map(|file| file.chunks(4096))
        .flat_map(|page| crc32fast::hash(page).to_le_bytes())
        .collect();
    files[paths.len() - 2][..sums.len()].copy_from_slice(&sums);
    for (path, file) in paths.iter().zip(files) {
        let path = copy.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, file)).unwrap();
    }
    read_everything(copy.path())
        .into_iter()
        .flatten()
        .filter_map(Result::err)
        .for_each(|error| assert!(!error.to_string().is_empty()));
}

fn read_everything(path: &Path) -> Result<Vec<Result<()>>> {
    static QUERIES: LazyLock<Vec<Query>> = LazyLock::new(|| {
        let texts = [
            "mate_in_one or stalemate or discovered_check_available or repetition(2) or move_number(>, 3)",
            "InPhase(clock(white, <, 5) or eval(>, 0) or capture_made, middlegame) or AtEnd(queens_off)",
            "white_name('a*') or elo_diff(>, 0) or tag(Event, e) or white_elo_ge(66000) or on('N', f3)",
        ];
        texts.map(|text| Query::parse(text).unwrap()).to_vec()
    });
    let corpus = Corpus::open(path)?;
    let unit = corpus.units().remove(0);
    let mut results: Vec<Result<()>> =
        QUERIES.iter().flat_map(|query| corpus.search(query)).map(|batch| batch.map(drop)).collect();
    results.extend(GameColumn::all().map(|column| unit.array(column, &[0, 1]).map(drop)));
    results.push(
        unit.games(&[0, 1]).map(|games| games.iter().for_each(|game| drop(pgn::game_text(game, None)))),
    );
    results.extend(corpus.reject_batches().map(|batch| batch.map(drop)));
    results.push(corpus.verify());
    let scan = PlyScan::new(&crate::language::Expr::Constant(true), ScanOptions::default());
    let stretches = scan.stretches(&unit, &scan.plan.select(&unit)?.0)?;
    results.extend(
        PlyScan::batches(unit, stretches, PlyTableColumn::all().collect())?.map(|batch| batch.map(drop)),
    );
    Ok(results)
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use crate::testing::{naive, rng};

    /// Pieces of the samples are spliced, and bytes changed.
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

    fn files_in(folder: &str) -> Vec<Vec<u8>> {
        let mut paths: Vec<_> =
            std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
            .into_iter()
            .map(|path| std::fs::read(path).unwrap())
            .filter(|bytes| bytes.len() < 5000)
            .collect()
    }

    #[test]
    fn mutated_pgn() {
        mutants(&files_in("tests/data/pgn-cases"), 2000).for_each(|bytes| super::pgn(&bytes));
    }

    #[test]
    fn mutated_queries() {
        let mut samples: Vec<Vec<u8>> = naive::atoms()
            .into_iter()
            .map(|(text, _)| format!("Held({text}, 2) or not {text}").into())
            .collect();
        samples.push(
            b"define f(side, n: number = 2, s: set) = popcount(s & pawns(side)) * 2 > n ;; f(white, 1, ~d4)"
                .into(),
        );
        mutants(&samples, 2000).for_each(|bytes| super::query(&bytes));
    }

    #[test]
    fn mutated_corpora() {
        let mut rng = rng(2);
        (0..100).for_each(|_| super::corpus(&rng.random::<[u8; 8]>()));
    }

    /// Each once broke a fuzzer's run. The first word of a file's name says whose.
    #[test]
    fn findings_stay_mended() {
        for entry in std::fs::read_dir("tests/data/findings").unwrap().map(Result::unwrap) {
            let (name, bytes) =
                (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap());
            match name.split('-').next() {
                Some("pgn") => super::pgn(&bytes),
                Some("query") => super::query(&bytes),
                _ => super::corpus(&bytes),
            }
        }
    }
}
