//! This module holds each shortcut of `src/sql/pushdown/narrowing.rs` against the plain filter: with every value that
//! occurs, a filter on `plies` finds the rows that it finds in a copy in memory, where nothing narrows it. The answers
//! would also be right without any shortcut, so a further test reads each in the plan.

use plyscan::{Corpus, Session};
use plyscan_store::output::for_each_row;

use crate::support::Sandbox;

/// They have gaps in their clocks and evaluations, mates, promotions, en passant and castling
/// of each kind.
const GAMES: &str = r#"
[White "Ångström, A*"] [Black "?"] [TimeControl "60+1"]
1. f3 {[%eval -0.5] [%clk 0:01:00]} e5 {[%eval -0.6] [%clk 0:00:59]} 2. g4 {[%eval #-1] [%clk 0:00:50]} Qh4# 0-1

[White "O\"Neil"] [Black "Ångström, A*"] [WhiteElo "2000"]
1. e4 {[%eval 0.3]} a6 2. e5 {[%eval 0.4] [%clk 0:05:00]} d5 {[%eval 9.0]} 3. exd6 h6 4. dxc7 {[%eval #3]} Nf6
5. cxb8=N Rxb8 6. Nf3 e6 7. Bb5+ axb5 8. O-O {[%clk 0:04:00]} *

[White "a"] [Black "A"] [Variant "Chess960"] [FEN "rk5r/8/8/8/8/8/8/R5KR b HAha - 0 1"]
1... O-O-O {[%eval 0.0]} 2. O-O Rhg8+ *

[FEN "7k/1P6/6K1/8/8/8/8/8 w - - 0 60"]
60. b8=Q# {[%eval #0]} 1-0
"#;
const STATED_TIMES: &str = "1. d4 {[%emt 0:00:03]} d5 {[%emt 0:00:07]} *";

const OF_BOARDS: [&str; 8] = [
    "material_diff(board)",
    "material_signature(board)",
    "pawn_fen(board)",
    "fen(board)",
    "epd(board)",
    "position_hash(board)",
    "piece_at(board, 'b8')",
    "piece_at(board, 'g1')",
];

/// A session, and the table that is held against its copy.
struct Plies(Session, &'static str);

impl Plies {
    fn of(games: &str) -> (Sandbox, Plies) {
        Plies::in_table(games, "plies")
    }

    fn in_table(games: &str, table: &'static str) -> (Sandbox, Plies) {
        let sandbox = Sandbox::new();
        sandbox.write("games.pgn", games);
        sandbox.ok(&["compile", "games.pgn", "-o", "c", "--strict"]);
        let session = Session::new(&Corpus::open(sandbox.path("c")).unwrap(), &Default::default()).unwrap();
        session.sql(&format!("CREATE TABLE plain AS SELECT * FROM {table}")).unwrap();
        (sandbox, Plies(session, table))
    }

    fn column(&self, sql: &str) -> Vec<String> {
        let mut values = Vec::new();
        for batch in self.0.sql(sql).unwrap_or_else(|error| panic!("{sql}: {error}")) {
            let keep = |cells: &mut [String]| {
                values.push(cells[0].clone());
                Ok(())
            };
            for_each_row(&batch.unwrap(), keep).unwrap();
        }
        values
    }

    /// The columns of numbers or of text, as `types` is a pattern for the names of their types.
    fn columns(&self, types: &str) -> Vec<String> {
        self.column(&format!(
            "SELECT '\"' || column_name || '\"' FROM information_schema.columns \
             WHERE table_name = 'plain' AND data_type ~ '{types}'"
        ))
    }

    /// The values that an expression has, as literals.
    fn literals(&self, expr: &str) -> Vec<String> {
        self.column(&format!(
            "SELECT DISTINCT CASE WHEN arrow_typeof(v) LIKE 'Utf8%' THEN '''' || replace(v::TEXT, '''', '''''') || '''' ELSE v::TEXT END \
             FROM (SELECT {expr} AS v FROM plain) WHERE v IS NOT NULL"
        ))
    }

    /// Returns the line of a query's plan that says what its scan tests.
    fn scan(&self, sql: &str) -> String {
        let plan = self.0.sql(&format!("EXPLAIN {sql}")).unwrap_or_else(|error| panic!("{sql}: {error}"));
        let mut text = String::new();
        for batch in plan {
            let keep = |cells: &mut [String]| {
                text.push_str(&cells[1]);
                Ok(())
            };
            for_each_row(&batch.unwrap(), keep).unwrap();
        }
        let (_, scan) = text.split_once("PlyscanExec: ").unwrap_or_else(|| panic!("{text}"));
        scan.lines().next().unwrap().to_owned()
    }

    #[track_caller]
    fn check(&self, filter: &str) {
        let [narrowed, plain] = [self.1, "plain"].map(|table| {
            self.column(&format!("SELECT game_id * 100 + ply AS id FROM {table} WHERE {filter} ORDER BY id"))
        });
        assert_eq!(narrowed, plain, "{filter}");
    }
}

#[test]
fn every_value_of_every_text_is_found() {
    ["plies", "moves"].into_iter().for_each(check_texts);
}

fn check_texts(table: &'static str) {
    let (_sandbox, plies) = Plies::in_table(GAMES, table);
    for expr in plies.columns("^Utf8").iter().map(String::as_str).chain(OF_BOARDS) {
        let literals = plies.literals(expr);
        for literal in &literals {
            plies.check(&format!("{expr} = {literal}"));
        }
        if !literals.is_empty() {
            plies.check(&format!("{expr} IN ({})", literals.join(", ")));
        }
        plies.check(&format!("{expr} IS NOT NULL"));
    }
    for fen in plies.literals("fen(board)") {
        plies.check(&format!("position_hash(board) = position_hash(board_from_fen({fen}))"));
    }
    for letter in "x+#=OKQRBN-".chars() {
        plies.check(&format!("san LIKE '%{letter}%'"));
    }
}

#[test]
fn a_row_of_moves_has_the_position_of_the_ply_before() {
    let (_sandbox, moves) = Plies::in_table(GAMES, "moves");
    let rows = |select: &str, rest: &str| {
        moves.column(&format!("SELECT concat_ws('|', {select}) FROM {rest} ORDER BY 1"))
    };
    let joined = rows(
        "p.game_id, p.ply, b.move_number, fen(b.board), b.phase, c.clock, p.uci, p.mover_name, p.cp_loss, \
         CASE p.mover WHEN 'white' THEN p.black ELSE p.white END, CASE p.mover WHEN 'black' THEN p.white_elo END",
        "plies p JOIN plies b ON b.game_id = p.game_id AND b.ply = p.ply - 1 \
         LEFT JOIN plies c ON c.game_id = p.game_id AND c.ply = p.ply - 2",
    );
    let select = "game_id, ply, move_number, fen, phase, clock_before, uci, mover_name, cp_loss, opponent_name, opponent_elo";
    assert_eq!((rows(select, "moves"), joined.len()), (joined.clone(), 23));
    assert_eq!(
        moves.column(
            "SELECT count(*) FROM moves WHERE fen = fen(board) AND array_has(legal_moves(board), uci)"
        ),
        ["23"]
    );
    assert_eq!(moves.column("SELECT count(*) FROM moves"), ["23"]);
    assert_eq!(moves.column("SELECT san FROM search_moves('in_check')"), ["axb5"]);

    for filter in [
        "in_check(board)",
        "NOT in_check(board) AND ply < 3",
        "phase = 'endgame' OR san = 'e4'",
        "NOT (phase = 'opening')",
        "clock_before < 100",
        "material_diff(board) < eval_cp",
        "material_diff(board) > 0 AND captured = 'pawn'",
    ] {
        moves.check(filter);
    }
    for filter in
        ["in_check(board)", "phase = 'endgame'", "material_signature(board) = 'KPvK'", "clock_before < 9"]
    {
        assert!(moves.scan(&format!("SELECT san FROM moves WHERE {filter}")).contains("Prev("), "{filter}");
    }
    moves.0.sql("CREATE VIEW moves AS SELECT 7 AS own").unwrap();
    assert_eq!(moves.column("SELECT * FROM moves"), ["7"]);
}

#[test]
fn every_number_is_found_wherever_it_is_known() {
    for games in [GAMES, &format!("{GAMES}\n{STATED_TIMES}")] {
        let (_sandbox, plies) = Plies::of(games);
        for column in plies.columns("^(Int32|Float)") {
            plies.check(&format!("{column} IS NOT NULL"));
            plies.check(&format!("abs(-{column} - {column}) + 1 > 0"));
            plies.check(&format!("{column} NOT IN (1, 2, 3, 4) OR san = 'e4'"));
        }
    }
    let (_sandbox, plies) = Plies::of(GAMES);
    for expr in ["eval_cp", "eval_mate", "eval_cp_before", "eval_mate_before", "material_diff(board)"] {
        for literal in plies.literals(expr) {
            for op in ["=", "<>", "<", ">="] {
                plies.check(&format!("{expr} {op} {literal}"));
            }
        }
    }
}

#[test]
fn each_filter_gives_the_scan_the_condition_that_it_implies() {
    const AFTER_E4: &str = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -";
    let (_sandbox, plies) = Plies::of(GAMES);
    let unnarrowed = plies.scan("SELECT san FROM plies");
    let narrows_to = |filter: &str, query: &str| {
        let scan = plies.scan(&format!("SELECT san FROM plies WHERE {filter}"));
        assert_ne!(scan, unnarrowed, "{filter}");
        assert_eq!(scan, plies.scan(&format!("SELECT san FROM search_plies('{query}')")), "{filter}");
    };
    for (filter, query) in [
        ("san = 'Bb5+'", r#"played(any, "Bb5+")"#),
        (
            "san IN ('e4', 'O-O', 'b8=Q#', 'exd6')",
            r#"played(any, e4) or played(any, "O-O") or played(any, "b8=Q#") or played(any, exd6)"#,
        ),
        ("uci = 'e1g1'", "move_made(any, e1, g1) or move_made(king, e1, any) and castled"),
        ("mover = 'black'", "to_move(white)"),
        ("piece = 'knight'", "move_made(knight)"),
        ("from_square = 'e2'", "move_made(any, e2)"),
        ("to_square = 'e4'", "move_made(any, any, e4)"),
        ("captured = 'pawn'", "capture_made(pawn)"),
        ("captured IS NOT NULL", "capture_made"),
        ("captured_origin = 'b8'", "capture_made"),
        ("mover_name = 'a'", "white_name(a) and to_move(black) or black_name(a) and to_move(white)"),
        ("material_signature(board) = 'KQvK'", "material(KQvK)"),
        ("material_diff(board) <= -3", "material_balance(<=, -3)"),
        ("pawn_fen(board) = '8/1P6/8/8/8/8/8/8'", r#"pawn_structure("8/1P6/8/8/8/8/8/8")"#),
        ("piece_at(board, 'b8') = 'N'", r#"on("N", b8)"#),
        ("eval_cp > 30", "eval(>, 30)"),
        ("san LIKE '%x%+'", "capture_made and in_check"),
        ("san LIKE '%#'", "checkmate"),
        ("san LIKE '%=%'", "promotion_made"),
        ("san LIKE 'O%'", "castled"),
        ("san LIKE 'K%'", "move_made(king)"),
        ("san LIKE 'N%'", "move_made(knight) or promotion_made(knight)"),
        ("piece = 'king' OR captured = 'rook'", "move_made(king) or capture_made(rook)"),
    ] {
        narrows_to(filter, query);
    }
    for filter in [
        format!("epd(board) = '{AFTER_E4}'"),
        format!("fen(board) = '{AFTER_E4} 0 1'"),
        format!("position_hash(board) = position_hash(board_from_fen('{AFTER_E4}'))"),
    ] {
        narrows_to(&filter, &format!("position(\"{AFTER_E4}\")"));
    }
    for literal in plies.literals("move") {
        assert!(plies.scan(&format!("SELECT san FROM plies WHERE move = {literal}")).contains("move_made("));
    }
    for (column, condition) in [
        ("eval_mate", "eval("),
        ("cp_loss", "eval("),
        ("eval_cp_before", "Prev(eval("),
        ("clock", "clock("),
        ("time_spent", "clock("),
    ] {
        let scan = plies.scan(&format!("SELECT san FROM plies WHERE abs({column}) + 1 > 2"));
        assert!(scan.contains(condition), "{column}: {scan}");
    }
}
