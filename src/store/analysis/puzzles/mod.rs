//! This module finds puzzles in games: positions in which one move wins, and no other does.
//!
//! `candidates` picks the plies of a game that are worth the engine's time, and `solution` has the engine check each along
//! its whole line. `lesson` holds both against the part of the query that asks about positions. Each game is examined by
//! one engine that has forgotten its earlier work, so the puzzles do not depend on the number of threads.

#![warn(missing_docs)]

mod candidates;
mod lesson;
mod rows;
mod solution;

use std::sync::Arc;

use arrow::array::RecordBatch;
use foldhash::HashSet;
use plyscan_engine::chess::{Clock, Eval, Game, GameId, GameMoves, Keyword, MoveWord, Phases, Ply};
use plyscan_engine::language::{Expr, Level, Query, Topic};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use shakmaty::Color;

use self::candidates::{Reason, Screen};
use self::lesson::Lesson;
pub use self::rows::{puzzle_rows, puzzle_table};
use self::solution::{Solution, solve};
use super::{players, themes};
use crate::Result;
use crate::corpus::{Corpus, ListedPosition};
use crate::parallel::map_in_order;
use crate::scan::{Puzzle, Scan, Selection};
use crate::uci::{Engine, EngineOptions, EnginePool, Engines};

const DEFAULT_NODES: u64 = 400_000;
/// A puzzle is labelled with the themes of these topics that the solver's moves show.
const TACTICS: [Topic; 2] = [Topic::Motifs, Topic::Mates];

/// The [puzzles](Corpus::puzzles) to look for. Start from [`Default`] and set the fields that you need.
///
/// ```
/// # use plyscan_store as plyscan;
/// let mut options = plyscan::PuzzleOptions::default();
/// options.query = plyscan::Query::parse("master and fork")?;
/// options.limit = Some(12);
/// # Ok::<(), plyscan::QueryError>(())
/// ```
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PuzzleOptions {
    /// The query selects the games. Its conditions on positions, such as a theme, must hold in a puzzle or its solution.
    #[serde(deserialize_with = "crate::deserialize::query")]
    pub query: Query,
    /// Only the wins that this player missed become puzzles.
    pub player: Option<String>,
    /// A solution must have at least so many moves of the solver.
    pub min_moves: usize,
    /// The search ends at so many puzzles.
    pub limit: Option<usize>,
    /// With this seed, the games are taken in a random order, and otherwise in the order of their ids.
    pub seed: Option<u64>,
    /// The engine and its effort.
    pub engine: EngineOptions,
}

impl Corpus {
    /// Has an engine find the positions of the games that have one winning move, and returns a row for each. The columns are
    /// `game_id`, `ply`, `fen`, `solution`, `moves`, `themes`, `eval_cp`, `eval_mate`, `played`, `white` and `black`.
    pub fn puzzles(&self, options: &PuzzleOptions) -> Result<RecordBatch> {
        let mut puzzles = Vec::new();
        PuzzleSearch::new(self, options)?.run(&mut puzzles, |_, _| {})?;
        puzzle_table(&puzzles)
    }
}

/// The games in which puzzles are sought, in the order in which they are examined.
pub struct PuzzleSearch {
    finder: Arc<PuzzleFinder>,
    /// Each game, with the side whose missed wins are sought if there is one.
    games: Vec<(GameId, Option<Color>)>,
    options: PuzzleOptions,
    warnings: Vec<String>,
}

struct PuzzleFinder {
    corpus: Corpus,
    /// The conditions on positions, if the query has any.
    lesson: Option<Lesson>,
    min_moves: usize,
}

impl PuzzleSearch {
    /// Selects the games.
    pub fn new(corpus: &Corpus, options: &PuzzleOptions) -> Result<PuzzleSearch> {
        let (of_game, of_plies) = options.query.clone().into_ply_expr().split_by_level();
        let mut warnings = Vec::new();
        let selections = match &options.player {
            // A missed idea is not in the game, so only its solution can show it.
            Some(name) => {
                let person = players::require(corpus, name)?.query;
                warnings.extend(players::name_warning(corpus, &players::parse_name(name)?)?);
                let plays = |side| (Expr::and([of_game.clone(), players::plays(&person, side)]), Some(side));
                Color::ALL.map(plays).to_vec()
            }
            None => vec![(options.query.to_game_expr(), None)],
        };
        let mut games = Vec::new();
        for (selected, side) in selections {
            for selection in Scan::new(corpus, selected).map(Ok) {
                let Selection { morsel, games: found, .. } = selection?;
                games.extend(found.iter().map(|index| (morsel.id(index), side)));
            }
        }
        games.sort_by_key(|&(id, _)| id);
        if let Some(seed) = options.seed {
            games.shuffle(&mut rand::rngs::StdRng::seed_from_u64(seed));
        }
        let lesson = (of_plies.level() == Level::Position).then(|| Lesson::new(&options.query, of_plies));
        let finder = Arc::new(PuzzleFinder { corpus: corpus.clone(), lesson, min_moves: options.min_moves });
        if games.is_empty() {
            warnings.extend(corpus.why_empty(&options.query)?);
        }
        Ok(PuzzleSearch { finder, games, options: options.clone(), warnings })
    }

    /// Returns the warning about the player's name, and the reason if the query selects no game.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Returns the number of games.
    pub fn games(&self) -> usize {
        self.games.len()
    }

    /// Returns the puzzles of the game that comes at this place in the order.
    pub fn examine(&self, engines: &Engines, place: usize) -> Result<Vec<Puzzle>> {
        self.games.get(place).map_or(Ok(Vec::new()), |&(id, side)| self.finder.puzzles(engines, id, side))
    }

