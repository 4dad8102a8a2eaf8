//! This module defines the reasons for which a request fails, each with its message and HTTP status.
//!
//! The body of the response is `{"error": "..."}`. Of the library's errors, only those that a better request would
//! avoid are the client's, with the status 400. Damage and every other kind have the status 500.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use plyscan_store::output::thousands;
use serde_json::json;

use super::limits;
use crate::Error;

pub type ApiResult = Result<Response, ApiError>;

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("the server answers only to the names localhost and 127.0.0.1")]
    Host,
    #[error("the server answers only to its own page, and not to another site")]
    Origin,
    #[error(
        "the token is missing or wrong; open the address that `plyscan serve` printed, or send the token as \
         `Authorization: Bearer TOKEN`"
    )]
    Token,
    #[error("the address is longer than the limit of {} KiB", limits::ADDRESS_BYTES >> 10)]
    AddressBytes,
    #[error("the request is longer than the limit of {} KiB", .0 >> 10)]
    BodyBytes(usize),
    #[error("the rows take more than the limit of {} MiB; ask for fewer", limits::ANSWER_BYTES >> 20)]
    AnswerBytes,
    #[error("that is more than the limit of {} rows; ask for fewer, or use the command line", thousands(*.0 as u64))]
    Rows(usize),
    #[error("that took longer than the limit of {0} s; narrow it, or raise --time-limit")]
    Time(u64),
    #[error("the server has its limit of {} requests in hand; try again in a moment", limits::REQUESTS)]
    Crowded,
    #[error("{0}")]
    Parameter(String),
    #[error("there is no {0}")]
    NotFound(String),
    #[error("this needs an engine; start the server with --engine")]
    NoEngine,
    #[error("this route takes another method")]
    Method,
    #[error("plyscan has failed inside; please report the request")]
    Panicked,
    /// The statement has reached the memory limit, or the cap on its process. The text says which, and what to do.
    #[error("{0}")]
    SqlMemory(String),
    #[error("the process that runs SQL has failed: {0}")]
    SqlProcess(std::io::Error),
    /// An error that arose in the SQL process, which has already worked out its status and message.
    #[error("{message}")]
    FromSqlProcess { status: u16, message: String },
    #[error(transparent)]
    Library(#[from] Error),
}

/// The server reads only JSON that it has written itself, so an error in JSON is never the client's fault.
impl From<serde_json::Error> for ApiError {
    fn from(error: serde_json::Error) -> ApiError {
        Error::Internal(error.to_string()).into()
    }
}

impl ApiError {
    /// Returns the number of rows that a request asks for, or an error if it is more than `most`.
    pub fn check_rows(rows: usize, most: usize) -> Result<usize, ApiError> {
        if rows > most { Err(ApiError::Rows(most)) } else { Ok(rows) }
    }

    pub fn status(&self) -> StatusCode {
        match self {
            ApiError::Host | ApiError::Origin => StatusCode::FORBIDDEN,
            ApiError::Token => StatusCode::UNAUTHORIZED,
            ApiError::AddressBytes => StatusCode::URI_TOO_LONG,
            ApiError::BodyBytes(_) => StatusCode::PAYLOAD_TOO_LARGE,
            ApiError::Time(_) | ApiError::Library(Error::Cancelled) => StatusCode::SERVICE_UNAVAILABLE,
            ApiError::Crowded => StatusCode::TOO_MANY_REQUESTS,
            ApiError::NotFound(_) | ApiError::NoEngine => StatusCode::NOT_FOUND,
            ApiError::Method => StatusCode::METHOD_NOT_ALLOWED,
            ApiError::FromSqlProcess { status, .. } => {
                StatusCode::from_u16(*status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
            }
            ApiError::AnswerBytes
            | ApiError::SqlMemory(_)
            | ApiError::Rows(_)
            | ApiError::Parameter(_)
            | ApiError::Library(Error::Query(_) | Error::Sql(_) | Error::Invalid(_)) => {
                StatusCode::BAD_REQUEST
            }
            ApiError::Panicked | ApiError::SqlProcess(_) | ApiError::Library(_) => {
                StatusCode::INTERNAL_SERVER_ERROR
            }
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = (self.status(), Json(json!({ "error": self.to_string() }))).into_response();
        if matches!(self, ApiError::Token) {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
