//! These tests read Scid's databases, and name the files of other programs. `tests/python/test_databases.py` has ChessBase's.

use std::fs;
use std::io::Write;

use crate::support::{Sandbox, in_repository};

const SCID4: [&str; 3] = ["si4", "sg4", "sn4"];

fn fixture(name: &str) -> Vec<u8> {
    fs::read(in_repository(&format!("tests/data/databases/{name}"))).unwrap()
}

/// Returns a sandbox with the database `db/games` of version 4.
fn with_database() -> Sandbox {
    let sandbox = Sandbox::new();
    for extension in SCID4 {
        sandbox.write(&format!("db/games.{extension}"), fixture(&format!("games.{extension}")));
    }
    sandbox
}

fn change(sandbox: &Sandbox, name: &str, edit: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(sandbox.path(name)).unwrap();
    edit(&mut bytes);
    sandbox.write(name, bytes);
}

fn replace(sandbox: &Sandbox, name: &str, old: &[u8], new: &[u8]) {
    change(sandbox, name, |bytes| {
        let at = memchr::memmem::find(bytes, old).unwrap();
        bytes.splice(at..at + old.len(), new.iter().copied());
    });
}

fn events(sandbox: &Sandbox, source: &str) -> String {
    sandbox.listed(&["search", source, "min_ply(0)", "--columns", "event"])
}

const EVENTS: &str = "Sommerturnier München\nEnding\nNo moves";

#[test]
fn a_scid_database_gives_the_games_that_it_was_made_from() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/data/databases", "db");
    sandbox.write("all.pgn", [fixture("games.pgn"), b"\n".to_vec(), fixture("chess960.pgn")].concat());
    // The order of the tags and the places of line breaks are not stored.
    let content = |source: &str| {
        let pgn = sandbox.ok(&["search", source, "not tag(Event, Deleted)", "--format", "pgn"]);
        let (mut tags, moves): (Vec<_>, Vec<_>) = pgn.lines().partition(|line| line.ends_with("\"]"));
        tags.sort_unstable();
        (tags.join("\n"), moves.join(" ").split_whitespace().collect::<Vec<_>>().join(" "))
    };
    for (database, twin) in [("db/games.si4", "db/games.pgn"), ("db/games.si5", "all.pgn")] {
        let (_, log) = sandbox.both(&["compile", database, "-o", "c", "--overwrite"]);
        assert!(log.contains("0 rejects, 1 deleted game passed over in"), "{log}");
        assert_eq!(content("c"), content(twin));
    }
}

