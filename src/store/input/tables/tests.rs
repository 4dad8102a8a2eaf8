//! This module tests that tables of games are read as the well-known data sets and the usual tools write them.

use std::sync::Arc;

use arrow::array::{ArrayRef, ListBuilder, RecordBatch, StringArray, StringBuilder, StructArray};
use arrow::datatypes::{DataType, Field};
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::WriterProperties;
use plyscan_engine::chess::{Game, Keyword};
use plyscan_engine::pgn::limits;

use crate::input::tests::{error, read, tags};

fn games(bytes: impl AsRef<[u8]>) -> Vec<Game> {
    let (games, rejects) = read(bytes);
    assert_eq!(rejects, Vec::<String>::new());
    games
}

fn results(table: &str) -> String {
    games(table).iter().map(|game| game.header.outcome.name()).collect::<Vec<_>>().join(" ")
}

#[test]
fn other_names_give_the_usual_tags_and_stay_tags_themselves() {
    let table = "created_at,victory_status,winner,increment_code,white_id,white_rating,black_id,moves\n\
                 1504210000000,outoftime,black,15+2,anna,1500.0,ben,e4 e5\n\
                 1.50421E+12,draw,draw,0.5+0,anna,NA,ben,e4";
    assert_eq!(
        games(table).iter().map(tags).collect::<Vec<_>>(),
        [
            "created_at=1504210000000|victory_status=outoftime|winner=black|increment_code=15+2|white_id=anna|\
             WhiteElo=1500|black_id=ben|White=anna|Black=ben|Termination=outoftime|Result=0-1|Date=2017.08.31|\
             UTCDate=2017.08.31|UTCTime=20:06:40|TimeControl=900+2",
            "created_at=1.50421E+12|victory_status=draw|winner=draw|increment_code=0.5+0|white_id=anna|\
             black_id=ben|White=anna|Black=ben|Termination=draw|Result=1/2-1/2|Date=2017.08.31|TimeControl=30+0"
        ]
    );
    let game = &games("white_id,white_username,pgn\nhttps://example.org/1,anna,1. e4")[0];
    assert_eq!(game.tags.get("White"), Some("anna"));
}

#[test]
fn a_result_is_read_in_each_tables_terms() {
    for table in [
        "moves,result\ne4,White\ne4,Black wins\ne4,draw",
        "moves,result\ne4,1\ne4,0\ne4,0.5",
        "moves,result\ne4,1.0\ne4,-1.0\ne4,0.0",
        "moves,Result\ne4,Jan-00\ne4,0-1\ne4,½-½",
        "moves,White,Black,Winner\ne4,Ann,Bo,ann\ne4,Ann,Bo,Bo\ne4,Ann,Bo,Draw",
        "moves,winner,end_type\ne4,white,resignation\ne4,black,checkmate\ne4,,stalemate",
        "moves,white_result,black_result\ne4,win,resigned\ne4,timeout,win\ne4,agreed,agreed",
        "moves,white_score,black_score\ne4,3,0\ne4,0,3\ne4,1,1",
        "moves,white_score,black_score\ne4,2,0\ne4,0,2\ne4,1,1",
        "moves,white_score,black_score\ne4,1,0\ne4,,1\ne4,½,½",
        "moves,white_result,black_result\ne4,1,-1\ne4,-1,1\ne4,0,0",
        "moves,white_score\ne4,3\ne4,0\ne4,1",
        "moves,white_points\ne4,2\ne4,0\ne4,1",
        "moves,black_score\ne4,0\ne4,3\ne4,1",
        "moves,black_score\ne4,-1\ne4,1\ne4,0",
        "moves,white_score\ne4,1\ne4,0\ne4,0.5",
        "moves,white_score,black_score\ne4,3,0\ne4,,3\ne4,1,",
        "moves,result\ne4,3\ne4,0\ne4,1",
        "moves,white_score\ne4 1-0,7\ne4 0-1,1\ne4 1/2-1/2,1",
        "moves,result,winner\ne4,*,white\ne4,*,black\ne4,*,draw",
        "moves,result,winner\ne4,mate,w\ne4,resign,b\ne4,repetition,",
    ] {
        assert_eq!(results(table), "1-0 0-1 1/2-1/2", "{table}");
    }
    assert_eq!(
        results("moves,white_score,black_score\ne4,0,0\ne4,4.5,3.5\ne4,win,win\ne4,loss,loss"),
        "* * * *"
    );
    // A game without a winner may be unfinished.
    assert_eq!(results("moves,winner,status\ne4,,aborted"), "*");
}

