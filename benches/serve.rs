//! This benchmark measures what HTTP adds to a step of the explorer, and how the server bears twenty clients:
//!
//! ```text
//! cargo bench --bench serve -- CORPUS
//! ```

#[allow(dead_code)]
#[path = "shared/timing.rs"]
mod timing;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use plyscan::{Corpus, ExploreOptions, Query};
use ureq::Agent;

use crate::timing::{heading, heap_kib, row};

const TOKEN: &str = "benchmark";
const CLIENTS: usize = 20;
const LOAD: Duration = Duration::from_secs(60);
/// Each comparison is repeated for so long.
const TURNS: Duration = Duration::from_secs(3);

/// Moves and a filter: the start, a line that the position index lists, and one too rare for it.
const STEPS: [(&str, &str); 5] = [
    ("", ""),
    ("e2e4 c7c5 g1f3 d7d6", ""),
    ("a2a3 h7h6 h2h3", ""),
    ("e2e4 c7c5", "both_elo_ge(2500) and year >= 2000"),
    ("e2e4 c7c5", "opposite_castled"),
];
const BESIDE_MOVES: [&str; 3] = ["api/explore/names", "api/explore/trend", "api/explore/games"];
const SEARCHES: [&str; 3] = ["queens_off and passed_pawn(white)", "back_rank_mate", "carlsbad"];

struct Server {
    process: Child,
    /// Up to the slash after the port.
    address: String,
}

/// It keeps its connection, as a browser does.
struct Client<'a> {
    agent: Agent,
    server: &'a Server,
}

fn main() {
    let path = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let path = path.unwrap_or("data/sample.pgn".to_owned());
    let corpus = Corpus::open_or_compile(&path).unwrap();
    let server = Server::start(&path);
    steps(&corpus, &server.client());
    load(&server, corpus.games());
}

fn steps(corpus: &Corpus, client: &Client<'_>) {
    let columns = [
        "Moves",
        "Filter",
        "Library call",
        "Plain request",
        "Step",
        "Step over their sum",
        "Names",
        "Trend",
        "Games",
    ];
    heading(&format!("A step of the explorer, in {} games", corpus.games()), &columns);
    for (moves, filter) in STEPS {
        let call = || {
            let mut options = ExploreOptions::default();
            options.filter = (!filter.is_empty()).then(|| Query::parse(filter).unwrap());
            corpus.explore(moves, &options).unwrap();
        };
        let step = |route| client.get(route, &[("moves", moves), ("where", filter)]).unwrap();
        let [call, plain, over_http] =
            medians([&call, &|| client.get("", &[]).unwrap(), &|| step("api/explore")]);
        let ratio = format!("{:.2}", over_http.div_duration_f64(call + plain));
        let [names, trend, games] = BESIDE_MOVES.map(|route| shown(medians([&|| step(route)])[0]));
        row(&[
            &moves,
            &filter,
            &shown(call),
            &shown(plain),
            &shown(over_http),
            &ratio,
            &names,
            &trend,
            &games,
        ]);
    }

    heading(
        "Lichess's route",
        &["Moves", "`explore` and `top_games`", "Plain request", "`/masters`", "Over their sum"],
    );
    for (moves, _) in STEPS.into_iter().filter(|(_, filter)| filter.is_empty()) {
        let calls = || {
            corpus.explore(moves, &ExploreOptions::default()).unwrap();
            let games = corpus.top_games(moves, &ExploreOptions::default()).unwrap();
            games.limit(15).for_each(|batch| drop(batch.unwrap()));
        };
        let masters = || client.get("masters", &[("play", &moves.replace(' ', ","))]).unwrap();
        let [calls, plain, over_http] = medians([&calls, &|| client.get("", &[]).unwrap(), &masters]);
        let ratio = format!("{:.2}", over_http.div_duration_f64(calls + plain));
        row(&[&moves, &shown(calls), &shown(plain), &shown(over_http), &ratio]);
    }
}

