//! Questions about a corpus that are more than a search.

pub mod explorer;
pub mod heatmap;
