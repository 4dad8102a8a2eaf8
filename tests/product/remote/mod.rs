//! These tests read corpora and games from servers on loopback.

pub mod s3;
pub mod web_server;

use std::fs;

use self::web_server::{Fault, Request, WebServer};
use crate::support::{ANNOTATED, FEW, SAMPLE, Sandbox};

const SEARCH: &str = "fork and white_elo > 1500";

/// Returns a sandbox with the sample as the corpus `c`, a server of its files, and the corpus's URL.
fn served() -> (Sandbox, WebServer, String) {
    let sandbox = Sandbox::new();
    sandbox.ok(&["compile", SAMPLE, "-o", "c", "--lean"]);
    let server = WebServer::start(sandbox.path(""));
    let url = format!("{}/c", server.url);
    (sandbox, server, url)
}

fn empty_cache(sandbox: &Sandbox) {
    let _ = fs::remove_dir_all(sandbox.path("cache"));
}

fn bytes_in(sandbox: &Sandbox, folder: &str) -> usize {
    sandbox.files(folder).iter().map(|file| fs::read(sandbox.path(file)).unwrap().len()).sum()
}

fn bytes_sent(requests: &[Request]) -> usize {
    requests.iter().map(|request| request.bytes_sent).sum()
}

#[test]
fn a_remote_corpus_of_any_version_answers_as_on_disk() {
    let (sandbox, server, _) = served();
    sandbox.ok(&["compile", ANNOTATED, FEW, "-o", "c", "--append"]);
    sandbox.ok(&["index", "c", "fork"]);
    sandbox.write("own.csv", "game_id,ply,mark\n1,2,7\n");
    sandbox.ok(&["attach", "c", "own.csv"]);
    sandbox.copy_in("tests/data/corpus-v1", "v1");
    sandbox.copy_in("tests/data/corpus-v2-indexed", "v2");
    let commands: [&[&str]; 5] = [
        &["search", "fork or checkmate", "--columns", "white,date,event,ply,san"],
        &["search", "AnyLine(in_check)", "--format", "pgn"],
        &["explore", "1.e4"],
        &["players"],
        &["verify"],
    ];
    for (corpus, command) in
        ["c", "v1", "v2"].into_iter().flat_map(|corpus| commands.map(|line| (corpus, line)))
    {
        let on = |corpus: &str| sandbox.run(&[&command[..1], &[corpus], &command[1..]].concat());
        let (remote, local) = (on(&format!("{}/{corpus}/", server.url)), on(corpus));
        assert_eq!((remote.status, remote.stdout), (local.status, local.stdout), "{corpus} {command:?}");
    }
    let marked = ["search", &format!("{}/c", server.url), "column(mark) = 7", "--columns", "game_id,ply"];
    assert_eq!(sandbox.listed(&marked), "1,2");
}

#[test]
fn a_search_by_headers_fetches_a_tenth_and_then_only_the_manifest() {
    let (sandbox, server, url) = served();
    sandbox.ok(&[&["compile", "-o", "c", "--lean", "--overwrite"], &[SAMPLE; 8][..]].concat());
    let search = |corpus: &str| sandbox.ok(&["search", corpus, "white_elo > 2000 and year = 2024"]);
    assert_eq!(search(&url), search("c"));
    assert!(bytes_sent(&server.take_requests()) * 10 < bytes_in(&sandbox, "c"));
    assert_eq!(search(&url), search("c"));
    let paths: Vec<String> = server.take_requests().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, ["/c/plyscan.json"]);
}

#[test]
fn the_cache_stays_within_its_limit_and_need_not_exist() {
    let (mut sandbox, _server, url) = served();
    let expected = sandbox.ok(&["search", "c", "--limit", "999", "--format", "pgn"]);
    for (limit, bytes) in [("40k", 1..40_001), ("0", 0..1)] {
        empty_cache(&sandbox);
        sandbox.set_variable("PLYSCAN_REMOTE_CACHE_SIZE", limit);
        assert!(sandbox.ok(&["search", &url, "--limit", "999", "--format", "pgn"]) == expected);
        assert!(bytes.contains(&bytes_in(&sandbox, "cache")), "{limit}");
    }
    sandbox.set_variable("PLYSCAN_REMOTE_CACHE_SIZE", "lots");
    sandbox.fails(&["search", &url, SEARCH], "PLYSCAN_REMOTE_CACHE_SIZE must be a size");
    sandbox.set_variable("PLYSCAN_REMOTE_CACHE_SIZE", "");
    empty_cache(&sandbox);
    sandbox.write("cache", "This file is in the way.");
    assert!(sandbox.ok(&["search", &url, "--limit", "999", "--format", "pgn"]) == expected);
}

