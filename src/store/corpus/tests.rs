//! This module tests that a corpus can be written, changed and read back, and that damage to its files is detected.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use parquet::arrow::ArrowWriter;
use plyscan_engine::chess::{GameId, PIECES, Sidecars};
use plyscan_engine::language::Query;
use plyscan_engine::testing::{random_games, rng};

use super::storage::verified_bytes::Paging;
use super::test_builder::{ForgedPart, forge};
use super::{Corpus, Feature, Mode};
use crate::columns::GameColumn;
use crate::compile::CompileOptions;
use crate::edit::Change;
use crate::testing::{compile_games, compile_text};
use crate::{Error, Result};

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
fn damage_in_any_page_of_the_moves_is_found_by_the_games_that_lie_in_it() {
    let (_folder, corpus) = compile_games(&random_games(&mut rng(3), 10));
    let path = corpus.path().join(corpus.entries()[0].paths().find(|path| path.starts_with("scan")).unwrap());
    let (sound, moves) = (fs::read(&path).unwrap(), corpus.segment(0).unwrap().moves.size());
    let (folder, games) = (corpus.path().to_owned(), corpus.games() as usize);
    drop(corpus);
    for at in (0..moves).step_by(499).chain([moves - 1]) {
        let mut damaged = sound.clone();
        damaged[at] ^= 1;
        fs::write(&path, damaged).unwrap();
        let corpus = Corpus::open(&folder).unwrap();
        let morsel = corpus.morsel(corpus.morsels()[0]).unwrap();
        let reader = morsel.moves(Sidecars::NONE).unwrap();
        for game in (0..games).rev().filter(|&game| reader.positions(game) > 1) {
            let words = reader.move_range(game..game + 1);
            let shares_the_page = Paging::Running.pages(2 * words.start..2 * words.end).contains(&(at / 512));
            assert_eq!(reader.get(game).is_err(), shares_the_page, "byte {at}, game {game}");
        }
    }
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
fn captions_are_those_of_the_whole_games() {
    let text = "[White \"Ada\"][WhiteElo \"2100\"][Black \"?\"]\n\n1. e4 1-0\n\n1. d4 *\n\n\
        [White \"\"][Black \"Bö\"][BlackElo \"1500\"]\n\n1. c4 1/2-1/2\n\n[White \"-\"][Black \"NN\"]\n\n1. f4 0-1";
    let (_folder, corpus) = crate::testing::compile_text(text, &CompileOptions::default());
    let (morsel, indices) = (corpus.morsel(corpus.morsels()[0]).unwrap(), [0, 1, 2, 3]);
    let games = corpus.read_games(&indices.map(|index| morsel.id(index))).unwrap();
    let captions = morsel.captions(&indices).unwrap();
    assert_eq!(captions, games.iter().map(|game| game.caption()).collect::<Vec<_>>());
    assert_eq!(captions[0], "Ada (2100) - ?, 1-0");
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
        let inputs = [&input, Path::new("../../tests/data/pgn-cases"), &input];
        let report = pool.install(|| {
            crate::compile::compile(
                &inputs,
                &output,
                &CompileOptions { chunk_bytes, ..CompileOptions::default() },
            )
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

/// This matters on Windows, where the files that a reader has mapped cannot be deleted.
#[test]
fn a_corpus_is_replaced_again_and_again_under_a_reader() {
    let (folder, reader) = compile_text("1. e4 *", &CompileOptions::default());
    let (input, path) = (folder.path().join("games.pgn"), reader.path().to_owned());
    let overwrite = CompileOptions { mode: Mode::Overwrite, ..CompileOptions::default() };
    for _ in 0..2 {
        crate::compile::compile(&[&input, &input], &path, &overwrite).unwrap();
        assert_eq!(fs::read_dir(path.join("games")).unwrap().count(), 1);
    }
    reader.verify().unwrap();
    assert_eq!((reader.games(), Corpus::open(&path).unwrap().games()), (1, 2));
    drop(reader);
    crate::compile::compile(&[&input], &path, &overwrite).unwrap();
    assert!(!path.join(super::storage::trash::FOLDER).exists());
}

/// This test recreates the states that a kill can leave during a commit.
#[test]
fn the_remains_of_a_commit_are_cleared_and_nothing_else() {
    let (folder, old) = compile_text("1. e4 *", &CompileOptions::default());
    let (before, path) = (contents(old.path()), old.path());
    let append = CompileOptions { mode: Mode::Append, ..CompileOptions::default() };
    crate::compile::compile(&[folder.path().join("games.pgn")], path, &append).unwrap();
    let added = Corpus::open(path).unwrap().manifest().segments[1].clone();
    fs::create_dir(path.join(".plyscan-staging")).unwrap();
    fs::write(path.join(".plyscan-staging/journal"), serde_json::to_vec(&[added]).unwrap()).unwrap();
    fs::write(path.join("plyscan.json"), &before[Path::new("plyscan.json")]).unwrap();
    fs::write(path.join("games/000007.parquet"), "the user's").unwrap();
    assert_eq!(Corpus::open(path).unwrap().games(), 1);

    fs::write(folder.path().join("empty.pgn"), "").unwrap();
    crate::compile::compile(&[folder.path().join("empty.pgn")], path, &append).unwrap();
    let mut after = contents(path);
    assert!(after.remove(Path::new("games/000007.parquet")).is_some());
    assert_eq!(after, before);
}

/// Builds a corpus of one segment that has every part.
fn corpus_with_all_parts() -> (tempfile::TempDir, Corpus) {
    let text = ["../../tests/data/few.pgn", "../../tests/data/annotated.pgn"]
        .map(|path| fs::read_to_string(path).unwrap())
        .join("\n");
    let (folder, corpus) = compile_text(
        &(text + &"\n[Time \"10:00\"] [WhiteFideId \"900001\"] 1. e4 {[%emt 0:00:02]} *".repeat(4)),
        &CompileOptions::default(),
    );
    Change::remove(corpus.path(), &Query::parse("max_ply(0)").unwrap()).unwrap().commit().unwrap();
    (folder, Corpus::open(corpus.path()).unwrap())
}

/// Reads every part but the plies Parquet.
fn answers(corpus: &Corpus) -> Result<String> {
    let query = Query::parse(
        "not any(queens) or on('n', g1) and in_check or white_name(Delta) \
         or Ever(position('rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR')) and pawn_structure('8/pppppppp/8/8/4P3/8/PPPP1PPP/8')",
    )?;
    let games: Vec<_> = corpus.all_games().collect::<Result<_>>()?;
    let rejects: Vec<_> = corpus.reject_batches().collect::<Result<_>>()?;
    Ok(format!("{games:?} {rejects:?} {:?}", corpus.search(&query).collect::<Result<Vec<_>>>()?))
}

#[test]
fn damage_to_each_part_is_an_error() {
    let (folder, corpus) = corpus_with_all_parts();
    let (intact, parts) = (answers(&corpus).unwrap(), corpus.segment(0).unwrap().stored.parts.len());
    assert_eq!(parts, super::format::part::Part::all().count() + 3);
    let copy = folder.path().join("copy");
    forge(&corpus, &copy, |_| {});
    // Another thread could still have the file mapped, and Windows would then refuse to overwrite it.
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for path in corpus.entries()[0].paths().map(|path| copy.join(path)) {
        let bytes = fs::read(&path).unwrap();
        // Each part begins at a multiple of the alignment, and the directory is longer than one such step.
        for at in (0..bytes.len()).step_by(super::format::part::ALIGNMENT as usize).chain([bytes.len() - 1]) {
            let mut damaged = bytes.clone();
            damaged[at] ^= 4;
            fs::write(&path, damaged).unwrap();
            let error = one_thread.install(|| Corpus::open(&copy)?.verify()).unwrap_err();
            assert!(error.to_string().contains("is damaged"), "{path:?} at {at}: {error}");
            match one_thread.install(|| answers(&Corpus::open(&copy)?)) {
                Ok(found) => assert_eq!(found, intact),
                Err(error) => assert!(error.to_string().contains("is damaged"), "{error}"),
            }
        }
        fs::write(&path, bytes).unwrap();
    }
}

#[test]
fn a_later_release_may_add_parts_and_columns_and_leave_out_indexes() {
    let (folder, corpus) = corpus_with_all_parts();
    let forged = |name: &str, change: &dyn Fn(&mut BTreeMap<String, ForgedPart>)| {
        forge(&corpus, &folder.path().join(name), change);
        Corpus::open(folder.path().join(name))
    };
    let new_part = |required| ForgedPart { bytes: vec![7; 5000], required, is_file: false };
    let with_other_columns = |parts: &mut BTreeMap<String, ForgedPart>| {
        let (ids, games): (Vec<_>, Vec<_>) = corpus.all_games().map(Result::unwrap).unzip();
        let columns = GameColumn::stored().filter(|&column| column != GameColumn::Tag("Event"));
        let mut columns: Vec<_> = columns
            .map(|column| (column.field().name().clone(), column.array(&ids, &games).unwrap(), true))
            .collect();
        columns.insert(1, ("new".to_owned(), columns[0].1.clone(), true));
        let batch = arrow::array::RecordBatch::try_from_iter_with_nullable(columns).unwrap();
        let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
        writer.write(&batch).unwrap();
        parts.get_mut("games").unwrap().bytes = writer.into_inner().unwrap();
    };
    let events = |corpus: &Corpus| {
        corpus.morsel(corpus.morsels()[0]).unwrap().array(GameColumn::Tag("Event"), &[0, 3]).unwrap()
    };
    for other in [
        forged("ignorable", &|parts| drop(parts.insert("future".to_owned(), new_part(false)))),
        forged("no index", &|parts| parts.retain(|_, part| part.required)),
        forged("columns", &with_other_columns),
    ] {
        let other = other.unwrap();
        other.verify().unwrap();
        assert_eq!(
            (answers(&other).unwrap(), &events(&other)),
            (answers(&corpus).unwrap(), &events(&corpus))
        );
    }
    let error =
        forged("required", &|parts| drop(parts.insert("future".to_owned(), new_part(true)))).unwrap_err();
    assert!(error.to_string().contains("\"future\" that this plyscan cannot read; upgrade"), "{error}");
}

/// The checksums match here, so only the Parquet decoder can notice.
#[test]
fn a_parquet_page_that_cannot_be_decoded_is_damage_to_its_file() {
    let (folder, corpus) = compile_text("[Event \"E\"] 1. e4 *\n\n1. e5 *", &CompileOptions::default());
    for (table, len) in [("games", 300), ("plies", 300), ("rejects", 20), ("games", usize::MAX)] {
        let copy = folder.path().join(format!("{table}{len}"));
        forge(&corpus, &copy, |parts| {
            parts.get_mut(table).unwrap().bytes.iter_mut().take(len).for_each(|byte| *byte = 255)
        });
        let error = Corpus::open(&copy).and_then(|forged| forged.verify().and(answers(&forged))).unwrap_err();
        assert!(
            matches!(&error, Error::Damaged { path, .. } if path.starts_with(copy.join(table))),
            "{error:?}"
        );
    }
}

#[test]
fn a_game_without_annotations_pays_nothing_for_them() {
    let text = "1. e4 { [%eval 0.30] [%clk 0:01:00] } e5 {[%clk 0:00:59.5]} *\n\n1. d4 *";
    let (_folder, corpus) = compile_text(text, &CompileOptions::default());
    assert!(corpus.segment(0).unwrap().stored.parts.keys().all(|name| !name.starts_with("annotations")));
}

#[test]
fn a_reader_keeps_the_segments_that_it_has_not_opened_yet() {
    let (folder, one) = compile_text("1. e4 *", &CompileOptions::default());
    let reader = crate::edit::join(&vec![one; 20], folder.path().join("many"), Mode::Create).unwrap();
    Change::compact(reader.path()).unwrap().commit().unwrap();
    assert_eq!(fs::read_dir(reader.path().join("games")).unwrap().count(), 1);
    reader.verify().unwrap();
    drop(reader);
    assert!(!folder.path().join("many").join(super::storage::trash::FOLDER).exists());
}

/// Stored corpora depend on these numbers.
#[test]
fn the_columns_of_the_skip_index_are_pinned() {
    let features = PIECES.into_iter().flat_map(|piece| {
        let counts = (0..9).map(move |count| Feature::AtMost(piece, count)).chain([Feature::Surplus(piece)]);
        shakmaty::Square::ALL.map(|square| Feature::Stood(piece, square)).into_iter().chain(counts)
    });
    let listing: String = features.map(|feature| format!("{feature} {:?}\n", feature.column())).collect();
    assert_eq!(
        (super::index::skip::column_count(), crc32fast::hash(listing.as_bytes())),
        (626, 3_945_199_021)
    );
}
