//! An engine that fails gives a clear error, loses nothing that is stored, and leaves no process behind. The same holds if
//! plyscan is interrupted or killed.

use std::process::Stdio;

use super::{GAMES, analyse, analysis, at, script, with_games};
use crate::support::{BINARY, Sandbox, wait_until};

const ANALYSE: [&str; 6] = ["analyse", "c", "--engine", "./engine", "--threads", "1"];

fn has_engines(sandbox: &Sandbox) -> bool {
    let is_running = |id: &str| {
        let state = sandbox.program("ps", &["-o", "stat=", "-p", id]).output().unwrap().stdout;
        !state.is_empty() && !state.starts_with(b"Z")
    };
    sandbox.read("engines").lines().any(is_running)
}

/// Returns the analysis of a run without a fault.
fn undisturbed() -> String {
    let sandbox = with_games(GAMES);
    analyse(&sandbox, &[]);
    analysis(&sandbox, "c")
}

#[test]
fn an_engine_that_cannot_start_is_named() {
    let sandbox = with_games(GAMES);
    for command in ["analyse", "analyze", "puzzles"] {
        let output = sandbox.program(BINARY, &[command, "c"]).env("PATH", "").output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && said.contains("stockfish was not found; install Stockfish"),
            "{said}"
        );
        sandbox.fails(&[command, "c", "--engine", "./games.pgn"], "cannot be started");
        sandbox.fails(&[command, "c", "--engine", "true"], "has crashed or quit");
    }
    script::install(&sandbox, "mute", 0);
    sandbox.fails(&[&ANALYSE[..], &["--engine-timeout", "1"]].concat(), "may be no UCI engine");
    script::install(&sandbox, "plain", 0);
    sandbox.fails(&["puzzles", "c", "--engine", "./engine"], "has no option MultiPV");
    assert!(!has_engines(&sandbox));
}

#[test]
fn a_fault_of_the_engine_keeps_the_finished_games() {
    let expected = undisturbed();
    for (fault, cause) in [
        ("crash", "has crashed or quit (exit status: 3); its last line was \"out of cheese\""),
        ("hang", "hangs"),
        ("babble", "hangs"),
        ("endless", "does not stop"),
        ("illegal", "gave the move \"a1a1\", which is not legal; the position was "),
        ("unscored", "without an evaluation"),
    ] {
        let sandbox = with_games(GAMES);
        // Three searches estimate the time, and six are of the first game. The next is of the second, with Black to move.
        script::install(&sandbox, fault, 3 + 6 + 2);
        sandbox.fails(&[&ANALYSE[..], &["--engine-timeout", "3"]].concat(), cause);
        assert!(!has_engines(&sandbox), "{fault}");
        assert_eq!(at(&sandbox, "ply(=, 0)", "game_id,engine"), "0,Scripted 1\n1,\n2,", "{fault}");
        script::install(&sandbox, "none", 0);
        assert!(analyse(&sandbox, &[]).contains("already analysed 1 game"));
        assert_eq!(analysis(&sandbox, "c"), expected, "{fault}");
    }
}

#[test]
fn a_signal_keeps_the_finished_games_and_ends_the_engine() {
    for signal in ["-INT", "-TERM"] {
        let sandbox = with_games(GAMES);
        script::install(&sandbox, "hang", 3 + 6 + 2);
        let child = sandbox.program(BINARY, &ANALYSE).stderr(Stdio::piped()).spawn().unwrap();
        let searches =
            || std::fs::read_to_string(sandbox.path("commands")).unwrap_or_default().matches("go ").count();
        wait_until(|| searches() == 3 + 6 + 2);
        sandbox.program("kill", &[signal, &child.id().to_string()]).status().unwrap();
        let output = child.wait_with_output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(130) && said.contains("1 of 3 games are stored"), "{said}");
        assert!(!has_engines(&sandbox));
    }
}

#[test]
fn the_puzzles_before_a_fault_are_written() {
    let sandbox = with_games(GAMES);
    let puzzles = ["puzzles", "c", "--engine", "./engine", "--threads", "1", "-o", "p.epd"];
    sandbox.ok(&[&puzzles[..], &["white_name(A) and result(W)"]].concat());
    let (first_game, searches) = (sandbox.read("p.epd"), sandbox.read("commands").matches("go ").count());
    sandbox.write("p.epd", "");
    script::install(&sandbox, "crash", searches + 1);
    sandbox.fails(&puzzles, "has crashed");
    assert!(first_game.contains("bm Nxh4") && sandbox.read("p.epd") == first_game);
}

/// Only a debug build has the fault points.
#[cfg(debug_assertions)]
#[test]
fn a_fault_at_any_step_leaves_each_game_analysed_wholly_or_not_at_all() {
    let (expected, mut points) = (undisturbed(), std::collections::BTreeSet::new());
    let sandbox = with_games(GAMES);
    let unanalysed = analysis(&sandbox, "c");
    sandbox.write("engines", "");
    for action in ["kill", "fail"] {
        for point in 1.. {
            sandbox.ok(&["compile", "games.pgn", "-o", "c", "--overwrite"]);
            let mut command = sandbox.program(BINARY, &ANALYSE);
            let output = command.env("PLYSCAN_FAULT", format!("{action}:{point}")).output().unwrap();
            sandbox.ok(&["verify", "c"]);
            let stored = analysis(&sandbox, "c");
            let lines = stored.lines().filter(|line| line.contains("Scripted")).count();
            let of_whole_games = expected.lines().take(lines).chain(unanalysed.lines().skip(lines));
            assert!([0, 6, 14, 18].contains(&lines) && stored.lines().eq(of_whole_games), "{action}:{point}");
            wait_until(|| !has_engines(&sandbox));

            analyse(&sandbox, &[]);
            assert_eq!(analysis(&sandbox, "c"), expected, "{action}:{point}");
            assert_eq!(sandbox.files("c").iter().filter(|file| file.ends_with(".attachment")).count(), 1);
            let log = String::from_utf8(output.stderr).unwrap();
            let Some(name) = log.split("fault point ").nth(1) else { break };
            points.insert(name.trim().to_owned());
        }
    }
    assert_eq!(Vec::from_iter(points), ["attach", "clear", "journal", "move", "plyscan.json", "retire"]);
}
