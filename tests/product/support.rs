use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::time::Duration;

pub const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/sample.pgn");
pub const FEW: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/few.pgn");
pub const CLUB: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/club.pgn");
pub const ANNOTATED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/annotated.pgn");
pub const BINARY: &str = env!("CARGO_BIN_EXE_plyscan");

/// A scratch folder to run the command in.
pub struct Sandbox {
    folder: tempfile::TempDir,
    /// The environment variables that every command gets.
    variables: Vec<(String, String)>,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox { folder: tempfile::tempdir().unwrap(), variables: Vec::new() }
    }

    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.variables.push((name.to_owned(), value.to_owned()));
    }

    /// With the corpus `c`.
    pub fn with_corpus(pgn: &str) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.ok(&["compile", pgn, "-o", "c"]);
        sandbox
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Replaces the folder `name` by a copy of one of the repository's.
    pub fn copy_in(&self, folder: &str, name: &str) {
        let _ = fs::remove_dir_all(self.path(name));
        let folder = in_repository(folder);
        for entry in
            walkdir::WalkDir::new(&folder).into_iter().flatten().filter(|entry| entry.file_type().is_file())
        {
            let below = entry.path().strip_prefix(&folder).unwrap();
            self.write(&format!("{name}/{}", below.display()), fs::read(entry.path()).unwrap());
        }
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The files below a folder, sorted.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.path(folder)).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        files
            .map(|entry| {
                entry.path().strip_prefix(self.folder.path()).unwrap().to_str().unwrap().replace('\\', "/")
            })
            .collect()
    }

    pub fn program(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.folder.path()).env("PLYSCAN_CACHE", self.path("cache"));
        // The user's own keys and proxy must not lead a test to another server.
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"AWS_"))
        {
            command.env_remove(name);
        }
        command.env("NO_PROXY", "127.0.0.1").envs(self.variables.iter().cloned());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.program(BINARY, arguments).output().unwrap()
    }

    /// Standard output and standard error of a run that succeeds.
    #[track_caller]
    pub fn both(&self, arguments: &[&str]) -> (String, String) {
        let output = self.run(arguments);
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{arguments:?}: {stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        self.both(arguments).0
    }

    /// The run ends in an error, and no panic, that says `cause`.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str], cause: &str) {
        let output = self.run(arguments);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && stderr.contains(cause),
            "{arguments:?} should say {cause:?}: {stderr}"
        );
    }

    /// The rows that a command lists, as CSV without its heading.
    #[track_caller]
    pub fn listed(&self, arguments: &[&str]) -> String {
        without_heading(&self.ok(&[arguments, &["--format", "csv"]].concat()))
    }

    /// CSV without its heading.
    #[track_caller]
    pub fn rows(&self, corpus: &str, sql: &str) -> String {
        self.listed(&["sql", corpus, sql])
    }

    pub fn games(&self, corpus: &str) -> u64 {
        plyscan::Corpus::open(self.path(corpus)).unwrap().games()
    }
}

/// Waits for something that another process does. It gives up only so that a failure does not hang.
#[track_caller]
pub fn wait_until(has_happened: impl Fn() -> bool) {
    for _ in 0..6000 {
        if has_happened() {
            return;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("it did not happen in two minutes");
}

pub fn without_heading(csv: &str) -> String {
    csv.split_once('\n').map_or("", |(_, rows)| rows).trim_end().to_owned()
}

pub fn in_repository(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).to_str().unwrap().to_owned()
}

pub fn files_named(folder: &str, extension: &str) -> Vec<String> {
    let paths = fs::read_dir(in_repository(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path().to_str().unwrap().to_owned());
    let mut paths: Vec<_> = paths.filter(|path| path.ends_with(extension)).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
}
