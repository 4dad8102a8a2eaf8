//! This module reads the databases of ChessBase and Scid.
//!
//! The thread that reads the inputs goes through a database's index, and gives each game with its stored bytes as a
//! [`StoredGame`]. Any thread then decodes that into a `GameWriter`, which checks each move and writes PGN. So a game of a
//! database passes the same reader and limits as any other.

pub mod cbv;
mod chessbase;
mod damage;
pub mod foreign;
mod records;
pub mod scid;
mod stored;
mod writer;

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use self::records::open;
pub use self::stored::{DatabaseOptions, LeftOut, PushGame, StoredGame};
use super::unpack::readers::Counted;
use crate::database_files::{DatabaseFiles, DatabaseFormat};

pub const NO_GAME_IN_DATABASE: &str =
    "no game of this database can be read; it is damaged, or its files do not belong together";

/// Passes on the games of a database in its order. `read_bytes` counts what is read of its index and its moves.
pub fn read(
    files: &DatabaseFiles,
    options: DatabaseOptions,
    read_bytes: &Arc<AtomicU64>,
    push: PushGame<'_>,
) -> io::Result<LeftOut> {
    let (program, required) = (files.format.program(), files.format.required());
    let missing = files.missing();
    if !missing.is_empty() {
        return Err(io::Error::other(format!(
            "this {program} database lacks its .{}; it needs .{} with one name, in one folder. If this is a stray copy, \
             move it away",
            missing.join(", ."),
            required.join(", ."),
        )));
    }
    let counted = |extension: &str| Ok::<_, io::Error>(Counted::new(open(files, extension)?, read_bytes));
    let (index, moves) = (counted(required[0])?, counted(required[1])?);
    match files.format {
        DatabaseFormat::ChessBase => chessbase::read(files, index, moves, options, push),
        DatabaseFormat::Scid4 | DatabaseFormat::Scid5 => {
            let names = open(files, required[2])?;
            scid::read(files.format, scid::ScidFiles { index, moves, names }, options, push)
        }
    }
}
