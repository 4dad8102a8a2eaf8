//! Listens, on this machine alone.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::serve::ListenerExt;

use super::live_corpus::LiveCorpus;
use super::routes::router;
use super::settings::ServerSettings;
use crate::Result;
use crate::error::Invalid;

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
    /// Clients can connect from now on, and are answered once it [runs](WebServer::run).
    pub fn bind(source: LiveCorpus, settings: ServerSettings) -> Result<WebServer> {
        let failed = |cause| CannotListen { port: settings.port, cause };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, settings.port)).map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        Ok(WebServer { listener, port, source, settings })
    }

    /// With the token.
    pub fn address(&self) -> String {
        format!("http://{}:{}/?{}", Ipv4Addr::LOCALHOST, self.port, self.settings.token.parameter())
    }

    /// Until the process ends. This thread only passes requests on, so it needs no others.
    pub fn run(self) -> Result<()> {
        let WebServer { listener, port, source, settings } = self;
        let serve = async {
            // Or the end of an answer may wait some 40 ms for the client to acknowledge its start.
            let listener =
                tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
            axum::serve(listener, router(source, Arc::new(settings))).await
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        Ok(runtime
            .and_then(|runtime| runtime.block_on(serve))
            .map_err(|cause| CannotListen { port, cause })?)
    }
}
