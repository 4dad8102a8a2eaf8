//! Seeded random SQL gives the same rows from our tables as from plain copies of them in memory, which
//! have no pushdown, statistics or order. The corpus has several segments, and one of several morsels.

use std::num::NonZeroUsize;

use plyscan::{Corpus, Session, SessionOptions};
use plyscan_store::output::for_each_row;
use rand::prelude::*;

use crate::support::{SAMPLE, Sandbox};

const STATEMENTS: u64 = 160;
const RARE: &str =
    "[FEN \"r3k2r/1P6/8/3pP3/8/8/8/1R2K2R w Kkq d6 0 9\"] 9. exd6 {[%eval 0.5][%clk 0:01:00]} O-O \
    10. bxa8=N {[%eval #3][%clk 0:00:50]} Rxa8 {[%eval -2]} 11. O-O *
    [Variant \"Chess960\"][FEN \"4k3/8/8/8/8/8/8/RK6 w A - 0 1\"] 1. O-O-O * 1. f3 e5 2. g4 Qh4# 0-1";
const NUMBERS: [(&str, &[i32]); 6] = [
    ("game_id", &[0, 5, 8191, 8192, 8300, 8450]),
    ("white_elo", &[1500, 2400, 70000]),
    ("black_elo", &[1500, 1800]),
    ("year", &[1999, 2020]),
    ("tc_base", &[60, 300, 86400]),
    ("ply_count", &[0, 2, 4]),
];
const TEXTS: [(&str, &[&str]); 5] = [
    ("white", &["Alpha", "Beta"]),
    ("result", &["1-0", "*"]),
    ("eco", &["A00", "B90"]),
    ("tc_category", &["bullet", "blitz"]),
    ("event", &["Open", "Cup"]),
];
const OF_GAMES: [&str; 4] = [
    "ever($.score, 'in_check')",
    "matches($.score, 'white_elo_ge(2000) or played(white, \"d4\")')",
    "count_plies($.score, 'to_move(white)') > 1",
    "first_ply($.score, 'capture_made') IS NULL",
];
const OF_PLIES: [&str; 7] = [
    "$.ply > 1",
    "$.ply <> 2",
    "$.side_to_move = 'white'",
    "in_check($.board)",
    "$.san = 'e4'",
    "$.clock < 55",
    "$.time_spent IS NULL",
];

/// Keys of `plies` by which a scan can tally its rows.
const OF_MOVES: [&str; 16] = [
    "san",
    "uci",
    "move",
    "piece",
    "captured",
    "to_square",
    "piece_origin",
    "mover",
    "mover_elo / 100",
    "mover_name",
    "phase",
    "castling",
    "en_passant",
    "halfmove_clock",
    "judgement",
    "material_signature(board)",
];
const WINDOWS: [&str; 5] = [
    "lag(san) OVER (PARTITION BY game_id ORDER BY ply)",
    "lead(piece, 2, 'none') OVER (PARTITION BY game_id ORDER BY ply DESC)",
    "sum(ply) OVER (PARTITION BY game_id, mover ORDER BY ply ROWS 1 PRECEDING)",
    "rank() OVER (PARTITION BY game_id ORDER BY piece)",
    "count(captured) OVER (PARTITION BY game_id)",
];

struct Writer {
    rng: StdRng,
    table: &'static str,
}

impl Writer {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.rng).unwrap().clone()
    }

    fn test(&mut self, alias: &str, table: &str) -> String {
        let ((number, values), (text, words)) = (self.pick(&NUMBERS), self.pick(&TEXTS));
        let (value, other, word) = (self.pick(values), self.pick(values), self.pick(words));
        let (op, not) = (self.pick(&["=", "<>", "<", "<=", ">", ">="]), self.pick(&["", "NOT"]));
        let of_moves = self.pick(if table == "games" { &OF_GAMES } else { &OF_PLIES });
        let tests = [
            format!("$.{number} {op} {value}"),
            format!("$.{number} {op} {value}"),
            format!("$.{number} {not} IN ({value}, {other}, 7, 8)"),
            format!("$.{number} {not} BETWEEN {value} AND {other}"),
            format!("$.{number} IS {not} NULL"),
            format!("$.{text} {op} '{word}'"),
            format!("$.{text} = '{word}'"),
            of_moves.to_owned(),
            of_moves.to_owned(),
        ];
        self.pick(&tests).replace('$', alias)
    }

    fn condition(&mut self, alias: &str, table: &str, depth: u32) -> String {
        if depth == 0 {
            return self.test(alias, table);
        }
        let [a, b] = [depth - 1, 0].map(|depth| self.condition(alias, table, depth));
        self.pick(&[format!("({a} AND {b})"), format!("({a} OR {b})"), format!("NOT ({a})"), a])
    }

    /// `{games}` and `{plies}` stand for the tables.
    fn statement(&mut self) -> String {
        let table = self.table;
        let (condition, of_games) = (self.condition("t", table, 2), self.condition("g", "games", 1));
        let rows = format!("FROM {{{table}}} t WHERE {condition}");
        let ((a, _), (b, _), (key, _)) = (self.pick(&NUMBERS), self.pick(&NUMBERS), self.pick(&TEXTS));
        let order = self.pick(&["ASC NULLS FIRST", "ASC NULLS LAST", "DESC NULLS FIRST", "DESC NULLS LAST"]);
        let (join, sets) = (self.pick(&["", "LEFT", "RIGHT", "FULL"]), self.pick(&["ROLLUP", "CUBE"]));
        let not = self.pick(&["", "NOT"]);
        let of_plies = self.test("g", "plies");
        let [flag, other_flag] = [(); 2].map(|()| self.test("t", table));
        let of_move = if table == "plies" { self.pick(&["san", "t.uci"]) } else { "site" };
        let [first, second] =
            [(); 2].map(|()| if table == "plies" { self.pick(&OF_MOVES) } else { self.pick(&TEXTS).0 });
        let window = self.pick(&WINDOWS);
        let statements = [
            format!(
                "SELECT {first} AS x, {second} AS y, count(*), sum({a}), avg({b}), count(DISTINCT {b}), \
                 count({a}) FILTER (WHERE {flag}) FROM {{{table}}} t GROUP BY 1, 2"
            ),
            format!("SELECT {first}, count(DISTINCT {a}) {rows} GROUP BY 1"),
            format!("SELECT count({first}), avg({a}) FILTER (WHERE {flag}), sum({b}) {rows}"),
            format!("SELECT game_id, ply, {window} FROM {{plies}} g WHERE {of_plies}"),
            format!("SELECT {key}, {of_move}, count(*), min({of_move}) {rows} GROUP BY 1, 2"),
            format!("SELECT count(*), sum(game_id) {rows}"),
            format!("SELECT max({a}), min({b}), max({b} / 2), min(game_id) AS id {rows}"),
            format!("SELECT max({a}), min({b} % 7), count(*) FROM {{{table}}}"),
            format!("SELECT {key}, count({a}), max({b}) {rows} GROUP BY 1"),
            format!(
                "SELECT {flag} AS x, count(*), sum(({other_flag})::INT) {rows} GROUP BY {sets}({flag}, {key})"
            ),
            format!("SELECT {a} AS a, game_id {rows} ORDER BY a {order}, game_id DESC LIMIT 7 OFFSET 2"),
            format!("SELECT game_id {rows} ORDER BY game_id LIMIT 9"),
            format!("SELECT count(*) FROM (SELECT * {rows} LIMIT 8200)"),
            format!(
                "SELECT sum(r * game_id) FROM (SELECT game_id, rank() OVER (PARTITION BY {key} ORDER BY {a} {order}) AS r {rows})"
            ),
            format!(
                "SELECT sum(r * game_id) FROM (SELECT game_id, count(*) OVER (ORDER BY game_id) AS r {rows})"
            ),
            format!(
                "SELECT count(*), sum(t.game_id), max(g.{a}) FROM {{{table}}} t {join} JOIN {{games}} g \
                 ON t.game_id = g.game_id + 1 AND {of_games} WHERE {condition}"
            ),
            format!(
                "SELECT count(*), sum(game_id) {rows} AND {a} {not} IN (SELECT {a} FROM {{games}} g WHERE {of_games})"
            ),
        ];
        self.pick(&statements)
    }
}

