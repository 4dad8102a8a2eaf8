//! This module lists the built-ins that ask about a game's header, such as its players, ratings, date, result and
//! opening.
//!
//! The functions below the table parse their arguments: ECO codes, ranges, results and dates.

use std::ops::RangeInclusive;

use shakmaty::Color::{self, Black, White};

use crate::chess::{Date, Eco, HeaderField, Keyword, NameQuery, Outcome, Speed, Termination};
use crate::language::argument::Argument;
use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::library::entry::{Builtin, defined, primitive};
use crate::language::types::{Dependence, Type};
use crate::language::value::Value;
use crate::language::{Expr, Glob, HeaderNumber, HeaderTest, OpeningWords, PlayerTest, Quantity};

const OF_GAME: Type = Type::Number(Dependence::GAME);
/// The indexes of all ECO codes, from A00 to E99.
const ALL_CODES: RangeInclusive<i64> = 0..=499;

pub const ALL: &[Builtin] = &[
    primitive("eco(code: text, ...)", Type::GAME, |call| {
        let ranges = call.arguments.iter().map(eco_range).collect::<Parsed<Vec<_>>>()?;
        Ok(Expr::or(ranges.into_iter().map(|range| Expr::Header(HeaderTest::Within(HeaderField::Eco, range)))).into())
    })
    .meaning("The ECO code is any of these, begins so, or lies in such a range: `eco(B90)`, `eco(B9, C60-C99)`"),
    defined("eco_eq(code: text)")
        .meaning("The ECO code is this one: `eco_eq(B90)`")
        .body("eco(code)")
        .note("A suffix on the tag, as in `B90a`, is ignored."),
    defined("eco_in(range: text)").meaning("The ECO code lies in a closed range: `eco_in(B20-B99)`").body("eco(range)"),
    primitive("result(result: text)", Type::GAME, result)
        .reading_letters()
        .meaning("`W`, `B`, `D` or `decisive`; also `\"1-0\"`, `\"0-1\"` and `\"1/2-1/2\"`"),
    primitive("termination(kind: text, ...)", Type::GAME, |call| {
        one_of::<Termination>(HeaderField::Termination, "a termination", call.arguments)
    })
    .meaning("Any of `normal`, `time`, `abandoned`, `rules`, `adjudication`, `unterminated`, `other`"),
    primitive("white_elo", OF_GAME, |_| number(HeaderNumber::Rating(White)))
        .meaning("White's rating, as in `white_elo > 2700`"),
    primitive("black_elo", OF_GAME, |_| number(HeaderNumber::Rating(Black))).meaning("Black's"),
    primitive("year", OF_GAME, |_| number(HeaderNumber::Year)).meaning("The year, by Date or else UTCDate"),
    primitive("ply_count", OF_GAME, |_| number(HeaderNumber::Plies)).meaning("The number of half-moves"),
    defined("white_elo_ge(n: number)").meaning("White's rating is at least n").body("white_elo >= n"),
    defined("white_elo_le(n: number)").meaning("White's rating is at most n").body("white_elo <= n"),
    defined("white_elo_between(low: number, high: number)")
        .meaning("White's rating lies in the closed range")
        .body("white_elo >= low and white_elo <= high"),
    defined("black_elo_ge(n: number)").meaning("Black's rating is at least n").body("black_elo >= n"),
    defined("black_elo_le(n: number)").meaning("Black's rating is at most n").body("black_elo <= n"),
    defined("black_elo_between(low: number, high: number)")
        .meaning("Black's rating lies in the closed range")
        .body("black_elo >= low and black_elo <= high"),
    defined("both_elo_ge(n: number)").meaning("Both ratings are at least n").body("white_elo >= n and black_elo >= n"),
    defined("elo_diff(op, n: number)")
        .meaning("White's rating minus Black's compares so")
        .body("white_elo - black_elo op n"),
    defined("gm").meaning("Both players are rated 2500 or more").body("both_elo_ge(2500)"),
    defined("master").meaning("Both players are rated 2200 or more").body("both_elo_ge(2200)"),
    primitive("tc_category(category: text, ...)", Type::GAME, |call| {
        one_of::<Speed>(HeaderField::Speed, "a time control category", call.arguments)
    })
    .meaning("Any of `ultrabullet`, `bullet`, `blitz`, `rapid`, `classical`, `correspondence`")
    .note(
        "By base + 40 x increment of the first period, with bounds at 30, 180, 480 and 1500 \
             seconds. Correspondence is Lichess's `-`, or days per move.",
    ),
    primitive("event_kind(kind: text, ...)", Type::GAME, |call| {
        let kinds = call.arguments.iter().map(|argument| argument.keyword("a kind of event", &[]));
        header(HeaderTest::EventKinds(kinds.collect::<Parsed<_>>()?))
    })
    .meaning("Any of `classical`, `rapid`, `blitz`, `online`, `simul`, `correspondence`")
    .note("A [guess from the name of the event](compiling.md#the-kind-of-event), for games without a time control."),
    defined("year_eq(n: number)").meaning("Played in the year n, by Date or else UTCDate").body("year = n"),
    primitive("year_in(range: text)", Type::GAME, |call| {
        let years = range(&call[0], |year| year.parse().ok(), 0..=i64::MAX, "a range of years such as 1990-1999")?;
        header(HeaderTest::Years(years))
    })
    .meaning("Played in a range of years: `year_in(1990-1999)`, `year_in(2020-)`, `year_in(-1900)`"),
    primitive("date_in(first: text, last: text)", Type::GAME, date_in)
        .meaning("Played in a closed range of days: `date_in(\"2020-03-01\", \"2020-08-31\")`")
        .note("A date without its day or month fits if every day that it could be does."),
    primitive("player(name: text, side)", Type::GAME, |call| {
        let name = NameQuery::new(call[0].text()?).ok_or_else(|| call[0].is_not("a name"))?;
        header(HeaderTest::Player(call[1].side()?, PlayerTest::Person(name)))
    })
    .meaning("This person plays that side: `player(\"Magnus Carlsen\", black)`. A surname alone is enough, and so is a FIDE id")
    .note(
        "Order, case, accents and punctuation do not matter, and a first name may be cut to any length. \
             [Names](players.md#names) has the rules, and `plyscan players` lists the spellings that it finds.",
    ),
    primitive("white_name(pattern: text)", Type::GAME, |call| player(White, &call[0]))
        .meaning("White's whole name fits, ignoring case; `*` is any run of characters"),
    primitive("black_name(pattern: text)", Type::GAME, |call| player(Black, &call[0]))
        .meaning("The same for Black"),
    defined("played_by(pattern: text)")
        .meaning("The same for either player")
        .body("white_name(pattern) or black_name(pattern)"),
    primitive("tag(name: text, pattern: text)", Type::GAME, |call| {
        header(HeaderTest::Tag { name: call[0].text()?.to_owned(), pattern: Glob::new(call[1].text()?) })
    })
    .meaning("The value of a tag fits in the same way")
    .note(
        "It reads the games Parquet, so it is slower than the other header predicates and runs \
             after them.",
    ),
    defined("opening(pattern: text)")
        .meaning("The Opening tag fits in the same way")
        .body("tag(Opening, pattern)"),
    primitive("opening_name(words: text)", Type::GAME, |call| {
        let words = OpeningWords::new(call[0].text()?).ok_or_else(|| call[0].is_not("a name of 1 to 32 words"))?;
        header(HeaderTest::Opening(words))
    })
    .meaning("The name of the opening has each of these words, accents aside: `opening_name(\"grunfeld exchange\")`")
    .note("The name is that of the game's [last named position](players.md#opening-names), whatever its tags say."),
    primitive("chess960", Type::GAME, |_| header(HeaderTest::Chess960)).meaning("The game is one of Chess960"),
    defined("cut_short")
        .meaning("`compile --salvage` kept only the moves before a bad one")
        .body("tag(Cut, \"*\")"),
    defined("min_ply(n: number)").meaning("At least n half-moves were played").body("ply_count >= n"),
    defined("max_ply(n: number)").meaning("At most n half-moves were played").body("ply_count <= n"),
];

