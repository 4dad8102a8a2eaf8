//! This module defines a game, and the replay of its moves.
//!
//! [`Game`] owns the tags, moves and annotations of one game. [`GameMoves`] borrows only what replay needs, so it can
//! point into a `Game` or into a corpus's buffers without a copy. Positions are not stored: they are computed from the
//! start position and the moves.
//!
//! A ply is a position, numbered by the half-moves before it. Ply 0 is the start, and `words[i]` leads to ply `i + 1`.

use std::fmt;
use std::ops::Range;

use shakmaty::{ByColor, CastlingMode, Color};

use super::{
    Analysis, Annotation, Attached, Clock, ColumnName, Elapsed, Eval, Header, MoveWord, NOTHING_ATTACHED,
    Phase, Phases, Planes, State, Tags, Variations,
};
use crate::error::Invalid;
use crate::real::Real;

/// The number of a game in its corpus: accepted games count from 0 in input order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GameId(pub u64);

impl fmt::Display for GameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The error for a ply number that lies outside a game.
#[derive(Debug, thiserror::Error)]
#[error("there is no ply {ply}: the game has {half_moves} half-moves")]
pub struct NoSuchPly {
    ply: i64,
    half_moves: usize,
}

impl Invalid for NoSuchPly {}

/// A game that owns its data.
#[derive(Clone, Debug, PartialEq)]
pub struct Game {
    pub tags: Tags,
    pub header: Header,
    /// The start position, or `None` for the standard one.
    pub start: Option<Box<State>>,
    pub castling_mode: CastlingMode,
    /// The moves of the main line, each packed into a 16-bit word.
    pub words: Vec<MoveWord>,
    pub phases: Phases,
    pub clocks: Vec<Clock>,
    /// The evaluations that came with the game. [`Game::moves`] gives those that are in use.
    pub evals: Vec<Eval>,
    /// The time that comments state for each move. There is one entry for each move, or the list is empty.
    pub elapsed: Vec<Elapsed>,
    pub annotations: Vec<Annotation>,
    /// The moves of the variations among the annotations, or `None` if no variation has a move.
    pub variations: Option<Box<Variations>>,
    pub attached: Option<Box<Attached>>,
}

impl Game {
    /// Makes a game with a copy of these moves, and without any [sidecar](super::Sidecar).
    #[inline]
    pub fn from_moves(tags: Tags, header: Header, moves: GameMoves<'_>) -> Game {
        Game {
            tags,
            header,
            start: (*moves.start != State::INITIAL).then(|| Box::new(*moves.start)),
            castling_mode: moves.castling_mode,
            words: moves.words.to_vec(),
            phases: moves.phases,
            clocks: Vec::new(),
            evals: Vec::new(),
            elapsed: Vec::new(),
            annotations: Vec::new(),
            variations: None,
            attached: None,
        }
    }

    /// Drops the comments, glyphs and variations, and an engine's best moves, which an export writes as comments.
    pub fn clear_annotations(&mut self) {
        if let Some(analysis) = self.attached.as_mut().and_then(|attached| attached.analysis.as_mut()) {
            analysis.best_moves.fill(MoveWord::NONE);
        }
        (self.annotations, self.variations) = (Vec::new(), None);
    }

