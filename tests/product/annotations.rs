use crate::support::{ANNOTATED, Sandbox, without_heading};

fn exported(sandbox: &Sandbox, corpus: &str) -> String {
    sandbox.ok(&["search", corpus, "min_ply(0)", "--format", "pgn"])
}

#[test]
fn annotations_come_back_letter_for_letter() {
    let sandbox = Sandbox::with_corpus(ANNOTATED);
    let text = exported(&sandbox, "c");
    for part in [
        "{Before the first move.} 1. d4 Nf6 $1 2. c4!?",
        "{Two\nlines, \"quoted\" ½ ♞ <b>} {and a second} 2... e6",
        "(2... g6 {the (Indian) way} 3. Nc3 (3. g3 $14) 3... d5!)",
        "{[%clk 1:29:00] A ZUGZWANG is near [%csl Gd4]}",
        "(60. Qf8# {also})",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
    sandbox.write("again.pgn", &text);
    assert_eq!(exported(&sandbox, "again.pgn"), text);

    sandbox.ok(&["compile", ANNOTATED, "-o", "bare", "--no-annotations"]);
    assert!(exported(&sandbox, "bare").contains("1. d4 Nf6 2. c4 e6 3. Nf3 b6 { [%clk 1:29:00] } 4. g3"));
}

#[test]
fn comments_and_glyphs_are_found_at_their_plies() {
    let sandbox = Sandbox::with_corpus(ANNOTATED);
    for (query, expected) in [
        ("comment('*zugzwang*')", "0:6 2:0"),
        ("comment('two lines*')", "0:3"),
        ("comment('*Indian*') or comment('*clk*') or nag(14)", ""),
        ("nag('!!')", "0:5"),
        ("nag('$3') and to_move(white)", "0:8"),
        ("nag('±') and Prev(not nag('!?'))", "0:5"),
        ("FlipColor(nag('-/+'))", "0:5"),
    ] {
        let rows = without_heading(&sandbox.ok(&["search", "c", query, "--format", "csv"]));
        let place = |row: &str| format!("{}:{}", &row[..1], row.split(',').nth(9).unwrap());
        assert_eq!(rows.lines().map(place).collect::<Vec<_>>().join(" "), expected, "{query}");
    }
    sandbox.fails(&["search", "c", "nag('!!!')"], "a glyph such as");
}

#[cfg(feature = "sql")]
#[test]
fn annotations_are_a_table_that_gives_way_to_the_users_own() {
    let sandbox = Sandbox::with_corpus(ANNOTATED);
    assert_eq!(
        sandbox.rows(
            "c",
            "SELECT ply, kind, text, nag, moves FROM annotations WHERE game_id = 0 AND ply IN (4, 8)"
        ),
        "4,variation,2... g6 {the (Indian) way} 3. Nc3 (3. g3 $14) 3... d5!,,g6 Nc3 d5\n\
         4,variation,2... c5,,c5\n8,nag,!!,3,\n8,comment,The end.,,"
    );
    let brilliant = "SELECT san FROM annotations JOIN plies USING (game_id, ply) WHERE nag = 3 ORDER BY ply";
    assert_eq!(sandbox.rows("c", brilliant), "Nf3\nBb7");
    assert_eq!(sandbox.rows("c", "SELECT first_ply(score, 'nag(6)') FROM games WHERE game_id = 0"), "6");
    assert_eq!(
        sandbox.rows(
            "c",
            "DROP TABLE annotations; CREATE VIEW annotations AS SELECT 7 AS mine; SELECT * FROM annotations"
        ),
        "7"
    );
}
