//! Finds a malformed FEN, move or range in a user's definition when it is loaded, and not at its first use.
//!
//! Only a built-in knows what its text and number arguments must look like. So where all of those are literals in a
//! call, that one call is expanded and the result is discarded. Its other arguments are replaced by placeholders that
//! cannot make it fail.

use shakmaty::Bitboard;

use super::builtins::Builtins;
use crate::language::argument::Argument;
use crate::language::definition::{Definition, Operation, Term};
use crate::language::diagnostic::{Parsed, TextSpan};
use crate::language::expand::Expander;
use crate::language::syntax::Kind;
use crate::language::value::Value;
use crate::language::{Expr, Set};

pub fn check(term: &Term) -> Parsed<()> {
    if let Operation::Call(definition, arguments) = &term.operation
        && definition.is_builtin
    {
        check_call(definition, arguments, &term.span)?;
    }
    term.children().into_iter().try_for_each(check)
}

fn check_call(definition: &Definition, terms: &[Term], span: &TextSpan) -> Parsed<()> {
    let (mut arguments, mut has_literal) = (Vec::new(), false);
    for (index, term) in terms.iter().enumerate() {
        let word = |word: &str| Value::Word(word.to_owned());
        let value = match definition.signature.parameter(index, span)?.kind {
            Kind::Text | Kind::Number => {
                let Operation::Word(literal) = &term.operation else { return Ok(()) };
                has_literal = true;
                word(literal)
            }
            Kind::Side => word("white"),
            Kind::Type => word("any"),
            Kind::Op => word("="),
            Kind::Phase => word("opening"),
            Kind::File | Kind::Squares | Kind::Set => Set::Squares(Bitboard::FULL).into(),
            Kind::Condition | Kind::Expression => Expr::Constant(true).into(),
            Kind::Binding => return Ok(()),
        };
        arguments.push(Argument { value, span: term.span.clone() });
    }
    if has_literal {
        Expander::new(&Builtins).apply(definition, &mut arguments, span)?;
    }
    Ok(())
}
