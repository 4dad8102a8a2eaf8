//! This module names openings by their positions.
//!
//! A line has the name of the last of its positions that a table names. So a transposition gets the
//! name of the opening that it reaches, and every corpus has the same names, whatever its tags say.
//! The built-in table is `openings.tsv`, from lichess-org/chess-openings (CC0).

use std::path::Path;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{Eco, Game, HomePawns, MoveWord, Planes, State};
use plyscan_engine::pgn;
use serde::{Serialize, Serializer};

use crate::Result;
use crate::table::{CsvFile, TableLayout};

/// A quick test for the boards of a set, which rules out nearly all other boards of a game. The explorer uses it too.
pub(crate) struct BoardFilter {
    /// A bit is set for the hash of each board.
    hashes: Bits,
    hash_bits: u32,
    /// Pieces and pawns on their home squares never come back, so replay stops once a game has fewer of either than
    /// every board of the set.
    fewest_pieces: usize,
    fewest_home_pawns: usize,
}

impl BoardFilter {
    pub(crate) fn new<'a>(boards: impl ExactSizeIterator<Item = &'a Planes> + Clone) -> BoardFilter {
        let hash_bits = (boards.len().max(1).ilog2() + 7).min(28);
        let hashes = Bits::with_ones(1 << hash_bits, boards.clone().map(|board| board.quick_hash(hash_bits)));
        let fewest_pieces = boards.clone().map(|board| board.occupied().count()).min().unwrap_or(0);
        let fewest_home_pawns =
            boards.map(|board| HomePawns::from_planes(board).0.count()).min().unwrap_or(0);
        BoardFilter { hashes, hash_bits, fewest_pieces, fewest_home_pawns }
    }

    /// Replays the pieces of a line, and calls `visit` with each ply whose board may be in the set. Counting the pieces
    /// costs more than hashing a board, so it is done only once in `PLIES_BETWEEN_COUNTS` plies.
    #[inline]
    pub(crate) fn for_each_candidate<const PLIES_BETWEEN_COUNTS: usize>(
        &self,
        start: &State,
        words: &[MoveWord],
        mut visit: impl FnMut(usize, &Planes),
    ) {
        let mut planes = start.planes;
        for (ply, word) in [MoveWord::NONE].iter().chain(words).enumerate() {
            planes ^= *word.delta();
            if ply % PLIES_BETWEEN_COUNTS == 0
                && (planes.occupied().count() < self.fewest_pieces
                    || HomePawns::from_planes(&planes).0.count() < self.fewest_home_pawns)
            {
                return;
            }
            if self.hashes.get(planes.quick_hash(self.hash_bits)) {
                visit(ply, &planes);
            }
        }
    }
}

/// The ECO code and the name that a table gives to a position. It is serialised as in Lichess's explorer.
#[derive(Clone, Debug, Serialize)]
pub struct NamedOpening {
    #[serde(serialize_with = "eco_text")]
    pub eco: Eco,
    pub name: String,
}

fn eco_text<S: Serializer>(eco: &Eco, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(eco)
}

/// A table of openings.
pub struct Openings {
    /// The named positions, by board. Positions with one board may differ in the side to move, in castling and in en
    /// passant.
    by_board: HashMap<Planes, Vec<(State, NamedOpening)>>,
    filter: BoardFilter,
}

