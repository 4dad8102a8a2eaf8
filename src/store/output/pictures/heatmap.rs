//! This module draws a [`Heatmap`] as text for the terminal, or as SVG.
//!
//! Each square shows the percentage of the positions in which it is occupied. Its colour is relative to the most
//! frequent square.

use shakmaty::Square;

use super::svg::{Anchor, INK, PAPER, Rgb, Svg};
use crate::analysis::heatmap::Heatmap;
use crate::output::html::shortened;
use crate::output::terminal::board::grid;
use crate::output::terminal::colors::ColorDepth;
use crate::output::{printable, thousands};

const HOT: Rgb = Rgb(0xa5, 0x0f, 0x15);
const WARM: Rgb = Rgb(0xfd, 0xae, 0x6b);

fn color(heatmap: &Heatmap, square: Square) -> Rgb {
    let most = heatmap.counts.iter().copied().fold(1, u64::max);
    let heat = heatmap.counts[square as usize] as f64 / most as f64;
    // The scale rises steeply at first, so that rare squares stay visible beside a piece's home square.
    if heat < 0.3 { PAPER.toward(WARM, heat / 0.3) } else { WARM.toward(HOT, (heat - 0.3) / 0.7) }
}

fn percent(heatmap: &Heatmap, square: Square) -> String {
    match 100.0 * heatmap.share(square) {
        0.0 => String::new(),
        ..0.05 => "<0.1".to_owned(),
        share @ ..99.95 => format!("{share:.1}"),
        _ => "100".to_owned(),
    }
}

fn legend(heatmap: &Heatmap) -> String {
    format!("percent of {} positions in {} games", thousands(heatmap.positions), thousands(heatmap.games))
}

pub fn text(heatmap: &Heatmap, title: &str, colors: Option<ColorDepth>) -> String {
    let board = grid(6, shakmaty::Color::White, |square| {
        let (percent, color) = (percent(heatmap, square), color(heatmap, square));
        match colors {
            Some(colors) => colors.paint(&format!("{percent:>5} "), color.ink(), color),
            None => format!("{:>5} ", if percent.is_empty() { "." } else { &percent }),
        }
    });
    format!("{}\n{}\n\n{board}", printable(title), legend(heatmap))
}

pub fn svg(heatmap: &Heatmap, title: &str) -> String {
    const CELL: f64 = 56.0;
    let mut svg = Svg::new(8.0 * CELL + 52.0, 8.0 * CELL + 92.0);
    svg.text((32.0, 26.0), Anchor::Start, 15.0, INK, &shortened(title, 54));
    svg.label((32.0, 46.0), Anchor::Start, 12.0, legend(heatmap));
    svg.board((32.0, 60.0), CELL, |svg, square, (x, y)| {
        let color = color(heatmap, square);
        svg.rectangle((x, y), (CELL, CELL), color);
        let baseline = (x + CELL / 2.0, y + CELL / 2.0 + 5.0);
        svg.text(baseline, Anchor::Middle, 14.0, color.ink(), &percent(heatmap, square));
    });
    svg.finish()
}
