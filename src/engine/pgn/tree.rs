//! This module plays the variations of a game, which its annotations hold as text, and builds their tree.
//!
//! Each variation is read as a main line is. One that has a move which cannot be played is *broken*: it ends before that
//! move, and the rest of its text, with all that is nested there, is passed over. Only the alternatives to that move are
//! still read. A variation without a move is no line. If it has only comments, it stays a note of the line around it.

use std::borrow::Cow;

use super::movetext::commands::Decimals;
use super::movetext::{MovetextReader, VariationStop};
use super::text::AsciiText;
use super::{Defect, limits};
use crate::chess::{
    Annotation, Game, GameMoves, GameTree, LineId, Milestones, MoveWord, NoSuchLine, State, TreeNode,
    VariationNotes, Variations,
};

/// How much of the variations is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TreeExtent {
    Moves,
    /// The notes are read too, and the place of each move in the text.
    Notes,
}

/// The variations of a game, as far as they could be played.
#[derive(Default)]
pub struct PlayedVariations {
    pub variations: Variations,
    /// The notes of each variation, if they were asked for.
    pub notes: Vec<VariationNotes>,
    /// The place of each variation's moves in the text, if the notes were asked for.
    places: Vec<TextPlaces>,
    /// The defect of each broken variation.
    pub broken: Vec<Defect>,
    /// The limit that the tree exceeds, if any. The variations then end there.
    pub past_limit: Option<Defect>,
}

/// The place of a variation's moves in the text of an annotation.
#[derive(Default)]
struct TextPlaces {
    /// The index of the annotation among those of the main line.
    annotation: usize,
    /// The byte offset after each move and its suffix.
    move_ends: Vec<usize>,
}

/// A variation that has been opened. It gets its line's number only when all are read, as it may have no move.
struct Opened {
    /// The index of the variation that owns the node from which this one starts, or `None` for the main line.
    parent: Option<usize>,
    branch: usize,
    start: State,
    words: Vec<MoveWord>,
    notes: VariationNotes,
    places: TextPlaces,
}

/// A variation whose closing bracket has not been reached.
struct Unclosed<'a> {
    /// Its index among the opened variations.
    index: usize,
    reader: MovetextReader<'a>,
    /// The position after the first `played` of its moves.
    state: State,
    played: usize,
    is_broken: bool,
}

struct TreeReader {
    extent: TreeExtent,
    opened: Vec<Opened>,
    /// The number of moves in the variations that have been closed.
    moves: usize,
    played: PlayedVariations,
}

/// Plays the variations among the annotations of a main line.
pub fn play_variations(main: GameMoves<'_>, extent: TreeExtent) -> PlayedVariations {
    let mut reader = TreeReader { extent, opened: Vec::new(), moves: 0, played: PlayedVariations::default() };
    let (mut state, mut played) = (*main.start, 0);
    for (index, annotation) in main.annotations.iter().enumerate() {
        if !annotation.may_have_moves() || reader.played.past_limit.is_some() {
            continue;
        }
        // A variation before the first move replaces that move too.
        let branch = annotation.ply.saturating_sub(1).min(main.words.len()).max(played);
        main.words[played..branch].iter().for_each(|&word| state.play(word));
        played = branch;
        reader.read(index, &annotation.text, branch, state);
    }
    reader.finish(main)
}

impl TreeReader {
    /// Reads one variation of the main line, with all that is nested in it.
    fn read(&mut self, annotation: usize, text: &str, branch: usize, start: State) {
        let closed_text = format!("{text})");
        let ascii = AsciiText::new(closed_text.as_bytes());
        let mut unclosed = vec![self.open(&ascii, 0, None, branch, start)];
        while let Some(mut innermost) = unclosed.pop() {
            if self.read_to_bracket(&mut innermost) == VariationStop::Opens {
                let nested = self.open_nested(&ascii, &mut innermost);
                unclosed.extend([innermost, nested]);
                continue;
            }
            if let Some(outer) = unclosed.last_mut() {
                outer.reader.at = (innermost.reader.at + 1).min(ascii.len());
            }
            self.close(innermost, annotation, &ascii);
            if self.moves > limits::VARIATION_PLIES {
                self.played.past_limit = Some(Defect::TooManyNodes);
            }
            if self.played.past_limit.is_some() {
                return unclosed.into_iter().rev().for_each(|outer| self.close(outer, annotation, &ascii));
            }
        }
    }

    /// Reads on in a variation up to its end, or to the next variation within it that can be played.
    fn read_to_bracket(&mut self, variation: &mut Unclosed<'_>) -> VariationStop {
        let was_broken = variation.is_broken;
        if !was_broken {
            match variation
                .reader
                .run_variation(limits::PLIES.saturating_sub(self.opened[variation.index].branch))
            {
                Ok(stop) => return stop,
                Err(defect @ (Defect::TooManyPlies | Defect::TooManyAnnotations)) => {
                    self.played.past_limit = Some(defect);
                    return VariationStop::Closes;
                }
                Err(defect) => self.played.broken.push(defect),
            }
            variation.is_broken = true;
        }
        if variation.reader.skip_to_alternative(was_broken) {
            return VariationStop::Opens;
        }
        variation.reader.skip_to_closer();
        VariationStop::Closes
    }

