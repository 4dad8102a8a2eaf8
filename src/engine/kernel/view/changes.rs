//! This module replays a view at only the plies that change it, and spreads the answers over the plies between.
//!
//! A [`View`] is the up to four numbers, called inputs, that a condition reads of a board. [`Changes`] picks out the
//! moves that can change them, and computes the inputs as running sums of a table's entry for each move. The first slot
//! (position) of each game always counts as a change, so no answer spreads from one game into the next.

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::Simd;
use shakmaty::{Piece, Role, Square};

use super::View;
use crate::bits::Bits;
use crate::chess::{MoveParts, MoveWord, PIECES, Planes, Special, WordRange, piece_index};
use crate::cpu::VectorLevel;
use crate::dispatch;
use crate::kernel::replay::planes;
use crate::kernel::replay::positions::{BLOCK, INPUTS, InputColumns};
use crate::kernel::simd::words;
use crate::kernel::{Positions, Span};

/// The number of changes that are played at a time. The last step of a game may run past its end.
const STEP: usize = 8;
/// The number of possible move words.
const WORDS: usize = 1 << 16;

/// A view with the tables that its replay needs.
#[derive(Debug)]
pub struct ViewReplay {
    pub view: View,
    changing_moves: Vec<WordRange>,
    /// The values of the inputs in the standard starting position.
    at_standard_start: [u64; INPUTS],
    /// The table is built on first use, as it may never be needed.
    deltas: OnceLock<Deltas>,
}

/// A table of what each move adds to each input. Many words share a row, which keeps the table in the cache.
#[derive(Debug)]
struct Deltas {
    /// This list is indexed by move word, and gives the index in `rows` of what that move adds to the inputs.
    row_numbers: Vec<u16>,
    /// The rows, of which the first is all zeros. They are padded to [`WORDS`] rows, so that no look-up can fail.
    rows: Vec<u64>,
}

impl ViewReplay {
    pub fn new(view: View) -> ViewReplay {
        ViewReplay {
            changing_moves: view.changing_moves(),
            at_standard_start: values(&view, &Planes::INITIAL),
            deltas: OnceLock::new(),
            view,
        }
    }
}

#[inline(always)]
fn values<const N: usize>(view: &View, planes: &Planes) -> [u64; N] {
    let mut values = [0; N];
    for (value, input) in values.iter_mut().zip(&view.inputs) {
        *value = input.value(planes);
    }
    values
}

impl Deltas {
    /// Builds the table with rows of `N` inputs.
    #[inline(never)]
    fn new<const N: usize>(view: &View) -> Deltas {
        let weigh = |piece: Piece, square: Square| -> [u64; N] {
            std::array::from_fn(|input| view.inputs.get(input).map_or(0, |input| input.weight(piece, square)))
        };
        let weights: Vec<_> =
            PIECES.iter().map(|&piece| Square::ALL.map(|square| weigh(piece, square))).collect();
        let weight = |piece: Piece, square: Square| weights[piece_index(piece)][square as usize];
        let (mut row_numbers, mut rows) = (vec![0; WORDS], vec![[0; N]]);
        let mut number = |row: [u64; N]| {
            let known = rows.iter().rev().take(6).position(|earlier| *earlier == row);
            if known.is_none() {
                rows.push(row);
            }
            (rows.len() - 1 - known.unwrap_or(0)) as u16
        };
        // These rows serve the moves that change the view only by what they capture.
        let losses: Vec<_> =
            weights.iter().map(|weights| weights.map(|weight| number(subtract([0; N], weight)))).collect();
        for quiet in MoveWord::quiet_moves() {
            let (MoveParts { color, role, from, to, special, .. }, word) = (quiet, quiet.word());
            let victims = Role::ALL[..5].iter().map(|role| role.of(!color));
            if special == Special::None && !view.movers.contains(role.of(color)) {
                for victim in victims {
                    row_numbers[usize::from(word.taking(victim.role).0)] =
                        losses[piece_index(victim)][to as usize];
                }
                continue;
            }
            let arrives = quiet.promotion().unwrap_or(role).of(color);
            let mut delta = subtract(weight(arrives, quiet.target()), weight(role.of(color), from));
            if let Some(wing) = quiet.wing() {
                delta = subtract(
                    delta,
                    subtract(weight(color.rook(), to), weight(color.rook(), wing.rook_to(color))),
                );
            }
            row_numbers[usize::from(word.0)] = number(delta);
            for victim in victims {
                let delta = subtract(delta, weight(victim, quiet.victim_square()));
                row_numbers[usize::from(word.taking(victim.role).0)] = number(delta);
            }
        }
        let mut padded = vec![0; WORDS * N];
        padded[..rows.len() * N].copy_from_slice(rows.as_flattened());
        Deltas { row_numbers, rows: padded }
    }
}

fn subtract<const N: usize>(values: [u64; N], others: [u64; N]) -> [u64; N] {
    std::array::from_fn(|input| values[input].wrapping_sub(others[input]))
}

/// The positions of a batch at which a view changes, packed without gaps.
#[derive(Default)]
pub struct Changes {
    /// The slots of the batch at which the view changes. The first slot of each game must be among them.
    pub slots: Bits,
    /// The move that led to each change.
    words: Vec<MoveWord>,
    pub inputs: InputColumns,
    pub count: usize,
}

