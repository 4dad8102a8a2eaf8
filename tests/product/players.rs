//! Names, reports and the explorer.

use crate::support::{CLUB, Sandbox};

fn ids(sandbox: &Sandbox, query: &str) -> String {
    sandbox.listed(&["search", "c", query, "--columns", "game_id"]).replace('\n', " ")
}

#[test]
fn the_language_takes_what_people_type() {
    let sandbox = Sandbox::with_corpus(CLUB);
    for (query, games) in [
        ("player(\"Premiere Alpha\")", "0 1 2"),
        ("player(\"A\u{308}LPHA, p.\", white)", "0 2"),
        ("player(Alpha)", "0 1 2 3"),
        ("opening_name(\"indian defence\")", "1"),
        ("white_elo > 2000", "2"),
        ("not white_elo > 2000", "0 1 3"),
        ("white_elo - black_elo >= 200", "0"),
        ("year >= 2020", "1 2"),
        ("year_in(2020-)", "1 2"),
        ("year_in(-2019)", "0"),
        ("ply_count = 7", "3"),
        ("eco(B90)", "0"),
        ("eco(B, D80-D99)", "0 1 2"),
        ("played(\"cxd4\")", "0"),
        ("position(\"1.e4 c5 2.Nf3\")", "0 2"),
    ] {
        assert_eq!(ids(&sandbox, query), games, "{query}");
    }
    sandbox.fails(&["search", "c", "position(\"1.e4 e4\")"], "nor moves from the start");
    sandbox.fails(&["search", "c", "player(\"?\")"], "is not a name");
}

#[test]
fn an_empty_search_says_why() {
    let sandbox = Sandbox::with_corpus(CLUB);
    for (query, reason) in [
        ("played_by(\"Other Alpha\")", "finds \"Alpha, Other\"\n"),
        ("player(Betta)", "Beta, Second"),
        ("year > 2000 and eval(>, 100)", "eval(>, 100) lets no game through: no game here has evaluations"),
        ("tc_category(blitz)", "no game here has a time control"),
        ("opening(Indian)", "opening_name(\"indian\")"),
        ("eco(B90) and checkmate", "checkmate lets through none of the games that pass eco(B90) (1)"),
    ] {
        let (count, said) = sandbox.both(&["search", "c", query, "--count"]);
        assert!(count == "0\n" && said.contains(reason), "{query}: {said}");
    }
}

#[test]
fn players_are_listed_by_their_spellings() {
    let sandbox = Sandbox::with_corpus(CLUB);
    assert_eq!(
        sandbox.listed(&["players", "c", "beta"]),
        "\"Beta, Second\",3,16.7,2019,2021,1850,1850,,\"Beta, Second\""
    );
    assert_eq!(sandbox.listed(&["players", "c", "Premiere", "Alpha"]).lines().count(), 3);
    assert_eq!(sandbox.listed(&["players", "c"]).lines().count(), 6);
}

#[test]
fn a_report_is_from_its_players_side_and_keeps_markup_as_text() {
    let sandbox = Sandbox::with_corpus(CLUB);
    let summary = sandbox.ok(&["report", "c", "--player", "Premiere Alpha", "-o", "r.html"]);
    assert_eq!(sandbox.ok(&["report", "c", "--player", "Premiere Alpha"]), summary);
    for line in
        ["3 spellings", "As White: +1 =0 -1 of 2, 50.0%", "As Black: +0 =1 -0 of 1, 50.0%, performance 1850"]
    {
        assert!(summary.contains(line), "{summary}");
    }
    sandbox.ok(&["report", "c", "--player", "script alert", "-o", "markup.html"]);
    let of_opening = sandbox.ok(&["report", "c", "--moves", "1.e4 c5 2.Nf3", "-o", "opening.html"]);
    assert_eq!(sandbox.ok(&["report", "c", "--moves", "1.e4 c5 2.Nf3"]), of_opening);
    sandbox.ok(&["search", "c", "year = 2020", "-o", "sheet.html"]);
    for file in ["r.html", "markup.html", "opening.html", "sheet.html"] {
        let page = sandbox.read(file);
        assert!(page.contains("&lt;script&gt;"), "{file}");
        for markup in ["<script", "<i>Test", "<b>Sicilian", "href=\"javascript"] {
            assert!(!page.contains(markup), "{file} has {markup}");
        }
    }
    sandbox.fails(&["report", "c", "--player", "Betta"], "Beta, Second");
    sandbox.fails(&["report", "c", "--player", "Beta", "--where", "year < 1900"], "year < 1900 lets no game");
    sandbox.fails(&["report", "c", "--player", "Beta", "-o", "r.pdf"], ".html");
}

#[test]
fn the_explorer_follows_lines_and_lists_the_top_games() {
    let sandbox = Sandbox::with_corpus(CLUB);
    assert_eq!(
        sandbox.listed(&["explore", "c", "1.e4 c5 2.Nf3"]),
        "d6,d7d6,1,1,0,0,100.0,1900,1800,1200,2019-05-06,0\ng6,g7g6,1,0,0,1,0.0,2050,,2850,2020-07,2"
    );
    let lines = sandbox.listed(&["explore", "c", "1.d4", "--depth", "2", "--names"]);
    let lines: Vec<&str> = lines.lines().collect();
    assert!(lines.len() == 2 && lines[1].starts_with("1... Nf6 2. c4,2,c4,"), "{lines:?}");
    assert!(lines[1].ends_with("Indian Defense: Normal Variation,"), "{lines:?}");
    assert!(sandbox.listed(&["explore", "c", "--top", "1"]).starts_with("1,"));
}

#[cfg(feature = "sql")]
#[test]
fn sql_has_novelties_timestamps_matched_plies_and_users_tables() {
    let sandbox = Sandbox::with_corpus(CLUB);
    assert_eq!(
        sandbox.rows("c", "SELECT game_id, ply, san FROM novelties() ORDER BY 1"),
        "0,1,e4\n1,1,d4\n2,4,g6\n3,2,e5"
    );
    assert_eq!(
        sandbox.rows("c", "SELECT timestamp, game_id FROM games LIMIT 2"),
        "2019-05-06T07:08:09,0\n,1"
    );
    assert_eq!(
        sandbox.rows("c", "SELECT game_id, ply FROM search('played(\"c5\")', 'ply') ORDER BY 1"),
        "0,2\n2,2"
    );

    sandbox.write("my teams.csv", "\u{feff}Name;Team\r\nBeta, Second;Rooks\r\n\r\n");
    let join = "SELECT team, count(*) AS n FROM games JOIN teams ON black = name GROUP BY team";
    assert_eq!(sandbox.listed(&["sql", "c", "--table", "teams=my teams.csv", join]), "Rooks,2");
    sandbox.ok(&["sql", "c", "--table", "t=my teams.csv", "SELECT * FROM t", "-o", "teams.parquet"]);
    assert_eq!(sandbox.listed(&["sql", "c", "--table", "teams.parquet", join]), "Rooks,2");
    sandbox.fails(&["sql", "c", "--table", "games=teams.parquet", "SELECT 1"], "games");
    sandbox.write("fees.csv", "name;fee\nAlpha;12,5\n");
    sandbox.fails(&["sql", "c", "--table", "fees.csv", "SELECT 1"], "can be read in two ways");
    sandbox.fails(&["sql", "c", "--table", "absent.csv", "SELECT 1"], "absent.csv");
}
