//! This module turns a row of a table into a game, by the names of the columns.
//!
//! Every column that does not hold the moves becomes a tag, so no cell is lost. A column such as
//! `winner` or `white_id` also gives the usual tag that it stands for, unless that has its own column.

use std::borrow::Cow;

use plyscan_engine::chess::Tags;
use plyscan_engine::pgn;
use plyscan_engine::pgn::{Defect, limits};
use shakmaty::Color;

use super::fields::{ChosenColumns, Field, column_key, is_perhaps_moves, tag_name, usual_tag};
use super::scale::FirstNumbers;
use super::{move_list, results};
use crate::input::game_record::GameRecord;
use crate::input::instant;
use crate::input::instant::DateNotation;
use crate::table::{Cells, is_footer, is_missing, is_spreadsheet_error, whole_number};

/// The meaning of each column in a table of games.
#[derive(Clone, Debug)]
pub struct Heading {
    names: Vec<String>,
    /// The tag that each column gives by its own name.
    tags: Vec<Option<String>>,
    /// The columns that may hold the moves, in order of preference. A table of positions has none.
    moves: Vec<usize>,
    /// The column of each other field that the table has.
    fields: Vec<(Field, usize)>,
    /// The columns that would give the tag `Result`, had another column not been preferred.
    pub(super) other_results: Vec<usize>,
    /// Whether the user has named a column as one side's score.
    pub(super) has_chosen_score: bool,
    pub notation: Notation,
}

/// How a table writes its results and dates. Its first rows show what a result of `1` or `0` means, and a date such as
/// `03/02/2022`.
#[derive(Clone, Debug, Default)]
pub struct Notation {
    /// The numbers that the first rows have in the column of results.
    pub(super) result_numbers: FirstNumbers,
    /// The numbers that the first rows have in the columns of both sides' scores.
    pub(super) score_numbers: FirstNumbers,
    dates: DateNotation,
}

impl Notation {
    /// Each row comes with its heading, because the records of JSON need not have the same keys.
    pub fn from_rows<'a>(rows: impl Iterator<Item = (&'a Heading, &'a Cells)>) -> Notation {
        let (mut results, mut scores, mut dates) = (Vec::new(), Vec::new(), Vec::new());
        for (heading, cells) in rows {
            if heading.moves_in(cells).is_none() && is_footer(cells) {
                continue;
            }
            let tag = |name: &str| heading.cell(cells, &Field::Tag(name.to_owned()));
            results.extend(tag("Result"));
            scores
                .extend(Color::ALL.into_iter().filter_map(|color| heading.cell(cells, &Field::Score(color))));
            dates.extend(tag("Date").or(tag("UTCDate")).or(heading.cell(cells, &Field::Instant)));
        }
        Notation {
            result_numbers: FirstNumbers::new(results.into_iter()),
            score_numbers: FirstNumbers::new(scores.into_iter()),
            dates: DateNotation::from_values(&dates),
        }
    }
}

impl Heading {
    /// Interprets the names of the columns. Returns `None` if no column holds games or positions, or if there are more
    /// columns than a game may have tags.
    pub fn new(names: &[String], chosen: &ChosenColumns) -> Option<Heading> {
        if names.len() > limits::TAGS {
            return None;
        }
        let keys: Vec<String> = names.iter().map(|name| column_key(name)).collect();
        let (mut moves, mut fields, mut other_results) = (Vec::new(), Vec::new(), Vec::new());
        for (field, column) in ranked_fields(names, &keys, chosen) {
            if field == Field::Moves {
                moves.push(column);
            } else if !fields.iter().any(|(earlier, _)| *earlier == field) {
                fields.push((field, column));
            } else if field == Field::Tag("Result".to_owned()) {
                other_results.push(column);
            }
        }
        let has_chosen_score = Color::ALL.iter().any(|&color| chosen.overrules(&Field::Score(color)));
        let mut heading = Heading {
            names: names.to_vec(),
            tags: Vec::new(),
            moves,
            fields,
            other_results,
            has_chosen_score,
            notation: Notation::default(),
        };
        let has_positions = heading.tag_column("FEN").is_some();
        if !chosen.overrules(&Field::Moves) && (has_positions || heading.fields.is_empty()) {
            heading.moves.retain(|&column| !is_perhaps_moves(&keys[column]));
        }
        if heading.moves.is_empty() && !has_positions {
            return None;
        }
        heading.drop_needless_fields();
        heading.name_tags(&keys);
        Some(heading)
    }

