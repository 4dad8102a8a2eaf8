use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use plyscan::{Change, Corpus, Error, Mode, Query};
use plyscan_store::corpus::{Bytes, FileHandle, Manifest, Storage, Transaction};

use crate::support::{ANNOTATED, BINARY, FEW, SAMPLE, Sandbox, in_repository};

/// Never write these corpora again: they stand for those that users have stored.
#[cfg(feature = "sql")]
#[test]
fn a_stored_corpus_of_each_format_version_opens_whole() {
    let sandbox = Sandbox::with_corpus(FEW);
    let assert_same = |stored: &str| {
        for sql in [
            "SELECT * FROM games ORDER BY game_id",
            "SELECT * FROM plies ORDER BY game_id, ply",
            "SELECT * FROM annotations",
            "SELECT line, reason FROM rejects",
        ] {
            assert_eq!(sandbox.rows(stored, sql), sandbox.rows("c", sql));
        }
        let query = "on('n', g1) or white_elo_ge(66000) and queens_off";
        assert_eq!(sandbox.ok(&["search", stored, query, "--count"]), "2\n");
        sandbox.ok(&["verify", stored])
    };
    assert_eq!(assert_same(&in_repository("tests/data/corpus-v1")), "ok: 4 games and 19 half-moves\n");
    sandbox.copy_in("tests/data/corpus-v1", "upgraded");
    sandbox.ok(&["upgrade", "upgraded"]);
    assert_same("upgraded");

    sandbox.ok(&["compile", ANNOTATED, "-o", "c", "--append"]);
    sandbox.ok(&["remove", "c", "--where", "tag(Event, Plain)"]);
    assert_eq!(assert_same(&in_repository("tests/data/corpus-v2")), "ok: 6 games and 28 half-moves\n");
}

/// Nor this one. `verify` makes each index afresh, so it fails if the layout of one has changed.
#[test]
fn the_stored_indexes_of_version_2_keep_their_meaning() {
    let (sandbox, stored) = (Sandbox::new(), in_repository("tests/data/corpus-v2-indexed"));
    assert_eq!(sandbox.ok(&["verify", &stored]), "ok: 7 games and 27 half-moves\n");
    let after_e5 = "position('rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w')";
    for (query, games) in
        [(after_e5, "5\n"), ("material(KQRvKR)", "1\n"), ("checkmate", "1\n"), ("in_check", "2\n")]
    {
        assert_eq!(sandbox.ok(&["search", &stored, query, "--count"]), games, "{query}");
    }
}

#[cfg(feature = "sql")]
#[test]
fn appending_keeps_ids_and_dedupe_skips_what_is_there() {
    let sandbox = Sandbox::with_corpus(FEW);
    let reader = Corpus::open(sandbox.path("c")).unwrap();
    sandbox.write("more.pgn", "[White \"New\"] 1. c4 *\n[White \"New\"] 1. c4 *");
    let (_, summary) = sandbox.both(&["compile", FEW, "more.pgn", "-o", "c", "--append", "--dedupe"]);
    assert!(summary.contains("compiled 1 game,") && summary.contains("5 duplicates skipped"), "{summary}");
    assert_eq!(
        sandbox.rows("c", "SELECT game_id FROM search('white_name(Alpha) or white_name(New)') ORDER BY 1"),
        "0\n4"
    );
    sandbox.ok(&["verify", "c"]);
    sandbox.ok(&["compile", "more.pgn", "-o", "c", "--overwrite"]);
    assert_eq!((reader.games(), reader.verify().ok(), sandbox.games("c")), (4, Some(()), 2));
}

