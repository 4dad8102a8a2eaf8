//! Keeping a database: changes to the games of a corpus, and corpora that are made from others.

mod amend;
mod change;
mod duplicates;
mod gather;
mod renames;
mod rewrite;
#[cfg(test)]
mod tests;

pub use self::change::Change;
pub use self::gather::join;
pub use self::renames::read_pairs;