fn header(test: HeaderTest) -> Parsed<Value> {
    Ok(Expr::Header(test).into())
}

fn player(color: Color, pattern: &Argument) -> Parsed<Value> {
    header(HeaderTest::Player(color, PlayerTest::Pattern(Glob::new(pattern.text()?))))
}

fn number(number: HeaderNumber) -> Parsed<Value> {
    Ok(Quantity::Header(number).into())
}

/// Parses an ECO code, a prefix such as `B9`, or a range, into a range of the codes' indexes.
fn eco_range(argument: &Argument) -> Parsed<RangeInclusive<i64>> {
    let text = argument.text()?.trim();
    match (eco(&format!("{text:0<3}")), eco(&format!("{text:9<3}"))) {
        (Some(first), Some(last)) => Ok(first..=last),
        _ => {
            range(argument, eco, ALL_CODES, "an ECO code such as B90, its start, or a range such as B20-B99")
        }
    }
}

fn eco(text: &str) -> Option<i64> {
    if text.len() != 3 {
        return None;
    }
    Eco::from_prefix(text).map(|eco| eco.index().into())
}

/// Parses `first-last` or a single value. An end that is omitted is taken from `all`.
fn range(
    argument: &Argument,
    read: fn(&str) -> Option<i64>,
    all: RangeInclusive<i64>,
    what: &str,
) -> Parsed<RangeInclusive<i64>> {
    let text = argument.text()?;
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let ends = match (first.trim(), last.trim()) {
        ("", last) => (Some(*all.start()), read(last)),
        (first, "") => (read(first), Some(*all.end())),
        (first, last) => (read(first), read(last)),
    };
    match ends {
        (Some(first), Some(last)) if first <= last => Ok(first..=last),
        (Some(_), Some(_)) => Err(argument.malformed("this range ends before it starts")),
        _ => Err(argument.is_not(what)),
    }
}

