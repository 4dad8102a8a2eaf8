//! This module defines the arguments that say where results go and in what format: [`Output`] for a command that writes
//! tables, [`WorksheetOutput`] for one that can also write puzzles, and [`GameOutput`] for one that can also write games.
//!
//! `--format` takes precedence over the extension of the output file, which takes precedence over the command's
//! default. Without `--format`, an unknown extension is an error.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use arrow::array::RecordBatch;
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use plyscan_engine::chess::Keyword;
use plyscan_store::output::{Destination, Format, guarded_cells_text};
use plyscan_store::scan::ResultSet;

use crate::cli::terminal::say;
use crate::{Result, WriteOptions};

const TABLE_FORMATS: [(Format, &str); 5] = [
    (Format::Table, "Aligned columns"),
    (Format::Csv, "With a header row"),
    (Format::Json, "JSON Lines"),
    (Format::Parquet, "A Parquet file"),
    (Format::Arrow, "An Arrow IPC file"),
];
const GAME_FORMATS: [(Format, &str); 3] = [
    (Format::Pgn, "The games of the column game_id"),
    (Format::Epd, "Their positions at the column ply"),
    (Format::Html, "The same as a worksheet to print"),
];

/// Builds the parser of `--format`, whose help lists each format that `is_offered` with what it is.
pub fn format_parser(is_offered: fn(Format) -> bool) -> impl TypedValueParser<Value = Format> {
    parser_of(
        TABLE_FORMATS.into_iter().chain(GAME_FORMATS).filter(|&(format, _)| is_offered(format)).collect(),
    )
}

/// Builds the parser of `--format` for a command whose HTML is a report. `pgn_help` says what its PGN is.
pub fn report_format_parser(pgn_help: &'static str) -> impl TypedValueParser<Value = Format> {
    parser_of(
        [&TABLE_FORMATS[..], &[(Format::Pgn, pgn_help), (Format::Html, "A page with diagrams")]].concat(),
    )
}

