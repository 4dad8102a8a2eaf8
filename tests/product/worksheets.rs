//! A worksheet's diagram starts before the idea, with the side that plays it to move.

use std::fs;

use crate::support::{Sandbox, in_repository};

const GREEK_GIFT: &str = "[Result \"1-0\"]\n\n1. e4 e6 2. d4 d5 3. Nc3 Nf6 4. e5 Nfd7 5. Nf3 Bb4 6. Bd3 O-O 7. Bxh7+ Kxh7 \
    8. Ng5+ Kg8 9. Qh5 Re8 10. Qxf7+ Kh8 11. Qh5+ Kg8 12. Qh7+ Kf8 13. Qh8+ Ke7 14. Qxg7# 1-0\n";
const LUCENA: &str = "[FEN \"1K6/1P1k4/8/8/8/8/7r/2R5 b - - 0 1\"]\n\n1... Ra2 2. Rd1+ Ke7 3. Rd4 Ra1 4. Kc7 Rc1+ \
    5. Kb6 Rb1+ 6. Kc6 Rc1+ 7. Kb5 Rb1+ 8. Rb4 Rxb4+ 9. Kxb4 Kd7 10. b8=Q 1-0\n";

/// The first move of the answer to each theme's example. It is `-` where the example ends at the diagram.
const KEY_MOVES: &str = "
    discovered_check 5. Nc6+; double_attack 22. Qd7; rook_lift 19. Rf3; knight_tour 7. Nbd2; round_trip 2... Nc6;
    check_run 26. Rxg7+; piece_run 1... Nf6; windmill 26. Rxg7+; only_move 6... Ke7; zwischenzug 7... Bb4+;
    triangulation 1. Ke5; double_check 10. Bg5+; underpromotion 7... fxg1=N+; fork 5. Nxf7; pin 5. Bb5; skewer 2. Rh7+;
    discovered_attack 7. Bxf7+; x_ray 1. Qxd8+; trapped_piece 11... c4; attraction 9. Qd8+; deflection 7. Bxf7+;
    interference 1. Nd5+; intermezzo 7... Bb4+; capturing_defender 1. Bxf6; clearance 1. Nf6+; smothered_mate 6. Nd6#;
    back_rank_mate 2. Rxd8#; anastasia_mate 1. Rh3#; hook_mate 1. Re8#; arabian_mate 1. Rh7#; boden_mate 15... Ba3#;
    double_bishop_mate 1. Bc3#; dovetail_mate 1. Qh2#; sacrifice 6. Nxf7; exchange_sacrifice 14... Rxc3;
    queen_sacrifice 9. Qd8+; greek_gift 7. Bxh7+; double_bishop_sacrifice 15. Bxh7+; minority_attack 14. b5;
    pawn_storm 12. h5; king_walk 34. Kg5; alekhines_gun 26. Qc1; battery 6. Qc2; perpetual_check 16... Bb7+;
    bad_bishop 3... c5; knight_fork 5. Nxc7+; hedgehog 9... a6; maroczy 5. c4; scheveningen 5... e6; boleslavsky 6... e5;
    benoni 5... d6; kings_indian 8... Ne7; french_chain 3... c5; carlsbad 6. e3; isolated_queens_pawn 8. Bd3;
    hanging_pawns 13... bxc5; caro_slav 6... e6; stonewall 6... c6; connected_passed_pawns 11... b4;
    protected_passed_pawn 2. Ke3; pawn_ending -; knight_ending -; same_bishop_ending -; opposite_bishop_ending -;
    bishop_ending -; bishop_against_knight 1. Be4; rook_ending -; double_rook_ending -; rook_and_minor_ending -;
    queen_ending -; lucena 1. Rd1+; philidor 1... Rg6;";

/// Gives the side to move and the answer of each diagram.
fn worksheet(sandbox: &Sandbox, arguments: &[&str]) -> Vec<(String, String)> {
    let page = sandbox.ok(&[arguments, &["--format", "html"]].concat());
    let between = |start: &'static str, end: &'static str| {
        page.split(start).skip(1).map(move |rest| rest.split_once(end).unwrap().0.to_owned())
    };
    let sides =
        between("<figcaption>", " to move").map(|caption| caption.rsplit(' ').next().unwrap().to_lowercase());
    sides.zip(between("<li><b>", "</b>")).collect()
}

#[track_caller]
fn assert_starts(sandbox: &Sandbox, arguments: &[&str], side: &str, moves: &str) {
    let sheet = worksheet(sandbox, arguments);
    assert!(
        sheet.len() == 1 && sheet[0].0 == side && sheet[0].1.starts_with(moves),
        "{arguments:?}: {sheet:?}"
    );
}

