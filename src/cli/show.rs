//! `plyscan show`

use std::path::PathBuf;

use shakmaty::Color;

use super::error::CommandError;
use super::options::Source;
use crate::Result;
use crate::chess::{Game, GameId, Keyword};
use crate::report::{Destination, board, check_extension, printable};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Its game_id
    game: u64,
    /// Half-moves from the start; -1 is the last position
    #[arg(default_value_t = -1, allow_negative_numbers = true)]
    ply: i64,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        check_extension(self.output.as_deref(), &["txt"])?;
        let game = self.source.open()?.read_game(GameId(self.game))?;
        let (score, ply) = (game.score(), resolve_ply(&game, self.ply)?);
        let Some(transition) = score.transition_to(ply) else { return Ok(()) };
        let position = transition.ply;
        let state = position.state;
        let last_move = transition.san().map_or_else(String::new, |san| match state.turn {
            Color::Black => format!(", after {}. {san}", state.move_number),
            Color::White => format!(", after {}... {san}", state.move_number.saturating_sub(1)),
        });
        let occasion =
            ["Event", "Site", "Date", "ECO", "Opening"].iter().filter_map(|name| game.tags.known(name));

        let mut out = Destination::open(self.output.as_deref())?;
        out.styled(&printable(&format!(
            "{}\n{}\n\n",
            caption(&game),
            occasion.collect::<Vec<_>>().join(", ")
        )))?;
        out.styled(&board::draw(&position, out.has_color()))?;
        out.text(&format!(
            "\nply {ply} of {}{last_move}; {} to move; {}\n",
            game.words.len(),
            state.turn.name(),
            position.phase.name()
        ))?;
        out.text(&format!(
            "{}\n{}\n",
            state.fen(),
            board::lichess_link(&state, score.start.needs_chess960())
        ))?;
        out.finish()
    }
}

/// `White (2700) - Black (2650), 1-0`.
pub fn caption(game: &Game) -> String {
    let [white, black] = Color::ALL.map(|color| {
        let rating = game.header.ratings.get(color).map(|rating| format!(" ({rating})"));
        format!("{}{}", game.player(color).unwrap_or("?"), rating.unwrap_or_default())
    });
    format!("{white} - {black}, {}", game.header.outcome.name())
}

pub fn resolve_ply(game: &Game, ply: i64) -> Result<usize> {
    Ok(game.score().resolve(ply).ok_or(CommandError::NoSuchPly { ply, half_moves: game.words.len() })?)
}
