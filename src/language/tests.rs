use super::{Library, Query};

fn error(text: &str) -> String {
    Query::parse(text).expect_err(text).to_string()
}

fn same(a: &str, b: &str, library: &Library) {
    let parse = |text| Query::parse_with(text, library).unwrap_or_else(|error| panic!("{error}")).of_games();
    assert_eq!(parse(a), parse(b), "{a} and {b}");
}

#[test]
fn spellings_of_one_query_are_one_tree() {
    let pairs = [
        ("in_phase(QueensOff(), 'ENDGAME')", "InPhase(queens_off, endgame)"),
        ("!gm && master || eco_in('b20-b99') # why not", "((NOT gm) AND master) OR eco_in(B20-B99)"),
        ("passed_pawn", "passed_pawn(white, any) or passed_pawn(black)"),
        ("result(1/2-1/2) and material_balance(-2)", "result(D) and material_balance('==', '-2')"),
        ("gm and queens_off", "gm and Ever('queens_off')"),
        ("on(N, c3-f6)", "any(knights(white) & c3-f6)"),
        ("2 * popcount(pawns) - 1 >= 3 + 4", "popcount(pawns) * 2 >= 8"),
        ("white_name('O''Kelly')", "white_name(\"o'kelly\")"),
    ];
    pairs.into_iter().for_each(|(a, b)| same(a, b, &Library::default()));
}

#[test]
fn an_error_points_at_its_place_and_suggests_a_name() {
    assert_eq!(
        error("gm and\n  Ever(pased_pawn(white))"),
        "unknown name \"pased_pawn\"; did you mean passed_pawn?\n    Ever(pased_pawn(white))\n         ^^^^^^^^^^"
    );
}

#[test]
fn malformed_queries_name_their_cause() {
    let cases = [
        ("", "the text ends here"),
        ("Ever(queens_off", "expected ',' or ')'"),
        ("gm master", "expected `and`, `or` or the end"),
        ("passed_pawn(whte)", "did you mean white?"),
        ("passed_pawn(white, i)", "not a file"),
        ("passed_pawn(white, a, b)", "too many arguments"),
        ("Streak(queens_off)", "lacks its n"),
        ("Held(queens_off, 0)", "the least is 1"),
        ("Count(queens_off)", "compare it"),
        ("subfen('8/8/9')", "not a FEN"),
        ("position('8/8/8/8/8/8/8/8 x')", "w or b"),
        ("on('N', 'e9')", "not a square"),
        ("on('X', e4)", "PNBRQK"),
        ("played(white, 'Nf9')", "not a move in SAN"),
        ("material_count('R=')", "not a comparison"),
        ("material('KRK')", "with a v"),
        ("eco_in(B99-B20)", "ends before it starts"),
        ("tc_category(blizt)", "did you mean blitz?"),
        ("date_in('2021-02-30', '2022-01-01')", "not a date"),
        ("white_name('open", "never closed"),
        ("pawns(white)", "any(SET)"),
        ("queens_off & gm", "joined with `and`"),
        ("min_ply(99999999999999999999)", "whole number"),
    ];
    for (text, cause) in cases {
        assert!(error(text).contains(cause), "{text}: {}", error(text));
    }
}

#[test]
fn a_query_past_a_limit_is_refused() {
    let nested = |open: &str, close: &str, times| format!("{}gm{}", open.repeat(times), close.repeat(times));
    for text in [
        nested("(", ")", 100_000),
        nested("not ", "", 50_000),
        nested("FlipColor(", ")", 40),
        "gm or ".repeat(50_000) + "gm",
    ] {
        assert!(error(&text).contains("limit"), "{}", error(&text));
    }
    assert!(Query::parse(&nested("Prev(", ")", 55)).is_ok());

    let doubling: String = (1..60).map(|n| format!("define f{n}x = f{0}x or f{0}x\n", n - 1)).collect();
    let refused =
        Library::default().define(&format!("define f0x = in_check\n{doubling}"), "bomb").unwrap_err();
    assert!(refused.to_string().contains("limit"));
}

#[test]
fn only_a_query_of_negated_position_terms_gets_a_warning() {
    let warned = |text| Query::parse(text).unwrap().warning().is_some();
    assert!(["not castled(black)", "gm and not queens_off and !in_check"].into_iter().all(warned));
    assert!(
        !["queens_off", "not gm", "Never(castled)", "in_check and not queens_off", "Ever(not in_check)"]
            .into_iter()
            .any(warned)
    );
}

#[test]
fn definitions_take_every_kind_of_argument() {
    let text = "
        # Its pawns on some squares.
        define pawns_in(side, area: squares = '4 5') = pawns(side) & area
        define majority(side, op, by: number = 0) = popcount(pawns_in(side)) - popcount(pawns_in(enemy(side))) op by;
        define lasting(P: condition, phase, move: text) = InPhase(Held(P, 4), phase) and Ever(played(white, move))";
    let mut library = Library::default();
    library.define(text, "test").unwrap();
    same("majority(white, >)", "popcount(pawns(white) & '4 5') > popcount(pawns(black) & '4 5')", &library);
    same(
        "lasting(in_check, opening, e4)",
        "InPhase(Held(in_check, 4), opening) and Ever(played(white, 'e4'))",
        &library,
    );
    assert_eq!(library.find("PawnsIn").unwrap().meaning, "Its pawns on some squares.");
    let error = Query::parse_with("lasting(gm, opening, e9)", &library).unwrap_err();
    assert!(error.to_string().starts_with("in lasting: \"e9\" is not a move"));
}

#[test]
fn bad_definitions_are_refused_whole_when_they_are_loaded() {
    let cases = [
        ("define QueensOff = gm", "file:2: QueensOff would shadow the built-in queens_off"),
        ("define fine = master", "file:2: fine is already defined"),
        ("define again = again", "file:2: unknown name \"again\""),
        ("define f(x) = gm", "file:2: write `x: KIND`"),
        ("define e4 = gm", "file:2: e4 is a square"),
    ];
    for (text, start) in cases {
        let mut library = Library::default();
        let error = library.define(&format!("define fine = gm\n{text}"), "file").unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
        assert!(library.find("fine").is_none());
    }
}