fn parser_of(formats: Vec<(Format, &'static str)>) -> impl TypedValueParser<Value = Format> {
    let values = formats.into_iter().map(|(format, help)| {
        let spellings = Format::ALL.iter().filter(|(known, _)| *known == format).map(|&(_, name)| name);
        PossibleValue::new(format.name()).aliases(spellings.skip(1)).help(help)
    });
    PossibleValuesParser::new(values).try_map(|name| Format::from_name(&name).ok_or("no such format"))
}

#[derive(Args, Clone, Default)]
pub struct Output {
    /// [default: by the extension of the output file, else table]
    #[arg(long, value_parser = format_parser(|format| !format.is_of_games()))]
    pub format: Option<Format>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// CSV that starts with a byte-order mark, which tells Excel its encoding
    #[arg(long)]
    spreadsheet: bool,
    /// In CSV, keep text that a spreadsheet would take for a formula as it is
    #[arg(long)]
    pub exact: bool,
    /// The options that the flags of [`WorksheetOutput`] and [`GameOutput`] have set.
    #[arg(skip)]
    for_games: WriteOptions,
}

#[derive(Args)]
#[command(mut_arg("format", |format| format.value_parser(format_parser(|_| true))))]
pub struct WorksheetOutput {
    #[command(flatten)]
    output: Output,
    /// The heading of a worksheet [default: the players and themes of the query]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// What the solver is to do; a worksheet prints it under its heading
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,
}

impl WorksheetOutput {
    /// Returns the output, with the options for writing a worksheet.
    pub fn resolve(&self) -> Output {
        let mut output = self.output.clone();
        output.for_games.title = self.title.clone();
        output.for_games.task = self.task.clone();
        output
    }
}

#[derive(Args)]
pub struct GameOutput {
    #[command(flatten)]
    output: WorksheetOutput,
    /// In PGN, put the comment { match } after the ply of the result
    #[arg(long)]
    mark: bool,
    /// In PGN, start each game at the ply of the result
    #[arg(long)]
    from_match: bool,
    /// In PGN, leave out comments, glyphs and variations
    #[arg(long)]
    no_annotations: bool,
    /// In PGN, merge the games into one with variations, with the results of each move
    #[arg(long)]
    merge: bool,
    /// Merge only so many half-moves of each game
    #[arg(long, value_name = "PLIES", requires = "merge")]
    merge_depth: Option<NonZeroUsize>,
    /// Start PGN from the match, EPD or a worksheet's diagram so many plies before that ply [default: on a worksheet, before the idea; else 0]
    #[arg(long, value_name = "PLIES")]
    before: Option<usize>,
    /// The half-moves in each answer of a worksheet [default: up to the point of the idea]
    #[arg(long, value_name = "PLIES")]
    answer_plies: Option<NonZeroUsize>,
}

impl GameOutput {
    /// Returns the output, with the options for writing games.
    pub fn resolve(&self) -> Output {
        let mut output = self.output.resolve();
        let options = &mut output.for_games;
        options.mark = self.mark;
        options.from_match = self.from_match;
        options.no_annotations = self.no_annotations;
        options.merge = self.merge;
        options.merge_depth = self.merge_depth;
        options.before = self.before;
        options.answer_plies = self.answer_plies;
        output
    }
}

impl Output {
    /// Creates an output to a file. With `exact`, CSV does not guard text that looks like a formula.
    pub fn to_file(path: PathBuf, exact: bool) -> Output {
        Output { output: Some(path), exact, ..Output::default() }
    }

    pub fn format(&self) -> Format {
        let fallback = if self.spreadsheet { Format::Csv } else { Format::Table };
        self.format.or_else(|| Format::from_path(self.output.as_deref()?)).unwrap_or(fallback)
    }

    /// Chooses `format`, unless `--format`, `--spreadsheet` or the file's extension has already chosen one.
    pub fn default_to(&mut self, format: Format) -> Result<()> {
        if self.format.is_none() && !self.spreadsheet {
            self.format =
                Some(self.output.as_deref().map_or(Ok(format), |path| Format::for_file(path, format))?);
        }
        Ok(())
    }

    /// Makes a worksheet show the position before each row's move, unless `--before` has chosen another.
    pub fn set_task_before_move(&mut self) {
        if self.format() == Format::Html {
            self.for_games.before.get_or_insert(1);
        }
    }

    /// Opens the output. It refuses a file with an unknown extension, but with `--format` it accepts any name.
    pub fn destination(&self) -> Result<Destination> {
        if let (None, Some(path)) = (self.format, &self.output) {
            Format::for_file(path, Format::Table)?;
        }
        Destination::open(self.output.as_deref())
    }

    /// Writes `text` as the whole output.
    pub fn put(&self, text: &str) -> Result<()> {
        let mut out = self.destination()?;
        out.text(text)?;
        out.finish()
    }

    /// Returns the options of writing, or refuses one that has no meaning in the format.
    pub fn options(&self) -> Result<WriteOptions> {
        let mut options = self.for_games.clone();
        options.exact = self.exact;
        options.spreadsheet = self.spreadsheet;
        options.check(self.format())?;
        Ok(options)
    }

    /// Returns whether the output is an aligned table on a terminal.
    pub fn is_on_screen(&self) -> bool {
        self.output.is_none() && self.format() == Format::Table && std::io::stdout().is_terminal()
    }

    /// Writes the rows as the whole output, and returns their number.
    pub fn write(&self, rows: ResultSet) -> Result<u64> {
        self.writer()?(rows)
    }

    /// Checks the options and opens the output, and returns a function that does the rest of [`write`](Output::write).
    pub fn writer(&self) -> Result<impl FnOnce(ResultSet) -> Result<u64>> {
        let (options, out, format) = (self.options()?, self.destination()?, self.format());
        Ok(move |rows: ResultSet| {
            let written = rows.write(out, format, &options)?;
            say_guarded(written.guarded_cells);
            Ok(written.rows)
        })
    }

    pub fn write_batch(&self, batch: RecordBatch) -> Result<()> {
        self.write(batch.into()).map(drop)
    }
}

/// Tells the user how many CSV cells were escaped so that a spreadsheet does not run them as formulas.
pub fn say_guarded(cells: u64) {
    if cells > 0 {
        say(format!("{}; --exact turns that off", guarded_cells_text(cells)));
    }
}
