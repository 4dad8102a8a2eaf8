//! This module tests how queries and definitions are parsed, typed, printed and refused.

use super::definition::Scope;
use super::{Library, Query, ResultType};
use crate::error::QueryErrorKind;

fn error(text: &str) -> String {
    Query::parse(text).expect_err(text).to_string()
}

fn same(a: &str, b: &str, library: &Library) {
    let parse =
        |text| Query::parse_with(text, library).unwrap_or_else(|error| panic!("{error}")).to_game_expr();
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
        ("Longest(queens_off) > 2 * 3", "Streak(queens_off, 2 + 5)"),
        ("Min(popcount(pawns)) <= 3", "Ever(popcount(pawns) <= 3)"),
        ("any(those(a in pawns: any(a & light)))", "any(those(square in pawns: any(Square & light)))"),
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
fn plain_words_get_advice_that_fits_them() {
    let cases = [
        ("rating > 2600", "write white_elo > 2600"),
        ("gm and Elo >= 2600", "write white_elo > 2600"),
        ("date > 2020", "write year >= 2020"),
        ("Carlsen", "write player(\"Carlsen\")"),
        ("gm and Magnus Carlsen and fork", "write player(\"Magnus Carlsen\")"),
        ("Carlsen, Magnus", "write player(\"Carlsen, Magnus\")"),
        ("Ever(Müller)", "write player(\"Müller\")"),
        ("back rank mate", "did you mean back_rank_mate?"),
        ("gm and Ever(back-rank mate(white))", "did you mean back_rank_mate?"),
        ("Alekhine's gun", "did you mean alekhines_gun?"),
        ("back_rank", "did you mean back_rank_mate?"),
        ("Carlsbd", "did you mean carlsbad?"),
        ("1.e4 c5", "write position(\"1.e4 c5\")"),
        ("gm and Nxf7", "write played(\"Nxf7\")"),
        ("B90", "write eco(B90)"),
        ("1-0", "write result(\"1-0\")"),
    ];
    for (text, advice) in cases {
        assert!(error(text).contains(advice), "{text}: {}", error(text));
    }
    for text in ["carlsen", "tag(Event, World Cup)", "Foo(gm)", "gm and", "é é é", "or or"] {
        assert!(!error(text).lines().next().unwrap().contains("; "), "{text}: {}", error(text));
    }
}

#[test]
fn a_title_names_the_players_and_themes_that_are_asked_for() {
    let title = |text| Query::parse(text).unwrap().title();
    let both =
        title("Ever(queen_sacrifice(white)) and x_ray and player('=Tal, M') and not pin and Never(fork)");
    assert_eq!(both.as_deref(), Some("Tal, M: Queen sacrifice, X-ray"));
    assert_eq!(title("gm and queens_off"), None);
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
        ("year_eq(1990-1999)", "whole number"),
        ("Held(queens_off, popcount(pawns))", "not a plain number"),
        ("any(those(pawns))", "expected `in`"),
        ("any(those(x in pawns))", "expected ':'"),
        ("any(those(e4 in pawns: gm))", "e4 is a square"),
        ("any(those(x in pawns: gm)) and any(x)", "unknown name \"x\""),
        ("SomePiece(x in gm: any(x))", "not a set of squares"),
        ("Max(queens_off) > 1", "Count(P)"),
        ("Prev(pawns)", "any(SET)"),
        ("Repeat(gm, 3, 2)", "the least is 3"),
        ("exact_position('8/8/8/8/8/8/8/K6k w')", "castling rights"),
        ("exact_position('8/8/8/8/8/8/8/K7 w - -')", "a king is missing"),
        ("rights('KQ')", "two fields"),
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
        nested("SomePiece(x in pawns: any(x) and ", ")", 4),
        nested("SomePiece(x in pawns: ", ")", 25),
        nested("Repeat(", ", 0, 9)", 4),
        format!("Anywhere({})", "on(N, d4) and ".repeat(500) + "gm"),
        "Count(gm) * ".repeat(4) + "1 > 0",
        "popcount(nowhere) * 0 * ".repeat(9000) + "1 > 0",
        "Next(gm, 33)".to_owned(),
    ] {
        assert!(error(&text).contains("limit"), "{}", error(&text));
    }
    assert!(Query::parse(&nested("Prev(", ")", 55)).is_ok());

    let chain: String = (1..70).map(|n| format!("define f{n}x = f{}x\n", n - 1)).collect();
    let refused = Library::default().define(&format!("define f0x = gm\n{chain}"), "chain").unwrap_err();
    assert_eq!(refused.kind(), QueryErrorKind::Limit);
}

