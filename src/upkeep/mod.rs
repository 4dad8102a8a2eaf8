//! Keeping a database: changes to the games of a corpus, and corpora that are made from others.

mod amend;
mod change;
mod gather;
mod rename_file;
mod renames;
mod rewrite;
#[cfg(test)]
mod tests;

pub use self::change::Change;
pub use self::gather::join;
pub use self::rename_file::read_pairs;
