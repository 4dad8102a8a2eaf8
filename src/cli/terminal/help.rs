//! Adds examples to the help of each subcommand, and hides the shared flags that have no effect on it.
//!
//! Clap would otherwise list every global flag and every output flag under each subcommand that has them. Only the help
//! changes: a hidden flag is still accepted.

use std::ffi::OsString;

use clap::Command;

/// The ids of the global flags.
const COMMON: [&str; 4] = ["threads", "library", "weights", "memory_limit"];
/// The ids of the output flags that apply only when games are written, as PGN, EPD or a worksheet.
const GAME_OUTPUT_FLAGS: [&str; 6] = ["mark", "from_match", "before", "title", "task", "answer_plies"];

/// The changes to the help of one subcommand.
struct Usage {
    command: &'static str,
    /// The flags among [`COMMON`] that apply to the subcommand.
    common: &'static [&'static str],
    /// Whether the help shows the flags and formats for writing games.
    writes_games: bool,
    /// The example command lines, each without the leading `plyscan` and the subcommand's name.
    examples: &'static [&'static str],
}

const fn usage(
    command: &'static str,
    common: &'static [&'static str],
    examples: &'static [&'static str],
) -> Usage {
    Usage { command, common, writes_games: false, examples }
}

impl Usage {
    const fn writing_games(self) -> Usage {
        Usage { writes_games: true, ..self }
    }
}

const NONE: &[&str] = &[];
const THREADS: &[&str] = &["threads"];
const QUERIES: &[&str] = &["threads", "library"];
const POWER: &[&str] = &["threads", "library", "weights"];

const USAGES: &[Usage] = &[
    usage("compile", THREADS, &["games.pgn.zst -o corpus", "more.pgn -o corpus --append --dedupe"]),
    usage(
        "search",
        &["threads", "library", "memory_limit"],
        &[
            "corpus 'player(Carlsen, white) and year >= 2020 and queen_sacrifice' --sort -date",
            "corpus back_rank_mate --sample 12 --task 'Find the mate.' -o worksheet.html",
        ],
    )
    .writing_games(),
    usage("serve", &COMMON, &["corpus", "games.pgn --port 9002 --no-open"]),
    usage("sql", &COMMON, &["corpus 'SELECT eco, count(*) FROM games GROUP BY eco' -o eco.csv"])
        .writing_games(),
    usage(
        "export",
        &["threads", "library", "memory_limit"],
        &["corpus plies --where queens_off -o plies.parquet"],
    )
    .writing_games(),
    usage(
        "explore",
        &["threads", "library", "memory_limit"],
        &["corpus '1.e4 c5' --depth 4 --where 'white_elo > 2600'"],
    ),
    usage("players", THREADS, &["corpus Carlsen", "corpus --suggest -o merges.csv"]),
    usage(
        "report",
        QUERIES,
        &["corpus --player 'Magnus Carlsen' -o carlsen.html", "corpus --moves '1.e4 c5' -o sicilian.html"],
    ),
    usage("heatmap", QUERIES, &["corpus N --where carlsbad --svg knights.svg"]),
    usage("show", NONE, &["corpus 0 40 --flip -o position.svg"]),
    usage("power", POWER, &["corpus 0 -o game.jsonl --svg game.svg --ply 30"]),
    usage("graph", POWER, &["corpus --where 'max_ply(50)' -o graph"]),
    usage("king-attack", THREADS, &["corpus"]),
    usage("paradox", NONE, &["'6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1' --depth 2"]),
    usage("predicates", &["library"], &["fork"]),
    usage("info", NONE, &["corpus"]),
    usage("verify", THREADS, &["corpus"]),
    usage("join", THREADS, &["january february -o year"]),
    usage("subset", QUERIES, &["corpus --where 'max_ply(50)' -o miniatures"]),
    usage("remove", QUERIES, &["corpus --where 'max_ply(0)'"]),
    usage("edit", QUERIES, &["corpus --where 'tag(Event, \"Wch*\")' --set 'Event=World Championship'"]),
    usage("rename", THREADS, &["corpus 'Carlsen,M' 'Carlsen, Magnus'"]),
    usage("rejects", NONE, &["corpus --clear -o mend.pgn"]),
    usage("compact", THREADS, &["corpus"]),
    usage("upgrade", THREADS, &["corpus"]),
    usage("cluster", &["threads", "memory_limit"], &["executor --scheduler df://localhost:50050"]),
    usage("completions", NONE, &["bash"]),
];

/// Adjusts the help of the subcommands that `arguments` name. The others are left alone, because each adjustment costs
/// start-up time.
pub fn tailored(mut program: Command, arguments: &[OsString]) -> Command {
    for usage in USAGES.iter().filter(|usage| arguments.iter().any(|word| word == usage.command)) {
        let is_unused = |name: &str| COMMON.contains(&name) && !usage.common.contains(&name);
        let unused: Vec<_> =
            program.get_arguments().filter(|flag| is_unused(flag.get_id().as_str())).cloned().collect();
        if program.get_subcommands().any(|command| command.get_name() == usage.command) {
            program = program.mut_subcommand(usage.command, |command| {
                usage.applied_to(command.args(unused.into_iter().map(|flag| flag.hide(true))))
            });
        }
    }
    program
}

impl Usage {
    fn applied_to(&self, command: Command) -> Command {
        let examples: String =
            self.examples.iter().map(|example| format!("\n  plyscan {} {example}", self.command)).collect();
        let heading = if self.examples.len() > 1 { "Examples" } else { "Example" };
        let own_note = command.get_after_help().map(|note| format!("{note}\n\n")).unwrap_or_default();
        command.after_help(format!("{own_note}{heading}:{examples}")).mut_args(|flag| {
            match flag.get_id().as_str() {
                _ if self.writes_games => flag,
                name if GAME_OUTPUT_FLAGS.contains(&name) => flag.hide(true),
                "format" if flag.get_possible_values().iter().any(|value| value.get_name() == "epd") => {
                    flag.hide_possible_values(true).help(
                        "table, csv, json, parquet or arrow [default: by the extension of the output file]",
                    )
                }
                _ => flag,
            }
        })
    }
}
