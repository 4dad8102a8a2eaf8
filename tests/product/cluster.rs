use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::random_sql::{on_tables, random_games, random_statement, statement_count};
use crate::remote::s3::move_to_s3;
use crate::support::{BINARY, SAMPLE, Sandbox, in_repository};

const PATIENCE: Duration = Duration::from_secs(120);

/// A process that ends with the test, and logs to a file of the sandbox.
struct Process(Child);

impl Process {
    fn start(sandbox: &Sandbox, log: &str, arguments: &[&str]) -> Process {
        let [stdout, stderr] = ["out", "log"]
            .map(|extension| File::create(sandbox.path(&format!("{log}.{extension}"))).unwrap());
        Process(
            sandbox
                .program(BINARY, arguments)
                .env("TMPDIR", sandbox.path(""))
                .env("PLYSCAN_CACHE", sandbox.path(&format!("{log}.cache")))
                .stdin(Stdio::null())
                .stdout(stdout)
                .stderr(stderr)
                .spawn()
                .unwrap(),
        )
    }

    fn succeeds(&mut self) -> bool {
        wait_until("the query ends", || self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().success()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "timed out before {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn free_ports<const N: usize>() -> [String; N] {
    [(); N]
        .map(|()| TcpListener::bind("127.0.0.1:0").unwrap())
        .each_ref()
        .map(|listener| listener.local_addr().unwrap().port().to_string())
}

struct Cluster {
    executors: Vec<Process>,
    _scheduler: Process,
    url: String,
    sandbox: Sandbox,
}

impl Cluster {
    /// A scheduler and two executors, over a corpus of six segments.
    fn start() -> Cluster {
        let sandbox = Sandbox::new();
        sandbox.ok(&["compile", SAMPLE, "-o", "month", "--lean"]);
        sandbox.ok(&["compile", crate::support::FEW, "-o", "stored"]);
        sandbox.ok(&[&["join", "-o", "c"], &["month"; 6][..]].concat());
        Cluster::start_in(sandbox)
    }

    fn start_in(sandbox: Sandbox) -> Cluster {
        let [port, ports @ ..] = free_ports::<5>();
        let url = format!("df://127.0.0.1:{port}");
        let scheduler = Process::start(
            &sandbox,
            "scheduler",
            &["cluster", "scheduler", "--port", &port, "--executor-timeout", "5"],
        );
        wait_until("the scheduler listens", || TcpStream::connect(format!("127.0.0.1:{port}")).is_ok());
        let executor = |(number, ports): (usize, &[String])| {
            let place = ["--scheduler", &url, "--port", &ports[0], "--grpc-port", &ports[1]];
            let arguments =
                [&["cluster", "executor", "--heartbeat", "1", "--threads", "1", "--verbose"], &place[..]]
                    .concat();
            let process = Process::start(&sandbox, &format!("executor{number}"), &arguments);
            wait_until("an executor listens", || {
                TcpStream::connect(format!("127.0.0.1:{}", ports[0])).is_ok()
            });
            process
        };
        Cluster {
            executors: ports.chunks(2).enumerate().map(executor).collect(),
            _scheduler: scheduler,
            url,
            sandbox,
        }
    }

    fn tasks_of(&self, executor: usize) -> usize {
        self.sandbox.read(&format!("executor{executor}.log")).matches("Execute task").count()
    }

    fn query(&self, arguments: &[&str]) -> Process {
        Process::start(&self.sandbox, "query", &[arguments, &["--cluster", &self.url]].concat())
    }

    fn assert_as_embedded(&self, mut query: Process, arguments: &[&str]) {
        assert!(query.succeeds(), "{arguments:?}: {}", self.sandbox.read("query.log"));
        assert_eq!(self.sandbox.read("query.out"), self.sandbox.ok(arguments), "{arguments:?}");
    }
}

#[test]
fn a_cluster_gives_the_rows_of_the_embedded_engine() {
    let (cluster, library) = (Cluster::start(), in_repository("data/structures.ply"));
    cluster.sandbox.write("weights.toml", "queen = 20");
    cluster.sandbox.ok(&["export", "stored", "plies", "-o", "plies.parquet"]);
    let queries = [
        "SELECT game_id, white FROM games WHERE white_elo >= 2400 AND opening LIKE 'S%' ORDER BY 1",
        "SELECT count(*), sum(game_id) FROM search('Ever(maroczy(white))')",
        "SELECT eco, count(*) FROM games WHERE in_phase(score, 'passed_pawn(white)', 'endgame') GROUP BY 1 ORDER BY 1",
        "SELECT game_id, first_ply(score, 'carlsbad'), count_plies(score, 'in_check') FROM search('Sequence(castled(white), queens_off, promotion_made)') ORDER BY 1",
        "SELECT phase, count(*), max(material_signature(board)) FROM plies WHERE ply % 10 = 0 GROUP BY 1 ORDER BY 1",
        "SELECT g.eco, count(*), round(max(pop(p.board, 'white')), 6) FROM plies p JOIN games g USING (game_id) WHERE g.white_elo > 2600 AND in_check(p.board) GROUP BY 1 ORDER BY 1",
        "SELECT eco, sum(white_elo * black_elo), sum(-year), sum(result = '1-0'), round(avg(result = '1-0'), 6) FROM games WHERE abs(white_elo - black_elo) > 50 GROUP BY 1 ORDER BY 1",
        "SELECT sum(popcount(~white_pawns & ~255)), max(white_king >> ply % 64) FROM plies WHERE black_pawns ^ 0xFF > 0",
        "SELECT piece, count(*), avg(mover_elo), count(DISTINCT game_id) FROM plies GROUP BY 1 ORDER BY 1",
        "SELECT DISTINCT phase, captured FROM plies ORDER BY 1, 2",
        "SELECT max(year), min(white_elo), max(ply_count / 2) FROM games",
        "SELECT count(*), sum(ply) FROM read_plies('stored') WHERE passed_pawn(board, 'white')",
        "SELECT count(*), sum(ply) FROM read_plies('plies.parquet') WHERE passed_pawn(board, 'white')",
        "SELECT count(*) FROM games WHERE TRY_CAST(white_elo AS TINYINT) > 5 OR year NOT IN (SELECT day FROM games)",
        "SELECT count(*) FROM rejects",
    ];
    let commands = queries
        .map(|sql| vec!["sql", "c", sql, "--weights", "weights.toml"])
        .into_iter()
        .chain([vec!["search", "c", "rook_ending", "--count"], vec!["search", "c", "checkmate"]]);
    for command in commands {
        let arguments = [&command[..], &["--format", "csv", "--library", &library]].concat();
        cluster.assert_as_embedded(cluster.query(&arguments), &arguments);
    }
    assert!(cluster.tasks_of(0) > 0 && cluster.tasks_of(1) > 0);
    for (table, is_local) in [("games", false), ("rejects", true)] {
        assert!(cluster.query(&["sql", "c", &format!("SELECT count(*) FROM {table}")]).succeeds());
        assert_eq!(cluster.sandbox.read("query.log").contains("runs on this machine"), is_local);
    }
}

#[test]
fn plans_that_ballista_alone_gets_wrong_give_the_same_rows() {
    let cluster = Cluster::start();
    let window = |call: &str| {
        let over = "OVER (PARTITION BY game_id ORDER BY ply DESC)";
        format!("SELECT game_id, ply, CAST({call} {over} AS TEXT) FROM plies WHERE game_id < 3 ORDER BY 1, 2")
    };
    let joined = |join: &str| {
        format!(
            "SELECT g.game_id, h.game_id AS other FROM games g {join} WHERE g.game_id % 50 = 0 ORDER BY 1, 2"
        )
    };
    let on_cluster = [
        window("lead(san, 2)"),
        window("nth_value(san, 2)"),
        "SELECT DISTINCT game_id FROM games WHERE game_id > 40 ORDER BY 1 LIMIT 50".to_owned(),
        joined("LEFT JOIN games h ON h.game_id > g.game_id + 1500"),
        joined("LEFT JOIN games h ON h.date = g.date AND h.game_id <> g.game_id"),
        "SELECT g.game_id, h.game_id AS other FROM games g RIGHT JOIN games h ON g.game_id = h.game_id AND h.eco = 'B90' \
         WHERE (g.white > 'B') IS NULL ORDER BY 1, 2"
            .to_owned(),
    ];
    let on_client = [
        window("lag(captured) IGNORE NULLS"),
        window("sum(ply) FILTER (WHERE ply % 2 = 0)"),
        window("array_agg(san)"),
        joined("JOIN (SELECT max(game_id) AS game_id FROM games WHERE 1 = 2) h USING (game_id)"),
    ];
    let without_rows = ["SELECT game_id FROM games LIMIT 0".to_owned()];
    for (queries, has_warning) in [(&on_cluster[..], false), (&on_client, true), (&without_rows, false)] {
        for sql in queries {
            let arguments = ["sql", "c", sql, "--format", "csv"];
            cluster.assert_as_embedded(cluster.query(&arguments), &arguments);
            assert_eq!(
                cluster.sandbox.read("query.log").contains("runs on this machine"),
                has_warning,
                "{sql}"
            );
        }
    }
}

#[test]
#[ignore = "it needs the server of S3 that .ci/run starts"]
fn a_union_its_join_s3_and_the_cluster_give_the_same_rows() {
    let (mut sandbox, mut rng) = (Sandbox::new(), StdRng::seed_from_u64(1));
    sandbox.write("own.csv", "game_id,ply,mark\n0,0,7\n");
    for folder in ["months", "uploaded"] {
        for (month, games) in [("a", 300), ("b", 1), ("c", 80)] {
            if folder == "months" {
                sandbox.write(&format!("{month}.pgn"), random_games(&mut rng, games));
            }
            let corpus = format!("{folder}/{month}");
            sandbox.ok(&["compile", &format!("{month}.pgn"), "-o", &corpus, "--lean"]);
            sandbox.ok(&["index", &corpus, "fork"]);
            sandbox.ok(&["attach", &corpus, "own.csv"]);
        }
    }
    sandbox.ok(&["join", "months", "-o", "c"]);
    let on_s3 = move_to_s3(&mut sandbox, "uploaded");
    let cluster = Cluster::start_in(sandbox);
    let rows = |corpus: &str, sql: &str, flags: &[&str]| {
        let arguments = [&["sql", corpus, sql, "--format", "csv"], flags].concat();
        let succeeds = Process::start(&cluster.sandbox, "query", &arguments).succeeds();
        let (rows, messages) = (cluster.sandbox.read("query.out"), cluster.sandbox.read("query.log"));
        assert!(succeeds && !messages.contains("runs on this machine"), "{arguments:?}: {messages}");
        let mut rows: Vec<String> = rows.lines().map(str::to_owned).collect();
        rows.sort();
        rows
    };
    let chosen =
        ["SELECT game_id, ply, mark FROM plies WHERE mark = 7", "SELECT game_id FROM search('fork')"];
    let random = (0..statement_count(30)).map(|seed| on_tables(&random_statement(seed), ""));
    for sql in chosen.map(str::to_owned).into_iter().chain(random) {
        let expected = rows("c", &sql, &[]);
        for corpus in ["months/*", &on_s3] {
            assert_eq!(rows(corpus, &sql, &[]), expected, "{corpus}: {sql}");
            assert_eq!(
                rows(corpus, &sql, &["--cluster", &cluster.url]),
                expected,
                "cluster, {corpus}: {sql}"
            );
        }
    }
    let by_month = "SELECT corpus, count(*) FROM games WHERE corpus > 'a' GROUP BY 1";
    assert_eq!(rows(&on_s3, by_month, &["--cluster", &cluster.url])[..2], ["b,1", "c,80"]);
    // Each executor has fetched bytes itself.
    assert!(
        ["executor0.cache", "executor1.cache"].iter().all(|cache| !cluster.sandbox.files(cache).is_empty())
    );
}

#[test]
fn the_answer_is_right_when_an_executor_is_killed_in_mid_query() {
    let mut cluster = Cluster::start();
    let arguments = [
        "sql",
        "c",
        "SELECT phase, count(*), count(DISTINCT fen(board)) FROM plies GROUP BY 1 ORDER BY 1",
        "--format",
        "csv",
    ];
    let mut query = cluster.query(&arguments);
    wait_until("the second executor has a task", || cluster.tasks_of(1) > 0);
    drop(cluster.executors.pop());
    assert!(query.0.try_wait().unwrap().is_none());
    cluster.assert_as_embedded(query, &arguments);
}

#[test]
fn a_failure_on_a_node_names_its_cause() {
    let mut cluster = Cluster::start();
    let message = |cluster: &Cluster, sql: &str| {
        assert!(!cluster.query(&["sql", "c", sql]).succeeds());
        cluster.sandbox.read("query.log")
    };
    for value in ["white_elo * white_elo * white_elo", "1 / (year - year)", "CAST(white AS INT)"] {
        let sql = format!("SELECT {value} FROM games WHERE game_id = 0");
        assert_eq!(message(&cluster, &sql).as_bytes(), cluster.sandbox.run(&["sql", "c", &sql]).stderr);
    }
    cluster.executors.clear();
    wait_until("the scheduler misses its executors", || {
        cluster.sandbox.read("scheduler.log").matches("timed out").count() >= 2
    });
    assert!(
        message(&cluster, "SELECT max(white) FROM games").starts_with("error: the cluster has no executor")
    );
}

#[test]
fn an_unreachable_scheduler_is_an_error() {
    let [port] = free_ports();
    Sandbox::new().fails(
        &["sql", crate::support::FEW, "SELECT 1", "--cluster", &format!("df://127.0.0.1:{port}")],
        "no scheduler answers",
    );
}
