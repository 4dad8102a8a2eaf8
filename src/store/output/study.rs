//! Formats the results of the king-attack study as plain-text tables with verdicts.
//!
//! The study compares channels, which are ways to encode the attack on a king as a vector. The tables show how well
//! each channel's change under a move predicts that the move is illegal, how much variance is explained, and how long
//! each channel takes to compute.

use std::fmt::Write;

use plyscan_engine::measures::king_attack::IRREPS;

use crate::analysis::study::{CHANNELS, RAYS, SLICES, Study, VIEWS};
use crate::analysis::verdicts;

fn shown(value: Option<f64>) -> String {
    value.map_or_else(|| "undefined".to_owned(), |value| format!("{value:.3}"))
}

fn cells(cells: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    cells.into_iter().map(|cell| format!("{cell:>11}")).collect()
}

pub fn text(study: &Study) -> String {
    let (moves, illegal) = study.size("all");
    let mut text = format!(
        "{} positions, {moves} pseudo-legal moves, {illegal} of which leave the king attacked\n",
        study.positions()
    );
    for (view, name) in VIEWS.iter().enumerate() {
        let _ = writeln!(text, "\nView {name}: Spearman's rho between the cosine and an attacked king");
        text += &view_text(study, view);
    }
    let _ = writeln!(text, "\nMean variance explained");
    for (name, only_checks) in [("laplacian", false), ("  in check", true)] {
        let variance = study.laplacian_variance(only_checks);
        let verdict = variance.map_or("", verdicts::of_variance);
        let _ = writeln!(text, "{name:<10}{}  {verdict}", cells([shown(variance)]));
    }
    for (irrep, name) in IRREPS.iter().enumerate() {
        let _ = writeln!(text, "{name:<10}{}", cells([shown(study.irrep_variance(irrep))]));
    }
    let _ = writeln!(text, "\nMicroseconds a call\n{:<10}{}", "", cells(CHANNELS));
    for (name, only_checks) in [("all", false), ("in check", true)] {
        let _ = writeln!(
            text,
            "{name:<10}{}",
            cells((0..CHANNELS.len()).map(|channel| shown(study.time(channel, only_checks))))
        );
    }
    text
}

/// Formats the correlations and the verdicts for the view with this index in [`VIEWS`].
fn view_text(study: &Study, view: usize) -> String {
    let rhos = SLICES.map(|slice| [0, 1, RAYS].map(|channel| study.rho(view, channel, slice)));
    let mut text = format!("{:<10}{}{}\n", "slice", cells(["n"]), cells(CHANNELS));
    for (slice, rhos) in SLICES.iter().zip(rhos) {
        let _ = writeln!(text, "{slice:<10}{}{}", cells([study.size(slice).0]), cells(rhos.map(shown)));
    }
    let of_irreps = (0..IRREPS.len()).map(|irrep| shown(study.rho(view, CHANNELS.len() + irrep, "all")));
    let _ = writeln!(text, "{:<10}{}\n{:<10}{}", "irrep", cells(IRREPS), "all", cells(of_irreps));
    for (a, b) in [(0, 1), (0, RAYS), (1, RAYS)] {
        let correlation = study.correlation(view, a, b);
        let verdict =
            correlation.and_then(verdicts::of_pair).map_or(String::new(), |word| format!(" ({word})"));
        let _ = writeln!(
            text,
            "correlation of {} and {}: {}{verdict}",
            CHANNELS[a],
            CHANNELS[b],
            shown(correlation)
        );
    }
    let largest = [0, 1, RAYS].map(|channel| study.largest_rho(view, channel));
    for (channel, name) in CHANNELS.iter().enumerate() {
        let verdict = verdicts::of_channel(largest[channel]);
        let baseline = match channel {
            RAYS => "the baseline",
            _ if largest[channel] > largest[RAYS] => "beats the rays",
            _ => "does not beat the rays",
        };
        let _ = writeln!(
            text,
            "verdict on {name}: {verdict}, largest |rho| {}; {baseline}",
            shown(largest[channel])
        );
    }
    text
}
