//! This module executes one input of the interactive shell: either SQL, or a command such as `.search` or `.tables`.
//!
//! [`Shell`] holds the state that lasts from one input to the next. The line editor is kept apart from it.

use std::path::PathBuf;
use std::time::Instant;

use plyscan_engine::chess::{GameId, Keyword, Ply};
use plyscan_engine::language::Query;
use plyscan_sql::Session;
use plyscan_store::analysis::explorer::position;
use plyscan_store::background::{Background, Interrupt};
use plyscan_store::corpus::Corpus;
use plyscan_store::output::{Destination, Format, board, counted, extension};
use shakmaty::Color;

use crate::Result;
use crate::cli::args::options::warn_of_names;
use crate::cli::args::output::Output;
use crate::cli::commands::{search, show};
use crate::cli::error::CommandError;
use crate::cli::script::run_script;
use crate::cli::terminal::{say, warn};

pub const HELP: &str = "\
End a statement with ; and press Enter. Tab completes names. Ctrl-C cancels a query.
  .tables            the tables
  .schema TABLE      the columns of one
  .functions [TEXT]  plyscan's functions, or those that mention TEXT
  .search QUERY      the games that match
  .show GAME [PLY]   draw a position of a game
  .board FEN|MOVES   draw any position
  .format FORMAT     table, csv, json, pgn or epd
  .output FILE       write the next result to a file, in the format that its name says
  .quit              leave; so does Ctrl-D
";

pub struct Shell<'a> {
    pub session: Session,
    pub corpus: &'a Corpus,
    pub output: Output,
    /// The file that `.output` has named for the next result. With `None`, results go to `output`.
    pub next_file: Option<PathBuf>,
    /// The check that fails once the user has pressed Ctrl-C.
    pub interrupt: Interrupt,
}

impl Shell<'_> {
    pub fn sql(&mut self, text: &str) -> Result<()> {
        let (started, output) = (Instant::now(), self.next_output()?);
        let rows = run_script(&self.session, self.corpus, text, &output)?;
        self.conclude(rows, started);
        Ok(())
    }

    /// Runs a command of the shell. `words` is the line split at whitespace, and `rest` is the text after the first
    /// word, as it was typed.
    pub fn command(&mut self, words: &[&str], rest: &str) -> Result<()> {
        let list = |sql: &str| run_script(&self.session, self.corpus, sql, &self.output).map(drop);
        let rest = rest.trim_end_matches(';');
        match words {
            [".help" | "help" | "\\?"] => Destination::put(None, HELP),
            [".tables" | "\\d"] => list(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = 'public' ORDER BY 1",
            ),
            [".schema" | "\\d", table] => list(&format!("DESCRIBE \"{}\"", table.replace('"', "\"\""))),
            [".functions", wanted @ ..] => {
                let help = self.session.function_help();
                let lines = help.iter().map(|(usage, meaning)| format!("{usage:<44} {meaning}\n"));
                let lines = lines.filter(|line| wanted.iter().all(|text| line.contains(text)));
                Destination::put(None, &lines.collect::<String>())
            }
            [".search", _, ..] => self.search(rest),
            [".show", game] => self.show(number(game)?, -1),
            [".show", game, ply] => self.show(number(game)?, number(ply)?),
            [".board", ..] => {
                let state =
                    if rest.contains('/') { position(Some(rest), "")? } else { position(None, rest)? };
                let mut out = Destination::open(None)?;
                out.styled(&board::draw(&Ply::alone(state), Color::White, out.colors()))?;
                out.finish()
            }
            [".format", name] => {
                self.output.format = Some(
                    Format::from_name(name).ok_or_else(|| CommandError::NotAFormat((*name).to_owned()))?,
                );
                Ok(())
            }
            [".output", _, ..] => {
                self.next_file = Some(rest.trim_matches(['\'', '"']).into());
                Ok(())
            }
            _ => Err(CommandError::NoShellCommand.into()),
        }
    }

    fn search(&mut self, text: &str) -> Result<()> {
        let (started, query) = (Instant::now(), Query::parse_with(text, self.session.library())?);
        query.warning().into_iter().for_each(warn);
        let (corpus, output) = (self.corpus.clone(), self.next_output()?);
        let rows = Background::run(&self.interrupt, move || {
            let limit = if output.is_on_screen() { search::SCREENFUL } else { usize::MAX };
            let rows = output.write(search::fitted(corpus.search(&query).limit(limit).into(), &output)?)?;
            if rows == 0 {
                say(corpus.explain_empty(&query)?);
            } else if rows == limit as u64 {
                say(format!("{} match", counted(corpus.count(&query)?, "game")));
            }
            warn_of_names(&corpus, Some(&query))?;
            Ok(rows)
        })?;
        self.conclude(rows, started);
        Ok(())
    }

    fn show(&mut self, game: u64, ply: i64) -> Result<()> {
        let path = self.next_output()?.output;
        let mut out = Destination::open(path.as_deref())?;
        if path.as_deref().and_then(extension).as_deref() == Some("svg") {
            out.text(&self.corpus.diagram(game, ply, false)?)?;
        } else {
            show::describe(&self.corpus.read_game(GameId(game))?, ply, Color::White, &mut out)?;
        }
        self.next_file = None;
        out.finish()
    }

    fn next_output(&mut self) -> Result<Output> {
        let Some(path) = self.next_file.clone() else { return Ok(self.output.clone()) };
        // The file name is kept for the next input if a query is mistyped, but dropped if the file is protected.
        self.session.protected().check(&path).inspect_err(|_| self.next_file = None)?;
        Ok(Output::to_file(path, self.output.exact))
    }

    /// Prints the number of rows and the elapsed time, and forgets the file that `.output` named.
    fn conclude(&mut self, rows: u64, started: Instant) {
        let destination =
            self.next_file.take().map(|path| format!(" to {}", path.display())).unwrap_or_default();
        say(format!("({}{destination} in {:.3} s)", counted(rows, "row"), started.elapsed().as_secs_f64()));
    }
}

fn number<T: std::str::FromStr>(word: &str) -> Result<T> {
    Ok(word.parse().map_err(|_| CommandError::NotANumber(word.to_owned()))?)
}