impl Changes {
    /// Finds the changes in the games whose slots are in `games`, and computes their inputs. `games` must consist of
    /// whole games.
    pub fn replay(&mut self, level: VectorLevel, view: &ViewReplay, batch: &mut dyn Positions, games: &Bits) {
        let (spans, last_moves) = batch.spans_and_moves();
        self.find(level, view, last_moves, games.len());
        for span in spans {
            self.slots.set(span.slots.start, true);
        }
        self.slots &= games;
        let has_standard_start =
            |span: &Span<'_>| span.first_ply == 0 && span.moves.start.planes == Planes::INITIAL;
        let games = spans
            .iter()
            .map(|span| (span.slots.clone(), Some(span).filter(|span| !has_standard_start(span))));
        self.add_up(level, view, last_moves, games);
    }

    /// Sets `slots` to those of the first `len` slots whose last move can change the view.
    pub fn find(&mut self, level: VectorLevel, view: &ViewReplay, last_moves: &[MoveWord], len: usize) {
        self.slots = words::among(level, last_moves, &view.changing_moves, len);
    }

    /// Computes the inputs at each change. Each item of `games` has a game's slots and its span, which is `None` if the
    /// game's first move is played from the standard starting position.
    ///
    /// It dispatches on the level itself, so inlining it into a caller that does so too would only multiply its copies.
    #[inline(never)]
    pub fn add_up<'s>(
        &mut self,
        level: VectorLevel,
        view: &ViewReplay,
        last_moves: &[MoveWord],
        games: impl Iterator<Item = (Range<usize>, Option<&'s Span<'s>>)>,
    ) {
        dispatch!(level, simd => {
            self.count = self.slots.count();
            self.words.resize(self.words.len().max(self.count + 2 * BLOCK), MoveWord::NONE);
            self.inputs.reserve(self.count + STEP);
            words::compress(simd, last_moves, &self.slots, &mut self.words);
            match view.view.inputs.len() {
                0 | 1 => self.add_up_inputs::<1, _>(simd, view, games),
                2 => self.add_up_inputs::<2, _>(simd, view, games),
                3 => self.add_up_inputs::<3, _>(simd, view, games),
                _ => self.add_up_inputs::<INPUTS, _>(simd, view, games),
            }
        })
    }

    #[inline(always)]
    fn add_up_inputs<'s, const N: usize, S: Simd>(
        &mut self,
        simd: S,
        view: &ViewReplay,
        games: impl Iterator<Item = (Range<usize>, Option<&'s Span<'s>>)>,
    ) {
        let deltas = view.deltas.get_or_init(|| Deltas::new::<N>(&view.view));
        let (row_numbers, rows) = (&deltas.row_numbers[..WORDS], &deltas.rows.as_chunks::<N>().0[..WORDS]);
        let (count_in, len) = (self.slots.counter(), self.count + STEP);
        let mut columns = self.inputs.values_mut().into_iter();
        let mut columns: [&mut [u64]; N] =
            std::array::from_fn(|_| &mut columns.next().unwrap_or_default()[..len]);
        let (words, mut first) = (&self.words[..len], 0);
        for (slots, span) in games {
            let (mut at, end) = (first, first + count_in(slots));
            let mut sums: [u64; N] = match span {
                Some(span) if at < end => {
                    values(&view.view, &planes::board_at(simd, &span.moves, span.first_ply.saturating_sub(1)))
                }
                _ => std::array::from_fn(|input| view.at_standard_start[input]),
            };
            // The next game overwrites what is stored past this game's end.
            while at < end {
                let stored = columns.each_mut().map(|column| &mut column[at..at + STEP]);
                for (step, word) in words[at..at + STEP].iter().enumerate() {
                    let row = rows[usize::from(row_numbers[usize::from(word.0)])];
                    for input in 0..N {
                        sums[input] = sums[input].wrapping_add(row[input]);
                        stored[input][step] = sums[input];
                    }
                }
                at += STEP;
            }
            first = end;
        }
    }

    /// Returns, for each slot of the batch, the answer at the last change at or before it.
    pub fn spread(&self, level: VectorLevel, answers: &Bits) -> Bits {
        let mut words = self.slots.words().to_vec();
        dispatch!(level, simd => {
            let (mut used, mut last) = (0, 0);
            for word in &mut words {
                let (changes, gaps) = (*word, !*word);
                let holds = deposit(simd, Bits::word_at(answers.words(), used), changes);
                // A carry runs through the gap after each change that holds, and clears it.
                *word = holds | gaps & !gaps.wrapping_add(holds << 1 | last);
                used += changes.count_ones() as usize;
                last = *word >> 63;
            }
        });
        Bits::from_words(words, self.slots.len())
    }
}

/// Moves the lowest bits of `bits`, in order, to the set bits of `mask`, as the instruction PDEP does.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn deposit<S: Simd>(simd: S, bits: u64, mask: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return deposit_bmi2(avx2, bits, mask);
    }
    Bits::ones_of(mask).enumerate().fold(0, |deposited, (index, bit)| deposited | (bits >> index & 1) << bit)
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn deposit_bmi2(_avx2: Avx2, bits: u64, mask: u64) -> u64 {
        std::arch::x86_64::_pdep_u64(bits, mask)
    }
);
