//! This module tests scans of seeded random games against naive reference implementations, with and without shortcuts.

use std::sync::LazyLock;

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::geometry::front_span;
use plyscan_engine::chess::{Game, MaterialKey, Ply, State};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::{Boards, Evaluator, Program};
use plyscan_engine::language::{Comparison, Expr, Library, Op, Query, ResultType, TimeOp};
use plyscan_engine::measures::power::{ControlField, Friction, Weights};
use plyscan_engine::testing::{NULL_MOVES, narrow_games, random_games, read_games, rng};
use rand::prelude::*;
use shakmaty::{Board, Chess, Color, Role};

use super::run::stored_runs::StoredRuns;
use super::{Plan, PlyMatcher, Scan, ScanMetrics, ScanOptions};
use crate::corpus::Corpus;
use crate::testing::naive::NaiveGame;
use crate::testing::queries::{Case, atom_cases, random_case};
use crate::testing::{compile_games, sets, without_indexes};

struct World {
    _folders: [tempfile::TempDir; 2],
    corpus: Corpus,
    unindexed: Corpus,
    games: Vec<Game>,
    naive_games: Vec<NaiveGame>,
    atoms: Vec<Case>,
}

/// These games have positions that random play hardly ever reaches.
const RARITIES: &str = r#"
1. e4 e6 2. d4 d5 3. e5 f6 4. Qh5+ g6 5. Qd1 Nc6 6. Nc3 Bd7 7. Be3 Qe7 8. Nf3 O-O-O 9. Be2 Nh6 10. O-O *
[FEN "7k/8/6K1/8/8/8/5Q2/8 w - - 0 1"] 1. Qf7 *
[FEN "8/8/8/8/8/6k1/5q2/7K b - - 0 1"] 1... Qe2 2. Kg1 Qe3+ 3. Kh1 Qf2 *
[FEN "2rkr3/2p1p3/8/8/8/8/8/R3K3 w Q - 0 1"] 1. O-O-O# *
[FEN "8/3p4/8/R3P2k/8/8/8/K7 b - - 0 1"] 1... d5 *
[FEN "4k3/8/8/3n4/4P3/4p3/3pP3/K7 w - - 0 1"] 1. Kb1 d1=Q+ *
[FEN "4k3/8/8/2p1n3/8/8/8/K7 w - - 0 1"] 1. Kb1 Nd3 2. Ka1 c4 *
"#;

static WORLD: LazyLock<World> = LazyLock::new(|| {
    let mut games = random_games(&mut rng(7), 25);
    for mut game in
        read_games([RARITIES, NULL_MOVES].concat()).into_iter().chain(narrow_games(&mut rng(8), 20))
    {
        game.tags.set("Event", "Open");
        games.push(game);
    }
    let (folder, corpus) = compile_games(&games);
    let (other_folder, unindexed) = without_indexes(&corpus);
    let naive_games: Vec<NaiveGame> = games.iter().map(NaiveGame::from_game).collect();
    World {
        _folders: [folder, other_folder],
        corpus,
        unindexed,
        atoms: atom_cases(&naive_games),
        games,
        naive_games,
    }
});

pub fn parse(text: &str) -> Expr {
    Query::parse(text).unwrap_or_else(|error| panic!("{error}")).into_ply_expr()
}

fn traced(expr: Expr, options: ScanOptions) -> Vec<Vec<bool>> {
    let morsel = WORLD.corpus.morsel(WORLD.corpus.morsels()[0]).unwrap();
    let mut values: Vec<Vec<bool>> =
        WORLD.games.iter().map(|game| vec![false; game.words.len() + 1]).collect();
    let visit =
        |index: usize, _, trace: super::Trace<'_>| trace.runs().for_each(|run| values[index][run].fill(true));
    PlyMatcher::new(&[expr], options).trace_morsel(&morsel, &Bits::ones(morsel.len()), visit).unwrap();
    values
}

/// Returns the case of a query that holds at the positions which pass `holds`.
fn case(text: String, holds: &dyn Fn(&State) -> bool) -> Case {
    let of_game = |game: &Game| game.moves().plies().map(|ply| holds(&ply.state)).collect();
    Case { text, values: WORLD.games.iter().map(of_game).collect() }
}

fn metrics(text: &str) -> ScanMetrics {
    Scan::new(&WORLD.corpus, parse(text).ever()).count().unwrap()
}

