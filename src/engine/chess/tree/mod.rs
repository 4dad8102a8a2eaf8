//! This module models a game as a tree of lines.
//!
//! A *line* runs from the game's first position to the end of the main line or of one variation. A *node* is a position of
//! the tree, which belongs to the lowest line that has it. [`Variations`](variations::Variations)
//! holds only each line's own moves, so its size follows the nodes. A [`LineCursor`](line_cursor::LineCursor) puts
//! one whole line together at a time.

pub mod line_cursor;
pub mod variations;
