//! Each factor of Power of Position, from bitboards and without allocation.

use shakmaty::{Bitboard, ByColor, Color, Rank, Role, Square, attacks};

use super::Weights;
use crate::chess::{Planes, State, geometry, role_value};

/// c3 to f6.
const WIDE_CENTER: Bitboard = Bitboard(0x0000_3c3c_3c3c_0000);

/// A position, with what all its pieces attack.
pub struct ControlField<'a> {
    pub weights: &'a Weights,
    pub state: State,
    sides: ByColor<Side>,
    /// Pawns that an enemy pawn attacks.
    levers: Bitboard,
}

#[derive(Clone, Copy, Default)]
struct Side {
    pieces: Bitboard,
    pawns: Bitboard,
    attacks: Bitboard,
    attacks_twice: Bitboard,
    /// What each role attacks, from the pawns on.
    attacks_by: [Bitboard; 6],
    king_zone: Bitboard,
    /// G within the king zone, for the other side.
    king_gravity: f64,
}

/// One piece, and what it reaches.
#[derive(Clone, Copy, Debug)]
pub struct Influence {
    pub color: Color,
    pub role: Role,
    pub square: Square,
    pub attacks: Bitboard,
    /// What it would attack, and does not, with pieces out of the way.
    pub xrays: Bitboard,
    /// The sliders with which it forms a battery, and the whole lines that they share.
    pub partners: Bitboard,
    battery_lines: Bitboard,
    /// M.
    pub mobility: u32,
}

