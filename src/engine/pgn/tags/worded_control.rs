//! This module parses time controls written in words or shorthand, such as `90 min for 40 moves, then 30 min, with 30
//! sec per move`, `90'/40 + 30' + 30"` and `40/120, SD/30 d5`.
//!
//! Organisers often type the TimeControl tag by hand. The text is split into tokens, which are matched phrase by
//! phrase. One unknown word makes the whole time control unknown.

use crate::chess::{Period, Schedule};

const MINUTE: f64 = 60.0;
const HOUR: f64 = 3600.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token {
    Number(f64),
    /// A unit of time, with its length in seconds.
    Unit(f64),
    Plus,
    /// A separator such as `/`, `per` or `for`.
    Per,
    Move,
    /// The word `G`, `SD` or `game`. In a text that has one, times without a unit are minutes.
    Game,
    Bonus(Bonus),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Bonus {
    Increment,
    Delay,
}

use Token::{Game, Move, Number, Per, Plus, Unit};

/// The words that carry no meaning in a time control, and are skipped.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "a", "added", "additional", "all", "an", "and", "blitz", "by", "classical", "death", "end", "finish", "first",
    "fischer", "followed", "from", "next", "of", "player", "rapid", "remaining", "rest", "side", "simple",
    "standard", "starting", "sudden", "the", "then", "to", "with",
];

/// Parses a time control. `text` must be in lower case, and `unit` is the number of seconds that a time without a unit
/// stands for. Returns `None` if any word is unknown.
pub fn read(text: &str, unit: f64) -> Option<Schedule> {
    let tokens = tokens(text)?;
    if tokens.iter().all(|token| matches!(token, Number(_) | Plus | Per)) {
        return None;
    }
    let mut reader =
        Reader { bare_unit: if tokens.contains(&Game) { MINUTE } else { unit }, ..Reader::default() };
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        rest = reader.phrase(rest)?;
    }
    reader.finish()
}

fn tokens(text: &str) -> Option<Vec<Token>> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start_matches(is_gap));
    while let Some(first) = rest.chars().next() {
        let run = |fits: fn(char) -> bool| rest.find(|letter| !fits(letter)).unwrap_or(rest.len());
        let len = match first {
            '0'..='9' => run(|letter| letter.is_ascii_digit() || letter == '.'),
            '\'' => run(|letter| letter == '\''),
            _ if first.is_alphabetic() => run(char::is_alphabetic),
            _ => first.len_utf8(),
        };
        if !FILLERS.contains(&&rest[..len]) {
            tokens.push(token(&rest[..len], tokens.last().copied())?);
        }
        rest = rest[len..].trim_start_matches(is_gap);
    }
    Some(tokens)
}

fn is_gap(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, ',' | ';' | '.' | '(' | ')' | '-')
}

fn token(word: &str, before: Option<Token>) -> Option<Token> {
    Some(match word {
        "m" if before == Some(Per) => Move,
        "move" | "moves" | "mv" | "mvs" => Move,
        "s" | "sec" | "secs" | "second" | "seconds" | "\"" | "''" | "″" => Unit(1.0),
        "m" | "mn" | "min" | "mins" | "minute" | "minutes" | "'" | "′" | "’" => Unit(MINUTE),
        "h" | "hr" | "hrs" | "hour" | "hours" => Unit(HOUR),
        "+" | "plus" => Plus,
        "/" | "per" | "for" | "in" | "each" | "every" => Per,
        "g" | "sd" | "game" => Game,
        "inc" | "increment" | "bonus" => Token::Bonus(Bonus::Increment),
        "d" | "delay" | "bronstein" => Token::Bonus(Bonus::Delay),
        _ if word.starts_with(|first: char| first.is_ascii_digit()) => Number(word.parse().ok()?),
        _ => return None,
    })
}

/// The state of the parser between two phrases.
#[derive(Default)]
struct Reader {
    bare_unit: f64,
    periods: Vec<Period>,
    /// The increment, in seconds, of the periods that do not name their own.
    increment: Option<f64>,
    delay: f64,
    is_partial: bool,
    /// The number of moves that the words so far give to the next period.
    next_moves: Option<u32>,
    /// The kind of bonus that the words so far announce for the next time.
    next_bonus: Option<Bonus>,
    follows_plus: bool,
}

