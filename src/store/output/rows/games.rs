//! This module writes the games of a result that has a `game_id`: as PGN, as EPD, or on a worksheet. A column `line`
//! leads into a variation.
//!
//! A result may have thousands of rows of one large game. So rows share their game, and both the games that are held
//! and the text that is made at once are bounded by their bytes.

use std::borrow::Cow;
use std::num::NonZeroUsize;

use arrow::array::{AsArray, RecordBatch};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Int64Type};
use foldhash::{HashMap, HashSet};
use plyscan_engine::chess::{Game, GameId, GameMoves, GameTree, Keyword, LineId, TreeNode};
use plyscan_engine::language::Query;
use plyscan_engine::pgn;
use rayon::prelude::*;

use super::epd;
use super::merged::MergedGames;
use crate::Result;
use crate::background::check_cancelled;
use crate::columns::{BATCH_BYTES, GameColumn};
use crate::corpus::Corpus;
use crate::output::Destination;
use crate::output::error::OutputError;
use crate::output::options::{Format, WriteOptions};
use crate::output::worksheet::{Exercise, Sheet, puzzle_start};
use crate::scan::{BatchSizer, IdeaFinder, ResultSet};

/// The most rows whose games are read together.
const MAX_ROWS: usize = 1 << 15;

/// A writer that looks up the game of each row in the corpus, and writes it as PGN, as EPD or as an exercise.
pub struct Games<'a> {
    corpus: &'a Corpus,
    format: Format,
    options: &'a WriteOptions,
    id_column: usize,
    line_column: Option<usize>,
    ply_column: Option<usize>,
    /// The ids of the games that were written whole. Such a game is written only once, at its first row.
    written: HashSet<i64>,
    sizer: BatchSizer,
    sheet: Sheet,
    merged: MergedGames,
    /// Finds the idea that each diagram shows. It is set only for the worksheet of a search.
    ideas: Option<IdeaFinder>,
    /// Whether the rows come from a search that lists each game once.
    is_by_game: bool,
    query: Option<&'a Query>,
}

#[derive(Clone, Copy)]
struct GameRow {
    id: GameId,
    line: LineId,
    ply: Option<usize>,
}

/// A game, with the line and the ply of its row.
struct GameAtPly<'a> {
    id: GameId,
    game: &'a Game,
    /// The game's tree, if a row lies in one of its variations.
    tree: Option<&'a GameTree<'a>>,
    line: LineId,
    matched: Option<usize>,
}

