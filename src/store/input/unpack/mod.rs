//! This module unpacks an input layer by layer, and cuts the text or table inside into batches of whole records.
//!
//! The format of each layer is detected from its first bytes. Inputs are streamed, except that zip, 7z and Parquet need
//! to seek, and are copied to a temporary file if they come from a pipe or another layer. The depth of nesting and the
//! decoders' windows are limited, which bounds the memory that they take.

pub mod archives;
mod database_members;
pub mod format;
pub mod readers;
pub mod window;
pub mod zip;

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use bzip2::bufread::BzDecoder;
use encoding_rs::Encoding;
use flate2::bufread::GzDecoder;
use plyscan_engine::encoding::{decoded, decoded_from};
use plyscan_engine::pgn::{Splitter, UnixLineEnds};

use self::archives::Member;
use self::database_members::{CopiedDatabase, DatabaseMembers};
use self::format::{Container, ExpectedContent, Indexed, TextFormat};
use self::readers::{Counted, PaddedStreams, Peeked};
use self::window::{DecoderWindow, WindowedDecoder};
use super::batch::{FileEnd, InputBatch, InputEvent, gathered};
use super::databases::{self, DatabaseOptions, LeftOut, StoredGame, cbv, foreign};
use super::error::{self, Decoding};
use super::json;
use super::json::game::notation_of;
use super::raw::{Push, RawKind, RawRecord, read_lines};
use super::tables::fields::ChosenColumns;
use super::tables::{csv, parquet};
use crate::database_files::{DatabaseFiles, DatabaseFormat};
use crate::{Error, Result};

/// The most layers of archives and compression that may be nested.
const MAX_LAYERS: usize = 4;
/// The number of bytes that a decoder reads of its input at a time.
const PACKED_BYTES: usize = 128 << 10;

#[derive(Clone)]
pub struct UnpackOptions {
    /// The size in bytes at which a batch is closed.
    pub chunk_bytes: usize,
    /// The encoding of all text, or `None` to detect it.
    pub encoding: Option<&'static Encoding>,
    /// Whether to keep the whole games of an input that is cut off, and go on to the next.
    pub salvage: bool,
    pub columns: ChosenColumns,
    /// The folder in which the databases of an archive are unpacked.
    pub scratch: PathBuf,
}

/// The callback that receives each event. It fails once the receiver has gone.
pub type Emit<'a> = &'a mut dyn FnMut(InputEvent<InputBatch>) -> io::Result<()>;

type EmitBatch<'a> = &'a mut dyn FnMut(InputBatch) -> io::Result<()>;

pub struct Unpacker<'a> {
    options: UnpackOptions,
    emit: Emit<'a>,
    /// The name of the file that is being read. After an error, it is still that of the file at fault.
    name: Arc<str>,
    expected: ExpectedContent,
    /// The largest window that the next decoder may use.
    window: DecoderWindow,
}

