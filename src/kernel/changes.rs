//! Replays a view at only the plies that change it, and spreads the answers over the plies between.

use std::sync::OnceLock;

use fearless_simd::{Simd, dispatch};
use shakmaty::{Piece, Role, Square};

use super::positions::{BLOCK, INPUTS, InputColumns};
use super::view::View;
use super::{Bits, Positions, Span, VectorLevel, words};
use crate::chess::{MoveParts, MoveWord, PIECES, Planes, Special, WordRange, piece_index};

/// A game's changes are played this many at a time, past its end if need be.
const STEP: usize = 8;
const WORDS: usize = 1 << 16;

/// A view, ready to be replayed.
#[derive(Debug)]
pub struct ViewReplay {
    pub view: View,
    changing_moves: Vec<WordRange>,
    at_usual_start: [u64; INPUTS],
    /// Made on first use, which may never come.
    deltas: OnceLock<Deltas>,
}

/// What each move adds to each input. Many words share a row, which keeps it in the cache.
#[derive(Debug)]
struct Deltas {
    /// For each word.
    row_numbers: Vec<u16>,
    /// The first row is of zeros. There are [`WORDS`] of them, so that no look-up can fail.
    rows: Vec<u64>,
}

impl ViewReplay {
    pub fn new(view: View) -> ViewReplay {
        ViewReplay {
            changing_moves: view.changing_moves(),
            at_usual_start: values(&view, &Planes::INITIAL),
            deltas: OnceLock::new(),
            view,
        }
    }

    #[inline(always)]
    fn at_first_ply<const N: usize>(&self, span: &Span<'_>) -> [u64; N] {
        if span.first_ply == 0 && span.score.start.planes == Planes::INITIAL {
            return std::array::from_fn(|input| self.at_usual_start[input]);
        }
        let (planes, mut values) = (span.score.planes_at(span.first_ply), [0; N]);
        for (value, input) in values.iter_mut().zip(&self.view.inputs) {
            *value = input.value(&planes);
        }
        values
    }
}

fn values(view: &View, planes: &Planes) -> [u64; INPUTS] {
    std::array::from_fn(|input| view.inputs.get(input).map_or(0, |input| input.value(planes)))
}

impl Deltas {
    /// With rows of `N` inputs.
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
        // For the moves that matter only by what they take.
        let losses: Vec<_> =
            weights.iter().map(|weights| weights.map(|weight| number(less([0; N], weight)))).collect();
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
            let mut delta = less(weight(arrives, quiet.target()), weight(role.of(color), from));
            if let Some(wing) = quiet.wing() {
                delta =
                    less(delta, less(weight(color.rook(), to), weight(color.rook(), wing.rook_to(color))));
            }
            row_numbers[usize::from(word.0)] = number(delta);
            for victim in victims {
                let delta = less(delta, weight(victim, quiet.victim_square()));
                row_numbers[usize::from(word.taking(victim.role).0)] = number(delta);
            }
        }
        let mut padded = vec![0; WORDS * N];
        padded[..rows.len() * N].copy_from_slice(rows.as_flattened());
        Deltas { row_numbers, rows: padded }
    }
}

fn less<const N: usize>(values: [u64; N], others: [u64; N]) -> [u64; N] {
    std::array::from_fn(|input| values[input].wrapping_sub(others[input]))
}

/// The positions of a batch at which a view changes, side by side.
#[derive(Default)]
pub struct Changes {
    /// In the batch. The first slot of each game counts as a change.
    slots: Bits,
    /// The move that led to each.
    words: Vec<MoveWord>,
    pub inputs: InputColumns,
}

impl Changes {
    /// Replays all of each game that has one of `games`' slots, which are whole games. Gives the
    /// number of changes.
    pub fn replay(
        &mut self,
        level: VectorLevel,
        view: &ViewReplay,
        batch: &mut dyn Positions,
        games: &Bits,
    ) -> usize {
        self.slots = words::among(level, batch.last_moves(), &view.changing_moves, games.len());
        for span in batch.spans() {
            self.slots.set(span.slots.start, true);
        }
        self.slots &= games;
        dispatch!(level.level, simd => {
            let count = self.slots.count();
            self.words.resize(self.words.len().max(count + 2 * BLOCK), MoveWord::NONE);
            self.inputs.reserve(count + STEP);
            words::compress(simd, batch.last_moves(), &self.slots, &mut self.words);
            match view.view.inputs.len() {
                0 | 1 => self.add_up::<1>(view, batch.spans()),
                2 => self.add_up::<2>(view, batch.spans()),
                3 => self.add_up::<3>(view, batch.spans()),
                _ => self.add_up::<INPUTS>(view, batch.spans()),
            }
            count
        })
    }

    #[inline(always)]
    fn add_up<const N: usize>(&mut self, view: &ViewReplay, spans: &[Span<'_>]) {
        let deltas = view.deltas.get_or_init(|| Deltas::new::<N>(&view.view));
        let (row_numbers, rows) = (&deltas.row_numbers[..WORDS], &deltas.rows.as_chunks::<N>().0[..WORDS]);
        let add = |sums: [u64; N], word: MoveWord| {
            let row = rows[usize::from(row_numbers[usize::from(word.0)])];
            std::array::from_fn(|input| sums[input].wrapping_add(row[input]))
        };
        let (count_in, len) = (self.slots.counter(), self.slots.count() + STEP);
        let mut columns = self.inputs.values_mut().into_iter();
        let mut columns: [&mut [u64]; N] =
            std::array::from_fn(|_| &mut columns.next().unwrap_or_default()[..len]);
        let (words, mut first) = (&self.words[1..][..len], 0);
        for span in spans {
            let count = count_in(span.slots.clone());
            if count == 0 {
                continue;
            }
            let mut sums = view.at_first_ply(span);
            // What is stored past the game's end, the next game overwrites.
            let (mut at, end) = (first, first + count);
            while at < end {
                let mut stored = columns.each_mut().map(|column| &mut column[at..at + STEP]);
                for (step, &word) in words[at..at + STEP].iter().enumerate() {
                    for (column, sum) in stored.iter_mut().zip(sums) {
                        column[step] = sum;
                    }
                    sums = add(sums, word);
                }
                at += STEP;
            }
            first = end;
        }
    }

    /// For each slot of the batch, the answer at the last change up to it.
    pub fn spread(&self, level: VectorLevel, answers: &Bits) -> Bits {
        let mut words = self.slots.words().to_vec();
        dispatch!(level.level, simd => {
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

/// The lowest of `bits`, moved one by one to the set bits of `places`.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn deposit<S: Simd>(simd: S, bits: u64, places: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return deposit_bmi2(avx2, bits, places);
    }
    Bits::ones_of(places).enumerate().fold(0, |placed, (index, place)| placed | (bits >> index & 1) << place)
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn deposit_bmi2(_avx2: Avx2, bits: u64, places: u64) -> u64 {
        std::arch::x86_64::_pdep_u64(bits, places)
    }
);
