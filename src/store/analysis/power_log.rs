//! This module builds the Power of Position log, which has one JSON record for each ply of a game.
//!
//! Power of Position measures how strongly each side controls the board. A record breaks that total down by square and
//! by piece, and lists the control that the last move gained and lost. A piece keeps one name throughout the game.
//! `docs/power-log.schema.json` describes the records.

use plyscan_engine::chess::{GameId, GameMoves, Keyword, MoveWord, PieceId, PieceIds, role_name};
use plyscan_engine::measures::power::{ControlField, Friction, Influence, Weights};
use serde_json::{Value, json};
use shakmaty::{Bitboard, CastlingMode, Color, File, Role, Square};

/// One position, with the influence and the identity of each of its pieces.
struct PositionAnalysis<'a> {
    field: ControlField<'a>,
    piece_ids: PieceIds,
    pieces: Vec<Influence>,
}

/// Returns a record for each ply of a game, starting with the position before the first move.
pub fn records(id: GameId, game_moves: GameMoves<'_>, weights: &Weights) -> impl Iterator<Item = Value> {
    let (mut piece_ids, mut before) = (PieceIds::new(&game_moves.start.planes), None);
    game_moves.plies().enumerate().map(move |(ply, position)| {
        piece_ids.play(position.last_move);
        let field = ControlField::new(&position.state, weights);
        let analysis = PositionAnalysis { pieces: field.all_pieces().collect(), field, piece_ids };
        let record = analysis.record(id, ply, position.last_move, game_moves.castling_mode, before.as_ref());
        before = Some(analysis);
        record
    })
}

/// Returns `part / (part + other)`, or 0.5 if that is undefined.
fn share(part: f64, other: f64) -> f64 {
    Some(part / (part + other)).filter(|share| share.is_finite()).unwrap_or(0.5)
}

impl PositionAnalysis<'_> {
    fn record(
        &self,
        id: GameId,
        ply: usize,
        last_move: MoveWord,
        castling_mode: CastlingMode,
        before: Option<&PositionAnalysis<'_>>,
    ) -> Value {
        let field = &self.field;
        let [white, black] = Color::ALL.map(|color| field.expanded(color));
        let share_of = |color: Color, zone| share(self.weight_on(color, zone), self.weight_on(!color, zone));
        let played = before.zip(last_move.parts());
        json!({
            "game_id": id.0,
            "ply": ply,
            "turn": played.map(|(_, parts)| parts.color.name()),
            "move": {
                "san": played.map(|(before, _)| before.field.state.san(last_move)),
                "uci": played.map(|(_, parts)| parts.uci(castling_mode)),
                "fen_after": field.state.fen(),
            },
            "position_metrics": {
                "white_total_pop": white,
                "black_total_pop": black,
                "pop_differential": white - black,
            },
            "vector_deltas": {
                "gained_control": before.map_or_else(Vec::new, |before| self.control_beyond(before)),
                "lost_control": before.map_or_else(Vec::new, |before| before.control_beyond(self)),
            },
            "critical_zones": {
                "center_control_ratio": share_of(Color::White, Bitboard::CENTER),
                "king_safety_index_white": share_of(Color::White, field.king_zone(Color::White)),
                "king_safety_index_black": share_of(Color::Black, field.king_zone(Color::Black)),
            },
            "spatial_field_tensors": self.spatial(),
            "network_coordination": self.coordination(),
        })
    }

    fn pieces_of(&self, color: Color) -> impl Iterator<Item = &Influence> {
        self.pieces.iter().filter(move |piece| piece.color == color)
    }

    fn name(&self, piece: &Influence) -> String {
        self.piece_ids.name_at(piece.square)
    }

    fn names(&self, squares: Bitboard) -> Vec<String> {
        squares.into_iter().map(|square| self.piece_ids.name_at(square)).collect()
    }

    /// Sums the weighted control (W x C) of one side's pieces over the squares of a zone.
    fn weight_on(&self, color: Color, zone: Bitboard) -> f64 {
        let of_piece = |piece| {
            (Influence::controlled(piece) & zone)
                .into_iter()
                .map(move |square| self.field.weighted_control(piece, square))
        };
        self.pieces_of(color).flat_map(of_piece).sum()
    }

    /// Returns the potential (A x Phi) of one side on a square.
    fn potential(&self, color: Color, square: Square) -> f64 {
        self.field.potential_of(self.pieces_of(color).copied(), color, square)
    }

    fn controlled_by(&self, id: Option<PieceId>) -> Bitboard {
        self.pieces
            .iter()
            .find(|piece| self.piece_ids.at(piece.square) == id)
            .map_or(Bitboard::EMPTY, Influence::controlled)
    }

    /// Returns an entry for each square that a piece controls here but not in `other`.
    fn control_beyond(&self, other: &PositionAnalysis<'_>) -> Vec<Value> {
        let (field, planes) = (&self.field, &self.field.state.planes);
        let mut entries = Vec::new();
        for piece in &self.pieces {
            let forked = piece.attacks & planes.side(!piece.color) & !planes.role(Role::Pawn);
            let zones = [
                ("contested", field.attacked_by(Color::White) & field.attacked_by(Color::Black)),
                ("king_zone", field.king_zone(!piece.color)),
                ("fork", if forked.more_than_one() { forked } else { Bitboard::EMPTY }),
            ];
            for square in piece.controlled() & !other.controlled_by(self.piece_ids.at(piece.square)) {
                let tags: Vec<_> =
                    zones.iter().filter(|(_, zone)| zone.contains(square)).map(|&(tag, _)| tag).collect();
                let weight = field.weighted_control(piece, square) * field.centrality(square);
                let (square, by) = (square.to_string(), self.name(piece));
                entries.push(json!({ "square": square, "weight": weight, "by": by, "tags": tags }));
            }
        }
        entries
    }

    /// Returns the pieces that pass a test, each with its square.
    fn listed(&self, test: impl Fn(&Influence) -> bool) -> Vec<Value> {
        self.pieces
            .iter()
            .filter(|piece| test(piece))
            .map(|piece| json!({ "piece": self.name(piece), "square": piece.square.to_string() }))
            .collect()
    }

    fn spatial(&self) -> Value {
        let (field, planes) = (&self.field, &self.field.state.planes);
        let squares = Square::ALL.map(|square| {
            let [white, black] = Color::ALL.map(|color| planes.attackers(square, color).count() as i32);
            json!({
                "square": square.to_string(),
                "white": self.potential(Color::White, square),
                "black": self.potential(Color::Black, square),
                "net_attackers": white - black,
            })
        });
        let king_zones = Color::ALL.map(|color| {
            let zone = field.king_zone(color);
            let contribution: f64 = zone.into_iter().map(|square| self.potential(!color, square)).sum();
            let squares: Vec<_> = zone.into_iter().map(|square| square.to_string()).collect();
            json!({ "king": color.name(), "squares": squares, "contribution": contribution })
        });
        let open_line = |file: File| {
            let open_for: Vec<_> = Color::ALL
                .into_iter()
                .filter(|color| (planes.pieces(color.pawn()) & file).is_empty())
                .map(Color::name)
                .collect();
            let pieces = self.names(planes.sliders(0, Bitboard::from(file).0));
            (!open_for.is_empty())
                .then(|| json!({ "file": file.to_string(), "open_for": open_for, "pieces": pieces }))
        };
        let levers = self.pieces_of(Color::White).filter(|piece| piece.role == Role::Pawn).flat_map(|pawn| {
            let targets = (pawn.attacks & planes.pieces(Color::Black.pawn())).into_iter();
            targets.map(|target| json!({ "white": pawn.square.to_string(), "black": target.to_string() }))
        });
        json!({
            "squares": squares[..],
            "king_zones": king_zones,
            "outposts": self.listed(|piece| field.friction(piece) == Some(Friction::Outpost)),
            "open_lines": File::ALL.into_iter().filter_map(open_line).collect::<Vec<_>>(),
            "blocked_pieces": self.listed(|piece| field.friction(piece) == Some(Friction::Blocked)),
            "pawn_levers": levers.collect::<Vec<_>>(),
        })
    }

    fn coordination(&self) -> Value {
        let field = &self.field;
        let pieces = self.pieces.iter().map(|piece| {
            json!({
                "piece": self.name(piece),
                "color": piece.color.name(),
                "type": role_name(piece.role),
                "square": piece.square.to_string(),
                "mobility": piece.mobility,
                "friction": field.friction_factor(piece),
                "brittleness": field.brittleness(piece),
                "tempo": field.tempo(piece),
                "value": field.activity(piece),
            })
        });
        let batteries = self.pieces.iter().flat_map(|piece| {
            piece
                .partners
                .into_iter()
                .filter(|&partner| partner > piece.square)
                .map(|partner| self.names(Bitboard::from(piece.square).with(partner)))
        });
        let with_tasks =
            |piece| json!({ "piece": self.name(piece), "tasks": self.names(field.tasks(piece)) });
        let overburdened = self.pieces.iter().filter(|piece| field.tasks(piece).more_than_one());
        json!({
            "pieces": pieces.collect::<Vec<_>>(),
            "batteries": batteries.collect::<Vec<_>>(),
            "overburdened": overburdened.map(with_tasks).collect::<Vec<_>>(),
            "exposed_to_tempo": self.listed(|piece| field.loses_tempo(piece)),
        })
    }
}

