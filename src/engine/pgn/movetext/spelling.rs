//! This module recognises the ways in which moves and results are written.
//!
//! Each parser matches a prefix of its input, and returns the length of the match in bytes. None of them sees a
//! position, so the caller must check that a move is legal. [`plain_number`] and [`plain_move`] are fast paths for
//! ordinary SAN, which work on eight bytes in one integer.

use shakmaty::{Bitboard, CastlingSide, File, Rank, Role, Square};

use crate::chess::{Outcome, Spelling};

/// Parses a move in short algebraic, long algebraic or coordinate notation, without its `+` or `!`.
pub fn piece_move(bytes: &[u8]) -> Option<(Spelling, usize)> {
    let byte = |at: usize| bytes.get(at).copied().unwrap_or(0);
    let file = |at: usize| File::ALL.get(usize::from(byte(at).wrapping_sub(b'a'))).copied();
    let rank = |at: usize| Rank::ALL.get(usize::from(byte(at).wrapping_sub(b'1'))).copied();
    let square = |at: usize| Some(Square::from_coords(file(at)?, rank(at + 1)?));
    let mark = |at: usize| usize::from(matches!(byte(at), b'x' | b'-' | b':' | b'X'));

    let role = ROLE_OF_LETTER[usize::from(byte(0))];
    let mut at = usize::from(role.is_some());
    let mut origins = Bitboard::FULL;
    let mut to = square(at);
    if let Some(first) = to {
        at += 2;
        if let Some(second) = square(at + mark(at)) {
            (origins, to) = (first.into(), Some(second));
            at += mark(at) + 2;
        } else if role.is_none() {
            origins = first.file().into();
        }
    } else {
        if let Some(file) = file(at) {
            (origins, at) = (file.into(), at + 1);
        } else if role.is_some()
            && let Some(rank) = rank(at)
        {
            (origins, at) = (rank.into(), at + 1);
        }
        to = square(at + mark(at));
        at += mark(at) + 2;
    }
    let to = to?;
    // Nobody writes a pawn's step as `cc3`. That is a French knight's move in lower case.
    if role.is_none() && at == 3 && byte(0) == byte(1) {
        return None;
    }
    let mut promotion = None;
    if Bitboard::BACKRANKS.contains(to) && role.is_none_or(|role| role == Role::Pawn) {
        let sign = usize::from(matches!(byte(at), b'=' | b'/' | b'('));
        promotion =
            Role::from_char(byte(at + sign).into()).filter(|role| !matches!(role, Role::Pawn | Role::King));
        if promotion.is_some() {
            at += sign + 1 + usize::from(byte(at) == b'(' && byte(at + 2) == b')');
        }
    }
    Some((Spelling::Move { role, origins, to, promotion }, at))
}

/// Loads the eight bytes at offset `at` as a little-endian integer, with zeros past the end of the text.
#[inline(always)]
pub fn eight_bytes(text: &[u8], at: usize) -> u64 {
    match text.get(at..at + 8).and_then(|bytes| bytes.try_into().ok()) {
        Some(bytes) => u64::from_le_bytes(bytes),
        None => text.iter().skip(at).rev().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte)),
    }
}

const EACH_BYTE: u64 = u64::from_ne_bytes([1; 8]);

/// Returns the number of bits before the first byte that sorts below `0` in ASCII, as spaces, `+` and `.` do.
#[inline(always)]
fn word_bits(bytes: u64) -> u32 {
    (bytes.wrapping_sub(EACH_BYTE * u64::from(b'0')) & !bytes & (EACH_BYTE * 0x80)).trailing_zeros() & !7
}

/// Returns the length of a move number of up to three digits, with its one or three dots and any space after them.
#[inline(always)]
pub fn plain_number(bytes: u64) -> Option<usize> {
    let bits = word_bits(bytes);
    // Adding this carries into the high bit of each byte past `9`.
    let past_digits = (bytes | bytes.wrapping_add(EACH_BYTE * u64::from(0x7f - b'9'))) & (EACH_BYTE * 0x80);
    if bits > 24 || past_digits.trailing_zeros() < bits || (bytes >> bits) as u8 != b'.' {
        return None;
    }
    let dots = if (bytes >> bits) as u32 & 0xff_ffff == u32::from_le_bytes(*b"...\0") { 24 } else { 8 };
    Some(((bits + dots) / 8) as usize + usize::from((bytes >> (bits + dots)) as u8 == b' '))
}

/// A move in ordinary SAN. `origins` has the squares from which its text allows the piece to come.
pub struct PlainMove {
    pub role: Role,
    pub origins: Bitboard,
    pub to: Square,
    /// The length of the move in bytes, including any `+` and the space or line end after it.
    pub len: usize,
}

