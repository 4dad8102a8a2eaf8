//! This module holds the chess model: boards, moves, games, header values and player names. It does no I/O and does not
//! use Arrow.
//!
//! A board is a [`Planes`], and a [`State`] adds the rest of a FEN. A move is a 16-bit [`MoveWord`], which changes a
//! board by one XOR. A [`Game`] owns its move words, its [`Tags`] and their parsed [`Header`], and [`GameMoves`]
//! borrows the moves for replay. [`Variations`] holds the rest of its tree.
//!
//! [`Spelling`] and [`ReadingBoard`] turn written moves into move words, and [`MoveText`] and [`SanTable`] turn them
//! back. [`Phases`], [`Verdict`], [`Timing`] and [`MaterialKey`] are derived from games and positions. [`People`]
//! decides which names belong to one player.

mod annotations;
mod board;
mod game;
mod header;
mod keyword;
mod moves;
mod names;
mod notation;
mod sidecars;
mod tree;

pub use annotations::annotation::{Annotation, AnnotationKind, Nag, after_comments, words_of_comment};
pub use annotations::attached::{Analysis, Attached, ColumnName, ColumnValues, NOTHING_ATTACHED};
pub use annotations::game_accuracy::SideEvals;
pub use annotations::readings::{Clock, Elapsed, Eval};
pub use annotations::time_spent::Timing;
pub use annotations::verdict::{Judgement, RelativeEval, Verdict, win_chance};
pub use board::distance::{DistanceTarget, absent_cost, moved_cost};
pub use board::geometry::HomePawns;
pub use board::material_key::MaterialKey;
pub use board::phase::{Milestones, Phase, Phases};
pub use board::piece_ids::{Origins, PieceId, PieceIds};
pub use board::piece_set::PieceSet;
pub use board::planes::{PIECES, Planes, piece_index, role_name, role_value};
pub use board::reach::{is_checked, origins};
pub use board::reading_board::ReadingBoard;
pub use board::state::{FenError, State};
pub use game::{Checks, Game, GameId, GameMoves, Ply, Transition};
pub use header::date::Date;
pub use header::event_kind::{EventKind, EventTags};
pub use header::field::HeaderField;
pub use header::performance::{Performance, rating_sum};
pub use header::play_order::{PlayOrder, Round, TimeOfDay};
pub use header::schedule::{Period, Schedule};
pub use header::tags::{FideId, Tags};
pub use header::{Eco, Header, Outcome, Speed, Termination, TimeControl};
pub use keyword::Keyword;
pub use moves::move_squares::MoveSquares;
pub use moves::move_word::{MoveParts, MoveWord};
pub use moves::policy::POLICY_PLANES;
pub use moves::route::Special;
pub use moves::word_range::WordRange;
pub use names::{
    Career, Continuity, FoundPerson, FoundSpellings, NameQuery, NameWord, People, Person, PlayerName,
    PlayerSpelling, Renames, Resemblance, ResemblanceFilter, sound_keys,
};
pub use notation::move_text::MoveText;
pub use notation::san_table::SanTable;
pub use notation::{MoveError, Spelling};
pub use sidecars::{Field, SIDECARS, Sidecar, Sidecars, TypedField};
pub use tree::line_cursor::{GameTree, LineCursor, NoSuchLine, VariationNotes};
pub use tree::variations::{LineId, TreeNode, Variation, Variations};

pub use self::board::geometry;
