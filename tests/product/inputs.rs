use std::fs;
use std::io::Write;

use serde_json::Value;

use crate::support::{BINARY, FEW, Sandbox, in_repository};

#[cfg(feature = "sql")]
#[test]
fn awkward_files_give_their_known_games() {
    let folder = in_repository("tests/data/pgn-cases");
    let expected: Value =
        serde_json::from_slice(&fs::read(format!("{folder}/expected.json")).unwrap()).unwrap();
    let (sandbox, mut games, mut rejects) = (Sandbox::new(), Vec::new(), Vec::new());
    for (name, case) in expected.as_object().unwrap() {
        let report =
            plyscan::compile(&[format!("{folder}/{name}.pgn")], sandbox.path(name), &Default::default())
                .unwrap();
        assert_eq!(
            (report.games, report.rejects),
            (case["games"].as_array().unwrap().len() as u64, case["rejected"].as_u64().unwrap()),
            "{name}"
        );
        games.extend(case["games"].as_array().unwrap());
        rejects.push(report.rejects);
    }
    let names: Vec<&str> = expected.as_object().unwrap().keys().map(String::as_str).collect();
    sandbox.ok(&[&["join", "-o", "all"], &names[..]].concat());
    let sql = "SELECT *, ply_count AS plies, split_part(fen_at(score, -1), ' ', 1) AS final_board FROM games ORDER BY game_id";
    let found = sandbox.ok(&["sql", "all", sql, "--format", "json"]);
    assert_eq!(found.lines().count(), games.len());
    for (found, expected) in found.lines().zip(games) {
        let found: Value = serde_json::from_str(found).unwrap();
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(column, value)| assert_eq!(&found[column], value, "{column} of {found}"));
    }
    assert_eq!(sandbox.rows("all", "SELECT count(*) FROM rejects"), rejects.iter().sum::<u64>().to_string());
}

fn packed() -> [(&'static str, Vec<u8>); 4] {
    let text = fs::read(FEW).unwrap();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    let mut bzip = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for name in ["notes.txt", "games/few.PGN"] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    }
    [&mut gzip as &mut dyn Write, &mut bzip, &mut zip]
        .into_iter()
        .for_each(|writer| writer.write_all(&text).unwrap());
    let zstd = zstd::encode_all(&text[..], 3).unwrap();
    [
        ("a.pgn.zst", zstd),
        ("b.pgn.gz", gzip.finish().unwrap()),
        ("c.pgn.bz2", bzip.finish().unwrap()),
        ("d.zip", zip.finish().unwrap().into_inner()),
    ]
}

#[test]
fn archives_are_told_by_their_content_in_files_folders_and_pipes() {
    let sandbox = Sandbox::new();
    for (name, bytes) in packed() {
        sandbox.write(&format!("folder/deep/{name}"), &bytes);
        sandbox.write("misnamed.pgn", &bytes);
        let mut piped = sandbox.program(BINARY, &["compile", "misnamed.pgn", "-", "-o", "c", "--overwrite"]);
        assert!(
            piped
                .stdin(fs::File::open(sandbox.path("misnamed.pgn")).unwrap())
                .output()
                .unwrap()
                .status
                .success()
        );
        assert_eq!(sandbox.games("c"), 8, "{name}");
    }
    sandbox.write("folder/readme.txt", "Not games.");
    assert!(sandbox.both(&["compile", "folder", "-o", "all"]).1.contains("readme.txt is passed over"));
    assert_eq!(sandbox.games("all"), 16);
}

#[test]
fn an_unreadable_input_is_named_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    for (name, bytes) in packed() {
        sandbox.write(name, &bytes[..bytes.len() - 30]);
        sandbox.fails(&["compile", FEW, name, "-o", "c"], "truncated");
    }
    let others: [(&[u8], &str); 3] = [
        (b"name,score\nA,1\n", "not PGN"),
        (b"Rar!\x1a\x07\0", "RAR archive"),
        (b"{\"a\": [1, 2]}", "not PGN"),
    ];
    for (bytes, cause) in others {
        sandbox.write("other.pgn", bytes);
        sandbox.fails(&["compile", "other.pgn", "-o", "c"], cause);
    }
    sandbox.fails(&["compile", "absent.pgn", "-o", "c"], "absent.pgn");
    sandbox.fails(&["compile", FEW, "-o", "c", "--strict"], "few.pgn:29: illegal move 2. Ke3");
    assert!(!sandbox.path("c").exists());
}

