//! This module answers questions about the players of a corpus.
//!
//! One person can appear under several spellings of a name. [`PlayerRow`] lists spellings or people with their careers,
//! [`Identity`] is the one person whom a name means, and [`missing`] explains a name that matches nobody.
//! `Corpus::suggested_merges` proposes spellings to merge.

mod identify;
mod list;
mod merges;
mod warnings;

pub use self::identify::{Identity, identify, missing, parse_name, plays, require};
pub use self::list::{PlayerRow, completions, leading_players, spelling_rows, table};
pub use self::warnings::{AskedNames, name_warning};
