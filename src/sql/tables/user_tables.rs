//! This module adds a user's own tables to a [`Session`], so that SQL can join them with the games.
//!
//! A table comes from Parquet files, which are read when a statement needs them, or from CSV files or Arrow batches,
//! which are held in memory.

#![warn(missing_docs)]

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use datafusion::catalog::TableProvider;
use datafusion::common::TableReference;
use datafusion::datasource::MemTable;
use datafusion::prelude::ParquetReadOptions;
use parquet::file::metadata::ParquetMetaDataReader;
use plyscan_store::background::Background;
use plyscan_store::table::{column_names, is_parquet, read_typed};
use plyscan_store::{urls, wildcards};

use super::read_plies::files_in;
use crate::errors::{SqlError, from_datafusion};
use crate::session::register::is_reserved_table;
use crate::session::workers::Workers;
use crate::{Error, Result, Session};

impl Session {
    /// Makes a table of Parquet, or of up to 64 MiB of CSV. `path` is a file, a folder of files with the
    /// same columns, or a pattern with `*`. The table takes the place of an earlier one of yours with that name. The
    /// names `games`, `plies` and `rejects` are refused.
    /// A name such as `teams(name, team)` also names the columns of CSV that has no heading.
    pub fn add_file(&self, name: &str, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if name.contains(['*', '?']) {
            return Err(Error::input(path.display(), "give the table a name, as in NAME=PATTERN"));
        }
        let (name, columns) = name_and_columns(name, path)?;
        let name = &table_name(name)?;
        let (mut parquet, mut text) = (Vec::new(), Vec::new());
        for file in files_of(path)? {
            self.planner.protected.add(&file);
            if is_parquet(&file)? { parquet.push(file) } else { text.push(file) }
        }
        match (parquet.first(), text.first()) {
            (Some(_), None) if columns.is_some() => {
                Err(Error::input(path.display(), "Parquet names its own columns; give the table only a name"))
            }
            (Some(_), None) => self.add_parquet(name, &parquet),
            (None, Some(_)) => {
                let table = read_typed(&text, columns.as_deref())?;
                let schema = table.rows.schema();
                self.add_table(name, schema.clone(), vec![table.rows])?;
                if table.heading_may_be_data {
                    self.doubtful_headings
                        .add(name, schema.fields().iter().map(|field| field.name().clone()).collect());
                }
                Ok(())
            }
            (Some(parquet), Some(text)) => {
                let (parquet, text) = (parquet.display(), text.display());
                let advice = "choose the files with a pattern such as *.parquet";
                Err(Error::input(
                    path.display(),
                    format!("{parquet} is Parquet, and {text} is not; {advice}"),
                ))
            }
            (None, None) => Err(Error::input(path.display(), "no file is there")),
        }
    }

    fn add_parquet(&self, name: &str, files: &[PathBuf]) -> Result<()> {
        if let [first, others @ ..] = files
            && !others.is_empty()
        {
            let columns = parquet_columns(first)?;
            for other in others {
                if parquet_columns(other)? != columns {
                    let reason = format!("its columns are not those of {}", first.display());
                    return Err(Error::input(other.display(), reason));
                }
            }
        }
        let url = |path: &PathBuf| {
            let url = std::path::absolute(path).ok().and_then(|path| url::Url::from_file_path(path).ok());
            url.map(String::from).ok_or_else(|| Error::input(path.display(), "this is no file"))
        };
        let urls: Vec<String> = files.iter().map(url).collect::<Result<_>>()?;
        let context = self.planner.context.clone();
        let frame = Background::run(&self.planner.interrupt, move || {
            let options = ParquetReadOptions { file_extension: "", ..ParquetReadOptions::default() };
            Workers::start(1)?.wait(context.read_parquet(urls, options))
        })?;
        self.register(name, frame.into_view())
    }

    /// Makes a table of rows in memory. Its name is treated as in [`Session::add_file`].
    pub fn add_table(&self, name: &str, schema: SchemaRef, batches: Vec<RecordBatch>) -> Result<()> {
        let name = &table_name(name)?;
        self.register(name, Arc::new(MemTable::try_new(schema, vec![batches]).map_err(from_datafusion)?))
    }

