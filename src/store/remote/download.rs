//! This module streams a remote file. If the connection breaks, it asks for the rest, provided that the file is still the
//! same.

use std::io::{self, Read};

use bytes::{Buf, Bytes};

use super::address::Address;
use super::failure::Failure;
use super::server::Reply;
use crate::Result;

pub struct Download {
    address: Address,
    reply: Reply,
    /// Whether the body of `reply` has failed.
    is_broken: bool,
    /// The number of bytes that have arrived.
    received: u64,
    /// The bytes that have arrived and have not been read.
    unread: Bytes,
    failure: Option<Failure>,
}

impl Download {
    pub fn start(address: &Address) -> Result<Download> {
        let reply =
            address.with_retries(|| address.get(None)).map_err(|failure| failure.at(address.shown()))?;
        let (address, unread) = (address.clone(), Bytes::new());
        Ok(Download { address, reply, is_broken: false, received: 0, unread, failure: None })
    }

    pub fn file_len(&self) -> Option<u64> {
        self.reply.file_len
    }

    /// Fails if a read has failed. A decoder that reads this would report that as damage to the file.
    pub fn check(self) -> Result<()> {
        self.failure.map_or(Ok(()), |failure| Err(failure.at(self.address.shown())))
    }

    /// Makes one attempt to get more bytes. Returns `None` at the end of the file.
    fn next_piece(&mut self) -> Result<Option<Bytes>, Failure> {
        if self.reply.file_len == Some(self.received) {
            return Ok(None);
        } else if self.is_broken {
            self.reply = self.ask_for_rest()?;
        }
        let piece = match self.reply.body.next() {
            None if self.reply.file_len.is_some() => Err(Failure::CutOff),
            piece => piece.transpose(),
        };
        self.is_broken = piece.is_err();
        piece
    }

    fn ask_for_rest(&self) -> Result<Reply, Failure> {
        if self.received == 0 {
            return self.address.get(None);
        }
        let (Some(len), Some(_)) = (self.reply.file_len, &self.reply.version) else {
            return Err(Failure::CannotResume);
        };
        match self.address.get(Some(self.received..len)) {
            Ok(rest) if rest.file_len == Some(len) && rest.version == self.reply.version => Ok(rest),
            Ok(_) | Err(Failure::OtherLength) => Err(Failure::Changed),
            Err(Failure::NoRanges) => Err(Failure::CannotResume),
            Err(failure) => Err(failure),
        }
    }
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            if let Some(failure) = &self.failure {
                return Err(io::Error::other(failure.clone()));
            }
            match self.address.clone().with_retries(|| self.next_piece()) {
                Ok(Some(piece)) => {
                    self.received += piece.len() as u64;
                    self.unread = piece;
                }
                Ok(None) => return Ok(0),
                Err(failure) => self.failure = Some(failure),
            }
        }
        (&mut self.unread).reader().read(buffer)
    }
}