#[test]
fn any_file_names_the_database_in_either_case_and_it_is_read_once() {
    let sandbox = with_database();
    for (extension, name) in SCID4.iter().zip(["GAMES.SI4", "Games.Sg4", "games.sn4"]) {
        sandbox.write(&format!("mixed/{name}"), fixture(&format!("games.{extension}")));
    }
    let mut zip = zip::ZipWriter::new(fs::File::create(sandbox.path("packed.zip")).unwrap());
    for extension in SCID4.iter().rev() {
        zip.start_file(format!("inner/games.{extension}"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&fixture(&format!("games.{extension}"))).unwrap();
    }
    zip.finish().unwrap();
    let named: [&[&str]; 7] = [
        &["db/games.sg4"],
        &["db/games.sn4", "db/games.si4"],
        &["db/games.*"],
        &["db"],
        &["mixed/Games.Sg4"],
        &["mixed"],
        &["packed.zip"],
    ];
    for inputs in named {
        let (_, log) = sandbox.both(&[&["compile", "-o", "c", "--overwrite"], inputs].concat());
        assert!(!log.contains("warning"), "{inputs:?}: {log}");
        assert_eq!(events(&sandbox, "c"), EVENTS, "{inputs:?}");
    }
}

#[test]
fn the_games_of_a_database_are_duplicates_of_their_pgn() {
    let sandbox = with_database();
    sandbox.write("games.pgn", fixture("games.pgn"));
    sandbox.ok(&["compile", "games.pgn", "-o", "c"]);
    sandbox.ok(&["compile", "db", "-o", "c", "--append", "--dedupe", "--list-duplicates", "skipped.csv"]);
    let skipped = sandbox.read("skipped.csv").replace('\\', "/");
    assert!(skipped.starts_with("file,line,game_id\ndb/games.si4,1,0\ndb/games.si4,3,2\n"), "{skipped}");
}

#[test]
fn the_cache_follows_each_file_and_no_output_replaces_one() {
    let sandbox = with_database();
    assert_eq!(events(&sandbox, "db/games.si4"), EVENTS);
    assert!(!sandbox.both(&["search", "db/games.sg4", "checkmate", "--count"]).1.contains("cached"));
    replace(&sandbox, "db/games.sn4", b"No moves", b"No games");
    assert_eq!(events(&sandbox, "db/games.si4"), EVENTS.replace("No moves", "No games"));
    replace(&sandbox, "db/games.sg4", b"The end", b"The fin");
    assert_eq!(sandbox.ok(&["search", "db/games.si4", "comment('The fin*')", "--count"]), "1\n");

    let before = fs::read(sandbox.path("db/games.sg4")).unwrap();
    sandbox.fails(
        &["search", "db/games.si4", "min_ply(0)", "--format", "pgn", "-o", "db/games.sg4"],
        "would be lost",
    );
    assert_eq!(fs::read(sandbox.path("db/games.sg4")).unwrap(), before);
    assert_eq!(sandbox.files("db").len(), 3);
}

#[test]
fn text_that_is_not_utf8_has_the_chosen_encoding() {
    let sandbox = with_database();
    replace(&sandbox, "db/games.sn4", "Köln".as_bytes(), b"K\xf6lln");
    replace(&sandbox, "db/games.sg4", b"The end", b"\xc5\xbdi\x9eka.");
    for (flags, site) in [(&[][..], "Kölln GER"), (&["--encoding", "windows-1251"], "Kцlln GER")] {
        sandbox.ok(&[&["compile", "db", "-o", "c", "--overwrite"], flags].concat());
        let row = sandbox.listed(&["search", "c", "result(W)", "--columns", "site,white"]);
        assert_eq!(row, format!("{site},\"Müller, Zoë\""));
    }
    let (count, log) = sandbox.both(&["search", "db/games.si4", "comment('Žižka*')", "--count"]);
    assert!(count == "1\n" && !log.contains("warning"), "{log}");
    replace(&sandbox, "db/games.sg4", b"Before", b"\xcf\xe5\xf0\xe5\xe4.");
    assert!(sandbox.both(&["compile", "db", "-o", "d"]).1.contains("name it with --encoding"));
}

#[test]
fn a_damaged_game_is_a_reject_with_its_number() {
    let sandbox = with_database();
    // The byte before the end of the moves is 42...Bxa8. The king cannot make that move's code.
    change(&sandbox, "db/games.sg4", |bytes| {
        let fen = memchr::memmem::find(bytes, b" 0 40\0").unwrap();
        let end = fen + bytes[fen..].iter().position(|&byte| byte == 15).unwrap();
        bytes[end - 1] = 9;
    });
    let (_, log) = sandbox.both(&["compile", "db", "-o", "c"]);
    assert!(
        log.contains("games.si4:3: game 3: illegal move 42... O-O-O") && log.contains("2 games"),
        "{log}"
    );
    sandbox.fails(&["compile", "db", "-o", "strict", "--strict"], "game 3");
    sandbox.ok(&["compile", "db", "-o", "salvaged", "--salvage"]);
    assert_eq!(
        sandbox.listed(&["search", "salvaged", "cut_short", "--columns", "event,ply_count"]),
        "Ending,4"
    );
}

#[test]
fn an_illegal_move_in_a_variation_costs_only_its_rest() {
    let sandbox = with_database();
    // The first variation of the ending begins with 41. bxa8=Q+, and the code 10 makes it the king's castling.
    change(&sandbox, "db/games.sg4", |bytes| {
        let fen = memchr::memmem::find(bytes, b" 0 40\0").unwrap();
        let opening = fen + bytes[fen..].iter().position(|&byte| byte == 13).unwrap();
        bytes[opening + 1] = 10;
    });
    let (_, log) = sandbox.both(&["compile", "db", "-o", "c"]);
    assert!(log.contains("0 rejects, 1 broken variation"), "{log}");
    let pgn = sandbox.ok(&["search", "c", "tag(Event, Ending)", "--format", "pgn"]);
    assert!(pgn.contains("41. O-O-O (41. O-O) 41... gxh1=B 42. bxa8=R+ Bxa8"), "{pgn}");
}

#[test]
fn a_missing_or_damaged_file_is_named() {
    type Harm = fn(&mut Vec<u8>);
    let cases: [(&str, Harm, &str); 5] = [
        ("si4", |bytes| bytes.truncate(182 + 3 * 47), "its .si4 has fewer games than its header says"),
        ("si4", |bytes| bytes[0] = b'x', "in its .si4, the header is not Scid's"),
        ("sg4", |bytes| bytes.truncate(bytes.len() - 1), "game 4 lies past the end of its .sg4"),
        ("sn4", |bytes| bytes.truncate(60), "in its .sn4, the names are cut off"),
        ("sn4", |bytes| bytes[12..24].fill(255), "in its .sn4, the names are"),
    ];
    for (extension, harm, cause) in cases {
        let sandbox = with_database();
        change(&sandbox, &format!("db/games.{extension}"), harm);
        sandbox.fails(&["compile", "db", "-o", "c"], cause);
    }
    let sandbox = with_database();
    change(&sandbox, "db/games.sg4", |bytes| bytes.truncate(bytes.len() - 1));
    sandbox.ok(&["compile", "db", "-o", "c", "--salvage"]);
    assert_eq!(sandbox.games("c"), 2);
    fs::remove_file(sandbox.path("db/games.sn4")).unwrap();
    sandbox.fails(&["search", "db/games.sg4", "checkmate"], "this Scid database lacks its .sn4");
}

#[test]
fn the_files_of_other_programs_are_told_apart() {
    let sandbox = Sandbox::new();
    for (name, advice) in [
        ("new.2cbh", "ChessBase 17"),
        ("secret.CBZ", "password"),
        ("book.ctg", "opening book"),
        ("book.bin", "Polyglot"),
        ("old.si3", "Scid 3"),
        ("torn.cbv", "damaged ChessBase archive"),
        ("alone.cbg", "lacks its .cbh"),
        ("keys.cko", "whose .cbh is not beside it"),
    ] {
        sandbox.write(name, [0, 1, 2, 200].repeat(40));
        sandbox.fails(&["compile", name, "-o", "c"], advice);
    }
    sandbox.write("renamed.cbz", fixture("games.pgn"));
    sandbox.ok(&["compile", "renamed.cbz", "-o", "c"]);
    assert_eq!(sandbox.games("c"), 4);
}