#[test]
fn a_row_whose_columns_disagree_on_the_result_is_refused() {
    for (table, column) in [
        ("moves,Result,winner\ne4,1-0,black", "winner says 0-1"),
        ("moves,Result,winner\ne4,1:0,draw", "winner says 1/2-1/2"),
        ("moves,Result,outcome\ne4,1-0,0-1", "outcome says 0-1"),
        ("moves,Black,winner\ne4 1-0,Bo,Bo", "winner says 0-1"),
        ("moves,winner,black_result\ne4,white,win", "black_result says 0-1"),
    ] {
        let (games, rejects) = read(table);
        assert!(
            games.is_empty() && rejects[0].contains(&format!("as 1-0, but its column {column}")),
            "{table}"
        );
    }
    assert_eq!(results("moves,Result,winner,white_result\ne4,+/-,white,win\ne4,½-½,,agreed"), "1-0 1/2-1/2");
}

#[test]
fn a_date_is_read_from_numbers_and_from_its_parts() {
    for (columns, cells) in [
        ("date", "80697600000"),
        ("Date", "26503"),
        ("date", "19720723"),
        ("date", "23071972"),
        ("date", "197207231530"),
        ("date", "230719721530"),
        ("date", "1972072315"),
        ("date", "2307197215"),
        ("date", "80697600000000"),
        ("date", "\"26503,5\""),
        ("start_time", "1972072315"),
        ("start_time", "197207231530"),
        ("start_time", "19720723153000"),
        ("start_time", "1972-07-24T01:00:00+02:00"),
        ("Year,Month,Day", "1972,July,23"),
    ] {
        let game = &games(format!("moves,{columns}\ne4,{cells}"))[0];
        assert_eq!(game.header.date.to_string(), "1972.07.23", "{cells}");
    }
}

#[test]
fn one_date_shows_the_order_of_day_and_month_for_its_column() {
    let first_date = |other: &str| games(format!("moves,Date\ne4,03/02/2022\ne4,{other}"))[0].header.date;
    assert_eq!(first_date("31/01/2022").to_string(), "2022.02.03");
    assert_eq!(first_date("31012022").to_string(), "2022.02.03");
    assert_eq!(first_date("1/31/2022").to_string(), "2022.03.02");
    assert_eq!(first_date("01/02/2022").to_string(), "2022.??.??");
}

#[test]
fn a_number_is_no_date_at_which_no_game_was_played() {
    // These are a day in 2116, a second in 2112, and digits that would be an odd second in the 1970s.
    for cell in ["79000", "4500000000", "240131153000", "202413311530", "2.02401E+11"] {
        assert_eq!(games(format!("moves,date\ne4,{cell}"))[0].header.date.year(), None, "{cell}");
    }
}

#[test]
fn its_column_shows_whether_digits_are_a_unix_time() {
    for (cell, other, date) in [
        ("200707200000", "200707211530", "2007.07.20"),
        ("200707200000", "200793600000", "1976.05.12"),
        ("1501202415", "3101202415", "2024.01.15"),
        ("1501202415", "1706715000", "2017.07.28"),
        ("030220241530", "310120241530", "2024.02.03"),
    ] {
        for name in ["date", "start_time"] {
            let game = &games(format!("moves,{name}\ne4,{cell}\ne4,{other}"))[0];
            assert_eq!(game.header.date.to_string(), date, "{name}: {cell}, {other}");
        }
    }
    for (cell, time) in [("2024013115", "15:00:00"), ("45322.6458333333", "15:30:00")] {
        let tags = &games(format!("moves,start_time\ne4,{cell}"))[0].tags;
        assert_eq!((tags.get("UTCDate"), tags.get("UTCTime")), (Some("2024.01.31"), Some(time)));
    }
}

#[test]
fn a_short_row_has_lost_its_moves_in_any_order_of_the_columns() {
    let (games, rejects) =
        read("moves,white,black,result\ne4,A,B,1-0\nwhite,black,result,moves\nC,D,0-1\nE,F,0-1,\n");
    assert_eq!(games.len(), 2);
    assert_eq!(rejects, ["4: the row ends before the column moves, and may be cut off"]);
}

