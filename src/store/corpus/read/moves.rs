//! Reads the moves of a morsel's games, together with their starting positions, checks and sidecars.
//!
//! A morsel is a range of consecutive games in one segment, and a sidecar is data that only some games have, such as
//! clocks. The moves are borrowed from the mapped file. A sidecar is decompressed only if the caller asks for it.

use std::ops::Range;

use plyscan_engine::chess::{
    Annotation, Checks, Clock, Elapsed, Eval, GameMoves, MoveWord, Phases, Sidecar, Sidecars, State,
};
use shakmaty::CastlingMode;

use crate::corpus::format::chunks::ChunkReader;
use crate::corpus::format::codec::Coded;
use crate::corpus::format::part::Part;
use crate::corpus::format::records::{Noted, Start};
use crate::corpus::format::{chunks, headers, records};
use crate::corpus::{Morsel, Segment};
use crate::{Error, Result};

/// A reader of the moves of one morsel. Its methods refer to a game by its index in the morsel.
pub struct MorselMoves<'a> {
    pub(crate) segment: &'a Segment,
    /// The index of each game's first move among the segment's moves.
    pub(crate) offsets: &'a [u32],
    plies: &'a [u16],
    middlegames: &'a [u16],
    endgames: &'a [u16],
    starts: Vec<(usize, (State, CastlingMode))>,
    sidecars: Option<Box<SidecarReader<'a>>>,
    /// A bit for each move that says whether it gives check, and the index among the segment's moves of the first bit.
    checks: Option<(&'a [u64], usize)>,
    pub(crate) hides_moves: bool,
}

enum SidecarReader<'a> {
    Chunks {
        /// The index of the morsel's first game in the segment.
        first: usize,
        clocks: ChunkReader<'a, Clock>,
        evals: ChunkReader<'a, Eval>,
        annotations: ChunkReader<'a, Annotation>,
        elapsed: ChunkReader<'a, Elapsed>,
    },
    /// Version 1 stores clocks and evaluations uncompressed, at the offsets that these records give.
    Noted(Vec<(usize, Noted)>),
}

impl Morsel {
    /// Returns a reader of the morsel's moves. It may leave out the sidecars that are not in `wanted`.
    pub fn scores(&self, wanted: Sidecars) -> Result<MorselMoves<'_>> {
        let segment = self.segment();
        let starts = records::within::<Start>(segment.part(Part::Starts).all()?, self.range());
        let sidecars = if wanted == Sidecars::NONE {
            None
        } else if segment.entry().version == 1 {
            Some(Box::new(SidecarReader::Noted(self.noted()?)))
        } else {
            Some(Box::new(SidecarReader::Chunks {
                first: self.range().start,
                clocks: self.chunk_reader(wanted)?,
                evals: self.chunk_reader(wanted)?,
                annotations: self.chunk_reader(wanted)?,
                elapsed: self.chunk_reader(wanted)?,
            }))
        };
        Ok(MorselMoves {
            segment,
            offsets: self.column(headers::MOVES)?,
            plies: self.column(headers::PLIES)?,
            middlegames: self.column(headers::MIDDLEGAME)?,
            endgames: self.column(headers::ENDGAME)?,
            starts: starts.map(|(index, start)| (index, (start.state(), start.castling_mode()))).collect(),
            sidecars,
            checks: None,
            hides_moves: false,
        })
    }

    /// Returns ranges of game indices that contain every game with the sidecar, and possibly other games.
    pub fn may_have(&self, sidecar: Sidecar) -> Result<Vec<Range<usize>>> {
        let games = self.range();
        if self.segment().entry().version == 1 {
            let has = |noted: &Noted| match sidecar {
                Sidecar::Clocks => noted.clocks != Noted::ABSENT,
                Sidecar::Evals => noted.evals != Noted::ABSENT,
                Sidecar::Annotations | Sidecar::Elapsed => false,
            };
            let having = self.noted()?.into_iter().filter(|(_, noted)| has(noted));
            return Ok(having.map(|(index, _)| index..index + 1).collect());
        }
        let index = |game: usize| game.clamp(games.start, games.end) - games.start;
        let entries = chunks::overlapping(self.segment().part(Part::ChunkIndex(sidecar)), &games)?;
        Ok(entries
            .iter()
            .map(|entry| index(entry.first as usize)..index(entry.last.max(entry.first) as usize + 1))
            .collect())
    }

    fn chunk_reader<T: Coded>(&self, wanted: Sidecars) -> Result<ChunkReader<'_, T>> {
        let index = self.segment().part(Part::ChunkIndex(T::SIDECAR));
        let entries =
            if wanted.contains(T::SIDECAR) { chunks::overlapping(index, &self.range())? } else { &[] };
        Ok(ChunkReader::new(self.segment().part(Part::Chunks(T::SIDECAR)), entries))
    }

    fn noted(&self) -> Result<Vec<(usize, Noted)>> {
        let noted = records::within(self.segment().named_part("noted").all()?, self.range());
        Ok(noted.map(|(index, &noted)| (index, noted)).collect())
    }

    /// Returns the morsel's range of rows in the plies Parquet file.
    pub(crate) fn ply_rows(&self) -> Result<Range<usize>> {
        let scores = self.scores(Sidecars::NONE)?;
        let first = scores.offsets[0] as usize + self.range().start;
        Ok(first..first + (0..self.len()).map(|index| scores.positions(index)).sum::<usize>())
    }
}

