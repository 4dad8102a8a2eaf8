//! A place in query text, and the tokens that can be read there.

use crate::error::QueryErrorKind;
use crate::language::diagnostic::{Diagnostic, Parsed, TextSpan};

#[derive(Clone)]
pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
    /// The end of the last token.
    last_end: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        let mut cursor = Cursor { text, at: 0, last_end: 0 };
        cursor.advance(0);
        cursor
    }

    pub fn at(&self) -> usize {
        self.at
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// From `start` to the end of the last token.
    pub fn since(&self, start: usize) -> TextSpan {
        start..self.last_end.max(start)
    }

    pub fn text(&self, span: &TextSpan) -> &'a str {
        &self.text[span.clone()]
    }

    /// Moves past `len` bytes, and then past white space and comments.
    pub fn advance(&mut self, len: usize) -> &'a str {
        let (token, mut rest) = self.rest().split_at(len);
        self.last_end = self.at + len;
        loop {
            rest = rest.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
            match rest.strip_prefix('#') {
                Some(comment) => rest = comment.trim_start_matches(|letter| letter != '\n' && letter != '\r'),
                None => break,
            }
        }
        self.at = self.text.len() - rest.len();
        token
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        let found = self.rest().starts_with(symbol);
        if found {
            self.advance(symbol.len());
        }
        found
    }

    /// Eats `symbol` unless it is the start of `longer`.
    pub fn eat_unless(&mut self, symbol: &str, longer: &str) -> bool {
        !self.rest().starts_with(longer) && self.eat(symbol)
    }

    pub fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("'{symbol}'"))) }
    }

    /// The run of letters, digits and underscores here; it may be empty.
    pub fn peek_word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(rest.len())]
    }

    pub fn word(&mut self) -> &'a str {
        self.advance(self.peek_word().len())
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.peek_word().eq_ignore_ascii_case(keyword) && !self.word().is_empty()
    }

    /// A text in quotes, if one starts here. A doubled quote stands for itself.
    pub fn quoted(&mut self) -> Parsed<Option<String>> {
        let rest = self.rest();
        let Some(quote) = rest.chars().next().filter(|letter| matches!(letter, '"' | '\'')) else {
            return Ok(None);
        };
        let (mut text, mut from) = (String::new(), 1);
        loop {
            let unclosed = || {
                Diagnostic::new(QueryErrorKind::Syntax, &(self.at..self.at + 1), "this quote is never closed")
            };
            let end = from + rest[from..].find(quote).ok_or_else(unclosed)?;
            text.push_str(&rest[from..end]);
            if !rest[end + 1..].starts_with(quote) {
                self.advance(end + 1);
                return Ok(Some(text));
            }
            text.push(quote);
            from = end + 2;
        }
    }

    /// An argument without quotes: all up to white space or punctuation.
    pub fn bare(&mut self) -> &'a str {
        let ends = |letter: char| letter.is_whitespace() || ",()#\"'".contains(letter);
        self.advance(self.rest().find(ends).unwrap_or(self.rest().len()))
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match (self.peek_word(), self.rest().chars().next()) {
            (_, None) => {
                return Diagnostic::new(
                    QueryErrorKind::Syntax,
                    &(self.last_end..self.last_end),
                    format!("expected {what}, but the text ends here"),
                );
            }
            ("", Some(letter)) => &self.rest()[..letter.len_utf8()],
            (word, _) => word,
        };
        let shown: String = found.chars().take(40).collect();
        Diagnostic::new(
            QueryErrorKind::Syntax,
            &(self.at..self.at + found.len()),
            format!("expected {what}, found {shown:?}"),
        )
    }
}
