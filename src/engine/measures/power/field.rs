//! This module computes each factor of Power of Position, a score for how much of the board a side controls.
//!
//! A side's score is the sum of [`ControlField::potential`] over all squares and of [`ControlField::activity`] over its
//! pieces. Most factors are multipliers that are 1 where they do not apply. The symbols, such as W and C, are those of
//! the formulas in `docs/power.md`. Everything is computed from bitboards, without allocation.

use shakmaty::{Bitboard, ByColor, Color, Rank, Role, Square, attacks};

use super::Weights;
use crate::chess::{Planes, State, geometry, role_value};

/// The squares from c3 to f6.
const WIDE_CENTER: Bitboard = Bitboard(0x0000_3c3c_3c3c_0000);

/// A position, with what all its pieces attack.
pub struct ControlField<'a> {
    pub weights: &'a Weights,
    pub state: State,
    sides: ByColor<Side>,
    /// The pawns of both sides that an enemy pawn attacks.
    levers: Bitboard,
}

/// The pieces of one side, and what they attack.
#[derive(Clone, Copy, Default)]
struct Side {
    pieces: Bitboard,
    pawns: Bitboard,
    attacks: Bitboard,
    attacks_twice: Bitboard,
    /// The squares that each role attacks, from pawn to king.
    attacks_by: [Bitboard; 6],
    king_zone: Bitboard,
    /// The king gravity G that the opponent gets within this side's king zone.
    king_gravity: f64,
}

/// One piece, and the squares that it controls.
#[derive(Clone, Copy, Debug)]
pub struct Influence {
    pub color: Color,
    pub role: Role,
    pub square: Square,
    pub attacks: Bitboard,
    /// The squares that the piece does not attack, but would if up to `Weights::xray_pieces` blockers were removed.
    pub xrays: Bitboard,
    /// The friendly sliders with which the piece forms a battery.
    pub partners: Bitboard,
    /// The whole lines that the piece shares with its partners.
    battery_lines: Bitboard,
    /// The mobility M: the number of squares that the piece could move to, ignoring pins and castling.
    pub mobility: u32,
}

impl Influence {
    pub fn controlled(&self) -> Bitboard {
        self.attacks | self.xrays
    }
}

/// A feature of a piece's placement that helps or hinders its mobility.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Friction {
    Outpost,
    OpenFile,
    HalfOpenFile,
    Blocked,
}

