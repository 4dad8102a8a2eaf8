use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use super::{Served, send, wait_until};
use crate::support::{FEW, SAMPLE, Sandbox};

const ENDLESS: &str = "SELECT max(value * 3 % 7) FROM range(0, 1000000000000000)";
const ONLY_READS: &str = "runs only queries that read its corpus";

fn few(flags: &[&str]) -> (Sandbox, Served) {
    let sandbox = Sandbox::with_corpus(FEW);
    let served = Served::start(&sandbox, &[&["c"], flags].concat());
    (sandbox, served)
}

/// A statement whose client does not wait for its answer.
fn begin(served: &Served, sql: &str, stated_bytes: usize) -> TcpStream {
    let mut stream = TcpStream::connect(("127.0.0.1", served.port)).unwrap();
    let head = format!("POST /api/sql?token={} HTTP/1.1\r\nHost: localhost", served.token);
    stream.write_all(format!("{head}\r\nContent-Length: {stated_bytes}\r\n\r\n{sql}").as_bytes()).unwrap();
    stream
}

#[test]
fn it_listens_on_loopback_alone() {
    let (sandbox, served) = few(&[]);
    assert!(served.address.starts_with("http://127.0.0.1:"));
    // This would fail if the server had taken the port of every address.
    #[cfg(target_os = "linux")]
    TcpListener::bind(("127.0.0.2", served.port)).unwrap();
    sandbox.fails(
        &["serve", "c", "--no-open", "--port", &served.port.to_string()],
        "choose another with --port",
    );
    sandbox.fails(&["serve", "nothing", "--no-open"], "nothing");
}

#[test]
fn every_route_needs_the_token_which_is_random() {
    let (sandbox, served) = few(&[]);
    let other = Served::start(&sandbox, &["c"]);
    assert!(served.token.len() >= 20 && served.token != other.token);
    for path in ["/", "/api/corpus", "/api/sql", "/api/download/games.pgn", "/masters", "/nowhere"] {
        send(served.bare(path, &[]), ()).is_refused(401, "the token is missing or wrong");
    }
    for wrong in ["", &served.token[1..], &other.token] {
        send(served.bare("/masters", &[("token", wrong)]), ()).is_refused(401, "token");
        send(served.bare("/masters", &[]).header("Authorization", format!("Bearer {wrong}")), ())
            .is_refused(401, "token");
    }
    assert_eq!(send(served.bare("/masters", &[("token", &served.token)]), ()).status, 200);
    assert_eq!(served.get("/masters", &[]).status, 200);
}

#[test]
fn a_chosen_token_may_have_signs() {
    let token = "a&b=\"<c>+%/#";
    let (sandbox, served) = few(&["--token", token]);
    assert_eq!(served.token, token);
    assert!(!served.get("/", &[]).text().contains("<c>"));
    for unfit in ["", "two words", "é"] {
        assert_eq!(sandbox.run(&["serve", "c", "--no-open", "--token", unfit]).status.code(), Some(2));
    }
}

#[test]
fn only_its_own_host_and_origin_are_answered() {
    let (_sandbox, served) = few(&[]);
    let with = |name, value: &str| send(served.request("/api/corpus", &[]).header(name, value), ());
    for host in
        ["example.test", "localhost.example.test", "127.0.0.1.example.test:80", "localhost:80@example.test"]
    {
        with("Host", host).is_refused(403, "only to the names localhost and 127.0.0.1");
    }
    for origin in
        ["http://example.test", "null", "http://127.0.0.1:1", &format!("https://127.0.0.1:{}", served.port)]
    {
        with("Origin", origin).is_refused(403, "only to its own page");
    }
    assert_eq!(with("Host", "LocalHost:8080").status, 200);
    let own = with("Origin", &format!("http://127.0.0.1:{}", served.port));
    assert!(own.status == 200 && !own.headers.contains_key("access-control-allow-origin"));
}

#[test]
fn every_answer_has_a_strict_policy() {
    let (_sandbox, served) = few(&[]);
    for path in ["/", "/api/corpus", "/api/download/worksheet.html", "/nowhere"] {
        let headers = served.get(path, &[]).headers;
        let policy = headers["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'") && policy.contains("frame-ancestors 'none'"));
        assert!(!policy.contains("unsafe"));
        assert_eq!(
            [&headers["x-content-type-options"], &headers["referrer-policy"]],
            ["nosniff", "no-referrer"]
        );
    }
}

