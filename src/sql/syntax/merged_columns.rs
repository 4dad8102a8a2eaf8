//! This module spells out the columns that `JOIN ... USING` and `NATURAL JOIN` merge.
//!
//! After `a JOIN b USING (x)`, the name `x` means one column: that of `a`, that of `b` after a right join,
//! or whichever is not NULL after a full join. DataFusion refuses the name in `WHERE`, and elsewhere always
//! takes that of `a`. So each use of the name is replaced before DataFusion plans the statement.

use datafusion::logical_expr::LogicalPlan;
use datafusion::sql::parser::Statement;
use datafusion::sql::sqlparser::ast::{
    self, BinaryOperator, Expr, Ident, JoinConstraint, JoinOperator, OrderBy, ReplaceSelectElement,
    ReplaceSelectItem, Select, SelectItem, SetExpr, TableAlias, TableFactor, TableWithJoins, VisitMut, With,
};
use datafusion::sql::sqlparser::parser::Parser;
use indexmap::IndexMap;

use super::dialect::PlyscanDialect;
use super::tree::{Step, binary, function_call, walk, walk_statement};
use crate::Result;
use crate::errors::SqlError;

/// Replaces each use of a merged column in the statement. It calls `plan` to learn the columns of a table, where the
/// text does not show which table has a name.
pub fn spell_out(statement: &mut Statement, plan: &dyn Fn(Statement) -> Result<LogicalPlan>) -> Result<()> {
    let mut resolver = Resolver { plan, with_clauses: Vec::new() };
    walk_statement(statement, &mut |step| resolver.visit(step))
}

#[derive(Clone)]
struct MergedColumn {
    value: Expr,
    /// Whether the value is that of the leftmost table, which is the one that DataFusion takes.
    is_leftmost: bool,
}

/// The merged columns by name. A name has the letter case in which DataFusion compares it.
type MergedColumns = IndexMap<String, MergedColumn>;

/// The tables of a join, or of one side of it.
#[derive(Default)]
struct JoinedTables {
    tables: Vec<TableFactor>,
    merged: MergedColumns,
}

/// The side of a join whose rows are all kept.
#[derive(Clone, Copy)]
enum KeptSide {
    /// The left side is kept. An inner join counts as this too, as both its sides have the same value.
    Left,
    Right,
    Both,
}

struct Resolver<'a> {
    plan: &'a dyn Fn(Statement) -> Result<LogicalPlan>,
    /// The `WITH` clause of each enclosing query. A clause is taken out of its query while that query is visited.
    with_clauses: Vec<Option<With>>,
}

