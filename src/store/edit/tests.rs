//! This module tests changes to a corpus, among others by applying random ones to both the corpus and a plain list of
//! games.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use plyscan_engine::chess::Game;
use plyscan_engine::language::Query;
use plyscan_engine::pgn;
use plyscan_engine::testing::{random_game, read_games, rng};
use rand::prelude::*;
use shakmaty::Color;
use tempfile::TempDir;

use super::{Change, join, read_pairs};
use crate::compile::CompileOptions;
use crate::corpus::{Corpus, Mode};
use crate::testing::{compile_games, compile_text};

fn query(text: &str) -> Query {
    Query::parse(text).unwrap()
}

fn listed(path: &Path) -> BTreeMap<u64, Game> {
    Corpus::open(path).unwrap().all_games().map(Result::unwrap).map(|(id, game)| (id.0, game)).collect()
}

fn files_below(folder: &Path) -> BTreeSet<PathBuf> {
    let files =
        walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(|entry| entry.path().strip_prefix(folder).unwrap().to_owned()).collect()
}

/// A corpus, and the plain list that it must agree with.
struct CorpusAndModel {
    folder: TempDir,
    games: BTreeMap<u64, Game>,
    next_id: u64,
    rejects: u64,
    /// Whether the corpus remembers an exchange of two names.
    exchanges_names: bool,
    rng: StdRng,
}