#[test]
fn nothing_is_overwritten_unasked_and_no_foreign_file_is_deleted() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.fails(&["compile", FEW, "-o", "c"], "already holds a corpus");
    sandbox.fails(&["compile", FEW, "-o", "c", "--append", "--lean"], "is not lean");
    sandbox.write("mine/games/000000.parquet", "mine");
    sandbox.fails(&["compile", FEW, "-o", "mine", "--append"], "is not empty");
    assert_eq!(sandbox.files("mine").len(), 1);
    (0..2).for_each(|_| drop(sandbox.ok(&["compile", FEW, "-o", "mine", "--overwrite"])));
    assert_eq!(
        (sandbox.read("mine/games/000000.parquet").as_str(), sandbox.files("mine/games").len()),
        ("mine", 2)
    );
}

#[cfg(feature = "sql")]
#[test]
fn a_second_writer_is_refused_while_readers_go_on() {
    let sandbox = Sandbox::with_corpus(FEW);
    let mut writer = sandbox
        .program(BINARY, &["compile", "-", "-o", "c", "--append"])
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !sandbox.path("c/.plyscan-staging").exists() {
        assert!(writer.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
    sandbox.fails(&["compile", FEW, "-o", "c", "--append"], "another process is writing");
    assert_eq!(sandbox.rows("c", "SELECT count(*) FROM games"), "4");
    writer.stdin.take().unwrap().write_all(b"1. e4 *").unwrap();
    assert!(writer.wait().unwrap().success());
    assert_eq!(sandbox.games("c"), 5);
}

/// The corpus is the old one or the new one, and after the next run the folder holds nothing else.
fn assert_whole_and_tidied(sandbox: &Sandbox, games: [u64; 2]) {
    let corpus = Corpus::open(sandbox.path("c")).unwrap();
    assert!(games.contains(&corpus.games()), "{} games", corpus.games());
    corpus.verify().unwrap();
    // Windows keeps the files of an open corpus in the trash.
    drop(corpus);
    let mut options = plyscan::CompileOptions::default();
    options.mode = Mode::Overwrite;
    plyscan::compile(&[FEW], sandbox.path("c"), &options).unwrap();
    assert_eq!(sandbox.files("c").len(), 7, "{:?}", sandbox.files("c"));
}

/// Only a debug build has the fault points.
#[cfg(debug_assertions)]
#[test]
fn a_kill_or_a_failure_at_any_point_of_a_commit_leaves_a_whole_corpus() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.write("more.pgn", "1. e4 e5 2. Nf3 *\n".repeat(10));
    let mut points = BTreeSet::new();
    for (action, flag, new_games) in [
        ("kill", "--append", 14),
        ("kill", "--overwrite", 10),
        ("fail", "--append", 14),
        ("fail", "--overwrite", 10),
    ] {
        for point in 1.. {
            let mut writer = sandbox.program(BINARY, &["compile", "more.pgn", "-o", "c", flag]);
            let output = writer.env("PLYSCAN_FAULT", format!("{action}:{point}")).output().unwrap();
            let log = String::from_utf8(output.stderr).unwrap();
            let name = log.split("fault point ").nth(1).map(|rest| rest.trim().to_owned());
            let games = match (output.status.code(), name.as_deref()) {
                (Some(0), _) | (Some(99), Some("retire")) => [new_games; 2],
                (Some(99), Some("clear")) => [4, new_games],
                (Some(1 | 99), Some(_)) => [4; 2],
                _ => panic!("{action}:{point} {flag}: {log}"),
            };
            assert_whole_and_tidied(&sandbox, games);
            let Some(name) = name else { break };
            points.insert(name);
        }
    }
    assert_eq!(Vec::from_iter(points), ["append", "clear", "journal", "move", "plyscan.json", "retire"]);
}

#[cfg(debug_assertions)]
#[test]
fn a_kill_while_an_index_is_written_leaves_a_whole_corpus() {
    let sandbox = Sandbox::with_corpus(FEW);
    let captures = || sandbox.ok(&["search", "c", "capture_made", "--format", "csv"]);
    let expected = captures();
    for command in
        [&["index", "c", "capture_made"][..], &["edit", "c", "--where", "min_ply(0)", "--set", "Site=Riga"]]
    {
        for point in 1.. {
            let output = sandbox
                .program(BINARY, command)
                .env("PLYSCAN_FAULT", format!("kill:{point}"))
                .output()
                .unwrap();
            Corpus::open(sandbox.path("c")).unwrap().verify().unwrap();
            assert_eq!(captures().lines().count(), expected.lines().count());
            if output.status.code() != Some(99) {
                assert!(output.status.success() && point > 3, "{output:?}");
                break;
            }
        }
        assert!(sandbox.ok(&["search", "c", "capture_made", "--explain"]).contains("the index"));
    }
    assert!(sandbox.ok(&["index", "c", "--list"]).contains("capture_made"));
}

#[test]
fn a_corpus_whose_manifest_is_damaged_or_lost_is_replaced_whole() {
    let sandbox = Sandbox::with_corpus(FEW);
    for damage in [Some("{\"format_version\": 1, \"le"), Some(""), None] {
        sandbox.ok(&["compile", FEW, "-o", "c", "--append"]);
        match damage {
            Some(text) => sandbox.write("c/plyscan.json", text),
            None => fs::remove_file(sandbox.path("c/plyscan.json")).unwrap(),
        }
        sandbox.write("c/games/000099.parquet", "mine");
        assert_eq!(sandbox.run(&["compile", FEW, "-o", "c", "--append"]).status.code(), Some(1));
        sandbox.ok(&["compile", FEW, "-o", "c", "--overwrite"]);
        fs::remove_file(sandbox.path("c/games/000099.parquet")).unwrap();
        assert_eq!((sandbox.games("c"), sandbox.files("c").len()), (4, 7));
    }
}

#[test]
fn skipped_games_are_listed_with_their_twins() {
    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.write(
        "more.pgn",
        "[White \"Tal, Mikhail\"] 1. c4 *\n[Event \"No moves\"] *\n[White \"Tal,M\"] 1. c4 *",
    );
    sandbox.ok(&[
        "compile",
        "more.pgn",
        "-o",
        "c",
        "--append",
        "--dedupe",
        "--list-duplicates",
        "skipped.csv",
    ]);
    assert_eq!(sandbox.read("skipped.csv"), "file,line,game_id\nmore.pgn,2,3\nmore.pgn,3,4\n");
}

#[cfg(unix)]
#[test]
fn a_failed_write_is_named_and_leaves_the_old_corpus() {
    let sandbox = Sandbox::with_corpus(FEW);
    for blocks in [0, 1, 8, 30, 100, 250] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" compile \"$1\" -o c --overwrite");
        let output = sandbox.program("sh", &["-c", &script, BINARY, SAMPLE]).output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && error.contains("File too large") && error.contains("c/"),
            "{blocks}: {error}"
        );
        assert_whole_and_tidied(&sandbox, [4, 4]);
    }
}

