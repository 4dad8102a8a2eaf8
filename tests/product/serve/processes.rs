//! The processes of a server: what their command lines show, and when they end.

use std::io::Write;
use std::net::TcpStream;

use super::{Served, wait_until};
use crate::support::{BINARY, FEW, Sandbox};

/// DataFusion never looks whether this join is still wanted.
const ENDLESS_JOIN: &str = "SELECT count(*) FROM generate_series(1, 3000000) a, generate_series(1, 3000000) b \
    WHERE a.value * b.value % 1000003 = -1";

fn command_line(process: u32) -> String {
    std::fs::read_to_string(format!("/proc/{process}/cmdline")).unwrap_or_default()
}

/// A process that has ended has no command line.
fn is_running(process: u32) -> bool {
    !command_line(process).is_empty()
}

fn children(served: &Served) -> Vec<u32> {
    let parent = format!("PPid:\t{}\n", served.child.id());
    let entries = std::fs::read_dir("/proc").unwrap().flatten();
    let processes = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let is_child = |process: &u32| {
        std::fs::read_to_string(format!("/proc/{process}/status"))
            .is_ok_and(|status| status.contains(&parent))
    };
    processes.filter(is_child).collect()
}

/// Starts the endless join, and gives its client and its process.
fn begin_endless_join(served: &Served) -> (TcpStream, u32) {
    let mut client = TcpStream::connect(("127.0.0.1", served.port)).unwrap();
    let head = format!("POST /api/sql?token={} HTTP/1.1\r\nHost: localhost", served.token);
    write!(client, "{head}\r\nContent-Length: {}\r\n\r\n{ENDLESS_JOIN}", ENDLESS_JOIN.len()).unwrap();
    wait_until(|| !children(served).is_empty());
    (client, children(served)[0])
}

#[test]
fn a_statement_ends_with_its_time_its_client_or_its_server() {
    let sandbox = Sandbox::with_corpus(FEW);
    let hurried = Served::start(&sandbox, &["c", "--threads", "1", "--time-limit", "1"]);
    hurried.sql(ENDLESS_JOIN, &[]).is_refused(503, "limit of 1 s");
    wait_until(|| children(&hurried).is_empty());

    let served = Served::start(&sandbox, &["c", "--threads", "1", "--time-limit", "600"]);
    let (client, process) = begin_endless_join(&served);
    drop(client);
    wait_until(|| !is_running(process) && children(&served).is_empty());

    let (_client, process) = begin_endless_join(&served);
    assert_eq!(served.sql("SELECT 7 AS n", &[]).json()["rows"][0]["n"], 7);
    drop(served);
    wait_until(|| !is_running(process));
}

#[test]
fn small_statements_share_a_process() {
    let sandbox = Sandbox::with_corpus(FEW);
    let served = Served::start(&sandbox, &["c"]);
    served.sql("SELECT 1", &[]).json();
    let first = children(&served);
    served.sql("SELECT nothing", &[]).is_refused(400, "nothing");
    served.sql("SELECT count(*) FROM plies", &[]).json();
    assert!(first.len() == 1 && children(&served) == first);
}

#[test]
fn no_command_line_shows_the_token() {
    let sandbox = Sandbox::with_corpus(FEW);
    let mut from_environment = sandbox.program(BINARY, &["serve", "c", "--no-open"]);
    from_environment.env("PLYSCAN_TOKEN", "hidden-word");
    for served in [
        Served::of_command(from_environment),
        Served::start(&sandbox, &["--token", "hidden-word", "c"]),
        Served::start(&sandbox, &["--token=hidden-word", "--", "c"]),
    ] {
        assert_eq!(served.token, "hidden-word");
        served.sql("SELECT 1", &[]).json();
        for process in children(&served).into_iter().chain([served.child.id()]) {
            let shown = command_line(process);
            assert!(shown.contains("serve") && !shown.contains("hidden-word"), "{shown}");
        }
    }
}

#[cfg(feature = "web")]
#[test]
fn the_browser_is_given_a_private_file() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::with_corpus(FEW);
    sandbox.write("bin/xdg-open", "#!/bin/sh\necho \"$@\" > opened\n");
    std::fs::set_permissions(sandbox.path("bin/xdg-open"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = sandbox.program(BINARY, &["serve", "c"]);
    command.env("PATH", sandbox.path("bin")).env("XDG_CONFIG_HOME", sandbox.path("bin"));
    let served = Served::of_command(command);
    wait_until(|| sandbox.path("opened").exists() && sandbox.read("opened").ends_with('\n'));
    let file = std::path::PathBuf::from(sandbox.read("opened").trim());
    assert!(!sandbox.read("opened").contains(&served.token));
    assert!(std::fs::read_to_string(&file).unwrap().contains(&served.address));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
    served.get("/", &[]).text();
    assert!(!file.exists());
}
