//! This module makes games for tests: from PGN text, or at random from a seed, so that a failing test can be repeated.
//!
//! The generators favour the cases that plain random play seldom reaches, such as castling, en passant, mates and
//! Chess960. The tests of plyscan's other crates use this module too, so it is always compiled.

use std::fmt::Write;

use rand::prelude::*;
use shakmaty::{Board, CastlingMode, Chess, Move, Position, Setup};

use crate::chess::{Annotation, AnnotationKind, Clock, Eval, Game, MoveWord, State, Tags};
use crate::pgn::{self, Entry, ReadOptions, Splitter, UnixLineEnds};

pub fn rng(seed: u64) -> StdRng {
    StdRng::seed_from_u64(seed)
}

/// Returns the standard initial position, one of Chess960, or a position from the middle of a game.
pub fn random_start(rng: &mut StdRng) -> Chess {
    match rng.random_range(0..5) {
        0 => {
            let board = Board::chess960(rng.random_range(0..960));
            Setup { castling_rights: board.rooks(), board, ..Setup::initial() }
                .position(CastlingMode::Chess960)
                .unwrap()
        }
        1 => {
            let plies = rng.random_range(1..120);
            random_line(rng, Chess::default(), plies).0
        }
        _ => Chess::default(),
    }
}

/// Plays `plies` random moves, or fewer if the game ends. Returns the final position and the moves.
pub fn random_line(rng: &mut StdRng, mut position: Chess, plies: usize) -> (Chess, Vec<Move>) {
    let mut moves = Vec::new();
    while moves.len() < plies {
        let legal = position.legal_moves();
        let rare: Vec<Move> = legal.iter().copied().filter(|m| m.is_castle() || m.is_en_passant()).collect();
        let ends = |m: Move| position.clone().play(m).unwrap().legal_moves().is_empty();
        let lasting = (0..20)
            .filter_map(|_| legal.choose(rng).copied())
            .find(|&m| moves.len() + 1 == plies || !ends(m));
        let mate = legal.iter().copied().find(|&m| moves.len() + 1 == plies && ends(m));
        let Some(m) = mate.or(rare.choose(rng).copied().filter(|_| rng.random_bool(0.6))).or(lasting) else {
            break;
        };
        position.play_unchecked(m);
        moves.push(m);
    }
    (position, moves)
}

/// Returns the position after a null move.
pub fn passed(position: Chess) -> Chess {
    let (mode, mut setup) = (position.castles().mode(), position.to_setup(shakmaty::EnPassantMode::Legal));
    setup.fullmoves = setup.fullmoves.saturating_add(setup.turn.is_black().into());
    (setup.turn, setup.ep_square, setup.halfmoves) = (!setup.turn, None, setup.halfmoves + 1);
    setup.position(mode).or_else(shakmaty::PositionError::ignore_too_much_material).unwrap()
}

/// These games have null moves: after a double step, twice in a row, between captures, and in cycles.
pub const NULL_MOVES: &str = r#"
[Event "Open"] 1. Nf3 -- 2. Ng1 Nf6 3. -- Ng8 4. -- -- 5. e4 -- 6. e5 d5 7. -- -- 8. Qh5 -- 9. Qxf7+ Kxf7 10. -- Nf6 11. exf6 -- *
[Event "Open"] 1. -- e5 2. Nf3 -- 3. Nxe5 -- 4. Nxf7 -- 5. Nxd8 Kxd8 6. e3 Bc5 7. Bd3 -- 8. O-O -- 9. Qh5 Bxe3 10. -- Bxf2+ 11. Rxf2 -- 12. Rf8+ *
[Event "Open"] [FEN "8/8/3k4/2p5/2P5/2K5/8/8 w - - 0 50"] 50. Kd3 -- 51. Kc3 Ke5 52. -- Kd6 53. Kd2 -- 54. Kd3 -- 55. Kc3 -- *
"#;

/// Returns `count` positions from all stages of random games.
pub fn random_positions(rng: &mut StdRng, count: usize) -> Vec<Chess> {
    let position = |_| {
        let (start, plies) = (random_start(rng), rng.random_range(0..200));
        random_line(rng, start, plies).0
    };
    (0..count).map(position).collect()
}

pub fn random_game(rng: &mut StdRng, plies: usize) -> Game {
    let start = random_start(rng);
    let (_, moves) = random_line(rng, start.clone(), plies);
    let words: Vec<_> =
        (0..).zip(moves).map(|(ply, m)| MoveWord::from_move(start.turn() ^ (ply % 2 == 1), m)).collect();
    let mut tags = String::new();
    let choices: [(&str, &[&str]); 9] = [
        ("Event", &["Open", "Cup \\\"A\\\""]),
        ("White", &["Alpha", "Béta", "?"]),
        ("Black", &["Gamma", "Alpha"]),
        ("Result", &["1-0", "0-1", "1/2-1/2", "*"]),
        ("WhiteElo", &["1500", "2400", "70000", ""]),
        ("BlackElo", &["1900", "2600", "?"]),
        ("Date", &["1999.12.31", "2020.??.??", "2020.03.04"]),
        ("ECO", &["A00", "B90", "E99"]),
        ("TimeControl", &["60+0", "300+2", "1/1209600", "600+100000"]),
    ];
    for (name, values) in choices {
        writeln!(tags, "[{name} \"{}\"]", values.choose(rng).unwrap()).unwrap();
    }
    let mut game = read_games(tags).remove(0);
    let start = State::from_chess(&start);
    if start != State::INITIAL {
        game.tags = game.tags.iter().chain([("SetUp", "1"), ("FEN", &*start.fen())]).collect::<Tags>();
        game.start = Some(Box::new(start));
    }
    if rng.random_bool(0.5) {
        let clock = |rng: &mut StdRng| {
            Clock::from_millis(rng.random_range(0..600) * 100).filter(|_| rng.random_bool(0.9))
        };
        game.clocks = words.iter().map(|_| clock(rng).unwrap_or(Clock::NONE)).collect();
        game.evals = words.iter().map(|_| Eval::from_centipawns(rng.random_range(-500..500))).collect();
    }
    if rng.random_bool(0.3) {
        use AnnotationKind::*;
        let choices = [
            (Comment, " A real\nZugzwang "),
            (Comment, ""),
            (LineComment, " a { b"),
            (Glyph, "$3"),
            (Glyph, "$15"),
            (Variation, "1. a3 {)} $3"),
        ];
        for ply in 0..=words.len() {
            if rng.random_bool(0.1) {
                let (kind, text) = *choices.choose(rng).unwrap();
                game.annotations.push(Annotation { ply, kind, text: text.into() });
            }
        }
    }
    game.words = words;
    read_games(pgn::game_text(&game, None)).remove(0)
}

