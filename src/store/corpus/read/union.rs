//! This module builds the manifest of a *union*, which is several corpora that are read as one.
//!
//! A union is named by a folder of corpora, or by a pattern. Its manifest lists the segments of all members in the order of
//! their names, and shifts each member's ids past those of the members before it. The parts of a segment refer to games by
//! index, so nothing else has to change.

use std::borrow::Cow;
use std::path::{Component, Path};
use std::sync::Arc;

use plyscan_engine::chess::GameId;

use super::members::Found;
use crate::corpus::storage::files::Storage;
use crate::corpus::{Manifest, SegmentEntry};
use crate::{Error, Result, urls, wildcards};

/// One corpus of a union.
#[derive(Debug)]
pub struct Member {
    /// The corpus's path below the union's folder, or from the first part of the pattern that has a wildcard.
    pub name: String,
    pub storage: Arc<dyn Storage>,
    /// The checksum that the member's manifest had when the union was opened.
    pub checksum: u32,
    /// The id in the union of the member's game 0.
    pub first_id: GameId,
    /// The index in the union's manifest of the member's first segment.
    pub first_segment: usize,
}

/// Returns the manifest and the members of the union of `corpora`, which `path` has named.
pub fn combine(path: &Path, corpora: Vec<Found>) -> Result<(Manifest, Vec<Member>)> {
    let (mut union, mut members, mut checksum) = (Manifest::new(false), Vec::new(), crc32fast::Hasher::new());
    let is_pattern = wildcards::is_pattern(path) || urls::is_url(path);
    let fixed_parts =
        named_parts(path).take_while(|part| !is_pattern || !wildcards::has_wildcard(part)).count();
    for Found { storage, manifest } in corpora {
        let name = named_parts(storage.path()).skip(fixed_parts).collect::<Vec<_>>().join("/");
        checksum.update(&[name.as_bytes(), &manifest.checksum.to_le_bytes()].concat());
        let (first_id, first_segment) = (GameId(union.next_game), union.segments.len());
        if members.is_empty() {
            union.indexes.clone_from(&manifest.indexes);
        }
        members.push(Member { name, storage, checksum: manifest.checksum, first_id, first_segment });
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
