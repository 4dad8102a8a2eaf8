//! This module evaluates header tests, and looks up the position and material indexes, for the games of a morsel.
//!
//! None of this reads any moves. A lookup whose result holds for a whole segment, such as the players who fit a name,
//! is cached, so that the other morsels of the segment can share it.

use std::borrow::Cow;
use std::hash::Hash;
use std::ops::{BitAnd, RangeInclusive};
use std::sync::{Arc, Mutex, PoisonError};

use fearless_simd::prelude::*;
use fearless_simd::{Simd, u8x64};
use foldhash::HashMap;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{Date, HeaderField};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::dispatch;
use plyscan_engine::language::{Comparison, HeaderSum, HeaderTest, Op, PlayerTest};
use shakmaty::Color;

use crate::Result;
use crate::columns::GameColumn;
use crate::corpus::{Codes, FieldLayout, ListedMaterial, Morsel, Visit};
use crate::scan::people::{found_spellings, players_where, retain_playing};
use crate::scan::plan::index_keys::{PositionKey, SmallMaterial};

/// The results of one kind of lookup, by a segment's first id and a key. In a union, several segments have the same number.
struct SegmentCache<K, V>(Mutex<HashMap<(u64, K), Arc<V>>>);

impl<K: Hash + Eq, V> SegmentCache<K, V> {
    fn new() -> Self {
        SegmentCache(Mutex::default())
    }

    /// Returns the result for the morsel's segment. No lock is held during `look_up`, so two threads may both run it.
    fn get(&self, morsel: &Morsel, key: K, look_up: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        let key = (morsel.segment().entry().first_game, key);
        let results = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = results().get(&key) {
            return Ok(known.clone());
        }
        let result = Arc::new(look_up()?);
        Ok(results().entry(key).or_insert(result).clone())
    }
}

/// Evaluates the tests that need no moves. A tester caches by segment, so it must be used with one corpus only.
pub struct HeaderTester {
    level: VectorLevel,
    /// The player ids that pass a test.
    players: SegmentCache<PlayerTest, Bits>,
    /// The visits to a board, with one list for each morsel, or `None` if the position index does not list the board.
    visits: SegmentCache<PositionKey, Option<Vec<Vec<Visit>>>>,
    /// The entries of the material index that meet a condition.
    materials: SegmentCache<SmallMaterial, Vec<ListedMaterial>>,
}

impl HeaderTester {
    pub fn new(level: VectorLevel) -> HeaderTester {
        let (players, visits, materials) = (SegmentCache::new(), SegmentCache::new(), SegmentCache::new());
        HeaderTester { level, players, visits, materials }
    }

