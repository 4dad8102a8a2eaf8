//! This module writes the start and the tree of moves of a ChessBase game.
//!
//! ChessBase stores a line to its end before any alternative to its moves, and an annotation refers to a move by its place
//! in that order. PGN has each alternative right after the move that it replaces.

use std::collections::BTreeMap;
use std::path::Path;

use cbvault_chess::decode::{GameRef, NULL_MOVE, start_as_played, start_of, walk_from};
use cbvault_chess::start::{Start, start_board};
use cbvault_chess::tree::{MovesBuf, ROOT};
use cbvault_format::cbh::{GameHeader, GameMoves};
use cbvault_format::error::Error;
use cbvault_format::game::GameResult;
use plyscan_engine::chess::State;
use shakmaty::{Bitboard, Role, Square};

use super::annotations::Annotations;
use super::errors::reason;
use crate::input::databases::damage::Damage;
use crate::input::databases::writer::{GameWriter, StoredMove};

/// The crate gives this reason if the last move is not followed by the mark of a line's end.
const NO_END_MARK: &str = "move stream: tree not terminated";

pub fn write(
    record: &[u8],
    header: &GameHeader,
    annotations: &Annotations<'_>,
    out: &mut GameWriter,
) -> Result<(), Damage> {
    let (stored, game) =
        (GameMoves::parse(Path::new(""), record).map_err(undecodable)?, GameRef::new(header.id()));
    let mut start = start_of(&stored).map_err(undecodable)?;
    if start != Start::Standard {
        // The position is checked before the crate plays any move in it. Its rights are then completed from those moves.
        out.set_up(&fen(&start).map_err(undecodable)?)?;
        start = start_as_played(game, &stored).map_err(undecodable)?;
        out.set_up(&fen(&start).map_err(undecodable)?)?;
    }
    if stored.is_chess960() {
        out.tag("Variant", "Chess960");
    }
    let mut tree = MovesBuf::with_capacity(record.len());
    let walked = walk_from(game, &stored, &start, &mut tree);
    annotations.write_for_game(out);
    write_tree(&tree, annotations, out)?;
    annotations.write_past(tree.len(), out);
    if header.result() == GameResult::Line && header.line_evaluation() != 0 && !tree.is_empty() {
        out.glyph(header.line_evaluation());
    }
    match walked {
        // Some databases leave the last mark out. The header then shows that the game is whole.
        Err(error) if reason(&error) == NO_END_MARK && has_moves_of(header, &tree) => Ok(()),
        walked => walked.map(drop).map_err(undecodable),
    }
}

fn undecodable(error: Error) -> Damage {
    Damage::new(format!(
        "its moves cannot be decoded ({}); if ChessBase shows them, export the game as PGN",
        reason(&error)
    ))
}

/// Returns whether the main line has as many moves as the header says. That counts up to 255.
fn has_moves_of(header: &GameHeader, tree: &MovesBuf) -> bool {
    let half_moves = tree.is_main().iter().filter(|&&is_main| is_main).count();
    half_moves.div_ceil(2).min(u8::MAX.into()) == usize::from(header.move_count())
}

/// Returns the FEN of a start. The crate's own writes `K` for the right of an inner rook too.
fn fen(start: &Start) -> Result<String, Error> {
    let board = start_board(start)?;
    let rights = (0..4).filter(|right| board.castling_rights() & 1 << right != 0);
    let rooks: Bitboard =
        rights.map(|right| Square::ALL[board.castling_rook_square(right).index()]).collect();
    let (fen, castling) = (board.to_fen(), State::castling_text(rooks));
    let fields = fen.split(' ').enumerate().map(|(place, field)| if place == 2 { &castling } else { field });
    Ok(fields.collect::<Vec<_>>().join(" "))
}

enum Step {
    /// Writes the move at this place in the stored order, its alternatives, and the rest of its line.
    Move(usize),
    Open,
    Close,
}

fn write_tree(tree: &MovesBuf, annotations: &Annotations<'_>, out: &mut GameWriter) -> Result<(), Damage> {
    // The first move from a position is stored right after the move that leads there.
    let first_beside = |place: usize| match tree.parents()[place] {
        ROOT => 0,
        parent => parent as usize + 1,
    };
    let mut alternatives = BTreeMap::<usize, Vec<usize>>::new();
    for place in (0..tree.len()).filter(|&place| first_beside(place) != place) {
        alternatives.entry(first_beside(place)).or_default().push(place);
    }
    let mut steps = Vec::from_iter((!tree.is_empty()).then_some(Step::Move(0)));
    while let Some(step) = steps.pop() {
        match step {
            Step::Open => out.open_variation()?,
            Step::Close => _ = out.close_variation(),
            Step::Move(place) => {
                annotations.write_before(place, out);
                out.play(stored_move(tree.moves()[place]))?;
                annotations.write_after(place, out);
                if place + 1 < tree.len() && first_beside(place + 1) == place + 1 {
                    steps.push(Step::Move(place + 1));
                }
                for &other in alternatives.get(&place).into_iter().flatten().rev() {
                    steps.extend([Step::Close, Step::Move(other), Step::Open]);
                }
            }
        }
    }
    Ok(())
}

/// The crate gives a move as six bits each for its origin and its target, and then its promotion.
fn stored_move(word: u16) -> StoredMove {
    if word == NULL_MOVE {
        return StoredMove::Null;
    }
    let square = |shift: u16| Square::ALL[usize::from(word >> shift & 63)];
    let promotions = [Role::Knight, Role::Bishop, Role::Rook, Role::Queen];
    let promotion = usize::from(word >> 12).checked_sub(1).and_then(|code| promotions.get(code).copied());
    StoredMove::Squares { from: square(0), to: square(6), promotion }
}
