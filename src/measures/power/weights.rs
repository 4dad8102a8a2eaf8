//! The constants of Power of Position.

use std::path::Path;

use serde::{Deserialize, Serialize};
use shakmaty::Role;

use crate::{Error, Result, pgn};

/// `docs/power.md` says what each one does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Weights {
    pub pawn: f64,
    pub knight: f64,
    pub bishop: f64,
    pub rook: f64,
    pub queen: f64,
    pub king: f64,
    pub attack: f64,
    pub defence: f64,
    pub xray: f64,
    pub xray_pieces: u8,
    pub center: f64,
    pub wide_center: f64,
    pub battery: f64,
    pub pawn_tension: f64,
    pub contested: f64,
    pub king_zone: f64,
    pub unshielded_file: f64,
    pub outpost: f64,
    pub open_file: f64,
    pub half_open_file: f64,
    pub blocked: f64,
    pub blocked_mobility: u8,
    pub overburdened: f64,
    pub exposed: f64,
    pub tempo: f64,
}

impl Default for Weights {
    fn default() -> Weights {
        Weights {
            pawn: 1.0,
            knight: 3.0,
            bishop: 3.0,
            rook: 5.0,
            queen: 9.0,
            king: 1.0,
            attack: 1.0,
            defence: 0.5,
            xray: 0.5,
            xray_pieces: 1,
            center: 1.5,
            wide_center: 1.25,
            battery: 1.25,
            pawn_tension: 1.5,
            contested: 1.25,
            king_zone: 1.5,
            unshielded_file: 1.1,
            outpost: 1.75,
            open_file: 1.3,
            half_open_file: 1.15,
            blocked: 0.25,
            blocked_mobility: 2,
            overburdened: 0.7,
            exposed: 0.8,
            tempo: 0.9,
        }
    }
}

/// Products of a dozen weights then stay finite.
const LARGEST: f64 = 1e9;

impl Weights {
    /// Reads a TOML file that sets any of them.
    pub fn read(path: &Path) -> Result<Weights> {
        let text = pgn::read_text_file(path)?;
        Weights::parse(&text).map_err(|why| Error::Input { input: path.display().to_string(), reason: why })
    }

    pub(super) fn parse(text: &str) -> Result<Weights, String> {
        let table: toml::Table =
            text.parse().map_err(|error: toml::de::Error| error.to_string().trim_end().to_owned())?;
        for (key, value) in &table {
            if value
                .as_float()
                .or(value.as_integer().map(|value| value as f64))
                .is_some_and(|value| value.is_nan() || value.abs() > LARGEST)
            {
                return Err(format!("{key} = {value} is not a finite number of at most {LARGEST:e}"));
            }
        }
        toml::from_str(text).map_err(|error| error.to_string().trim_end().to_owned())
    }

    pub fn of(&self, role: Role) -> f64 {
        [self.pawn, self.knight, self.bishop, self.rook, self.queen, self.king][role as usize - 1]
    }
}