#[test]
fn a_file_whose_games_are_all_refused_is_still_pgn() {
    let sandbox = Sandbox::new();
    for text in ["; mine\n1.c4 e5 2. Sc3 d6", "1. Sf3 d5 2. g3", "[Site \"x\"]\n\n1. e5 *"] {
        sandbox.write("games.pgn", text);
        assert!(
            sandbox.both(&["compile", "games.pgn", "-o", "c", "--overwrite"]).1.contains("1 reject "),
            "{text}"
        );
    }
}

#[test]
fn a_pgn_file_is_cached_until_it_changes() {
    let sandbox = Sandbox::new();
    let search = || sandbox.both(&["search", "games.pgn", "played(white, 'e4')", "--count"]);
    sandbox.write("games.pgn", "1. e4 *");
    assert!(matches!(search(), (count, log) if count == "1\n" && log.contains("cached")));
    assert_eq!(search(), ("1\n".to_owned(), String::new()));
    sandbox.write("games.pgn", "1. d4 *");
    assert_eq!(search().0, "0\n");
}

#[cfg(feature = "sql")]
#[test]
fn openings_are_named_by_position_where_tags_lack() {
    let sandbox = Sandbox::new();
    sandbox.write("table.tsv", "eco\tname\tpgn\nA40\tQueen's Pawn\t1. d4\nD02\tKnight\t1. d4 d5 2. Nf3\n");
    sandbox.write("games.pgn", "1. Nf3 d5 2. d4 e6 *\n[ECO \"E00\"] 1. d4 *\n[Event \"x\"] 1. a3 *");
    sandbox.ok(&["compile", "games.pgn", "-o", "c", "--openings", "table.tsv"]);
    assert_eq!(sandbox.rows("c", "SELECT eco, opening FROM games"), "D02,Knight\nE00,Queen's Pawn\n,");
    sandbox.write("table.tsv", "eco\tname\tpgn\nA40\tBad\t1. d5\n");
    sandbox.fails(
        &["compile", "games.pgn", "-o", "d", "--openings", "table.tsv"],
        "table.tsv:2: illegal move 1. d5",
    );
}

#[test]
fn an_input_without_games_does_not_empty_a_corpus() {
    let sandbox = Sandbox::with_corpus(FEW);
    let games = sandbox.games("c");
    for text in ["", "[]", "White,pgn\n", "[Event \"Cut\"]\n\n1. e4 {"] {
        sandbox.write("download", text);
        sandbox.fails(&["compile", "download", "-o", "c", "--overwrite"], "left as it is");
        assert_eq!(sandbox.games("c"), games);
    }
}

#[test]
fn wildcards_are_expanded_without_a_shell() {
    let sandbox = Sandbox::new();
    for name in ["in [1]/a.pgn", "in [1]/b.pgn", "in [1]/c.txt"] {
        sandbox.write(name, "1. e4 *");
    }
    sandbox.ok(&["compile", "in [1]/*.pgn", "-o", "c1"]);
    sandbox.ok(&["compile", "in*/?.txt", "-o", "c2"]);
    sandbox.ok(&["join", "c?", "-o", "all"]);
    assert_eq!(["c1", "c2", "all"].map(|corpus| sandbox.games(corpus)), [2, 1, 3]);
    assert_eq!(sandbox.ok(&["search", "in*/a*", "1 * 1 = 1", "--count"]), "1\n");
    sandbox.fails(&["search", "in*/*.pgn", "1 = 1"], "2 files have such a name");
    sandbox.fails(&["compile", "*.pgn", "-o", "d"], "no file has such a name");
}
