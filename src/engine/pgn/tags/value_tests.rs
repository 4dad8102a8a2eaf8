//! These tests check that the values in real files are read as their writers mean them.

use shakmaty::CastlingMode;

use crate::chess::{Game, Keyword};
use crate::pgn::{Defect, Entry, Refusal, game_text, timing};
use crate::testing::{read_entries, read_games};

const LICHESS: &str = r#"[Site "https://lichess.org/abcdefgh"]"#;

fn game(text: &str) -> Game {
    let mut games = read_games(text);
    assert_eq!(games.len(), 1, "{text}");
    games.remove(0)
}

fn refusal(text: &str) -> Refusal {
    match read_entries(text.as_bytes(), 1 << 16).pop() {
        Some(Entry::Refused(refusal)) => refusal,
        other => panic!("{text} gives {other:?}"),
    }
}

fn warnings(text: &str) -> Vec<String> {
    match read_entries(text.as_bytes(), 1 << 16).pop() {
        Some(Entry::Accepted { warnings, .. }) => warnings,
        other => panic!("{text} gives {other:?}"),
    }
}

/// A game of knight moves with these clocks.
fn with_clocks(tags: &str, clocks: &[&str]) -> Game {
    let moves = ["Nf3", "Nf6", "Ng1", "Ng8"].iter().cycle().zip(clocks);
    game(&format!(
        "{tags} {}",
        moves.map(|(san, clock)| format!("{san} {{[%clk {clock}]}} ")).collect::<String>()
    ))
}

/// From the second move of each side on, with `-` for no value.
fn spent(game: &Game) -> String {
    let spent = timing(&game.tags, &game.clocks).seconds_spent(game.moves());
    let texts =
        spent[3..].iter().map(|seconds| seconds.map_or("-".to_owned(), |seconds| seconds.to_string()));
    texts.collect::<Vec<_>>().join(" ")
}

#[test]
fn evaluations_are_pawns_or_centipawns_as_their_form_shows() {
    let cases = [
        ("0.35", 35),
        ("-2", -200),
        ("0.35,20", 35),
        ("35,20", 35),
        ("-120, 18", -120),
        ("-\n35,\n20", -35),
        ("#0", 100_000),
    ];
    for (text, centipawns) in cases {
        let eval = game(&format!("1. e4 {{[%eval {text}]}}")).evals[0];
        assert_eq!(eval.centipawns_column(), Some(centipawns), "{text}");
    }
    let black_mates = game("1. f3 e5 2. g4 Qh4# {[%eval #0]}").evals[3];
    assert_eq!((black_mates.centipawns_column(), black_mates.mate()), (Some(-100_000), Some(0)));
}

#[test]
fn clocks_and_time_controls_settle_each_others_unit() {
    let cases: [(&str, &[&str], i32, f64); 11] = [
        ("5400+30", &["1:30", "1:29"], 5400, 5400.0),
        ("5400+30", &["1:30", "1:29:00"], 5400, 90.0),
        ("5400", &["1:\n29:\n40"], 5400, 5380.0),
        ("300", &["4:58"], 300, 298.0),
        ("600", &["10:00"], 600, 600.0),
        ("90+30", &["1:30:52"], 5400, 5452.0),
        ("90+30", &["0:01:30"], 90, 90.0),
        ("3+2", &["0:03:00"], 180, 180.0),
        ("15+0", &["0:00:30"], 15, 30.0),
        ("40/90+30:30+30", &["1:29:00"], 5400, 5340.0),
        ("10|0", &["0:09:59"], 600, 599.0),
    ];
    for (control, clocks, base, first) in cases {
        let game = with_clocks(&format!("[TimeControl \"{control}\"]"), clocks);
        let found = (game.header.time_control.unwrap().base, game.clocks[0].seconds().unwrap());
        assert_eq!(found, (base, first), "{control} {clocks:?}");
    }
}

