//! Implements the public methods that join several layers, such as searching a corpus and writing the result.
//!
//! They are defined here, and not beside their types, because a module may use only the layers below it. The command
//! line and Python call the same methods.

use std::path::Path;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::GameId;
use plyscan_engine::language::{Expr, Query};
use plyscan_engine::pgn;
use shakmaty::Color;

use crate::compile::open_or_compile;
use crate::corpus::{Corpus, Protected};
use crate::output::diagram::Diagram;
use crate::output::{
    Destination, Format, OutputOptions, WriteOptions, WriteSummary, check_extension, write_rows,
};
use crate::scan::{Matches, PlyFilter, Scan, SearchTerms};
use crate::{Result, wildcards};

impl Corpus {
    /// Opens a corpus or a PGN file. A PGN file is compiled into the user's cache, and that copy is reused until the
    /// file changes.
    pub fn open_or_compile(path: impl AsRef<Path>) -> Result<Corpus> {
        let (corpus, _) = open_or_compile(&wildcards::expand_one(path.as_ref())?, &())?;
        Ok(corpus)
    }

    /// Counts the games that match, on rayon's current thread pool.
    pub fn count(&self, query: &Query) -> Result<u64> {
        Ok(Scan::of_games(self, query.of_games()).count()?.matched)
    }

    /// Returns the games that match. The crate's front page has an example.
    pub fn search(&self, query: &Query) -> Matches {
        Matches::new(Scan::of_games(self, query.of_games()), query)
    }

    /// Returns the plies that show why a game matches. There are none if it does not match, or if no single ply shows
    /// it.
    #[doc(hidden)]
    pub fn matching_plies(&self, id: GameId, query: &Query) -> Result<Vec<usize>> {
        let games = query.of_games();
        let (Some(plies), Some(morsel)) = (games.witness(), self.locate(id)?) else { return Ok(Vec::new()) };
        let (scan, filter) = PlyFilter::split(self, Expr::and([games, plies]));
        let selection =
            scan.select_among(Bits::with_ones(morsel.len(), morsel.index_of(id).into_iter()), morsel)?;
        Ok(filter.stretches(&selection)?.into_iter().flat_map(|stretch| stretch.plies).collect())
    }

    /// Draws a position of a game as SVG. A negative ply counts from the end. With `flip`, Black is at the bottom.
    pub fn diagram(&self, game_id: u64, ply: i64, flip: bool) -> Result<String> {
        let game = self.read_game(GameId(game_id))?;
        let (score, ply) = (game.score(), game.score().require(ply)?);
        Ok(Diagram {
            planes: score.planes_at(ply),
            last_move: score.move_to(ply),
            bottom: Color::from_white(!flip),
        }
        .svg())
    }

    /// Writes rows to a file, in the format that the file's extension names.
    #[doc(hidden)]
    pub fn write(
        &self,
        rows: Listing<impl Iterator<Item = Result<RecordBatch>>>,
        path: &Path,
        writing: WriteOptions,
    ) -> Result<WriteSummary> {
        check_extension(Some(path), &Format::EXTENSIONS)?;
        Protected::default().check(path)?;
        let format = Format::from_path(path).unwrap_or(Format::Table);
        let options = OutputOptions {
            format,
            spreadsheet: false,
            writing,
            corpus: Some(self),
            search: Some(&rows.search),
        }
        .checked()?;
        let mut out = Destination::open(Some(path))?;
        let rows = write_rows(&rows.schema, rows.batches, options, &mut out)?;
        let written = WriteSummary { rows, guarded_cells: out.guarded_cells() };
        out.finish()?;
        Ok(written)
    }

    /// Returns the games with these ids as PGN, in the given order.
    pub fn pgn(&self, game_ids: &[u64]) -> Result<String> {
        let ids: Vec<GameId> = game_ids.iter().copied().map(GameId).collect();
        Ok(self.read_games(&ids)?.iter().map(|game| pgn::game_text(game, None)).collect())
    }
}

/// The rows of a search's result, with their schema and the search that found them.
pub struct Listing<B> {
    pub schema: SchemaRef,
    pub batches: B,
    pub search: SearchTerms,
}

impl Matches {
    /// Writes the rows to a file, and returns their number. The file's extension chooses the format: a table such as
    /// `.csv` or `.parquet`, games as `.pgn`, positions as `.epd`, or a worksheet as `.html`.
    pub fn write(self, path: impl AsRef<Path>, options: &WriteOptions) -> Result<u64> {
        Ok(self.write_with_summary(path, options)?.rows)
    }

    /// Does what [`write`](Matches::write) does, and also tells how many cells of a CSV file were changed.
    pub fn write_with_summary(self, path: impl AsRef<Path>, options: &WriteOptions) -> Result<WriteSummary> {
        let corpus = self.corpus().clone();
        corpus.write(
            Listing { schema: self.schema(), search: self.terms(), batches: self },
            path.as_ref(),
            options.clone(),
        )
    }
}
