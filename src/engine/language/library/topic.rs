//! This module defines the topics, which are the sections of the reference, and maps each to its built-ins.
//!
//! Names are looked up through this mapping, so every built-in belongs to a topic.

use super::entry::Builtin;
use super::predicates::{
    headers, legal, material, moves, operators, outside, patterns, placement, sets, tactics, time,
};
use crate::chess::Keyword;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Quantifiers,
    Time,
    Lines,
    Numbers,
    Binders,
    Symmetries,
    Diagrams,
    Headers,
    Material,
    Pawns,
    King,
    Pieces,
    Tactics,
    Moves,
    Patterns,
    Sets,
    LegalMoves,
    Outside,
    Vocabulary,
    Themes,
    Motifs,
    Mates,
    Ideas,
    Structures,
    Endings,
    Defined,
}

impl Keyword for Topic {
    /// The topics with their titles, in the order of the reference.
    const ALL: &[(Topic, &str)] = &[
        (Topic::Quantifiers, "Quantifiers"),
        (Topic::Time, "Time"),
        (Topic::Lines, "Lines"),
        (Topic::Numbers, "Numbers"),
        (Topic::Binders, "Each square, each piece"),
        (Topic::Symmetries, "Symmetries"),
        (Topic::Diagrams, "Where an idea begins"),
        (Topic::Headers, "Headers"),
        (Topic::Material, "Material"),
        (Topic::Pawns, "Pawns"),
        (Topic::King, "King"),
        (Topic::Pieces, "Pieces"),
        (Topic::Tactics, "Tactics"),
        (Topic::Moves, "Moves"),
        (Topic::Patterns, "Patterns"),
        (Topic::Sets, "Square sets"),
        (Topic::LegalMoves, "Legal moves and rights"),
        (Topic::Outside, "Your columns, and tablebases"),
        (Topic::Vocabulary, "The words of the themes"),
        (Topic::Themes, "Exact themes"),
        (Topic::Motifs, "Tactical motifs"),
        (Topic::Mates, "Mates"),
        (Topic::Ideas, "Ideas"),
        (Topic::Structures, "Structures"),
        (Topic::Endings, "Endings"),
        (Topic::Defined, "Your definitions"),
    ];
}

pub(super) enum Entries {
    Table(&'static [Builtin]),
    /// The text of a file of themes, which are written in the query language.
    File(&'static str),
}

impl Topic {
    pub(super) fn entries(self) -> Entries {
        use Entries::{File, Table};
        match self {
            Topic::Quantifiers => Table(time::QUANTIFIERS),
            Topic::Time => Table(time::OPERATORS),
            Topic::Lines => Table(time::LINES),
            Topic::Numbers => Table(operators::NUMBERS),
            Topic::Binders => Table(operators::BINDERS),
            Topic::Symmetries => Table(operators::SYMMETRIES),
            Topic::Diagrams => Table(operators::IDEAS),
            Topic::Headers => Table(headers::ALL),
            Topic::Material => Table(material::ALL),
            Topic::Pawns => Table(placement::PAWNS),
            Topic::King => Table(placement::KING),
            Topic::Pieces => Table(placement::PIECES),
            Topic::Tactics => Table(tactics::ALL),
            Topic::Moves => Table(moves::ALL),
            Topic::Patterns => Table(patterns::ALL),
            Topic::Sets => Table(sets::ALL),
            Topic::LegalMoves => Table(legal::ALL),
            Topic::Outside => Table(outside::ALL),
            Topic::Vocabulary => File(include_str!("../../themes/words.ply")),
            Topic::Themes => File(include_str!("../../themes/exact.ply")),
            Topic::Motifs => File(include_str!("../../themes/motifs.ply")),
            Topic::Mates => File(include_str!("../../themes/mates.ply")),
            Topic::Ideas => File(include_str!("../../themes/ideas.ply")),
            Topic::Structures => File(include_str!("../../themes/structures.ply")),
            Topic::Endings => File(include_str!("../../themes/endings.ply")),
            Topic::Defined => Table(&[]),
        }
    }
}
