//! Implements the subcommands that rewrite or copy games: `upgrade`, `compact`, `remove`, `edit`, `rename` and
//! `subset`.
//!
//! Each prepares a [`Change`], describes it in words, and passes it to [`Confirmation`], which asks the user and
//! commits.

use std::path::PathBuf;

use plyscan_store::edit::{Change, read_pairs};

use crate::Result;
use crate::cli::args::confirm::{Confirmation, CorpusArgs};
use crate::cli::args::options::{Global, Source, Target};
use crate::cli::terminal::messages::counted;

fn games(change: &Change) -> String {
    counted(change.games(), "game")
}

pub fn upgrade(corpus: &CorpusArgs) -> Result<()> {
    let change = Change::upgrade(&corpus.path)?;
    let what = format!("rewrite {} of an earlier format", games(&change));
    corpus.consent.commit(change, &what)
}

pub fn compact(corpus: &CorpusArgs) -> Result<()> {
    let change = Change::compact(&corpus.path)?;
    let what = format!("merge the segments of {}", games(&change));
    corpus.consent.commit(change, &what)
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
}

impl Remove {
    pub fn run(self, global: &Global) -> Result<()> {
        let change = match &self.filter {
            Some(text) => Change::remove(&self.corpus.path, &global.query(text)?)?,
            None => Change::remove_duplicates(&self.corpus.path)?,
        };
        let what = format!("remove {}", games(&change));
        self.corpus.consent.commit(change, &what)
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
}

fn parse_tag(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write a tag and its value, such as Event=Hastings")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Edit {
    pub fn run(self, global: &Global) -> Result<()> {
        let change = Change::edit(&self.corpus.path, &global.query(&self.filter)?, &self.set)?;
        let what = format!("change the tags of {}", games(&change));
        self.corpus.consent.commit(change, &what)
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
        self.corpus.consent.commit(change, &what)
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
    consent: Confirmation,
}

impl Subset {
    pub fn run(self, global: &Global) -> Result<()> {
        let query = global.query(&self.filter)?;
        let change = Change::subset(&self.source.open()?, &query, &self.target.output, self.target.mode())?;
        let what = format!("copy {} to {}", games(&change), self.target.output.display());
        self.consent.commit(change, &what)
    }
}
