//! An error that points at its place in a query.

use std::fmt;
use std::ops::Range;

/// What is wrong with a query or a library file, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueryError {
    message: String,
    /// The file and line, if the text came from a file.
    origin: Option<String>,
    excerpt: String,
    /// The marked characters of the excerpt.
    marked: Range<usize>,
}

/// An error whose place is a range of bytes in a text that the caller holds.
#[derive(Debug)]
pub struct Fault {
    pub message: String,
    pub span: Range<usize>,
}

pub type Parsed<T> = Result<T, Fault>;

impl Fault {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Fault {
        Fault { message: message.into(), span }
    }

    pub fn locate(self, text: &str, file: Option<&str>) -> QueryError {
        const CONTEXT: usize = 60;
        let (before, after) = text.split_at(text.floor_char_boundary(self.span.start));
        let (earlier_lines, left) = before.split_at(before.rfind('\n').map_or(0, |newline| newline + 1));
        let left = &left[left.floor_char_boundary(left.len().saturating_sub(CONTEXT))..];
        let right = after.lines().next().unwrap_or("");
        let right = &right[..right.floor_char_boundary(CONTEXT)];
        let marked = right[..right.floor_char_boundary(self.span.len())].chars().count().max(1);
        QueryError {
            message: self.message,
            origin: file.map(|file| format!("{file}:{}", earlier_lines.matches('\n').count() + 1)),
            excerpt: format!("{left}{right}").replace(char::is_control, " "),
            marked: left.chars().count()..left.chars().count() + marked,
        }
    }
}

impl QueryError {
    /// An error that has no place.
    pub(crate) fn plain(message: impl Into<String>) -> QueryError {
        QueryError { message: message.into(), origin: None, excerpt: String::new(), marked: 0..0 }
    }
}

impl fmt::Display for QueryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(origin) = &self.origin {
            write!(f, "{origin}: ")?;
        }
        f.write_str(&self.message)?;
        if !self.excerpt.is_empty() {
            write!(
                f,
                "\n  {}\n  {}{}",
                self.excerpt,
                " ".repeat(self.marked.start),
                "^".repeat(self.marked.len())
            )?;
        }
        Ok(())
    }
}

impl std::error::Error for QueryError {}

/// Names ignore letter case and underscores.
pub fn same_name(a: &str, b: &str) -> bool {
    folded(a).eq(folded(b))
}

pub fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&letter| letter != '_').map(|letter| letter.to_ascii_lowercase())
}

/// "; did you mean ...?" with the nearest of `known`, or nothing if none is near.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word: String = folded(word).take(64).collect();
    let likeness = |name: &str| {
        let name: String = folded(name).collect();
        strsim::jaro_winkler(&word, &name) + strsim::normalized_damerau_levenshtein(&word, &name)
    };
    let scored = known.into_iter().map(|name| (likeness(name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness > 1.15 => format!("; did you mean {name}?"),
        _ => String::new(),
    }
}
