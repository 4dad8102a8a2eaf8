//! The players of a corpus: their list, the one person whom a name means, and names that may need merging.

mod identify;
mod list;
mod merges;
mod missing;

pub use self::identify::{Identity, identify, parse_name, plays};
pub use self::list::{PlayerRow, completions, leading_players, spelling_rows, table};
pub use self::missing::missing;
