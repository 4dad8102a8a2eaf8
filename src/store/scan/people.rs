//! This module works out which people a player's name refers to, by reading the related spellings from a corpus, with
//! their careers and FIDE ids.
//!
//! Whose games `Alder,A` has depends on the other Alders of the corpus, so the predicate `player` is
//! answered for the whole corpus at once, and the answer is kept. It is worked out without the thread
//! pool, as the threads of a scan wait for it.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use foldhash::{HashMap, HashSet};
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{
    Career, Date, FideId, FoundSpellings, HeaderField, Keyword, NameQuery, Outcome, People, PlayerSpelling,
};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::dispatch;
use rayon::prelude::*;
use shakmaty::Color;

use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::{Corpus, Morsel, Segment};

/// Returns the spellings whose games `player(query)` selects.
pub fn found_spellings(corpus: &Corpus, query: &NameQuery) -> Result<Arc<FoundSpellings>> {
    corpus
        .cached_spellings(query, || Ok(FoundSpellings::new(&people_with_surname(corpus, query)?.find(query))))
}

/// Returns the people whom the query may find, and their namesakes.
pub fn people_with_surname(corpus: &Corpus, query: &NameQuery) -> Result<Arc<People>> {
    corpus.cached_namesakes(query, || read_people_with_surname(corpus, query))
}

fn read_people_with_surname(corpus: &Corpus, query: &NameQuery) -> Result<People> {
    let mut spellings = spellings_on_this_thread(corpus, |text| query.concerns(text))?;

    // A FIDE id leads to spellings that look nothing like the query, such as a maiden name.
    let found = spellings.iter().filter(|spelling| query.finds(&spelling.name));
    let fide_ids: HashSet<FideId> =
        found.filter_map(|spelling| spelling.fide_id).chain(query.fide_id()).collect();
    let mut aliases = Vec::new();
    if !fide_ids.is_empty() {
        let texts = spellings_with_ids(corpus, &fide_ids)?;
        aliases
            .extend(texts.iter().filter(|text| !query.concerns(text)).map(|text| NameQuery::exactly(text)));
    }
    // A person who is found by a second surname may also have games under the first one alone.
    if !query.name().is_one_word() {
        let by_second_surname =
            spellings.iter().filter(|spelling| query.finds_by_second_surname(&spelling.name));
        aliases.extend(by_second_surname.map(|spelling| NameQuery::exactly(&spelling.text)));
    }
    if !aliases.is_empty() {
        let is_near_alias =
            |text: &str| !query.concerns(text) && aliases.iter().any(|alias| alias.concerns(text));
        spellings.extend(spellings_on_this_thread(corpus, is_near_alias)?);
    }
    Ok(People::group(spellings))
}

/// Returns the spellings that pass a test, each with its career in the whole corpus.
pub fn spellings_where(corpus: &Corpus, passes: impl Fn(&str) -> bool + Sync) -> Result<Vec<PlayerSpelling>> {
    let of_segments =
        (0..corpus.entries().len()).into_par_iter().map(|index| careers_where(corpus, index, &passes));
    let careers = of_segments.try_reduce(Careers::default, |mut all, more| {
        all.merge(more);
        Ok(all)
    })?;
    Ok(careers.into_spellings())
}

/// Does what [`spellings_where`] does, without the thread pool.
fn spellings_on_this_thread(corpus: &Corpus, passes: impl Fn(&str) -> bool) -> Result<Vec<PlayerSpelling>> {
    let mut careers = Careers::default();
    for segment_index in 0..corpus.entries().len() {
        careers.merge(careers_where(corpus, segment_index, &passes)?);
    }
    Ok(careers.into_spellings())
}

fn careers_where(corpus: &Corpus, segment_index: usize, passes: &impl Fn(&str) -> bool) -> Result<Careers> {
    let segment = corpus.segment(segment_index)?;
    let mut reader = CareerReader::new(&segment, passes)?;
    for morsel in corpus.morsels_of(segment_index) {
        if !reader.has_players() {
            break;
        }
        check_cancelled()?;
        let morsel = corpus.morsel(morsel)?;
        reader.add_games(&morsel, &Bits::ones(morsel.len()), &Color::ALL, LastRatings::Skip)?;
    }
    reader.finish()
}

