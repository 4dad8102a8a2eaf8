//! This module builds the position index of a segment from the opening moves of its games.
//!
//! Each game contributes a line: its moves for as long as the board is early (see [`EARLY`]). The lines are sorted by
//! their moves, so that games which begin alike are neighbours. A board is listed if enough neighbours share it. One
//! walk over the sorted lines then finds every game that reaches a listed board, by any move order.

use std::ops::Range;

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{Date, Game, HomePawns, MoveWord, Outcome, Planes, State};
use plyscan_engine::cpu::prefetch;
use rayon::prelude::*;
use shakmaty::ByColor;

use super::read::HAS_HIGHLIGHTS;
use super::{Highlights, ListedPosition, MoveTotals};
use crate::columns::board::Rights;
use crate::corpus::format::codec::put;
use crate::corpus::format::records::PackedGame;

/// A board is early while the pawns that have left home and the pieces that have left the board number at most this
/// many together. That sum never falls, so all early boards of a game are at its beginning.
const EARLY: usize = 12;
/// A board is listed if about one game in this many reaches it by the same moves. The number of games that this
/// requires is clamped between `MIN_GAMES` and `ENOUGH_GAMES`.
const ONE_IN: usize = 2048;
const MIN_GAMES: usize = 4;
const ENOUGH_GAMES: usize = 64;
/// A move with at most this many games stores no highlights or performances. Readers take them from the headers.
const FEW_GAMES: i64 = 3;
/// A segment gets no index if its lines have more moves than this in total. Games that shuffle pieces endlessly have
/// long lines.
const MAX_WORDS: usize = 64 << 20;
/// The number of lines that one thread walks at a time.
const LINES_PER_TASK: usize = 1 << 14;
/// The moves of sorted lines are scattered in memory, so they are prefetched this many lines ahead.
const LINES_AHEAD: usize = 8;
/// The most lines whose moves are prefetched before they are sorted. The cache holds this many.
const PREFETCHED_LINES: usize = 1 << 12;

fn is_early(planes: &Planes) -> bool {
    HomePawns::from_planes(planes).vacated().count() + 32 <= EARLY + planes.occupied().count()
}

/// The opening moves of one game, with the header fields that the totals need.
#[derive(Clone, Copy)]
struct Line {
    /// The game's index in the segment.
    game: u32,
    /// This is 0 for the standard starting position, and otherwise 1 more than an index into [`OpeningLines::starts`].
    start: u32,
    first_word: u32,
    len: u16,
    outcome: Outcome,
    date: Date,
    ratings: ByColor<Option<i32>>,
}

/// The opening lines of some consecutive games.
#[derive(Default)]
pub struct OpeningLines {
    lines: Vec<Line>,
    /// The move that was made from each early board, or [`MoveWord::NONE`] if the game ended there.
    words: Vec<MoveWord>,
    starts: IndexSet<ListedPosition, FixedState>,
    games: u32,
    /// Whether the lines have exceeded [`MAX_WORDS`], so that no index will be built.
    is_given_up: bool,
}

/// The contents of the three stored parts of the position index.
#[derive(Default)]
pub struct PositionParts {
    pub listed: Vec<ListedPosition>,
    pub replies: Vec<u8>,
    pub games: Vec<PackedGame>,
}

/// A range of sorted lines that all make the same move when they first reach one position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    board: u32,
    rights: Rights,
    word: u16,
    first: u32,
    end: u32,
}

/// The sorted set of the boards that the index lists.
struct CommonBoards {
    boards: IndexSet<[u64; 4], FixedState>,
    /// A filter with a bit set for the quick hash of each board. It saves time because most boards that are looked up
    /// are absent.
    may_have: Bits,
}

impl CommonBoards {
    const HASH_BITS: u32 = 18;

    fn new(mut boards: IndexSet<[u64; 4], FixedState>) -> CommonBoards {
        boards.sort_unstable();
        let hashes = boards.iter().map(|&planes| Planes(planes).quick_hash(CommonBoards::HASH_BITS));
        CommonBoards { may_have: Bits::with_ones(1 << CommonBoards::HASH_BITS, hashes), boards }
    }

    #[inline(always)]
    fn index_of(&self, planes: &Planes) -> Option<usize> {
        if self.may_have.get(planes.quick_hash(CommonBoards::HASH_BITS)) {
            self.boards.get_index_of(&planes.0)
        } else {
            None
        }
    }
}

