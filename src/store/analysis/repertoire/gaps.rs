//! This module finds the replies that a repertoire lacks, and how likely each is.
//!
//! The first position has an *incidence* of 1. The book's own moves share a position's incidence equally, and the
//! opponent's moves share it by their games. A move that leads out of the book is a *gap*. A line ends at a position
//! without book moves, and at one that it has passed before.
//!
//! The incidence of a position is summed over all move orders before it is passed on, so transpositions cost nothing.
//! Only among positions that can all be reached from each other are the paths followed one by one.

use foldhash::HashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use plyscan_engine::chess::MoveWord;
use plyscan_engine::error::Invalid;
use shakmaty::Position;

use super::book::{MoveOrder, PositionId};
use super::read::Repertoire;
use crate::Result;
use crate::analysis::explorer::MoveCounter;
use crate::corpus::MoveTotals;

/// The most steps along paths on which positions can repeat.
const MOST_REPEATABLE_STEPS: usize = 5_000_000;

#[derive(Debug, thiserror::Error)]
#[error("the repertoire has too many ways to repeat a position, so its gaps cannot be weighed")]
struct TooManyRepetitions;

impl Invalid for TooManyRepetitions {}

/// A reply that the book lacks.
pub struct Gap {
    /// The position in which the reply is played.
    pub position: PositionId,
    pub word: MoveWord,
    /// The likeliest order of moves that ends with the reply.
    pub line: MoveOrder,
    pub incidence: f64,
    /// The results of the games that have the reply.
    pub totals: MoveTotals,
}

pub struct Gaps {
    /// The gaps, the likeliest first.
    pub gaps: Vec<Gap>,
    /// The incidence of each position of the book.
    pub incidences: Vec<f64>,
}

/// A move from a position of the book.
struct Continuation {
    word: MoveWord,
    /// The share of the position's incidence that goes to this move.
    share: f64,
    /// The position after the move, or `None` if that is not in the book.
    next: Option<PositionId>,
    totals: MoveTotals,
}

/// The incidence that has come to a position or a gap.
#[derive(Clone, Copy, Default)]
struct Flow {
    incidence: f64,
    /// The incidence of the likeliest order of moves, and the index of that order's last step.
    likeliest: (f64, Option<usize>),
}

impl Flow {
    fn add(&mut self, more: Flow) {
        self.incidence += more.incidence;
        if more.likeliest.0 > self.likeliest.0 {
            self.likeliest = more.likeliest;
        }
    }
}

struct Weighing {
    continuations: Vec<Vec<Continuation>>,
    /// For each position, this holds the number of the set of positions that can all be reached from each other.
    components: Vec<usize>,
    /// The flow that has come to each position from outside its component.
    entering: Vec<Flow>,
    incidences: Vec<f64>,
    /// The flow of each gap, by its position and its offset among the continuations there.
    gaps: HashMap<(PositionId, usize), Flow>,
    /// Each step of a move order is a move, and the index of the step before it.
    steps: Vec<(MoveWord, Option<usize>)>,
    is_on_path: Vec<bool>,
    repeatable_steps: usize,
}

impl Gaps {
    pub fn find(repertoire: &Repertoire, counter: MoveCounter<'_>) -> Result<Gaps> {
        let (book, continuations) = (&repertoire.book, continuations(repertoire, counter)?);
        let order = components_in_order(&continuations);
        let mut weighing = Weighing {
            continuations,
            components: vec![0; book.len()],
            entering: vec![Flow::default(); book.len()],
            incidences: vec![0.0; book.len()],
            gaps: HashMap::default(),
            steps: Vec::new(),
            is_on_path: vec![false; book.len()],
            repeatable_steps: 0,
        };
        for (number, component) in order.iter().enumerate() {
            component.iter().for_each(|id| weighing.components[id.0] = number);
        }
        weighing.entering[book.root().0] = Flow { incidence: 1.0, likeliest: (1.0, None) };
        order.into_iter().flatten().try_for_each(|id| weighing.pass_on(id))?;

        let gap = |(&(position, offset), flow): (&(PositionId, usize), &Flow)| {
            let Continuation { word, totals, .. } = weighing.continuations[position.0][offset];
            let steps = std::iter::successors(flow.likeliest.1, |&step| weighing.steps[step].1);
            let mut words: Vec<MoveWord> = steps.map(|step| weighing.steps[step].0).collect();
            words.reverse();
            Gap {
                position,
                word,
                line: MoveOrder { start: book[book.root()].state, words },
                incidence: flow.incidence,
                totals,
            }
        };
        let mut gaps: Vec<Gap> = weighing.gaps.iter().map(gap).collect();
        gaps.sort_by(|a, b| {
            b.incidence.total_cmp(&a.incidence).then((a.position, a.word.0).cmp(&(b.position, b.word.0)))
        });
        Ok(Gaps { gaps, incidences: weighing.incidences })
    }

