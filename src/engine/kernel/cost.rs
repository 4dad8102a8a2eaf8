//! This module defines [`Cycles`], the one unit in which the planner and the kernels estimate work, and lists the cost
//! of each step.
//!
//! An estimate only chooses between ways that give the same answer, so a wrong one costs time and nothing else. Each
//! threshold here is derived from the costs of the two ways that it chooses between. The figures are rough, and are for
//! a processor with AVX-512. They are not measured one by one: their ratios put each threshold where it was tuned. The
//! test of plans in `tests/product` holds their sums for the built-in predicates against the measured costs.

use std::iter::Sum;
use std::ops::{Add, Mul};

/// An estimate of processor cycles. It is for one position, unless its description names something else.
///
/// It counts whole thousandths of a cycle, so that sums are exact and equal estimates compare as equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cycles(i64);

impl Cycles {
    pub const ZERO: Cycles = Cycles(0);

    const fn new(cycles: f64) -> Cycles {
        Cycles((cycles * 1000.0).round() as i64)
    }

    /// Returns the number of cycles.
    pub fn get(self) -> f32 {
        self.0 as f32 / 1000.0
    }
}

impl Add for Cycles {
    type Output = Cycles;

    #[inline]
    fn add(self, other: Cycles) -> Cycles {
        Cycles(self.0.saturating_add(other.0))
    }
}

impl Mul<f32> for Cycles {
    type Output = Cycles;

    #[inline]
    fn mul(self, times: f32) -> Cycles {
        Cycles((self.0 as f64 * f64::from(times)) as i64)
    }
}

impl Sum for Cycles {
    fn sum<I: Iterator<Item = Cycles>>(costs: I) -> Cycles {
        costs.fold(Cycles::ZERO, Add::add)
    }
}

// The vector instructions. One operation on a vector takes about a tenth of a cycle for each position. The sum over a
// condition's instructions orders the operands of `and` and `or`.

/// The cost of each register of an intersection.
pub const FACTOR: Cycles = Cycles::new(0.2);
/// The cost of copying a value from outside the registers.
pub const LOAD: Cycles = Cycles::new(0.3);
/// The cost of a shift or a comparison.
pub const SHORT_INSTRUCTION: Cycles = Cycles::new(0.5);
/// The cost of a fill, of arithmetic, of decoding a move, or of taking the next square of a loop.
pub const LONG_INSTRUCTION: Cycles = Cycles::new(1.2);
/// The cost of sliding in four directions. A test that is cheaper is worth running in advance for all turns of a
/// `Repeat`.
pub const SLIDE: Cycles = Cycles::new(6.4);
/// The cost of two slides and the steps of all other pieces.
pub const ATTACKS: Cycles = Cycles::new(16.0);
/// The share of the cost of a slide or of attacks that is left if they start from a single square.
pub const OF_ONE_PIECE: f32 = 0.6;
/// The cost of reducing registers to one bit for each position.
pub const TEST: Cycles = Cycles::new(0.8);
/// The cost of ruling out a mate in one.
pub const MAY_MATE: Cycles = Cycles::new(100.0);
/// The cost of fetching a register from the second-level cache. One that costs no more to compute is not kept.
pub const FETCH_REGISTER: Cycles = Cycles::new(0.8);

// The nodes of a program that are not vector instructions.

/// The cost of an operation on one bit for each position, such as `not` or `Prev`.
pub const LOGIC: Cycles = Cycles::new(0.1);
/// The cost of reading the stored bit that says whether a move gave check.
pub const STORED_CHECK: Cycles = Cycles::new(0.2);
/// The cost of spreading the answers of a view over the plies between its changes.
pub const SPREAD: Cycles = Cycles::new(0.4);
/// The cost of testing whether the last move is in a set.
pub const MOVE_TEST: Cycles = Cycles::new(0.6);
/// The cost of a scalar pass over the plies, as for a repetition, a maximum or the path of a piece.
pub const SCALAR_PASS: Cycles = Cycles::new(3.0);
/// The cost of testing a clock, an evaluation or an annotation.
pub const SIDECAR: Cycles = Cycles::new(5.0);
/// The cost of comparing a board with the earlier ones.
pub const ECHO: Cycles = Cycles::new(6.0);
/// The cost of building a position and generating its legal moves.
pub const LEGAL_MOVES: Cycles = Cycles::new(2000.0);

