//! Defines [`Output`], the arguments that say where results go and in what format, and writes rows accordingly.
//!
//! `--format` takes precedence over the extension of the output file, which takes precedence over the command's
//! default. Without `--format`, an unknown extension is an error.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use plyscan_engine::chess::Keyword;
use plyscan_store::corpus::Corpus;
use plyscan_store::output::{
    Destination, Format, OutputOptions, WriteOptions, check_extension, write_rows, write_typed_rows,
};
use plyscan_store::scan::{Matches, SearchTerms};

use crate::Result;
use crate::cli::terminal::messages::{counted, say};

/// Builds the parser of `--format`, whose help lists each format with what it is.
fn format_parser() -> impl TypedValueParser<Value = Format> {
    let formats = [
        (Format::Table, "Aligned columns"),
        (Format::Csv, "With a header row"),
        (Format::Json, "JSON Lines"),
        (Format::Parquet, "A Parquet file"),
        (Format::Arrow, "An Arrow IPC file"),
        (Format::Pgn, "The games of the column game_id"),
        (Format::Epd, "Their positions at the column ply"),
        (Format::Html, "The same as a worksheet to print"),
    ];
    let values = formats.map(|(format, help)| {
        let spellings = Format::ALL.iter().filter(|(known, _)| *known == format).map(|&(_, name)| name);
        PossibleValue::new(format.name()).aliases(spellings.skip(1)).help(help)
    });
    PossibleValuesParser::new(values).try_map(|name| Format::from_name(&name).ok_or("no such format"))
}

#[derive(Args, Clone, Default)]
pub struct Output {
    /// [default: by the extension of the output file, else table]
    #[arg(long, value_parser = format_parser())]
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
    /// In PGN, put the comment { match } after the ply of the result
    #[arg(long)]
    mark: bool,
    /// In PGN, start each game at the ply of the result
    #[arg(long)]
    from_match: bool,
    /// Start such PGN, EPD or a worksheet's diagram so many plies before that ply [default: on a worksheet, before the idea; else 0]
    #[arg(long, value_name = "PLIES")]
    before: Option<usize>,
    /// The heading of a worksheet [default: the players and themes of the query]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// What the solver is to do; a worksheet prints it under its heading
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,
    /// The half-moves in each answer of a worksheet [default: up to the point of the idea]
    #[arg(long, value_name = "PLIES")]
    answer_plies: Option<NonZeroUsize>,
}

impl Output {
    pub fn named(path: PathBuf) -> Output {
        Output { output: Some(path), ..Output::default() }
    }

    #[must_use]
    pub fn exact_if(mut self, exact: bool) -> Output {
        self.exact = exact;
        self
    }

    /// Creates an output to `path`, in the format that its extension names, or else as CSV.
    pub fn to_file(path: PathBuf) -> Result<Output> {
        let mut output = Output::named(path);
        output.default_to(Format::Csv)?;
        Ok(output)
    }

    pub fn format(&self) -> Format {
        let fallback = if self.spreadsheet { Format::Csv } else { Format::Table };
        self.format.or(self.named_format()).unwrap_or(fallback)
    }

    /// Chooses `format`, unless `--format`, `--spreadsheet` or the file's extension has already chosen one.
    pub fn default_to(&mut self, format: Format) -> Result<()> {
        if self.format.is_none() && self.format() == Format::Table && self.named_format().is_none() {
            self.check_name()?;
            self.format = Some(format);
        }
        Ok(())
    }

    fn named_format(&self) -> Option<Format> {
        Format::from_path(self.output.as_deref()?)
    }

    /// Refuses an output file with an unknown extension. With `--format`, any name is accepted.
    fn check_name(&self) -> Result<()> {
        if self.format.is_none() && self.named_format().is_none() {
            check_extension(self.output.as_deref(), &Format::EXTENSIONS)?;
        }
        Ok(())
    }

    pub fn destination(&self) -> Result<Destination> {
        self.check_name()?;
        Destination::open(self.output.as_deref())
    }

    /// Writes `text` as the whole output.
    pub fn put(&self, text: &str) -> Result<()> {
        self.check_name()?;
        Destination::put(self.output.as_deref(), text)
    }

    pub fn options<'a>(&self, corpus: Option<&'a Corpus>) -> Result<OutputOptions<'a>> {
        let Output { mark, from_match, before, exact, title, task, answer_plies, .. } = self.clone();
        let writing = WriteOptions { mark, from_match, before, exact, title, task, answer_plies };
        OutputOptions { format: self.format(), spreadsheet: self.spreadsheet, writing, corpus, search: None }
            .checked()
    }

    /// Returns whether the output is an aligned table on a terminal.
    pub fn is_on_screen(&self) -> bool {
        self.output.is_none() && self.format() == Format::Table && std::io::stdout().is_terminal()
    }

    /// Writes the matches of a search, and returns the number of rows.
    pub fn write_matches(&self, matches: Matches) -> Result<u64> {
        let (corpus, search) = (matches.corpus().clone(), matches.terms());
        self.write_typed(&matches.schema(), matches, &corpus, &search)
    }

    /// Writes the batches, and returns the number of rows. The formats that hold games read them from `corpus`.
    pub fn write(
        &self,
        schema: &SchemaRef,
        batches: impl Iterator<Item = Result<RecordBatch>>,
        corpus: Option<&Corpus>,
    ) -> Result<u64> {
        let (options, mut out) = (self.options(corpus)?, self.destination()?);
        let rows = write_rows(schema, batches, options, &mut out)?;
        finish(out)?;
        Ok(rows)
    }

    /// Writes batches whose columns come from the tables `games` and `plies`, and returns the number of rows. `search`
    /// describes the search that found them.
    pub fn write_typed(
        &self,
        schema: &SchemaRef,
        batches: impl Iterator<Item = Result<RecordBatch>>,
        corpus: &Corpus,
        search: &SearchTerms,
    ) -> Result<u64> {
        let options = OutputOptions { search: Some(search), ..self.options(Some(corpus))? };
        let mut out = self.destination()?;
        let rows = write_typed_rows(schema, batches, options, &mut out)?;
        finish(out)?;
        Ok(rows)
    }

    pub fn write_batch(&self, batch: RecordBatch) -> Result<()> {
        self.write(&batch.schema(), std::iter::once(Ok(batch)), None).map(drop)
    }
}

/// Completes the output of rows, and tells the user of any CSV cells that were changed.
pub fn finish(out: Destination) -> Result<()> {
    let guarded_cells = out.guarded_cells();
    out.finish()?;
    say_guarded(guarded_cells);
    Ok(())
}

/// Tells the user how many CSV cells were escaped so that a spreadsheet does not run them as formulas.
pub fn say_guarded(cells: u64) {
    if cells > 0 {
        say(format!(
            "changed {} that a spreadsheet would take for a formula, by adding an apostrophe; --exact turns that off",
            counted(cells, "cell")
        ));
    }
}
