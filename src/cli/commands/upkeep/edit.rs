//! This module implements the subcommands that rewrite or copy games: `upgrade`, `compact`, `remove`, `edit`, `rename`,
//! `subset` and `join`.
//!
//! Each prepares a [`Change`], describes it in words, and passes it to [`Confirmation`], which asks the user and
//! commits. `join` asks only with `--dedupe`, which may leave games out.

use std::path::PathBuf;

use plyscan_store::edit::{Change, join, read_pairs};
use plyscan_store::output::counted;
use plyscan_store::wildcards;

use crate::cli::args::options::{Confirmation, CorpusArgs, LibraryFlag, Source, Target};
use crate::cli::terminal::{say, warn};
use crate::{Corpus, Result};

fn games(change: &Change) -> String {
    counted(change.games(), "game")
}

pub fn upgrade(corpus: &CorpusArgs) -> Result<()> {
    let change = Change::upgrade(&corpus.path)?;
    let what = format!("rewrite {} of an earlier format", games(&change));
    corpus.confirmation.commit(change, &what)
}

pub fn compact(corpus: &CorpusArgs) -> Result<()> {
    let change = Change::compact(&corpus.path)?;
    let what = format!("merge the segments of {}", games(&change));
    corpus.confirmation.commit(change, &what)
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("games").required(true))]
pub struct Remove {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// Remove the games that match this query
    #[arg(long = "where", value_name = "QUERY", group = "games")]
    filter: Option<String>,
    /// Merge the copies of a game into the first; copies whose notes, clocks or evaluations differ both stay
    #[arg(long, group = "games")]
    duplicates: bool,
    #[command(flatten)]
    library: LibraryFlag,
}

impl Remove {
    pub fn run(self) -> Result<()> {
        let change = match &self.filter {
            Some(text) => Change::remove(&self.corpus.path, &self.library.query(text)?)?,
            None => Change::remove_duplicates(&self.corpus.path)?,
        };
        let what = format!("remove {}", games(&change));
        self.corpus.confirmation.commit(change, &what)
    }
}

#[derive(clap::Args)]
pub struct Edit {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// Change the games that match this query
    #[arg(long = "where", value_name = "QUERY")]
    filter: String,
    /// Give a tag this value, or with none remove it; may be given more than once
    #[arg(long, value_name = "TAG=VALUE", required = true, value_parser = parse_tag)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    library: LibraryFlag,
}

fn parse_tag(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write a tag and its value, such as Event=Hastings")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Edit {
    pub fn run(self) -> Result<()> {
        let change = Change::edit(&self.corpus.path, &self.library.query(&self.filter)?, &self.set)?;
        let what = format!("change the tags of {}", games(&change));
        self.corpus.confirmation.commit(change, &what)
    }
}

#[derive(clap::Args)]
pub struct Rename {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// The player's name, letter for letter
    #[arg(requires = "new", required_unless_present = "file")]
    old: Option<String>,
    /// The name to give them
    new: Option<String>,
    /// Take pairs of names from this file: the old and the new on each line, as CSV or with a tab between
    #[arg(short, long, value_name = "FILE", conflicts_with = "old")]
    file: Option<PathBuf>,
}

impl Rename {
    pub fn run(self) -> Result<()> {
        let pairs = match &self.file {
            Some(file) => read_pairs(file)?,
            None => self.old.into_iter().zip(self.new).collect(),
        };
        let change = Change::rename(&self.corpus.path, &pairs)?;
        let what = if !pairs.is_empty() && pairs.iter().all(|(old, new)| old == new) {
            format!("forget the rename of {}", counted(pairs.len() as u64, "name"))
        } else {
            format!("rename a player in {}, and in games that are added later", games(&change))
        };
        self.corpus.confirmation.commit(change, &what)
    }
}

#[derive(clap::Args)]
pub struct Subset {
    #[command(flatten)]
    source: Source,
    /// Copy the games that match this query
    #[arg(long = "where", value_name = "QUERY")]
    filter: String,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    confirmation: Confirmation,
    #[command(flatten)]
    library: LibraryFlag,
}

impl Subset {
    pub fn run(self) -> Result<()> {
        let query = self.library.query(&self.filter)?;
        let change =
            Change::subset(&self.source.open()?, &query, &self.target.output, self.target.announced_mode())?;
        let what = format!("copy {} to {}", games(&change), self.target.output.display());
        self.confirmation.commit(change, &what)
    }
}

#[derive(clap::Args)]
pub struct Join {
    /// The corpora, in the order that their games are to have
    #[arg(required = true, value_name = "CORPUS")]
    corpora: Vec<PathBuf>,
    #[command(flatten)]
    target: Target,
    /// Skip games that are already there, and give those what their copies know; when in doubt, keep both
    #[arg(long)]
    dedupe: bool,
    #[command(flatten)]
    confirmation: Confirmation,
}

impl Join {
    pub fn run(self) -> Result<()> {
        let corpora = wildcards::expand_all(&self.corpora)?;
        let corpora = corpora.iter().map(Corpus::open).collect::<Result<Vec<_>>>()?;
        let (output, mode) = (&self.target.output, self.target.announced_mode());
        let joined = if self.dedupe {
            let change = Change::join_without_duplicates(&corpora, output, mode)?;
            let skipped = corpora.iter().map(Corpus::games).sum::<u64>() - change.games();
            let what = format!("copy {}, and skip {}", games(&change), counted(skipped, "duplicate"));
            self.confirmation.commit(change, &what)?;
            Corpus::open(output)?
        } else {
            join(&corpora, output, mode)?
        };
        if joined.manifest().lean && corpora.iter().any(Corpus::has_plies_files) {
            warn("one of the corpora is lean, so the result is too");
        }
        say(format!("{} now has {}", joined.path().display(), counted(joined.games(), "game")));
        Ok(())
    }
}