    /// Examines the games with an engine for each thread, and adds each position once to `puzzles`, up to the limit. Those
    /// stay after an error. `progress` is told the numbers of examined games and of puzzles.
    pub fn run(&self, puzzles: &mut Vec<Puzzle>, mut progress: impl FnMut(usize, usize)) -> Result<()> {
        let (pool, limit) =
            (EnginePool::start(&self.options.engine)?, self.options.limit.unwrap_or(usize::MAX));
        let (finder, engines, mut seen) = (self.finder.clone(), pool.clone(), HashSet::default());
        let mut by_game =
            map_in_order(self.games.iter().copied(), 8, move |(id, side)| finder.puzzles(&engines, id, side));
        let mut examined = 0;
        while puzzles.len() < limit
            && let Some(found) = by_game.next().transpose()?
        {
            let new = found
                .into_iter()
                .filter(|puzzle| seen.insert(ListedPosition::new(puzzle.game.moves().start)));
            puzzles.extend(new.take(limit - puzzles.len()));
            examined += 1;
            progress(examined, puzzles.len());
        }
        Ok(())
    }
}

impl PuzzleFinder {
    fn puzzles(&self, engines: &Engines, id: GameId, missed_by: Option<Color>) -> Result<Vec<Puzzle>> {
        let game = self.corpus.read_game(id)?;
        let moves = game.moves();
        let candidates = match (missed_by, &self.lesson) {
            (Some(side), _) => {
                let own_turns = (0..moves.words.len()).filter(|&ply| moves.turn_at(ply) == side);
                own_turns.map(|ply| (ply, Reason::Missed)).collect()
            }
            (None, Some(lesson)) => lesson.candidates(&self.corpus, id, moves)?,
            (None, None) => (0..moves.positions()).map(|ply| (ply, Reason::Swing)).collect(),
        };
        let nodes = engines.options().nodes_or(DEFAULT_NODES);
        let solutions = engines.with(|engine| solve_all(engine, &game, &candidates, nodes))?;
        let mut puzzles = Vec::new();
        for (ply, solution) in solutions {
            let line = continued(&game, ply, &solution);
            let only_takes_back =
                solution.moves() == 1 && !solution.ends_in_mate && line.moves().is_recapture(ply + 1);
            if solution.moves() < self.min_moves || (only_takes_back && missed_by.is_none()) {
                continue;
            }
            let is_in_lesson = |lesson: &Lesson| {
                // What is attached to the game holds only up to the puzzle's position.
                let moves = GameMoves { attached: moves.attached, last_main_ply: ply as u16, ..line.moves() };
                lesson.is_shown(&self.corpus, id, moves, ply..ply + solution.words.len())
            };
            if self.lesson.as_ref().map_or(Ok(true), is_in_lesson)? {
                puzzles.push(puzzle(id, &game, ply, &line, &solution)?);
            }
        }
        Ok(puzzles)
    }
}

/// Returns the candidates that have a solution, each with its ply.
fn solve_all(
    engine: &mut Engine,
    game: &Game,
    candidates: &[(usize, Reason)],
    nodes: u64,
) -> Result<Vec<(usize, Solution)>> {
    let (mut screen, mut solved) = (Screen::new(game.moves(), nodes), Vec::<(usize, Solution)>::new());
    for &(ply, reason) in candidates {
        let is_within_last = solved.last().is_some_and(|(first, solution)| {
            ply - first < solution.words.len() && solution.words.starts_with(&game.words[*first..ply])
        });
        if is_within_last || !screen.passes(engine, ply, reason)? {
            continue;
        }
        let is_wanted =
            |solution: &Solution| reason != Reason::Missed || solution.words[0] != game.words[ply];
        solved.extend(
            solve(engine, game.moves(), ply, nodes)?.filter(is_wanted).map(|solution| (ply, solution)),
        );
    }
    Ok(solved)
}

/// Returns the game up to a ply, continued by the solution.
fn continued(game: &Game, ply: usize, solution: &Solution) -> Game {
    let words: Vec<MoveWord> = [&game.words[..ply], &solution.words].concat();
    let (mut line, moves) = (Game::from_moves(game.tags.clone(), game.header, game.moves()), game.moves());
    if !moves.evals.is_empty() {
        line.evals = moves.evals[..ply].to_vec();
        line.evals.resize(words.len(), Eval::NONE);
    }
    if !moves.clocks.is_empty() {
        line.clocks = moves.clocks[..ply].to_vec();
        line.clocks.resize(words.len(), Clock::NONE);
    }
    Game { phases: Phases::from_moves(moves.start, &words), words, ..line }
}

/// Makes the puzzle at a ply of a game. `line` is the game as the solution continues it.
fn puzzle(id: GameId, game: &Game, ply: usize, line: &Game, solution: &Solution) -> Result<Puzzle> {
    let solver = game.moves().turn_at(ply);
    let mut names = themes::shown_by(&TACTICS, solver, line.moves(), ply + 1..=ply + solution.words.len())?;
    let mut solved = line.rest_from(ply);
    (solved.evals, solved.clocks) = (Vec::new(), Vec::new());
    let start = *solved.moves().start;
    if solution.ends_in_mate {
        names.push(format!("mate_in_{}", solution.moves()));
    }
    let ending = themes::ENDINGS.names(&[Ply::alone(start)])[0];
    names.extend([ending, Some(game.phases.at(ply).name())].into_iter().flatten().map(str::to_owned));
    Ok(Puzzle {
        id,
        ply,
        game: solved,
        eval: solution.eval,
        played: game.words.get(ply).copied(),
        themes: names,
    })
}