impl OpeningLines {
    #[inline(always)]
    pub fn push(&mut self, game: &Game) {
        let (moves, first_word) = (game.moves(), self.words.len());
        let mut planes = moves.start.planes;
        for &word in moves.words.iter().chain([&MoveWord::NONE]) {
            if !is_early(&planes) {
                break;
            }
            self.words.push(word);
            planes ^= *word.delta();
        }
        if self.words.len() > first_word {
            let start = game.start.as_ref().map_or(0, |start| self.number_of(ListedPosition::new(start)));
            self.lines.push(Line {
                game: self.games,
                start,
                first_word: first_word as u32,
                len: (self.words.len() - first_word) as u16,
                outcome: game.header.outcome,
                date: game.header.date,
                ratings: game.header.ratings,
            });
        }
        self.games += 1;
    }

    fn number_of(&mut self, start: ListedPosition) -> u32 {
        self.starts.insert_full(start).0 as u32 + 1
    }

    pub fn append(&mut self, later: OpeningLines) {
        if self.is_given_up || self.words.len() + later.words.len() > MAX_WORDS {
            *self = OpeningLines { is_given_up: true, ..OpeningLines::default() };
            return;
        }
        for line in later.lines {
            let start =
                line.start.checked_sub(1).map_or(0, |index| self.number_of(later.starts[index as usize]));
            let first_word = self.words.len() as u32 + line.first_word;
            self.lines.push(Line { game: self.games + line.game, start, first_word, ..line });
        }
        self.words.extend(later.words);
        self.games += later.games;
    }

    pub fn finish(mut self) -> PositionParts {
        self.sort();
        let boards = self.common_boards();
        if boards.boards.is_empty() {
            return PositionParts::default();
        }
        let portions = (0..self.lines.len()).into_par_iter().step_by(LINES_PER_TASK);
        let mut runs: Vec<Run> = portions
            .flat_map_iter(|first| self.runs(first..self.lines.len().min(first + LINES_PER_TASK), &boards))
            .collect();
        runs.par_sort_unstable();

        let encode = |position_runs: &[Run]| {
            let mut replies = Vec::new();
            for move_runs in position_runs.chunk_by(|a, b| a.word == b.word) {
                self.encode_reply(move_runs, &mut replies);
            }
            (position_runs[0], replies)
        };
        let positions: Vec<_> =
            runs.par_chunk_by(|a, b| (a.board, a.rights) == (b.board, b.rights)).map(encode).collect();

        let mut parts = PositionParts::default();
        for (Run { board, rights, .. }, replies) in positions {
            parts.listed.push(ListedPosition {
                planes: boards.boards[board as usize],
                rights,
                len: replies.len() as u32,
                offset: parts.replies.len() as u64,
            });
            parts.replies.extend(replies);
        }
        parts.games = self.lines.iter().map(|line| PackedGame::new(line.game)).collect();
        parts
    }

    fn words_of(&self, line: &Line) -> &[MoveWord] {
        &self.words[line.first_word as usize..][..line.len.into()]
    }

    fn start_of(&self, line: &Line) -> State {
        line.start.checked_sub(1).map_or(State::INITIAL, |index| self.starts[index as usize].state())
    }

    /// Returns the length of the common prefix of two lines, or `None` if they start from different positions.
    fn shared(&self, a: &Line, b: &Line) -> Option<usize> {
        let pairs = self.words_of(a).iter().zip(self.words_of(b));
        (a.start == b.start).then(|| pairs.take_while(|(a, b)| a == b).count())
    }

    /// Sorts the lines by starting position and then by moves. Comparing whole lines would miss the cache each time, so
    /// they are sorted by a few moves, and then each group of equals by the next few.
    fn sort(&mut self) {
        let mut keys: Vec<u128> =
            (0..).zip(&self.lines).map(|(index, line)| u128::from(line.start) << 32 | index).collect();
        keys.sort_unstable();
        keys.par_chunk_by_mut(|a, b| a >> 32 == b >> 32).for_each(|group| self.sort_from(0, group));
        self.lines = keys.iter().map(|&key| self.lines[key as u32 as usize]).collect();
    }