    /// Borrows the moves and what goes with them, for replay.
    pub fn moves(&self) -> GameMoves<'_> {
        let attached = self.attached.as_deref().unwrap_or(&NOTHING_ATTACHED);
        GameMoves {
            castling_mode: self.castling_mode,
            clocks: &self.clocks,
            evals: attached.evals_or(&self.evals),
            attached,
            annotations: &self.annotations,
            ..GameMoves::bare(self.start.as_deref().unwrap_or(&State::INITIAL), &self.words, self.phases)
        }
    }

    /// Returns the rest of the game from `ply` on, as a game from a set-up position. Returns the whole game if `ply` is
    /// 0 or past the end. The variations of the rest are only text.
    #[must_use]
    pub fn rest_from(&self, ply: usize) -> Game {
        let Some(start) = self.moves().state_at(ply).filter(|_| ply > 0) else { return self.clone() };
        fn later<T: Copy>(values: &[T], ply: usize) -> Vec<T> {
            values.get(ply..).unwrap_or_default().to_vec()
        }
        // An annotation after a dropped move is about that move, so it is dropped too.
        let kept = self.annotations.iter().filter(|annotation| annotation.ply > ply);
        Game {
            tags: self.tags.clone(),
            header: self.header,
            castling_mode: self.castling_mode,
            phases: Phases::from_moves(&start, &self.words[ply..]),
            start: Some(Box::new(start)),
            words: later(&self.words, ply),
            clocks: later(&self.clocks, ply),
            evals: later(self.moves().evals, ply),
            elapsed: later(&self.elapsed, ply),
            annotations: kept
                .map(|annotation| Annotation { ply: annotation.ply - ply, ..annotation.clone() })
                .collect(),
            variations: None,
            attached: None,
        }
    }

    /// Estimates the memory that the game takes, in bytes.
    pub fn bytes(&self) -> usize {
        let annotations =
            self.annotations.iter().map(|annotation| size_of::<Annotation>() + annotation.text.len());
        self.tags.bytes()
            + 32 * self.tags.iter().len()
            + size_of_val(&self.words[..])
            + size_of_val(&self.clocks[..])
            + size_of_val(&self.evals[..])
            + size_of_val(&self.elapsed[..])
            + annotations.sum::<usize>()
            + self.variations.as_ref().map_or(0, |variations| variations.bytes())
            + self.attached.as_ref().map_or(0, |attached| attached.bytes())
    }

    pub fn player(&self, color: Color) -> Option<&str> {
        // A lookup is much faster with a name that the compiler knows.
        match color {
            Color::White => self.tags.known("White"),
            Color::Black => self.tags.known("Black"),
        }
    }

    /// Returns a caption such as `White (2700) - Black (2650), 1-0`.
    pub fn caption(&self) -> String {
        self.header.caption(ByColor::new_with(|color| self.player(color)))
    }

    /// Returns the event and the year, separated by a comma. An unknown one is left out.
    pub fn occasion(&self) -> String {
        let year = self.header.date.year().map(|year| year.to_string());
        self.tags.known("Event").into_iter().chain(year.as_deref()).collect::<Vec<_>>().join(", ")
    }
}

/// A borrowed view of the moves of a game, with all that replay needs.
#[derive(Clone, Copy, Debug)]
pub struct GameMoves<'a> {
    pub start: &'a State,
    /// The mode that decides how UCI writes the game's castling moves.
    pub castling_mode: CastlingMode,
    pub words: &'a [MoveWord],
    pub phases: Phases,
    /// The mover's clock after each move. There is one entry for each move, or the slice is empty.
    pub clocks: &'a [Clock],
    /// The evaluation that is in use after each move. There is one entry for each move, or the slice is empty.
    pub evals: &'a [Eval],
    /// The annotations, in ascending order of ply.
    pub annotations: &'a [Annotation],
    /// The analysis and the columns of the game's main line, as far as they were asked for.
    pub attached: &'a Attached,
    /// The stored check bits of the moves. This is `None` if the corpus lacks them or they were not asked for.
    pub checks: Option<Checks<'a>>,
    /// If these moves are only the end of a line, this is the number of its half-moves before them. The plies of the
    /// annotations and `last_main_ply` count from the start of that line, and all others from `start`.
    pub earlier_plies: u16,
    /// The last ply that is on the game's main line. It is [`u16::MAX`] unless the moves end in a variation.
    pub last_main_ply: u16,
    /// If this is false, no word is a null move.
    pub may_have_null_move: bool,
}

/// A bit for each move, set if it gives check.
#[derive(Clone, Copy, Debug)]
pub struct Checks<'a> {
    pub bits: &'a [u64],
    /// The index in `bits` of the bit for the game's first move.
    pub first: usize,
}

impl Checks<'_> {
    /// Returns whether the game's move with this index gives check.
    #[inline]
    pub fn get(self, index: usize) -> bool {
        let bit = self.first + index;
        self.bits.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 == 1)
    }
}

/// A position with the last move and the phase, which is all that SQL's `board` knows of its past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ply {
    pub state: State,
    pub last_move: MoveWord,
    pub phase: Phase,
}

impl Ply {
    /// Makes a ply of a position without a history, as if a game started from it.
    pub fn alone(state: State) -> Ply {
        Ply { state, last_move: MoveWord::NONE, phase: Phases::from_moves(&state, &[]).at(0) }
    }
}

/// A ply with the position before it.
#[derive(Clone, Copy)]
pub struct Transition {
    /// The number of half-moves from the start of the game.
    pub number: usize,
    /// The position before the last move, or `None` at the start of the game.
    pub before: Option<State>,
    pub ply: Ply,
}

impl Transition {
    /// Returns the move that was played in SAN, or `None` at the start of the game.
    pub fn san(&self) -> Option<String> {
        self.before.map(|before| before.san(self.ply.last_move))
    }
}

