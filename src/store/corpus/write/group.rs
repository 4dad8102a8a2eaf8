//! This module collects consecutive games into groups, and encodes each group for storage.
//!
//! A group is the unit of parallel work when a corpus is written: any thread can encode it, and one thread then appends
//! the groups in order. A group ends by the count, size and ids of its games, so the files do not depend on the number
//! of threads.

use std::collections::VecDeque;
use std::ops::Range;

use parquet::arrow::arrow_writer::ArrowColumnChunk;
use plyscan_engine::chess::{Game, GameId, MoveWord, Sidecar, TimeOfDay};
use plyscan_engine::cpu::prefetch_all;
use rayon::prelude::*;
use shakmaty::Color;

use crate::Result;
use crate::corpus::format::attached;
use crate::corpus::format::chunks::{self, EncodedChunk};
use crate::corpus::format::headers::{FieldLayout, STORED_FIELDS, ScoreHeader};
use crate::corpus::format::records::{FideIdRecord, Oversize, Start};
use crate::corpus::index::batch::{IndexBatch, Indexer};
use crate::corpus::parquet::encode_batch;
use crate::corpus::parquet::games_encoder::{GameChunks, GamesEncoder};
use crate::corpus::parquet::ply_encoder::{PlyChunks, encode_plies};
use crate::corpus::{MORSEL_GAMES, Reject, SegmentFacts};

/// The target number of rows in a row group of the plies Parquet file. Larger row groups share their dictionaries
/// better, and smaller ones spread better over threads.
const PLY_ROW_GROUP: usize = 400_000;
/// A group is closed early at this many bytes, so that huge games need no more memory than usual ones.
const GROUP_BYTES: usize = 32 << 20;
/// This many usual games fit in the second-level cache.
const CACHED_GAMES: usize = 256;

#[derive(Default)]
pub struct Group {
    /// The id of each game, in ascending order.
    pub(crate) ids: Vec<GameId>,
    pub(crate) games: Vec<Game>,
    pub(crate) rejects: Vec<Reject>,
}

/// A group in its stored form. The thread that appends it does not need to look at the games again.
pub struct EncodedGroup {
    pub(crate) ids: Vec<GameId>,
    pub(crate) packed: PackedGames,
    pub(crate) facts: SegmentFacts,
    pub(crate) reject_count: usize,
    pub(crate) index_batch: IndexBatch,
    /// The chunks of each sidecar, in the order of [`Sidecar::all`].
    pub(crate) sidecars: Vec<Vec<EncodedChunk>>,
    /// The chunks of the analysis and of each of the user's columns, with the name of their attachment.
    pub(crate) attached: Vec<(String, Vec<EncodedChunk>)>,
    pub(crate) games: GameChunks,
    pub(crate) rejects: Vec<ArrowColumnChunk>,
    pub(crate) plies: Vec<PlyChunks>,
}

/// Gathers games and rejects into groups.
#[derive(Default)]
pub struct Grouper {
    open: Group,
    open_bytes: usize,
    full: VecDeque<Group>,
}

impl Grouper {
    pub fn add_game(&mut self, id: GameId, game: Game) {
        // A segment stores each id as a 32-bit offset from its first id.
        if self.open.ids.first().is_some_and(|first| id.0 - first.0 >= u32::MAX.into()) {
            self.close();
        }
        self.open_bytes += game.bytes();
        self.open.ids.push(id);
        self.open.games.push(game);
        self.close_if_full();
    }

    pub fn add_reject(&mut self, reject: Reject) {
        self.open_bytes += reject.pgn.len() + 256;
        self.open.rejects.push(reject);
        self.close_if_full();
    }

    pub fn has_full_group(&self) -> bool {
        !self.full.is_empty()
    }

    /// Takes the oldest full group or, if there is none, the partly filled one. Returns `None` if nothing is left.
    pub fn next_group(&mut self) -> Option<Group> {
        if self.full.is_empty() && !(self.open.games.is_empty() && self.open.rejects.is_empty()) {
            self.close();
        }
        self.full.pop_front()
    }

    fn close_if_full(&mut self) {
        if self.open.games.len() >= MORSEL_GAMES || self.open_bytes >= GROUP_BYTES {
            self.close();
        }
    }

    fn close(&mut self) {
        self.full.push_back(std::mem::take(&mut self.open));
        self.open_bytes = 0;
    }
}

