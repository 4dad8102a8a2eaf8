//! This module tests that a user's table is read into the right typed columns, or is refused with its cause.

use arrow::util::display::array_value_to_string;

use super::typed::{TypedTable, read_typed};
use crate::Result;

fn read_files(texts: &[&str]) -> Result<TypedTable> {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (0..texts.len()).map(|index| folder.path().join(format!("{index}.csv"))).collect();
    for (path, text) in paths.iter().zip(texts) {
        std::fs::write(path, text).unwrap();
    }
    read_typed(&paths, None)
}

/// Reads the texts as the files of one table, and returns each column as `name Type: value|value`.
fn columns(texts: &[&str]) -> Vec<String> {
    let batch = read_files(texts).unwrap_or_else(|error| panic!("{texts:?}: {error}")).rows;
    let column = |index: usize| {
        let array = batch.column(index);
        let values: Vec<_> = (0..array.len()).map(|row| array_value_to_string(array, row).unwrap()).collect();
        format!("{} {}: {}", batch.schema().field(index).name(), array.data_type(), values.join("|"))
    };
    (0..batch.num_columns()).map(column).collect()
}

#[test]
fn what_stands_around_a_table_is_no_part_of_it() {
    let rows = "\"Alder, Ann\",1810\nBo,950\n";
    for text in [
        format!("who,Elo\n{rows}"),
        format!("Club report\nwho,elo\n{rows}"),
        format!("Club report, March 2024\n\nwho,elo\n{rows}"),
        format!("Club report,,\n,,\nwho,elo,\n{rows},,\n"),
        format!("Club:,Rooks\nDate:,2024-03-01\nwho,elo\n{rows}"),
        format!("# Source: a, b\nwho,elo\n{rows}"),
        format!("```csv\nwho,elo\n{rows}```\n"),
        format!("who,elo\n{rows}Total,2760\n"),
        format!("who,elo\n{rows}\nGrand total:,2760\nAverage,1380\n"),
        "who,elo\n\"Alder, Ann\",1810\nSubtotal,1810\nBo,950\nSubtotal,950\nTotal,2760\n".to_owned(),
        "who,elo\n\"Alder, Ann\",1810\nBo,950\nTotal (2 players),2760\n".to_owned(),
        "who,elo\n\n\"Alder, Ann\",1810\n\nBo,950\n\n".to_owned(),
        "\u{feff}sep=;\r\nwho;elo\r\nAlder, Ann;1810\r\nelo;who\r\n950;Bo".to_owned(),
        "who\telo\nAlder, Ann\t１８１０\nBo\t950\n".to_owned(),
        "who, elo\n \"Alder, Ann\", \"1810\"\nBo , 950\n".to_owned(),
    ] {
        assert_eq!(columns(&[&text]), ["who Utf8: Alder, Ann|Bo", "elo Int64: 1810|950"], "{text}");
    }
}

#[test]
fn a_title_may_have_as_many_cells_as_the_heading() {
    assert_eq!(columns(&["Ratings,2024\nname,elo\nAnn,1810\n"]), ["name Utf8: Ann", "elo Int64: 1810"]);
}

#[test]
fn a_table_of_one_column_keeps_its_commas() {
    for text in ["player\nAlder, Ann\nBirch,B\n", "Our club\n\nPlayer\n\"Alder, Ann\"\n\"Birch,B\"\n"] {
        assert_eq!(columns(&[text]), ["player Utf8: Alder, Ann|Birch,B"], "{text}");
    }
    assert_eq!(columns(&["who\nAlder, Ann\nbirch\ncedar\n"]), ["who Utf8: Alder, Ann|birch|cedar"]);
}

#[test]
fn a_missing_number_is_null_and_text_stays_as_it_is() {
    for missing in ["NA", "#N/A", "n/a", "NaN", "NULL", "None", "-", "?", "#DIV/0!", "unrated", "\\N"] {
        assert_eq!(
            columns(&[&format!("land,elo,day\nNA,1810,2024-01-05\nNO,{missing},{missing}\n")]),
            ["land Utf8: NA|NO", "elo Int64: 1810|", "day Date32: 2024-01-05|"],
        );
    }
    assert_eq!(
        columns(&["\"who\",\"team\"\n\"1\",\"Ann\",NA\n\"2\",\"Bo\",\"NA\"\n"]),
        ["column_1 Int64: 1|2", "who Utf8: Ann|Bo", "team Utf8: |NA"]
    );
}

