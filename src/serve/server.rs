//! This module binds the server's socket and accepts its connections.
//!
//! The server listens on the loopback address only, so other machines cannot connect. One thread handles all
//! connections, and the work of requests runs on other threads.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use plyscan_engine::error::Invalid;
use plyscan_store::parallel::no_thread;
use tokio_io_timeout::TimeoutStream;

use super::limits;
use super::live_corpus::LiveCorpus;
use super::routes::router;
use super::settings::ServerSettings;
use crate::Result;

/// The interval at which the server checks whether its corpus has changed, even if no request comes.
const WATCH_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
#[error("cannot listen on port {port}: {cause}; choose another with --port")]
struct CannotListen {
    port: u16,
    cause: io::Error,
}

impl Invalid for CannotListen {}

pub struct WebServer {
    listener: TcpListener,
    port: u16,
    source: LiveCorpus,
    settings: ServerSettings,
}

impl WebServer {
    /// Opens the port. Clients can connect from now on, and are answered once the server [runs](WebServer::run).
    pub fn bind(source: LiveCorpus, settings: ServerSettings) -> Result<WebServer> {
        let failed = |cause| CannotListen { port: settings.port, cause };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, settings.port)).map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        Ok(WebServer { listener, port, source, settings })
    }

    /// Returns the URL of the page, including the token.
    pub fn address(&self) -> String {
        format!("http://{}:{}/?{}", Ipv4Addr::LOCALHOST, self.port, self.settings.token.parameter())
    }

    /// Serves requests until the process ends. The calling thread only passes requests on, so the async runtime needs
    /// no other threads.
    pub fn run(self) -> Result<()> {
        let WebServer { listener, port, source, settings } = self;
        let (source, time_limit) = (Arc::new(source), settings.time_limit);
        let watched = source.clone();
        let watch = move || loop {
            std::thread::sleep(WATCH_INTERVAL);
            watched.release_retired_files();
        };
        std::thread::Builder::new().spawn(watch).map_err(no_thread)?;
        let serve = accept_connections(listener, router(source, Arc::new(settings)), time_limit);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        Ok(runtime
            .and_then(|runtime| runtime.block_on(serve))
            .map_err(|cause| CannotListen { port, cause })?)
    }
}

/// Serves each connection with timeouts for reading a request's head and for writing. `axum::serve` would keep the
/// connection of a silent client for ever, and such a client needs no token.
async fn accept_connections(listener: TcpListener, router: Router, time_limit: Duration) -> io::Result<()> {
    let mut listener = tokio::net::TcpListener::from_std(listener)?;
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(time_limit.min(limits::HEAD_TIME));
    loop {
        // After an error, such as too many open files, this waits a moment and tries again.
        let (stream, _) = Listener::accept(&mut listener).await;
        // With Nagle's algorithm, the end of a response may wait some 40 ms for the client to acknowledge its
        // start.
        let _ = stream.set_nodelay(true);
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(time_limit));
        let service = TowerToHyperService::new(router.clone());
        tokio::spawn(http.serve_connection(TokioIo::new(Box::pin(stream)), service));
    }
}
