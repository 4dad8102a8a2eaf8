//! plyscan's encoder of the plies Parquet beside the `parquet` crate's, from games to bytes.

use criterion::{Criterion, Throughput};
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use plyscan::internals::{self, Game};

/// About one row group, as `compile` makes them.
const GAMES: usize = 4096;
/// Few enough for their rows to stay in the cache.
const GAMES_PER_BATCH: usize = 32;

/// With the same compression as ours, and like ours without statistics.
fn with_arrow_writer(games: &[Game], dictionaries: bool) -> usize {
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::try_new(1).unwrap()))
        .set_statistics_enabled(EnabledStatistics::None)
        .set_dictionary_enabled(dictionaries)
        .set_data_page_row_count_limit(usize::MAX)
        .build();
    let schema = internals::ply_batch(0, &[]).unwrap().schema();
    let mut writer = ArrowWriter::try_new(Vec::new(), schema, Some(properties)).unwrap();
    for (first_id, games) in (0..).step_by(GAMES_PER_BATCH).zip(games.chunks(GAMES_PER_BATCH)) {
        writer.write(&internals::ply_batch(first_id, games).unwrap()).unwrap();
    }
    writer.into_inner().unwrap().len()
}

pub fn run(criterion: &mut Criterion, games: &[Game]) {
    let games = &games[..games.len().min(GAMES)];
    let encoders: [(&str, &dyn Fn() -> usize); 3] = [
        ("plyscan", &|| internals::encode_plies(games).unwrap()),
        ("ArrowWriter", &|| with_arrow_writer(games, true)),
        ("ArrowWriter without dictionaries", &|| with_arrow_writer(games, false)),
    ];
    let positions: usize = games.iter().map(|game| game.score().positions()).sum();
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