#[test]
fn the_time_spent_is_right_or_unknown() {
    let arena = format!("{LICHESS} [Event \"Hourly Arena\"]");
    let rated = format!("{LICHESS} [Event \"Rated Bullet game\"]");
    let cases: [(&str, &str, &[&str], &str); 15] = [
        ("", "60+2", &["60", "60", "57.5", "61"], "4.5 1"),
        ("", "10+0.1", &["10", "10", "9.5", "10.05"], "0.6 0.05"),
        // The second period's time comes with the first one's last move, or later.
        ("", "2/60:30+1", &["59", "59", "85", "55", "84", "80"], "4 4 2 6"),
        ("", "2/60:30+1", &["59", "59", "85", "55", "84", "50"], "4 - 2 6"),
        ("", "2/60", &["59", "59", "110", "112", "100", "100", "150", "151"], "9 7 10 12 10 9"),
        // Time that the tag does not announce.
        ("", "60", &["60", "60", "80", "55", "70", "50"], "- 5 10 5"),
        ("", "60", &["60", "60", "61", "55", "62", "50", "63", "45"], "- - - - - -"),
        ("", "?", &["60", "60", "50", "55"], "10 5"),
        ("", "?", &["60", "60", "50", "61"], "- -"),
        ("", "1/86400", &["20:00:00", "23:00:00", "19:00:00", "21:00:00"], "- -"),
        ("", "*60", &["60", "60", "50", "55"], "- -"),
        // Berserk halves the clock; or, where it does not, shows only in a clock that never rises.
        (&arena, "180+2", &["90", "180", "89", "179"], "1 3"),
        (&arena, "60+2", &["60", "60", "59", "61"], "- 1"),
        (&rated, "60+2", &["60", "60", "59", "61"], "3 1"),
        (&rated, "60+0", &["60", "60", "74", "59"], "- 1"),
    ];
    for (tags, control, clocks, expected) in cases {
        let game = with_clocks(&format!("{tags} [TimeControl \"{control}\"]"), clocks);
        assert_eq!(spent(&game), expected, "{tags} {control} {clocks:?}");
    }
    let mate =
        "[TimeControl \"180+2\"] 1. f3 {[%clk 180]} e5 {[%clk 180]} 2. g4 {[%clk 181]} Qh4# {[%clk 179]}";
    assert_eq!([spent(&game(mate)), spent(&game(&format!("{LICHESS} {mate}")))], ["1 3", "1 1"]);
}

#[test]
fn terminations_are_read_in_their_writers_words() {
    let cases = [
        (
            "normal",
            "Time lord won by resignation|Time lord a gagné par abandon|Time lord ha ganado por abandono",
        ),
        (
            "normal",
            "x a gagné par échec et mat|x gewinnt durch Aufgabe|x venceu por desistência|Partie nulle",
        ),
        ("normal", "3-fold rep|50-move rule|Fifty moves rule|insufficient material|White mates|stalemate"),
        ("time", "time forfeit|x won on time|x a gagné au temps|x ha ganado por tiempo|x gewinnt auf Zeit"),
        ("time", "Game drawn by timeout vs insufficient material|x выиграл по времени"),
        ("abandoned", "Abandoned|x won - game abandoned|x a gagné - partie abandonnée|stalled connection"),
        ("rules", "Rules infraction|illegal move"),
        ("adjudication", "adjudication|TCEC draw rule|SyzygyTB"),
        ("other", "death|emergency|sometimes"),
    ];
    for (kind, texts) in cases {
        for text in texts.split('|') {
            let header = game(&format!("[White \"time Lord\"] [Termination \"{text}\"] *")).header;
            assert_eq!(header.termination.unwrap().name(), kind, "{text}");
        }
    }
}

#[test]
fn a_foreign_piece_letter_is_never_a_pawns_file() {
    for moves in ["1. e4 e5 2. Cc3", "1. e4 e5 2. cc3", "1. d4 c5 2. e3 a6 3. c3 cxd4 4. Cxd4", "1. Sf3 d5"] {
        let refusal = refusal(&format!("{moves} a5 h3 h6 *"));
        assert!(
            matches!(refusal.defect, Defect::ForeignLetter(_) | Defect::GarbledMove(_)) && refusal.is_game,
            "{moves}"
        );
    }
    for moves in ["1. E4 D5 2. EXD5", "1. e4 d5 2. Exd5", "1. c4 d5 2. Nf3 a6 3. Cxd5"] {
        assert_eq!(
            game(&format!("[Event \"\"] {moves}")).words.last().unwrap().parts().unwrap().to.to_string(),
            "d5",
            "{moves}"
        );
    }
    assert_eq!(game("1. e4 e5 2. bb5 a6 3. h3 h6").words[2].parts().unwrap().to_string(), "Bf1-b5");
}

#[test]
fn the_start_is_the_one_that_the_tags_mean() {
    let fen = r#"[FEN "4k3/8/8/8/8/8/8/4K2R w K - 0 1"]"#;
    assert_eq!(refusal("[Variant \"Chess960\"] 1. e4 *").defect, Defect::Chess960WithoutFen);
    assert_eq!(game("[Variant \"Chess960\"] [SetUp \"0\"] 1. e4 *").start, None);
    assert_eq!(game(&format!("[SetUp \"0\"] {fen} 1. e4 *")).start, None);
    assert!(game(&format!("[SetUp \"0\"] {fen} 1. O-O *")).start.is_some());
    assert!(warnings("[SetUp \"1\"] 1. e4 *")[0].contains("no FEN"));

    for (variant, uci) in [("Standard", "e1g1"), ("Fischerandom", "e1h1")] {
        let read = game(&format!("[Variant \"{variant}\"] {fen} 1. O-O *"));
        let again = game(&game_text(&read, None));
        assert_eq!(again.words[0].parts().unwrap().uci(again.castling_mode), uci);
    }
    let usual_start = game("[Variant \"960\"] [SetUp \"0\"] 1. e4 *");
    assert_eq!(game(&game_text(&usual_start, None)).castling_mode, CastlingMode::Chess960);
}