// Gathering copies scattered positions into fewer blocks. It pays if the blocks that it spares cost more than the copies.

/// The cost of gathering a position and scattering its answer.
pub const GATHER: Cycles = Cycles::new(2.56);
/// The further cost of gathering a position's board.
pub const GATHER_BOARD: Cycles = Cycles::new(3.2);
/// The further cost of gathering a position, for each load of the calculation.
pub const GATHER_LOAD: Cycles = Cycles::new(1.28);

/// The cost of packing every second position of two blocks into one, for each position that is packed.
pub const PACK_ALTERNATE: Cycles = Cycles::new(2.0);

// Boards are replayed whole, replayed sparsely, or replaced by a view.

/// The cost of playing a move and storing the board after it.
pub const REPLAY_BOARD: Cycles = Cycles::new(3.0);
/// The cost of playing a move without storing the board.
const PLAY_MOVE: Cycles = Cycles::new(1.0);
/// The cost of stopping at one requested board and storing it, with the branches that this mispredicts.
const STORE_ONE_BOARD: Cycles = Cycles::new(32.0);
/// The cost of finding out whether a move changes a view.
const FIND_CHANGE: Cycles = Cycles::new(0.6);
/// The cost of computing the inputs of a view at a ply that changes it.
const APPLY_CHANGE: Cycles = Cycles::new(4.0);

/// Sparse replay plays every move but stores only the requested boards. It pays if fewer than one board in this many is
/// requested.
pub const SPARSE_BOARDS: usize = (STORE_ONE_BOARD.0 / (REPLAY_BOARD.0 - PLAY_MOVE.0)) as usize;
/// A view pays if at most this share of the plies changes it. Above that, its changes cost more than whole boards.
pub const MOST_CHANGES: f32 = (REPLAY_BOARD.0 - FIND_CHANGE.0) as f32 / APPLY_CHANGE.0 as f32;
/// Two conditions that share a view find its changes once. That pays if it adds at most this share of the plies to them.
pub const MOST_ADDED_CHANGES: f32 = FIND_CHANGE.0 as f32 / APPLY_CHANGE.0 as f32;

// A set of moves is tested by ranges, a vector of moves at a time, or by looking up single moves in a table.

/// The cost of testing a move against ranges.
const TEST_MOVE_RANGES: Cycles = Cycles::new(0.125);
/// The cost of finding a requested move and looking it up.
const LOOK_UP_MOVE: Cycles = Cycles::new(6.0);

/// The look-ups pay if fewer than one position in this many is asked about.
pub const SPARSE_MOVES: usize = (LOOK_UP_MOVE.0 / TEST_MOVE_RANGES.0) as usize;

// A scan counts on the stored moves, replays games in stretches, or replays each in one pass.

/// The cost of putting a ply into a batch.
pub const BATCH_PLY: Cycles = Cycles::new(1.0);
/// The cost of passing a stored move that is not needed.
const PASS_STORED_MOVE: Cycles = Cycles::new(0.25);
/// The cost, for one game, of resuming it in a later batch.
pub const RESUME_GAME: Cycles = Cycles::new(200.0);
/// The further cost of resuming a game, for each ply that has already been evaluated. Stretches cannot pay for a program
/// that costs no more than this and reads no boards.
pub const RESUME_PLY: Cycles = Cycles::new(3.0);

/// Counting on the stored moves passes every move of a run, where a batch takes only those that are needed. It pays if
/// at least one move in this many is needed.
pub const DENSE_RUN: usize = (BATCH_PLY.0 / PASS_STORED_MOVE.0) as usize;

// The tests of headers and indexes run from the cheapest to the most expensive. These costs are for one game.

/// The cost of a bit of the skip index, of which one operation tests 64.
pub const INDEX_BIT: Cycles = Cycles::new(0.016);
/// The cost of a list of games in the position index or the material index, which first becomes such bits.
pub const INDEX_LIST: Cycles = Cycles::new(0.032);
/// The cost of a packed column that is compared a vector at a time.
pub const PACKED_COLUMN: Cycles = Cycles::new(0.256);
/// The cost of a packed column that is tested game by game.
pub const SCALAR_COLUMN: Cycles = Cycles::new(3.2);
/// The cost of the name of an event or of an opening, which many games share.
pub const SHARED_TEXT: Cycles = Cycles::new(32.0);
/// The cost of decoding a tag from Parquet and matching it.
pub const TAG: Cycles = Cycles::new(320.0);
