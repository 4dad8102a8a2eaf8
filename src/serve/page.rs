//! This module serves the web page, which the build script bundles and which is embedded in the binary.
//!
//! A build without the feature `web` has no page, and serves instructions for getting it instead.

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{ACCEPT, WWW_AUTHENTICATE};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;

/// The instructions for getting the page, or `None` if this build has it.
pub const HOW_TO_GET_THE_PAGE: Option<&str> = if cfg!(feature = "web") {
    None
} else {
    Some(
        "This plyscan was built without the page, so it serves only the routes. For the page, install the wheel or a \
         release binary; or install Node.js, and then plyscan again with `--features web`.",
    )
};

/// Returns whether the request is for one of the page's own files, which need no token.
///
/// They are the same for every server, and hold nothing of the corpus. The page keeps the token in the storage
/// of its origin, so a reload asks for them without it. A cookie would be sent along, but also to every other
/// server on this machine, as cookies do not tell ports apart.
pub fn is_public(request: &Request) -> bool {
    let is_of_page = match request.uri().path() {
        "/" => accepts_html(request),
        path => ["/page.js", "/page.css", "/licences.txt"].contains(&path),
    };
    cfg!(feature = "web") && is_of_page
}

/// Tells whether the answer would be shown in a browser's window.
pub fn accepts_html(request: &Request) -> bool {
    let accepted = request.headers().get(ACCEPT).and_then(|types| types.to_str().ok());
    accepted.is_some_and(|types| types.contains("text/html"))
}

/// Returns the HTML page that refuses a missing or wrong token, for a person to read.
pub fn wrong_token() -> Response {
    const HTML: &str = "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
        <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
        <meta name=\"color-scheme\" content=\"light dark\"><title>plyscan</title>\n\
        <h1>This address does not have the server's token</h1>\n\
        <p>Open the address that <code>plyscan serve</code> printed. It changes at each start of the server, \
        unless you set <code>PLYSCAN_TOKEN</code>.</p></html>\n";
    (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], Html(HTML)).into_response()
}

#[cfg(not(feature = "web"))]
pub fn routes() -> Router {
    Router::new().route("/", get(async || HOW_TO_GET_THE_PAGE.unwrap_or_default()))
}

#[cfg(feature = "web")]
pub fn routes() -> Router {
    use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};

    const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/web/dist/page.js"));
    const STYLE: &str = include_str!(concat!(env!("OUT_DIR"), "/web/dist/page.css"));
    const LICENCES: &str = include_str!(concat!(env!("OUT_DIR"), "/web/dist/licences.txt"));

    let index = async || {
        // The page's editor of queries inserts a style sheet of its own, which the content security policy allows only with a nonce.
        let nonce = super::token::random_word();
        let policy = format!(
            "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src data:; \
             connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        );
        let html = include_str!("../web/index.html").replace("{nonce}", &nonce);
        ([(CONTENT_SECURITY_POLICY, policy)], Html(html))
    };
    Router::new()
        .route("/", get(index))
        .route("/page.js", get(([(CONTENT_TYPE, "text/javascript; charset=utf-8")], SCRIPT)))
        .route("/page.css", get(([(CONTENT_TYPE, "text/css; charset=utf-8")], STYLE)))
        .route("/licences.txt", get(LICENCES))
}
