//! Wraps a body of HTML in a complete page with an inline style sheet, for reports and worksheets.
//!
//! The body is inserted as it is, so callers must pass all text that is not our own through [`escaped`].

use super::pictures::svg::escaped;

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
