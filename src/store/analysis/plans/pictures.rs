//! This module chooses a board and the arrows for each picture of some plans.

use plyscan_engine::chess::{MoveWord, Planes};
use shakmaty::Color;

use super::plan::PlanKind;
use super::ranking::RankedPlan;
use crate::analysis::report::{Arrow, Picture};

/// The names of the arrows' colours, by their indices.
const COLOURS: [&str; 4] = ["green", "blue", "red", "orange"];
/// The picture of all a side's plans has at most so many of each kind, in one colour.
const IN_OVERVIEW: [(PlanKind, usize); 4] =
    [(PlanKind::Break, 3), (PlanKind::Route, 3), (PlanKind::Exchange, 1), (PlanKind::Advance, 1)];
/// A board counts as this much further from the others for each plan whose piece does not stand where the plan begins.
const MISSING_PIECE_DISTANCE: f64 = 4.0;

/// The boards on which plans may be drawn, each with its mean distance from the others.
pub struct Boards(Vec<(Planes, f64)>);

impl Boards {
    pub fn new(boards: &[Planes]) -> Boards {
        let mean_distance = |board: &Planes| {
            boards.iter().map(|other| f64::from(board.distance_to(other))).sum::<f64>() / boards.len() as f64
        };
        Boards(boards.iter().map(|board| (*board, mean_distance(board))).collect())
    }

    /// Draws plans, each in the colour with its index, on the most typical board that suits them.
    fn picture(&self, plans: &[(&RankedPlan, usize)], caption: String, bottom: Color) -> Picture {
        let steps = |ranked: &RankedPlan| ranked.tally.model.played.steps();
        let starts: Vec<_> =
            plans.iter().map(|(ranked, _)| (steps(ranked)[0].0, ranked.plan.piece())).collect();
        let cost = |&(board, distance): &(Planes, f64)| {
            let missing = starts.iter().filter(|&&(square, piece)| board.piece_at(square) != Some(piece));
            distance + MISSING_PIECE_DISTANCE * missing.count() as f64
        };
        let board = self
            .0
            .iter()
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))
            .map_or(Planes::EMPTY, |&(board, _)| board);
        let arrows = plans.iter().flat_map(|&(ranked, colour)| {
            steps(ranked).into_iter().map(move |(from, to)| Arrow { from, to, colour })
        });
        Picture { caption, board, bottom, last_move: MoveWord::NONE, arrows: arrows.collect() }
    }

    /// Draws the first few plans of one side and kind, each in a colour of its own.
    pub fn of_one_kind<'a>(&self, plans: impl Iterator<Item = &'a RankedPlan>, side: Color) -> Picture {
        let drawn: Vec<_> = plans.zip(0..COLOURS.len()).collect();
        let key: Vec<String> =
            drawn.iter().map(|(ranked, colour)| format!("{}: {}", COLOURS[*colour], ranked.plan)).collect();
        self.picture(&drawn, key.join(", "), side)
    }

    /// Draws a side's main plans, with a colour for each kind.
    pub fn overview<'a>(&self, plans: impl Iterator<Item = &'a RankedPlan> + Clone, side: Color) -> Picture {
        let mut drawn = Vec::new();
        for (colour, (kind, most)) in IN_OVERVIEW.into_iter().enumerate() {
            let of_kind =
                plans.clone().filter(|ranked| (ranked.plan.side, ranked.plan.kind()) == (side, kind));
            drawn.extend(of_kind.take(most).map(|ranked| (ranked, colour)));
        }
        self.picture(&drawn, side.fold_wb("White's plans", "Black's plans").to_owned(), Color::White)
    }
}