impl Group {
    pub fn encode(mut self, lean: bool, indexer: &dyn Indexer) -> Result<EncodedGroup> {
        // This comes first, so that the segment's own files get the games' own evaluations.
        let attached = attached::take_and_encode(&mut self.games)?;
        let row_groups = if lean { Vec::new() } else { self.ply_row_groups() };
        let encode = |games: Range<usize>| encode_plies(&self.ids[games.clone()], &self.games[games]);
        let (by_game, plies) = rayon::join(
            || self.encode_by_game(indexer),
            || row_groups.into_par_iter().map(encode).collect::<Result<_>>(),
        );
        let (games, packed, index_batch, facts) = by_game?;
        let sidecars =
            Sidecar::all().map(|sidecar| chunks::encode(sidecar, &self.games)).collect::<Result<_>>()?;
        let rejects = encode_batch(&Reject::batch(&self.rejects)?)?;
        Ok(EncodedGroup {
            ids: self.ids,
            packed,
            facts,
            reject_count: self.rejects.len(),
            index_batch,
            sidecars,
            attached,
            games,
            rejects,
            plies: plies?,
        })
    }

    /// Encodes all that is stored for each game, other than its sidecars and plies. A group is much larger than the
    /// processor's cache, so all encoders take a few games before any takes the next few.
    fn encode_by_game(
        &self,
        indexer: &dyn Indexer,
    ) -> Result<(GameChunks, PackedGames, IndexBatch, SegmentFacts)> {
        let (mut table, mut packed) =
            (GamesEncoder::with_capacity(self.games.len())?, PackedGames::default());
        let (mut index_batch, mut facts) = (IndexBatch::default(), SegmentFacts::default());
        packed.words.reserve(self.games.iter().map(|game| game.words.len()).sum());
        for (ids, games) in self.ids.chunks(CACHED_GAMES).zip(self.games.chunks(CACHED_GAMES)) {
            for game in games {
                let (text, pairs) = game.tags.buffers();
                prefetch_all(text);
                prefetch_all(pairs);
                prefetch_all(&game.words);
            }
            table.push(ids, games)?;
            packed.push(games);
            index_batch.push(games, indexer);
            facts.add(games);
        }
        Ok((table.finish()?, packed, index_batch, facts))
    }

    /// Splits the games into ranges with about equally many positions, one for each row group of the plies Parquet
    /// file.
    fn ply_row_groups(&self) -> Vec<Range<usize>> {
        let positions = |game: &Game| game.words.len() + 1;
        let total: usize = self.games.iter().map(positions).sum();
        let share = total.div_ceil(total.div_ceil(PLY_ROW_GROUP).max(1));
        let (mut row_groups, mut start, mut rows) = (Vec::new(), 0, 0);
        for (index, game) in self.games.iter().enumerate() {
            rows += positions(game);
            if rows >= share || index + 1 == self.games.len() {
                row_groups.push(start..index + 1);
                (start, rows) = (index + 1, 0);
            }
        }
        row_groups
    }
}

/// The headers, moves and per-game records of a group's games, packed for the segment file. Game indices count from the
/// first game of the group.
#[derive(Default)]
pub struct PackedGames {
    /// Each game's header and its number of half-moves. The header still lacks the player ids and the offset of the
    /// moves.
    pub headers: Vec<(ScoreHeader, usize)>,
    pub words: Vec<MoveWord>,
    pub oversize: Vec<Oversize>,
    pub starts: Vec<Start>,
    pub times: Vec<TimeOfDay>,
    pub fide_ids: Vec<FideIdRecord>,
    /// White's and Black's name for each game, concatenated. `name_ends` has the offset at which each name ends.
    names: String,
    name_ends: Vec<usize>,
}

impl PackedGames {
    pub fn push(&mut self, games: &[Game]) {
        let layouts = STORED_FIELDS.map(FieldLayout::for_field);
        for (index, game) in (self.headers.len() as u32..).zip(games) {
            let mut header = ScoreHeader::EMPTY;
            for ((number, field), layout) in (0..).zip(STORED_FIELDS).zip(&layouts) {
                let value = field.value_in(game);
                let code = value.and_then(|value| layout.encode(value));
                header.put(layout.column, code.unwrap_or_else(|| layout.unknown()));
                if let (Some(value), None) = (value, code) {
                    self.oversize.push(Oversize { game: index, field: number, value });
                }
            }
            self.headers.push((header, game.words.len()));
            self.words.extend_from_slice(&game.words);
            // A loop without an early exit is vectorised.
            let has_null_move = game.words.iter().fold(false, |found, word| found | word.is_null());
            if game.start.is_some() || game.castling_mode.is_chess960() || has_null_move {
                self.starts.push(Start::new(index, game.moves().start, game.castling_mode, has_null_move));
            }
            self.times.push(TimeOfDay::from_tags(&game.tags));
            self.fide_ids.extend(FideIdRecord::from_tags(index, &game.tags));
            for color in Color::ALL {
                self.names.push_str(game.player(color).unwrap_or(""));
                self.name_ends.push(self.names.len());
            }
        }
    }

    pub fn player(&self, game: usize, color: Color) -> Option<&str> {
        let name_index = 2 * game + color.fold_wb(0, 1);
        let start = name_index.checked_sub(1).map_or(0, |before| self.name_ends[before]);
        Some(&self.names[start..self.name_ends[name_index]]).filter(|name| !name.is_empty())
    }
}