type Filter = (&'static str, fn(&Game) -> bool);

const FILTERS: [Filter; 4] = [
    ("max_ply(3)", |game| game.words.len() <= 3),
    ("white_name(Alpha) and min_ply(9)", |game| {
        game.tags.get("White") == Some("Alpha") && game.words.len() >= 9
    }),
    ("nag('!!')", |game| game.annotations.iter().any(|annotation| &*annotation.text == "$3")),
    ("tag(Event, Edited)", |game| game.tags.get("Event") == Some("Edited")),
];

impl CorpusAndModel {
    /// Odd seeds start from a corpus of the first release.
    fn new(seed: u64) -> CorpusAndModel {
        let folder = tempfile::tempdir().unwrap();
        let mut pair = CorpusAndModel {
            folder,
            games: BTreeMap::new(),
            next_id: 0,
            rejects: 0,
            exchanges_names: false,
            rng: rng(seed),
        };
        if seed % 2 == 1 {
            let stored = Path::new("../../tests/data/corpus-v1");
            for name in files_below(stored) {
                fs::create_dir_all(pair.path().join(&name).parent().unwrap()).unwrap();
                fs::copy(stored.join(&name), pair.path().join(name)).unwrap();
            }
            pair.add(listed(stored).into_values());
            pair.rejects = 1;
        }
        pair
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("corpus")
    }

    fn add(&mut self, games: impl IntoIterator<Item = Game>) {
        for game in games {
            self.games.insert(self.next_id, game);
            self.next_id += 1;
        }
    }

    /// Generates a few games. No two are duplicates, as each has a round of its own.
    fn new_games(&mut self) -> Vec<Game> {
        let count = self.rng.random_range(1..8);
        let game = |number: u64| {
            let plies = self.rng.random_range(0..24);
            let mut game = random_game(&mut self.rng, plies);
            game.tags.set("Round", &(self.next_id + number).to_string());
            read_games(pgn::game_text(&game, None)).remove(0)
        };
        (0..count).map(game).collect()
    }

    fn append(&mut self) {
        let (games, input) = (self.new_games(), self.folder.path().join("more.pgn"));
        let text: String = games.iter().map(|game| pgn::game_text(game, None)).collect();
        let is_refused = self.rng.random_bool(0.3);
        fs::write(&input, text + if is_refused { "1. e5 *" } else { "" }).unwrap();
        crate::compile::compile(
            &[input],
            self.path(),
            &CompileOptions { mode: Mode::Append, ..Default::default() },
        )
        .unwrap();
        self.rejects += u64::from(is_refused);
        let exchanges_names = self.exchanges_names;
        self.add(
            games.into_iter().map(|game| if exchanges_names { with_names_exchanged(&game) } else { game }),
        );
    }

    /// Commits a change, and applies `alter`, which returns what a game becomes, to the plain list. Segments without an
    /// altered game must stay.
    fn change(&mut self, change: Change, alter: impl Fn(u64, &Game) -> Option<Game>) {
        let after: BTreeMap<u64, Game> =
            self.games.iter().filter_map(|(&id, game)| Some((id, alter(id, game)?))).collect();
        let altered: Vec<u64> =
            self.games.keys().copied().filter(|id| after.get(id) != self.games.get(id)).collect();
        let mut untouched = Corpus::open(self.path()).unwrap().entries().to_vec();
        untouched.retain(|entry| !altered.iter().any(|id| (entry.first_game..entry.end_game).contains(id)));
        assert_eq!(change.games(), altered.len() as u64);
        change.commit().unwrap();
        let corpus = Corpus::open(self.path()).unwrap();
        assert!(untouched.iter().all(|entry| corpus.entries().contains(entry)));
        self.games = after;
    }

    fn step(&mut self) {
        let (path, (text, passes)) = (self.path(), *FILTERS.choose(&mut self.rng).unwrap());
        match self.rng.random_range(0..11) {
            0 | 1 => self.change(Change::remove(&path, &query(text)).unwrap(), |_, game| {
                (!passes(game)).then(|| game.clone())
            }),
            2 => {
                let tags = [("event", "Edited"), ("WhiteElo", "2001"), ("ECO", "")];
                self.change(Change::edit(&path, &query(text), &tags).unwrap(), |_, game| {
                    let mut game = game.clone();
                    if passes(&game) {
                        game.tags.set("Event", "Edited");
                        game.tags.set("WhiteElo", "2001");
                        game.tags.remove("ECO");
                        (game.header.ratings.white, game.header.eco) = (Some(2001), None);
                    }
                    Some(game)
                });
            }
            3 => {
                let change = Change::rename(&path, &[("Béta", "Gamma"), ("Gamma", "Béta")]).unwrap();
                self.change(change, |_, game| Some(with_names_exchanged(game)));
                self.exchanges_names = !self.exchanges_names;
            }
            4 => {
                Change::compact(&path).unwrap().commit().unwrap();
                assert_eq!(Corpus::open(&path).unwrap().entries().len(), 1);
            }
            5 => {
                Change::upgrade(&path).unwrap().commit().unwrap();
                assert!(
                    Corpus::open(&path)
                        .unwrap()
                        .entries()
                        .iter()
                        .all(|entry| entry.version == crate::corpus::FORMAT_VERSION)
                );
            }
            6 => {
                Change::clear_rejects(&path).unwrap().commit().unwrap();
                self.rejects = 0;
            }
            7 => {
                let first_copy = self.next_id;
                join(&[Corpus::open(&path).unwrap()], &path, Mode::Append).unwrap();
                self.add(self.games.clone().into_values());
                self.rejects *= 2;
                self.check();
                self.change(Change::remove_duplicates(&path).unwrap(), |id, game| {
                    (id < first_copy).then(|| game.clone())
                });
            }
            8 => {
                let output = self.folder.path().join("subset");
                Change::subset(&Corpus::open(&path).unwrap(), &query(text), &output, Mode::Overwrite)
                    .unwrap()
                    .commit()
                    .unwrap();
                assert_eq!(
                    listed(&output),
                    (0..).zip(self.games.values().filter(|game| passes(game)).cloned()).collect()
                );
            }
            _ => self.append(),
        }
    }

    fn check(&self) {
        assert_eq!(listed(&self.path()), self.games);
        let corpus = Corpus::open(self.path()).unwrap();
        corpus.verify().unwrap();
        assert_eq!((corpus.games(), corpus.rejects()), (self.games.len() as u64, self.rejects));
        for (text, passes) in FILTERS {
            assert_eq!(
                corpus.count(&query(text)).unwrap(),
                self.games.values().filter(|game| passes(game)).count() as u64
            );
        }
        for id in 0..=self.next_id {
            assert_eq!(
                corpus.locate(plyscan_engine::chess::GameId(id)).unwrap().is_some(),
                self.games.contains_key(&id)
            );
        }
        let mut files = files_below(&self.path());
        files.retain(|name| name.components().count() > 1);
        assert_eq!(files, corpus.entries().iter().flat_map(|entry| entry.paths()).collect());
    }
}

fn with_names_exchanged(game: &Game) -> Game {
    let mut renamed = game.clone();
    for (color, tag) in [(Color::White, "White"), (Color::Black, "Black")] {
        match game.player(color) {
            Some("Béta") => renamed.tags.set(tag, "Gamma"),
            Some("Gamma") => renamed.tags.set(tag, "Béta"),
            _ => None,
        };
    }
    renamed
}

#[test]
fn random_appends_and_changes_agree_with_a_plain_list() {
    for seed in 0..6 {
        let mut pair = CorpusAndModel::new(seed);
        pair.append();
        for _ in 0..25 {
            pair.step();
            pair.check();
        }
    }
}

fn texts(path: &Path) -> Vec<(u64, String)> {
    let movetext = |game: &Game| pgn::game_text(game, None).trim().lines().last().unwrap().to_owned();
    listed(path).iter().map(|(&id, game)| (id, movetext(game))).collect()
}

#[test]
fn removing_duplicates_loses_no_annotation_or_clock() {
    let games = [
        "1. e4 *",
        "1. e4 {a} *",
        "1. e4 *",
        "1. e4 {b} *",
        "1. e4 { b } *",
        "1. e4 {a} {[%clk 0:01:00]} *",
        "1. d4 *",
        "1. d4 *",
    ];
    let (_folder, corpus) = compile_text(&games.join("\n\n"), &CompileOptions::default());
    Change::remove_duplicates(corpus.path()).unwrap().commit().unwrap();
    let kept = [(0, "1. e4 {a} { [%clk 0:01:00] } *"), (3, "1. e4 {b} *"), (6, "1. d4 *")];
    assert_eq!(texts(corpus.path()), kept.map(|(id, text)| (id, text.to_owned())));
}

#[test]
fn a_join_numbers_its_games_without_gaps() {
    let bare = read_games("1. a3 *\n\n1. b3 *\n\n1. c3 *\n\n1. d3 *");
    let games = read_games(bare.iter().map(|game| pgn::game_text(game, None)).collect::<String>());
    let [(folder, first), (_folder, second)] = [&games[..3], &games[2..]].map(compile_games);
    Change::remove(first.path(), &query("played(white, 'b3')")).unwrap().commit().unwrap();
    let (corpora, output) = ([Corpus::open(first.path()).unwrap(), second], folder.path().join("joined"));
    let numbered = |indices: &[usize]| (0..).zip(indices.iter().map(|&index| games[index].clone())).collect();

    join(&corpora, &output, Mode::Create).unwrap().verify().unwrap();
    assert_eq!(listed(&output), numbered(&[0, 2, 2, 3]));
    Change::join_without_duplicates(&corpora, &output, Mode::Overwrite).unwrap().commit().unwrap();
    assert_eq!(listed(&output), numbered(&[0, 2, 3]));
    assert_eq!(Change::join_without_duplicates(&corpora, &output, Mode::Append).unwrap().games(), 0);
}

#[test]
fn an_edit_that_export_could_not_write_is_refused() {
    let (_folder, corpus) = compile_text("1. e4 *", &CompileOptions::default());
    for (tag, value, cause) in [
        ("fen", "8/8", "the moves depend on it"),
        ("My Tag", "x", "not the name of a tag"),
        ("Event", "a\nb", "line break"),
        ("WhiteElo", "about 9", "not a rating"),
        ("Result", "2-0", "2-0"),
        ("Date", "soon", "soon"),
    ] {
        let error = Change::edit(corpus.path(), &query("min_ply(0)"), &[(tag, value)]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn pairs_of_names_are_read_as_people_save_them() {
    let folder = tempfile::tempdir().unwrap();
    let read = |text: &str| {
        fs::write(folder.path().join("pairs"), text).unwrap();
        read_pairs(&folder.path().join("pairs"))
    };
    for text in [
        "Tal,M\tTal, Mikhail",
        "\u{feff}old,new\r\n\"Tal,M\",\"Tal, Mikhail\",\r\n,,\r\n",
        "sep=;\n# names\n\n Tal,M ; Tal, Mikhail\n",
        "\"Tal,M\", \"Tal, Mikhail\"",
        "Merges\n\nNew\tOld\nTal, Mikhail\t\tTal,M",
        "old,new,games,evidence\n\"Tal,M\",\"Tal, Mikhail\",12,same initial; same years\n",
    ] {
        assert_eq!(read(text).unwrap(), [("Tal,M".to_owned(), "Tal, Mikhail".to_owned())], "{text:?}");
    }
    assert_eq!(read("old\tnew\tgames\tevidence\n").unwrap(), []);
    assert!(read("Tal,M,Tal, Mikhail").unwrap_err().to_string().contains("pairs:1: a line needs 2 names"));
    assert!(read("a\tb\nTal,M").unwrap_err().to_string().contains("pairs:2:"));
}
