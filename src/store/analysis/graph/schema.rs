//! This module lists the tables of the knowledge graph, each with the function that makes its rows.
//!
//! The graph has four layers: the metadata of the games, their plies, the board and the pieces. A function must push
//! its cells in the order and with the types that its table declares, starting with the key of a node or with the
//! source and target of a relationship.

use plyscan_engine::chess::{Game, GameId, Keyword, PieceIds, role_name, role_value};
use plyscan_engine::language::Direction;
use plyscan_engine::measures::power::Weights;
use shakmaty::{Bitboard, Color, Role, Square, attacks};

use super::rows::Cell::{self, Flag, Integer, Null, Number, Text};
use super::rows::{CellType, PlyContext, RowBuilder};
use super::table::{GraphTable, RowSource};

type Properties = &'static [(&'static str, CellType)];

const GAME_ID: (&str, CellType) = ("game_id", CellType::Integer);
const AT_PLY: (&str, CellType) = ("at_ply", CellType::Integer);
const TYPE: (&str, CellType) = ("type", CellType::Text);
const ID: (&str, CellType) = ("id", CellType::Text);
const NAME: (&str, CellType) = ("name", CellType::Text);
const COLOR: (&str, CellType) = ("color", CellType::Text);
const DIRECTION: (&str, CellType) = ("direction", CellType::Text);
const ELO: (&str, CellType) = ("elo", CellType::Integer);
const WEIGHT: (&str, CellType) = ("weight", CellType::Number);

const fn nodes(name: &'static str, properties: Properties, source: RowSource) -> GraphTable {
    GraphTable { name, ends: None, properties, source }
}

const fn edges(
    name: &'static str,
    ends: [&'static str; 2],
    properties: Properties,
    source: RowSource,
) -> GraphTable {
    GraphTable { name, ends: Some(ends), properties, source }
}

/// All tables of the graph: first the nodes, and then the relationships.
pub static GRAPH_TABLES: [GraphTable; 22] = [
    nodes(
        "Game",
        &[GAME_ID, ("result", CellType::Text), ("date", CellType::Text), ("ply_count", CellType::Integer)],
        RowSource::Game(game),
    ),
    nodes(
        "Player",
        &[NAME],
        RowSource::SharedNodes(|_, game, _, rows| {
            named(Color::ALL.into_iter().filter_map(|color| game.player(color)), rows)
        }),
    ),
    nodes(
        "Tournament",
        &[NAME],
        RowSource::SharedNodes(|_, game, _, rows| named(game.tags.known("Event"), rows)),
    ),
    nodes("Opening", &[("eco", CellType::Text), NAME], RowSource::SharedNodes(opening)),
    nodes(
        "PlyState",
        &[
            GAME_ID,
            ("ply_number", CellType::Integer),
            ("fen", CellType::Text),
            ("pop_differential", CellType::Number),
            ("material_balance", CellType::Integer),
        ],
        RowSource::Ply(ply_state),
    ),
    nodes(
        "Square",
        &[ID, COLOR, ("file", CellType::Text), ("rank", CellType::Integer)],
        RowSource::Board(squares),
    ),
    nodes("Piece", &[GAME_ID, ID, TYPE, COLOR, WEIGHT], RowSource::Game(pieces)),
    edges(
        "PLAYED_WHITE",
        ["Player", "Game"],
        &[GAME_ID, ELO],
        RowSource::Game(|id, game, _, rows| played(Color::White, id, game, rows)),
    ),
    edges(
        "PLAYED_BLACK",
        ["Player", "Game"],
        &[GAME_ID, ELO],
        RowSource::Game(|id, game, _, rows| played(Color::Black, id, game, rows)),
    ),
    edges(
        "PLAYED_IN",
        ["Game", "Tournament"],
        &[GAME_ID],
        RowSource::Game(|id, game, _, rows| from_game(id, game.tags.known("Event"), rows)),
    ),
    edges(
        "CLASSIFIED_AS",
        ["Game", "Opening"],
        &[GAME_ID],
        RowSource::Game(|id, game, _, rows| from_game(id, opening_key(game).as_deref(), rows)),
    ),
    edges(
        "HAS_PLY",
        ["Game", "PlyState"],
        &[GAME_ID],
        RowSource::Ply(|at, rows| from_game(at.game, Some(&at.key()), rows)),
    ),
    edges("NEXT_PLY", ["PlyState", "PlyState"], &[GAME_ID], RowSource::Ply(next_ply)),
    edges(
        "EXECUTED_MOVE",
        ["PlyState", "Piece"],
        &[GAME_ID, AT_PLY, ("san", CellType::Text), ("uci", CellType::Text)],
        RowSource::Ply(executed_move),
    ),
    edges(
        "ADJACENT_TO",
        ["Square", "Square"],
        &[DIRECTION],
        RowSource::Board(|rows| neighbours(&Direction::ALL[..4], rows)),
    ),
    edges(
        "DIAGONAL_TO",
        ["Square", "Square"],
        &[DIRECTION],
        RowSource::Board(|rows| neighbours(&Direction::ALL[4..], rows)),
    ),
    edges("KNIGHT_HOP", ["Square", "Square"], &[], RowSource::Board(knight_hops)),
    edges("OCCUPIES", ["Piece", "Square"], &[GAME_ID, AT_PLY, TYPE], RowSource::Ply(occupies)),
    edges(
        "CONTROLS",
        ["Piece", "Square"],
        &[GAME_ID, AT_PLY, TYPE, WEIGHT, ("direct", CellType::Flag), ("synergy_bonus", CellType::Number)],
        RowSource::Ply(controls),
    ),
    edges("DEFENDS", ["Piece", "Piece"], &[GAME_ID, AT_PLY], RowSource::Ply(defends)),
    edges("PINNING", ["Piece", "Piece"], &[GAME_ID, AT_PLY, TYPE], RowSource::Ply(pinning)),
    edges("KING_ZONE_OF", ["Square", "Piece"], &[GAME_ID, AT_PLY], RowSource::Ply(king_zones)),
];

fn id_cell(id: GameId) -> Cell<'static> {
    Integer(id.0 as i64)
}