#[test]
fn a_last_row_is_refused_if_something_shows_that_it_is_cut_off() {
    for (table, cause) in [
        ("moves,result\ne4 e5,1-0\nd4 d5", "after 1 of this row's 2 cells"),
        ("moves,result\ne4 e5,1-0\nd4 d5,1/2-", "without the result"),
        ("white,moves\nA,1. e4 e5 1-0\nB,1. d4 d5", "without the result"),
        ("turns,moves\n2,e4 e5\n3,d4 d5", "fewer moves than the row counts"),
    ] {
        let (whole, rejects) = read(table);
        assert!(whole.len() == 1 && rejects[0].contains(cause), "{table}: {rejects:?}");
        assert_eq!(games(format!("{table}\n")).len(), 2);
    }
    for table in
        ["white,moves\nA,e4 e5\nB,d4", "white,moves\nA,\"e4 1-0\"\nB,\"d4\"", "turns,moves\n1,e4\n1,d4"]
    {
        assert_eq!(games(table).len(), 2);
    }
}

#[test]
fn a_rating_is_read_as_spreadsheets_write_numbers() {
    for cell in ["2000.0", "2.0E+03", "２０００", "2.000"] {
        let game = &games(format!("moves,white_elo\ne4,{cell}"))[0];
        assert_eq!(game.header.ratings.white, Some(2000), "{cell}");
    }
}

#[test]
fn moves_are_read_in_the_lists_of_each_language() {
    let expected = &games("moves,n\ne4 e5 Nf3,1")[0];
    for cell in [
        "['e4', 'e5', 'Nf3']",
        "[\"\"e4\"\",\"\"e5\"\",\"\"Nf3\"\"]",
        "['e2e4' 'e7e5'\n 'g1f3']",
        "[e4, e5, Nf3]",
        "[('e4', 'e5'), ('Nf3',)]",
        "('e4', 'e5', 'Nf3')",
        "c(\"\"e4\"\", \"\"e5\"\", \"\"Nf3\"\")",
        "{e4,e5,Nf3}",
        "[Move.from_uci('e2e4'), Move.from_uci('e7e5'), Move.from_uci('g1f3')]",
        "e4;e5;Nf3",
        ";1.e4 e5 2.Nf3",
        "W1.e4 B1.e5 W2.Nf3",
    ] {
        assert_eq!(&games(format!("moves,n\n\"{cell}\",1"))[0], expected, "{cell}");
    }
    let (games, rejects) =
        read("White,Black,moves\nA,B,e4\nA,B,\"['e4', 'oops']\"\nA,B,\"['e4' ... 'e5']\"\nA,B,41");
    assert_eq!((games.len(), rejects.len()), (1, 3), "{rejects:?}");
}

#[test]
fn the_moves_are_in_the_first_column_that_has_them() {
    let games = games("White,Black,Result,moves,AN\nA,B,1-0,2,1. e4 e5 1-0\nC,D,0-1,,\nE,F,0-1,NA,[]");
    assert_eq!(games.iter().map(|game| game.words.len()).collect::<Vec<_>>(), [2, 0, 0]);
    assert_eq!(tags(&games[0]), "White=A|Black=B|Result=1-0|Moves=2");
    assert_eq!(tags(&games[1]), "White=C|Black=D|Result=0-1");
    assert!(error("play,White,Black\n1. e4 e5 1-0,A,B").contains("--column moves=NAME"));
}

#[test]
fn of_two_columns_of_moves_the_longer_counts() {
    let games = games(
        "moves,pgn\ne4 e5 Nf3 Nc6,1. e4\ne4 e5,\"[White \"\"Ann\"\"]\n\n1. e4 {or d4 d5} (1. c4 c5) *\"\ne4,1.e4 e5",
    );
    assert_eq!(games.iter().map(|game| game.words.len()).collect::<Vec<_>>(), [4, 2, 2]);
    assert_eq!(games[1].tags.get("White"), Some("Ann"));
}

#[test]
fn a_row_that_lost_its_moves_or_is_a_footer_is_refused() {
    for (row, cause) in [
        ("C,D,0-1", "the row ends before the column moves, and may be cut off"),
        ("C,D,0-1,#REF!", "the column moves holds a spreadsheet's error, #REF!"),
        ("Games:,2,,", "the row is a total or a note, and no game"),
        ("Total,3,3,", "the row is a total or a note, and no game"),
        ("Games,2,,", "the record has no moves, nor a position"),
    ] {
        let (games, rejects) = read(format!("white,black,result,moves\nA,B,1-0,e4\nSum,Li,0-1,\n{row}\n"));
        assert_eq!((games.len(), rejects), (2, vec![format!("4: {cause}")]));
    }
}

#[test]
fn a_lone_word_is_a_heading_above_games_and_a_title_above_one() {
    let plies = |text: &str| games(text).iter().map(|game| game.words.len()).collect::<Vec<_>>();
    assert_eq!(plies("moves\ne4 e5\nd4 d5 c4\n"), [2, 3]);
    assert_eq!(plies("Moves\n1. e4 e5\n2. d4 d5\n"), [4]);
}

