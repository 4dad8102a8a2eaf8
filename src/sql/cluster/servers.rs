//! This module starts Ballista's own scheduler and executor, with plyscan's functions and codecs.
//!
//! A server starts without a corpus, and registers only the functions that need none. Each plan names its own corpus.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use ballista_core::registry::BallistaFunctionRegistry;
use ballista_core::utils::{default_config_producer, default_session_builder};
use ballista_executor::executor_process::{ExecutorProcessConfig, start_executor_process};
use ballista_scheduler::cluster::{BallistaCluster, ClusterState};
use ballista_scheduler::config::SchedulerConfig;
use ballista_scheduler::scheduler_process::start_server;
use datafusion::execution::{FunctionRegistry, SessionState, SessionStateBuilder};
use datafusion::prelude::SessionConfig;

use super::ClusterError;
use super::catalogs::node_functions;
use super::client::find_scheduler;
use super::codec::Codec;
use super::stages;
use super::windows::Irreversible;
use crate::errors::{from_datafusion, into_datafusion};
use crate::session::register::without_unsound_rules;
use crate::session::workers::Workers;
use crate::{Error, Result, functions};

/// A query waits this long for a first executor, which may have been started only a moment ago.
const EXECUTOR_WAIT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(125);

/// The address on which a scheduler or an executor listens.
pub struct Listener {
    pub address: SocketAddr,
    /// The name that other nodes use for this one. If it is `None`, they use the IP address of `address`.
    pub external_host: Option<String>,
}

impl Listener {
    fn external_host(&self) -> Result<String> {
        match &self.external_host {
            Some(host) => Ok(host.clone()),
            None if self.address.ip().is_unspecified() => Err(ClusterError::NoExternalHost.into()),
            None => Ok(self.host()),
        }
    }

    /// Returns the IP address as it is written before `:port`, which for IPv6 is in brackets.
    fn host(&self) -> String {
        if self.address.is_ipv6() {
            format!("[{}]", self.address.ip())
        } else {
            self.address.ip().to_string()
        }
    }

    fn failed(&self, error: impl std::fmt::Display) -> Error {
        ClusterError::Stopped { address: self.address, cause: error.to_string() }.into()
    }
}

/// The settings of an executor. `scheduler` is a URL, and `memory_limit` is in bytes.
pub struct Executor {
    pub scheduler: String,
    pub grpc_port: u16,
    pub heartbeat_seconds: u64,
    pub work_dir: Option<PathBuf>,
    pub memory_limit: Option<usize>,
}

fn session_state(config: SessionConfig) -> datafusion::error::Result<SessionState> {
    let mut state = default_session_builder(without_unsound_rules(config))?;
    for function in node_functions() {
        state.register_udf(Arc::new(function))?;
    }
    for function in functions::aggregates() {
        state.register_udaf(function)?;
    }
    for function in state.window_functions().clone().into_values() {
        state.register_udwf(Arc::new(Irreversible(function).into()))?;
    }
    let rules = stages::physical_rules(state.physical_optimizers());
    Ok(SessionStateBuilder::from(state).with_physical_optimizer_rules(rules).build())
}

/// Fails unless the cluster has an executor, or soon gets one. Ballista itself would let a query wait without end.
fn require_executor(cluster: &dyn ClusterState) -> datafusion::error::Result<()> {
    let start = Instant::now();
    while cluster.executor_heartbeats().is_empty() {
        if start.elapsed() > EXECUTOR_WAIT {
            return Err(into_datafusion(ClusterError::NoExecutor));
        }
        tokio::task::block_in_place(|| std::thread::sleep(POLL));
    }
    Ok(())
}

/// Runs a scheduler until it fails.
pub fn run_scheduler(listener: Listener, executor_timeout_seconds: u64) -> Result<()> {
    let codec = Arc::new(Codec::default());
    let cluster_state: Arc<OnceLock<Arc<dyn ClusterState>>> = Arc::default();
    let started_cluster = cluster_state.clone();
    let session_for_query = move |config| {
        started_cluster.get().map_or(Ok(()), |cluster| require_executor(&**cluster))?;
        session_state(config)
    };
    let config = SchedulerConfig {
        bind_host: listener.host(),
        bind_port: listener.address.port(),
        external_host: listener.external_host()?,
        executor_timeout_seconds,
        expire_dead_executor_interval_seconds: executor_timeout_seconds.div_ceil(5),
        no_executors_grace_period_seconds: executor_timeout_seconds,
        override_session_builder: Some(Arc::new(session_for_query)),
        override_logical_codec: Some(codec.clone()),
        override_physical_codec: Some(codec),
        ..SchedulerConfig::default()
    };
    let serve = async {
        let cluster = BallistaCluster::new_from_config(&config).await?;
        cluster_state.get_or_init(|| cluster.cluster_state());
        start_server(cluster, listener.address, Arc::new(config)).await
    };
    Workers::start(rayon::current_num_threads())?.block_on(serve)?.map_err(|error| listener.failed(error))
}

/// Runs an executor until it fails or is told to end.
pub fn run_executor(listener: Listener, executor: Executor) -> Result<()> {
    // The scheduler may have been started only a moment ago.
    for _ in 0..40 {
        if find_scheduler(&executor.scheduler).is_ok() {
            break;
        }
        std::thread::sleep(POLL);
    }
    let (scheduler_host, scheduler_port) = find_scheduler(&executor.scheduler)?;
    let scratch = tempfile::Builder::new()
        .prefix("plyscan-")
        .tempdir_in(executor.work_dir.unwrap_or_else(std::env::temp_dir));
    let scratch = scratch.map_err(|error| listener.failed(error))?;
    let (codec, threads) = (Arc::new(Codec::default()), rayon::current_num_threads());
    let registry =
        BallistaFunctionRegistry::from(&session_state(default_config_producer()).map_err(from_datafusion)?);
    let config = ExecutorProcessConfig {
        bind_host: listener.host(),
        external_host: Some(listener.external_host()?),
        port: listener.address.port(),
        grpc_port: executor.grpc_port,
        scheduler_host,
        scheduler_port,
        vcores: threads,
        work_dir: Some(scratch.path().to_string_lossy().into_owned()),
        executor_heartbeat_interval_seconds: executor.heartbeat_seconds,
        memory_pool_size: executor.memory_limit.map(|bytes| bytes as u64),
        override_function_registry: Some(Arc::new(registry)),
        override_logical_codec: Some(codec.clone()),
        override_physical_codec: Some(codec),
        ..ExecutorProcessConfig::default()
    };
    let serve = start_executor_process(Arc::new(config));
    Workers::start(threads.max(2))?.block_on(serve)?.map_err(|error| listener.failed(error))
}