    /// Sorts lines that agree before `ply` by their moves from there on. The low 32 bits of a key are a line's index,
    /// and the other bits are filled with six of its moves.
    fn sort_from(&self, ply: usize, keys: &mut [u128]) {
        const MOVES: usize = 6;
        /// Lines that are equal for this many plies are not sorted further, which only costs some extra runs.
        const DEEPEST: usize = 60;
        if keys.len() < 2 || ply >= DEEPEST {
            return;
        }
        // This loop has no branch that waits for a fetch, so the processor makes many at once.
        keys.iter()
            .take(PREFETCHED_LINES)
            .for_each(|&key| prefetch(self.words_of(&self.lines[key as u32 as usize]).as_ptr().cast()));
        for key in keys.iter_mut() {
            let words = self.words_of(&self.lines[*key as u32 as usize]);
            let moves = (ply..ply + MOVES)
                .fold(0, |moves, ply| moves << 16 | u128::from(words.get(ply).map_or(0, |word| word.0)));
            *key = moves << 32 | u128::from(*key as u32);
        }
        let is_tie = |a: &u128, b: &u128| a >> 32 == b >> 32;
        if keys.len() < LINES_PER_TASK {
            keys.sort_unstable();
            keys.chunk_by_mut(is_tie).for_each(|group| self.sort_from(ply + MOVES, group));
        } else {
            keys.par_sort_unstable();
            keys.par_chunk_by_mut(is_tie).for_each(|group| self.sort_from(ply + MOVES, group));
        }
    }

    /// Chooses the boards to list, which are those on the common prefix of enough neighbouring lines.
    fn common_boards(&self) -> CommonBoards {
        let mut boards = IndexSet::default();
        let games = (self.lines.len() / ONE_IN).clamp(MIN_GAMES, ENOUGH_GAMES);
        for window in self.lines.windows(games).step_by(games / 2) {
            let Some(shared) = self.shared(&window[0], &window[games - 1]) else { continue };
            let mut planes = self.start_of(&window[0]).planes;
            for word in self.words_of(&window[0]).iter().take(shared + 1) {
                boards.insert(planes.0);
                planes ^= *word.delta();
            }
        }
        CommonBoards::new(boards)
    }

    /// Finds the runs in this range of sorted lines. It walks the lines as a tree, so a common prefix is played only
    /// once.
    fn runs(&self, ranks: Range<usize>, boards: &CommonBoards) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        // `states` has the position at each ply of the previous line. `open` has the runs that contain that line, each
        // with its ply.
        let (mut states, mut open) = (Vec::<State>::new(), Vec::<(usize, Run)>::new());
        for rank in ranks.clone() {
            let line = &self.lines[rank];
            if let Some(later) = self.lines.get(rank + LINES_AHEAD) {
                prefetch(self.words_of(later).as_ptr().cast());
            }
            let shared = if rank == ranks.start { None } else { self.shared(&self.lines[rank - 1], line) };
            let Some(mut state) = (match shared {
                Some(shared) => states.get(shared).copied(),
                None => Some(self.start_of(line)),
            }) else {
                // This line repeats the previous one, so the open runs simply continue.
                continue;
            };
            let first_new = shared.unwrap_or(0);
            while let Some((_, run)) = open.pop_if(|(ply, _)| *ply >= first_new) {
                runs.push(Run { end: rank as u32, ..run });
            }
            states.truncate(first_new);
            for (ply, &word) in self.words_of(line).iter().enumerate().skip(first_new) {
                states.push(state);
                if let Some(board) = boards.index_of(&state.planes) {
                    let run = Run {
                        board: board as u32,
                        rights: Rights::from_state(&state),
                        word: word.0,
                        first: rank as u32,
                        end: 0,
                    };
                    if !open
                        .iter()
                        .any(|(_, earlier)| (earlier.board, earlier.rights) == (run.board, run.rights))
                    {
                        open.push((ply, run));
                    }
                }
                state.play(word);
            }
        }
        runs.extend(open.into_iter().map(|(_, run)| Run { end: ranks.end as u32, ..run }));
        runs
    }

    fn encode_reply(&self, runs: &[Run], out: &mut Vec<u8>) {
        let (mut totals, mut encoded, mut last_end) = (MoveTotals::default(), Vec::new(), 0);
        let mut highlights = Highlights::default();
        for run in runs {
            for line in &self.lines[run.first as usize..run.end as usize] {
                totals += MoveTotals::from_game(line.outcome, line.ratings, run.word != MoveWord::NONE.0);
                highlights += Highlights::from_game(line.game.into(), line.date, line.ratings);
            }
            put((run.first - last_end).into(), &mut encoded);
            put((run.end - run.first).into(), &mut encoded);
            last_end = run.end;
        }
        let has_highlights = totals.games() > FEW_GAMES;
        put(u64::from(runs[0].word) + if has_highlights { HAS_HIGHLIGHTS } else { 0 }, out);
        totals.encode(out);
        if has_highlights {
            highlights.encode(out);
            totals.encode_performances(out);
        }
        put(encoded.len() as u64, out);
        out.extend(encoded);
    }
}
