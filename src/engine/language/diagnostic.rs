//! This module defines [`Diagnostic`], the error type inside the language module.
//!
//! The checker and the expander see spans but not the text. A diagnostic therefore holds only a span, and the caller
//! that has the text turns it into a [`QueryError`] with [`Diagnostic::locate`].

use std::ops::Range;

use super::limits;
use crate::error::{QueryError, QueryErrorKind};

/// A range of byte offsets in the text that is being read.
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

    /// Converts to the public error. `text` is what the span refers to, and `file` is its name if it is a library file.
    pub fn locate(self, text: &str, file: Option<&str>) -> QueryError {
        QueryError::new(self.kind, self.message).located(self.span, text, file)
    }
}
