//! Answers the route that downloads the matches of a search as PGN, a worksheet, CSV or Parquet.
//!
//! The file is written to a temporary file and streamed from there, so the response is never held in memory.

use std::io::Seek;
use std::num::NonZeroUsize;

use axum::body::Body;
use axum::http::header;
use axum::response::IntoResponse;
use plyscan_store::output::{Destination, Format, OutputOptions, WriteOptions, write_typed_rows};
use plyscan_store::scan::Matches;
use tokio_util::io::ReaderStream;

use super::search::SearchParameters;
use crate::Error;
use crate::serve::api_error::{ApiError, ApiResult};
use crate::serve::limits;
use crate::serve::request_context::RequestContext;

pub const PGN_TYPE: &str = "application/x-chess-pgn";
pub const HTML_TYPE: &str = "text/html; charset=utf-8";

/// The file names that a client may ask for, each with its format and media type.
const FILES: [(&str, Format, &str); 4] = [
    ("games.pgn", Format::Pgn, PGN_TYPE),
    ("worksheet.html", Format::Html, HTML_TYPE),
    ("games.csv", Format::Csv, "text/csv; charset=utf-8"),
    ("games.parquet", Format::Parquet, "application/vnd.apache.parquet"),
];

/// This header tells how many cells of a CSV file got an apostrophe before a formula.
const GUARDED_CELLS: &str = "plyscan-guarded-cells";

#[derive(serde::Deserialize)]
struct DownloadParameters {
    /// The number of games to draw at random, or `None` for no sampling.
    sample: Option<usize>,
    #[serde(default)]
    seed: u64,
    #[serde(default)]
    exact: bool,
    title: Option<String>,
    task: Option<String>,
    answer_plies: Option<NonZeroUsize>,
}

/// Sends the file that the path names. It is written in full before any of it is sent, so that a failure gives an error
/// and not a truncated file.
pub fn download(context: &RequestContext<'_>) -> ApiResult {
    let Some((name, format, media_type)) = FILES.into_iter().find(|file| file.0 == context.last_segment())
    else {
        let names = FILES.map(|(name, ..)| name).join(", ");
        return Err(ApiError::NotFound(format!("such download; there are {names}")));
    };
    let (corpus, search): (_, SearchParameters) = (context.corpus(), context.parameters()?);
    let query = search.query(context)?;
    let found = context.snapshot.found(&query)?;
    let DownloadParameters { sample, seed, exact, title, task, answer_plies } = context.parameters()?;
    let games = search.limit.or(sample).unwrap_or(found.count());
    let mut matches = Matches::new(found.scan(corpus), &query)
        .ordered_by(search.order(context)?)
        .limit(ApiError::check_rows(games, limits::DOWNLOAD_GAMES)?)
        .memory_limit(context.settings.session.memory_limit);
    if let Some(rows) = sample {
        matches = matches.sample(rows, seed);
    }

    // A CSV file that a browser saves is likely to be opened in a spreadsheet.
    let spreadsheet = format == Format::Csv;
    let writing = WriteOptions { exact, title, task, answer_plies, ..WriteOptions::default() };
    let terms = matches.terms();
    let options = OutputOptions { format, spreadsheet, writing, corpus: Some(corpus), search: Some(&terms) };
    let folder = std::env::temp_dir();
    let mut file = tempfile::tempfile().map_err(Error::at(&folder))?;
    let mut out = Destination::from_writer(&folder, Box::new(file.try_clone().map_err(Error::at(&folder))?));
    write_typed_rows(&matches.schema(), matches, options, &mut out)?;
    let guarded_cells = out.guarded_cells();
    out.finish()?;
    file.rewind().map_err(Error::at(&folder))?;
    let mut response = attachment(
        name,
        media_type,
        Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::from_std(file), 1 << 16)),
    )?;
    if format == Format::Csv {
        response.headers_mut().insert(GUARDED_CELLS, guarded_cells.into());
    }
    Ok(response)
}

/// Returns a response that a browser saves as a file called `name`.
pub fn attachment(name: &str, media_type: &str, body: Body) -> ApiResult {
    let disposition = format!("attachment; filename=\"{name}\"");
    Ok(([(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, &disposition)], body)
        .into_response())
}