    /// Returns the incidence of the positions in which the repertoire's side is to move, could move, and has no move in the
    /// book. They are no gaps, as the book has them.
    pub fn unanswered(&self, repertoire: &Repertoire) -> f64 {
        let book = &repertoire.book;
        let can_move = |id: PositionId| {
            book[id].state.to_chess().is_some_and(|position| !position.legal_moves().is_empty())
        };
        let ends =
            book.ids().filter(|&id| repertoire.is_own_turn(id) && book[id].moves.is_empty() && can_move(id));
        ends.fold(0.0, |sum, id| sum + self.incidences[id.0])
    }

    /// Returns 1 less the incidence of all gaps.
    pub fn coverage(&self) -> f64 {
        (1.0 - self.gaps.iter().map(|gap| gap.incidence).sum::<f64>()).max(0.0)
    }
}

/// Returns the moves that are followed from each position. One pass over the games counts all the opponent's moves.
fn continuations(repertoire: &Repertoire, mut counter: MoveCounter<'_>) -> Result<Vec<Vec<Continuation>>> {
    let book = &repertoire.book;
    let is_counted = |id: PositionId| !repertoire.is_own_turn(id) && !book[id].moves.is_empty();
    let states: Vec<_> = book.ids().filter(|&id| is_counted(id)).map(|id| book[id].state).collect();
    let mut counted = counter.count(&states)?.into_iter();
    let of_position = |id: PositionId| {
        let moves: Vec<(MoveWord, i64, MoveTotals)> = if is_counted(id) {
            let played = counted.next().unwrap_or_default().moves;
            played.into_iter().map(|(word, record)| (word, record.totals.games(), record.totals)).collect()
        } else {
            book[id].moves.iter().map(|&word| (word, 1, MoveTotals::default())).collect()
        };
        let all: i64 = moves.iter().map(|&(_, weight, _)| weight).sum();
        let continuation = |(word, weight, totals)| Continuation {
            word,
            share: weight as f64 / all as f64,
            next: book.find(&book[id].state.after(word)),
            totals,
        };
        moves.into_iter().map(continuation).collect()
    };
    Ok(book.ids().map(of_position).collect())
}

/// Groups the positions that can all be reached from each other. No move leads from a group to an earlier one.
fn components_in_order(continuations: &[Vec<Continuation>]) -> Vec<Vec<PositionId>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(continuations.len(), continuations.len());
    continuations.iter().for_each(|_| _ = graph.add_node(()));
    for (from, moves) in continuations.iter().enumerate() {
        for next in moves.iter().filter_map(|continuation| continuation.next) {
            graph.add_edge(NodeIndex::new(from), NodeIndex::new(next.0), ());
        }
    }
    let positions = |nodes: Vec<NodeIndex>| nodes.into_iter().map(|node| PositionId(node.index())).collect();
    kosaraju_scc(&graph).into_iter().rev().map(positions).collect()
}

impl Weighing {
    /// Passes the flow that enters at a position along every path within its component that repeats no position.
    fn pass_on(&mut self, entrance: PositionId) -> Result<()> {
        let flow = self.entering[entrance.0];
        if flow.incidence == 0.0 {
            return Ok(());
        }
        // Each entry is a position, its flow, and the offset of the next continuation to follow.
        let mut path = vec![(entrance, flow, 0)];
        while let Some((position, flow, offset)) = path.pop() {
            if offset == 0 {
                self.incidences[position.0] += flow.incidence;
            }
            let continuation = self.continuations[position.0].get(offset);
            self.is_on_path[position.0] = continuation.is_some();
            let Some(&Continuation { word, share, next, .. }) = continuation else { continue };
            path.push((position, flow, offset + 1));

            self.steps.push((word, flow.likeliest.1));
            let passed = Flow {
                incidence: flow.incidence * share,
                likeliest: (flow.likeliest.0 * share, Some(self.steps.len() - 1)),
            };
            match next {
                None => self.gaps.entry((position, offset)).or_default().add(passed),
                Some(next) if self.components[next.0] != self.components[position.0] => {
                    self.entering[next.0].add(passed)
                }
                Some(next) if !self.is_on_path[next.0] => path.push((next, passed, 0)),
                Some(_) => {}
            }
            self.repeatable_steps += usize::from(position != entrance);
            if self.repeatable_steps > MOST_REPEATABLE_STEPS {
                return Err(TooManyRepetitions.into());
            }
        }
        Ok(())
    }
}