#[test]
fn a_passing_fault_changes_no_answer_and_a_lasting_one_is_named() {
    let (mut sandbox, server, url) = served();
    let expected = sandbox.ok(&["search", "c", SEARCH]);
    for (fault, timeout, cause) in [
        (Fault::Status(503), "", "status 503"),
        (Fault::CutOff, "", "reply was cut off"),
        (Fault::Silence, "1.5", "silent for 1.5 s"),
        (Fault::FlippedBits, "", "is damaged"),
    ] {
        sandbox.set_variable("PLYSCAN_NETWORK_TIMEOUT", timeout);
        for good_replies in 0..4 {
            empty_cache(&sandbox);
            server.state().next_faults = [vec![Fault::None; good_replies], vec![fault]].concat().into();
            assert_eq!(sandbox.ok(&["search", &url, SEARCH]), expected);
            assert!(server.state().next_faults.is_empty());
        }
        empty_cache(&sandbox);
        server.state().lasting_fault = Some(fault);
        sandbox.fails(&["search", &url, SEARCH], cause);
        server.state().lasting_fault = None;
    }
    server.state().lasting_fault = Some(Fault::IgnoredRange);
    sandbox.fails(&["search", &url, SEARCH], "cannot send a range");
    server.state().lasting_fault = Some(Fault::Chunked);
    assert_eq!(sandbox.ok(&["search", &url, SEARCH]), expected);
}

#[test]
fn an_outdated_or_damaged_cache_changes_no_answer() {
    let (sandbox, _server, url) = served();
    // The two corpora have files of the same names and lengths.
    for (result, count) in [("1-0", "1\n"), ("0-1", "0\n")] {
        fs::remove_dir_all(sandbox.path("c")).unwrap();
        sandbox.write("game.pgn", format!("1. e4 e5 {result}"));
        sandbox.ok(&["compile", "game.pgn", "-o", "c", "--lean"]);
        let search = ["search", &url, "result('1-0')", "--count"];
        assert_eq!(sandbox.ok(&search), count);
        for file in sandbox.files("cache") {
            let mut bytes = fs::read(sandbox.path(&file)).unwrap();
            bytes[0] ^= 1;
            sandbox.write(&file, bytes);
        }
        assert_eq!(sandbox.ok(&search), count);
    }
    // `verify` must look at the server's bytes, and not at their good copies.
    sandbox.ok(&["verify", &url]);
    let mut bytes = fs::read(sandbox.path("c/games/000000.parquet")).unwrap();
    bytes[9] ^= 1;
    sandbox.write("c/games/000000.parquet", bytes);
    sandbox.fails(&["verify", &url], "000000.parquet is damaged");
    fs::remove_file(sandbox.path("c/games/000000.parquet")).unwrap();
    sandbox.fails(&["verify", &url], "it is missing");
}

#[test]
fn a_corpus_that_is_replaced_meanwhile_is_named() {
    let (sandbox, server, url) = served();
    // The first new corpus has a segment of the old name, and the second has none.
    for good_replies in [1, 2] {
        sandbox.ok(&["compile", FEW, "-o", "new/c", "--overwrite"]);
        empty_cache(&sandbox);
        server.state().next_faults = vec![Fault::None; good_replies].into();
        server.state().lasting_fault = Some(Fault::FromFolder("new"));
        sandbox.fails(&["search", &url, SEARCH], "has been changed since it was opened");
    }
}