impl<'a> Unpacker<'a> {
    pub fn new(options: UnpackOptions, emit: Emit<'a>) -> Unpacker<'a> {
        Unpacker {
            options,
            emit,
            name: "".into(),
            expected: ExpectedContent::Games,
            window: DecoderWindow::Large,
        }
    }

    pub fn read_stream(&mut self, name: &str, expected: ExpectedContent, input: &mut dyn Read) -> Result<()> {
        let read = self.as_file(name, expected, |this| this.stream(input, 0));
        self.conclude(read)
    }

    pub(super) fn read_file(
        &mut self,
        name: &str,
        expected: ExpectedContent,
        mut file: Counted<File>,
    ) -> Result<()> {
        let read = self.as_file(name, expected, |this| {
            let container = Container::from_magic(Peeked::new(&mut file, format::MAGIC_BYTES).head());
            file.rewind()?;
            match container {
                Some(Container::Indexed(kind)) => this.indexed(kind, file, 0),
                _ => this.stream(&mut file, 0),
            }
        });
        self.conclude(read)
    }

    pub(super) fn read_database(&mut self, files: &DatabaseFiles, read_bytes: &Arc<AtomicU64>) -> Result<()> {
        let read = self.database(&files.main().to_string_lossy(), files, read_bytes);
        self.conclude(read)
    }

    fn database(&mut self, name: &str, files: &DatabaseFiles, read_bytes: &Arc<AtomicU64>) -> io::Result<()> {
        let UnpackOptions { chunk_bytes, encoding, salvage, .. } = self.options;
        let read = |emit: EmitBatch<'_>| {
            let read = |push: databases::PushGame<'_>| {
                databases::read(files, DatabaseOptions { encoding, salvage }, read_bytes, push)
            };
            gathered(read, StoredGame::size, [chunk_bytes; 2], |games| emit(InputBatch::Stored(games)))
        };
        self.as_file(name, ExpectedContent::Games, |this| this.batches(databases::NO_GAME_IN_DATABASE, read))
    }

    /// Adds the file's name to an error. With `salvage`, an input that is cut off gives an event instead.
    fn conclude(&mut self, read: io::Result<()>) -> Result<()> {
        match read {
            Ok(()) => Ok(()),
            Err(error) if !error::is_cut_off(&error) => Err(Error::input(&self.name, error)),
            Err(_) if self.options.salvage => {
                (self.emit)(InputEvent::CutOff(self.name.clone())).map_err(|_| Error::Cancelled)
            }
            Err(error) => Err(Error::input(
                &self.name,
                format!("the file is truncated ({error}); --salvage takes the whole games before the cut"),
            )),
        }
    }

    /// Runs `read` under the name of a file, or of a member of an archive.
    fn as_file(
        &mut self,
        name: &str,
        expected: ExpectedContent,
        read: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        let outer =
            (std::mem::replace(&mut self.name, name.into()), std::mem::replace(&mut self.expected, expected));
        match read(self) {
            Err(error) if expected == ExpectedContent::Maybe && error::is_no_games(&error) => {
                (self.emit)(InputEvent::NoGames(Error::input(&self.name, error)))?;
            }
            read => read?,
        }
        (self.name, self.expected) = outer;
        Ok(())
    }

    /// Unpacks `input`, which lies inside `layers` archives or compressed streams.
    fn stream(&mut self, input: &mut dyn Read, layers: usize) -> io::Result<()> {
        if layers > MAX_LAYERS {
            return Err(io::Error::other(format!("archives are nested more than {MAX_LAYERS} deep")));
        }
        let mut input = Peeked::new(input, format::MAGIC_BYTES);
        let buffered = |input| BufReader::with_capacity(PACKED_BYTES, input);
        let window = self.window;
        let container = Container::from_magic(input.head());
        let inner_window = match container {
            // Any later part of such a stream may ask for the large window.
            Some(Container::Zstd | Container::Xz) => DecoderWindow::Small,
            _ => window,
        };
        let mut decoder: Box<dyn Read> = match container {
            None if let Some(advice) = foreign::advice(&self.name, input.head()) => {
                return Err(error::no_games(advice));
            }
            None => return self.text(&mut input),
            Some(Container::Cbv) => return self.archive(layers, |visit| cbv::members(input, visit)),
            Some(Container::Foreign(what)) => return Err(error::no_games(what)),
            Some(Container::Tar) => return self.archive(layers, |visit| archives::tar(input, visit)),
            Some(Container::Indexed(kind)) => {
                let mut spool = tempfile::tempfile()?;
                io::copy(&mut input, &mut spool)?;
                spool.rewind()?;
                return self.indexed(kind, Counted::new(spool, &Arc::default()), layers);
            }
            Some(Container::Zstd) => {
                let begin = move |input| {
                    let mut decoder = zstd::Decoder::with_buffer(input)?.single_frame();
                    decoder.window_log_max(window.bits())?;
                    Ok(decoder)
                };
                let decoder = PaddedStreams::new(buffered(input), begin, zstd::Decoder::finish)?;
                Box::new(WindowedDecoder { decoder, window })
            }
            Some(Container::Gzip) => {
                let begin = |input| Ok(GzDecoder::new(input));
                Box::new(PaddedStreams::new(buffered(input), begin, GzDecoder::into_inner)?)
            }
            Some(Container::Bzip2) => {
                let begin = |input| Ok(BzDecoder::new(input));
                Box::new(PaddedStreams::new(buffered(input), begin, BzDecoder::into_inner)?)
            }
            Some(Container::Xz) => {
                let decoder =
                    lzma_rust2::XzReader::new_mem_limit(buffered(input), true, window.decoder_kibibytes());
                Box::new(WindowedDecoder { decoder, window })
            }
        };
        self.with_window(inner_window, |this| this.stream(&mut Decoding(&mut decoder), layers + 1))
    }

    /// Runs `read` with `window` as the limit for the decoders that it starts.
    fn with_window(
        &mut self,
        window: DecoderWindow,
        read: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        let outer = std::mem::replace(&mut self.window, window);
        let result = read(self);
        self.window = outer;
        result
    }

    fn indexed(&mut self, kind: Indexed, file: Counted<File>, layers: usize) -> io::Result<()> {
        let salvage = self.options.salvage;
        match kind {
            Indexed::Zip => self.archive(layers, |visit| zip::members(file, salvage, visit)),
            Indexed::SevenZip => {
                let (mut file, window) = (BufReader::new(file), self.window);
                let inner_window = archives::check_seven_zip(&mut file, window)?;
                self.with_window(inner_window, |this| {
                    this.archive(layers, |visit| archives::seven_zip(file, window, visit))
                })
            }
            Indexed::Parquet => {
                let columns = self.options.columns.clone();
                self.records(format::NO_GAME_IN_TABLE, |push| parquet::read(file, &columns, push))
            }
        }
    }

    /// Reads those members of an archive whose names suggest games, or its only member, and then its databases. `list`
    /// visits the members.
    fn archive(
        &mut self,
        layers: usize,
        list: impl FnOnce(archives::MemberVisitor<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let (archive, archive_expected, mut is_any_read) = (self.name.clone(), self.expected, false);
        let mut of_databases = DatabaseMembers::new(&self.options.scratch);
        let listed = list(&mut |Member { path, is_alone, content }| {
            let name = format!("{archive}/{path}");
            if path.starts_with("__MACOSX/") {
                return Ok(());
            }
            if let Some(format) = DatabaseFormat::of(Path::new(path)).filter(|_| !is_alone) {
                return self
                    .as_file(&name, ExpectedContent::Games, |_| of_databases.add(format, path, content));
            }
            let by_name = ExpectedContent::from_name(path);
            let Some(expected) = by_name.or(is_alone.then_some(archive_expected)) else {
                return (self.emit)(InputEvent::PassedOver(name));
            };
            is_any_read = true;
            self.as_file(&name, expected, |this| this.stream(&mut Decoding(&mut content?), layers + 1))
        });
        if let Err(error) = listed {
            if self.options.salvage && error::is_cut_off(&error) {
                for (member, files) in of_databases.databases().filter_map(CopiedDatabase::open) {
                    if files.missing().is_empty() {
                        self.database(&format!("{archive}/{member}"), &files, &Arc::default())?;
                    }
                }
            }
            return Err(error);
        }
        for database in of_databases.databases() {
            if let Some((member, files)) = database.open() {
                is_any_read = true;
                self.database(&format!("{archive}/{member}"), &files, &Arc::default())?;
            } else {
                let mut names = database.members.iter().map(|member| format!("{archive}/{member}"));
                names.try_for_each(|name| (self.emit)(InputEvent::PassedOver(name)))?;
            }
        }
        if !is_any_read {
            return Err(error::no_games(format!("the archive holds no {} file", format::EXAMPLES)));
        }
        Ok(())
    }

    fn text(&mut self, input: &mut dyn Read) -> io::Result<()> {
        let input = match self.options.encoding {
            Some(encoding) => decoded_from(input, encoding),
            None => Box::new(decoded(input)),
        };
        let mut input = Peeked::new(UnixLineEnds::new(input), format::HEAD_BYTES);
        let format = match TextFormat::detect(input.head(), &self.options.columns) {
            Ok(TextFormat::Unknown) if self.expected == ExpectedContent::Maybe => {
                Err(format::NO_GAME_IN_TEXT.to_owned())
            }
            format => format,
        };
        let format =
            format.map_err(|reason| input.take_error().unwrap_or_else(|| error::no_games(reason)))?;
        match format {
            TextFormat::Pgn | TextFormat::Unknown => self.pgn(input),
            TextFormat::Positions => self.records("no line of it is a legal position", |push| {
                read_lines(input, RawKind::Position, push)
            }),
            TextFormat::JsonLines => {
                self.records(format::NO_GAME_IN_JSON, |push| read_lines(input, RawKind::Json, push))
            }
            TextFormat::Json { start } => {
                input.skip(start);
                self.records(format::NO_GAME_IN_JSON, |push| json::read(input, push))
            }
            TextFormat::Table(table) => {
                self.options.columns.check(&table.layout.names).map_err(io::Error::other)?;
                input.skip(table.layout.start);
                self.records(format::NO_GAME_IN_TABLE, |push| csv::read(input, table, push))
            }
        }
    }

    fn pgn(&mut self, input: impl Read) -> io::Result<()> {
        let mut splitter = Splitter::new(input, self.options.chunk_bytes);
        self.batches(format::NO_GAME_IN_TEXT, |emit| {
            while let Some(chunk) = splitter.next_chunk()? {
                if !chunk.is_blank() {
                    emit(InputBatch::Pgn(chunk))?;
                }
            }
            Ok(LeftOut::default())
        })
    }

    /// Gathers the records that `read` finds into batches.
    fn records(
        &mut self,
        without_games: &'static str,
        read: impl FnOnce(Push<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let (chunk_bytes, columns) = (self.options.chunk_bytes, self.options.columns.clone());
        self.batches(without_games, |emit| {
            let mut notation = None;
            let send = |records: Vec<RawRecord>| {
                let is_first = notation.is_none();
                let json_notation = notation.get_or_insert_with(|| notation_of(&records, &columns)).clone();
                emit(InputBatch::Records { records, is_first, json_notation })
            };
            // The first batch has a fixed size, so that what is learned from it does not depend on `chunk_bytes`.
            gathered(read, RawRecord::size, [format::HEAD_BYTES as usize, chunk_bytes], send)?;
            Ok(LeftOut::default())
        })
    }

    /// Hands on the batches of one file, and then its end.
    fn batches(
        &mut self,
        without_games: &'static str,
        read: impl FnOnce(EmitBatch<'_>) -> io::Result<LeftOut>,
    ) -> io::Result<()> {
        let mut is_empty = true;
        let left_out = read(&mut |batch| {
            is_empty = false;
            (self.emit)(InputEvent::Records(self.name.clone(), batch))
        })?;
        let is_optional = self.expected == ExpectedContent::Maybe;
        let end = FileEnd { name: self.name.clone(), is_empty, without_games, is_optional, left_out };
        (self.emit)(InputEvent::End(end))
    }
}