fn library(text: &str) -> Library {
    let mut library = Library::default();
    library.define(text, "file").unwrap_or_else(|error| panic!("{error}"));
    library
}

#[test]
fn a_definition_is_expanded_only_when_it_is_used() {
    let doubling: String = (1..50).map(|n| format!("define f{n}x = f{0}x or f{0}x\n", n - 1)).collect();
    let library = library(&format!("define f0x = in_check\n{doubling}"));
    assert!(Query::parse_with("f3x", &library).is_ok());
    assert_eq!(Query::parse_with("f49x", &library).unwrap_err().kind(), QueryErrorKind::Limit);
}

#[test]
fn a_definition_takes_the_place_of_a_built_in_from_there_on() {
    let library = library(
        "define before = queens_off
        define QueensOff = queens_off and gm
        define after = queens_off
        define attacks(set) = nowhere",
    );
    assert_eq!(library.warnings()[0], "file:2: QueensOff takes the place of the built-in queens_off");
    let pairs =
        [("queens_off", "none(queens) and gm"), ("after", "none(queens) and gm"), ("before", "none(queens)")];
    for (name, meaning) in pairs {
        same(name, meaning, &library);
    }
    let parsed =
        |library: &Library| Query::parse_with("played(white, 'Qh5+')", library).unwrap().into_ply_expr();
    assert_eq!(parsed(&library), parsed(&Library::default()));
}

#[test]
fn a_variable_is_not_captured_by_one_of_a_definition() {
    let library = library("define near(S: set) = any(those(x in pawns: any(king_attacks(x) & S)))");
    same(
        "any(those(x in kings: near(x)))",
        "any(those(y in kings: any(those(z in pawns: any(king_attacks(z) & y)))))",
        &library,
    );
    let unused = Query::parse("any(those(x in kings: any(those(y in pawns: any(x & light)))))").unwrap();
    assert_eq!(
        unused.into_ply_expr().to_string(),
        "any(those(x2 in kings: any(those(x1 in pawns: any(x2 & light)))))"
    );
}