impl Reader {
    /// Consumes the first phrase of `tokens`, and returns the remaining tokens.
    fn phrase<'a>(&mut self, tokens: &'a [Token]) -> Option<&'a [Token]> {
        Some(match *tokens {
            [Number(moves), Per, Number(_), ..] => self.moves_of_next(moves, &tokens[2..]),
            [Number(moves), Move, Per, Number(_), ..] => self.moves_of_next(moves, &tokens[3..]),
            [Number(moves), Move, ref rest @ ..] => match self.periods.last_mut() {
                Some(last) if last.moves.is_none() => {
                    last.moves = count(moves);
                    rest
                }
                _ => self.moves_of_next(moves, rest),
            },
            [Number(hours), Unit(HOUR), Number(minutes), Unit(MINUTE), ref rest @ ..] => {
                self.time(hours * 60.0 + minutes, Some(MINUTE), rest)
            }
            [Number(number), Unit(unit), ref rest @ ..] => self.time(number, Some(unit), rest),
            [Number(number), ref rest @ ..] => self.time(number, None, rest),
            // This matches "from move 41". A schedule cannot express a start after move 1, so it is marked partial.
            [Move, Number(first), ref rest @ ..] => {
                self.is_partial |= first != 1.0;
                rest
            }
            [Token::Bonus(bonus), ref rest @ ..] => {
                self.next_bonus = Some(bonus);
                rest
            }
            [sign @ (Plus | Game), ref rest @ ..] => {
                self.follows_plus = sign == Plus;
                rest
            }
            [Per | Move, ref rest @ ..] => rest,
            [Unit(_), ..] | [] => return None,
        })
    }

    fn moves_of_next<'a>(&mut self, moves: f64, rest: &'a [Token]) -> &'a [Token] {
        self.next_moves = count(moves);
        rest
    }

    /// Records a time as a period, an increment or a delay, depending on the words around it. Returns the remaining
    /// tokens.
    fn time<'a>(&mut self, number: f64, unit: Option<f64>, after: &'a [Token]) -> &'a [Token] {
        let (named_after, rest) = match *after {
            // In `G/60 d5` the word belongs to the next time.
            [Token::Bonus(_), Number(_), ..] | [Token::Bonus(_), Per, Number(_), ..] => (None, after),
            [Token::Bonus(bonus), Per, Move, ref rest @ ..]
            | [Per, Move, Token::Bonus(bonus), ref rest @ ..]
            | [Token::Bonus(bonus), ref rest @ ..] => (Some(bonus), rest),
            [Per, Move, ref rest @ ..] | [Per, Per, Move, ref rest @ ..] => (Some(Bonus::Increment), rest),
            _ => (None, after),
        };
        let follows_last_period = self.periods.last().is_some_and(|last| last.moves.is_none());
        let is_added = std::mem::take(&mut self.follows_plus) || follows_last_period;
        let looks_like_increment =
            is_added && self.next_moves.is_none() && unit.is_none_or(|unit| unit == 1.0);
        let seconds = number * unit.unwrap_or(1.0);
        match self.next_bonus.take().or(named_after) {
            Some(Bonus::Delay) => self.delay = seconds,
            Some(Bonus::Increment) => self.add_increment(seconds),
            None if looks_like_increment => self.add_increment(seconds),
            None => {
                self.is_partial |= follows_last_period;
                return self.period(number * unit.unwrap_or(self.bare_unit), rest);
            }
        }
        rest
    }

    fn period<'a>(&mut self, seconds: f64, after: &'a [Token]) -> &'a [Token] {
        let (moves, rest) = match *after {
            // In `90'/40m` the letter stands for moves.
            [Per, Number(moves), Move | Unit(MINUTE), ref rest @ ..]
            | [Per, Number(moves), ref rest @ ..] => (count(moves), rest),
            _ => (None, after),
        };
        let moves = self.next_moves.take().or(moves);
        self.periods.push(Period { moves, seconds, increment: self.increment.unwrap_or(0.0) });
        rest
    }

    /// Records an increment. The first one applies from the start of the game, and a later one from its own period on.
    fn add_increment(&mut self, seconds: f64) {
        let first = if self.increment.is_none() { 0 } else { self.periods.len().saturating_sub(1) };
        for period in &mut self.periods[first..] {
            period.increment = seconds;
        }
        self.increment = Some(seconds);
    }

    fn finish(mut self) -> Option<Schedule> {
        if self.next_moves.is_some() {
            return None;
        }
        // If the text gives only a time for each move, unused time does not carry over.
        if self.periods.is_empty() {
            self.periods.push(Period { moves: None, seconds: 0.0, increment: self.increment? });
            self.is_partial = true;
        }
        let first = self.periods.remove(0);
        Some(Schedule { first, later: self.periods, delay: self.delay, is_partial: self.is_partial })
    }
}

fn count(moves: f64) -> Option<u32> {
    Some(moves as u32).filter(|&moves| moves > 0)
}
