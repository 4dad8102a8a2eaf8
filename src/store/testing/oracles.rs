//! This module asserts the properties that must hold for any input bytes.
//!
//! Each public function is the body of a fuzz target, and panics if a property fails. The unit tests call the same
//! functions with mutated samples, so the properties are also checked without libFuzzer.

use std::io::Cursor;
use std::path::Path;
use std::sync::LazyLock;

use plyscan_engine::chess::{Annotation, Game, Timing, TreeNode};
use plyscan_engine::error::QueryErrorKind;
use plyscan_engine::language::{Expr, Library, Query};
use plyscan_engine::pgn;
use plyscan_engine::pgn::{Entry, ReadOptions};
use plyscan_engine::testing::{read_entries, read_entries_with, read_games};
use tempfile::TempDir;

use super::{compile_text, read_input};
use crate::Result;
use crate::analysis::explorer::ExploreOptions;
use crate::columns::{GameColumn, TableKind};
use crate::compile::CompileOptions;
use crate::corpus::Corpus;
use crate::corpus::test_builder::forge;
use crate::database_files::DatabaseFormat;
use crate::input::databases::DatabaseOptions;
use crate::input::databases::scid::{self, ScidFiles};
use crate::scan::{Plan, Scan, ScanOptions, TableScan};

const GAMES: &str = r#"[White "A"] [WhiteElo "70000"] [Event "E"] [Date "2020.01.02"] [TimeControl "60+1"]
1. e4 {[%clk 0:01:00] [%eval 0.3]} d5 {[%clk 0:00:59]} 2. e5!? {a push} (2. exd5 $14) f5 3. exf6 Nc6 4. fxg7 Be6 5. gxh8=Q Qd7 6. Nf3 O-O-O *
[Black "B"] [FEN "7k/5Q2/6K1/8/8/8/8/8 w - - 0 60"]
60. Qg7# 1-0
[Event "a"] 1. e4 e5 2. Nf3 1-0
[Event "b"] 1. e4 e5 2. Nc3 0-1
[Event "c"] 1. e4 c5 *
[Event "d"] 1. e4 *
[Event "refused"]
1. e5 *"#;

static CORPUS: LazyLock<(TempDir, Corpus)> =
    LazyLock::new(|| compile_text(GAMES, &CompileOptions::default()));

/// Checks that reading PGN does not depend on the size of chunks, and that an accepted game survives being written.
pub fn pgn(bytes: &[u8]) {
    let entries = read_entries(bytes, 1 << 16);
    assert_eq!(entries, read_entries(bytes, 7));
    entries.iter().for_each(survives_export);
    for letters in ["RDTFC", "КрФЛСК"] {
        let options = ReadOptions { letters: letters.parse().ok(), salvage: true };
        read_entries_with(bytes, 1 << 16, &options).iter().for_each(survives_export);
    }
}

/// Checks the properties of [`pgn()`] for bytes that may be of any input format.
pub fn input(bytes: &[u8]) {
    let (entries, error) = read_input(bytes, 1 << 16, true);
    // The games read before an error do depend on the size of chunks, but they are not kept.
    if error.is_none() {
        assert_eq!((&entries, error), (&read_input(bytes, 7, true).0, None));
    }
    entries.iter().for_each(survives_export);
}

/// Runs [`input`] on the bytes after a CSV heading, so that they are read as CSV.
pub fn csv(bytes: &[u8]) {
    input(&[b"White,FEN,pgn,note\n", bytes].concat());
}

/// Runs [`input`] on the bytes after a board, so that they are read as EPD.
pub fn epd(bytes: &[u8]) {
    input(&[b"8/8/4k3/8/4K3/4P3/8/8 ", bytes].concat());
}

