//! These tests check the operators and the static score by hand, and the search against plain minimax.

use shakmaty::{Chess, Color, Position};

use super::evaluation::wormhole;
use super::operators::{EPSILON, MATE, novikov, projective_divide, radiance, shield};
use super::{Blockage, Constants, Evaluation, SearchNode, SearchRequest, entropy, evaluate, search};
use crate::chess::State;
use crate::testing::{random_positions, rng};

fn position(fen: &str) -> Chess {
    State::from_fen(fen).unwrap().to_chess().unwrap()
}

fn searched(position: &Chess, depth: usize, constants: Constants) -> SearchNode {
    search(position, &SearchRequest { depth, constants, keep_tree: true, reopened: Vec::new() }).unwrap().0
}

fn worth(fen: &str, depth: usize) -> f64 {
    searched(&position(fen), depth, Constants::default()).value.worth().unwrap()
}

fn is_finite(node: &SearchNode) -> bool {
    node.entropy.is_finite()
        && node.value.worth().is_none_or(|worth| worth.abs() <= MATE)
        && node.branches.iter().all(is_finite)
}

#[test]
fn no_division_is_undefined() {
    assert_eq!(
        [
            shield(EPSILON, 1e-9),
            shield(EPSILON, -1e-9),
            shield(5.0, 0.0),
            shield(f64::INFINITY, f64::INFINITY)
        ],
        [1.0, -1.0, MATE, 0.0]
    );
    assert_eq!(
        [projective_divide(-1e-9, 0.0), projective_divide(0.0, 0.0), projective_divide(6.0, 3.0)],
        [-MATE, 0.0, 2.0]
    );
    assert_eq!([0, 25, 100, 500].map(|plies| radiance(MATE, plies)), [MATE, 0.75 * MATE, 0.0, 0.0]);
    assert_eq!(
        [novikov(2.0, true, None), novikov(2.0, false, Some(-1.0)), novikov(2.0, false, Some(1.0))],
        [0.0, 1.9, 2.0]
    );
}

#[test]
fn the_static_score_worked_out() {
    // A rook up, with 15 legal moves and castling rights; nothing is attacked.
    let rook_up = position("4k3/8/8/8/8/8/8/4K2R w K -");
    assert_eq!((evaluate(&rook_up, &Constants::default()), entropy(&rook_up)), (5.0 / 2.5 + 0.3, 17f64.ln()));
    assert_eq!(
        evaluate(&rook_up, &Constants { cap_per_entropy: 0.1, ..Constants::default() }),
        0.1 * 17f64.ln()
    );
}

#[test]
fn each_wormhole_counts() {
    let cases = [
        ("7k/8/8/8/8/8/R5R1/K7 w - -", 0.2),
        ("8/8/8/P4k2/8/8/8/K7 w - -", 0.3),
        ("8/8/8/P2k4/8/8/8/K7 w - -", 0.0),
        ("6k1/pp3ppp/8/7P/P5P1/5P2/8/2K5 w - -", 0.2),
    ];
    cases
        .into_iter()
        .for_each(|(fen, bonus)| assert_eq!(wormhole(&position(fen), Color::White), bonus, "{fen}"));
}

#[test]
fn every_value_is_finite() {
    let mut positions = random_positions(&mut rng(1), 60);
    positions.extend(
        ["7k/6Q1/6K1/8/8/8/8/8 b - -", "7k/5Q2/6K1/8/8/8/8/8 b - -", "7k/8/8/8/8/8/8/K7 w - -"].map(position),
    );
    assert!(positions.iter().all(|position| (0..2).all(|depth| is_finite(&searched(
        position,
        depth,
        Constants::default()
    )))));
    assert_eq!(
        searched(&position("7k/5Q2/6K1/8/8/8/8/8 b - -"), 3, Constants::default()).value,
        Evaluation::Oscillation(9.0, -9.0)
    );
}

