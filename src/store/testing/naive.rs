//! This module implements the built-in predicates a second time, as references against which the tests compare the
//! engine.
//!
//! They work square by square and ply by ply on shakmaty's positions. They use neither the kernels' bit tricks nor the
//! library's definitions, so that the two implementations do not share a mistake.

use std::rc::Rc;

use plyscan_engine::chess::{Game, Keyword, Outcome, Phase};
use plyscan_engine::testing::Replayed;
use shakmaty::Color::{Black, White};
use shakmaty::Role::{Bishop, King, Knight, Pawn, Queen, Rook};
use shakmaty::{CastlingSide, Chess, Color, EnPassantMode, Move, Position, Role, Square};

/// A game that shakmaty has replayed, with one position, move and phase for each ply.
pub struct NaiveGame {
    pub game: Game,
    pub positions: Vec<Chess>,
    /// The move that led to each ply, which is `None` at ply 0.
    pub moves: Vec<Option<Move>>,
    pub phases: Vec<Phase>,
}

impl NaiveGame {
    pub fn from_game(game: &Game) -> NaiveGame {
        let Replayed { positions, moves } = Replayed::from_game(game);
        let (mut endgame, mut home) = (false, true);
        let phase = |p: &Chess| {
            endgame |= [Knight, Bishop, Rook, Queen]
                .map(|role| count(p, White, role) + count(p, Black, role))
                .iter()
                .sum::<i32>()
                <= 6;
            home &= has(p, White, Queen, (3, 0)) && has(p, Black, Queen, (3, 7));
            let early = (p.fullmoves().get() - 1) * 2 + u32::from(p.turn() == Black) <= 20;
            [(endgame, Phase::Endgame), (home || early, Phase::Opening)]
                .iter()
                .find(|case| case.0)
                .map_or(Phase::Middlegame, |case| case.1)
        };
        NaiveGame { game: game.clone(), phases: positions.iter().map(phase).collect(), positions, moves }
    }
}

/// A reference implementation, which gives the value of a condition at each ply of a game.
pub type Naive = Rc<dyn Fn(&NaiveGame) -> Vec<bool>>;
/// A square as its file and rank, both counted from 0.
type Coords = (i32, i32);
/// A table of query texts, each with its reference implementation.
type References<Test> = &'static [(&'static str, Test)];

fn at(square: Square) -> Coords {
    (square.file() as i32, square.rank() as i32)
}

fn piece_squares(p: &Chess, color: Color, role: Role) -> Vec<Coords> {
    p.board().by_piece(role.of(color)).into_iter().map(at).collect()
}

fn count(p: &Chess, color: Color, role: Role) -> i32 {
    piece_squares(p, color, role).len() as i32
}

fn has(p: &Chess, color: Color, role: Role, square: Coords) -> bool {
    piece_squares(p, color, role).contains(&square)
}

/// Returns the rank of a square from the side's point of view, counted from 1.
fn relative_rank(color: Color, (_, rank): Coords) -> i32 {
    color.fold_wb(rank + 1, 8 - rank)
}

fn pawn_attacks(color: Color, pawn: Coords, target: Coords) -> bool {
    (pawn.0 - target.0).abs() == 1 && target.1 - pawn.1 == color.fold_wb(1, -1)
}

fn pawn_on_file(p: &Chess, color: Color, file: i32) -> bool {
    piece_squares(p, color, Pawn).iter().any(|pawn| pawn.0 == file)
}

fn bishop_colors(p: &Chess, color: Color) -> Vec<i32> {
    piece_squares(p, color, Bishop).iter().map(|(file, rank)| (file + rank) % 2).collect()
}

fn has_bishops_on_both_colors(p: &Chess, color: Color) -> bool {
    bishop_colors(p, color).contains(&0) && bishop_colors(p, color).contains(&1)
}

fn balance(p: &Chess) -> i32 {
    [(Pawn, 1), (Knight, 3), (Bishop, 3), (Rook, 5), (Queen, 9)]
        .iter()
        .map(|&(role, value)| value * (count(p, White, role) - count(p, Black, role)))
        .sum()
}

fn king_home(p: &Chess, color: Color, files: &[i32]) -> bool {
    piece_squares(p, color, King)
        .iter()
        .any(|&king| relative_rank(color, king) == 1 && files.contains(&king.0))
}

