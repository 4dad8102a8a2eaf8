//! This module generates random conditions, sets and numbers, each as query text with a reference implementation.
//!
//! The reference works the value out ply by ply from shakmaty's moves, without the kernels, so that tests can compare
//! the two.

use std::collections::BTreeSet;
use std::rc::Rc;

use plyscan_engine::chess::{Keyword, Planes, role_value};
use rand::prelude::*;
use shakmaty::{Bitboard, CastlingSide, Chess, Color, EnPassantMode, Move, Position, Role, Square, attacks};

use super::naive::NaiveGame;

/// The value of each variable in scope at each ply.
type Variables<'a> = &'a [Vec<Bitboard>];
type ByPly<T> = Rc<dyn Fn(&NaiveGame, Variables<'_>) -> Vec<T>>;

/// The text of an expression, with a reference implementation that gives its value at each ply.
#[derive(Clone)]
pub struct Generated<T> {
    pub text: String,
    pub values: ByPly<T>,
}

fn generated<T>(
    text: String,
    values: impl Fn(&NaiveGame, Variables<'_>) -> Vec<T> + 'static,
) -> Generated<T> {
    Generated { text, values: Rc::new(values) }
}

fn at_each_ply<T>(text: &str, value: impl Fn(&Chess, Option<Move>) -> T + 'static) -> Generated<T> {
    generated(text.to_owned(), move |game, _| {
        game.positions.iter().zip(&game.moves).map(|(p, &m)| value(p, m)).collect()
    })
}

impl<A: Copy + 'static> Generated<A> {
    /// Applies an operator of one operand, for which `$` stands in `form`. `value` takes the operand's values at all
    /// plies, a ply and the game.
    fn wrapped<T>(self, form: &str, value: impl Fn(&[A], usize, &NaiveGame) -> T + 'static) -> Generated<T> {
        generated(form.replace('$', &self.text), move |game, variables| {
            let values = (self.values)(game, variables);
            (0..values.len()).map(|ply| value(&values, ply, game)).collect()
        })
    }

    /// Applies an operator of two operands. In `form`, `$` stands for `self` and `%` for `other`.
    fn with<B: Copy + 'static, T>(
        self,
        form: &str,
        other: Generated<B>,
        value: impl Fn(A, B) -> T + 'static,
    ) -> Generated<T> {
        generated(form.replace('$', &self.text).replace('%', &other.text), move |game, variables| {
            let pairs = (self.values)(game, variables).into_iter().zip((other.values)(game, variables));
            pairs.map(|(a, b)| value(a, b)).collect()
        })
    }

    /// Wraps the expression in a random operator that reads another ply. `absent` is the value at a ply that the game
    /// lacks.
    fn at_other_ply(self, rng: &mut StdRng, absent: A) -> Generated<A> {
        let (n, at) = (rng.random_range(1..4), move |values: &[A], ply: usize| {
            values.get(ply).copied().unwrap_or(absent)
        });
        match rng.random_range(0..6) {
            0 | 1 => {
                self.wrapped(&format!("Prev($, {n})"), move |values, ply, _| at(values, ply.wrapping_sub(n)))
            }
            2 | 3 => self.wrapped(&format!("Next($, {n})"), move |values, ply, _| at(values, ply + n)),
            4 => self.wrapped(&format!("AtPly($, {})", 20 * (n - 1)), move |values, _, _| {
                at(values, 20 * (n - 1))
            }),
            _ => self.wrapped("AtEnd($)", |values, _, _| values[values.len() - 1]),
        }
    }
}

/// Returns the origin and the destination of each piece that moves. In castling, the king comes first.
fn steps(m: Move, mover: Color) -> Vec<(Square, Square)> {
    match (m, m.castling_side()) {
        (Move::Castle { king, rook }, Some(wing)) => {
            vec![(king, wing.king_to(mover)), (rook, wing.rook_to(mover))]
        }
        _ => vec![(m.from().unwrap(), m.to())],
    }
}

