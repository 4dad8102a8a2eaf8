//! The `plyscan` command, as users run it. One binary, because each one links all of DataFusion.

// Some helpers serve only the tests of SQL.
#![cfg_attr(not(feature = "sql"), allow(dead_code, unused_imports))]

mod annotations;
mod attach;
#[cfg(feature = "cluster")]
mod cluster;
mod databases;
mod docs;
mod duplicates;
#[cfg(unix)]
mod engines;
mod exports;
mod files;
mod formats;
mod inputs;
#[cfg(all(unix, debug_assertions))]
mod interrupts;
mod layering;
mod listings;
mod memory;
mod outputs;
mod people;
mod plans;
mod platforms;
mod players;
mod preparation;
#[cfg(feature = "sql")]
mod random_sql;
#[cfg(feature = "remote")]
mod remote;
mod requests;
#[cfg(feature = "sql")]
mod serve;
#[cfg(feature = "sql")]
mod splits;
#[cfg(feature = "sql")]
mod sql;
#[cfg(feature = "sql")]
mod sql_errors;
#[cfg(feature = "sql")]
mod sql_files;
#[cfg(feature = "sql")]
mod sql_limits;
#[cfg(feature = "sql")]
mod sql_narrowing;
#[cfg(feature = "sql")]
mod sqllogic;
mod storage;
mod support;
mod themes;
mod trees;
#[cfg(feature = "sql")]
mod unions;
mod upkeep;
mod worksheets;
