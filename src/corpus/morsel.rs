//! A morsel is what one thread scans at a time: consecutive games of one segment. Its methods name
//! a game by its index within the morsel.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, StringArray};
use bytemuck::Pod;
use shakmaty::{ByColor, CastlingMode, Color};

use super::headers::{self, BLOCK_GAMES, Codes, FieldLayout, HEADER_BYTES, PackedColumn, STORED_FIELDS};
use super::records::{self, Noted, Oversize, Start};
use super::{Feature, Segment, skip};
use crate::Result;
use crate::chess::{
    Date, Eco, Game, GameId, Header, HeaderField, Keyword, MoveWord, Phases, Score, State, Tags, TimeControl,
};
use crate::columns::{BATCH_BYTES, GameColumn, read_tags, score, tag_pairs};

/// Divides [`BLOCK_GAMES`], so that a morsel lies in one block.
pub const MORSEL_GAMES: usize = 1 << 13;

#[derive(Clone, Debug)]
pub struct Morsel {
    segment: Arc<Segment>,
    /// Within the segment.
    games: Range<usize>,
}

impl Morsel {
    pub fn all_of(segment: &Arc<Segment>) -> impl Iterator<Item = Morsel> {
        (0..segment.entry().games as usize)
            .step_by(MORSEL_GAMES)
            .map(|first| Morsel::starting_at(segment, first))
    }

    pub fn holding(segment: &Arc<Segment>, id: GameId) -> Option<Morsel> {
        let game =
            id.0.checked_sub(segment.entry().first_game)
                .filter(|&game| game < segment.entry().games.into())?;
        Some(Morsel::starting_at(segment, game as usize / MORSEL_GAMES * MORSEL_GAMES))
    }

    fn starting_at(segment: &Arc<Segment>, first: usize) -> Morsel {
        Morsel {
            segment: segment.clone(),
            games: first..(first + MORSEL_GAMES).min(segment.entry().games as usize),
        }
    }

    pub fn segment(&self) -> &Segment {
        &self.segment
    }

    pub fn len(&self) -> usize {
        self.games.len()
    }

    pub fn id(&self, index: usize) -> GameId {
        GameId(self.segment.entry().first_game + (self.games.start + index) as u64)
    }

    pub fn index_of(&self, id: GameId) -> Option<usize> {
        id.0.checked_sub(self.id(0).0).filter(|&index| index < self.len() as u64).map(|index| index as usize)
    }

    /// The first game of the morsel's block, and how many the block has.
    fn block(&self) -> (usize, usize) {
        let first = self.games.start / BLOCK_GAMES * BLOCK_GAMES;
        (first, BLOCK_GAMES.min(self.segment.entry().games as usize - first))
    }

    fn column<T: Pod>(&self, column: PackedColumn) -> Result<&[T]> {
        let (first, games) = self.block();
        let offset = first * HEADER_BYTES + column.offset * games + (self.games.start - first) * column.width;
        self.segment.headers.values(offset, self.len())
    }

