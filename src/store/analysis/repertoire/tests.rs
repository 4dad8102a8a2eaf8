//! This module tests seeded random repertoires against a reference that follows every order of moves.

use std::collections::{BTreeMap, BTreeSet};

use plyscan_engine::chess::{Game, MoveWord, State};
use plyscan_engine::pgn::{self, MoveTree, TreeMoveId};
use plyscan_engine::testing::{narrow_games, rng};
use rand::prelude::*;
use shakmaty::Color;

use super::Repertoire;
use crate::output::for_each_row;
use crate::testing::compile_games;

/// The moves of each position by its EPD, each with its number of games.
type Moves = BTreeMap<String, BTreeMap<u16, u32>>;

fn rows(batch: &arrow::array::RecordBatch) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for_each_row(batch, |cells| {
        rows.push(cells.iter().map(|cell| cell.to_string()).collect());
        Ok(())
    })
    .unwrap();
    rows
}

/// Returns the lines as one game with variations, and their book.
fn repertoire_of(lines: &[Vec<MoveWord>]) -> (String, Moves) {
    let (mut tree, mut ids, mut book) = (MoveTree::new(State::INITIAL, None), BTreeMap::new(), Moves::new());
    for words in lines {
        let (mut state, mut last) = (State::INITIAL, TreeMoveId::START);
        for (ply, &word) in words.iter().enumerate() {
            let prefix: Vec<u16> = words[..=ply].iter().map(|word| word.0).collect();
            last = *ids.entry(prefix).or_insert_with(|| tree.add(last, word, None).unwrap());
            book.entry(state.epd()).or_default().insert(word.0, 1);
            state.play(word);
        }
        book.entry(state.epd()).or_default();
    }
    (pgn::game_text(&tree.to_game("Book").unwrap(), None), book)
}

fn departure(game: &Game, book: &Moves, side: Color) -> Option<(usize, &'static str)> {
    let (ply, position) =
        game.moves().plies().enumerate().filter(|(_, ply)| book.contains_key(&ply.state.epd())).last()?;
    let mover = if position.state.turn == side { "own" } else { "opponent" };
    let by_book = if book[&position.state.epd()].is_empty() { "book_ended" } else { mover };
    Some((ply, if ply == game.words.len() { "game_ended" } else { by_book }))
}

struct Reference<'a> {
    book: &'a Moves,
    played: Moves,
    side: Color,
    gaps: BTreeMap<(String, String), f64>,
}

impl Reference<'_> {
    fn follow(&mut self, state: State, incidence: f64, path: &BTreeSet<String>) {
        let epd = state.epd();
        if path.contains(&epd) || self.book[&epd].is_empty() {
            return;
        }
        let moves = if state.turn == self.side {
            self.book[&epd].clone()
        } else {
            self.played.get(&epd).cloned().unwrap_or_default()
        };
        let path = path.iter().cloned().chain([epd.clone()]).collect();
        for (&word, &games) in &moves {
            let (after, share) = (
                state.after(MoveWord(word)),
                incidence * f64::from(games) / f64::from(moves.values().sum::<u32>()),
            );
            if self.book.contains_key(&after.epd()) {
                self.follow(after, share, &path);
            } else {
                *self.gaps.entry((epd.clone(), state.san(MoveWord(word)))).or_default() += share;
            }
        }
    }
}

#[test]
fn departures_and_gaps_agree_with_the_reference() {
    let mut rng = rng(31);
    let games = narrow_games(&mut rng, 400);
    let (_folder, corpus) = compile_games(&games);
    let mut played = Moves::new();
    for game in &games {
        let mut seen = BTreeSet::new();
        for (ply, word) in
            game.moves().plies().zip(&game.words).filter(|(ply, _)| seen.insert(ply.state.epd()))
        {
            *played.entry(ply.state.epd()).or_default().entry(word.0).or_default() += 1;
        }
    }
    for round in 0..24 {
        let (side, name) = [(Color::White, "white"), (Color::Black, "black")][round % 2];
        let usual: Vec<&Game> =
            games.iter().filter(|game| game.start.is_none() && game.words.len() > 1).collect();
        let chosen: Vec<_> = (0..=round).map(|_| usual.choose(&mut rng).unwrap()).collect();
        let lines: Vec<Vec<MoveWord>> = chosen
            .iter()
            .map(|game| game.words[..rng.random_range(2..=game.words.len().min(10))].to_vec())
            .collect();
        let (text, book) = repertoire_of(&lines);
        let repertoire = Repertoire::from_bytes(text.as_bytes(), name).unwrap();
        assert_eq!(repertoire.positions(), book.len());

        let expected = games.iter().enumerate().filter_map(|(id, game)| {
            departure(game, &book, side)
                .map(|(ply, left_by)| vec![id.to_string(), ply.to_string(), left_by.to_owned()])
        });
        let found = rows(&corpus.check_repertoire(&repertoire, &Default::default()).unwrap());
        assert!(found.iter().map(|row| row[..3].to_vec()).eq(expected), "{text}");
        let summary = corpus.repertoire_summary(&repertoire, &Default::default()).unwrap();
        let lapses: usize = rows(&summary.lapses).iter().map(|row| row[3].parse::<usize>().unwrap()).sum();
        assert_eq!(
            (summary.games as usize, lapses),
            (found.len(), found.iter().filter(|row| row[2] == "own").count())
        );

        let mut reference = Reference { book: &book, played: played.clone(), side, gaps: BTreeMap::new() };
        reference.follow(State::INITIAL, 1.0, &BTreeSet::new());
        let gaps = corpus.repertoire_gaps(&repertoire, &Default::default()).unwrap();
        assert_eq!(gaps.rows.num_rows(), reference.gaps.len(), "{text}");
        for row in rows(&gaps.rows) {
            let incidence = reference.gaps[&(row[5].clone(), row[1].clone())];
            assert!((row[2].parse::<f64>().unwrap() - incidence).abs() < 1e-8, "{row:?} in {text}");
            let words = pgn::read_line(&row[0], &State::INITIAL).unwrap();
            assert_eq!(
                words[..words.len() - 1].iter().copied().fold(State::INITIAL, State::after).epd(),
                row[5]
            );
        }
        assert!((gaps.coverage + reference.gaps.values().sum::<f64>() - 1.0).abs() < 1e-9);
    }
}
