//! This module reads the tokens of query text on demand.
//!
//! There is no separate lexer, because the parser decides from the context what kind of token comes next. A [`Cursor`]
//! always rests after any white space and comments, and the parser clones it to look ahead.

use crate::error::QueryErrorKind;
use crate::language::diagnostic::{Diagnostic, Parsed, TextSpan};

#[derive(Clone)]
pub struct Cursor<'a> {
    text: &'a str,
    /// The byte offset of the next token.
    at: usize,
    /// The byte offset of the end of the last token that was read.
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

    /// Returns the span from `start` to the end of the last token.
    pub fn since(&self, start: usize) -> TextSpan {
        start..self.last_end.max(start)
    }

    pub fn text(&self, span: &TextSpan) -> &'a str {
        &self.text[span.clone()]
    }

    /// Consumes and returns `len` bytes, and then skips white space and comments.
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

    /// Returns the run of letters, digits and underscores at the cursor, which may be empty.
    pub fn peek_word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(rest.len())]
    }

    pub fn word(&mut self) -> &'a str {
        self.advance(self.peek_word().len())
    }

    /// Reads a word that starts with a digit, with any decimal point and any signed exponent in it.
    pub fn number(&mut self) -> &'a str {
        let rest = self.rest().as_bytes();
        let is_inside = |at: usize| {
            let precedes_digit = rest.get(at + 1).is_some_and(u8::is_ascii_digit);
            match rest[at] {
                b'.' => precedes_digit,
                b'+' | b'-' => precedes_digit && matches!(rest[..at], [.., b'0'..=b'9', b'e' | b'E']),
                byte => byte.is_ascii_alphanumeric() || byte == b'_',
            }
        };
        self.advance((0..rest.len()).take_while(|&at| is_inside(at)).count())
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.peek_word().eq_ignore_ascii_case(keyword) && !self.word().is_empty()
    }

    /// Reads a quoted text, or returns `None` if none starts here. A doubled quote stands for one quote.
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

    /// Reads an unquoted argument, which ends at white space, a comma, a parenthesis, a quote or a `#`.
    pub fn bare(&mut self) -> &'a str {
        let ends = |letter: char| letter.is_whitespace() || ",()#\"'".contains(letter);
        self.advance(self.rest().find(ends).unwrap_or(self.rest().len()))
    }

    /// Returns a syntax error that names `what` was expected, and the token that was found instead.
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