fn optional<T: std::fmt::Display>(text: &Option<T>) -> Cell<'_> {
    text.as_ref().map_or(Null, |text| Text(text))
}

fn game(id: GameId, game: &Game, _: &Weights, rows: &mut RowBuilder) {
    let date = game.header.date.year().map(|_| game.header.date);
    let (result, plies) = (game.header.outcome.name(), game.words.len() as i64);
    rows.push([Text(&id), id_cell(id), Text(&result), optional(&date), Integer(plies)]);
}

/// Adds a node for each name, with the name as its key.
fn named<'a>(names: impl IntoIterator<Item = &'a str>, rows: &mut RowBuilder) {
    for name in names {
        rows.push([Text(&name), Text(&name)]);
    }
}

fn opening_key(game: &Game) -> Option<String> {
    let (eco, name) = (game.header.eco.map(|eco| eco.to_string()), game.tags.known("Opening"));
    let parts: Vec<&str> = eco.as_deref().into_iter().chain(name).collect();
    (!parts.is_empty()).then(|| parts.join(" "))
}

fn opening(_: GameId, game: &Game, _: &Weights, rows: &mut RowBuilder) {
    if let Some(key) = opening_key(game) {
        rows.push([Text(&key), optional(&game.header.eco), optional(&game.tags.known("Opening"))]);
    }
}

fn played(color: Color, id: GameId, game: &Game, rows: &mut RowBuilder) {
    if let Some(name) = game.player(color) {
        let elo = game.header.ratings.get(color).map_or(Null, |elo| Integer(elo.into()));
        rows.push([Text(&name), Text(&id), id_cell(id), elo]);
    }
}

/// Adds a relationship from a game to `target`, if there is a target.
fn from_game(id: GameId, target: Option<&str>, rows: &mut RowBuilder) {
    if let Some(target) = target {
        rows.push([Text(&id), Text(&target), id_cell(id)]);
    }
}

