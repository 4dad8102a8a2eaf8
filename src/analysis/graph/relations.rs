//! The four layers: metadata, plies, board and pieces.

use shakmaty::{Bitboard, Color, Role, Square, attacks};

use super::rows::Cell::{self, Flag, Integer, Null, Number, Text};
use super::rows::{Column as C, Moment, Rows};
use super::{Relation, Source};
use crate::chess::{Game, GameId, Keyword, Roster, role_name, role_value};
use crate::language::Direction;
use crate::measures::power::Weights;

type Properties = &'static [(&'static str, C)];

const GAME_ID: (&str, C) = ("game_id", C::Integer);
const AT_PLY: (&str, C) = ("at_ply", C::Integer);
const TYPE: (&str, C) = ("type", C::Text);

const fn nodes(name: &'static str, properties: Properties, source: Source) -> Relation {
    Relation { name, ends: None, properties, source }
}

const fn edges(
    from: &'static str,
    name: &'static str,
    to: &'static str,
    properties: Properties,
    source: Source,
) -> Relation {
    Relation { name, ends: Some([from, to]), properties, source }
}

pub static RELATIONS: [Relation; 22] = [
    nodes(
        "Game",
        &[GAME_ID, ("result", C::Text), ("date", C::Text), ("ply_count", C::Integer)],
        Source::Game(game),
    ),
    nodes(
        "Player",
        &[("name", C::Text)],
        Source::Shared(|game, rows| {
            named(Color::ALL.into_iter().filter_map(|color| game.player(color)), rows)
        }),
    ),
    nodes(
        "Tournament",
        &[("name", C::Text)],
        Source::Shared(|game, rows| named(game.tags.known("Event"), rows)),
    ),
    nodes("Opening", &[("eco", C::Text), ("name", C::Text)], Source::Shared(opening)),
    nodes(
        "PlyState",
        &[
            GAME_ID,
            ("ply_number", C::Integer),
            ("fen", C::Text),
            ("pop_differential", C::Number),
            ("material_balance", C::Integer),
        ],
        Source::Ply(ply_state),
    ),
    nodes(
        "Square",
        &[("id", C::Text), ("color", C::Text), ("file", C::Text), ("rank", C::Integer)],
        Source::Board(squares),
    ),
    nodes(
        "Piece",
        &[GAME_ID, ("id", C::Text), TYPE, ("color", C::Text), ("weight", C::Number)],
        Source::Game(pieces),
    ),
    edges(
        "Player",
        "PLAYED_WHITE",
        "Game",
        &[GAME_ID, ("elo", C::Integer)],
        Source::Game(|id, game, _, rows| played(Color::White, id, game, rows)),
    ),
    edges(
        "Player",
        "PLAYED_BLACK",
        "Game",
        &[GAME_ID, ("elo", C::Integer)],
        Source::Game(|id, game, _, rows| played(Color::Black, id, game, rows)),
    ),
    edges(
        "Game",
        "PLAYED_IN",
        "Tournament",
        &[GAME_ID],
        Source::Game(|id, game, _, rows| from_game(id, game.tags.known("Event"), rows)),
    ),
    edges(
        "Game",
        "CLASSIFIED_AS",
        "Opening",
        &[GAME_ID],
        Source::Game(|id, game, _, rows| from_game(id, opening_key(game).as_deref(), rows)),
    ),
    edges(
        "Game",
        "HAS_PLY",
        "PlyState",
        &[GAME_ID],
        Source::Ply(|at, rows| from_game(at.game, Some(&at.key()), rows)),
    ),
    edges("PlyState", "NEXT_PLY", "PlyState", &[GAME_ID], Source::Ply(next_ply)),
    edges(
        "PlyState",
        "EXECUTED_MOVE",
        "Piece",
        &[GAME_ID, AT_PLY, ("san", C::Text), ("uci", C::Text)],
        Source::Ply(executed_move),
    ),
    edges(
        "Square",
        "ADJACENT_TO",
        "Square",
        &[("direction", C::Text)],
        Source::Board(|rows| neighbours(&Direction::ALL[..4], rows)),
    ),
    edges(
        "Square",
        "DIAGONAL_TO",
        "Square",
        &[("direction", C::Text)],
        Source::Board(|rows| neighbours(&Direction::ALL[4..], rows)),
    ),
    edges("Square", "KNIGHT_HOP", "Square", &[], Source::Board(knight_hops)),
    edges("Piece", "OCCUPIES", "Square", &[GAME_ID, AT_PLY, TYPE], Source::Ply(occupies)),
    edges(
        "Piece",
        "CONTROLS",
        "Square",
        &[GAME_ID, AT_PLY, TYPE, ("weight", C::Number), ("direct", C::Flag), ("synergy_bonus", C::Number)],
        Source::Ply(controls),
    ),
    edges("Piece", "DEFENDS", "Piece", &[GAME_ID, AT_PLY], Source::Ply(defends)),
    edges("Piece", "PINNING", "Piece", &[GAME_ID, AT_PLY, TYPE], Source::Ply(pinning)),
    edges("Square", "KING_ZONE_OF", "Piece", &[GAME_ID, AT_PLY], Source::Ply(king_zones)),
];

