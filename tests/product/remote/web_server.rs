//! This module is a static web server on loopback, which counts what it sends and fails as a test asks.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    None,
    /// The reply has this status, and repeats the request's headers in its body.
    Status(u16),
    /// The server says nothing until the client has gone.
    Silence,
    /// The connection is closed after half of the body.
    CutOff,
    FlippedBits,
    IgnoredRange,
    /// The reply is chunked, and states no length.
    Chunked,
    OtherVersion,
    /// The file comes from this subfolder.
    FromFolder(&'static str),
}

pub struct Request {
    pub path: String,
    pub headers: String,
    pub bytes_sent: usize,
}

#[derive(Default)]
pub struct State {
    /// The faults of the next requests, in order.
    pub next_faults: VecDeque<Fault>,
    /// The fault of every later request.
    pub lasting_fault: Option<Fault>,
    pub requests: Vec<Request>,
}

pub struct WebServer {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl WebServer {
    pub fn start(folder: PathBuf) -> WebServer {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            WebServer { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let state = server.state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (folder, state) = (folder.clone(), state.clone());
                std::thread::spawn(move || answer(stream, &folder, &state));
            }
        });
        server
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state().requests)
    }
}

fn answer(mut stream: TcpStream, folder: &Path, state: &Mutex<State>) -> Option<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let lines: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let (path, headers) = (lines.first()?.split([' ', '?']).nth(1)?.to_owned(), lines.join("\n"));
    let mut state = state.lock().unwrap();
    let fault = state.next_faults.pop_front().or(state.lasting_fault).unwrap_or(Fault::None);
    let folder = if let Fault::FromFolder(name) = fault { folder.join(name) } else { folder.to_owned() };
    let range = lines.iter().find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-'));
    let (status, fields, mut body) = match (fault, std::fs::read(folder.join(&path[1..])), range) {
        (Fault::Status(code), ..) => (code, String::new(), headers.clone().into_bytes()),
        (_, Err(_), _) => (404, String::new(), Vec::new()),
        (Fault::IgnoredRange, Ok(file), _) | (_, Ok(file), None) => (200, String::new(), file),
        (_, Ok(file), Some((first, last))) => {
            let (first, last) = (first.parse().ok()?, last.parse::<usize>().ok()?.min(file.len() - 1));
            match file.get(first..=last) {
                Some(part) => {
                    (206, format!("Content-Range: bytes {first}-{last}/{}\r\n", file.len()), part.to_vec())
                }
                None => (416, String::new(), Vec::new()),
            }
        }
    };
    state.requests.push(Request { path, headers, bytes_sent: body.len() });
    drop(state);

    let mut length = format!("Content-Length: {}", body.len());
    match fault {
        Fault::Silence => return stream.read(&mut [0]).ok().map(drop),
        Fault::CutOff => body.truncate(body.len() / 2),
        Fault::FlippedBits => body.iter_mut().step_by(100).for_each(|byte| *byte ^= 1),
        Fault::Chunked => {
            length = "Transfer-Encoding: chunked".to_owned();
            body = [format!("{:x}\r\n", body.len()).as_bytes(), &body, b"\r\n0\r\n\r\n"].concat();
        }
        _ => {}
    }
    let version = if fault == Fault::OtherVersion { 2 } else { 1 };
    let head = format!(
        "HTTP/1.1 {status} Any\r\n{fields}{length}\r\nETag: \"{version}\"\r\nConnection: close\r\n\r\n"
    );
    stream.write_all(&[head.as_bytes(), &body].concat()).ok()
}
