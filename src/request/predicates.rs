//! This module lists the names of the query language as data, for a program that offers them to its users.

use plyscan_engine::chess::Keyword;

use crate::Library;

/// A name that a query can call.
///
/// ```
/// let predicates = plyscan::predicates(&plyscan::Library::default());
/// let fork = predicates.iter().find(|predicate| predicate.name == "fork").unwrap();
/// assert!(fork.is_theme && fork.takes_a_side);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Predicate {
    /// The name as a query has it, such as `back_rank_mate`.
    pub name: String,
    /// The name as people write it, such as "Back rank mate".
    pub title: String,
    /// The name with its parameters.
    pub signature: String,
    /// The type of its result, as the reference page gives it. It is serialised as `type`.
    #[serde(rename = "type")]
    pub result_type: &'static str,
    /// The heading under which the reference page lists the predicate.
    pub topic: &'static str,
    /// This says in words what the predicate means.
    pub meaning: String,
    /// Whether it is a built-in theme, which has an example game.
    pub is_theme: bool,
    /// Whether its first parameter is a side.
    pub takes_a_side: bool,
}

/// Returns the built-in predicates by topic, and then the definitions of `library`.
pub fn predicates(library: &Library) -> Vec<Predicate> {
    let predicates = library.by_topic().into_iter().map(|(topic, definition)| Predicate {
        name: definition.name().to_owned(),
        title: definition.title(),
        signature: definition.signature.text.clone(),
        result_type: definition.result_type().name(),
        topic: topic.name(),
        meaning: definition.meaning.to_string(),
        is_theme: definition.theme_example.is_some(),
        takes_a_side: definition.takes_a_side(),
    });
    predicates.collect()
}
