//! Draws a game's Power of Position, a measure of each side's control of the board, as SVG.
//!
//! The left half plots each side's total over the plies of the game. The right half shows the board at one ply, with
//! each square tinted for the side that controls it.

use plyscan_engine::chess::{GameMoves, Keyword, State};
use plyscan_engine::measures::power::{ControlField, Weights};
use shakmaty::{Color, Square};

use super::svg::{Anchor, FAINT_INK, INK, PAPER, Rgb, Svg, shortened};

const WHITE: Rgb = Rgb(0xe0, 0x82, 0x14);
const BLACK: Rgb = Rgb(0x2b, 0x6c, 0xb0);
const RULE: Rgb = Rgb(0xdd, 0xdd, 0xdd);
const TOP: f64 = 76.0;
const CELL: f64 = 42.0;
const HEIGHT: f64 = 8.0 * CELL;

pub fn svg(score: GameMoves<'_>, ply: usize, weights: &Weights, title: &str) -> String {
    let mut svg = Svg::new(1020.0, TOP + HEIGHT + 50.0);
    svg.text((56.0, 28.0), Anchor::Start, 16.0, INK, &shortened(title, 100));
    curves(&mut svg, score, ply, weights);
    if let Some(shown) = score.transition_to(ply) {
        let after = shown.san().map(|san| format!(", after {san}")).unwrap_or_default();
        svg.text(
            (660.0, TOP - 14.0),
            Anchor::Start,
            13.0,
            FAINT_INK,
            &format!("Control at ply {ply}{after}"),
        );
        control_map(&mut svg, &shown.ply.state, weights);
    }
    svg.finish()
}

/// Returns the step between ticks: 1, 2 or 5 times a power of ten, such that `span` has at most eight steps.
fn tick(span: f64) -> f64 {
    let unit = 10f64.powf((span / 8.0).log10().floor());
    [1.0, 2.0, 5.0].map(|step| step * unit).into_iter().find(|step| span / step <= 8.0).unwrap_or(10.0 * unit)
}

fn curves(svg: &mut Svg, score: GameMoves<'_>, marked: usize, weights: &Weights) {
    const LEFT: f64 = 56.0;
    const WIDTH: f64 = 550.0;
    let powers: Vec<[f64; 2]> = score
        .plies()
        .map(|ply| Color::ALL.map(|color| ControlField::new(&ply.state, weights).expanded(color)))
        .collect();
    let (low, high) = powers
        .as_flattened()
        .iter()
        .fold((0f64, 8f64), |(low, high), &power| (low.min(power), high.max(power)));
    let step = tick(high - low);
    let (first, last) = ((low / step).floor(), (high / step).ceil());
    let plies = score.words.len().max(8) as f64;
    let x = |ply: f64| LEFT + WIDTH * ply / plies;
    let y = |power: f64| TOP + HEIGHT * (last - power / step) / (last - first);

    for power in (first as i64..=last as i64).map(|line| line as f64 * step) {
        svg.line([(LEFT, y(power)), (LEFT + WIDTH, y(power))], RULE, 1.0);
        svg.text((LEFT - 8.0, y(power) + 4.0), Anchor::End, 12.0, FAINT_INK, &power.to_string());
    }
    for ply in (0..=plies as usize).step_by(tick(plies) as usize) {
        svg.text((x(ply as f64), TOP + HEIGHT + 17.0), Anchor::Middle, 12.0, FAINT_INK, &ply.to_string());
    }
    svg.text((LEFT + WIDTH / 2.0, TOP + HEIGHT + 38.0), Anchor::Middle, 13.0, FAINT_INK, "ply");
    svg.text((LEFT, TOP - 14.0), Anchor::Start, 13.0, FAINT_INK, "Power of Position");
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
        svg.rectangle(
            (x, y),
            (CELL, CELL),
            PAPER.toward(if net > 0.0 { WHITE } else { BLACK }, 0.85 * (net.abs() / most).sqrt()),
        );
        if let Some(piece) = state.planes.piece_at(square) {
            // A white piece is drawn as the solid figurine in white, with the outlined figurine on top.
            let layers = [(piece.role.of(Color::Black), piece.color.fold_wb(PAPER, INK)), (piece, INK)];
            for (figure, ink) in layers.into_iter().take(piece.color.fold_wb(2, 1)) {
                svg.text(
                    (x + CELL / 2.0, y + CELL - 9.0),
                    Anchor::Middle,
                    32.0,
                    ink,
                    &format!("{}\u{fe0e}", figure.unicode_char()),
                );
            }
        }
    });
}
