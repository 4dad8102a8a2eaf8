//! This module recognises the files of chess programs that cannot be read, and says what to do instead.
//!
//! Most of them have no magic number, so they are told by their extensions.

use std::path::Path;

use crate::database_files::{DatabaseFormat, lower_extension};

/// Each kind of file, with its extensions and with the rest of a sentence that begins "this is".
const KINDS: [(&[&str], &str); 12] = [
    (
        &["2cbh", "2cbg", "2cba", "2lid", "2lcd", "2lgd", "2cbv"],
        "a database in the format of ChessBase 17 and later; in ChessBase, copy its games to a new database of the type \
         .cbh or .pgn",
    ),
    (
        &["cbz", "2cbz"],
        "an encrypted ChessBase archive; open it in ChessBase with its password, and name the .cbh",
    ),
    (
        &["cbv"],
        "a damaged ChessBase archive, or one of an unknown kind; open it in ChessBase, and name the .cbh",
    ),
    (
        &["cbf", "cbi"],
        "a database of ChessBase 5 or earlier; in ChessBase, copy its games to a new .cbh or .pgn",
    ),
    (
        &["cbone", "cbcloud"],
        "a single-file or cloud database of ChessBase; there, copy its games to a new .cbh or .pgn",
    ),
    (
        &["ctg", "ctb", "cto"],
        "a ChessBase opening book, which holds no games; use the games that it was made from",
    ),
    (&["abk", "obk"], "an engine's opening book, which holds no games; use the games that it was made from"),
    (&["si3", "sg3", "sn3"], "a database of Scid 3; open it in Scid, and export its games as PGN"),
    (&["sci", "scg", "scn", "scv"], "a database of Scidb; export its games as PGN there"),
    (&["cdp"], "a database of Chess Assistant; export its games as PGN there"),
    (&["hcd", "hce", "hcs"], "a file of HIARCS Chess Explorer; export its games as PGN there"),
    (&["rtbw", "rtbz"], "a Syzygy table, which holds no games; name its folder with --syzygy"),
];
/// Files of many other kinds have this extension too, so it does not make a folder's file worth a look.
const POLYGLOT: (&[&str], &str) =
    (&["bin"], "perhaps a Polyglot opening book, which holds no games; use the games that it was made from");

/// Returns whether the extension is that of a chess program's file which cannot be read.
pub fn has_extension(path: &str) -> bool {
    lower_extension(Path::new(path))
        .is_some_and(|found| KINDS.iter().any(|(known, _)| known.contains(&&*found)))
}

/// Says what a file is that begins with `head`, or returns `None` if it is text or of no known kind.
pub fn advice(path: &str, head: &[u8]) -> Option<String> {
    let is_text = !head.iter().any(|&byte| byte < b'\t') || encoding_rs::Encoding::for_bom(head).is_some();
    let extension = lower_extension(Path::new(path)).filter(|_| !is_text)?;
    let kind = KINDS.iter().chain([&POLYGLOT]).find(|(known, _)| known.contains(&&*extension));
    match (kind, DatabaseFormat::of(Path::new(path))) {
        (Some((_, what)), _) => Some(format!("this is {what}")),
        (None, Some(format)) => Some(format!(
            "this seems to be one file of a {} database, whose .{} is not beside it",
            format.program(),
            format.extensions()[0]
        )),
        (None, None) => None,
    }
}
