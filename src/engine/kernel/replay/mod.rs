//! This module holds a batch of games, and replays their boards only when a program asks for them.
//!
//! Each game contributes a [`Span`] of consecutive plies, which take consecutive slots (indices in the batch). A span
//! starts at a multiple of four slots, so up to three unused slots may follow it. Boards, last moves and checks are all
//! computed on first use, because many programs need few or none of them.

pub mod boards;
pub mod checking;
pub mod planes;
pub mod positions;

use std::ops::Range;

use shakmaty::{ByColor, Color};

use self::planes::QUAD;
use self::positions::{BLOCK, InputColumns};
use super::eval::facts;
use super::ops::time;
use super::simd::words;
use super::{Positions, Span, cost};
use crate::bits::Bits;
use crate::chess::{GameMoves, MoveWord, Planes, State, WordRange};
use crate::cpu::VectorLevel;
use crate::dispatch;
use crate::language::Fact;

/// The most spans in a batch. The limit keeps them in the cache, however short they are.
const MOST_SPANS: usize = 384;
/// The batch size, in slots, for programs that read most boards. Those boards stay in the second-level cache.
const DENSE_CAPACITY: usize = 8192;
/// The batch size, in slots, for programs that read few boards. Little must stay in the cache then, so a large batch
/// saves overhead.
const SPARSE_CAPACITY: usize = 24_576;

/// A reusable batch of games. The caller pushes games until it is full, runs a program on its positions, and clears it.
pub struct Replay<'a> {
    level: VectorLevel,
    /// The number of slots at which the batch counts as full.
    capacity: usize,
    spans: Vec<Span<'a>>,
    /// The number of slots in use, including the gaps between spans.
    len: usize,
    filled: Bits,
    planes: InputColumns,
    /// The slots whose planes have been computed.
    replayed: Bits,
    /// By span, the board before its first ply, if an earlier batch computed that. It may be shorter than `spans`.
    resumed: Vec<Option<Planes>>,
    last_moves: LastMoves,
    /// For each side, this holds the slots at which it is in check. It is `None` until it is first requested.
    checks: ByColor<Option<Bits>>,
    /// The slot last given to [`Positions::state`], and its state.
    cursor: Option<(usize, State)>,
    /// The slots at which each [`Fact::Supplied`] holds.
    supplied: Vec<Bits>,
}

/// A span of an earlier batch, from whose end [`Replay::resume`] can continue the game.
pub struct Bookmark<'a> {
    pub span: Span<'a>,
    last_board: Option<Planes>,
}

/// The move that led to each slot.
#[derive(Default)]
struct LastMoves {
    /// The moves, by slot. The buffer never shrinks.
    words: Vec<MoveWord>,
    /// Whether `words` has been filled for the current batch.
    is_filled: bool,
}

impl LastMoves {
    /// Returns the move that led to each slot, padded to whole blocks. The first call for a batch collects them.
    fn get(&mut self, spans: &[Span<'_>], slots: usize) -> &[MoveWord] {
        let len = slots.next_multiple_of(BLOCK);
        if !std::mem::replace(&mut self.is_filled, true) {
            self.words.resize(len.max(self.words.len()), MoveWord::NONE);
            for span in spans {
                let words = &span.moves.words[span.first_ply.saturating_sub(1)..span.plies().end - 1];
                self.words[span.slots.start] = MoveWord::NONE;
                self.words[span.slots.end - words.len()..span.slots.end].copy_from_slice(words);
            }
        }
        &self.words[..len]
    }
}

impl<'a> Replay<'a> {
    pub fn new(level: VectorLevel) -> Replay<'a> {
        Replay {
            level,
            capacity: DENSE_CAPACITY,
            spans: Vec::new(),
            len: 0,
            filled: Bits::default(),
            planes: InputColumns::default(),
            replayed: Bits::default(),
            resumed: Vec::new(),
            last_moves: LastMoves::default(),
            checks: ByColor::default(),
            cursor: None,
            supplied: Vec::new(),
        }
    }