impl Influence {
    pub fn controlled(&self) -> Bitboard {
        self.attacks | self.xrays
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Friction {
    Outpost,
    OpenFile,
    HalfOpenFile,
    Blocked,
}

impl<'a> ControlField<'a> {
    pub fn new(state: &State, weights: &'a Weights) -> ControlField<'a> {
        let sides = ByColor::new_with(|color| Side::of(&state.planes, color, weights));
        let levers =
            (sides.white.pawns & sides.black.attacks_by[0]) | (sides.black.pawns & sides.white.attacks_by[0]);
        ControlField { weights, state: *state, sides, levers }
    }

    pub fn pieces(&self, color: Color) -> impl Iterator<Item = Influence> {
        let of_role = move |role: Role| {
            self.state
                .planes
                .pieces(role.of(color))
                .into_iter()
                .map(move |square| self.influence(color, role, square))
        };
        Role::ALL.into_iter().flat_map(of_role)
    }

    pub fn all_pieces(&self) -> impl Iterator<Item = Influence> {
        self.pieces(Color::White).chain(self.pieces(Color::Black))
    }

    fn influence(&self, color: Color, role: Role, square: Square) -> Influence {
        let (planes, own) = (&self.state.planes, self.sides.get(color).pieces);
        let reach = |occupied| attacks::attacks(square, role.of(color), occupied);
        let direct = reach(planes.occupied());
        let (mut seen, mut partners) = (direct, Bitboard::EMPTY);
        if matches!(role, Role::Bishop | Role::Rook | Role::Queen) {
            // No line has more than six pieces in the way.
            for _ in 0..self.weights.xray_pieces.min(6) {
                seen = reach(planes.occupied() & !seen);
            }
            let lines =
                |family: Role| (attacks::attacks(square, family.of(color), Bitboard::EMPTY) & direct).0;
            partners = planes.sliders(lines(Role::Bishop), lines(Role::Rook)) & own;
        }
        let battery_lines = partners
            .into_iter()
            .fold(Bitboard::EMPTY, |lines, partner| lines | attacks::ray(square, partner));
        let mobility = self.state.pseudo_legal_targets(role.of(color), square).count() as u32;
        Influence {
            color,
            role,
            square,
            attacks: direct,
            xrays: seen & !direct,
            partners,
            battery_lines,
            mobility,
        }
    }

    pub fn attacked_by(&self, color: Color) -> Bitboard {
        self.sides.get(color).attacks
    }

    /// The 3x3 box of this side's king.
    pub fn king_zone(&self, color: Color) -> Bitboard {
        self.sides.get(color).king_zone
    }

    /// C, on a square that the piece controls.
    #[inline]
    pub fn control(&self, piece: &Influence, square: Square) -> f64 {
        let Weights { xray, attack, defence, .. } = *self.weights;
        let own = self.sides.get(piece.color).pieces;
        [xray, attack, defence][usize::from(piece.attacks.contains(square))
            + usize::from((piece.attacks & own).contains(square))]
    }

    /// W x C.
    #[inline]
    pub fn weighted_control(&self, piece: &Influence, square: Square) -> f64 {
        self.weights.of(piece.role) * self.control(piece, square)
    }

    /// W x C x eta.
    #[inline]
    pub fn pressure(&self, piece: &Influence, square: Square) -> f64 {
        self.weighted_control(piece, square) * self.synergy(piece, square)
    }

    /// A x T x G: what pressure on the square is worth to this side.
    #[inline]
    pub fn stake(&self, color: Color, square: Square) -> f64 {
        self.centrality(square) * self.tension(square) * self.gravity(color, square)
    }

    /// A x Phi.
    pub fn potential(&self, color: Color, square: Square) -> f64 {
        self.potential_of(self.pieces(color), color, square)
    }

    /// The same, for a caller that has the side's pieces at hand.
    pub fn potential_of(&self, pieces: impl Iterator<Item = Influence>, color: Color, square: Square) -> f64 {
        let controlling = pieces.filter(|piece| piece.controlled().contains(square));
        self.stake(color, square) * controlling.fold(0.0, |sum, piece| sum + self.pressure(&piece, square))
    }

    /// M x Gamma x B x tau.
    pub fn activity(&self, piece: &Influence) -> f64 {
        f64::from(piece.mobility) * self.friction_factor(piece) * self.brittleness(piece) * self.tempo(piece)
    }

    /// A.
    #[inline]
    pub fn centrality(&self, square: Square) -> f64 {
        [1.0, self.weights.wide_center, self.weights.center]
            [usize::from(WIDE_CENTER.contains(square)) + usize::from(Bitboard::CENTER.contains(square))]
    }

    /// Eta.
    #[inline]
    pub fn synergy(&self, piece: &Influence, square: Square) -> f64 {
        [1.0, self.weights.battery][usize::from(piece.battery_lines.contains(square))]
    }

    /// T.
    #[inline]
    pub fn tension(&self, square: Square) -> f64 {
        let tense = self.levers | (self.sides.white.attacks & self.sides.black.attacks);
        [1.0, self.weights.contested, self.weights.pawn_tension]
            [usize::from(tense.contains(square)) + usize::from(self.levers.contains(square))]
    }

    /// G, for the side that attacks.
    #[inline]
    pub fn gravity(&self, color: Color, square: Square) -> f64 {
        let enemy = self.sides.get(!color);
        [1.0, enemy.king_gravity][usize::from(enemy.king_zone.contains(square))]
    }

    pub fn friction(&self, piece: &Influence) -> Option<Friction> {
        let (own, enemy, file) =
            (self.sides.get(piece.color), self.sides.get(!piece.color), piece.square.file());
        let is_outpost = || {
            let challengers =
                geometry::front_span(piece.color, piece.square) & !Bitboard::from(file) & enemy.pawns;
            piece.color.relative_rank(piece.square.rank()) >= Rank::Fourth
                && own.attacks_by[0].contains(piece.square)
                && challengers.is_empty()
        };
        let is_hemmed_in = || {
            let blocked_pawns = own.pawns & geometry::forward(!piece.color, self.state.planes.occupied());
            piece.mobility <= self.weights.blocked_mobility.into() && (piece.attacks & blocked_pawns).any()
        };
        match piece.role {
            Role::Knight | Role::Bishop if is_outpost() => Some(Friction::Outpost),
            Role::Rook | Role::Queen if (own.pawns & file).is_empty() => {
                Some(if (enemy.pawns & file).any() { Friction::HalfOpenFile } else { Friction::OpenFile })
            }
            Role::Bishop | Role::Rook if is_hemmed_in() => Some(Friction::Blocked),
            _ => None,
        }
    }

    /// Gamma.
    pub fn friction_factor(&self, piece: &Influence) -> f64 {
        let Weights { outpost, open_file, half_open_file, blocked, .. } = *self.weights;
        self.friction(piece)
            .map_or(1.0, |friction| [outpost, open_file, half_open_file, blocked][friction as usize])
    }

    /// The attacked pieces, the king aside, of which this one is the sole defender.
    pub fn tasks(&self, piece: &Influence) -> Bitboard {
        let own = self.sides.get(piece.color);
        piece.attacks
            & own.pieces
            & !own.attacks_twice
            & self.attacked_by(!piece.color)
            & !self.state.planes.role(Role::King)
    }

    /// Whether a cheaper enemy piece, other than the king, attacks it.
    pub fn loses_tempo(&self, piece: &Influence) -> bool {
        let attackers = Role::ALL[..5].iter().zip(self.sides.get(!piece.color).attacks_by);
        attackers.fold(false, |any, (&role, attacks)| {
            any | ((role_value(role) < role_value(piece.role)) & attacks.contains(piece.square))
        })
    }

    /// B.
    pub fn brittleness(&self, piece: &Influence) -> f64 {
        let overburdened = if self.tasks(piece).more_than_one() { self.weights.overburdened } else { 1.0 };
        overburdened * if self.loses_tempo(piece) { self.weights.exposed } else { 1.0 }
    }

    /// Tau. No knight or bishop is more than two moves from c3-f6.
    pub fn tempo(&self, piece: &Influence) -> f64 {
        if !matches!(piece.role, Role::Knight | Role::Bishop) || WIDE_CENTER.contains(piece.square) {
            return 1.0;
        }
        let in_one =
            (attacks::attacks(piece.square, piece.role.of(piece.color), Bitboard::EMPTY) & WIDE_CENTER).any();
        self.weights.tempo * if in_one { 1.0 } else { self.weights.tempo }
    }
}

impl Side {
    fn of(planes: &Planes, color: Color, weights: &Weights) -> Side {
        let mut side = Side {
            pieces: planes.side(color),
            pawns: planes.pieces(color.pawn()),
            king_gravity: 1.0,
            ..Side::default()
        };
        for (role, by_role) in Role::ALL.into_iter().zip(&mut side.attacks_by) {
            for square in planes.pieces(role.of(color)) {
                let attacks = attacks::attacks(square, role.of(color), planes.occupied());
                side.attacks_twice |= side.attacks & attacks;
                side.attacks |= attacks;
                *by_role |= attacks;
            }
        }
        if let Some(king) = planes.pieces(color.king()).first() {
            side.king_zone = attacks::king_attacks(king).with(king);
            let is_unshielded = |&square: &Square| {
                let next = geometry::forward(color, square.into());
                ((next | geometry::forward(color, next)) & side.pawns).is_empty()
            };
            let unshielded = (side.king_zone & king.rank()).into_iter().filter(is_unshielded);
            side.king_gravity =
                unshielded.fold(weights.king_zone, |gravity, _| gravity * weights.unshielded_file);
        }
        side
    }
}
