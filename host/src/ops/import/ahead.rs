//! Reading files on a thread of their own, a few batches ahead of the store.
//!
//! Most of a transcript is the traffic of tools, so parsing it takes about as long as storing and
//! indexing the rest.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SendError, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};
use std::{io, mem, vec};

use indicatif::ProgressBar;

use super::importer::{BATCH_BYTES, ITEM_BYTES};
use super::inputs::Input;
use crate::agents::transcripts::Container;
use crate::ingest::containers::{Database, container};
use crate::ingest::transcript::{Format, Line, Reader, Reading, stem};
use crate::model::error::{Error, Result};

pub struct Opened {
    pub path: PathBuf,
    /// In the agents' folders, whatever is no transcript is passed over.
    pub transcripts_only: bool,
}

enum Event {
    File(Result<Opened>),
    /// The file's format, first working folder and repository, whenever one becomes known.
    Learnt(Option<Format>, [Option<String>; 2]),
    Line(io::Result<Line>),
    End,
}

/// Reads as the [`Reader`] of the file that [`Self::next_file`] gave last.
pub struct Ahead {
    batches: Receiver<Vec<Event>>,
    batch: vec::IntoIter<Event>,
    /// Never waited for after a failure, as it may be waiting for standard input.
    thread: Option<JoinHandle<()>>,
    is_in_file: bool,
    format: Option<Format>,
    cwd: Option<String>,
    repository: Option<String>,
}

impl Ahead {
    pub fn start(inputs: Vec<Input>, project: &str, bar: &ProgressBar) -> Result<Self> {
        // The store indexes after every few batches, and reading goes on meanwhile.
        let (to, batches) = sync_channel(2);
        let (project, bar) = (project.to_owned(), bar.clone());
        let feeder = Feeder { to, project, bar, batch: Vec::new(), bytes: 0 };
        // Sending fails only when the import has stopped, for a reason of its own.
        let thread = thread::Builder::new().spawn(move || drop(feeder.feed(&inputs)));
        Ok(Self {
            batches,
            batch: vec::IntoIter::default(),
            thread: Some(thread.map_err(Error::internal)?),
            is_in_file: false,
            format: None,
            cwd: None,
            repository: None,
        })
    }

    /// Skips what is left of the last file. The inner error is a file that did not open.
    pub fn next_file(&mut self) -> Result<Option<Result<Opened>>> {
        while let Some(event) = self.event() {
            if let Event::File(file) = event {
                (self.is_in_file, self.format) = (file.is_ok(), None);
                (self.cwd, self.repository) = (None, None);
                return Ok(Some(file));
            }
        }
        match self.thread.take().map(JoinHandle::join) {
            Some(Err(_)) => Err(Error::internal("reading the files crashed")),
            _ => Ok(None),
        }
    }

    fn event(&mut self) -> Option<Event> {
        while self.batch.as_slice().is_empty() {
            self.batch = self.batches.recv().ok()?.into_iter();
        }
        self.batch.next()
    }
}

impl Iterator for Ahead {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.is_in_file {
            match self.event() {
                Some(Event::Line(line)) => return Some(line),
                Some(Event::Learnt(format, place)) => {
                    (self.format, [self.cwd, self.repository]) = (format, place)
                }
                Some(Event::End | Event::File(_)) | None => self.is_in_file = false,
            }
        }
        None
    }
}

impl Reading for Ahead {
    fn format(&self) -> Option<Format> {
        self.format
    }

    fn cwd(&self) -> Option<&str> {
        self.cwd.as_deref()
    }

    fn repository(&self) -> Option<&str> {
        self.repository.as_deref()
    }
}

struct Feeder {
    to: SyncSender<Vec<Event>>,
    project: String,
    bar: ProgressBar,
    batch: Vec<Event>,
    bytes: usize,
}

type Sent = std::result::Result<(), SendError<Vec<Event>>>;

impl Feeder {
    fn feed(mut self, inputs: &[Input]) -> Sent {
        inputs.iter().try_for_each(|input| self.feed_file(input))?;
        self.send()
    }

    fn feed_file(&mut self, input: &Input) -> Sent {
        let path = input.path();
        let Some(Container::Database(queries)) = container(&path) else {
            let transcripts_only = matches!(input, Input::Inside { transcripts_only: true, .. });
            return self.feed_lines(path, input.open(), transcripts_only);
        };
        let failed = |path: &Path, cause| Error::io("read", path, &cause);
        let (sessions, db) =
            match Database::open(&path, queries).and_then(|db| Ok((db.sessions()?, db))) {
                Ok(opened) => opened,
                Err(cause) => return self.push(Event::File(Err(failed(&path, cause)))),
            };
        sessions.iter().try_for_each(|session| {
            let transcript = path.join(session);
            let lines = db.lines(session).map_err(|cause| failed(&transcript, cause));
            self.feed_lines(transcript, lines, true)
        })
    }

    fn feed_lines(
        &mut self,
        path: PathBuf,
        file: Result<impl Read>,
        transcripts_only: bool,
    ) -> Sent {
        let opened = file.and_then(|file| {
            Reader::new(self.bar.wrap_read(file), &stem(&path), &self.project)
                .map_err(|cause| Error::io("read", &path, &cause))
        });
        let mut reader = match opened {
            Ok(reader) => reader.at(&path),
            Err(error) => return self.push(Event::File(Err(error))),
        };
        self.push(Event::File(Ok(Opened { path, transcripts_only })))?;
        let mut known = (None, [false; 2]);
        loop {
            let line = reader.next();
            let place = [reader.cwd(), reader.repository()];
            let now = (reader.format(), place.map(|part| part.is_some()));
            if mem::replace(&mut known, now) != now {
                self.push(Event::Learnt(
                    reader.format(),
                    place.map(|part| part.map(str::to_owned)),
                ))?;
            }
            match line.filter(|_| !transcripts_only || reader.may_be_transcript()) {
                Some(line) => self.push(Event::Line(line))?,
                None => return self.push(Event::End),
            }
        }
    }

    fn push(&mut self, event: Event) -> Sent {
        self.bytes += ITEM_BYTES
            + match &event {
                Event::Line(Ok(
                    Line::Message(message) | Line::Blanked(message) | Line::Action(message),
                )) => message.item.bytes() + message.cwd.as_ref().map_or(0, String::len),
                Event::Line(Ok(Line::Raw { text, .. })) => text.len(),
                _ => 0,
            };
        self.batch.push(event);
        if self.bytes >= BATCH_BYTES { self.send() } else { Ok(()) }
    }

    fn send(&mut self) -> Sent {
        self.bytes = 0;
        self.to.send(mem::take(&mut self.batch))
    }
}
