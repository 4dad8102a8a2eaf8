//! This module defines [`Bits`], the bit set in which conditions give their answers.
//!
//! It has one bit for each position of a batch, or for each game of a morsel (the games that one thread scans at a
//! time). Its operations on ranges and runs lie on the hot path of a search, so several are written to avoid branches
//! that the processor cannot predict.

use std::ops::{BitAndAssign, BitOrAssign, Range};

/// A bit set of fixed length. Bits past `len` are always clear. Two sets that are combined must have the same length.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bits {
    words: Vec<u64>,
    len: usize,
}

impl Bits {
    pub fn zeros(len: usize) -> Bits {
        Bits { words: vec![0; len.div_ceil(64)], len }
    }

    pub fn ones(len: usize) -> Bits {
        Bits::from_words(vec![!0; len.div_ceil(64)], len)
    }

    pub fn from_words(mut words: Vec<u64>, len: usize) -> Bits {
        words.resize(len.div_ceil(64), 0);
        if let Some(last) = words.last_mut() {
            *last &= !0 >> (len.wrapping_neg() % 64);
        }
        Bits { words, len }
    }

    /// Returns a set with the bits of all `ranges`, which must not overlap, nor end before they start.
    ///
    /// The number of words that a range covers cannot be predicted, so only its ends are marked, and one pass then
    /// fills between all of them.
    #[inline(always)]
    pub fn from_ranges(len: usize, ranges: impl Iterator<Item = Range<usize>>) -> Bits {
        let (mut words, mut is_empty) = (vec![0u64; len / 64 + 1], true);
        for range in ranges {
            words[range.start / 64] ^= 1 << (range.start % 64);
            words[range.end / 64] ^= 1 << (range.end % 64);
            is_empty = false;
        }
        if is_empty {
            return Bits::from_words(words, len);
        }
        // This prefix XOR has its own loop, because there no word depends on another.
        for word in &mut words {
            *word = [1, 2, 4, 8, 16, 32].into_iter().fold(*word, |word, shift| word ^ word << shift);
        }
        let mut inside = 0u64;
        for word in &mut words {
            *word ^= inside;
            inside = (*word >> 63).wrapping_neg();
        }
        Bits::from_words(words, len)
    }

