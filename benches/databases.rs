//! This benchmark compiles ChessBase and Scid databases, each beside the PGN of its own games:
//!
//! ```text
//! cargo bench --bench databases -- DATABASE...
//! ```

#[path = "shared/timing.rs"]
#[expect(dead_code)]
mod timing;

use plyscan::Corpus;

use crate::timing::{heading, plyscan, row, shown};

fn main() {
    heading(
        "Compiling, on all cores",
        &["Database", "Corpus", "Games", "Time", "Games a second", "Heap", "Its PGN", "Time over the PGN's"],
    );
    let folder = tempfile::tempdir().unwrap();
    let [pgn, corpus] = ["games.pgn", "corpus"].map(|name| folder.path().join(name).display().to_string());
    for database in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        plyscan(&["compile", &database, "-o", &corpus, "--overwrite", "--lean"]);
        plyscan(&["search", &corpus, "min_ply(0)", "-o", &pgn]);
        let games = Corpus::open(&corpus).unwrap().games();
        for (kind, flags) in [("full", &[][..]), ("lean", &["--lean"])] {
            let compile =
                |input| plyscan(&[&["compile", input, "-o", &corpus, "--overwrite"], flags].concat());
            let (own, of_pgn): (Vec<_>, Vec<_>) = (0..5).map(|_| (compile(&database), compile(&pgn))).unzip();
            let [own, of_pgn] =
                [own, of_pgn].map(|runs| runs.into_iter().min_by_key(|run| run.time).unwrap());
            row(&[
                &database,
                &kind,
                &games,
                &shown(own.time),
                &format!("{:.0}", games as f64 / own.time.as_secs_f64()),
                &own.heap(),
                &shown(of_pgn.time),
                &format!("{:.2}", own.time.div_duration_f64(of_pgn.time)),
            ]);
        }
    }
}