pub fn random_games(rng: &mut StdRng, count: usize) -> String {
    let tags: [(&str, &[&str]); 8] = [
        ("Event", &["Open", "Cup", "?"]),
        ("White", &["Alpha", "Beta", "?"]),
        ("Result", &["1-0", "0-1", "*"]),
        ("WhiteElo", &["1500", "2400", "70000", ""]),
        ("BlackElo", &["1500", "1800", ""]),
        ("Date", &["1999.12.31", "2020.??.??", "?"]),
        ("ECO", &["A00", "B90", "?"]),
        ("TimeControl", &["60+0", "300+2", "1/86400", "?"]),
    ];
    let lines = ["", "", "e4 {[%clk 60]} d5 exd5 {[%clk 50]}", "d4 e5", "f3 e5 g4 Qh4#"];
    let mut text = String::new();
    for _ in 0..count {
        for (name, values) in tags {
            text += &format!("[{name} \"{}\"]", values.choose(rng).unwrap());
        }
        text += &format!(" {} *\n", lines.choose(rng).unwrap());
    }
    text
}

fn sorted_rows(session: &Session, sql: &str) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for batch in session.sql(sql).unwrap_or_else(|error| panic!("{sql}: {error}")) {
        let batch = batch.unwrap_or_else(|error| panic!("{sql}: {error}"));
        for_each_row(&batch, |cells| {
            rows.push(cells.to_vec());
            Ok(())
        })
        .unwrap();
    }
    rows.sort();
    rows
}

