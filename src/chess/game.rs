//! A game: its tags, and the trace of positions that its moves give.

use std::fmt;
use std::ops::Range;

use shakmaty::Color;

use super::{Clock, Eval, Header, MoveWord, Phase, Phases, State};

/// The number of a game in its corpus: accepted games count from 0 in input order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GameId(pub u64);

impl fmt::Display for GameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Tag pairs in their order, with names that are unique whatever their letter case.
#[derive(Clone, Debug, Default)]
pub struct Tags {
    text: String,
    pairs: Vec<Pair>,
}

#[derive(Clone, Debug)]
struct Pair {
    key: NameKey,
    name: Range<usize>,
    value: Range<usize>,
}

/// Equal for equal names, and for few others, so that a search compares little text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct NameKey([u8; 4]);

impl NameKey {
    #[inline(always)]
    fn of(name: &str) -> NameKey {
        let letter = |at: usize| name.as_bytes().get(at).map_or(0, |letter| letter | 0x20);
        NameKey([name.len() as u8, letter(0), letter(1), letter(name.len().wrapping_sub(1))])
    }
}

impl Tags {
    pub fn with_capacity(pairs: usize, bytes: usize) -> Tags {
        Tags { text: String::with_capacity(bytes), pairs: Vec::with_capacity(pairs) }
    }

    #[inline(always)]
    fn place(&self, name: &str) -> Option<usize> {
        let key = NameKey::of(name);
        self.pairs
            .iter()
            .position(|pair| pair.key == key && self.text[pair.name.clone()].eq_ignore_ascii_case(name))
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<&str> {
        self.place(name).map(|place| &self.text[self.pairs[place].value.clone()])
    }

    /// The value, unless it is one of PGN's ways to say "unknown".
    #[inline]
    pub fn known(&self, name: &str) -> Option<&str> {
        self.get(name).filter(|value| !matches!(*value, "" | "?"))
    }

    /// Adds a tag; or gives a present one a new value, and returns the old.
    pub fn set(&mut self, name: &str, value: &str) -> Option<&str> {
        let place = self.place(name);
        let mut store = |text: &str| {
            self.text.push_str(text);
            self.text.len() - text.len()..self.text.len()
        };
        let pair = Pair { key: NameKey::of(name), name: store(name), value: store(value) };
        let Some(place) = place else {
            self.pairs.push(pair);
            return None;
        };
        Some(&self.text[std::mem::replace(&mut self.pairs[place], pair).value])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.pairs.iter().map(|pair| (&self.text[pair.name.clone()], &self.text[pair.value.clone()]))
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for Tags {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(pairs: I) -> Tags {
        let mut tags = Tags::default();
        for (name, value) in pairs {
            tags.set(name, value);
        }
        tags
    }
}

impl PartialEq for Tags {
    fn eq(&self, other: &Tags) -> bool {
        self.iter().eq(other.iter())
    }
}

/// A game that owns its data.
#[derive(Clone, Debug, PartialEq)]
pub struct Game {
    pub tags: Tags,
    pub header: Header,
    /// `None` for the usual start.
    pub start: Option<Box<State>>,
    pub words: Vec<MoveWord>,
    pub phases: Phases,
    pub clocks: Vec<Clock>,
    pub evals: Vec<Eval>,
}

impl Game {
    pub fn score(&self) -> Score<'_> {
        Score {
            start: self.start.as_deref().unwrap_or(&State::INITIAL),
            words: &self.words,
            phases: self.phases,
            clocks: &self.clocks,
            evals: &self.evals,
        }
    }

    pub fn player(&self, color: Color) -> Option<&str> {
        self.tags.known(color.fold_wb("White", "Black"))
    }
}

/// The moves of a game: all that replay needs.
#[derive(Clone, Copy, Debug)]
pub struct Score<'a> {
    pub start: &'a State,
    pub words: &'a [MoveWord],
    pub phases: Phases,
    /// One for each move, or none at all.
    pub clocks: &'a [Clock],
    /// One for each move, or none at all.
    pub evals: &'a [Eval],
}

/// A position with what SQL's `board` knows of its past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ply {
    pub state: State,
    pub last_move: MoveWord,
    pub phase: Phase,
}

impl Ply {
    /// A position that stands alone, as the start of a game would.
    pub fn alone(state: State) -> Ply {
        Ply { state, last_move: MoveWord::NONE, phase: Phases::of(&state, &[]).at(0) }
    }
}

impl<'a> Score<'a> {
    /// The number of positions: one more than of moves.
    #[inline]
    pub fn positions(&self) -> usize {
        self.words.len() + 1
    }

    pub fn plies(self) -> impl Iterator<Item = Ply> + 'a {
        let mut state = *self.start;
        let words = std::iter::once(MoveWord::NONE).chain(self.words.iter().copied());
        words.enumerate().map(
            #[inline(always)]
            move |(ply, last_move)| {
                state.play(last_move);
                Ply { state, last_move, phase: self.phases.at(ply) }
            },
        )
    }

    /// The ply that a user's number names: a negative one counts from the end.
    pub fn resolve(&self, ply: i64) -> Option<usize> {
        usize::try_from(if ply < 0 { ply + self.positions() as i64 } else { ply })
            .ok()
            .filter(|&ply| ply < self.positions())
    }

    pub fn state_at(&self, ply: usize) -> Option<State> {
        Some(self.words.get(..ply)?.iter().fold(*self.start, |state, &word| state.after(word)))
    }

    /// SAN of the move that led to `ply`.
    pub fn san_at(&self, ply: usize) -> Option<String> {
        let before = ply.checked_sub(1)?;
        Some(self.state_at(before)?.san(*self.words.get(before)?))
    }

    #[inline]
    pub fn turn_at(&self, ply: usize) -> Color {
        self.start.turn ^ (ply % 2 == 1)
    }

    #[inline]
    pub fn clock_at(&self, ply: usize) -> Clock {
        self.clocks.get(ply.wrapping_sub(1)).copied().unwrap_or(Clock::NONE)
    }

    /// What the move that led to `ply` took, by the mover's last two clock readings.
    pub fn seconds_spent(&self, ply: usize, increment_seconds: i64) -> Option<f64> {
        let (before, after) = (self.clock_at(ply.checked_sub(2)?).millis()?, self.clock_at(ply).millis()?);
        Some((i64::from(before) - i64::from(after) + increment_seconds.saturating_mul(1000)) as f64 / 1000.0)
    }

    #[inline]
    pub fn eval_at(&self, ply: usize) -> Eval {
        self.evals.get(ply.wrapping_sub(1)).copied().unwrap_or(Eval::NONE)
    }
}