/// Parses the commonest spelling without a branch on its form: at most five characters that end in the target square,
/// before a space, a line end or `+`.
#[inline(always)]
pub fn plain_move(bytes: u64) -> Option<PlainMove> {
    let head_bits = word_bits(bytes).wrapping_sub(16);
    if head_bits > 24 {
        return None;
    }
    let [file, rank, next, after_next, ..] = (bytes >> head_bits).to_le_bytes();
    let (file, rank) = (file.wrapping_sub(b'a'), rank.wrapping_sub(b'1'));
    let is_blank = |byte: u8| (byte == b' ') | (byte == b'\n');
    let is_doubled_file = (head_bits == 8) & (bytes as u8 == (bytes >> 8) as u8);
    if (file | rank >= 8) | !(is_blank(next) | (next == b'+')) | is_doubled_file {
        return None;
    }
    let [_, second, third, ..] = (bytes & !(!0 << head_bits)).to_le_bytes();
    let (role, first_origins) = FIRST_LETTERS[usize::from(bytes as u8)];
    Some(PlainMove {
        role,
        origins: Bitboard(
            first_origins & ALLOWED_ORIGINS[usize::from(second)] & ALLOWED_ORIGINS[usize::from(third)],
        ),
        to: Square::new(u32::from(rank * 8 + file)),
        len: head_bits as usize / 8 + 3 + usize::from((next == b'+') & is_blank(after_next)),
    })
}

/// The role and the origin squares that the first character of a move implies. For a pawn that character is its file,
/// even if it is also the start of the target square.
static FIRST_LETTERS: [(Role, u64); 256] = {
    let mut letters = [(Role::Pawn, 0); 256];
    let mut index = 1;
    while index < 256 {
        letters[index] = match ROLE_OF_LETTER[index] {
            Some(role) => (role, !0),
            None => (Role::Pawn, ALLOWED_ORIGINS[index]),
        };
        index += 1;
    }
    letters
};

/// The origin squares that each character before the target square allows. Index 0 stands for no character.
static ALLOWED_ORIGINS: [u64; 256] = {
    let mut origins = [0; 256];
    let mut index = 0;
    while index < 8 {
        origins[b'a' as usize + index] = Bitboard::from_file(File::ALL[index]).0;
        origins[b'1' as usize + index] = Bitboard::from_rank(Rank::ALL[index]).0;
        index += 1;
    }
    origins[0] = !0;
    origins[b'x' as usize] = !0;
    origins
};

static ROLE_OF_LETTER: [Option<Role>; 256] = {
    let mut roles = [None; 256];
    let mut index = 0;
    while index < Role::ALL.len() {
        roles[Role::ALL[index].upper_char() as usize] = Some(Role::ALL[index]);
        index += 1;
    }
    roles
};

/// Parses a move in the wrong letter case (`nf3`, `E4`, `NF3`). `with_letter` says whether to take the first character
/// as a piece letter.
pub fn miscased_move(bytes: &[u8], with_letter: bool) -> Option<(Spelling, usize)> {
    let mut text = bytes[..bytes.len().min(10)].to_ascii_lowercase();
    if with_letter {
        text.first_mut()?.make_ascii_uppercase();
    }
    piece_move(&text)
}

/// Returns whether `bytes` begins with a piece's move whose letter English does not have: `Sf3`, `Dxd5`, `Кf3`.
pub fn has_foreign_letter(bytes: &[u8]) -> bool {
    after_foreign_letter(bytes).is_some_and(follows_piece_letter)
}

/// Returns whether `bytes` begins with a promotion whose piece letter English does not have: `e8=D`.
pub fn has_foreign_promotion(bytes: &[u8]) -> bool {
    let word = bytes.iter().take(7).take_while(|byte| !byte.is_ascii_whitespace()).count();
    (2..word).any(|at| awaits_promotion(&bytes[..at]) && after_foreign_letter(&bytes[at..]).is_some())
}

fn after_foreign_letter(bytes: &[u8]) -> Option<&[u8]> {
    let letter = bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid().chars().next()?;
    (letter.is_uppercase() && Role::from_char(letter).is_none()).then(|| &bytes[letter.len_utf8()..])
}

/// Returns whether a piece letter before these bytes would make them a move.
pub fn follows_piece_letter(bytes: &[u8]) -> bool {
    piece_move(&[b"N", &bytes[..bytes.len().min(8)]].concat()).is_some()
}

/// Returns whether a piece letter after these bytes would make them a promotion.
pub fn awaits_promotion(bytes: &[u8]) -> bool {
    matches!(bytes, [.., b'a'..=b'h', b'1' | b'8'] | [.., b'a'..=b'h', b'1' | b'8', b'=' | b'/' | b'('])
}