#[test]
fn a_column_fills_in_what_the_pgn_leaves_open() {
    let game = &games("white,winner,pgn\nAnn,white,\"[White \"\"?\"\"]\n[Result \"\"*\"\"]\n\n1. e4 *\"")[0];
    assert_eq!((game.tags.get("White"), game.header.outcome.name()), (Some("Ann"), "1-0"));
}

#[test]
fn a_position_beside_a_whole_game_is_not_its_start() {
    let fen = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2";
    let game = &games(format!("PuzzleId,FEN,Moves,movetext\np,{fen},g1f3 b8c6,1. e4 e5 2. Nf3 Nc6"))[0];
    assert_eq!((game.words.len(), tags(game)), (4, format!("PuzzleId=p|Moves=g1f3 b8c6|Position={fen}")));
    assert_eq!(read(format!("FEN,moves\n{fen},1. e4 c5")).1, ["2: illegal move 2. e4"]);
}

#[test]
fn a_refused_row_is_kept_as_it_was_written() {
    let row = "\"Tal, M\",\"Riga, \"\"A\"\"\",1. d4,extra";
    let (entries, _) = crate::testing::read_input(format!("White,Event,pgn\n{row}\n").as_bytes(), 100, false);
    assert!(matches!(&entries[..], [plyscan_engine::pgn::Entry::Refused(refusal)] if refusal.pgn == row));
}

fn parquet(columns: Vec<(&str, ArrayRef)>, properties: Option<WriterProperties>) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), properties).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn the_first_records_of_json_show_its_scale_and_its_order_of_day_and_month() {
    let json = r#"{"moves":"e4","white_score":1,"date":"03/02/2022"}
        {"white_score":3,"moves":"e4"}
        {"moves":"e4","white_score":0,"date":"31/01/2022"}"#;
    assert_eq!(results(json), "1/2-1/2 1-0 0-1");
    assert_eq!(games(json)[0].header.date.to_string(), "2022.02.03");
}

#[test]
fn a_cut_score_and_digits_with_a_leading_zero_are_not_guessed() {
    assert_eq!(results("moves,white_score\ne4,1\ne4,0.5\ne4,0.\n"), "1-0 1/2-1/2 *");
    assert_eq!(games("moves,date\ne4,020315")[0].header.date.year(), None);
}

#[test]
fn a_list_of_texts_that_repeat_their_prefixes_is_refused() {
    let mut moves = ListBuilder::new(StringBuilder::new());
    moves.append_value([Some("e4"), Some("e5")]);
    let properties =
        WriterProperties::builder().set_dictionary_enabled(false).set_encoding(Encoding::DELTA_BYTE_ARRAY);
    let file = parquet(vec![("moves", Arc::new(moves.finish()))], Some(properties.build()));
    assert!(error(file).contains("DELTA_BYTE_ARRAY"));
}

#[test]
fn nested_values_of_json_and_parquet_are_columns() {
    let mut moves = ListBuilder::new(StringBuilder::new());
    moves.append_value([Some("e4"), Some("e5")]);
    let name: ArrayRef = Arc::new(StringArray::from(vec!["Ann"]));
    let white = StructArray::from(vec![(Arc::new(Field::new("name", DataType::Utf8, true)), name)]);
    let file = parquet(vec![("white", Arc::new(white)), ("moves_san", Arc::new(moves.finish()))], None);
    for bytes in [
        &file[..],
        br#"{"white":{"name":"Ann"},"moves_san":["e4","e5"]}"#,
        br#"{"headers":{"White":"Ann"},"moves":[["e4","e5"]]}"#,
        br#"{"players":{"white":"Ann"},"moves":"e4 e5"}"#,
    ] {
        assert_eq!(games(bytes), games("White,moves\nAnn,e4 e5"));
    }
}

#[test]
fn large_cells_of_parquet_are_refused_alone() {
    let long = "x".repeat(limits::GAME_BYTES + 1);
    // Together the long cells are more than one batch may unpack.
    let cells = [vec!["1. e4"; 200], vec![&long[..]; 17], vec!["1. d4"]].concat();
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(Default::default()))
        .set_dictionary_enabled(false)
        .set_encoding(Encoding::PLAIN)
        .set_write_batch_size(1)
        .build();
    let (games, rejects) = read(parquet(vec![("pgn", Arc::new(StringArray::from(cells)))], Some(properties)));
    assert_eq!((games.len(), rejects.len()), (201, 17));
    assert_eq!(rejects[0], "201: the game is longer than the limit of 16 MiB");
}
