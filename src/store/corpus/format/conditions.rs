//! This module defines how the answers of conditions are stored, as `plyscan index` writes them.
//!
//! The manifest lists each [`ConditionIndex`]. Every segment has an attachment for it, with a part for each of its keys.
//! A part has a bit for each game, which is set if the key's condition holds at some ply of that game. This module knows
//! a condition only by its key, so `corpus` needs neither the language nor the kernels.

use serde::{Deserialize, Serialize};

use crate::Error;

/// The start of the name of each attachment that belongs to an index.
const ATTACHMENT_PREFIX: &str = "index ";

/// A hash of an expanded condition, so a definition that has changed never meets the bits of its earlier meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ConditionKey(pub u64);

impl ConditionKey {
    pub fn part_name(self) -> String {
        format!("{:016x}", self.0)
    }
}

/// The manifest's description of one index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConditionIndex {
    /// The condition as the user wrote it, or [`ConditionIndex::THEMES`].
    pub name: String,
    /// The expanded condition, which needs none of the user's definitions. It is `None` for the built-in themes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// The version of the kernels that computed the bits. A search uses the index only if that is the present one.
    pub kernels: u32,
    pub keys: Vec<ConditionKey>,
}

impl ConditionIndex {
    /// The name of the index of all built-in themes.
    pub const THEMES: &str = "themes";

    /// Returns the name of the index's attachments. It changes whenever their bits may, so a segment that has an
    /// attachment of this name needs no new one.
    pub fn attachment(&self) -> String {
        let keys: Vec<u8> = self.keys.iter().flat_map(|key| key.0.to_le_bytes()).collect();
        format!(
            "{ATTACHMENT_PREFIX}{:016x}",
            twox_hash::XxHash3_64::oneshot_with_seed(self.kernels.into(), &keys)
        )
    }

    /// Adds to an error from the file of an index that no game is lost.
    pub fn with_advice(error: Error) -> Error {
        let Error::Damaged { path, what } = error else { return error };
        Error::Damaged {
            path,
            what: format!("{what} (it holds only an index, so `plyscan index --drop` is enough)"),
        }
    }

    /// Returns whether an attachment belongs to an index, and so can be computed again from its segment's games.
    pub fn owns(attachment: &str) -> bool {
        attachment.starts_with(ATTACHMENT_PREFIX)
    }
}
