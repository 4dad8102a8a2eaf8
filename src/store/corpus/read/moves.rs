//! This module reads the moves of a morsel's games, together with their starting positions, checks and sidecars.
//!
//! A morsel is a range of consecutive games in one segment, and a sidecar is data that only some games have, such as
//! clocks. The moves are borrowed from the mapped file. A sidecar is decompressed only if the caller asks for it.

use std::ops::Range;

use plyscan_engine::chess::{
    Annotation, Checks, Clock, ColumnName, Elapsed, Eval, Game, GameMoves, Header, MoveWord, Phases, Sidecar,
    Sidecars, State, Tags, TypedField, Variations,
};
use shakmaty::CastlingMode;

use super::attached::AttachedReader;
use crate::corpus::format::attached::ANALYSIS;
use crate::corpus::format::chunks::ChunkReader;
use crate::corpus::format::part::Part;
use crate::corpus::format::{chunks, headers};
use crate::corpus::version_1::NoteReader;
use crate::corpus::{Morsel, Segment};
use crate::{Error, Result};

/// A reader of the moves of one morsel. Its methods refer to a game by its index in the morsel.
pub struct MorselMoves<'a> {
    morsel: &'a Morsel,
    pub(crate) segment: &'a Segment,
    /// The index of each game's first move among the segment's moves.
    pub(crate) offsets: &'a [u32],
    plies: &'a [u16],
    middlegames: &'a [u16],
    endgames: &'a [u16],
    starts: Vec<(usize, GameStart)>,
    /// The index in the segment of the morsel's first game.
    first: usize,
    /// A reader for each sidecar that is wanted, and that some game of the morsel may have.
    sidecars: Vec<SidecarReader<'a>>,
    attached: AttachedReader<'a>,
    /// A bit for each move that says whether it gives check, and the index among the segment's moves of the first bit.
    checks: Option<(&'a [u64], usize)>,
    pub(crate) hides_moves: bool,
}

/// How a game starts, and whether its main line has a null move.
struct GameStart {
    state: State,
    castling_mode: CastlingMode,
    has_null_move: bool,
}