/// They take turns, so that the machine's moods touch all alike.
fn medians<const N: usize>(works: [&dyn Fn(); N]) -> [Duration; N] {
    let (mut times, started) = ([const { Vec::new() }; N], Instant::now());
    while started.elapsed() < TURNS || times[0].len() < 5 {
        for (work, times) in works.iter().zip(&mut times) {
            let started = Instant::now();
            work();
            times.push(started.elapsed());
        }
    }
    times.map(|mut times| {
        times.sort();
        times[times.len() / 2]
    })
}

fn shown(time: Duration) -> String {
    format!("{:.2} ms", 1000.0 * time.as_secs_f64())
}

/// For two minutes, as the first also starts the server's threads and fills its caches.
fn load(server: &Server, games: u64) {
    heading(
        &format!("{CLIENTS} clients"),
        &["Minute", "Requests", "Errors", "Heap in MB, the mean of each 10 s"],
    );
    for minute in 1..=2 {
        let end = Instant::now() + LOAD;
        std::thread::scope(|scope| {
            let visit = |client| scope.spawn(move || server.client().visit_until(end, client, games));
            let clients: Vec<_> = (0..CLIENTS).map(visit).collect();
            let heaps: Vec<String> = (0..6).map(|_| server.mean_heap(LOAD / 6)).collect();
            let outcomes: Vec<_> = clients.into_iter().flat_map(|client| client.join().unwrap()).collect();
            let errors: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
            row(&[&minute, &outcomes.len(), &errors.len(), &heaps.join(", ")]);
            assert!(errors.is_empty(), "{errors:?}");
        });
    }
}

impl Server {
    fn start(corpus: &str) -> Server {
        let mut command = Command::new(env!("CARGO_BIN_EXE_plyscan"));
        command
            .args(["serve", corpus, "--no-open"])
            .env("PLYSCAN_TOKEN", TOKEN)
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        let printed = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Server { process, address: printed.split('?').next().unwrap().to_owned() }
    }

    fn client(&self) -> Client<'_> {
        Client { agent: Agent::config_builder().proxy(None).build().new_agent(), server: self }
    }

    fn mean_heap(&self, over: Duration) -> String {
        const LOOKS: u32 = 100;
        let look = |_| {
            std::thread::sleep(over / LOOKS);
            heap_kib(self.process.id()).unwrap_or(0)
        };
        ((0..LOOKS).map(look).sum::<u64>() * 1024 / u64::from(LOOKS) / 1_000_000).to_string()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

type Outcome = Result<(), ureq::Error>;

impl Client<'_> {
    fn get(&self, route: &str, parameters: &[(&str, &str)]) -> Outcome {
        let request = self.agent.get(format!("{}{route}", self.server.address)).query("token", TOKEN);
        request.query_pairs(parameters.iter().copied()).call()?.body_mut().read_to_vec().map(drop)
    }

    fn sql(&self, text: &str) -> Outcome {
        let request = self.agent.post(format!("{}api/sql", self.server.address)).query("token", TOKEN);
        request.send(text)?.body_mut().read_to_vec().map(drop)
    }

    /// Goes through the views of the page, without a pause. Each client starts at a turn of its own.
    fn visit_until(&self, end: Instant, first_turn: usize, games: u64) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        for turn in (first_turn..).take_while(|_| Instant::now() < end) {
            let (moves, filter) = STEPS[turn % STEPS.len()];
            for route in ["api/explore"].into_iter().chain(BESIDE_MOVES) {
                outcomes.push(self.get(route, &[("moves", moves), ("where", filter)]));
            }
            // The server keeps the last few searches, so each has a text of its own.
            let query = format!("{} # {first_turn} {turn}", SEARCHES[turn % SEARCHES.len()]);
            let search = [("query", query.as_str()), ("sort", "-white_elo"), ("pieces", "N")];
            outcomes.extend(["api/count", "api/search", "api/heatmap"].map(|route| self.get(route, &search)));
            outcomes.push(self.get(&format!("api/game/{}", turn as u64 * 7919 % games), &search));
            outcomes.push(self.get("lichess", &[("play", &moves.replace(' ', ","))]));
            outcomes.push(self.sql(&format!(
                "SELECT eco, count(*) FROM games WHERE ply_count > {} GROUP BY eco",
                turn % 99
            )));
        }
        outcomes
    }
}
