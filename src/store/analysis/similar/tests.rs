//! These tests compare the nearest games with those that brute force finds.

use arrow::array::{AsArray, RecordBatch};
use arrow::datatypes::{Int32Type, Int64Type};
use plyscan_engine::chess::Game;
use plyscan_engine::testing::{narrow_games, random_games, rng};
use rand::prelude::*;
use shakmaty::{Board, Color, Role};

use super::*;
use crate::corpus::MORSEL_GAMES;
use crate::testing::compile_games;

/// Each row is a distance, an id, a ply and whether the colours are reversed.
type Row = (i64, i64, i32, bool);

fn plain_distance(one: &Board, other: &Board) -> i64 {
    let mut sum = 0;
    for (role, (moved, absent)) in
        Role::ALL.into_iter().zip([(3, 4), (1, 4), (1, 4), (1, 6), (1, 10), (2, 0)])
    {
        for color in Color::ALL {
            let (own, others) = (one.by_piece(role.of(color)), other.by_piece(role.of(color)));
            let (a, b, same) = (own.count() as i64, others.count() as i64, (own & others).count() as i64);
            sum += moved * (a.min(b) - same) + absent * (a - b).abs();
        }
    }
    sum
}

/// Returns the row of each game, given its boards.
fn brute_force(games: &[Vec<Board>], target: &Board, either_colour: bool) -> Vec<Row> {
    let reversed = target.clone().into_mirrored();
    let nearest = |(id, boards): (i64, &Vec<Board>)| {
        let rows = (0..).zip(boards).flat_map(|(ply, board)| {
            let as_given = (plain_distance(board, target), id, ply, false);
            [as_given]
                .into_iter()
                .chain(either_colour.then(|| (plain_distance(board, &reversed), id, ply, true)))
        });
        rows.min().unwrap()
    };
    (0..).zip(games).map(nearest).collect()
}

fn found(corpus: &Corpus, target: &Board, options: SimilarOptions) -> Vec<Row> {
    let columns = Some(["distance", "game_id", "ply", "reversed"].map(str::to_owned).to_vec());
    let rows_of = |batch: RecordBatch| {
        let whole =
            move |batch: &RecordBatch, name: &str, row| batch[name].as_primitive::<Int64Type>().value(row);
        (0..batch.num_rows()).map(move |row| {
            let ply = batch["ply"].as_primitive::<Int32Type>().value(row);
            (
                whole(&batch, "distance", row),
                whole(&batch, "game_id", row),
                ply,
                batch["reversed"].as_boolean().value(row),
            )
        })
    };
    let matches = corpus.similar(&target.to_string(), &SimilarOptions { columns, ..options }).unwrap();
    matches.map(Result::unwrap).flat_map(rows_of).collect()
}

#[test]
fn the_nearest_games_are_those_of_brute_force() {
    let mut random = rng(11);
    // The long games have promotions and set-up positions. Their copies are ties, of which some lie in a later morsel.
    let different: Vec<Game> = [random_games(&mut random, 60), narrow_games(&mut random, 240)].concat();
    let games: Vec<Game> = different.iter().cycle().take(MORSEL_GAMES + 700).cloned().collect();
    let boards_of =
        |game: &Game| game.moves().plies().map(|ply| ply.state.planes.to_board()).collect::<Vec<_>>();
    let (boards, (_folder, corpus)) =
        (different.iter().map(boards_of).collect::<Vec<_>>(), compile_games(&games));
    let elsewhere: Vec<Board> = random_games(&mut random, 10).iter().flat_map(boards_of).collect();
    let odd = [
        "8/8/8/8/8/8/8/8",
        "8/PPPPPPPP/PPPPPPPP/PPPPPPPP/pppppppp/pppppppp/pppppppp/8",
        "KK4kk/8/8/8/8/8/8/QQQQ4",
    ];
    let mut targets: Vec<Board> =
        odd.map(|board| board.parse().unwrap()).into_iter().chain([Board::new()]).collect();
    targets.extend(elsewhere.choose_multiple(&mut random, 12).cloned());
    targets.extend((0..12).map(|game| boards[8 * game].choose(&mut random).unwrap().clone()));
    for target in targets {
        let (either_colour, limit) = (random.random(), *[0, 1, 20, 45, 200].choose(&mut random).unwrap());
        let shortest = *[0, 0, 40].choose(&mut random).unwrap();
        let of_copies = brute_force(&boards, &target, either_colour).into_iter().cycle().zip(0..).zip(&games);
        let mut expected: Vec<Row> = of_copies
            .filter(|(_, game)| game.words.len() >= shortest)
            .map(|(((distance, _, ply, is_reversed), id), _)| (distance, id, ply, is_reversed))
            .collect();
        expected.sort_unstable();
        expected.truncate(limit);
        let filter = Some(Query::parse(&format!("min_ply({shortest})")).unwrap());
        let options = SimilarOptions { filter, limit: Some(limit), columns: None, either_colour };
        assert_eq!(found(&corpus, &target, options), expected, "{target}");
    }
}
