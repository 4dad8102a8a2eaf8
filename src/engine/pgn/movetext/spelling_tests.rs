//! This module tests how other programs and languages spell evaluations, times and moves, and how games are salvaged.

use crate::chess::{Game, Keyword};
use crate::pgn::{Defect, Entry, PieceLetters, ReadOptions, game_text, timing};
use crate::testing::{read_entries_with, read_games};

fn entry(text: &str, options: &ReadOptions) -> Entry {
    let mut entries = read_entries_with(text.as_bytes(), 1 << 16, options);
    assert_eq!(entries.len(), 1, "{text}");
    entries.remove(0)
}

fn game_with(text: &str, options: &ReadOptions) -> Game {
    match entry(text, options) {
        Entry::Accepted { game, .. } => game,
        Entry::Refused(refusal) => panic!("{text}: {}", refusal.defect),
    }
}

fn game(text: &str) -> Game {
    game_with(text, &ReadOptions::default())
}

/// Formats the values, with `-` for a missing one.
fn shown<T: ToString>(values: impl IntoIterator<Item = Option<T>>) -> String {
    let texts = values.into_iter().map(|value| value.map_or("-".to_owned(), |value| value.to_string()));
    texts.collect::<Vec<_>>().join(" ")
}

/// Returns the game's evaluations, clocks and move times, each as one text.
fn readings(game: &Game) -> [String; 3] {
    let evals = game.evals.iter().map(|eval| {
        eval.mate().map(|moves| format!("#{moves}")).or(eval.centipawns().map(|value| value.to_string()))
    });
    let clocks = game.clocks.iter().map(|clock| clock.seconds());
    [shown(evals), shown(clocks), shown(game.elapsed.iter().map(|time| time.0.seconds()))]
}

#[test]
fn a_profile_counts_from_the_whole_game_if_its_first_moves_were_cut_off() {
    const FEN: &str = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2";
    for (profile, evals) in [("0,4,0,1,2,3,4", "3 4"), ("0,2,0,1,2", "1 2"), ("0,7,0,1,2,3,4,5,6,7", "")] {
        let game = game(&format!("[FEN \"{FEN}\"] {{[%evp {profile}]}} 2. Nf3 Nc6"));
        assert_eq!(readings(&game)[0], evals, "{profile}");
        assert!(!game_text(&game, None).contains("%eval"), "{profile}");
    }
}

#[test]
fn evaluations_and_times_are_read_in_each_programs_spelling() {
    let cases = [
        ("1. e4 {[%emt 0:00:07]} e5 {[%emt 1:02.5]} 2. Nf3", ["", "", "7 62.5 -"]),
        ("1. e4 {[%clkc 18000]} e5 {[%clkc 0:02:59.51]}", ["", "180 179.51", ""]),
        ("{[%evp 0,3,20,31,32767,-29997]} 1. e4 e5 2. Nf3", ["31 - #-2", "", ""]),
        ("{[%evp 2,3,15,40]} 1. e4 e5 2. Nf3 {[%eval 0.2]}", ["- 15 20", "", ""]),
        ("1. e4 {[%timestamp 1]} e5 {[%clk 0:09: 58][%timestamp 75]}", ["", "- 598", "0.1 7.5"]),
        ("1. e4 {[%eval - 0.2]} e5 {[%clk 0: 09:58. 5]}", ["-20 -", "- 598.5", ""]),
        (
            "1. f3 {[%eval -20,9]} e5 2. g4 {[%eval -32766,1]} Qh4# {[%eval -32767,0]}",
            ["-20 - #-1 #0", "", ""],
        ),
        // These scores are from the mover's point of view.
        (
            "1. e4 {+0.35/18 0.5s} e5 {-0.30/17 1.25s} 2. f4 {book} Qh4+ {+M5/30 0.01s}",
            ["35 30 - #-2", "", "0.5 1.25 - 0.01"],
        ),
        // These scores are from White's point of view.
        (
            "1. e4 {d=30, mt=9000, tl=296000, wv=0.25,} e5 {d=28, mt=00:00:05, tl=295500, wv=0.31,}",
            ["25 31", "296 295.5", "9 5"],
        ),
        // These comments give no values, as a person could have written them.
        ("1. e4 {wins 3/4 of games} e5 {wv=1} 2. Nf3 {+0.35/18}", ["", "", ""]),
    ];
    for (text, expected) in cases {
        let game = game(text);
        assert_eq!(readings(&game), expected, "{text}");
        assert_eq!(readings(&read_games(game_text(&game, None))[0]), expected, "{text}, exported");
    }
}

