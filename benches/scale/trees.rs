//! This module times searches of variations beside those of as many plies, and the jobs of a repertoire.

use std::path::Path;
use std::time::Duration;

use plyscan::{Corpus, ExploreOptions, Query, Repertoire};
use shakmaty::fen::Fen;
use shakmaty::san::San;
use shakmaty::{CastlingMode, Chess, Position};

use crate::timing::{heading, plyscan, row, shown};

/// The tree of all lines of three half-moves from this position has 99,950 nodes, nearly each in a variation of its own.
const KIWIPETE: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1";
const NODES: u64 = 100_000;
const REPERTOIRE_POSITIONS: usize = 5000;
/// These hold nowhere, so that no search ends early.
const QUERIES: [&str; 6] = [
    "repetition(9)",
    "Held(in_check(white), 3)",
    "fork and stalemate",
    "Count(hanging_piece(white)) > 3000",
    "knight_tour and stalemate",
    "rook_lift and stalemate",
];

/// Writes every line of `depth` half-moves, with the first move of each position as the main one.
fn all_lines(position: &Chess, depth: usize) -> String {
    let line = |played| {
        let rest = if depth > 1 {
            all_lines(&position.clone().play(played).unwrap(), depth - 1)
        } else {
            String::new()
        };
        (San::from_move(position, played), rest)
    };
    let mut lines = position.legal_moves().into_iter().map(line);
    let Some((first, rest)) = lines.next() else { return String::new() };
    format!("{first} {} {rest}", lines.map(|(san, rest)| format!("({san} {rest})\n")).collect::<String>())
}

fn best_process(arguments: &[&str]) -> Duration {
    (0..15).map(|_| plyscan(arguments).time).min().unwrap()
}

pub fn compare(corpus: &Corpus, folder: &Path) {
    let path = |name: &str| folder.join(name).to_str().unwrap().to_owned();
    let [tree, plies, tree_pgn, plies_pgn] = ["tree", "plies", "tree.pgn", "plies.pgn"].map(path);
    let start: Chess = KIWIPETE.parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap();
    std::fs::write(&tree_pgn, format!("[FEN \"{KIWIPETE}\"]\n\n{} *\n", all_lines(&start, 3))).unwrap();
    let games = NODES * corpus.games() / (corpus.half_moves() + corpus.games());
    let sample = corpus.search(&Query::default()).sample(games as usize, 0);
    sample.write(&plies_pgn, &Default::default()).unwrap();
    plyscan(&["compile", &tree_pgn, "-o", &tree]);
    plyscan(&["compile", &plies_pgn, "-o", &plies]);

    heading(
        "Variations, as whole processes on one thread",
        &["Query", "100,000 plies", "99,950 nodes", "Ratio"],
    );
    for query in QUERIES {
        let search =
            |corpus, query: String| best_process(&["search", corpus, &query, "--count", "--threads", "1"]);
        let (flat, branched) =
            (search(&plies, format!("Never({query})")), search(&tree, format!("not AnyLine({query})")));
        row(&[
            &format!("`{query}`"),
            &shown(flat),
            &shown(branched),
            &format!("{:.1}x", branched.div_duration_f64(flat)),
        ]);
    }
    repertoire(corpus, &path("repertoire.pgn"));
}

/// Times a repertoire that is made of the corpus's own most frequent lines.
fn repertoire(corpus: &Corpus, file: &str) {
    let (source, mut options) = (corpus.path().to_str().unwrap(), ExploreOptions::default());
    options.depth = 30;
    let mut min_games = corpus.games();
    while min_games > 1 {
        min_games = min_games * 4 / 5;
        options.min_games = Some(min_games);
        if corpus.explore("", &options).unwrap().num_rows() >= REPERTOIRE_POSITIONS {
            break;
        }
    }
    plyscan(&["explore", source, "--depth", "30", "--min-games", &min_games.to_string(), "-o", file]);
    let positions = Repertoire::read(file, "white").unwrap().positions();
    heading(&format!("A repertoire of {positions} positions, on all cores"), &["Job", "Whole process"]);
    for job in [&["gaps"][..], &["gaps", "--where", "min_ply(2)"], &["check", "--summary"]] {
        let time =
            best_process(&[&["repertoire", job[0], source, file, "--side", "white"], &job[1..]].concat());
        row(&[&format!("`{}`", job.join(" ")), &shown(time)]);
    }
}
