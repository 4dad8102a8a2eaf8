//! This benchmark times plyscan's encoder of the plies Parquet beside the `parquet` crate's, from games to bytes.

use criterion::{Criterion, Throughput};
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use plyscan::arrow::array::RecordBatch;
use plyscan_engine::chess::{Game, GameId};
use plyscan_store::columns::PlyColumn;
use plyscan_store::corpus::encode_plies;

/// About one row group, as `compile` makes them.
const GAMES: usize = 4096;
/// Few enough for their rows to stay in the cache.
const GAMES_PER_BATCH: usize = 32;

fn ids(first_id: u64, games: &[Game]) -> Vec<GameId> {
    (first_id..).take(games.len()).map(GameId).collect()
}

/// Encodes games as a row group of the Parquet file of plies, and returns its size in bytes.
fn with_own_encoder(games: &[Game]) -> usize {
    encode_plies(&ids(0, games), games).unwrap().iter().map(|(bytes, _)| bytes.len()).sum()
}

/// Returns the rows that [`with_own_encoder`] encodes, as an Arrow batch.
fn ply_batch(first_id: u64, games: &[Game]) -> RecordBatch {
    let ids = ids(first_id, games);
    let columns = PlyColumn::all().map(|column| column.array_of_games(&ids, games)).collect();
    RecordBatch::try_new(PlyColumn::stored_schema(), columns).unwrap()
}

/// With the same compression as ours, and like ours without statistics.
fn with_arrow_writer(games: &[Game], dictionaries: bool) -> usize {
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::try_new(1).unwrap()))
        .set_statistics_enabled(EnabledStatistics::None)
        .set_dictionary_enabled(dictionaries)
        .set_data_page_row_count_limit(usize::MAX)
        .build();
    let schema = PlyColumn::stored_schema();
    let mut writer = ArrowWriter::try_new(Vec::new(), schema, Some(properties)).unwrap();
    for (first_id, games) in (0..).step_by(GAMES_PER_BATCH).zip(games.chunks(GAMES_PER_BATCH)) {
        writer.write(&ply_batch(first_id, games)).unwrap();
    }
    writer.into_inner().unwrap().len()
}

pub fn run(criterion: &mut Criterion, games: &[Game]) {
    let games = &games[..games.len().min(GAMES)];
    let encoders: [(&str, &dyn Fn() -> usize); 3] = [
        ("plyscan", &|| with_own_encoder(games)),
        ("ArrowWriter", &|| with_arrow_writer(games, true)),
        ("ArrowWriter without dictionaries", &|| with_arrow_writer(games, false)),
    ];
    let positions: usize = games.iter().map(|game| game.moves().positions()).sum();
    let mut group = criterion.benchmark_group("encode");
    group.sample_size(10).throughput(Throughput::Elements(positions as u64));
    for (name, encode) in encoders {
        let mut bytes = None;
        group.bench_function(name, |bencher| bencher.iter(|| bytes = Some(encode())));
        if let Some(bytes) = bytes {
            println!("{name}: {} bytes a game\n", bytes / games.len());
        }
    }
}
