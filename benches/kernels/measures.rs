//! This benchmark times one call of each measure of a position.

use std::hint::black_box;
use std::time::Duration;

use criterion::Criterion;
use plyscan_engine::chess::{Game, State};
use plyscan_engine::measures::king_attack::{DEFAULT_EIGENSPACES, KingAttack};
use plyscan_engine::measures::paradox::{self, Constants, SearchRequest};
use plyscan_engine::measures::power::{ControlField, Weights};

pub fn run(criterion: &mut Criterion, games: &[Game]) {
    let spread = games.iter().step_by(games.len().div_ceil(200));
    let states: Vec<State> = spread.flat_map(|game| game.moves().plies()).map(|ply| ply.state).collect();
    let checks: Vec<State> =
        states.iter().copied().filter(|state| state.planes.in_check(state.turn)).collect();
    let mut group = criterion.benchmark_group("measure");
    group.sample_size(20).measurement_time(Duration::from_secs(1));
    let mut each = |name: &str, states: &[State], call: &dyn Fn(&State)| {
        let mut next = states.iter().cycle();
        group.bench_function(name, |bencher| bencher.iter(|| next.next().map(call)));
    };
    let (weights, attack) =
        (Weights::default(), |state: &State| KingAttack { planes: state.planes, defender: state.turn });
    each("pop_basic", &states, &|state| _ = black_box(ControlField::new(state, &weights).basic(state.turn)));
    each("pop", &states, &|state| _ = black_box(ControlField::new(state, &weights).expanded(state.turn)));
    each("pop_terms", &states, &|state| _ = black_box(ControlField::new(state, &weights).terms(state.turn)));
    each("king_laplacian_in_check", &checks, &|state| {
        _ = black_box(attack(state).laplacian(DEFAULT_EIGENSPACES))
    });
    each("king_d4", &states, &|state| _ = black_box(attack(state).d4()));
    each("king_rays", &checks, &|state| _ = black_box(attack(state).rays()));
    each("paradox_score", &states, &|state| {
        _ = black_box(paradox::evaluate(&state.to_chess().unwrap(), &Constants::default()))
    });
    let scattered: Vec<State> = states.iter().copied().step_by(997).collect();
    each("paradox_depth_3", &scattered, &|state| {
        _ = black_box(paradox::search(
            &state.to_chess().unwrap(),
            &SearchRequest { depth: 3, ..SearchRequest::default() },
        ))
    });
}
