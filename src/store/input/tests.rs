//! This module tests that JSON, tables, positions and archives give the right games and rejects.

use std::io::{Cursor, Write};

use plyscan_engine::chess::Game;
use plyscan_engine::pgn;
use plyscan_engine::pgn::Entry;
use plyscan_engine::testing::{random_games, read_games, rng};

use crate::testing::read_input;

/// Reads an input, and returns its games and each reject as `LINE: REASON`.
pub(super) fn read(bytes: impl AsRef<[u8]>) -> (Vec<Game>, Vec<String>) {
    let (entries, error) = read_input(bytes.as_ref(), 1 << 16, false);
    assert_eq!(error, None);
    sorted(entries)
}

fn sorted(entries: Vec<Entry>) -> (Vec<Game>, Vec<String>) {
    let (mut games, mut rejects) = (Vec::new(), Vec::new());
    for entry in entries {
        match entry {
            Entry::Accepted { game, .. } => games.push(game),
            Entry::Refused(refusal) => rejects.push(format!("{}: {}", refusal.line, refusal.defect)),
        }
    }
    (games, rejects)
}

pub(super) fn error(bytes: impl AsRef<[u8]>) -> String {
    read_input(bytes.as_ref(), 1 << 16, false).1.unwrap()
}

pub(super) fn tags(game: &Game) -> String {
    game.tags.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("|")
}

const PAWN_ENDING: &str = "8/8/4k3/8/4K3/4P3/8/8";

