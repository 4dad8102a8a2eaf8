//! This module reads the header fields, tags and whole games of a morsel.
//!
//! A morsel is what one thread scans at a time: up to [`MORSEL_GAMES`] consecutive games of one segment. Its methods
//! refer to a game by its index within the morsel. Header fields come from the mapped segment file and are cheap to
//! read, whereas tags have to be decoded from the games Parquet file.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Int64Array, StringArray, TimestampMillisecondBuilder};
use bytemuck::Pod;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{
    Date, Eco, EventKind, EventTags, Game, GameId, Header, HeaderField, Keyword, MoveWord, Sidecars, Tags,
    TimeControl,
};
use plyscan_engine::cpu::VectorLevel;
use shakmaty::{ByColor, Color};

use crate::Result;
use crate::columns::{BATCH_BYTES, GameColumn, event_kind_array, read_tags, score, tag_pairs, timestamp};
use crate::corpus::format::conditions::{ConditionIndex, ConditionKey};
use crate::corpus::format::headers::{
    self, BLOCK_GAMES, Codes, FieldLayout, HEADER_BYTES, MORSEL_GAMES, PackedColumn, STORED_FIELDS,
};
use crate::corpus::format::part::Part;
use crate::corpus::format::records::{self, Oversize, Start};
use crate::corpus::{Corpus, Segment};
use crate::openings::Openings;

/// Identifies a morsel without opening its segment. These ids sort in the order of the morsels' games.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MorselId {
    /// The segment's index in the manifest.
    pub segment: u32,
    /// The index in the segment of the morsel's first game.
    pub first: u32,
}

#[derive(Clone, Debug)]
pub struct Morsel {
    corpus: Corpus,
    segment: Arc<Segment>,
    /// The indices in the segment of the morsel's games.
    games: Range<usize>,
}

impl Morsel {
    /// Returns the morsel that holds the game with this index in the segment.
    pub(crate) fn holding(corpus: &Corpus, segment: Arc<Segment>, game: usize) -> Morsel {
        let first = game / MORSEL_GAMES * MORSEL_GAMES;
        Morsel {
            games: first..(first + MORSEL_GAMES).min(segment.entry().games as usize),
            segment,
            corpus: corpus.clone(),
        }
    }

    pub fn corpus(&self) -> &Corpus {
        &self.corpus
    }

    /// Returns the indices in the segment of the morsel's games.
    pub(crate) fn range(&self) -> Range<usize> {
        self.games.clone()
    }

    /// Returns the index of this morsel among the morsels of its segment.
    pub fn index_in_segment(&self) -> usize {
        self.games.start / MORSEL_GAMES
    }

    /// Returns the stored bit of each game for a condition, or `None` if the segment lacks the attachment.
    pub fn stored_answers(&self, attachment: &str, key: ConditionKey) -> Result<Option<&[u64]>> {
        let Some(part) = self.segment().attached_part(attachment, &key.part_name()) else { return Ok(None) };
        // A morsel begins at a multiple of 64 games.
        part.values(self.range().start / 8, self.len().div_ceil(64))
            .map(Some)
            .map_err(ConditionIndex::with_advice)
    }

    pub fn segment(&self) -> &Segment {
        &self.segment
    }

    pub fn len(&self) -> usize {
        self.games.len()
    }

    pub fn id(&self, index: usize) -> GameId {
        self.segment.id(self.games.start + index)
    }

    pub fn ids(&self, indices: &[usize]) -> Vec<GameId> {
        indices.iter().map(|&index| self.id(index)).collect()
    }

    pub fn index_of(&self, id: GameId) -> Option<usize> {
        self.segment.index_of(id).filter(|game| self.games.contains(game)).map(|game| game - self.games.start)
    }

    /// Returns the index in the segment of the first game of the header block that holds this morsel, and the number of
    /// games in that block.
    pub(crate) fn block(&self) -> (usize, usize) {
        let first = self.games.start / BLOCK_GAMES * BLOCK_GAMES;
        (first, BLOCK_GAMES.min(self.segment.entry().games as usize - first))
    }

