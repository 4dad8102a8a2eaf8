//! This module defines the comments, glyphs and variations of a game.
//!
//! An [`Annotation`] keeps its text as the PGN had it, so that a game can be written out again with the same spelling.
//! The text is interpreted only on demand, as a [`Nag`] or as the words of a comment.

/// The syntactic kind of an annotation. The order of the variants is part of the corpus format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum AnnotationKind {
    /// The text between `{` and `}`.
    Comment,
    /// The text after `;`.
    LineComment,
    /// A glyph such as `$14`, `!?` or `±`.
    Glyph,
    /// The text between `(` and `)`, with all that is nested in it.
    Variation,
    /// A comment of nothing but times and evaluations, which is kept only for its spelling.
    Commands,
}

impl AnnotationKind {
    pub const ALL: [AnnotationKind; 5] = {
        use AnnotationKind::*;
        [Comment, LineComment, Glyph, Variation, Commands]
    };

    /// Returns the name that users see for this kind, or `None` for [`AnnotationKind::Commands`], which is hidden from
    /// them.
    pub fn name(self) -> Option<&'static str> {
        match self {
            AnnotationKind::Comment | AnnotationKind::LineComment => Some("comment"),
            AnnotationKind::Glyph => Some("nag"),
            AnnotationKind::Variation => Some("variation"),
            AnnotationKind::Commands => None,
        }
    }
}

/// One comment, glyph or variation, with its position in the game.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Annotation {
    /// The annotation follows the move that led to this ply. A variation is played instead of that move.
    pub ply: usize,
    pub kind: AnnotationKind,
    pub text: Box<str>,
}

/// A numeric annotation glyph of the PGN standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Nag(pub u8);

/// The number of each glyph, with the signs that stand for it.
const SIGNS: [(u8, &[&str]); 22] = [
    (1, &["!"]),
    (2, &["?"]),
    (3, &["!!", "‼"]),
    (4, &["??", "⁇"]),
    (5, &["!?", "⁉"]),
    (6, &["?!", "⁈"]),
    (7, &["□"]),
    (10, &["="]),
    (13, &["∞"]),
    (14, &["⩲", "+=", "+/="]),
    (15, &["⩱", "=+", "=/+"]),
    (16, &["±", "+/-"]),
    (17, &["∓", "-/+"]),
    (18, &["+-", "+−", "+–"]),
    (19, &["-+", "−+", "–+"]),
    (22, &["⨀"]),
    (32, &["⟳"]),
    (36, &["↑"]),
    (40, &["→"]),
    (132, &["⇆"]),
    (140, &["∆", "Δ"]),
    (146, &["N", "TN"]),
];

impl Nag {
    /// Reads `$14`, `14`, or a sign such as `!?` or `+=`.
    pub fn read(text: &str) -> Option<Nag> {
        let from_sign = || SIGNS.iter().find(|(_, signs)| signs.contains(&text)).map(|&(number, _)| number);
        let digits = text.strip_prefix('$').unwrap_or(text);
        if digits.starts_with(|letter: char| letter.is_ascii_digit()) {
            digits.parse().ok()
        } else {
            from_sign()
        }
        .map(Nag)
    }

    /// Returns the glyph that says the same about the other side. From 14 to 139, the standard gives each assessment
    /// for White and then for Black.
    pub fn swap_colors(self) -> Nag {
        if (14..=139).contains(&self.0) { Nag(self.0 ^ 1) } else { self }
    }
}

impl Annotation {
    pub fn nag(&self) -> Option<Nag> {
        if self.kind == AnnotationKind::Glyph { Nag::read(&self.text) } else { None }
    }

    /// Returns whether this is a variation with more than comments in it.
    pub fn may_have_moves(&self) -> bool {
        self.kind == AnnotationKind::Variation && !after_comments(self.text.as_bytes()).is_empty()
    }

    /// Returns the text of a comment, without its times and evaluations and with single spaces. A variation of nothing but
    /// comments counts as one. Returns `None` for any other annotation.
    pub fn words(&self) -> Option<String> {
        if self.kind == AnnotationKind::Variation && !self.may_have_moves() {
            return Some(words_of_comment(&self.text.replace(['{', '}'], " ")))
                .filter(|words| !words.is_empty());
        }
        let is_comment = matches!(self.kind, AnnotationKind::Comment | AnnotationKind::LineComment);
        is_comment.then(|| words_of_comment(&self.text))
    }
}

/// Returns what follows the comments in braces and the white space with which some movetext begins.
pub fn after_comments(movetext: &[u8]) -> &[u8] {
    let mut rest = movetext.trim_ascii_start();
    while rest.starts_with(b"{")
        && let Some(end) = memchr::memchr(b'}', rest)
    {
        rest = rest[end + 1..].trim_ascii_start();
    }
    rest
}

/// Removes the commands for times and evaluations, such as `[%clk 0:01:00]`, from a comment, and joins the remaining
/// words with single spaces. Other commands stay.
pub fn words_of_comment(mut text: &str) -> String {
    let mut words = Vec::new();
    while let Some((before, command)) = text.split_once("[%")
        && let Some((inside, after)) = command.split_once(']')
    {
        let is_reading = matches!(
            inside.split_whitespace().next(),
            Some("clk" | "clkc" | "emt" | "eval" | "evp" | "timestamp")
        );
        words.extend(if is_reading { before } else { &text[..text.len() - after.len()] }.split_whitespace());
        text = after;
    }
    words.extend(text.split_whitespace());
    words.join(" ")
}