/// A reader of one sidecar, by the type of its values.
enum SidecarReader<'a> {
    Times(ChunkReader<'a, Clock>),
    Evals(ChunkReader<'a, Eval>),
    Annotations(ChunkReader<'a, Annotation>),
    Variations(ChunkReader<'a, Variations>),
    /// This reads both sidecars that a segment of version 1 can have.
    Version1(NoteReader<'a>),
}

impl Morsel {
    /// Returns a reader of the morsel's moves. It may leave out the sidecars that are not in `wanted`. An engine's
    /// analysis is read with the evaluations.
    pub fn moves(&self, wanted: Sidecars) -> Result<MorselMoves<'_>> {
        let starts = self.starts()?.map(|(index, start)| {
            (
                index,
                GameStart {
                    state: start.state(),
                    castling_mode: start.castling_mode(),
                    has_null_move: start.has_null_move(),
                },
            )
        });
        let mut attached = AttachedReader::default();
        if wanted.contains(Sidecar::Evals) {
            attached.add_analysis(self)?;
        }
        Ok(MorselMoves {
            morsel: self,
            attached,
            segment: self.segment(),
            offsets: self.column(headers::MOVES)?,
            plies: self.column(headers::PLIES)?,
            middlegames: self.column(headers::MIDDLEGAME)?,
            endgames: self.column(headers::ENDGAME)?,
            starts: starts.collect(),
            first: self.range().start,
            sidecars: self.sidecar_readers(wanted)?,
            checks: None,
            hides_moves: false,
        })
    }

    /// Returns ranges of game indices that contain every game with the sidecar, and possibly other games.
    pub fn may_have(&self, sidecar: Sidecar) -> Result<Vec<Range<usize>>> {
        let mut runs = if self.segment().entry().version == 1 {
            NoteReader::new(self)?.games_with(sidecar)
        } else {
            chunks::games_in(self.segment().part(Part::ChunkIndex(sidecar)), &self.range())?
        };
        if sidecar == Sidecar::Evals {
            runs.extend(self.may_have_attached(ANALYSIS)?);
        }
        Ok(runs)
    }

    fn sidecar_readers(&self, wanted: Sidecars) -> Result<Vec<SidecarReader<'_>>> {
        let (segment, mut readers) = (self.segment(), Vec::new());
        if segment.entry().version == 1 && wanted != Sidecars::NONE {
            return Ok(vec![SidecarReader::Version1(NoteReader::new(self)?)]);
        }
        for sidecar in Sidecar::all().filter(|&sidecar| wanted.contains(sidecar)) {
            let entries = chunks::overlapping(segment.part(Part::ChunkIndex(sidecar)), &self.range())?;
            if entries.is_empty() {
                continue;
            }
            let stored = segment.part(Part::Chunks(sidecar));
            readers.push(match &sidecar.column().field {
                TypedField::Times(field) => {
                    SidecarReader::Times(ChunkReader::new(sidecar, field, stored, entries))
                }
                TypedField::Evals(field) => {
                    SidecarReader::Evals(ChunkReader::new(sidecar, field, stored, entries))
                }
                TypedField::Annotations(field) => {
                    SidecarReader::Annotations(ChunkReader::new(sidecar, field, stored, entries))
                }
                TypedField::Variations(field) => {
                    SidecarReader::Variations(ChunkReader::new(sidecar, field, stored, entries))
                }
            });
        }
        Ok(readers)
    }

    /// Returns the morsel's range of rows in the plies Parquet file.
    pub(crate) fn ply_rows(&self) -> Result<Range<usize>> {
        let morsel_moves = self.moves(Sidecars::NONE)?;
        let first = morsel_moves.offsets[0] as usize + self.range().start;
        Ok(first..first + (0..self.len()).map(|index| morsel_moves.positions(index)).sum::<usize>())
    }
}

fn listed<T>(list: &[(usize, T)], index: usize) -> Option<&T> {
    list.binary_search_by_key(&index, |&(index, _)| index).ok().map(|found| &list[found].1)
}

impl MorselMoves<'_> {
    /// Makes the returned games have their values of these columns of the user's. It fails if the corpus lacks one.
    pub fn with_columns(mut self, names: impl IntoIterator<Item = ColumnName>) -> Result<Self> {
        names.into_iter().try_for_each(|name| self.attached.add_column(self.morsel, name))?;
        Ok(self)
    }

    /// Makes the returned games say which moves give check, if the segment stores that.
    pub fn with_checks(mut self) -> Result<Self> {
        let (stored, last) = (self.segment.part(Part::Checks), self.offsets.len() - 1);
        if stored.size() > 0 {
            let first = self.offsets[0] as usize / 64;
            let end = (self.offsets[last] as usize + usize::from(self.plies[last])).div_ceil(64);
            self.checks = Some((stored.values(first * 8, end.saturating_sub(first))?, first * 64));
        }
        Ok(self)
    }

    pub fn has_checks(&self) -> bool {
        self.checks.is_some()
    }

    /// Makes the returned games have the right number of moves, but placeholders for the moves themselves, which then
    /// need not be read. A placeholder cannot stand for a null move or be compared with an engine's move, so a morsel that
    /// has either keeps its moves.
    pub fn hiding_moves(self) -> Self {
        let has_null_move = self.starts.iter().any(|(_, start)| start.has_null_move);
        MorselMoves { hides_moves: !has_null_move && !self.attached.has_analysis(), ..self }
    }

    #[inline(always)]
    pub fn positions(&self, index: usize) -> usize {
        usize::from(self.plies[index]) + 1
    }

    /// Returns the range of the segment's moves that belongs to these games. `games` must not be empty.
    #[inline(always)]
    pub fn move_range(&self, games: Range<usize>) -> Range<usize> {
        let last = games.end - 1;
        self.offsets[games.start] as usize..self.offsets[last] as usize + usize::from(self.plies[last])
    }

    /// Returns this range of the segment's moves. If the moves are hidden, it returns enough placeholders for any one
    /// game instead.
    #[inline(always)]
    pub fn moves_at(&self, range: Range<usize>) -> Result<&[MoveWord]> {
        static NO_MOVES: [MoveWord; u16::MAX as usize] = [MoveWord(0); _];
        if self.hides_moves {
            return Ok(&NO_MOVES);
        }
        self.segment.moves.values(range.start * size_of::<MoveWord>(), range.len())
    }

    pub fn are_from_usual_start(&self, games: Range<usize>) -> bool {
        let next_start = self.starts.get(self.starts.partition_point(|&(index, _)| index < games.start));
        next_start.is_none_or(|(index, _)| !games.contains(index))
    }

    #[inline(always)]
    pub fn phases(&self, index: usize) -> Phases {
        Phases { middlegame: self.middlegames[index], endgame: self.endgames[index] }
    }

    #[cold]
    pub fn out_of_order(&self) -> Error {
        self.segment.moves.damaged("its games are not in order")
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Result<GameMoves<'_>> {
        let words = self.moves_at(self.move_range(index..index + 1))?;
        let mut moves = self.with_words(index, &words[..self.plies[index].into()]);
        self.add_sidecars(index, &mut moves)?;
        Ok(moves)
    }

    /// Builds a game's [`GameMoves`] from `words`. The sidecars are left out, which lets the caller construct the value
    /// in place.
    #[inline(always)]
    pub(crate) fn with_words<'s>(&'s self, index: usize, words: &'s [MoveWord]) -> GameMoves<'s> {
        const USUAL: GameStart =
            GameStart { state: State::INITIAL, castling_mode: CastlingMode::Standard, has_null_move: false };
        let start = listed(&self.starts, index).unwrap_or(&USUAL);

        let checks = self.checks.map(|(bits, before)| Checks {
            bits,
            first: (self.offsets[index] as usize).saturating_sub(before),
        });
        GameMoves {
            castling_mode: start.castling_mode,
            checks,
            may_have_null_move: start.has_null_move,
            ..GameMoves::bare(&start.state, words, self.phases(index))
        }
    }

    #[inline(always)]
    pub fn add_sidecars<'s>(&'s self, index: usize, moves: &mut GameMoves<'s>) -> Result<()> {
        if !self.sidecars.is_empty() {
            self.lend_sidecars(self.first + index, moves)?;
        }
        if self.attached.is_empty() { Ok(()) } else { self.lend_attached(index, moves) }
    }

    /// Lends a game's attached data to its moves, which must have their own evaluations by now.
    fn lend_attached<'s>(&'s self, index: usize, moves: &mut GameMoves<'s>) -> Result<()> {
        let read = || self.attached.read(self.first + index, moves.words.len(), moves.evals);
        moves.attached = self.attached.cached(index, read)?;
        moves.evals = moves.attached.evals_or(moves.evals);
        Ok(())
    }

    /// Returns whether a game came with evaluations. They must have been asked for.
    pub fn has_own_evals(&self, index: usize) -> Result<bool> {
        let mut moves = self.with_words(
            index,
            &self.moves_at(self.move_range(index..index + 1))?[..self.plies[index].into()],
        );
        self.lend_sidecars(self.first + index, &mut moves)?;
        Ok(!moves.evals.is_empty())
    }

    /// Lends the sidecars of the game with this index in the segment to its moves.
    fn lend_sidecars<'s>(&'s self, game: usize, moves: &mut GameMoves<'s>) -> Result<()> {
        for reader in &self.sidecars {
            match reader {
                SidecarReader::Times(reader) => reader.lend(game, moves)?,
                SidecarReader::Evals(reader) => reader.lend(game, moves)?,
                SidecarReader::Annotations(reader) => reader.lend(game, moves)?,
                SidecarReader::Variations(reader) => reader.lend(game, moves)?,
                SidecarReader::Version1(reader) => {
                    (moves.clocks, moves.evals) = reader.get(game, moves.words.len())?
                }
            }
        }
        Ok(())
    }

    /// Returns a game that owns its moves and sidecars, and has the given tags and header.
    pub(crate) fn to_game(&self, index: usize, tags: Tags, header: Header) -> Result<Game> {
        let moves = self.with_words(index, self.moves_at(self.move_range(index..index + 1))?);
        let (mut whole, game) = (Game::from_moves(tags, header, moves), self.first + index);
        for reader in &self.sidecars {
            match reader {
                SidecarReader::Times(reader) => reader.copy(game, &mut whole)?,
                SidecarReader::Evals(reader) => reader.copy(game, &mut whole)?,
                SidecarReader::Annotations(reader) => reader.copy(game, &mut whole)?,
                SidecarReader::Variations(reader) => reader.copy(game, &mut whole)?,
                SidecarReader::Version1(reader) => {
                    let (clocks, evals) = reader.get(game, whole.words.len())?;
                    (whole.clocks, whole.evals) = (clocks.to_vec(), evals.to_vec());
                }
            }
        }
        let attached = self.attached.read(game, whole.words.len(), &whole.evals)?;
        whole.attached = (!attached.is_empty()).then(|| Box::new(attached));
        Ok(whole)
    }

    /// Returns a game's variations, if they were asked for and it has any.
    pub fn variations(&self, index: usize) -> Result<&Variations> {
        static NONE: Variations = Variations::NONE;
        for reader in &self.sidecars {
            if let SidecarReader::Variations(reader) = reader {
                return Ok(reader
                    .chunks
                    .get(self.first + index, self.plies[index].into())?
                    .first()
                    .unwrap_or(&NONE));
            }
        }
        Ok(&NONE)
    }

    /// Returns the time that each move of a game took. No search reads these times, so [`GameMoves`] does not carry
    /// them.
    pub fn elapsed(&self, index: usize) -> Result<&[Elapsed]> {
        for reader in &self.sidecars {
            if let SidecarReader::Times(reader) = reader
                && reader.sidecar == Sidecar::Elapsed
            {
                return reader
                    .chunks
                    .get(self.first + index, self.plies[index].into())
                    .map(bytemuck::cast_slice);
            }
        }
        Ok(&[])
    }
}