#[cfg(feature = "sql")]
#[test]
fn damage_to_any_file_is_a_clear_error() {
    let sandbox = Sandbox::with_corpus(FEW);
    let everything = "SELECT max(fen(board)), max(clock), max(white), max(white_elo), max(event), (SELECT max(reason) FROM rejects) FROM plies WHERE queens_off(board) OR ply > 0";
    let intact = sandbox.rows("c", everything);
    for file in sandbox.files("c").iter().filter(|file| !file.contains(".plyscan")) {
        let bytes = fs::read(sandbox.path(file)).unwrap();
        let mut flipped = bytes.clone();
        flipped[bytes.len() / 2] ^= 1;
        for damaged in [&flipped[..], &bytes[..bytes.len() / 2]] {
            sandbox.write(file, damaged);
            sandbox.fails(&["verify", "c"], &format!("{file} is damaged"));
            let query = sandbox.run(&["sql", "c", everything, "--format", "csv"]);
            let refused = query.status.code() == Some(1)
                && String::from_utf8_lossy(&query.stderr).contains("is damaged");
            assert!(refused || String::from_utf8_lossy(&query.stdout).contains(&intact), "{file}: {query:?}");
        }
        fs::remove_file(sandbox.path(file)).unwrap();
        sandbox.fails(&["info", "c"], if file.ends_with(".json") { "not a corpus" } else { "it is missing" });
        sandbox.write(file, bytes);
    }
    sandbox.write("c/plyscan.json", r#"{"format_version": 4, "shape": "new"}"#);
    sandbox.fails(&["info", "c"], "format version 4 is newer");
    sandbox.fails(&["compile", FEW, "-o", "c", "--overwrite"], "format version 4 is newer");
}

/// A second implementation of storage. It holds the files in memory, maps none, and records each range that is read.
#[derive(Debug, Default)]
struct InMemory {
    files: Mutex<BTreeMap<PathBuf, Vec<u8>>>,
    reads: Mutex<Vec<(PathBuf, Range<usize>)>>,
}

#[derive(Debug)]
struct MemoryStorage(Arc<InMemory>);

struct MemoryFile(Arc<InMemory>, PathBuf);

impl Storage for MemoryStorage {
    fn path(&self) -> &Path {
        Path::new("memory")
    }

    fn read_manifest(&self) -> plyscan::Result<Vec<u8>> {
        Ok(self.0.files.lock().unwrap()[Path::new("plyscan.json")].clone())
    }

    fn open(&self, name: &Path, _: u64) -> plyscan::Result<Box<dyn FileHandle>> {
        Ok(Box::new(MemoryFile(self.0.clone(), name.to_owned())))
    }
}

impl FileHandle for MemoryFile {
    fn read(&self, range: Range<usize>) -> plyscan::Result<Bytes> {
        let MemoryFile(memory, name) = self;
        memory.reads.lock().unwrap().push((name.clone(), range.clone()));
        match memory.files.lock().unwrap().get(name) {
            Some(bytes) => Ok(Bytes::copy_from_slice(&bytes[range])),
            None => Err(Error::Io { path: name.clone(), source: std::io::ErrorKind::TimedOut.into() }),
        }
    }
}

/// Loads the files of a folder of the sandbox, and opens them as a corpus.
fn in_memory(sandbox: &Sandbox, folder: &str) -> (Arc<InMemory>, Corpus) {
    let memory = Arc::new(InMemory::default());
    for file in sandbox.files(folder) {
        let name = Path::new(&file).strip_prefix(folder).unwrap().to_owned();
        memory.files.lock().unwrap().insert(name, fs::read(sandbox.path(&file)).unwrap());
    }
    let storage = Arc::new(MemoryStorage(memory.clone()));
    let manifest = Manifest::read_from(&*storage).unwrap();
    (memory, Corpus::in_storage(storage, manifest))
}

#[test]
fn another_storage_gives_the_same_answers_for_each_format_version() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    sandbox.ok(&["compile", ANNOTATED, FEW, "-o", "c", "--append"]);
    sandbox.copy_in("tests/data/corpus-v1", "v1");
    sandbox.copy_in("tests/data/corpus-v2", "v2");
    let answers = |corpus: &Corpus| {
        corpus.verify().unwrap();
        let query = Query::parse("in_check and queens_off or clock(white, >, 0) or on('n', g1)").unwrap();
        let games: Vec<_> = corpus.all_games().map(Result::unwrap).collect();
        let rejects: Vec<_> = corpus.reject_batches().map(Result::unwrap).collect();
        (games, rejects, corpus.search(&query).map(Result::unwrap).collect::<Vec<_>>())
    };
    for folder in ["c", "v1", "v2"] {
        let mapped = answers(&Corpus::open(sandbox.path(folder)).unwrap());
        assert!(!mapped.2.is_empty() && answers(&in_memory(&sandbox, folder).1) == mapped, "{folder}");
    }
}

