//! What a reader knows of its file: finding the format, and handing each line to its dialect.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::error::Category;

use super::actions::{Action, OpenCalls};
use super::cursor::Cursor;
use super::directive_filter::DirectiveFilter;
use super::line::{Format, Line, Message};
use super::source_lines::{self, SourceLines};
use super::stream::{Lines, RawLine};
use super::window_state::WindowState;
use crate::agents;
use crate::agents::transcripts::{Arrival, Damage, Dialect, Entry, Place};
use crate::model::{Author, Item, Metadata, Origin, ReaderVersion, limit};
use crate::text::directive;
use crate::text::filler::is_filler;
use crate::text::json::{self, Object};

const MAX_DEPTH: usize = 128;
const MAX_NAME: usize = crate::model::limit::NAME.most;
const MAX_STRANGERS: usize = 10_000;

const CUT_OFF: Damage = "the line is cut off";
const NOT_JSON: Damage = "the line is not valid JSON";
const NOT_OBJECT: Damage = "the line is not a JSON object";
const TOO_DEEP: Damage = "the line nests more than 128 levels deep";
const LONG_NAME: Damage = "its id, session or association is longer than 4,096 bytes";
const ARRAY: Damage = "this is a JSON array; write one object on each line, as `jq -c '.[]'` does";
const PRETTY: Damage =
    "this object is pretty-printed over several lines; write one on each line, as `jq -c .` does";

enum Mode {
    Unknown,
    /// JSON laid out over many lines, which is reported once and not line by line.
    InArray,
    InPrettyObject,
    Export,
    Known(Format, Box<dyn Dialect>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Words,
    /// Only the format and the folder: an old message must not be paired with a recent one.
    Context,
}

pub struct State {
    name: String,
    pub path: Option<PathBuf>,
    project: Option<String>,
    mode: Mode,
    /// The line that showed the format.
    shown_at: Option<Place>,
    pub cwd: Option<(Place, String)>,
    pub repository: Option<String>,
    last_message: Option<(Place, Origin)>,
    pub last_line: Option<Place>,
    pub is_verbatim: bool,
    met_unfamiliar: bool,
    directives: DirectiveFilter,
    calls: OpenCalls,
    is_finished: bool,
    /// That of an agent's file, which is one conversation.
    pub windows: WindowState,
    /// Those of the sessions that source lines interleave.
    windows_by_session: HashMap<String, WindowState>,
    /// Objects of no known format. They are faults only if the file turns out to be source lines.
    strangers: Vec<u64>,
    pub ready: VecDeque<Line>,
}

impl State {
    pub fn new(name: &str, project: Option<&str>) -> Self {
        Self {
            // The stem of `x.jsonl.zst` must give the same origins as that of `x.jsonl`.
            name: name.strip_suffix(".jsonl").unwrap_or(name).to_owned(),
            path: None,
            project: project.map(str::to_owned),
            mode: Mode::Unknown,
            shown_at: None,
            cwd: None,
            repository: None,
            last_message: None,
            last_line: None,
            is_verbatim: false,
            met_unfamiliar: false,
            directives: DirectiveFilter::default(),
            calls: OpenCalls::default(),
            is_finished: false,
            windows: WindowState::default(),
            windows_by_session: HashMap::new(),
            strangers: Vec::new(),
            ready: VecDeque::new(),
        }
    }

    /// For an agent's transcript. There is no project, so source lines are not recognised.
    pub fn at(path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..Self::new(&stem(path), None) }
    }

    pub fn format(&self) -> Option<Format> {
        match &self.mode {
            Mode::Unknown | Mode::InArray | Mode::InPrettyObject => None,
            Mode::Export => Some(Format::Export),
            Mode::Known(format, _) => Some(*format),
        }
    }

    pub fn cursor(&self) -> Cursor {
        let Mode::Known(_, dialect) = &self.mode else { return Cursor::default() };
        let mut landmarks = dialect.landmarks();
        landmarks.extend(self.last_message.map(|(place, _)| place));
        landmarks.extend(self.last_line);
        landmarks.extend(self.directives.landmarks().chain(self.calls.landmarks()));
        landmarks.sort_unstable();
        landmarks.dedup();
        let cwd_at = self.cwd.as_ref().map(|(place, _)| *place);
        let context = self.shown_at.into_iter().chain(cwd_at).collect();
        let origin = self.last_message.map(|(_, origin)| origin.0);
        Cursor { context, landmarks, origin, windows: self.windows, counters: dialect.counters() }
    }

    /// The state that made `cursor`, if reading its landmarks again leads to the same cursor.
    pub fn replay(
        file: &mut (impl Read + Seek),
        path: &Path,
        cursor: &Cursor,
    ) -> io::Result<Option<Self>> {
        let length = file.seek(SeekFrom::End(0))?;
        let mut state = Self::at(path);
        for (places, extent) in
            [(&cursor.context, Extent::Context), (&cursor.landmarks, Extent::Words)]
        {
            for &place in places {
                let Some(raw) = line_at(file, length, place)? else { return Ok(None) };
                state.take(&raw, extent);
            }
        }
        state.ready.clear();
        state.windows = cursor.windows;
        if let Mode::Known(_, dialect) = &mut state.mode {
            dialect.restore(cursor.counters.clone());
        }
        Ok((state.cursor() == *cursor).then_some(state))
    }

