//! This module defines the table function `read_plies('PATH')`, which reads Parquet files of bitboards and adds a
//! `board` column.
//!
//! The path may name a corpus, whose files are then read through its manifest and checksums. It may also name a file, a
//! folder or a pattern of other Parquet, which DataFusion reads itself.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::datatypes::{Schema, SchemaRef};
use datafusion::catalog::TableProvider;
use datafusion::datasource::file_format::parquet::ParquetFormat;
use datafusion::datasource::listing::{ListingOptions, ListingTable, ListingTableConfig, ListingTableUrl};
use datafusion::datasource::{ViewTable, provider_as_source};
use datafusion::logical_expr::{LogicalPlanBuilder, ident, lit};
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::errors::ParquetError;
use plyscan_engine::chess::Keyword;
use plyscan_engine::error::Invalid;
use plyscan_store::columns::{PlyColumn, board};
use plyscan_store::corpus::{Corpus, CorpusErrorKind, Manifest, PLIES, ProtectedPaths, file_path};
use url::Url;

use plyscan_store::corpus::member_folders;
use plyscan_store::urls::is_url;

use super::provider::Provider;
use super::stored_plies::StoredPlies;
use super::table_functions::TableFunction;
use crate::errors::{SqlError, into_datafusion};
use crate::functions::board_from_columns;
use crate::{Error, Result};

pub const NAME: &str = "read_plies";

