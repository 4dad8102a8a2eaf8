//! This module generates random queries with their expected values.
//!
//! The values are worked out ply by ply from the definitions of the operators, without the engine, so that tests can
//! compare the two.

use plyscan_engine::chess::{Keyword, Phase};
use rand::prelude::*;

use super::naive::{NaiveGame, atoms};

/// A query, and its value at each ply of each game.
#[derive(Clone)]
pub struct Case {
    pub text: String,
    pub values: Vec<Vec<bool>>,
}

/// Returns a case for each predicate that has a reference implementation.
pub fn atom_cases(traces: &[NaiveGame]) -> Vec<Case> {
    atoms()
        .into_iter()
        .map(|(text, naive)| Case { text, values: traces.iter().map(|trace| naive(trace)).collect() })
        .collect()
}

/// Computes an operator's value at one ply. It takes the operands' values at all plies, the ply, the operator's number,
/// and whether each ply is in the operator's phase.
type Rule = fn(&[&[bool]], usize, usize, &[bool]) -> bool;

fn any(values: &[bool]) -> bool {
    values.contains(&true)
}

fn all(values: &[bool]) -> bool {
    !values.contains(&false)
}

/// The text and the rule of each operator. `$A`, `$B` and `$C` stand for operands, `#` for the number and `@` for the
/// phase.
const OPERATORS: &[(&str, Rule)] = &[
    ("(not $A)", |p, k, _, _| !p[0][k]),
    ("($A and $B)", |p, k, _, _| p[0][k] && p[1][k]),
    ("($A && $B && !$C)", |p, k, _, _| p[0][k] && p[1][k] && !p[2][k]),
    ("($A or $B)", |p, k, _, _| p[0][k] || p[1][k]),
    ("($A or $B and $C)", |p, k, _, _| p[0][k] || (p[1][k] && p[2][k])),
    ("($A and $B or not $A and $C)", |p, k, _, _| if p[0][k] { p[1][k] } else { p[2][k] }),
    ("Ever($A)", |p, _, _, _| any(p[0])),
    ("Always($A)", |p, _, _, _| all(p[0])),
    ("Never($A)", |p, _, _, _| !any(p[0])),
    ("InPhase($A, @)", |p, _, _, phase| p[0].iter().zip(phase).any(|(&p, &phase)| p && phase)),
    ("Throughout($A, @)", |p, _, _, phase| {
        any(phase) && p[0].iter().zip(phase).all(|(&p, &phase)| p || !phase)
    }),
    ("Between($A, #, 64)", |p, _, n, _| (n..=64).any(|k| p[0].get(k) == Some(&true))),
    ("AtPly($A, #)", |p, _, n, _| p[0].get(n) == Some(&true)),
    ("AtEnd($A)", |p, _, _, _| p[0][p[0].len() - 1]),
    ("Streak($A, #)", |p, _, n, _| p[0].windows(n).any(all)),
    ("(Count($A) > #)", |p, _, n, _| p[0].iter().filter(|&&p| p).count() > n),
    ("(Count($A) < #)", |p, _, n, _| p[0].iter().filter(|&&p| p).count() < n),
    ("(# != Count($A))", |p, _, n, _| p[0].iter().filter(|&&p| p).count() != n),
    ("Prev($A)", |p, k, _, _| k > 0 && p[0][k - 1]),
    ("Next($A)", |p, k, _, _| p[0].get(k + 1) == Some(&true)),
    ("Once($A)", |p, k, _, _| any(&p[0][..=k])),
    ("Later($A)", |p, k, _, _| any(&p[0][k + 1..])),
    ("Became($A)", |p, k, _, _| k > 0 && p[0][k] && !p[0][k - 1]),
    ("Ceased($A)", |p, k, _, _| k > 0 && !p[0][k] && p[0][k - 1]),
    ("Held($A, #)", |p, k, n, _| k + 1 >= n && all(&p[0][k + 1 - n..=k])),
    ("Within($A, #)", |p, k, n, _| any(&p[0][k.saturating_sub(n)..k])),
    ("Until($A, $B)", |p, k, _, _| (k..p[0].len()).find(|&j| p[1][j] || !p[0][j]).is_some_and(|j| p[1][j])),
    ("(not not Line($A, $B, $C))", |p, k, _, _| k >= 2 && p[0][k - 2] && p[1][k - 1] && p[2][k]),
    ("Sequence($A, $B, $C)", |p, k, _, _| {
        p[2][k] && (0..k).rfind(|&j| p[1][j]).is_some_and(|j| any(&p[0][..j]))
    }),
    ("Sequence($A, Line($B, $C))", |p, k, _, _| k >= 1 && p[2][k] && p[1][k - 1] && any(&p[0][..k - 1])),
];

pub fn random_case(rng: &mut StdRng, atoms: &[Case], traces: &[NaiveGame], depth: usize) -> Case {
    if depth == 0 || rng.random_bool(0.15) {
        let atom = atoms.choose(rng).unwrap();
        return Case { text: format!("({})", atom.text), values: atom.values.clone() };
    }
    let (form, rule) = *OPERATORS.choose(rng).unwrap();
    let (number, (phase, phase_name)) =
        (*[1, 2, 3, 7, 20, 63, 64, 65].choose(rng).unwrap(), *Phase::ALL.choose(rng).unwrap());
    let mut text = form.replace('#', &number.to_string()).replace('@', phase_name);
    let mut operands = Vec::new();
    for name in ["$A", "$B", "$C"].into_iter().filter(|name| form.contains(name)) {
        let operand = random_case(rng, atoms, traces, depth - 1);
        text = text.replace(name, &operand.text);
        operands.push(operand);
    }
    let is_quantifier =
        ["Ever", "Always", "Never", "InPhase", "Throughout", "Between", "At", "Streak", "Count"]
            .iter()
            .any(|name| form.contains(name));
    let of_game = |(game, trace): (usize, &NaiveGame)| {
        let values: Vec<&[bool]> = operands.iter().map(|operand| &operand.values[game][..]).collect();
        let in_phase: Vec<bool> = trace.phases.iter().map(|&found| found == phase).collect();
        let value = |k| rule(&values, k, number, &in_phase);
        if is_quantifier { vec![value(0); in_phase.len()] } else { (0..in_phase.len()).map(value).collect() }
    };
    Case { text, values: traces.iter().enumerate().map(of_game).collect() }
}
