//! This benchmark repeats the same games, to show how time and memory grow. plyscan gains nothing from the repetition.

use std::path::Path;

use plyscan::Corpus;
use plyscan_engine::chess::{Game, Outcome};

use crate::baseline::read_games;
use crate::timing::{best, heading, plyscan, row, search, shown, size};
use crate::{FULL_SCAN, preparation};

const HEADERS: &str = "white_elo_ge(2500) and result(W) and eco_in(B20-B99)";
const PATTERN: &str = "subfen(\"8/8/p7/8/8/1B3N2/8/8\")";

/// The start, a line that the position index lists, and one too rare for it.
const EXPLORED: [&str; 3] = ["", "1.e4 c5 2.Nf3 d6", "1.a3 h6 2.h3"];

/// A ScoreHeader as a row, with the fields that [`HEADERS`] asks about.
#[derive(Clone, Copy)]
#[repr(C)]
struct Record {
    white_elo: u16,
    eco: u16,
    white_wins: bool,
    others: [u8; 31],
}

pub fn run(pgn: &Path, once: &Corpus, games: u64) {
    heading("The games repeated, on all cores", &["Games", "Work", "Open corpus", "Whole process", "Heap"]);
    for games in [games / 10, games] {
        let folder = tempfile::tempdir_in(pgn.parent().unwrap()).unwrap();
        let (rest, output) = (folder.path().join("rest.pgn"), folder.path().join("corpus"));
        let text = std::fs::read(pgn).unwrap();
        let end = memchr::memmem::find_iter(&text, b"[Event ")
            .nth((games % once.games()) as usize)
            .unwrap_or(text.len());
        std::fs::write(&rest, &text[..end]).unwrap();
        let (whole, output) =
            (vec![pgn.to_str().unwrap(); (games / once.games()) as usize], output.to_str().unwrap());
        let compiled = plyscan(&[&["compile", "-o", output], &whole[..], &[rest.to_str().unwrap()]].concat());
        let corpus = Corpus::open(output).unwrap();
        row(&[
            &corpus.games(),
            &format!("compile, to {:.2} GB", size(&corpus) as f64 / 1e9),
            &"",
            &shown(compiled.time),
            &compiled.heap(),
        ]);
        for text in [FULL_SCAN, PATTERN, HEADERS] {
            let (time, _) = search(&corpus, text, rayon::current_num_threads());
            let process = (0..3)
                .map(|_| plyscan(&["search", output, text, "--count"]))
                .min_by_key(|run| run.time)
                .unwrap();
            row(&[&"", &format!("`{text}`"), &shown(time), &shown(process.time), &process.heap()]);
        }
        for moves in EXPLORED {
            let process =
                (0..5).map(|_| plyscan(&["explore", output, moves])).min_by_key(|run| run.time).unwrap();
            row(&[&"", &format!("`explore '{moves}'`"), &"", &shown(process.time), &process.heap()]);
        }
        preparation::add_rows(&corpus);
        let (time, count) = search(&corpus, HEADERS, 1);
        let records = records(once, corpus.games());
        let passes = |record: &&Record| {
            (record.white_elo >= 2500) & record.white_wins & (120..200).contains(&record.eco)
        };
        let (by_rows, found) = best(7, || std::hint::black_box(&records).iter().filter(passes).count());
        assert_eq!(found as u64, count, "the rows differ");
        row(&[
            &"",
            &format!(
                "the same on one thread; row by row {} ({:.1}x)",
                shown(by_rows),
                by_rows.div_duration_f64(time)
            ),
            &shown(time),
            &"",
            &"",
        ]);
    }
}

fn records(once: &Corpus, games: u64) -> Vec<Record> {
    let record = |game: &Game| Record {
        white_elo: game.header.ratings.white.map_or(0, |rating| rating.try_into().unwrap_or(u16::MAX)),
        eco: game.header.eco.map_or(u16::MAX, |eco| eco.index()),
        white_wins: game.header.outcome == Outcome::WhiteWins,
        others: [0; 31],
    };
    let records: Vec<Record> = read_games(once).iter().map(record).collect();
    records.into_iter().cycle().take(games as usize).collect()
}
