//! This module tells a URL from the path of a file, wherever a user may give either.

use std::path::{Path, PathBuf};

/// Splits a URL into its scheme and the text after `://`. Returns `None` for the path of a file.
pub fn split(path: &Path) -> Option<(&str, &str)> {
    let (scheme, rest) = path.to_str()?.split_once("://")?;
    // A single letter is a drive of Windows.
    (scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some((scheme, rest))
}

pub fn is_url(path: &Path) -> bool {
    split(path).is_some()
}

/// Returns a URL without the parts that may hold a secret, which are the user, the password and the query. Messages name a
/// URL in this form.
pub fn without_secrets(path: &Path) -> PathBuf {
    let Some((scheme, rest)) = split(path) else { return path.to_owned() };
    // In a key of S3, a question mark is a wildcard.
    let is_s3 = scheme.eq_ignore_ascii_case("s3");
    let rest = if has_user(rest) { rest.rsplit('@').next().unwrap_or(rest) } else { rest };
    let rest = if is_s3 { rest } else { rest.split(['?', '#']).next().unwrap_or(rest) };
    format!("{scheme}://{rest}").into()
}

/// Returns whether the text after a URL's scheme begins with a user or a password. A password may have slashes, as the
/// secret keys of S3 do.
pub fn has_user(rest: &str) -> bool {
    let host = rest.split('/').next().unwrap_or(rest);
    let has_password =
        host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err() && !port.ends_with(']'));
    host.contains('@') || (has_password && rest.contains('@'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_left_out_of_a_url() {
        for (url, shown) in [
            ("https://me:secret@host/games.pgn?signature=secret", "https://host/games.pgn"),
            ("s3://key:sec/ret@bucket/2024-0?", "s3://bucket/2024-0?"),
            ("http://host:8000/me@club/games#top", "http://host:8000/me@club/games"),
            (r"C://games/what?.pgn", r"C://games/what?.pgn"),
        ] {
            assert_eq!(without_secrets(Path::new(url)).to_str(), Some(shown));
        }
    }
}
