//! Calls: reading their arguments, and expanding the definition.

use shakmaty::Color;

use super::Parser;
use crate::chess::Keyword;
use crate::language::arguments::{Argument, is_any};
use crate::language::cursor::Cursor;
use crate::language::error::{Fault, Parsed, suggestion};
use crate::language::library::{Body, Definition, Yields};
use crate::language::signature::{Kind, Signature};
use crate::language::value::Value;
use crate::language::{Expr, Set};

impl Parser<'_> {
    pub(super) fn call(&mut self) -> Parsed<Argument> {
        let start = self.cursor.at();
        let name = self.cursor.word();
        let definition = self.library.find(name).ok_or_else(|| {
            let known = self
                .library
                .definitions()
                .map(Definition::name)
                .chain(self.scope.iter().map(|(name, _)| *name));
            let shown: String = name.chars().take(64).collect();
            Fault::new(self.cursor.since(start), format!("unknown name {shown:?}{}", suggestion(name, known)))
        })?;
        let signature = Signature::parse(&mut Cursor::new(&definition.signature))?;
        let mut arguments = Vec::new();
        if self.cursor.eat("(") && !self.cursor.eat(")") {
            loop {
                let Some(parameter) = signature.parameter(arguments.len()) else {
                    let here = self.cursor.at()..self.cursor.at() + self.cursor.peek_word().len();
                    return Err(Fault::new(here, format!("too many arguments for {}", definition.signature)));
                };
                arguments.push(self.argument(parameter.kind)?);
                if self.cursor.eat(")") {
                    break;
                } else if !self.cursor.eat(",") {
                    return Err(self.cursor.expected("',' or ')'"));
                }
            }
        }
        self.apply(definition, &signature, arguments, start)
    }

    /// Calls a definition with words that come from outside any query text.
    pub fn call_with(&mut self, definition: &Definition, words: &[String]) -> Parsed<Argument> {
        let signature = Signature::parse(&mut Cursor::new(&definition.signature))?;
        let argument = |(place, word): (usize, &String)| match signature
            .parameter(place)
            .map(|parameter| parameter.kind)
        {
            Some(Kind::Set | Kind::Condition) => {
                Parser::new(Cursor::new(word), self.library, self.budget).whole()
            }
            Some(kind) => Argument::of_word(word.clone(), 0..0, kind, self.literal),
            None => Err(Fault::new(0..0, format!("too many arguments for {}", definition.signature))),
        };
        let arguments = words.iter().enumerate().map(argument).collect::<Parsed<_>>()?;
        self.apply(definition, &signature, arguments, 0)
    }

    fn argument(&mut self, kind: Kind) -> Parsed<Argument> {
        let start = self.cursor.at();
        match kind {
            Kind::Set => return self.expression().and_then(|argument| argument.set().map(|_| argument)),
            Kind::Condition => return self.condition_argument(),
            Kind::Side if self.cursor.eat_keyword("enemy") => return self.nested(Parser::enemy),
            _ => {}
        }
        let word = match self.cursor.quoted()? {
            Some(text) => text,
            None => match (self.cursor.bare(), kind) {
                ("", _) => return Err(self.cursor.expected("an argument")),
                (bare, _) => match self.bound(bare) {
                    None => bare.to_owned(),
                    Some(Value::Word(word)) => word.clone(),
                    Some(value) => return self.built(start, value.clone()),
                },
            },
        };
        Argument::of_word(word, self.cursor.since(start), kind, self.literal)
    }

    /// Any argument may be quoted, a condition too.
    fn condition_argument(&mut self) -> Parsed<Argument> {
        let mut ahead = self.cursor.clone();
        let start = ahead.at();
        let argument = match ahead.quoted()?.filter(|_| ahead.rest().starts_with([',', ')'])) {
            Some(text) => {
                self.cursor = ahead;
                let span = self.cursor.since(start);
                let read = Parser::new(Cursor::new(&text), self.library, self.budget)
                    .with_scope(self.scope.clone())
                    .whole();
                Argument { value: read.map_err(|fault| Fault::new(span.clone(), fault.message))?.value, span }
            }
            None => self.expression()?,
        };
        argument.condition().map(|_| argument)
    }

    /// `enemy(side)`, after its name.
    fn enemy(&mut self) -> Parsed<Argument> {
        self.cursor.expect("(")?;
        let side = self.argument(Kind::Side)?;
        self.cursor.expect(")")?;
        Ok(Argument { value: Value::Word((!side.side()?).name().to_owned()), ..side })
    }

    fn apply(
        &self,
        definition: &Definition,
        signature: &Signature,
        mut arguments: Vec<Argument>,
        start: usize,
    ) -> Parsed<Argument> {
        let span = self.cursor.since(start);
        for parameter in signature.parameters.iter().skip(arguments.len()) {
            let missing =
                || Fault::new(span.clone(), format!("{} lacks its {}", definition.signature, parameter.name));
            let default = parameter.default.clone().ok_or_else(missing)?;
            arguments.push(Argument::of_word(default, span.clone(), parameter.kind, self.literal)?);
        }
        let value = self.for_each_side(definition, signature, &mut arguments, start)?;
        self.built(start, value)
    }

    /// `any` side means: for white, or for black.
    fn for_each_side(
        &self,
        definition: &Definition,
        signature: &Signature,
        arguments: &mut [Argument],
        start: usize,
    ) -> Parsed<Value> {
        let is_open = |&place: &usize| {
            signature.parameters[place].kind == Kind::Side && arguments[place].text().is_ok_and(is_any)
        };
        let Some(place) = (0..signature.parameters.len()).find(is_open) else {
            return self.expand(definition, signature, arguments, start);
        };
        let any = arguments[place].value.clone();
        let mut expand_for = |color: Color| {
            arguments[place].value = Value::Word(color.name().to_owned());
            self.built(start, self.for_each_side(definition, signature, arguments, start)?)
        };
        let (white, black) = (expand_for(Color::White)?, expand_for(Color::Black)?);
        arguments[place].value = any;
        match white.value {
            Value::Set(set) => Ok(Set::or([set, black.set()?]).into()),
            Value::Condition { expr, .. } => Ok(Expr::or([expr, black.condition()?]).into()),
            _ => Err(arguments[place].fault(format!("{} needs a side: white or black", signature.name))),
        }
    }

    fn expand(
        &self,
        definition: &Definition,
        signature: &Signature,
        arguments: &[Argument],
        start: usize,
    ) -> Parsed<Value> {
        let text = match &definition.body {
            Body::Text(text) => text,
            Body::Native(..) if arguments.iter().any(|argument| matches!(argument.value, Value::AnyText)) => {
                return Ok(match definition.yields {
                    Yields::Set => Set::EMPTY.into(),
                    Yields::Game => Expr::Constant(true).into(),
                    _ => Expr::any(Set::EMPTY).into(),
                });
            }
            Body::Native(_, build) => return build(arguments),
        };
        let names = signature.parameters.iter().map(|parameter| parameter.name.as_str());
        let scope = names.zip(arguments.iter().map(|argument| argument.value.clone())).collect();
        let mut body = Parser::new(Cursor::new(text), self.library, self.budget).with_scope(scope);
        body.literal = if definition.is_builtin() { Set::Fixed } else { Set::Squares };
        match body.whole() {
            Ok(Argument { value: Value::Condition { expr, .. }, .. }) => Ok(expr.into()),
            Ok(argument) => Ok(argument.value),
            Err(Fault { message, .. }) => {
                let plain = definition.is_builtin() || self.budget.exceeded.get();
                let message = if plain { message } else { format!("in {}: {message}", signature.name) };
                Err(Fault::new(self.cursor.since(start), message))
            }
        }
    }
}