/// Returns games of the lengths at which a bit mask could leak into the next game, such as 0, 63 and 64 plies, and
/// `more` games of random lengths.
pub fn random_games(rng: &mut StdRng, more: usize) -> Vec<Game> {
    let mut lengths = vec![0, 0, 1, 2, 3, 4, 62, 63, 63, 64, 64, 65, 127, 128, 1100];
    lengths.extend((0..more).map(|_| rng.random_range(0..220)));
    lengths.shuffle(rng);
    lengths.into_iter().map(|plies| random_game(rng, plies)).collect()
}

/// Returns games that choose among so few moves that they share openings, transpose, repeat positions, and reach one
/// board with different rights.
pub fn narrow_games(rng: &mut StdRng, count: usize) -> Vec<Game> {
    let allowed = "g1f3 f3g1 g8f6 f6g8 h1g1 g1h1 e2e4 e4e5 d7d5 d7d6 d6d5 e5d6 d8d7 d7d8 d1e2 e2d1 d1d2 d2d1";
    let start = State::INITIAL.fen().replace("KQkq", "Qkq");
    let game = |_| {
        let fen = if rng.random_bool(0.1) { &start } else { &State::INITIAL.fen() };
        let mut position = State::from_fen(fen).unwrap().to_chess().unwrap();
        let (result, rating) =
            (["1-0", "0-1", "1/2-1/2", "*"].choose(rng).unwrap(), [0, 2400, 70_000].choose(rng).unwrap());
        let mut text = format!(
            "[Event \"Open\"][FEN \"{fen}\"][Result \"{result}\"][WhiteElo \"{rating}\"][BlackElo \"1500\"]"
        );
        for _ in 0..rng.random_range(0..24) {
            let uci = |m: &Move| m.to_uci(CastlingMode::Standard).to_string();
            let legal = position.legal_moves().into_iter().filter(|m| allowed.contains(&uci(m)));
            let Some(m) = legal.choose(rng) else { break };
            write!(text, " {}", uci(&m)).unwrap();
            position.play_unchecked(m);
        }
        read_games(format!("{text} {result}")).remove(0)
    };
    (0..count).map(game).collect()
}

pub fn read_entries(bytes: &[u8], chunk_bytes: usize) -> Vec<Entry> {
    read_entries_with(bytes, chunk_bytes, &ReadOptions::default())
}

/// Reads `bytes` as PGN, in chunks of about `chunk_bytes`.
pub fn read_entries_with(bytes: &[u8], chunk_bytes: usize, options: &ReadOptions) -> Vec<Entry> {
    let mut entries = Vec::new();
    let text = crate::encoding::decoded(bytes);
    let mut splitter = Splitter::new(UnixLineEnds::new(text), chunk_bytes);
    while let Some(chunk) = splitter.next_chunk().unwrap() {
        pgn::read_chunk(&chunk, options, &mut entries);
    }
    entries
}

/// Reads the games of a PGN text, and panics if one is refused.
pub fn read_games(bytes: impl AsRef<[u8]>) -> Vec<Game> {
    let game = |entry| match entry {
        Entry::Accepted { game, .. } => game,
        Entry::Refused(refusal) => panic!("refused: {refusal:?}"),
    };
    read_entries(bytes.as_ref(), 1 << 16).into_iter().map(game).collect()
}

/// A game that shakmaty has replayed, as a second opinion on plyscan's own moves.
pub struct Replayed {
    pub positions: Vec<Chess>,
    /// The move that led to each ply, which is `None` at ply 0 and after a null move.
    pub moves: Vec<Option<Move>>,
}

impl Replayed {
    pub fn from_game(game: &Game) -> Replayed {
        let (mut positions, mut moves) = (vec![game.moves().start.to_chess().unwrap()], vec![None]);
        for &word in &game.words {
            let before = positions[positions.len() - 1].clone();
            if word.is_null() {
                positions.push(passed(before));
                moves.push(None);
                continue;
            }
            let m = before
                .legal_moves()
                .into_iter()
                .find(|&m| MoveWord::from_move(before.turn(), m) == word)
                .unwrap();
            positions.push(before.play(m).unwrap());
            moves.push(Some(m));
        }
        Replayed { positions, moves }
    }
}
