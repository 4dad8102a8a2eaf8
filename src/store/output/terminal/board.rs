//! This module draws a position as text for the terminal.
//!
//! The board has coloured squares and figurines where the terminal supports colour, and FEN letters elsewhere. This
//! file also formats what accompanies a board: its last move, and a link to Lichess's analysis board.

use plyscan_engine::chess::{Ply, State, Transition};
use shakmaty::{Color, File, Piece, Rank, Square};

use super::colors::ColorDepth;
use crate::output::pictures::svg::{PAPER, Rgb};

/// Lays out a board with its coordinates, with the side `bottom` at the bottom. Each cell must be `width` columns wide.
pub(crate) fn grid(width: usize, bottom: Color, cell: impl Fn(Square) -> String) -> String {
    let mut text = String::new();
    let files = File::ALL.map(|file| bottom.fold_wb(file, file.flip_horizontal()));
    for rank in Rank::ALL.map(|rank| bottom.fold_wb(rank.flip_vertical(), rank)) {
        let cells: String = files.into_iter().map(|file| cell(Square::from_coords(file, rank))).collect();
        text += &format!("{rank} {}\n", cells.trim_end());
    }
    let files: String = files.into_iter().map(|file| format!("{:>1$} ", file.char(), width - 1)).collect();
    text + &format!("  {}\n", files.trim_end())
}

/// Draws a board. With `colors`, it uses figurines and highlights the last move; without, it uses FEN letters.
pub fn draw(ply: &Ply, bottom: Color, colors: Option<ColorDepth>) -> String {
    let last_move = ply.last_move.parts();
    grid(3, bottom, |square| {
        let piece = ply.state.planes.piece_at(square);
        let Some(colors) = colors else {
            return format!(" {} ", piece.map_or('.', Piece::char));
        };
        let plain = if square.is_light() { Rgb(0xc4, 0xa8, 0x84) } else { Rgb(0x96, 0x70, 0x4e) };
        let is_highlighted = last_move.is_some_and(|parts| square == parts.from || square == parts.target());
        let background = if is_highlighted { plain.toward(Rgb(0x9b, 0xc7, 0x00), 0.45) } else { plain };
        // Solid figurines in two colours are easier to read than outlines. The variation selector keeps the pawn from
        // being drawn as an emoji.
        let figure = piece.map_or_else(
            || " ".to_owned(),
            |piece| format!("{}\u{fe0e}", piece.role.of(Color::Black).unicode_char()),
        );
        let ink = if piece.is_some_and(|piece| piece.color.is_white()) { PAPER } else { Rgb(0, 0, 0) };
        colors.paint(&format!(" {figure} "), ink, background)
    })
}

/// Returns the move with its number, as in `12. Nf3` or `12... Nf6`. It is `None` at the start of a game.
pub fn last_move(transition: &Transition) -> Option<String> {
    let before = transition.before?;
    Some(format!("{}{} {}", before.move_number, before.turn.fold_wb(".", "..."), transition.san()?))
}

pub fn lichess_link(state: &State, chess960: bool) -> String {
    format!(
        "https://lichess.org/analysis/{}/{}",
        if chess960 { "chess960" } else { "standard" },
        state.fen().replace(' ', "_")
    )
}
