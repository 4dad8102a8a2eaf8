//! This module tests that PGN is split, parsed and written correctly, and that bad games are refused.

use std::fmt::Write;

use rand::prelude::*;
use shakmaty::san::SanPlus;
use shakmaty::{Position, Role};

use super::tags::date;
use super::{Defect, Entry, game_text, limits};
use crate::chess::{Game, Keyword, MoveWord, Speed};
use crate::testing::{Replayed, random_games, read_entries, read_games, rng};

const BEFORE: &str = "[White \"Before\"]\n\n1. e4 *\n\n";
const AFTER: &str = "\n\n[White \"After\"]\n\n1. d4 *\n";

/// Returns the defect of a game that stands between two good ones, which must both be kept.
fn defect_of(text: &str) -> Defect {
    match &read_entries(format!("{BEFORE}[Event \"E\"]\n{text}{AFTER}").as_bytes(), 1 << 16)[..] {
        [Entry::Accepted { .. }, Entry::Refused(refusal), Entry::Accepted { game, .. }]
            if game.words.len() == 1 =>
        {
            refusal.defect.clone()
        }
        other => panic!("{} gives {} entries", &text[..text.len().min(80)], other.len()),
    }
}

fn spell_move(rng: &mut StdRng, trace: &Replayed, ply: usize) -> String {
    let (before, m) = (&trace.positions[ply - 1], trace.moves[ply].unwrap());
    let (san, parts) = (
        SanPlus::from_move(before.clone(), m).to_string(),
        MoveWord::from_move(before.turn(), m).parts().unwrap(),
    );
    let letter = if m.role() == Role::Pawn { String::new() } else { m.role().upper_char().to_string() };
    let promotion = m.promotion().map(|role| format!("={}", role.upper_char())).unwrap_or_default();
    let spelled = match rng.random_range(0..10) {
        0 => parts.uci(shakmaty::CastlingMode::Standard),
        1 if !m.is_castle() => {
            format!("{letter}{}{}{}{promotion}", parts.from, if m.is_capture() { "x" } else { "-" }, parts.to)
        }
        2 => san.replace('O', "0").replace('x', ":").replace('=', ""),
        3 => san.replace('N', "♘").replace('Q', "♛").replace('-', "–").replace('x', "×"),
        4 => san.replace(['+', '#', 'x'], "").replace('O', "o").replace('N', "n"),
        5 if m.is_en_passant() => format!("{} e.p.", san.trim_end_matches(['+', '#'])),
        _ => san,
    };
    spelled
        + [
            "",
            "",
            "",
            "",
            "!",
            "?!",
            " $14",
            "±",
            " +-",
            " (1. a4 {a)} (1. h4))",
            " {[Event \"no\"]}",
            " ; aside\n",
        ]
        .choose(rng)
        .unwrap()
}

fn spell_game(rng: &mut StdRng, game: &Game) -> String {
    let (trace, mut text) = (Replayed::from_game(game), String::new());
    for (name, value) in game.tags.iter() {
        let name = if rng.random_bool(0.2) { name.to_uppercase() } else { name.to_owned() };
        let (gap, end) =
            ([" ", "  ", "\t"].choose(rng).unwrap(), ["]\n", "]\n", " ] ", "]\n\n"].choose(rng).unwrap());
        write!(text, "[{name}{gap}\"{}\"{end}", value.replace('"', "\\\"")).unwrap();
    }
    for ply in 1..trace.positions.len() {
        let before = &trace.positions[ply - 1];
        if before.turn().is_white() || rng.random_bool(0.1) {
            write!(text, "{}{}", before.fullmoves(), [".", ". ", "... ", " ", "…"].choose(rng).unwrap())
                .unwrap();
        }
        text +=
            &(spell_move(rng, &trace, ply) + [" ", " ", "\n", "\u{a0}", "\n\n", "\t "].choose(rng).unwrap());
    }
    let result = game.header.outcome.name();
    text + &[result.to_owned(), result.replace("1/2", "½"), result.replace('-', " - ")]
        .choose(rng)
        .unwrap()
        .clone()
        + ["\n\n", "\n", "", "\n\nNext round\n", "\n\u{1a}\u{feff}"].choose(rng).unwrap()
}

