//! From the lines of files to sources: projects, private windows, and batches of writes.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;

use super::forecast::Forecast;
use super::imported::{Damage, Imported};
use super::placing::Placing;
use super::rollbacks;
use super::spans::Spans;
use crate::ingest::containers;
use crate::ingest::transcript::{Format, Line, Message, Reading};
use crate::model::error::{Code, Error, Result};
use crate::model::{Item, Project, ReaderVersion, Rollback, SourceKind, Time};
use crate::ops::Context;
use crate::ops::intake::{Intake, Masked, Provenance};
use crate::ops::restore::restore;
use crate::ops::settings::settings;
use crate::os::fail_point;
use crate::store::{SEGMENT_BYTES, Store};
use crate::text::mask;

/// Items are written in transactions of about this size, so that capture gets its turn in between.
pub(super) const BATCH_BYTES: usize = 4 << 20;
/// What an item weighs in a batch beyond its texts.
pub(super) const ITEM_BYTES: usize = 512;
/// Damaged lines past this many are counted but not listed.
const MOST_LISTED: usize = 1000;

/// Reads files into the store. The hook captures through this too.
pub struct Importer<'a> {
    context: &'a Context,
    pub done: Imported,
    /// Why the last file, though it may be sound, was not read to its end.
    pub not_unpacked: Option<Error>,
    since: Option<Time>,
    /// Set in a dry run.
    forecast: Option<Forecast>,
    /// How much text waits to be indexed. `None` for the hook, which leaves that to the next reader.
    unindexed: Option<usize>,
    batch: Vec<Masked>,
    /// Messages that are wholly inside a session's window. They have been counted.
    off_record: Vec<Masked>,
    /// Applied with every batch, since the file with the turns may come after the one that undoes them.
    rollbacks: Vec<Rollback>,
    /// Whether the store has an erasure of format 1, which noted no session.
    seeks_old_erasures: bool,
    /// The sessions in which a message has a tombstone of that format.
    erased_sessions: HashSet<String>,
    spans: Spans,
    /// The session and time of the last message that was read.
    pub last: Option<(String, Option<Time>)>,
    batch_bytes: usize,
    pub(super) placing: Placing<'a>,
    /// The store's count from before anything was read.
    rewrites: i64,
}

impl<'a> Importer<'a> {
    /// Call it before a file is opened: a sweep replaces a compressed one, and the old stays readable.
    pub fn new(context: &'a Context) -> Result<Self> {
        Ok(Self {
            context,
            not_unpacked: None,
            done: Imported::default(),
            since: None,
            forecast: None,
            unindexed: None,
            batch: Vec::new(),
            off_record: Vec::new(),
            rollbacks: Vec::new(),
            seeks_old_erasures: has_old_erasures(&context.store)?,
            erased_sessions: HashSet::new(),
            spans: Spans::default(),
            last: None,
            batch_bytes: 0,
            placing: Placing::new(context),
            rewrites: context.store.rewrites()?,
        })
    }

    /// For `import`, which indexes as it goes. A dry run stores nothing.
    pub fn in_bulk(context: &'a Context, since: Option<Time>, dry_run: bool) -> Result<Self> {
        Ok(Self {
            since,
            forecast: dry_run.then(Forecast::default),
            unindexed: (!dry_run).then_some(0),
            ..Self::new(context)?
        })
    }

    pub fn finish(mut self) -> Result<Imported> {
        self.flush()?;
        self.done.warnings.append(&mut self.placing.warnings);
        Ok(Imported { projects: self.forecast.map(Forecast::finish), ..self.done })
    }

