//! This module tests sets and numbers at other plies, binders, lines and symmetries against naive reference
//! implementations.

use std::sync::LazyLock;

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{Game, Ply};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::error::QueryErrorKind;
use plyscan_engine::kernel::{Boards, Evaluator, Program};
use plyscan_engine::language::{Expr, Query, Ranking};
use plyscan_engine::testing::{NULL_MOVES, narrow_games, random_game, read_games, rng};
use rand::prelude::*;
use shakmaty::{Bitboard, Board, Color, Move, Position, Square};

use super::tests::parse;
use super::{Plan, PlyMatcher, Scan, ScanOptions, Trace};
use crate::corpus::Corpus;
use crate::testing::compile_games;
use crate::testing::naive::NaiveGame;
use crate::testing::naive_values::Generator;

/// These games have castling in which the king stays, king and rook swap squares, or the rook stays. They also have en
/// passant, promotions, and a board that recurs after castling.
const SPECIAL_MOVES: &str = r#"
[FEN "1r3k2/8/8/8/8/8/8/1R4KR w HBb - 0 1"] 1. O-O+ Ke8 2. Rfe1+ Kd8 *
[FEN "2rk4/8/8/8/8/8/8/5KR1 w Gc - 0 1"] 1. O-O O-O-O 2. Rf8 Rxf8 *
[FEN "4k3/8/8/8/8/8/8/3R1K2 w D - 0 1"] 1. O-O-O Ke7 2. Kc2 Ke8 *
[FEN "4k3/8/8/8/8/8/8/4K2R w K - 0 1"] 1. O-O Ke7 2. Rf2 Kd7 3. Rh2 Kd8 4. Kf1 Ke7 5. Ke1 Kd7 6. Rh1 Ke8 *
1. e4 d5 2. e5 f5 3. exf6 d4 4. c4 dxc3 5. fxg7 cxb2 6. gxh8=N bxa1=R 7. Ng6 Rxa2 8. Nxf8 *
"#;

struct Games {
    _folder: tempfile::TempDir,
    corpus: Corpus,
    games: Vec<Game>,
    naive_games: Vec<NaiveGame>,
}

static GAMES: LazyLock<Games> = LazyLock::new(|| {
    let (mut rng, mut games) = (rng(21), read_games([SPECIAL_MOVES, NULL_MOVES].concat()));
    games.extend([0, 1, 63, 64, 5, 130, 40, 70].map(|plies| random_game(&mut rng, plies)));
    games.extend(narrow_games(&mut rng, 4));
    let (folder, corpus) = compile_games(&games);
    Games { _folder: folder, corpus, naive_games: games.iter().map(NaiveGame::from_game).collect(), games }
});

fn traced<T>(matcher: &PlyMatcher, read: impl Fn(Trace<'_>, usize) -> T) -> Vec<Vec<T>> {
    let (morsel, mut values) = (GAMES.corpus.morsel(GAMES.corpus.morsels()[0]).unwrap(), Vec::new());
    let visit = |game: usize, _, trace: Trace<'_>| {
        values.push((0..GAMES.naive_games[game].positions.len()).map(|ply| read(trace, ply)).collect())
    };
    matcher.trace_morsel(&morsel, &Bits::ones(morsel.len()), visit).unwrap();
    values
}

fn holds(expr: &Expr, options: ScanOptions) -> Vec<Vec<bool>> {
    traced(&PlyMatcher::new(std::slice::from_ref(expr), options), |trace, ply| {
        trace.runs().any(|run| run.contains(&ply))
    })
}

fn assert_same<T: PartialEq + std::fmt::Debug>(found: &[Vec<T>], expected: &[Vec<T>], text: &str) {
    for (game, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert_eq!(found, expected, "{text} in game {game}");
    }
}

