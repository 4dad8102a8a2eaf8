//! These tests export splits and samples for training a model.

use std::collections::BTreeSet;

use crate::support::{SAMPLE, Sandbox, without_heading};

/// Exports the corpus `c`, and returns the rows of the parts `train` and `test`.
fn split(sandbox: &Sandbox, arguments: &[&str]) -> [Vec<String>; 2] {
    sandbox.ok(&[&["export", "c", "--split", "train=0.8,test=0.2", "-o", "set.csv"], arguments].concat());
    ["set-train.csv", "set-test.csv"]
        .map(|file| without_heading(&sandbox.read(file)).lines().map(str::to_owned).collect())
}

fn distinct(rows: &[String]) -> BTreeSet<&str> {
    rows.iter().map(String::as_str).collect()
}

#[test]
fn a_split_by_game_is_the_same_in_each_table_and_after_an_append() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    let [train, test] = split(&sandbox, &["games", "--columns", "game_id"]);
    assert!(train.len() + test.len() == 260 && (32..72).contains(&test.len()), "{}", test.len());
    assert!(distinct(&train).is_disjoint(&distinct(&test)));
    assert_eq!(distinct(&split(&sandbox, &["plies", "--columns", "game_id"])[1]), distinct(&test));
    assert_ne!(split(&sandbox, &["games", "--columns", "game_id", "--seed", "1"])[1], test);

    let mates = split(&sandbox, &["games", "--columns", "game_id", "--where", "checkmate"]);
    sandbox.ok(&[
        "export",
        "c",
        "games",
        "--where",
        "checkmate",
        "--split",
        "train=0.8,test=0.2",
        "-o",
        "set.pgn",
    ]);
    assert_eq!(sandbox.read("set-test.pgn").matches("[Event ").count(), mates[1].len());

    // Each copy of a game joins its original.
    sandbox.ok(&["compile", SAMPLE, "-o", "c", "--append"]);
    let copies = test.iter().map(|id| (id.parse::<u32>().unwrap() + 260).to_string());
    assert_eq!(
        split(&sandbox, &["games", "--columns", "game_id"])[1],
        test.iter().cloned().chain(copies).collect::<Vec<_>>()
    );
}

#[test]
fn a_split_by_player_has_no_spelling_of_a_person_in_two_parts() {
    let surname = |number: usize| {
        format!("{}{}son", &"BCDFGHKLMN"[number / 10..][..1], &"raretotunemasilopuvi"[number % 10 * 2..][..2])
    };
    let spelling = |number: usize, form: usize| match (surname(number), form % 4) {
        (surname, 0) => format!("{surname}, Zelda"),
        (surname, 1) => format!("{surname},Z"),
        (surname, 2) => format!("Zelda {surname}"),
        (surname, _) => format!("{surname} Zelda"),
    };
    let games = |numbers: std::ops::Range<usize>| -> String {
        let game = |n: usize| {
            let (white, black) = (spelling(n % 100, n / 100), spelling((n * 7 + n / 100 + 1) % 100, n / 3));
            format!("[White \"{white}\"] [Black \"{black}\"] [Date \"{}.01.01\"] 1. e4 *\n", 2000 + n / 100)
        };
        numbers.map(game).collect()
    };
    let sandbox = Sandbox::new();
    sandbox.write("early.pgn", games(0..1000));
    sandbox.write("late.pgn", games(1000..2000));
    sandbox.ok(&["compile", "early.pgn", "-o", "c"]);
    let arguments = ["games", "--by", "player", "--columns", "game_id,white,black"];
    let early = split(&sandbox, &arguments);
    sandbox.ok(&["compile", "late.pgn", "-o", "c", "--append"]);
    let parts = split(&sandbox, &arguments);
    assert!(parts.iter().zip(&early).all(|(part, early)| part.starts_with(early)));

    let (_, log) = sandbox
        .both(&[&["export", "c", "--split", "train=0.8,test=0.2", "-o", "set.csv"], &arguments[..]].concat());
    let left_out = 2000 - parts[0].len() - parts[1].len();
    assert!(log.replace(',', "").starts_with(&format!("{left_out} of 2000 games are between")), "{log}");

    let people = |rows: &Vec<String>| -> BTreeSet<usize> {
        (0..100).filter(|&number| rows.iter().any(|row| row.contains(&surname(number)))).collect()
    };
    let [train, test] = parts.each_ref().map(people);
    assert!(train.is_disjoint(&test) && train.len() + test.len() == 100, "{train:?} {test:?}");
    assert!((2 * parts[1].len()..10 * parts[1].len()).contains(&parts[0].len()));
}

#[test]
fn a_sample_has_so_many_of_each_games_matching_rows() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    let rows = |flags: &[&str]| -> Vec<String> {
        let export = ["export", "c", "moves", "--where", "in_check", "--columns", "game_id,ply,fen"];
        sandbox.listed(&[&export, flags].concat()).lines().map(str::to_owned).collect()
    };
    let per_game = |rows: &[String]| -> Vec<usize> {
        rows.chunk_by(|a, b| a.split(',').next() == b.split(',').next()).map(<[_]>::len).collect()
    };
    let (all, drawn) = (rows(&[]), rows(&["--per-game", "3"]));
    assert!(distinct(&drawn).is_subset(&distinct(&all)) && distinct(&drawn).len() == drawn.len());
    assert_eq!(per_game(&drawn), per_game(&all).into_iter().map(|count| count.min(3)).collect::<Vec<_>>());
    assert_eq!(rows(&["--per-game", "3", "--threads", "1"]), drawn);
    assert_ne!(rows(&["--per-game", "3", "--seed", "1"]), drawn);
}

#[test]
fn a_bad_split_writes_nothing() {
    let sandbox = Sandbox::with_corpus(crate::support::FEW);
    for (arguments, cause) in [
        (["games", "--split", "train=0.9,test=0.3"], "add up to 1, and not to 1.2"),
        (["games", "--split", "a=0.5,A=0.5"], "twice"),
        (["games", "--split", "../a=0.5,b=0.5"], "cannot name a part"),
        (["games", "--split", "a=1,b=nan"], "share above 0"),
        (["games", "--per-game", "2"], "one row for a game"),
        (["moves", "--format", "epd"], "not moves"),
    ] {
        sandbox.fails(&[&["export", "c", "-o", "set.csv"], &arguments[..]].concat(), cause);
    }
    assert!(sandbox.files("").iter().all(|file| file.starts_with("c/")));
}