    pub fn codes(&self, layout: &FieldLayout) -> Result<Codes<'_>> {
        Ok(match layout.column.width {
            1 => Codes::Bytes(self.column(layout.column)?),
            2 => Codes::Halves(self.column(layout.column)?),
            _ => Codes::Words(self.column(layout.column)?),
        })
    }

    /// The indices and values that the field's column is too narrow for. It has them as unknown.
    pub fn oversize(&self, field: HeaderField) -> Result<Vec<(usize, i64)>> {
        let records = records::within::<Oversize>(self.segment.oversize.all()?, self.games.clone());
        let of_field = records.filter(|(_, record)| STORED_FIELDS.get(record.field as usize) == Some(&field));
        Ok(of_field.map(|(index, record)| (index, record.value)).collect())
    }

    /// The value of a field by index.
    pub fn values(&self, field: HeaderField) -> Result<impl Fn(usize) -> Option<i64>> {
        let layout = FieldLayout::of(field);
        let (codes, oversize) = (self.codes(&layout)?, self.oversize(field)?);
        Ok(move |index| {
            let listed =
                || Some(oversize[oversize.binary_search_by_key(&index, |&(index, _)| index).ok()?].1);
            layout.decode(codes.get(index)).or_else(listed)
        })
    }

    pub fn player_ids(&self, color: Color) -> Result<&[u32]> {
        self.column(headers::player(color))
    }

    /// One bit for each game that may have the feature; `None` if the index does not record it.
    pub fn feature(&self, feature: Feature) -> Result<Option<&[u64]>> {
        feature.column().map(|column| self.skip_column(column)).transpose()
    }

    pub(super) fn skip_column(&self, column: usize) -> Result<&[u64]> {
        let (first, games) = self.block();
        let word =
            first / 64 * skip::column_count() + column * games.div_ceil(64) + (self.games.start - first) / 64;
        self.segment.skip.values(word * 8, self.len().div_ceil(64))
    }

    /// Clocks and evaluations are left out unless they are asked for.
    pub fn scores(&self, with_notes: bool) -> Result<Scores<'_>> {
        let starts = records::within::<Start>(self.segment.starts.all()?, self.games.clone());
        let noted = if with_notes { self.segment.noted.all()? } else { &[] };
        Ok(Scores {
            segment: &self.segment,
            offsets: self.column(headers::MOVES)?,
            plies: self.column(headers::PLIES)?,
            middlegames: self.column(headers::MIDDLEGAME)?,
            endgames: self.column(headers::ENDGAME)?,
            starts: starts.map(|(index, start)| (index, (start.state(), start.castling_mode()))).collect(),
            noted: records::within(noted, self.games.clone()).map(|(index, &noted)| (index, noted)).collect(),
        })
    }

    /// A column of `games`, for indices that rise.
    pub fn array(&self, column: GameColumn, indices: &[usize]) -> Result<ArrayRef> {
        let each = || indices.iter().copied();

        Ok(match column {
            GameColumn::Id => {
                Arc::new(Int64Array::from_iter_values(each().map(|index| self.id(index).0 as i64)))
            }
            GameColumn::Player(color) => {
                let (ids, players) = (self.player_ids(color)?, self.segment.players()?);
                Arc::new(
                    each().map(|index| players.name(ids[index] as usize)).collect::<Result<StringArray>>()?,
                )
            }
            GameColumn::Score => {
                let scores = self.scores(false)?;
                score::array(
                    &each()
                        .map(|index| Ok((self.id(index), scores.get(index)?)))
                        .collect::<Result<Vec<_>>>()?,
                )?
            }
            GameColumn::Tag(_) | GameColumn::Tags => self.stored_array(column, indices)?,
            GameColumn::Header(column) => column.array(each().map(self.values(column.field())?)),
        })
    }

    /// A column as the games Parquet has it.
    pub(super) fn stored_array(&self, column: GameColumn, indices: &[usize]) -> Result<ArrayRef> {
        self.segment.games.read_column(column.index(), indices.iter().map(|index| self.games.start + index))
    }

    /// The morsel's rows in the plies Parquet.
    pub(super) fn ply_rows(&self) -> Result<Range<usize>> {
        let scores = self.scores(false)?;
        let first = scores.offsets[0] as usize + self.games.start;
        Ok(first..first + (0..self.len()).map(|index| scores.positions(index)).sum::<usize>())
    }

    /// Whether the tag `name` of each of these games passes `test`. A game without it does not.
    pub fn test_tag(
        &self,
        name: &str,
        indices: &[usize],
        mut test: impl FnMut(&str) -> bool,
    ) -> Result<Vec<bool>> {
        let mut passes = Vec::with_capacity(indices.len());
        for portion in self.portions(&[GameColumn::Tags], indices)? {
            let tags = self.stored_array(GameColumn::Tags, &indices[portion])?;
            for mut pairs in tag_pairs(&tags)? {
                let pair = pairs.find(|(known, _)| known.eq_ignore_ascii_case(name));
                passes.push(pair.is_some_and(|(_, value)| test(value)));
            }
        }
        Ok(passes)
    }

    /// For indices that rise.
    pub fn tags(&self, indices: &[usize]) -> Result<Vec<Tags>> {
        if indices.is_empty() {
            return Ok(Vec::new());
        }
        read_tags(&self.stored_array(GameColumn::Tags, indices)?)
    }

    /// Cuts rising indices into runs whose values in `columns` fit in a batch. It is nearly always one.
    pub fn portions(&self, columns: &[GameColumn], indices: &[usize]) -> Result<Vec<Range<usize>>> {
        let is_wide = |column: &GameColumn| match column {
            GameColumn::Tag(_) | GameColumn::Tags => Ok(true),
            GameColumn::Player(_) => Ok(self.segment.longest_name()? * indices.len() > BATCH_BYTES),
            GameColumn::Score => {
                let plies: &[u16] = self.column(headers::PLIES)?;
                Ok(plies.iter().map(|&plies| usize::from(plies) * size_of::<MoveWord>()).sum::<usize>()
                    > BATCH_BYTES)
            }
            GameColumn::Id | GameColumn::Header(_) => Ok(false),
        };
        let mut ends = vec![indices.len()];
        if columns.iter().map(is_wide).collect::<Result<Vec<_>>>()?.contains(&true) {
            // The compiler ends a row group early when its games are large.
            let groups = self.segment.games.group_ends()?.into_iter();
            ends.splice(
                0..0,
                groups.map(|end| indices.partition_point(|index| self.games.start + index < end)),
            );
        }
        let starts = [0].into_iter().chain(ends.iter().copied());
        Ok(starts.zip(&ends).map(|(start, &end)| start..end).filter(|run| !run.is_empty()).collect())
    }

    /// Whole games, for indices that rise.
    pub fn games(&self, indices: &[usize]) -> Result<Vec<Game>> {
        let scores = self.scores(true)?;
        let readers = STORED_FIELDS
            .into_iter()
            .map(|field| Ok((field, self.values(field)?)))
            .collect::<Result<Vec<_>>>()?;
        let tags = self.tags(indices)?;
        let game = |(&index, tags)| {
            let score = scores.get(index)?;
            Ok(Game {
                tags,
                header: header(|wanted| {
                    readers.iter().find(|(field, _)| *field == wanted).and_then(|(_, read)| read(index))
                }),
                start: (*score.start != State::INITIAL).then(|| Box::new(*score.start)),
                castling_mode: score.castling_mode,
                words: score.words.to_vec(),
                phases: score.phases,
                clocks: score.clocks.to_vec(),
                evals: score.evals.to_vec(),
            })
        };
        indices.iter().zip(tags).map(game).collect()
    }
}