#[test]
fn columns_have_the_type_of_their_cells() {
    assert_eq!(
        columns(&["points,paid,day,seen,round\n2½,TRUE,05/01/2024,2024-01-05 10:00:00,\"1\"\n\
                   3,false,31/01/2024,2024-01-06T11:30:00,final\n"]),
        [
            "points Float64: 2.5|3.0",
            "paid Boolean: true|false",
            "day Date32: 2024-01-05|2024-01-31",
            "seen Timestamp(s): 2024-01-05T10:00:00|2024-01-06T11:30:00",
            "round Utf8: 1|final"
        ]
    );
    assert_eq!(columns(&["control\n600\n180+2\n300\n"]), ["control Utf8: 600|180+2|300"]);
    assert_eq!(columns(&["a,b\na,a\n"]), ["a Utf8: a", "b Utf8: a"]);
    for day in ["2024.01.05", "5.1.2024", "5 Jan 2024", "\"January 5, 2024\""] {
        assert_eq!(columns(&[&format!("n,day\n1,{day}\n")])[1], "day Date32: 2024-01-05");
    }
}

#[test]
fn a_row_named_total_that_sums_nothing_up_is_data() {
    assert_eq!(
        columns(&["club,points\nRooks,3\nTotal Chess,3\nTotal,5\nKings,1\n"]),
        ["club Utf8: Rooks|Total Chess|Total|Kings", "points Int64: 3|3|5|1"]
    );
}

#[test]
fn files_are_joined_by_the_names_of_their_columns() {
    let files = ["who,elo\nAnn,1810\n", "Elo;Who\n950;Bo\n"];
    assert_eq!(columns(&files), ["who Utf8: Ann|Bo", "elo Int64: 1810|950"]);
    let error = read_files(&[files[0], "who,fee\nBo,3\n"]).unwrap_err().to_string();
    assert!(error.contains("1.csv: it has the columns who, fee"), "{error}");
}