fn attacked(p: &Chess, square: Square, by: Color) -> bool {
    p.board().by_color(by).into_iter().any(|from| p.board().attacks_from(from).contains(square))
}

fn targets(p: &Chess, color: Color) -> impl Iterator<Item = Square> {
    (p.board().by_color(color) & !p.board().kings()).into_iter()
}

fn after_some_move(p: &Chess, test: impl Fn(Move, &Chess) -> bool) -> bool {
    p.legal_moves().into_iter().any(|m| test(m, &p.clone().play(m).unwrap()))
}

/// The predicates of one position. `$` stands for the side.
const OF_BOARDS: References<fn(&Chess, Color) -> bool> = &[
    ("bishop_pair($)", |p, c| has_bishops_on_both_colors(p, c) && !has_bishops_on_both_colors(p, !c)),
    ("opposite_bishops", |p, _| {
        count(p, White, Bishop) == 1
            && count(p, Black, Bishop) == 1
            && bishop_colors(p, White) != bishop_colors(p, Black)
    }),
    ("same_color_bishops", |p, _| {
        count(p, White, Bishop) == 1 && bishop_colors(p, White) == bishop_colors(p, Black)
    }),
    ("queens_off", |p, c| count(p, c, Queen) + count(p, !c, Queen) == 0),
    ("two_minors($)", |p, c| count(p, c, Knight) + count(p, c, Bishop) == 2),
    ("material_count('R=r,NB<=2')", |p, _| {
        count(p, White, Rook) == count(p, Black, Rook)
            && count(p, White, Knight) + count(p, White, Bishop) <= 2
    }),
    ("material_count('q>1')", |p, _| count(p, Black, Queen) > 1),
    ("material_count('PP!=p')", |p, _| 2 * count(p, White, Pawn) != count(p, Black, Pawn)),
    ("material_balance(<, -2)", |p, _| balance(p) < -2),
    ("equal_material", |p, _| balance(p) == 0),
    ("pawn_count($, <=, 3)", |p, c| count(p, c, Pawn) <= 3),
    ("material('KvK')", |p, _| p.board().occupied().count() == 2),
    ("imbalance('Nv')", |p, _| {
        [(Knight, 1), (Bishop, 0), (Rook, 0), (Queen, 0)]
            .iter()
            .all(|&(role, more)| count(p, White, role) - count(p, Black, role) == more)
    }),
    ("doubled_pawn($)", |p, c| {
        (0..8).any(|file| piece_squares(p, c, Pawn).iter().filter(|pawn| pawn.0 == file).count() > 1)
    }),
    ("isolated_pawn($)", |p, c| {
        piece_squares(p, c, Pawn)
            .iter()
            .any(|pawn| !pawn_on_file(p, c, pawn.0 - 1) && !pawn_on_file(p, c, pawn.0 + 1))
    }),
    ("passed_pawn($)", |p, c| {
        piece_squares(p, c, Pawn).iter().any(|&s| {
            !piece_squares(p, !c, Pawn)
                .iter()
                .any(|&t| (s.0 - t.0).abs() <= 1 && relative_rank(c, t) > relative_rank(c, s))
        })
    }),
    ("backward_pawn($)", |p, c| {
        piece_squares(p, c, Pawn).iter().any(|&s| {
            let next = (s.0, s.1 + c.fold_wb(1, -1));
            !piece_squares(p, c, Pawn)
                .iter()
                .any(|&t| (s.0 - t.0).abs() == 1 && relative_rank(c, t) <= relative_rank(c, s))
                && piece_squares(p, !c, Pawn).iter().any(|&t| t == next || pawn_attacks(!c, t, next))
        })
    }),
    ("pawn_chain($, 3)", |p, c| {
        piece_squares(p, c, Pawn)
            .iter()
            .any(|s| [-1, 1].iter().any(|way| (1..3).all(|i| has(p, c, Pawn, (s.0 + way * i, s.1 + i)))))
    }),
    ("locked_center", |p, _| {
        [3, 4].iter().all(|&file| {
            (0..8).any(|rank| has(p, White, Pawn, (file, rank)) && has(p, Black, Pawn, (file, rank + 1)))
        })
    }),
    ("open_file(h)", |p, c| !pawn_on_file(p, c, 7) && !pawn_on_file(p, !c, 7)),
    ("half_open_file($, a)", |p, c| !pawn_on_file(p, c, 0) && pawn_on_file(p, !c, 0)),
    ("king_castled($)", |p, c| king_home(p, c, &[2, 6])),
    ("king_castled_kingside($)", |p, c| king_home(p, c, &[6])),
    ("king_castled_queenside($)", |p, c| king_home(p, c, &[2])),
    ("opposite_castled", |p, _| Color::ALL.iter().any(|&c| king_home(p, c, &[2]) && king_home(p, !c, &[6]))),
    ("king_in_center($)", |p, c| king_home(p, c, &[3, 4])),
    ("king_exposed($)", |p, c| {
        let king = piece_squares(p, c, King)[0];
        piece_squares(p, c, Pawn)
            .iter()
            .filter(|s| (s.0 - king.0).abs().max((s.1 - king.1).abs()) == 1)
            .count()
            <= 1
    }),
    ("rook_on_seventh($)", |p, c| piece_squares(p, c, Rook).iter().any(|&s| relative_rank(c, s) == 7)),
    ("rook_on_open_file($)", |p, c| {
        piece_squares(p, c, Rook).iter().any(|s| !pawn_on_file(p, c, s.0) && !pawn_on_file(p, !c, s.0))
    }),
    ("rook_on_half_open($)", |p, c| {
        piece_squares(p, c, Rook).iter().any(|s| !pawn_on_file(p, c, s.0) && pawn_on_file(p, !c, s.0))
    }),
    ("knight_on_outpost($)", |p, c| {
        piece_squares(p, c, Knight).iter().any(|&s| {
            relative_rank(c, s) >= 4
                && piece_squares(p, c, Pawn).iter().any(|&t| pawn_attacks(c, t, s))
                && !piece_squares(p, !c, Pawn)
                    .iter()
                    .any(|&t| (s.0 - t.0).abs() == 1 && relative_rank(c, t) > relative_rank(c, s))
        })
    }),
    ("bishop_on_long_diag($)", |p, c| {
        piece_squares(p, c, Bishop).iter().any(|s| s.0 == s.1 || s.0 == 7 - s.1)
    }),
    ("bishop_fianchetto($)", |p, c| {
        piece_squares(p, c, Bishop).iter().any(|&s| relative_rank(c, s) == 2 && [1, 6].contains(&s.0))
    }),
    ("knight_on_edge($)", |p, c| piece_squares(p, c, Knight).iter().any(|s| [0, 7].contains(&s.0))),
    ("queen_developed($)", |p, c| {
        piece_squares(p, c, Queen).iter().any(|&s| (s.0, relative_rank(c, s)) != (3, 1))
    }),
    ("in_check($)", |p, c| attacked(p, p.board().king_of(c).unwrap(), !c)),
    ("attacked_piece($, rook)", |p, c| p.board().by_piece(c.rook()).into_iter().any(|s| attacked(p, s, !c))),
    ("hanging_piece($)", |p, c| targets(p, c).any(|s| attacked(p, s, !c) && !attacked(p, s, c))),
    ("pinned_piece($)", |p, c| {
        let checkers = |occupied| p.board().attacks_to(p.board().king_of(c).unwrap(), !c, occupied);
        targets(p, c).any(|s| checkers(p.board().occupied().without(s)) != checkers(p.board().occupied()))
    }),
    ("discovered_check_available($)", |p, c| {
        p.turn() == c
            && after_some_move(p, |m, after| !m.is_castle() && after.checkers().without(m.to()).any())
    }),
    ("checkmate($)", |p, c| p.turn() == c && p.is_checkmate()),
    ("stalemate($)", |p, c| p.turn() == c && p.is_stalemate()),
    ("mate_in_one($)", |p, c| p.turn() == c && after_some_move(p, |_, after| after.is_checkmate())),
    ("can_castle($, queenside)", |p, c| p.castles().has(c, CastlingSide::QueenSide)),
    ("en_passant_available", |p, _| p.ep_square(EnPassantMode::Legal).is_some()),
    ("rights('Qkq -')", |p, _| {
        p.castles().castling_rights() == [Square::A1, Square::A8, Square::H8].into_iter().collect()
            && p.ep_square(EnPassantMode::Legal).is_none()
    }),
    ("exact_position('rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -')", |p, _| {
        p.board() == Chess::default().board()
            && p.turn() == White
            && p.castles().castling_rights().count() == 4
    }),
    ("to_move($)", |p, c| p.turn() == c),
    ("subfen('8/p7/8/8/8/5N2/7P/8')", |p, _| {
        has(p, Black, Pawn, (0, 6)) && has(p, White, Knight, (5, 2)) && has(p, White, Pawn, (7, 1))
    }),
    ("position('rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w')", |p, _| {
        p.board() == Chess::default().board() && p.turn() == White
    }),
    ("pawn_structure('8/8/8/8/8/8/8/8')", |p, c| count(p, c, Pawn) + count(p, !c, Pawn) == 0),
    ("on('Kq', 'g7 h8 b6')", |p, _| {
        [(6, 6), (7, 7), (1, 5)].iter().any(|&s| has(p, White, King, s) || has(p, Black, Queen, s))
    }),
    ("on('.', e1)", |p, _| p.board().piece_at(Square::E1).is_none()),
    ("popcount(pawns(white) & queenside) > popcount(pawns(black) & queenside)", |p, _| {
        let [white, black] = Color::ALL.map(|c| piece_squares(p, c, Pawn).iter().filter(|s| s.0 < 4).count());
        white > black
    }),
    ("any(knights($) & attackers(kings(enemy($))) & attackers(army(enemy($)) - kings))", |p, c| {
        let board = p.board();
        let hit = |s| {
            (board.attacks_from(s) & board.by_color(!c))
                .into_iter()
                .map(|t| board.role_at(t))
                .collect::<Vec<_>>()
        };
        board.by_piece(c.knight()).into_iter().any(|s| hit(s).contains(&Some(King)) && hit(s).len() > 1)
    }),
    ("any(ray(southwest, kings($)) & shift(east, rooks($)))", |p, c| {
        let king = piece_squares(p, c, King)[0];
        piece_squares(p, c, Rook)
            .iter()
            .any(|s| s.0 < 7 && (1..8).any(|i| (king.0 - i, king.1 - i) == (s.0 + 1, s.1)))
    }),
];

