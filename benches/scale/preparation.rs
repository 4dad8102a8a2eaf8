//! This module times `similar` beside the same sum in SQL, and the four commands of preparation as whole processes.

use std::process::Command;

use plyscan::Corpus;
use shakmaty::{Board, Color, Role};

use crate::timing::{best, heading, plyscan, row, shown};

const BOARDS: [(&str, &str); 3] = [
    ("a Carlsbad", "r1bqrnk1/pp2bppp/2p2n2/3p2B1/3P4/2NBPN2/PPQ2PPP/1R3RK1"),
    ("a Najdorf", "r2q1rk1/1p1nbppp/p2pbn2/4p3/4P1P1/1NN1BP2/PPPQ3P/2KR1B1R"),
    ("a rook ending", "8/5pk1/6p1/R6p/P4P1P/6P1/r7/6K1"),
];
const NAJDORF: &str = "1.e4 c5 2.Nf3 d6 3.d4 cxd4 4.Nxd4 Nf6 5.Nc3 a6";
const POISONED_PAWN: &str = "1.e4 c5 2.Nf3 d6 3.d4 cxd4 4.Nxd4 Nf6 5.Nc3 a6 6.Bg5 e6 7.f4 Qb6 8.Qd2 Qxb2";
/// Each role has the name of its columns, and its weights for a moved and for an absent piece.
const WEIGHTS: [(Role, &str, u32, u32); 6] = [
    (Role::Pawn, "pawns", 3, 4),
    (Role::Knight, "knights", 1, 4),
    (Role::Bishop, "bishops", 1, 4),
    (Role::Rook, "rooks", 1, 6),
    (Role::Queen, "queens", 1, 10),
    (Role::King, "king", 2, 0),
];

/// Runs a command on one thread, and returns its rows as CSV.
fn csv_of(arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_plyscan"));
    let output = command.args(arguments).args(["--threads", "1", "--format", "csv"]).output().unwrap();
    assert!(output.status.success(), "plyscan {arguments:?} failed");
    String::from_utf8(output.stdout).unwrap()
}

/// Writes the SQL that lists the nearest games from the bitboards alone.
fn sum_in_sql(board: &Board) -> String {
    let mut terms = Vec::new();
    for color in Color::ALL {
        for (role, name, moved, absent) in WEIGHTS {
            let (column, squares) = (format!("{color}_{name}"), board.by_piece(role.of(color)));
            let (count, shared) =
                (squares.count(), format!("{column} & arrow_cast({}, 'UInt64')", squares.0));
            terms.push(format!("{moved} * (least(popcount({column}), {count}) - popcount({shared}))"));
            terms.push(format!("{absent} * abs(popcount({column}) - {count})"));
        }
    }
    format!(
        "SELECT game_id, min({}) AS distance FROM plies GROUP BY 1 ORDER BY 2, 1 LIMIT 20",
        terms.join(" + ")
    )
}

pub fn compare(corpus: &Corpus) {
    let path = corpus.path().to_str().unwrap();
    heading(
        "Similar positions, as whole processes on one thread",
        &["Board", "`similar`", "The sum in SQL", "Ratio"],
    );
    for (name, fen) in BOARDS {
        let (time, rows) = best(15, || csv_of(&["similar", path, fen, "--columns", "game_id,distance"]));
        let (in_sql, expected) = best(2, || csv_of(&["sql", path, &sum_in_sql(&fen.parse().unwrap())]));
        assert_eq!(rows, expected, "SQL differs");
        row(&[&name, &shown(time), &shown(in_sql), &format!("{:.0}x", in_sql.div_duration_f64(time))]);
    }
}

/// Adds a row for each command to the table of the repeated games. The opponent is the player with most games as Black.
pub fn add_rows(corpus: &Corpus) {
    let path = corpus.path().to_str().unwrap();
    let busiest =
        csv_of(&["sql", path, "SELECT black FROM games GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1"]);
    let opponent = csv::Reader::from_reader(busiest.as_bytes()).records().next().unwrap().unwrap();
    let mut jobs: Vec<Vec<&str>> = BOARDS.iter().map(|(_, fen)| vec!["similar", fen]).collect();
    jobs.extend([
        vec!["plans", "isolated_queens_pawn(white)"],
        vec!["plans", BOARDS[1].1],
        vec!["prepare", "--against", &opponent[0], "--as", "white"],
        vec!["novelties", POISONED_PAWN, "--since", "2005"],
        vec!["novelties", NAJDORF, "--since", "2020"],
        vec!["novelties", NAJDORF, "--since", "2010"],
        vec!["novelties", "1.e4", "--limit", "20"],
        vec!["novelties", "1.e4 c5", "--since", "2020"],
    ]);
    for job in jobs {
        let arguments = [&[job[0], path], &job[1..]].concat();
        let process = (0..3).map(|_| plyscan(&arguments)).min_by_key(|run| run.time).unwrap();
        row(&[&"", &format!("`{}`", job.join(" ")), &"", &shown(process.time), &process.heap()]);
    }
}