#[test]
fn random_games_in_random_spellings_read_back_the_same() {
    let mut rng = rng(3);
    let games = random_games(&mut rng, 30);
    for round in 0..6 {
        let text: String = games.iter().map(|game| spell_game(&mut rng, game)).collect();
        let bytes: Vec<u8> = match round {
            0 => text.replace('\n', "\r\n").into(),
            1 => text.replace('\n', "\r").into(),
            2 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
            3 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => text.into(),
        };
        let read = read_games(&bytes);
        assert_eq!(read.len(), games.len());
        for (read, game) in read.iter().zip(&games) {
            assert_eq!(
                (&read.tags, read.header, &read.start, &read.words),
                (&game.tags, game.header, &game.start, &game.words)
            );
        }
        assert_eq!(read_entries(&bytes, 100), read_entries(&bytes, 1 << 20));
    }
}

#[test]
fn moves_agree_with_shakmaty_and_survive_export() {
    for game in random_games(&mut rng(4), 40) {
        let trace = Replayed::from_game(&game);
        for (ply, position) in game.moves().plies().enumerate() {
            assert_eq!(position.state.to_chess().as_ref(), Some(&trace.positions[ply]));
            let Some(&next) = game.words.get(ply) else { continue };
            assert_eq!(
                position.state.san(next),
                SanPlus::from_move(trace.positions[ply].clone(), trace.moves[ply + 1].unwrap()).to_string()
            );
        }
        assert_eq!(
            read_games(game_text(&game, Some(crate::chess::TreeNode::on_main_line(3))))[0].words,
            game.words
        );
        assert_eq!(read_games(game_text(&game, None)), [game]);
    }
}

/// The quick path and the general one accept exactly the moves that shakmaty does.
#[test]
fn no_illegal_move_is_played() {
    for position in crate::testing::random_positions(&mut rng(5), 60) {
        let state = crate::chess::State::from_chess(&position);
        for (role, to) in Role::ALL
            .into_iter()
            .flat_map(|role| shakmaty::Square::ALL.map(|to| (role, to)))
            .filter(|&(role, _)| role != Role::Pawn)
        {
            let expected = match position.san_candidates(role, to)[..] {
                [only] => Some(vec![MoveWord::from_move(position.turn(), only)]),
                _ => None,
            };
            assert_eq!(
                super::read_line(&format!("{}{to}        ", role.upper_char()), &state).ok(),
                expected,
                "{} {role:?} {to}",
                state.fen()
            );
        }
    }
}

#[test]
fn no_move_is_dropped_silently() {
    let cases = [
        ("1. e4 e5 2. Ke3", "illegal move 2. Ke3"),
        ("1. e4 e5 2. Sf3 Sc6 *", "garbled move 2. Sf3"),
        ("1. e4 e5 2. Nf3x Nc6 *", "garbled move 2. Nf3x"),
        ("1. e4 e5 2. \u{fffd}f3 *", "garbled move"),
        ("1. e4 f5 2. Qh5+ -- *", "null move 2... --"),
        ("1. e4 --e5 *", "garbled move"),
        ("1. e4 e5 1-0 2. Nf3 1-0", "follows the result"),
        ("1. e4 e5 2. Nf3) 3... Nc6 *", "closes nothing"),
        ("1. e4 { open e5 2. Nf3 { shut } e6 3. d4 *", "comment is not closed"),
        ("1. e4 [e5] e6 *", "garbled move"),
        ("[FEN \"8/8/8/8/8/8/8/8 w - -\"]\n*", "a king is missing"),
        ("[FEN \"8/P7/8/8/8/8/8/K6k w - -\"]\n1. a8 *", "illegal move 1. a8"),
    ];
    for (text, reason) in cases {
        assert!(defect_of(text).to_string().contains(reason), "{text}: {}", defect_of(text));
    }
}

