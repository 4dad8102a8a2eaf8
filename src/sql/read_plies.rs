//! `read_plies('PATH')`: bitboard Parquet with a `board` column.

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
use url::Url;

use super::functions::board_from_columns;
use super::table_functions::{Named, of_text};
use crate::chess::Keyword;
use crate::corpus::{Corpus, Manifest, PlyColumn, board};
use crate::language::Glob;
use crate::{Error, Result};

pub fn function() -> Named {
    of_text("read_plies".to_owned(), |path| {
        open(Path::new(path.ok_or_else(|| Error::Invalid("read_plies needs a path".to_owned()))?))
    })
}

fn open(path: &Path) -> datafusion::error::Result<Arc<dyn TableProvider>> {
    let files = find_files(path)?;
    let schema = read_schema(&files[0])?;
    let has_board = schema.field_with_name("board").is_ok_and(|field| *field.data_type() == board::TYPE);
    let lacks = |column: &PlyColumn| schema.index_of(column.name()).is_err();
    if let Some(missing) = PlyColumn::all()
        .filter(|column| matches!(column, PlyColumn::Pieces(_)))
        .find(lacks)
        .filter(|_| !has_board)
    {
        return Err(Error::Invalid(format!(
            "{} has no column {}; read_plies needs the twelve bitboards",
            files[0].display(),
            missing.name()
        ))
        .into());
    }

    let url = |file: &PathBuf| {
        let absolute = file.canonicalize().map_err(Error::at(file))?;
        let url = Url::from_file_path(absolute)
            .map_err(|()| Error::Invalid(format!("{} cannot be opened", file.display())))?;
        ListingTableUrl::try_new(url, None)
    };
    let options = ListingOptions::new(Arc::new(ParquetFormat::new())).with_file_extension("");
    let config = ListingTableConfig::new_with_multi_paths(files.iter().map(url).collect::<Result<_, _>>()?);
    let table =
        Arc::new(ListingTable::try_new(config.with_listing_options(options).with_schema(schema.clone()))?);
    if has_board {
        return Ok(table);
    }
    let parts = PlyColumn::all().filter(|column| column.is_part_of_board() && !lacks(column));
    let board = board_from_columns()
        .call(parts.flat_map(|column| [lit(column.name()), ident(column.name())]).collect());
    let stored =
        schema.fields().iter().filter(|field| field.name() != "board").map(|field| ident(field.name()));
    let plan = LogicalPlanBuilder::scan("read_plies", provider_as_source(table), None)?
        .project(stored.chain([board.alias("board")]))?;
    Ok(Arc::new(ViewTable::new(plan.build()?, None)))
}

/// A file, a corpus, the Parquet files of a folder, or those whose name fits a pattern with `*`. At least one.
fn find_files(path: &Path) -> Result<Vec<PathBuf>> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (folder, pattern) = if path.is_file() {
        return Ok(vec![path.to_owned()]);
    } else if Manifest::exists_in(path) {
        if Corpus::open(path)?.manifest().lean {
            return Err(Error::corpus(
                path,
                "is lean, and stores no plies Parquet; query its table plies, or export that",
            ));
        }
        (path.join("plies"), "*.parquet")
    } else if name.contains('*') && !path.exists() {
        (Path::new(".").join(path.parent().unwrap_or(Path::new(""))), &*name)
    } else {
        (path.to_owned(), "*.parquet")
    };
    let pattern = Glob::new(pattern);
    let entries =
        folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(Error::at(&folder))?;
    let mut files: Vec<_> = entries
        .iter()
        .filter(|entry| pattern.matches(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .collect();
    files.sort();
    if files.is_empty() {
        Err(Error::Invalid(format!("{}: no Parquet file is there", path.display())))
    } else {
        Ok(files)
    }
}

fn read_schema(path: &Path) -> Result<SchemaRef> {
    let file = File::open(path).map_err(Error::at(path))?;
    let metadata = ArrowReaderMetadata::load(&file, Default::default());
    let metadata = metadata
        .map_err(|error| Error::Invalid(format!("{} is not readable Parquet: {error}", path.display())))?;
    Ok(Arc::new(Schema::new(metadata.schema().fields().clone())))
}
