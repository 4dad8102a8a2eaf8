//! The arguments of a call, and how words become typed values.

use std::ops::Range;

use shakmaty::{Bitboard, Color, File, Rank, Role, Square};

use super::error::{Fault, Parsed, suggestion};
use super::signature::Kind;
use super::value::Value;
use super::{Comparison, Expr, Op, Set, limits};
use crate::chess::{Keyword, Phase, role_name};

#[derive(Clone)]
pub struct Argument {
    pub value: Value,
    pub span: Range<usize>,
}

pub fn is_any(word: &str) -> bool {
    word.eq_ignore_ascii_case("any")
}

impl Argument {
    /// Checks a word against its parameter's kind. Squares become a set, with `literal` saying of which sort.
    pub fn of_word(
        word: String,
        span: Range<usize>,
        kind: Kind,
        literal: fn(Bitboard) -> Set,
    ) -> Parsed<Argument> {
        let argument = Argument { value: Value::Word(word), span };
        let word = argument.text()?;
        match kind {
            Kind::Side if !is_any(word) => drop(argument.keyword::<Color>("a side", &["any"])?),
            Kind::Type => drop(argument.role()?),
            Kind::Op => drop(argument.op()?),
            Kind::Phase => drop(argument.phase()?),
            Kind::Number => drop(argument.number()?),
            Kind::File if !is_any(word) && !matches!(word.as_bytes(), [b'a'..=b'h' | b'A'..=b'H']) => {
                return Err(argument.is_not("a file: write a letter from a to h, or any"));
            }
            Kind::File | Kind::Squares | Kind::Set => {
                let squares = squares(word).map_err(|message| argument.fault(message))?;
                return Ok(Argument { value: literal(squares).into(), ..argument });
            }
            Kind::Side | Kind::Text | Kind::Condition => {}
        }
        Ok(argument)
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.span.clone(), message)
    }

    /// `"the word" is not {what}`.
    pub fn is_not(&self, what: &str) -> Fault {
        match &self.value {
            Value::Word(word) => {
                self.fault(format!("{:?} is not {what}", word.chars().take(100).collect::<String>()))
            }
            other => self.fault(format!("this is {}, not {what}", other.describe())),
        }
    }

    pub fn text(&self) -> Parsed<&str> {
        match &self.value {
            Value::Word(word) => Ok(word),
            _ => Err(self.is_not("a word")),
        }
    }

    /// One of the names of `K`. `others` are further words that the caller has already tried.
    pub fn keyword<K: Keyword>(&self, what: &str, others: &[&'static str]) -> Parsed<K> {
        let word = self.text()?;
        K::from_name(word.trim()).ok_or_else(|| {
            self.none_of(what, K::ALL.iter().map(|&(_, name)| name).chain(others.iter().copied()))
        })
    }

    pub fn none_of(&self, what: &str, known: impl IntoIterator<Item = &'static str>) -> Fault {
        let known: Vec<_> = known.into_iter().collect();
        let hint = suggestion(self.text().unwrap_or(""), known.iter().copied());
        self.is_not(&format!("{what} ({}){hint}", known.join(", ")))
    }

    /// A call is expanded for each colour before this is asked of `any`.
    pub fn side(&self) -> Parsed<Color> {
        self.keyword("a side", &[])
    }

    /// `None` for `any`.
    pub fn role(&self) -> Parsed<Option<Role>> {
        let word = self.text()?;
        match Role::ALL.into_iter().find(|&role| role_name(role).eq_ignore_ascii_case(word)) {
            None if !is_any(word) => Err(self.none_of("a type of piece", Role::ALL.map(role_name))),
            role => Ok(role),
        }
    }

    pub fn op(&self) -> Parsed<Op> {
        self.keyword("a comparison", &[])
    }

    pub fn phase(&self) -> Parsed<Phase> {
        self.keyword("a phase", &[])
    }

    pub fn number(&self) -> Parsed<i64> {
        let number = self
            .text()?
            .trim()
            .parse::<i64>()
            .ok()
            .filter(|number| number.unsigned_abs() <= limits::NUMBER as u64);
        number.ok_or_else(|| self.is_not("a whole number of at most 10^12"))
    }

    pub fn number_from(&self, least: i64) -> Parsed<usize> {
        let number = Some(self.number()?).filter(|&number| number >= least);
        let too_small = || self.is_not(&format!("allowed here: the least is {least}"));
        Ok(usize::try_from(number.ok_or_else(too_small)?).unwrap_or(usize::MAX / 2))
    }

    pub fn compared_with(&self, bound: &Argument) -> Parsed<Comparison> {
        Ok(Comparison::new(self.op()?, bound.number()?))
    }

    pub fn set(&self) -> Parsed<Set> {
        match &self.value {
            Value::Set(set) => Ok(set.clone()),
            Value::Condition { .. } => {
                Err(self.is_not("a set of squares; conditions are joined with `and` and `or`"))
            }
            _ => Err(self.is_not("a set of squares")),
        }
    }

    pub fn squares(&self) -> Parsed<Bitboard> {
        self.set()?.constant().ok_or_else(|| self.is_not("a fixed list of squares"))
    }

    pub fn condition(&self) -> Parsed<Expr> {
        match &self.value {
            Value::Condition { expr, .. } => Ok(expr.clone()),
            Value::Set(_) => Err(self.is_not("a condition; any(SET) asks whether it has a square")),
            Value::Number(..) | Value::PlyCount(_) => {
                Err(self.is_not("a condition; compare it, as in `... >= 2`"))
            }
            _ => Err(self.is_not("a condition")),
        }
    }
}

/// A list of squares, files, ranks and boxes, such as `d4 e 7 c3-f6`.
pub fn squares(text: &str) -> Result<Bitboard, String> {
    let end = |end: &str| match end.to_ascii_lowercase().as_bytes() {
        &[file @ b'a'..=b'h'] => File::from_char(file.into()).map(Bitboard::from),
        &[rank @ b'1'..=b'8'] => Rank::from_char(rank.into()).map(Bitboard::from),
        square => Square::from_ascii(square).ok().map(Bitboard::from),
    };
    let item = |item: &str| match item.split_once('-') {
        Some((first, last)) => {
            Some(bounding_box(end(first)? | end(last)?)).filter(|_| first.len() == last.len())
        }
        None if is_any(item) => Some(Bitboard::FULL),
        None => end(item),
    };
    let mut found = Bitboard::EMPTY;
    for word in
        text.split(|letter: char| letter.is_whitespace() || letter == ',').filter(|word| !word.is_empty())
    {
        found |= item(word).ok_or_else(|| {
            format!("{word:?} is not a square (d4), a file (d), a rank (7) or a box (c3-f6)")
        })?;
    }
    if found.any() { Ok(found) } else { Err("the list of squares is empty".to_owned()) }
}

fn bounding_box(corners: Bitboard) -> Bitboard {
    let spanned = |square: Square, coordinate: fn(Square) -> u32| {
        let corners = || corners.into_iter().map(coordinate);
        corners().any(|low| low <= coordinate(square)) && corners().any(|high| high >= coordinate(square))
    };
    let inside =
        |&square: &Square| spanned(square, |s| s.file() as u32) && spanned(square, |s| s.rank() as u32);
    Square::ALL.into_iter().filter(inside).collect()
}