#[test]
fn a_game_of_lichess_is_its_pgn() {
    let json = r#"{"id":"abcd1234","rated":true,"variant":"standard","speed":"blitz","createdAt":1700000000000,
        "status":"mate","winner":"black","opening":{"eco":"A00","name":"Barnes Opening","ply":1},
        "players":{"white":{"user":{"name":"a\"b","title":"FM"},"rating":1500,"ratingDiff":-6},"black":{"aiLevel":3}},
        "moves":"f3 e5 g4 Qh4#","clock":{"initial":180,"increment":2},"clocks":[18003,18003,17950,18100],
        "analysis":[{"eval":-60},{"eval":-55},
            {"mate":-1,"variation":"e4 Bc5","judgment":{"name":"Blunder","comment":"e4 was best."}}]}"#;
    let pgn = r#"[Event "Rated Blitz game"] [Site "https://lichess.org/abcd1234"] [Date "2023.11.14"] [Round "-"]
        [White "a\"b"] [Black "lichess AI level 3"] [Result "0-1"] [UTCDate "2023.11.14"] [UTCTime "22:13:20"]
        [WhiteElo "1500"] [WhiteRatingDiff "-6"] [WhiteTitle "FM"] [Variant "Standard"] [TimeControl "180+2"]
        [ECO "A00"] [Opening "Barnes Opening"] [Termination "Normal"]

        1. f3 { [%eval -0.6] [%clk 0:03:00.03] } e5 { [%eval -0.55] [%clk 0:03:00.03] }
        2. g4?? { e4 was best. } { [%eval #-1] [%clk 0:02:59.5] } (2. e4 Bc5) Qh4# { [%clk 0:03:01] } 0-1"#;
    let (game, line) = (read_games(pgn).remove(0), json.replace('\n', ""));
    let in_seconds = line.replace("1700000000000", "1700000000.0");
    for text in [
        format!("[{json},\n{json}]"),
        format!("{json}\n{json}"),
        format!("\u{feff}{line}\r\n\r\n{in_seconds}"),
    ] {
        assert_eq!(read(&text), (vec![game.clone(); 2], vec![]), "{text}");
    }
}

#[test]
fn a_bad_line_of_json_spoils_no_other() {
    let game = |rest: &str| format!(r#"{{"players":{{"white":{{}},"black":{{}}}},{rest}}}"#);
    let lines = [
        game(r#""moves":"e4""#),
        r#"{"players":{"white"#.to_owned(),
        game(r#""moves":"e4 e4""#),
        game(r#""moves":"e4","variant":"atomic""#),
        game(r#""moves":"e4 {x} e5""#),
        game(r#""id":"x""#),
        game(r#""moves":"Kd4","initialFen":"8/8/4k3/8/4K3/4P3/8/8 w - - 0 9","variant":"fromPosition""#),
    ];
    let (games, rejects) = read(lines.join("\n"));
    assert_eq!(games.iter().map(|game| game.start.is_some()).collect::<Vec<_>>(), [false, true]);
    let reasons =
        ["2: this is not JSON", "3: illegal move 1... e4", "4: ", "5: garbled", "6: the game has no moves"];
    assert_eq!(rejects.len(), reasons.len(), "{rejects:?}");
    for (reject, reason) in rejects.iter().zip(reasons) {
        assert!(reject.starts_with(reason), "{reject}");
    }
}

#[test]
fn lichess_is_read_in_its_older_forms_and_after_a_data_tool() {
    let players =
        r#""players":{"white":{"userId":"alder","rating":1605.0},"black":{"name":"B","rating":"1649"}}"#;
    let game = |rest: &str| read(format!(r#"{{"moves":"e4 e5",{players},{rest}}}"#)).0.remove(0);
    let first = game(
        r#""createdAt":"2023-11-14T22:13:20.000","clock":{"initial":180.0,"increment":2.0},"clocks":[18003.0,null],
        "tournament":"t1","arenaTour":{"id":"t1","name":"Club Night Arena"},"status":"draw","winner":"""#,
    );
    for (name, value) in [
        ("White", "alder"),
        ("WhiteElo", "1605"),
        ("BlackElo", "1649"),
        ("Event", "Club Night Arena"),
        ("Tournament", "https://lichess.org/tournament/t1"),
        ("UTCTime", "22:13:20"),
        ("TimeControl", "180+2"),
        ("Result", "1/2-1/2"),
    ] {
        assert_eq!(first.tags.get(name), Some(value), "{name}");
    }
    assert_eq!(first.clocks[0].seconds(), Some(180.03));
    let imported = game(r#""createdAt":1700000000000,"import":{"date":"1972.07.23"}"#);
    assert_eq!((imported.tags.get("Date"), imported.tags.get("UTCDate")), (Some("1972.07.23"), None));
}

#[test]
fn a_field_named_games_hides_no_game() {
    let records = [
        r#"{"pgn":"1. e4","games":12}"#,
        r#"{"games":-1.5,"pgn":"1. d4"}"#,
        r#"{"games":[],"pgn":"1. c4"}"#,
        r#"{"pgn":"1. b4","games":["a","b"]}"#,
    ];
    for text in [records.join("\n"), format!("[{}]", records.join(","))] {
        let (games, rejects) = read(&text);
        assert_eq!((games.len(), games[0].tags.get("games"), rejects), (4, Some("12"), vec![]), "{text}");
    }
}

#[test]
fn a_month_of_chess_com_fills_in_its_pgn() {
    let (games, rejects) = read(
        r#"{"games":[
        {"url":"https://www.chess.com/game/live/1","rules":"chess","time_control":"180","fen":"8/8/8/8/8/8/8/8 w - -",
         "pgn":"[White \"A\"]\n\n1. e4 {[%clk 0:02:59.9]} 1-0\n","white":{"username":"a","rating":900},"black":{"username":"b"}},
        {"url":"https://www.chess.com/game/live/2","rules":"bughouse","white":{},"black":{}}]}"#,
    );
    assert_eq!(
        tags(&games[0]),
        "White=A|WhiteElo=900|Black=b|TimeControl=180|Link=https://www.chess.com/game/live/1"
    );
    assert_eq!((games.len(), games[0].clocks[0].seconds()), (1, Some(179.9)));
    assert!(
        rejects.len() == 1 && rejects[0].starts_with("4: record 2") && rejects[0].contains("bughouse"),
        "{rejects:?}"
    );
}

#[test]
fn a_table_is_read_as_spreadsheets_save_it() {
    let expected =
        read_games("[White \"Tal, M.\"] [Note \"x\"] 1. e4 e5 *\n[White \"B\"] [Event \"E\"] 1. d4 *");
    let expected: Vec<_> = expected.iter().map(|game| (game.words.clone(), game.tags.get("White"))).collect();
    for text in [
        "white,pgn,Note\n\"Tal, M.\",1. e4 e5,x\nA,\"[White \"\"B\"\"]\n[Event \"\"E\"\"]\n\n1. d4 *\",\n",
        "\u{feff}My games\r\n\r\nWhite;PGN;Note\r\nTal, M.;1. e4 e5;x\r\n;;\r\nB;1. d4;\r\n",
        "White \t Moves\nTal, M.\te4 e5\nWhite\tMoves\nB\td4",
        "White, pgn\n\"Tal, M.\", \"1. e4 e5\"\nB, \"1. d4\"\n",
        "pgn, White\n1. e4 e5, \"Tal, M.\"\n1. d4, B\n",
    ] {
        let (games, rejects) = read(text);
        let found: Vec<_> = games.iter().map(|game| (game.words.clone(), game.tags.get("White"))).collect();
        assert_eq!((found, rejects), (expected.clone(), vec![]), "{text}");
    }
}

#[test]
fn a_bad_row_is_refused_with_its_line() {
    let (games, rejects) = read("White,pgn\nA,\"1. e4\ne5\"\nB,1. e5\nC,\nTal, M.,1. d4\nD,1. c4\nE,\"1. e4");
    assert_eq!(games.len(), 2);
    assert_eq!(
        rejects,
        [
            "4: illegal move 1. e5",
            "5: the record has no moves, nor a position",
            "6: the row has 3 cells, and the heading 2",
            "8: a quote is not closed"
        ]
    );
}

#[test]
fn a_quote_that_is_not_closed_costs_its_row_or_stops_the_run() {
    let (games, rejects) = read("White,Black,Moves\n\"Alder, A,\"Birch, B\",e4\nCy,Di,d4\n");
    assert_eq!((games.len(), rejects), (1, vec!["2: a quote is not closed".to_owned()]));
    for rows in ["\"Ann,Bo,e4\nCy,Di,d4\n", "Ann,Bo,\"e4\nCy,Di,\"d4\"\n", "\"Ann,Bo,e4\nCy\",Di,d4\n"] {
        let error = error(format!("White,Black,Moves\n{rows}"));
        assert!(error.contains("line 2: a quote is not closed on its line"), "{rows}: {error}");
    }
}

#[test]
fn positions_have_their_operations_as_tags() {
    let (games, rejects) = read(format!(
        "# Endings\n{PAWN_ENDING} w - - bm Kd4 Kf4; id \"a; b\"; hmvc 3; fmvn 40;\n{PAWN_ENDING} b - - 0 7\n\
         {PAWN_ENDING} x\n{PAWN_ENDING} w - - id \"open\n"
    ));
    assert_eq!(
        games.iter().map(tags).collect::<Vec<_>>(),
        [
            format!("SetUp=1|FEN={PAWN_ENDING} w - - 3 40|bm=Kd4 Kf4|id=a; b|hmvc=3|fmvn=40"),
            format!("SetUp=1|FEN={PAWN_ENDING} b - - 0 7")
        ]
    );
    assert!(
        rejects.len() == 2 && rejects[0].starts_with("4: ") && rejects[1] == "5: a quote is not closed",
        "{rejects:?}"
    );
}

#[test]
fn a_mark_for_seconds_opens_no_quote() {
    let (games, rejects) = read(format!("{PAWN_ENDING} w - - bm Kd4; 00'40\" (by hand); c0\"a; b\";"));
    assert_eq!(
        (games[0].tags.get("Comment"), rejects),
        (Some("00'40\" (by hand); c0\"a; b\""), Vec::<String>::new())
    );
}

#[test]
fn a_position_from_a_word_processor_reads_as_if_typed_plainly() {
    assert_eq!(
        read(format!("{PAWN_ENDING} w – – bm Kd4; id “a; b”;")),
        read(format!("{PAWN_ENDING} w - - bm Kd4; id \"a; b\";"))
    );
}

#[test]
fn puzzles_are_read_with_and_without_their_heading() {
    let row =
        format!("p1,{PAWN_ENDING} w - - 0 9,e4d4 e6d6,1500,80,90,100,endgame short,https://lichess.org/x,\n");
    let heading = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl,OpeningTags\n";
    let (games, rejects) = read(&row);
    assert_eq!((games[0].words.len(), games[0].tags.get("Themes")), (2, Some("endgame short")));
    assert_eq!(read(format!("{}{row}", heading.to_uppercase())), (games, rejects));
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn tarred(name: &str, bytes: &[u8]) -> Vec<u8> {
    let (mut tar, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
    header.set_size(bytes.len() as u64);
    tar.append_data(&mut header, name, bytes).unwrap();
    tar.into_inner().unwrap()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

#[test]
fn salvage_takes_the_whole_games_of_an_archive_wherever_it_is_cut() {
    let games = read_games(
        random_games(&mut rng(1), 0)[..12].iter().map(|game| pgn::game_text(game, None)).collect::<String>(),
    );
    let texts: Vec<String> = games.iter().map(|game| pgn::game_text(game, None)).collect();
    let text = texts.concat().into_bytes();
    let rows = texts.iter().map(|text| format!("\"{}\"\n", text.replace('"', "\"\"")));
    let records = texts.iter().map(|text| format!("{}\n", serde_json::json!({ "pgn": text })));
    let (first, later) = (texts[..5].concat(), texts[5..].concat());
    let archives = [
        gzipped(&text),
        gzipped(format!("pgn\n{}", rows.collect::<String>()).as_bytes()),
        gzipped(records.collect::<String>().as_bytes()),
        tarred("a.pgn", &text)[..512 + text.len()].to_vec(),
        zipped(&[("a.pgn", first.as_bytes()), ("b.pgn", later.as_bytes())]),
    ];
    for (number, archive) in archives.iter().enumerate() {
        let mut most = 0;
        for len in (1..=10).map(|tenth| archive.len() * tenth / 10 - 4) {
            assert!(error(&archive[..len]).contains("--salvage"), "archive {number}, {len} bytes");
            let (entries, error) = read_input(&archive[..len], 1 << 16, true);
            let (kept, rejects) = sorted(entries);
            assert!(
                error.is_none() && rejects.len() <= 1,
                "archive {number}, {len} bytes: {error:?} {rejects:?}"
            );
            assert!(games.starts_with(&kept) && kept.len() >= most, "archive {number}, {len} bytes");
            most = kept.len();
        }
        assert!(most >= games.len() - 1, "archive {number}");
    }
}

#[test]
fn zeros_after_a_stream_are_passed_over_and_joined_archives_are_read() {
    let tar = tarred("a.pgn", b"1. e4 *");
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    bzip2.write_all(&tar).unwrap();
    for packed in [gzipped(&tar), bzip2.finish().unwrap(), zstd::encode_all(&tar[..], 1).unwrap(), tar] {
        let padded = [packed, vec![0; 10_001]].concat();
        assert_eq!(read(&padded).0.len(), 1);
        assert_eq!(read(padded.repeat(2)).0.len(), 2);
    }
    assert!(
        error([gzipped(b"1. e4 *"), b"\0\0 more text than a header has".to_vec()].concat())
            .contains("damaged")
    );
}

#[test]
fn members_of_a_zip_may_share_a_name() {
    let mut zip = zipped(&[("a.pgn", b"1. e4 *"), ("b.pgn", b"1. d4 *")]);
    while let Some(at) = memchr::memmem::find(&zip, b"b.pgn") {
        zip[at] = b'a';
    }
    assert_eq!(read(zip).0, read_games("1. e4 *\n\n1. d4 *"));
}

#[test]
fn the_name_of_a_member_of_tar_has_a_limit() {
    let name = |len: usize| format!("{}.pgn", "a".repeat(len));
    assert_eq!(read(tarred(&name(1000), b"1. e4 *")).0.len(), 1);
    assert!(error(tarred(&name(5 << 20), b"1. e4 *")).contains("longer than the limit"));
}

/// Returns a zstd frame that holds one game, and states a window of `1 << bits` bytes.
fn zstd_with_window(bits: u8) -> Vec<u8> {
    const LAST_RAW_BLOCK_OF_7_BYTES: [u8; 3] = [0x39, 0, 0];
    [&b"\x28\xb5\x2f\xfd\0"[..], &[(bits - 10) << 3], &LAST_RAW_BLOCK_OF_7_BYTES, b"1. e4 *"].concat()
}

/// Returns the byte with which LZMA2 states a window of `1 << bits` bytes.
fn lzma2_window(bits: u8) -> u8 {
    (bits - 12) * 2
}

/// Returns an xz archive of games that states a window of `1 << bits` bytes.
fn xz_with_window(bits: u8) -> Vec<u8> {
    const HEADER_START: usize = 12;
    let mut xz = include_bytes!("../../../tests/data/archives/few.tar.xz").to_vec();
    let header_end = HEADER_START + 4 * usize::from(xz[HEADER_START]);
    let filter = memchr::memmem::find(&xz[..header_end], b"\x21\x01").unwrap();
    xz[filter + 2] = lzma2_window(bits);
    let checksum = crc32fast::hash(&xz[HEADER_START..header_end]);
    xz[header_end..header_end + 4].copy_from_slice(&checksum.to_le_bytes());
    xz
}

/// Returns a 7z archive with the one file `a`. `coder` names the method, and `packed` is its output for `len` bytes.
fn seven_zip(coder: &[u8], packed: &[u8], len: u8) -> Vec<u8> {
    let streams = [&[1, 4, 6, 0, 1, 9, packed.len() as u8, 0, 7, 11, 1, 0, 1], coder, &[12, len, 0, 8, 0, 0]];
    let index = [&streams.concat()[..], &[5, 1, 17, 5, 0, b'a', 0, 0, 0, 0, 0]].concat();
    let mut start = [(packed.len() as u64).to_le_bytes(), (index.len() as u64).to_le_bytes()].concat();
    start.extend(crc32fast::hash(&index).to_le_bytes());
    [&b"7z\xbc\xaf\x27\x1c\0\x04"[..], &crc32fast::hash(&start).to_le_bytes(), &start, packed, &index]
        .concat()
}

/// Returns a 7z archive that holds a few bytes as they are, and states a window of `1 << bits` bytes.
fn seven_zip_with_window(bits: u8, bytes: &[u8]) -> Vec<u8> {
    let packed = [&[1, 0, bytes.len() as u8 - 1], bytes, &[0]].concat();
    seven_zip(&[0x21, 0x21, 1, lzma2_window(bits)], &packed, bytes.len() as u8)
}

#[cfg(target_pointer_width = "64")]
#[test]
fn a_window_is_read_up_to_its_limit_and_refused_by_name_past_it() {
    let packers: [fn(u8) -> Vec<u8>; 3] =
        [zstd_with_window, xz_with_window, |bits| seven_zip_with_window(bits, b"1. e4 *")];
    for pack in packers {
        let in_archives = |bytes: Vec<u8>| {
            [zipped(&[("a.pgn", &bytes)]), tarred("a.pgn", &bytes), gzipped(&tarred("a.pgn", &bytes)), bytes]
        };
        for input in in_archives(pack(31)) {
            assert!(!read(input).0.is_empty());
        }
        for message in in_archives(pack(32)).map(error) {
            assert!(
                message.contains("larger than the limit of 2 GiB") && !message.contains("damaged"),
                "{message}"
            );
        }
        let in_zstd = |bits| zstd::encode_all(&pack(bits)[..], 1).unwrap();
        assert!(!read(in_zstd(28)).0.is_empty());
        assert!(error(in_zstd(29)).contains("limit of 256 MiB inside another"));
    }
    assert_eq!(read(seven_zip_with_window(28, &zstd_with_window(31))).0.len(), 1);
    assert!(
        error(seven_zip_with_window(29, &zstd_with_window(31))).contains("limit of 256 MiB inside another")
    );
}

#[test]
fn a_small_archive_cannot_ask_for_a_large_model_of_ppmd() {
    let coder = [&[0x23, 3, 4, 1, 5, 6][..], &(1u32 << 30).to_le_bytes()].concat();
    let message = error(seven_zip(&coder, &[0; 8], 7));
    assert!(message.contains("PPMd model of 1024 MiB") && message.contains("is 256 MiB"), "{message}");
}

#[test]
fn archives_nest_up_to_a_limit() {
    let mut bytes =
        gzipped(&tarred("in/a.zip", &zipped(&[("__MACOSX/a.csv", b"\0"), ("a.csv", b"pgn,White\n1. e4,A")])));
    assert_eq!(read(&bytes).0.len(), 1);
    for _ in 0..2 {
        bytes = gzipped(&bytes);
    }
    assert!(error(&bytes).contains("nested more than"));
}

#[test]
fn a_record_past_the_limit_is_refused_alone() {
    let long = "x".repeat(pgn::limits::GAME_BYTES + 1);
    for text in [
        format!("pgn,note\n1. e4,\n1. e4,{long}\n1. d4,\n"),
        format!("{{\"pgn\":\"1. e4\"}}\n{{\"pgn\":\"1. d4\"}}\n{{\"pgn\":\"{long}\"}}\n"),
        format!("{PAWN_ENDING} w\n{PAWN_ENDING} b\n{PAWN_ENDING} w - - c0 {long}\n"),
    ] {
        let (games, rejects) = read(text);
        assert_eq!(
            (games.len(), rejects),
            (2, vec!["3: the game is longer than the limit of 16 MiB".to_owned()])
        );
    }
}
