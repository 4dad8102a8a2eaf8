//! Wraps the processor's prefetch hint in a safe function. It does nothing except on x86-64.

/// Starts to fetch the cache line at `address`, and does not wait. Any address is allowed, as nothing is read.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        prefetch_sse2(sse2, address.cast());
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
