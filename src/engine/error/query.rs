//! This module defines the error for a malformed query or library file.
//!
//! The error keeps an excerpt of the text, so it can print the faulty line with a row of carets under it after the text
//! itself is gone.

#![warn(missing_docs)]

use std::fmt;
use std::ops::Range;

/// An error in a query or a library file, with its cause and location.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueryError {
    kind: QueryErrorKind,
    message: String,
    location: Option<Box<Location>>,
}

/// The category of a [`QueryError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum QueryErrorKind {
    /// The text does not follow the grammar.
    Syntax,
    /// A name is unknown, or cannot be defined.
    Name,
    /// A set stands where a condition is needed, an argument is missing, or the like.
    Type,
    /// An argument is malformed, such as a FEN with seven ranks.
    Value,
    /// The text is too long, or stands for too large an expression.
    Limit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Location {
    /// The range of the faulty bytes in the whole text.
    span: Range<usize>,
    /// The file and line, if the text came from a file.
    origin: Option<String>,
    excerpt: String,
    /// The range of the excerpt that is underlined, in characters.
    marked: Range<usize>,
}

impl QueryError {
    /// Returns the category of the error.
    pub fn kind(&self) -> QueryErrorKind {
        self.kind
    }

    /// Returns the cause, without the excerpt of the text that [`Display`](fmt::Display) adds.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Returns the range of the faulty bytes in the text, or `None` if the error has no location.
    pub fn span(&self) -> Option<Range<usize>> {
        self.location.as_ref().map(|location| location.span.clone())
    }

    #[doc(hidden)]
    pub fn new(kind: QueryErrorKind, message: impl Into<String>) -> QueryError {
        QueryError { kind, message: message.into(), location: None }
    }

    /// Attaches a location to the error: the bytes `span` of `text`, which came from `file` if one is given.
    pub(crate) fn located(self, span: Range<usize>, text: &str, file: Option<&str>) -> QueryError {
        const CONTEXT: usize = 60;
        let (before, after) = text.split_at(text.floor_char_boundary(span.start));
        let (earlier_lines, left) = before.split_at(before.rfind('\n').map_or(0, |newline| newline + 1));
        let left = &left[left.floor_char_boundary(left.len().saturating_sub(CONTEXT))..];
        let right = after.lines().next().unwrap_or("");
        let right = &right[..right.floor_char_boundary(CONTEXT)];
        let marked = right[..right.floor_char_boundary(span.len())].chars().count().max(1);
        let location = Location {
            span,
            origin: file.map(|file| format!("{file}:{}", earlier_lines.matches('\n').count() + 1)),
            excerpt: format!("{left}{right}").replace(char::is_control, " "),
            marked: left.chars().count()..left.chars().count() + marked,
        };
        QueryError { location: Some(Box::new(location)), ..self }
    }
}

impl fmt::Display for QueryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Location { origin, excerpt, marked, .. }) = self.location.as_deref() else {
            return f.write_str(&self.message);
        };
        if let Some(origin) = origin {
            write!(f, "{origin}: ")?;
        }
        f.write_str(&self.message)?;
        if !excerpt.is_empty() {
            write!(f, "\n  {excerpt}\n  {}{}", " ".repeat(marked.start), "^".repeat(marked.len()))?;
        }
        Ok(())
    }
}

impl std::error::Error for QueryError {}