    /// Clears the games that fail.
    pub fn retain(&self, test: &HeaderTest, morsel: &Morsel, games: &mut Bits) -> Result<()> {
        match test {
            HeaderTest::Within(field, range) => self.retain_within(*field, range, morsel, games)?,
            HeaderTest::Years(years) => {
                self.retain_within(HeaderField::Date, &Date::packed_years(years), morsel, games)?
            }
            HeaderTest::Days { first, last } => {
                self.retain_within(HeaderField::Date, &Date::packed_days(*first, *last), morsel, games)?;
                // Only the years at the two ends need the calendar.
                let year = |date: &Date| i64::from(date.year().unwrap_or(0));
                let (mut inside, years) = (games.clone(), year(first) + 1..=year(last) - 1);
                self.retain_within(HeaderField::Date, &Date::packed_years(&years), morsel, &mut inside)?;
                games.remove(&inside);
                let dates = morsel.values(HeaderField::Date)?;
                games.retain(|index| {
                    let days = Date(dates(index).unwrap_or(0) as u32).days();
                    days.is_some_and(|(earliest, latest)| first.0 <= earliest.0 && latest.0 <= last.0)
                });
                *games |= &inside;
            }
            HeaderTest::Sum(sum, comparison) => retain_by_sum(sum, *comparison, morsel, games)?,
            HeaderTest::Bit(number, bit) => {
                let field = morsel.values(number.field())?;
                games
                    .retain(|index| field(index).is_some_and(|value| number.value_in(value) >> bit & 1 == 1));
            }
            HeaderTest::Opening(words) => {
                let indices: Vec<usize> = games.iter().collect();
                let mut by_name = HashMap::default();
                for portion in morsel.portions(&[GameColumn::OpeningName], &indices)? {
                    let indices = &indices[portion];
                    for (&index, name) in indices.iter().zip(morsel.opening_names(indices)?) {
                        let fits = |name| {
                            *by_name.entry(name).or_insert_with_key(|name: &Cow<'_, str>| words.are_in(name))
                        };
                        games.set(index, name.is_some_and(fits));
                    }
                }
            }
            HeaderTest::Chess960 => *games &= &Bits::with_ones(morsel.len(), morsel.chess960_games()?),
            HeaderTest::Player(color, test) => self.retain_player(*color, test, morsel, games)?,
            HeaderTest::EventKinds(wanted) => {
                let mut kinds = morsel.event_kinds(&games.iter().collect::<Vec<_>>())?.into_iter();
                games.retain(|_| kinds.next().flatten().is_some_and(|kind| wanted.contains(&kind)));
            }
            HeaderTest::Tag { name, pattern } => {
                let fits = |value: &str| pattern.matches(value);
                let mut passes = morsel.test_tag(name, &games.iter().collect::<Vec<_>>(), fits)?.into_iter();
                games.retain(|_| passes.next() == Some(true));
            }
        }
        Ok(())
    }

    /// Returns the games that reach a board, or `None` if the position index does not list that board.
    pub fn reaching(&self, position: PositionKey, morsel: &Morsel) -> Result<Option<Bits>> {
        let visits = self.visits.get(morsel, position, || {
            let index = morsel.segment().position_index();
            let listed = index.with_board(&position.planes)?;
            let fitting =
                listed.iter().filter(|listed| position.turn.is_none_or(|turn| turn == listed.state().turn));
            Ok(if listed.is_empty() { None } else { Some(index.visits(fitting)?) })
        })?;
        let Some(visits) = &*visits else { return Ok(None) };
        Ok(Some(Bits::with_ones(
            morsel.len(),
            visits[morsel.index_in_segment()].iter().map(|visit| visit.index.into()),
        )))
    }

    /// Returns the games that have the material at some ply, or `None` if the segment has no material index.
    pub fn having(&self, material: &SmallMaterial, morsel: &Morsel) -> Result<Option<Bits>> {
        let listed = morsel.segment().materials()?;
        if listed.is_empty() {
            return Ok(None);
        }
        let fitting = || Ok(listed.iter().filter(|listed| material.fits(listed.key)).copied().collect());
        let fitting = self.materials.get(morsel, material.clone(), fitting)?;
        let mut having = Bits::zeros(morsel.len());
        for listed in fitting.iter() {
            morsel.games_with(listed)?.for_each(|index| having.set(index, true));
        }
        Ok(Some(having))
    }

    /// Clears the games whose `field` is outside `range`. The packed codes are compared with SIMD, and the values that
    /// are too large for their code are tested separately.
    fn retain_within(
        &self,
        field: HeaderField,
        range: &RangeInclusive<i64>,
        morsel: &Morsel,
        games: &mut Bits,
    ) -> Result<()> {
        let mut oversize = morsel.oversize(field)?;
        oversize.retain(|(index, value)| games.get(*index) && range.contains(value));
        let layout = FieldLayout::for_field(field);
        match layout.stored_range(range) {
            None => *games = Bits::zeros(games.len()),
            Some(stored) => {
                let (mask, low, high) = (layout.mask, *stored.start(), *stored.end());
                let codes = morsel.codes(&layout)?;
                dispatch!(self.level, simd => match codes {
                    Codes::Bytes(codes) => retain_between(simd, codes, [mask, low, high].map(|bits| bits as u8), games),
                    Codes::Halves(codes) => retain_between(simd, codes, [mask, low, high].map(|bits| bits as u16), games),
                    Codes::Words(codes) => retain_between(simd, codes, [mask, low, high], games),
                });
            }
        }
        oversize.into_iter().for_each(|(index, _)| games.set(index, true));
        Ok(())
    }

    fn retain_player(
        &self,
        color: Color,
        test: &PlayerTest,
        morsel: &Morsel,
        games: &mut Bits,
    ) -> Result<()> {
        let (fitting, player_ids) = (self.fitting_players(morsel, test)?, morsel.player_ids(color)?);
        retain_playing(&fitting, player_ids, games);
        let (PlayerTest::Person(query), true) = (test, games.any()) else { return Ok(()) };

        // Several people can have one spelling, and then their FIDE ids tell them apart.
        let (found, fide_ids) = (found_spellings(morsel.corpus(), query)?, morsel.fide_ids()?);
        let players = morsel.segment().players()?;
        for index in games.clone().iter() {
            let fide_id = fide_ids.as_ref().and_then(|ids| *ids[index].get(color));
            games.set(
                index,
                players.name(player_ids[index] as usize)?.is_some_and(|name| found.has(name, fide_id)),
            );
        }
        Ok(())
    }

    /// Returns a bit for each player id of the morsel's segment.
    fn fitting_players(&self, morsel: &Morsel, test: &PlayerTest) -> Result<Arc<Bits>> {
        self.players.get(morsel, test.clone(), || match test {
            PlayerTest::Pattern(pattern) => players_where(morsel.segment(), |name| pattern.matches(name)),
            PlayerTest::Person(query) => {
                let found = found_spellings(morsel.corpus(), query)?;
                players_where(morsel.segment(), |name| found.has_text(name))
            }
        })
    }
}

/// Returns a function from a game's index to the value of `sum`, which is `None` if a term is unknown. The query
/// language has already checked that the sum cannot overflow.
pub fn header_sum<'a>(
    sum: &HeaderSum,
    morsel: &'a Morsel,
) -> Result<impl Fn(usize) -> Option<i64> + use<'a>> {
    let terms = sum.iter().map(|&(weight, number)| Ok((weight, number, morsel.values(number.field())?)));
    let terms = terms.collect::<Result<Vec<_>>>()?;
    Ok(move |index| {
        terms.iter().map(|(weight, number, field)| Some(weight * number.value_in(field(index)?))).sum()
    })
}