impl<'a> Games<'a> {
    pub fn new(result: &'a ResultSet, format: Format, options: &'a WriteOptions) -> Result<Games<'a>> {
        let (schema, search) = (&result.schema, result.search.as_deref());
        let column = |name: &'static str, purpose: &str| {
            let found = schema.column_with_name(name).filter(|(_, field)| field.data_type().is_integer());
            found
                .map(|(index, _)| index)
                .ok_or(OutputError::NoIntegerColumn { purpose: purpose.to_owned(), column: name })
        };
        let corpus = result.corpus.as_ref().ok_or(OutputError::NoGames(format.name()))?;
        let ply_column = match (options.mark, options.from_match) {
            (true, _) => Some(column("ply", "--mark")?),
            (_, true) => Some(column("ply", "--from-match")?),
            _ => column("ply", "").ok(),
        };
        let id_column = column("game_id", &format!("{} output", format.name().to_uppercase()))?;
        Ok(Games {
            corpus,
            format,
            options,
            id_column,
            line_column: column("line", "").ok(),
            ply_column,
            written: HashSet::default(),
            sizer: BatchSizer::new(MAX_ROWS),
            sheet: Sheet::default(),
            merged: MergedGames::default(),
            ideas: search.filter(|_| format == Format::Html).and_then(IdeaFinder::new),
            is_by_game: search.is_some_and(|search| search.query.is_some() && !search.every_ply),
            query: search.and_then(|search| search.query.as_ref()),
        })
    }

    pub fn write(&mut self, batch: &RecordBatch, out: &mut Destination) -> Result<()> {
        let (rows, corpus) = (self.rows(batch)?, self.corpus);
        let mut rest = &rows[..];
        while !rest.is_empty() {
            let (count, games) =
                self.sizer.read(rest, |rows, max_bytes| read_games(corpus, rows, max_bytes))?;
            let mut trees = HashMap::default();
            for row in rest[..count].iter().filter(|row| row.line != LineId::MAIN) {
                trees.entry(row.id).or_insert_with(|| pgn::tree_with_notes(&games[&row.id]));
            }
            let with_game = |&GameRow { id, line, ply }: &GameRow| GameAtPly {
                id,
                game: &games[&id],
                tree: trees.get(&id),
                line,
                matched: ply,
            };
            let entries: Vec<GameAtPly<'_>> = rest[..count].iter().map(with_game).collect();
            if self.format == Format::Html {
                entries.iter().try_for_each(|entry| self.add_exercise(entry))?;
            } else if self.options.merge {
                let depth = self.options.merge_depth.map_or(usize::MAX, NonZeroUsize::get);
                for entry in &entries {
                    // The result is that of the moves that were played, so a variation is merged only if it is asked for.
                    let game = if self.options.from_match {
                        entry.written_line(self.options)?.0
                    } else {
                        Cow::Borrowed(entry.game)
                    };
                    self.merged.add(entry.id, &game, depth)?;
                }
            } else {
                self.write_texts(&entries, out)?;
            }
            rest = &rest[count..];
        }
        Ok(())
    }

    /// Returns the game, the line and the ply of each row. It skips null ids, and games that have already been written whole.
    fn rows(&mut self, batch: &RecordBatch) -> Result<Vec<GameRow>> {
        let integers = |index: usize| -> Result<Vec<Option<i64>>> {
            Ok(cast(batch.column(index), &DataType::Int64)?.as_primitive::<Int64Type>().iter().collect())
        };
        let plies = self.ply_column.map(integers).transpose()?.unwrap_or_default();
        let lines = self.line_column.map(integers).transpose()?.unwrap_or_default();
        let is_whole = self.format == Format::Pgn && !self.options.from_match;
        let mut rows = Vec::new();
        for (row, id) in integers(self.id_column)?.into_iter().enumerate() {
            let Some(id) = id.filter(|&id| !is_whole || self.written.insert(id)) else { continue };
            let line = lines.get(row).copied().flatten().unwrap_or(0);
            rows.push(GameRow {
                id: GameId(id.try_into().map_err(|_| OutputError::OutOfRange("game", id))?),
                line: LineId(line.try_into().map_err(|_| OutputError::OutOfRange("line", line))?),
                ply: plies.get(row).and_then(|&ply| usize::try_from(ply?).ok()),
            });
        }
        Ok(rows)
    }

    fn add_exercise(&mut self, entry: &GameAtPly<'_>) -> Result<()> {
        check_cancelled()?;
        let GameAtPly { id, tree, line, matched, .. } = *entry;
        let game = &*entry.whole_line()?;
        let (first, listed) = entry.plies(game, self.options)?;
        let WriteOptions { before, answer_plies, .. } = *self.options;
        let mut exercise = if before.is_some() {
            Exercise::new(game.moves(), first, listed)
        } else {
            let last_main_ply = tree
                .and_then(|tree| tree.variations.get(line))
                .map_or(u16::MAX, |variation| variation.last_main_ply);
            let moves = GameMoves { last_main_ply, ..game.moves() };
            let found = self.ideas.as_ref().map(|ideas| ideas.find(self.corpus, id, moves, listed));
            match found.transpose()?.flatten() {
                None if matched.is_none() && listed == game.words.len() => {
                    Exercise::from_last_moves(game, answer_plies)
                }
                found => Exercise::choose(game, listed, found, self.is_by_game),
            }
        };
        if let Some(plies) = answer_plies {
            exercise.end = exercise.diagram.saturating_add(plies.get()).min(game.words.len());
        }
        self.sheet.add(id, line, game, exercise)
    }

    /// Formats the games as PGN or EPD in parallel, in groups of bounded size, and writes them in order.
    fn write_texts(&self, mut entries: &[GameAtPly<'_>], out: &mut Destination) -> Result<()> {
        let (options, is_epd) = (self.options, self.format == Format::Epd);
        while !entries.is_empty() {
            check_cancelled()?;
            let (mut count, mut bytes) = (0, 0);
            while bytes < BATCH_BYTES
                && let Some(GameAtPly { game, .. }) = entries.get(count)
            {
                bytes += if is_epd { game.tags.bytes() } else { game.bytes() };
                count += 1;
            }
            let text = |entry: &GameAtPly<'_>| if is_epd { entry.epd(options) } else { entry.pgn(options) };
            let texts = entries[..count].par_iter().map(text).collect::<Result<Vec<_>>>()?;
            texts.iter().try_for_each(|text| out.text(text))?;
            entries = &entries[count..];
        }
        Ok(())
    }

    pub fn finish(self, out: &mut Destination) -> Result<()> {
        if self.format != Format::Html {
            return self.merged.write(out);
        }
        if self.sheet.is_empty() {
            let reason = self.query.map(|query| self.corpus.why_empty(query)).transpose()?.flatten();
            let reason = reason.unwrap_or_else(|| "the result has no rows".to_owned());
            return Err(OutputError::EmptyWorksheet(reason).into());
        }
        let title = self.options.title.clone().or_else(|| self.query?.title());
        out.text(&self.sheet.finish(
            title.as_deref().unwrap_or("Worksheet"),
            self.options.task.as_deref(),
            "What was played",
        ))
    }
}

