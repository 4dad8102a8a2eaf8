//! This module draws a position as an SVG diagram.
//!
//! The pieces are vector paths, so the diagram needs no chess font and no other file. It can stand alone or be embedded
//! in a page of HTML.

use std::fmt::Write;

use plyscan_engine::chess::{MoveWord, PIECES, Planes};
use shakmaty::{Color, File, Piece, Rank, Role, Square};

/// The side of a square, in pixels.
pub(super) const CELL: u32 = 45;
/// The width of the margin that holds the coordinates, in pixels.
const MARGIN: u32 = 18;
/// The side of a diagram, in pixels.
pub(super) const SIZE: u32 = 8 * CELL + MARGIN + 1;

/// Returns two SVG paths for a piece: its outline, and the lines inside it.
fn figure(role: Role) -> (&'static str, &'static str) {
    match role {
        Role::Pawn => (
            "M19.5 19a5.5 5.5 0 1 1 6 0l3 1.5v2h-2.7c0 5 3 8.5 6.2 11.5v4.5H13V34c3.2-3 6.2-6.5 6.2-11.5h-2.7v-2z",
            "",
        ),
        Role::Knight => (
            "M13 38.5c0-7.5 6.5-9.5 8.5-16-2.5 1.5-5 2-7 4.5-1.2 1.8-3 1.5-4.5.6-1.6-1-2-2.6-1-4.2L15.5 13\
             l-.5-5.5 4 3 2.5-4 1.8 3.8C32.5 11.5 35.5 23 35 38.5z",
            "M17.3 16.3l-.6 1M25.5 13.5c4.5 3 6.5 11 6.5 21",
        ),
        Role::Bishop => (
            "M21.2 10.8a2.5 2.5 0 1 1 2.6 0C28 14 30.5 18 30.5 22c0 2.5-1.5 4.5-3 5.5L29 32h-3.5c2 3.5 6 2.5 10 4.5v2\
             h-26v-2c4-2 8-1 10-4.5H16l1.5-4.5c-1.5-1-3-3-3-5.5 0-4 2.5-8 6.7-11.2z",
            "M22.5 17v7M19 20.5h7M18.5 27.5h8M20 32h5",
        ),
        Role::Rook => (
            "M12 9h4.5v3h3.75V9h4.5v3h3.75V9H33v6.5L30 18v12l3 3v2h2v3.5H10V35h2v-2l3-3V18l-3-2.5z",
            "M16 18h13M16 30h13M13 35h19",
        ),
        Role::Queen => (
            "M12.5 29L7.5 15a2 2 0 1 1 1.2-.6l6.8 8.6-.8-11.5a2 2 0 1 1 1.2-.3l4.3 11L22 9.5a2 2 0 1 1 1 0l1.8 12.7 4.3-11\
             a2 2 0 1 1 1.2.3L29.5 23l6.8-8.6a2 2 0 1 1 1.2.6l-5 14-1.5 4 3 5.5H11l3-5.5z",
            "M13.5 29h18M15 33h15",
        ),
        Role::King => (
            "M21.3 15.2V10.5h-3V8h3V5h2.4v3h3v2.5h-3v4.7c1.8.5 2.8 2.2 2.8 4.3C31 14.5 38 17 37.5 23c-.3 3-3 5-5.5 7l-1 3.5\
             l3 5H11l3-5-1-3.5c-2.5-2-5.2-4-5.5-7C7 17 14 14.5 18.5 19.5c0-2.1 1-3.8 2.8-4.3z",
            "M14 30h17M15 33.5h15M18.7 20.3l3.8 7 3.8-7",
        ),
    }
}

#[derive(Clone, Copy)]
pub struct Diagram {
    pub planes: Planes,
    /// The move whose squares are highlighted. It may be [`MoveWord::NONE`].
    pub last_move: MoveWord,
    pub bottom: Color,
}

impl Diagram {
    /// Returns the diagram of a board with White at the bottom, and with no move highlighted.
    pub fn without_move(planes: Planes) -> Diagram {
        Diagram { planes, last_move: MoveWord::NONE, bottom: Color::White }
    }

    pub fn svg(&self) -> String {
        self.svg_under("")
    }

    /// Draws the diagram, and these further shapes on top of it.
    pub(super) fn svg_under(&self, shapes: &str) -> String {
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"diagram\" width=\"{SIZE}\" height=\"{SIZE}\" viewBox=\"0 0 {SIZE} {SIZE}\" \
             role=\"img\" aria-label=\"{}\" font-family=\"sans-serif\" font-size=\"13\" text-anchor=\"middle\">\n",
            self.planes.to_board()
        );
        self.add_squares(&mut svg);
        for piece in PIECES {
            self.add_pieces(piece, &mut svg);
        }
        for (file, rank) in File::ALL.into_iter().zip(Rank::ALL) {
            let (x, y) = self.corner(Square::from_coords(file, rank));
            let _ = writeln!(
                svg,
                "<g fill=\"#777\"><text x=\"{}\" y=\"{}\">{file}</text><text x=\"8\" y=\"{}\">{rank}</text></g>",
                x + CELL / 2,
                8 * CELL + 15,
                y + CELL / 2 + 5
            );
        }
        svg + shapes + "</svg>\n"
    }

    /// Returns the coordinates of the top left corner of a square.
    pub(super) fn corner(&self, square: Square) -> (u32, u32) {
        let seen = if self.bottom.is_white() { square } else { square.rotate_180() };
        (MARGIN + CELL * seen.file() as u32, 1 + CELL * (7 - seen.rank() as u32))
    }

    fn add_squares(&self, svg: &mut String) {
        let outline = |square: Square| {
            let (x, y) = self.corner(square);
            format!("M{x} {y}h{CELL}v{CELL}h-{CELL}z")
        };
        let dark: String = Square::ALL.into_iter().filter(|square| square.is_dark()).map(outline).collect();
        let highlighted: String = self
            .last_move
            .parts()
            .into_iter()
            .flat_map(|parts| [parts.from, parts.target()])
            .map(outline)
            .collect();
        let _ = writeln!(
            svg,
            "<rect x=\"{MARGIN}\" y=\"1\" width=\"{0}\" height=\"{0}\" fill=\"#f7f1e5\" stroke=\"#555\"/>\
             <path d=\"{dark}\" fill=\"#c9b493\"/><path d=\"{highlighted}\" fill=\"#9bc700\" opacity=\".4\"/>",
            8 * CELL
        );
    }

    fn add_pieces(&self, piece: Piece, svg: &mut String) {
        let ((outline, lines), squares) = (figure(piece.role), self.planes.pieces(piece));
        if squares.is_empty() {
            return;
        }
        let (fill, ink) = piece.color.fold_wb(("#fff", "#111"), ("#222", "#eee"));
        let id = format!("plyscan-{}{}", piece.color.char(), piece.role.char());
        let _ = write!(
            svg,
            "<defs><g id=\"{id}\" stroke-width=\"1.4\" stroke-linejoin=\"round\" stroke-linecap=\"round\">\
             <path d=\"{outline}\" fill=\"{fill}\" stroke=\"#111\"/><path d=\"{lines}\" fill=\"none\" stroke=\"{ink}\"/></g></defs>"
        );
        for (x, y) in squares.into_iter().map(|square| self.corner(square)) {
            let _ = writeln!(svg, "<use href=\"#{id}\" x=\"{x}\" y=\"{y}\"/>");
        }
    }
}
