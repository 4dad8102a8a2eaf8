//! This module finds out which colours the terminal has, and writes the escape sequences for them.
//!
//! A terminal ignores or misreads a colour that it lacks, and on a board only colour tells White's pieces from Black's.
//! So 24-bit colours are used only where the terminal announces them.

use std::env;

use crate::output::pictures::svg::Rgb;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColorDepth {
    /// The 256 colours of xterm.
    Indexed,
    TrueColor,
}

/// The values that red, green and blue can each have in xterm's colour cube.
const CUBE_LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
const FIRST_OF_CUBE: usize = 16;

impl ColorDepth {
    /// Returns the terminal's colour depth, or `None` if the user wants no colour or the terminal has too few for a
    /// board.
    pub fn from_environment() -> Option<ColorDepth> {
        let [no_color, color_term, term] =
            ["NO_COLOR", "COLORTERM", "TERM"].map(|name| env::var(name).unwrap_or_default());
        if !no_color.is_empty()
            || matches!(&*term, "dumb" | "linux" | "ansi")
            || term.starts_with("vt") && !term.starts_with("vte")
        {
            None
        } else if matches!(&*color_term, "truecolor" | "24bit") {
            Some(ColorDepth::TrueColor)
        } else {
            Some(ColorDepth::Indexed)
        }
    }

    pub(crate) fn paint(self, text: &str, ink: Rgb, background: Rgb) -> String {
        format!("\x1b[48;{}m\x1b[38;{}m{text}\x1b[0m", self.code(background), self.code(ink))
    }

    fn code(self, Rgb(red, green, blue): Rgb) -> String {
        let level = |value: u8| (0..6).min_by_key(|&level| CUBE_LEVELS[level].abs_diff(value)).unwrap_or(0);
        match self {
            ColorDepth::TrueColor => format!("2;{red};{green};{blue}"),
            ColorDepth::Indexed => {
                format!("5;{}", FIRST_OF_CUBE + 36 * level(red) + 6 * level(green) + level(blue))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_with_256_colours_gets_the_nearest_of_them() {
        let (white, brown) = (Rgb(255, 255, 255), Rgb(0x96, 0x70, 0x4e));
        assert_eq!(ColorDepth::Indexed.paint("K", white, brown), "\x1b[48;5;95m\x1b[38;5;231mK\x1b[0m");
        assert_eq!(
            ColorDepth::TrueColor.paint("K", white, brown),
            "\x1b[48;2;150;112;78m\x1b[38;2;255;255;255mK\x1b[0m"
        );
    }
}
