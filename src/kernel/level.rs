//! Which vector instructions are used.

use std::sync::LazyLock;

use fearless_simd::Level;

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct VectorLevel {
    pub(crate) level: Level,
    pub name: &'static str,
}

impl VectorLevel {
    /// From the widest down to scalar code.
    pub fn available() -> Vec<VectorLevel> {
        let best = Level::new();
        let levels = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx512", best.as_avx512().map(Level::Avx512)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx2", best.as_avx2().map(Level::Avx2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse2", best.as_sse2().map(Level::Sse2)),
            #[cfg(target_arch = "aarch64")]
            ("neon", best.as_neon().map(Level::Neon)),
            ("scalar", Some(Level::fallback())),
        ];
        levels.into_iter().filter_map(|(name, level)| Some(VectorLevel { level: level?, name })).collect()
    }

    pub fn best() -> VectorLevel {
        static BEST: LazyLock<VectorLevel> = LazyLock::new(|| VectorLevel::available()[0]);
        *BEST
    }
}