/// The predicates of a move. Each takes the move, the side that made it and the position after it.
const OF_MOVES: References<fn(Move, Color, &Chess) -> bool> = &[
    ("capture_made", |m, _, _| m.is_capture()),
    ("capture_made(knight)", |m, _, _| m.capture() == Some(Knight)),
    ("promotion_made(queen)", |m, _, _| m.promotion() == Some(Queen)),
    ("en_passant_made", |m, _, _| m.is_en_passant()),
    ("castled(black)", |m, mover, _| mover == Black && m.is_castle()),
    ("move_made('K', any, g1)", |m, mover, _| {
        mover == White
            && m.role() == King
            && m.castling_side().map_or(m.to() == Square::G1, CastlingSide::is_king_side)
    }),
    ("move_made(pawn, 7, 8)", |m, mover, _| mover == White && m.is_promotion()),
    ("played(black, 'Nf6')", |m, mover, _| mover == Black && m.role() == Knight && m.to() == Square::F6),
    ("played(white, 'Qh5+')", |m, mover, after| {
        mover == White && m.role() == Queen && m.to() == Square::H5 && after.is_check()
    }),
];

/// The predicates that need the game. Each takes the game and a ply.
const OF_PLIES: References<fn(&NaiveGame, usize) -> bool> = &[
    ("phase(opening)", |t, k| t.phases[k] == Phase::Opening),
    ("phase(middlegame)", |t, k| t.phases[k] == Phase::Middlegame),
    ("phase(endgame)", |t, k| t.phases[k] == Phase::Endgame),
    ("ply(>, 62)", |_, k| k > 62),
    ("ply(!=, 64)", |_, k| k != 64),
    ("move_number(=, 30)", |t, k| t.positions[k].fullmoves().get() == 30),
    ("move_number(<, 12)", |t, k| t.positions[k].fullmoves().get() < 12),
    ("repetition(2)", |t, k| {
        let key = |p: &Chess| {
            (p.board().clone(), p.turn(), p.castles().castling_rights(), p.ep_square(EnPassantMode::Legal))
        };
        t.positions[..k]
            .iter()
            .any(|earlier| earlier.board() == t.positions[k].board() && key(earlier) == key(&t.positions[k]))
    }),
    ("clock(white, <, 4.5)", |t, k| {
        let readings = (1..=k)
            .rev()
            .filter(|&j| t.positions[j].turn() == Black)
            .find_map(|j| t.game.clocks.get(j - 1)?.millis());
        readings.is_some_and(|millis| millis < 4500)
    }),
    ("eval(>=, 450)", |t, k| {
        k > 0 && t.game.evals.get(k - 1).and_then(|eval| eval.centipawns()).is_some_and(|eval| eval >= 450)
    }),
    ("comment('a real zug*')", |t, k| {
        t.game.annotations.iter().any(|own| own.ply == k && own.text.contains("Zugzwang"))
    }),
    ("nag('!!')", |t, k| t.game.annotations.iter().any(|own| own.ply == k && &*own.text == "$3")),
    ("result(W)", |t, _| t.game.header.outcome == Outcome::WhiteWins),
    ("white_elo_ge(2000)", |t, _| matches!(t.game.tags.get("WhiteElo"), Some("2400" | "70000"))),
    ("elo_diff(>, 60000)", |t, _| {
        t.game.tags.get("WhiteElo") == Some("70000") && t.game.tags.known("BlackElo").is_some()
    }),
    ("played_by('al*A')", |t, _| Color::ALL.iter().any(|&color| t.game.player(color) == Some("Alpha"))),
    ("tag(event, 'cup*')", |t, _| t.game.tags.get("Event") != Some("Open")),
    ("date_in('2020-01-01', '2020-12-31')", |t, _| {
        t.game.tags.get("Date").is_some_and(|date| date.starts_with("2020"))
    }),
    ("tc_category(bullet, correspondence)", |t, _| {
        matches!(t.game.tags.get("TimeControl"), Some("60+0" | "1/1209600"))
    }),
    ("event_kind(online, classical)", |t, _| t.game.tags.known("Event").is_some()),
    ("chess960", |t, _| t.game.castling_mode.is_chess960()),
    ("cut_short", |t, _| t.game.tags.get("Cut").is_some()),
    ("player(ALPHA, black)", |t, _| t.game.player(Black) == Some("Alpha")),
    ("2 * white_elo - black_elo != 2400", |t, _| {
        t.game
            .header
            .ratings
            .white
            .zip(t.game.header.ratings.black)
            .is_some_and(|(white, black)| 2 * white - black != 2400)
    }),
    ("year >= 2020", |t, _| t.game.header.date.year() >= Some(2020)),
    ("year_in(-2019)", |t, _| t.game.header.date.year().is_some_and(|year| year <= 2019)),
    ("100 * popcount(occupied) + ply_count > white_elo", |t, k| {
        let sum = 100 * t.positions[k].board().occupied().count() + t.game.words.len();
        t.game.header.ratings.white.is_some_and(|rating| sum > rating as usize)
    }),
    ("max_ply(64)", |t, _| t.game.words.len() <= 64),
];

/// Returns calls of the predicates, each with its reference implementation.
pub fn atoms() -> Vec<(String, Naive)> {
    let mut atoms: Vec<(String, Naive)> = Vec::new();
    for &(text, holds) in OF_BOARDS {
        for color in Color::ALL.into_iter().filter(|color| color.is_white() || text.contains('$')) {
            atoms.push((
                text.replace('$', color.name()),
                Rc::new(move |t| t.positions.iter().map(|p| holds(p, color)).collect()),
            ));
        }
    }
    for &(text, holds) in OF_MOVES {
        let at_plies = move |t: &NaiveGame| {
            t.moves.iter().zip(&t.positions).map(|(m, p)| m.is_some_and(|m| holds(m, !p.turn(), p))).collect()
        };
        atoms.push((text.to_owned(), Rc::new(at_plies)));
    }
    for &(text, holds) in OF_PLIES {
        atoms
            .push((text.to_owned(), Rc::new(move |t| (0..t.positions.len()).map(|k| holds(t, k)).collect())));
    }
    atoms
}
