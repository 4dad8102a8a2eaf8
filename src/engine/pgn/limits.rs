//! This module defines the sizes past which a game is refused.
//!
//! They bound the time and memory that one game can take. All lie far above the sizes found in real files.

pub const TAG_BYTES: usize = 64 << 10;
pub const TAGS: usize = 1000;
pub const COMMENT_BYTES: usize = 1 << 20;
pub const GAME_BYTES: usize = 16 << 20;
/// The maximum number of half-moves in a game, and in each of its lines. The longest game that the 75-move rule allows has 17,697.
pub const PLIES: usize = 20_000;
/// The maximum number of comments, glyphs and variations on the main line. Each takes far more memory than its shortest
/// text.
pub const ANNOTATIONS: usize = 200_000;
/// The maximum number of half-moves in all variations of a game.
pub const VARIATION_PLIES: usize = 1_000_000;
pub const VARIATION_DEPTH: usize = 1000;
