//! This module writes puzzles with their solutions: as PGN, as EPD, or on a worksheet.

use plyscan_engine::chess::{Game, Header, Keyword, LineId, Outcome, Tags};
use plyscan_engine::pgn;

use super::epd;
use crate::Result;
use crate::output::Destination;
use crate::output::error::OutputError;
use crate::output::options::{Format, WriteOptions};
use crate::output::worksheet::{Exercise, Sheet};
use crate::scan::{Puzzle, PuzzleSet};

/// These tags say where a puzzle comes from. The others are about the rest of its game, or about another position.
const KEPT_TAGS: [&str; 10] =
    ["Event", "Site", "Date", "Round", "White", "Black", "WhiteElo", "BlackElo", "Variant", "Link"];
const TASK: &str = "Find the winning move.";

pub fn write(set: &PuzzleSet, format: Format, options: &WriteOptions, out: &mut Destination) -> Result<()> {
    if format != Format::Html {
        let text = if format == Format::Epd { epd_line } else { pgn_text };
        return set.puzzles.iter().try_for_each(|puzzle| out.text(&text(puzzle)));
    }
    let mut sheet = Sheet::default();
    for Puzzle { id, game, .. } in &set.puzzles {
        sheet.add(*id, LineId::MAIN, game, Exercise { diagram: 0, end: game.words.len() })?;
    }
    if sheet.is_empty() {
        return Err(OutputError::EmptyWorksheet("no puzzle was found".to_owned()).into());
    }
    let (title, task) =
        (options.title.as_ref().unwrap_or(&set.title), options.task.as_deref().unwrap_or(TASK));
    out.text(&sheet.finish(title, Some(task), "Solutions"))
}

/// The result is `*`, because the game may have ended otherwise than the solution would have.
fn pgn_text(Puzzle { id, ply, game, themes, .. }: &Puzzle) -> String {
    let mut tags: Tags = game.tags.iter().filter(|(name, _)| KEPT_TAGS.contains(name)).collect();
    tags.set("Solver", game.moves().start.turn.name());
    tags.set("Themes", &themes.join(" "));
    tags.set("SourceGame", &id.to_string());
    tags.set("SourcePly", &ply.to_string());
    let header = Header { outcome: Outcome::Unknown, ..game.header };
    pgn::game_text(&Game::from_moves(tags, header, game.moves()), None)
}

fn epd_line(Puzzle { id, ply, game, themes, .. }: &Puzzle) -> String {
    let solution: Vec<String> =
        game.moves().transitions().filter_map(|transition| transition.san()).collect();
    let operations = [
        ("bm", solution[0].clone()),
        ("pv", solution.join(" ")),
        ("id", format!("{id}.{ply}")),
        ("c0", epd::caption(game)),
        ("c1", themes.join(" ")),
    ];
    epd::position_line(game.moves().start, operations.iter().map(|(opcode, value)| (*opcode, value.as_str())))
}