    pub fn take(&mut self, raw: &RawLine, extent: Extent) {
        let place = raw.place;
        self.last_line = Some(place);
        let text = match &raw.text {
            Ok(text) => {
                text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}'))
            }
            Err(why) => return self.damaged(place.line, why),
        };
        // After a crash, NULs stand between a torn line and the next one that was written.
        let text = match memchr::memrchr(0, text.as_bytes()) {
            Some(last) => {
                self.damaged(place.line, "NUL bytes interrupt the line");
                let rest = &text[last + 1..];
                if Object::parse(rest).is_some() { rest } else { "" }
            }
            None => text,
        };
        if text.is_empty() {
            return;
        }
        let read = match Object::parse(text) {
            Some(object) => self.read(&object, text, place, extent),
            None => self.unparsed(text),
        };
        if let Err(why) = read {
            self.damaged(place.line, if limit::levels(text) > MAX_DEPTH { TOO_DEEP } else { why });
        }
    }

    fn read(
        &mut self,
        object: &Object,
        text: &str,
        place: Place,
        extent: Extent,
    ) -> Result<(), Damage> {
        if self.shown_at.is_none() {
            self.detect(object, place);
        }
        let (format, dialect) = match &mut self.mode {
            Mode::Known(format, dialect) => (*format, dialect),
            Mode::Export => {
                self.ready.push_back(Line::Raw { line: place.line, text: text.to_owned() });
                return Ok(());
            }
            Mode::Unknown | Mode::InArray | Mode::InPrettyObject => return Ok(()),
        };
        if self.cwd.is_none() {
            self.cwd = dialect.cwd(object).map(|cwd| (place, cwd));
        }
        if self.last_message.is_none() && self.repository.is_none() {
            // Logs that were trimmed for sharing have a word in its place.
            self.repository = dialect.repository(object).filter(|name| name.contains('/'));
        }
        if extent == Extent::Context {
            return Ok(());
        }
        let mut said = match dialect.read(object, place)? {
            Some(Entry::Said(item, metadata, arrival)) => Some((place, item, metadata, arrival)),
            Some(Entry::Earlier(at, item)) => Some((at, item, Box::default(), Arrival::Turn)),
            Some(Entry::Rollback(rollback)) => {
                self.ready.push_back(Line::Rollback(rollback));
                return Ok(());
            }
            None => {
                if self.last_message.is_none()
                    && !self.met_unfamiliar
                    && dialect.may_hide_speech(object)
                {
                    self.met_unfamiliar = true;
                    self.ready.push_back(Line::Unfamiliar);
                }
                None
            }
        };
        if let Some((at, _, metadata, _)) = said.as_mut().filter(|_| format != Format::SourceLines)
        {
            metadata.position = Some(dialect.position(object, *at));
            metadata.branch =
                dialect.branch(object).filter(|name| (1..=MAX_NAME).contains(&name.len()));
        }
        let (events, position) =
            (dialect.tool_events(object, place), dialect.position(object, place));
        let cwd = (said.is_some() || !events.is_empty()).then(|| dialect.cwd(object)).flatten();
        let mut actions =
            Vec::from_iter(events.into_iter().filter_map(|it| {
                self.calls.take(it, place, position, cwd.as_ref(), self.is_verbatim)
            }));
        // What was done before a prompt is private or not by the prompt before.
        if let Some((_, Item { author: Author::Owner, .. }, _, arrival)) = &said {
            actions.extend(
                (*arrival != Arrival::Answer).then(|| self.calls.abandon()).into_iter().flatten(),
            );
            actions.drain(..).for_each(|action| self.act(action));
        }
        said.map(|said| self.say(format, said, cwd)).transpose()?;
        actions.into_iter().for_each(|action| self.act(action));
        Ok(())
    }

    /// Call at the end of the file. Returns whether that made more lines ready.
    pub fn finish(&mut self) -> bool {
        if !std::mem::replace(&mut self.is_finished, true) {
            let open = if self.is_verbatim { self.calls.abandon() } else { self.calls.overdue() };
            open.into_iter().for_each(|action| self.act(action));
        }
        !self.ready.is_empty()
    }

    /// Like a reply, an action may repeat a prompt's private words or its directive.
    fn act(&mut self, Action { place, position, end, mut item, parent, folders }: Action) {
        // Either end may lie in an excluded project.
        let began = self.cwd.as_ref().map(|(_, cwd)| cwd);
        let cwd = folders.into_iter().find(|folder| Some(folder) != began);
        if [&item.id, &item.session].into_iter().flatten().any(|name| name.len() > MAX_NAME) {
            return;
        }
        let private = self.windows.hides_replies() || self.directives.is_answering();
        if private {
            item.text.clear();
        }
        let metadata = Box::new(Metadata {
            parent,
            position: Some(position),
            marked: self.windows.marked(),
            reader: ReaderVersion::SECOND,
            ..Metadata::default()
        });
        let (line, bytes, private_after, verbatim) = (place.line, place.start..end, private, None);
        let message =
            Message { item, line, bytes, cwd, private, private_after, verbatim, metadata };
        self.ready.push_back(Line::Action(message));
    }

    fn say(
        &mut self,
        format: Format,
        (place, mut item, mut metadata, arrival): (Place, Item, Box<Metadata>, Arrival),
        cwd: Option<String>,
    ) -> Result<(), Damage> {
        let names = [&item.id, &item.session, &item.association];
        if names.into_iter().flatten().any(|name| name.len() > MAX_NAME) {
            return Err(LONG_NAME);
        }
        let verbatim = self.is_verbatim.then(|| item.text.as_str().into());
        let is_blanked = format != Format::SourceLines && is_filler(&item.text);
        let windows = match (&item.session, format) {
            (Some(session), Format::SourceLines) => {
                self.windows_by_session.entry(session.clone()).or_default()
            }
            _ => &mut self.windows,
        };
        let public = windows.pass(&item, arrival, &mut metadata.switch);
        metadata.marked = windows.marked();
        let (private, private_after) = (public.is_some(), windows.hides_replies());
        // It gets the whole text, so that reading a landmark again needs no depth.
        self.directives.apply(&mut item, place, format, arrival);
        if let Some(public) = public {
            item.text = directive::parse(&public).map_or(public, |directed| directed.rest);
        }
        // Last, since the tags are what keeps a paste from giving directives.
        if let (Format::Agent(agent), Author::Owner) = (format, item.author) {
            item.text = agent.without_markup(item.text);
        }
        self.last_message = Some((place, item.origin));
        let (line, bytes) = (place.line, place.start..place.end);
        let message =
            Message { item, line, bytes, cwd, private, private_after, verbatim, metadata };
        self.ready.push_back(match is_blanked && !self.is_verbatim {
            true => Line::Blanked(message),
            false => Line::Message(message),
        });
        Ok(())
    }

    fn detect(&mut self, object: &Object, place: Place) {
        // An array's last element may stand alone on a line. Taking just that one would mislead.
        let project = self.project.as_deref().filter(|_| !matches!(self.mode, Mode::InArray));
        if object.has("efface_export") {
            self.mode = Mode::Export;
        } else if let Some((format, mut dialect)) = recognise(object, &self.name, project) {
            self.path.iter().for_each(|path| dialect.locate(path));
            if format == Format::SourceLines {
                let why = source_lines::INCOMPLETE;
                self.ready.extend(self.strangers.drain(..).map(|line| Line::Damaged { line, why }));
            }
            self.mode = Mode::Known(format, dialect);
        } else {
            if self.strangers.len() < MAX_STRANGERS {
                self.strangers.push(place.line);
            }
            return;
        }
        self.shown_at = Some(place);
    }

    fn unparsed(&mut self, text: &str) -> Result<(), Damage> {
        let inside = text.strip_prefix('[').map(str::trim_start);
        let is_array = inside.is_some_and(|rest| rest.is_empty() || rest.starts_with('{'));
        match self.mode {
            Mode::InArray | Mode::InPrettyObject => return Ok(()),
            Mode::Unknown if is_array && !text.ends_with(']') => self.mode = Mode::InArray,
            Mode::Unknown if text == "{" => self.mode = Mode::InPrettyObject,
            _ => {}
        }
        Err(match json::fault(text) {
            _ if is_array => ARRAY,
            _ if text == "{" => PRETTY,
            Category::Eof => CUT_OFF,
            Category::Data => NOT_OBJECT,
            Category::Syntax | Category::Io => NOT_JSON,
        })
    }

    fn damaged(&mut self, line: u64, why: Damage) {
        self.ready.push_back(Line::Damaged { line, why });
    }
}

