//! SQL that was written before a column existed may use its name for something else, as in
//! `SELECT left(san, 1) AS piece FROM plies GROUP BY piece`. Such a statement is planned without that column.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ops::ControlFlow;

use datafusion::sql::parser::Statement;
use datafusion::sql::sqlparser::ast::{Expr, Ident, Select, SelectItem, SetExpr, TableFactor, VisitorMut};
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::parser::Parser;

use super::statement::visit;
use crate::columns::{Column, GameColumn, TableKind};

type ColumnNames = BTreeSet<&'static str>;

/// The ways to read a statement. The first that can be planned is meant.
pub struct Readings {
    /// Without the later columns whose names it gives with `AS`.
    pub preferred: Option<Statement>,
    pub as_written: Statement,
    /// Without any later column that it names, as that may be one of a user's table.
    pub last_resort: Option<Statement>,
}

impl Readings {
    pub fn of(mut statement: Statement) -> Readings {
        let mut used = UsedNames { later: later_columns(TableKind::Plies), ..UsedNames::default() };
        let _ = visit(&mut statement, &mut used);
        let without = |names: ColumnNames| {
            let mut copy = (!names.is_empty()).then(|| statement.clone())?;
            let _ = visit(&mut copy, &mut Hiding(names));
            Some(copy)
        };
        Readings { preferred: without(used.given), last_resort: without(used.read), as_written: statement }
    }
}

/// Those that the first release lacked.
fn later_columns(table: TableKind) -> ColumnNames {
    let is_later = |column: &Column| {
        matches!(
            column,
            Column::Move(_) | Column::Mover(_) | Column::Game(GameColumn::EventKind | GameColumn::Timestamp)
        )
    };
    table.columns().into_iter().filter(is_later).map(Column::name).collect()
}

#[derive(Default)]
struct UsedNames {
    later: ColumnNames,
    given: ColumnNames,
    read: ColumnNames,
}

impl UsedNames {
    fn later_name(&self, word: &Ident) -> Option<&'static str> {
        self.later.iter().copied().find(|name| word.value.eq_ignore_ascii_case(name))
    }
}

impl VisitorMut for UsedNames {
    type Break = Infallible;

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<Infallible> {
        for item in &select.projection {
            if let SelectItem::ExprWithAlias { alias, .. } = item {
                self.given.extend(self.later_name(alias));
            }
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Infallible> {
        if let Expr::Identifier(word) = expr {
            self.read.extend(self.later_name(word));
        }
        ControlFlow::Continue(())
    }
}

/// Puts `(SELECT * EXCEPT (...) FROM plies) AS plies` for `plies`, and so for our other tables.
struct Hiding(ColumnNames);

impl Hiding {
    fn narrowed(&self, table: &TableFactor) -> Option<TableFactor> {
        let TableFactor::Table { name, alias, .. } = table else { return None };
        let name = name.0.last()?.as_ident()?.value.to_ascii_lowercase();
        let kind = match &*name {
            "games" | "search" => TableKind::Games,
            "plies" | "search_plies" => TableKind::Plies,
            _ => return None,
        };
        let hidden: Vec<_> =
            later_columns(kind).intersection(&self.0).map(|name| format!("\"{name}\"")).collect();
        if hidden.is_empty() {
            return None;
        }
        let text = format!("(SELECT * EXCEPT ({}) FROM {name}) AS {name}", hidden.join(", "));
        let mut frame = Parser::new(&GenericDialect).try_with_sql(&text).ok()?.parse_table_factor().ok()?;
        let TableFactor::Derived { subquery, alias: Some(outer), .. } = &mut frame else { return None };
        let SetExpr::Select(select) = &mut *subquery.body else { return None };
        select.from.first_mut()?.relation = table.clone();
        if let Some(own) = alias {
            outer.name = own.name.clone();
        }
        Some(frame)
    }
}

impl VisitorMut for Hiding {
    type Break = Infallible;

    fn post_visit_table_factor(&mut self, table: &mut TableFactor) -> ControlFlow<Infallible> {
        if let Some(narrowed) = self.narrowed(table) {
            *table = narrowed;
        }
        ControlFlow::Continue(())
    }
}
