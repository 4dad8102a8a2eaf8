//! These tests check each factor of Power of Position on positions that are worked out by hand.

use shakmaty::Color::{Black, White};
use shakmaty::Square::{self, *};
use shakmaty::{CastlingMode, EnPassantMode, Position};

use super::{ControlField, Influence, Weights};
use crate::chess::State;
use crate::testing::{random_positions, rng};

fn field(fen: &str) -> ControlField<'static> {
    ControlField::new(&State::from_fen(fen).unwrap(), Box::leak(Box::default()))
}

fn on(field: &ControlField<'_>, square: Square) -> Influence {
    field.all_pieces().find(|piece| piece.square == square).unwrap()
}

#[track_caller]
fn close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
}

#[test]
fn a_king_and_a_knight_worked_out_whole() {
    let field = field("7k/8/8/8/8/8/8/KN6 w - -");
    // The king attacks a2 and b2 and defends b1. The knight attacks a3, c3 and d2.
    close(field.basic(White), 1.0 * (2.0 + 1.0 + 2.5) + 3.0 * (3.0 + 1.0 + 3.0));
    // Only c3 is central, and the knight is one move from it.
    close(field.expanded(White), 2.5 + 3.0 * (1.0 + 1.25 + 1.0) + 2.0 + 3.0 * 0.9);
    let expected = [2.5 + 3.0 + 2.0 + 3.0, 2.0 * 3.0, 3.0 * 0.25, 0.0, 0.0, 0.0, 0.0, 0.0, -0.3];
    field.terms(White).into_iter().zip(expected).for_each(|(found, expected)| close(found, expected));
}

#[test]
fn control_is_direct_defending_or_through_one_piece() {
    let fen = "7k/8/p7/8/P7/8/8/R6K w - -";
    let (field, weights) = (field(fen), Weights { xray_pieces: 2, ..Weights::default() });
    let rook = on(&field, A1);
    assert_eq!([A3, A4, A5, A6].map(|square| field.control(&rook, square)), [1.0, 0.5, 0.5, 0.5]);
    assert!(!rook.controlled().contains(A7));
    assert!(on(&ControlField::new(&field.state, &weights), A1).xrays.contains(A8));
}

#[test]
fn a_pawn_moves_by_pushes_and_captures() {
    let field = field("7k/8/8/3pP3/8/2n5/1P6/7K w - d6");
    assert_eq!([B2, E5, D5].map(|square| on(&field, square).mobility), [3, 2, 1]);
}

#[test]
fn centrality_has_three_rings() {
    assert_eq!(
        [E4, C6, B6].map(|square| field("7k/8/8/8/8/8/8/K7 w - -").centrality(square)),
        [1.5, 1.25, 1.0]
    );
}

#[test]
fn a_battery_counts_along_its_line_only() {
    let field = field("7k/8/8/8/8/8/3R4/K2Q1B2 w - -");
    assert_eq!([D7, E2].map(|square| field.synergy(&on(&field, D2), square)), [1.25, 1.0]);
    // The bishop on f1 does not move along the rank that it shares with the queen.
    assert_eq!([D5, E1].map(|square| field.synergy(&on(&field, D1), square)), [1.25, 1.0]);
}

#[test]
fn tension_is_highest_between_pawns() {
    let field = field("2r4k/8/8/3p4/4P3/8/8/K2R4 w - -");
    assert_eq!([E4, D5, C1, F5].map(|square| field.tension(square)), [1.5, 1.5, 1.25, 1.0]);
}

#[test]
fn gravity_grows_with_each_unshielded_file() {
    // f7 and g6 shield the black king, and h5 is too far. White's box has two files and no pawn.
    let field = field("6k1/5p2/6p1/7p/8/8/8/K7 w - -");
    close(field.gravity(White, H7), 1.5 * 1.1);
    close(field.gravity(White, G6), 1.0);
    close(field.gravity(Black, B2), 1.5 * 1.1 * 1.1);
}

#[test]
fn friction_takes_the_first_rule_that_applies() {
    let field = field("7k/2p5/8/4N3/3P2N1/1p6/1P6/B1R1Q2K w - -");
    assert_eq!(
        [E5, G4, E1, C1, A1].map(|square| field.friction_factor(&on(&field, square))),
        [1.75, 1.0, 1.3, 1.15, 0.25]
    );
}

#[test]
fn brittleness_multiplies_burden_and_tempo() {
    let queen = |fen| field(fen).brittleness(&on(&field(fen), D4));
    // The queen alone defends both knights from the rooks; then a pawn attacks her as well.
    close(queen("1r3r2/7k/8/8/1N1Q1N2/8/8/7K w - -"), 0.7);
    close(queen("1r3r2/7k/8/2p5/1N1Q1N2/8/8/7K w - -"), 0.7 * 0.8);
    close(queen("1r3r2/7k/8/8/1N1Q1N2/P7/8/7K w - -"), 1.0);
}

#[test]
fn tempo_counts_the_moves_to_the_centre() {
    let field = field("7k/8/8/8/8/2N5/8/NB1R3K w - -");
    [(C3, 1.0), (B1, 0.9), (A1, 0.81), (D1, 1.0)]
        .into_iter()
        .for_each(|(square, tau)| close(field.tempo(&on(&field, square)), tau));
}

#[test]
fn exchanging_the_colours_exchanges_the_scores_and_terms_add_up() {
    let weights = Weights::default();
    for position in random_positions(&mut rng(1), 150) {
        let mirrored =
            position.to_setup(EnPassantMode::Legal).into_mirrored().position(CastlingMode::Chess960).unwrap();
        let [field, mirror] =
            [&position, &mirrored].map(|position| ControlField::new(&State::from_chess(position), &weights));
        for color in [White, Black] {
            close(field.basic(color), mirror.basic(!color));
            close(field.expanded(color), mirror.expanded(!color));
            close(field.terms(color).iter().sum(), field.expanded(color));
        }
    }
}

#[test]
fn bad_weights_are_named() {
    assert_eq!(
        Weights::parse("queen = 10\ntempo = 0.5").unwrap(),
        Weights { queen: 10.0, tempo: 0.5, ..Weights::default() }
    );
    for (text, named) in
        [("quen = 9", "quen"), ("rook = nan", "rook"), ("tempo = -inf", "tempo"), ("king = 'one'", "king")]
    {
        assert!(Weights::parse(text).unwrap_err().contains(named), "{text}");
    }
}
