//! This module implements `plyscan show`, which draws one position of a game as text or as an SVG picture. It can also
//! list the themes, such as forks, that occur in the game.

use std::path::PathBuf;

use plyscan_engine::chess::{Game, GameId, GameMoves, Keyword, LineId};
use plyscan_engine::pgn;
use plyscan_store::analysis::themes::{Occurrence, occurrences};
use plyscan_store::openings::opening_name;
use plyscan_store::output::{Destination, board, check_extension, extension, printable};
use shakmaty::Color;

use crate::Result;
use crate::cli::args::options::Source;
use crate::cli::error::CommandError;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Its game_id
    game: u64,
    /// Half-moves from the start; -1 is the last position
    #[arg(default_value_t = -1, allow_negative_numbers = true)]
    ply: i64,
    /// The line that has the position, as a search of variations gives it
    #[arg(long, value_name = "N", default_value_t = 0)]
    line: u32,
    /// Also list the motifs and other themes that occur in the game, with their plies
    #[arg(long)]
    themes: bool,
    /// Put Black at the bottom
    #[arg(long)]
    flip: bool,
    /// Write to this file instead of standard output; as a picture if it ends in .svg
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let path = self.output.as_deref();
        check_extension(path, &["txt", "svg"])?;
        let corpus = self.source.open()?;
        if path.and_then(extension).as_deref() == Some("svg") {
            if self.themes {
                return Err(CommandError::ThemesInPicture.into());
            }
            return Destination::put(
                path,
                &corpus.diagram_in_line(self.game, self.line, self.ply, self.flip)?,
            );
        }
        let game = pgn::line_as_game(corpus.read_game(GameId(self.game))?, LineId(self.line))?;
        let mut out = Destination::open(path)?;
        describe(&game, self.ply, Color::from_white(!self.flip), &mut out)?;
        if self.themes {
            out.text(&themes(game.moves())?)?;
        }
        out.finish()
    }
}

/// Draws the position at `ply` as text, with the game's details above it and its FEN below it. A `ply` of -1 is the
/// last position, and `bottom` is the side at the bottom of the board.
pub fn describe(game: &Game, ply: i64, bottom: Color, out: &mut Destination) -> Result<()> {
    let (moves, ply) = (game.moves(), game.moves().require(ply)?);
    let Some(transition) = moves.transition_to(ply) else { return Ok(()) };
    let (position, state) = (transition.ply, transition.ply.state);
    let last_move = board::last_move(&transition).map_or_else(String::new, |text| format!(", after {text}"));
    let opening = opening_name(game);
    let occasion = ["Event", "Site", "Date", "ECO"]
        .iter()
        .filter_map(|name| game.tags.known(name))
        .chain(opening.as_deref());

    out.styled(&printable(&format!("{}\n{}\n\n", game.caption(), occasion.collect::<Vec<_>>().join(", "))))?;
    out.styled(&board::draw(&position, bottom, out.colors()))?;
    out.text(&format!(
        "\nply {ply} of {}{last_move}; {} to move; {}\n",
        game.words.len(),
        state.turn.name(),
        position.phase.name()
    ))?;
    out.text(&format!("{}\n{}\n", state.fen(), board::lichess_link(&state, moves.start.needs_chess960())))
}

fn themes(moves: GameMoves<'_>) -> Result<String> {
    let occurrences = occurrences(moves)?;
    if occurrences.is_empty() {
        return Ok("\nNo theme occurs in this game.\n".to_owned());
    }
    let mut text = format!("\n{:<9} {:<15} theme\n", "plies", "from");
    for Occurrence { query, first_ply: first, last_ply: last, .. } in occurrences {
        let plies = if first == last { first.to_string() } else { format!("{first}-{last}") };
        let played = moves.transition_to(first).as_ref().and_then(board::last_move);
        text += &format!("{plies:<9} {:<15} {query}\n", played.as_deref().unwrap_or("the start"));
    }
    Ok(text)
}
