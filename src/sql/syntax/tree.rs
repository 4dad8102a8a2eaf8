//! This module builds and visits sqlparser's syntax trees, for the modules that check and rewrite a statement before it
//! is planned.
//!
//! sqlparser compiles its walk over some hundred types of node anew for each type of visitor. So there is only one
//! here, which hands each [`Step`] to a closure.

use std::ops::ControlFlow;

use datafusion::sql::parser::{CopyToSource, Statement};
use datafusion::sql::sqlparser::ast::{
    BinaryOperator, Expr, Function, FunctionArg, FunctionArgumentList, FunctionArguments, Ident, ObjectName,
    Query, Select, TableFactor, VisitMut, VisitorMut,
};

use crate::{Error, Result};

pub fn function_call(name: &str, arguments: Vec<Expr>) -> Expr {
    let args = arguments.into_iter().map(|argument| FunctionArg::Unnamed(argument.into())).collect();
    Expr::Function(Function {
        name: Ident::new(name).into(),
        uses_odbc_syntax: false,
        parameters: FunctionArguments::None,
        args: FunctionArguments::List(FunctionArgumentList {
            duplicate_treatment: None,
            args,
            clauses: Vec::new(),
        }),
        filter: None,
        null_treatment: None,
        over: None,
        within_group: Vec::new(),
    })
}

/// Joins the terms with `op` into a balanced tree that keeps their order. There must be at least one term.
pub fn balanced(mut terms: Vec<Expr>, op: &BinaryOperator) -> Expr {
    if terms.len() == 1 {
        return terms.swap_remove(0);
    }
    let right = terms.split_off(terms.len() / 2);
    binary(balanced(terms, op), op, balanced(right, op))
}

pub fn binary(left: Expr, op: &BinaryOperator, right: Expr) -> Expr {
    Expr::BinaryOp { left: Box::new(left), op: op.clone(), right: Box::new(right) }
}

/// A point in the walk over a syntax tree. A node is entered before its children are visited, and left after them.
pub enum Step<'a> {
    EnterQuery(&'a mut Query),
    LeaveQuery(&'a mut Query),
    EnterSelect(&'a mut Select),
    LeaveSelect(&'a mut Select),
    EnterTable(&'a mut TableFactor),
    TableName(&'a mut ObjectName),
    EnterExpr(&'a mut Expr),
    LeaveExpr(&'a mut Expr),
}

type Visit<'a> = &'a mut dyn FnMut(Step<'_>) -> Result<()>;

/// Walks a syntax tree, until a visit fails.
pub fn walk(tree: &mut impl VisitMut, visit: Visit<'_>) -> Result<()> {
    tree.visit(&mut Walker(visit)).break_value().map_or(Ok(()), |error| Err(*error))
}

/// Walks the syntax tree of a statement. DataFusion's own kinds of statement have no method for this.
pub fn walk_statement(statement: &mut Statement, visit: Visit<'_>) -> Result<()> {
    match statement {
        Statement::Statement(statement) => walk(statement, visit),
        Statement::Explain(explain) => walk_statement(&mut explain.statement, visit),
        Statement::CopyTo(copy) => match &mut copy.source {
            CopyToSource::Query(query) => walk(query, visit),
            CopyToSource::Relation(_) => Ok(()),
        },
        Statement::CreateExternalTable(table) => {
            walk(&mut table.columns, visit)?;
            walk(&mut table.order_exprs, visit)
        }
        Statement::Reset(_) => Ok(()),
    }
}

struct Walker<'a>(Visit<'a>);

impl Walker<'_> {
    fn visit(&mut self, step: Step<'_>) -> ControlFlow<Box<Error>> {
        (self.0)(step).map_or_else(|error| ControlFlow::Break(Box::new(error)), ControlFlow::Continue)
    }
}

impl VisitorMut for Walker<'_> {
    /// The error is boxed, as every function of the walk returns this type.
    type Break = Box<Error>;

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<Box<Error>> {
        self.visit(Step::EnterQuery(query))
    }

    fn post_visit_query(&mut self, query: &mut Query) -> ControlFlow<Box<Error>> {
        self.visit(Step::LeaveQuery(query))
    }

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<Box<Error>> {
        self.visit(Step::EnterSelect(select))
    }

    fn post_visit_select(&mut self, select: &mut Select) -> ControlFlow<Box<Error>> {
        self.visit(Step::LeaveSelect(select))
    }

    fn pre_visit_table_factor(&mut self, table: &mut TableFactor) -> ControlFlow<Box<Error>> {
        self.visit(Step::EnterTable(table))
    }

    fn pre_visit_relation(&mut self, name: &mut ObjectName) -> ControlFlow<Box<Error>> {
        self.visit(Step::TableName(name))
    }

    fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Box<Error>> {
        self.visit(Step::EnterExpr(expr))
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Box<Error>> {
        self.visit(Step::LeaveExpr(expr))
    }
}