    /// Reads one file. The last messages wait for [`Self::flush`]. Returns false if it gave no
    /// message, although it has lines that may be some.
    pub fn read(
        &mut self,
        reader: &mut impl Reading,
        path: &Path,
        transcripts_only: bool,
    ) -> Result<bool> {
        let (mut has_messages, mut is_familiar, mut from, mut had_cwd) = (false, true, None, false);
        let mut began = None;
        while let Some(line) = reader.next() {
            match line {
                Ok(_) if transcripts_only && !reader.may_be_transcript() => break,
                Ok(Line::Action(_)) if !keeps_actions() => {}
                Ok(Line::Message(mut message) | Line::Action(mut message)) => {
                    let is_message = message.item.kind != SourceKind::Action;
                    if reader.cwd().is_some() && !had_cwd {
                        (from, began, had_cwd) = (None, None, true);
                    }
                    has_messages |= is_message;
                    self.seek_old_erasure(&message.item)?;
                    // A session that began elsewhere can move into an excluded project.
                    let moved = message.cwd.as_deref().filter(|cwd| Some(*cwd) != reader.cwd());
                    let moved =
                        moved.map(|cwd| self.placing.place(Some(cwd), None, None)).transpose()?;
                    let home = match &mut began {
                        Some(home) => home,
                        None => began.insert(self.placing.place(
                            reader.cwd(),
                            reader.repository(),
                            message.item.at,
                        )?),
                    };
                    if home.is_excluded || moved.is_some_and(|moved| moved.is_excluded) {
                        self.done.excluded += u64::from(is_message);
                        continue;
                    }
                    if reader.format() == Some(Format::SourceLines) {
                        self.placing.keep_origin(&mut message.item)?;
                    }
                    let from = from.get_or_insert_with(|| provenance(&home.project, reader, path));
                    self.take(message, Rc::clone(from), path)?;
                }
                Ok(Line::Blanked(message)) => {
                    has_messages = true;
                    self.seek_old_erasure(&message.item)?;
                }
                Ok(Line::Rollback(rollback)) => self.rollbacks.push(rollback),
                Ok(Line::Unfamiliar) => is_familiar = false,
                Ok(Line::Damaged { line, why }) => self.damaged(path, line, why.to_owned()),
                Ok(header @ Line::Raw { .. }) => self.restore(header, reader, path)?,
                Err(cause) if cause.kind() == ErrorKind::Unsupported => {
                    let message = format!("{} cannot be read to its end: {cause}", path.display());
                    self.not_unpacked =
                        Some(Error::new(Code::Io, message, "Unpack it, and import that."));
                }
                Err(cause) => {
                    self.done.damaged += 1;
                    self.done.warnings.push(Error::io("read all of", path, &cause).message);
                }
            }
        }
        Ok(has_messages || is_familiar)
    }

    fn seek_old_erasure(&mut self, item: &Item) -> Result<()> {
        if self.seeks_old_erasures
            && let Some(session) = &item.session
            && !self.erased_sessions.contains(session)
            && self.context.store.erased_under(item.origin)? == Some(ReaderVersion::FIRST)
        {
            self.erased_sessions.insert(mask::clean_name(session).text.into_owned());
        }
        Ok(())
    }

    /// Reads the rest of an export, in a transaction of its own.
    fn restore(&mut self, header: Line, reader: &mut impl Reading, path: &Path) -> Result<()> {
        if self.since.is_some() {
            let message = format!("{} is an export, which --since cannot narrow", path.display());
            return Err(Error::input(message, "Import it without --since."));
        }
        self.flush()?;
        check_fresh(&self.context.store, self.rewrites)?;
        let mut lines = std::iter::once(Ok(header)).chain(reader);
        let restored = restore(self.context, path, &mut lines, self.forecast.is_some())?;
        self.seeks_old_erasures = has_old_erasures(&self.context.store)?;
        let Imported { counts, warnings, exports, .. } = &mut self.done;
        counts.added += restored.sources.added;
        counts.unchanged += restored.sources.unchanged;
        counts.forgotten += restored.sources.forgotten;
        counts.masked += restored.masked;
        if self.context.confined {
            warnings.push("an export keeps its own projects, whatever --project says".to_owned());
        }
        if let Some(row) = restored.log_broken_at {
            warnings.push(format!("the export's log does not check from row {row} on"));
        }
        exports.push(restored);
        Ok(())
    }

    fn take(&mut self, message: Message, from: Rc<Provenance>, path: &Path) -> Result<()> {
        let is_message = message.item.kind != SourceKind::Action;
        if is_message {
            self.spans.note(&message.item, from.agent.map(|_| path));
            self.last = message.item.session.clone().map(|session| (session, message.item.at));
        }
        if message.item.at < self.since {
            self.done.older += u64::from(is_message);
            return Ok(());
        }
        let is_off_record = message.private && message.item.text.is_empty();
        match Masked::with_metadata(message.item, from, message.metadata) {
            Ok(masked) => {
                self.unindexed.iter_mut().for_each(|bytes| *bytes += masked.item().text.len());
                self.batch_bytes += masked.item().bytes() + ITEM_BYTES;
                self.done.counts.private += u64::from(is_off_record && is_message);
                if is_off_record { &mut self.off_record } else { &mut self.batch }.push(masked);
            }
            Err(error) => self.damaged(path, message.line, error.message),
        }
        if self.batch_bytes >= BATCH_BYTES {
            self.flush()?;
            // Only whole segments, since each further one is merged again.
            if let Some(bytes) = self.unindexed.as_mut().filter(|bytes| **bytes >= SEGMENT_BYTES) {
                *bytes -= SEGMENT_BYTES;
                self.context.store.write(|| self.context.store.index_pending())?;
            }
        }
        Ok(())
    }

