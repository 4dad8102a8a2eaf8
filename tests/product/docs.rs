use std::fs;

use crate::support::{Sandbox, in_repository};

#[test]
fn the_reference_page_is_that_of_the_library() {
    let page = fs::read_to_string(in_repository("docs/predicates.md")).unwrap();
    assert!(
        page == Sandbox::new().ok(&["predicates", "--markdown"]),
        "stale: run plyscan predicates --markdown -o docs/predicates.md"
    );
}

#[cfg(feature = "sql")]
#[test]
fn every_position_predicate_is_a_sql_function() {
    let sandbox = Sandbox::with_corpus(crate::support::FEW);
    let known = sandbox.rows("c", "SELECT DISTINCT routine_name FROM information_schema.routines");
    let library = plyscan::Library::default();
    let names = library
        .definitions()
        .filter(|definition| definition.is_measured())
        .map(|definition| definition.name());
    for name in names.filter(|&name| name != "any" && name != "none") {
        assert!(known.lines().any(|known| known == name), "{name}");
    }
}
