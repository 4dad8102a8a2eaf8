//! This module finds the breaks and other advances of pawns, the routes of pieces and the exchanges in some moves of a game,
//! and names them.

use std::fmt;
use std::ops::Range;

use plyscan_engine::chess::{GameMoves, Keyword, MoveParts, Planes, role_name};
use shakmaty::{CastlingSide, Color, Piece, Rank, Role, Square, attacks};

/// The most squares of a route, with the one on which it starts.
const LONGEST_ROUTE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PlanKind {
    Break,
    Advance,
    Route,
    Exchange,
}

impl Keyword for PlanKind {
    const ALL: &[(Self, &str)] = &[
        (Self::Break, "break"),
        (Self::Advance, "advance"),
        (Self::Route, "route"),
        (Self::Exchange, "exchange"),
    ];
}

/// The origin and the target of a move.
pub type Step = (Square, Square);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    pub side: Color,
    pub moves: PlanMoves,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PlanMoves {
    /// A pawn advances to where it attacks an enemy pawn. Its preparation is an earlier step of that pawn, or of one that
    /// guards its target.
    Break {
        step: Step,
        preparation: Option<Step>,
    },
    /// A piece or a pawn makes some moves without a capture. The squares past `len` repeat the last.
    Route {
        role: Role,
        squares: [Square; LONGEST_ROUTE],
        len: u8,
    },
    Castling {
        is_long: bool,
    },
    /// A capture is answered by a capture on its square. A piece's exchange is counted both with its origin and without.
    Exchange {
        role: Role,
        origin: Option<Square>,
        victim: Role,
        square: Square,
    },
}

/// A plan in one game.
#[derive(Clone, Copy)]
pub struct PlayedPlan {
    pub plan: Plan,
    /// The ply before the plan's first move.
    pub first_ply: usize,
    /// The square from which the plan's last move was made.
    pub last_origin: Square,
}

impl PlanMoves {
    fn route(role: Role, path: &[Square]) -> PlanMoves {
        let squares = std::array::from_fn(|index| path[index.min(path.len() - 1)]);
        PlanMoves::Route { role, squares, len: path.len() as u8 }
    }
}

impl Plan {
    pub fn kind(self) -> PlanKind {
        match self.moves {
            PlanMoves::Break { .. } => PlanKind::Break,
            PlanMoves::Route { role: Role::Pawn, .. } => PlanKind::Advance,
            PlanMoves::Route { .. } | PlanMoves::Castling { .. } => PlanKind::Route,
            PlanMoves::Exchange { .. } => PlanKind::Exchange,
        }
    }

    /// Returns whether this is a break that another pawn has prepared.
    pub fn is_of_two_pawns(self) -> bool {
        matches!(self.moves, PlanMoves::Break { step: (from, _), preparation: Some((_, end)) } if end != from)
    }

    /// If this is a piece's exchange from one square, returns that exchange from any square.
    pub fn without_origin(self) -> Option<Plan> {
        match self.moves {
            PlanMoves::Exchange { role, origin: Some(_), victim, square } if role != Role::Pawn => {
                Some(Plan { moves: PlanMoves::Exchange { role, origin: None, victim, square }, ..self })
            }
            _ => None,
        }
    }

    /// Returns the piece that makes the plan's first move.
    pub fn piece(self) -> Piece {
        let role = match self.moves {
            PlanMoves::Break { .. } => Role::Pawn,
            PlanMoves::Castling { .. } => Role::King,
            PlanMoves::Route { role, .. } | PlanMoves::Exchange { role, .. } => role,
        };
        role.of(self.side)
    }

    /// Returns the plans that have all moves of this one but the first or the last.
    pub fn shorter_plans(self) -> Vec<Plan> {
        let shorter = match self.moves {
            PlanMoves::Break { step, preparation: Some(_) } => {
                vec![PlanMoves::Break { step, preparation: None }]
            }
            PlanMoves::Route { role, squares, len: len @ 3.. } => squares[..len.into()]
                .windows(usize::from(len) - 1)
                .map(|path| PlanMoves::route(role, path))
                .collect(),
            _ => Vec::new(),
        };
        shorter.into_iter().map(|moves| Plan { moves, ..self }).collect()
    }
}

