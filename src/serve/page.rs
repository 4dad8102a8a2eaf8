//! The page, which the build script has bundled from src/web; or, without it, how to get it.

use std::sync::Arc;

use axum::Router;
use axum::routing::get;

use super::settings::ServerSettings;

/// `None` if this build has the page.
pub const HOW_TO_GET_IT: Option<&str> = if cfg!(feature = "web") {
    None
} else {
    Some(
        "This plyscan was built without the page, so it serves only the routes. For the page, install the wheel or a \
         release binary; or install Node.js, and then plyscan again with `--features web`.",
    )
};

#[cfg(not(feature = "web"))]
pub fn routes(_: Arc<ServerSettings>) -> Router {
    Router::new().route("/", get(async || HOW_TO_GET_IT.unwrap_or_default()))
}

#[cfg(feature = "web")]
pub fn routes(settings: Arc<ServerSettings>) -> Router {
    use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
    use axum::response::Html;

    const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/web/dist/page.js"));
    const STYLE: &str = include_str!(concat!(env!("OUT_DIR"), "/web/dist/page.css"));
    const LICENCES: &str = include_str!(concat!(env!("OUT_DIR"), "/web/dist/licences.txt"));

    let index = async move || {
        // The editor writes a style sheet of its own, which needs this.
        let nonce = super::token::random_word();
        let policy = format!(
            "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src data:; \
             connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        );
        let html = include_str!("../web/index.html").replace("{nonce}", &nonce);
        ([(CONTENT_SECURITY_POLICY, policy)], Html(html.replace("{token}", &settings.token.parameter())))
    };
    Router::new()
        .route("/", get(index))
        .route("/page.js", get(([(CONTENT_TYPE, "text/javascript; charset=utf-8")], SCRIPT)))
        .route("/page.css", get(([(CONTENT_TYPE, "text/css; charset=utf-8")], STYLE)))
        .route("/licences.txt", get(LICENCES))
}
