//! This module tests which games count as duplicates, and what a game gains when a copy is merged into it.

use plyscan_engine::chess::{Game, GameId};
use plyscan_engine::pgn;
use plyscan_engine::testing::read_games;

use super::index::DuplicateIndex;
use super::merge::merge;

/// Builds a game from its movetext and from tags written like `White=Alder;Round=3`.
fn game_with(tags: &str, movetext: &str) -> Game {
    let pairs = tags.split(';').filter_map(|pair| pair.split_once('='));
    let tags: String = pairs.map(|(name, value)| format!("[{name} \"{value}\"]")).collect();
    read_games(format!("[Annotator \"\"] {tags} {movetext} *")).remove(0)
}

fn game(tags: &str, plies: usize) -> Game {
    game_with(
        tags,
        &["Nf3", "Nf6", "Ng1", "Ng8"].into_iter().cycle().take(plies).collect::<Vec<_>>().join(" "),
    )
}

fn are_duplicates(first: &Game, second: &Game) -> bool {
    let mut index = DuplicateIndex::default();
    index.add(GameId(0), first);
    index.find_or_add(GameId(1), second).is_some()
}

#[test]
fn a_game_is_skipped_only_when_it_is_the_same_beyond_doubt() {
    let cases = [
        ("White=Alder, Ann", "White=ALDER,A.", 8, true),
        ("White=Alder, Ann B", "White=Ann Alder", 8, true),
        ("White=Alder, Ann", "White=Alder A", 8, true),
        ("White=Alder, Ann", "White=Alder", 8, true),
        ("White=Alder, Hilda", "White=Alder,Hil", 8, true),
        ("White=Alder-Birch, Ann", "White=Alder Birch, Ann", 8, true),
        ("White=O'Cedar, Cy", "White=OCedar, Cy", 8, true),
        ("White=Sultan Khan, Mir", "White=Mir Sultan Khan", 8, true),
        ("White=Grünbach, Jörg", "White=Gruenbach,J", 8, true),
        ("White=Alder, Ann", "White=Alder, Anna", 80, false),
        ("White=Alder, Ann", "White=Alder, B", 80, false),
        ("White=alder_7", "White=alder7", 80, false),
        ("White=Alder", "Black=Alder", 80, false),
        ("White=Alder;WhiteFideId=900001", "White=Alder;WhiteFideId=900002", 80, false),
        ("Date=1984.04.02", "Date=1991.10.12", 80, false),
        ("Date=1984.04.02", "Date=1984.??.??", 30, true),
        ("Date=1984.04.02", "Date=1984.??.??", 8, false),
        ("Event=Open;Date=1984.??.??", "Event=Cup;Date=1984.??.??", 30, false),
        ("Event=Open;Date=1984.04.02", "Event=1st Open;Date=1984.04.02", 30, true),
        ("Event=Open", "Event=1st Open", 80, true),
        ("Round=4", "Round=04.12", 8, true),
        ("Round=4.1", "Round=4.2", 80, false),
        ("Round=1;Result=1-0", "Round=2;Result=1-0", 0, false),
        ("Result=1-0", "Result=0-1", 0, false),
        ("Site=https://lichess.org/aaaaaaaa", "Site=https://lichess.org/aaaaaaaA", 80, false),
        (
            "Site=https://lichess.org/aaaaaaaa;Event=A",
            "Site=http://lichess.org/aaaaaaaa/black;Event=B",
            4,
            true,
        ),
        ("Site=https://club.example.org;Event=A", "Site=https://club.example.org;Event=B", 4, false),
        (
            "Site=https://club.example.org/2024;Event=A",
            "Site=https://club.example.org/2024;Event=B",
            4,
            false,
        ),
        ("id=aaaaaaaa", "id=bbbbbbbb", 80, false),
        ("WhiteElo=1500", "WhiteElo=922", 7, false),
        ("White=A;Black=B;WhiteElo=2400", "White=A;Black=B;WhiteElo=2405", 80, true),
        ("UTCTime=10:00:00", "UTCTime=10:01:00", 4, false),
        ("FEN=4k3/8/8/8/8/8/8/4K2R w K -", "FEN=4k3/8/8/8/8/8/8/4K2R w - -", 0, false),
    ];
    for (first, second, plies, expected) in cases {
        assert_eq!(
            are_duplicates(&game(first, plies), &game(second, plies)),
            expected,
            "{first} and {second}"
        );
        assert_eq!(
            are_duplicates(&game(second, plies), &game(first, plies)),
            expected,
            "{second} and {first}"
        );
    }
}

