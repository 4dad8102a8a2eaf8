//! This module checks every checksum of a corpus, and that its files agree with each other.
//!
//! The games are read back a morsel at a time, in parallel. The indexes, the Parquet columns and the manifest's
//! statistics are computed again from those games, and compared with what is stored.

#![warn(missing_docs)]

use arrow::array::{ArrayRef, RecordBatch};
use arrow::compute::concat_batches;
use plyscan_engine::chess::{
    FideId, Game, GameId, Keyword, MoveWord, Phases, Sidecar, Sidecars, TimeOfDay, Variations,
};
use plyscan_engine::pgn::{TreeExtent, play_variations};
use rayon::prelude::*;
use shakmaty::{ByColor, Position};

use crate::columns::{GameColumn, PlyColumn};
use crate::corpus::format::conditions::ConditionIndex;
use crate::corpus::format::part::Part;
use crate::corpus::index::batch::{IndexBatch, Indexer, bit_parts};
use crate::corpus::index::materials::MaterialLists;
use crate::corpus::index::positions::Audit;
use crate::corpus::{
    Corpus, FIRST_VERSION_WITH_TREES, MANIFEST_FILE, Morsel, Segment, SegmentFacts, version_1,
};
use crate::{Error, Result};

/// The number of games whose rows in the plies Parquet file are compared at a time.
const GAMES_PER_COMPARISON: usize = 128;

impl Corpus {
    /// Does the work of [`Corpus::verify`], with the indexer that a writer would use.
    pub(crate) fn verify_with(&self, indexer: &dyn Indexer) -> Result<()> {
        self.each_member().try_for_each(|member| member?.fetched_anew()?.verify_segments(indexer))
    }

    fn verify_segments(&self, indexer: &dyn Indexer) -> Result<()> {
        for (segment_index, entry) in self.entries().iter().enumerate() {
            let segment = self.segment(segment_index)?;
            segment.stored.verify()?;
            for (name, listed) in &entry.attachments {
                let lost =
                    || Error::damaged(&self.path().join(listed.path()), "it is missing or cannot be opened");
                let verified =
                    segment.attachments.get(name).ok_or_else(lost).and_then(|parts| parts.verify());
                if ConditionIndex::owns(name) {
                    verified.map_err(ConditionIndex::with_advice)?
                } else {
                    verified?
                }
            }
            verify_totals(&segment)?;
            let morsels: Vec<_> = self.morsels_of(segment_index).collect();
            let found = morsels.into_par_iter().map(|morsel| verify_morsel(&self.morsel(morsel)?, indexer));
            let found =
                found.try_reduce(Findings::default, |earlier, later| Ok(earlier.followed_by(later)))?;
            found.positions.confirm(segment.position_index())?;
            segment.verify_materials(found.materials)?;
            let all = found.facts;
            if entry.facts.is_some_and(|facts| (facts.dates, facts.games_with) != (all.dates, all.games_with))
            {
                let what = format!("what it says of segment {} disagrees with the games", entry.number);
                return Err(Error::damaged(&self.path().join(MANIFEST_FILE), what));
            }
        }
        Ok(())
    }
}

/// What some consecutive games contribute to the data that is stored once for a whole segment: its statistics, position
/// index and material index.
#[derive(Default)]
struct Findings {
    facts: SegmentFacts,
    positions: Audit,
    materials: MaterialLists,
}

