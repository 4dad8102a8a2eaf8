//! Header predicates.

use std::ops::RangeInclusive;

use shakmaty::Color::{self, Black, White};

use super::Yields::Game;
use super::{Definition, defined, native};
use crate::chess::{Date, Eco, Keyword, Outcome, Speed, Termination};
use crate::language::arguments::Argument;
use crate::language::error::Parsed;
use crate::language::glob::Glob;
use crate::language::value::Value;
use crate::language::{Expr, Field, HeaderTest};

pub const ALL: &[Definition] = &[
    native(Game, "eco_eq(code: text)", "The ECO code is this one: `eco_eq(B90)`", "", |a| {
        let code = eco(a[0].text()?).ok_or_else(|| a[0].is_not("an ECO code from A00 to E99"))?;
        within(Field::Eco, code..=code)
    })
    .note("A suffix on the tag, as in `B90a`, is ignored."),
    native(Game, "eco_in(range: text)", "The ECO code lies in a closed range: `eco_in(B20-B99)`", "", |a| {
        within(Field::Eco, range(&a[0], eco, "a range of ECO codes such as B20-B99")?)
    }),
    native(Game, "result(result: text)", "`W`, `B`, `D` or `decisive`; also `\"1-0\"`, `\"0-1\"` and `\"1/2-1/2\"`", "", result),
    native(Game, "termination(kind: text, ...)", "Any of `normal`, `time`, `abandoned`, `rules`, `adjudication`, `unterminated`, `other`", "", |a| {
        one_of::<Termination>(Field::Termination, "a termination", a)
    }),
    native(Game, "white_elo_ge(n: number)", "White's rating is at least n", "", |a| within(Field::Rating(White), a[0].number()?..=i64::MAX)),
    native(Game, "white_elo_le(n: number)", "White's rating is at most n", "", |a| within(Field::Rating(White), i64::MIN..=a[0].number()?)),
    native(Game, "white_elo_between(low: number, high: number)", "White's rating lies in the closed range", "", |a| {
        within(Field::Rating(White), a[0].number()?..=a[1].number()?)
    }),
    native(Game, "black_elo_ge(n: number)", "Black's rating is at least n", "", |a| within(Field::Rating(Black), a[0].number()?..=i64::MAX)),
    native(Game, "black_elo_le(n: number)", "Black's rating is at most n", "", |a| within(Field::Rating(Black), i64::MIN..=a[0].number()?)),
    native(Game, "black_elo_between(low: number, high: number)", "Black's rating lies in the closed range", "", |a| {
        within(Field::Rating(Black), a[0].number()?..=a[1].number()?)
    }),
    defined(Game, "both_elo_ge(n: number)", "Both ratings are at least n", "white_elo_ge(n) and black_elo_ge(n)"),
    native(Game, "elo_diff(op, n: number)", "White's rating minus Black's compares so", "", |a| {
        header(HeaderTest::RatingGap(a[0].compared_with(&a[1])?))
    }),
    defined(Game, "gm", "Both players are rated 2500 or more", "both_elo_ge(2500)"),
    defined(Game, "master", "Both players are rated 2200 or more", "both_elo_ge(2200)"),
    native(Game, "tc_category(category: text, ...)", "Any of `ultrabullet`, `bullet`, `blitz`, `rapid`, `classical`, `correspondence`", "", |a| {
        one_of::<Speed>(Field::Speed, "a time control category", a)
    })
    .note("By base + 40 x increment of the first period, with bounds at 30, 180, 480 and 1500 seconds. Correspondence is Lichess's `-`, or days per move."),
    native(Game, "year_eq(year: number)", "Played in that year, by Date or else UTCDate", "", |a| {
        header(HeaderTest::years(a[0].number()?..=a[0].number()?))
    }),
    native(Game, "year_in(range: text)", "Played in a closed range of years: `year_in(1990-1999)`", "", |a| {
        header(HeaderTest::years(range(&a[0], |year| year.parse().ok(), "a range of years such as 1990-1999")?))
    }),
    native(Game, "date_in(first: text, last: text)", "Played in a closed range of days: `date_in(\"2020-03-01\", \"2020-08-31\")`", "", date_in)
        .note("The game needs year, month and day."),
    native(Game, "white_name(pattern: text)", "White's whole name fits, ignoring case; `*` is any run of characters", "", |a| player(White, &a[0])),
    native(Game, "black_name(pattern: text)", "The same for Black", "", |a| player(Black, &a[0])),
    defined(Game, "played_by(pattern: text)", "The same for either player", "white_name(pattern) or black_name(pattern)"),
    native(Game, "tag(name: text, pattern: text)", "The value of a tag fits in the same way", "", |a| {
        header(HeaderTest::Tag { name: a[0].text()?.to_owned(), pattern: Glob::new(a[1].text()?), colors_swapped: false })
    })
    .note("It reads the games Parquet, so it is slower than the other header predicates and runs after them."),
    defined(Game, "opening(pattern: text)", "The name of the opening fits in the same way", "tag(Opening, pattern)"),
    native(Game, "min_ply(n: number)", "At least n half-moves were played", "", |a| within(Field::Plies, a[0].number()?..=i64::MAX)),
    native(Game, "max_ply(n: number)", "At most n half-moves were played", "", |a| within(Field::Plies, i64::MIN..=a[0].number()?)),
];

