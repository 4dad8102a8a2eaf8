//! This module converts a game of Lichess's JSON to PGN.
//!
//! The game gets the tags and comments that Lichess's own PGN export would give it, so that both exports compile alike.
//! Clocks and evaluations become `[%clk]` and `[%eval]` commands, and the figures of an analysis become further tags.

use std::fmt::Write;

use chrono::NaiveDateTime;
use plyscan_engine::chess::{Clock, Eval, State, Tags};
use plyscan_engine::pgn;
use plyscan_engine::pgn::{Decimals, Defect, limits};
use serde_json::value::RawValue;
use shakmaty::Color;

use super::lichess_fields::{Analysis, Judgment, LichessGame, LichessPlayer, Tournament, Winner};
use super::values::Whole;
use crate::input::game_record::GameRecord;
use crate::input::instant;

impl LichessGame {
    pub fn record(self) -> Result<GameRecord, Defect> {
        let lacks = |pgn: &str| {
            (self.clocks.is_some() && !pgn.contains("[%clk"))
                || (self.analysis.is_some() && !pgn.contains("[%eval"))
        };
        let text = match (&self.pgn, &self.moves) {
            (Some(pgn), Some(moves)) if lacks(pgn) => {
                format!("{}\n{}", pgn::tag_text(pgn), self.movetext(moves))
            }
            (Some(pgn), _) => pgn.clone(),
            (None, Some(moves)) => self.movetext(moves),
            (None, None) => {
                return Err(Defect::BadRecord("the game has no moves; export it with moves=true".to_owned()));
            }
        };
        GameRecord::new(self.tags(), text)
    }

    fn tags(&self) -> Tags {
        let mut tags = Tags::with_capacity(20, 400);
        let start = self.start();
        let date = start.map(instant::pgn_date);
        let (white, black) = (&self.players.white, &self.players.black);
        tags.set("Event", &self.event());
        let page = self.id.as_ref().map(|id| format!("https://lichess.org/{id}"));
        tags.set("Site", page.as_deref().unwrap_or("https://lichess.org"));
        tags.set_known("Date", self.import.as_ref().map_or(date.as_ref(), |import| import.date.as_ref()));
        tags.set("Round", "-");
        tags.set("White", &white.name());
        tags.set("Black", &black.name());
        tags.set("Result", self.result());
        tags.set_known("UTCDate", date);
        tags.set_known("UTCTime", start.map(|start| start.format("%H:%M:%S")));
        let mut set_both = |names: [&str; 2], value: fn(&LichessPlayer) -> Option<String>| {
            tags.set_known(names[0], value(white));
            tags.set_known(names[1], value(black));
        };
        set_both(["WhiteElo", "BlackElo"], |player| Some(player.rating?.0.to_string()));
        set_both(["WhiteRatingDiff", "BlackRatingDiff"], |player| {
            Some(format!("{:+}", player.rating_diff?.0))
        });
        set_both(["WhiteTitle", "BlackTitle"], |player| player.user.as_ref()?.title.clone());
        set_both(["WhiteBerserk", "BlackBerserk"], |player| player.berserk?.then(|| "true".to_owned()));
        set_both(["WhiteAccuracy", "BlackAccuracy"], |player| Some(player.analysis?.accuracy?.to_string()));
        set_both(["WhiteACPL", "BlackACPL"], |player| Some(player.analysis?.acpl?.0.to_string()));
        set_both(["WhiteInaccuracies", "BlackInaccuracies"], |player| {
            Some(player.analysis?.inaccuracy?.0.to_string())
        });
        set_both(["WhiteMistakes", "BlackMistakes"], |player| Some(player.analysis?.mistake?.0.to_string()));
        set_both(["WhiteBlunders", "BlackBlunders"], |player| Some(player.analysis?.blunder?.0.to_string()));
        tags.set_known("Variant", self.variant.as_deref().map(variant_name));
        tags.set_known("TimeControl", self.time_control());
        tags.set_known("ECO", self.opening.as_ref().and_then(|opening| opening.eco.as_ref()));
        tags.set_known("Opening", self.opening.as_ref().and_then(|opening| opening.name.as_ref()));
        tags.set_known("Termination", self.status.as_deref().map(termination));
        if let Some(fen) = &self.initial_fen {
            tags.set("FEN", fen);
            tags.set("SetUp", "1");
        }
        if let Some((kind, Tournament { id, name: Some(_) })) = self.tournament() {
            tags.set("Tournament", &format!("https://lichess.org/{kind}/{id}"));
        }
        tags
    }