fn one_of<K: Keyword>(field: HeaderField, what: &str, arguments: &[Argument]) -> Parsed<Value> {
    let test =
        |argument: &Argument| Ok(Expr::Header(HeaderTest::is(field, argument.keyword::<K>(what, &[])?)));
    Ok(Expr::or(arguments.iter().map(test).collect::<Parsed<Vec<_>>>()?).into())
}

fn result(call: &Call<'_>) -> Parsed<Value> {
    let outcomes = match call[0].text()?.to_ascii_lowercase().as_str() {
        "w" => vec![Outcome::WhiteWins],
        "b" => vec![Outcome::BlackWins],
        "d" => vec![Outcome::Draw],
        "decisive" => vec![Outcome::WhiteWins, Outcome::BlackWins],
        _ => vec![call[0].keyword("a result", &["W", "B", "D", "decisive"])?],
    };
    Ok(Expr::or(
        outcomes.into_iter().map(|outcome| Expr::Header(HeaderTest::is(HeaderField::Outcome, outcome))),
    )
    .into())
}

fn date_in(call: &Call<'_>) -> Parsed<Value> {
    let day = |argument: &Argument| {
        let parts: Option<Vec<u32>> =
            argument.text()?.split(['-', '.']).map(|part| part.parse().ok()).collect();
        let date = parts
            .and_then(|parts| <[u32; 3]>::try_from(parts).ok())
            .and_then(|[year, month, day]| Date::new(year, month, day));
        let date = date.filter(|date| date.complete().is_some());
        date.ok_or_else(|| argument.is_not("a date such as 2020-03-01"))
    };
    header(HeaderTest::Days { first: day(&call[0])?, last: day(&call[1])? })
}
