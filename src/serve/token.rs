//! The secret that every request must show.

use std::str::FromStr;

use constant_time_eq::constant_time_eq;
use rand::distr::{Alphanumeric, SampleString};

const MOST_BYTES: usize = 256;

#[derive(Clone)]
pub struct AccessToken(String);

#[derive(Debug, thiserror::Error)]
#[error("a token has 1 to {MOST_BYTES} letters, digits or signs of ASCII, and no space")]
pub struct BadToken;

/// Some 140 bits, in letters that are safe anywhere.
pub fn random_word() -> String {
    Alphanumeric.sample_string(&mut rand::rng(), 24)
}

impl AccessToken {
    pub fn random() -> AccessToken {
        AccessToken(random_word())
    }

    pub fn is(&self, shown: &str) -> bool {
        constant_time_eq(self.0.as_bytes(), shown.as_bytes())
    }

    /// `token=...`, which is also safe in an attribute of HTML.
    pub fn parameter(&self) -> String {
        url::form_urlencoded::Serializer::new(String::new()).append_pair("token", &self.0).finish()
    }
}

impl FromStr for AccessToken {
    type Err = BadToken;

    /// It has to fit into a header.
    fn from_str(text: &str) -> Result<AccessToken, BadToken> {
        if (1..=MOST_BYTES).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic()) {
            Ok(AccessToken(text.to_owned()))
        } else {
            Err(BadToken)
        }
    }
}