#[test]
fn time_controls_are_read_in_words() {
    let cases = [
        ("90 min + 30 sec / move", Some((5400, 30, "classical"))),
        ("90 minutes for 40 moves, then 30 minutes, with 30 seconds per move", Some((5400, 30, "classical"))),
        ("90'/40 + 30' + 30\\\"", Some((5400, 30, "classical"))),
        ("40/120, SD/30 d5", Some((7200, 0, "classical"))),
        ("G/60 d5", Some((3600, 0, "classical"))),
        ("G/5 d0", Some((300, 0, "blitz"))),
        ("G/15 inc/10", Some((900, 10, "rapid"))),
        ("1 hour 30 minutes", Some((5400, 0, "classical"))),
        ("3 min plus 2 sec increment", Some((180, 2, "blitz"))),
        ("5/move", Some((0, 5, "blitz"))),
        ("inf", None),
        ("as long as it takes", None),
    ];
    for (text, expected) in cases {
        let header = game(&format!("[TimeControl \"{text}\"] 1. e4 *")).header;
        let found = header
            .time_control
            .map(|control| (control.base, control.increment, header.speed.unwrap().name()));
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn a_move_within_the_delay_took_an_unknown_time() {
    let text = "[TimeControl \"G/60 d5\"] 1. e4 {[%clk 1:00:00]} e5 {[%clk 1:00:00]} \
        2. Nf3 {[%clk 0:59:50]} Nc6 {[%clk 1:00:00]}";
    let game = game(text);
    assert_eq!(shown(timing(&game.tags, &game.clocks).seconds_spent(game.moves())), "- - - 15 -");
}

#[test]
fn other_piece_letters_give_the_english_game() {
    let english = "1. e4 d5 2. exd5 Nf6 (2... Qxd5 3. Nc3) 3. Bb5+ {Sb5, Cb5} c6 4. dxc6 Qb6 5. cxb7+ Kd8 6. bxa8=N Rg8 *";
    for letters in ["KDTLS", "RDTFC", "RDTAC", "K,D,T,L,P", "КрФЛСК"] {
        let own: Vec<String> = match letters {
            "КрФЛСК" => ["Кр", "Ф", "Л", "С", "К"].map(String::from).into(),
            _ => letters.chars().filter(|&letter| letter != ',').map(String::from).collect(),
        };
        let respell =
            |letter: char| "KQRBN".find(letter).map_or(letter.to_string(), |piece| own[piece].clone());
        let text: String = english.chars().map(respell).collect();
        let options = ReadOptions { letters: Some(letters.parse().unwrap()), salvage: false };
        assert_eq!(game_with(&text, &options), game(english), "{text}");
        let Entry::Refused(refusal) = entry(&text, &ReadOptions::default()) else {
            panic!("{text} is English")
        };
        assert!(refusal.defect.to_string().contains("--piece-letters"), "{text}: {}", refusal.defect);
    }
    for letters in ["", "KDTL", "KDTLSB", "KDTLL", "KDTL5"] {
        assert!(letters.parse::<PieceLetters>().is_err(), "{letters}");
    }
}

#[test]
fn salvage_keeps_the_moves_before_one_that_cannot_be_played() {
    let options = ReadOptions { letters: None, salvage: true };
    for (moves, cut) in [
        ("2. Ke3 {0-1} Nc6 (2... d5 1/2-1/2) 1-0", "illegal move 2. Ke3"),
        ("2. Nc6 1-0", "illegal move 2. Nc6"),
    ] {
        let game = game_with(&format!("[White \"A\"] 1. e4 {{[%clk 60]}} e5 {{Solid}} {moves}"), &options);
        let kept = self::game(&format!("[White \"A\"] [Cut \"{cut}\"] 1. e4 {{[%clk 60]}} e5 {{Solid}} 1-0"));
        assert_eq!(game, kept);
    }
    let Entry::Refused(refusal) = entry("[White \"A\"] 1. e4 e5 2. Sf3 1-0", &options) else {
        panic!("it is cut")
    };
    assert!(matches!(refusal.defect, Defect::ForeignLetter(_)));
}