fn header(value: impl Fn(HeaderField) -> Option<i64>) -> Header {
    let number = |field| value(field).map(|value| value as i32);
    let index = |field| value(field).map(|value| value as usize);
    Header {
        outcome: index(HeaderField::Outcome).and_then(Keyword::from_index).unwrap_or_default(),
        termination: index(HeaderField::Termination).and_then(Keyword::from_index),
        eco: value(HeaderField::Eco).and_then(|index| Eco::from_index(index as u16)),
        ratings: ByColor::new_with(|color| number(HeaderField::Rating(color))),
        date: Date(value(HeaderField::Date).unwrap_or(0) as u32),
        time_control: number(HeaderField::TimeBase)
            .zip(number(HeaderField::TimeIncrement))
            .map(|(base, increment)| TimeControl { base, increment }),
        speed: index(HeaderField::Speed).and_then(Keyword::from_index),
    }
}

/// The moves of a morsel's games.
pub struct Scores<'a> {
    segment: &'a Segment,
    offsets: &'a [u32],
    plies: &'a [u16],
    middlegames: &'a [u16],
    endgames: &'a [u16],
    starts: Vec<(usize, (State, CastlingMode))>,
    noted: Vec<(usize, Noted)>,
}

impl Scores<'_> {
    pub fn positions(&self, index: usize) -> usize {
        usize::from(self.plies[index]) + 1
    }

    /// Where the game starts in the moves file.
    #[inline(always)]
    fn first_byte(&self, index: usize) -> usize {
        self.offsets[index] as usize * size_of::<MoveWord>()
    }

    /// Fetches the first moves of scattered games all at once; replay would wait for each in turn.
    pub fn preload(&self, indices: impl Iterator<Item = usize>) {
        const CACHE_LINE: usize = 64;
        for offset in indices.map(|index| self.first_byte(index)) {
            self.segment.moves.preload(offset);
            self.segment.moves.preload(offset + CACHE_LINE);
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Result<Score<'_>> {
        fn listed<T>(list: &[(usize, T)], index: usize) -> Option<&T> {
            list.binary_search_by_key(&index, |&(index, _)| index).ok().map(|found| &list[found].1)
        }
        let moves = usize::from(self.plies[index]);
        let (start, castling_mode) =
            listed(&self.starts, index).unwrap_or(&(State::INITIAL, CastlingMode::Standard));
        let mut score = Score {
            start,
            castling_mode: *castling_mode,
            words: self.segment.moves.values(self.first_byte(index), moves)?,
            phases: Phases { middlegame: self.middlegames[index], endgame: self.endgames[index] },
            clocks: &[],
            evals: &[],
        };
        if let Some(noted) = listed(&self.noted, index) {
            let len = |offset| if offset == Noted::ABSENT { 0 } else { moves };
            score.clocks = self.segment.notes.values(noted.clocks as usize * 4, len(noted.clocks))?;
            score.evals = self.segment.notes.values(noted.evals as usize * 4, len(noted.evals))?;
        }
        Ok(score)
    }
}