fn copy_tables(session: &Session) {
    for table in ["games", "plies"] {
        sorted_rows(session, &format!("CREATE TABLE {table}_copy AS SELECT * EXCLUDE tags FROM {table}"));
    }
}

/// Puts the tables whose names end in `suffix` in the place of `{games}` and `{plies}`.
pub fn on_tables(sql: &str, suffix: &str) -> String {
    sql.replace("{games}", &format!("games{suffix}")).replace("{plies}", &format!("plies{suffix}"))
}

pub fn statement_count(usual: u64) -> u64 {
    std::env::var("PLYSCAN_RANDOM_SQL").map_or(usual, |count| count.parse().unwrap())
}

pub fn random_statement(seed: u64) -> String {
    Writer { rng: StdRng::seed_from_u64(seed), table: ["games", "plies"][seed as usize % 2] }.statement()
}

#[test]
fn our_tables_answer_as_their_copies_do() {
    let (sandbox, mut rng) = (Sandbox::new(), StdRng::seed_from_u64(0));
    for games in [8300, 1, 100, 60] {
        sandbox.write("games.pgn", random_games(&mut rng, games));
        sandbox.ok(&["compile", "games.pgn", "-o", "c", "--append", "--lean"]);
    }
    let corpus = Corpus::open(sandbox.path("c")).unwrap();
    let sessions = [1, 3].map(|threads| {
        let mut options = SessionOptions::default();
        options.threads = NonZeroUsize::new(threads);
        Session::new(&corpus, &options).unwrap()
    });
    copy_tables(&sessions[0]);
    for seed in 0..statement_count(STATEMENTS) {
        let sql = random_statement(seed);
        let on = |suffix: &str| on_tables(&sql, suffix);
        let expected = sorted_rows(&sessions[0], &on("_copy"));
        for session in &sessions {
            assert_eq!(sorted_rows(session, &on("")), expected, "seed {seed}: {}", on(""));
        }
    }
}

/// Checks that `{plies}` and `{games}` answer as their copies do, and whether the plan has `operator`.
fn check_shortcut(session: &Session, sql: &str, operator: &str, is_expected: bool) {
    let [ours, copies] = ["", "_copy"].map(|suffix| on_tables(sql, suffix));
    assert_eq!(sorted_rows(session, &ours), sorted_rows(session, &copies), "{ours}");
    let columns = |sql: &str| {
        let schema = session.sql(sql).unwrap().schema();
        schema
            .fields()
            .iter()
            .map(|field| (field.name().clone(), field.data_type().clone(), field.is_nullable()))
            .collect::<Vec<_>>()
    };
    assert_eq!(columns(&ours), columns(&copies), "{ours}");
    let plan = sorted_rows(session, &format!("EXPLAIN {ours}")).concat().concat();
    assert_eq!(plan.contains(operator), is_expected, "{plan}");
}

/// Opens a session on two segments of real and rare games, with a copy of each table.
fn session_with_copies(sandbox: &Sandbox) -> Session {
    sandbox.write("rare.pgn", RARE);
    for file in [SAMPLE, "rare.pgn"] {
        sandbox.ok(&["compile", file, "-o", "c", "--append", "--lean"]);
    }
    let mut options = SessionOptions::default();
    options.threads = NonZeroUsize::new(2);
    let session = Session::new(&Corpus::open(sandbox.path("c")).unwrap(), &options).unwrap();
    copy_tables(&session);
    session
}

