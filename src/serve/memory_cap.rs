//! This module provides an allocator that can end its process when the heap grows past a cap.
//!
//! DataFusion's own limit counts only what sorts, groupings and joins hold, and not single values or the work
//! of functions. Counting every allocation catches those too, before the memory is touched, and works the
//! same on every system. Until [`cap_heap`] is called, an allocation costs one more load and branch.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

/// The exit status of a process that has reached its cap.
pub const OUT_OF_MEMORY_STATUS: i32 = 71;
const NO_CAP: isize = 0;
/// A process whose heap has been this large should not be kept idle, as an allocator may never return freed memory to
/// the system.
const LARGE_HEAP_BYTES: isize = 256 << 20;

static CAP: AtomicIsize = AtomicIsize::new(NO_CAP);
/// The growth of the heap since the cap was set. Freeing what was allocated earlier can make it negative.
static USED: AtomicIsize = AtomicIsize::new(0);
static HAS_BEEN_LARGE: AtomicBool = AtomicBool::new(false);

/// Sets the cap. From now on, the process ends instead of letting its heap grow by more than `bytes`.
pub fn cap_heap(bytes: usize) {
    CAP.store(isize::try_from(bytes).unwrap_or(isize::MAX), Relaxed);
}

pub fn heap_has_been_large() -> bool {
    HAS_BEEN_LARGE.load(Relaxed)
}

/// Records that the heap changes by `change` bytes, and ends the process if that exceeds the cap.
#[inline]
fn count(change: isize) {
    let cap = CAP.load(Relaxed);
    if cap == NO_CAP {
        return;
    }
    let used = USED.fetch_add(change, Relaxed).saturating_add(change);
    if used > cap {
        // This is `_exit`, which runs no handler and so allocates nothing.
        signal_hook::low_level::exit(OUT_OF_MEMORY_STATUS);
    } else if used > LARGE_HEAP_BYTES {
        HAS_BEEN_LARGE.store(true, Relaxed);
    }
}

/// Wraps the global allocator of each program that can run `plyscan serve`.
pub struct CappedAllocator<A>(pub A);

// SAFETY: Each method passes its arguments unchanged to the same method of the wrapped allocator, and returns
// its result, so it keeps the same contract. `count` neither allocates nor unwinds. The size of a `Layout`
// is at most `isize::MAX`, as is the new size of a reallocation, so the casts keep their values.
#[allow(unsafe_code)]
unsafe impl<A: GlobalAlloc> GlobalAlloc for CappedAllocator<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(new_size as isize - layout.size() as isize);
        unsafe { self.0.realloc(block, layout, new_size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { self.0.dealloc(block, layout) }
    }
}