/// Returns every spelling that some game gives with one of these FIDE ids.
fn spellings_with_ids(corpus: &Corpus, fide_ids: &HashSet<FideId>) -> Result<HashSet<String>> {
    let mut texts = HashSet::default();
    for morsel in corpus.morsels() {
        check_cancelled()?;
        let morsel = corpus.morsel(morsel)?;
        let Some(ids_by_game) = morsel.fide_ids()? else { continue };
        let players = morsel.segment().players()?;
        for color in Color::ALL {
            for (ids, &player) in ids_by_game.iter().zip(morsel.player_ids(color)?) {
                if ids.get(color).is_some_and(|id| fide_ids.contains(&id)) {
                    texts.extend(players.name(player as usize)?.map(str::to_owned));
                }
            }
        }
    }
    Ok(texts)
}

/// Returns a bit for each player id of a segment, which is set if the name passes a test.
pub fn players_where(segment: &Segment, passes: impl Fn(&str) -> bool) -> Result<Bits> {
    let players = segment.players()?;
    let mut passing = Bits::zeros(players.id_count());
    players.for_each_name(|id, name| passing.set(id, passes(name)))?;
    Ok(passing)
}

/// Keeps the games whose player is wanted. `wanted` has a bit for each player id of the segment, and `player_ids` has the
/// id of each game's player.
pub fn retain_playing(wanted: &Bits, player_ids: &[u32], games: &mut Bits) {
    /// Up to this many ids are compared with vector instructions, which is faster than looking each game's id up.
    const FEW_IDS: usize = 16;
    let ids: Vec<u32> = wanted.iter().take(FEW_IDS + 1).map(|id| id as u32).collect();
    if ids.len() > FEW_IDS {
        return games.retain(|index| wanted.get(player_ids[index] as usize));
    }
    dispatch!(VectorLevel::best(), simd => games.retain_words(
        #[inline(always)]
        |word, _| {
            let block = &player_ids[64 * word..player_ids.len().min(64 * word + 64)];
            let (vectors, rest) = block.as_chunks::<16>();
            let mut bits = rest.iter().rev().fold(0, |bits, id| bits << 1 | u64::from(ids.contains(id)));
            for players in vectors.iter().rev() {
                let players = u32x16::load_array_ref(simd, players);
                bits <<= 16;
                for &id in &ids {
                    bits |= players.simd_eq(id).to_bitmask();
                }
            }
            bits
        },
    ));
}

/// The career of each spelling of a name, kept separately for each FIDE id that games give with it.
#[derive(Default)]
pub struct Careers(HashMap<(String, Option<FideId>), Career>);

impl Careers {
    pub fn merge(&mut self, mut more: Careers) {
        if more.0.len() > self.0.len() {
            std::mem::swap(self, &mut more);
        }
        for (key, career) in more.0 {
            self.0.entry(key).or_default().merge(&career);
        }
    }

    pub fn into_spellings(self) -> Vec<PlayerSpelling> {
        self.0
            .into_iter()
            .map(|((text, fide_id), career)| PlayerSpelling::new(text, fide_id, career))
            .collect()
    }
}

/// Whether careers get their last ratings. Those need the order of play, which is slower to read than the headers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastRatings {
    Skip,
    Read,
}

/// Adds up the careers of some players of one segment.
pub struct CareerReader<'a> {
    segment: &'a Segment,
    /// A bit for each player id of the segment, which is set if that player's career is wanted.
    wanted: Bits,
    careers: HashMap<(u32, Option<FideId>), CareerSoFar>,
    /// The morsels to which a [`RatedGame`] can refer.
    morsels: Vec<Morsel>,
}

/// A career without its last rating, and the games that may give that.
#[derive(Default)]
struct CareerSoFar {
    career: Career,
    last_rated_date: Date,
    /// The rated games of that date. Their times and rounds are read at the end, to tell which was the last.
    last_rated_games: Vec<RatedGame>,
}