#[cfg(test)]
mod tests {
    use plyscan_engine::testing::{random_game, read_games, rng};

    use super::*;

    #[test]
    fn the_parts_of_a_record_add_up_to_its_totals() {
        let mut rng = rng(1);
        for game in (0..4).map(|_| random_game(&mut rng, 60)) {
            for (record, side) in
                records(GameId(0), game.moves(), &Weights::default()).zip(["white", "black"].iter().cycle())
            {
                let list = |path| record.pointer(path).unwrap().as_array().unwrap().iter();
                let squares = list("/spatial_field_tensors/squares").map(|square| &square[side]);
                let pieces = list("/network_coordination/pieces")
                    .filter(|piece| piece["color"] == *side)
                    .map(|piece| &piece["value"]);
                let sum: f64 = squares.chain(pieces).map(|part| part.as_f64().unwrap()).sum();
                assert!(
                    (sum - record["position_metrics"][format!("{side}_total_pop")].as_f64().unwrap()).abs()
                        < 1e-9
                );
            }
        }
    }

    #[test]
    fn a_piece_keeps_its_name_through_castling_and_promotion() {
        let game = &read_games("[FEN \"8/3P1k1q/8/8/8/8/8/R3K3 w Q - 0 1\"] 1. O-O-O Qh8 2. d8=N+")[0];
        let last = records(GameId(0), game.moves(), &Weights::default()).last().unwrap();
        let pieces = last["network_coordination"]["pieces"].as_array().unwrap();
        let on = |square: &str| &pieces.iter().find(|piece| piece["square"] == square).unwrap()["piece"];
        assert_eq!([on("c1"), on("d1"), on("d8")], ["wK_e1", "wR_a1", "wP_d7"]);
        let gained = last["vector_deltas"]["gained_control"].as_array().unwrap();
        assert!(
            gained.contains(&json!({ "square": "f7", "weight": 3.0, "by": "wP_d7", "tags": ["king_zone"] }))
        );
    }
}
