//! This module lists the sidecars, which are the named and typed per-ply columns that only some games have beside their
//! moves.
//!
//! [`SIDECARS`] is the only table that says what each one is. A corpus writes, reads, copies, verifies and counts them
//! by looping over it, and chooses the encoding by the type of the values. A new sidecar of a known type therefore needs
//! only its variant, its row here and its field in [`Game`].

use bytemuck::cast_slice;

use super::{Annotation, Clock, Eval, Game, GameMoves, Variations};

/// The key of a sidecar, which is the index of its row in [`SIDECARS`]. Each sidecar is stored separately, and is read
/// only when it is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sidecar {
    Clocks,
    Evals,
    Annotations,
    Elapsed,
    Variations,
}

/// The definition of one sidecar. The names are part of the stored format.
pub struct SidecarColumn {
    pub sidecar: Sidecar,
    /// The name in messages, in the manifest's counts, and of the segment's part that holds the values.
    pub name: &'static str,
    /// The name of the segment's part that says where each game's values are.
    pub index_name: &'static str,
    pub field: TypedField,
}

/// The type of a sidecar's values, with the access to them.
pub enum TypedField {
    /// There is a time for each move.
    Times(Field<Clock>),
    /// There is an evaluation for each move.
    Evals(Field<Eval>),
    /// There are any number of annotations at each ply.
    Annotations(Field<Annotation>),
    /// There is one value for the game, with the moves of all its variations.
    Variations(Field<Variations>),
}

/// The access to a game's values of one sidecar. They are empty if the game lacks it.
pub struct Field<T> {
    pub get: fn(&Game) -> &[T],
    pub set: fn(&mut Game, &[T]),
    /// Lends the values to a replay. It is `None` if no search reads them, so that [`GameMoves`] does not carry them.
    pub lend: Option<for<'a> fn(&mut GameMoves<'a>, &'a [T])>,
}

pub static SIDECARS: [SidecarColumn; Sidecar::COUNT] = [
    SidecarColumn {
        sidecar: Sidecar::Clocks,
        name: "clocks",
        index_name: "clocks.index",
        field: TypedField::Times(Field {
            get: |game| &game.clocks,
            set: |game, clocks| game.clocks = clocks.to_vec(),
            lend: Some(|moves, clocks| moves.clocks = clocks),
        }),
    },
    SidecarColumn {
        sidecar: Sidecar::Evals,
        name: "evaluations",
        index_name: "evaluations.index",
        field: TypedField::Evals(Field {
            get: |game| &game.evals,
            set: |game, evals| game.evals = evals.to_vec(),
            lend: Some(|moves, evals| moves.evals = evals),
        }),
    },
    SidecarColumn {
        sidecar: Sidecar::Annotations,
        name: "annotations",
        index_name: "annotations.index",
        field: TypedField::Annotations(Field {
            get: |game| &game.annotations,
            set: |game, annotations| game.annotations = annotations.to_vec(),
            lend: Some(|moves, annotations| moves.annotations = annotations),
        }),
    },
    SidecarColumn {
        sidecar: Sidecar::Elapsed,
        name: "elapsed",
        index_name: "elapsed.index",
        field: TypedField::Times(Field {
            get: |game| cast_slice(&game.elapsed),
            set: |game, times| game.elapsed = cast_slice(times).to_vec(),
            lend: None,
        }),
    },
    SidecarColumn {
        sidecar: Sidecar::Variations,
        name: "variations",
        index_name: "variations.index",
        field: TypedField::Variations(Field {
            get: |game| game.variations.as_deref().map_or(&[], std::slice::from_ref),
            set: |game, variations| game.variations = variations.first().cloned().map(Box::new),
            lend: None,
        }),
    },
];

impl Sidecar {
    pub const COUNT: usize = 5;

    pub fn all() -> impl Iterator<Item = Sidecar> {
        SIDECARS.iter().map(|column| column.sidecar)
    }

    #[inline]
    pub fn column(self) -> &'static SidecarColumn {
        &SIDECARS[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.column().name
    }

    /// Returns whether the game has values of this sidecar that users see.
    #[inline]
    pub fn is_in(self, game: &Game) -> bool {
        match &self.column().field {
            TypedField::Times(field) => !(field.get)(game).is_empty(),
            TypedField::Evals(field) => !(field.get)(game).is_empty(),
            TypedField::Variations(field) => !(field.get)(game).is_empty(),
            TypedField::Annotations(field) => (field.get)(game).iter().any(|own| own.kind.name().is_some()),
        }
    }
}

/// A set of [`Sidecar`] kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sidecars(u8);

impl Sidecars {
    pub const NONE: Sidecars = Sidecars(0);
    pub const ALL: Sidecars = Sidecars(u8::MAX >> (8 - Sidecar::COUNT));

    #[must_use]
    pub fn with(self, others: Sidecars) -> Sidecars {
        Sidecars(self.0 | others.0)
    }

    pub fn contains(self, sidecar: Sidecar) -> bool {
        self.0 >> sidecar as u8 & 1 == 1
    }
}

impl FromIterator<Sidecar> for Sidecars {
    fn from_iter<I: IntoIterator<Item = Sidecar>>(sidecars: I) -> Sidecars {
        Sidecars(sidecars.into_iter().fold(0, |bits, sidecar| bits | 1 << sidecar as u8))
    }
}

impl From<Sidecar> for Sidecars {
    fn from(sidecar: Sidecar) -> Sidecars {
        Sidecars::from_iter([sidecar])
    }
}