#[test]
fn what_can_be_read_in_two_ways_is_refused_with_its_line() {
    for (text, cause) in [
        ("", "has no heading"),
        ("w\0h\0o\0\n\0", "not text in UTF-8"),
        ("Teams, March\nname,team\nAnn,Rooks\n", ":2: this looks like the heading"),
        ("who,time\nAnn,12 min\nBo,7 min\n", ":2: \"12 min\""),
        ("Ann,1810\nBo,950\n", ":1: the table needs a heading"),
        ("Rooks\nAlder, Ann\nBirch, Bo\n", "line 1 may be a title"),
        (
            "who,elo\nAnn,1810\nBo,about 950\n",
            ":3: \"about 950\" in the column \"elo\" is not a plain number",
        ),
        ("who,fee\nAnn,$12\nBo,$3\n", ":2: \"$12\""),
        ("who,elo\nAnn,\"1,810\"\nBo,950\n", ":2: \"1,810\" in the column \"elo\" can be read in two ways"),
        ("who;elo\nAnn;1.810\nBo;2.100\n", "can be read in two ways"),
        ("who;elo\nAnn;1 810\nBo;950\n", "can be read in two ways"),
        ("who,day\nAnn,05/01/2024\n", "may have the day or the month first"),
        ("who,elo\nAnn,3\nBo,4\nTotal,8\n", ":4: this looks like a row of totals"),
        ("name,pts\nA,1\nB,2\n,3\n", ":4: this may be a row of totals"),
        ("name,elo\nA,1500\nB,1700\nAll players,3200\n", ":4: this may be a row of totals"),
        ("name,pts\nA,1\nB,2\nTotal pts,3\n", ":4: this may be a row of totals"),
        ("name,pts\nA,1\nRooks Total,1\nB,2\n", ":3: this may be a row of totals"),
        ("name,pts,club\nA,1,X\nB,2,Y\nSum,3,Z\n", ":4: this may be a row of totals"),
        ("name,pts\nA,1\nB,2\nTotal,3\nSource: FIDE\n", ":5: this looks like a note"),
        ("name,pts\nA,1\nB,2\nTotal,3\nBy the club\nin March\n", ":5: this looks like a note"),
        ("Ann,1810,\nBo,950,new\n", ":1: the table needs a heading"),
        ("who,elo\nAnn,3\n\nSource: the club\n", ":4: this looks like a note"),
        ("who,elo\nBo,4\nAlder, Ann,3\n", ":3: the row has 3 cells, and the heading 2"),
        ("who,elo\nBo,4\n\"Ann,3\nCy,1\n\"Di\",2\n", ":3: a quote is not closed on its line"),
        ("who,foe\n\"Bo,B,\"Ann,A\"\n", ":2: a quote is not closed"),
        ("who,elo,note\nBo,4,\"good\nCy,1,x\nDi,2,board 12\"\n", ":2: a quote is not closed on its line"),
        ("who,elo,note\nBo,4,\"good\nCy,1,{x}\nDi,2,[y]\"\n", ":2: a quote is not closed on its line"),
        ("who,elo,note\nBo,4,\"[sic\nCy,1,x\nDi,2,:-{\"\n", ":2: a quote is not closed on its line"),
        ("who,elo,note\nBo,4,\"see [1\nCy,1,x\nDi,2,2]\"\n", ":2: a quote is not closed on its line"),
        ("who,elo,note\nAnn,3,good\nBo,4,\"\nCy,1,\"\n", ":3: a quote is not closed on its line"),
        ("who, elo, note\nBo, 4, \"good\nCy, 1, fine\"\n", ":2: a quote is not closed on its line"),
        ("who,elo,note,club\nBo,4,\"good\nCy,1\nDi,2,fine\"\n", ":2: a quote is not closed on its line"),
        ("club,who,elo\nA,Bo,4\n\", Cy, 1\n\", Di, 2\n", ":3: a quote is not closed on its line"),
        ("club,who,elo,note\nA,Bo,4,x\n\",Cy,1\n\",Di,2,y\n", ":3: a quote is not closed on its line"),
        ("who,elo,note\nBo,4,\"\nCy, 1, \"\n", ":2: a quote is not closed on its line"),
        ("who, elo, note\n\"Bo, 4, x\nDi\", 2, y\n", ":2: a quote is not closed on its line"),
        ("who,elo,note\nBo,4,\"good\nCy,1,x\nDi,2\"\n", ":2: a quote is not closed on its line"),
        ("who,elo,note\n\"Bo,4,x\nDi\",2,y\n", ":2: a quote is not closed on its line"),
        ("who,team\nAnn,Rooks\nBo,\"\nCy,Kings\nDi,\"\n", ":3: a quote is not closed on its line"),
        ("who,elo,note\nBo,4,\"good\nCy,1\n\nDi,2,fine\"\n", ":2: a quote is not closed on its line"),
        ("Carlsen,NA\nNakamura,2800\n", ":1: the table needs a heading"),
        ("who,elo\nBo,4\n\"Ann,3\n", ":3: a quote is not closed"),
        ("who,elo,fee\nBo,4,1\nwho,elo,fee,day\n", "line 3 is the heading of a table with other columns"),
    ] {
        let error = read_files(&[text]).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn text_after_a_quote_and_a_note_of_several_lines_are_no_stray_quote() {
    let text = "who,elo,note\n\"Alder, Ann\" (FM),1,\"Oslo, Norway\nRiga, Latvia\"\n";
    assert_eq!(
        columns(&[text]),
        ["who Utf8: Alder, Ann (FM)", "elo Int64: 1", "note Utf8: Oslo, Norway\nRiga, Latvia"]
    );
}

#[test]
fn delimiters_within_pgn_json_or_a_note_are_no_stray_quote() {
    for note in [
        "[Event x]\n[Site a,b,c]\n1. e4 {[%csl Ga1,Gb2,Gc3]}\n{see\nTal,M-Keres,P\n} *",
        "['e4','e5',\n'Nf3','Nc6','Bb5']",
        "Compare:\nTal,M - Keres,P\nand others",
        "{\"a\":\":-]}\",\"b\":[\n1,2,3\n]}",
    ] {
        let text = format!("who,elo,note\nAnn,1,\"{}\"\n", note.replace('"', "\"\""));
        assert_eq!(columns(&[&text])[2], format!("note Utf8: {note}"));
    }
}

#[test]
fn a_line_with_words_where_the_row_has_numbers_is_no_row() {
    let text = "elo,games,note\n1500,7,\"Themes:\nfork,pin,mate\"\n";
    assert_eq!(columns(&[text])[2], "note Utf8: Themes:\nfork,pin,mate");
}

#[test]
fn whole_rows_within_a_cell_and_ditto_marks_in_one_row_are_refused() {
    for (rows, cause) in [
        ("Ann,1,\"good\nBo,2,ok\nCy, 3, time 3'+2\"\n", "not closed"),
        ("Ann,1,\"good\nBo,2,ok\nand a fine game\"\n", "not closed"),
        ("Ann,1,x\n\",\",y\n", "ditto marks"),
        ("Ann,1,x\n\",2,\"\n", "ditto marks"),
    ] {
        let error = read_files(&[&format!("who,elo,note\n{rows}")]).unwrap_err().to_string();
        assert!(error.contains(cause), "{rows}: {error}");
    }
}

#[test]
fn a_point_is_ambiguous_in_a_later_file_with_semicolons_too() {
    let error = read_files(&["name,elo\nA,1500\n", "name;elo\nB;1.810\n"]).unwrap_err().to_string();
    assert!(error.contains("two ways"), "{error}");
}

#[test]
fn dashes_under_the_heading_are_no_row() {
    for text in ["name,elo\n,-\nA,1500\n", "name,elo\n----,---\nA,1500\n"] {
        assert_eq!(columns(&[text]), columns(&["name,elo\nA,1500\n"]));
    }
}

#[test]
fn a_name_with_a_word_for_a_total_is_data() {
    for (text, names) in [
        ("name,elo,club\nA,1500,X\nB,1700,Y\nAvg Joe,1600,Z\nD,1,Z\n", "A|B|Avg Joe|D"),
        ("name,pts\nA,1\nB,2\nSum Li,3\nC,1\n", "A|B|Sum Li|C"),
        ("name,pts\nA,2\nB,4\nTotal Chess,6\n", "A|B|Total Chess"),
        ("name,pts\nA,2\nB,4\nAll Stars,6\n", "A|B|All Stars"),
        ("name,pts\nA,1\nB,2\nC,3\n", "A|B|C"),
    ] {
        assert_eq!(columns(&[text])[0], format!("name Utf8: {names}"));
    }
}

#[test]
fn the_subtotal_of_a_group_is_left_out() {
    let text = "club,pts\nRooks,1\nRooks,2\nRooks Total,3\nKings,4\nKings Total,4\nGrand Total,7\n";
    assert_eq!(columns(&[text]), ["club Utf8: Rooks|Rooks|Kings", "pts Int64: 1|2|4"]);
}

#[test]
fn ids_and_rounds_keep_their_zeros() {
    assert_eq!(
        columns(&["agent,round,points,id\n\"007\",4.1,4.1,0\n\"010\",4.10,4.10,10\n"]),
        ["agent Utf8: 007|010", "round Utf8: 4.1|4.10", "points Float64: 4.1|4.1", "id Int64: 0|10"]
    );
}

#[test]
fn only_the_apostrophe_that_guards_a_formula_is_removed() {
    assert_eq!(
        columns(&["name,n\n'-Tal-,1\n't Hart,2\n'-5,3\n\"a;'=b\",4\n"])[0],
        "name Utf8: -Tal-|'t Hart|'-5|a;=b"
    );
}

#[test]
fn a_title_may_be_pairs_of_cells() {
    assert_eq!(columns(&["Club,Riga\nSeason,2024\n\nname,pts\nA,1\n"]), ["name Utf8: A", "pts Int64: 1"]);
    assert_eq!(columns(&["name,pts\nA,1\n\nname,pts\nB,2\n"]), ["name Utf8: A|B", "pts Int64: 1|2"]);
}

#[test]
fn the_last_column_needs_no_name() {
    assert_eq!(
        columns(&["name,elo,,\nA,1500,new,\nB,950,,\n"]),
        ["name Utf8: A|B", "elo Int64: 1500|950", "column_3 Utf8: new|"]
    );
}

#[test]
fn a_first_row_that_is_like_the_rows_below_is_no_heading() {
    for (text, value) in [
        ("\"Carlsen, Magnus\",white\n\"Nakamura, Hikaru\",black\n", "Carlsen, Magnus"),
        ("Carlsen, M\nNakamura, H\n", "Carlsen, M"),
        ("van Wely, Loek;Tilburg\nGiri, Anish;Delft\n", "van Wely, Loek"),
        ("8/8/8/8/8/k7/8/K7 w - -,even\n8/8/8/8/8/k7/8/KQ6 w - -,won\n", "8/8/8/8/8/k7/8/K7 w - -"),
        ("B20,Sicilian\nC00,French\n", "B20"),
        ("Sicilian,1. e4 c5\nFrench,1. e4 e6\n", "1. e4 c5"),
        ("ann,1-0\nbo,0-1\n", "1-0"),
        ("ann,ann@example.org\nbo,bo@example.org\n", "ann@example.org"),
        ("Ann,,2024-01-31\nBo,new,2024-02-01\n", "2024-01-31"),
    ] {
        let error = read_files(&[text]).unwrap_err().to_string();
        assert!(error.contains(&format!(":1: the table needs a heading, and {value:?}")), "{text}: {error}");
    }
}

#[test]
fn a_first_row_of_plain_words_may_be_data() {
    for (text, may_be_data) in [
        ("Carlsen,NOR\nNakamura,USA\n", true),
        ("Carlsen,NOR", true),
        ("Magnus Carlsen\nHikaru Nakamura\n", true),
        ("White,John\nSmith,Anna\n", true),
        ("Player1,Player2\nAnn,Bo\n", false),
        ("name,favourite\nAnn,Caro-Kann\n", false),
        ("Jugador,Puntos\nAnn,3\n", false),
    ] {
        assert_eq!(read_files(&[text]).unwrap().heading_may_be_data, may_be_data, "{text}");
    }
}

#[test]
fn commas_in_a_cell_of_several_lines_are_no_row() {
    for note in ["sharp\nplays e4, d4, c4", "1. e4\n{[%cal Ge2e4,Gd2d4,Gc2c4]}"] {
        assert_eq!(columns(&[&format!("who,elo,note\nAnn,1,\"{note}\"\n")])[2], format!("note Utf8: {note}"));
    }
    assert_eq!(columns(&["who,elo\n\"Ann\nAlder\",1\n"])[1], "elo Int64: 1");
}

#[test]
fn a_heading_may_resemble_its_values() {
    for text in [
        "Full Name,Home Town\nAnn Alder,New York\n",
        "\"Last, First\",Team\n\"Alder, Ann\",Rooks\n",
        "Name, Team\nAnn, Rooks\n",
        "Nom,Equipe\nAnn,Rooks\n",
        "Grand Master,Wins\nAnn Alder,3\n",
        "player,captain\nAnn,captain\n",
        "name,\"Alder, Ann\",\"Birch, Bo\"\n\"Alder, Ann\",,1\n",
    ] {
        assert_eq!(read_files(&[text]).unwrap_or_else(|error| panic!("{text}: {error}")).rows.num_rows(), 1);
    }
}

#[test]
fn a_spreadsheets_numbers_are_dates_in_a_column_of_dates() {
    for name in ["date", "Date of birth", "StartDate", "joined", "to_date", "Geburtsdatum"] {
        assert_eq!(
            columns(&[&format!("{name}\n45322\n4247\n2024-02-01\n0\n")]),
            [format!("{} Date32: 2024-01-31|1911-08-17|2024-02-01|", name.to_lowercase())]
        );
    }
    assert_eq!(
        columns(&["date\n45322.6458333333\n45323\n"]),
        ["date Timestamp(s): 2024-01-31T15:30:00|2024-02-01T00:00:00"]
    );
    for name in ["prize", "date_id", "won_to_date", "games_per_day", "day_1", "candidate"] {
        assert_eq!(columns(&[&format!("{name}\n45322\n")]), [format!("{name} Int64: 45322")]);
    }
    assert_eq!(columns(&["born,day\n1990,31\n"]), ["born Int64: 1990", "day Int64: 31"]);
    let error = read_files(&["born\n45322\n1990\n"]).unwrap_err().to_string();
    assert!(error.contains(":3: \"1990\" in the column \"born\" may be a year"), "{error}");
}

#[test]
fn a_short_last_row_without_a_line_end_is_cut_off_unless_other_rows_are_short() {
    let error = read_files(&["name,elo,team\nAnn,1810,Rooks\nBo,19"]).unwrap_err().to_string();
    assert!(error.contains(":3: the file ends after 2 of this row's 3 cells"), "{error}");
    for text in ["name,elo,team\nAnn,1810,Rooks\nBo,950\n", "name,elo,team\nAnn,1810\nBo,950"] {
        assert_eq!(columns(&[text])[1], "elo Int64: 1810|950");
    }
}
