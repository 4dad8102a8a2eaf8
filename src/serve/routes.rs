//! The table of routes. Each is a plain function, which runs at a desk.

use std::sync::Arc;

use axum::extract::Request;
use axum::routing::{MethodFilter, on};
use axum::{Router, middleware};

use super::asked::Asked;
use super::denial::{Answered, Denial};
use super::desks::Desks;
use super::guard::{Guard, guarded};
use super::live_corpus::LiveCorpus;
use super::settings::ServerSettings;
use super::{about, download, explore, game, lichess, limits, page, report, search, sql};

type Respond = fn(&Asked<'_>) -> Answered;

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
    (MethodFilter::GET, "/api/report", report::figures),
    (MethodFilter::GET, "/api/report.html", report::page),
    (MethodFilter::POST, "/api/sql", sql::sql),
    (MethodFilter::GET, "/masters", lichess::masters),
    (MethodFilter::GET, "/lichess", lichess::lichess),
    (MethodFilter::GET, "/player", lichess::player),
    (MethodFilter::GET, "/masters/pgn/{id}", game::pgn),
    // Its earlier name, which berserk uses.
    (MethodFilter::GET, "/master/pgn/{id}", game::pgn),
];

struct Office {
    settings: Arc<ServerSettings>,
    source: Arc<LiveCorpus>,
    desks: Desks,
}

pub fn router(source: Arc<LiveCorpus>, settings: Arc<ServerSettings>) -> Router {
    let desks = Desks::new(settings.session.threads.map_or(0, usize::from));
    let office = Arc::new(Office { settings: settings.clone(), source, desks });
    let mut router = page::routes();
    for &(method, path, respond) in ROUTES {
        let office = office.clone();
        router = router.route(path, on(method, move |request| answer(office, request, respond)));
    }
    router
        .fallback(async || Denial::NotFound("such route".to_owned()))
        .method_not_allowed_fallback(async || Denial::Method)
        .layer(middleware::from_fn_with_state(Arc::new(Guard::new(settings)), guarded))
}

async fn answer(office: Arc<Office>, request: Request, respond: Respond) -> Answered {
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(body, limits::BODY_BYTES).await.map_err(|_| Denial::BodyBytes)?;
    let at_desk = office.clone();
    let work = move || {
        let Office { settings, source, .. } = &*at_desk;
        respond(&Asked { settings, source, snapshot: source.now()?, address: head.uri, body })
    };
    office.desks.run(work).await?
}
