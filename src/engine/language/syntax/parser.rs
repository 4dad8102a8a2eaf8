//! This module parses expressions, and files of definitions, by recursive descent.
//!
//! From the loosest to the tightest, the operators are `or`, `and`, `not`, comparisons, `|`, `&`, `+` and `-`, `*`, and
//! the prefixes `~` and `-`. The arguments of a call are read according to the kinds of its parameters. The recursion
//! is bounded by [`limits::NESTING`], so no text can overflow the stack.

use super::cursor::Cursor;
use super::{Connective, Form, Kind, Parameter, Prefix, Sign, Signature, Signatures, Syntax, signature};
use crate::chess::Keyword;
use crate::error::QueryErrorKind;
use crate::language::argument::is_any;
use crate::language::diagnostic::{Diagnostic, Parsed, TextSpan};
use crate::language::names::same_name;
use crate::language::{Op, limits, squares};

/// Parses all of `text` as one expression. If it is the body of a definition, `parameters` are that definition's.
pub fn parse(text: &str, signatures: &dyn Signatures, parameters: &[Parameter]) -> Parsed<Syntax> {
    Parser::new(Cursor::new(text), signatures, parameters).whole()
}

struct Parser<'t, 's> {
    cursor: Cursor<'t>,
    signatures: &'s dyn Signatures,
    parameters: &'s [Parameter],
    nesting: usize,
    /// The span of the quoted condition that is being parsed, or `None` outside one. Offsets in the unquoted text do
    /// not fit the caller's text, so every node in it gets this span.
    quotes: Option<TextSpan>,
}

type Rule<'t, 's> = fn(&mut Parser<'t, 's>) -> Parsed<Syntax>;

impl<'t, 's> Parser<'t, 's> {
    fn new(cursor: Cursor<'t>, signatures: &'s dyn Signatures, parameters: &'s [Parameter]) -> Self {
        Parser { cursor, signatures, parameters, nesting: 0, quotes: None }
    }

    fn whole(&mut self) -> Parsed<Syntax> {
        let syntax = self.expression()?;
        if !self.cursor.rest().is_empty() {
            return Err(self.cursor.expected("`and`, `or` or the end"));
        }
        Ok(syntax)
    }

    fn expression(&mut self) -> Parsed<Syntax> {
        self.nested(Parser::disjunction)
    }

    /// Runs `rule` one level deeper. Every recursive rule goes through here, which bounds the stack.
    fn nested(&mut self, rule: Rule<'t, 's>) -> Parsed<Syntax> {
        if self.nesting == limits::NESTING {
            return Err(Diagnostic::nested_too_deep(&(self.cursor.at()..self.cursor.at() + 1)));
        }
        self.nesting += 1;
        let syntax = rule(self);
        self.nesting -= 1;
        syntax
    }

    /// Makes a node that spans everything read since `start`.
    fn node(&self, start: usize, form: Form) -> Syntax {
        Syntax { form, span: self.quotes.clone().unwrap_or_else(|| self.cursor.since(start)) }
    }

    fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| same_name(&parameter.name, name))
    }

    fn disjunction(&mut self) -> Parsed<Syntax> {
        self.chain(Connective::Or, Parser::conjunction)
    }

    fn conjunction(&mut self) -> Parsed<Syntax> {
        self.chain(Connective::And, Parser::negation)
    }

    fn union(&mut self) -> Parsed<Syntax> {
        self.chain(Connective::Union, Parser::intersection)
    }

    fn intersection(&mut self) -> Parsed<Syntax> {
        self.chain(Connective::Intersection, Parser::sum)
    }

    fn product(&mut self) -> Parsed<Syntax> {
        self.chain(Connective::Product, Parser::unary)
    }

    fn chain(&mut self, connective: Connective, operand: Rule<'t, 's>) -> Parsed<Syntax> {
        let start = self.cursor.at();
        let first = operand(self)?;
        if !self.eat_connective(connective) {
            return Ok(first);
        }
        let mut operands = vec![first, operand(self)?];
        while self.eat_connective(connective) {
            operands.push(operand(self)?);
        }
        Ok(self.node(start, Form::Chain(connective, operands)))
    }

    fn eat_connective(&mut self, connective: Connective) -> bool {
        match connective {
            Connective::Or => self.cursor.eat("||") || self.cursor.eat_keyword("or"),
            Connective::And => self.cursor.eat("&&") || self.cursor.eat_keyword("and"),
            Connective::Union => self.cursor.eat_unless("|", "||"),
            Connective::Intersection => self.cursor.eat_unless("&", "&&"),
            Connective::Product => self.cursor.eat("*"),
        }
    }

    fn negation(&mut self) -> Parsed<Syntax> {
        let start = self.cursor.at();
        if !(self.cursor.eat_unless("!", "!=") || self.cursor.eat_keyword("not")) {
            return self.comparison();
        }
        let operand = self.nested(Parser::negation)?;
        Ok(self.node(start, Form::Prefix(Prefix::Not, Box::new(operand))))
    }

    fn comparison(&mut self) -> Parsed<Syntax> {
        let start = self.cursor.at();
        let left = self.union()?;
        let Some(op) = self.comparison_operator() else {
            return Ok(left);
        };
        let right = self.union()?;
        Ok(self.node(start, Form::Compare { left: Box::new(left), op: Box::new(op), right: Box::new(right) }))
    }

    /// Reads a comparison operator, or the name of a parameter that holds one.
    fn comparison_operator(&mut self) -> Option<Syntax> {
        let start = self.cursor.at();
        let word = match self.parameter(self.cursor.peek_word()) {
            Some(Parameter { kind: Kind::Op, .. }) => self.cursor.word(),
            _ => Op::names().find(|symbol| self.cursor.eat(symbol))?,
        };
        Some(self.node(start, Form::Bare(word.to_owned())))
    }

    fn sum(&mut self) -> Parsed<Syntax> {
        let start = self.cursor.at();
        let first = self.product()?;
        if !self.cursor.rest().starts_with(['+', '-']) {
            return Ok(first);
        }
        let mut terms = vec![(Sign::Plus, first)];
        loop {
            let sign = if self.cursor.eat("+") {
                Sign::Plus
            } else if self.cursor.eat("-") {
                Sign::Minus
            } else {
                return Ok(self.node(start, Form::Sum(terms)));
            };
            terms.push((sign, self.product()?));
        }
    }

    fn unary(&mut self) -> Parsed<Syntax> {
        let start = self.cursor.at();
        let prefix = if self.cursor.eat("~") {
            Prefix::Complement
        } else if self.cursor.eat("-") {
            Prefix::Minus
        } else {
            return self.primary();
        };
        let operand = self.nested(Parser::unary)?;
        Ok(self.node(start, Form::Prefix(prefix, Box::new(operand))))
    }

    /// Parses an expression in parentheses, a number, squares, a name or a call.
    fn primary(&mut self) -> Parsed<Syntax> {
        let start = self.cursor.at();
        let word = self.cursor.peek_word();
        let form = if self.cursor.eat("(") {
            let inner = self.expression()?;
            self.cursor.expect(")")?;
            Form::Parentheses(Box::new(inner))
        } else if let Some(text) = self.cursor.quoted()? {
            Form::Squares(text)
        } else if word.is_empty() {
            return Err(self.cursor.expected("a predicate"));
        } else if word.starts_with(|letter: char| letter.is_ascii_digit()) {
            Form::Number(self.cursor.number().to_owned())
        } else if self.parameter(word).is_none()
            && let Some(text) = self.bare_squares(word)
        {
            Form::Squares(self.cursor.advance(text.len()).to_owned())
        } else {
            self.name_or_call()?
        };
        Ok(self.node(start, form))
    }

    /// Returns the square or the box of squares at the cursor. Without spaces, `c3-f6` is a box and not a difference.
    fn bare_squares(&self, word: &'t str) -> Option<&'t str> {
        if word.len() != 2 {
            return None;
        }
        let as_box = self.cursor.rest().get(..5).filter(|text| text.as_bytes()[2] == b'-');
        [as_box, Some(word)].into_iter().flatten().find(|text| squares::parse(text).is_ok())
    }

    fn name_or_call(&mut self) -> Parsed<Form> {
        let start = self.cursor.at();
        let name = self.cursor.word().to_owned();
        let name_span = self.cursor.since(start);
        if !self.cursor.eat("(") {
            return Ok(Form::Name(name));
        }
        let Some(signature) = self.signatures.signature(&name) else {
            return Err(self.signatures.unknown(&name, &name_span, self.parameters));
        };
        let mut arguments = Vec::new();
        while !self.cursor.eat(")") {
            if !arguments.is_empty() && !self.cursor.eat(",") {
                return Err(self.cursor.expected("',' or ')'"));
            }
            let here = self.cursor.at()..self.cursor.at() + self.cursor.peek_word().len();
            arguments.push(self.argument(signature.parameter(arguments.len(), &here)?.kind)?);
        }
        Ok(Form::Call { name, arguments })
    }

    fn argument(&mut self, kind: Kind) -> Parsed<Syntax> {
        let start = self.cursor.at();
        let form = if kind == Kind::Set
            || (kind == Kind::Number && self.is_at_calculation())
            || (kind == Kind::Expression && self.is_at_quoted_squares())
        {
            return self.expression();
        } else if kind == Kind::Condition || kind == Kind::Expression {
            return self.condition_argument();
        } else if kind == Kind::Binding {
            self.binding()?
        } else if kind == Kind::Side && self.cursor.eat_keyword("enemy") {
            self.cursor.expect("(")?;
            let side = self.nested(|parser| parser.argument(Kind::Side))?;
            self.cursor.expect(")")?;
            Form::Enemy(Box::new(side))
        } else if let Some(text) = self.cursor.quoted()? {
            Form::Quoted(text)
        } else {
            match self.cursor.bare() {
                "" => return Err(self.cursor.expected("an argument")),
                bare => Form::Bare(bare.to_owned()),
            }
        };
        Ok(self.node(start, form))
    }

    fn is_known(&self, name: &str) -> bool {
        self.parameter(name).is_some() || self.signatures.signature(name).is_some()
    }

    /// Returns whether the number argument at the cursor is an expression rather than one word. `1990-1999` counts as
    /// one word, which is then refused as no number.
    fn is_at_calculation(&self) -> bool {
        let (mut ahead, name) = (self.cursor.clone(), self.cursor.peek_word());
        if ahead.rest().starts_with(['"', '\'', ',', ')']) || ahead.rest().is_empty() {
            return false;
        }
        let word = ahead.bare();
        if !ahead.rest().is_empty() && !ahead.rest().starts_with([',', ')']) {
            true
        } else if word == name {
            self.parameter(name).is_none() && self.is_known(name)
        } else {
            word.contains(char::is_alphabetic)
        }
    }

    fn is_at_quoted_squares(&self) -> bool {
        matches!(self.cursor.clone().quoted(), Ok(Some(text)) if squares::parse(&text).is_ok() && (is_any(&text) || !self.is_known(text.trim())))
    }

    fn binding(&mut self) -> Parsed<Form> {
        let start = self.cursor.at();
        let variable = signature::name(&mut self.cursor)?;
        if variable.len() == 2 && squares::parse(&variable).is_ok() {
            let message = format!("{variable} is a square; name the variable x, say");
            return Err(Diagnostic::new(QueryErrorKind::Name, &self.cursor.since(start), message));
        } else if !self.cursor.eat_keyword("in") {
            return Err(self.cursor.expected("`in`, as in `x in SET: CONDITION`"));
        }
        let over = Box::new(self.expression()?);
        self.cursor.expect(":")?;
        Ok(Form::Binding { variable, over, body: Box::new(self.expression()?) })
    }

    /// Parses an argument that is a condition. Like any other argument, it may be quoted.
    fn condition_argument(&mut self) -> Parsed<Syntax> {
        let (start, mut ahead) = (self.cursor.at(), self.cursor.clone());
        match ahead.quoted()? {
            Some(text) if ahead.rest().starts_with([',', ')']) => {
                self.cursor = ahead;
                let span = self.quotes.clone().unwrap_or_else(|| self.cursor.since(start));
                let mut inner = Parser::new(Cursor::new(&text), self.signatures, self.parameters);
                inner.nesting = self.nesting;
                inner.quotes = Some(span.clone());
                inner.whole().map_err(|diagnostic| Diagnostic { span, ..diagnostic })
            }
            _ => self.expression(),
        }
    }
}