impl<'a> ControlField<'a> {
    pub fn new(state: &State, weights: &'a Weights) -> ControlField<'a> {
        let sides = ByColor::new_with(|color| Side::new(&state.planes, color, weights));
        let levers =
            (sides.white.pawns & sides.black.attacks_by[0]) | (sides.black.pawns & sides.white.attacks_by[0]);
        ControlField { weights, state: *state, sides, levers }
    }

    pub fn pieces(&self, color: Color) -> impl Iterator<Item = Influence> {
        let with_role = move |role: Role| {
            self.state
                .planes
                .pieces(role.of(color))
                .into_iter()
                .map(move |square| self.influence(color, role, square))
        };
        Role::ALL.into_iter().flat_map(with_role)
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

    /// Returns the 3x3 box around this side's king.
    pub fn king_zone(&self, color: Color) -> Bitboard {
        self.sides.get(color).king_zone
    }

    /// Returns the control C of a piece over a square, which it must control. The value depends on whether the piece
    /// attacks, defends or x-rays the square.
    #[inline]
    pub fn control(&self, piece: &Influence, square: Square) -> f64 {
        let Weights { xray, attack, defence, .. } = *self.weights;
        let own = self.sides.get(piece.color).pieces;
        [xray, attack, defence][usize::from(piece.attacks.contains(square))
            + usize::from((piece.attacks & own).contains(square))]
    }

    /// Returns W x C: the piece's weight times its control over the square.
    #[inline]
    pub fn weighted_control(&self, piece: &Influence, square: Square) -> f64 {
        self.weights.piece_weight(piece.role) * self.control(piece, square)
    }

    /// Returns W x C x eta: the piece's weighted control over the square times its battery factor.
    #[inline]
    pub fn pressure(&self, piece: &Influence, square: Square) -> f64 {
        self.weighted_control(piece, square) * self.synergy(piece, square)
    }

    /// Returns A x T x G: centrality times tension times king gravity, which is what pressure on the square is worth to
    /// this side.
    #[inline]
    pub fn stake(&self, color: Color, square: Square) -> f64 {
        self.centrality(square) * self.tension(square) * self.gravity(color, square)
    }

    /// Returns what a square adds to a side's score (A x Phi): its stake times the pressure of all the side's pieces on
    /// it.
    pub fn potential(&self, color: Color, square: Square) -> f64 {
        self.potential_of(self.pieces(color), color, square)
    }

    /// Returns what [`ControlField::potential`] does, for a caller that already has the side's pieces.
    pub fn potential_of(&self, pieces: impl Iterator<Item = Influence>, color: Color, square: Square) -> f64 {
        let controlling = pieces.filter(|piece| piece.controlled().contains(square));
        self.stake(color, square) * controlling.fold(0.0, |sum, piece| sum + self.pressure(&piece, square))
    }

    /// Returns M x Gamma x B x tau: the piece's mobility times its factors for friction, brittleness and tempo.
    pub fn activity(&self, piece: &Influence) -> f64 {
        f64::from(piece.mobility) * self.friction_factor(piece) * self.brittleness(piece) * self.tempo(piece)
    }

    /// Returns the centrality A of a square, which has one value on d4 to e5 and another on the rest of c3 to f6.
    #[inline]
    pub fn centrality(&self, square: Square) -> f64 {
        [1.0, self.weights.wide_center, self.weights.center]
            [usize::from(WIDE_CENTER.contains(square)) + usize::from(Bitboard::CENTER.contains(square))]
    }

    /// Returns the battery factor eta, which applies on the lines that the piece shares with its partners.
    #[inline]
    pub fn synergy(&self, piece: &Influence, square: Square) -> f64 {
        [1.0, self.weights.battery][usize::from(piece.battery_lines.contains(square))]
    }

    /// Returns the tension T of a square. It has one value where a pawn attacks a pawn, and another where both sides
    /// attack the square.
    #[inline]
    pub fn tension(&self, square: Square) -> f64 {
        let tense = self.levers | (self.sides.white.attacks & self.sides.black.attacks);
        [1.0, self.weights.contested, self.weights.pawn_tension]
            [usize::from(tense.contains(square)) + usize::from(self.levers.contains(square))]
    }

    /// Returns the king gravity G of a square for the attacking side `color`. It applies in the enemy king's zone.
    #[inline]
    pub fn gravity(&self, color: Color, square: Square) -> f64 {
        let enemy = self.sides.get(!color);
        [1.0, enemy.king_gravity][usize::from(enemy.king_zone.contains(square))]
    }

    /// Returns the first kind of friction that applies to a piece, if any does.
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

    /// Returns the friction factor Gamma of a piece.
    pub fn friction_factor(&self, piece: &Influence) -> f64 {
        let Weights { outpost, open_file, half_open_file, blocked, .. } = *self.weights;
        self.friction(piece)
            .map_or(1.0, |friction| [outpost, open_file, half_open_file, blocked][friction as usize])
    }

    /// Returns the attacked friendly pieces, other than the king, of which this piece is the sole defender.
    pub fn tasks(&self, piece: &Influence) -> Bitboard {
        let own = self.sides.get(piece.color);
        piece.attacks
            & own.pieces
            & !own.attacks_twice
            & self.attacked_by(!piece.color)
            & !self.state.planes.role(Role::King)
    }

    /// Returns whether an enemy piece of lower value, other than the king, attacks this piece.
    pub fn loses_tempo(&self, piece: &Influence) -> bool {
        let attackers = Role::ALL[..5].iter().zip(self.sides.get(!piece.color).attacks_by);
        attackers.fold(false, |any, (&role, attacks)| {
            any | ((role_value(role) < role_value(piece.role)) & attacks.contains(piece.square))
        })
    }

    /// Returns the brittleness B, which applies to a piece that is overloaded or is attacked by a piece of lower value.
    pub fn brittleness(&self, piece: &Influence) -> f64 {
        let overburdened = if self.tasks(piece).more_than_one() { self.weights.overburdened } else { 1.0 };
        overburdened * if self.loses_tempo(piece) { self.weights.exposed } else { 1.0 }
    }

    /// Returns the tempo factor tau, which discounts a knight or bishop once for each move that it needs to reach c3-f6
    /// on an empty board. None needs more than two.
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
    fn new(planes: &Planes, color: Color, weights: &Weights) -> Side {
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
