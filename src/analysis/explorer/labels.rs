//! The names of a position and of its moves, quickly enough for each step on a board.

use arrow::array::AsArray;
use foldhash::HashMap;
use rayon::prelude::*;
use twox_hash::XxHash3_64;

use super::least::Least;
use super::names::NameCounts;
use super::summing::{Summing, sum_up};
use crate::Result;
use crate::chess::{Eco, GameId, HeaderField, MoveWord, State};
use crate::columns::GameColumn;
use crate::compile::Openings;
use crate::corpus::{Corpus, Morsel, Visit};
use crate::language::Expr;

/// The games of a move whose tags are read.
const SAMPLE: usize = 25;

/// Either part may be empty. Lichess's explorer has this form too.
#[derive(Clone, Debug, serde::Serialize)]
pub struct OpeningLabel {
    /// From tags, it may be just the start of a code, such as `B9`.
    pub eco: String,
    pub name: String,
}

#[derive(Default)]
pub struct OpeningLabels {
    pub position: Option<OpeningLabel>,
    pub replies: HashMap<MoveWord, OpeningLabel>,
}

impl OpeningLabels {
    /// The position has the name of the last one on its way that the table knows.
    pub fn by_table(openings: &Openings, start: &State, line: &[MoveWord]) -> OpeningLabels {
        let label = |state: &State| {
            openings
                .of_position(state)
                .map(|(eco, name)| OpeningLabel { eco: eco.to_string(), name: name.clone() })
        };
        let (mut state, mut position) = (*start, label(start));
        for &word in line {
            state.play(word);
            position = label(&state).or(position);
        }
        let legal = state.to_chess().map(|chess| shakmaty::Position::legal_moves(&chess)).unwrap_or_default();
        let words = legal.into_iter().map(|played| MoveWord::of(state.turn, played));
        let replies = words.filter_map(|word| Some((word, label(&state.after(word))?))).collect();
        OpeningLabels { position, replies }
    }

    /// By the tags of a sample of the games. No filter applies, as a name is that of the position.
    pub fn by_tags(corpus: &Corpus, state: &State) -> Result<OpeningLabels> {
        let samples = sum_up(corpus, state, Expr::Constant(true), &Sampler)?;
        let mut drawn: Vec<DrawnGame> = samples.values().flat_map(Least::values).copied().collect();
        let tagged = read_labels(corpus, drawn.iter().map(|game| game.id).collect())?;
        let shared = |games: &[DrawnGame]| {
            shared_label(&games.iter().filter_map(|game| tagged.get(&game.id)).collect::<Vec<_>>())
        };
        let replies = samples.iter().filter_map(|(&word, games)| Some((word, shared(games.values())?)));
        let replies = replies.collect();
        drawn.sort_unstable();
        drawn.truncate(SAMPLE);
        Ok(OpeningLabels { position: shared(&drawn).or_else(|| family_of_most(&replies)), replies })
    }
}

/// A sample has the games with the least lots.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct DrawnGame {
    lot: u64,
    id: GameId,
}

struct Sampler;

impl Summing for Sampler {
    type Sum = HashMap<MoveWord, Least<DrawnGame>>;

    fn of_visits(&self, morsel: &Morsel, visits: &[Visit]) -> Result<Self::Sum> {
        let mut samples = Self::Sum::default();
        for of_move in visits.chunk_by(|a, b| a.word == b.word) {
            let sample = samples.entry(of_move[0].word).or_default();
            for id in of_move.iter().map(|visit| morsel.id(visit.index.into())) {
                sample.offer(DrawnGame { lot: XxHash3_64::oneshot(&id.0.to_le_bytes()), id }, SAMPLE);
            }
        }
        Ok(samples)
    }

    fn merge(&self, all: &mut Self::Sum, more: Self::Sum) {
        for (word, sample) in more {
            all.entry(word).or_default().merge(sample, SAMPLE);
        }
    }
}

fn read_labels(corpus: &Corpus, mut ids: Vec<GameId>) -> Result<HashMap<GameId, OpeningLabel>> {
    ids.sort_unstable();
    let places = corpus.by_morsel(&ids).collect::<Result<Vec<_>>>()?;
    let of_morsel = |(morsel, indices): (Morsel, Vec<usize>)| {
        let (names, codes) = (morsel.array(GameColumn::OPENING, &indices)?, morsel.values(HeaderField::Eco)?);
        let labels = indices.iter().zip(names.as_string::<i32>()).map(|(&index, name)| {
            let eco = codes(index).and_then(|code| Eco::from_index(code as u16)).map(|eco| eco.to_string());
            (
                morsel.id(index),
                OpeningLabel { eco: eco.unwrap_or_default(), name: name.unwrap_or("").to_owned() },
            )
        });
        Ok(labels.collect::<Vec<_>>())
    };
    Ok(places.into_par_iter().map(of_morsel).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// `None` if they share neither a name nor a whole code.
fn shared_label(labels: &[&OpeningLabel]) -> Option<OpeningLabel> {
    let (mut names, mut codes) = (NameCounts::default(), NameCounts::default());
    for OpeningLabel { eco, name } in labels {
        for (text, counts) in [(name, &mut names), (eco, &mut codes)] {
            if !text.is_empty() {
                counts.add(text, 1);
            }
        }
    }
    let (name, eco) =
        (names.shared_name().unwrap_or_default(), codes.shared_start(|_| true).unwrap_or_default());
    (!name.is_empty() || eco.len() == "B90".len()).then_some(OpeningLabel { eco, name })
}

/// Where the main moves each have a name of their own, the many rare ones keep that of the position.
fn family_of_most(replies: &HashMap<MoveWord, OpeningLabel>) -> Option<OpeningLabel> {
    let names = replies.values().filter(|label| !label.name.is_empty());
    let families: Vec<&str> = names.filter_map(|label| label.name.split([':', ',']).next()).collect();
    let moves_of = |family: &str| families.iter().filter(|other| **other == family).count();
    let family = families.iter().find(|family| moves_of(family) > (families.len() / 2).max(1))?;
    // Where one move accepts a gambit and the others decline it, the position is the gambit.
    let offered =
        family.strip_suffix(" Declined").filter(|gambit| moves_of(&format!("{gambit} Accepted")) > 0);
    Some(OpeningLabel { eco: String::new(), name: offered.unwrap_or(family).to_owned() })
}
