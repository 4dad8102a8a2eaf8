//! This module reads the queries of a request while serde reads the request.
//!
//! A request is written with its queries as text, and holds them parsed. Parsing needs the user's [`Library`], and its
//! error must reach the caller as a query's error, but a derived `Deserialize` can neither take an argument nor return
//! an error of ours. So [`read_request`] passes both through this thread's variables, for the time of one call.

#![warn(missing_docs)]

use std::cell::{Cell, RefCell};
use std::fmt::Display;

use plyscan_engine::language::{Library, Query};
use serde::{Deserialize, Deserializer, de};

use crate::{Error, Result};

thread_local! {
    static LIBRARY: RefCell<Library> = RefCell::default();
    /// The error of the query that has stopped the reading, of which serde keeps only the message.
    static QUERY_ERROR: Cell<Option<Error>> = const { Cell::new(None) };
}

/// Calls `read`, which deserialises a request, and lets the request's queries use the definitions of `library`.
///
/// A malformed query is an [`Error::Query`], and any other fault is an [`Error::Invalid`]. A request can also be
/// deserialised without this function, and its queries then know the built-in predicates only.
///
/// A request can name files. A program that takes requests from strangers should pass on only the fields that it means
/// to offer.
///
/// ```
/// # use plyscan_store as plyscan;
/// let mut library = plyscan::Library::default();
/// library.define("define short = max_ply(50)", "an example")?;
/// let json = r#"{"where": "short and queens_off", "depth": 2}"#;
/// let options: plyscan::ExploreOptions = plyscan::read_request(&library, || serde_json::from_str(json))?;
/// assert!(options.filter.is_some() && options.depth == 2);
/// # Ok::<(), plyscan::Error>(())
/// ```
pub fn read_request<T, E: Display>(library: &Library, read: impl FnOnce() -> Result<T, E>) -> Result<T> {
    QUERY_ERROR.set(None);
    let earlier_library = LIBRARY.replace(library.clone());
    let request = read();
    LIBRARY.set(earlier_library);
    request.map_err(|error| QUERY_ERROR.take().unwrap_or_else(|| Error::Invalid(error.to_string())))
}

/// Deserialises a text and gives it to `parse`, with the library of the request. A null stands for the default value.
pub(crate) fn parsed<'de, D: Deserializer<'de>, T: Default>(
    source: D,
    parse: impl FnOnce(&str, &Library) -> Result<T>,
) -> Result<T, D::Error> {
    let Some(text) = Option::<String>::deserialize(source)? else { return Ok(T::default()) };
    LIBRARY.with_borrow(|library| parse(&text, library)).map_err(|error| {
        let message = de::Error::custom(&error);
        QUERY_ERROR.set(Some(error));
        message
    })
}

/// Deserialises a field of the type `Query` or `Option<Query>`. The field names this function in `deserialize_with`.
pub fn query<'de, D: Deserializer<'de>, T: From<Query> + Default>(source: D) -> Result<T, D::Error> {
    parsed(source, |text, library| Ok(Query::parse_with(text, library)?.into()))
}