fn of_last_move(text: &str, squares: fn(&[(Square, Square)]) -> Bitboard) -> Generated<Bitboard> {
    at_each_ply(text, move |p, m| m.map_or(Bitboard::EMPTY, |m| squares(&steps(m, !p.turn()))))
}

/// Returns, for each ply, the square of the piece that stood on `start` at ply 0. The set is empty once it is captured.
fn path(game: &NaiveGame, start: Square) -> Vec<Bitboard> {
    let mut current = game.positions[0].board().piece_at(start).map(|_| start);
    let mut after = |p: &Chess, m: Option<Move>| {
        if let (Some(m), Some(square)) = (m, current) {
            let victim = if m.is_en_passant() {
                Square::from_coords(m.to().file(), m.from().unwrap().rank())
            } else {
                m.to()
            };
            let moved = steps(m, !p.turn()).into_iter().find(|&(from, _)| from == square);
            current = moved.map(|(_, to)| to).or((square != victim).then_some(square));
        }
        current.map_or(Bitboard::EMPTY, Bitboard::from)
    };
    game.positions.iter().zip(&game.moves).map(|(p, &m)| after(p, m)).collect()
}

/// Returns, for each ply, the square on which the piece that has just moved stood at ply 0.
fn origins(game: &NaiveGame) -> Vec<Bitboard> {
    let paths = Square::ALL.map(|start| path(game, start));
    let origin = |ply: usize| {
        let to = steps(game.moves[ply]?, !game.positions[ply].turn())[0].1;
        Square::ALL.into_iter().find(|&start| paths[start as usize][ply].contains(to))
    };
    (0..game.positions.len()).map(|ply| origin(ply).into_iter().collect()).collect()
}

fn union(sets: impl Iterator<Item = Bitboard>) -> Bitboard {
    sets.fold(Bitboard::EMPTY, |all, set| all | set)
}

/// A generator of expressions that may use `variables` variables, which are named `v0`, `v1` and so on.
pub struct Generator<'a> {
    pub rng: &'a mut StdRng,
    pub variables: usize,
}

