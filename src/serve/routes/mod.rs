//! This module lists the server's routes, and builds the axum router from them.
//!
//! Each route in the table is a plain blocking function. It runs on a worker pool, so it never holds up the thread that
//! handles connections. Every request passes the [`Guard`] first, including those for the page and for unknown paths.

pub mod about;
pub mod download;
pub mod engine;
pub mod explore;
pub mod game;
pub mod lichess;
pub mod preparation;
pub mod repertoire;
pub mod report;
pub mod search;
pub mod sql;

use std::sync::Arc;

use axum::extract::Request;
use axum::routing::{MethodFilter, on};
use axum::{Router, middleware};

use super::api_error::{ApiError, ApiResult};
use super::guard::{Guard, guarded};
use super::live_corpus::LiveCorpus;
use super::request_context::RequestContext;
use super::settings::ServerSettings;
use super::worker_pools::WorkerPools;
use super::{limits, page};

type Respond = fn(&RequestContext<'_>) -> ApiResult;

const GET_OR_POST: MethodFilter = MethodFilter::GET.or(MethodFilter::POST);

const ROUTES: &[(MethodFilter, &str, Respond)] = &[
    (MethodFilter::GET, "/api/corpus", about::corpus),
    (MethodFilter::GET, "/api/players", about::players),
    (MethodFilter::GET, "/api/predicates", about::predicates),
    (MethodFilter::GET, "/api/check", about::check),
    (MethodFilter::GET, "/api/explore", explore::moves),
    (MethodFilter::GET, "/api/explore/names", explore::names),
    (MethodFilter::GET, "/api/explore/trend", explore::trend),
    (MethodFilter::GET, "/api/explore/games", explore::games),
    (MethodFilter::GET, "/api/count", search::count),
    (MethodFilter::GET, "/api/search", search::rows),
    (MethodFilter::GET, "/api/heatmap", search::heatmap),
    (MethodFilter::GET, "/api/download/{name}", download::download),
    (MethodFilter::GET, "/api/game/{id}", game::game),
    (MethodFilter::GET, "/api/evaluate", engine::evaluate),
    (MethodFilter::GET, "/api/puzzles", engine::puzzles),
    (MethodFilter::GET, "/api/report", report::figures),
    (MethodFilter::GET, "/api/report.html", report::page),
    (MethodFilter::GET, "/api/similar", preparation::similar),
    (MethodFilter::GET, "/api/novelties", preparation::novelties),
    (MethodFilter::GET, "/api/plans", preparation::plans),
    (MethodFilter::GET, "/api/plans.html", preparation::plans_page),
    (GET_OR_POST, preparation::PREPARE_PATH, preparation::prepare),
    (GET_OR_POST, "/api/prepare.html", preparation::prepare_page),
    (GET_OR_POST, "/api/prepare.pgn", preparation::prepare_pgn),
    (MethodFilter::POST, repertoire::PATH, repertoire::outline),
    (MethodFilter::POST, "/api/sql", sql::sql),
    (MethodFilter::GET, "/masters", lichess::masters),
    (MethodFilter::GET, "/lichess", lichess::lichess),
    (MethodFilter::GET, "/player", lichess::player),
    (MethodFilter::GET, "/masters/pgn/{id}", game::pgn),
    // This is the earlier name of the route above. The Python client berserk still uses it.
    (MethodFilter::GET, "/master/pgn/{id}", game::pgn),
];

struct AppState {
    settings: Arc<ServerSettings>,
    source: Arc<LiveCorpus>,
    worker_pools: WorkerPools,
}

pub fn router(source: Arc<LiveCorpus>, settings: Arc<ServerSettings>) -> Router {
    let worker_pools = WorkerPools::new(settings.session.threads.map_or(0, usize::from));
    let state = Arc::new(AppState { settings: settings.clone(), source, worker_pools });
    let mut router = page::routes();
    for &(method, path, respond) in ROUTES {
        let state = state.clone();
        router = router.route(path, on(method, move |request| answer(state, request, respond)));
    }
    router
        .fallback(async || ApiError::NotFound("such route".to_owned()))
        .method_not_allowed_fallback(async || ApiError::Method)
        .layer(middleware::from_fn_with_state(Arc::new(Guard::new(settings)), guarded))
}

/// Reads the body of a request, and runs its route on a worker pool with the current snapshot of the corpus.
async fn answer(state: Arc<AppState>, request: Request, respond: Respond) -> ApiResult {
    let (head, body) = request.into_parts();
    let takes_repertoire =
        [repertoire::PATH, preparation::PREPARE_PATH].iter().any(|path| head.uri.path().starts_with(path));
    let most_bytes = if takes_repertoire { limits::REPERTOIRE_BYTES } else { limits::BODY_BYTES };
    let body = axum::body::to_bytes(body, most_bytes).await.map_err(|_| ApiError::BodyBytes(most_bytes))?;
    let in_pool = state.clone();
    let work = move || {
        let AppState { settings, source, .. } = &*in_pool;
        respond(&RequestContext { settings, source, snapshot: source.now()?, address: head.uri, body })
    };
    state.worker_pools.run(work).await?
}