#[test]
fn a_tally_changes_no_aggregate() {
    let sandbox = Sandbox::new();
    let session = session_with_copies(&sandbox);
    let check = |sql: &str, is_tallied| check_shortcut(&session, sql, "tallied", is_tallied);
    for key in OF_MOVES.into_iter().chain(["ply", "move_number", "side_to_move", "year", "date", "event"]) {
        check(&format!("SELECT {key} AS k, count(*) FROM {{plies}} t GROUP BY 1"), true);
    }
    let tallied = [
        // These keys are too long to be packed, and so many that the tally gives up.
        "SELECT count(*), sum(n * n) FROM (SELECT count(*) AS n FROM {plies} t \
         GROUP BY san, castling, material_diff(board), move_number, halfmove_clock, date, mover_name, game_id)",
        "SELECT san, material_signature(board), count(*) FROM {plies} t WHERE side_to_move = 'white' AND ply > 9 GROUP BY 1, 2",
        "SELECT phase, count(DISTINCT game_id) FROM {plies} t GROUP BY 1",
        "SELECT material_signature(board), phase, result, count(*) FROM {plies} t WHERE ply > 30 GROUP BY 1, 2, 3",
        "SELECT phase, event, count(*) FROM {plies} t WHERE in_check(board) GROUP BY 1, 2",
        "SELECT game_id, material_diff(board), count(*) FROM {plies} t GROUP BY 1, 2",
        "SELECT DISTINCT piece, captured FROM {plies} t WHERE in_check(board)",
        "SELECT piece, mover, grouping(piece), count(captured), avg(mover_elo) FROM {plies} t GROUP BY CUBE(1, 2)",
        "SELECT count(*), count(san), sum(ply), avg(ply), max(san) FROM {plies} t WHERE year = 1000",
        "SELECT piece, count(*) FILTER (WHERE ply > 150), sum(CASE WHEN captured = 'queen' THEN 1 ELSE 0 END), \
         avg(phase = 'endgame'), sum(DISTINCT ply) FROM {plies} t GROUP BY 1 HAVING piece <> 'rook'",
        "SELECT material_diff(b), count(*) FROM (SELECT board AS b FROM {plies} WHERE ply % 3 = 0) t GROUP BY 1",
        "SELECT white, result, count(*), avg(black_elo) FROM {games} t GROUP BY 1, 2",
    ];
    let plain = [
        "SELECT piece_at(board, 'e4'), material_diff(board), count(*) FROM {plies} t GROUP BY 1, 2",
        "SELECT count(DISTINCT b) FROM (SELECT board AS b FROM {plies} WHERE ply < 9) t",
        "SELECT piece, count(*) FROM {plies} t WHERE random() < 2 GROUP BY 1",
        "SELECT piece, median(ply), count(*) FROM {plies} t GROUP BY 1",
        "SELECT sum(ply * 0.5::DOUBLE), sum(ply * 10000000000) FROM {plies} t",
        "SELECT sum(plyscan_count), count(*) FROM (SELECT ply / 2 AS plyscan_count FROM {plies}) t",
    ];
    tallied.into_iter().for_each(|sql| check(sql, true));
    plain.into_iter().for_each(|sql| check(sql, false));
}

#[test]
fn distinct_games_are_counted_as_any_other_integers_are() {
    let sandbox = Sandbox::new();
    let session = session_with_copies(&sandbox);
    let odd_ids =
        "(VALUES (NULL, 1), (NULL, 2), (-1, 2), (63, 2), (63, 2), (-64, 2), (9223372036854775807, 2))";
    for sql in [
        "SELECT phase, count(DISTINCT ID) FROM (SELECT phase, game_id AS ID FROM plies) GROUP BY 1".to_owned(),
        "SELECT san, ply % 2, count(DISTINCT ID) AS n FROM (SELECT san, ply, game_id AS ID FROM plies) GROUP BY 1, 2 HAVING n > 3".to_owned(),
        "SELECT ID, count(DISTINCT ID) FROM (SELECT game_id AS ID FROM plies) GROUP BY 1".to_owned(),
        "SELECT count(DISTINCT ID) FROM (SELECT game_id AS ID FROM plies WHERE year = 1000)".to_owned(),
        "SELECT r, (SELECT count(DISTINCT ID) FROM (SELECT game_id AS ID, result FROM games) WHERE result = r) \
         FROM (VALUES ('1-0'), ('none')) t(r)".to_owned(),
        format!("SELECT k, count(DISTINCT ID) FROM {odd_ids} t(ID, k) GROUP BY 1"),
    ] {
        let [by_bitmap, plain] = ["game_id", "other"].map(|name| sorted_rows(&session, &sql.replace("ID", name)));
        assert_eq!(by_bitmap, plain, "{sql}");
    }
}

