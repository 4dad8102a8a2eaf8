//! This module explains why a search finds no games.
//!
//! It adds the terms of the query one at a time until no game passes, and names the last one. It then checks whether
//! that term needs data that the corpus lacks, such as ratings, clocks or a player's name. An empty result alone would
//! not tell the user whether the query or the data is at fault. It also says if a variation has what no main line has.

#![warn(missing_docs)]

use indicatif::HumanCount;
use plyscan_engine::chess::{HeaderField, Sidecar};
use plyscan_engine::language::{Expr, Fact, Glob, HeaderTest, Level, OpeningWords, Query, Subtree};
use shakmaty::Color;

use super::players;
use crate::Result;
use crate::corpus::{Corpus, UnbuiltTrees};
use crate::scan::Scan;

/// At most this many tests of a query are checked, because each may take a pass over the headers or the tags.
const MAX_CHECKED_TESTS: usize = 8;

impl Corpus {
    /// Says which term of a query lets no game through, and why if that can be told. Returns `None` if a game matches.
    pub fn why_empty(&self, query: &Query) -> Result<Option<String>> {
        if self.has_any(query.to_game_expr())? { Ok(None) } else { self.explain_empty(query).map(Some) }
    }

    /// Returns the explanation for a query that is already known to match no game.
    #[doc(hidden)]
    pub fn explain_empty(&self, query: &Query) -> Result<String> {
        let failing_term = self.failing_term(query)?;
        Ok(match self.hint_at_variations(query.to_game_expr())? {
            Some(hint) => format!("{failing_term}; {hint}"),
            None => failing_term,
        })
    }

    /// Says whether the variations have what no main line has. Returns `None` if they have nothing.
    pub(super) fn hint_at_variations(&self, games: Expr) -> Result<Option<String>> {
        if games.searches_variations() || !games.differs_by_line() {
            return Ok(None);
        } else if self.has_unbuilt_trees()? {
            return Ok(Some(format!("the variations were not searched: {UnbuiltTrees}")));
        } else if !self.coverage()?.has_any(Sidecar::Variations) {
            return Ok(None);
        }
        Ok(match self.count_of(games.any_line())? {
            0 => None,
            1 => Some("1 game has it in a variation, which --variations or AnyLine(...) searches".to_owned()),
            games => Some(format!(
                "{} games have it in a variation, which --variations or AnyLine(...) searches",
                HumanCount(games)
            )),
        })
    }

    fn failing_term(&self, query: &Query) -> Result<String> {
        let mut terms = query.terms();
        if self.games() == 0 || terms.is_empty() {
            return Ok("the corpus has no games".to_owned());
        }
        // The terms are tried in the order of the search, so that no step takes longer than the search did.
        terms.sort_by_key(|(_, expr)| (expr.needs_replay(), expr.level() == Level::Position));
        let first =
            |count: usize| query.for_games(Expr::and(terms[..count].iter().map(|(_, expr)| expr.clone())));
        let mut passed = 0;
        while passed + 1 < terms.len() && self.has_any(first(passed + 1))? {
            passed += 1;
        }
        let (term, expr) = &terms[passed];
        Ok(match self.cause(expr)? {
            Some(cause) => format!("{term} lets no game through: {cause}"),
            None if passed == 0 => format!("{term} lets no game through"),
            None => {
                let earlier: Vec<&str> = terms[..passed].iter().map(|&(term, _)| term).collect();
                let games = self.count_of(first(passed))?;
                format!(
                    "{term} lets through none of the games that pass {} ({})",
                    earlier.join(" and "),
                    HumanCount(games)
                )
            }
        })
    }

    fn count_of(&self, games: Expr) -> Result<u64> {
        Ok(Scan::new(self, games).count()?.matched)
    }

    fn has_any(&self, games: Expr) -> Result<bool> {
        Scan::new(self, games).finds_any()
    }

    /// Describes the first thing that `expr` needs and the corpus lacks. Returns `None` if it finds nothing missing.
    fn cause(&self, expr: &Expr) -> Result<Option<String>> {
        let mut asked = Vec::new();
        Subtree::Condition(expr).visit(&mut |tree| {
            if let Subtree::Condition(leaf @ (Expr::Header(_) | Expr::Fact(_))) = tree {
                asked.push(leaf);
            }
        });
        for leaf in asked.into_iter().take(MAX_CHECKED_TESTS) {
            let cause = match leaf {
                Expr::Header(test) => self.lacking_header(test)?,
                Expr::Fact(fact) => self.lacking_sidecar(fact)?,
                _ => None,
            };
            if cause.is_some() {
                return Ok(cause);
            }
        }
        Ok(None)
    }

    fn lacking_sidecar(&self, fact: &Fact) -> Result<Option<String>> {
        let Some(sidecar) = fact.sidecar() else { return Ok(None) };
        let is_lacking = self.coverage()?.named().contains(&(sidecar.name(), 0));
        Ok(is_lacking.then(|| format!("no game here has {}", sidecar.name())))
    }

    fn lacking_header(&self, test: &HeaderTest) -> Result<Option<String>> {
        let has_tag = |name: &str| HeaderTest::Tag { name: name.to_owned(), pattern: Glob::new("*") };
        let has_field = |field: HeaderField| (HeaderTest::known(field), described(field).to_owned());
        let (needed, what) = match test {
            HeaderTest::Player(_, name) => return players::missing(self, name),
            HeaderTest::Opening(_) => return Ok(None),
            HeaderTest::Chess960 => (HeaderTest::Chess960, "the rules of Chess960".to_owned()),
            HeaderTest::Tag { name, pattern } if name.eq_ignore_ascii_case("Opening") => {
                if let Some(words) = OpeningWords::new(pattern.as_str())
                    && !self.has_any(Expr::Header(test.clone()))?
                    && self.has_any(Expr::Header(HeaderTest::Opening(words.clone())))?
                {
                    return Ok(Some(format!(
                        "no Opening tag is spelled so; opening_name({:?}) finds it by the moves",
                        words.text()
                    )));
                }
                (has_tag(name), "the tag Opening; opening_name goes by the moves".to_owned())
            }
            HeaderTest::Tag { name, .. } => (has_tag(name), format!("the tag {name}")),
            HeaderTest::EventKinds(_) => (has_tag("Event"), "the tag Event".to_owned()),
            HeaderTest::Within(field, _) => has_field(*field),
            HeaderTest::Years(_) | HeaderTest::Days { .. } => has_field(HeaderField::Date),
            HeaderTest::Sum(..) | HeaderTest::Bit(..) => has_field(HeaderField::Rating(Color::White)),
        };
        Ok((!self.has_any(Expr::Header(needed))?).then(|| format!("no game here has {what}")))
    }
}

/// Returns the words that complete the message "no game here has ..." for a header field.
fn described(field: HeaderField) -> &'static str {
    match field {
        HeaderField::Rating(_) => "ratings",
        HeaderField::Speed | HeaderField::TimeBase | HeaderField::TimeIncrement => {
            "a time control; event_kind guesses from the name of the event"
        }
        HeaderField::Date | HeaderField::Month | HeaderField::Day => "a date",
        HeaderField::Eco => "an ECO code; `compile --openings` adds them",
        HeaderField::Termination => "the tag Termination",
        HeaderField::Outcome | HeaderField::Plies | HeaderField::MiddlegamePly | HeaderField::EndgamePly => {
            "that"
        }
    }
}