fn header(test: HeaderTest) -> Parsed<Value> {
    Ok(Expr::Header(test).into())
}

fn within(field: Field, range: RangeInclusive<i64>) -> Parsed<Value> {
    header(HeaderTest::Within(field, range))
}

fn player(color: Color, pattern: &Argument) -> Parsed<Value> {
    header(HeaderTest::Player(color, Glob::new(pattern.text()?)))
}

fn eco(text: &str) -> Option<i64> {
    Eco::from_prefix(text).filter(|_| text.len() == 3).map(|eco| eco.index().into())
}

/// `first-last`, or one value.
fn range(argument: &Argument, read: fn(&str) -> Option<i64>, what: &str) -> Parsed<RangeInclusive<i64>> {
    let text = argument.text()?;
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (read(first.trim()), read(last.trim())) {
        (Some(first), Some(last)) if first <= last => Ok(first..=last),
        (Some(_), Some(_)) => Err(argument.fault("this range ends before it starts")),
        _ => Err(argument.is_not(what)),
    }
}

fn one_of<K: Keyword>(field: Field, what: &str, arguments: &[Argument]) -> Parsed<Value> {
    let test =
        |argument: &Argument| Ok(Expr::Header(HeaderTest::is(field, argument.keyword::<K>(what, &[])?)));
    Ok(Expr::or(arguments.iter().map(test).collect::<Parsed<Vec<_>>>()?).into())
}

fn result(a: &[Argument]) -> Parsed<Value> {
    let outcomes = match a[0].text()?.to_ascii_lowercase().as_str() {
        "w" => vec![Outcome::WhiteWins],
        "b" => vec![Outcome::BlackWins],
        "d" => vec![Outcome::Draw],
        "decisive" => vec![Outcome::WhiteWins, Outcome::BlackWins],
        _ => vec![a[0].keyword("a result", &["W", "B", "D", "decisive"])?],
    };
    Ok(Expr::or(outcomes.into_iter().map(|outcome| Expr::Header(HeaderTest::is(Field::Outcome, outcome))))
        .into())
}

fn date_in(a: &[Argument]) -> Parsed<Value> {
    let day = |argument: &Argument| {
        let parts: Option<Vec<u32>> =
            argument.text()?.split(['-', '.']).map(|part| part.parse().ok()).collect();
        let date = parts
            .and_then(|parts| <[u32; 3]>::try_from(parts).ok())
            .and_then(|[year, month, day]| Date::new(year, month, day));
        let date = date.filter(|date| date.complete().is_some());
        date.map(|date| i64::from(date.0)).ok_or_else(|| argument.is_not("a date such as 2020-03-01"))
    };
    let days = HeaderTest::Within(Field::Date, day(&a[0])?..=day(&a[1])?);
    Ok(Expr::and([days, HeaderTest::known(Field::Month), HeaderTest::known(Field::Day)].map(Expr::Header))
        .into())
}