/// Reads each game of the rows once. Returns the games and their size in bytes, or `None` if that is more than
/// `max_bytes`.
fn read_games(
    corpus: &Corpus,
    rows: &[GameRow],
    max_bytes: usize,
) -> Result<Option<(HashMap<GameId, Game>, usize)>> {
    let mut ids: Vec<GameId> = rows.iter().map(|row| row.id).collect();
    ids.sort_unstable();
    ids.dedup();
    let (mut games, mut bytes) = (HashMap::default(), 0);
    games.reserve(ids.len());
    for selection in corpus.by_morsel(&ids) {
        let (morsel, indices) = selection?;
        for portion in morsel.portions(&[GameColumn::Tags], &indices)? {
            check_cancelled()?;
            let indices = &indices[portion];
            let read = morsel.games(indices)?;
            bytes += read.iter().map(Game::bytes).sum::<usize>();
            if bytes > max_bytes {
                return Ok(None);
            }
            games.extend(morsel.ids(indices).into_iter().zip(read));
        }
    }
    Ok(Some((games, bytes)))
}

impl GameAtPly<'_> {
    /// Returns the row's line as a game. The main line keeps its variations.
    fn whole_line(&self) -> Result<Cow<'_, Game>> {
        let Some(tree) = self.tree.filter(|_| self.line != LineId::MAIN) else {
            return Ok(Cow::Borrowed(self.game));
        };
        let line = tree.line_as_game(self.line, self.game);
        Ok(Cow::Owned(line.map_err(|source| OutputError::NoSuchLine { game: self.id.0, source })?))
    }

    /// Returns the ply of the row's `line` to start from, and the ply that matched. If the row has no ply, one is chosen
    /// from the line.
    fn plies(&self, line: &Game, options: &WriteOptions) -> Result<(usize, usize)> {
        let matched = self.matched.or_else(|| puzzle_start(line)).unwrap_or(line.moves().default_ply());
        if matched > line.words.len() {
            return Err(OutputError::NoSuchPly { game: self.id.0, ply: matched }.into());
        }
        Ok((matched.saturating_sub(options.before.unwrap_or(0)), matched))
    }

    /// Returns the row's line as a game, from the match on if the options ask for that, and the ply at which that starts.
    fn written_line(&self, options: &WriteOptions) -> Result<(Cow<'_, Game>, usize)> {
        let line = self.whole_line()?;
        if !options.from_match || self.matched.is_none() {
            return Ok((line, 0));
        }
        let (first, _) = self.plies(&line, options)?;
        Ok((Cow::Owned(line.rest_from(first)), first))
    }

    fn pgn(&self, options: &WriteOptions) -> Result<String> {
        let marked = self.matched.filter(|_| options.mark);
        // Without its variations, a game could not show a mark in one of them.
        let is_one_line =
            (options.from_match && self.matched.is_some()) || (options.no_annotations && marked.is_some());
        let (mut game, marked) = if is_one_line {
            let (line, first) = self.written_line(options)?;
            (line, marked.map(|ply| TreeNode::on_main_line(ply - first)))
        } else {
            (Cow::Borrowed(self.game), marked.map(|ply| TreeNode { line: self.line, ply }))
        };
        if options.no_annotations {
            game.to_mut().clear_annotations();
        }
        Ok(pgn::game_text(&game, marked))
    }

    fn epd(&self, options: &WriteOptions) -> Result<String> {
        let line = self.whole_line()?;
        Ok(epd::line(self.id, &line, self.plies(&line, options)?.0))
    }
}
