//! An error on its way to a [`QueryError`], while the text that it is about is elsewhere.

use std::ops::Range;

use super::limits;
use crate::error::{QueryError, QueryErrorKind};

/// Bytes of the text that is being read.
pub type TextSpan = Range<usize>;

#[derive(Debug)]
pub struct Diagnostic {
    pub kind: QueryErrorKind,
    pub message: String,
    pub span: TextSpan,
}

pub type Parsed<T> = Result<T, Diagnostic>;

impl Diagnostic {
    pub fn new(kind: QueryErrorKind, span: &TextSpan, message: impl Into<String>) -> Diagnostic {
        Diagnostic { kind, message: message.into(), span: span.clone() }
    }

    pub fn nested_too_deep(span: &TextSpan) -> Diagnostic {
        let message = format!("the query is nested deeper than the limit of {}", limits::NESTING);
        Diagnostic::new(QueryErrorKind::Limit, span, message)
    }

    pub fn locate(self, text: &str, file: Option<&str>) -> QueryError {
        QueryError::new(self.kind, self.message).located(self.span, text, file)
    }
}