#[test]
fn sql_neither_reads_other_files_nor_writes() {
    let (sandbox, served) = few(&[]);
    sandbox.write("private.csv", "word\nsecret\n");
    sandbox.ok(&["export", "c", "plies", "-o", "plies.parquet"]);
    let files = sandbox.files("");
    for statement in [
        "SELECT * FROM read_plies('plies.parquet')",
        "SELECT (SELECT count(*) FROM read_plies('c'))",
        "CREATE EXTERNAL TABLE t STORED AS CSV LOCATION 'private.csv'",
        "COPY (SELECT 1) TO 'out.csv'",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO 'out.csv'",
        "SELECT 1; COPY (SELECT 1) TO 'out.csv'",
        "WITH a AS (SELECT 1 AS x INTO t) SELECT * FROM a",
        "CREATE VIEW v AS SELECT 1",
        "PREPARE p AS SELECT 1",
        "INSERT INTO games SELECT * FROM games",
        "DROP TABLE games",
        "SET datafusion.execution.batch_size = 1",
        "RESET datafusion.execution.batch_size",
    ] {
        served.sql(statement, &[]).is_refused(400, ONLY_READS);
    }
    served.sql("SELECT * FROM 'private.csv'", &[]).is_refused(400, "not found");
    assert_eq!(sandbox.files(""), files);
    assert_eq!(served.sql("SELECT count(*) AS n FROM games", &[]).json()["rows"][0]["n"], sandbox.games("c"));
}

#[test]
fn a_request_is_bounded_in_size() {
    let (_sandbox, served) = few(&[]);
    let padded = |bytes: usize| format!("SELECT 1 -- {}", "x".repeat(bytes));
    assert_eq!(served.sql(&padded(250 << 10), &[]).status, 200);
    served.sql(&padded(256 << 10), &[]).is_refused(413, "limit of 256 KiB");
    served.get("/api/count", &[("query", &"x".repeat(33 << 10))]).is_refused(414, "limit of 32 KiB");
    served.sql("SELECT repeat('x', 100000) FROM range(200)", &[]).is_refused(400, "limit of 16 MiB");
}

#[test]
fn a_statement_that_needs_too_much_memory_fails_alone() {
    let (sandbox, served) = few(&["--memory-limit", "40M"]);
    let doubling =
        "WITH RECURSIVE t AS (SELECT 'x' AS s UNION ALL SELECT s || s FROM t) SELECT max(length(s)) FROM t";
    for statement in [
        doubling,
        "SELECT repeat(white, 100000000) FROM games",
        "SELECT lpad(white, 2000000000) FROM games",
        "SELECT array_resize([game_id], 100000000, 0) FROM games",
        "SELECT range(game_id, 1000000000) FROM games",
    ] {
        served.sql(statement, &[]).is_refused(400, "more memory than the limit allows; select fewer rows");
    }
    let join = "SELECT count(*) FROM range(9000000) a JOIN range(9000000) b ON a.value * 3 = b.value * 7";
    served.sql(join, &[]).is_refused(400, "more memory than the limit allows; a join must hold");
    let sort = "SELECT repeat(value::TEXT, 15000000) AS wide FROM range(3) ORDER BY wide";
    served.sql(sort, &[]).is_refused(400, "more memory than the limit allows; a sort spills");
    let modest = "SELECT repeat(white, 2) AS a, lpad(black, 9, '.') AS b, array_repeat(year, 2) AS c, \
        range(10000000000, 10000000002) AS d, range(NULL) AS e, \
        generate_series(DATE '2020-01-01', DATE '2020-03-01', INTERVAL '1 month') AS f FROM games ORDER BY game_id";
    assert_eq!(
        served.sql(modest, &[]).json()["rows"],
        super::routes::printed(&sandbox, &["sql", "c", modest])
    );
}