#[test]
fn a_window_by_game_needs_no_sort_of_the_table() {
    let sandbox = Sandbox::new();
    let session = session_with_copies(&sandbox);
    let check = |sql: &str, is_by_game| check_shortcut(&session, sql, "GameWindowExec", is_by_game);
    let all = WINDOWS.join(", ");
    check(&format!("SELECT game_id, ply, {all} FROM {{plies}} t WHERE game_id % 5 = 0"), true);
    check(
        "SELECT ply, lag(ply + 1) OVER (PARTITION BY id ORDER BY ply) FROM (SELECT ply, game_id AS id FROM {plies} WHERE piece <> 'pawn') t",
        true,
    );
    check(
        "SELECT game_id, ply, row_number() OVER (PARTITION BY game_id ORDER BY ply) AS n FROM {plies} t ORDER BY n DESC, 1 LIMIT 5",
        true,
    );
    check(
        "SELECT count(*), sum(n) FROM (SELECT game_id, count(*) OVER (PARTITION BY game_id) AS n FROM {plies}) t JOIN {games} g USING (game_id) WHERE g.result = '1-0'",
        true,
    );
    check("SELECT sum(n) FROM (SELECT count(*) OVER (PARTITION BY game_id / 2) AS n FROM {plies}) t", false);
}

#[test]
fn filters_that_narrow_the_scan_keep_every_row() {
    let sandbox = Sandbox::new();
    let sample = std::fs::read_to_string(SAMPLE).unwrap();
    let first_games: String = sample.split_inclusive("\n\n[").take(30).collect();
    sandbox.write("games.pgn", format!("{}\n{RARE}", first_games.trim_end_matches('[')));
    sandbox.ok(&["compile", "games.pgn", "-o", "c", "--lean"]);
    let session =
        Session::new(&Corpus::open(sandbox.path("c")).unwrap(), &SessionOptions::default()).unwrap();
    sorted_rows(&session, "CREATE TABLE copied AS SELECT * EXCLUDE tags FROM plies");

    let mut filters =
        ["san LIKE 'N%x%'", "san LIKE '%+' OR san LIKE '%#'", "san LIKE '%=N'", "san LIKE 'O-%'"]
            .into_iter()
            .chain([
                "san IN ('e4', 'Nf3', 'O-O', 'Qh4#')",
                "abs(eval_cp) > 20",
                "eval_cp <> 50",
                "eval_mate IS NOT NULL",
            ])
            .chain(["clock < 55", "material_diff(board) >= 3 AND san <> 'e4'", "piece_at(board, 'e5') = 'P'"])
            .map(str::to_owned)
            .collect::<Vec<_>>();
    let values =
        ["san", "uci", "move", "material_signature(board)", "pawn_fen(board)", "epd(board)", "fen(board)"];
    let chosen =
        "move LIKE 'O%' OR move LIKE '%=%' OR move LIKE '%e.p.' OR san LIKE '%#' OR game_id = 1 AND ply = 31";
    let sql =
        format!("SELECT {} FROM copied WHERE {chosen} ORDER BY game_id DESC LIMIT 8", values.join(", "));
    for row in sorted_rows(&session, &sql) {
        filters.extend(values.iter().zip(&row).map(|(value, text)| format!("{value} = '{text}'")));
        filters.push(format!("position_hash(board) = position_hash(board_from_fen('{}'))", row[6]));
    }
    let start = sorted_rows(&session, "SELECT position_hash(board) FROM plies WHERE game_id = 0 AND ply = 0");
    filters.push(format!("position_hash(board) = {}", start[0][0]));
    for filter in filters {
        let rows = |table| sorted_rows(&session, &format!("SELECT game_id, ply FROM {table} WHERE {filter}"));
        assert!(!rows("copied").is_empty() && rows("plies") == rows("copied"), "{filter}");
        let plan = sorted_rows(&session, &format!("EXPLAIN SELECT ply FROM plies WHERE {filter}"));
        assert!(plan.concat().concat().contains("3_replay"), "{filter}");
    }
    let grouped = |key| {
        sorted_rows(
            &session,
            &format!("SELECT {key} AS m, ply % 2, count(*) FROM plies GROUP BY m, 2 HAVING m <> 'KvK'"),
        )
    };
    assert_eq!(grouped("material_signature(board)"), grouped("material_signature(board) || ''"));
}