#[test]
fn the_games_have_every_special_move() {
    let moves = || GAMES.naive_games.iter().flat_map(|game| game.moves.iter().flatten());
    assert!(
        [Move::is_castle, Move::is_en_passant, Move::is_promotion].iter().all(|is| moves().any(|&m| is(m)))
    );
    assert!(GAMES.games.iter().filter(|game| game.castling_mode.is_chess960()).count() >= 3);
}

#[test]
fn random_conditions_agree_with_the_naive_evaluator_however_they_are_run() {
    let (mut rng, levels, mut varied) = (rng(22), VectorLevel::available(), 0);
    let plies: Vec<Ply> = GAMES.games.iter().flat_map(|game| game.moves().plies()).collect();
    let rounds = std::env::var("PLYSCAN_RANDOM_QUERIES").map_or(400, |rounds| rounds.parse().unwrap());
    for round in 0..rounds {
        let condition = Generator { rng: &mut rng, variables: 0 }.condition(1 + round % 3);
        let (text, level) = (&condition.text, levels[round % levels.len()]);
        let expr = match Query::parse(text) {
            Err(error) if error.kind() == QueryErrorKind::Limit => continue,
            _ => parse(text),
        };
        let expected: Vec<Vec<bool>> =
            GAMES.naive_games.iter().map(|game| (condition.values)(game, &[])).collect();
        varied += usize::from(expected.concat().contains(&true) && expected.concat().contains(&false));
        for skip in [false, true] {
            assert_same(&holds(&expr, ScanOptions { skip, level }), &expected, text);
        }

        let scan =
            Scan::with_plan(&GAMES.corpus, Plan::new(expr.clone().ever(), ScanOptions { skip: true, level }));
        let matching = (0..expected.len()).filter(|&game| expected[game].contains(&true));
        assert!(scan.select(GAMES.corpus.morsels()[0]).unwrap().games.iter().eq(matching), "{text}");

        if expr.fits_a_board() {
            let alone =
                Evaluator::new(&Program::plain([&expr]), level).run(&mut Boards::new(&plies), &[]).remove(0);
            assert!((0..plies.len()).map(|slot| alone.get(slot)).eq(expected.concat()), "{text}");
        }
        let printed = parse(&expr.to_string());
        assert_eq!(printed.to_string(), expr.to_string());
        assert_same(&holds(&printed, ScanOptions::default()), &expected, &expr.to_string());
    }
    assert!(varied > rounds / 2, "{varied}");
}

#[test]
fn random_numbers_agree_with_the_naive_evaluator() {
    let (mut rng, levels) = (rng(23), VectorLevel::available());
    for round in 0..200 {
        let number = Generator { rng: &mut rng, variables: 0 }.number(1 + round % 3);
        let ranking = Ranking::parse(&number.text).unwrap_or_else(|error| panic!("{error}"));
        let matcher = PlyMatcher::from_number(
            &ranking.into_ply_number(),
            ScanOptions { skip: round % 2 == 0, level: levels[round % levels.len()] },
        );
        let expected: Vec<_> = GAMES.naive_games.iter().map(|game| (number.values)(game, &[])).collect();
        assert_same(&traced(&matcher, |trace, ply| trace.number_at(ply)), &expected, &number.text);
    }
}

#[test]
fn changes_of_material_from_the_moves_agree_with_the_boards() {
    let (mut rng, levels) = (rng(25), VectorLevel::available());
    let counts =
        ["value(army(white)) - value(army(black))", "popcount(queens | knights(black))", "popcount(pawns)"];
    for round in 0..90 {
        let mut at_some_ply = || {
            let (name, plies) = (["Next", "Prev"].choose(&mut rng).unwrap(), rng.random_range(1..8));
            format!("{name}({} + {plies}, {plies})", counts[round % counts.len()])
        };
        let text = format!("3 * {} - {} - 2 * Next({})", at_some_ply(), at_some_ply(), at_some_ply());
        let number = Ranking::parse(&text).unwrap().into_ply_number();
        assert!(!Program::for_number(&number, true).reads_boards(), "{text}");
        let [on_boards, from_moves] = [false, true].map(|skip| {
            let options = ScanOptions { skip, level: levels[round / counts.len() % levels.len()] };
            traced(&PlyMatcher::from_number(&number, options), |trace, ply| trace.number_at(ply))
        });
        assert_same(&from_moves, &on_boards, &text);
    }
}