impl Resolver<'_> {
    fn visit(&mut self, step: Step<'_>) -> Result<()> {
        match step {
            Step::EnterQuery(query) => {
                let mut with = query.with.take();
                let tables =
                    with.as_mut().map(|with| std::mem::take(&mut with.cte_tables)).unwrap_or_default();
                self.with_clauses.push(with);
                for mut table in tables {
                    walk(&mut table.query, &mut |step| self.visit(step))?;
                    if let Some(Some(with)) = self.with_clauses.last_mut() {
                        with.cte_tables.push(table);
                    }
                }
            }
            Step::LeaveQuery(query) => {
                self.resolve_body(&mut query.body, query.order_by.as_mut())?;
                query.with = self.with_clauses.pop().flatten();
            }
            _ => {}
        }
        Ok(())
    }

    fn resolve_body(&self, body: &mut SetExpr, order_by: Option<&mut OrderBy>) -> Result<()> {
        match body {
            SetExpr::Select(select) => self.resolve_select(select, order_by),
            SetExpr::SetOperation { left, right, .. } => {
                self.resolve_body(left, None)?;
                self.resolve_body(right, None)
            }
            _ => Ok(()),
        }
    }

    fn resolve_select(&self, select: &mut Select, order_by: Option<&mut OrderBy>) -> Result<()> {
        let has_wildcard = select.projection.iter().any(|item| matches!(item, SelectItem::Wildcard(_)));
        let mut merged = MergedColumns::new();
        for joins in &mut select.from {
            if merges_columns(joins) {
                merged.extend(self.resolve_joins(joins, has_wildcard)?.merged);
            }
        }
        if merged.is_empty() {
            return Ok(());
        }
        let output_names = resolve_projection(&mut select.projection, &merged)?;
        replace_names(&mut select.distinct, &merged)?;
        replace_names(&mut select.selection, &merged)?;
        replace_names(&mut select.group_by, &merged)?;
        replace_names(&mut select.having, &merged)?;
        replace_names(&mut select.named_window, &merged)?;
        replace_names(&mut select.qualify, &merged)?;
        if let Some(order_by) = order_by {
            // In `ORDER BY`, a name means a column of the result first.
            merged.retain(|name, _| !output_names.contains(name));
            replace_names(order_by, &merged)?;
        }
        Ok(())
    }

    fn resolve_joins(&self, joins: &mut TableWithJoins, has_wildcard: bool) -> Result<JoinedTables> {
        let mut left = self.resolve_table(&mut joins.relation, 0, has_wildcard)?;
        for join in &mut joins.joins {
            let right = self.resolve_table(&mut join.relation, left.tables.len(), has_wildcard)?;
            let mut merged = MergedColumns::new();
            if let Some((kept, constraint)) = parts_of_join(&mut join.join_operator) {
                replace_names(constraint, &left.merged)?;
                merged = self.merge([&left, &right], kept, constraint, has_wildcard)?;
            }
            left.tables.extend(right.tables);
            left.merged.extend(right.merged.into_iter().chain(merged));
        }
        Ok(left)
    }

    /// Resolves one operand of a join. A subquery without an alias is given one, so that its columns can be named.
    fn resolve_table(
        &self,
        table: &mut TableFactor,
        position: usize,
        has_wildcard: bool,
    ) -> Result<JoinedTables> {
        match table {
            TableFactor::NestedJoin { table_with_joins, alias: None } => {
                return self.resolve_joins(table_with_joins, has_wildcard);
            }
            TableFactor::Derived { alias: alias @ None, .. } => {
                let name = Ident::new(format!("subquery_{position}"));
                *alias = Some(TableAlias { explicit: true, name, columns: Vec::new(), at: None });
            }
            _ => {}
        }
        Ok(JoinedTables { tables: vec![table.clone()], merged: MergedColumns::new() })
    }

    /// Gives the columns that one join merges. If a table cannot be planned on its own, as a lateral one
    /// cannot, the join may be left to DataFusion.
    fn merge(
        &self,
        sides: [&JoinedTables; 2],
        kept: KeptSide,
        constraint: &mut JoinConstraint,
        has_wildcard: bool,
    ) -> Result<MergedColumns> {
        let names: Vec<String> = match constraint {
            JoinConstraint::Using(names) => {
                names.iter().filter_map(|name| name.0.last()?.as_ident()).map(normalized).collect()
            }
            JoinConstraint::Natural => {
                let [left, right] = sides.map(|side| -> Vec<String> {
                    side.tables.iter().flat_map(|table| self.column_names(table)).collect()
                });
                right.into_iter().filter(|name| left.contains(name)).collect()
            }
            JoinConstraint::On(_) | JoinConstraint::None => Vec::new(),
        };
        let (mut merged, mut equations) = (MergedColumns::new(), Vec::new());
        let (mut merges_again, mut has_wrong_key) = (false, false);
        for name in names {
            let [Some(left), Some(right)] = sides.map(|side| self.column(side, &name)) else {
                return Ok(MergedColumns::new());
            };
            merges_again |= sides.iter().any(|side| side.merged.contains_key(&name));
            has_wrong_key |= !left.is_leftmost || !right.is_leftmost;
            equations.push(binary(left.value.clone(), &BinaryOperator::Eq, right.value.clone()));
            let column = match kept {
                KeptSide::Left => left,
                KeptSide::Right => MergedColumn { value: right.value, is_leftmost: false },
                KeptSide::Both => MergedColumn {
                    value: function_call("coalesce", vec![left.value, right.value]),
                    is_leftmost: false,
                },
            };
            merged.insert(name, column);
        }
        // DataFusion cannot join on a column that is already merged. `ON` can, but then `*` lists it twice.
        if has_wildcard && has_wrong_key {
            return Err(SqlError::WildcardOverOuterJoins.into());
        }
        if merges_again
            && !has_wildcard
            && let Some(condition) = equations.into_iter().reduce(|a, b| binary(a, &BinaryOperator::And, b))
        {
            *constraint = JoinConstraint::On(condition);
        }
        Ok(merged)
    }

    /// Returns the column that a name means on one side of a join. Returns `None` unless it is already merged or
    /// exactly one table there has it.
    fn column(&self, side: &JoinedTables, name: &str) -> Option<MergedColumn> {
        if let Some(merged) = side.merged.get(name) {
            return Some(merged.clone());
        }
        let has_name = |table: &&TableFactor| {
            side.tables.len() == 1 || self.column_names(table).iter().any(|column| column == name)
        };
        let [table] = side.tables.iter().filter(has_name).collect::<Vec<_>>()[..] else { return None };
        let value = Expr::CompoundIdentifier(vec![qualifier(table)?, Ident::with_quote('"', name)]);
        Some(MergedColumn { value, is_leftmost: true })
    }

    /// Returns the names of a table's columns. The list is empty if the table cannot be planned on its own.
    fn column_names(&self, table: &TableFactor) -> Vec<String> {
        // sqlparser has no constructor for a query, so the table is put into the tree of a constant one.
        let parser = Parser::new(&PlyscanDialect).try_with_sql("SELECT * FROM t");
        let mut query = parser.and_then(|mut parser| parser.parse_query()).expect("the constant is a query");
        if let SetExpr::Select(select) = &mut *query.body {
            select.from[0].relation = table.clone();
        }
        query.with = self.with_clauses.iter().flatten().cloned().reduce(|mut outer, inner| {
            outer.recursive |= inner.recursive;
            outer.cte_tables.extend(inner.cte_tables);
            outer
        });
        match (self.plan)(Statement::Statement(Box::new(ast::Statement::Query(query)))) {
            Ok(plan) => plan.schema().fields().iter().map(|field| field.name().clone()).collect(),
            Err(_) => Vec::new(),
        }
    }
}

