//! This module answers the route that downloads the matches of a search as PGN, a worksheet, CSV or Parquet.
//!
//! The file is written to a temporary file and streamed from there, so the response is never held in memory.

use std::io::Seek;

use axum::body::Body;
use axum::http::header;
use axum::response::IntoResponse;
use plyscan_store::output::{Destination, Format};
use plyscan_store::scan::ResultSet;
use tokio_util::io::ReaderStream;

use crate::serve::api_error::{ApiError, ApiResult};
use crate::serve::limits;
use crate::serve::request_context::RequestContext;
use crate::{Error, Matches, SearchRequest, WriteOptions};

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

/// Sends the file that the path names. It is written in full before any of it is sent, so that a failure gives an error
/// and not a truncated file.
pub fn download(context: &RequestContext<'_>) -> ApiResult {
    let Some((name, format, media_type)) = FILES.into_iter().find(|file| file.0 == context.last_segment())
    else {
        let names = FILES.map(|(name, ..)| name).join(", ");
        return Err(ApiError::NotFound(format!("such download; there are {names}")));
    };
    let mut search: SearchRequest = context.request(&["query", "sort", "limit", "sample", "seed"])?;
    search.memory_limit = context.settings.session.memory_limit;
    let found = context.snapshot.found(&search)?;
    let most_games = search.limit.into_iter().chain(search.sample).min();
    ApiError::check_rows(most_games.unwrap_or(found.count()), limits::DOWNLOAD_GAMES)?;
    let rows = ResultSet::from(search.list(Matches::new(found.scan(context.corpus()), &search.query))?);

    let offered: &[&str] =
        if format == Format::Html { &["title", "task", "answer_plies"] } else { &["exact"] };
    let mut options: WriteOptions = context.request(offered)?;
    // A CSV file that a browser saves is likely to be opened in a spreadsheet.
    options.spreadsheet = format == Format::Csv;
    let folder = std::env::temp_dir();
    let mut file = tempfile::tempfile().map_err(Error::at(&folder))?;
    let out = Destination::from_writer(&folder, Box::new(file.try_clone().map_err(Error::at(&folder))?));
    let guarded_cells = rows.write(out, format, &options)?.guarded_cells;
    file.rewind().map_err(Error::at(&folder))?;
    let stream = ReaderStream::with_capacity(tokio::fs::File::from_std(file), 1 << 16);
    let mut response = attachment(name, media_type, Body::from_stream(stream))?;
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