impl PlayedPlan {
    /// Returns the moves that an arrow shows.
    pub fn steps(self) -> Vec<Step> {
        match self.plan.moves {
            PlanMoves::Break { step, preparation } => preparation.into_iter().chain([step]).collect(),
            PlanMoves::Route { squares, len, .. } => {
                squares[..len.into()].windows(2).map(|pair| (pair[0], pair[1])).collect()
            }
            PlanMoves::Castling { is_long } => {
                vec![(self.last_origin, CastlingSide::from_queen_side(is_long).king_to(self.plan.side))]
            }
            PlanMoves::Exchange { square, .. } => vec![(self.last_origin, square)],
        }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.moves {
            PlanMoves::Break { step: (from, to), preparation } => match preparation {
                None => write!(f, "{from}-{to}"),
                Some((start, end)) if end == from => write!(f, "{start}-{from}-{to}"),
                Some((start, end)) => write!(f, "{start}-{end} and {from}-{to}"),
            },
            PlanMoves::Route { role, squares, len } => {
                let path: Vec<String> = squares[..len.into()].iter().map(Square::to_string).collect();
                let letter = if role == Role::Pawn { String::new() } else { role.upper_char().to_string() };
                write!(f, "{letter}{}", path.join("-"))
            }
            PlanMoves::Castling { is_long } => f.write_str(if is_long { "O-O-O" } else { "O-O" }),
            PlanMoves::Exchange { role, origin, victim, square } => {
                let taker = origin
                    .filter(|_| role == Role::Pawn)
                    .map_or(role.upper_char(), |from| from.file().char());
                write!(f, "{taker}x{square} ({} for {})", role_name(role), role_name(victim))
            }
        }
    }
}

/// A move without a capture, of a piece that still stands on the move's target or has gone on from there without one.
#[derive(Clone, Copy)]
struct QuietMove {
    ply: usize,
    step: Step,
    /// The index of the piece's move before this one, if that was such a move too.
    previous: Option<usize>,
}

/// A finder of plans, whose buffers serve one game after another.
#[derive(Default)]
pub struct PlanFinder {
    quiet_moves: Vec<QuietMove>,
    found: Vec<PlayedPlan>,
}

impl PlanFinder {
    /// Returns the plans in the moves that are made from these plies. Each is listed once, where it first ends.
    pub fn find(&mut self, moves: &GameMoves<'_>, plies: Range<usize>) -> &[PlayedPlan] {
        self.quiet_moves.clear();
        self.found.clear();
        let mut board = moves.planes_at(plies.start);
        // For each square, this has the index of the quiet move by which its piece came there.
        let mut arrivals: [Option<usize>; 64] = [None; 64];
        for (ply, &word) in moves.words.iter().enumerate().take(plies.end).skip(plies.start) {
            board ^= *word.delta();
            let Some(parts) = word.parts() else { continue };
            let MoveParts { color, role, from, to, .. } = parts;
            let previous = arrivals[from as usize].take();
            arrivals[parts.victim_square() as usize] = None;
            if let Some(wing) = parts.wing() {
                self.add(parts, ply, PlanMoves::Castling { is_long: wing.is_queen_side() });
            } else if let Some(victim) = parts.captured {
                let reply = moves.words.get(ply + 1).and_then(|reply| reply.parts());
                if reply.is_some_and(|reply| reply.captured.is_some() && reply.to == to)
                    && !moves.is_recapture(ply + 1)
                {
                    self.add(
                        parts,
                        ply,
                        PlanMoves::Exchange { role, origin: Some(from), victim, square: to },
                    );
                    if role != Role::Pawn {
                        self.add(parts, ply, PlanMoves::Exchange { role, origin: None, victim, square: to });
                    }
                }
            } else if parts.promotion().is_none() {
                arrivals[to as usize] = Some(self.quiet_moves.len());
                let made = QuietMove { ply, step: (from, to), previous };
                self.quiet_moves.push(made);
                if role != Role::Pawn {
                    self.add_routes(parts, made);
                } else if (attacks::pawn_attacks(color, to) & board.pieces((!color).pawn())).any() {
                    self.add_breaks(parts, made, &board, &arrivals);
                } else if color.relative_rank(to.rank()) >= Rank::Fourth {
                    self.add_routes(parts, made);
                }
            }
        }
        &self.found
    }

