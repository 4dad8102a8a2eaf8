//! Defines what a route is given: the request's address and body, the server's settings, and one snapshot of the
//! corpus.
//!
//! Routes are blocking functions and cannot use axum's extractors, so they read their parameters through
//! [`RequestContext`].

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::http::Uri;
use axum::response::IntoResponse;
use plyscan_engine::language::Query;
use plyscan_store::corpus::Corpus;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::api_error::{ApiError, ApiResult};
use super::live_corpus::LiveCorpus;
use super::settings::ServerSettings;
use super::snapshot::Snapshot;

pub struct RequestContext<'a> {
    pub settings: &'a ServerSettings,
    pub source: &'a LiveCorpus,
    pub snapshot: Arc<Snapshot>,
    pub address: Uri,
    pub body: Bytes,
}

impl RequestContext<'_> {
    pub fn corpus(&self) -> &Corpus {
        &self.snapshot.corpus
    }

    /// Parses the parameters of the query string that `T` has fields for. Others are ignored, so a route may read
    /// several types.
    pub fn parameters<T: DeserializeOwned>(&self) -> Result<T, ApiError> {
        match axum::extract::Query::try_from_uri(&self.address) {
            Ok(parameters) => Ok(parameters.0),
            Err(rejection) => {
                let cause = std::error::Error::source(&rejection).map(ToString::to_string);
                Err(ApiError::Parameter(format!("a parameter is wrong: {}", cause.unwrap_or_default())))
            }
        }
    }

    /// Returns the text after the last `/` of the path.
    pub fn last_segment(&self) -> &str {
        self.address.path().rsplit('/').next().unwrap_or("")
    }

    /// Parses a query with the server's library. Returns `None` if the text is blank.
    pub fn filter(&self, text: &str) -> Result<Option<Query>, ApiError> {
        if text.trim().is_empty() {
            return Ok(None);
        }
        Ok(Some(Query::parse_with(text, &self.settings.session.library)?))
    }

    /// Parses a query with the server's library. A blank text gives a query that every game matches.
    pub fn query(&self, text: &str) -> Result<Query, ApiError> {
        self.filter(text)?.map_or_else(|| Ok(Query::parse("1 = 1")?), Ok)
    }
}

pub fn as_json(value: impl Serialize) -> ApiResult {
    Ok(Json(value).into_response())
}
