//! This module defines the settings of a scan, which affect its speed but never its answer. Tests vary them and compare
//! the results.

use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::Program;
use plyscan_engine::language::Expr;

use crate::Result;
use crate::corpus::{Morsel, MorselMoves};

#[derive(Clone, Copy, Debug)]
pub struct ScanOptions {
    /// Whether to use the indexes, views, windows of plies and early exit. None of them changes an answer.
    pub skip: bool,
    /// The SIMD instruction set that the kernels use.
    pub level: VectorLevel,
}

impl Default for ScanOptions {
    fn default() -> ScanOptions {
        ScanOptions { skip: true, level: VectorLevel::best() }
    }
}

impl ScanOptions {
    /// Compiles the expressions into one program, which takes shortcuts only if `skip` is set.
    pub(crate) fn program<'a>(self, roots: impl IntoIterator<Item = &'a Expr>) -> Program {
        if self.skip { Program::new(roots) } else { Program::plain(roots) }
    }
}

/// Opens the moves of a morsel, with the sidecars (such as clocks), the user's columns and the stored checks that `program` reads.
pub(crate) fn moves_for<'a>(program: &Program, morsel: &'a Morsel) -> Result<MorselMoves<'a>> {
    let morsel_moves = morsel.moves(program.sidecars())?.with_columns(program.columns())?;
    let morsel_moves = if program.asks_for_checks() { morsel_moves.with_checks()? } else { morsel_moves };
    Ok(if program.reads_moves(morsel_moves.has_checks()) {
        morsel_moves
    } else {
        morsel_moves.hiding_moves()
    })
}