fn id_cell(id: GameId) -> Cell<'static> {
    Integer(id.0 as i64)
}

fn optional<T: std::fmt::Display>(text: &Option<T>) -> Cell<'_> {
    text.as_ref().map_or(Null, |text| Text(text))
}

fn game(id: GameId, game: &Game, _: &Weights, rows: &mut Rows) {
    let date = game.header.date.year().map(|_| game.header.date);
    rows.push([
        Text(&id),
        id_cell(id),
        Text(&game.header.outcome.name()),
        optional(&date),
        Integer(game.words.len() as i64),
    ]);
}

fn named<'a>(names: impl IntoIterator<Item = &'a str>, rows: &mut Rows) {
    names.into_iter().for_each(|name| rows.push([Text(&name), Text(&name)]));
}

fn opening_key(game: &Game) -> Option<String> {
    let parts: Vec<_> = game
        .header
        .eco
        .map(|eco| eco.to_string())
        .into_iter()
        .chain(game.tags.known("Opening").map(str::to_owned))
        .collect();
    (!parts.is_empty()).then(|| parts.join(" "))
}

fn opening(game: &Game, rows: &mut Rows) {
    if let Some(key) = opening_key(game) {
        rows.push([Text(&key), optional(&game.header.eco), optional(&game.tags.known("Opening"))]);
    }
}

fn played(color: Color, id: GameId, game: &Game, rows: &mut Rows) {
    if let Some(name) = game.player(color) {
        rows.push([
            Text(&name),
            Text(&id),
            id_cell(id),
            game.header.ratings.get(color).map_or(Null, |elo| Integer(elo.into())),
        ]);
    }
}

fn from_game(id: GameId, target: Option<&str>, rows: &mut Rows) {
    target.into_iter().for_each(|target| rows.push([Text(&id), Text(&target), id_cell(id)]));
}

fn ply_state(at: &Moment<'_>, rows: &mut Rows) {
    let state = &at.field.state;
    let (differential, balance) =
        (Number(at.field.differential()), Integer(state.planes.material_balance().into()));
    rows.push([
        Text(&at.key()),
        id_cell(at.game),
        Integer(at.ply as i64),
        Text(&state.fen()),
        differential,
        balance,
    ]);
}

fn next_ply(at: &Moment<'_>, rows: &mut Rows) {
    if let Some(previous) = at.ply.checked_sub(1) {
        rows.push([Text(&format!("{}:{previous}", at.game)), Text(&at.key()), id_cell(at.game)]);
    }
}

fn executed_move(at: &Moment<'_>, rows: &mut Rows) {
    if let Some((before, parts)) = at.before.zip(at.last_move.parts()) {
        at.relate(
            rows,
            &at.key(),
            &at.piece(parts.target()),
            [Text(&before.san(at.last_move)), Text(&parts.uci())],
        );
    }
}

