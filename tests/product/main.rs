//! The `plyscan` command, as users run it. One binary, because each one links all of DataFusion.

#[cfg(feature = "cluster")]
mod cluster;
mod docs;
mod inputs;
mod outputs;
mod sql;
mod storage;
mod support;