pub struct DefinitionSyntax {
    /// The comment directly above the definition, joined into one line.
    pub comment: String,
    pub signature: Signature,
    pub signature_span: TextSpan,
    pub body: Syntax,
}

/// A file of definitions, each of the form `define name(parameters) = expression`.
///
/// A definition may call earlier ones, and the parser needs their signatures. So this returns one definition at a time,
/// and the caller registers it before asking for the next.
pub struct LibraryFile<'a>(Cursor<'a>);

impl LibraryFile<'_> {
    pub fn new(text: &str) -> LibraryFile<'_> {
        LibraryFile(Cursor::new(text))
    }

    /// Parses the next definition, or returns `None` at the end of the file. `signatures` must include the earlier
    /// ones.
    pub fn next_definition(&mut self, signatures: &dyn Signatures) -> Parsed<Option<DefinitionSyntax>> {
        let cursor = &mut self.0;
        if cursor.rest().is_empty() {
            return Ok(None);
        }
        let comment = last_comment(cursor.text(&(0..cursor.at())));
        if !cursor.eat_keyword("define") {
            return Err(cursor.expected("`define`"));
        }
        let start = cursor.at();
        let signature = Signature::read(cursor)?;
        let signature_span = cursor.since(start);
        cursor.expect("=")?;
        let mut parser = Parser::new(cursor.clone(), signatures, &signature.parameters);
        let body = parser.expression()?;
        *cursor = parser.cursor;
        cursor.eat(";");
        Ok(Some(DefinitionSyntax { comment, signature, signature_span, body }))
    }
}

/// Returns the comment lines at the end of `text`, joined into one line.
fn last_comment(text: &str) -> String {
    let lines = text.trim_end_matches([' ', '\t']).lines().rev();
    let mut comment: Vec<_> = lines.map_while(|line| line.trim().strip_prefix('#')).map(str::trim).collect();
    comment.reverse();
    comment.join(" ")
}
