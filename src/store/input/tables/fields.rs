//! This module maps the name of a table's column to the part of a game that the column holds.
//!
//! Tables of games have no standard. These are the names that the well-known data sets, the exports
//! of Lichess and Chess.com, and people's own sheets use. `--column` covers all others.

use plyscan_engine::error::Invalid;
use plyscan_engine::pgn;
use shakmaty::Color;

/// What a column tells about a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Field {
    /// The moves, as PGN or as bare movetext.
    Moves,
    /// The value of this tag.
    Tag(String),
    /// The colour or the name of the winner.
    Winner,
    /// The result for one side, as a word or as points.
    Score(Color),
    /// How the game ended.
    Status,
    /// The date and the time of day.
    Instant,
    Year,
    Month,
    Day,
    /// A time control such as `15+2`, whose first number counts minutes.
    MinutesAndIncrement,
    InitialSeconds,
    IncrementSeconds,
}

/// The columns of Lichess's puzzles. Older files, and parts of a file, come without this heading.
pub const PUZZLE_COLUMNS: [&str; 10] = [
    "PuzzleId",
    "FEN",
    "Moves",
    "Rating",
    "RatingDeviation",
    "Popularity",
    "NbPlays",
    "Themes",
    "GameUrl",
    "OpeningTags",
];

/// The names of columns that hold moves, in order of preference.
const MOVES: [&str; 13] = [
    "pgn",
    "movetext",
    "moves",
    "gamepgn",
    "pgntext",
    "pgnmoves",
    "gamemoves",
    "movessan",
    "sanmoves",
    "movesuci",
    "ucimoves",
    "movelist",
    "moveslist",
];

/// Names that mean the moves only beside other columns of a game, and only if no column has a position.
const PERHAPS_MOVES: [&str; 9] =
    ["an", "transcript", "notation", "mainline", "san", "uci", "züge", "game", "line"];

/// A column with one of these names is stored only as the standard tag, and not also under its own name.
const SPELLINGS: [(&str, &str); 11] = [
    ("whiteusername", "White"),
    ("blackusername", "Black"),
    ("whiteplayer", "White"),
    ("blackplayer", "Black"),
    ("whitename", "White"),
    ("blackname", "Black"),
    ("whiterating", "WhiteElo"),
    ("blackrating", "BlackElo"),
    ("openingeco", "ECO"),
    ("openingname", "Opening"),
    ("initialfen", "FEN"),
];

/// Other names of usual tags, in order of preference.
const SYNONYMS: [(&str, &[&str]); 12] = [
    ("White", &["weiß", "weiss", "blancs", "blancas"]),
    ("Black", &["schwarz", "noirs", "negras"]),
    ("Result", &["gameresult", "outcome", "ergebnis", "résultat", "resultado"]),
    ("Date", &["gamedate", "dateplayed", "playedon", "datum", "fecha"]),
    ("Event", &["eventname", "tournamentname", "arenatourname", "tournament", "turnier"]),
    ("Round", &["runde"]),
    ("ECO", &["ecocode", "openingcode"]),
    ("Opening", &["openingfullname"]),
    ("FEN", &["startfen", "startingfen", "initialsetup"]),
    ("Link", &["link", "url"]),
    ("WhiteRatingDiff", &["whiteratingdiff"]),
    ("BlackRatingDiff", &["blackratingdiff"]),
];

/// The words that stand beside `white` or `black` in the name of a column of players, in order of preference.
const PLAYER_WORDS: [&str; 8] = ["", "username", "playername", "name", "player", "user", "userid", "id"];
const RATING_WORDS: [&str; 4] = ["elo", "rating", "rtg", "playerrating"];
const SCORE_WORDS: [&str; 3] = ["result", "score", "points"];

const OTHERS: [(Field, &[&str]); 9] = [
    (Field::Winner, &["winner", "winnercolor", "winnercolour", "winningside", "wonby"]),
    (Field::Status, &["victorystatus", "endtype", "endreason", "terminationreason", "status"]),
    (Field::Instant, &["createdat", "playedat", "starttime", "datetime", "timestamp", "endtime"]),
    (Field::Year, &["year"]),
    (Field::Month, &["month"]),
    (Field::Day, &["day"]),
    (Field::MinutesAndIncrement, &["incrementcode", "timeincrement"]),
    (Field::InitialSeconds, &["clockinitial", "initialtime"]),
    (Field::IncrementSeconds, &["clockincrement", "increment"]),
];

/// Returns the name of a column in lower case and without punctuation. A nested column such as `players.white.rating`
/// loses its first part, which says nothing.
pub fn column_key(name: &str) -> String {
    let is_group = |group: &str| ["players", "headers", "header", "tags", "game"].contains(&group);
    let name = name.split_once('.').filter(|(group, _)| is_group(group)).map_or(name, |(_, rest)| rest);
    pgn::letters_and_digits(name)
}

/// Returns the standard tag that the column key `key` spells, if there is one.
pub fn usual_tag(key: &str) -> Option<&'static str> {
    let spelled = || SPELLINGS.iter().find(|(spelling, _)| *spelling == key).map(|&(_, tag)| tag);
    let puzzle_column = || PUZZLE_COLUMNS.into_iter().find(|column| column.eq_ignore_ascii_case(key));
    pgn::usual_name(key).or_else(spelled).or_else(puzzle_column)
}

/// Returns whether a column with this key may hold the moves, but may also hold something else.
pub fn is_perhaps_moves(key: &str) -> bool {
    PERHAPS_MOVES.contains(&key)
}

