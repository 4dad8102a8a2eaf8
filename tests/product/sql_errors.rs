//! An error that is raised inside a plan reaches the caller with its kind.

use std::fs;
use std::io::ErrorKind;

use plyscan::{Corpus, CorpusErrorKind, Error, Result, Session, SessionOptions};

use crate::support::{ANNOTATED, FEW, SAMPLE, Sandbox};

fn session(sandbox: &Sandbox, options: &SessionOptions) -> Result<Session> {
    Session::new(&Corpus::open(sandbox.path("c"))?, options)
}

fn run(session: &Session, sql: &str) -> Result<()> {
    session.sql(sql)?.try_for_each(|batch| batch.map(drop))
}

#[test]
fn a_missing_file_a_lean_corpus_and_a_wrong_query_keep_their_kinds() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.ok(&["compile", FEW, "-o", "lean", "--lean"]);
    let session = session(&sandbox, &Default::default()).unwrap();
    let error = |sql: &str| run(&session, sql).unwrap_err();
    let reading = |name| error(&format!("SELECT * FROM read_plies('{}')", sandbox.path(name).display()));
    assert!(matches!(reading("missing"), Error::Io { source, .. } if source.kind() == ErrorKind::NotFound));
    assert!(matches!(reading("lean"), Error::Corpus { kind: CorpusErrorKind::Lean, .. }));
    assert!(matches!(error("SELECT * FROM search('queen_off')"), Error::Query(_)));
    assert!(matches!(error("SELECT matches(score, white) FROM games"), Error::Query(_)));
    assert!(matches!(error("SELECT piece_at(board, 'z9') FROM plies"), Error::Sql(_)));
    let wrong_type = error("SELECT avg(white) FROM games").to_string();
    assert!(
        wrong_type.starts_with("No function matches") && wrong_type.contains("avg(Utf8)"),
        "{wrong_type}"
    );
}

#[test]
fn the_memory_limit_has_a_kind_of_its_own() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    let mut options = SessionOptions::default();
    options.memory_limit = Some(100_000);
    let session = session(&sandbox, &options).unwrap();
    let join = "SELECT max(a.san), max(b.san) FROM plies a JOIN plies b USING (game_id, ply)";
    let copy = format!("COPY ({join}) TO '{}'", sandbox.path("out.csv").display());
    for sql in [join, &copy, &format!("CREATE TABLE t AS {join}")] {
        let outcome = run(&session, sql);
        assert!(matches!(outcome, Err(Error::MemoryLimit(_))), "{sql}: {outcome:?}");
    }
}

/// Damages the corpus at one place after another. Each statement either does not read that place or reports damage,
/// and each reads at least one of the places.
#[test]
fn every_table_and_function_reports_damage_as_damage() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.pgn", "1. e5 *");
    // The files are long enough that their data and their footers have separate checksums.
    let games = fs::read_to_string(SAMPLE).unwrap();
    sandbox.write("some.pgn", &games[..games.match_indices("[Event ").nth(40).unwrap().0]);
    sandbox.ok(&["compile", ANNOTATED, "some.pgn", "bad.pgn", "-o", "c"]);
    sandbox.ok(&["export", "c", "games", "-o", "games.parquet"]);
    let statements = [
        "SELECT * FROM games".to_owned(),
        "SELECT max(san), max(clock), max(eval_cp) FROM plies".to_owned(),
        "SELECT * FROM annotations".to_owned(),
        "SELECT * FROM rejects".to_owned(),
        "SELECT count(*) FROM games WHERE event LIKE '%a%'".to_owned(),
        "SELECT count(*) FROM plies JOIN games g USING (game_id) WHERE g.site LIKE '%a%'".to_owned(),
        "SELECT ply FROM search('in_check', 'ply')".to_owned(),
        "SELECT ply FROM search_plies('tag(Event, \"*a*\") and in_check')".to_owned(),
        "SELECT * FROM novelties()".to_owned(),
        "SELECT * FROM graph_pinning() WHERE game_id = 0".to_owned(),
        format!("SELECT max(white_pawns), max(ply) FROM read_plies('{}')", sandbox.path("c").display()),
        "SELECT play_order(game_id) FROM saved".to_owned(),
        "SELECT matches(score, 'tag(Event, \"*a*\")'), count_plies(score, 'in_check') FROM saved".to_owned(),
        "SELECT number(score, 'white_elo') FROM saved".to_owned(),
        format!("COPY (SELECT event FROM games) TO '{}'", sandbox.path("out.csv").display()),
    ];
    let mut unharmed: Vec<&String> = statements.iter().collect();
    for file in sandbox.files("c").iter().filter(|file| file.matches('/').count() > 1) {
        let intact = fs::read(sandbox.path(file)).unwrap();
        for at in (0..intact.len()).step_by(intact.len().div_ceil(6)) {
            let mut damaged = intact.clone();
            damaged[at] ^= 4;
            replace(&sandbox, file, &damaged);
            let Ok(session) = session(&sandbox, &Default::default()) else { continue };
            session.add_file("saved", sandbox.path("games.parquet")).unwrap();
            for sql in &statements {
                match run(&session, sql) {
                    Ok(()) => {}
                    Err(Error::Damaged { .. }) => unharmed.retain(|other| *other != sql),
                    Err(error) => panic!("{sql}, with damage to {file} at {at}: {error:?}"),
                }
            }
        }
        replace(&sandbox, file, &intact);
    }
    assert!(unharmed.is_empty(), "{unharmed:?}");
}

/// Replaces a file without writing to it, as a thread of an earlier session may still have it mapped.
fn replace(sandbox: &Sandbox, file: &str, bytes: &[u8]) {
    sandbox.write("replacement", bytes);
    fs::rename(sandbox.path("replacement"), sandbox.path(file)).unwrap();
}
