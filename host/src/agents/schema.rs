//! The names and shapes in an agent's transcripts, histories and databases, by which erasing finds
//! the copies of a turn and leaves what the agent needs.

use crate::model::{Author, Time};
use crate::text::json::{Object, Value};

pub type Names = &'static [&'static str];

/// An agent leaves out what it does not have.
#[derive(Default)]
pub struct Schema {
    // A transcript's lines.
    /// The types of those that describe the session, and not what was said in it.
    pub settings_types: Names,
    /// The members that hold what was said, called or returned.
    pub contents: Names,
    pub repeats: &'static [Repeats],
    /// The paths, with dots, at which a turn's own line has it again amid added text.
    pub framed: Names,
    /// The members that list the messages of a transcript that is one JSON document.
    pub message_lists: Names,
    /// The members in which more messages can lie.
    pub wrappers: Names,
    pub images: &'static [Image],
    pub scattered: Option<Scattered>,
    pub seals: &'static [Seal],
    /// Whether a compaction writes what it keeps again, as messages like any other.
    pub restates_history: bool,

    // Tool calls and their results, at any depth.
    /// By these a call and its result name each other.
    pub call_ids: Names,
    pub subagent_ids: Names,
    pub inputs: Names,
    /// Where a call names its tool other than as `name`, and where it names the tool's server.
    pub tool_names: Names,
    pub server_names: Names,
    /// A result that stands in the call's own object.
    pub inline_results: Names,
    /// Within an input: a shell command, and the file that is read or written.
    pub commands: Names,
    pub file_paths: Names,
    /// Strings that the agent parses as JSON.
    pub json_strings: Names,
    /// Besides the inputs, the members whose own keys a tool chose.
    pub free_form: Names,
    /// Within those, the keys and the values of `type` by which the agent shows its own tools.
    pub tool_keys: Names,
    pub tool_types: Names,
    /// What follows a number where the agent took the middle out of a long output.
    pub truncation_marks: Names,
    /// If the owner's answers stand in a tool's result: the members that quote them, and those in
    /// which every string is one.
    pub answer_quotes: Names,
    pub answer_lists: Names,

    // The entries of histories and indexes, and the rows of databases.
    /// Where an entry names its session other than as `id`.
    pub session_members: Names,
    pub folder_members: Names,
    pub time_members: Names,
    /// The members and columns that hold a prompt, or a title made of one.
    pub prompts: Names,
    /// Those of them that have it as it was typed, in a shared document too.
    pub typed_prompts: Names,
    pub pastes: Option<Pastes>,
    /// How the placeholders begin, each closed by `]`, in a list of prompts that has the pastes too.
    pub paste_marks: Names,
    /// Whether a cell can hold a turn on lines of its own, alone or beside another.
    pub joins_turns: bool,
    /// How the ids of its sessions begin, if they are no UUIDs.
    pub session_prefixes: Names,
    /// What precedes a shell command or a part of one, as a word or a JSON string, in its log.
    pub logged_commands: Names,
    pub session_columns: Names,
    pub folder_columns: Names,
    /// How the names of the tables end whose `id` is a session's.
    pub session_tables: Names,
    /// In its settings: what has an entry for each project's path.
    pub project_tables: Names,
    /// In a shared document: what the owner configured, which is no record of a session.
    pub configured: Names,

    // Files that belong to a session or a project.
    /// The folders that have one for each project, and how the name of such a one begins.
    pub project_parents: Names,
    pub project_prefixes: Names,
    /// Folders that transcripts point into, each with its slash. An attachment's name is a UUID,
    /// and a long result's is its call's id.
    pub attachment_folders: Names,
    pub result_folders: Names,
    pub plan_folders: Names,
    /// A part of the name of each file, wherever it lies, that takes a tool's long output.
    pub output_marks: Names,
    /// The members of a line that name its session's plan.
    pub plan_names: Names,
    /// What precedes a subagent's id in its transcript's name.
    pub subagent_prefixes: Names,
    /// The files by which a memory folder is known wherever the settings moved it.
    pub memory_indexes: Names,
}

/// Objects of these `types` say a turn again, in the first of the `members` that they have. A
/// member may be a path with dots.
pub struct Repeats {
    pub types: Names,
    pub author: Author,
    pub members: Names,
    /// Whether it is written before the turn itself, as a queued prompt is.
    pub is_early: fn(&Object) -> bool,
}

impl Repeats {
    pub const fn of(author: Author, types: Names, members: Names) -> Self {
        Self { types, author, members, is_early: |_| false }
    }
}

/// A member that is encrypted reasoning by itself.
#[derive(Clone, Copy)]
pub struct Seal {
    pub key: &'static str,
    /// The JSON that stands for none.
    pub none: &'static str,
    /// For a key that any file may have: how the `type` of an object around it begins.
    pub within: Option<&'static str>,
    /// How the values begin that are only ids.
    pub ids: Names,
}

impl Seal {
    pub const fn at(key: &'static str) -> Self {
        Self { key, none: "\"\"", within: None, ids: &[] }
    }
}

/// Messages whose parts lie in rows or files of their own. The lines that the agent renders of them
/// are only read, and have a message's `id`.
pub struct Scattered {
    /// The columns and members that name the message, the most telling first.
    pub message_ids: Names,
    /// Lists in a part that cannot hold filler, and so are emptied.
    pub emptied: Names,
    /// The member of a prompt that sums up all of its turn.
    pub summary: &'static str,
    /// The column and member of a session that is made of its first prompt.
    pub title: &'static str,
    /// Each tool that writes its input to a column of the session's rows, with that column.
    pub tool_columns: &'static [(&'static str, &'static str)],
}

/// A block of one of these `types` with that `member`, and the type of a text block in its place.
pub struct Image {
    pub types: Names,
    pub member: &'static str,
    pub text_type: &'static str,
}

/// A history that shows a placeholder for what was pasted.
pub struct Pastes {
    /// Between these stand the paste's key, and perhaps more after a space.
    pub opening: &'static str,
    pub closing: char,
    /// The entry's member that has each paste under its key.
    pub list: &'static str,
    /// A paste's members: its text, or else the stem of the file that has it.
    pub text: &'static str,
    pub hash: &'static str,
}

/// What a part of a transcript holds that is no turn.
#[derive(Default)]
pub struct Aside<'a> {
    pub at: Option<Time>,
    /// It describes the session, if no turn has come yet.
    pub may_be_header: bool,
    /// It has a message's shape, but speaks for someone else or holds a tool's result.
    pub is_foreign: bool,
    /// The contents of the messages on it that have no role or type to be known by.
    pub copies: Vec<(Author, Value<'a>)>,
    /// What tools and subagents returned.
    pub results: Vec<Value<'a>>,
    /// It has earlier tool calls and their results again.
    pub repeats_calls: bool,
    /// It is or has a summary of the conversation.
    pub is_summary: bool,
    /// It may quote anything before it in any form, and the agent resumes without it.
    pub is_trace: bool,
    pub compaction: Option<Compaction<'a>>,
}

/// What takes the place of the conversation so far, and says some of its turns again.
pub struct Compaction<'a> {
    pub summary: Option<Value<'a>>,
    /// The texts that it keeps apart from its list of messages.
    pub retained: Vec<(Author, Value<'a>)>,
}
