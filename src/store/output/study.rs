//! This module formats the results of the king-attack study as plain-text tables with verdicts.
//!
//! The study compares channels, which are ways to encode the attack on a king as a vector. The tables show how well
//! each channel's change under a move predicts that the move is illegal, how much variance is explained, and how long
//! each channel takes to compute. The verdicts come from fixed thresholds.

use std::fmt::Write;

use plyscan_engine::measures::king_attack::IRREPS;

use super::rows::table::labelled_row;
use crate::analysis::study::{CHANNELS, RAYS, SLICES, Study, VIEWS};

fn shown(value: Option<f64>) -> String {
    value.map_or_else(|| "undefined".to_owned(), |value| format!("{value:.3}"))
}

fn row(label: &str, values: &[impl AsRef<str>]) -> String {
    labelled_row(label, 10, values, 10)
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
    text += "\nMean variance explained\n";
    for (name, only_checks) in [("laplacian", false), ("  in check", true)] {
        let variance = study.laplacian_variance(only_checks);
        let verdict = variance.map_or("", |share| if share < 0.8 { "unfaithful" } else { "faithful" });
        let _ = writeln!(text, "{}  {verdict}", row(name, &[shown(variance)]).trim_end());
    }
    for (irrep, name) in IRREPS.iter().enumerate() {
        text += &row(name, &[shown(study.irrep_variance(irrep))]);
    }
    text += "\nMicroseconds a call\n";
    text += &row("", &CHANNELS);
    for (name, only_checks) in [("all", false), ("in check", true)] {
        text += &row(name, &[0, 1, RAYS].map(|channel| shown(study.time(channel, only_checks))));
    }
    text
}

/// Formats the correlations and the verdicts for the view with this index in [`VIEWS`].
fn view_text(study: &Study, view: usize) -> String {
    let mut text = row("slice", &[&["n"], &CHANNELS[..]].concat());
    for slice in SLICES {
        let [laplacian, d4, rays] = [0, 1, RAYS].map(|channel| shown(study.rho(view, channel, slice)));
        text += &row(slice, &[study.size(slice).0.to_string(), laplacian, d4, rays]);
    }
    let irrep_rhos = (0..IRREPS.len()).map(|irrep| shown(study.rho(view, CHANNELS.len() + irrep, "all")));
    text += &row("irrep", &IRREPS);
    text += &row("all", &irrep_rhos.collect::<Vec<_>>());
    for (a, b) in [(0, 1), (0, RAYS), (1, RAYS)] {
        let correlation = study.correlation(view, a, b);
        let verdict = match correlation {
            Some(value) if value.abs() > 0.5 => " (redundant)",
            Some(value) if value.abs() < 0.2 => " (independent)",
            _ => "",
        };
        let (a, b) = (CHANNELS[a], CHANNELS[b]);
        let _ = writeln!(text, "correlation of {a} and {b}: {}{verdict}", shown(correlation));
    }
    let largest = [0, 1, RAYS].map(|channel| study.largest_rho(view, channel));
    for (channel, (name, rho)) in CHANNELS.iter().zip(largest).enumerate() {
        let verdict = match rho {
            None => "undefined",
            Some(rho) if rho > 0.3 => "viable",
            Some(rho) if rho < 0.1 => "null",
            Some(_) => "ambiguous",
        };
        let baseline = match channel {
            RAYS => "the baseline",
            _ if rho > largest[RAYS] => "beats the rays",
            _ => "does not beat the rays",
        };
        let _ = writeln!(text, "verdict on {name}: {verdict}, largest |rho| {}; {baseline}", shown(rho));
    }
    text
}
