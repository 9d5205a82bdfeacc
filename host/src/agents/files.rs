//! Where an agent keeps its files, what each is for, and which of its sessions still run.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{BufReader, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::schema::{Aside, Schema};
use crate::model::error::{Code, Error, Result};
use crate::model::{Time, is_id_character};
use crate::os::folders::known::{self, Copies};
use crate::os::folders::{Folder, settings};
use crate::text::json::Object;

pub trait Files {
    /// The variable that moves the agent's own folder, and that folder's path from the user's home.
    fn home_folder(&self) -> (&'static str, &'static str);

    fn home(&self) -> Result<PathBuf> {
        let (variable, name) = self.home_folder();
        known::variable(variable).map_or_else(|| Ok(known::user_home()?.join(name)), Ok)
    }

    /// Every place to which it copies what was said. It reads the agent's settings.
    fn places(&self) -> Result<AgentPlaces>;

    /// A folder that it may write to and that is left out, since macOS asks the owner before any
    /// program opens it. With what goes there.
    fn protected_folder(&self) -> Option<(PathBuf, &'static str)> {
        None
    }

    /// The same, for a caller that must not miss one.
    fn known_places(&self) -> Result<Vec<Copies>> {
        let AgentPlaces { copies, unread } = self.places()?;
        let Some((path, why)) = unread else { return Ok(copies) };
        let (code, fault) = match why {
            Unread::TooLarge => (Code::TooLarge, "is over the limit for settings"),
            Unread::Invalid => (Code::BadInput, "does not parse"),
        };
        let message =
            format!("{} {fault}, so the folders that it names are unknown", path.display());
        Err(Error::new(code, message, "Correct it and run this again."))
    }

    /// What its files are for, besides [`COMMON_ROLES`]. A file can have several roles.
    fn roles(&self) -> &'static [(Role, &'static [Pattern])];

    fn keys(&self) -> &'static Keys;

    fn schema(&self) -> &'static Schema;

    /// Reads a line of its transcripts that is no turn.
    fn aside<'a>(&self, line: &Object<'a>) -> Aside<'a> {
        Aside { at: line.time("timestamp"), ..Aside::default() }
    }

    /// Takes what a transcript's folder, or a file beside it, says of its session.
    fn read_place(&self, _granted: &Folder, _relative: &Path, _header: &mut Header) {}

    /// Takes what one of a transcript's first lines says of its session. True once that is settled.
    fn read_header(&self, _line: &Object, _header: &mut Header) -> bool {
        true
    }

    /// Where a [`Role::Title`] file has the title that was made of the session's first prompt.
    fn titles(&self, _text: &str) -> Vec<Range<usize>> {
        Vec::new()
    }

    /// The name of its folder for the project at `path`, if it keeps one for each.
    fn project_folder(&self, _path: &str) -> Option<String> {
        None
    }

    /// The sessions that wrote any of the probe's files and still run, each by a number that a
    /// later run can know it by: the id of its process, or minus the inode of a file that it holds.
    fn running(&self, _probe: &Probe) -> BTreeMap<i64, Running> {
        BTreeMap::new()
    }

    fn streamed_log(&self) -> Option<&'static StreamedLog> {
        None
    }
}

