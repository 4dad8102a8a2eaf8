//! This module formats the result of a Paradox search as text or as JSON.
//!
//! Paradox is a game-tree search whose nodes have an entropy as well as a value. Both formats give the score, the
//! entropy, the chosen line and the number of nodes, and JSON can include the whole tree.

use plyscan_engine::chess::{MoveWord, State};
use plyscan_engine::measures::paradox::{Blockage, Evaluation, SearchNode};
use plyscan_engine::pgn;
use serde_json::json;

use super::rows::table::labelled_row;

fn line(start: &State, root: &SearchNode) -> String {
    let words: Vec<MoveWord> = root.trajectory().map(|node| node.last_move).collect();
    pgn::line_text(start, &words)
}

pub fn text(start: &State, root: &SearchNode, nodes: usize) -> String {
    // Adding zero turns a negative zero into a positive one, which prints without a sign.
    let score = root.value.worth().unwrap_or(0.0) + 0.0;
    let row = |label, value: String| labelled_row(label, 8, &[value], 0);
    row("score", format!("{score:.4}"))
        + &row("entropy", format!("{:.4}", root.entropy))
        + &row("line", line(start, root))
        + &row("nodes", nodes.to_string())
}

pub fn json(start: &State, root: &SearchNode, nodes: usize, with_tree: bool) -> String {
    let mut result = json!({
        "fen": start.fen(),
        "score": root.value.worth(),
        "entropy": root.entropy,
        "line": line(start, root),
        "nodes": nodes,
    });
    if with_tree {
        result["tree"] = tree(start, None, root);
    }
    format!("{result}\n")
}

fn tree(state: &State, san: Option<String>, node: &SearchNode) -> serde_json::Value {
    let value = match node.value {
        Evaluation::Finite(score) => json!({ "kind": "finite", "score": score, "is_bound": node.is_bound }),
        Evaluation::Uncertain { mean, entropy } => {
            json!({ "kind": "uncertain", "mean": mean, "entropy": entropy })
        }
        Evaluation::Oscillation(a, b) => json!({ "kind": "oscillation", "between": [a, b] }),
        Evaluation::Receipt { state, entropy, score } => {
            json!({ "kind": "receipt", "fen": state.fen(), "entropy": entropy, "static_score": score })
        }
        Evaluation::Blocked(Blockage::Entropy) => json!({ "kind": "blocked", "reason": "entropy" }),
        Evaluation::Blocked(Blockage::CannotBeatBest) => {
            json!({ "kind": "blocked", "reason": "cannot_beat_best" })
        }
    };
    let branch =
        |branch: &SearchNode| tree(&state.after(branch.last_move), Some(state.san(branch.last_move)), branch);
    let mut entry = json!({ "move": san, "entropy": node.entropy, "value": value });
    entry["branches"] = node.branches.iter().map(branch).collect();
    entry
}
