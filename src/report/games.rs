//! The games of a result that has a `game_id`: as PGN, as EPD, or on a worksheet.

use arrow::array::{AsArray, RecordBatch};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Int64Type, Schema};
use foldhash::HashSet;
use rayon::prelude::*;

use super::Destination;
use super::error::OutputError;
use super::options::{Format, OutputOptions, WriteOptions};
use super::sheet::Sheet;
use crate::chess::{Game, GameId, Keyword};
use crate::corpus::Corpus;
use crate::{Result, pgn};

pub struct Games<'a> {
    corpus: &'a Corpus,
    format: Format,
    options: WriteOptions,
    id_column: usize,
    ply_column: Option<usize>,
    /// A whole game is written once, at its first row.
    written: HashSet<i64>,
    sheet: Sheet,
}

/// A game, with the ply of its row.
struct Excerpt {
    id: GameId,
    game: Game,
    matched: Option<usize>,
}

impl<'a> Games<'a> {
    pub fn new(schema: &Schema, options: OutputOptions<'a>) -> Result<Games<'a>> {
        let OutputOptions { format, writing, corpus, .. } = options;
        let column = |name: &'static str, purpose: &str| {
            let found = schema.column_with_name(name).filter(|(_, field)| field.data_type().is_integer());
            found
                .map(|(index, _)| index)
                .ok_or(OutputError::NoIntegerColumn { purpose: purpose.to_owned(), column: name })
        };
        let corpus = corpus.ok_or(OutputError::NoGames(format.name()))?;
        let ply_column = match (writing.mark, writing.from_match) {
            (true, _) => Some(column("ply", "--mark")?),
            (_, true) => Some(column("ply", "--from-match")?),
            _ => column("ply", "").ok(),
        };
        let id_column = column("game_id", &format!("{} output", format.name().to_uppercase()))?;
        Ok(Games {
            corpus,
            format,
            options: writing,
            id_column,
            ply_column,
            written: HashSet::default(),
            sheet: Sheet::default(),
        })
    }

    pub fn write(&mut self, batch: &RecordBatch, out: &mut Destination) -> Result<()> {
        let integers = |index: usize| -> Result<Vec<Option<i64>>> {
            Ok(cast(batch.column(index), &DataType::Int64)?.as_primitive::<Int64Type>().iter().collect())
        };
        let plies = self.ply_column.map(integers).transpose()?.unwrap_or_default();
        let is_whole = self.format == Format::Pgn && !self.options.from_match;
        let (mut ids, mut matched) = (Vec::new(), Vec::new());
        for (row, id) in integers(self.id_column)?.into_iter().enumerate() {
            let Some(id) = id.filter(|&id| !is_whole || self.written.insert(id)) else { continue };
            ids.push(GameId(id.try_into().map_err(|_| OutputError::NegativeId(id))?));
            matched.push(plies.get(row).and_then(|&ply| usize::try_from(ply?).ok()));
        }
        let mut matched = matched.into_iter();
        for ids in self.corpus.portions(&ids)? {
            let games = ids.iter().zip(self.corpus.read_games(ids)?).zip(&mut matched);
            let excerpts: Vec<Excerpt> =
                games.map(|((&id, game), matched)| Excerpt { id, game, matched }).collect();
            if self.format == Format::Html {
                for excerpt in &excerpts {
                    let (shown, matched) = excerpt.plies(self.options)?;
                    self.sheet.add(excerpt.id, &excerpt.game, shown, matched)?;
                }
                continue;
            }
            let text = if self.format == Format::Epd { Excerpt::epd } else { Excerpt::pgn };
            let texts =
                excerpts.par_iter().map(|excerpt| text(excerpt, self.options)).collect::<Result<Vec<_>>>()?;
            texts.iter().try_for_each(|text| out.text(text))?;
        }
        Ok(())
    }

    pub fn finish(self, out: &mut Destination) -> Result<()> {
        if self.format == Format::Html { out.text(&self.sheet.finish()) } else { Ok(()) }
    }
}

impl Excerpt {
    /// The ply to start from, and the one that matched.
    fn plies(&self, options: WriteOptions) -> Result<(usize, usize)> {
        let matched = self.matched.unwrap_or(self.game.score().telling_ply());
        if matched > self.game.words.len() {
            return Err(OutputError::NoSuchPly { game: self.id.0, ply: matched }.into());
        }
        Ok((matched.saturating_sub(options.before.unwrap_or(0)), matched))
    }

    fn pgn(&self, options: WriteOptions) -> Result<String> {
        let marked = self.matched.filter(|_| options.mark);
        if !options.from_match || self.matched.is_none() {
            return Ok(pgn::game_text(&self.game, marked));
        }
        let (first, _) = self.plies(options)?;
        Ok(pgn::game_text(&self.game.rest_from(first), marked.map(|ply| ply - first)))
    }

    /// `sm` is the move that was played next.
    fn epd(&self, options: WriteOptions) -> Result<String> {
        let (ply, _) = self.plies(options)?;
        let Some(state) = self.game.score().state_at(ply) else { return Ok(String::new()) };
        let next = self.game.words.get(ply).map(|&word| format!(" sm {};", state.san(word)));
        // EPD has no escapes.
        let plain = |letter: char| match letter {
            '"' => '\'',
            ';' | '\\' => ' ',
            _ if letter.is_control() => ' ',
            _ => letter,
        };
        Ok(format!(
            "{} hmvc {}; fmvn {};{} id \"{}\"; c0 \"{}\";\n",
            state.epd(),
            state.halfmove_clock,
            state.move_number,
            next.unwrap_or_default(),
            self.id,
            self.game.caption().chars().map(plain).collect::<String>()
        ))
    }
}
