//! Packs the headers, moves and per-game records of a group of games for the segment file.
//!
//! Nothing here depends on earlier groups, so any thread can do it. The segment writer later fills in the player ids
//! and the offsets of the moves.

use plyscan_engine::chess::{Game, MoveWord, TimeOfDay};
use shakmaty::Color;

use super::headers::{FieldLayout, STORED_FIELDS, ScoreHeader};
use super::records::{FideIdRecord, Oversize, Start};

/// The packed form of a group's games. Game indices count from the first game of the group.
#[derive(Default)]
pub struct PackedGames {
    /// Each game's header and its number of half-moves. The header still lacks the player ids and the offset of the
    /// moves.
    pub headers: Vec<(ScoreHeader, usize)>,
    pub words: Vec<MoveWord>,
    pub oversize: Vec<Oversize>,
    pub starts: Vec<Start>,
    pub times: Vec<TimeOfDay>,
    pub fide_ids: Vec<FideIdRecord>,
    /// White's and Black's name for each game, concatenated. `name_ends` has the offset at which each name ends.
    names: String,
    name_ends: Vec<usize>,
}

impl PackedGames {
    pub fn new(games: &[Game]) -> PackedGames {
        let (layouts, mut packed) = (STORED_FIELDS.map(FieldLayout::for_field), PackedGames::default());
        packed.words.reserve(games.iter().map(|game| game.words.len()).sum());
        for (index, game) in (0..).zip(games) {
            let mut header = ScoreHeader::EMPTY;
            for ((number, field), layout) in (0..).zip(STORED_FIELDS).zip(&layouts) {
                let value = field.of(game);
                let code = value.and_then(|value| layout.encode(value));
                header.put(layout.column, code.unwrap_or_else(|| layout.unknown()));
                if let (Some(value), None) = (value, code) {
                    packed.oversize.push(Oversize { game: index, field: number, value });
                }
            }
            packed.headers.push((header, game.words.len()));
            packed.words.extend_from_slice(&game.words);
            if game.start.is_some() || game.castling_mode.is_chess960() {
                packed.starts.push(Start::new(index, game.score().start, game.castling_mode));
            }
            packed.times.push(TimeOfDay::from_tags(&game.tags));
            packed.fide_ids.extend(FideIdRecord::from_tags(index, &game.tags));
            for color in Color::ALL {
                packed.names.push_str(game.player(color).unwrap_or(""));
                packed.name_ends.push(packed.names.len());
            }
        }
        packed
    }

    pub fn player(&self, game: usize, color: Color) -> Option<&str> {
        let name_index = 2 * game + color.fold_wb(0, 1);
        let start = name_index.checked_sub(1).map_or(0, |before| self.name_ends[before]);
        Some(&self.names[start..self.name_ends[name_index]]).filter(|name| !name.is_empty())
    }
}