    fn register(&self, name: &str, table: Arc<dyn TableProvider>) -> Result<()> {
        self.doubtful_headings.remove(name);
        let context = &self.planner.context;
        context.deregister_table(TableReference::bare(name)).map_err(from_datafusion)?;
        context.register_table(TableReference::bare(name), table).map(drop).map_err(from_datafusion)
    }
}

/// Returns the name under which SQL knows a user's table, or an error if the name is empty or reserved.
fn table_name(given: &str) -> Result<String> {
    // SQL lowercases a name that is written without quotes.
    let name = given.trim().to_lowercase();
    if name.is_empty() {
        return Err(SqlError::UnnamedTable.into());
    }
    if is_reserved_table(&name) {
        return Err(SqlError::BuiltInTable(name).into());
    }
    Ok(name)
}

/// Splits `teams(name, team)` into the name of the table and those of its columns.
fn name_and_columns<'a>(text: &'a str, path: &Path) -> Result<(&'a str, Option<Vec<String>>)> {
    // A table may be named after a file such as `teams (1).csv`.
    let is_name_of_file = path.file_stem().is_some_and(|stem| stem == text);
    let parts = text.trim_end().strip_suffix(')').and_then(|rest| rest.split_once('('));
    let Some((name, list)) = parts.filter(|_| !is_name_of_file) else { return Ok((text, None)) };
    let columns: Vec<String> = list.split(',').map(|column| column.trim().to_owned()).collect();
    if columns.iter().any(String::is_empty) {
        return Err(Error::input(path.display(), "give each column a name, as in teams(name,team)"));
    }
    Ok((name, Some(columns)))
}

/// Returns the files that a path stands for, in the order of their names.
fn files_of(path: &Path) -> Result<Vec<PathBuf>> {
    if urls::is_url(path) {
        let reason = "a table of yours must be a file on this machine; download it first";
        return Err(Error::input(urls::without_secrets(path).display(), reason));
    }
    let found = if path.is_dir() { files_in(path)? } else { wildcards::expand(path)? };
    if found == [path] {
        return Ok(found);
    }
    // Spark and Excel leave files such as `_SUCCESS` and `~$club.csv` beside the data.
    let is_data = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let is_marker = name.starts_with('_') && file.extension().is_none();
        !is_marker && !name.starts_with(['.', '~'])
    };
    let mut files: Vec<PathBuf> = found.into_iter().filter(is_data).collect();
    files.sort();
    if let Some(folder) = files.iter().find(|file| file.is_dir()) {
        let reason =
            format!("{} is a folder; choose the files with a pattern such as */*.parquet", folder.display());
        return Err(Error::input(path.display(), reason));
    }
    if path.is_dir() { without_notes(files) } else { Ok(files) }
}

/// Leaves out a file such as `notes.txt` that lies beside tables, unless it has one of their columns.
fn without_notes(mut files: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let may_be_notes = |file: &Path| {
        let kind = file.extension().or(file.file_name()).unwrap_or_default();
        ["txt", "md", "pdf", "doc", "docx", "rtf", "log", "ini", "readme", "license"]
            .iter()
            .any(|notes| kind.eq_ignore_ascii_case(notes))
    };
    let Some(table) = files.iter().find(|file| !may_be_notes(file)) else { return Ok(files) };
    if !files.iter().any(|file| may_be_notes(file)) {
        return Ok(files);
    }
    let columns =
        if is_parquet(table)? { parquet_columns(table)?.into_iter().collect() } else { column_names(table)? };
    let shares_column =
        |file: &Path| column_names(file).is_ok_and(|names| names.iter().any(|name| columns.contains(name)));
    files.retain(|file| !may_be_notes(file) || shares_column(file));
    Ok(files)
}

fn parquet_columns(path: &Path) -> Result<BTreeSet<String>> {
    let file = File::open(path).map_err(Error::at(path))?;
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&file);
    let metadata = metadata.map_err(|error| Error::input(path.display(), error))?;
    Ok(metadata.file_metadata().schema().get_fields().iter().map(|field| field.name().to_owned()).collect())
}

#[cfg(test)]
mod tests {
    use super::files_of;

    #[test]
    fn notes_in_a_folder_are_no_part_of_its_table() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in
            [("a.csv", "name,pts\nA,1\n"), ("b.txt", "name\tpts\nB\t2\n"), ("notes.txt", "Ask Bo.\n")]
        {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        assert_eq!(files_of(folder.path()).unwrap(), ["a.csv", "b.txt"].map(|name| folder.path().join(name)));
    }
}