    fn add(&mut self, last: MoveParts, first_ply: usize, moves: PlanMoves) {
        let plan = Plan { side: last.color, moves };
        if self.found.iter().all(|found| found.plan != plan) {
            self.found.push(PlayedPlan { plan, first_ply, last_origin: last.from });
        }
    }

    /// Adds each route that ends with this move and passes no square twice.
    fn add_routes(&mut self, parts: MoveParts, last: QuietMove) {
        let (mut path, mut first_move) = ([parts.to; LONGEST_ROUTE], Some(last));
        for start in (0..LONGEST_ROUTE - 1).rev() {
            let Some(QuietMove { ply, step: (from, _), previous }) = first_move else { break };
            if path[start + 1..].contains(&from) {
                break;
            }
            path[start] = from;
            self.add(parts, ply, PlanMoves::route(parts.role, &path[start..]));
            first_move = previous.map(|index| self.quiet_moves[index]);
        }
    }

    /// Adds a break alone, and with each move that has prepared it.
    fn add_breaks(
        &mut self,
        parts: MoveParts,
        last: QuietMove,
        board: &Planes,
        arrivals: &[Option<usize>; 64],
    ) {
        self.add(parts, last.ply, PlanMoves::Break { step: last.step, preparation: None });
        let guards = attacks::pawn_attacks(!parts.color, parts.to) & board.pieces(parts.color.pawn());
        for index in guards.into_iter().filter_map(|guard| arrivals[guard as usize]).chain(last.previous) {
            let QuietMove { ply, step, .. } = self.quiet_moves[index];
            self.add(parts, ply, PlanMoves::Break { step: last.step, preparation: Some(step) });
        }
    }
}

#[cfg(test)]
mod tests {
    use plyscan_engine::chess::{Phases, State};
    use plyscan_engine::pgn;

    use super::*;

    fn plans(line: &str, plies: Range<usize>, side: Color) -> String {
        let words = pgn::read_line(line, &State::INITIAL).unwrap();
        let moves = GameMoves::bare(&State::INITIAL, &words, Phases::from_moves(&State::INITIAL, &words));
        let mut finder = PlanFinder::default();
        let found = finder
            .find(&moves, plies)
            .iter()
            .filter(|found| found.plan.side == side && found.plan.without_origin().is_none());
        found.map(|found| found.plan.to_string()).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn breaks_routes_and_exchanges_are_named() {
        let line = "d4 d5 c4 e6 Nc3 Nf6 cxd5 exd5 Bg5 c6 e3 Be7 f3 Nbd7 e4 Nf8 b4 Ng6 b5 Nf8 Bxf6 Bxf6 Qd2 Bxd4 O-O-O";
        assert_eq!(
            plans(line, 6..99, Color::White),
            "cxd5 (pawn for pawn), Bc1-g5, e3-e4, f2-f3 and e3-e4, e2-e3-e4, b2-b4, b4-b5, b2-b4-b5, \
             Bxf6 (bishop for knight), Qd1-d2, O-O-O"
        );
        assert_eq!(
            plans(line, 12..99, Color::Black),
            "Nb8-d7, Nd7-f8, Nb8-d7-f8, Nf8-g6, Nd7-f8-g6, Nb8-d7-f8-g6, Ng6-f8"
        );
        assert_eq!(plans(line, 14..17, Color::White), "e3-e4, b2-b4");
    }
}
