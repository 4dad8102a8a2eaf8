//! Arguments that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use clap::Args;

use super::progress::Progress;
use super::say;
use crate::compile::open_or_compile;
use crate::corpus::{Corpus, Mode};
use crate::language::{Expr, Library, Query};
use crate::measures::power::Weights;
use crate::report::{Categories, Destination, Format, Layout, write_rows};
use crate::scan::{Plan, ScanOptions};
use crate::sql::{Session, SessionOptions};
use crate::{Error, Result};

const MAX_THREADS: u64 = 4096;

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Global {
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_THREADS))]
    pub threads: Option<u64>,
    /// A file of your own predicates; may be given more than once
    #[arg(long, global = true, value_name = "FILE")]
    library: Vec<PathBuf>,
    /// The constants of Power of Position, in TOML
    #[arg(long, global = true, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Memory for sorts, groupings and joins, such as 500M or 2G
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size)]
    memory_limit: Option<usize>,
}

impl Global {
    pub fn start_threads(&self) -> Result<()> {
        let Some(threads) = self.threads else { return Ok(()) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build_global();
        pool.map_err(|error| Error::Invalid(format!("cannot start {threads} threads: {error}")))
    }

    pub fn library(&self) -> Result<Library> {
        Library::read(&self.library)
    }

    pub fn weights(&self) -> Result<Weights> {
        self.weights.as_deref().map_or_else(|| Ok(Weights::default()), Weights::read)
    }

    /// For the games that match, or for all.
    pub fn plan(&self, filter: Option<&str>) -> Result<Arc<Plan>> {
        let query = filter.map(|text| self.query(text)).transpose()?;
        Ok(Arc::new(Plan::new(
            query.map_or(Expr::Constant(true), |query| query.of_games()),
            ScanOptions::default(),
        )))
    }

    /// Parses a query about games, and passes on its warning.
    pub fn query(&self, text: &str) -> Result<Query> {
        let query = Query::parse_with(text, &self.library()?)?;
        query.warning().into_iter().for_each(|warning| say(format!("warning: {warning}")));
        Ok(query)
    }

    pub fn session_options(&self) -> Result<SessionOptions> {
        let threads = self.threads.and_then(|threads| NonZeroUsize::new(threads as usize));
        Ok(SessionOptions {
            threads,
            memory_limit: self.memory_limit,
            library: self.library()?,
            weights: self.weights()?,
        })
    }
}

fn parse_size(text: &str) -> Result<usize, String> {
    let (number, unit) =
        text.split_at(text.find(|letter: char| letter.is_ascii_alphabetic()).unwrap_or(text.len()));
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|&known| known == unit.to_ascii_lowercase().trim_end_matches('b').trim_end_matches('i'));
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(number, power)| number * 1024f64.powi(power as i32));
    bytes
        .filter(|&bytes| bytes >= 1.0)
        .map(|bytes| bytes as usize)
        .ok_or_else(|| "write a size such as 500M or 2G".to_owned())
}

#[derive(Args)]
pub struct Source {
    /// A corpus folder; or a PGN file, which is compiled into your cache and reused until it changes
    #[arg(value_name = "CORPUS")]
    pub path: PathBuf,
}

impl Source {
    pub fn open(&self) -> Result<Corpus> {
        let progress = Progress::default();
        let (corpus, report) = open_or_compile(&self.path, &progress)?;
        report
            .into_iter()
            .for_each(|report| progress.summarize(&report, &format!("cached {}:", self.path.display())));
        Ok(corpus)
    }
}

#[derive(Args)]
pub struct Remote {
    /// Run on the cluster whose scheduler is here, such as df://localhost:50050
    #[arg(long, value_name = "URL")]
    pub cluster: Option<String>,
}

impl Remote {
    pub fn session(&self, corpus: &Corpus, global: &Global) -> Result<Session> {
        let session = Session::new(corpus, &global.session_options()?)?;
        match &self.cluster {
            None => Ok(session),
            #[cfg(feature = "cluster")]
            Some(url) => {
                crate::sql::cluster::connect(session, url, global.threads.map(|threads| threads as usize))
            }
            #[cfg(not(feature = "cluster"))]
            Some(_) => Err(super::cluster::not_built()),
        }
    }
}

#[derive(Args)]
pub struct Target {
    /// The corpus folder to write
    #[arg(short, long, value_name = "CORPUS")]
    pub output: PathBuf,
    /// Add to the corpus that is there; its games keep their ids
    #[arg(long)]
    append: bool,
    /// Replace the corpus that is there; other files in the folder stay
    #[arg(long, alias = "force", conflicts_with = "append")]
    overwrite: bool,
}

impl Target {
    pub fn mode(&self) -> Mode {
        Mode::of_flags(self.append, self.overwrite)
    }
}

#[derive(Args, Clone)]
pub struct Output {
    /// [default: by the extension of the output file, else table]
    #[arg(long)]
    pub format: Option<Format>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// CSV for a spreadsheet: text cannot start a formula, and a byte-order mark names the encoding
    #[arg(long)]
    spreadsheet: bool,
    /// In PGN, put the comment { match } after the ply of the result
    #[arg(long)]
    mark: bool,
}

impl Output {
    pub fn format(&self) -> Format {
        let fallback = if self.spreadsheet { Format::Csv } else { Format::Table };
        self.format.or_else(|| Format::of_path(self.output.as_deref()?)).unwrap_or(fallback)
    }

    /// For where neither `--format` nor the file's name says which.
    pub fn default_to(&mut self, format: Format) {
        if self.format.is_none() && self.format() == Format::Table {
            self.format = Some(format);
        }
    }

    pub fn destination(&self) -> Result<Destination> {
        Destination::open(self.output.as_deref())
    }

    pub fn layout<'a>(&self, corpus: Option<&'a Corpus>) -> Result<Layout<'a>> {
        let format = self.format();
        for (flag, given, needed) in
            [("--spreadsheet", self.spreadsheet, Format::Csv), ("--mark", self.mark, Format::Pgn)]
        {
            if given && format != needed {
                return Err(Error::Invalid(format!(
                    "{flag} needs --format {}",
                    format!("{needed:?}").to_lowercase()
                )));
            }
        }
        Ok(Layout { format, spreadsheet: self.spreadsheet, mark: self.mark, corpus })
    }

    /// Gives the number of rows.
    pub fn write(
        &self,
        schema: &SchemaRef,
        batches: impl Iterator<Item = Result<RecordBatch>>,
        corpus: Option<&Corpus>,
    ) -> Result<u64> {
        let (layout, mut out) = (self.layout(corpus)?, self.destination()?);
        let rows = write_rows(schema, batches, layout, &mut out)?;
        out.finish().map(|()| rows)
    }

    /// For columns of `games` and `plies`, which binary formats then hold as categories.
    pub fn write_typed(
        &self,
        schema: &SchemaRef,
        batches: impl Iterator<Item = Result<RecordBatch>>,
        corpus: &Corpus,
    ) -> Result<u64> {
        if !self.format().is_binary() {
            return self.write(schema, batches, Some(corpus));
        }
        let categories = Categories::new(schema);
        self.write(&categories.schema(), batches.map(|batch| categories.apply(&batch?)), Some(corpus))
    }

    pub fn write_batch(&self, batch: RecordBatch) -> Result<()> {
        self.write(&batch.schema(), std::iter::once(Ok(batch)), None).map(drop)
    }
}