#[test]
fn a_game_past_a_limit_is_refused_alone() {
    assert_eq!(defect_of(&format!("[Site \"{}\"]\n*", "x".repeat(limits::TAG_BYTES))), Defect::CutInTag);
    assert_eq!(
        defect_of(
            &(0..limits::TAGS).map(|n| format!("[T{n} \"\"]\n")).chain(["*".to_owned()]).collect::<String>()
        ),
        Defect::TooManyTags
    );
    assert_eq!(defect_of(&format!("1. e4 {{{}}} *", "x".repeat(limits::COMMENT_BYTES))), Defect::OpenComment);
    assert_eq!(defect_of(&"Nf3 Nf6 Ng1 Ng8 ".repeat(limits::PLIES / 4 + 1)), Defect::TooManyPlies);
    assert_eq!(
        defect_of(&format!("1. e4 {} *", "{}".repeat(limits::ANNOTATIONS + 1))),
        Defect::TooManyAnnotations
    );
    assert_eq!(defect_of(&format!("1. e4 {}", "(".repeat(100_000))), Defect::TooDeep);
    assert_eq!(defect_of(&format!("1. e4 {}", ".".repeat(limits::GAME_BYTES + (3 << 20)))), Defect::TooLarge);
    assert_eq!(read_games("Nf3 Nf6 Ng1 Ng8 ".repeat(limits::PLIES / 4))[0].words.len(), limits::PLIES);
}

#[test]
fn a_refusal_has_the_line_of_its_defect() {
    let entries =
        read_entries(b"[White \"A\"]\r\n\r\n1. e4 *\r\n\r\n[White \"B\"]\r\n\r\n1. e4\r\ne4 *\r\n", 5);
    assert!(
        matches!(&entries[1], Entry::Refused(refusal) if refusal.line == 8 && refusal.pgn.starts_with("[White \"B\"]"))
    );
}

#[test]
fn games_without_tags_are_told_apart() {
    let games = read_games("1. e4 e5 1-0\n1. d4 0-1\n\nSome words.\n\n1. c4 c5 2. g3 *");
    assert_eq!(games.iter().map(|game| game.words.len()).collect::<Vec<_>>(), [2, 1, 3]);
}

#[test]
fn dates_keep_what_is_beyond_doubt() {
    let cases = [
        ("20210304", "2021.03.04", false),
        ("2021-03-04T10:00:00Z", "2021.03.04", false),
        ("4 March 2021", "2021.03.04", false),
        ("Mar 4th, 2021", "2021.03.04", false),
        ("03/25/2021", "2021.03.25", false),
        ("??.03.2021", "2021.03.??", false),
        ("05.05.2021", "2021.05.05", false),
        ("04.03.2021", "2021.??.??", true),
        ("2021.02.30", "2021.02.??", true),
        ("21.03.04", "????.??.??", true),
    ];
    for (text, expected, warns) in cases {
        let (date, doubt) = date::read(text);
        assert_eq!((date.to_string().as_str(), doubt.is_some()), (expected, warns), "{text}");
    }
}

#[test]
fn tags_in_other_spellings_give_their_values() {
    let header = |tag: &str| read_games(format!("[Event \"E\"]\n{tag}\n1. e4"))[0].header;
    for tag in [
        "[WhiteElo \"2,100\"]",
        "[WhiteElo 2100]",
        "[WhiteElo “2100”]",
        "[WhiteElo \"2100?\"",
        "[WhiteElo '2100.0']",
    ] {
        assert_eq!(header(tag).ratings.white, Some(2100), "{tag}");
    }
    for (text, speed) in [
        ("G/5", Speed::Blitz),
        ("15 min + 10 sec", Speed::Rapid),
        ("3 days", Speed::Correspondence),
        ("180 + 2", Speed::Blitz),
    ] {
        assert_eq!(header(&format!("[TimeControl \"{text}\"]")).speed, Some(speed), "{text}");
    }
}

#[test]
fn the_result_tag_wins_with_a_warning() {
    let [Entry::Accepted { game, warnings, .. }] = &read_entries(b"[Result \"1-0\"] 1. e4 0-1", 64)[..]
    else {
        panic!()
    };
    assert_eq!((game.header.outcome.name(), warnings.len()), ("1-0", 1));
}

#[test]
fn a_long_run_of_games_without_tags_is_read_in_pieces() {
    let text = "1. e4 {best 1-0 by test} e5 (1... c5 *) 1-0 1. d4 *\n".repeat(20_000);
    let mut splitter = super::Splitter::new(text.as_bytes(), 1 << 16);
    while let Some(chunk) = splitter.next_chunk().unwrap() {
        assert!(chunk.records().all(|(_, record)| record.len() < 300_000));
    }
    let games = read_games(&text);
    assert!(games.len() == 40_000 && games.chunks(2).all(|pair| pair == &games[..2]));
}