#[test]
fn another_storage_is_asked_only_for_the_parts_that_a_query_needs() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    let (memory, corpus) = in_memory(&sandbox, "c");
    let take_reads = || std::mem::take(&mut *memory.reads.lock().unwrap());
    assert_eq!(take_reads(), []);

    let (segment, games) = (Path::new("scan/000000.segment"), Path::new("games/000000.parquet"));
    let bytes = memory.files.lock().unwrap()[segment].clone();
    let (body, len) = bytes.split_last_chunk().unwrap();
    let directory: serde_json::Value =
        serde_json::from_slice(&body[body.len() - u32::from_le_bytes(*len) as usize..]).unwrap();
    let parts_read_by = |query: &str| {
        assert!(corpus.count(&Query::parse(query).unwrap()).unwrap() > 0);
        let mut names = BTreeSet::new();
        for (file, range) in take_reads() {
            assert_eq!(file, segment);
            let mut parts = directory["parts"].as_object().unwrap().iter();
            let holds = |part: &serde_json::Value| {
                let (at, len) = (part["at"].as_u64().unwrap_or(u64::MAX), part["len"].as_u64().unwrap());
                at <= range.start as u64 && range.end as u64 <= at + len
            };
            match parts.find(|(_, part)| holds(part)) {
                Some((name, _)) => drop(names.insert(name.as_str())),
                None => assert!(range.start as u64 >= directory["sums_at"].as_u64().unwrap(), "{range:?}"),
            }
        }
        names
    };
    assert_eq!(parts_read_by("white_elo > 1500"), BTreeSet::from(["headers"]));
    assert_eq!(parts_read_by("white_elo > 1600"), BTreeSet::new());
    let for_boards = parts_read_by("queens_off");
    assert!(for_boards.contains("moves") && !for_boards.contains("players"), "{for_boards:?}");

    // The tags of a game take only some pages of one Parquet file.
    corpus.pgn(&[0]).unwrap();
    let tables: Vec<_> = take_reads().into_iter().filter(|(file, _)| file != segment).collect();
    let pages: BTreeSet<usize> = tables.iter().flat_map(|(_, range)| range.clone().step_by(4096)).collect();
    assert!(tables.iter().all(|(file, _)| file == games));
    assert!(
        (1..memory.files.lock().unwrap()[games].len().div_ceil(4096)).contains(&pages.len()),
        "{pages:?}"
    );

    // Damage and a failed read keep their kinds on their way through the Parquet decoder.
    memory.files.lock().unwrap().get_mut(games).unwrap().iter_mut().for_each(|byte| *byte ^= 1);
    let error = corpus.pgn(&[0]).unwrap_err();
    assert!(
        matches!(&error, Error::Damaged { path, what } if path.ends_with(games) && what.starts_with("the page at")),
        "{error:?}"
    );
    memory.files.lock().unwrap().remove(games);
    assert!(matches!(corpus.pgn(&[0]), Err(Error::Io { path, .. }) if path == games));
}

