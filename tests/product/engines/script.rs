//! A small UCI engine, which fails as it is told to. The tests start their own program as that engine.
//!
//! It looks two half-moves ahead, and counts material. Its scores also depend on the number of searches since `ucinewgame`,
//! as those of a real engine do.

use std::fs::{self, OpenOptions};
use std::io::{Write, stdin};
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Move, Position};

use crate::support::Sandbox;

/// The variable that has the fault, and the number of the engine's search at which it comes.
const FAULT: &str = "PLYSCAN_TEST_ENGINE";
const MATE: i32 = 100_000;

/// Writes the program `./engine`. It appends each command to the file `commands`, and its process id to `engines`.
pub fn install(sandbox: &Sandbox, fault: &str, at_search: usize) {
    let this_program = std::env::current_exe().unwrap();
    let script = format!(
        "#!/bin/sh\necho $$ >> engines\n{FAULT}={fault}:{at_search} exec '{}' --exact engines::script::engine --ignored --nocapture\n",
        this_program.display()
    );
    sandbox.write("engine.text", script);
    // A file that this process has had open for writing may be busy in a child that another thread has just forked.
    assert!(sandbox.program("cp", &["engine.text", "engine"]).status().unwrap().success());
    fs::set_permissions(sandbox.path("engine"), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
#[ignore = "this is no test, but the engine that the tests start"]
fn engine() {
    let Ok(fault) = std::env::var(FAULT) else { return };
    let (fault, at_search) = fault.split_once(':').unwrap();
    let mut log = OpenOptions::new().create(true).append(true).open("commands").unwrap();
    let (mut position, mut mode, mut lines) = (Chess::default(), CastlingMode::Standard, 1);
    let (mut searches, mut since_new_game) = (0, 0);
    for command in stdin().lines().map_while(Result::ok) {
        log.write_all(format!("{command}\n").as_bytes()).unwrap();
        match command.split(' ').collect::<Vec<_>>()[..] {
            ["uci"] if fault == "mute" => {}
            ["uci"] if fault == "plain" => println!("\nuciok"),
            ["uci"] => {
                println!(
                    "\nid name Scripted 1\noption name MultiPV type spin\noption name UCI_Chess960 type check\nuciok"
                )
            }
            ["isready"] => println!("readyok"),
            ["ucinewgame"] => since_new_game = 0,
            ["setoption", _, "MultiPV", _, value] => lines = value.parse().unwrap(),
            ["setoption", _, "UCI_Chess960", _, value] => mode = CastlingMode::from_chess960(value == "true"),
            ["position", "fen", ref words @ ..] => position = position_after(words, mode),
            ["go", ..] => {
                (searches, since_new_game) = (searches + 1, since_new_game + 1);
                if at_search.parse() == Ok(searches) {
                    fail(fault);
                } else {
                    search(&position, mode, lines, since_new_game);
                }
            }
            _ => {}
        }
    }
    std::process::exit(0);
}

fn position_after(words: &[&str], mode: CastlingMode) -> Chess {
    let mut position: Chess = words[..6].join(" ").parse::<Fen>().unwrap().into_position(mode).unwrap();
    for text in words.iter().skip(7) {
        position.play_unchecked(text.parse::<UciMove>().unwrap().to_move(&position).unwrap());
    }
    position
}

fn fail(fault: &str) {
    match fault {
        "crash" => {
            eprintln!("out of cheese");
            std::process::exit(3)
        }
        "hang" => std::thread::sleep(Duration::from_secs(600)),
        "babble" => loop {
            print!("{}", "\u{1b}[2J info score cp".repeat(1000));
        },
        "endless" => (1..u32::MAX).for_each(|step| println!("info nodes {step}000")),
        "illegal" => println!("info score cp 5 pv a1a1\nbestmove a1a1"),
        "unscored" => println!("info score cp much\nbestmove a2a3\n"),
        _ => panic!("there is no fault {fault}"),
    }
}

fn search(position: &Chess, mode: CastlingMode, lines: usize, noise: i32) {
    let mut moves: Vec<(i32, Move)> =
        position.legal_moves().into_iter().map(|m| (after(position, m, 1), m)).collect();
    moves.sort_by_key(|&(score, _)| -score);
    for (rank, &(score, m)) in moves.iter().take(lines).enumerate() {
        let score = if score.abs() == MATE {
            format!("mate {}", score.signum())
        } else {
            format!("cp {}", score + noise % 7)
        };
        println!("info depth 2 multipv {} score {score} wdl 1 2 3 nodes 400 pv {}", rank + 1, m.to_uci(mode));
    }
    println!("info depth 3 score cp 999 lowerbound\nbestmove {}", moves[0].1.to_uci(mode));
}

/// Returns the score of a move for the side that makes it.
fn after(position: &Chess, m: Move, replies: usize) -> i32 {
    let (mover, mut next) = (position.turn(), position.clone());
    next.play_unchecked(m);
    let material = |color| {
        let counts = next.board().material_side(color).into_iter().zip([100, 300, 300, 500, 900, 0]);
        counts.map(|(count, value)| i32::from(count) * value).sum::<i32>()
    };
    if next.is_checkmate() {
        MATE
    } else if replies == 0 {
        material(mover) - material(!mover)
    } else {
        -next.legal_moves().into_iter().map(|reply| after(&next, reply, replies - 1)).max().unwrap_or(0)
    }
}