/// Parses `O-O` or `O-O-O`, with letters or zeros, and with or without the dashes.
pub fn castling(bytes: &[u8]) -> Option<(Spelling, usize)> {
    let starts_with_o = |bytes: &[u8]| matches!(bytes.first(), Some(b'O' | b'o' | b'0'));
    let next_o = |at: usize| {
        let separators: [&[u8]; 4] = [b"-", b"", b" - ", b"--"];
        separators.iter().find_map(|separator| {
            starts_with_o(bytes[at..].strip_prefix(*separator)?).then_some(at + separator.len() + 1)
        })
    };
    let second = starts_with_o(bytes).then(|| next_o(1))??;
    // In `O-O0-1`, the zero belongs to the result.
    Some(match next_o(second).filter(|&third| outcome(&bytes[third - 1..]).is_none()) {
        Some(third) => (Spelling::Castle(CastlingSide::QueenSide), third),
        None => (Spelling::Castle(CastlingSide::KingSide), second),
    })
}

/// Parses a result in any usual spelling: `1-0`, `0 : 1`, `1/2`, `0.5-0.5`, `*`.
pub fn outcome(bytes: &[u8]) -> Option<(Outcome, usize)> {
    let points = |at: usize| {
        let spellings: [(&[u8], u8); 7] =
            [(b"1/2", 1), (b"0.5", 1), (b"0,5", 1), (b".5", 1), (b"1", 2), (b"0", 0), (b"O", 0)];
        spellings
            .iter()
            .find(|(text, _)| bytes[at..].starts_with(text))
            .map(|&(text, halves)| (halves, at + text.len()))
    };
    let spaces = |at: usize| at + bytes[at..].iter().take(2).take_while(|&&byte| byte == b' ').count();
    if bytes.first() == Some(&b'*') {
        return Some((Outcome::Unknown, 1));
    }
    let (white, after_white) = points(0)?;
    let dash = spaces(after_white);
    let dashes = bytes[dash..].iter().take(2).take_while(|byte| matches!(byte, b'-' | b':')).count();
    let black = (dashes > 0).then(|| points(spaces(dash + dashes))).flatten();
    let (outcome, len) = match (white, black) {
        (2, Some((0, len))) => (Outcome::WhiteWins, len),
        (0, Some((2, len))) => (Outcome::BlackWins, len),
        (1, Some((1, len))) => (Outcome::Draw, len),
        (1, None) if bytes.starts_with(b"1/2") => (Outcome::Draw, after_white),
        _ => return None,
    };
    // `1-0-0` is a move number and castling.
    (!bytes[len..].starts_with(b"-0")).then_some((outcome, len))
}

/// Returns the length of a word that annotators put among moves and that cannot be a move, such as `e.p.`.
pub fn remark(bytes: &[u8]) -> Option<usize> {
    const REMARKS: [&str; 24] = [
        "e.p.",
        "e.p",
        "e. p.",
        "ep",
        "N",
        "TN",
        "RR",
        "D",
        "ch",
        "check",
        "dis",
        "dbl",
        "mate",
        "checkmate",
        "stalemate",
        "white",
        "black",
        "resigns",
        "resigned",
        "wins",
        "draw",
        "drawn",
        "agreed",
        "etc",
    ];
    let fits = |remark: &&&str| {
        let Some((word, rest)) = bytes.split_at_checked(remark.len()) else {
            return false;
        };
        let same = if remark.len() == 1 {
            word == remark.as_bytes()
        } else {
            word.eq_ignore_ascii_case(remark.as_bytes())
        };
        same && !rest.first().is_some_and(|&byte| in_word(byte))
    };
    REMARKS.iter().find(fits).map(|remark| remark.len())
}

/// Returns the length of the null move at the start of `bytes`, if they begin with one.
pub fn null_move(bytes: &[u8]) -> Option<usize> {
    const SPELLINGS: [&[u8]; 7] = [b"--", b"Z0", b"0000", b"@@@@", b"<>", b"null", b"pass"];
    let len = SPELLINGS.iter().find(|spelling| bytes.starts_with(spelling))?.len();
    let is_whole =
        bytes.get(len).is_none_or(|byte| byte.is_ascii_whitespace() || b"{();!?$*+".contains(byte));
    is_whole.then_some(len)
}

#[inline]
pub fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte >= 0x80 || byte == b'@'
}

/// Returns whether `rest` can follow a move. Anything can, except more of the same word.
#[inline]
pub fn ends_move(rest: &[u8]) -> bool {
    !rest.first().is_some_and(|&byte| in_word(byte)) || remark(rest).is_some() || outcome(rest).is_some()
}

/// Returns whether `bytes` begins with a move in a usual spelling.
pub fn is_move(bytes: &[u8]) -> bool {
    let read = match piece_move(bytes) {
        None if bytes.get(1) == Some(&b'-') => castling(bytes),
        read => read,
    };
    read.is_some_and(|(_, len)| ends_move(&bytes[len..]))
}