    pub(crate) fn column<T: Pod>(&self, column: PackedColumn) -> Result<&[T]> {
        let (first, games) = self.block();
        let offset = first * HEADER_BYTES + column.offset * games + (self.games.start - first) * column.width;
        self.segment.part(Part::Headers).values(offset, self.len())
    }

    pub fn codes(&self, layout: &FieldLayout) -> Result<Codes<'_>> {
        Ok(match layout.column.width {
            1 => Codes::Bytes(self.column(layout.column)?),
            2 => Codes::Halves(self.column(layout.column)?),
            _ => Codes::Words(self.column(layout.column)?),
        })
    }

    /// Returns the index and value of each game whose value does not fit the field's column. The column itself marks
    /// those values as unknown.
    pub fn oversize(&self, field: HeaderField) -> Result<Vec<(usize, i64)>> {
        let all: &[Oversize] = self.segment.part(Part::Oversize).all()?;
        let records = records::within(all, self.range(), |record| record.game);
        let in_field = records.filter(|(_, record)| STORED_FIELDS.get(record.field as usize) == Some(&field));
        Ok(in_field.map(|(index, record)| (index, record.value)).collect())
    }

    /// Returns a function from a game's index to its value of the field, which is `None` if it is unknown.
    pub fn values(&self, field: HeaderField) -> Result<impl Fn(usize) -> Option<i64>> {
        let layout = FieldLayout::for_field(field);
        let (codes, oversize) = (self.codes(&layout)?, self.oversize(field)?);
        Ok(move |index| {
            let listed =
                || Some(oversize[oversize.binary_search_by_key(&index, |&(index, _)| index).ok()?].1);
            layout.decode(codes.get(index)).or_else(listed)
        })
    }

    /// Lists the selected games of a morsel by their indices, as [`Morsel::values_at`] takes them.
    pub fn indices_of(games: &Bits) -> Vec<u16> {
        if games.count() == games.len() {
            (0..games.len() as u16).collect()
        } else {
            games.iter().map(|index| index as u16).collect()
        }
    }

    /// Returns the field's value for each of these games, and `unknown` for a game that lacks it. For many games this is
    /// several times as fast as [`Morsel::values`].
    pub fn values_at(&self, field: HeaderField, indices: &[u16], unknown: i64) -> Result<Vec<i64>> {
        if !self.oversize(field)?.is_empty() {
            let values = self.values(field)?;
            return Ok(indices.iter().map(|&index| values(index.into()).unwrap_or(unknown)).collect());
        }
        let layout = FieldLayout::for_field(field);
        let mut values = self.codes(&layout)?.at(indices);
        VectorLevel::best().run(
            #[inline(always)]
            || layout.decode_all(&mut values, unknown),
        );
        Ok(values)
    }

    /// Returns the index and the starting position of each game of Chess960, from a set-up position or with a null
    /// move.
    pub(crate) fn starts(&self) -> Result<impl Iterator<Item = (usize, &Start)>> {
        Ok(records::within(self.segment.part(Part::Starts).all()?, self.range(), |start: &Start| start.game))
    }

    /// Returns the indices of the Chess960 games.
    pub fn chess960_games(&self) -> Result<impl Iterator<Item = usize>> {
        Ok(self.starts()?.filter(|(_, start)| start.castling_mode().is_chess960()).map(|(index, _)| index))
    }

    pub fn player_ids(&self, color: Color) -> Result<&[u32]> {
        self.column(headers::player(color))
    }

    /// Builds a column of the table `games` for these games. The indices must be ascending.
    pub fn array(&self, column: GameColumn, indices: &[usize]) -> Result<ArrayRef> {
        let each = || indices.iter().copied();

        Ok(match column {
            GameColumn::Id => {
                Arc::new(Int64Array::from_iter_values(each().map(|index| self.id(index).0 as i64)))
            }
            GameColumn::Corpus => {
                let (name, _) = self.corpus.origin_of(self.id(0));
                Arc::new(StringArray::from_iter_values(each().map(|_| &name)))
            }
            GameColumn::IdInCorpus => {
                let (_, first) = self.corpus.origin_of(self.id(0));
                Arc::new(Int64Array::from_iter_values(
                    each().map(|index| (self.id(index).0 - first.0) as i64),
                ))
            }
            GameColumn::Player(color) => {
                let (ids, players) = (self.player_ids(color)?, self.segment.players()?);
                Arc::new(players.names(each().map(|index| ids[index] as usize))?)
            }
            GameColumn::Score => {
                let morsel_moves = self.moves(Sidecars::NONE)?;
                score::array(
                    &each()
                        .map(|index| Ok((self.id(index), morsel_moves.get(index)?)))
                        .collect::<Result<Vec<_>>>()?,
                )?
            }
            GameColumn::Tag(_) | GameColumn::Tags => self.stored_array(column, indices)?,
            GameColumn::EventKind => event_kind_array(self.event_kinds(indices)?),
            GameColumn::OpeningName => {
                Arc::new(self.opening_names(indices)?.into_iter().collect::<StringArray>())
            }
            GameColumn::Timestamp => {
                let mut times = TimestampMillisecondBuilder::new();
                for portion in self.portions(&[GameColumn::Tags], indices)? {
                    times.extend(
                        tag_pairs(&self.stored_array(GameColumn::Tags, &indices[portion])?)?.map(timestamp),
                    );
                }
                Arc::new(times.finish())
            }
            GameColumn::Header(column) => column.array(each().map(self.values(column.field())?)),
        })
    }

    /// Reads a column from the games Parquet file. A column that was added after the segment was written is computed
    /// from the games.
    pub(crate) fn stored_array(&self, column: GameColumn, indices: &[usize]) -> Result<ArrayRef> {
        let table = &self.segment.games;
        let column_index = if column == GameColumn::Tags {
            Some(table.require(&column.field())?)
        } else {
            table.find(&column.field())?
        };
        match column_index {
            Some(column_index) => {
                table.read_column(column_index, indices.iter().map(|index| self.games.start + index))
            }
            None => column.array(&self.ids(indices), &self.games(indices)?),
        }
    }

    /// Returns what [`opening_name`](crate::openings::opening_name) gives for these games, but reads
    /// the tags of only the games that have no named position. The indices must be ascending.
    pub fn opening_names(&self, indices: &[usize]) -> Result<Vec<Option<Cow<'static, str>>>> {
        let (morsel_moves, openings) = (self.moves(Sidecars::NONE)?, Openings::built_in());
        let (mut names, mut unnamed) = (Vec::with_capacity(indices.len()), Vec::new());
        for &index in indices {
            let moves = morsel_moves.get(index)?;
            let opening = openings.name_line(moves.start, moves.words);
            if opening.is_none() {
                unnamed.push(index);
            }
            names.push(opening.map(|opening| Cow::Borrowed(opening.name.as_str())));
        }
        if !unnamed.is_empty() {
            self.for_each_tags(&unnamed, |index, tags| {
                names[indices.partition_point(|&earlier| earlier < index)] =
                    tags.opening_with_variation().map(Cow::Owned);
            })?;
        }
        Ok(names)
    }

    /// Guesses the kind of each game's event from its tags. The indices must be ascending.
    pub fn event_kinds(&self, indices: &[usize]) -> Result<Vec<Option<EventKind>>> {
        let mut kinds = Vec::with_capacity(indices.len());
        let has_types = self.segment.may_have_any_tag(&[EventTags::TYPE_TAG])?;
        for portion in self.portions(&[GameColumn::Tags], indices)? {
            let indices = &indices[portion];
            if has_types {
                kinds.extend(EventKind::guess(self.tags(indices)?.iter().map(EventTags::from_tags)));
                continue;
            }
            // These two tags have columns of their own, which are read much faster than all tags.
            let read = |name| self.stored_array(GameColumn::Tag(name), indices);
            let (events, sites) = (read("Event")?, read("Site")?);
            let pairs = events.as_string::<i32>().iter().zip(sites.as_string::<i32>());
            kinds.extend(EventKind::guess(pairs.map(|(event, site)| EventTags {
                event_type: None,
                event,
                site,
            })));
        }
        Ok(kinds)
    }

    /// Returns, for each of these games, whether its tag `name` passes `test`. A game without that tag fails.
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

    /// Calls `visit` with the index and tags of each game, in bounded memory. The indices must be ascending.
    pub fn for_each_tags(&self, indices: &[usize], mut visit: impl FnMut(usize, &Tags)) -> Result<()> {
        for portion in self.portions(&[GameColumn::Tags], indices)? {
            let indices = &indices[portion];
            indices.iter().zip(self.tags(indices)?).for_each(|(&index, tags)| visit(index, &tags));
        }
        Ok(())
    }

    /// Reads the tags of these games. The indices must be ascending.
    pub fn tags(&self, indices: &[usize]) -> Result<Vec<Tags>> {
        if indices.is_empty() {
            return Ok(Vec::new());
        }
        read_tags(&self.stored_array(GameColumn::Tags, indices)?)
    }

    /// Splits ascending `indices` into ranges of that slice whose values in `columns` fit in one batch. There is nearly
    /// always just one range.
    pub fn portions(&self, columns: &[GameColumn], indices: &[usize]) -> Result<Vec<Range<usize>>> {
        let is_wide = |column: &GameColumn| match column {
            GameColumn::Tag(_) | GameColumn::Tags | GameColumn::OpeningName => Ok(true),
            GameColumn::Player(_) => Ok(self.segment.longest_name()? * indices.len() > BATCH_BYTES),
            GameColumn::Score => {
                let plies: &[u16] = self.column(headers::PLIES)?;
                Ok(plies.iter().map(|&plies| usize::from(plies) * size_of::<MoveWord>()).sum::<usize>()
                    > BATCH_BYTES)
            }
            GameColumn::Id
            | GameColumn::Header(_)
            | GameColumn::EventKind
            | GameColumn::Timestamp
            | GameColumn::Corpus
            | GameColumn::IdInCorpus => Ok(false),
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

    /// Reads whole games, with their tags, sidecars and attached data. The indices must be ascending.
    pub fn games(&self, indices: &[usize]) -> Result<Vec<Game>> {
        let morsel_moves = self
            .moves(Sidecars::ALL)?
            .with_columns(self.corpus.user_columns().iter().map(|column| column.name))?;
        let header_of = self.headers()?;
        let game = |(&index, tags)| morsel_moves.to_game(index, tags, header_of(index));
        indices.iter().zip(self.tags(indices)?).map(game).collect()
    }

    /// Returns what [`Game::caption`] gives for these games, without reading their tags. The indices must be ascending.
    pub fn captions(&self, indices: &[usize]) -> Result<Vec<String>> {
        let (header_of, mut captions) = (self.headers()?, Vec::with_capacity(indices.len()));
        for portion in self.portions(&Color::ALL.map(GameColumn::Player), indices)? {
            let indices = &indices[portion];
            let [white, black] = Color::ALL.map(|color| self.array(GameColumn::Player(color), indices));
            let (white, black) = (white?, black?);
            let players = white.as_string::<i32>().iter().zip(black.as_string::<i32>());
            for (&index, (white, black)) in indices.iter().zip(players) {
                captions.push(header_of(index).caption(ByColor { white, black }));
            }
        }
        Ok(captions)
    }

    /// Returns a function from a game's index to its header.
    fn headers(&self) -> Result<impl Fn(usize) -> Header> {
        let readers = STORED_FIELDS
            .into_iter()
            .map(|field| Ok((field, self.values(field)?)))
            .collect::<Result<Vec<_>>>()?;
        Ok(move |index| {
            header(|wanted| {
                readers.iter().find(|(field, _)| *field == wanted).and_then(|(_, read)| read(index))
            })
        })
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