impl Openings {
    pub fn built_in() -> &'static Arc<Openings> {
        static BUILT_IN: LazyLock<Arc<Openings>> = LazyLock::new(|| {
            let rows = include_str!("openings.tsv").lines().skip(1).filter_map(|row| {
                let [eco, name, moves] = row.split('\t').collect::<Vec<_>>()[..] else { return None };
                // A test checks that every row is valid.
                parse_row(eco, name, moves).ok()
            });
            Arc::new(Openings::new(rows))
        });
        &BUILT_IN
    }

    /// Reads the table at `path`, or returns the built-in one if there is no path.
    pub fn read_or_built_in(path: Option<&Path>) -> Result<Arc<Openings>> {
        match path {
            Some(path) => Openings::read(path).map(Arc::new),
            None => Ok(Openings::built_in().clone()),
        }
    }

    /// Reads a table with the columns `eco`, `name` and `pgn`.
    pub fn read(path: &Path) -> Result<Openings> {
        let file = CsvFile::read(path)?;
        let ([eco, name, moves], layout) = TableLayout::with_heading(file.text(), columns)
            .ok_or_else(|| file.error_at(1, "no line names the columns eco, name and pgn"))?;

        let mut rows = Vec::new();
        for row in file.rows_without_comments(&layout) {
            let row = row?;
            let parsed = parse_row(&row.cells.text(eco), &row.cells.text(name), &row.cells.text(moves));
            rows.push(parsed.map_err(|reason| file.error_at(row.line, reason))?);
        }
        Ok(Openings::new(rows))
    }

    /// Builds a table from its rows. A position keeps the first name that it is given.
    fn new(rows: impl IntoIterator<Item = (State, NamedOpening)>) -> Openings {
        let mut by_board: HashMap<Planes, Vec<_>> = HashMap::default();
        for (state, opening) in rows {
            by_board.entry(state.planes).or_default().push((state, opening));
        }
        Openings { filter: BoardFilter::new(by_board.keys()), by_board }
    }

    /// Returns the opening that names exactly this position, or `None` if the table lacks it.
    pub fn name_position(&self, state: &State) -> Option<&NamedOpening> {
        let named = self.by_board.get(&state.planes)?.iter().find(|(named, _)| named.repeats(state));
        named.map(|(_, opening)| opening)
    }

    /// Returns the name of the last named position of a line, which may be its start.
    pub fn name_line(&self, start: &State, words: &[MoveWord]) -> Option<&NamedOpening> {
        let words = &words[..self.last_named_board(start, words)?];
        let mut state = words.iter().copied().fold(*start, State::after);
        if let Some(opening) = self.name_position(&state) {
            return Some(opening);
        }
        // The last named board had other rights or another side to move, which is rare. So each position is looked up.
        state = *start;
        let later = words.iter().filter_map(|&word| {
            state.play(word);
            self.name_position(&state)
        });
        later.last().or(self.name_position(start))
    }

    /// Returns the last ply of a line whose board is that of a named position. It replays only the pieces.
    fn last_named_board(&self, start: &State, words: &[MoveWord]) -> Option<usize> {
        let mut last_named = None;
        self.filter.for_each_candidate::<8>(start, words, |ply, planes| {
            if self.by_board.contains_key(planes) {
                last_named = Some(ply);
            }
        });
        last_named
    }

    /// Gives a game the ECO and Opening tags that it lacks.
    pub fn add_tags(&self, game: &mut Game) {
        let lacks_name = game.tags.known("Opening").is_none();
        if !lacks_name && game.header.eco.is_some() {
            return;
        }
        let Some(opening) = self.name_line(game.moves().start, &game.words) else { return };
        if game.header.eco.is_none() {
            game.header.eco = Some(opening.eco);
            game.tags.set("ECO", &opening.eco.to_string());
        }
        if lacks_name {
            game.tags.set("Opening", &opening.name);
        }
    }
}

/// Returns the built-in name of a game's opening. A game that has no named position, such as one
/// from a set-up position, has the name that its tags give.
pub fn opening_name(game: &Game) -> Option<String> {
    match Openings::built_in().name_line(game.moves().start, &game.words) {
        Some(opening) => Some(opening.name.clone()),
        None => game.tags.opening_with_variation(),
    }
}

/// Returns the position and the name in a row of a table, or says what is wrong with the row.
fn parse_row(eco: &str, name: &str, moves: &str) -> Result<(State, NamedOpening), String> {
    let eco = Eco::from_prefix(eco).ok_or_else(|| format!("{eco:?} is not an ECO code"))?;
    let words = pgn::read_line(moves, &State::INITIAL).map_err(|defect| defect.to_string())?;
    if words.is_empty() || name.is_empty() {
        return Err("the opening lacks its name or its moves".to_owned());
    }
    Ok((words.into_iter().fold(State::INITIAL, State::after), NamedOpening { eco, name: name.to_owned() }))
}

/// Returns the indices of the columns `eco`, `name` and `pgn` in a heading, or `None` if one is missing.
fn columns(names: &[String]) -> Option<[usize; 3]> {
    let index = |wanted: &str| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
    Some([index("eco")?, index("name")?, index("pgn")?])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_line_has_its_own_name_also_after_more_moves() {
        let rows: Vec<Vec<&str>> =
            include_str!("openings.tsv").lines().skip(1).map(|row| row.split('\t').collect()).collect();
        assert_eq!(Openings::built_in().by_board.values().flatten().count(), rows.len());
        for row in rows {
            let words = pgn::read_line(row[2], &State::INITIAL).unwrap();
            assert_eq!(Openings::built_in().name_line(&State::INITIAL, &words).unwrap().name, row[1]);
        }
        let by_transposition = "1. Nf3 c5 2. e4 d6 3. d4 cxd4 4. Nxd4 Nf6 5. Nc3 a6 6. Kd2 Kd7 7. Kd3";
        let words = pgn::read_line(by_transposition, &State::INITIAL).unwrap();
        let name = &Openings::built_in().name_line(&State::INITIAL, &words).unwrap().name;
        assert_eq!(name, "Sicilian Defense: Najdorf Variation");
        let without_castling =
            pgn::read_line("1. e4 e6 2. Ke2 Ke7 3. Ke1 Ke8 4. d4 d5", &State::INITIAL).unwrap();
        assert_eq!(
            Openings::built_in().name_line(&State::INITIAL, &without_castling).unwrap().name,
            "French Defense"
        );
    }
}
