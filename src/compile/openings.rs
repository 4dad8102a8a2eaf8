//! Names the opening of a game by the last of its positions that a table knows.

use std::path::Path;

use foldhash::HashMap;
use shakmaty::Color;

use crate::chess::{Eco, Game, Planes, State};
use crate::encoding::{cells, read_text_file};
use crate::{Error, Result, pgn};

pub struct Openings {
    by_position: HashMap<(Planes, Color), (Eco, String)>,
    /// No position of the table has fewer.
    fewest_pieces: usize,
}

impl Openings {
    /// Reads a table with the columns `eco`, `name` and `pgn`, separated by tabs, commas or semicolons.
    pub fn read(path: &Path) -> Result<Openings> {
        let text = read_text_file(path)?;
        let problem = |line: u64, reason: String| Error::input(format!("{}:{line}", path.display()), reason);
        let (delimiter, heading_line, [eco, name, moves]) = find_heading(&text)
            .ok_or_else(|| problem(1, "no line names the columns eco, name and pgn".to_owned()))?;

        let mut openings = Openings { by_position: HashMap::default(), fewest_pieces: 32 };
        for (line, row) in (1..).zip(text.lines()).skip(heading_line) {
            let row = cells(row, delimiter);
            let cell = |index: usize| row.get(index).map_or("", String::as_str);
            if row.iter().all(String::is_empty) || cell(eco).eq_ignore_ascii_case("eco") {
                continue;
            }
            let code = Eco::from_prefix(cell(eco))
                .ok_or_else(|| problem(line, format!("{:?} is not an ECO code", cell(eco))))?;
            let words = pgn::read_line(cell(moves), &State::INITIAL)
                .map_err(|defect| problem(line, defect.to_string()))?;
            if words.is_empty() || cell(name).is_empty() {
                return Err(problem(line, "the opening lacks its name or its moves".to_owned()));
            }
            let state = words.into_iter().fold(State::INITIAL, State::after);
            openings.fewest_pieces = openings.fewest_pieces.min(state.planes.occupied().count());
            openings.by_position.entry((state.planes, state.turn)).or_insert((code, cell(name).to_owned()));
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

/// The delimiter, the number of the heading's line, and the places of the three columns.
fn find_heading(text: &str) -> Option<(u8, usize, [usize; 3])> {
    let tries = (1..)
        .zip(text.lines())
        .take(20)
        .flat_map(|line| [b'\t', b',', b';', b'|'].map(|delimiter| (line, delimiter)));
    tries.into_iter().find_map(|((number, line), delimiter)| {
        let heading = cells(line, delimiter);
        let index = |name: &str| heading.iter().position(|cell| cell.eq_ignore_ascii_case(name));
        Some((delimiter, number, [index("eco")?, index("name")?, index("pgn")?]))
    })
}
