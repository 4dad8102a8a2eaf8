//! This module sends standard output through a pager if it is longer than one screen.
//!
//! Output is buffered until it fills the screen or exceeds 1 MiB, and only then is the pager started. Shorter output is
//! printed directly at the end.

use std::io::{self, Write};
use std::process::{Child, Command, Stdio};

/// The first of these environment variables that is set names the pager. An empty value turns paging off.
const VARIABLES: [&str; 2] = ["PLYSCAN_PAGER", "PAGER"];

/// A writer to standard output that starts a pager when it needs one.
pub enum Pager {
    /// The output so far fits on the screen, and is buffered.
    Buffering { text: Vec<u8>, lines_left: usize },
    /// The output goes to the pager's process.
    Paging(Child),
    /// No pager is available, so the output goes straight to standard output.
    Direct,
}

impl Pager {
    pub fn new(screen_lines: usize) -> Pager {
        Pager::Buffering { text: Vec::new(), lines_left: screen_lines }
    }

    /// Starts the pager. Returns `Direct` if paging is turned off or the pager cannot be started.
    fn start() -> Pager {
        let command = VARIABLES
            .into_iter()
            .find_map(|name| std::env::var(name).ok())
            .unwrap_or_else(|| "less".to_owned());
        let mut words = command.split_whitespace();
        let Some(program) =
            words.next().filter(|_| std::env::var("TERM").is_ok_and(|terminal| terminal != "dumb"))
        else {
            return Pager::Direct;
        };
        let mut pager = Command::new(program);
        if std::env::var_os("LESS").is_none() {
            // Keep colours, leave the text on the screen, and end at Ctrl-C.
            pager.env("LESS", "FRXK");
        }
        pager.args(words).stdin(Stdio::piped()).spawn().map_or(Pager::Direct, Pager::Paging)
    }
}

impl Write for Pager {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Pager::Buffering { text, lines_left } => {
                text.extend(bytes);
                *lines_left = lines_left.saturating_sub(memchr::memchr_iter(b'\n', bytes).count());
                if *lines_left == 0 || text.len() > 1 << 20 {
                    let text = std::mem::take(text);
                    *self = Pager::start();
                    self.write_all(&text)?;
                }
                Ok(bytes.len())
            }
            Pager::Paging(pager) => pager.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write(bytes),
            Pager::Direct => io::stdout().write(bytes),
        }
    }

    /// This ends the output, and waits until the user has read it.
    fn flush(&mut self) -> io::Result<()> {
        match self {
            Pager::Buffering { text, .. } => io::stdout().write_all(&std::mem::take(text))?,
            Pager::Paging(pager) => drop(pager.wait()?),
            Pager::Direct => {}
        }
        io::stdout().flush()
    }
}

impl Drop for Pager {
    fn drop(&mut self) {
        let _ = self.flush();
    }
}