#[test]
fn the_example_of_every_theme_starts_at_its_key_move() {
    let (sandbox, mut themes) = (Sandbox::new(), 0);
    for file in ["exact", "motifs", "mates", "ideas", "structures", "endings"] {
        let text = fs::read_to_string(in_repository(&format!("src/engine/themes/{file}.ply"))).unwrap();
        for example in text.split("# Example: ").skip(1) {
            let mut lines = example.split_once("\ndefine ").unwrap().0.lines();
            let call = lines.next().unwrap().split_once(" in ").unwrap().0;
            let as_pgn = |line: &str| match line.trim_start_matches(['#', ' ']) {
                fen if fen.contains('/') => format!("[FEN \"{fen}\"]\n"),
                moves => format!("{moves}\n"),
            };
            let name = call.split('(').next().unwrap();
            let pgn = format!("{name}.pgn");
            sandbox.write(&pgn, format!("[Event \"?\"]\n{}*\n", lines.map(as_pgn).collect::<String>()));

            let key =
                KEY_MOVES.split(';').find_map(|entry| entry.trim().strip_prefix(name)?.strip_prefix(' '));
            let key = key.unwrap_or_else(|| panic!("{name} has no key move"));
            let qualified =
                format!("Ever(ply(=, 0)) and {call} and min_ply(0) and not Later(en_passant_made)");
            for query in [call, &qualified] {
                if key == "-" {
                    assert_eq!(worksheet(&sandbox, &["search", &pgn, query])[0].1, "No move followed.");
                } else {
                    let side = if call.contains("(white") { "white" } else { "black" };
                    assert_starts(&sandbox, &["search", &pgn, query], side, key);
                }
            }
            themes += 1;
        }
    }
    assert_eq!(themes, KEY_MOVES.matches(';').count());
}

#[test]
fn a_theme_decides_the_diagram_whatever_else_the_query_asks() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", GREEK_GIFT);
    sandbox.write(
        "mine.ply",
        "define won_gift(side) = greek_gift(side) and Later(checkmate)
         define queen_joins(side) = Idea(move_made(queen) and any(moved_to & relative(side, h5)) and Prev(in_check(enemy(side)), 2), side, 4)",
    );
    for query in [
        "greek_gift",
        "greek_gift(white) and result(W) and to_move(black) and not queens_off",
        "greek_gift and Later(checkmate) and Prev(capture_made)",
        "Ever(castled(black)) and greek_gift",
        "Ever(checkmate) and Ever(greek_gift)",
        "result(B) or Ever(greek_gift)",
        "Later(greek_gift)",
        "to_move(white) and Ever(greek_gift)",
        "phase(opening) and Next(greek_gift, 3)",
        "checkmate and Once(greek_gift)",
        "smothered_mate or greek_gift or hedgehog",
        "Count(greek_gift) = 1",
        "Count(greek_gift) + Count(castled) = 2",
        "FlipColor(greek_gift(black))",
        "Sequence(castled(black), greek_gift, checkmate)",
        "Line(played('Bxh7+'), Gap(0, 3), played('Ng5+'))",
        "position('1.e4 e6') and Later(greek_gift)",
        "Ever(greek_gift) and position('1.e4')",
        "Ever(greek_gift) and french_chain",
        "Ever(greek_gift) and any(pawns(white) & e5) and to_move(black)",
        "not Never(greek_gift)",
        "won_gift",
        "FlipColor(queen_joins(black))",
    ] {
        let search = ["search", "a.pgn", query, "--library", "mine.ply"];
        assert_starts(&sandbox, &search, "white", "7. Bxh7+ Kxh7 8. Ng5+ Kg8 9. Qh5");
    }
    assert_starts(&sandbox, &["search", "a.pgn", "--sort", "Count(greek_gift)"], "white", "7. Bxh7+");
    assert_starts(&sandbox, &["search", "a.pgn", "greek_gift", "--before", "4"], "black", "6... O-O");
    assert!(
        worksheet(&sandbox, &["search", "a.pgn", "checkmate and Once(greek_gift)"])[0].1.ends_with("Qxg7#")
    );
    #[cfg(feature = "sql")]
    for table in ["games", "plies"] {
        assert_starts(&sandbox, &["export", "a.pgn", table, "--where", "greek_gift"], "white", "7. Bxh7+");
    }
}

#[test]
fn a_position_is_shown_as_it_was_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", LUCENA);
    for (query, side, moves) in [
        ("lucena(white)", "white", "2. Rd1+"),
        ("lucena(white) and to_move(black)", "black", "1... Ra2"),
        ("lucena(white) and to_move(white) and Later(promotion_made)", "white", "2. Rd1+"),
        ("Ever(promotion_made) and lucena(white) and to_move(white)", "white", "2. Rd1+"),
        ("lucena(white) and to_move(white) and Later(check_run(black, 2))", "white", "2. Rd1+"),
        ("rook_ending and Later(check_run(black, 2))", "black", "4... Rc1+"),
        ("lucena(white) and played(white, 'Rd4')", "white", "3. Rd4"),
        ("promotion_made", "white", "10. b8=Q"),
    ] {
        assert_starts(&sandbox, &["search", "a.pgn", query], side, moves);
    }
    let bridge = &worksheet(&sandbox, &["search", "a.pgn", "lucena"])[0].1;
    assert!(bridge.contains("8. Rb4"), "{bridge}");

    sandbox.write("b.pgn", "1. e4 a6 2. e5 d5 $2 3. exd6 *");
    assert_starts(&sandbox, &["search", "b.pgn", "en_passant_available"], "white", "3. exd6");
    assert_starts(&sandbox, &["search", "b.pgn", "nag('?')"], "black", "2... d5");
}

