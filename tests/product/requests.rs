//! A Rust program that fills in a request gets what the command gives.

use std::fs;

use plyscan::{Corpus, Error, Library, SearchRequest, read_request};

use crate::support::{SAMPLE, Sandbox};

fn search(json: &str, library: &Library) -> plyscan::Result<SearchRequest> {
    read_request(library, || serde_json::from_str(json))
}

#[test]
fn a_search_gives_the_files_of_the_command() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    let corpus = Corpus::open(sandbox.path("c")).unwrap();
    let json = r#"{"query": "checkmate", "sort": "-ply", "sample": 9, "seed": 2}"#;
    let request = search(json, &Library::default()).unwrap();
    for name in ["a.parquet", "a.arrow", "a.jsonl", "a.csv", "a.pgn", "a.html"] {
        sandbox.ok(&["search", "c", "checkmate", "--sort=-ply", "--sample=9", "--seed=2", "-o", name]);
        let of_command = fs::read(sandbox.path(name)).unwrap();
        assert_eq!(request.run(&corpus).unwrap().write(sandbox.path(name), &Default::default()).unwrap(), 9);
        assert!(fs::read(sandbox.path(name)).unwrap() == of_command, "{name}");
    }
    let file = fs::File::open(sandbox.path("a.parquet")).unwrap();
    let reader = parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
    let result = reader.schema().field_with_name("result").unwrap();
    assert!(matches!(result.data_type(), plyscan::arrow::datatypes::DataType::Dictionary(..)));
}

#[test]
fn a_search_without_a_query_is_one_that_every_game_matches() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    for flags in [
        &["--sample=5", "--format=html"][..],
        &["--sort=Count(fork)", "--limit=5", "--format=html"],
        &["--limit=5", "--format=csv"],
        &["--count"],
    ] {
        let with = |query: &[&str]| sandbox.ok(&[&["search", "c"], query, flags].concat());
        assert!(with(&[]) == with(&["1 = 1"]), "{flags:?}");
    }
}

#[test]
fn a_request_knows_only_its_own_fields_and_library() {
    let mut library = Library::default();
    library.define("define short = max_ply(50)", "the test").unwrap();
    let json = r#"{"query": "short", "sort": "Count(short and checkmate)", "limit": null}"#;
    assert!(search(json, &library).is_ok());
    assert!(serde_json::from_str::<SearchRequest>(json).is_err());
    assert!(
        matches!(search(r#"{"limt": 1}"#, &library), Err(Error::Invalid(text)) if text.contains("`limt`"))
    );
    assert!(matches!(search(json, &Library::default()), Err(Error::Query(_))));
}
