//! The names of openings, by position.
//!
//! A line has the name of the last of its positions that a table names. So a transposition gets the
//! name of the opening that it reaches, and every corpus has the same names, whatever its tags say.
//! The built-in table is `openings.tsv`, from lichess-org/chess-openings (CC0).

use std::path::Path;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use plyscan_engine::chess::{Eco, Game, HomePawns, MoveWord, Planes, State};
use plyscan_engine::pgn;

use crate::Result;
use crate::table::{CsvFile, TableLayout};

/// Boards are hashed to this many bits, for a test that rules out nearly all unnamed ones.
const HASH_BITS: u32 = 18;

/// The ECO code and the name that a table gives to a position.
#[derive(Clone, Debug)]
pub struct NamedOpening {
    pub eco: Eco,
    pub name: String,
}

/// A table of openings.
pub struct Openings {
    /// The named positions, by board. Positions with one board may differ in the side to move, in castling and in en
    /// passant.
    by_board: HashMap<Planes, Vec<(State, NamedOpening)>>,
    /// A bitset in which the bit for the hash of each named board is set.
    hashes: Vec<u64>,
    /// No named position has fewer pieces, so a line that has fewer gets no further name.
    fewest_pieces: usize,
    /// No named position has fewer pawns on their home squares, so a line that has fewer gets no further name.
    fewest_home_pawns: usize,
}

impl Openings {
    pub fn built_in() -> &'static Arc<Openings> {
        static BUILT_IN: LazyLock<Arc<Openings>> = LazyLock::new(|| {
            let mut openings = Openings::empty();
            for row in include_str!("openings.tsv").lines().skip(1) {
                if let [eco, name, moves] = row.split('\t').collect::<Vec<_>>()[..] {
                    // A test checks that every row is valid.
                    let _ = openings.add(eco, name, moves);
                }
            }
            Arc::new(openings)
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
        let found = TableLayout::with_heading(file.text(), |names| columns(names).is_some())
            .and_then(|layout| Some((columns(&layout.names)?, layout)));
        let ([eco, name, moves], layout) =
            found.ok_or_else(|| file.error_at(1, "no line names the columns eco, name and pgn"))?;

        let mut openings = Openings::empty();
        for row in file.rows(file.reader(&layout).skipping_comments()) {
            let row = row?;
            let added = openings.add(&row.cells.text(eco), &row.cells.text(name), &row.cells.text(moves));
            added.map_err(|reason| file.error_at(row.line, reason))?;
        }
        Ok(openings)
    }

    fn empty() -> Openings {
        let hashes = vec![0; (1 << HASH_BITS) / 64];
        Openings { by_board: HashMap::default(), hashes, fewest_pieces: 32, fewest_home_pawns: 16 }
    }

    /// Adds a row, or says what is wrong with it. A position keeps the first name that it is given.
    fn add(&mut self, eco: &str, name: &str, moves: &str) -> Result<(), String> {
        let eco = Eco::from_prefix(eco).ok_or_else(|| format!("{eco:?} is not an ECO code"))?;
        let words = pgn::read_line(moves, &State::INITIAL).map_err(|defect| defect.to_string())?;
        if words.is_empty() || name.is_empty() {
            return Err("the opening lacks its name or its moves".to_owned());
        }
        let state = words.into_iter().fold(State::INITIAL, State::after);
        let planes = state.planes;
        self.fewest_pieces = self.fewest_pieces.min(planes.occupied().count());
        self.fewest_home_pawns = self.fewest_home_pawns.min(HomePawns::from_planes(&planes).0.count());
        let hash = planes.quick_hash(HASH_BITS);
        self.hashes[hash / 64] |= 1 << (hash % 64);
        self.by_board.entry(planes).or_default().push((state, NamedOpening { eco, name: name.to_owned() }));
        Ok(())
    }

    /// Returns the opening that names exactly this position, or `None` if the table lacks it.
    pub fn of_position(&self, state: &State) -> Option<&NamedOpening> {
        let named = self.by_board.get(&state.planes)?.iter().find(|(named, _)| named.repeats(state));
        named.map(|(_, opening)| opening)
    }

    /// Returns the name of the last named position of a line, which may be its start.
    pub fn of_line(&self, start: &State, words: &[MoveWord]) -> Option<&NamedOpening> {
        let words = &words[..self.last_named_board(start, words)?];
        let mut state = words.iter().copied().fold(*start, State::after);
        if let Some(opening) = self.of_position(&state) {
            return Some(opening);
        }
        // The last named board had other rights or another side to move, which is rare. So each position is looked up.
        state = *start;
        let later = words.iter().filter_map(|&word| {
            state.play(word);
            self.of_position(&state)
        });
        later.last().or(self.of_position(start))
    }

    /// Returns the last ply of a line whose board is that of a named position. It replays only the pieces.
    fn last_named_board(&self, start: &State, words: &[MoveWord]) -> Option<usize> {
        /// The pieces are counted only once in this many plies, as counting costs more than hashing a board.
        const PLIES_BETWEEN_COUNTS: usize = 8;
        let (mut planes, mut last_named) = (start.planes, None);
        for (ply, word) in [MoveWord::NONE].iter().chain(words).enumerate() {
            planes ^= *word.delta();
            if ply % PLIES_BETWEEN_COUNTS == 0
                && (planes.occupied().count() < self.fewest_pieces
                    || HomePawns::from_planes(&planes).0.count() < self.fewest_home_pawns)
            {
                break;
            }
            let hash = planes.quick_hash(HASH_BITS);
            if self.hashes[hash / 64] >> (hash % 64) & 1 == 1 && self.by_board.contains_key(&planes) {
                last_named = Some(ply);
            }
        }
        last_named
    }

    /// Gives a game the ECO and Opening tags that it lacks.
    pub fn add_tags(&self, game: &mut Game) {
        let lacks_name = game.tags.known("Opening").is_none();
        if !lacks_name && game.header.eco.is_some() {
            return;
        }
        let Some(opening) = self.of_line(game.score().start, &game.words) else { return };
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
    match Openings::built_in().of_line(game.score().start, &game.words) {
        Some(opening) => Some(opening.name.clone()),
        None => game.tags.opening_with_variation(),
    }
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
            assert_eq!(Openings::built_in().of_line(&State::INITIAL, &words).unwrap().name, row[1]);
        }
        let by_transposition = "1. Nf3 c5 2. e4 d6 3. d4 cxd4 4. Nxd4 Nf6 5. Nc3 a6 6. Kd2 Kd7 7. Kd3";
        let words = pgn::read_line(by_transposition, &State::INITIAL).unwrap();
        let name = &Openings::built_in().of_line(&State::INITIAL, &words).unwrap().name;
        assert_eq!(name, "Sicilian Defense: Najdorf Variation");
        let without_castling =
            pgn::read_line("1. e4 e6 2. Ke2 Ke7 3. Ke1 Ke8 4. d4 d5", &State::INITIAL).unwrap();
        assert_eq!(
            Openings::built_in().of_line(&State::INITIAL, &without_castling).unwrap().name,
            "French Defense"
        );
    }
}
