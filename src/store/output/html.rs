//! This module escapes text for HTML and SVG, and wraps a body of HTML in a complete page with an inline style sheet.
//!
//! Names and events come from other people's files. A body is inserted as it is, so callers must pass all text that is
//! not our own through [`escaped`].

use super::terminal::is_unsafe;

/// Returns a page whose content security policy lets it load nothing and run no script.
pub fn page(title: &str, body: &str) -> String {
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n{body}</body>\n</html>\n",
        escaped(title),
        include_str!("page.css")
    )
}

/// Escapes untrusted text for SVG or HTML, including attributes in double quotes. Unsafe characters become spaces.
pub fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            '"' => out.push_str("&quot;"),
            _ if is_unsafe(letter) || matches!(letter, '\u{fffe}' | '\u{ffff}') => out.push(' '),
            _ => out.push(letter),
        }
    }
    out
}

/// Truncates text to at most `max_chars` characters, the last of which is then an ellipsis.
pub fn shortened(text: &str, max_chars: usize) -> String {
    if text.chars().count() <= max_chars {
        text.to_owned()
    } else {
        text.chars().take(max_chars - 1).chain(['…']).collect()
    }
}
