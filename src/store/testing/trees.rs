//! This module makes random games with variations, together with each of their lines as a game.
//!
//! Both texts are written here from shakmaty's moves, so the lines do not depend on how plyscan reads a tree.

use std::fmt::Write;

use plyscan_engine::chess::State;
use plyscan_engine::testing::{passed, random_line, random_start};
use rand::prelude::*;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move, Position};

/// A move of a tree.
#[derive(Clone)]
struct Step {
    /// The number of the node that the move leads to. The first position is node 0.
    node: usize,
    /// The move in SAN, with its glyph and its comment.
    text: String,
    played: Option<Move>,
}

pub struct FlatLine {
    /// The line as the PGN of a game.
    pub pgn: String,
    /// The node at each ply.
    pub nodes: Vec<usize>,
}

pub struct RandomTree {
    pub pgn: String,
    /// The lines, in the order in which their variations open.
    pub lines: Vec<FlatLine>,
}

impl RandomTree {
    /// Returns the lowest line that has the node at a ply of a line.
    pub fn owner(&self, line: usize, ply: usize) -> usize {
        self.lines
            .iter()
            .position(|other| other.nodes.get(ply) == Some(&self.lines[line].nodes[ply]))
            .unwrap()
    }
}

struct Writer<'a> {
    rng: &'a mut StdRng,
    text: String,
    lines: Vec<Vec<Step>>,
    nodes: usize,
    /// The chance that a variation follows a move of the main line.
    branching: f64,
}

pub fn random_tree(rng: &mut StdRng) -> RandomTree {
    let start = random_start(rng);
    let (plies, branching) =
        (*[0, 3, 12, 40, 70, 130].choose(rng).unwrap(), *[0.0, 0.05, 0.2].choose(rng).unwrap());
    let (result, rating) =
        (["1-0", "0-1", "1/2-1/2"].choose(rng).unwrap(), [1500, 2400].choose(rng).unwrap());
    let mut tags =
        format!("[Event \"Open\"]\n[Result \"{result}\"]\n[WhiteElo \"{rating}\"]\n[TimeControl \"60+1\"]\n");
    if start != Chess::default() {
        writeln!(tags, "[FEN \"{}\"]", State::from_chess(&start).fen()).unwrap();
    }
    let mut writer = Writer { rng, text: String::new(), lines: Vec::new(), nodes: 0, branching };
    writer.write_line(start, Vec::new(), plies, 0);
    let flat = |steps: &Vec<Step>| FlatLine {
        pgn: format!(
            "{tags}\n{} {result}\n\n",
            steps.iter().map(|step| &*step.text).collect::<Vec<_>>().join(" ")
        ),
        nodes: [0].into_iter().chain(steps.iter().map(|step| step.node)).collect(),
    };
    RandomTree {
        pgn: format!("{tags}\n{} {result}\n\n", writer.text),
        lines: writer.lines.iter().map(flat).collect(),
    }
}

impl Writer<'_> {
    /// Writes a line that goes on from `steps` for at most `plies` half-moves.
    fn write_line(&mut self, mut position: Chess, mut steps: Vec<Step>, plies: usize, depth: usize) {
        let number = self.lines.len();
        self.lines.push(Vec::new());
        let (shuffles, has_notes) = (self.rng.random_bool(0.2), self.rng.random_bool(0.4));
        for left in (0..plies).rev() {
            let before = position.clone();
            let Some((played, mut text)) = self.play(&mut position, &steps, shuffles, left == 0) else {
                break;
            };
            if has_notes {
                text += &self.notes();
            }
            write!(self.text, " {text}").unwrap();
            while depth < 4 && self.rng.random_bool(self.branching) {
                let plies = *[1, 1, 2, 5, 14].choose(self.rng).unwrap();
                self.text += " (";
                self.write_line(before.clone(), steps.clone(), plies, depth + 1);
                self.text += ")";
            }
            self.nodes += 1;
            steps.push(Step { node: self.nodes, text, played });
        }
        self.lines[number] = steps;
    }

    /// Plays a move, and returns it with its SAN. A line that `shuffles` takes moves back, and so repeats positions.
    fn play(
        &mut self,
        position: &mut Chess,
        steps: &[Step],
        shuffles: bool,
        is_last: bool,
    ) -> Option<(Option<Move>, String)> {
        let legal = position.legal_moves();
        if !legal.is_empty() && !position.is_check() && self.rng.random_bool(0.02) {
            *position = passed(position.clone());
            return Some((None, ["--", "Z0"].choose(self.rng).unwrap().to_string()));
        }
        let earlier = steps.len().checked_sub(2).and_then(|index| steps[index].played).filter(|_| shuffles);
        let back = legal.iter().copied().find(|m| {
            earlier.is_some_and(|earlier| Some(m.to()) == earlier.from() && m.from() == Some(earlier.to()))
        });
        let played = back.or_else(|| {
            random_line(self.rng, position.clone(), if is_last { 1 } else { 2 }).1.first().copied()
        })?;
        Some((Some(played), SanPlus::from_move_and_play_unchecked(position, played).to_string()))
    }

    fn notes(&mut self) -> String {
        let (eval, seconds) = (self.rng.random_range(-500..500), self.rng.random_range(0..60));
        match self.rng.random_range(0..6) {
            0 => " $3".to_owned(),
            1 => " { A real zugzwang (or not) }".to_owned(),
            2 => format!(" {{ [%clk 0:00:{seconds:02}] }}"),
            _ => format!(" {{ [%eval {:.2}] [%clk 0:00:{seconds:02}] }}", f64::from(eval) / 100.0),
        }
    }
}