    pub fn with_ones(len: usize, ones: impl Iterator<Item = usize>) -> Bits {
        let mut bits = Bits::zeros(len);
        ones.for_each(|at| bits.set(at, true));
        bits
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Returns the indices of the set bits of a word, in rising order.
    #[inline(always)]
    pub fn ones_of(mut word: u64) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let bit = (word != 0).then(|| word.trailing_zeros() as usize);
            word &= word.wrapping_sub(1);
            bit
        })
    }

    /// Returns the index of each word that `range` touches, with a mask of its bits that lie in the range.
    #[inline(always)]
    pub fn masks(range: Range<usize>) -> impl DoubleEndedIterator<Item = (usize, u64)> {
        let (first, end) = (range.start / 64, if range.is_empty() { 0 } else { range.end.div_ceil(64) });
        (first..end).map(move |index| {
            let low = if index == first { !0 << (range.start % 64) } else { !0 };
            let high = if index + 1 == end { !0 >> (range.end.wrapping_neg() % 64) } else { !0u64 };
            (index, low & high)
        })
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Intersects each word that is not zero with what `keep` returns for its index and value.
    #[inline(always)]
    pub fn retain_words(&mut self, mut keep: impl FnMut(usize, u64) -> u64) {
        for (index, word) in self.words.iter_mut().enumerate() {
            if *word != 0 {
                *word &= keep(index, *word);
            }
        }
    }

    #[inline(always)]
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        for (index, word) in self.words.iter_mut().enumerate() {
            for bit in Bits::ones_of(*word) {
                *word ^= u64::from(!keep(index * 64 + bit)) << bit;
            }
        }
    }

    /// Flips the bits that are set in `pattern`, which is repeated for every word.
    #[must_use]
    pub fn toggled(mut self, pattern: u64) -> Bits {
        self.words.iter_mut().for_each(|word| *word ^= pattern);
        Bits::from_words(self.words, self.len)
    }

    #[inline]
    pub fn get(&self, at: usize) -> bool {
        self.words.get(at / 64).is_some_and(|word| word >> (at % 64) & 1 == 1)
    }

    #[inline]
    pub fn set(&mut self, at: usize, value: bool) {
        let word = &mut self.words[at / 64];
        *word = *word & !(1 << (at % 64)) | u64::from(value) << (at % 64);
    }

    pub fn any(&self) -> bool {
        self.words.iter().any(|&word| word != 0)
    }

    pub fn is_subset(&self, other: &Bits) -> bool {
        self.words.iter().zip(&other.words).fold(0, |outside, (word, other)| outside | word & !other) == 0
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.words
            .iter()
            .enumerate()
            .flat_map(|(index, &word)| Bits::ones_of(word).map(move |bit| index * 64 + bit))
    }

    /// Writes the indices of the set bits to the start of `buffer`, and returns them. The number of bits in a word
    /// cannot be predicted, so it writes eight at a time, and the next word overwrites the excess.
    #[inline(always)]
    pub fn list_ones<'a>(&self, buffer: &'a mut Vec<usize>) -> &'a [usize] {
        const AT_ONCE: usize = 8;
        buffer.resize(buffer.len().max(self.len + AT_ONCE), 0);
        let mut len = 0;
        for (group, words) in self.words.chunks(64).enumerate() {
            let in_use =
                (0..).zip(words).fold(0, |bits, (index, &word)| bits | u64::from(word != 0) << index);
            for index in Bits::ones_of(in_use) {
                let (first, mut word) = ((group * 64 + index) * 64, words[index]);
                let end = len + word.count_ones() as usize;
                while len < end {
                    for one in &mut buffer[len..len + AT_ONCE] {
                        *one = first + word.trailing_zeros() as usize;
                        word &= word.wrapping_sub(1);
                    }
                    len += AT_ONCE;
                }
                len = end;
            }
        }
        &buffer[..len]
    }

    pub fn remove(&mut self, other: &Bits) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= !other);
    }

    #[must_use]
    pub fn without(mut self, other: &Bits) -> Bits {
        self.remove(other);
        self
    }

    #[inline]
    pub fn fill(&mut self, range: Range<usize>) {
        for (index, mask) in Bits::masks(range) {
            self.words[index] |= mask;
        }
    }

    /// Sets the bits from `at` on that are set in a range of `source`.
    #[inline]
    pub fn include(&mut self, at: usize, source: &Bits, range: Range<usize>) {
        for (index, mask) in Bits::masks(at..at + range.len()) {
            let first = (64 * index).max(at);
            self.words[index] |=
                Bits::word_at(&source.words, range.start + first - at) << (first % 64) & mask;
        }
    }

    /// Returns the 64 bits from index `at` on, with zeros past the end.
    #[inline(always)]
    pub fn word_at(words: &[u64], at: usize) -> u64 {
        let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
        ((word(at / 64 + 1) << 64 | word(at / 64)) >> (at % 64)) as u64
    }

    /// Counts the set bits in `range`, which must not end before it starts.
    #[inline]
    pub fn count_in(&self, range: Range<usize>) -> usize {
        let (first, end) = (range.start / 64, range.end / 64);
        let below =
            |at: usize| self.words.get(at / 64).map_or(0, |word| (word & !(!0 << (at % 64))).count_ones());
        let whole: u32 = self.words[first..end].iter().map(|word| word.count_ones()).sum();
        (whole + below(range.end) - below(range.start)) as usize
    }

    /// Returns a function that does what [`Bits::count_in`] does from prefix sums, without loops or branches. It pays
    /// for many calls.
    #[inline(always)]
    pub fn counter(&self) -> impl Fn(Range<usize>) -> usize + use<> {
        let mut total = 0;
        let mut before = vec![(0, 0); self.words.len() + 1];
        for (entry, &word) in before.iter_mut().zip(&self.words) {
            *entry = (total, word);
            total += word.count_ones() as usize;
        }
        before[self.words.len()] = (total, 0);
        #[inline(always)]
        move |range| {
            let (start, end) = (before[range.start / 64], before[range.end / 64]);
            let below = |word: u64, at: usize| (word & !(!0 << (at % 64))).count_ones() as usize;
            end.0 + below(end.1, range.end) - start.0 - below(start.1, range.start)
        }
    }

    #[inline]
    pub fn first_in(&self, range: Range<usize>) -> Option<usize> {
        self.first_equal(range, 0)
    }

    pub fn last_in(&self, range: Range<usize>) -> Option<usize> {
        Bits::masks(range)
            .rev()
            .find_map(|(index, mask)| Some(index * 64 + (self.words[index] & mask).checked_ilog2()? as usize))
    }

    /// Returns the runs of set bits, clipped to `range`.
    #[inline(always)]
    pub fn runs_in(&self, mut range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let start = self.first_in(range.clone())?;
                range.start = self.first_equal(start..range.end, !0).unwrap_or(range.end);
                Some(start..range.start)
            },
        )
    }

    /// Returns the same runs as [`Bits::runs_in`]. It is faster where a word has many, as it finds their ends without a
    /// branch for each.
    #[inline(always)]
    pub fn dense_runs_in(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let (end, mut last_bit) = (range.end, 0);
        let mut edges = Bits::masks(range).flat_map(move |(index, mask)| {
            let word = self.words[index] & mask;
            let changes = word ^ (word << 1 | last_bit);
            last_bit = word >> 63;
            Bits::ones_of(changes).map(move |bit| index * 64 + bit)
        });
        std::iter::from_fn(move || Some(edges.next()?..edges.next().unwrap_or(end)))
    }

    /// Returns the index of the first set bit in `range` if `flip` is 0, or of the first clear bit if it is all ones.
    #[inline]
    fn first_equal(&self, range: Range<usize>, flip: u64) -> Option<usize> {
        Bits::masks(range).find_map(|(index, mask)| {
            Some(index * 64 + Bits::ones_of((self.words[index] ^ flip) & mask).next()?)
        })
    }

    #[must_use]
    pub fn intersected(mut self, other: &Bits) -> Bits {
        self &= other;
        self
    }

    pub fn into_words(self) -> Vec<u64> {
        self.words
    }

    /// Returns a copy in which each bit has moved up by `by` indices, or down if that is negative.
    pub fn shifted(&self, by: isize) -> Bits {
        if by == 0 {
            return self.clone();
        }
        let (whole, bits, len) = (by.unsigned_abs() / 64, by.unsigned_abs() % 64, self.words.len());
        let Some(last) = len.checked_sub(whole + 1) else { return Bits::zeros(self.len) };
        let mut words = Vec::with_capacity(len);
        // The bits from the neighbouring word are shifted in two steps, so that a shift by zero works too.
        if by >= 0 {
            let pairs = self.words[1..=last].iter().zip(&self.words);
            words.resize(whole, 0);
            words.push(self.words[0] << bits);
            words.extend(pairs.map(|(word, below)| word << bits | below >> 1 >> (63 - bits)));
        } else {
            let pairs = self.words[whole..].iter().zip(&self.words[whole + 1..]);
            words.extend(pairs.map(|(word, above)| word >> bits | above << 1 << (63 - bits)));
            words.push(self.words[len - 1] >> bits);
        }
        Bits::from_words(words, self.len)
    }

    /// Also sets the `count` bits below each set bit.
    #[must_use]
    pub fn widened_down(mut self, count: usize) -> Bits {
        let (count, mut done) = (count.min(self.len), 0);
        while done < count {
            let step = (done + 1).min(count - done);
            self |= &self.shifted(-(step as isize));
            done += step;
        }
        self
    }
}

impl BitAndAssign<&Bits> for Bits {
    fn bitand_assign(&mut self, other: &Bits) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= other);
    }
}

impl BitOrAssign<&Bits> for Bits {
    fn bitor_assign(&mut self, other: &Bits) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
    }
}
