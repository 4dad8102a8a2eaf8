//! This module defines the constants of Power of Position, a score for how much of the board a side controls.
//!
//! A user can override any of them in a TOML file. [`Weights::read`] rejects unknown keys, and numbers so large that a
//! score could overflow.

#![warn(missing_docs)]

use serde::{Deserialize, Serialize};
use shakmaty::Role;

/// The constants of Power of Position. `docs/power.md` says what each one does.
///
/// ```
/// # use plyscan_engine as plyscan;
/// # let path = std::env::temp_dir().join(format!("plyscan-weights-{}.toml", std::process::id()));
/// std::fs::write(&path, "knight = 3.25")?;
/// assert_ne!(plyscan::Weights::read(&path)?, plyscan::Weights::default());
/// # std::fs::remove_file(&path)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Weights {
    pub(crate) pawn: f64,
    pub(crate) knight: f64,
    pub(crate) bishop: f64,
    pub(crate) rook: f64,
    pub(crate) queen: f64,
    pub(crate) king: f64,
    pub(crate) attack: f64,
    pub(crate) defence: f64,
    pub(crate) xray: f64,
    pub(crate) xray_pieces: u8,
    pub(crate) center: f64,
    pub(crate) wide_center: f64,
    pub(crate) battery: f64,
    pub(crate) pawn_tension: f64,
    pub(crate) contested: f64,
    pub(crate) king_zone: f64,
    pub(crate) unshielded_file: f64,
    pub(crate) outpost: f64,
    pub(crate) open_file: f64,
    pub(crate) half_open_file: f64,
    pub(crate) blocked: f64,
    pub(crate) blocked_mobility: u8,
    pub(crate) overburdened: f64,
    pub(crate) exposed: f64,
    pub(crate) tempo: f64,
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

/// The greatest magnitude that a weight may have. Products of a dozen such weights stay finite.
const LARGEST: f64 = 1e9;

impl Weights {
    /// Reads a TOML file that sets any of the weights.
    pub fn read(path: impl AsRef<std::path::Path>) -> crate::Result<Weights> {
        let path = path.as_ref();
        let text = crate::encoding::read_text_file(path)?;
        Weights::parse(&text).map_err(|reason| crate::Error::input(path.display(), reason))
    }

    /// Reads TOML that sets any of the weights. The others keep their defaults.
    pub(super) fn parse(text: &str) -> Result<Weights, String> {
        let message = |error: toml::de::Error| error.to_string().trim_end().to_owned();
        let table: toml::Table = text.parse().map_err(message)?;
        for (key, value) in table {
            let number = value.as_float().or(value.as_integer().map(|integer| integer as f64));
            if number.is_some_and(|number| number.is_nan() || number.abs() > LARGEST) {
                return Err(format!("{key} = {value} is not a finite number of at most {LARGEST:e}"));
            }
        }
        toml::from_str(text).map_err(message)
    }

    /// Returns the weight W of a role.
    #[doc(hidden)]
    pub fn piece_weight(&self, role: Role) -> f64 {
        [self.pawn, self.knight, self.bishop, self.rook, self.queen, self.king][role as usize - 1]
    }
}
