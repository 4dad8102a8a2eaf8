//! This module finds the corpora of a *union*, which is read as one corpus, and builds the manifest that stands for them all.
//!
//! A union is named by a folder of corpora, or by a pattern. Its manifest lists the segments of all members in the order of
//! their names, and shifts each member's ids past those of the members before it. The parts of a segment refer to games by
//! index, so nothing else has to change.

use std::borrow::Cow;
use std::fs::DirEntry;
use std::path::{Component, Path, PathBuf};

use foldhash::HashSet;
use plyscan_engine::chess::GameId;
use rayon::prelude::*;

use crate::corpus::format::manifest::{SCAN, SEGMENT};
use crate::corpus::storage::files::{Folder, Storage};
use crate::corpus::{Manifest, SegmentEntry};
use crate::{CorpusErrorKind, Error, Result, wildcards};

/// One corpus of a union.
#[derive(Debug)]
pub struct Member {
    /// The corpus's path below the union's folder, or from the first part of the pattern that has a wildcard.
    pub name: String,
    pub folder: Folder,
    /// The checksum that the member's manifest had when the union was opened.
    pub checksum: u32,
    /// The id in the union of the member's game 0.
    pub first_id: GameId,
    /// The index in the union's manifest of the member's first segment.
    pub first_segment: usize,
}

/// Returns the folders of the corpora that `path` names together, in the order of their names. There are none if `path` is
/// one corpus, or names no corpus at all.
pub fn member_folders(path: &Path) -> Vec<PathBuf> {
    let mut folders = if wildcards::is_pattern(path) {
        wildcards::expand(path).unwrap_or_default()
    } else if is_or_was_corpus(path) {
        Vec::new()
    } else {
        let entries = path.read_dir().into_iter().flatten().flatten();
        let is_visible = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        entries.filter(is_visible).map(|entry| entry.path()).collect()
    };
    // A corpus that has lost its manifest stays, so that its games are not missed in silence.
    folders.retain(|folder| is_or_was_corpus(folder));
    folders.sort();
    // A link such as `latest` must not count a corpus twice.
    if folders.iter().any(|folder| folder.is_symlink()) {
        let target = |folder: &PathBuf| folder.canonicalize().unwrap_or_else(|_| folder.clone());
        let mut seen: HashSet<PathBuf> =
            folders.iter().filter(|folder| !folder.is_symlink()).map(target).collect();
        folders.retain(|folder| !folder.is_symlink() || seen.insert(target(folder)));
    }
    folders
}

fn is_or_was_corpus(folder: &Path) -> bool {
    let is_segment = |entry: DirEntry| entry.path().extension().is_some_and(|kind| kind == SEGMENT);
    Manifest::exists_in(folder)
        || folder.join(SCAN).read_dir().into_iter().flatten().flatten().any(is_segment)
}

/// Returns whether a corpus at `folder` is, or would be, one of those that the folder or pattern `union` names.
pub fn would_be_member(union: &Path, folder: &Path) -> bool {
    let (Ok(union), Ok(folder)) = (std::path::absolute(union), std::path::absolute(folder)) else {
        return false;
    };
    if wildcards::is_pattern(&union) {
        wildcards::matches(&union, &folder)
    } else {
        folder.parent() == Some(&union)
    }
}

/// Fails if `path` names a union, which cannot be changed.
pub fn refuse_union(path: &Path) -> Result<()> {
    if member_folders(path).is_empty() { Ok(()) } else { Err(CorpusErrorKind::Union.at(path)) }
}

/// Reads the manifests of the corpora in `folders`, which `path` has named. Returns the union's manifest and its members.
pub fn combine(path: &Path, folders: &[PathBuf]) -> Result<(Manifest, Vec<Member>)> {
    let read = |folder: &PathBuf| {
        let folder = Folder::new(folder);
        Ok((Manifest::read_from(&folder)?, folder))
    };
    let corpora = folders.par_iter().map(read).collect::<Vec<Result<_>>>();
    let (mut union, mut members, mut checksum) = (Manifest::new(false), Vec::new(), crc32fast::Hasher::new());
    let is_pattern = wildcards::is_pattern(path);
    let fixed_parts = named_parts(path).take_while(|part| !is_pattern || !part.contains(['*', '?'])).count();
    for corpus in corpora {
        let (manifest, folder) = corpus?;
        let name = named_parts(folder.path()).skip(fixed_parts).collect::<Vec<_>>().join("/");
        checksum.update(&[name.as_bytes(), &manifest.checksum.to_le_bytes()].concat());
        let (first_id, first_segment) = (GameId(union.next_game), union.segments.len());
        if members.is_empty() {
            union.indexes.clone_from(&manifest.indexes);
        }
        members.push(Member { name, folder, checksum: manifest.checksum, first_id, first_segment });
        add(&mut union, manifest)
            .ok_or_else(|| Error::input(path.display(), "these corpora have too many games together"))?;
    }
    union.checksum = checksum.finalize();
    Ok((union, members))
}

/// Returns the parts of a path, without any `.`.
fn named_parts(path: &Path) -> impl Iterator<Item = Cow<'_, str>> {
    path.components().filter(|part| *part != Component::CurDir).map(|part| part.as_os_str().to_string_lossy())
}

/// Adds a member to the manifest of a union. Returns `None` if the ids would pass their limit.
fn add(union: &mut Manifest, member: Manifest) -> Option<()> {
    let shift = union.next_game;
    union.next_game = Some(shift + member.next_game).filter(|&end| end <= Manifest::MOST_IDS)?;
    union.format_version = union.format_version.min(member.format_version);
    union.lean |= member.lean;
    member.renames.pairs().for_each(|(old, new)| union.renames.set(old, new));
    // A search can use only an index that every segment has.
    union.indexes.retain(|index| {
        member.indexes.iter().any(|own| (own.kernels, &own.keys) == (index.kernels, &index.keys))
    });
    member.columns.into_iter().for_each(|column| union.add_column(column));
    let shifted = |entry: SegmentEntry| SegmentEntry {
        first_game: entry.first_game + shift,
        end_game: entry.end_game + shift,
        ..entry
    };
    union.segments.extend(member.segments.into_iter().map(shifted));
    Some(())
}
