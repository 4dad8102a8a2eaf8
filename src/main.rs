//! The `plyscan` command.

// Compiling frees on one thread what another allocated, which the system's allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    plyscan::internals::main(std::env::args_os().collect()).into()
}