#[test]
fn copies_with_different_notes_clocks_or_evaluations_both_stay() {
    for (first, second, expected) in [
        ("1. e4 {Best by test}", "1. e4", true),
        ("1. e4! {Best\nby test}", "1. e4 $1 { Best by test [%clk 0:01:00] }", true),
        ("1. e4 {[%clk 0:00:59.8]}", "1. e4 {[%clk 0:01:00]}", true),
        ("1. e4 {Best by test}", "1. e4 {Too early}", false),
        ("1. e4 e5 (1... c5)", "1. e4 e5 (1... e6)", false),
        ("1. e4 (1. d4 {solid} 1... d5) e5", "1. e4 (1.d4 {solid} d5) e5", true),
        ("1. e4 {[%eval 0.2]}", "1. e4 {[%eval 0.3]}", false),
        ("1. e4 {[%clk 0:00:50]}", "1. e4 {[%clk 0:01:00]}", false),
    ] {
        assert_eq!(
            are_duplicates(&game_with("", first), &game_with("", second)),
            expected,
            "{first} and {second}"
        );
    }
}

#[test]
fn the_game_that_stays_has_what_either_copy_knew() {
    let mut game = game_with(
        "Event=Open;Date=2024.??.??;Round=4;White=Alder,A;Black=Birch, Bo;WhiteElo=0;BlackElo=2200",
        "1. e4 {[%eval 0.20,18]} e5 {[%eval 0.25,18]}",
    );
    let copy = game_with(
        "Event=1st Open;Date=2024.01.02;Round=4.12;White=Alder, Ann;Black=Birch,B;Result=1-0;WhiteElo=2400;BlackElo=2205",
        "1. e4 {Best by test [%clk 0:01:00]} e5",
    );
    merge(&mut game, copy.clone());
    let expected = "[Event \"Open\"]\n[Site \"?\"]\n[Date \"2024.01.02\"]\n[Round \"4.12\"]\n[White \"Alder, Ann\"]\n\
        [Black \"Birch, Bo\"]\n[Result \"1-0\"]\n[Annotator \"\"]\n[WhiteElo \"2400\"]\n[BlackElo \"2200\"]\n\
        [OtherEvent \"1st Open\"]\n[OtherBlackElo \"2205\"]\n\n\
        1. e4 {Best by test [%clk 0:01:00]} {[%eval 0.20,18]} 1... e5 {[%eval 0.25,18]}\n1-0\n\n";
    assert_eq!(pgn::game_text(&game, None), expected);
    assert_eq!((game.header.ratings.white, game.header.date.day()), (Some(2400), Some(2)));

    let merged_once = game.clone();
    merge(&mut game, copy);
    assert_eq!(game, merged_once);
}

#[test]
fn each_of_many_games_with_the_same_moves_is_found_again() {
    let mut index = DuplicateIndex::default();
    let surname =
        |number: u64| -> String { number.to_string().bytes().map(|digit| char::from(digit + 49)).collect() };
    let tags =
        |number: u64, first_name: &str| format!("White=Mc{}, {first_name};Black=Birch, Bo", surname(number));
    for number in 0..200 {
        assert!(index.find_or_add(GameId(2 * number), &game(&format!("Round={number}"), 4)).is_none());
        assert!(index.find_or_add(GameId(2 * number + 1), &game(&tags(number, "Ann"), 4)).is_none());
    }
    for number in 0..200 {
        let mut twin_of = |tags: &str| index.find_or_add(GameId(999), &game(tags, 4)).map(|twin| twin.id.0);
        assert_eq!(twin_of(&format!("Round={number}")), Some(2 * number));
        assert_eq!(twin_of(&tags(number, "A")), Some(2 * number + 1));
    }
}
