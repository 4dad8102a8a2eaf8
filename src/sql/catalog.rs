//! What the tables and functions of a session share.

use crate::corpus::Corpus;
use crate::language::Library;
use crate::measures::power::Weights;

#[derive(Debug)]
pub struct Catalog {
    pub corpus: Corpus,
    pub library: Library,
    pub weights: Weights,
}
