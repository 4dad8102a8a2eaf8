//! This module opens the page in the user's browser without putting the token in the browser's command line.
//!
//! Other users of the machine can read command lines. So the browser is given a file that only this user can
//! read, and which leads on to the address.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tempfile::TempPath;

/// The time after which the redirect file is removed, if no browser has asked for the page by then.
const REDIRECT_FILE_LIFETIME: Duration = Duration::from_secs(60);

static REDIRECT_FILE: Mutex<Option<TempPath>> = Mutex::new(None);

/// Opens `address` in the default browser. It must be safe in an HTML attribute, as the server's address is.
pub fn open_in_browser(address: &str) -> io::Result<()> {
    let mut names = tempfile::Builder::new();
    names.prefix("plyscan-").suffix(".html");
    // A browser from Snap or Flatpak has a temporary folder of its own, but can read the user's downloads.
    let downloads = if cfg!(target_os = "linux") { dirs::download_dir() } else { None };
    let mut file = match downloads.map(|folder| names.tempfile_in(folder)) {
        Some(Ok(file)) => file,
        _ => names.tempfile()?,
    };
    write!(
        file,
        "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<meta http-equiv=\"refresh\" content=\"0; url={address}\">\n\
         <title>plyscan</title>\n<a href=\"{address}\">Open plyscan</a>\n"
    )?;
    let path = file.into_temp_path();
    open::that_detached(&path)?;
    *REDIRECT_FILE.lock().unwrap_or_else(PoisonError::into_inner) = Some(path);
    std::thread::Builder::new().spawn(|| {
        std::thread::sleep(REDIRECT_FILE_LIFETIME);
        remove_redirect_file();
    })?;
    Ok(())
}

/// Deletes the file that holds the token, if there is one. Dropping its `TempPath` does that.
pub fn remove_redirect_file() {
    *REDIRECT_FILE.lock().unwrap_or_else(PoisonError::into_inner) = None;
}
