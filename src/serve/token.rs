//! This module defines the secret token that a client must send to use the server.
//!
//! Every user of a machine can connect to a local port, so the token is what keeps the corpus private. It is compared
//! in constant time.

use std::str::FromStr;

use constant_time_eq::constant_time_eq;
use plyscan_engine::error::Invalid;
use rand::distr::{Alphanumeric, SampleString};

/// The environment variable that sets the token. Other users of the machine can read the command line of a process, but
/// not its environment.
pub const TOKEN_VARIABLE: &str = "PLYSCAN_TOKEN";
const MOST_BYTES: usize = 256;

#[derive(Clone)]
pub struct AccessToken(String);

#[derive(Debug, thiserror::Error)]
#[error("a token has 1 to {MOST_BYTES} letters, digits or signs of ASCII, and no space")]
pub struct BadToken;

impl Invalid for BadToken {}

/// Returns about 140 random bits as letters and digits, which need no escaping anywhere.
pub fn random_word() -> String {
    Alphanumeric.sample_string(&mut rand::rng(), 24)
}

impl AccessToken {
    /// Returns the token in [`TOKEN_VARIABLE`], or a random one if that is unset or empty.
    pub fn from_environment() -> Result<AccessToken, BadToken> {
        match std::env::var_os(TOKEN_VARIABLE) {
            Some(text) if !text.is_empty() => text.to_str().ok_or(BadToken)?.parse(),
            _ => Ok(AccessToken(random_word())),
        }
    }

    #[cfg(unix)]
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns whether `shown` is this token, comparing in constant time.
    pub fn is(&self, shown: &str) -> bool {
        constant_time_eq(self.0.as_bytes(), shown.as_bytes())
    }

    /// Returns the URL parameter `token=...`, which is also safe in an HTML attribute.
    pub fn parameter(&self) -> String {
        url::form_urlencoded::Serializer::new(String::new()).append_pair("token", &self.0).finish()
    }
}

impl FromStr for AccessToken {
    type Err = BadToken;

    /// Accepts only a token that can be sent in an HTTP header.
    fn from_str(text: &str) -> Result<AccessToken, BadToken> {
        if (1..=MOST_BYTES).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic()) {
            Ok(AccessToken(text.to_owned()))
        } else {
            Err(BadToken)
        }
    }
}
