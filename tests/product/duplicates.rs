//! Duplicates lose nothing, whichever command leaves them out.

use std::collections::BTreeMap;

use plyscan::{Change, CompileOptions, Corpus, Mode};
use rand::prelude::*;

use crate::people::game;
use crate::support::Sandbox;

const MOVES: [&str; 24] = [
    "e4", "e5", "Nf3", "Nc6", "Bb5", "a6", "Ba4", "Nf6", "O-O", "Be7", "Re1", "b5", "Bb3", "d6", "c3", "O-O",
    "h3", "Nb8", "d4", "Nbd7", "Nbd2", "Bb7", "Bc2", "Re8",
];

/// One copy of a game, with a random part of what is known of it.
struct GameCopy {
    pgn: String,
    /// Texts that the export of the game which stays for it must have.
    facts: Vec<String>,
}

/// The games differ only in their rounds and dates, so a copy that lacks both could be any of them.
fn random_copy(random: &mut StdRng, number: usize) -> GameCopy {
    let round = random.random_range(1..=4);
    let (mut tags, mut facts) = (vec![format!("Copy{number}=yes"), "Event=Match".to_owned()], Vec::new());
    facts.push(format!("[Copy{number} \"yes\"]"));
    let choices = [
        (
            "White",
            vec![("Alder,A", "[White \"Alder,".to_owned()), ("Alder, Ann", "[White \"Alder, Ann".to_owned())],
        ),
        ("Black", vec![("Birch, Bo", "[Black \"Birch, Bo".to_owned())]),
    ];
    for (name, values) in choices {
        let (value, fact) = values.choose(random).unwrap();
        tags.push(format!("{name}={value}"));
        facts.push(fact.clone());
    }
    let optional = [
        ("Round", round.to_string()),
        ("Date", format!("2024.01.0{round}")),
        ("Result", "1-0".to_owned()),
        ("WhiteElo", random.random_range(2400..2403).to_string()),
    ];
    for (name, value) in optional.into_iter().filter(|_| random.random_bool(0.6)) {
        // A rating that contradicts the game's own is in a tag such as OtherWhiteElo.
        facts.push(if name == "WhiteElo" {
            format!(" \"{value}\"]")
        } else {
            format!("[{name} \"{value}\"]")
        });
        tags.push(format!("{name}={value}"));
    }
    let mut moves = MOVES.map(str::to_owned);
    let extras = [
        ["[%clk 0:01:00]", "[%clk 0:02:00]"].map(|clock| (clock, format!("{{ {clock} }}"))),
        ["[%eval 0.25]", "[%eval 0.5]"].map(|eval| (eval, format!("{{ {eval} }}"))),
        ["Solid", "Passive"].map(|comment| (comment, format!("{{{comment}}}"))),
        ["d6", "Nf6"].map(|reply| (reply, format!("(2... {reply})"))),
    ];
    for (ply, choices) in extras.iter().enumerate() {
        if random.random_bool(0.25) {
            let (fact, text) = choices.choose(random).unwrap();
            moves[ply] += &format!(" {text}");
            facts.push(if ply == 3 { text.clone() } else { (*fact).to_owned() });
        }
    }
    GameCopy { pgn: game(&tags.join(";"), &format!("{} *", moves.join(" "))), facts }
}

/// Returns the export of each game by its id.
fn exports(sandbox: &Sandbox, name: &str) -> BTreeMap<u64, String> {
    let corpus = Corpus::open(sandbox.path(name)).unwrap();
    corpus.verify().unwrap();
    (0..40).filter_map(|id| Some((id, corpus.pgn(&[id]).ok()?))).collect()
}

