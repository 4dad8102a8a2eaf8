//! This module implements `plyscan compile`, which compiles files of games into a corpus, the folder that queries read.
//!
//! The library does the work. This file passes it the flags, shows its progress, and writes the list of skipped
//! duplicates.

use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use plyscan_store::columns::BATCH_ROWS;
use plyscan_store::compile::{CompileOptions, Duplicate, compile_observed};
use plyscan_store::output::{Destination, Format};
use plyscan_store::scan::ResultSet;

use crate::cli::args::options::Target;
use crate::cli::args::output::say_guarded;
use crate::cli::terminal::Progress;
use crate::{Result, WriteOptions};

#[derive(clap::Args)]
pub struct Args {
    /// Files of PGN, JSON, CSV, Parquet, EPD or FEN, also compressed; ChessBase and Scid databases; archives and folders of them; or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    target: Target,
    /// Leave out the plies Parquet, which replay can rebuild; every query still works
    #[arg(long)]
    lean: bool,
    /// Leave out comments, glyphs and variations; clocks and evaluations stay
    #[arg(long)]
    no_annotations: bool,
    /// Stop at the first game that is refused, and change nothing
    #[arg(long)]
    strict: bool,
    /// Skip games that are already there, and give those what their copies know; when in doubt, keep both
    #[arg(long)]
    dedupe: bool,
    /// Write the file and line of each skipped game, and the game_id of its twin, to this file
    #[arg(long, value_name = "FILE", requires = "dedupe")]
    list_duplicates: Option<PathBuf>,
    /// In that list, keep text that a spreadsheet would take for a formula as it is
    #[arg(long, requires = "list_duplicates")]
    exact: bool,
    /// Name the games that lack an ECO or Opening tag, from a table with the columns eco, name and pgn
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// Keep the whole games of a cut-off download, and of a game with an illegal move the moves before it
    #[arg(long)]
    salvage: bool,
    /// The encoding of the text, such as windows-1251, if it is not UTF-8 or UTF-16
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// The letters of king, queen, rook, bishop and knight, if they are not English: KDTLS, RDTFC, КрФЛСК
    #[arg(long, value_name = "LETTERS")]
    piece_letters: Option<String>,
    /// Read moves, winner or a tag from a column of a table, as in white=w_user; may be repeated
    #[arg(long = "column", value_name = "FIELD=NAME", value_parser = field_and_column)]
    columns: Vec<(String, String)>,
}

fn field_and_column(text: &str) -> Result<(String, String), &'static str> {
    let (field, column) =
        text.split_once('=').ok_or("write the field, = and the column, as in white=w_user")?;
    Ok((field.to_owned(), column.to_owned()))
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut options = CompileOptions::default();
        options.mode = self.target.announced_mode();
        options.lean = self.lean;
        options.annotations = !self.no_annotations;
        options.strict = self.strict;
        options.dedupe = self.dedupe;
        options.list_duplicates = self.list_duplicates.is_some();
        options.openings = self.openings;
        options.salvage = self.salvage;
        options.encoding = self.encoding;
        options.piece_letters = self.piece_letters;
        options.columns = self.columns;
        // The list of duplicates is opened first, so that a mistake in its name leaves the corpus unchanged.
        let list = match self.list_duplicates {
            Some(path) => Some((Format::for_file(&path, Format::Csv)?, Destination::open(Some(&path))?)),
            None => None,
        };
        let progress = Progress::default();
        let report = compile_observed(&self.inputs, &self.target.output, &options, &progress)?;
        progress.summarize(&report, "compiled");

        let Some((format, out)) = list else { return Ok(()) };
        let batches = report.skipped.chunks(BATCH_ROWS).map(duplicates).collect::<Result<_>>()?;
        let mut writing = WriteOptions::default();
        writing.exact = self.exact;
        let rows = ResultSet::from_batches(duplicates(&[])?.schema(), batches);
        say_guarded(rows.write(out, format, &writing)?.guarded_cells);
        Ok(())
    }
}

/// Builds the rows of `--list-duplicates`: the file and line of each skipped game, and the id of the game that it
/// duplicates.
fn duplicates(skipped: &[Duplicate]) -> Result<RecordBatch> {
    let numbers = |number: fn(&Duplicate) -> u64| -> ArrayRef {
        Arc::new(Int64Array::from_iter_values(skipped.iter().map(|game| number(game) as i64)))
    };
    let files: ArrayRef = Arc::new(StringArray::from_iter_values(skipped.iter().map(|game| &game.file)));
    let columns =
        [("file", files), ("line", numbers(|game| game.line)), ("game_id", numbers(|game| game.game_id))];
    Ok(RecordBatch::try_from_iter(columns)?)
}