#[test]
fn the_files_of_themes_are_libraries_that_mean_what_is_built_in() {
    let read =
        |name| std::fs::read_to_string(format!("{}/themes/{name}.ply", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let copied = library(
        &["words", "exact", "motifs", "mates", "ideas", "structures", "endings"].map(read).join("\n"),
    );
    assert_eq!(copied.warnings(), [""; 0]);
    let themes = || copied.definitions().filter(|definition| definition.is_theme);
    assert_eq!(themes().count(), copied.definitions().filter(|definition| !definition.is_builtin).count());
    for call in themes().filter_map(|theme| Some(theme.theme_example?.call)) {
        let printed = |library| Query::parse_with(call, library).unwrap().into_ply_expr().to_string();
        assert_eq!(printed(&copied), printed(&Library::default()));
    }
}

#[test]
fn a_parameter_does_not_swallow_a_letter() {
    let library = library(
        "define has(letters: text) = on(letters, d5)
        define knight(n: number) = has(N) and has(n) and move_made(N) and material_balance(N)
        define queen(q: text) = on(Q, d5) and on(q, e5)
        define wing(A: condition, b: number) = A and passed_pawn(white, a) and result(B)",
    );
    same("knight(3)", "on(N, d5) and on(n, d5) and move_made(N) and material_balance(3)", &library);
    same("queen(r)", "on(Q, d5) and on(r, e5)", &library);
    same("wing(gm, 1)", "gm and passed_pawn(white, a) and result(B)", &library);
}

#[test]
fn a_definition_has_the_type_of_what_it_asks() {
    let cases = [
        ("f(side, s: text) = clock(side, <, s)", ResultType::Trace),
        ("f(letters: text) = popcount(pieces(letters)) > 1", ResultType::Position),
        ("f(name: text) = white_name(name)", ResultType::Game),
        ("f(n: number) = n * 2 > 1", ResultType::Game),
        ("f = gm and in_check", ResultType::Trace),
        ("f = FlipColor(gm)", ResultType::Game),
        ("f = FlipColor(in_check)", ResultType::Position),
        ("f(P: condition) = not P", ResultType::Position),
        ("f(P: condition) = Never(P)", ResultType::Game),
        ("f(P: condition) = Count(P)", ResultType::Number),
        ("f = pawns - center", ResultType::Set),
        ("f = any(moved_to & legal_from)", ResultType::Position),
        ("f = any(those(x in pawns: any(king_attacks(x) & kings)))", ResultType::Position),
        ("f = any(king_attacks(Prev(pawns)))", ResultType::Trace),
        ("f = popcount(piece(e2)) > 0", ResultType::Trace),
        ("f = SomePiece(x in pawns: Ever(any(x & '8')))", ResultType::Game),
        ("f = Max(value(occupied)) > Count(in_check)", ResultType::Game),
    ];
    for (text, result_type) in cases {
        assert_eq!(
            library(&format!("define {text}")).find("f").unwrap().result_type(),
            result_type,
            "{text}"
        );
    }
}

#[test]
fn every_built_in_is_sound_and_every_position_predicate_is_measured() {
    for definition in Library::default().definitions() {
        assert!(!definition.meaning.is_empty(), "{definition:?}");
        assert_eq!(definition.measured().is_some(), definition.is_measured(), "{definition:?}");
    }
}

#[test]
fn expressions_print_as_queries() {
    let cases = [
        ("passed_pawn(white)", "any(pawns(white) - front_span(black, pawns(black)))"),
        (
            "Always(queens_off or gm)",
            "not Ever(not (none(queens) or white_elo_ge(2500) and black_elo_ge(2500)))",
        ),
        ("in_check(black)", "to_move(black) and any(kings(black) & attacks(army(white)))"),
        ("any(attacks_through(a1, pawns) & h8)", r#"any(attacks_through("a1", pawns) & "h8")"#),
        ("any(attacks(knights) & h8)", r#"any(knight_attacks(knights) & "h8")"#),
        ("AtEnd(material_count('R>r'))", "AtEnd(popcount(rooks(white)) - popcount(rooks(black)) > 0)"),
        ("FlipFiles(played(black, 'exd5'))", r#"played(black, "exd5") or played(black, "dxe5")"#),
        ("on(Nb, 'd 7 a1') and white_name('A\"')", r#"any(pieces("Nb") & "d 7 a1") and white_name("a""")"#),
        (
            "Sequence(castled(white), Line(ply(=, 9), clock(black, <, 0.5)))",
            "Sequence(castled(white, any), Line(ply(==, 9), clock(black, <, 0.5)))",
        ),
        (
            "year_eq(2020) or date_in(2020-1-2, 2021-03-04)",
            "year_eq(2020) or date_in(2020.01.02, 2021.03.04)",
        ),
    ];
    for (text, printed) in cases {
        assert_eq!(Query::parse(text).unwrap().into_ply_expr().to_string(), printed);
        same(text, printed, &Library::default());
    }
}

#[test]
fn an_error_has_a_kind_and_a_span() {
    let cases = [
        ("gm and (", QueryErrorKind::Syntax, 8..8),
        ("gm and mastre", QueryErrorKind::Name, 7..13),
        ("not pawns", QueryErrorKind::Type, 4..9),
        ("Ever('on(X, d4)')", QueryErrorKind::Value, 5..16),
    ];
    for (text, kind, span) in cases {
        let error = Query::parse(text).unwrap_err();
        assert_eq!((error.kind(), error.span()), (kind, Some(span)), "{text}");
    }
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
        ("define f(side) = played(side, 'Nf9')", "file:2: \"Nf9\" is not a move"),
        ("define f(squares) = on(X, squares)", "file:2: \"X\" is not a list of the letters"),
        ("define f(P: condition) = Held(P, 0)", "file:2: \"0\" is not allowed here"),
        ("define f(side) = popcount(side)", "file:2: side is a parameter of the kind side"),
        ("define f(phase) = in_check(phase)", "file:2: phase is a parameter of the kind phase"),
        ("define f(set) = Ever(set)", "file:2: this is a set of squares, not a condition"),
        ("define n(side) = popcount(pawns(side)) define f = n > 1", "file:2: n needs a side"),
        ("define f(side = green) = gm", "file:2: \"green\" is not a side"),
        ("define fine = master", "file:2: fine is already defined"),
        ("define again = again", "file:2: unknown name \"again\""),
        ("define f(x) = gm", "file:2: write `x: KIND`"),
        ("define f(E: expression) = gm", "file:2: only built-ins take"),
        ("define e4 = gm", "file:2: e4 is a square"),
    ];
    for (text, start) in cases {
        let mut library = Library::default();
        let error = library.define(&format!("define fine = gm\n{text}"), "file").unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
        assert!(library.find("fine").is_none());
    }
}
