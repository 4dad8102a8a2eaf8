//! Reads expressions. Calls are resolved and expanded as they are read, because what an argument
//! looks like depends on its parameter: `B20-B99` is a range there, and a difference elsewhere.

mod call;
mod operators;

use std::cell::Cell;
use std::ops::Range;

use shakmaty::Bitboard;

use super::arguments::{self, Argument};
use super::cursor::Cursor;
use super::error::{Fault, Parsed, same_name};
use super::signature::Kind;
use super::value::Value;
use super::{Library, Set, limits};

/// What a whole query may still spend, shared by the parsers of the definitions that it uses.
#[derive(Default)]
pub struct Budget {
    nesting: Cell<usize>,
    effort: Cell<usize>,
    exceeded: Cell<bool>,
}

pub struct Parser<'a> {
    pub cursor: Cursor<'a>,
    library: &'a Library,
    budget: &'a Budget,
    /// The parameters of the definition being read, with their arguments.
    scope: Vec<(&'a str, Value)>,
    /// Makes a set of squares that are written here.
    literal: fn(Bitboard) -> Set,
}

impl<'a> Parser<'a> {
    pub fn new(cursor: Cursor<'a>, library: &'a Library, budget: &'a Budget) -> Parser<'a> {
        Parser { cursor, library, budget, scope: Vec::new(), literal: Set::Squares }
    }

    pub fn with_scope(self, scope: Vec<(&'a str, Value)>) -> Parser<'a> {
        Parser { scope, ..self }
    }

    /// An expression that takes all of the text.
    pub fn whole(&mut self) -> Parsed<Argument> {
        let value = self.expression()?;
        if self.cursor.rest().is_empty() {
            Ok(value)
        } else {
            Err(self.cursor.expected("`and`, `or` or the end"))
        }
    }

    pub fn expression(&mut self) -> Parsed<Argument> {
        self.nested(Parser::disjunction)
    }

    fn nested(&mut self, read: fn(&mut Self) -> Parsed<Argument>) -> Parsed<Argument> {
        let nesting = self.budget.nesting.get();
        if nesting == limits::NESTING {
            let here = self.cursor.at()..self.cursor.at() + 1;
            return Err(self.past_limit(here, format!("nested deeper than the limit of {}", limits::NESTING)));
        }
        self.budget.nesting.set(nesting + 1);
        let value = read(self);
        self.budget.nesting.set(nesting);
        value
    }

    fn past_limit(&self, span: Range<usize>, what: String) -> Fault {
        self.budget.exceeded.set(true);
        Fault::new(span, format!("the query is {what}"))
    }

    /// Charges a new value to the budget, and gives it the span from `start`.
    fn built(&self, start: usize, value: Value) -> Parsed<Argument> {
        let argument = Argument { value, span: self.cursor.since(start) };
        self.charge(&argument)?;
        Ok(argument)
    }

    fn charge(&self, argument: &Argument) -> Parsed<()> {
        let extent = argument.value.extent();
        self.budget.effort.set(self.budget.effort.get() + extent.operations + 8);
        let problem = if extent.depth > limits::DEPTH {
            format!("deeper than the limit of {} once its definitions are expanded", limits::DEPTH)
        } else if extent.operations > limits::OPERATIONS || self.budget.effort.get() > limits::EFFORT {
            format!(
                "larger than the limit of {} operations once its definitions are expanded",
                limits::OPERATIONS
            )
        } else {
            return Ok(());
        };
        Err(self.past_limit(argument.span.clone(), problem))
    }

    fn bound(&self, name: &str) -> Option<&Value> {
        self.scope.iter().find(|(parameter, _)| same_name(parameter, name)).map(|(_, value)| value)
    }

    /// A parenthesis, a number, squares, a parameter or a call.
    fn primary(&mut self) -> Parsed<Argument> {
        let start = self.cursor.at();
        if self.cursor.eat("(") {
            let inner = self.expression()?;
            self.cursor.expect(")")?;
            return Ok(Argument { span: self.cursor.since(start), ..inner });
        }
        if let Some(text) = self.cursor.quoted()? {
            return Argument::of_word(text, self.cursor.since(start), Kind::Squares, self.literal);
        }
        let word = self.cursor.peek_word();
        if word.is_empty() {
            return Err(self.cursor.expected("a predicate"));
        }
        let is_call = self.cursor.rest()[word.len()..].trim_start().starts_with('(');
        let value = match self.bound(word).filter(|_| !is_call) {
            Some(value) => value.clone(),
            None if word.starts_with(|letter: char| letter.is_ascii_digit()) => Value::Word(word.to_owned()),
            None => return self.squares_or_call(word),
        };
        self.cursor.word();
        let argument = self.built(start, value)?;
        match argument.value {
            Value::Word(_) => {
                Ok(Argument { value: Value::Number(Vec::new(), argument.number()?), ..argument })
            }
            _ => Ok(argument),
        }
    }

    fn squares_or_call(&mut self, word: &str) -> Parsed<Argument> {
        let start = self.cursor.at();
        let rest = self.cursor.rest();
        // Without spaces, `c3-f6` is a box and not a difference.
        let spellings = [rest.get(..5).filter(|text| text.as_bytes()[2] == b'-'), Some(word)];
        for text in spellings.into_iter().flatten().filter(|_| word.len() == 2) {
            if let Ok(squares) = arguments::squares(text) {
                self.cursor.advance(text.len());
                return self.built(start, (self.literal)(squares).into());
            }
        }
        self.call()
    }
}