fn assert_plies(case: &Case, options: ScanOptions) {
    for (game, (found, expected)) in traced(parse(&case.text), options).iter().zip(&case.values).enumerate() {
        let wrong = (0..found.len()).find(|&ply| found[ply] != expected[ply]);
        assert_eq!(wrong, None, "{} in game {game} with {options:?}", case.text);
    }
}

fn assert_games(case: &Case) {
    let expected: Vec<usize> =
        (0..case.values.len()).filter(|&game| case.values[game].contains(&true)).collect();
    for (corpus, skip) in [(&WORLD.corpus, false), (&WORLD.corpus, true), (&WORLD.unindexed, true)] {
        let plan = Plan::new(parse(&case.text).ever(), ScanOptions { skip, ..ScanOptions::default() });
        let found: Vec<usize> = Scan::with_plan(corpus, plan)
            .select(WORLD.corpus.morsels().remove(0))
            .unwrap()
            .games
            .iter()
            .collect();
        assert_eq!(found, expected, "{} with skip = {skip}", case.text);
    }
}

#[test]
fn every_vector_level_agrees_with_the_naive_predicates() {
    assert!(matches!(VectorLevel::available().last().unwrap().name(), "sse2" | "neon" | "scalar"));
    for level in VectorLevel::available() {
        for skip in [false, true] {
            WORLD.atoms.iter().for_each(|case| assert_plies(case, ScanOptions { skip, level }));
        }
    }
}

#[test]
fn views_and_simplified_sets_agree_with_the_whole_board() {
    let (mut rng, levels, mut viewed) = (rng(13), VectorLevel::available(), 0);
    for round in 0..300 {
        let window = parse(["1 = 1", "phase(middlegame)", "ply(>, 64)"][round % 3]);
        let expr = Expr::and([window, sets::random_board_test(&mut rng)]);
        let expected = traced(expr.clone(), ScanOptions { skip: false, ..Default::default() });
        let (simple, level) = (sets::simplified(&expr), levels[round % levels.len()]);
        viewed += Program::new([&simple]).viewed_shares().count().min(1);
        assert!(traced(simple, ScanOptions { skip: true, level }) == expected, "{expr}");
    }
    assert!(viewed > 150, "{viewed}");
}

#[test]
fn counts_in_stored_runs_agree_with_plain_replay() {
    let (mut rng, levels, mut in_runs) = (rng(14), VectorLevel::available(), 0);
    // The first 128 games are two whole runs from the standard start, and each run has a game without moves.
    let (mut games, set_up): (Vec<_>, Vec<_>) = random_games(&mut rng, 30)
        .into_iter()
        .partition(|game| game.start.is_none() && game.castling_mode.is_standard());
    games.extend(read_games("[Event \"none\"] *"));
    let games: Vec<Game> = games.iter().cycle().take(128).chain(&set_up).cloned().collect();
    let (_folder, corpus) = compile_games(&games);
    for round in 0..120 {
        let window = parse(
            ["1 = 1", "1 = 1", "phase(endgame)", "ply(<, 90)", "ply(>, 0) and phase(middlegame)"][round % 5],
        );
        let plies = sets::simplified(&Expr::and([window, sets::random_board_test(&mut rng)]));
        let options = ScanOptions { skip: true, level: levels[round % levels.len()] };
        in_runs += usize::from(StoredRuns::new(&plies, options).is_some());
        let chosen =
            Bits::with_ones(games.len(), (0..games.len()).filter(|_| rng.random_bool([1.0, 0.6][round % 2])));
        // Asking for the exact count of some game exposes an off-by-one error.
        let morsel = || corpus.morsel(corpus.morsels()[0]).unwrap();
        let (plain, mut counts, mut longest) =
            (ScanOptions { skip: false, ..options }, Vec::new(), Vec::new());
        let visit = |_, _, trace: super::Trace<'_>| {
            counts.push(trace.count());
            longest.push(trace.runs().map(|run| run.len()).max().unwrap_or(0));
        };
        PlyMatcher::new(std::slice::from_ref(&plies), plain)
            .trace_morsel(&morsel(), &Bits::ones(games.len()), visit)
            .unwrap();
        let assert_finds = |expr: Expr, passes: &dyn Fn(usize) -> bool| {
            let found = Scan::with_plan(&corpus, Plan::new(expr.clone(), options))
                .select_among(chosen.clone(), morsel());
            assert!(found.unwrap().games.iter().eq(chosen.iter().filter(|&game| passes(game))), "{expr}");
        };
        let wanted = *counts.choose(&mut rng).unwrap();
        assert_finds(
            Expr::Count(Box::new(plies.clone()), Comparison::new(Op::Equal, wanted as i64)),
            &|game| counts[game] == wanted,
        );
        let streak = (longest.choose(&mut rng).unwrap() + round / 2 % 2).max(1);
        assert_finds(Expr::Time(TimeOp::Held(streak), vec![plies]).ever(), &|game| longest[game] >= streak);
    }
    assert!(in_runs > 30, "{in_runs}");
}