    /// Returns when the game began, in UTC. That is unknown for an imported game.
    fn start(&self) -> Option<NaiveDateTime> {
        let created = self.created_at.as_ref().filter(|_| self.import.is_none())?;
        instant::read(created.get().trim_matches('"'))
    }

    /// Returns the game's tournament, with the word for its kind in a Lichess URL.
    fn tournament(&self) -> Option<(&'static str, Tournament)> {
        let older = |value: &Option<Box<RawValue>>| {
            let text = value.as_ref()?.get();
            let from_id = || Some(Tournament { id: serde_json::from_str(text).ok()?, name: None });
            from_id().or_else(|| serde_json::from_str(text).ok())
        };
        let arena = self.arena_tour.clone().or_else(|| older(&self.tournament));
        let swiss = || self.swiss_tour.clone().or_else(|| older(&self.swiss));
        arena.map(|arena| ("tournament", arena)).or_else(|| Some(("swiss", swiss()?)))
    }

    fn event(&self) -> String {
        let mut words = Vec::new();
        words.extend(self.rated.map(|rated| if rated { "Rated" } else { "Casual" }.to_owned()));
        words.extend(self.speed.as_deref().map(capitalised));
        words.push(match self.tournament() {
            Some((_, Tournament { name: Some(name), .. })) => return name,
            Some((kind, Tournament { id, .. })) => format!("{kind} https://lichess.org/{kind}/{id}"),
            None if words.is_empty() => "Lichess game".to_owned(),
            None => "game".to_owned(),
        });
        words.join(" ")
    }

    fn result(&self) -> &'static str {
        match (self.winner, self.status.as_deref()) {
            (Some(Winner::White), _) => "1-0",
            (Some(Winner::Black), _) => "0-1",
            (_, None | Some("created" | "started" | "aborted" | "noStart" | "unknownFinish")) => "*",
            (_, Some(_)) => "1/2-1/2",
        }
    }

    fn time_control(&self) -> Option<String> {
        match (&self.clock, self.days_per_turn) {
            (Some(clock), _) => Some(format!("{}+{}", clock.initial.0, clock.increment.0)),
            (None, Some(1.0)) => Some("1 day per move".to_owned()),
            (None, Some(days)) => Some(format!("{days} days per move")),
            (None, None) => (self.speed.as_deref() == Some("correspondence")).then(|| "-".to_owned()),
        }
    }

    /// Writes `moves` as PGN movetext, with the game's clocks, analysis and result.
    fn movetext(&self, moves: &str) -> String {
        let start =
            self.initial_fen.as_deref().and_then(|fen| State::from_fen(fen).ok()).unwrap_or(State::INITIAL);
        let first = HalfMove(2 * u64::from(start.move_number) + start.turn.fold_wb(0, 1));
        let mut text = String::with_capacity(8 * moves.len().min(limits::PLIES));
        // One move past the limit is enough to have the game refused.
        for (index, san) in moves.split_whitespace().take(limits::PLIES + 1).enumerate() {
            let turn = HalfMove(first.0 + index as u64);
            let analysis = self.analysis.as_ref().and_then(|all| all.get(index));
            let judgment = analysis.and_then(|analysis| analysis.judgment.as_ref());
            let centiseconds = self.clocks.as_ref().and_then(|all| u64::try_from(all.get(index)?.0).ok());
            let clock = centiseconds.and_then(|centiseconds| Clock::from_millis(10 * centiseconds));
            let eval = analysis.and_then(|analysis| analysis.eval(turn.mover()));

            turn.write(san, index == 0, &mut text);
            text.push_str(judgment.map_or(" ", Judgment::glyph));
            if let Some(comment) = judgment.and_then(|judgment| judgment.comment.as_ref()) {
                let _ =
                    write!(text, "{{ {} }} ", comment.replace('{', "(").replace('}', ")").replace('%', ""));
            }
            let commands = [
                eval.and_then(|eval| pgn::eval_command(eval, Decimals::Fewest)),
                clock.and_then(pgn::clock_command),
            ];
            if commands.iter().any(Option::is_some) {
                text.push_str("{ ");
                commands.iter().flatten().for_each(|command| text.extend([command, " "]));
                text.push_str("} ");
            }
            if let Some(variation) = analysis.and_then(|analysis| analysis.variation.as_ref()) {
                turn.write_variation(variation, &mut text);
            }
        }
        text + self.result()
    }
}

