//! What the segment file stores of a group's games, but for what depends on the games before them.

use shakmaty::Color;

use super::headers::{FieldLayout, STORED_FIELDS, ScoreHeader};
use super::records::{FideIdRecord, Oversize, Start};
use crate::chess::{Game, MoveWord, TimeOfDay};

/// Games count from the group's first.
#[derive(Default)]
pub struct PackedGames {
    /// Without their players and the place of their moves, and with the number of those.
    pub headers: Vec<(ScoreHeader, usize)>,
    pub words: Vec<MoveWord>,
    pub oversize: Vec<Oversize>,
    pub starts: Vec<Start>,
    pub times: Vec<TimeOfDay>,
    pub fide_ids: Vec<FideIdRecord>,
    /// White's and Black's of each game, one after the other, and where each ends.
    names: String,
    name_ends: Vec<usize>,
}

impl PackedGames {
    pub fn new(games: &[Game]) -> PackedGames {
        let (layouts, mut packed) = (STORED_FIELDS.map(FieldLayout::of), PackedGames::default());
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
        let place = 2 * game + color.fold_wb(0, 1);
        let start = place.checked_sub(1).map_or(0, |before| self.name_ends[before]);
        Some(&self.names[start..self.name_ends[place]]).filter(|name| !name.is_empty())
    }
}
