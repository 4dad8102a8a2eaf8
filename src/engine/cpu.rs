//! This module chooses the vector instruction set at run time, and wraps the processor's prefetch hint.
//!
//! The kernels are compiled for several sets, and all give the same results: for AVX-512, AVX2 and SSE2 on x86-64, for
//! NEON on ARM64, and as scalar code elsewhere. The widest that the processor has is used, unless the environment
//! variable `PLYSCAN_SIMD` sets a lower cap.

use std::sync::LazyLock;

use fearless_simd::Level;

use crate::bits::Bits;
use crate::chess::Keyword;
use crate::error::Invalid;

/// Evaluates `$work` as compiled for a [`VectorLevel`], with `$simd` bound to that level's token. The level reaches only
/// the code that is inlined into `$work`.
///
/// Each use compiles `$work` once for each level. On x86-64, the macro of `fearless_simd` would add a copy for SSE4.2,
/// which only a flag in `RUSTFLAGS` turns off.
#[macro_export]
macro_rules! dispatch {
    (@with $token:ident, $simd:pat => $work:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($token, #[inline(always)] || $work)
    }};
    ($level:expr, $simd:pat => $work:expr) => {
        match $level.level {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512(token) => $crate::dispatch!(@with token, $simd => $work),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2(token) => $crate::dispatch!(@with token, $simd => $work),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Sse2(token) => $crate::dispatch!(@with token, $simd => $work),
            #[cfg(target_arch = "x86_64")]
            _ => unreachable!("`VectorLevel::available` gives no other level"),
            #[cfg(not(target_arch = "x86_64"))]
            level => fearless_simd::dispatch!(level, $simd => $work),
        }
    };
}

/// The environment variable that names the widest instruction set that may be used.
const CAP_VARIABLE: &str = "PLYSCAN_SIMD";

/// The instruction sets, ordered from narrow to wide, so that a cap means something on every processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum InstructionSet {
    Scalar,
    Neon,
    Sse2,
    Sse4_2,
    Avx2,
    Avx512,
}

impl Keyword for InstructionSet {
    const ALL: &[(Self, &str)] = &[
        (Self::Scalar, "scalar"),
        (Self::Neon, "neon"),
        (Self::Sse2, "sse2"),
        (Self::Sse4_2, "sse4.2"),
        (Self::Avx2, "avx2"),
        (Self::Avx512, "avx512"),
    ];
}

#[derive(Debug, thiserror::Error)]
#[error("{CAP_VARIABLE} is {value:?}; set it to one of {}", known.join(", "))]
pub struct UnknownCap {
    value: String,
    known: Vec<&'static str>,
}

impl Invalid for UnknownCap {}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct VectorLevel {
    pub level: Level,
    set: InstructionSet,
}

impl VectorLevel {
    /// Returns the levels that this processor has and that the kernels are compiled for, the widest first.
    pub fn available() -> Vec<VectorLevel> {
        let best = Level::new();
        let levels = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (InstructionSet::Avx512, best.as_avx512().map(Level::Avx512)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (InstructionSet::Avx2, best.as_avx2().map(Level::Avx2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (InstructionSet::Sse2, best.as_sse2().map(Level::Sse2)),
            #[cfg(target_arch = "aarch64")]
            (InstructionSet::Neon, best.as_neon().map(Level::Neon)),
            #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
            (InstructionSet::Scalar, Some(Level::baseline())),
        ];
        levels.into_iter().filter_map(|(set, level)| Some(VectorLevel { level: level?, set })).collect()
    }

    /// Returns the widest level that the environment allows. A cap that is below every level, or is not understood,
    /// gives the narrowest.
    pub fn best() -> VectorLevel {
        static BEST: LazyLock<VectorLevel> = LazyLock::new(|| {
            let (cap, levels) = (cap().unwrap_or(InstructionSet::Scalar), VectorLevel::available());
            levels.iter().copied().find(|level| level.set <= cap).unwrap_or(levels[levels.len() - 1])
        });
        *BEST
    }

    /// Fails if the cap in the environment is not understood, so that a front end can tell the user.
    pub fn check_environment() -> Result<(), UnknownCap> {
        cap().map(drop)
    }

    /// Runs `work` as compiled for this level, which brings wider loops and the instructions for finding and
    /// counting bits. That reaches only what is inlined into it, so mark it `#[inline(always)]`.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        dispatch!(self, _ => work())
    }

    /// Counts the set bits, with the processor's instruction for that if this level has one.
    pub fn count(self, bits: &Bits) -> usize {
        dispatch!(self, _ => bits.count())
    }

    pub fn name(self) -> &'static str {
        self.set.name()
    }
}

fn cap() -> Result<InstructionSet, UnknownCap> {
    let value = std::env::var_os(CAP_VARIABLE).unwrap_or_default();
    match value.to_string_lossy().trim() {
        "" => Ok(InstructionSet::Avx512),
        name => InstructionSet::from_name(name)
            .ok_or_else(|| UnknownCap { value: name.to_owned(), known: InstructionSet::names().collect() }),
    }
}

/// Starts to fetch the cache line at `address`, and does not wait. Any address is allowed, as nothing is read.
/// It does nothing except on x86-64.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        prefetch_sse2(sse2, address.cast());
    }
}

/// Starts to fetch the cache lines of a slice. Of a long slice it fetches only the start, as the processor then follows
/// the reads by itself.
#[inline(always)]
pub fn prefetch_all<T>(values: &[T]) {
    const LINE_BYTES: usize = 64;
    const MOST_BYTES: usize = 1024;
    for offset in (0..size_of_val(values).min(MOST_BYTES)).step_by(LINE_BYTES) {
        prefetch(values.as_ptr().cast::<u8>().wrapping_add(offset));
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn prefetch_sse2(_sse2: Sse2, address: *const i8) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(address);
    }
);