/// A half-move, encoded as twice its move number, plus one if Black makes it.
#[derive(Clone, Copy)]
struct HalfMove(u64);

impl HalfMove {
    fn mover(self) -> Color {
        Color::from_white(self.0.is_multiple_of(2))
    }

    /// Appends a move, with its number if it needs one. PGN's special characters are replaced, so that a garbled move
    /// is refused and cannot pass for other PGN.
    fn write(self, san: &str, is_first: bool, text: &mut String) {
        if self.mover().is_white() || is_first {
            let _ = write!(text, "{}{} ", self.0 / 2, self.mover().fold_wb(".", "..."));
        }
        text.extend(san.chars().map(|sign| if "{}()[];%*$".contains(sign) { '@' } else { sign }));
    }

    fn write_variation(self, moves: &str, text: &mut String) {
        for (index, san) in moves.split_whitespace().enumerate() {
            text.push(if index == 0 { '(' } else { ' ' });
            HalfMove(self.0 + index as u64).write(san, index == 0, text);
        }
        if !moves.trim().is_empty() {
            text.push_str(") ");
        }
    }
}

impl LichessPlayer {
    fn name(&self) -> String {
        let account_name = self.user.as_ref().and_then(|user| user.name.as_ref().or(user.id.as_ref()));
        let name = account_name.or(self.name.as_ref()).or(self.user_id.as_ref());
        match self.ai_level {
            Some(Whole(level)) => format!("lichess AI level {level}"),
            None => name.map_or("Anonymous", String::as_str).to_owned(),
        }
    }
}

impl Analysis {
    fn eval(&self, mover: Color) -> Option<Eval> {
        match self.mate {
            Some(Whole(0)) => Some(Eval::from_mate(mover, 0)),
            Some(Whole(moves)) => {
                Some(Eval::from_mate(Color::from_white(moves > 0), moves.unsigned_abs().try_into().ok()?))
            }
            None => self.eval.map(|Whole(centipawns)| Eval::from_centipawns(centipawns)),
        }
    }
}

impl Judgment {
    /// Returns the suffix of the move, such as `?!`, followed by a space.
    fn glyph(&self) -> &'static str {
        match self.name.as_deref() {
            Some("Inaccuracy") => "?! ",
            Some("Mistake") => "? ",
            Some("Blunder") => "?? ",
            _ => " ",
        }
    }
}

fn variant_name(key: &str) -> String {
    if key == "fromPosition" { "From Position".to_owned() } else { capitalised(key) }
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn termination(status: &str) -> &'static str {
    match status {
        "created" | "started" => "Unterminated",
        "aborted" | "noStart" => "Abandoned",
        "timeout" | "outoftime" => "Time forfeit",
        "resign" | "draw" | "stalemate" | "mate" | "variantEnd" => "Normal",
        "insufficientMaterialClaim" => "Insufficient material",
        "cheat" => "Rules infraction",
        _ => "Unknown",
    }
}
