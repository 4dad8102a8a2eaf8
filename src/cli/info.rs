//! `plyscan info`

use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray, Int64Array, RecordBatch};
use indicatif::DecimalBytes;

use super::options::Source;
use super::output::Output;
use crate::Result;
use crate::report::{Format, thousands};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let corpus = self.source.open()?;
        let manifest = corpus.manifest();
        let bytes_in = |folder: Option<&str>| -> u64 {
            let files = manifest.segments.iter().flat_map(|segment| &segment.files);
            files
                .filter(|(part, _)| folder.is_none_or(|folder| part.folder() == folder))
                .map(|(_, len)| len)
                .sum()
        };
        let counts = [
            ("games", corpus.games()),
            ("half_moves", corpus.half_moves()),
            ("rejects", corpus.rejects()),
            ("segments", manifest.segments.len() as u64),
            ("format_version", manifest.format_version.into()),
        ];
        if self.output.format() != Format::Table {
            let numbers = counts.into_iter().chain([("bytes", bytes_in(None))]);
            let columns = numbers
                .map(|(name, number)| (name, Arc::new(Int64Array::from(vec![number as i64])) as ArrayRef));
            let lean: ArrayRef = Arc::new(BooleanArray::from(vec![manifest.lean]));
            return self.output.write_batch(RecordBatch::try_from_iter(columns.chain([("lean", lean)]))?);
        }
        let size = |folder| {
            format!(
                "{} ({} bytes a game)",
                DecimalBytes(bytes_in(folder)),
                bytes_in(folder) / corpus.games().max(1)
            )
        };
        let mut lines = vec![("corpus".to_owned(), corpus.path().display().to_string())];
        lines.extend(
            counts.map(|(name, count)| (name.replace("half_", "half-").replace('_', " "), thousands(count))),
        );
        lines.push(("size".to_owned(), size(None)));
        lines.extend(["scan", "games"].map(|folder| (format!("  {folder}/"), size(Some(folder)))));
        lines.push((
            "  plies/".to_owned(),
            if manifest.lean { "none: the corpus is lean".to_owned() } else { size(Some("plies")) },
        ));
        let text: String = lines.iter().map(|(name, value)| format!("{name:<16}{value}\n")).collect();
        self.output.put(&text)
    }
}