    /// Whether the names are those of a table of games, though none may be known for the moves.
    pub fn has_players(names: &[String]) -> bool {
        let fields: Vec<_> = names.iter().filter_map(|name| Field::from_key(&column_key(name))).collect();
        let has = |tag: &str| fields.iter().any(|(field, _)| field.target() == tag);
        names.len() > 2 && has("White") && has("Black")
    }

    /// Drops the fields that would build a tag which has its own column, and those that mean nothing without another
    /// column.
    fn drop_needless_fields(&mut self) {
        let is_needless = |field: &Field| match field {
            Field::Instant => self.tag_column("UTCDate").is_some(),
            // A column named `status` can be about anything.
            Field::Status => self.column(&Field::Winner).is_none() && self.tag_column("Result").is_none(),
            Field::Year | Field::Month | Field::Day => {
                self.tag_column("Date").or(self.column(&Field::Instant)).is_some()
                    || self.column(&Field::Year).is_none()
            }
            Field::InitialSeconds | Field::IncrementSeconds => {
                self.tag_column("TimeControl").is_some() || self.column(&Field::InitialSeconds).is_none()
            }
            _ => false,
        };
        let needed = self.fields.iter().filter(|(field, _)| !is_needless(field)).cloned().collect();
        self.fields = needed;
    }

    /// Gives each named column a tag name that no other column has.
    fn name_tags(&mut self, keys: &[String]) {
        let mut taken = Tags::default();
        for (column, (name, key)) in self.names.iter().zip(keys).enumerate() {
            let is_own = |tag: &str| self.tag_column(tag).is_none_or(|owner| owner == column);
            let is_chosen_for_other =
                |tag: &str| pgn::usual_name(tag).is_some() && self.tag_column(tag).is_none();
            let mut tag = match usual_tag(key) {
                Some(usual) if is_own(usual) && !is_chosen_for_other(usual) => usual.to_owned(),
                // The column's own name would be read as the standard tag, which another column gives.
                Some(_) if pgn::usual_name(&tag_name(name)).is_some() => {
                    format!("Original{}", tag_name(name))
                }
                _ => tag_name(name),
            };
            if tag.is_empty() || taken.get(&tag).is_some() {
                tag = format!("Column{}", column + 1);
            }
            taken.set(&tag, "");
            self.tags.push((!name.is_empty()).then_some(tag));
        }
    }

    pub(super) fn column(&self, wanted: &Field) -> Option<usize> {
        self.fields.iter().find(|(field, _)| field == wanted).map(|&(_, column)| column)
    }

    pub(super) fn tag_column(&self, wanted: &str) -> Option<usize> {
        let is_wanted = |field: &Field| matches!(field, Field::Tag(tag) if tag == wanted);
        self.fields.iter().find(|(field, _)| is_wanted(field)).map(|&(_, column)| column)
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn tag(&self, column: usize) -> Option<&str> {
        self.tags.get(column)?.as_deref()
    }

    /// Learns the table's notation from its first rows.
    pub fn learn_from(&mut self, rows: &[Cells]) {
        self.notation = Notation::from_rows(rows.iter().map(|cells| (&*self, cells)));
    }

    pub fn is_column_of_moves(&self, column: usize) -> bool {
        self.moves.contains(&column)
    }

    /// Returns whether the row has all the half-moves that a column such as `PlyCount` or `turns` states, or `None` if
    /// no column states them.
    pub fn has_stated_plies(&self, cells: &Cells) -> Option<bool> {
        let counts_plies =
            |name: &String| ["plycount", "plies", "turns"].contains(&column_key(name).as_str());
        let stated =
            self.names.iter().position(counts_plies).and_then(|column| whole_number(&cells.text(column)));
        let plies = self.moves_in(cells).map_or(0, |(_, text)| move_list::count_plies(&text));
        stated.map(|stated| stated <= plies as i64)
    }

    /// Returns the columns that have moves in this row, with the preferred one first.
    fn columns_with_moves<'a>(&self, cells: &'a Cells) -> impl Iterator<Item = (usize, Cow<'a, str>)> {
        self.moves.iter().filter_map(move |&column| {
            let text = move_list::as_movetext(cells.text(column));
            pgn::may_hold_game(&text).then_some((column, text))
        })
    }

    /// Whether a column may take the place of the preferred one. Beside a position, two columns of moves
    /// may begin at different points of the game.
    fn is_rival(&self, column: usize) -> bool {
        self.tag_column("FEN").is_none() && !is_perhaps_moves(&column_key(&self.names[column]))
    }

