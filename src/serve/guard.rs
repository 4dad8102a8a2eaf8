//! This module checks every request before its route runs, and adds security headers to every response.
//!
//! Any site that the user visits, and any other user of the machine, can send requests to a local port. So a request
//! must name this machine as its host, must not come from another origin, and must have the token unless it asks for
//! one of the page's own files. The guard also limits the length of the address, the number of requests and their time.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tokio::sync::Semaphore;

use super::api_error::{ApiError, ApiResult};
use super::browser::remove_redirect_file;
use super::settings::ServerSettings;
use super::{limits, page};

/// The names that the `Host` header may have. This defeats DNS rebinding, as a site that points a name of its own at
/// this machine still sends that name.
const HOSTS: [&str; 2] = ["127.0.0.1", "localhost"];

/// The headers that are added to every response, unless its route has set the same header.
const HEADERS: [(HeaderName, &str); 5] = [
    (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // The token is in the address of the page's first request.
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

pub struct Guard {
    settings: Arc<ServerSettings>,
    /// One permit for each request that may be in progress.
    permits: Semaphore,
}

/// Runs a request through the guard and its route. This is the axum middleware.
pub async fn guarded(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let is_navigation = page::accepts_html(&request);
    let mut response = match guard.pass(request, next).await {
        Err(ApiError::Token) if is_navigation => page::wrong_token(),
        answer => answer.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

impl Guard {
    pub fn new(settings: Arc<ServerSettings>) -> Guard {
        Guard { settings, permits: Semaphore::new(limits::REQUESTS) }
    }

    async fn pass(&self, request: Request, next: Next) -> ApiResult {
        check_sender(&request)?;
        let address_bytes = request.uri().path_and_query().map_or(0, |address| address.as_str().len());
        if address_bytes > limits::ADDRESS_BYTES {
            return Err(ApiError::AddressBytes);
        }
        self.check_token(&request)?;
        let _permit = self.permits.try_acquire().map_err(|_| ApiError::Crowded)?;
        let limit = self.settings.time_limit;
        tokio::time::timeout(limit, next.run(request)).await.map_err(|_| ApiError::Time(limit.as_secs()))
    }

    /// Looks for the token in the query string and in the `Authorization` header. A wrong token is refused even for the
    /// page's own files, so that the page never stores it.
    fn check_token(&self, request: &Request) -> Result<(), ApiError> {
        let credentials = text_of(request, header::AUTHORIZATION).and_then(|text| text.split_once(' '));
        let bearer = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let parameters = url::form_urlencoded::parse(request.uri().query().unwrap_or("").as_bytes());
        let in_address = parameters.filter(|(name, _)| name == "token").map(|(_, shown)| shown);
        let shown: Vec<_> = in_address.chain(bearer.map(|(_, shown)| shown.trim().into())).collect();
        if shown.iter().any(|shown| self.settings.token.is(shown)) {
            if request.uri().path() == "/" {
                remove_redirect_file();
            }
            Ok(())
        } else if shown.is_empty() && page::is_public(request) {
            Ok(())
        } else {
            Err(ApiError::Token)
        }
    }
}

fn text_of(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name)?.to_str().ok()
}

/// Checks the `Host` and `Origin` headers. Any port is accepted in the host, as a tunnel has a port of its own.
fn check_sender(request: &Request) -> Result<(), ApiError> {
    let host = text_of(request, header::HOST).unwrap_or("");
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    if !HOSTS.iter().any(|own| own.eq_ignore_ascii_case(name)) || port.parse::<u16>().is_err() {
        return Err(ApiError::Host);
    }
    match request.headers().get(header::ORIGIN) {
        Some(origin) if *origin != format!("http://{host}") => Err(ApiError::Origin),
        _ => Ok(()),
    }
}