#[test]
fn a_pattern_is_found_wherever_a_symmetry_takes_it() {
    type Offset = (i32, i32);
    let shifts = |files: i32, ranks: i32| {
        (-files..=files).flat_map(move |file| (-ranks..=ranks).map(move |rank| (0, (file, rank))))
    };
    let symmetries: [(&str, Vec<(usize, Offset)>); 4] = [
        ("Rotate", (0..4).map(|turns| (turns, (0, 0))).collect()),
        ("ShiftFiles", shifts(7, 0).collect()),
        ("ShiftRanks", shifts(0, 7).collect()),
        ("Anywhere", shifts(7, 7).collect()),
    ];
    let moved = |square: Square, (turns, (files, ranks)): (usize, Offset)| {
        let (file, rank) =
            (0..turns).fold((square.file() as i32, square.rank() as i32), |(file, rank), _| (rank, 7 - file));
        ((0..8).contains(&(file + files)) && (0..8).contains(&(rank + ranks)))
            .then(|| Square::new(((rank + ranks) * 8 + file + files) as u32))
    };
    let mut rng = rng(24);
    for (name, ways) in symmetries.iter().cycle().take(24) {
        let source = GAMES.naive_games.choose(&mut rng).unwrap().positions.choose(&mut rng).unwrap().board();
        let pattern: Board = source.clone().into_iter().choose_multiple(&mut rng, 2).into_iter().collect();
        let empty = (!source.occupied()).into_iter().choose(&mut rng).unwrap();
        let fits = |board: &Board, way| {
            pattern.iter().all(|(square, piece)| {
                moved(square, way).is_some_and(|square| board.piece_at(square) == Some(piece))
            }) && moved(empty, way)
                .is_some_and(|square| !(board.by_color(Color::White) & Bitboard::from(square)).any())
        };
        let expected: Vec<Vec<bool>> = GAMES
            .naive_games
            .iter()
            .map(|game| game.positions.iter().map(|p| ways.iter().any(|&way| fits(p.board(), way))).collect())
            .collect();
        let text = format!("{name}(subfen('{pattern}') and none(army(white) - ~{empty}))");
        assert_same(&holds(&parse(&text), ScanOptions::default()), &expected, &text);
    }
}

#[test]
fn symmetries_move_what_the_user_wrote_and_leave_built_ins() {
    let pairs = [
        (
            "Rotate(any(kings(white) & shift(north, rooks)))",
            "any(kings(white) & (shift(north, rooks) | shift(south, rooks) | beside(rooks)))",
        ),
        (
            "Rotate(any(forward(white, pawns(white)) & pawns(black)) and king_castled)",
            "any(forward(white, pawns(white)) & pawns(black)) and king_castled",
        ),
        ("ShiftFiles(played(white, 'e4'))", "move_made('P', any, 4) and not capture_made"),
        ("Anywhere(popcount(pawns(white) & 'd') >= 2)", "doubled_pawn(white)"),
        (
            "ShiftRanks(move_made('N', 1, 3))",
            "move_made('N') and any(moved_to & shift(north, shift(north, beside(moved_from))))",
        ),
        (
            "FlipColor(can_castle(white, queenside) and any(piece(b1) & c3))",
            "can_castle(white, queenside) and any(piece(b1) & c3) or can_castle(black, queenside) and any(piece(b8) & c6)",
        ),
        ("FlipColor(fork(white))", "fork"),
    ];
    for (turned, written) in pairs {
        assert_same(
            &holds(&parse(turned), ScanOptions::default()),
            &holds(&parse(written), ScanOptions::default()),
            turned,
        );
    }
}
