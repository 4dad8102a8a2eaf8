//! This module implements `plyscan cluster`, which starts a Ballista scheduler or executor for distributed queries.
//!
//! The arguments are defined in every build, so that a build without the `cluster` feature can say what it lacks.

use std::net::IpAddr;
use std::path::PathBuf;

use crate::Result;
use crate::cli::args::options::MemoryFlag;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    server: Server,
    /// The address to listen on
    #[arg(long, global = true, value_name = "IP", default_value = "127.0.0.1")]
    bind: IpAddr,
    /// The name by which other machines reach this one [default: the address]
    #[arg(long, global = true, value_name = "HOST")]
    external_host: Option<String>,
    /// Report jobs and tasks, and not only trouble
    #[arg(long, global = true)]
    verbose: bool,
}

#[derive(clap::Subcommand)]
enum Server {
    /// Plan queries and hand out their tasks
    Scheduler {
        #[arg(long, default_value_t = 50050)]
        port: u16,
        /// An executor that is silent for this long is given up, and its tasks run again
        #[arg(long, value_name = "SECONDS", default_value_t = 30)]
        #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
        executor_timeout: u64,
    },
    /// Run tasks, as many at once as there are --threads
    Executor {
        #[arg(long, value_name = "URL", default_value = "df://127.0.0.1:50050")]
        scheduler: String,
        /// The port that results are fetched from
        #[arg(long, default_value_t = 50051)]
        port: u16,
        /// The port that tasks arrive on [default: the one after --port]
        #[arg(long, value_name = "PORT")]
        grpc_port: Option<u16>,
        /// How often to tell the scheduler that it lives; keep it well under the scheduler's time-out
        #[arg(long, value_name = "SECONDS", default_value_t = 5)]
        #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
        heartbeat: u64,
        /// Where intermediate results go [default: a temporary folder]
        #[arg(long, value_name = "DIR")]
        work_dir: Option<PathBuf>,
        #[command(flatten)]
        memory: MemoryFlag,
    },
}

impl Args {
    #[cfg(feature = "cluster")]
    pub fn run(self) -> Result<()> {
        use plyscan_sql::cluster::{Executor, Listener, run_executor, run_scheduler};

        use crate::cli::terminal::say;
        // A server works until it is ended, which is no progress to show.
        plyscan_store::output::spinner::stop();
        start_log(self.verbose);
        let listener =
            |port| Listener { address: (self.bind, port).into(), external_host: self.external_host.clone() };
        match self.server {
            Server::Scheduler { port, executor_timeout } => {
                say(format!("starting a scheduler on {}", listener(port).address));
                run_scheduler(listener(port), executor_timeout)
            }
            Server::Executor { scheduler, port, grpc_port, heartbeat, work_dir, memory } => {
                say(format!("starting an executor on {} for {scheduler}", listener(port).address));
                let (grpc_port, memory_limit) = (grpc_port.unwrap_or(port.saturating_add(1)), memory.limit);
                run_executor(
                    listener(port),
                    Executor { scheduler, grpc_port, heartbeat_seconds: heartbeat, work_dir, memory_limit },
                )
            }
        }
    }

    #[cfg(not(feature = "cluster"))]
    pub fn run(self) -> Result<()> {
        Err(crate::cli::error::CommandError::NoCluster.into())
    }
}

/// Prints Ballista's log on standard error: its warnings and errors, and with `verbose` also its information.
#[cfg(feature = "cluster")]
fn start_log(verbose: bool) {
    use std::io::Write;
    let _ = env_logger::Builder::new()
        .filter_level(if verbose { log::LevelFilter::Info } else { log::LevelFilter::Warn })
        .format(|out, record| {
            let (level, text) = (record.level().as_str().to_lowercase(), record.args().to_string());
            writeln!(out, "{level}: {}", plyscan_store::output::printable(&text))
        })
        .try_init();
}
