use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Served;
use crate::support::{ANNOTATED, CLUB, FEW, SAMPLE, Sandbox};

/// The rows that a command lists.
pub fn printed(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let lines = sandbox.ok(&[arguments, &["--format", "json"]].concat());
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

fn column(rows: &Value, name: &str) -> Vec<Value> {
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

/// Games of the sample's moves, with ratings and dates that differ.
fn dated_sample() -> (Sandbox, Served) {
    let sandbox = Sandbox::new();
    let sample = std::fs::read_to_string(SAMPLE).unwrap();
    let game = |(number, moves): (usize, &str)| {
        let date = if number % 11 == 0 {
            "????.??".to_owned()
        } else {
            format!("{}.0{}", 2001 + number % 7, 1 + number % 3)
        };
        let (white, black) = (1500 + number * 37 % 900, 1400 + number * 53 % 1000);
        format!("[Date \"{date}.??\"]\n[WhiteElo \"{white}\"]\n[BlackElo \"{black}\"]\n\n{moves}\n\n")
    };
    let movetexts = sample.split("\n\n").filter(|part| !part.trim().is_empty() && !part.starts_with('['));
    sandbox.write("dated.pgn", movetexts.enumerate().map(game).collect::<String>());
    sandbox.ok(&["compile", "dated.pgn", "-o", "c"]);
    let served = Served::start(&sandbox, &["c"]);
    (sandbox, served)
}

#[test]
fn the_explorer_agrees_with_the_command_and_with_sql() {
    let (sandbox, served) = dated_sample();
    for (moves, ply, filter) in [("", 0, "1 = 1"), ("e4", 1, "queens_off"), ("d4 Nf6", 2, "white_elo > 1800")]
    {
        let position = [("moves", moves), ("where", filter)];
        let with =
            |path, more: &[(&str, &str)]| served.get(path, &[&position, more].concat()).json()["rows"].take();
        let replies = with("/api/explore", &[]);
        assert_eq!(replies, printed(&sandbox, &["explore", "c", moves, "--where", filter]));

        let here = if moves.is_empty() { "1 = 1".to_owned() } else { format!("position(\"{moves}\")") };
        let source = format!("search_plies('Ever({filter}) and ply(=, {}) and Prev({here})')", ply + 1);
        let sql = |text: String| printed(&sandbox, &["sql", "c", &text]);
        let by_year = sql(format!(
            "SELECT CAST(year AS TEXT) AS period, san, count(*) AS games, count(*) FILTER (WHERE result = '1-0') AS white_wins, \
             count(*) FILTER (WHERE result = '1/2-1/2') AS draws, count(*) FILTER (WHERE result = '0-1') AS black_wins \
             FROM {source} WHERE year IS NOT NULL GROUP BY 1, 2"
        ));
        let keyed = |rows: Value| -> BTreeMap<String, Value> {
            rows.as_array()
                .unwrap()
                .iter()
                .map(|row| (format!("{} {}", row["period"], row["san"]), row.clone()))
                .collect()
        };
        assert!(by_year.as_array().unwrap().len() > 3);
        assert_eq!(keyed(with("/api/explore/trend", &[])), keyed(by_year));

        let reply = replies[0]["san"].as_str().unwrap();
        for (by, order) in [
            ("rating", "white_elo + black_elo DESC, game_id"),
            ("date", "year DESC NULLS LAST, month DESC, game_id DESC"),
        ] {
            let games = with("/api/explore/games", &[("by", by), ("reply", reply), ("limit", "7")]);
            let expected =
                sql(format!("SELECT game_id FROM {source} WHERE san = '{reply}' ORDER BY {order} LIMIT 7"));
            assert_eq!(column(&games, "game_id"), column(&expected, "game_id"));
            assert_eq!((&games[0]["ply"], &games[0]["reply"]), (&json!(ply), &json!(reply)));
        }
    }
    served.get("/api/explore", &[("moves", "e4 e4")]).is_refused(400, "illegal move");
    served.get("/api/explore/trend", &[("by", "week")]).is_refused(400, "expected `year` or `month`");
}

#[test]
fn positions_are_named_by_the_built_in_table_or_by_the_users() {
    let sandbox = Sandbox::new();
    sandbox.write("games.pgn", "[Opening \"French\"] 1. e4 c5 *");
    sandbox.write("names.tsv", "eco\tname\tpgn\nB00\tKing's Pawn\t1. e4\nB27\tOpen\t1. e4 c5 2. Nf3\n");
    let names = |flags: &[&str], moves| {
        Served::start(&sandbox, &[&["games.pgn"], flags].concat())
            .get("/api/explore/names", &[("moves", moves)])
            .json()
    };
    assert_eq!(names(&[], "e4")["moves"]["c5"], json!({ "eco": "B20", "name": "Sicilian Defense" }));
    assert_eq!(names(&[], "c4 d5 d4 Kd7")["opening"], json!({ "eco": "D06", "name": "Queen's Gambit" }));
    assert_eq!(
        names(&["--openings", "names.tsv"], "e4 c5"),
        json!({ "opening": { "eco": "B00", "name": "King's Pawn" }, "moves": { "Nf3": { "eco": "B27", "name": "Open" } } })
    );
}

#[test]
fn a_search_agrees_with_the_command() {
    let (sandbox, served) = dated_sample();
    let (query, sort) = ("white_elo > 1600 and rook_on_seventh(white)", "-black_elo");
    let with =
        |path, more: &[(&str, &str)]| served.get(path, &[&[("query", query), ("sort", sort)], more].concat());
    let columns = "game_id,white,black,white_elo,black_elo,result,year,event,line,ply,san,uci,fen";
    let listed = printed(&sandbox, &["search", "c", query, "--sort", sort, "--columns", columns]);
    let listed = listed.as_array().unwrap();
    assert_eq!(
        with("/api/search", &[("offset", "12"), ("limit", "12")]).json()["rows"],
        json!(listed[12..24])
    );

    let count = with("/api/count", &[]).json();
    assert_eq!(count["games"], listed.len());
    assert_eq!(count["white_wins"], listed.iter().filter(|game| game["result"] == "1-0").count());
    let heat = printed(&sandbox, &["heatmap", "c", "R", "--where", query]);
    assert_eq!(with("/api/heatmap", &[("pieces", "R")]).json()["squares"], json!(column(&heat, "positions")));

    for (name, flags) in [
        ("games.pgn", &[][..]),
        ("worksheet.html", &[]),
        ("games.csv", &["--spreadsheet"]),
        ("games.parquet", &[]),
    ] {
        sandbox.ok(&[&["search", "c", query, "--sort", sort, "-o", name], flags].concat());
        let download = served.get(&format!("/api/download/{name}"), &[("query", query), ("sort", sort)]);
        assert!(download.body == std::fs::read(sandbox.path(name)).unwrap(), "{name}");
    }

    let at_the_end = served.get("/api/search", &[("query", "max_ply(400)"), ("limit", "1")]).json();
    assert_eq!(
        at_the_end["rows"][0]["ply"],
        printed(&sandbox, &["search", "c", "max_ply(400)"])[0]["ply_count"]
    );
    let none = served.get("/api/count", &[("query", "year > 3000")]).json();
    assert_eq!(none["why_empty"], "year > 3000 lets no game through");
    let fault = served.get("/api/check", &[("query", "player(\"é\") and quens_off")]).json()["fault"].take();
    assert_eq!((&fault["start"], &fault["end"]), (&json!(17), &json!(26)));
}

#[test]
fn a_game_has_its_text_and_the_plies_that_match() {
    let sandbox = Sandbox::with_corpus(ANNOTATED);
    sandbox.write("own.ply", "define knight_move = move_made(knight)\n");
    let served = Served::start(&sandbox, &["c", "--library", "own.ply"]);
    let game = |query| served.get("/api/game/0", &[("query", query)]).json();
    let found = game("year = 1923 and knight_move");
    assert_eq!(found["matches"], json!([2, 5]));
    assert_eq!(found["pgn"], sandbox.ok(&["search", "c", "year = 1923", "--format", "pgn"]));
    assert_eq!((&found["plies"][7]["eval_cp"], &found["plies"][7]["clock"]), (&json!(25), &json!(4800.0)));
    assert_eq!(game("year = 1924 and knight_move")["matches"], json!([]));
    served.get("/api/game/3000", &[]).is_refused(404, "there is no game 3000");
}

#[test]
fn a_report_is_that_of_the_command() {
    let sandbox = Sandbox::with_corpus(CLUB);
    let served = Served::start(&sandbox, &["c"]);
    let name = served.get("/api/players", &[]).json()["rows"][0]["name"].as_str().unwrap().to_owned();
    assert_eq!(served.get("/api/players", &[("name", &name[1..4])]).json()["rows"][0]["name"], name);
    let summary = sandbox.ok(&["report", "c", "--player", &name, "-o", "report.html"]);
    assert_eq!(served.get("/api/report.html", &[("player", &name)]).text(), sandbox.read("report.html"));
    assert_eq!(
        served.get("/api/report", &[("player", &name)]).json()["summary"][0],
        summary.lines().nth(1).unwrap()
    );
}

#[test]
fn the_sections_of_a_report_say_how_they_are_shown() {
    let sandbox = Sandbox::with_corpus(CLUB);
    let served = Served::start(&sandbox, &["c"]);
    let report = served.get("/api/report", &[("player", "Premiere Alpha"), ("moves", "e4")]).json();
    let sections = report["sections"].as_array().unwrap();
    let section = |name: &str| sections.iter().find(|section| section["name"] == name).unwrap();
    assert_eq!(sections[0]["name"], "results");
    assert_eq!(section("results")["layout"], json!({ "kind": "table" }));
    assert_eq!(section("years")["layout"]["y"], "share");
    let tree = section("white_repertoire");
    assert_eq!(tree["layout"], json!({ "kind": "tree", "color": "white" }));
    assert_eq!(
        tree["shown_columns"].as_array().unwrap()[..3],
        [
            json!(["moves", { "kind": "moves" }]),
            json!(["games", { "kind": "plain" }]),
            json!(["score", { "kind": "score_with_bar" }]),
        ]
    );
}

#[test]
fn a_change_shows_without_a_restart() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.write("growing.pgn", "1. e4 *\n\n");
    let [of_corpus, of_file] = ["c", "growing.pgn"].map(|source| Served::start(&sandbox, &[source]));
    let games = |served: &Served| {
        let counted = served.get("/api/count", &[]).json()["games"].take();
        assert_eq!(served.sql("SELECT count(*) AS n FROM games", &[]).json()["rows"][0]["n"], counted);
        counted
    };
    let before = sandbox.games("c");
    assert_eq!((games(&of_corpus), games(&of_file)), (json!(before), json!(1)));
    sandbox.ok(&["compile", "growing.pgn", "-o", "c", "--append"]);
    sandbox.write("growing.pgn", "1. e4 *\n\n1. d4 *\n\n");
    assert_eq!((games(&of_corpus), games(&of_file)), (json!(before + 1), json!(2)));

    std::fs::remove_file(sandbox.path("c/plyscan.json")).unwrap();
    of_corpus.get("/api/count", &[]).is_refused(500, "plyscan.json");
}

#[test]
fn a_route_takes_only_its_own_parameters_and_a_blank_query_is_none() {
    let sandbox = Sandbox::with_corpus(FEW);
    let served = Served::start(&sandbox, &["c"]);
    let others = [("where", " "), ("openings", "missing.tsv"), ("depth", "3"), ("unknown", "1")];
    assert_eq!(served.get("/api/explore", &others).json(), served.get("/api/explore", &[]).json());
    let blank = [("query", ""), ("sort", "")];
    assert_eq!(
        served.get("/api/search", &blank).json(),
        served.get("/api/search", &[("query", "1 = 1")]).json()
    );
    assert_eq!(served.get("/api/game/0", &blank).json()["matches"], json!([]));
    served.get("/api/search", &[("limit", "x")]).is_refused(400, "a parameter is wrong: limit");
}

#[test]
fn damage_is_the_servers_failure_on_every_route() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    for file in sandbox.files("c/scan") {
        let mut bytes = std::fs::read(sandbox.path(&file)).unwrap();
        let length = bytes.len();
        bytes[length / 20..length - length / 20].fill(0x55);
        sandbox.write(&file, bytes);
    }
    let served = Served::start(&sandbox, &["c"]);
    let parameters = [("query", "fork"), ("where", "fork"), ("pieces", "N"), ("moves", "e4")];
    let routes =
        "count search heatmap download/games.parquet game/0 explore explore/trend explore/games report";
    for route in routes.split(' ') {
        served.get(&format!("/api/{route}"), &parameters).is_refused(500, "is damaged");
    }
    served.get("/lichess", &[("speeds", "blitz")]).is_refused(500, "is damaged");
    served.sql("SELECT count(*) FROM search('fork')", &[]).is_refused(500, "is damaged");
}

#[cfg(not(feature = "web"))]
#[test]
fn without_the_page_it_says_how_to_get_it() {
    let sandbox = Sandbox::with_corpus(FEW);
    assert!(Served::start(&sandbox, &["c"]).get("/", &[]).text().contains("--features web"));
}

#[cfg(feature = "remote")]
#[test]
fn a_remote_corpus_is_served_from_the_cache_during_an_outage_and_is_opened_anew_after_it() {
    use crate::remote::web_server::{Fault, WebServer};
    use crate::support::wait_until;

    let sandbox = Sandbox::with_corpus(FEW);
    let server = WebServer::start(sandbox.path(""));
    let served = Served::start(&sandbox, &[&format!("{}/c", server.url), "--port", "0"]);
    let count = || {
        let reply = served.get("/api/count", &[("query", "min_ply(1)")]);
        assert_eq!(reply.status, 200);
        reply.body
    };
    let before = count();
    server.state().lasting_fault = Some(Fault::Status(403));
    server.take_requests();
    wait_until(|| count() == before && !server.take_requests().is_empty());
    assert_eq!(count(), before);

    sandbox.ok(&["compile", FEW, "-o", "c", "--append"]);
    server.state().lasting_fault = None;
    wait_until(|| count() != before);
}