/// Attaches files to each segment in one commit, each with a text in its part `text`, and retires others.
fn change_attachments(corpus: &Path, attached: &[(&str, &str)], retired: &[&str]) -> plyscan::Result<()> {
    let (mut transaction, corpus) = Transaction::amend(corpus)?;
    let entries = corpus.entries().to_vec();
    drop(corpus);
    for mut entry in entries {
        for (name, text) in attached {
            transaction.attach(&mut entry, name, |file| file.put_part("text", text.as_bytes(), false))?;
        }
        entry.attachments.retain(|name, _| !retired.contains(&name.as_str()));
        transaction.keep(entry);
    }
    transaction.commit(None)
}

/// Verifies the corpus, and lists the attachments of each segment as `name=text`.
fn attachments(corpus: &Corpus) -> Vec<String> {
    corpus.verify().unwrap();
    let mut listed = Vec::new();
    for (index, entry) in corpus.entries().iter().enumerate() {
        let segment = corpus.segment(index).unwrap();
        for name in entry.attachments.keys() {
            let text = segment.attached_part(name, "text").unwrap().all().unwrap();
            listed.push(format!("{name}={}", str::from_utf8(text).unwrap()));
        }
    }
    listed
}

#[test]
fn a_file_is_attached_and_retired_without_rewriting_its_segment() {
    let sandbox = Sandbox::new();
    let (path, open) = (sandbox.path("c"), |name: &str| Corpus::open(sandbox.path(name)).unwrap());
    for stored in ["tests/data/corpus-v1", "tests/data/corpus-v2"] {
        sandbox.copy_in(stored, "c");
        let contents = || {
            let files = sandbox.files("c").into_iter().filter(|file| !file.contains("plyscan"));
            files.map(|file| (fs::read(sandbox.path(&file)).unwrap(), file)).collect::<BTreeSet<_>>()
        };
        let (before, segments) = (contents(), open("c").entries().len());
        change_attachments(&path, &[("notes_of_mine", "first")], &[]).unwrap();
        assert!(contents().is_superset(&before) && contents().len() == before.len() + segments);
        assert_eq!(attachments(&open("c")), vec!["notes_of_mine=first"; segments]);
        change_attachments(&path, &[], &["notes_of_mine"]).unwrap();
        assert_eq!((attachments(&open("c")), contents()), (Vec::new(), before));
    }
}

