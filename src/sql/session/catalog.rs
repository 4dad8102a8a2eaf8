//! Holds the state that the tables and functions of a session share.

use plyscan_engine::language::Library;
use plyscan_engine::measures::power::Weights;
use plyscan_store::corpus::Corpus;

/// The corpus of a session, with the definitions that its queries may use and the weights of Power of Position. It is
/// unrelated to DataFusion's catalog of schemas.
#[derive(Debug)]
pub struct Catalog {
    pub corpus: Corpus,
    pub library: Library,
    pub weights: Weights,
}