    /// Returns the column that has the moves of this row, and its movetext. Of several columns, the one with the most
    /// moves is chosen.
    fn moves_in<'a>(&self, cells: &'a Cells) -> Option<(usize, Cow<'a, str>)> {
        let mut columns = self.columns_with_moves(cells);
        let (mut column, mut text) = columns.next()?;
        for (rival, moves) in columns.filter(|&(rival, _)| self.is_rival(rival)) {
            if move_list::count_plies(&moves) > move_list::count_plies(&text) {
                let tags = pgn::tag_text(&text);
                let needs_tags = !tags.is_empty() && pgn::tag_text(&moves).is_empty();
                text = if needs_tags { Cow::Owned(format!("{tags}\n\n{moves}")) } else { moves };
                column = rival;
            }
        }
        Some((column, text))
    }

    /// Converts a row to tags and movetext. An empty cell gives no tag.
    pub fn record(&self, cells: &Cells) -> Result<GameRecord, Defect> {
        let moves = self.moves_in(cells);
        let mut tags = Tags::with_capacity(self.names.len() + 4, 256);
        for column in 0..self.names.len() {
            let Some(name) = self.tag(column) else { continue };
            let is_used = moves.as_ref().is_some_and(|&(used, _)| used == column);
            if is_used || self.repeats_moves(cells, column) {
                continue;
            }
            tags.set_known(name, self.tag_value(name, cells.text(column)));
        }
        for (field, column) in &self.fields {
            if let Field::Tag(name) = field
                && self.tag(*column) != Some(name)
            {
                tags.set_known(name, self.tag_value(name, cells.text(*column)));
            }
        }
        let result = self.add_result(cells, &mut tags, moves.as_ref().map_or("", |(_, text)| text));
        self.add_time(cells, &mut tags);
        let record = match moves {
            Some((_, text)) => move_list::check(&text).map(|()| GameRecord { tags, text: text.into_owned() }),
            None => self.record_without_moves(cells, tags),
        }?;
        // The numbers of a row that is no game, such as a total, say nothing about the scale.
        result.map(|()| record)
    }

    /// Whether a column that is not read has the same moves in another notation, and so gives no tag.
    fn repeats_moves(&self, cells: &Cells, column: usize) -> bool {
        if !self.moves.contains(&column) {
            return false;
        }
        let text = move_list::as_movetext(cells.text(column));
        let is_solution = self.tag_column("PuzzleId").is_some();
        let is_surely_moves = !is_perhaps_moves(&column_key(&self.names[column]));
        is_missing(&text) || (is_surely_moves && !is_solution && pgn::may_hold_game(&text))
    }

    /// Converts a row without moves. It is accepted if it is a position, or a game that was not played, such as a
    /// forfeit.
    fn record_without_moves(&self, cells: &Cells, tags: Tags) -> Result<GameRecord, Defect> {
        if is_footer(cells) {
            return Err(Defect::BadRecord("the row is a total or a note, and no game".to_owned()));
        }
        for &column in &self.moves {
            let (name, text) = (&self.names[column], cells.text(column));
            if !cells.has(column) {
                return Err(Defect::BadRecord(format!(
                    "the row ends before the column {name}, and may be cut off"
                )));
            }
            if is_spreadsheet_error(&text) {
                return Err(Defect::BadRecord(format!(
                    "the column {name} holds a spreadsheet's error, {text}"
                )));
            }
        }
        let is_unread = |&&column: &&usize| {
            let text = move_list::as_movetext(cells.text(column));
            let says_none = is_missing(&text) || !text.contains(char::is_alphanumeric);
            !says_none && !is_perhaps_moves(&column_key(&self.names[column]))
        };
        if let Some(&column) = self.moves.iter().find(is_unread) {
            return Err(Defect::BadRecord(format!("the column {} holds no moves", self.names[column])));
        }
        let known = ["White", "Black", "Result"].into_iter().filter(|name| tags.known(name).is_some());
        // A row such as `Games,2` has a word and a number where the players stand.
        let is_number = |side: &str| tags.known(side).is_some_and(|name| name.parse::<f64>().is_ok());
        let is_count = is_number("White") != is_number("Black")
            && tags.known("Result").and_then(pgn::tagged_outcome).is_none();
        if known.count() > 1 && !is_count {
            Ok(GameRecord { tags, text: String::new() })
        } else {
            GameRecord::new(tags, String::new())
        }
    }

    /// Returns a cell as PGN would write it in `tag`, or `None` if the cell has no value.
    fn tag_value<'a>(&self, tag: &str, cell: Cow<'a, str>) -> Option<Cow<'a, str>> {
        let is_account = matches!(tag, "White" | "Black") && matches!(&*cell, "None" | "null");
        if cell.is_empty() || (is_missing(&cell) && pgn::usual_name(tag).is_some() && !is_account) {
            return None;
        }
        let respelled = match tag {
            "Result" => results::from_result_cell(&cell, self.notation.result_numbers.scale_of_results())
                .map(str::to_owned),
            "Date" | "UTCDate" | "EventDate" => self.notation.dates.pgn_date(&cell),
            // pandas makes floats of whole numbers among which one is missing.
            "WhiteElo" | "BlackElo" | "Round" | "PlyCount"
                if !cell.bytes().all(|byte| byte.is_ascii_digit()) =>
            {
                whole_number(&cell).map(|number| number.to_string())
            }
            _ => None,
        };
        Some(respelled.map_or(cell, Cow::Owned))
    }

    pub(super) fn cell<'a>(&self, cells: &'a Cells, field: &Field) -> Option<Cow<'a, str>> {
        Some(cells.text(self.column(field)?)).filter(|cell| !is_missing(cell))
    }

    /// Derives the tags of date, time and time control that the row does not state from its other columns.
    fn add_time(&self, cells: &Cells, tags: &mut Tags) {
        let mut add = |name: &str, value: Option<String>| {
            if tags.known(name).is_none() {
                tags.set_known(name, value);
            }
        };
        if let Some(cell) = self.cell(cells, &Field::Instant) {
            let instant = self.notation.dates.instant(&cell);
            let as_date = || Some(self.tag_value("Date", cell.clone())?.into_owned());
            add("Date", instant.map(instant::pgn_date).or_else(as_date));
            if let Some(instant) = instant.filter(|_| instant::shows_time(&cell)) {
                add("UTCDate", Some(instant::pgn_date(instant)));
                add("UTCTime", Some(instant.format("%H:%M:%S").to_string()));
            }
        }
        let number = |field: Field| Some(self.cell(cells, &field)?.parse::<f64>().ok()? as u32);
        let month = || number(Field::Month).or_else(|| pgn::month_number(&self.cell(cells, &Field::Month)?));
        let part = |part: Option<u32>| part.map_or("??".to_owned(), |part| format!("{part:02}"));
        add(
            "Date",
            number(Field::Year).map(|year| format!("{year}.{}.{}", part(month()), part(number(Field::Day)))),
        );

        let in_seconds = |code: Cow<'_, str>| {
            let (minutes, increment) = code.split_once('+')?;
            Some(format!("{}+{increment}", minutes.parse::<f64>().ok()? * 60.0))
        };
        add("TimeControl", self.cell(cells, &Field::MinutesAndIncrement).and_then(in_seconds));
        let with_increment = |initial| format!("{initial}+{}", number(Field::IncrementSeconds).unwrap_or(0));
        add("TimeControl", number(Field::InitialSeconds).map(with_increment));
    }

    /// Returns each column that gives a part of the game, with the name of that part. `cells` is one of the table's
    /// rows.
    pub fn meanings(&self, cells: &Cells) -> Vec<(usize, &str)> {
        let moves = self.moves_in(cells).map(|(column, _)| column).or(self.moves.first().copied());
        let mut meanings: Vec<_> =
            self.fields.iter().map(|(field, column)| (*column, field.target())).collect();
        meanings.extend(moves.map(|column| (column, Field::Moves.target())));
        let rivals =
            self.columns_with_moves(cells).map(|(column, _)| column).filter(|&column| self.is_rival(column));
        meanings.extend(rivals.map(|column| (column, Field::Moves.target())));
        meanings.sort();
        meanings.dedup();
        meanings
    }

    /// Returns the columns that are only kept as tags.
    pub fn other_columns(&self) -> impl Iterator<Item = usize> {
        let is_known =
            |column| self.moves.contains(&column) || self.fields.iter().any(|known| known.1 == column);
        (0..self.names.len()).filter(move |&column| !self.names[column].is_empty() && !is_known(column))
    }
}

/// Returns the columns whose meaning is known, each with its field, and with the preferred ones first.
fn ranked_fields(names: &[String], keys: &[String], chosen: &ChosenColumns) -> Vec<(Field, usize)> {
    let mut ranked = Vec::new();
    for (column, (name, key)) in names.iter().zip(keys).enumerate() {
        let before = ranked.len();
        ranked.extend(chosen.fields_in(name).map(|field| (0, field.clone(), column)));
        if ranked.len() == before
            && let Some((field, rank)) = Field::from_key(key)
            && !chosen.overrules(&field)
        {
            ranked.push((rank, field, column));
        }
    }
    ranked.sort_by_key(|&(rank, ..)| rank);
    ranked.into_iter().map(|(_, field, column)| (field, column)).collect()
}
