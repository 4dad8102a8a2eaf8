//! These tests check that indexes on conditions spare the replay, follow every change, and never change an answer.

use std::path::{Path, PathBuf};

use plyscan_engine::language::{Library, Query};
use plyscan_engine::pgn::game_text;
use plyscan_engine::testing::{narrow_games, random_game, random_games, rng};
use rand::prelude::*;
use tempfile::TempDir;

use super::{Change, join};
use crate::compile::{CompileOptions, compile};
use crate::corpus::{Corpus, Mode};
use crate::scan::{Plan, Scan, ScanOptions};
use crate::testing::naive_values::Generator;
use crate::testing::{compile_games, compile_text};

fn query(text: &str) -> Query {
    Query::parse(text).unwrap()
}

/// Checks that a search finds the games that plain replay does, and returns the number of games that it replayed.
fn replayed(corpus: &Corpus, query: &Query) -> u64 {
    let plain = Plan::new(query.to_game_expr(), ScanOptions { skip: false, ..ScanOptions::default() });
    let (indexed, plain) = (Scan::new(corpus, query.to_game_expr()), Scan::with_plan(corpus, plain));
    let of_morsel = |morsel| {
        let found = indexed.select(morsel).unwrap();
        assert_eq!(found.games, plain.select(morsel).unwrap().games, "{}", query.text());
        found.metrics.replayed
    };
    corpus.morsels().into_iter().map(of_morsel).sum()
}

fn with_path((guard, corpus): (TempDir, Corpus)) -> (TempDir, PathBuf) {
    (guard, corpus.path().to_owned())
}

fn attachments(folder: &Path) -> usize {
    let files = std::fs::read_dir(folder.join("scan")).unwrap().flatten();
    files.filter(|file| file.path().extension().is_some_and(|kind| kind == "attachment")).count()
}

#[test]
fn random_conditions_have_the_same_answers_with_their_indexes() {
    let mut rng = rng(31);
    let mut games = narrow_games(&mut rng, 6);
    games.extend([0, 1, 2, 3, 5, 8, 13, 21, 34, 70].map(|plies| random_game(&mut rng, plies)));
    let ((_guard, folder), mut texts) = (with_path(compile_games(&games)), Vec::new());
    for round in 0..40 {
        let text = Generator { rng: &mut rng, variables: 0 }.condition(1 + round % 2).text;
        if let Some(parsed) = Query::parse(&text).ok().filter(|parsed| parsed.to_game_expr().needs_replay()) {
            Change::index(&folder, &parsed).unwrap().commit().unwrap();
            texts.push(text);
        }
    }
    let corpus = Corpus::open(&folder).unwrap();
    corpus.verify().unwrap();
    assert!(texts.len() > 20);
    for a in &texts {
        assert_eq!(replayed(&corpus, &query(a)), 0, "{a}");
        assert_eq!(replayed(&corpus, &query(&format!("not Ever({a})"))), 0, "{a}");
        let b = texts.choose(&mut rng).unwrap();
        for text in [
            format!("({a}) and ({b})"),
            format!("({a}) or not ({b})"),
            format!("Count({a}) < 2 and Prev({b})"),
            format!("Always({a}) or Ever({b}) and capture_made"),
        ] {
            Query::parse(&text).iter().for_each(|parsed| _ = replayed(&corpus, parsed));
        }
    }
}

#[test]
fn the_index_of_themes_answers_each_theme_for_each_side_within_forty_bytes() {
    let examples = Library::all_themes().map(|theme| theme.theme_example.as_ref().unwrap().pgn() + "\n\n");
    let (_guard, folder) = with_path(compile_text(&examples.collect::<String>(), &CompileOptions::default()));
    Change::index_themes(&folder).unwrap().commit().unwrap();
    let corpus = Corpus::open(&folder).unwrap();
    let bits = corpus.manifest().indexes[0].keys.len();
    assert!(bits <= 8 * 39, "{bits} bits");
    for theme in Library::all_themes() {
        for side in ["white", "black", "any"] {
            let query = Query::from_theme(theme, side).unwrap();
            assert_eq!(replayed(&corpus, &query), 0, "{}", query.text());
        }
    }
    let forks = Scan::new(&corpus, query("fork(white)").to_game_expr()).count().unwrap().matched;
    assert!((1..=forks).contains(&replayed(&corpus, &query("capture_made and fork(white)"))));
    assert!(Change::index_themes(&folder).unwrap().is_idle());
}

#[test]
fn an_index_follows_every_change() {
    let mut rng = rng(32);
    let (_guard, folder) = with_path(compile_games(&random_games(&mut rng, 70)));
    let (_other_guard, other) = with_path(compile_games(&random_games(&mut rng, 3)));
    let more = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&more, game_text(&random_game(&mut rng, 90), None)).unwrap();
    let indexed = query("Count(capture_made) > 4 or Ever(in_check(white) and tag(Event, Open))");
    let check = |change: Option<Change>| {
        change.into_iter().for_each(|change| change.commit().unwrap());
        let corpus = Corpus::open(&folder).unwrap();
        corpus.verify().unwrap();
        assert_eq!((replayed(&corpus, &indexed), attachments(&folder)), (0, corpus.entries().len()));
    };
    check(Change::index(&folder, &indexed).ok());
    compile(&[&more], &folder, &CompileOptions { mode: Mode::Append, ..CompileOptions::default() }).unwrap();
    check(None);
    join(&[Corpus::open(&other).unwrap()], &folder, Mode::Append).unwrap();
    check(None);
    check(Some(Change::edit(&folder, &query("min_ply(30)"), &[("Event", "Open")]).unwrap()));
    check(Some(Change::remove(&folder, &query("max_ply(20)")).unwrap()));
    check(Some(Change::compact(&folder).unwrap()));

    join(&[Corpus::open(&folder).unwrap()], &other, Mode::Overwrite).unwrap();
    Change::drop_index(&folder, indexed.text()).unwrap().commit().unwrap();
    assert_eq!((attachments(&folder), attachments(&other)), (0, 0));
    assert!(replayed(&Corpus::open(&folder).unwrap(), &indexed) > 0);
}

#[test]
fn a_changed_definition_does_not_meet_the_old_bits() {
    let (_guard, folder) =
        with_path(compile_text("1. e4 d5 2. exd5 *\n1. f3 e5 2. g4 Qh4# *", &CompileOptions::default()));
    let sharp = |meaning: &str| {
        let mut library = Library::default();
        library.define(&format!("define sharp = {meaning}"), "mine.ply").unwrap();
        Query::parse_with("sharp", &library).unwrap()
    };
    Change::index(&folder, &sharp("capture_made")).unwrap().commit().unwrap();
    let corpus = Corpus::open(&folder).unwrap();
    assert_eq!(
        (replayed(&corpus, &sharp("capture_made")), replayed(&corpus, &sharp("in_check(white)"))),
        (0, 2)
    );
    Change::index(&folder, &sharp("in_check(white)")).unwrap().commit().unwrap();
    assert_eq!(Corpus::open(&folder).unwrap().manifest().indexes.len(), 1);
}

#[test]
fn what_cannot_be_indexed_is_refused_with_the_cause() {
    let (_guard, folder) = with_path(compile_text("1. e4 *", &CompileOptions::default()));
    for (text, cause) in [
        ("year > 2000", "needs no index"),
        ("Count(player(Alder) or capture_made) > 3", "answer of player can change"),
    ] {
        assert!(Change::index(&folder, &query(text)).unwrap_err().to_string().contains(cause), "{text}");
    }
    assert!(Change::drop_index(&folder, "fork").unwrap_err().to_string().contains("has no index \"fork\""));
}