impl Generator<'_> {
    pub fn set(&mut self, depth: usize) -> Generated<Bitboard> {
        let Some(depth) = depth.checked_sub(1) else { return self.plain_set() };
        let set = self.set(depth);
        match self.rng.random_range(0..14) {
            0 => set.with("($ & %)", self.set(depth), |a, b| a & b),
            1 => set.with("($ | %)", self.set(depth), |a, b| a | b),
            2 => set.with("($ - %)", self.set(depth), |a, b| a & !b),
            3 => set.with("squares_between($, %)", self.plain_set(), |a, b| {
                union(a.into_iter().flat_map(|a| b.into_iter().map(move |b| attacks::between(a, b))))
            }),
            4 => set.wrapped("attacks($)", |sets, ply, game| {
                union(sets[ply].into_iter().map(|from| game.positions[ply].board().attacks_from(from)))
            }),
            5 | 6 => set.at_other_ply(self.rng, Bitboard::EMPTY),
            7 => set.wrapped("Trail($)", |sets, ply, _| union(sets[..=ply].iter().copied())),
            8 => generated(format!("piece({})", set.text), move |game, variables| {
                let paths: Vec<_> =
                    (set.values)(game, variables)[0].into_iter().map(|start| path(game, start)).collect();
                (0..game.positions.len()).map(|ply| union(paths.iter().map(|path| path[ply]))).collect()
            }),
            9 if self.variables == 0 => set.wrapped("legal_to($)", |sets, ply, game| {
                let moves = game.positions[ply]
                    .legal_moves()
                    .into_iter()
                    .map(|m| steps(m, game.positions[ply].turn())[0]);
                moves.filter(|&(from, _)| sets[ply].contains(from)).map(|(_, to)| to).collect()
            }),
            10 => set.with(
                "when(%, $)",
                self.condition(depth),
                |set, holds| if holds { set } else { Bitboard::EMPTY },
            ),
            _ if self.variables < 2 => self.those(depth),
            _ => set,
        }
    }

    fn plain_set(&mut self) -> Generated<Bitboard> {
        if self.variables > 0 && self.rng.random_bool(0.6) {
            let index = self.rng.random_range(0..self.variables);
            return generated(format!("v{index}"), move |_, variables| variables[index].clone());
        }
        match self.rng.random_range(0..11) {
            0 => of_last_move("moved_from", |steps| steps[0].0.into()),
            1 => of_last_move("moved_to", |steps| steps[0].1.into()),
            2 => of_last_move("moved_through", |steps| attacks::between(steps[0].0, steps[0].1)),
            3 => of_last_move("moved_pieces", |steps| steps.iter().map(|step| step.1).collect()),
            4 if self.variables == 0 => {
                at_each_ply("legal_from", |p, _| p.legal_moves().iter().filter_map(|m| m.from()).collect())
            }
            5 => at_each_ply("'c1 f1 g1 d5 d8'", |_, _| {
                [Square::C1, Square::F1, Square::G1, Square::D5, Square::D8].into_iter().collect()
            }),
            6 => at_each_ply("pawns(white)", |p, _| p.board().by_piece(Color::White.pawn())),
            7 => at_each_ply("army(black)", |p, _| p.board().black()),
            8 => generated("piece_origin".to_owned(), |game, _| origins(game)),
            _ => at_each_ply("(rooks | kings)", |p, _| p.board().rooks() | p.board().kings()),
        }
    }

    /// Returns the text `vN in SET: CONDITION`, and the references for its set and its condition. The set is limited to
    /// a few squares, because the reference tries each one.
    fn binding(&mut self, depth: usize) -> (String, ByPly<Bitboard>, ByPly<bool>) {
        let area: Bitboard = [Square::A1, Square::E1, Square::H8]
            .into_iter()
            .chain(Square::ALL.choose_multiple(self.rng, 5).copied())
            .collect();
        let names: Vec<String> = area.into_iter().map(|square| square.to_string()).collect();
        let over = self
            .set(depth.min(1))
            .wrapped(&format!("($ | pawns) & '{}'", names.join(" ")), move |sets, ply, game| {
                (sets[ply] | game.positions[ply].board().pawns()) & area
            });
        let body = Generator { rng: self.rng, variables: self.variables + 1 }.condition(depth + 1);
        (format!("v{} in {}: {}", self.variables, over.text, body.text), over.values, body.values)
    }

    fn those(&mut self, depth: usize) -> Generated<Bitboard> {
        let (text, over, body) = self.binding(depth);
        generated(format!("those({text})"), move |game, variables| {
            let mut sets = over(game, variables);
            for square in union(sets.iter().copied()) {
                let holds = body(game, &[variables, &[vec![square.into(); sets.len()]]].concat());
                sets.iter_mut()
                    .zip(holds)
                    .filter(|(_, holds)| !holds)
                    .for_each(|(set, _)| set.discard(square));
            }
            sets
        })
    }

    fn some_piece(&mut self, depth: usize) -> Generated<bool> {
        let (text, over, body) = self.binding(depth);
        generated(format!("SomePiece({text})"), move |game, variables| {
            let pieces = over(game, variables)[0] & game.positions[0].board().occupied();
            let each: Vec<_> = pieces
                .into_iter()
                .map(|start| body(game, &[variables, &[path(game, start)]].concat()))
                .collect();
            (0..game.positions.len()).map(|ply| each.iter().any(|holds| holds[ply])).collect()
        })
    }

    /// Returns a random number, whose value is `None` at the plies where it is unknown.
    pub fn number(&mut self, depth: usize) -> Generated<Option<i64>> {
        let inner = depth.saturating_sub(1);
        let count = |count: usize| Some(count as i64);
        match self.rng.random_range(0..if depth == 0 { 3 } else { 14 }) {
            0 => {
                let plain = self.rng.random_range(-1..6);
                at_each_ply(&format!("({plain})"), move |_, _| Some(plain))
            }
            1 => self.set(inner).wrapped("popcount($)", move |sets, ply, _| count(sets[ply].count())),
            2 => self.set(inner).wrapped("value($)", |sets, ply, game| {
                let roles =
                    sets[ply].into_iter().filter_map(|square| game.positions[ply].board().role_at(square));
                Some(roles.filter(|&role| role != Role::King).map(role_value).sum())
            }),
            3 if self.variables == 0 && self.rng.random() => {
                let board = *["r1bq1rk1/pp3ppp/2n2n2/8/3P4/2NB1N2/PP3PPP/R2QK2R", "8/5k2/8/3R4/8/2p5/5KP1/8"]
                    .choose(self.rng)
                    .unwrap();
                let target = Planes::from_board(&board.parse().unwrap());
                at_each_ply(&format!("distance('{board}')"), move |p, _| {
                    Some(Planes::from_board(p.board()).distance_to(&target).into())
                })
            }
            3 if self.variables == 0 => {
                at_each_ply("legal_move_count", move |p, _| count(p.legal_moves().len()))
            }
            3 | 4 => self.number(inner).with("($ - 2 * %)", self.number(inner), |a, b| Some(a? - 2 * b?)),
            5 => self.number(inner).with("($ * %)", self.number(0), |a, b| Some(a? * b?)),
            6 | 7 => self.number(inner).at_other_ply(self.rng, None),
            8 => self.number(inner).wrapped("Max($)", |values, _, _| values.iter().flatten().copied().max()),
            9 => self.number(inner).wrapped("Min($)", |values, _, _| values.iter().flatten().copied().min()),
            10 => self
                .condition(inner)
                .wrapped("Count($)", move |holds, _, _| count(holds.iter().filter(|&&holds| holds).count())),
            11 => self.condition(inner).wrapped("Longest($)", move |holds, _, _| {
                count(holds.split(|holds| !holds).map(<[bool]>::len).max()?)
            }),
            12 => self
                .condition(inner)
                .wrapped("FirstPly($)", move |holds, _, _| count(holds.iter().position(|&holds| holds)?)),
            _ => self.number(inner).with("($ + %)", self.number(0), |a, b| Some(a? + b?)),
        }
    }

    pub fn condition(&mut self, depth: usize) -> Generated<bool> {
        let Some(depth) = depth.checked_sub(1) else { return self.plain_condition() };
        match self.rng.random_range(0..14) {
            0..=2 => self.set(depth).with("any($ & %)", self.set(depth), |a, b| (a & b).any()),
            3 => self
                .number(depth)
                .with("($ >= %)", self.number(0), |a, b| a.zip(b).is_some_and(|(a, b)| a >= b)),
            4 => self
                .number(depth)
                .with("($ < %)", self.number(0), |a, b| a.zip(b).is_some_and(|(a, b)| a < b)),
            5 => self
                .number(depth)
                .with("($ != %)", self.number(depth), |a, b| a.zip(b).is_some_and(|(a, b)| a != b)),
            6 => self.condition(depth).with("($ and not %)", self.condition(depth), |a, b| a && !b),
            7 => self.condition(depth).with("($ or %)", self.condition(depth), |a, b| a || b),
            8 => self.condition(depth).at_other_ply(self.rng, false),
            9 => self.condition(depth).wrapped("Later($)", |holds, ply, _| holds[ply + 1..].contains(&true)),
            10 if self.variables == 0 => self.echo(depth),
            11 | 12 if self.variables < 2 => self.some_piece(depth),
            _ => self.line(depth),
        }
    }

    fn plain_condition(&mut self) -> Generated<bool> {
        let (color, (wing, wing_name)) =
            (Color::from_white(self.rng.random()), *<CastlingSide as Keyword>::ALL.choose(self.rng).unwrap());
        match self.rng.random_range(0..8) {
            0 => at_each_ply(&format!("can_castle({color}, {wing_name})"), move |p, _| {
                p.castles().has(color, wing)
            }),
            1 => at_each_ply("en_passant_available", |p, _| p.ep_square(EnPassantMode::Legal).is_some()),
            2 => at_each_ply(&format!("to_move({color})"), move |p, _| p.turn() == color),
            3 => at_each_ply("(not capture_made)", |_, m| m.is_none_or(|m| !m.is_capture())),
            4 => at_each_ply(&format!("in_check({color})"), move |p, _| p.turn() == color && p.is_check()),
            _ => self.plain_set().with("any($ & %)", self.plain_set(), |a, b| (a & b).any()),
        }
    }

    fn echo(&mut self, depth: usize) -> Generated<bool> {
        let (differences, last_rank) = *[(0, 8), (0, 8), (2, 8), (1, 8), (0, 4)].choose(self.rng).unwrap();
        self.condition(depth).wrapped(
            &format!("Echo($, {differences}, 1-{last_rank})"),
            move |holds, ply, game| {
                let now = game.positions[ply].board();
                (0..ply).filter(|&earlier| holds[earlier]).any(|earlier| {
                    let then = game.positions[earlier].board();
                    let area = (now.occupied() | then.occupied())
                        .into_iter()
                        .filter(|square| (square.rank() as usize) < last_rank);
                    area.filter(|&square| now.piece_at(square) != then.piece_at(square)).take(3).count()
                        == differences
                })
            },
        )
    }

    fn line(&mut self, depth: usize) -> Generated<bool> {
        let steps: Vec<LineStep> =
            (0..self.rng.random_range(1..4)).map(|_| self.line_step(depth, 2)).collect();
        generated(format!("(not not Line({}))", LineStep::text(&steps)), move |game, variables| {
            let plies = game.positions.len();
            let next = LineStep::matched(&steps, (0..=plies).collect(), game, variables);
            (0..plies).map(|ply| next.contains(&(ply + 1))).collect()
        })
    }

    fn line_step(&mut self, depth: usize, repeats: usize) -> LineStep {
        if repeats == 0 || self.rng.random_bool(0.5) {
            return LineStep::Once(self.condition(depth.min(1)));
        }
        let (least, most) = *[(0, 1), (0, 3), (1, 2), (2, 2), (0, 70), (2, 9)].choose(self.rng).unwrap();
        LineStep::Repeated(
            (0..self.rng.random_range(0..3)).map(|_| self.line_step(0, repeats - 1)).collect(),
            least,
            most,
        )
    }
}