impl Findings {
    fn followed_by(mut self, later: Findings) -> Findings {
        self.facts.merge(&later.facts);
        self.materials.append(later.materials);
        Findings { positions: self.positions.merged(later.positions), ..self }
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

fn verify_morsel(morsel: &Morsel, indexer: &dyn Indexer) -> Result<Findings> {
    let segment = morsel.segment();
    let indices: Vec<usize> = (0..morsel.len()).collect();
    let mut games = morsel.games(&indices)?;
    // Reading has checked the attached data, of which the segment's own files know nothing.
    games.iter_mut().for_each(|game| game.attached = None);
    for (index, game) in games.iter().enumerate() {
        if !is_legal(game) {
            return Err(segment.moves.damaged(format!("game {} has an illegal move", morsel.id(index))));
        } else if game.phases != Phases::from_moves(game.moves().start, &game.words) {
            return Err(segment
                .part(Part::Headers)
                .damaged(format!("the phases of game {} disagree with its moves", morsel.id(index))));
        } else if segment.entry().version >= FIRST_VERSION_WITH_TREES && !has_tree_of_its_text(game) {
            let what = format!("the variations of game {} disagree with their text", morsel.id(index));
            return Err(segment.part(Part::Chunks(Sidecar::Variations)).damaged(what));
        }
    }
    let mut index_batch = IndexBatch::default();
    index_batch.push(&games, indexer);
    verify_indexes(morsel, &games, &index_batch)?;
    let ids = morsel.ids(&indices);
    let from_tags = GameColumn::batch(&ids, &games)?;
    for (column, expected) in GameColumn::stored().zip(from_tags.columns()) {
        let agrees = |found: &ArrayRef| {
            found == expected
                || (column == GameColumn::OPENING && found == &version_1::opening_column(&games))
        };
        if !agrees(&morsel.stored_array(column, &indices)?) || !agrees(&morsel.array(column, &indices)?) {
            let what =
                format!("column {} disagrees with the headers of the games from {}", column.name(), ids[0]);
            return Err(segment.games.file.damaged(what));
        }
    }
    verify_tag_parts(morsel, &indices, &games)?;
    verify_plies(morsel, &ids, &games)?;
    let mut facts = SegmentFacts::default();
    facts.add(&games);
    let positions = Audit::from_games(segment.position_index(), morsel.range().start, &games)?;
    Ok(Findings { facts, positions, materials: index_batch.materials })
}

fn verify_indexes(morsel: &Morsel, games: &[Game], index_batch: &IndexBatch) -> Result<()> {
    let disagrees = |part: Part| {
        let what =
            format!("its part {} disagrees with the moves of the games from {}", part.name(), morsel.id(0));
        Err(morsel.segment().part(part).damaged(what))
    };
    for (part, words) in bit_parts(&index_batch.games) {
        let columns = words.chunks(morsel.len().div_ceil(64));
        for (column, expected) in columns.clone().enumerate() {
            if morsel.bit_column(part, columns.len(), column)?.is_some_and(|stored| stored != expected) {
                return disagrees(part);
            }
        }
    }
    let (morsel_moves, mut before) = (morsel.moves(Sidecars::NONE)?.with_checks()?, 0);
    for (index, game) in games.iter().enumerate() {
        let Some(stored) = morsel_moves.get(index)?.checks else { break };
        if (0..game.words.len()).any(|word| stored.get(word) != index_batch.checks.get_bit(before + word)) {
            return disagrees(Part::Checks);
        }
        before += game.words.len();
    }
    Ok(())
}

fn verify_tag_parts(morsel: &Morsel, indices: &[usize], games: &[Game]) -> Result<()> {
    let (times, fide_ids) = (morsel.times_of_day(indices)?, morsel.fide_ids()?);
    for (index, game) in games.iter().enumerate() {
        let stored_ids = fide_ids.as_ref().map(|ids| ids[index]).unwrap_or_default();
        if times[index] != TimeOfDay::from_tags(&game.tags)
            || stored_ids != ByColor::new_with(|color| FideId::from_tags(&game.tags, color))
        {
            let what = format!(
                "the time of day or the FIDE ids of game {} disagree with its tags",
                morsel.id(index)
            );
            return Err(morsel.segment().part(Part::Headers).damaged(what));
        }
    }
    Ok(())
}

fn has_tree_of_its_text(game: &Game) -> bool {
    let played = play_variations(game.moves(), TreeExtent::Moves);
    *game.variations.as_deref().unwrap_or(&Variations::NONE) == played.variations
}

fn is_legal(game: &Game) -> bool {
    let Some(mut position) = game.moves().start.to_chess() else {
        return false;
    };
    game.words.iter().all(|&word| {
        if word == MoveWord::null(position.turn()) {
            return position.clone().swap_turn().map(|passed| position = passed).is_ok();
        }
        let candidates = word.parts().map(|parts| match parts.wing() {
            Some(wing) => position.castling_moves(wing),
            None => position.san_candidates(parts.role, parts.to),
        });
        let played =
            candidates.into_iter().flatten().find(|&m| MoveWord::from_move(position.turn(), m) == word);
        let Some(played) = played else { return false };
        position.play_unchecked(played);
        true
    })
}

fn verify_plies(morsel: &Morsel, ids: &[GameId], games: &[Game]) -> Result<()> {
    let Some(table) = &morsel.segment().plies else {
        return Ok(());
    };
    let mut batches = table.read_range(morsel.ply_rows()?)?;
    // This holds the rows that have been read but not yet compared. They are compared a few games at a time.
    let mut stored: Option<RecordBatch> = None;
    for (ids, games) in ids.chunks(GAMES_PER_COMPARISON).zip(games.chunks(GAMES_PER_COMPARISON)) {
        let count: usize = games.iter().map(|game| game.moves().positions()).sum();
        let mut read: Vec<RecordBatch> = stored.take().into_iter().collect();
        while read.iter().map(RecordBatch::num_rows).sum::<usize>() < count {
            read.push(batches.next().ok_or_else(|| table.file.damaged("it has too few rows"))??);
        }
        let rows = concat_batches(read[0].schema_ref(), &read)?;
        let disagrees = |column: &PlyColumn| {
            let found = rows.column_by_name(column.name());
            found.is_some_and(|found| !agrees(*column, ids, games, &found.slice(0, count)))
        };
        if let Some(column) = PlyColumn::all().find(disagrees) {
            let what =
                format!("column {} disagrees with the moves of the games from {}", column.name(), ids[0]);
            return Err(table.file.damaged(what));
        }
        stored = Some(rows.slice(count, rows.num_rows() - count));
    }
    Ok(())
}

fn agrees(column: PlyColumn, ids: &[GameId], games: &[Game], stored: &ArrayRef) -> bool {
    &column.array_of_games(ids, games) == stored
        || (column == PlyColumn::EvalCentipawns && &version_1::centipawns_column(ids, games) == stored)
}
