//! The games of a result that has a `game_id`, as PGN.

use arrow::array::{AsArray, RecordBatch};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Int64Type, Schema};
use foldhash::HashSet;
use rayon::prelude::*;

use super::Destination;
use super::error::OutputError;
use crate::chess::GameId;
use crate::corpus::Corpus;
use crate::{Result, pgn};

/// Writes each game once, at its first row.
pub struct Games<'a> {
    corpus: &'a Corpus,
    id_column: usize,
    marked_column: Option<usize>,
    written: HashSet<i64>,
}

impl<'a> Games<'a> {
    pub fn new(corpus: &'a Corpus, schema: &Schema, mark: bool) -> Result<Games<'a>> {
        let column = |name: &'static str, purpose| {
            let found = schema.column_with_name(name).filter(|(_, field)| field.data_type().is_integer());
            found.map(|(index, _)| index).ok_or(OutputError::NoIntegerColumn { purpose, column: name })
        };
        let marked_column = mark.then(|| column("ply", "--mark")).transpose()?;
        Ok(Games {
            corpus,
            id_column: column("game_id", "PGN output")?,
            marked_column,
            written: HashSet::default(),
        })
    }

    pub fn write(&mut self, batch: &RecordBatch, out: &mut Destination) -> Result<()> {
        let integers = |index: usize| -> Result<Vec<Option<i64>>> {
            Ok(cast(batch.column(index), &DataType::Int64)?.as_primitive::<Int64Type>().iter().collect())
        };
        let plies = self.marked_column.map(integers).transpose()?.unwrap_or_default();
        let (mut ids, mut marks) = (Vec::new(), Vec::new());
        for (row, id) in integers(self.id_column)?.into_iter().enumerate() {
            let Some(id) = id.filter(|&id| self.written.insert(id)) else { continue };
            ids.push(GameId(id.try_into().map_err(|_| OutputError::NegativeId(id))?));
            marks.push(plies.get(row).and_then(|&ply| usize::try_from(ply?).ok()));
        }
        let mut marks = marks.into_iter();
        for ids in self.corpus.portions(&ids)? {
            let games: Vec<_> = self.corpus.read_games(ids)?.into_iter().zip(&mut marks).collect();
            let texts: Vec<String> =
                games.par_iter().map(|(game, mark)| pgn::game_text(game, *mark)).collect();
            texts.iter().try_for_each(|text| out.text(text))?;
        }
        Ok(())
    }
}