/// A game in which a player had a rating. These sort in the order of the segment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RatedGame {
    /// An index into [`CareerReader::morsels`].
    morsel: u16,
    index: u16,
    rating: i32,
}

impl CareerSoFar {
    fn add_rated_game(&mut self, date: Date, game: RatedGame) {
        if date > self.last_rated_date {
            self.last_rated_date = date;
            self.last_rated_games.clear();
        }
        if date == self.last_rated_date {
            self.last_rated_games.push(game);
        }
    }
}

impl<'a> CareerReader<'a> {
    pub fn new(segment: &'a Segment, is_wanted: impl Fn(&str) -> bool) -> Result<CareerReader<'a>> {
        let wanted = players_where(segment, is_wanted)?;
        Ok(CareerReader { segment, wanted, careers: HashMap::default(), morsels: Vec::new() })
    }

    pub fn has_players(&self) -> bool {
        self.wanted.any()
    }

    /// Counts each of `games` for its players of these colours.
    pub fn add_games(
        &mut self,
        morsel: &Morsel,
        games: &Bits,
        colors: &[Color],
        last_ratings: LastRatings,
    ) -> Result<()> {
        let mut indices = Bits::zeros(morsel.len());
        for &color in colors {
            let mut playing = games.clone();
            retain_playing(&self.wanted, morsel.player_ids(color)?, &mut playing);
            indices |= &playing;
        }
        let indices: Vec<usize> = indices.iter().collect();
        if indices.is_empty() {
            return Ok(());
        }
        let morsel_number = self.morsels.len() as u16;
        self.morsels.push(morsel.clone());
        let (dates, outcomes) = (morsel.values(HeaderField::Date)?, morsel.values(HeaderField::Outcome)?);
        let fide_ids = morsel.fide_ids()?;
        for &color in colors {
            let (players, ratings) = (morsel.player_ids(color)?, morsel.values(HeaderField::Rating(color))?);
            for &index in &indices {
                if !self.wanted.get(players[index] as usize) {
                    continue;
                }
                let fide_id = fide_ids.as_ref().and_then(|ids| *ids[index].get(color));
                let so_far = self.careers.entry((players[index], fide_id)).or_default();
                let date = Date(dates(index).unwrap_or(0) as u32);
                let rating = ratings(index).map(|rating| rating as i32);
                let outcome = outcomes(index).and_then(|outcome| Outcome::from_index(outcome as usize));
                so_far.career.add_game(date.year(), rating, outcome.unwrap_or_default().half_points(color));
                if last_ratings == LastRatings::Read
                    && let Some(rating) = rating
                {
                    so_far.add_rated_game(
                        date,
                        RatedGame { morsel: morsel_number, index: index as u16, rating },
                    );
                }
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Careers> {
        let (mut careers, mut rated_games) = (Vec::with_capacity(self.careers.len()), Vec::new());
        for (key, CareerSoFar { career, last_rated_games, .. }) in self.careers {
            rated_games.extend(last_rated_games.into_iter().map(|game| (game, careers.len())));
            careers.push((key, career));
        }
        rated_games.sort_unstable();
        for of_morsel in rated_games.chunk_by(|a, b| a.0.morsel == b.0.morsel) {
            check_cancelled()?;
            let by_game = || of_morsel.chunk_by(|a, b| a.0.index == b.0.index);
            let indices: Vec<usize> = by_game().map(|of_game| of_game[0].0.index.into()).collect();
            let orders = self.morsels[usize::from(of_morsel[0].0.morsel)].play_orders(&indices)?;
            for (of_game, order) in by_game().zip(orders) {
                for &(game, career_index) in of_game {
                    let (_, career) = &mut careers[career_index];
                    career.last_rating = career.last_rating.max(Some((order, game.rating)));
                }
            }
        }

        let (players, mut named) = (self.segment.players()?, Careers::default());
        for ((player, fide_id), career) in careers {
            if let Some(name) = players.name(player as usize)? {
                named.0.insert((name.to_owned(), fide_id), career);
            }
        }
        Ok(named)
    }
}
