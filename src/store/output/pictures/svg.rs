//! This module writes the few SVG shapes that charts and heatmaps need: rectangles, lines, text and a board.
//!
//! Text may come from users' files, so it always passes through [`escaped`]. The terminal output shares [`Rgb`].

use std::fmt::Write;

use shakmaty::{File, Rank, Square};

use crate::output::html::escaped;

pub const INK: Rgb = Rgb(0x22, 0x22, 0x22);
pub const FAINT_INK: Rgb = Rgb(0x66, 0x66, 0x66);
pub const PAPER: Rgb = Rgb(0xff, 0xff, 0xff);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgb(pub u8, pub u8, pub u8);

impl Rgb {
    /// Blends this colour with `other`. A `share` of 0 gives this colour, and 1 gives `other`.
    pub fn toward(self, other: Rgb, share: f64) -> Rgb {
        let mix = |from: u8, to: u8| {
            (f64::from(from) + (f64::from(to) - f64::from(from)) * share.clamp(0.0, 1.0)).round() as u8
        };
        Rgb(mix(self.0, other.0), mix(self.1, other.1), mix(self.2, other.2))
    }

    /// Returns a text colour that is readable on this background.
    pub fn ink(self) -> Rgb {
        let brightness = 0.299 * f64::from(self.0) + 0.587 * f64::from(self.1) + 0.114 * f64::from(self.2);
        if brightness > 140.0 { INK } else { PAPER }
    }
}

impl std::fmt::Display for Rgb {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0, self.1, self.2)
    }
}

pub type Point = (f64, f64);

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// An SVG document that is being written.
pub struct Svg(String);

impl Svg {
    pub fn new(width: f64, height: f64) -> Svg {
        let mut svg = Svg(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\">\n"
        ));
        svg.rectangle((0.0, 0.0), (width, height), PAPER);
        svg
    }

    pub fn rectangle(&mut self, (x, y): Point, (width, height): Point, fill: Rgb) {
        let _ = writeln!(
            self.0,
            "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"{fill}\"/>"
        );
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, stroke: Rgb, width: f64) {
        let points: Vec<_> = points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        let _ = writeln!(
            self.0,
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{stroke}\" stroke-width=\"{width}\"/>",
            points.join(" ")
        );
    }

    /// Draws text, which is escaped and so may come from users.
    pub fn text(&mut self, (x, y): Point, anchor: Anchor, size: f64, fill: Rgb, text: &str) {
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        let _ = write!(
            self.0,
            "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" font-size=\"{size}\" fill=\"{fill}\">"
        );
        self.0.push_str(&escaped(text));
        self.0.push_str("</text>\n");
    }

    /// Draws faint text, as for the marks of an axis or for a caption.
    pub fn label(&mut self, point: Point, anchor: Anchor, size: f64, text: impl std::fmt::Display) {
        self.text(point, anchor, size, FAINT_INK, &text.to_string());
    }

    /// Draws a board with its coordinates. It calls `draw` with each square and the top left corner of that square.
    pub fn board(&mut self, (left, top): Point, cell: f64, mut draw: impl FnMut(&mut Svg, Square, Point)) {
        let x = |file: File| left + cell * f64::from(file as u8);
        let y = |rank: Rank| top + cell * f64::from(7 - rank as u8);
        for square in Square::ALL {
            draw(self, square, (x(square.file()), y(square.rank())));
        }
        for line in (0..=8).map(|line| cell * f64::from(line)) {
            self.line([(left + line, top), (left + line, top + 8.0 * cell)], Rgb(0xbb, 0xbb, 0xbb), 0.6);
            self.line([(left, top + line), (left + 8.0 * cell, top + line)], Rgb(0xbb, 0xbb, 0xbb), 0.6);
        }
        for (file, rank) in File::ALL.into_iter().zip(Rank::ALL) {
            self.label((x(file) + cell / 2.0, top + 8.0 * cell + 17.0), Anchor::Middle, 13.0, file);
            self.label((left - 8.0, y(rank) + cell / 2.0 + 5.0), Anchor::End, 13.0, rank);
        }
    }

    pub fn finish(self) -> String {
        self.0 + "</svg>\n"
    }
}