#[test]
fn a_reader_keeps_the_attachments_that_a_writer_replaces() {
    let sandbox = Sandbox::with_corpus(FEW);
    let one = Corpus::open(sandbox.path("c")).unwrap();
    let many = sandbox.path("many");
    plyscan::join(&vec![one; 10], &many, Mode::Create).unwrap();
    change_attachments(&many, &[("a", "old")], &[]).unwrap();
    // A corpus of this many segments opens each only when it is needed.
    let reader = Corpus::open(&many).unwrap();
    change_attachments(&many, &[("a", "new")], &[]).unwrap();
    assert_eq!(attachments(&reader), ["a=old"; 10]);
    assert_eq!(attachments(&Corpus::open(&many).unwrap()), ["a=new"; 10]);
    drop(reader);
    assert_eq!(sandbox.files("many").iter().filter(|file| file.ends_with(".attachment")).count(), 10);
}

#[test]
fn an_attachment_is_counted_verified_and_copied_and_never_lost_to_a_rewrite() {
    let sandbox = Sandbox::with_corpus(FEW);
    let open = |name: &str| Corpus::open(sandbox.path(name)).unwrap();
    change_attachments(&sandbox.path("c"), &[("extra", "text")], &[]).unwrap();
    let bytes = fs::read(sandbox.path("c/scan/000001.attachment")).unwrap();
    let info = sandbox.ok(&["info", "c", "--format", "csv"]);
    let mut columns = info.lines().next().unwrap().split(',').zip(info.lines().nth(1).unwrap().split(','));
    assert!(columns.any(|(name, value)| name == "extra_bytes" && value == bytes.len().to_string()), "{info}");

    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1;
        sandbox.write("c/scan/000001.attachment", damaged);
        let error = Corpus::open(sandbox.path("c")).and_then(|corpus| corpus.verify()).unwrap_err();
        assert!(matches!(error, Error::Damaged { path, .. } if path.ends_with("000001.attachment")), "{at}");
    }
    sandbox.write("c/scan/000001.attachment", bytes);

    sandbox.ok(&["join", "c", "c", "-o", "joined"]);
    assert_eq!(attachments(&open("joined")), ["extra=text"; 2]);
    Change::clear_rejects(sandbox.path("joined")).unwrap().commit().unwrap();
    sandbox.ok(&["compile", FEW, "-o", "joined", "--append"]);
    assert_eq!(
        (attachments(&open("joined")), open("joined").rejects()),
        (vec!["extra=text".to_owned(); 2], 1)
    );

    let (manifest, alpha) = (sandbox.read("joined/plyscan.json"), Query::parse("white_name(Alpha)").unwrap());
    let joined = sandbox.path("joined");
    let refusals = [
        Change::compact(&joined).and_then(Change::commit),
        Change::remove(&joined, &alpha).and_then(Change::commit),
        Change::edit(&joined, &alpha, &[("Event", "Edited")]).and_then(Change::commit),
        Change::subset(&open("joined"), &alpha, sandbox.path("subset"), Mode::Create)
            .and_then(Change::commit),
    ];
    for refusal in refusals {
        assert!(refusal.unwrap_err().to_string().contains("the attachment \"extra\""));
    }
    assert_eq!(sandbox.read("joined/plyscan.json"), manifest);

    // Overwriting retires the attachments with their segments, even if the manifest is lost.
    fs::remove_file(sandbox.path("joined/plyscan.json")).unwrap();
    sandbox.ok(&["compile", FEW, "-o", "joined", "--overwrite"]);
    assert_eq!(sandbox.files("joined").len(), 7);
}