#[test]
fn every_copy_has_a_twin_that_stays_with_all_that_it_knew() {
    let (mut copies_seen, mut games_left) = (0, 0);
    for seed in 0..12 {
        let (mut random, sandbox) = (StdRng::seed_from_u64(seed), Sandbox::new());
        let copies: Vec<GameCopy> = (0..20).map(|number| random_copy(&mut random, number)).collect();
        for (name, half) in ["a.pgn", "b.pgn"].into_iter().zip(copies.chunks(10)) {
            sandbox.write(name, half.iter().map(|copy| copy.pgn.as_str()).collect::<String>());
        }
        let compile = |inputs: &[&str], output: &str, dedupe: bool| {
            let mut options = CompileOptions::default();
            (options.mode, options.dedupe, options.lean) = (Mode::Append, dedupe, true);
            let inputs: Vec<_> = inputs.iter().map(|name| sandbox.path(name)).collect();
            plyscan::compile(&inputs, sandbox.path(output), &options).unwrap()
        };
        compile(&["a.pgn", "b.pgn"], "compiled", true);
        compile(&["a.pgn"], "appended", true);
        compile(&["b.pgn"], "appended", true);
        compile(&["a.pgn"], "a", false);
        compile(&["b.pgn"], "b", false);
        let halves = ["a", "b"].map(|name| Corpus::open(sandbox.path(name)).unwrap());
        Change::join_without_duplicates(&halves, sandbox.path("joined"), Mode::Create)
            .unwrap()
            .commit()
            .unwrap();
        compile(&["a.pgn", "b.pgn"], "removed", false);
        Change::remove_duplicates(sandbox.path("removed")).unwrap().commit().unwrap();

        let expected = exports(&sandbox, "compiled");
        for name in ["appended", "joined", "removed"] {
            assert!(
                exports(&sandbox, name).values().eq(expected.values()),
                "{name} differs with the seed {seed}"
            );
        }
        for copy in &copies {
            let twin = expected.values().find(|text| text.contains(&copy.facts[0]));
            let twin = twin.unwrap_or_else(|| panic!("no twin stays for {}", copy.pgn));
            copy.facts
                .iter()
                .for_each(|fact| assert!(twin.contains(fact), "{twin} lacks {fact} of {}", copy.pgn));
        }
        // The copy that stays is the first, and has the id that it had.
        for (id, text) in exports(&sandbox, "removed") {
            let has_copy = |number: u64| text.contains(&format!("[Copy{number} "));
            assert!(has_copy(id) && !(0..id).any(has_copy), "{text}");
        }
        let again = compile(&["b.pgn", "a.pgn"], "compiled", true);
        assert_eq!((again.games, again.duplicates), (0, 20), "with the seed {seed}");
        copies_seen += copies.len();
        games_left += expected.len();
    }
    assert!(games_left > 4 * 12 && 3 * games_left < 2 * copies_seen, "{games_left} of {copies_seen}");
}

#[test]
fn the_summary_says_how_many_games_were_completed_and_only_their_segments_are_written() {
    let sandbox = Sandbox::new();
    let tags = "Event=Club;Date=2024.03.02;White=Alder, Ann;Black=Birch, Bo";
    sandbox.write("bare.pgn", game(tags, "1. e4 e5 1-0") + &game(tags, "1. e4 e4 1-0"));
    sandbox.write("notes.pgn", game(tags, "1. e4 e5 {Misses the threat.} 1-0"));
    sandbox.ok(&["compile", "bare.pgn", "-o", "c"]);
    let (_, summary) = sandbox.both(&["compile", "notes.pgn", "-o", "c", "--append", "--dedupe"]);
    assert!(summary.contains("1 duplicate skipped, 1 game completed from its copies"), "{summary}");
    assert_eq!(sandbox.listed(&["search", "c", "comment(\"*threat*\")", "--columns", "game_id"]), "0");
    assert_eq!(Corpus::open(sandbox.path("c")).unwrap().rejects(), 1);

    let files = sandbox.files("c/games");
    sandbox.ok(&["compile", "notes.pgn", "-o", "c", "--append", "--dedupe"]);
    assert_eq!(sandbox.files("c/games"), files);
}

#[test]
fn the_game_that_stays_has_the_termination_and_the_depths_of_its_copy() {
    let sandbox = Sandbox::new();
    let players = "White=Alder, Ann;Black=Birch, Bo;Date=2020.01.01";
    let unfinished = game(&format!("{players};Termination=unterminated"), "1. e4 {[%eval 0.3]} e5 *");
    let finished = game(&format!("{players};Termination=time forfeit"), "1. e4 {[%eval 0.3,25]} e5 1-0");
    sandbox.write("a.pgn", unfinished + &finished);
    sandbox.ok(&["compile", "a.pgn", "-o", "c", "--dedupe"]);
    assert_eq!(sandbox.listed(&["search", "c", "min_ply(1)", "--columns", "result,termination"]), "1-0,time");
    assert!(sandbox.ok(&["search", "c", "--limit", "1", "--format", "pgn"]).contains("0.3,25"));
}