fn squares(rows: &mut Rows) {
    for square in Square::ALL {
        let color = if square.is_light() { "light" } else { "dark" };
        rows.push([
            Text(&square),
            Text(&square),
            Text(&color),
            Text(&square.file()),
            Integer(square.rank() as i64 + 1),
        ]);
    }
}

fn neighbours(directions: &[(Direction, &str)], rows: &mut Rows) {
    for (from, (direction, name)) in
        Square::ALL.into_iter().flat_map(|from| directions.iter().map(move |direction| (from, direction)))
    {
        if let Some((file, rank)) =
            from.file().offset(direction.files.into()).zip(from.rank().offset(direction.ranks.into()))
        {
            rows.push([Text(&from), Text(&Square::from_coords(file, rank)), Text(name)]);
        }
    }
}

fn knight_hops(rows: &mut Rows) {
    for from in Square::ALL {
        attacks::knight_attacks(from).into_iter().for_each(|to| rows.push([Text(&from), Text(&to)]));
    }
}

fn pieces(id: GameId, game: &Game, weights: &Weights, rows: &mut Rows) {
    let roster = Roster::new(&game.score().start.planes);
    for name in Square::ALL.into_iter().filter_map(|square| roster.at(square)) {
        let (role, color) = (name.piece.role, name.piece.color);
        rows.push([
            Text(&format!("{id}:{name}")),
            id_cell(id),
            Text(&name),
            Text(&role_name(role)),
            Text(&color.name()),
            Number(weights.of(role)),
        ]);
    }
}

fn occupies(at: &Moment<'_>, rows: &mut Rows) {
    at.field.all_pieces().for_each(|piece| {
        at.relate(rows, &at.piece(piece.square), &piece.square, [Text(&role_name(piece.role))])
    });
}

fn controls(at: &Moment<'_>, rows: &mut Rows) {
    for piece in at.field.all_pieces() {
        let (key, role, weight) =
            (at.piece(piece.square), role_name(piece.role), at.field.weights.of(piece.role));
        for square in piece.controlled() {
            at.relate(
                rows,
                &key,
                &square,
                [
                    Text(&role),
                    Number(weight),
                    Flag(piece.attacks.contains(square)),
                    Number(at.field.synergy(&piece, square)),
                ],
            );
        }
    }
}

fn defends(at: &Moment<'_>, rows: &mut Rows) {
    for piece in at.field.all_pieces() {
        let defended = piece.attacks & at.field.state.planes.side(piece.color);
        defended
            .into_iter()
            .for_each(|square| at.relate(rows, &at.piece(piece.square), &at.piece(square), []));
    }
}

/// A pin is absolute before the king, and relative before a dearer piece.
fn pinning(at: &Moment<'_>, rows: &mut Rows) {
    let planes = &at.field.state.planes;
    for piece in at.field.all_pieces() {
        let enemies = planes.side(!piece.color);
        for front in piece.attacks & enemies & !planes.role(Role::King) {
            let through =
                attacks::attacks(piece.square, piece.role.of(piece.color), planes.occupied().without(front));
            let role_on = |squares: Bitboard| planes.role_at(squares.first()?);
            let kind = match role_on(through & !piece.attacks & enemies).zip(planes.role_at(front)) {
                Some((Role::King, _)) => "absolute",
                Some((behind, pinned)) if role_value(behind) > role_value(pinned) => "relative",
                _ => continue,
            };
            at.relate(rows, &at.piece(piece.square), &at.piece(front), [Text(&kind)]);
        }
    }
}

fn king_zones(at: &Moment<'_>, rows: &mut Rows) {
    for king in at.field.all_pieces().filter(|piece| piece.role == Role::King) {
        let key = at.piece(king.square);
        at.field.king_zone(king.color).into_iter().for_each(|square| at.relate(rows, &square, &key, []));
    }
}