#[test]
fn compile_streams_a_url_and_goes_on_after_a_cut() {
    let (sandbox, server, _) = served();
    sandbox.write("games.pgn.zst", zstd::encode_all(&fs::read(SAMPLE).unwrap()[..], 1).unwrap());
    let url = format!("{}/games.pgn.zst?signature=hush", server.url);
    let compile = ["compile", &url, "-o", "copy", "--overwrite", "--salvage"];
    let games = |corpus| sandbox.ok(&["search", corpus, "--limit", "999", "--format", "pgn"]);
    for faults in [vec![Fault::Chunked], vec![Fault::Status(500), Fault::CutOff, Fault::CutOff, Fault::None]]
    {
        server.state().next_faults = faults.into();
        assert!(!sandbox.both(&compile).1.contains("hush"));
        assert!(games("copy") == games("c") && server.state().next_faults.is_empty());
    }
    assert!(server.take_requests().iter().all(|request| request.headers.contains("?signature=hush")));
    for (fault, cause) in [
        (Fault::OtherVersion, "games.pgn.zst: the file has changed on the server"),
        (Fault::IgnoredRange, "cannot continue it"),
        (Fault::Status(404), "no such file"),
    ] {
        server.state().next_faults = [Fault::CutOff, fault].into();
        sandbox.fails(&compile, cause);
        assert_eq!(sandbox.games("copy"), 260);
    }
    sandbox.fails(&["search", &format!("{}/games.pgn.zst", server.url), "fork"], "`plyscan compile` takes");
    sandbox.fails(&["compile", &format!("{}/base.si4", server.url), "-o", "new"], "several files");
    #[cfg(feature = "sql")]
    sandbox.fails(&["sql", "c", "SELECT * FROM t", "--table", &format!("t={url}")], "download it first");
    sandbox.fails(&["info", &format!("{}/months/*", server.url)], "a pattern needs s3://");
}

#[test]
fn no_command_writes_to_a_url() {
    let (sandbox, _server, url) = served();
    sandbox.write("own.csv", "game_id,ply,mark\n0,1,7\n");
    let before = sandbox.files("");
    let commands: [&[&str]; 11] = [
        &["compile", FEW, "-o", &url, "--append"],
        &["join", "c", "-o", &url],
        &["subset", "c", "--where", "checkmate", "-o", &url],
        &["search", "c", "checkmate", "-o", &format!("{url}/mates.pgn")],
        &["remove", &url, "--where", "checkmate", "--yes"],
        &["rename", &url, "Alpha", "Omega", "--yes"],
        &["index", &url, "fork"],
        &["attach", &url, "own.csv"],
        &["analyse", &url],
        &["compact", &url],
        &["upgrade", &url],
    ];
    commands.iter().for_each(|command| sandbox.fails(command, "which plyscan can only read"));
    assert_eq!(sandbox.files(""), before);
}

#[test]
fn requests_are_signed_only_with_keys_which_no_message_shows() {
    let (mut sandbox, server, url) = served();
    let is_signed = |request: &Request| request.headers.contains("authorization:");
    sandbox.set_variable("AWS_ENDPOINT_URL", &server.url);
    sandbox.ok(&["info", "s3://c"]);
    assert!(!server.take_requests().iter().any(is_signed));

    sandbox.set_variable("AWS_ACCESS_KEY_ID", "hush-id");
    sandbox.fails(&["info", "s3://c"], "AWS_SECRET_ACCESS_KEY must be set");
    sandbox.set_variable("AWS_SECRET_ACCESS_KEY", "hush-key");
    sandbox.set_variable("AWS_SESSION_TOKEN", "hush-token\n");
    assert!(!sandbox.ok(&["search", "s3://c", SEARCH, "--explain"]).contains("hush"));
    assert!(server.take_requests().iter().all(is_signed));
    sandbox.ok(&["info", &url]);
    assert!(!server.take_requests().iter().any(|request| request.headers.contains("hush")));

    let fails_quietly = |sandbox: &Sandbox, corpus: &str, cause: &str| {
        let message = String::from_utf8(sandbox.run(&["info", corpus]).stderr).unwrap();
        assert!(message.contains(cause) && !message.contains("hush"), "{message}");
    };
    for (status, cause) in [(403, "denies access"), (400, "status 400")] {
        server.state().next_faults = [Fault::Status(status)].into();
        fails_quietly(&sandbox, "s3://c", cause);
    }
    fails_quietly(&sandbox, &url.replace("://", "://me:hush@"), "no user or password");
    fails_quietly(&sandbox, &format!("{url}?token=hush"), "no query");
    sandbox.set_variable("AWS_SESSION_TOKEN", "hush\nhush");
    fails_quietly(&sandbox, "s3://c", "AWS_SESSION_TOKEN must be ASCII");
}