#[test]
fn an_answer_follows_the_checks_to_their_end() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.pgn",
        "[FEN \"r3rnk1/pb3pp1/3pp2p/1q4BQ/1P1P4/4N1R1/P4PPP/4R1K1 w - - 0 25\"]\n\n25. Bf6 Qxh5 26. Rxg7+ Kh8 27. Rxf7+ \
         Kg8 28. Rg7+ Kh8 29. Rxb7+ Kg8 30. Rg7+ Kh8 31. Rg5+ Kh7 32. Rxh5 Kg6 33. Rh3 Kxf6 *",
    );
    let sheet = worksheet(&sandbox, &["search", "a.pgn", "windmill", "--every-ply"]);
    assert!(
        sheet.len() == 1 && sheet[0].1.starts_with("26. Rxg7+") && sheet[0].1.ends_with("32. Rxh5"),
        "{sheet:?}"
    );
}

#[test]
fn a_puzzle_starts_after_the_opponents_move_and_has_its_whole_solution() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.csv",
        "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl,OpeningTags\n\
         AAAAA,3r2k1/p4ppp/8/8/8/8/1R6/1R2K3 b - - 0 30,a7a6 b2b8 d8b8 b1b8,600,80,90,100,mateIn2,,\n",
    );
    for query in ["tag(Themes, '*mateIn2*')", "back_rank_mate", "queens_off", "move_made(pawn)"] {
        assert_starts(&sandbox, &["search", "a.csv", query], "white", "31. Rb8 Rxb8 32. Rxb8#");
    }
    let epd = sandbox.ok(&["search", "a.csv", "min_ply(0)", "--format", "epd"]);
    assert!(epd.contains(" w - - hmvc 0; fmvn 31; sm Rb8;"), "{epd}");

    sandbox.write("a.epd", "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8#;\n");
    assert_starts(&sandbox, &["search", "a.epd", "min_ply(0)"], "white", "Ra8#");
}

#[test]
fn a_worksheet_has_a_title_a_task_and_answers_of_a_given_length() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", GREEK_GIFT);
    let page = sandbox.ok(&["search", "a.pgn", "greek_gift", "--format", "html"]);
    assert!(page.contains("<h1>Greek gift</h1>") && !page.contains("class=\"task\""), "{page}");
    let flags =
        ["--title", "Under 12 <A>", "--task", "Win & mate.", "--answer-plies", "3", "--format", "html"];
    let page = sandbox.ok(&[&["search", "a.pgn", "greek_gift"], &flags[..]].concat());
    for part in ["<h1>Under 12 &lt;A&gt;</h1>", ">Win &amp; mate.</p>", "<b>7. Bxh7+ Kxh7 8. Ng5+</b>"] {
        assert!(page.contains(part), "{part}: {page}");
    }
    sandbox.fails(&["search", "a.pgn", "greek_gift", "--title", "A"], "--title needs --format html");
}

#[test]
fn a_game_without_a_matching_ply_shows_how_its_winner_finished() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", GREEK_GIFT);
    assert_starts(
        &sandbox,
        &["search", "a.pgn", "result(W)"],
        "white",
        "12. Qh7+ Kf8 13. Qh8+ Ke7 14. Qxg7#",
    );
    assert_starts(&sandbox, &["search", "a.pgn", "result(W)", "--answer-plies", "1"], "white", "14. Qxg7#");
    sandbox.write("b.pgn", "[Result \"0-1\"]\n\n1. e4 e5 2. Nf3 d6 3. d4 Bg4 4. h3 Bxf3 5. Ba6 0-1\n");
    assert_starts(&sandbox, &["search", "b.pgn", "result(B)"], "black", "2... d6 3. d4");
}

#[test]
fn an_empty_worksheet_is_an_error_that_says_why() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pgn", GREEK_GIFT);
    sandbox
        .fails(&["search", "a.pgn", "lucena", "-o", "a.html"], "would be empty: lucena lets no game through");
    #[cfg(feature = "sql")]
    sandbox.fails(&["sql", "a.pgn", "SELECT game_id FROM games WHERE false", "-o", "a.html"], "has no rows");
    assert!(!sandbox.path("a.html").exists());
}
