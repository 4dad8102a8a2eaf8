//! This module gathers all that the page shows of a repertoire: its tree of moves, its gaps and its departures.

use foldhash::HashMap;
use plyscan_engine::chess::{Keyword, MoveWord, State};
use serde::Serialize;

use super::book::{MoveOrder, PositionId};
use super::departures::{DepartureSummary, LeftBy};
use super::gaps::Gaps;
use super::read::Repertoire;

/// The most gaps, lapses and choices that are listed.
const MOST_LISTED: usize = 200;

#[derive(Serialize)]
pub struct Outline {
    positions: usize,
    warnings: Vec<String>,
    coverage: f64,
    unanswered: f64,
    departures: Vec<DepartureCount>,
    /// The moves of the book. A move comes after the one that it follows.
    tree: Vec<OutlineMove>,
    gaps: Vec<OutlineGap>,
    lapses: Vec<OutlineLapse>,
    choices: Vec<OutlineChoice>,
}

#[derive(Serialize)]
struct DepartureCount {
    left_by: &'static str,
    games: i64,
    score: Option<f64>,
}

/// A line, with the positions before and after it.
#[derive(Serialize)]
struct ShownLine {
    text: String,
    start: String,
    fen: String,
}

/// A move of the book, with the figures of the position after it. An entry without a move is a position from which games
/// of the repertoire start.
#[derive(Serialize)]
struct OutlineMove {
    /// The index of the entry for the position before the move.
    parent: Option<usize>,
    /// The move in SAN, with its number.
    text: Option<String>,
    fen: String,
    /// Whether the position is followed under another entry, which then has its figures.
    transposes: bool,
    incidence: f64,
    /// The incidence of the gaps in this position.
    gaps: f64,
    /// The games in which the repertoire's side or its opponent left the book here.
    own: i64,
    opponent: i64,
}

#[derive(Serialize)]
struct OutlineGap {
    line: ShownLine,
    incidence: f64,
    games: i64,
    score: Option<f64>,
}

#[derive(Serialize)]
struct OutlineLapse {
    /// The line to the position in which the move was played.
    line: ShownLine,
    played: String,
    book: Option<String>,
    games: i64,
    score: Option<f64>,
    cost: Option<f64>,
}

#[derive(Serialize)]
struct OutlineChoice {
    line: ShownLine,
    book: Option<String>,
}

impl Outline {
    pub(super) fn new(repertoire: &Repertoire, gaps: &Gaps, summary: &DepartureSummary) -> Outline {
        let (book, side) = (&repertoire.book, repertoire.side);
        let departures = LeftBy::ALL.iter().map(|&(left_by, name)| {
            let totals = summary.totals(|other| other == left_by);
            DepartureCount { left_by: name, games: totals.games(), score: totals.score(side) }
        });
        let listed_gaps = gaps.gaps.iter().take(MOST_LISTED).map(|gap| OutlineGap {
            line: shown(&gap.line),
            incidence: gap.incidence,
            games: gap.totals.games(),
            score: gap.totals.score(side),
        });
        let lapses = summary.lapses().into_iter().take(MOST_LISTED).map(|lapse| OutlineLapse {
            line: shown(&book.line_to(lapse.departure.position)),
            played: book[lapse.departure.position].state.san(lapse.departure.played),
            book: book.moves_text(lapse.departure.position),
            games: lapse.totals.games(),
            score: lapse.totals.score(side),
            cost: lapse.cost,
        });
        let choice = |id| OutlineChoice { line: shown(&book.line_to(id)), book: book.moves_text(id) };
        Outline {
            positions: book.len(),
            warnings: repertoire.warnings().to_vec(),
            coverage: gaps.coverage(),
            unanswered: gaps.unanswered(repertoire),
            departures: departures.collect(),
            tree: tree(repertoire, gaps, summary),
            gaps: listed_gaps.collect(),
            lapses: lapses.collect(),
            choices: repertoire.choice_positions().take(MOST_LISTED).map(choice).collect(),
        }
    }
}

/// Lists each position under the move that first reached it, so that its index is its id. The moves that transpose follow.
fn tree(repertoire: &Repertoire, gaps: &Gaps, summary: &DepartureSummary) -> Vec<OutlineMove> {
    let book = &repertoire.book;
    let mut departed: HashMap<(PositionId, LeftBy), i64> = HashMap::default();
    for (departure, totals) in &summary.by_departure {
        *departed.entry((departure.position, departure.left_by)).or_default() += totals.games();
    }
    let entry = |id: PositionId, reached: Option<(PositionId, MoveWord)>| {
        let games = |left_by| departed.get(&(id, left_by)).copied().unwrap_or(0);
        OutlineMove {
            parent: reached.map(|(before, _)| before.0),
            text: reached
                .map(|(before, word)| MoveOrder { start: book[before].state, words: vec![word] }.text()),
            fen: book[id].state.fen(),
            transposes: reached != book[id].first_reached,
            incidence: gaps.incidences[id.0],
            gaps: 0.0,
            own: games(LeftBy::Own),
            opponent: games(LeftBy::Opponent),
        }
    };
    let mut tree: Vec<OutlineMove> = book.ids().map(|id| entry(id, book[id].first_reached)).collect();
    gaps.gaps.iter().for_each(|gap| tree[gap.position.0].gaps += gap.incidence);
    for before in book.ids() {
        for &word in &book[before].moves {
            let after = book.find(&book[before].state.after(word));
            let transposing = after.filter(|&after| book[after].first_reached != Some((before, word)));
            tree.extend(transposing.map(|after| entry(after, Some((before, word)))));
        }
    }
    tree
}

fn shown(line: &MoveOrder) -> ShownLine {
    let end = line.words.iter().copied().fold(line.start, State::after);
    ShownLine { text: line.text(), start: line.start.fen(), fen: end.fen() }
}