#[test]
fn mates_are_found_for_either_colour_with_less_material_and_nearer_ones_score_more() {
    let in_one = ["6k1/5ppp/8/8/8/1qq5/8/4R2K w - -", "4r2k/8/1QQ5/8/8/8/5PPP/6K1 b - -"];
    let in_two = ["1r4k1/5ppp/q7/q7/8/8/4R1PP/4R2K w - -", "4r2k/4r1pp/8/8/Q7/Q7/5PPP/1R4K1 b - -"];
    assert_eq!(in_one.map(|fen| worth(fen, 3)), [0.99 * MATE, -0.99 * MATE]);
    assert_eq!(in_two.map(|fen| worth(fen, 3)), [0.97 * MATE, -0.97 * MATE]);
}

#[test]
fn a_perpetual_check_scores_nothing() {
    let fen = "6k1/6p1/8/7Q/8/1r6/qr6/7K w - -";
    assert!(worth(fen, 2) < -1.0);
    assert_eq!(worth(fen, 5), 0.0);
}

fn minimax(position: &Chess, depth: usize, line: &mut Vec<Chess>) -> f64 {
    let moves = position.legal_moves();
    if moves.is_empty() {
        return radiance(evaluate(position, &Constants::default()), line.len());
    } else if line.iter().any(|earlier| State::from_chess(earlier).repeats(&State::from_chess(position))) {
        return 0.0;
    } else if depth == 0 {
        return evaluate(position, &Constants::default());
    }
    line.push(position.clone());
    let scores: Vec<f64> =
        moves.into_iter().map(|m| minimax(&position.clone().play(m).unwrap(), depth - 1, line)).collect();
    line.pop();
    scores.into_iter().reduce(position.turn().fold_wb::<fn(f64, f64) -> f64>(f64::max, f64::min)).unwrap()
}

#[test]
fn without_cutoff_and_adjustment_the_search_is_minimax() {
    let plain = Constants { entropy_cutoff: f64::MAX, table_adjusts: false, ..Constants::default() };
    let endings = ["8/p7/8/1P6/8/8/5k2/7K w - -", "k7/p7/8/8/8/8/6PP/7K b - -"].map(|fen| (position(fen), 6));
    for (position, depth) in
        random_positions(&mut rng(2), 25).into_iter().map(|position| (position, 2)).chain(endings)
    {
        let root = searched(&position, depth, plain);
        assert_eq!(root.value.worth(), Some(minimax(&position, depth, &mut Vec::new())));
        assert_eq!(root.trajectory().last().unwrap_or(&root).value.worth(), root.value.worth());
    }
}

#[test]
fn blocked_branches_and_receipts_can_be_reopened() {
    let (start, constants) = (Chess::default(), Constants { entropy_cutoff: 1.0, ..Constants::default() });
    let blocked = searched(&start, 2, constants);
    assert!(blocked.branches.iter().all(|branch| branch.value == Evaluation::Blocked(Blockage::Entropy)));
    assert_eq!(blocked.value.worth(), Some(evaluate(&start, &constants)));
    let line = vec![blocked.branches[3].last_move];
    let (reopened, _) =
        search(&start, &SearchRequest { depth: 2, constants, keep_tree: true, reopened: vec![line.clone()] })
            .unwrap();
    assert_eq!((reopened.branches[0].last_move, reopened.branches[0].branches.len()), (line[0], 20));

    let cut = searched(&start, 2, Constants::default());
    assert!(
        cut.branches[1]
            .branches
            .iter()
            .any(|branch| branch.value == Evaluation::Blocked(Blockage::CannotBeatBest))
    );

    let mate_in_two = position("1r4k1/5ppp/q7/q7/8/8/4R1PP/4R2K w - -");
    let line = crate::pgn::read_line("Re8+ Rxe8", &State::from_chess(&mate_in_two)).unwrap();
    assert!(matches!(
        searched(&mate_in_two, 2, Constants::default()).trajectory().last().unwrap().value,
        Evaluation::Receipt { .. }
    ));
    let lines = vec![line];
    let (resolved, _) = search(
        &mate_in_two,
        &SearchRequest { depth: 2, reopened: lines, keep_tree: true, ..SearchRequest::default() },
    )
    .unwrap();
    let check = resolved
        .branches
        .iter()
        .find(|branch| branch.branches.iter().any(|reply| reply.value == Evaluation::Finite(0.97 * MATE)));
    assert!(check.is_some());
}
