//! `plyscan explore`

use super::options::{Global, Source};
use super::output::Output;
use crate::analysis::explorer::explore;
use crate::chess::State;
use crate::{Result, pgn};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The moves that lead to the position, such as '1.e4 c5 2.Nf3 d6'
    moves: Vec<String>,
    /// The position, or the one that the moves start from. Without its castling field, it has every
    /// right that the board allows
    #[arg(long)]
    fen: Option<String>,
    /// Only the games that match this query
    #[arg(long = "where", value_name = "QUERY")]
    filter: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, global: &Global) -> Result<()> {
        let start = self.fen.as_deref().map_or(Ok(State::INITIAL), position)?;
        let words = pgn::read_line(&self.moves.join(" "), &start)?;
        let filter = global.games_where(self.filter.as_deref())?;
        self.output.write_batch(explore(
            &self.source.open()?,
            &words.into_iter().fold(start, State::after),
            filter,
        )?)
    }
}

fn position(fen: &str) -> Result<State> {
    // Rights that the board contradicts are dropped.
    let whole = match fen.split_whitespace().collect::<Vec<_>>()[..] {
        [board] => format!("{board} w KQkq"),
        [board, turn] => format!("{board} {turn} KQkq"),
        _ => fen.to_owned(),
    };
    Ok(State::from_fen(&whole)?)
}