    fn damaged(&mut self, path: &Path, line: u64, why: String) {
        self.done.damaged += 1;
        if self.done.damaged_lines.len() < MOST_LISTED {
            self.done.damaged_lines.push(Damage { file: path.display().to_string(), line, why });
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        let is_idle =
            self.batch_bytes == 0 && self.rollbacks.is_empty() && self.erased_sessions.is_empty();
        if is_idle { Ok(()) } else { self.flush_with(|| Ok(())) }
    }

    /// Empties the batch, and counts what a stored window keeps out of it. All of it has been said
    /// by now, so a window that opens after this look holds none of it.
    fn take_public(&mut self) -> Result<Vec<Masked>> {
        let batch = std::mem::take(&mut self.batch);
        self.batch_bytes = 0;
        if batch.is_empty() {
            return Ok(Vec::new());
        }
        let (windows, mut public) = (self.context.store.windows()?, Vec::new());
        for masked in batch {
            let item = masked.item();
            if !windows.is_private(item, &masked.metadata, self.spans.of(item)) {
                public.push(masked);
                continue;
            }
            self.done.counts.private += u64::from(!masked.is_action());
            if item.at.is_some() && windows.is_in_session_window(item, &masked.metadata) {
                self.off_record.push(masked);
            }
        }
        // So that a session's messages have refs that follow one another.
        public.sort_by_key(Masked::is_action);
        Ok(public)
    }

    /// Writes what is waiting, and runs `also` in the same transaction.
    pub fn flush_with(&mut self, also: impl FnOnce() -> Result<()>) -> Result<()> {
        let (store, batch) = (&self.context.store, self.take_public()?);
        let off_record = std::mem::take(&mut self.off_record);
        let mut intake = Intake::new(store, &mut self.done.counts);
        if let Some(forecast) = &mut self.forecast {
            return store.read(|| {
                for masked in &batch {
                    let is_new = intake.rehearse(masked, &mut forecast.seen)?;
                    (is_new && !masked.is_action()).then(|| forecast.add(masked));
                }
                Ok(())
            });
        }
        store.write(|| {
            check_fresh(store, self.rewrites)?;
            for session in self.erased_sessions.drain() {
                store.note_erased_session(ReaderVersion::FIRST, &session)?;
            }
            off_record.iter().try_for_each(|masked| intake.keep_copies_out(masked))?;
            batch.iter().try_for_each(|masked| intake.admit(masked).map(drop))?;
            rollbacks::apply(self.context, &self.rollbacks)?;
            fail_point::reach("import-batch");
            also()
        })
    }
}

fn provenance(project: &Project, reader: &impl Reading, path: &Path) -> Rc<Provenance> {
    let agent = if let Some(Format::Agent(agent)) = reader.format() { Some(agent) } else { None };
    let file = path.is_absolute().then(|| containers::file_of(path).to_string_lossy().into_owned());
    Rc::new(Provenance { project: project.clone(), agent, file })
}

/// Settings that cannot be read may have turned them off.
fn keeps_actions() -> bool {
    settings().is_ok_and(|settings| !settings.skips_actions)
}

fn has_old_erasures(store: &Store) -> Result<bool> {
    Ok(store.last_erasure_before(ReaderVersion::SECOND)?.is_some())
}

/// No tombstone covers a message that was read, but not yet stored, when its file was cleaned.
fn check_fresh(store: &Store, rewrites: i64) -> Result<()> {
    if store.rewrites()? == rewrites {
        return Ok(());
    }
    Err(Error::new(
        Code::Conflict,
        "a forget changed files meanwhile, so what was read last may hold what it removed",
        "That part was not stored. Run this again.",
    ))
}
