//! The routes that need `--engine`.

use serde_json::json;

use super::Served;
use crate::engines::script;
use crate::support::{FEW, Sandbox};

#[test]
fn the_engine_evaluates_and_finds_puzzles_and_changes_nothing() {
    let sandbox = Sandbox::with_corpus(FEW);
    script::install(&sandbox, "crash", 2);
    let (files, served) = (sandbox.files("c"), Served::start(&sandbox, &["c", "--engine", "./engine"]));
    assert_eq!(served.get("/api/corpus", &[]).json()["engine"], "Scripted 1");
    let evaluate = || served.get("/api/evaluate", &[("moves", "f3 e5 g4"), ("engine", "true")]);
    let mate = json!({ "eval_cp": null, "eval_mate": -1, "best_move": "Qh4#", "line": "2... Qh4#" });
    assert_eq!(evaluate().json(), mate);
    // The next request gets another engine in place of the one that has crashed.
    evaluate().is_refused(500, "has crashed");
    script::install(&sandbox, "none", 0);
    assert_eq!(evaluate().json(), mate);
    served.get("/api/evaluate", &[("fen", "8/8/8/8/8/8/8/8 w - - 0 1\nquit")]).is_refused(400, "");
    served.get("/api/evaluate", &[("nodes", "99999999999")]).is_refused(400, "nodes");

    let found = served.get("/api/puzzles", &[("query", "white_name(Alpha)")]).json();
    assert_eq!((&found["offset"], &found["games"]), (&json!(1), &json!(1)));
    assert_eq!(found["puzzles"]["rows"][0]["solution"], "4. Qxf7#");
    assert_eq!(served.get("/api/puzzles", &[("offset", "9")]).json()["puzzles"]["rows"], json!([]));
    assert_eq!(sandbox.files("c"), files);
}

#[test]
fn a_server_without_the_flag_starts_no_engine() {
    let sandbox = Sandbox::with_corpus(FEW);
    script::install(&sandbox, "none", 0);
    let served = Served::start(&sandbox, &["c"]);
    for route in ["/api/evaluate", "/api/puzzles"] {
        served.get(route, &[("engine", "./engine")]).is_refused(404, "--engine");
    }
    assert!(!sandbox.path("engines").exists());
}