    /// Opens a variation whose text begins at the offset `at`.
    fn open<'a>(
        &mut self,
        text: &'a [u8],
        at: usize,
        parent: Option<usize>,
        branch: usize,
        start: State,
    ) -> Unclosed<'a> {
        let reader = MovetextReader::new(text, start, false, Decimals::Two)
            .for_variation(at, self.extent == TreeExtent::Notes);
        let (words, notes, places) = Default::default();
        self.opened.push(Opened { parent, branch, start, words, notes, places });
        Unclosed { index: self.opened.len() - 1, reader, state: start, played: 0, is_broken: false }
    }

    /// Opens the variation that replaces the last move of `outer`, or the move at which that broke. The reader of `outer`
    /// stands at the bracket.
    fn open_nested<'a>(&mut self, text: &'a [u8], outer: &mut Unclosed<'a>) -> Unclosed<'a> {
        let words = outer.reader.words();
        let shared = if outer.is_broken { words.len() } else { words.len().saturating_sub(1) };
        words[outer.played..shared].iter().for_each(|&word| outer.state.play(word));
        outer.played = shared;
        // An alternative to a variation's first move starts from the same node as that variation.
        let Opened { parent, branch, .. } = self.opened[outer.index];
        let parent = if shared == 0 { parent } else { Some(outer.index) };
        self.open(text, outer.reader.at + 1, parent, branch + shared, outer.state)
    }

    fn close(&mut self, mut variation: Unclosed<'_>, annotation: usize, ascii: &AsciiText<'_>) {
        let (opened, move_ends) = (&mut self.opened[variation.index], variation.reader.take_move_ends());
        let line = variation.reader.finish();
        self.moves += line.words.len();
        opened.words = line.words.to_vec();
        if self.extent == TreeExtent::Notes {
            let mut annotations = line.annotations.to_annotations(ascii, 0);
            // A comment before the first move is about that move.
            annotations
                .iter_mut()
                .for_each(|annotation| annotation.ply = opened.branch + annotation.ply.max(1));
            let values = line.annotations.readings;
            opened.notes = VariationNotes {
                clocks: values.clocks,
                elapsed: values.elapsed,
                evals: values.evals,
                annotations,
            };
            let after_suffix = |end: usize| {
                let suffix =
                    ascii[end..].iter().take_while(|byte| matches!(byte, b'+' | b'#' | b'!' | b'?')).count();
                ascii.original(0..end + suffix).len()
            };
            opened.places =
                TextPlaces { annotation, move_ends: move_ends.into_iter().map(after_suffix).collect() };
        }
    }

    /// Numbers the variations that have a move, and gives each line its phases.
    fn finish(mut self, main: GameMoves<'_>) -> PlayedVariations {
        if self.opened.is_empty() {
            return self.played;
        }
        let of_main = (LineId::MAIN, Milestones::from_moves(main.start, main.words));
        let mut lines: Vec<(LineId, Milestones)> = Vec::with_capacity(self.opened.len());
        for Opened { parent, branch, start, words, notes, places } in self.opened {
            let (parent, earlier) = parent.map_or(of_main, |parent| lines[parent]);
            let milestones = earlier.continued(branch, &start, &words);
            let phases = milestones.phases(main.start, branch + words.len());
            let line = self.played.variations.push(
                TreeNode { line: parent, ply: branch },
                phases,
                words.into_iter(),
            );
            lines.push((line.unwrap_or(parent), milestones));
            if line.is_some() && self.extent == TreeExtent::Notes {
                self.played.notes.push(notes);
                self.played.places.push(places);
            }
        }
        self.played
    }
}

/// Builds the tree of a game from its annotations, and returns what was wrong with them.
pub fn build_tree(game: &mut Game) -> PlayedVariations {
    let mut played = play_variations(game.moves(), TreeExtent::Moves);
    let variations = std::mem::take(&mut played.variations);
    game.variations = (!variations.all().is_empty()).then(|| Box::new(variations));
    played
}

/// Returns the tree of a game with the notes of its variations.
pub fn tree_with_notes(game: &Game) -> GameTree<'_> {
    let PlayedVariations { variations, notes, .. } = play_variations(game.moves(), TreeExtent::Notes);
    GameTree {
        main: game.moves(),
        elapsed: &game.elapsed,
        variations: Cow::Owned(variations),
        notes: Cow::Owned(notes),
    }
}

/// Returns one line of a game as a game. The main line keeps its variations.
pub fn line_as_game(game: Game, line: LineId) -> Result<Game, NoSuchLine> {
    if line == LineId::MAIN { Ok(game) } else { tree_with_notes(&game).line_as_game(line, &game) }
}

/// Returns the annotations of a game with a comment inserted after the move that leads to a node of a variation. Returns
/// `None` if the node is on the main line, or is not in the tree.
pub(super) fn with_comment_at(game: &Game, node: TreeNode, comment: &str) -> Option<Vec<Annotation>> {
    node.line.variation_index()?;
    let PlayedVariations { variations, places, .. } = play_variations(game.moves(), TreeExtent::Notes);
    let node = variations.owner(node);
    let (variation, places) = (variations.get(node.line)?, &places[node.line.variation_index()?]);
    let mut annotations = game.annotations.clone();
    let text = &mut annotations[places.annotation].text;
    let (before, after) =
        text.split_at_checked(*places.move_ends.get(node.ply - variation.own_plies().start)?)?;
    *text = format!("{before} {{ {comment} }}{after}").into();
    Some(annotations)
}