#[derive(Debug, thiserror::Error)]
enum ReadPliesError {
    #[error("read_plies needs a path")]
    NoPath,
    #[error("{}: no Parquet file is there", .0.display())]
    NoFiles(PathBuf),
    #[error("{} names several corpora, and read_plies reads one corpus; query their table plies", .0.display())]
    Union(PathBuf),
    #[error("{} cannot be opened", .0.display())]
    NoUrl(PathBuf),
    #[error("{} is not readable Parquet: {source}", path.display())]
    NotParquet { path: PathBuf, source: ParquetError },
    #[error("{} has no column {column}; read_plies needs the twelve bitboards", path.display())]
    NoBitboard { path: PathBuf, column: &'static str },
}

impl Invalid for ReadPliesError {}

/// Returns the table function. It adds the files that it reads outside a corpus to `protected`, so that no statement
/// overwrites them.
pub fn function(protected: &ProtectedPaths) -> TableFunction {
    let protected = protected.clone();
    TableFunction::with_text_argument(NAME, move |path| {
        let path = path.ok_or_else(|| into_datafusion(ReadPliesError::NoPath))?;
        open(Path::new(path), &protected)
    })
}

/// Returns a `read_plies` that always fails, for a session that may read no files.
pub fn refusal() -> TableFunction {
    TableFunction::with_text_argument(NAME, |_| Err(into_datafusion(SqlError::OnlyReads)))
}

fn open(path: &Path, protected: &ProtectedPaths) -> datafusion::error::Result<Arc<dyn TableProvider>> {
    if let Some(files) = files_of_corpus(path).map_err(into_datafusion)? {
        return with_board(Arc::new(Provider(files)));
    }
    let files = find_files(path).map_err(into_datafusion)?;
    files.iter().for_each(|file| protected.add(file));
    let schema = read_schema(&files[0]).map_err(into_datafusion)?;
    let has_board = schema.field_with_name("board").is_ok_and(|field| *field.data_type() == board::TYPE);
    let lacks = |column: &PlyColumn| schema.index_of(column.name()).is_err();
    let mut bitboards = PlyColumn::all().filter(|column| matches!(column, PlyColumn::Pieces(_)));
    if !has_board && let Some(missing) = bitboards.find(lacks) {
        let path = files[0].clone();
        return Err(into_datafusion(ReadPliesError::NoBitboard { path, column: missing.name() }));
    }

    let url = |file: &PathBuf| {
        let absolute = file.canonicalize().map_err(Error::at(file)).map_err(into_datafusion)?;
        let url = Url::from_file_path(absolute)
            .map_err(|()| into_datafusion(ReadPliesError::NoUrl(file.clone())))?;
        ListingTableUrl::try_new(url, None)
    };
    let options = ListingOptions::new(Arc::new(ParquetFormat::new())).with_file_extension("");
    let config = ListingTableConfig::new_with_multi_paths(files.iter().map(url).collect::<Result<_, _>>()?);
    let table =
        Arc::new(ListingTable::try_new(config.with_listing_options(options).with_schema(schema.clone()))?);
    if has_board { Ok(table) } else { with_board(table) }
}

/// Wraps a table in a view that computes `board` from the table's columns.
fn with_board(table: Arc<dyn TableProvider>) -> datafusion::error::Result<Arc<dyn TableProvider>> {
    let schema = table.schema();
    let parts =
        PlyColumn::all().filter(|column| column.is_part_of_board() && schema.index_of(column.name()).is_ok());
    let board = board_from_columns()
        .call(parts.flat_map(|column| [lit(column.name()), ident(column.name())]).collect());
    let stored =
        schema.fields().iter().filter(|field| field.name() != "board").map(|field| ident(field.name()));
    let plan = LogicalPlanBuilder::scan("read_plies", provider_as_source(table), None)?
        .project(stored.chain([board.alias("board")]))?;
    Ok(Arc::new(ViewTable::new(plan.build()?, None)))
}

/// Returns the files that a corpus's manifest lists, if `path` is the corpus, its `plies` folder, or a name or pattern
/// in that folder. Returns `None` for any other path.
fn files_of_corpus(path: &Path) -> Result<Option<StoredPlies>> {
    let corpus_above = |plies: &Path| {
        let plies = plies.canonicalize().ok().filter(|plies| plies.ends_with("plies"))?;
        Some(plies.parent().filter(|folder| Manifest::exists_in(folder))?.to_owned())
    };
    let absolute = std::path::absolute(path).map_err(Error::at(path))?;
    let is_union = member_folders(path).is_ok_and(|members| !members.is_empty());
    let (folder, name) = if Manifest::exists_in(path) || is_url(path) || is_union {
        (path.to_owned(), "*".into())
    } else if let Some(folder) = corpus_above(path) {
        (folder, "*".into())
    } else if let Some(folder) = absolute.parent().and_then(corpus_above) {
        (folder, path.file_name().unwrap_or_default().to_string_lossy())
    } else {
        return Ok(None);
    };
    let corpus = Corpus::open(&folder)?;
    if corpus.union_size().is_some() {
        return Err(ReadPliesError::Union(folder).into());
    } else if corpus.manifest().lean {
        return Err(CorpusErrorKind::Lean.at(&folder));
    }
    let pattern = glob::Pattern::new(&escaped(&name)).map_err(|error| Error::input(&name, error))?;
    let fits = |&index: &usize| {
        let file = file_path(PLIES, corpus.entries()[index].number);
        file.file_name().is_some_and(|name| pattern.matches_path(name.as_ref()))
    };
    let segment_indices: Arc<[usize]> = (0..corpus.entries().len()).filter(fits).collect();
    // A name that matches no segment's file is a file of the user's own, or a mistake.
    Ok((!segment_indices.is_empty()).then_some(StoredPlies { corpus, segment_indices }))
}

/// Escapes a glob pattern so that only `*` is special, and matches within one path component.
fn escaped(pattern: &str) -> String {
    let mut escaped = glob::Pattern::escape(pattern).replace("[*]", "*");
    while escaped.contains("**") {
        escaped = escaped.replace("**", "*");
    }
    escaped
}

/// Returns the file at `path`, the Parquet files of a folder, or the files that match a pattern with `*`. It fails if
/// there are none.
fn find_files(path: &Path) -> Result<Vec<PathBuf>> {
    let mut files = if path.is_file() {
        vec![path.to_owned()]
    } else if let Some(pattern) = path.to_str()
        && pattern.contains('*')
        && !path.exists()
    {
        let found = glob::glob(&escaped(pattern)).map_err(|error| Error::input(pattern, error))?;
        found.collect::<Result<_, _>>().map_err(|error| Error::input(pattern, error))?
    } else {
        let is_parquet =
            |file: &PathBuf| file.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("parquet"));
        files_in(path)?.into_iter().filter(is_parquet).collect()
    };
    if files.is_empty() {
        return Err(ReadPliesError::NoFiles(path.to_owned()).into());
    }
    files.sort();
    Ok(files)
}

/// Returns the paths of everything in a folder.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    entries.map_err(Error::at(folder))
}

fn read_schema(path: &Path) -> Result<SchemaRef> {
    let file = File::open(path).map_err(Error::at(path))?;
    let metadata = ArrowReaderMetadata::load(&file, Default::default());
    let metadata =
        metadata.map_err(|error| ReadPliesError::NotParquet { path: path.to_owned(), source: error })?;
    Ok(Arc::new(Schema::new(metadata.schema().fields().clone())))
}
