//! This module runs other programs. A search is timed by the program itself, on one thread, with its database open;
//! but pgn-extract has no database, and is timed whole.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use pgn_reader::{Reader, SanPlus, Visitor};
use shakmaty::{Chess, Position};

use crate::timing::best;

const SUB_FEN: &str = "8/8/p7/8/8/1B3N2/8/8";
/// After 1.e4 c5 2.Nf3 d6 3.d4 cxd4 4.Nxd4 Nf6 5.Nc3 a6.
const NAJDORF: &str = "rnbqkb1r/1p2pppp/p2p1n2/8/3NP3/2N5/PPP2PPP/R1BQKB1R w KQkq - 0 6";

#[derive(Clone, Copy)]
pub enum Work {
    SubFen,
    Material,
    Position,
}

impl Work {
    pub fn query(self) -> String {
        match self {
            Work::SubFen => format!("subfen(\"{SUB_FEN}\")"),
            Work::Material => "material(\"KRPvKR\")".to_owned(),
            Work::Position => format!("position(\"{NAJDORF}\")"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Peer {
    Scoutfish,
    Scid,
    PgnExtract,
}

impl Peer {
    pub fn installed() -> Vec<Peer> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let is_installed =
            |peer: &Peer| std::env::split_paths(&path).any(|folder| folder.join(peer.program()).is_file());
        [Peer::Scoutfish, Peer::Scid, Peer::PgnExtract].into_iter().filter(is_installed).collect()
    }

    fn program(self) -> &'static str {
        match self {
            Peer::Scoutfish => "scoutfish",
            Peer::Scid => "tkscid",
            Peer::PgnExtract => "pgn-extract",
        }
    }

    /// In the folder of `games.pgn`, with `script` as standard input and as the file `script`.
    fn run(self, pgn: &Path, arguments: &[&str], script: &str) -> String {
        std::fs::write(pgn.with_file_name("script"), script).unwrap();
        let mut command = Command::new(self.program());
        command
            .args(arguments)
            .current_dir(pgn.parent().unwrap())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
        String::from_utf8_lossy(&child.wait_with_output().unwrap().stdout).into_owned()
    }

    pub fn index(self, pgn: &Path) -> Option<Duration> {
        match self {
            Peer::Scoutfish => Some(best(2, || self.run(pgn, &[], "make games.pgn\nquit\n")).0),
            Peer::Scid => Some(best(1, || self.run(pgn, &["script"], "set b [sc_base create SCID4 games]\nsc_base import $b games.pgn\nsc_base close $b\nexit\n")).0),
            Peer::PgnExtract => None,
        }
    }

    /// The time, and the number of games.
    pub fn search(self, pgn: &Path, work: Work) -> Option<(Duration, u64)> {
        match (self, work) {
            (Peer::Scoutfish, Work::SubFen) => Some(self.scout(pgn, &format!(r#""sub-fen": "{SUB_FEN}""#))),
            (Peer::Scoutfish, Work::Material) => Some(self.scout(pgn, r#""material": "KRPKR""#)),
            (Peer::Scoutfish, Work::Position) => {
                let board = NAJDORF.split(' ').next()?;
                Some(self.scout(pgn, &format!(r#""sub-fen": "{board}", "material": "KQRRBBNNPPPPPPPKQRRBBNNPPPPPPP", "stm": "white""#)))
            }
            (Peer::Scid, Work::SubFen) => Some(
                self.scid(pgn, &material(["0 10"; 12], "-patt {1 bp a 6} -patt {1 wb b 3} -patt {1 wn f 3}")),
            ),
            (Peer::Scid, Work::Material) => {
                let counts =
                    std::array::from_fn(|kind| if matches!(kind, 2 | 3 | 10) { "1 1" } else { "0 0" });
                Some(self.scid(pgn, &material(counts, "")))
            }
            (Peer::Scid, Work::Position) => Some(self.scid(pgn, "sc_search board RESET Exact false 0")),
            (Peer::PgnExtract, Work::SubFen) => {
                let pattern = "FENPattern \"*/*/p*/*/*/?B???N??/*/*\"\n";
                let (time, found) =
                    best(1, || self.run(pgn, &["-s", "--keepbroken", "-tscript", "games.pgn"], pattern));
                Some((time, found.matches("[Result ").count() as u64))
            }
            (Peer::PgnExtract, _) => None,
        }
    }

    fn scout(self, pgn: &Path, condition: &str) -> (Duration, u64) {
        let script =
            format!("setoption name threads value 1\nscout games.scout {{ {condition} }}\nisready\nquit\n");
        let result = |_| {
            let output = self.run(pgn, &[], &script);
            (
                Duration::from_millis(number_after(&output, "\"processing time (ms)\":")),
                number_after(&output, "\"match count\":"),
            )
        };
        (0..3).map(result).min().unwrap()
    }

    fn scid(self, pgn: &Path, search: &str) -> (Duration, u64) {
        let timed =
            format!("puts \"micros [lindex [time {{{search}}}] 0] found [sc_filter count $b dbfilter]\"\n");
        let script = format!(
            "set b [sc_base open SCID4 games]\nsc_game startBoard {{{NAJDORF}}}\n{}exit\n",
            timed.repeat(3)
        );
        let result =
            |line| (Duration::from_micros(number_after(line, "micros")), number_after(line, "found"));
        self.run(pgn, &["script"], &script).lines().map(result).min().expect("Scid searches")
    }
}

/// Scid's search by material. `counts` are ranges for White's and Black's queens, rooks, bishops,
/// knights, minor pieces and pawns.
fn material(counts: [&str; 12], patterns: &str) -> String {
    let names = "qrbnmp".chars().flat_map(|piece| ['w', 'b'].map(|side| format!("-{side}{piece}")));
    let counts: Vec<_> = names.zip(counts).map(|(name, range)| format!("{name} {{{range}}}")).collect();
    format!(
        "sc_search material {} -flip 0 -filter RESET -range {{1 999}} -length 1 -bishops {{1 1}} -diff {{-99 99}} {patterns}",
        counts.join(" ")
    )
}

fn number_after(text: &str, label: &str) -> u64 {
    let after = text.split_once(label).unwrap_or_else(|| panic!("no {label} in {text:.200}")).1.trim_start();
    after.split(|letter: char| !letter.is_ascii_digit()).next().unwrap().parse().unwrap()
}

/// Parses and plays every move, and keeps nothing.
pub fn read_with_pgn_reader(pgn: &Path) -> Duration {
    struct Player;

    impl Visitor for Player {
        type Tags = ();
        type Movetext = Chess;
        type Output = ();

        fn begin_tags(&mut self) -> ControlFlow<(), ()> {
            ControlFlow::Continue(())
        }

        fn begin_movetext(&mut self, (): ()) -> ControlFlow<(), Chess> {
            ControlFlow::Continue(Chess::default())
        }

        fn san(&mut self, position: &mut Chess, san: SanPlus) -> ControlFlow<()> {
            san.san.to_move(position).map_or(ControlFlow::Break(()), |m| {
                position.play_unchecked(m);
                ControlFlow::Continue(())
            })
        }

        fn end_game(&mut self, position: Chess) {
            std::hint::black_box(position);
        }
    }

    best(1, || Reader::new(std::fs::File::open(pgn).unwrap()).visit_all_games(&mut Player).unwrap()).0
}
