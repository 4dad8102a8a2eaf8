//! This module numbers the routes, which make up the low twelve bits of a move word.
//!
//! A route is a move's role, origin, target and special kind, seen from White's side. It has no colour and no captured
//! piece, so all routes fit in 4,096 numbers. Plain routes come first, ordered by role, origin and target; then come
//! promotions, en passant and castling. So a class of moves is a range of numbers.
//!
//! The numbering is part of the corpus format, and must not change.

use std::ops::Range;

use shakmaty::{Bitboard, Color, Role, Square, attacks};

pub const COUNT: usize = 1 << 12;

/// What a move does besides moving one piece and capturing on its target. A move with `Special::None` is called plain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    None,
    Promotion(Role),
    EnPassant,
    Castle,
}

#[derive(Clone, Copy)]
pub struct Route {
    pub role: Role,
    pub from: Square,
    /// The target square or, for castling, the rook's square.
    pub to: Square,
    pub special: Special,
}

/// The plain routes of one role from one square. They are numbered from `first` on, in the order of their targets.
#[derive(Clone, Copy)]
struct RoutesFromSquare {
    first: u16,
    targets: u64,
}

const PLAIN: u16 = 3786;
pub const PROMOTIONS: u16 = PLAIN;
pub const EN_PASSANT: u16 = PROMOTIONS + 8 * 3 * 4;
pub const CASTLING: u16 = EN_PASSANT + 8 * 2;
/// The number of the null move, which names no route. It lies after those of castling, and so also counts as special and as
/// a move that does not reset the half-move clock.
pub const NULL_MOVE: u16 = CASTLING + 8 * 8;

/// The numbers of promotions, en passant and castling.
pub const SPECIAL: Range<u16> = PLAIN..COUNT as u16;

/// Returns the numbers of a role's plain routes.
pub const fn plain(role: Role) -> Range<u16> {
    let index = role as usize - 1;
    PLAIN_ROUTES[index][0].first..if index < 5 { PLAIN_ROUTES[index + 1][0].first } else { PLAIN }
}

/// Returns whether the route in the low bits of a move word is a promotion.
#[inline(always)]
pub fn is_promotion(word: u16) -> bool {
    (PROMOTIONS..EN_PASSANT).contains(&(word % COUNT as u16))
}

#[inline(always)]
pub fn is_double_step(word: u16) -> bool {
    // The routes from the second rank come first, and each pawn's double step is the last of its own.
    const DOUBLE_STEPS: u64 = {
        let (mut routes, mut home) = (0, Square::A2 as usize);
        while home <= Square::H2 as usize {
            routes |= 1 << (PLAIN_ROUTES[0][home + 1].first - 1);
            home += 1;
        }
        routes
    };
    DOUBLE_STEPS >> (word % COUNT as u16).min(63) & 1 == 1
}

#[inline(always)]
pub fn is_castling(word: u16) -> bool {
    word % COUNT as u16 >= CASTLING
}

/// Returns the targets of a white piece's plain moves from a square on an empty board.
const fn targets(role: Role, from: Square) -> u64 {
    let here = 1u64 << from as u32;
    let captures = attacks::attacks(from, role.of(Color::White), Bitboard::EMPTY).0;
    match (role, from as u32 / 8) {
        (Role::Pawn, 1) => captures | here << 8 | here << 16,
        (Role::Pawn, 2..=5) => captures | here << 8,
        (Role::Pawn, _) => 0,
        _ => captures,
    }
}

static PLAIN_ROUTES: [[RoutesFromSquare; 64]; 6] = {
    let mut table = [[RoutesFromSquare { first: 0, targets: 0 }; 64]; 6];
    let (mut index, mut first) = (0, 0);
    while index < 6 * 64 {
        let targets = targets(Role::ALL[index / 64], Square::ALL[index % 64]);
        table[index / 64][index % 64] = RoutesFromSquare { first, targets };
        first += targets.count_ones() as u16;
        index += 1;
    }
    assert!(first == PLAIN);
    table
};

/// Every route, indexed by its number. An unused number has `None`.
pub static ROUTES: [Option<Route>; COUNT] = {
    const fn add(routes: &mut [Option<Route>; COUNT], role: Role, from: usize, to: usize, special: Special) {
        let route = Route { role, from: Square::ALL[from], to: Square::ALL[to], special };
        routes[route.number() as usize] = Some(route);
    }

    let mut routes = [None; COUNT];
    let mut index = 0;
    while index < 6 * 64 {
        let mut targets = PLAIN_ROUTES[index / 64][index % 64].targets;
        while targets != 0 {
            let to = targets.trailing_zeros() as usize;
            add(&mut routes, Role::ALL[index / 64], index % 64, to, Special::None);
            targets &= targets - 1;
        }
        index += 1;
    }
    let mut files = 0usize;
    while files < 64 {
        let (from, to) = (files / 8, files % 8);
        if from != to {
            add(&mut routes, Role::King, from, to, Special::Castle);
        }
        if from.abs_diff(to) == 1 {
            add(&mut routes, Role::Pawn, 32 + from, 40 + to, Special::EnPassant);
        }
        let mut role = 1;
        while role < 5 && from.abs_diff(to) <= 1 {
            add(&mut routes, Role::Pawn, 48 + from, 56 + to, Special::Promotion(Role::ALL[role]));
            role += 1;
        }
        files += 1;
    }
    routes
};

impl Route {
    /// Returns the number of this route. The result is meaningful only for a route that exists; any other gets the
    /// number of a different route.
    #[inline(always)]
    pub const fn number(self) -> u16 {
        let (from_file, to_file) = (self.from as u16 % 8, self.to as u16 % 8);
        let number = match self.special {
            Special::None => {
                let routes = PLAIN_ROUTES[self.role as usize - 1][self.from as usize];
                routes.first + (routes.targets & ((1 << self.to as u32) - 1)).count_ones() as u16
            }
            Special::Promotion(role) => PROMOTIONS + (2 * from_file + to_file + 1) * 4 + role as u16 - 2,
            Special::EnPassant => EN_PASSANT + from_file * 2 + (to_file > from_file) as u16,
            Special::Castle => CASTLING + from_file * 8 + to_file,
        };
        number % COUNT as u16
    }
}