impl<'a> GameMoves<'a> {
    /// Makes a game of standard chess that has no clocks, evaluations or annotations.
    #[inline(always)]
    pub fn bare(start: &'a State, words: &'a [MoveWord], phases: Phases) -> GameMoves<'a> {
        GameMoves {
            start,
            castling_mode: CastlingMode::Standard,
            words,
            phases,
            clocks: &[],
            evals: &[],
            annotations: &[],
            attached: &NOTHING_ATTACHED,
            checks: None,
            earlier_plies: 0,
            last_main_ply: u16::MAX,
            may_have_null_move: true,
        }
    }

    /// Returns the number of positions, which is one more than the number of moves.
    #[inline]
    pub fn positions(&self) -> usize {
        self.words.len() + 1
    }

    #[inline]
    pub fn has_null_move(&self) -> bool {
        self.may_have_null_move && self.words.iter().any(|word| word.is_null())
    }

    pub fn plies(self) -> impl Iterator<Item = Ply> + 'a {
        self.plies_in(0..self.positions())
    }

    /// Replays a range of plies, all of which must lie within the game.
    #[inline(always)]
    pub fn plies_in(self, plies: Range<usize>) -> impl Iterator<Item = Ply> + 'a {
        let mut state = self.state_at(plies.start.saturating_sub(1)).unwrap_or(*self.start);
        plies.map(
            #[inline(always)]
            move |ply| {
                let last_move = self.move_to(ply);
                state.play(last_move);
                Ply { state, last_move, phase: self.phases.at(ply) }
            },
        )
    }

    pub fn transitions(self) -> impl Iterator<Item = Transition> + 'a {
        let mut before = None;
        self.plies().enumerate().map(
            #[inline(always)]
            move |(number, ply)| {
                let transition = Transition { number, before, ply };
                before = Some(ply.state);
                transition
            },
        )
    }

    /// Returns the ply with this number and the position before it, or `None` past the end of the game.
    pub fn transition_to(&self, number: usize) -> Option<Transition> {
        let Some(earlier) = number.checked_sub(1) else { return self.transitions().next() };
        let (before, last_move) = (self.state_at(earlier)?, *self.words.get(earlier)?);
        let ply = Ply { state: before.after(last_move), last_move, phase: self.phases.at(number) };
        Some(Transition { number, before: Some(before), ply })
    }

    /// Returns the ply to show when no other stands out: the start if that is a set-up position, and otherwise the last
    /// ply.
    pub fn default_ply(&self) -> usize {
        if self.start.planes == Planes::INITIAL { self.words.len() } else { 0 }
    }

    /// Converts a user's ply number, which counts from the end if it is negative. Returns `None` if the game has no
    /// such ply.
    pub fn resolve(&self, ply: i64) -> Option<usize> {
        usize::try_from(if ply < 0 { ply + self.positions() as i64 } else { ply })
            .ok()
            .filter(|&ply| ply < self.positions())
    }

    /// Does what [`GameMoves::resolve`] does, but returns an error for a ply that the game lacks.
    pub fn require(&self, ply: i64) -> Result<usize, NoSuchPly> {
        self.resolve(ply).ok_or(NoSuchPly { ply, half_moves: self.words.len() })
    }

    /// Returns the board at a ply. Panics if the ply is past the end of the game.
    #[inline(always)]
    pub fn planes_at(&self, ply: usize) -> Planes {
        if ply == 0 {
            self.start.planes
        } else {
            self.start.planes ^ MoveWord::total_delta(&self.words[..ply])
        }
    }

    /// Returns the position at a ply, or `None` past the end of the game.
    ///
    /// Only the moves from the last capture or pawn move on are played in full. The earlier ones need only update the
    /// board and the castling rights.
    #[inline]
    pub fn state_at(&self, ply: usize) -> Option<State> {
        let words = self.words.get(..ply)?;
        let (earlier, recent) =
            words.split_at(words.iter().rposition(|word| word.resets_clock()).unwrap_or(0));
        let mut state = State {
            planes: self.planes_at(earlier.len()),
            move_number: self.move_number_at(earlier.len()),
            turn: self.turn_at(earlier.len()),
            ..*self.start
        };
        for word in earlier {
            if state.castling.is_empty() {
                break;
            }
            state.castling &= !word.lost_castling_rights();
        }
        recent.iter().for_each(|&word| state.play(word));
        Some(state)
    }

    /// Returns the positions at these plies, which must ascend, in a single replay. The iterator ends at a ply that the
    /// game lacks.
    pub fn states_at(self, plies: impl Iterator<Item = usize>) -> impl Iterator<Item = State> {
        let mut last: Option<(usize, State)> = None;
        plies.map_while(move |ply| {
            let state = match last {
                Some((played, state)) => {
                    self.words.get(played..ply)?.iter().copied().fold(state, State::after)
                }
                None => self.state_at(ply)?,
            };
            last = Some((ply, state));
            Some(state)
        })
    }

    #[inline]
    pub fn move_number_at(&self, ply: usize) -> u32 {
        self.start.move_number.saturating_add((ply as u32 + self.start.turn.fold_wb(0, 1)) / 2)
    }

    #[inline]
    pub fn turn_at(&self, ply: usize) -> Color {
        self.start.turn ^ (ply % 2 == 1)
    }

    /// Returns the move that led to a ply, or [`MoveWord::NONE`] at the start and past the end.
    #[inline(always)]
    pub fn move_to(&self, ply: usize) -> MoveWord {
        self.words.get(ply.wrapping_sub(1)).copied().unwrap_or(MoveWord::NONE)
    }

    /// Returns whether the move that led to a ply takes a piece that has just captured.
    pub fn is_recapture(&self, ply: usize) -> bool {
        let moves = self.move_to(ply.saturating_sub(1)).parts().zip(self.move_to(ply).parts());
        moves.is_some_and(|(first, reply)| first.captured.is_some() && reply.target() == first.target())
    }

    #[inline]
    pub fn clock_at(&self, ply: usize) -> Clock {
        self.clocks.get(ply.wrapping_sub(1)).copied().unwrap_or(Clock::NONE)
    }

    /// Returns the evaluation that is in use at a ply. At ply 0 only an analysis can give one.
    #[inline]
    pub fn eval_at(&self, ply: usize) -> Eval {
        match ply.checked_sub(1) {
            Some(index) => self.evals.get(index).copied().unwrap_or(Eval::NONE),
            None if self.earlier_plies == 0 => self.engine_eval_at(0),
            None => Eval::NONE,
        }
    }

    /// Returns the number that a ply has in the game's main line, or `None` if it lies in a variation.
    #[inline]
    fn main_ply(&self, ply: usize) -> Option<usize> {
        Some(ply + usize::from(self.earlier_plies)).filter(|&ply| ply <= self.last_main_ply.into())
    }

    /// Returns the game's analysis, if that covers the ply.
    #[inline]
    pub fn analysis_at(&self, ply: usize) -> Option<&'a Analysis> {
        self.attached.analysis.as_ref().filter(|_| self.main_ply(ply).is_some())
    }

    /// Returns the evaluation of the game's analysis, whether or not it is in use.
    pub fn engine_eval_at(&self, ply: usize) -> Eval {
        let stored = || self.analysis_at(ply)?.evals.get(self.main_ply(ply)?).copied();
        stored().unwrap_or(Eval::NONE)
    }

    /// Returns whether the evaluations in use before and after the move to a ply are those of the game's analysis.
    pub fn is_judged_by_engine(&self, ply: usize) -> bool {
        let is_engines = |ply: usize| self.eval_at(ply) == self.engine_eval_at(ply);
        self.analysis_at(ply).is_some() && is_engines(ply) && is_engines(ply.saturating_sub(1))
    }

    /// Returns the move that the engine would play in the position at a ply.
    #[inline]
    pub fn best_move_at(&self, ply: usize) -> Option<MoveWord> {
        let stored = self.analysis_at(ply)?.best_moves.get(self.main_ply(ply)?);
        stored.copied().filter(|&word| word != MoveWord::NONE)
    }

    /// Returns the move that the engine would have played instead of the one that led to a ply, unless both are the same.
    pub fn better_move_to(&self, ply: usize) -> Option<MoveWord> {
        self.best_move_at(ply.checked_sub(1)?).filter(|&best| best != self.move_to(ply))
    }

    /// Returns [`better_move_to`](GameMoves::better_move_to) in SAN.
    pub fn better_san_to(&self, ply: usize) -> Option<String> {
        let word = self.better_move_to(ply)?;
        Some(self.state_at(ply - 1)?.san(word))
    }

    /// Returns a function that gives the value of a user's column at a ply.
    #[inline]
    pub fn column(self, name: ColumnName) -> impl Fn(usize) -> Real + 'a {
        let values = self.attached.column(name);
        move |ply| self.main_ply(ply).and_then(|ply| values.get(ply).copied()).unwrap_or(Real::UNKNOWN)
    }
}
