//! `plyscan serve`, over HTTP. The page and Lichess's routes are tested from Python.

#[cfg(unix)]
mod engine;
mod guards;
#[cfg(target_os = "linux")]
mod processes;
mod routes;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use ureq::http::{HeaderMap, Request, request};

use crate::support::{BINARY, Sandbox, wait_until};

/// A server, which ends when this is dropped.
struct Served {
    child: Child,
    /// As it was printed.
    address: String,
    port: u16,
    token: String,
}

struct Reply {
    status: u16,
    headers: HeaderMap,
    body: Vec<u8>,
}

impl Served {
    fn start(sandbox: &Sandbox, arguments: &[&str]) -> Served {
        Served::of_command(sandbox.program(BINARY, &[&["serve", "--no-open"], arguments].concat()))
    }

    fn of_command(mut command: Command) -> Served {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let url = url::Url::parse(&address).unwrap();
        let token = url.query_pairs().next().unwrap().1.into_owned();
        Served { child, port: url.port().unwrap(), address, token }
    }

    /// Without the token.
    fn bare(&self, path: &str, parameters: &[(&str, &str)]) -> request::Builder {
        let url = url::Url::parse_with_params(&format!("http://127.0.0.1:{}{path}", self.port), parameters);
        Request::get(url.unwrap().as_str())
    }

    fn request(&self, path: &str, parameters: &[(&str, &str)]) -> request::Builder {
        self.bare(path, parameters).header("Authorization", format!("Bearer {}", self.token))
    }

    fn get(&self, path: &str, parameters: &[(&str, &str)]) -> Reply {
        send(self.request(path, parameters), ())
    }

    fn sql(&self, text: &str, parameters: &[(&str, &str)]) -> Reply {
        send(self.request("/api/sql", parameters).method("POST"), text)
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

fn send(request: request::Builder, body: impl ureq::AsSendBody) -> Reply {
    let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
    let (head, mut body) = agent.run(request.body(body).unwrap()).unwrap().into_parts();
    Reply { status: head.status.as_u16(), headers: head.headers, body: body.read_to_vec().unwrap() }
}

impl Reply {
    #[track_caller]
    fn text(&self) -> String {
        let text = String::from_utf8_lossy(&self.body).into_owned();
        assert_eq!(self.status, 200, "{text}");
        text
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    #[track_caller]
    fn is_refused(&self, status: u16, cause: &str) {
        let answer: Value = serde_json::from_slice(&self.body).unwrap();
        let says_why = answer["error"].as_str().is_some_and(|error| error.contains(cause));
        assert!(
            self.status == status && says_why,
            "{} should be {status} and say {cause:?}: {answer}",
            self.status
        );
    }
}
