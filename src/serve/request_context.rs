//! This module defines what a route is given: the request's address and body, the server's settings, and one snapshot
//! of the corpus.
//!
//! Routes are blocking functions and cannot use axum's extractors, so they read their parameters through
//! [`RequestContext`].

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::http::Uri;
use axum::response::IntoResponse;
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::form_urlencoded;

use super::api_error::{ApiError, ApiResult};
use super::live_corpus::LiveCorpus;
use super::settings::ServerSettings;
use super::snapshot::Snapshot;
use crate::{Corpus, Error, read_request};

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
        parse_parameters(&self.address)
    }

    /// Fills in one of the library's requests from the parameters with these `names`. The others are ignored, so a
    /// client cannot set a field that the route does not offer, such as the name of a file. A blank query, order or
    /// player counts as none.
    pub fn request<T: DeserializeOwned>(&self, names: &[&str]) -> Result<T, ApiError> {
        let is_offered = |pair: &&str| {
            form_urlencoded::parse(pair.as_bytes()).any(|(name, value)| {
                let is_blank =
                    matches!(&*name, "query" | "where" | "sort" | "player") && value.trim().is_empty();
                names.contains(&&*name) && !is_blank
            })
        };
        let pairs: Vec<&str> = self.address.query().unwrap_or("").split('&').filter(is_offered).collect();
        let address = Uri::try_from(format!("/?{}", pairs.join("&")));
        let address = address.map_err(|error| Error::Internal(error.to_string()))?;
        Ok(read_request(&self.settings.session.library, || parse_parameters(&address))?)
    }

    /// Returns the text of one parameter, or `None` if the request does not have it.
    pub fn parameter(&self, name: &str) -> Option<String> {
        let mut parameters = form_urlencoded::parse(self.address.query()?.as_bytes());
        parameters.find(|(found, _)| found == name).map(|(_, value)| value.into_owned())
    }

    /// Returns the text after the last `/` of the path.
    pub fn last_segment(&self) -> &str {
        self.address.path().rsplit('/').next().unwrap_or("")
    }
}

fn parse_parameters<T: DeserializeOwned>(address: &Uri) -> Result<T, ApiError> {
    match axum::extract::Query::try_from_uri(address) {
        Ok(parameters) => Ok(parameters.0),
        Err(rejection) => {
            let cause = std::error::Error::source(&rejection).map(ToString::to_string);
            Err(ApiError::Parameter(format!("a parameter is wrong: {}", cause.unwrap_or_default())))
        }
    }
}

pub fn as_json(value: impl Serialize) -> ApiResult {
    Ok(Json(value).into_response())
}