/// Keeps the games whose `sum` passes the comparison. It adds one term at a time for all games, which is much faster than
/// [`header_sum`].
fn retain_by_sum(sum: &HeaderSum, comparison: Comparison, morsel: &Morsel, games: &mut Bits) -> Result<()> {
    const UNKNOWN: i64 = i64::MIN;
    let indices = Morsel::indices_of(games);
    let mut totals = vec![0; indices.len()];
    for &(weight, number) in sum.iter() {
        for (total, value) in totals.iter_mut().zip(morsel.values_at(number.field(), &indices, UNKNOWN)?) {
            let is_known = *total != UNKNOWN && value != UNKNOWN;
            *total = if is_known { *total + weight * number.value_in(value) } else { UNKNOWN };
        }
    }
    let (values, is_inverted) = (comparison.range(), comparison.op == Op::Unequal);
    let passes = |total: &i64| (*total != UNKNOWN) & (values.contains(total) != is_inverted);
    if indices.len() == games.len() {
        let word = |totals: &[i64]| {
            (0..).zip(totals).fold(0, |bits, (bit, total)| bits | u64::from(passes(total)) << bit)
        };
        let words = VectorLevel::best().run(
            #[inline(always)]
            || totals.chunks(64).map(word).collect(),
        );
        *games = Bits::from_words(words, games.len());
    } else {
        let mut totals = totals.iter();
        games.retain(|_| totals.next().is_some_and(passes));
    }
    Ok(())
}

/// Keeps the games whose masked code lies from `low` to `high`, 64 at a time.
#[inline(always)]
fn retain_between<S: Simd, T>(simd: S, codes: &[T], [mask, low, high]: [T; 3], games: &mut Bits)
where
    T: Copy + Ord + BitAnd<Output = T>,
{
    let passes = |code: T| (code & mask >= low) & (code & mask <= high);
    let (blocks, rest) = codes.as_chunks::<64>();
    games.retain_words(
        #[inline(always)]
        |block, _| match blocks.get(block) {
            Some(block) => {
                let mut bytes = [0u8; 64];
                for (byte, &code) in bytes.iter_mut().zip(block) {
                    *byte = u8::from(passes(code)).wrapping_neg();
                }
                u8x64::load_array(simd, bytes).simd_eq(0xff).to_bitmask()
            }
            None => rest.iter().rev().fold(0, |bits, &code| bits << 1 | u64::from(passes(code))),
        },
    );
}
