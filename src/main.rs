//! This module starts the `plyscan` command. It only chooses the allocator, and the library does the rest.

// Compiling frees on one thread what another allocated, which the system's allocator does slowly.
#[cfg(not(feature = "sql"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

// The server can cap the memory of its SQL. With the feature `python`, the library names the allocator.
#[cfg(all(feature = "sql", not(feature = "python")))]
#[global_allocator]
static ALLOCATOR: plyscan::internals::CappedAllocator<mimalloc::MiMalloc> =
    plyscan::internals::CappedAllocator(mimalloc::MiMalloc);

fn main() -> std::process::ExitCode {
    plyscan::internals::main(std::env::args_os().collect(), Vec::new()).into()
}
