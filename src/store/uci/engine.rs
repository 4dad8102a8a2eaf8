//! This module asks one engine about the positions of games, and checks its answers.

use std::fmt::{Display, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use plyscan_engine::chess::{Eval, GameMoves, MoveWord, State};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Color, EnPassantMode, Position};

use super::error::EngineFault;
use super::options::EngineOptions;
use super::process::{EngineProcess, Request};
use super::reply::{Reply, Score, Variation};
use crate::{Error, Result};

/// The most earlier moves that are sent with a position. The fifty-move rule makes any before them irrelevant.
const HISTORY: usize = 100;
/// Engines keep a FEN's counters in small integers.
const GREATEST_MOVE_NUMBER: u32 = 5000;
/// The size of the engine's hash table is one MiB for so many nodes of a search, within these limits.
const NODES_PER_HASH_MIB: u64 = 100_000;
const HASH_MIB: (u64, u64) = (16, 256);

/// A move that the engine has found, with the moves that it expects after it.
#[derive(Clone, Debug)]
pub struct EngineLine {
    pub eval: Eval,
    /// The legal moves of the principal variation. There is at least one.
    pub words: Vec<MoveWord>,
}

pub struct Engine {
    process: EngineProcess,
    pub name: String,
    /// The options that the engine has, of those that plyscan sets.
    options: Vec<&'static str>,
    /// The present values of `MultiPV` and `UCI_Chess960`.
    variations: usize,
    castling_mode: CastlingMode,
}

impl Engine {
    pub(super) fn start(options: &EngineOptions, is_closed: Arc<AtomicBool>) -> Result<Engine> {
        let mut process = EngineProcess::start(options, is_closed)?;
        let reply = process.ask(Request::new("uci\n".to_owned(), "uciok"))?;
        let file_name = || options.program().file_name().unwrap_or_default().to_string_lossy().into_owned();
        let name = reply.name.unwrap_or_else(file_name);
        let mut engine = Engine {
            process,
            name,
            options: reply.options,
            variations: 1,
            castling_mode: CastlingMode::Standard,
        };
        let hash = (options.nodes_or(0) / NODES_PER_HASH_MIB).clamp(HASH_MIB.0, HASH_MIB.1);
        let settings = [
            engine.setting("Threads", 1),
            engine.setting("Hash", hash),
            engine.setting("MultiPV", 1),
            engine.setting("UCI_AnalyseMode", true),
        ];
        engine.wait_after(settings.into_iter().flatten().collect())?;
        Ok(engine)
    }

    /// Returns the command that sets an option, or `None` if the engine lacks it.
    fn setting(&self, option: &str, value: impl Display) -> Option<String> {
        self.options.contains(&option).then(|| format!("setoption name {option} value {value}\n"))
    }

    fn wait_after(&mut self, commands: String) -> Result<()> {
        self.process.ask(Request::new(commands + "isready\n", "readyok")).map(drop)
    }

    /// Makes the engine forget its earlier searches.
    pub(super) fn forget(&mut self) -> Result<()> {
        self.wait_after("ucinewgame\n".to_owned())
    }

    /// Does what [`best_line`](Engine::best_line) does, and returns only the first move, or [`MoveWord::NONE`].
    pub fn evaluate(&mut self, moves: &GameMoves<'_>, ply: usize, nodes: u64) -> Result<(Eval, MoveWord)> {
        let (eval, words) = self.best_line(moves, ply, nodes)?;
        Ok((eval, words.first().copied().unwrap_or(MoveWord::NONE)))
    }

    /// Returns the evaluation of the position at a ply, and the moves that the engine expects, of which there are none if no
    /// move is legal. The evaluation is [`Eval::NONE`] for a position that no game could reach.
    pub fn best_line(
        &mut self,
        moves: &GameMoves<'_>,
        ply: usize,
        nodes: u64,
    ) -> Result<(Eval, Vec<MoveWord>)> {
        if let Some(best) = self.search(moves, ply, nodes, 1)?.pop() {
            return Ok((best.eval, best.words));
        }
        let eval = match moves.state_at(ply).and_then(State::to_chess) {
            Some(position) if position.is_checkmate() => Eval::from_mate(!position.turn(), 0),
            Some(position) if position.is_stalemate() => Eval::from_centipawns(0),
            _ => Eval::NONE,
        };
        Ok((eval, Vec::new()))
    }

    /// Returns the `count` best lines at a ply, the best first, or fewer if there are fewer legal moves. Returns none for a
    /// position that no game could reach, as engines may crash on it.
    pub fn search(
        &mut self,
        moves: &GameMoves<'_>,
        ply: usize,
        nodes: u64,
        count: usize,
    ) -> Result<Vec<EngineLine>> {
        let Some(question) = Question::at(moves, ply) else { return Ok(Vec::new()) };
        let legal_moves = question.position.legal_moves().len();
        if legal_moves == 0 {
            return Ok(Vec::new());
        }
        self.prepare(count, question.castling_mode)?;
        let commands = format!("{}\ngo nodes {nodes}\n", question.command);
        let variations = count.min(legal_moves);
        let reply = self.process.ask(Request { commands, last_word: "bestmove", nodes, variations });
        let lines = reply
            .and_then(|reply| question.lines(reply, variations).map_err(|fault| self.process.error(fault)));
        lines.map_err(|error| match error {
            Error::Engine(message) => {
                Error::Engine(format!("{message}; the position was {}", question.fen()))
            }
            other => other,
        })
    }