fn merges_columns(joins: &mut TableWithJoins) -> bool {
    let nested = |table: &mut TableFactor| match table {
        TableFactor::NestedJoin { table_with_joins, .. } => merges_columns(table_with_joins),
        _ => false,
    };
    nested(&mut joins.relation)
        || joins.joins.iter_mut().any(|join| {
            let parts = parts_of_join(&mut join.join_operator);
            matches!(parts, Some((_, JoinConstraint::Using(_) | JoinConstraint::Natural)))
                || nested(&mut join.relation)
        })
}

/// Returns the kept side and the constraint of a join. Returns `None` for the joins that show the columns of one side
/// only, or have no condition.
fn parts_of_join(operator: &mut JoinOperator) -> Option<(KeptSide, &mut JoinConstraint)> {
    use JoinOperator::{FullOuter, Inner, Join, Left, LeftOuter, Right, RightOuter};
    match operator {
        Join(constraint) | Inner(constraint) | Left(constraint) | LeftOuter(constraint) => {
            Some((KeptSide::Left, constraint))
        }
        Right(constraint) | RightOuter(constraint) => Some((KeptSide::Right, constraint)),
        FullOuter(constraint) => Some((KeptSide::Both, constraint)),
        _ => None,
    }
}

/// Returns the name by which DataFusion knows a table of the `FROM` clause.
fn qualifier(table: &TableFactor) -> Option<Ident> {
    match table {
        TableFactor::Table { alias: Some(alias), .. }
        | TableFactor::Derived { alias: Some(alias), .. }
        | TableFactor::Function { alias: Some(alias), .. }
        | TableFactor::UNNEST { alias: Some(alias), .. }
        | TableFactor::NestedJoin { alias: Some(alias), .. } => Some(alias.name.clone()),
        TableFactor::Table { name, args: Some(_), .. } => Some(Ident::with_quote('"', format!("{name}()"))),
        TableFactor::Table { name, .. } => name.0.last()?.as_ident().cloned(),
        _ => None,
    }
}

/// Replaces the merged names in the list of a `SELECT`, and gives the aliases that the list then has.
fn resolve_projection(items: &mut [SelectItem], merged: &MergedColumns) -> Result<Vec<String>> {
    let mut aliases = Vec::new();
    for item in items {
        if let SelectItem::UnnamedExpr(Expr::Identifier(name)) = item
            && merged.get(&normalized(name)).is_some_and(|column| matches!(column.value, Expr::Function(_)))
        {
            *item = SelectItem::ExprWithAlias { expr: Expr::Identifier(name.clone()), alias: name.clone() };
        }
        replace_names(item, merged)?;
        match item {
            SelectItem::ExprWithAlias { alias, .. } => aliases.push(normalized(alias)),
            SelectItem::Wildcard(options) => {
                for (name, column) in merged.iter().filter(|(_, column)| !column.is_leftmost) {
                    let replaced = options.opt_replace.get_or_insert(ReplaceSelectItem { items: Vec::new() });
                    replaced.items.push(Box::new(ReplaceSelectElement {
                        expr: column.value.clone(),
                        column_name: Ident::with_quote('"', name),
                        as_keyword: true,
                    }));
                    aliases.push(name.clone());
                }
            }
            _ => {}
        }
    }
    Ok(aliases)
}

/// Replaces the name of each merged column by its value. It leaves subqueries alone, as a name there means a column of
/// their own tables first.
fn replace_names(clause: &mut impl VisitMut, merged: &MergedColumns) -> Result<()> {
    let mut subquery_depth = 0;
    walk(clause, &mut |step| {
        match step {
            Step::EnterQuery(_) => subquery_depth += 1,
            Step::LeaveQuery(_) => subquery_depth -= 1,
            Step::LeaveExpr(expr) if subquery_depth == 0 => {
                if let Expr::Identifier(name) = expr
                    && let Some(column) = merged.get(&normalized(name))
                {
                    *expr = column.value.clone();
                }
            }
            _ => {}
        }
        Ok(())
    })
}

fn normalized(name: &Ident) -> String {
    if name.quote_style.is_some() { name.value.clone() } else { name.value.to_ascii_lowercase() }
}