/// Runs [`input`] on the bytes after the start of a game in JSON.
pub fn json(bytes: &[u8]) {
    input(&[br#"{"players":{"white":{},"black":{}},"#, bytes].concat());
}

/// This stands between the files of a database in the bytes that [`scid()`] takes.
pub const FILE_SEPARATOR: &[u8] = b"<next file>";

/// Checks that a Scid database is read or refused, and that its games survive being written. The bytes are its index, its
/// moves and its names. Returns the number of games that were accepted.
pub fn scid(bytes: &[u8]) -> usize {
    let cut = |bytes| match memchr::memmem::find(bytes, FILE_SEPARATOR) {
        Some(at) => (&bytes[..at], &bytes[at + FILE_SEPARATOR.len()..]),
        None => (bytes, &[][..]),
    };
    let (index, rest) = cut(bytes);
    let (moves, names) = cut(rest);
    let format = if index.starts_with(b"Scid") { DatabaseFormat::Scid4 } else { DatabaseFormat::Scid5 };
    let files = ScidFiles { index: Cursor::new(index), moves: Cursor::new(moves), names };
    let mut entries = Vec::new();
    // The database may be refused at any game.
    let _ = scid::read(format, files, DatabaseOptions { encoding: None, salvage: true }, &mut |game| {
        game.read(&ReadOptions { letters: None, salvage: true }, &mut entries);
        Ok(())
    });
    entries.iter().for_each(survives_export);
    entries.iter().filter(|entry| matches!(entry, Entry::Accepted { .. })).count()
}

/// Checks that the values of a time control that is understood are numbers, and that none is negative.
pub fn time_control(bytes: &[u8]) {
    let tags = [("TimeControl", &*String::from_utf8_lossy(bytes))].into_iter().collect();
    if let Timing::Scheduled(schedule) = pgn::timing(&tags, &[]) {
        let periods = [schedule.first].into_iter().chain(schedule.later);
        assert!(
            periods
                .flat_map(|period| [period.seconds, period.increment, schedule.delay])
                .all(|time| time >= 0.0)
        );
    }
}

fn survives_export(entry: &Entry) {
    let Entry::Accepted { game, .. } = entry else { return };
    let again = read_games(pgn::game_text(game, None));
    assert_eq!(again.len(), 1);
    assert_eq!(
        (&again[0].words, &again[0].clocks, &again[0].elapsed, again[0].header.outcome),
        (&game.words, &game.clocks, &game.elapsed, game.header.outcome)
    );
    assert_eq!(annotation_texts(&again[0]), annotation_texts(game));
    assert_eq!(again[0].variations, game.variations);
    last_line_survives_export(game);
}

/// Checks that a game's last line is legal, and that a mark at its end leaves the tree as it is.
fn last_line_survives_export(game: &Game) {
    let Some(line) = game.variations.as_ref().and_then(|variations| variations.line_ids().last()) else {
        return;
    };
    let as_game = pgn::line_as_game(game.clone(), line).unwrap();
    let again = read_games(pgn::game_text(&as_game, None)).remove(0);
    assert_eq!((&again.words, again.phases), (&as_game.words, as_game.phases));
    let marked = pgn::game_text(game, Some(TreeNode { line, ply: as_game.words.len() }));
    assert_eq!(read_games(marked)[0].variations, game.variations);
}

/// Returns a game's annotations with their plies. Glyphs are normalised, as one may be written as its number.
fn annotation_texts(game: &Game) -> Vec<(usize, String)> {
    let shown = game.annotations.iter().filter(|annotation| annotation.kind.name().is_some());
    let text = |annotation: &Annotation| {
        annotation.nag().map_or_else(|| annotation.text.to_string(), |nag| format!("{nag:?}"))
    };
    shown.map(|annotation| (annotation.ply, text(annotation))).collect()
}

/// Checks that a query is either refused, or gives the same games with and without skipping and prints as a query that
/// gives them too. Text before a `;;` is loaded as definitions. Returns whether the query was accepted.
pub fn query(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let (definitions, text) = text.rsplit_once(";;").unwrap_or(("", &text));
    let mut library = Library::default();
    let query = match library.define(definitions, "fuzz").and_then(|()| Query::parse_with(text, &library)) {
        Ok(query) => query,
        Err(error) => {
            assert!(error.to_string().contains(error.message()));
            return false;
        }
    };
    let select = |query: &Query, skip| {
        let plan = Plan::new(query.to_game_expr(), ScanOptions { skip, ..ScanOptions::default() });
        Scan::with_plan(&CORPUS.1, plan).select(CORPUS.1.morsels().remove(0)).unwrap().games
    };
    assert_eq!(select(&query, true), select(&query, false), "{text}");

    let printed = query.clone().into_ply_expr().to_string();
    match Query::parse(&printed) {
        Ok(again) => {
            assert_eq!(select(&again, true), select(&query, true), "{printed}");
            assert_eq!(again.into_ply_expr().to_string(), printed);
        }
        // Written out, an expression can be longer or deeper than a query may be.
        Err(error) => assert_eq!(error.kind(), QueryErrorKind::Limit, "{printed}: {error}"),
    }
    true
}

/// Checks that reading a damaged corpus does not panic.
///
/// Each group of four bytes changes one byte of a part of a segment, or of a file. The checksums of a changed part are
/// recomputed, as only an attacker would do, so that the readers behind them are reached. Changed files, such as the
/// Parquet files, keep the checksums that they had.
pub fn corpus(bytes: &[u8]) {
    let copy = tempfile::tempdir().unwrap();
    let change = |target: &mut [u8], [_, high, low, value]: [u8; 4]| {
        target[usize::from(u16::from_be_bytes([high, low])) % target.len()] = value;
    };
    let (of_parts, of_files): (Vec<_>, Vec<_>) =
        bytes.as_chunks::<4>().0.iter().partition(|change| change[0] < 224);
    forge(&CORPUS.1, copy.path(), |parts| {
        let mut parts: Vec<_> = parts.values_mut().filter(|part| !part.is_file).collect();
        let count = parts.len();
        of_parts
            .into_iter()
            .for_each(|&bytes: &[u8; 4]| change(&mut parts[usize::from(bytes[0]) % count].bytes, bytes));
    });
    let paths: Vec<_> = CORPUS.1.entries()[0].paths().chain(["plyscan.json".into()]).collect();
    for &bytes in of_files {
        let path = copy.path().join(&paths[usize::from(bytes[0]) % paths.len()]);
        let mut file = std::fs::read(&path).unwrap();
        change(&mut file, bytes);
        std::fs::write(path, file).unwrap();
    }
    // Any read may fail, but none may panic.
    let _ = read_everything(copy.path());
}

fn read_everything(path: &Path) -> Result<Vec<Result<()>>> {
    static QUERIES: LazyLock<Vec<Query>> = LazyLock::new(|| {
        let texts = [
            "mate_in_one or stalemate or discovered_check_available or repetition(2) or move_number(>, 3)",
            "InPhase(clock(white, <, 5) or eval(>, 0) or capture_made, middlegame) or AtEnd(queens_off)",
            "white_name('a*') or elo_diff(>, 0) or tag(Event, e) or white_elo_ge(66000) or on('N', f3)",
            "comment('*push*') or nag('!!')",
            "position('rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w') and Count(in_check or passed_pawn) < 2",
            "pawn_structure('8/pppppppp/8/8/4P3/8/PPPP1PPP/8') or material_balance(>, 0)",
            "material('KQvK') or Count(passed_pawn) > 1",
            "Count(material_balance(0)) > 2",
        ];
        texts.map(|text| Query::parse(text).unwrap()).to_vec()
    });
    let corpus = Corpus::open(path)?;
    let first = corpus.morsels().remove(0);
    let morsel = corpus.morsel(first)?;
    let mut results: Vec<Result<()>> =
        QUERIES.iter().flat_map(|query| corpus.search(query)).map(|batch| batch.map(drop)).collect();
    results.extend(GameColumn::all().map(|column| morsel.array(column, &[0, 1]).map(drop)));
    results.push(
        morsel.games(&[0, 1]).map(|games| games.iter().for_each(|game| drop(pgn::game_text(game, None)))),
    );
    results.extend(corpus.reject_batches().map(|batch| batch.map(drop)));
    results.extend(Scan::new(&corpus, Expr::Constant(true)).annotations().map(|batch| batch.map(drop)));
    for filter in [None, Some(QUERIES[2].clone())] {
        results.push(corpus.explore("", &ExploreOptions { filter, ..ExploreOptions::default() }).map(drop));
    }
    results.push(corpus.verify());
    let table = TableScan::new(&corpus, TableKind::Plies, TableKind::Plies.columns(), Expr::Constant(true));
    results.extend(table.batches(vec![table.scan.select(first)?], None)?.map(|batch| batch.map(drop)));
    Ok(results)
}
