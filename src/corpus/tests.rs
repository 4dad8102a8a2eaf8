use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Corpus, Feature, Mode, join};
use crate::chess::{GameId, PIECES};
use crate::testing::{compile_games, compile_text, random_games, rng};
use crate::{CompileOptions, Query};

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file());
    files
        .map(|entry| (entry.path().strip_prefix(folder).unwrap().to_owned(), fs::read(entry.path()).unwrap()))
        .collect()
}

#[test]
fn games_come_back_as_they_went_in() {
    let games = random_games(&mut rng(1), 30);
    let (_folder, corpus) = compile_games(&games);
    corpus.verify().unwrap();
    assert_eq!(corpus.read_games(&(0..games.len() as u64).map(GameId).collect::<Vec<_>>()).unwrap(), games);
    assert_eq!(
        corpus.read_games(&[GameId(5), GameId(2), GameId(5)]).unwrap(),
        [5, 2, 5].map(|id| games[id].clone())
    );
}

#[test]
fn the_corpus_is_the_same_for_any_threads_and_chunks() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("many.pgn");
    let many: String = (0..9000)
        .map(|n| {
            format!("[White \"{n}\"]\n\n1. e4 {} *\n\n", ["e5", "c5 {a\n\n[Event \"x\"]}", "e4"][n % 40 % 3])
        })
        .collect();
    fs::write(&input, many).unwrap();
    let compiled = [(1, 1 << 20), (3, 1000), (8, 77_777)].map(|(threads, chunk_bytes)| {
        let output = folder.path().join(format!("corpus{threads}"));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let inputs = [&input, Path::new("tests/data/pgn-cases"), &input];
        let report = pool.install(|| {
            crate::compile(&inputs, &output, &CompileOptions { chunk_bytes, ..CompileOptions::default() })
        });
        (report.unwrap(), contents(&output))
    });
    assert!(compiled[0].0.games > 8192 && compiled[0].0.rejects > 0);
    assert!(compiled.iter().all(|other| *other == compiled[0]));
}

#[test]
fn a_corpus_of_several_blocks_is_searched_whole() {
    let text: String = (0..70_000)
        .map(|n| format!("[WhiteElo \"{n}\"] {} *\n", if n % 1000 == 999 { "Nh3" } else { "" }))
        .collect();
    let (_folder, corpus) = compile_text(&text, &CompileOptions { lean: true, ..CompileOptions::default() });
    let count = |text| corpus.count(&Query::parse(text).unwrap()).unwrap();
    assert_eq!(
        [
            count("on('N', h3)"),
            count("white_elo_between(65000, 66000)"),
            count("white_elo_ge(65536) and on('N', h3)")
        ],
        [70, 1001, 5]
    );
}

#[test]
fn joined_corpora_hold_their_games_in_order() {
    let games = random_games(&mut rng(2), 5);
    let parts = [compile_games(&games[..7]), compile_games(&games[7..])];
    let folder = tempfile::tempdir().unwrap();
    let joined = join(&parts.each_ref().map(|part| part.1.clone()), &folder, Mode::Create).unwrap();
    joined.verify().unwrap();
    assert_eq!(joined.read_games(&(0..joined.games()).map(GameId).collect::<Vec<_>>()).unwrap(), games);
}

/// On Windows, the reader's files cannot be deleted.
#[test]
fn a_corpus_is_replaced_again_and_again_under_a_reader() {
    let (folder, reader) = compile_text("1. e4 *", &CompileOptions::default());
    let (input, path) = (folder.path().join("games.pgn"), reader.path().to_owned());
    let overwrite = CompileOptions { mode: Mode::Overwrite, ..CompileOptions::default() };
    for _ in 0..2 {
        crate::compile(&[&input, &input], &path, &overwrite).unwrap();
        assert_eq!(fs::read_dir(path.join("games")).unwrap().count(), 1);
    }
    reader.verify().unwrap();
    assert_eq!((reader.games(), Corpus::open(&path).unwrap().games()), (1, 2));
    drop(reader);
    crate::compile(&[&input], &path, &overwrite).unwrap();
    assert!(!path.join(super::trash::FOLDER).exists());
}

/// The states that a kill leaves in the short time of a commit.
#[test]
fn the_remains_of_a_commit_are_cleared_and_nothing_else() {
    let (folder, old) = compile_text("1. e4 *", &CompileOptions::default());
    let (before, path) = (contents(old.path()), old.path());
    let append = CompileOptions { mode: Mode::Append, ..CompileOptions::default() };
    crate::compile(&[folder.path().join("games.pgn")], path, &append).unwrap();
    let added = Corpus::open(path).unwrap().manifest().segments[1].clone();
    fs::create_dir(path.join(".plyscan-staging")).unwrap();
    fs::write(path.join(".plyscan-staging/journal"), serde_json::to_vec(&[added]).unwrap()).unwrap();
    fs::write(path.join("plyscan.json"), &before[Path::new("plyscan.json")]).unwrap();
    fs::write(path.join("games/000007.parquet"), "the user's").unwrap();
    assert_eq!(Corpus::open(path).unwrap().games(), 1);

    fs::write(folder.path().join("empty.pgn"), "").unwrap();
    crate::compile(&[folder.path().join("empty.pgn")], path, &append).unwrap();
    let mut after = contents(path);
    assert!(after.remove(Path::new("games/000007.parquet")).is_some());
    assert_eq!(after, before);
}

/// Stored corpora depend on these numbers.
#[test]
fn the_columns_of_the_skip_index_are_pinned() {
    let features = PIECES.into_iter().flat_map(|piece| {
        let counts = (0..9).map(move |count| Feature::AtMost(piece, count)).chain([Feature::Surplus(piece)]);
        shakmaty::Square::ALL.map(|square| Feature::Stood(piece, square)).into_iter().chain(counts)
    });
    let listing: String = features.map(|feature| format!("{feature} {:?}\n", feature.column())).collect();
    assert_eq!((super::skip::column_count(), crc32fast::hash(listing.as_bytes())), (626, 3_945_199_021));
}
