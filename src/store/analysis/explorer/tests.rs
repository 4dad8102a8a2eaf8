//! This module checks that the explorer gives the same figures with and without the index, and that a tree agrees with
//! it.

use arrow::array::AsArray;
use arrow::datatypes::Int64Type;
use plyscan_engine::chess::Game;
use plyscan_engine::testing::{narrow_games, rng};

use super::*;
use crate::testing::{compile_games, without_indexes};

#[test]
fn the_index_gives_what_replay_does() {
    let games = narrow_games(&mut rng(3), 400);
    let (_folder, corpus) = compile_games(&games);
    let (_other_folder, unindexed) = without_indexes(&corpus);
    corpus.verify().unwrap();
    let (segment, mut listed) = (corpus.segment(0).unwrap(), 0);
    for state in games.iter().step_by(20).flat_map(|game| game.moves().plies()).map(|ply| ply.state) {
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
            game.moves()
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
fn each_line_of_a_tree_goes_on_as_the_explorer_does_in_its_position() {
    let (_folder, corpus) = compile_games(&narrow_games(&mut rng(4), 300));
    let (_other_folder, unindexed) = without_indexes(&corpus);
    let some_games = Query::parse("result(W) or Ever(capture_made)").unwrap().to_game_expr();
    for (filter, min_games) in [(Expr::Constant(true), 1), (Expr::Constant(true), 4), (some_games, 2)] {
        let limits = TreeLimits { depth: 9, min_games, min_share: 0.0, memory_limit: None };
        let lines_of = |corpus| -> Vec<ExploredLine> {
            Arc::new(
                Tree::grow(super::MoveCounter::new(corpus, filter.clone()), &State::INITIAL, limits).unwrap(),
            )
            .into_lines(None)
            .collect()
        };
        let lines = lines_of(&corpus);
        let summary = |line: &ExploredLine| (line.text.clone(), line.record);
        assert!(lines.iter().map(summary).eq(lines_of(&unindexed).iter().map(summary)));

        let after = |line: &ExploredLine| line.words.iter().copied().fold(State::INITIAL, State::after);
        let mut followed: Vec<State> = vec![State::INITIAL];
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.words.len() < limits.depth) {
            assert_eq!(line.text, pgn::line_text(&State::INITIAL, &line.words));
            let below = lines[index + 1..].iter().take_while(|later| later.words.starts_with(&line.words));
            let children = below.filter(|later| later.words.len() == line.words.len() + 1);
            let children: Vec<_> =
                children.map(|child| (child.words[line.words.len()], child.record)).collect();
            if let Some(main) = &line.transposes_to {
                let main = lines.iter().find(|other| other.text == *main).map_or(State::INITIAL, after);
                assert!(children.is_empty() && main.repeats(&after(line)), "{}", line.text);
                continue;
            }
            let mut expected = branches(&corpus, &after(line), filter.clone()).unwrap();
            expected.retain(|(_, record)| record.totals.games() as u64 >= min_games);
            assert_eq!(children, expected, "{}", line.text);
            assert!(!followed.iter().any(|earlier| earlier.repeats(&after(line))), "{}", line.text);
            followed.push(after(line));
        }
        assert!(lines.iter().filter(|line| line.transposes_to.is_some()).count() > 5);
    }
}

#[test]
fn a_tree_past_the_memory_limit_is_refused() {
    let (_folder, corpus) = compile_games(&narrow_games(&mut rng(4), 100));
    let options =
        ExploreOptions { depth: 60, min_games: Some(1), memory_limit: Some(20_000), ..Default::default() };
    assert!(corpus.explore("", &options).unwrap_err().to_string().contains("more than the memory limit"));
}
