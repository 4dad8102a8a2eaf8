use arrow::array::AsArray;
use arrow::datatypes::Int64Type;

use super::*;
use crate::chess::Game;
use crate::testing::{compile_games, narrow_games, rng, without_indexes};

#[test]
fn the_index_gives_what_replay_does() {
    let games = narrow_games(&mut rng(3), 400);
    let (_folder, corpus) = compile_games(&games);
    let (_other_folder, unindexed) = without_indexes(&corpus);
    corpus.verify().unwrap();
    let (segment, mut listed) = (corpus.segment(0).unwrap(), 0);
    for state in games.iter().step_by(20).flat_map(|game| game.score().plies()).map(|ply| ply.state) {
        listed += segment.position_index().with_board(&state.planes).unwrap().len();
        let all = ExploreOptions { fen: Some(state.fen()), ..ExploreOptions::default() };
        let filter = Query::parse("result(W) or Ever(in_check or capture_made)").ok();
        for options in [&all, &ExploreOptions { filter, ..all.clone() }] {
            assert_eq!(
                corpus.explore("", options).unwrap(),
                unindexed.explore("", options).unwrap(),
                "{options:?}"
            );
        }
        let goes_on = |game: &&Game| {
            game.score()
                .plies()
                .position(|ply| ply.state.repeats(&state))
                .is_some_and(|ply| ply < game.words.len())
        };
        let rows = corpus.explore("", &all).unwrap();
        let counted: i64 = rows["games"].as_primitive::<Int64Type>().values().iter().sum();
        assert_eq!(counted as usize, games.iter().filter(goes_on).count());
    }
    assert!(listed > 200, "{listed}");
}

#[test]
fn a_tree_has_each_frequent_line_below_its_parent() {
    let mut games = narrow_games(&mut rng(4), 300);
    games.retain(|game| game.start.is_none());
    let (_folder, corpus) = compile_games(&games);
    let growth = Growth { depth: 6, least_games: 4, least_share: 0.0, by_tags: false };
    let branches = tree(&corpus, &State::INITIAL, Expr::Constant(true), growth).unwrap();
    let playing = |line: &[_]| games.iter().filter(|game| game.words.starts_with(line)).count();
    for (branch, next) in branches.iter().zip(&branches[1..]) {
        assert_eq!(branch.record.totals.games() as usize, playing(&branch.line));
        assert!(branch.line.starts_with(&next.line[..next.line.len() - 1]));
    }
    let mut frequent: Vec<Vec<u16>> = Vec::new();
    for line in games.iter().flat_map(|game| (1..=6).filter_map(|len| game.words.get(..len))) {
        frequent.extend((playing(line) >= 4).then(|| line.iter().map(|word| word.0).collect()));
    }
    frequent.sort();
    frequent.dedup();
    assert!(
        branches.len() == frequent.len() && branches.len() > 20,
        "{} of {}",
        branches.len(),
        frequent.len()
    );
}
