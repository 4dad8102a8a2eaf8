//! These tests check the figures of a preparation, and that it finds a planted weakness but none in noise.

use arrow::array::AsArray;
use plyscan_engine::testing::rng;
use rand::prelude::*;

use super::*;
use crate::output::for_each_row;
use crate::testing::compile_text;

fn game(moves: &str, result: &str, year: u32, tags: &str) -> String {
    format!("[Black \"Rival\"]\n[Date \"{year}.01.01\"]\n{tags}\n\n{moves} {result}\n\n")
}

fn ratings(white: u32) -> String {
    format!("[WhiteElo \"{white}\"]\n[BlackElo \"2035\"]")
}

fn prepared(games: &str, repertoire: Option<&str>) -> Preparation {
    let (_folder, corpus) = compile_text(games, &Default::default());
    let options =
        PrepareOptions { against: "Rival".into(), side: "white".into(), ..PrepareOptions::default() };
    let repertoire = repertoire.map(|text| Repertoire::from_bytes(text.as_bytes(), "white").unwrap());
    corpus.prepare(&options, repertoire.as_ref()).unwrap()
}

fn weaknesses(preparation: &Preparation) -> Vec<&str> {
    let texts = |name: &str| preparation.rows[name].as_string::<i32>().iter().flatten();
    texts("line")
        .zip(texts("evidence"))
        .filter(|(_, evidence)| *evidence == "weakness")
        .map(|(line, _)| line)
        .collect()
}

#[test]
fn the_figures_follow_the_stated_rule() {
    let blitz = ratings(2000) + "\n[TimeControl \"180+2\"]";
    let games = [
        // The second order of moves transposes, and its game is four years older.
        game("1. e4 c5 2. Nf3 d6", "1-0", 2024, &blitz).repeat(3),
        game("1. Nf3 c5 2. e4 d6", "1/2-1/2", 2020, &ratings(2000)),
        game("1. e4 e5", "0-1", 2024, &ratings(2000)).repeat(3),
        game("1. d4 d5", "*", 2024, &ratings(2000)).repeat(5),
    ];
    let mut rows = Vec::new();
    let columns = prepared(&games.concat(), None).rows.project(&[0, 2, 3, 4, 5, 6, 7]).unwrap();
    for_each_row(&columns, |cells| {
        let _: () = rows.push(cells.join(","));
        Ok(())
    })
    .unwrap();
    // The likelihood is 3 / 6.5, and the shortfall 1.5 / (3 + 20). The longer lines have mostly the same games.
    assert_eq!(rows, ["1. e4 c5,3,46.2,0.0,50.0,6.5,100.0"]);
    let with_book = prepared(&games.concat(), Some("1. d4 d5 *"));
    assert!(with_book.rows.num_rows() == 0 && with_book.report.summary().contains("No line has the 3 games"));
}

/// Each game is the moves of one of 48 lines, the rating of White, and the result. The rival meets weaker players in some
/// lines, scores as the ratings predict, and loses most games with 1.e4 c5.
fn games_with_a_weakness(random: &mut StdRng) -> Vec<(String, u32, &'static str)> {
    let one = |_| {
        let (first, reply) =
            (*["e4", "d4", "c4"].choose(random).unwrap(), *["c5", "e6", "d6", "g6"].choose(random).unwrap());
        let moves = format!("1. {first} {reply} 2. {}", ["Nf3", "Nc3", "g3", "b3"].choose(random).unwrap());
        let white = if first == "c4" { 1700 } else { random.random_range(1900..2100) };
        let expected = 1.0 / (1.0 + 10_f64.powf((f64::from(white) - 2000.0) / 400.0));
        let wins = random.random_bool(if (first, reply) == ("e4", "c5") { 0.1 } else { expected });
        (moves, white, if wins { "0-1" } else { "1-0" })
    };
    (0..600).map(one).collect()
}

#[test]
fn a_planted_weakness_is_found_and_shuffled_results_give_none() {
    let mut random = rng(3);
    let games = games_with_a_weakness(&mut random);
    let with_results = |results: &[&str]| {
        let texts = (0..).zip(&games).zip(results);
        let texts = texts.map(|((number, (moves, white, _)), result)| {
            game(moves, result, 2020 + number % 5, &ratings(*white))
        });
        prepared(&texts.collect::<String>(), None)
    };
    let mut results: Vec<&str> = games.iter().map(|game| game.2).collect();
    assert_eq!(weaknesses(&with_results(&results)), ["1. e4 c5"]);
    let has_false_finding = |_: &u32| {
        results.shuffle(&mut random);
        !weaknesses(&with_results(&results)).is_empty()
    };
    // One shuffle in twenty may have a false finding. Without the test of the worst line, nearly each would.
    let false_findings = (0..40).filter(has_false_finding).count();
    assert!(false_findings <= 4, "{false_findings}");
}
