//! This module sends a session's plans to a Ballista scheduler.
//!
//! A plan goes to the cluster only if that can run it, which [`placement`] decides. Any other plan runs on the client.

use std::net::{TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use ballista_core::extension::{SessionConfigExt, SessionStateExt};
use datafusion::execution::SessionStateBuilder;
use datafusion::prelude::SessionConfig;
use plyscan_store::urls::is_url;
use url::Url;

use super::ClusterError;
use super::codec::Codec;
use super::placement::placement;
use crate::errors::from_datafusion;
use crate::session::register::without_unsound_rules;
use crate::{Result, Session};

const DEFAULT_PORT: u16 = 50050;
/// The default number of tasks in a scan. It gives several to each core of a small cluster, so that a lost task costs
/// little.
const DEFAULT_PARTITIONS: usize = 16;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

/// Makes the session run its queries on the scheduler at `url`. `partitions` is the number of tasks that a scan is cut
/// into.
pub fn connect(mut session: Session, url: &str, partitions: Option<usize>) -> Result<Session> {
    let (host, port) = find_scheduler(url)?;
    let codec = Arc::new(Codec::default());
    let config = SessionConfig::new_with_ballista()
        .with_create_default_catalog_and_schema(false)
        .with_information_schema(true)
        // The adaptive planner adds stages without end to some plans with several subqueries.
        .with_ballista_adaptive_query_planner(false)
        .with_target_partitions(partitions.unwrap_or(DEFAULT_PARTITIONS))
        .with_ballista_logical_extension_codec(codec.clone())
        .with_ballista_physical_extension_codec(codec);
    let state = SessionStateBuilder::new_from_existing(session.planner.context.state())
        .with_config(without_unsound_rules(config))
        .build();
    let state = state.upgrade_for_ballista(format!("http://{host}:{port}")).map_err(from_datafusion)?;
    let shares_disk = !is_url(session.planner.catalog.corpus.path());
    session.planner.cluster = Some(Arc::new(move |plan| placement(plan, &state, shares_disk)));
    Ok(session)
}

/// Checks that the scheduler at `url` accepts connections, and returns its host and port. Ballista itself would wait
/// for minutes before it failed.
pub(super) fn find_scheduler(url: &str) -> Result<(String, u16)> {
    let parsed = Url::parse(&if url.contains("://") { url.to_owned() } else { format!("df://{url}") }).ok();
    let parts = parsed
        .and_then(|parsed| Some((parsed.host_str()?.to_owned(), parsed.port().unwrap_or(DEFAULT_PORT))));
    let (host, port) = parts.ok_or_else(|| ClusterError::NotAUrl(url.to_owned()))?;
    let failed = |source| ClusterError::NoScheduler { host: host.clone(), port, source };
    let mut failure = std::io::Error::other("the name has no address");
    for address in format!("{host}:{port}").to_socket_addrs().map_err(failed)?.take(2) {
        match TcpStream::connect_timeout(&address, CONNECT_TIMEOUT) {
            Ok(_) => return Ok((host, port)),
            Err(error) => failure = error,
        }
    }
    Err(failed(failure).into())
}