#[test]
fn the_material_index_agrees_with_the_boards_and_spares_their_replay() {
    let mut listed = 0;
    for (number, game) in WORLD.games.iter().enumerate() {
        let board = game.moves().planes_at(game.words.len().saturating_sub(number % 4 * 9));
        let (material_key, pieces) = (MaterialKey::from_planes(&board), board.occupied().count());
        let fits = |state: &State| MaterialKey::from_planes(&state.planes) == material_key;
        let material = case(format!("material('{material_key}')"), &fits);
        assert_games(&material);
        assert_games(&case(format!("not material('{material_key}')"), &|state| !fits(state)));
        assert_games(&case(format!("material('{material_key}') and to_move(black)"), &|state| {
            fits(state) && state.turn.is_black()
        }));
        assert_games(&case(format!("popcount(occupied) <= {pieces} and any(pawns)"), &|state| {
            state.planes.occupied().count() <= pieces && state.planes.role(Role::Pawn).any()
        }));
        if pieces <= 10 {
            assert_eq!(metrics(&material.text).replayed, 0, "{material_key}");
            listed += 1;
        }
    }
    assert!(listed > 5, "{listed}");
}

#[test]
fn a_condition_gets_a_view_by_what_it_reads() {
    let views = |text| Program::new([&parse(text)]).viewed_shares().count();
    assert_eq!(views("passed_pawn or isolated_pawn(black)"), 1);
    assert_eq!(views("any(knights(white) & attackers(kings(black)))"), 1);
    assert_eq!(views("Held(backward_pawn, 3) and material_balance(0) and hanging_piece"), 2);
}

#[test]
fn every_position_predicate_has_a_naive_reference_that_is_sometimes_true() {
    let library = Library::default();
    let is_step = |name: &str| name.starts_with("mover_") || name == "none";
    for definition in library.definitions().filter(|definition| {
        definition.result_type() == ResultType::Position
            && !definition.is_theme
            && !is_step(definition.name())
    }) {
        let calls = WORLD.atoms.iter().filter(|case| case.text.split('(').next() == Some(definition.name()));
        assert!(calls.flat_map(|case| case.values.concat()).any(|holds| holds), "{}", definition.name());
    }
}

#[test]
fn lone_boards_agree_with_games() {
    let plies: Vec<Ply> = WORLD.games.iter().flat_map(|game| game.moves().plies()).collect();
    let mut boards = Boards::new(&plies);
    for case in &WORLD.atoms {
        let expr = parse(&case.text);
        if expr.fits_a_board() {
            let holds =
                Evaluator::new(&Program::plain([&expr]), VectorLevel::best()).run(&mut boards, &[]).remove(0);
            assert!((0..plies.len()).map(|slot| holds.get(slot)).eq(case.values.concat()), "{}", case.text);
        }
    }
}

#[test]
fn random_queries_agree_with_the_naive_evaluator() {
    let (mut rng, levels) = (rng(11), VectorLevel::available());
    for round in 0..400 {
        let case = random_case(&mut rng, &WORLD.atoms, &WORLD.naive_games, 1 + round % 3);
        assert_plies(&case, ScanOptions { skip: round % 2 == 0, level: levels[round % levels.len()] });
        assert_games(&case);
    }
}

#[test]
fn a_printed_expression_is_a_query_with_the_same_values() {
    let mut rng = rng(12);
    let random: Vec<Case> = (0..150)
        .map(|round| random_case(&mut rng, &WORLD.atoms, &WORLD.naive_games, 1 + round % 3))
        .collect();
    for case in WORLD.atoms.iter().chain(&random) {
        let text = parse(&case.text).to_string();
        assert_eq!(parse(&text).to_string(), text);
        assert_plies(&Case { text, values: case.values.clone() }, ScanOptions::default());
    }
}

