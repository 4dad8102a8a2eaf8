//! This benchmark measures time, memory and size beside the peers that are installed, and at scale:
//!
//! ```text
//! cargo bench --bench scale -- PGN [GAMES]
//! ```
//!
//! The peers run on the file as it is. With GAMES, the file is also repeated to that many games and
//! to a tenth of them. An answer that differs from a peer's ends the run.

mod aggregates;
#[path = "../shared/baseline.rs"]
mod baseline;
mod peers;
mod preparation;
mod repeated;
mod themes;
#[path = "../shared/timing.rs"]
mod timing;
mod trees;

use std::path::Path;
use std::time::Duration;

use plyscan::{Corpus, Query, Session, SessionOptions};

use crate::peers::{Peer, Work};
use crate::timing::{Run, best, heading, plyscan, row, search};

pub const FULL_SCAN: &str = "Count(passed_pawn(white)) > 10";
const FULL_SCAN_IN_SQL: &str =
    "SELECT count(*) FROM games WHERE count_plies(score, 'passed_pawn(white)') > 10";
const CHECKS: &str = "Count(in_check(white)) > 3";

fn main() {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let folder = tempfile::tempdir().unwrap();
    let pgn = folder.path().join("games.pgn");
    unpack(arguments.first().map_or("data/sample.pgn", String::as_str), &pgn);
    let peers = Peer::installed();
    let corpus = compiling(&pgn, &peers);
    searching(&corpus, &pgn, &peers);
    move_columns(&corpus);
    aggregates::compare(&corpus, folder.path());
    themes::compare(&corpus, &pgn);
    trees::compare(&corpus, folder.path());
    preparation::compare(&corpus);
    if let Some(games) = arguments.get(1) {
        repeated::run(&pgn, &corpus, games.parse().expect("GAMES is a number"));
    }
}

/// The peers read only plain PGN.
fn unpack(input: &str, output: &Path) {
    let file = std::fs::File::open(input).expect("the PGN file opens");
    let mut text: Box<dyn std::io::Read> = match input.rsplit('.').next() {
        Some("zst") => Box::new(zstd::Decoder::new(file).unwrap()),
        Some("gz") => Box::new(flate2::read::MultiGzDecoder::new(file)),
        Some("bz2") => Box::new(bzip2::read::MultiBzDecoder::new(file)),
        _ => Box::new(file),
    };
    let mut output = std::fs::File::create(output).unwrap();
    std::io::copy(&mut text, &mut output).and_then(|_| output.sync_all()).unwrap();
}

fn compiling(pgn: &Path, peers: &[Peer]) -> Corpus {
    heading("Compiling, on all cores", &["Program", "Time", "Heap", "Bytes a game"]);
    let compile = |flags: &[&str]| {
        let output = pgn.with_extension("corpus");
        let arguments =
            [&["compile", pgn.to_str().unwrap(), "-o", output.to_str().unwrap(), "--overwrite"], flags]
                .concat();
        let run = (0..3).map(|_| plyscan(&arguments)).min_by_key(|run| run.time).unwrap();
        let corpus = Corpus::open(output).unwrap();
        row(&[
            &format!("plyscan compile {}", flags.join(" ")),
            &timing::shown(run.time),
            &run.heap(),
            &(timing::size(&corpus) / corpus.games()),
        ]);
        corpus
    };
    compile(&["--lean"]);
    let corpus = compile(&[]);
    row(&[
        &"pgn-reader and shakmaty, reading only, one thread",
        &timing::shown(peers::read_with_pgn_reader(pgn)),
        &"",
        &"",
    ]);
    for (peer, time) in peers.iter().filter_map(|peer| Some((peer, peer.index(pgn)?))) {
        row(&[&format!("{peer:?}"), &timing::shown(time), &"", &""]);
    }
    corpus
}

fn searching(corpus: &Corpus, pgn: &Path, peers: &[Peer]) {
    heading(
        "Searching, on one thread",
        &["Query", "Games", "Open corpus", "Whole process", "Beside (its time, and that over ours)"],
    );
    let report = |text: &str, others: &dyn Fn(u64) -> Vec<(String, Duration)>| {
        let (time, count) = search(corpus, text, 1);
        let process = (0..5).map(|_| {
            plyscan(&["search", corpus.path().to_str().unwrap(), text, "--count", "--threads", "1"])
        });
        let Run { time: whole, .. } = process.min_by_key(|run| run.time).unwrap();
        let beside = |(name, other): (String, Duration)| {
            format!("{name} {} ({:.1}x)", timing::shown(other), other.div_duration_f64(time))
        };
        let others: Vec<_> = others(count).into_iter().map(beside).collect();
        row(&[&format!("`{text}`"), &count, &timing::shown(time), &timing::shown(whole), &others.join("; ")]);
    };
    for work in [Work::SubFen, Work::Material, Work::Position] {
        report(&work.query(), &|count| {
            let results = peers.iter().filter_map(|peer| Some((peer, peer.search(pgn, work)?)));
            results
                .inspect(|(peer, (_, found))| assert_eq!(*found, count, "{peer:?} differs"))
                .map(|(peer, (time, _))| (format!("{peer:?}"), time))
                .collect()
        });
    }
    // Scoutfish cannot ask these; it replays every ply for a pattern, so that gives its speed.
    let scoutfish = peers
        .iter()
        .filter(|peer| matches!(peer, Peer::Scoutfish))
        .find_map(|peer| peer.search(pgn, Work::SubFen));
    let scoutfish = scoutfish.map(|(time, _)| ("Scoutfish's scan".to_owned(), time));
    let decoded = baseline::Games::decode(&baseline::read_games(corpus));
    report(FULL_SCAN, &|count| {
        let (time, found) = best(3, || decoded.count(10, baseline::white_passed_pawn));
        assert_eq!(found, count, "the shakmaty loop differs");
        [
            ("shakmaty loop".to_owned(), time),
            ("SQL".to_owned(), time_of_sql(corpus, FULL_SCAN_IN_SQL)),
            ("two threads".to_owned(), search(corpus, FULL_SCAN, 2).0),
        ]
        .into_iter()
        .chain(scoutfish.clone())
        .collect()
    });
    report(CHECKS, &|_| scoutfish.clone().into_iter().collect());
    // The rating that one game in a hundred reaches.
    let few = |rating: &u32| {
        corpus.count(&Query::parse(&format!("both_elo_ge({rating})")).unwrap()).unwrap() * 100
            <= corpus.games()
    };
    let rating = (1000..4000).find(few).unwrap_or(4000);
    report(&format!("both_elo_ge({rating}) and {FULL_SCAN}"), &|_| {
        vec![("unfiltered".to_owned(), search(corpus, FULL_SCAN, 1).0)]
    });
}

fn move_columns(corpus: &Corpus) {
    heading("Move columns, on one thread", &["Query", "Time", "Over the first"]);
    let plain = time_of_sql(corpus, "SELECT bit_or(white_pawns) FROM plies");
    let survival = time_of_sql(corpus, include_str!("../../sql/piece_survival.sql"));
    for (name, time) in [("a plain scan of one bitboard", plain), ("the survival of each piece", survival)] {
        row(&[&name, &timing::shown(time), &format!("{:.1}x", time.div_duration_f64(plain))]);
    }
}

fn time_of_sql(corpus: &Corpus, sql: &str) -> Duration {
    let mut options = SessionOptions::default();
    options.threads = 1.try_into().ok();
    let session = Session::new(corpus, &options).unwrap();
    best(7, || session.sql(sql).unwrap().for_each(|batch| drop(batch.unwrap()))).0
}