/// The file's name without any of its endings, which stands in for a missing session id.
pub fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split('.').next().unwrap_or_default().to_owned()
}

/// The format that `line` shows, if any. Source lines need a project.
fn recognise(
    line: &Object,
    name: &str,
    project: Option<&str>,
) -> Option<(Format, Box<dyn Dialect>)> {
    if source_lines::shows(line) {
        return Some((Format::SourceLines, Box::new(SourceLines::new(project?))));
    }
    agents::ALL.iter().find_map(|&agent| Some((Format::Agent(agent), agent.dialect(line, name)?)))
}

/// The line at `place`, if a whole one still stands exactly there in a file of `length` bytes.
fn line_at(
    file: &mut (impl Read + Seek),
    length: u64,
    place: Place,
) -> io::Result<Option<RawLine>> {
    if place.start > place.end || place.end >= length || place.line > place.start + 1 {
        return Ok(None);
    }
    file.seek(SeekFrom::Start(place.start))?;
    let bytes = file.take(place.end - place.start + 1);
    let raw = Lines::plain(bytes, place.line.saturating_sub(1), 0, place.start).next()?;
    let raw = raw.filter(|raw| raw.ended && raw.place.end == place.end);
    Ok(raw.map(|raw| RawLine { place, ..raw }))
}
