//! Checks every checksum of a corpus, and that its files tell the same story.

use arrow::array::ArrayRef;
use rayon::prelude::*;
use shakmaty::Position;

use super::part::Part;
use super::skip::{self, BlockBuilder, Summary};
use super::{Corpus, Morsel, Segment, SegmentFacts, manifest};
use crate::chess::{Eval, Game, Keyword, MoveWord, Phases};
use crate::columns::{GameColumn, PlyColumn, PlyRow};
use crate::{Error, Result};

impl Corpus {
    /// Checks every byte against its checksum, every move for legality, and the headers, the skip
    /// index and the Parquet files against the moves.
    pub fn verify(&self) -> Result<()> {
        for (place, entry) in self.entries().iter().enumerate() {
            let segment = self.segment(place)?;
            segment.stored.verify()?;
            verify_totals(&segment)?;
            let morsels: Vec<_> = self.morsels_of(place).collect();
            let found = morsels.into_par_iter().map(|morsel| verify_morsel(&self.morsel(morsel)?));
            let mut all = SegmentFacts::default();
            for facts in found.collect::<Result<Vec<_>>>()? {
                all.merge(&facts);
            }
            if entry.facts.is_some_and(|facts| (facts.dates, facts.games_with) != (all.dates, all.games_with))
            {
                let what = format!("what it says of segment {} disagrees with the games", entry.number);
                return Err(Error::damaged(&self.path().join(manifest::FILE_NAME), what));
            }
        }
        Ok(())
    }
}

fn verify_totals(segment: &Segment) -> Result<()> {
    let entry = segment.entry();
    if segment.moves.size() as u64 != entry.half_moves * 2 {
        return Err(segment.moves.damaged("its length does not fit the number of half-moves"));
    }
    let (games, positions) = (u64::from(entry.games), u64::from(entry.games) + entry.half_moves);
    for (table, rows) in [
        (Some(&segment.games), games),
        (segment.plies.as_ref(), positions),
        (Some(&segment.rejects), entry.rejects),
    ] {
        if let Some(table) = table
            && table.rows()? != rows
        {
            return Err(table.file.damaged(format!("it should have {rows} rows")));
        }
    }
    Ok(())
}

fn verify_morsel(morsel: &Morsel) -> Result<SegmentFacts> {
    let segment = morsel.segment();
    let indices: Vec<usize> = (0..morsel.len()).collect();
    let games = morsel.games(&indices)?;
    let mut skip_index = BlockBuilder::default();
    for (index, game) in games.iter().enumerate() {
        if !is_legal(game) {
            return Err(segment.moves.damaged(format!("game {} has an illegal move", morsel.id(index))));
        } else if game.phases != Phases::of(game.score().start, &game.words) {
            return Err(segment
                .part(Part::Headers)
                .damaged(format!("the phases of game {} disagree with its moves", morsel.id(index))));
        }
        skip_index.push(&Summary::of(game.score()));
    }
    for (column, words) in
        (0..skip::column_count()).zip(skip_index.finish().chunks(morsel.len().div_ceil(64)))
    {
        if segment.part(Part::Skip).size() > 0 && morsel.skip_column(column)? != words {
            return Err(segment
                .part(Part::Skip)
                .damaged(format!("it disagrees with the moves of the games from {}", morsel.id(0))));
        }
    }
    let from_tags = GameColumn::batch(&morsel.ids(&indices), &games)?;
    for (column, expected) in GameColumn::stored().zip(from_tags.columns()) {
        if [morsel.stored_array(column, &indices)?, morsel.array(column, &indices)?]
            .iter()
            .any(|found| found != expected)
        {
            let what = format!(
                "column {} disagrees with the headers of the games from {}",
                column.name(),
                morsel.id(0)
            );
            return Err(segment.games.file.damaged(what));
        }
    }
    verify_plies(morsel, &games)?;
    let mut facts = SegmentFacts::default();
    facts.add(&games);
    Ok(facts)
}

fn is_legal(game: &Game) -> bool {
    let Some(mut position) = game.score().start.to_chess() else {
        return false;
    };
    game.words.iter().all(|&word| {
        let candidates = word.parts().map(|parts| match parts.wing() {
            Some(wing) => position.castling_moves(wing),
            None => position.san_candidates(parts.role, parts.to),
        });
        let played = candidates.into_iter().flatten().find(|&m| MoveWord::of(position.turn(), m) == word);
        let Some(played) = played else { return false };
        position.play_unchecked(played);
        true
    })
}

fn verify_plies(morsel: &Morsel, games: &[Game]) -> Result<()> {
    let Some(table) = &morsel.segment().plies else {
        return Ok(());
    };
    let mut expected =
        games.iter().enumerate().flat_map(|(index, game)| PlyRow::all(morsel.id(index), game.score()));
    for batch in table.read_range(morsel.ply_rows()?)? {
        let batch = batch?;
        let rows: Vec<PlyRow> = expected.by_ref().take(batch.num_rows()).collect();
        let disagrees = |column: &PlyColumn| {
            batch.column_by_name(column.name()).is_some_and(|stored| !agrees(*column, &rows, stored))
        };
        if let Some(column) = PlyColumn::all().find(disagrees) {
            return Err(table.file.damaged(format!(
                "column {} disagrees with the moves of the games from {}",
                column.name(),
                morsel.id(0)
            )));
        }
    }
    if expected.next().is_none() { Ok(()) } else { Err(table.file.damaged("it has too few rows")) }
}

fn agrees(column: PlyColumn, rows: &[PlyRow], stored: &ArrayRef) -> bool {
    // The first release stored no centipawns beside a mate in 0.
    let as_first_stored = || -> Vec<PlyRow> {
        let without =
            |&row: &PlyRow| if row.eval.mate() == Some(0) { PlyRow { eval: Eval::NONE, ..row } } else { row };
        rows.iter().map(without).collect()
    };
    &column.array(rows) == stored
        || (column == PlyColumn::EvalCentipawns && &column.array(&as_first_stored()) == stored)
}