    pub fn is_full(&self) -> bool {
        self.len >= self.capacity || self.spans.len() >= MOST_SPANS
    }

    /// Empties the batch, and sizes the next one by the share of boards that this one replayed.
    pub fn clear(&mut self) {
        let boards = self.level.count(&self.replayed);
        self.capacity = if 4 * boards < self.len { SPARSE_CAPACITY } else { DENSE_CAPACITY };
        self.len = 0;
        self.spans.clear();
        self.resumed.clear();
    }

    /// Empties the batch, and keeps its buffers for games of another lifetime.
    pub fn recycled<'b>(mut self) -> Replay<'b> {
        self.clear();
        let Replay { level, capacity, spans, planes, last_moves, .. } = self;
        Replay {
            capacity,
            spans: Vec::with_capacity(spans.capacity()),
            planes,
            last_moves,
            ..Replay::new(level)
        }
    }

    /// Returns the spans, with the lifetime of their games.
    pub fn games(&self) -> &[Span<'a>] {
        &self.spans
    }

    /// Adds a range of a game's plies, which must not be empty. The caller may attach sidecars, such as clocks, to the
    /// returned `GameMoves`.
    #[inline(always)]
    pub fn push(&mut self, key: usize, moves: GameMoves<'a>, plies: Range<usize>) -> &mut GameMoves<'a> {
        let slots = self.len..self.len + plies.len();
        self.len = slots.end.next_multiple_of(QUAD);
        &mut self.spans.push_mut(Span { key, moves, first_ply: plies.start, slots }).moves
    }

    /// Returns a bookmark at the end of one of the batch's spans. Call it after a program has run.
    #[inline(always)]
    pub fn bookmark(&self, span: &Span<'a>) -> Bookmark<'a> {
        let last = span.slots.end - 1;
        let board = || Planes(self.planes.block(last / BLOCK).map(|plane| plane.0[last % BLOCK]));
        Bookmark { span: span.clone(), last_board: self.replayed.get(last).then(board) }
    }

    /// Adds the `plies` plies that follow the bookmark.
    #[inline(always)]
    pub fn resume(&mut self, Bookmark { span, last_board }: Bookmark<'a>, plies: usize) {
        self.resumed.resize(self.spans.len(), None);
        self.resumed.push(last_board);
        self.push(span.key, span.moves, span.plies().end..span.plies().end + plies);
    }

    /// Returns the slots at which the side to move is in check, or `None` if some game has no stored checks.
    #[inline(always)]
    fn stored_checks(&self) -> Option<Bits> {
        // Each span's bits are copied in whole words, at least three; the next span overwrites the excess.
        let mut words = vec![0u64; self.len / BLOCK + 3];
        for span in &self.spans {
            let (stored, start) = (span.moves.checks?, span.moves.start);
            let (first, shift) = (span.slots.start / BLOCK, span.slots.start % BLOCK);
            let bits_at = |ply: usize| Bits::word_at(stored.bits, stored.first + ply - 1);
            let bits = if span.first_ply > 0 {
                bits_at(span.first_ply)
            } else {
                bits_at(1) << 1
                    | u64::from(start.planes != Planes::INITIAL && start.planes.in_check(start.turn))
            };
            words[first] = words[first] & !(!0 << shift) | bits << shift;
            for later in 1..((span.slots.end - 1) / BLOCK - first + 1).max(3) {
                words[first + later] = bits_at(span.first_ply + later * BLOCK - shift);
            }
        }
        Some(Bits::from_words(words, self.len))
    }

    /// Computes the planes of at least `slots`, unless they are already there.
    fn replay(&mut self, slots: &Bits) {
        let missing = slots.clone().without(&self.replayed);
        if !missing.any() {
            return;
        }
        self.planes.reserve(self.len);
        let (mut columns, games) =
            (self.planes.values_mut(), time::games_with(self.level, &missing, &self.spans));
        dispatch!(self.level, simd => {
            let is_sparse = missing.count() * cost::SPARSE_BOARDS < games.count();
            for (index, span) in self.spans.iter().enumerate().filter(|(_, span)| games.get(span.slots.start)) {
                let first = match self.resumed.get(index) {
                    Some(&Some(before)) => before ^ *span.moves.move_to(span.first_ply).delta(),
                    _ => planes::board_at(simd, &span.moves, span.first_ply),
                };
                if is_sparse {
                    planes::replay_to(simd, span, first, &missing, &mut columns);
                } else {
                    planes::replay(simd, span, first, &mut columns);
                }
            }
            self.replayed |= if is_sparse { &missing } else { &games };
        });
    }

    /// Returns the number of slots in use, including the gaps between spans.
    pub fn slots(&self) -> usize {
        self.len
    }

    /// Gives the slots of the current batch at which each [`Fact::Supplied`] holds.
    pub fn supply(&mut self, answers: Vec<Bits>) {
        self.supplied = answers;
    }

    /// Returns the games that have been pushed, as positions on which a program can run.
    pub fn positions(&mut self) -> &mut dyn Positions {
        // A gap ends at a multiple of four, so it lies in one word.
        let mut words = vec![!0u64; self.len.div_ceil(BLOCK)];
        for last in self.spans.iter().map(|span| span.slots.end - 1) {
            words[last / BLOCK] &= !((0b1110 << (last % QUAD) & 0b1111) << (last % BLOCK / QUAD * QUAD));
        }
        self.filled = Bits::from_words(words, self.len);
        self.replayed = Bits::zeros(self.len);
        (self.last_moves.is_filled, self.checks, self.cursor) = Default::default();
        self
    }
}

impl Positions for Replay<'_> {
    fn filled(&self) -> &Bits {
        &self.filled
    }

    fn inputs_and_moves(&mut self, slots: Option<&Bits>, wanted: bool) -> (&InputColumns, &[MoveWord]) {
        if let Some(slots) = slots {
            self.replay(slots);
        }
        (&self.planes, if wanted { self.last_moves.get(&self.spans, self.len) } else { &[] })
    }

    fn spans(&self) -> &[Span<'_>] {
        &self.spans
    }

    fn retain_fact(&mut self, fact: &Fact, slots: &mut Bits) {
        if let Fact::Supplied(number) = fact {
            return *slots &= &self.supplied[*number];
        }
        let Replay { level, ref spans, len, ref mut last_moves, .. } = *self;
        let reversible = || words::among(level, last_moves.get(spans, len), &[WordRange::REVERSIBLE], len);
        level.run(
            #[inline(always)]
            || *slots &= &facts::holds(fact, spans, len, reversible),
        );
    }

    fn spans_and_moves(&mut self) -> (&[Span<'_>], &[MoveWord]) {
        (&self.spans, self.last_moves.get(&self.spans, self.len))
    }

    fn checks(&mut self, side: Color) -> Option<&Bits> {
        if self.checks.get(side).is_none() {
            let mut checks = self.level.run(
                #[inline(always)]
                || self.stored_checks(),
            )?;
            self.retain_fact(&Fact::ToMove(side), &mut checks);
            *self.checks.get_mut(side) = Some(checks);
        }
        self.checks.get(side).as_ref()
    }

    fn state(&mut self, slot: usize) -> State {
        let span = &self.spans[self.spans.partition_point(|span| span.slots.end <= slot)];
        let (ply, mut state) = match self.cursor {
            Some((earlier, state)) if (span.slots.start..=slot).contains(&earlier) => {
                (span.ply_at(earlier), state)
            }
            _ => (span.ply_at(slot), span.moves.state_at(span.ply_at(slot)).unwrap_or(*span.moves.start)),
        };
        span.moves.words[ply..span.ply_at(slot)].iter().for_each(|&word| state.play(word));
        self.cursor = Some((slot, state));
        state
    }
}
