//! Library files: `define name(parameters) = expression`, one after another.

use std::path::PathBuf;

use shakmaty::Bitboard;

use super::{Body, Definition, Library, Yields};
use crate::language::arguments::{self, Argument};
use crate::language::cursor::Cursor;
use crate::language::error::{Fault, Parsed, same_name};
use crate::language::parser::{Budget, Parser};
use crate::language::query::check_size;
use crate::language::signature::{Kind, Parameter, Signature};
use crate::language::value::Value;
use crate::language::{Expr, Level, QueryError, Set};
use crate::pgn::read_text_file;

const RESERVED: [&str; 5] = ["and", "or", "not", "define", "enemy"];

impl Library {
    /// The definitions of these files, in this order.
    pub(crate) fn read(paths: &[PathBuf]) -> crate::Result<Library> {
        let mut library = Library::default();
        for path in paths {
            library.define(&read_text_file(path)?, &path.to_string_lossy())?;
        }
        Ok(library)
    }

    /// Adds the definitions in `text`, or none of them. `origin` names the text in errors.
    /// A definition may use the built-in names and those before it.
    pub fn define(&mut self, text: &str, origin: &str) -> Result<(), QueryError> {
        check_size(text)?;
        let mut extended = self.clone();
        let mut cursor = Cursor::new(text);
        while !cursor.rest().is_empty() {
            let definition = extended.read_definition(text, &mut cursor);
            extended.defined.push(definition.map_err(|fault| fault.locate(text, Some(origin)))?);
        }
        extended.sources.push(text.to_owned());
        *self = extended;
        Ok(())
    }

    fn read_definition<'t>(&self, text: &'t str, cursor: &mut Cursor<'t>) -> Parsed<Definition> {
        let meaning = comment_above(&text[..cursor.at()]);
        if !cursor.eat_keyword("define") {
            return Err(cursor.expected("`define`"));
        }
        let start = cursor.at();
        let signature = Signature::parse(cursor)?;
        let signature_span = cursor.since(start);
        let fault = |message: String| Fault::new(signature_span.clone(), message);
        self.check_name(&signature).map_err(fault)?;
        cursor.expect("=")?;

        let samples =
            signature.parameters.iter().map(|parameter| Ok((parameter.name.as_str(), sample(parameter)?)));
        let scope = samples.collect::<Parsed<_>>().map_err(|error| fault(error.message))?;
        let budget = Budget::default();
        let mut parser = Parser::new(cursor.clone(), self, &budget).with_scope(scope);
        let body = parser.expression()?;
        let yields = match &body.value {
            Value::Set(_) => Yields::Set,
            Value::Number(..) | Value::PlyCount(_) => Yields::Number,
            _ => match body.condition()? {
                expr if expr.level() == Level::Game => Yields::Game,
                expr if expr.fits_a_board() => Yields::Position,
                _ => Yields::Trace,
            },
        };
        cursor.advance(body.span.end - cursor.at());
        cursor.eat(";");
        Ok(Definition {
            signature: text[signature_span].to_owned().into(),
            yields,
            meaning: meaning.into(),
            notes: "",
            example: None,
            body: Body::Text(text[body.span].to_owned().into()),
        })
    }

    fn check_name(&self, signature: &Signature) -> Result<(), String> {
        let name = &signature.name;
        match self.find(name) {
            Some(known) if known.is_builtin() => {
                Err(format!("{name} would shadow the built-in {}", known.name()))
            }
            Some(_) => Err(format!("{name} is already defined")),
            None if RESERVED.iter().any(|word| same_name(word, name)) => {
                Err(format!("{name} is a reserved word"))
            }
            None if name.len() == 2 && arguments::squares(name).is_ok() => Err(format!("{name} is a square")),
            None if signature.variadic => Err("only built-ins take a varying number of arguments".to_owned()),
            None => Ok(()),
        }
    }
}

/// An argument to try a definition with, so that its errors show when it is loaded.
fn sample(parameter: &Parameter) -> Parsed<Value> {
    let of_word = |word: &str| {
        Argument::of_word(word.to_owned(), 0..0, parameter.kind, Set::Squares).map(|word| word.value)
    };
    parameter.default.as_deref().map(of_word).transpose()?;
    match parameter.kind {
        Kind::Side => of_word("white"),
        Kind::File | Kind::Squares | Kind::Set => Ok(Set::Squares(Bitboard::CENTER).into()),
        Kind::Type => of_word("queen"),
        Kind::Op => of_word("="),
        Kind::Phase => of_word("endgame"),
        Kind::Number => of_word("1"),
        Kind::Text => Ok(Value::AnyText),
        Kind::Condition => Ok(Expr::any(Set::EMPTY).into()),
    }
}

/// The comment lines that end `text`, as one line.
fn comment_above(text: &str) -> String {
    let lines = text.trim_end_matches([' ', '\t']).lines().rev();
    let mut comment: Vec<_> = lines.map_while(|line| line.trim().strip_prefix('#')).map(str::trim).collect();
    comment.reverse();
    comment.join(" ")
}