fn listed<T>(list: &[(usize, T)], index: usize) -> Option<&T> {
    list.binary_search_by_key(&index, |&(index, _)| index).ok().map(|found| &list[found].1)
}

impl MorselMoves<'_> {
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
    /// need not be read.
    pub fn hiding_moves(self) -> Self {
        MorselMoves { hides_moves: true, ..self }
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
        let mut score = self.with_words(index, &words[..self.plies[index].into()]);
        self.add_sidecars(index, &mut score)?;
        Ok(score)
    }

    /// Builds a game's [`GameMoves`] from `words`. The sidecars are left out, which lets the caller construct the value
    /// in place.
    #[inline(always)]
    pub(crate) fn with_words<'s>(&'s self, index: usize, words: &'s [MoveWord]) -> GameMoves<'s> {
        let (start, castling_mode) =
            listed(&self.starts, index).unwrap_or(&(State::INITIAL, CastlingMode::Standard));

        let checks = self.checks.map(|(bits, before)| Checks {
            bits,
            first: (self.offsets[index] as usize).saturating_sub(before),
        });
        GameMoves {
            castling_mode: *castling_mode,
            checks,
            ..GameMoves::bare(start, words, self.phases(index))
        }
    }

    #[inline(always)]
    pub fn add_sidecars<'s>(&'s self, index: usize, score: &mut GameMoves<'s>) -> Result<()> {
        match &self.sidecars {
            Some(reader) => self.read_sidecars(reader, index, score),
            None => Ok(()),
        }
    }

    /// Returns the time that each move of a game took. No search reads these times, so [`GameMoves`] does not carry
    /// them.
    pub fn elapsed(&self, index: usize) -> Result<&[Elapsed]> {
        let Some(SidecarReader::Chunks { first, elapsed, .. }) = self.sidecars.as_deref() else {
            return Ok(&[]);
        };
        let times = elapsed.get(first + index)?;
        if !times.is_empty() && times.len() != usize::from(self.plies[index]) {
            return Err(self.segment.moves.damaged("a game's times do not fit its moves"));
        }
        Ok(times)
    }

    fn read_sidecars<'s>(
        &'s self,
        reader: &'s SidecarReader<'_>,
        index: usize,
        score: &mut GameMoves<'s>,
    ) -> Result<()> {
        match reader {
            SidecarReader::Chunks { first, clocks, evals, annotations, .. } => {
                score.clocks = clocks.get(first + index)?;
                score.evals = evals.get(first + index)?;
                score.annotations = annotations.get(first + index)?;
                let fits = |len: usize| len == 0 || len == score.words.len();
                if !fits(score.clocks.len()) || !fits(score.evals.len()) {
                    return Err(self
                        .segment
                        .moves
                        .damaged("a game's clocks or evaluations do not fit its moves"));
                }
            }
            SidecarReader::Noted(noted) => {
                let Some(noted) = listed(noted, index) else { return Ok(()) };
                let (notes, moves) = (self.segment.named_part("notes"), score.words.len());
                let len = |offset| if offset == Noted::ABSENT { 0 } else { moves };
                score.clocks = notes.values(noted.clocks as usize * 4, len(noted.clocks))?;
                score.evals = notes.values(noted.evals as usize * 4, len(noted.evals))?;
            }
        }
        Ok(())
    }
}