enum LineStep {
    Once(Generated<bool>),
    /// Steps with their least and greatest number of repetitions. Without steps, it is a `Gap`.
    Repeated(Vec<LineStep>, usize, usize),
}

impl LineStep {
    fn text(steps: &[LineStep]) -> String {
        let text = |step: &LineStep| match step {
            LineStep::Once(condition) => condition.text.clone(),
            LineStep::Repeated(inner, least, most) if inner.is_empty() => format!("Gap({least}, {most})"),
            LineStep::Repeated(inner, least, most) => {
                format!("Repeat(Line({}), {least}, {most})", LineStep::text(inner))
            }
        };
        steps.iter().map(text).collect::<Vec<_>>().join(", ")
    }

    /// Takes the plies at which the steps may begin, and returns the plies that directly follow a match of them.
    fn matched(
        steps: &[LineStep],
        mut next: BTreeSet<usize>,
        game: &NaiveGame,
        variables: Variables<'_>,
    ) -> BTreeSet<usize> {
        let after = |next: BTreeSet<usize>, holds: Vec<bool>| {
            next.into_iter().filter(|&ply| holds.get(ply) == Some(&true)).map(|ply| ply + 1).collect()
        };
        for step in steps {
            next = match step {
                LineStep::Once(condition) => after(next, (condition.values)(game, variables)),
                LineStep::Repeated(inner, least, most) => {
                    let mut all = BTreeSet::new();
                    for turns in 0..=*most {
                        if turns >= *least && next.is_subset(&all) {
                            break;
                        } else if turns >= *least {
                            all.extend(&next);
                        }
                        next = if inner.is_empty() {
                            after(next, vec![true; game.positions.len()])
                        } else {
                            LineStep::matched(inner, next, game, variables)
                        };
                    }
                    all
                }
            };
        }
        next
    }
}
