//! `plyscan explore`

use super::options::{Global, Output, Source};
use crate::analysis::explorer::explore;
use crate::chess::State;
use crate::language::Expr;
use crate::{Error, Result, pgn};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The moves that lead to the position, such as '1.e4 c5 2.Nf3 d6'
    moves: Vec<String>,
    /// The position, or the one that the moves start from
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
        let start =
            self.fen.as_deref().map_or(Ok(State::INITIAL), State::from_fen).map_err(Error::Invalid)?;
        let words = pgn::read_line(&self.moves.join(" "), &start)
            .map_err(|defect| Error::Invalid(defect.to_string()))?;
        let filter = self.filter.as_deref().map(|text| global.query(text)).transpose()?;
        let filter = filter.map_or(Expr::Constant(true), |query| query.of_games());
        self.output.write_batch(explore(
            &self.source.open()?,
            &words.into_iter().fold(start, State::after),
            filter,
        )?)
    }
}