impl Field {
    /// Returns the field that a column key names, and the key's rank. Of several columns for one field, the one with
    /// the lowest rank is used.
    pub fn from_key(key: &str) -> Option<(Field, usize)> {
        let rank_in = |names: &[&str]| names.iter().position(|name| *name == key);
        if let Some(rank) = MOVES.iter().chain(&PERHAPS_MOVES).position(|name| *name == key) {
            return Some((Field::Moves, rank));
        }
        if let Some(tag) = pgn::usual_name(key) {
            return Some((Field::Tag(tag.to_owned()), 0));
        }
        let synonym = || {
            let (tag, rank) = SYNONYMS.iter().find_map(|&(tag, names)| Some((tag, rank_in(names)?)))?;
            Some((Field::Tag(tag.to_owned()), PLAYER_WORDS.len() + 1 + rank))
        };
        let other = || OTHERS.iter().find_map(|(field, names)| Some((field.clone(), rank_in(names)?)));
        let spelled = || Some((Field::Tag(usual_tag(key)?.to_owned()), 1));
        Field::from_key_with_side(key).or_else(spelled).or_else(synonym).or_else(other)
    }

    /// Reads names such as `white_id`, `player_black` and `WElo`.
    fn from_key_with_side(key: &str) -> Option<(Field, usize)> {
        Color::ALL.into_iter().find_map(|color| {
            let (word, side) = color.fold_wb(("white", "White"), ("black", "Black"));
            let beside_word = key.strip_prefix(word).or_else(|| key.strip_suffix(word));
            let rank_in =
                |names: &[&str], rest: Option<&str>| names.iter().position(|&name| Some(name) == rest);
            if let Some(rank) = rank_in(&PLAYER_WORDS, beside_word) {
                Some((Field::Tag(side.to_owned()), rank))
            } else if let Some(rank) =
                rank_in(&RATING_WORDS, beside_word.or_else(|| key.strip_prefix(&word[..1])))
            {
                Some((Field::Tag(format!("{side}Elo")), rank + 1))
            } else {
                rank_in(&SCORE_WORDS, beside_word).map(|rank| (Field::Score(color), rank))
            }
        })
    }

    /// Returns the part of a game that the field gives, as the summary of a compilation names it.
    pub fn target(&self) -> &str {
        match self {
            Field::Moves => "the moves",
            Field::Tag(tag) => tag,
            Field::Winner | Field::Score(_) => "Result",
            Field::Status => "Termination",
            Field::Instant | Field::Year | Field::Month | Field::Day => "Date",
            Field::MinutesAndIncrement | Field::InitialSeconds | Field::IncrementSeconds => "TimeControl",
        }
    }
}

/// The columns that the user has named with `--column`.
#[derive(Clone, Debug, Default)]
pub struct ChosenColumns(Vec<(Field, String)>);

#[derive(Debug, thiserror::Error)]
pub enum BadColumn {
    #[error("{0:?} cannot be read from a column; name moves, winner, or a tag such as white or WhiteElo")]
    NoField(String),
    #[error("two columns are named for {0}")]
    Twice(String),
}

impl Invalid for BadColumn {}

impl ChosenColumns {
    /// Each pair has a field, under any name that a column could have for it, and the name of a column.
    pub fn new(pairs: &[(String, String)]) -> Result<ChosenColumns, BadColumn> {
        let mut chosen: Vec<(Field, String)> = Vec::new();
        for (name, column) in pairs {
            let name = name.trim();
            let field = match Field::from_key(&column_key(name)) {
                Some((field, _)) => field,
                None if !name.is_empty() && tag_name(name) == name => Field::Tag(name.to_owned()),
                None => return Err(BadColumn::NoField(name.to_owned())),
            };
            if chosen.iter().any(|(earlier, _)| *earlier == field) {
                return Err(BadColumn::Twice(name.to_owned()));
            }
            chosen.push((field, column.trim().to_owned()));
        }
        Ok(ChosenColumns(chosen))
    }

    /// Returns the fields that the user has chosen the column `name` for.
    pub fn fields_in<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Field> {
        self.0.iter().filter(|(_, column)| column.eq_ignore_ascii_case(name)).map(|(field, _)| field)
    }

    /// Whether a chosen column gives the same part of a game as `field`, which no other column then does.
    pub fn overrules(&self, field: &Field) -> bool {
        let is_rival = |chosen: &Field| match (chosen, field) {
            (Field::Tag(_), _) | (_, Field::Tag(_)) => chosen.target() == field.target(),
            _ => chosen == field,
        };
        self.0.iter().any(|(chosen, _)| is_rival(chosen))
    }

    /// Fails if a table with these columns lacks a chosen one.
    pub fn check(&self, names: &[String]) -> Result<(), String> {
        let is_absent = |column: &&String| !names.iter().any(|name| name.eq_ignore_ascii_case(column));
        match self.0.iter().map(|(_, column)| column).find(is_absent) {
            Some(column) => Err(format!("the table has no column {column:?}, but {}", names.join(", "))),
            None => Ok(()),
        }
    }
}

/// Converts a name to a valid tag name: a letter, and then letters, digits and `_`, in at most 255 bytes.
pub fn tag_name(name: &str) -> String {
    let words: Vec<&str> = name
        .trim_start_matches(|letter: char| !letter.is_ascii_alphabetic())
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let mut name = words.join("_");
    name.truncate(255);
    name
}