    /// Sets the options that differ from those of the last search.
    fn prepare(&mut self, variations: usize, castling_mode: CastlingMode) -> Result<()> {
        let mut commands = String::new();
        if variations != self.variations {
            let setting = self.setting("MultiPV", variations);
            commands += &setting.ok_or_else(|| self.process.error(EngineFault::NoMultiPv))?;
        }
        if castling_mode != self.castling_mode {
            let setting = self.setting("UCI_Chess960", castling_mode.is_chess960());
            commands += &setting.ok_or_else(|| self.process.error(EngineFault::NoChess960))?;
        }
        (self.variations, self.castling_mode) = (variations, castling_mode);
        if commands.is_empty() { Ok(()) } else { self.wait_after(commands) }
    }
}

/// A position to ask about.
struct Question {
    position: Chess,
    /// The command `position`. It has the moves since the last capture or pawn move, so that the engine sees repetitions.
    command: String,
    castling_mode: CastlingMode,
}

impl Question {
    /// Returns `None` if the game lacks the ply, or if no game could reach its position.
    fn at(moves: &GameMoves<'_>, ply: usize) -> Option<Question> {
        let earlier = moves.words.get(..ply)?.iter().rev().take(HISTORY);
        let first = ply - earlier.take_while(|word| !word.resets_clock() && !word.is_null()).count();
        let mut start = moves.state_at(first)?;
        start.halfmove_clock = start.halfmove_clock.min(HISTORY as u32 - 1);
        start.move_number = start.move_number.min(GREATEST_MOVE_NUMBER);
        let castling_mode = CastlingMode::from_chess960(start.needs_chess960());
        let strictly = |state: State| {
            state.to_chess()?.to_setup(EnPassantMode::Legal).position::<Chess>(castling_mode).ok()
        };
        let mut command =
            format!("position fen {}", Fen::from_position(&strictly(start)?, EnPassantMode::Legal));
        if first < ply {
            command += " moves";
        }
        for word in &moves.words[first..ply] {
            let _ = write!(command, " {}", word.parts()?.uci(castling_mode));
        }
        Some(Question { position: strictly(moves.state_at(ply)?)?, command, castling_mode })
    }

    fn fen(&self) -> String {
        State::from_chess(&self.position).fen()
    }

    /// Returns the `count` lines of a reply.
    fn lines(&self, reply: Reply, count: usize) -> Result<Vec<EngineLine>, EngineFault> {
        let best = reply.best_move.unwrap_or_default();
        let only_best = self.legal_words(std::slice::from_ref(&best));
        if only_best.is_empty() {
            return Err(EngineFault::IllegalMove(best));
        }
        let line = |variation: &Variation| EngineLine {
            eval: eval_of(variation.score, self.position.turn()),
            words: self.legal_words(&variation.moves),
        };
        let mut lines: Vec<EngineLine> = reply.variations.iter().map(line).collect();
        if count > 1 {
            let is_sound = matches!(&lines[..], [a, b, ..] if a.words.first() != b.words.first())
                && lines.iter().all(|line| !line.words.is_empty());
            return if is_sound { Ok(lines) } else { Err(EngineFault::NoSecondLine) };
        }
        let eval = match (lines.first(), reply.bound) {
            (Some(line), _) => line.eval,
            (None, Some(bound)) => eval_of(bound, self.position.turn()),
            // Some engines play a forced move without a search.
            (None, None) if self.position.legal_moves().len() == 1 => Eval::NONE,
            (None, None) => return Err(EngineFault::NoScore),
        };
        let of_best = lines.pop().filter(|line| line.words.starts_with(&only_best));
        Ok(vec![EngineLine { eval, words: of_best.map_or(only_best, |line| line.words) }])
    }

    /// Plays moves in UCI, up to the first that is not legal.
    fn legal_words(&self, moves: &[String]) -> Vec<MoveWord> {
        let mut position = self.position.clone();
        let play = |text: &String| {
            let played = text.parse::<UciMove>().ok()?.to_move(&position).ok()?;
            let word = MoveWord::from_move(position.turn(), played);
            position.play_unchecked(played);
            Some(word)
        };
        moves.iter().map_while(play).collect()
    }
}

/// Turns a score for the side to move into an evaluation for White.
fn eval_of(score: Score, turn: Color) -> Eval {
    match score {
        Score::Centipawns(centipawns) => {
            let most = Eval::MATE_CENTIPAWNS - 1;
            Eval::from_centipawns(turn.fold_wb(1, -1) * centipawns.clamp(-most, most))
        }
        Score::Mate(moves) => Eval::from_mate(if moves > 0 { turn } else { !turn }, moves.unsigned_abs()),
    }
}
