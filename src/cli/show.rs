//! `plyscan show`

use std::path::PathBuf;

use shakmaty::Color;

use super::error::CommandError;
use super::options::Source;
use crate::Result;
use crate::analysis::themes::{Occurrence, occurrences};
use crate::chess::{Game, GameId, Keyword, Score};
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
    /// Also list the motifs and other themes that occur in the game, with their plies
    #[arg(long)]
    themes: bool,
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
        let last_move =
            board::last_move(&transition).map_or_else(String::new, |text| format!(", after {text}"));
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
        if self.themes {
            out.text(&themes(score)?)?;
        }
        out.finish()
    }
}

fn themes(score: Score<'_>) -> Result<String> {
    let occurrences = occurrences(score)?;
    if occurrences.is_empty() {
        return Ok("\nNo theme occurs in this game.\n".to_owned());
    }
    let mut text = format!("\n{:<9} {:<15} theme\n", "plies", "from");
    for Occurrence { call, plies } in occurrences {
        let (first, last) = plies.into_inner();
        let plies = if first == last { first.to_string() } else { format!("{first}-{last}") };
        let played = score.transition_to(first).as_ref().and_then(board::last_move);
        text += &format!("{plies:<9} {:<15} {call}\n", played.as_deref().unwrap_or("the start"));
    }
    Ok(text)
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
