//! Recognises `attacks(SET)` in the union that it has been expanded to.
//!
//! The language expands `attacks` to a union of slides and steps, one for each kind of piece. Matching that union again
//! lets one instruction replace its parts. A union that is not recognised is only slower.

use shakmaty::{Color, Role};

use crate::chess::PieceSet;
use crate::language::{Lines, Set, Step};

/// A match: the attacks of the pieces of `kinds` that stand on the intersection of `squares`.
pub struct Attacking {
    pub kinds: PieceSet,
    pub squares: Vec<Set>,
    pub blockers: Set,
    /// The parts of the union that the match accounts for.
    pub parts: Vec<Set>,
}

impl Attacking {
    /// Finds a match among the parts of a union. It must have both diagonal and straight sliders, as fewer are not
    /// worth one instruction.
    pub fn among(union: &[&Set]) -> Option<Attacking> {
        union.iter().find_map(|part| match part {
            Set::Slide(Lines::Diagonal, sets) => Attacking::with(&sets[0], &sets[1], union),
            _ => None,
        })
    }

    /// Tries to match the attacks whose diagonal sliders are `diagonal`.
    fn with(diagonal: &Set, blockers: &Set, union: &[&Set]) -> Option<Attacking> {
        let factors =
            if let Set::And(factors) = diagonal { &factors[..] } else { std::slice::from_ref(diagonal) };
        let [Set::Pieces(sliders), squares @ ..] = factors else { return None };
        let sides = Color::ALL.into_iter().filter(|color| sliders.contains(color.queen()));
        let kinds = sides.map(PieceSet::side).reduce(|one, other| one | other)?;
        let on_squares = |roles: PieceSet| {
            Set::and([Set::Pieces(kinds & roles)].into_iter().chain(squares.iter().cloned()))
        };
        let [bishops, rooks] = [Role::Bishop, Role::Rook]
            .map(|role| on_squares(PieceSet::role(role) | PieceSet::role(Role::Queen)));
        let mut parts = vec![
            bishops.slide(Lines::Diagonal, blockers.clone()),
            rooks.slide(Lines::Straight, blockers.clone()),
        ];
        if !parts.iter().all(|part| union.contains(&part)) {
            return None;
        }
        let mut found =
            PieceSet::role(Role::Bishop) | PieceSet::role(Role::Rook) | PieceSet::role(Role::Queen);
        for (steppers, step) in [
            (PieceSet::piece(Color::White.pawn()), Step::Pawn(Color::White)),
            (PieceSet::piece(Color::Black.pawn()), Step::Pawn(Color::Black)),
            (PieceSet::role(Role::Knight), Step::Knight),
            (PieceSet::role(Role::King), Step::King),
        ] {
            let part = on_squares(steppers).step(step);
            if union.contains(&&part) {
                found = found | steppers;
                parts.push(part);
            }
        }
        Some(Attacking { kinds: kinds & found, squares: squares.to_vec(), blockers: blockers.clone(), parts })
    }
}
