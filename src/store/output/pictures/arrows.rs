//! This module draws boards with arrows, such as those of typical plans.

use std::fmt::Write;

use super::diagram::{CELL, Diagram, SIZE};
use crate::analysis::plans::Plans;
use crate::analysis::report::{Arrow, Picture};
use crate::output::html::escaped;

/// The colours of the arrows. The page's style sheet has the same.
const COLOURS: [&str; 4] = ["#15781b", "#003088", "#b02020", "#d07800"];
/// The height of a caption, and the space between two boards, in pixels.
const CAPTION_HEIGHT: u32 = 26;
const GAP: u32 = 20;

impl Picture {
    /// Draws the board with its arrows, and without its caption.
    pub fn svg(&self) -> String {
        let diagram = Diagram { planes: self.board, last_move: self.last_move, bottom: self.bottom };
        // The first arrow is the most important, so it is drawn last, on top.
        diagram.svg_under(&self.arrows.iter().rev().map(|arrow| shape(arrow, &diagram)).collect::<String>())
    }
}

/// Returns an arrow as a shape that points to the right, and is then turned toward its target.
fn shape(arrow: &Arrow, diagram: &Diagram) -> String {
    let centre = |square| {
        let (x, y) = diagram.corner(square);
        (f64::from(x + CELL / 2), f64::from(y + CELL / 2))
    };
    let ((x, y), (to_x, to_y)) = (centre(arrow.from), centre(arrow.to));
    let (length, degrees) = ((to_x - x).hypot(to_y - y), (to_y - y).atan2(to_x - x).to_degrees());
    format!(
        "<path class=\"arrow\" d=\"M6 -3.5H{neck:.1}v-6.5l15 10-15 10v-6.5H6z\" fill=\"{colour}\" opacity=\".75\" \
         transform=\"translate({x} {y}) rotate({degrees:.1})\"/>\n",
        neck = length - 17.0,
        colour = COLOURS[arrow.colour % COLOURS.len()]
    )
}

impl Plans {
    /// Draws the main plans of each side as arrows on a typical board. Breaks are green, routes blue, exchanges red, and
    /// other advances of pawns orange.
    pub fn svg(&self) -> String {
        let (width, height) = (self.overview.len() as u32 * (SIZE + GAP) - GAP, SIZE + CAPTION_HEIGHT);
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             font-family=\"sans-serif\">\n<rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n"
        );
        for (index, picture) in (0..).zip(&self.overview) {
            let _ = writeln!(
                svg,
                "<g transform=\"translate({} {CAPTION_HEIGHT})\"><text x=\"18\" y=\"-8\" font-size=\"16\">{}</text>\n{}</g>",
                index * (SIZE + GAP),
                escaped(&picture.caption),
                picture.svg()
            );
        }
        svg + "</svg>\n"
    }
}