/// Only a debug build has the fault points. No command adds, replaces and retires attachments at once, so this test
/// starts itself as the writer.
#[cfg(debug_assertions)]
#[test]
fn a_fault_at_any_point_leaves_the_old_attachments_or_the_new() {
    if let Some(corpus) = std::env::var_os("PLYSCAN_TEST_WRITER") {
        return change_attachments(
            Path::new(&corpus),
            &[("added", "new"), ("replaced", "new")],
            &["retired"],
        )
        .unwrap();
    }
    let sandbox = Sandbox::with_corpus(FEW);
    let (path, this_program) = (sandbox.path("c"), std::env::current_exe().unwrap());
    let arguments = ["a_fault_at_any_point_leaves_the_old_attachments_or_the_new", "--nocapture"];
    let (old, new) = (["replaced=old", "retired=old"], ["added=new", "replaced=new"]);
    let mut points = BTreeSet::new();
    for action in ["kill", "fail"] {
        for point in 1.. {
            change_attachments(&path, &[("replaced", "old"), ("retired", "old")], &["added"]).unwrap();
            assert_eq!(sandbox.files("c").len(), 7 + 2, "{action}:{point} {:?}", sandbox.files("c"));
            let mut writer = sandbox.program(this_program.to_str().unwrap(), &arguments);
            writer.env("PLYSCAN_TEST_WRITER", &path).env("PLYSCAN_FAULT", format!("{action}:{point}"));
            let output = writer.output().unwrap();
            let log = String::from_utf8(output.stderr).unwrap();
            let name = log.split("fault point ").nth(1).and_then(|rest| rest.split(['\r', '\n', '"']).next());
            let after = attachments(&Corpus::open(&path).unwrap());
            match name {
                None => assert!(output.status.success() && after == new, "{log}"),
                Some("retire") => assert_eq!(after, new),
                Some("clear") => assert!(after == old || after == new),
                Some(_) => assert_eq!(after, old),
            }
            let Some(name) = name else { break };
            points.insert(name.to_owned());
        }
    }
    assert_eq!(Vec::from_iter(points), ["attach", "clear", "journal", "move", "plyscan.json", "retire"]);
}

#[test]
fn a_lost_or_damaged_index_costs_no_game() {
    for is_lost in [true, false] {
        let sandbox = Sandbox::with_corpus(crate::support::SAMPLE);
        let search = ["search", "c", "fork", "--count"];
        let forks = sandbox.ok(&search);
        sandbox.ok(&["index", "c", "fork"]);
        let file = sandbox.files("c/scan").into_iter().find(|file| file.ends_with(".attachment")).unwrap();
        if is_lost {
            std::fs::remove_file(sandbox.path(&file)).unwrap();
            assert_eq!(sandbox.ok(&search), forks);
        } else {
            let mut bytes = std::fs::read(sandbox.path(&file)).unwrap();
            bytes[..128].iter_mut().for_each(|byte| *byte ^= 1);
            sandbox.write(&file, bytes);
        }
        sandbox.fails(&["verify", "c"], "`plyscan index --drop` is enough");
        sandbox.ok(&["index", "c", "--drop", "fork"]);
        sandbox.ok(&["verify", "c"]);
        assert_eq!(sandbox.ok(&search), forks);
    }
}
