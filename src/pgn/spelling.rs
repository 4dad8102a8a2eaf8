//! The ways in which moves and results are written. Each reader takes a prefix and gives its length.

use std::hint::select_unpredictable;

use shakmaty::{Bitboard, CastlingSide, File, Rank, Role, Square};

use crate::chess::{Outcome, Spelling};

/// A move in short or long algebraic or coordinate notation, without its `+` or `!`.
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
    // Nobody writes a pawn's step as `cc3`. That is a French knight in small letters.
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

/// The commonest spelling, read without a branch on its form: at most five characters that end in
/// the target, before a space, a line end or `+`. Gives role, origins, target and length.
#[inline(always)]
pub fn plain_move(bytes: &[u8]) -> Option<(Role, Bitboard, Square, usize)> {
    const EACH: u64 = u64::from_ne_bytes([1; 8]);
    let bytes = bytes.first_chunk::<8>()?;
    let word = u64::from_le_bytes(*bytes);
    let below_digits = word.wrapping_sub(EACH * u64::from(b'0')) & !word & (EACH * 0x80);
    let len = below_digits.trailing_zeros() as usize / 8;
    if !(2..=5).contains(&len) || 1u64 << (bytes[len] % 64) & (1 << b' ' | 1 << b'\n' | 1 << b'+') == 0 {
        return None;
    }
    if (len == 3) & (bytes[0] == bytes[1]) {
        return None;
    }
    let file = *File::ALL.get(usize::from(bytes[len - 2].wrapping_sub(b'a')))?;
    let rank = *Rank::ALL.get(usize::from(bytes[len - 1].wrapping_sub(b'1')))?;
    let lettered = ROLE_OF_LETTER[usize::from(bytes[0])];
    let allowed = |at: usize| select_unpredictable(at + 2 < len, ALLOWED_ORIGINS[usize::from(bytes[at])], !0);
    // A pawn's first letter is its file, also where that begins the target.
    let first = select_unpredictable(lettered.is_some(), !0, ALLOWED_ORIGINS[usize::from(bytes[0])]);
    Some((
        lettered.unwrap_or(Role::Pawn),
        Bitboard(first & allowed(1) & allowed(2)),
        Square::from_coords(file, rank),
        len,
    ))
}

/// What a character before the target says of the origin.
static ALLOWED_ORIGINS: [u64; 256] = {
    let mut origins = [0; 256];
    let mut index = 0;
    while index < 8 {
        origins[b'a' as usize + index] = Bitboard::from_file(File::ALL[index]).0;
        origins[b'1' as usize + index] = Bitboard::from_rank(Rank::ALL[index]).0;
        index += 1;
    }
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

/// A move in the wrong letter case (`nf3`, `E4`, `NF3`), read with or without a piece letter.
pub fn miscased_move(bytes: &[u8], with_letter: bool) -> Option<(Spelling, usize)> {
    let mut text = bytes[..bytes.len().min(10)].to_ascii_lowercase();
    if with_letter {
        text.first_mut()?.make_ascii_uppercase();
    }
    piece_move(&text)
}

/// Whether it is written as a piece's move, with a letter that English does not have: `Sf3`, `Dxd5`, `Кf3`.
pub fn has_foreign_letter(bytes: &[u8]) -> bool {
    let Some(start) = bytes[..bytes.len().min(4)].utf8_chunks().next() else { return false };
    let Some(letter) = start.valid().chars().next() else { return false };
    let rest = &bytes[letter.len_utf8()..];
    letter.is_uppercase()
        && Role::from_char(letter).is_none()
        && piece_move(&[b"N", &rest[..rest.len().min(8)]].concat()).is_some()
}

/// `O-O` and `O-O-O`, with letters or zeros, and with or without the dashes.
pub fn castling(bytes: &[u8]) -> Option<(Spelling, usize)> {
    let ring = |bytes: &[u8]| matches!(bytes.first(), Some(b'O' | b'o' | b'0'));
    let next_ring = |at: usize| {
        let joints: [&[u8]; 4] = [b"-", b"", b" - ", b"--"];
        joints
            .iter()
            .find_map(|joint| ring(bytes[at..].strip_prefix(*joint)?).then_some(at + joint.len() + 1))
    };
    let second = ring(bytes).then(|| next_ring(1))??;
    // In `O-O0-1` the third ring belongs to the result.
    Some(match next_ring(second).filter(|&third| outcome(&bytes[third - 1..]).is_none()) {
        Some(third) => (Spelling::Castle(CastlingSide::QueenSide), third),
        None => (Spelling::Castle(CastlingSide::KingSide), second),
    })
}

/// A result, with any separator: `1-0`, `0 : 1`, `1/2`, `0.5-0.5`, `*`.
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

/// A word that annotators put among moves, and that can be no move.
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

pub fn null_move(bytes: &[u8]) -> bool {
    let word = &bytes[..bytes.iter().take(8).take_while(|byte| !byte.is_ascii_whitespace()).count()];
    matches!(word, b"--" | b"--+" | b"Z0" | b"0000" | b"@@@@" | b"<>" | b"null" | b"pass")
        || (word.starts_with(b"--")
            && word.get(2).is_some_and(|byte| b"{(!?$*".contains(byte) || in_word(*byte)))
}

#[inline]
pub fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte >= 0x80 || byte == b'@'
}

/// Whether `rest` can follow a move: anything but more of the same word.
#[inline]
pub fn ends_move(rest: &[u8]) -> bool {
    !rest.first().is_some_and(|&byte| in_word(byte)) || remark(rest).is_some() || outcome(rest).is_some()
}

/// Whether `bytes` begins with a move in a usual spelling.
pub fn is_move(bytes: &[u8]) -> bool {
    let read = match piece_move(bytes) {
        None if bytes.get(1) == Some(&b'-') => castling(bytes),
        read => read,
    };
    read.is_some_and(|(_, len)| ends_move(&bytes[len..]))
}