fn ply_state(at: &PlyContext<'_>, rows: &mut RowBuilder) {
    let (state, ply) = (&at.field.state, Integer(at.transition.number as i64));
    let differential = Number(at.field.differential());
    let balance = Integer(state.planes.material_balance().into());
    rows.push([Text(&at.key()), id_cell(at.game), ply, Text(&state.fen()), differential, balance]);
}

fn next_ply(at: &PlyContext<'_>, rows: &mut RowBuilder) {
    if let Some(previous) = at.transition.number.checked_sub(1) {
        rows.push([Text(&format!("{}:{previous}", at.game)), Text(&at.key()), id_cell(at.game)]);
    }
}

fn executed_move(at: &PlyContext<'_>, rows: &mut RowBuilder) {
    if let Some((san, parts)) = at.transition.san().zip(at.transition.ply.last_move.parts()) {
        let uci = parts.uci(at.castling_mode);
        at.relate(rows, &at.key(), &at.piece(parts.target()), [Text(&san), Text(&uci)]);
    }
}

fn squares(rows: &mut RowBuilder) {
    for square in Square::ALL {
        let color = if square.is_light() { "light" } else { "dark" };
        let (file, rank) = (square.file(), square.rank() as i64 + 1);
        rows.push([Text(&square), Text(&square), Text(&color), Text(&file), Integer(rank)]);
    }
}

fn neighbours(directions: &[(Direction, &str)], rows: &mut RowBuilder) {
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

fn knight_hops(rows: &mut RowBuilder) {
    for from in Square::ALL {
        for to in attacks::knight_attacks(from) {
            rows.push([Text(&from), Text(&to)]);
        }
    }
}

fn pieces(id: GameId, game: &Game, weights: &Weights, rows: &mut RowBuilder) {
    let piece_ids = PieceIds::new(&game.moves().start.planes);
    for name in Square::ALL.into_iter().filter_map(|square| piece_ids.at(square)) {
        let (role, color) = (role_name(name.piece.role), name.piece.color.name());
        let (key, weight) = (format!("{id}:{name}"), weights.piece_weight(name.piece.role));
        rows.push([Text(&key), id_cell(id), Text(&name), Text(&role), Text(&color), Number(weight)]);
    }
}

fn occupies(at: &PlyContext<'_>, rows: &mut RowBuilder) {
    for piece in at.field.all_pieces() {
        at.relate(rows, &at.piece(piece.square), &piece.square, [Text(&role_name(piece.role))]);
    }
}

fn controls(at: &PlyContext<'_>, rows: &mut RowBuilder) {
    for piece in at.field.all_pieces() {
        let (key, role, weight) =
            (at.piece(piece.square), role_name(piece.role), at.field.weights.piece_weight(piece.role));
        for square in piece.controlled() {
            let (is_direct, synergy) = (piece.attacks.contains(square), at.field.synergy(&piece, square));
            at.relate(rows, &key, &square, [Text(&role), Number(weight), Flag(is_direct), Number(synergy)]);
        }
    }
}

fn defends(at: &PlyContext<'_>, rows: &mut RowBuilder) {
    for piece in at.field.all_pieces() {
        let defended = piece.attacks & at.field.state.planes.side(piece.color);
        for square in defended {
            at.relate(rows, &at.piece(piece.square), &at.piece(square), []);
        }
    }
}

/// Adds the pins. A pin is absolute if the king is behind the pinned piece, and relative if a more valuable piece is.
fn pinning(at: &PlyContext<'_>, rows: &mut RowBuilder) {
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

fn king_zones(at: &PlyContext<'_>, rows: &mut RowBuilder) {
    for king in at.field.all_pieces().filter(|piece| piece.role == Role::King) {
        let key = at.piece(king.square);
        for square in at.field.king_zone(king.color) {
            at.relate(rows, &square, &key, []);
        }
    }
}