pub struct AgentPlaces {
    pub copies: Vec<Copies>,
    /// Settings that may name more places.
    pub unread: Option<(PathBuf, Unread)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unread {
    TooLarge,
    Invalid,
}

/// The agent's parsed settings, or why the places that they name are unknown. A file that does not
/// parse hides none unless it mentions one of the `keys` that move them.
pub(super) fn read_settings<T: Default>(
    path: PathBuf,
    most_bytes: usize,
    keys: &[&str],
    parse: impl Fn(&str) -> Option<T>,
) -> (T, Option<(PathBuf, Unread)>) {
    let text = match settings::read(&path) {
        Ok(Some(text)) if text.len() <= most_bytes => text,
        Ok(Some(_)) => return (T::default(), Some((path, Unread::TooLarge))),
        Err(error) if error.code == Code::TooLarge => {
            return (T::default(), Some((path, Unread::TooLarge)));
        }
        Err(_) => return (T::default(), Some((path, Unread::Invalid))),
        Ok(None) => String::new(),
    };
    let parsed = parse(text.trim_start_matches('\u{feff}'));
    let hides_places = parsed.is_none() && keys.iter().any(|key| text.contains(key));
    (parsed.unwrap_or_default(), hides_places.then_some((path, Unread::Invalid)))
}

/// A path from a settings file, which may start at `~` or at the agent's folder.
pub(super) fn configured(path: &Path, home: &Path, root: &Path) -> Option<PathBuf> {
    let whole = path.strip_prefix("~").map_or_else(|_| root.join(path), |rest| home.join(rest));
    (!path.as_os_str().is_empty()).then_some(whole)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Where its transcripts lie.
    Transcripts,
    /// There, a file that is one session's transcript.
    Session,
    /// It has a JSON value on each line.
    JsonLines,
    /// A subagent's transcript, which may bear its parent's id.
    Subagent,
    /// One message or a part of one, which names its session.
    Message,
    /// Any other record of conversations.
    Conversation,
    /// A copy in JSON of one conversation, which names no session.
    Replica,
    /// Such a copy that also has the screen, whose wrapped lines cannot be matched to turns.
    ScreenDump,
    /// Every prompt, one on a line.
    History,
    /// The prompts alone, with no session: one JSON document, or one on each line.
    Prompts,
    /// A session's own plain text that has its title.
    Title,
    Log,
    Settings,
    /// Its own credentials, from its folder.
    Login,
    /// What its undo restores.
    Snapshot,
    Memory,
    /// Many sessions write to it: one entry on each line, one JSON document, or a database.
    SharedLines,
    SharedDocument,
    Database,
    /// It has an entry for each project.
    ProjectsInJson,
    ProjectsInToml,
    /// It is locked by making a folder beside it, with `.lock` after its name.
    LockedByFolder,
    /// A folder that holds more of its sessions than their transcripts.
    SideFolder,
    Paste,
    /// A session's own text file, which may quote its turns.
    SessionText,
    ToolResult,
    /// Where a reply goes that is too long for the transcript.
    Spill,
    /// The model's working files.
    Scratch,
    /// Checkouts and installed code, which are not its records.
    Foreign,
    /// The programs and archives that it downloads, from its folder.
    Download,
    /// A link to its own program.
    ProgramLink,
    /// The folder by which it knows which sessions run, and the entries in that.
    Registry,
    RegistryEntry,
}

/// Tests an entry's path from the granted folder.
#[derive(Clone, Copy)]
pub enum Pattern {
    Path(&'static str),
    /// That path, or anything below it.
    Below(&'static str),
    /// In a folder of this name at any depth, the granted one included.
    Under(&'static str),
    /// Directly in a folder whose name starts so, with a name that ends so.
    In(&'static str, &'static str),
    Name(&'static str),
    NameStarts(&'static str),
    NameHas(&'static str),
}

/// What any program's files are taken for.
pub const COMMON_ROLES: &[(Role, &[Pattern])] = {
    use Pattern::*;
    &[
        (Role::Settings, &[NameStarts(".env"), NameStarts("settings."), NameStarts("hooks.json")]),
        (Role::Settings, &[NameHas("config.toml"), NameHas("config.json")]),
        (Role::Log, &[Under("log"), Under("logs"), NameHas(".log")]),
        (Role::Conversation, &[NameHas(".jsonl")]),
        (Role::JsonLines, &[NameHas(".jsonl")]),
        (Role::SharedLines, &[NameHas(".log")]),
        (Role::Database, &[NameHas(".sqlite"), NameHas(".db")]),
        (Role::Foreign, &[Below("worktrees"), Below("plugins"), Below("skills")]),
    ]
};

impl Pattern {
    pub fn matches(self, granted: &Path, relative: &Path) -> bool {
        fn name_of(path: &Path) -> Cow<'_, str> {
            path.file_name().unwrap_or_default().to_string_lossy()
        }
        let (name, parent) = (name_of(relative), relative.parent().unwrap_or(relative));
        match self {
            Self::Path(path) => relative == Path::new(path),
            Self::Below(path) => relative.starts_with(path),
            Self::Under(folder) => granted.ends_with(folder) || parent.iter().any(|p| p == folder),
            Self::In(folder, end) => name_of(parent).starts_with(folder) && name.ends_with(end),
            Self::Name(whole) => name == whole,
            Self::NameStarts(start) => name.starts_with(start),
            Self::NameHas(part) => name.contains(part),
        }
    }
}

/// What must stay in an agent's JSON. Lists of names have spaces between them.
pub struct Keys {
    /// Those that it needs unchanged to resume, even if they hold the words.
    pub ids: &'static str,
    /// Those that it parses as one of a few values, and that stay when a line is blanked.
    pub labels: &'static str,
    /// Its other keys, and the labels that it writes itself.
    pub vocabulary: &'static str,
    /// How the ids and the names of models that it is given begin.
    pub id_prefixes: &'static [&'static str],
    pub model_prefixes: &'static [&'static str],
}

#[derive(Clone, Default)]
pub struct Header {
    /// At first what the file's name gives.
    pub session: String,
    /// The whole name is that id.
    pub is_named: bool,
    /// Its working folder, where its lines do not name one.
    pub cwd: Option<String>,
    /// The session whose subagent this is.
    pub parent: Option<String>,
    pub forked_from: Option<String>,
    /// The JSON that tells from which transcript the agent reads the start of this one.
    pub base: Option<String>,
}

/// A table `logs` that has each reply in the pieces in which it was streamed, one to a row.
pub struct StreamedLog {
    /// The `target` of a piece's row, and of the row that follows a reply.
    pub piece: &'static str,
    pub reply_end: &'static str,
    /// What precedes the piece, which is quoted as Rust's `Debug` does it.
    pub opening: &'static str,
    /// The column with a row's text, and how the id of a tool call begins there.
    pub body: &'static str,
    pub call_prefix: &'static str,
    /// The absolute paths in such a text.
    pub paths: fn(&str) -> Vec<&str>,
    /// When a reply was broken off, if this line of a transcript says so.
    pub interruption: fn(&Object) -> Option<Time>,
}

/// A session that has the words in memory.
#[derive(Clone, PartialEq, Eq)]
pub struct Running {
    pub name: String,
    /// How the owner ends it.
    pub ending: &'static str,
}

impl Running {
    pub(super) fn in_window(name: String) -> Self {
        let ending = "Quit that session: it has the words in memory, and can write them again.";
        Self { name, ending }
    }
}

impl Serialize for Running {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&self.name)
    }
}

pub struct Probe<'a> {
    /// Each folder that may be an agent's own, within a granted one.
    pub homes: Vec<(&'a Folder, PathBuf)>,
    /// The files in question, and when each was changed.
    pub files: Vec<(PathBuf, Option<SystemTime>)>,
    /// Sessions that an earlier run found. They count without a file, since theirs were cleaned.
    pub earlier: &'a [i64],
}

impl Probe<'_> {
    /// The files with that extension in the `folder` of any home.
    pub(super) fn entries(&self, folder: &str, extension: &str) -> Vec<(&Folder, PathBuf)> {
        let mut found = Vec::new();
        for (tree, home) in &self.homes {
            let entries = tree.dir.read_dir(home.join(folder)).into_iter().flatten().flatten();
            found.extend(entries.map(|entry| (*tree, home.join(folder).join(entry.file_name()))));
        }
        found.retain(|(_, path)| path.extension().is_some_and(|end| end == extension));
        found
    }

    /// Whether a name on the way to any of the files ends in this session's id.
    pub(super) fn has_file(&self, id: &str) -> bool {
        let names = |part: &str| {
            let stem = part.split('.').next().unwrap_or(part);
            stem.strip_suffix(id).is_some_and(|rest| rest.is_empty() || rest.ends_with(['-', '_']))
        };
        let mut parts = self.files.iter().flat_map(|(path, _)| path).filter_map(|p| p.to_str());
        !id.is_empty() && id.chars().all(is_id_character) && parts.any(names)
    }
}

/// The small JSON record of a live process.
pub(super) fn read_record<T: DeserializeOwned>(tree: &Folder, path: &Path) -> Option<T> {
    serde_json::from_reader(BufReader::new(tree.read(path).ok()?.take(1 << 20))).ok()
}