#[test]
fn skipping_never_changes_an_answer() {
    for case in &WORLD.atoms {
        assert_games(case);
        let negated = case.values.iter().map(|values| values.iter().map(|holds| !holds).collect()).collect();
        assert_games(&Case { text: format!("not ({})", case.text), values: negated });
    }
    // Patterns that are taken from the games themselves test the indexes at their boundaries.
    for (number, game) in WORLD.naive_games.iter().enumerate() {
        use shakmaty::Position;
        let target = &game.positions[(game.positions.len() / 3).min(number % 7 * number)];
        let (board, turn) = (target.board(), target.turn());
        let pawns = |board: &Board| Color::ALL.map(|color| board.by_piece(color.pawn()));
        let case = |text: String, holds: &dyn Fn(&Chess) -> bool| Case {
            text,
            values: WORLD.naive_games.iter().map(|game| game.positions.iter().map(holds).collect()).collect(),
        };
        assert_games(&case(format!("position('{board}')"), &|found| found.board() == board));
        assert_games(&case(format!("position('{board} {}')", turn.char()), &|found| {
            found.board() == board && found.turn() == turn
        }));
        assert_games(&case(format!("pawn_structure('{board}')"), &|found| {
            pawns(found.board()) == pawns(board)
        }));
    }
}

#[test]
fn flips_equal_their_mirror_images_written_out() {
    let pairs = [
        (
            "FlipColor(passed_pawn(white, a) and on('K', '1 2'))",
            "passed_pawn(white, a) and on('K', '1 2') or passed_pawn(black, a) and on('k', '7 8')",
        ),
        (
            "FlipColor(result(W) and clock(white, <, 9) and eval(>, 5))",
            "result(W) and clock(white, <, 9) and eval(>, 5) or result(B) and clock(black, <, 9) and eval(<, -5)",
        ),
        (
            "FlipColor(tag(Result, '1-0') and white_name(Alpha))",
            "result(W) and white_name(Alpha) or result(B) and black_name(Alpha)",
        ),
        (
            "FlipFiles(open_file(a) and king_castled_kingside)",
            "(open_file(a) or open_file(h)) and king_castled_kingside",
        ),
        ("FlipFiles(played(black, 'Nf6'))", "played(black, 'Nf6') or played(black, 'Nc6')"),
    ];
    for (flipped, written) in pairs {
        let values = traced(parse(written), ScanOptions::default());
        assert!(values.concat().contains(&true), "{written}");
        assert_plies(&Case { text: flipped.to_owned(), values }, ScanOptions::default());
    }
}

/// The measures work square by square, so they implement these concepts a second time.
#[test]
fn the_measures_agree_with_the_predicates_on_outposts_and_passed_pawns() {
    for color in Color::ALL {
        let outposts = case(format!("knight_on_outpost({color})"), &|state| {
            let weights = Weights::default();
            let field = ControlField::new(state, &weights);
            let mut knights = field.pieces(color).filter(|piece| piece.role == Role::Knight);
            knights.any(|knight| field.friction(&knight) == Some(Friction::Outpost))
        });
        let passed = case(format!("passed_pawn({color})"), &|State { planes, .. }| {
            let is_passed = |pawn| (front_span(color, pawn) & planes.pieces((!color).pawn())).is_empty();
            planes.pieces(color.pawn()).into_iter().any(is_passed)
        });
        assert_plies(&outposts, ScanOptions::default());
        assert_plies(&passed, ScanOptions::default());
    }
}

#[test]
fn headers_and_the_index_spare_games_their_replay() {
    let filtered = metrics("passed_pawn and result(W)");
    assert_eq!(filtered.replayed, metrics("result(W)").matched);
    let pattern = metrics("subfen('8/8/N7/8/8/8/8/7q')");
    assert!(pattern.replayed < WORLD.corpus.games() / 4);
    let opening = metrics("position('rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w')");
    assert!(opening.matched > 20 && opening.replayed == 0);
    assert!(metrics("checkmate").positions <= WORLD.corpus.games());
    assert!(metrics("AtPly(in_check, 3)").positions <= WORLD.corpus.games());
}
