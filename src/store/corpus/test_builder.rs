//! This module builds corpora that plyscan would not write, for tests and fuzzers.
//!
//! The checksums are computed after the parts have been altered, so the altered bytes reach the code that decodes them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::format::manifest::{FOLDERS, Manifest, SEGMENT, file_path};
use super::storage::sink::Sink;
use super::write::segment_file::SegmentFile;
use super::{Corpus, MANIFEST_FILE};

pub struct ForgedPart {
    pub bytes: Vec<u8>,
    pub required: bool,
    pub is_file: bool,
}

/// Writes a corpus of one segment to `folder`. It has the parts of `original`'s first segment, as altered by `change`.
pub fn forge(original: &Corpus, folder: &Path, change: impl FnOnce(&mut BTreeMap<String, ForgedPart>)) {
    let segment = original.segment(0).unwrap();
    let parts = segment.stored.parts.iter().map(|(name, part)| {
        let bytes = part.bytes.all().unwrap().to_vec();
        (name.clone(), ForgedPart { bytes, required: part.required, is_file: part.is_file })
    });
    let mut parts = parts.collect();
    change(&mut parts);

    FOLDERS.iter().for_each(|name| fs::create_dir_all(folder.join(name)).unwrap());
    let number = segment.entry().number;
    let mut file = SegmentFile::create(folder, SEGMENT, number).unwrap();
    for (name, part) in parts {
        if part.is_file {
            let mut sink = Sink::create(folder.join(file_path(&name, number))).unwrap();
            sink.put(&part.bytes).unwrap();
            file.add_file(&name, sink.finish().unwrap(), part.required);
        } else {
            file.put_part(&name, &part.bytes, part.required).unwrap();
        }
    }
    let manifest = Manifest {
        segments: vec![file.finish(segment.entry().clone()).unwrap()],
        ..original.manifest().clone()
    };
    fs::write(folder.join(MANIFEST_FILE), manifest.text().unwrap()).unwrap();
}
