//! Sizes past which a game is refused. All lie far above those of real files.

pub const TAG_BYTES: usize = 64 << 10;
pub const TAGS: usize = 1000;
pub const COMMENT_BYTES: usize = 1 << 20;
pub const GAME_BYTES: usize = 16 << 20;
/// The longest game that the 75-move rule allows has 17,697.
pub const PLIES: usize = 20_000;
/// Comments, glyphs and variations of the main line. Each takes far more memory than its shortest text.
pub const ANNOTATIONS: usize = 200_000;
pub const VARIATION_DEPTH: usize = 1000;