#[test]
fn a_request_is_bounded_in_rows() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    let served = Served::start(&sandbox, &["c"]);
    let too_many = "limit of 10,000 rows";
    assert_eq!(served.sql("SELECT * FROM range(10000)", &[]).json()["has_more"], false);
    served.sql("SELECT * FROM range(10001)", &[]).is_refused(400, too_many);
    served.sql("SELECT 1", &[("limit", "10001")]).is_refused(400, too_many);
    let cut = served.sql("SELECT * FROM range(1000000000000)", &[("limit", "3")]).json();
    assert!(cut["has_more"] == true && cut["rows"].as_array().unwrap().len() == 3);
    served.get("/api/search", &[("offset", "9990"), ("limit", "11")]).is_refused(400, too_many);
    served.get("/api/search", &[("offset", &usize::MAX.to_string())]).is_refused(400, too_many);
    served.get("/api/download/games.pgn", &[("limit", "200001")]).is_refused(400, "limit of 200,000 rows");
    served.get("/api/explore/games", &[("limit", "101")]).is_refused(400, "limit of 100 rows");
    let capped = served.get("/masters", &[("topGames", "1000")]).json();
    assert_eq!(capped["topGames"].as_array().unwrap().len(), 100);
}

#[test]
fn a_request_is_bounded_in_time() {
    let (_sandbox, served) = few(&["--time-limit", "1"]);
    served.sql(ENDLESS, &[]).is_refused(503, "limit of 1 s");
    // The time for sending the request counts too.
    let mut status = [0; 12];
    begin(&served, "SELECT", 100).read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 503");
}

#[test]
fn requests_are_bounded_in_number_and_end_when_their_clients_leave() {
    let (_sandbox, served) = few(&["--threads", "1", "--time-limit", "600"]);
    let mut clients: Vec<TcpStream> = (0..64).map(|_| begin(&served, ENDLESS, ENDLESS.len())).collect();
    // The server may not have read them all yet, and a request that it took instead of one has displaced that.
    while served.get("/", &[]).status == 200 {
        clients.push(begin(&served, ENDLESS, ENDLESS.len()));
    }
    served.get("/api/corpus", &[]).is_refused(429, "limit of 64 requests");
    drop(clients);
    while served.get("/", &[]).status == 429 {}
    // This needs a desk, and each had endless work.
    assert_eq!(served.get("/api/corpus", &[]).status, 200);
}

#[test]
fn a_silent_client_is_disconnected() {
    let (_sandbox, served) = few(&["--time-limit", "1"]);
    for start in ["", "GET / HT", "GET /api/corpus HTTP/1.1\r\nHost: localhost\r\n\r\n"] {
        let mut client = TcpStream::connect(("127.0.0.1", served.port)).unwrap();
        client.set_read_timeout(Some(std::time::Duration::from_secs(120))).unwrap();
        client.write_all(start.as_bytes()).unwrap();
        client.read_to_end(&mut Vec::new()).unwrap();
    }
}

#[test]
fn retired_files_go_while_the_server_runs() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.ok(&[&["join", "-o", "many"], &["c"; 12][..]].concat());
    let served = Served::start(&sandbox, &["many"]);
    for event in ["first", "second"] {
        served.sql("SELECT 1", &[]).json();
        sandbox.ok(&["edit", "many", "--where", "1 = 1", "--set", &format!("Event={event}"), "--yes"]);
        wait_until(|| sandbox.files("many/.plyscan-trash").is_empty());
        assert_eq!(served.sql("SELECT max(event) AS e FROM games", &[]).json()["rows"][0]["e"], event);
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_keeps_its_size_and_its_time_is_seen_to_change() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", "[White \"AAA\"] 1. e4 *");
    let modified = sandbox.path("a.pgn").metadata().unwrap().modified().unwrap();
    let served = Served::start(&sandbox, &["a.pgn"]);
    let white = || served.sql("SELECT white FROM games", &[]).json()["rows"][0]["white"].clone();
    assert_eq!(white(), "AAA");
    sandbox.write("a.pgn", "[White \"BBB\"] 1. e4 *");
    std::fs::File::open(sandbox.path("a.pgn")).unwrap().set_modified(modified).unwrap();
    assert_eq!(white(), "BBB");
}
