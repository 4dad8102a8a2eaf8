//! Names the opening of a game by the last of its positions that a table knows.

use std::path::Path;

use foldhash::HashMap;
use shakmaty::Color;

use crate::chess::{Eco, Game, Planes, State};
use crate::table::{CsvFile, TableLayout};
use crate::{Result, pgn};

pub struct Openings {
    by_position: HashMap<(Planes, Color), (Eco, String)>,
    /// No position of the table has fewer.
    fewest_pieces: usize,
}

impl Openings {
    /// Reads a table with the columns `eco`, `name` and `pgn`.
    pub fn read(path: &Path) -> Result<Openings> {
        let file = CsvFile::read(path)?;
        let found = TableLayout::with_heading(file.text(), |names| columns(names).is_some())
            .and_then(|layout| Some((columns(&layout.names)?, layout)));
        let ([eco, name, moves], layout) =
            found.ok_or_else(|| file.error_at(1, "no line names the columns eco, name and pgn"))?;

        let mut openings = Openings { by_position: HashMap::default(), fewest_pieces: 32 };
        for row in file.rows(file.reader(&layout).skipping_comments()) {
            let row = row?;
            let (eco, name, moves) = (row.cells.text(eco), row.cells.text(name), row.cells.text(moves));
            let code = Eco::from_prefix(&eco)
                .ok_or_else(|| file.error_at(row.line, format!("{eco:?} is not an ECO code")))?;
            let words =
                pgn::read_line(&moves, &State::INITIAL).map_err(|defect| file.error_at(row.line, defect))?;
            if words.is_empty() || name.is_empty() {
                return Err(file.error_at(row.line, "the opening lacks its name or its moves"));
            }
            let state = words.into_iter().fold(State::INITIAL, State::after);
            openings.fewest_pieces = openings.fewest_pieces.min(state.planes.occupied().count());
            openings.by_position.entry((state.planes, state.turn)).or_insert((code, name.into_owned()));
        }
        Ok(openings)
    }

    /// The code and the name of just this position.
    pub fn of_position(&self, state: &State) -> Option<&(Eco, String)> {
        self.by_position.get(&(state.planes, state.turn))
    }

    /// Adds the ECO and Opening tags that the game lacks.
    pub fn name(&self, game: &mut Game) {
        let lacks_name = game.tags.known("Opening").is_none();
        if !lacks_name && game.header.eco.is_some() {
            return;
        }
        let states = game.score().plies().map(|ply| ply.state);
        let early = states.take_while(|state| state.planes.occupied().count() >= self.fewest_pieces);
        let Some((code, name)) = early.filter_map(|state| self.of_position(&state)).last() else {
            return;
        };
        if game.header.eco.is_none() {
            game.header.eco = Some(*code);
            game.tags.set("ECO", &code.to_string());
        }
        if lacks_name {
            game.tags.set("Opening", name);
        }
    }
}

/// The indexes of the columns `eco`, `name` and `pgn` in a heading.
fn columns(names: &[String]) -> Option<[usize; 3]> {
    let index = |wanted: &str| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
    Some([index("eco")?, index("name")?, index("pgn")?])
}