#[test]
fn a_tag_pair_may_be_wrapped_anywhere() {
    let clean = "[Event \"The long name\"] [White \"A\"] [Black \"B\"] 1. e4 *";
    let spaces = clean.match_indices(' ').map(|(at, _)| format!("{}\n{}", &clean[..at], &clean[at + 1..]));
    let others = [
        clean.replace(' ', "\n"),
        clean.replace("\"]", "\"\n]"),
        clean.replace('[', "[\n"),
        clean.replace(']', "]]"),
    ];
    for text in spaces.chain(others) {
        let expected = game(clean);
        assert_eq!(read_games(format!("{text}\n\n{text}")), [expected.clone(), expected], "{text}");
    }
}

#[test]
fn a_stray_closing_bracket_is_passed_over_unless_it_may_end_a_variation() {
    for moves in ["1. e4 e5 2. Nf3 (2. f4)) 2... Nc6", "1. e4 {a}} e5 2. Nf3 Nc6", "1. e4 e5 2. Nf3 Nc6) *"] {
        assert_eq!(game(moves).words.len(), 4, "{moves}");
        assert!(warnings(moves)[0].contains("closes nothing"));
    }
    // The variation's opening bracket is lost, and its move is legal for the other side.
    for moves in ["1. e4 e6 2. e5 2. d5) 2... a6 *", "1. e4 e6 2. e5 2. d5) *"] {
        assert_eq!(refusal(moves).defect, Defect::StrayCloser(')'), "{moves}");
    }
    assert_eq!(game("1. e4 (1. d4\n% :-)\n) e5 *").words.len(), 2);
}

#[test]
fn a_result_tag_of_a_star_gives_way_to_the_movetext() {
    assert_eq!(game("[Result \"*\"] 1. e4 0-1").header.outcome.name(), "0-1");
    assert_eq!(game("[Result \"1-0\"] 1. e4 *").header.outcome.name(), "1-0");
}

#[test]
fn a_refused_game_is_kept_letter_for_letter() {
    let bad = "1. ♘f3 {“Да” — ½ ±} ♞f6 2. ♔e3… ½–½";
    assert_eq!(refusal(&format!("[White \"É\"]\n\n{bad}")).pgn, format!("[White \"É\"]\n\n{bad}"));
    let entries = read_entries(format!("1. e4 {{½…}} *\n{bad}\n1. d4 {{♙}} *").as_bytes(), 1 << 16);
    assert!(matches!(&entries[..], [_, Entry::Refused(refusal), _] if refusal.pgn == bad), "{entries:?}");
}

#[test]
fn exported_games_have_the_whole_roster_and_standard_dates() {
    let tags =
        |date: &str| game_text(&game(&format!("[ECO \"B00\"] [White \"\"] [Date \"{date}\"] 1-0")), None);
    let expected = "[Event \"?\"]\n[Site \"?\"]\n[Date \"2021.03.04\"]\n[Round \"?\"]\n[White \"?\"]\n[Black \"?\"]\n\
                    [Result \"1-0\"]\n[ECO \"B00\"]\n\n1-0\n\n";
    assert_eq!(tags("4 March 2021"), expected);
    assert!(tags("").contains("[Date \"????.??.??\"]"));
    let doubtful = tags("04.03.2021");
    assert!(doubtful.contains("[Date \"2021.??.??\"]") && doubtful.contains("[OriginalDate \"04.03.2021\"]"));
}

#[test]
fn a_result_that_pgn_cannot_write_is_exported_in_a_tag() {
    let exported = |result: &str| game_text(&game(&format!("[Result \"{result}\"] 1. e4")), None);
    for (written, standard) in [("0-0", "*"), ("+/-", "1-0"), ("½-0", "*"), ("0-1 ff", "0-1")] {
        let tags = format!("[Result \"{standard}\"]\n[OriginalResult \"{written}\"]");
        assert!(exported(written).contains(&tags), "{}", exported(written));
    }
    for written in ["1-0", "½-½", "draw", "*"] {
        assert!(!exported(written).contains("Original"), "{written}");
    }
}
