//! This module answers the route for read-only SQL. The statement is the body of the request, and runs in a child
//! process.
//!
//! One statement at a time has half of the memory limit, and the others share the rest. If one of those runs
//! out of memory, it waits for the half and runs again. So no statement fails because of another.

use std::sync::{Mutex, MutexGuard, TryLockError};

use axum::http::header;
use axum::response::IntoResponse;
use plyscan_store::background::{POLL, check_cancelled};
use serde::Deserialize;

use crate::serve::api_error::{ApiError, ApiResult};
use crate::serve::limits;
use crate::serve::request_context::RequestContext;
use crate::serve::sql_child::{SqlOutcome, SqlRequest};
use crate::serve::sql_process::SqlProcess;

/// The lock that is held by the statement with half of the memory. It can be global, as a process has one server.
static LARGE_SHARE: Mutex<()> = Mutex::new(());

#[derive(Deserialize)]
struct SqlParameters {
    limit: Option<usize>,
}

/// Runs the statement. Rows are left out only if the request has a `limit`; without one, too many rows are an error.
pub fn sql(context: &RequestContext<'_>) -> ApiResult {
    let SqlParameters { limit } = context.parameters()?;
    ApiError::check_rows(limit.unwrap_or(0), limits::ROWS)?;
    let text =
        str::from_utf8(&context.body).map_err(|_| ApiError::Parameter("the SQL is not UTF-8".to_owned()))?;
    let request = SqlRequest { text: text.to_owned(), limit };

    let half = context.settings.sql_memory_limit / 2;
    let mut large_share = try_large_share();
    if large_share.is_none() {
        match run(context, &request, half / (limits::WORKER_POOLS - 1))? {
            SqlOutcome::OutOfMemory(_) => {}
            outcome => return response(outcome),
        }
    }
    while large_share.is_none() {
        std::thread::sleep(POLL);
        check_cancelled()?;
        large_share = try_large_share();
    }
    response(run(context, &request, half)?)
}

fn try_large_share() -> Option<MutexGuard<'static, ()>> {
    match LARGE_SHARE.try_lock() {
        Ok(share) => Some(share),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

/// Runs the statement in a child with this memory limit, in bytes. It uses an idle child if there is one, as starting
/// another takes longer than a small statement.
fn run(
    context: &RequestContext<'_>,
    request: &SqlRequest,
    memory_limit: usize,
) -> Result<SqlOutcome, ApiError> {
    let mut process = match context.snapshot.take_sql_process(memory_limit) {
        Some(process) => process,
        None => SqlProcess::start(context.corpus().path(), context.settings, memory_limit)
            .map_err(ApiError::SqlProcess)?,
    };
    let reply = process.ask(request)?;
    if reply.is_reusable {
        context.snapshot.keep_sql_process(process);
    }
    Ok(reply.outcome)
}

fn response(outcome: SqlOutcome) -> ApiResult {
    match outcome {
        SqlOutcome::Rows(json) => Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response()),
        SqlOutcome::OutOfMemory(message) => Err(ApiError::SqlMemory(message)),
        SqlOutcome::Failed { status, message } => Err(ApiError::FromSqlProcess { status, message }),
    }
}
