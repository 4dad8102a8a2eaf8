//! This module draws a game's Power of Position, a measure of each side's control of the board, as SVG.
//!
//! The left half plots each side's total over the plies of the game. The right half shows the board at one ply, with
//! each square tinted for the side that controls it.

use plyscan_engine::chess::{GameMoves, Keyword, State};
use plyscan_engine::measures::power::{ControlField, Weights};
use shakmaty::{Color, Square};

use super::chart::Axis;
use super::svg::{Anchor, FAINT_INK, INK, PAPER, Rgb, Svg};
use crate::output::html::shortened;

const WHITE: Rgb = Rgb(0xe0, 0x82, 0x14);
const BLACK: Rgb = Rgb(0x2b, 0x6c, 0xb0);
const RULE: Rgb = Rgb(0xdd, 0xdd, 0xdd);
const TOP: f64 = 76.0;
const CELL: f64 = 42.0;
const HEIGHT: f64 = 8.0 * CELL;

pub fn svg(game_moves: GameMoves<'_>, ply: usize, weights: &Weights, title: &str) -> String {
    let mut svg = Svg::new(1020.0, TOP + HEIGHT + 50.0);
    svg.text((56.0, 28.0), Anchor::Start, 16.0, INK, &shortened(title, 100));
    curves(&mut svg, game_moves, ply, weights);
    if let Some(shown) = game_moves.transition_to(ply) {
        let after = shown.san().map(|san| format!(", after {san}")).unwrap_or_default();
        svg.label((660.0, TOP - 14.0), Anchor::Start, 13.0, format!("Control at ply {ply}{after}"));
        control_map(&mut svg, &shown.ply.state, weights);
    }
    svg.finish()
}

fn curves(svg: &mut Svg, game_moves: GameMoves<'_>, marked: usize, weights: &Weights) {
    const LEFT: f64 = 56.0;
    const WIDTH: f64 = 550.0;
    let powers: Vec<[f64; 2]> = game_moves
        .plies()
        .map(|ply| Color::ALL.map(|color| ControlField::new(&ply.state, weights).expanded(color)))
        .collect();
    let axis = Axis::around(powers.as_flattened().iter().copied().chain([0.0, 8.0]), 1.0, 8.0);
    let plies = game_moves.words.len().max(8) as f64;
    let x = |ply: f64| LEFT + WIDTH * ply / plies;
    let y = |power: f64| axis.coordinate(power, TOP + HEIGHT, TOP);

    for power in axis.ticks() {
        svg.line([(LEFT, y(power)), (LEFT + WIDTH, y(power))], RULE, 1.0);
        svg.label((LEFT - 8.0, y(power) + 4.0), Anchor::End, 12.0, power);
    }
    for ply in (0..=plies as usize).step_by(Axis::around([0.0, plies].into_iter(), 1.0, 8.0).step as usize) {
        svg.label((x(ply as f64), TOP + HEIGHT + 17.0), Anchor::Middle, 12.0, ply);
    }
    svg.label((LEFT + WIDTH / 2.0, TOP + HEIGHT + 38.0), Anchor::Middle, 13.0, "ply");
    svg.label((LEFT, TOP - 14.0), Anchor::Start, 13.0, "Power of Position");
    svg.line([(x(marked as f64), TOP), (x(marked as f64), TOP + HEIGHT)], FAINT_INK, 1.0);
    for (side, (color, ink)) in [(Color::White, WHITE), (Color::Black, BLACK)].into_iter().enumerate() {
        svg.line(powers.iter().enumerate().map(|(ply, power)| (x(ply as f64), y(power[side]))), ink, 2.0);
        let left = LEFT + WIDTH - 150.0 + 80.0 * side as f64;
        svg.line([(left, TOP - 18.0), (left + 20.0, TOP - 18.0)], ink, 3.0);
        svg.text((left + 26.0, TOP - 14.0), Anchor::Start, 13.0, INK, color.name());
    }
}

fn control_map(svg: &mut Svg, state: &State, weights: &Weights) {
    let field = ControlField::new(state, weights);
    let net = Square::ALL
        .map(|square| field.potential(Color::White, square) - field.potential(Color::Black, square));
    let most = net.iter().fold(f64::MIN_POSITIVE, |most, net| most.max(net.abs()));
    svg.board((660.0, TOP), CELL, |svg, square, (x, y)| {
        let net = net[square as usize];
        let strength = 0.85 * (net.abs() / most).sqrt();
        svg.rectangle((x, y), (CELL, CELL), PAPER.toward(if net > 0.0 { WHITE } else { BLACK }, strength));
        if let Some(piece) = state.planes.piece_at(square) {
            // A white piece is drawn as the solid figurine in white, with the outlined figurine on top.
            let layers = [(piece.role.of(Color::Black), piece.color.fold_wb(PAPER, INK)), (piece, INK)];
            for (figure, ink) in layers.into_iter().take(piece.color.fold_wb(2, 1)) {
                let figurine = format!("{}\u{fe0e}", figure.unicode_char());
                svg.text((x + CELL / 2.0, y + CELL - 9.0), Anchor::Middle, 32.0, ink, &figurine);
            }
        }
    });
}
