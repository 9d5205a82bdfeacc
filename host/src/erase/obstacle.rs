//! Why words stay in a file, or why it was not searched, each with the owner's remedy.

use std::io::{self, ErrorKind};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Obstacle {
    // The owner's own choices.
    #[strum(to_string = "it was skipped: run this again without --skip for it")]
    Skipped,
    #[strum(
        to_string = "it is an agent's own login file, and was left alone: log out of that agent \
                         and in again to replace the credential"
    )]
    Login,

    // Signed or encrypted reasoning.
    #[strum(to_string = "signed or encrypted reasoning holds the words and cannot be edited: run \
                         again with --drop-reasoning to remove it whole")]
    InReasoning,
    #[strum(
        to_string = "signed or encrypted reasoning follows the words and may hold them unseen: \
                         run again with --drop-reasoning to remove it whole"
    )]
    ReasoningFollows,
    #[strum(to_string = "a block of signed reasoning holds the words too often to be removed: \
                         delete it by hand")]
    CrowdedReasoning,

    // Where overwriting could break the file.
    #[strum(to_string = "the words are in a JSON key, which overwriting could break: edit or \
                         delete it by hand")]
    InKey,
    #[strum(to_string = "the words are a JSON number or span several JSON values, which \
                         overwriting would break: edit or delete it by hand")]
    InStructure,
    #[strum(
        to_string = "the words are in an id or a label that the agent needs to resume: edit or \
                         delete it by hand"
    )]
    InId,
    #[strum(
        to_string = "the words are part of a phrase or a tag that keeps turns private, which must \
                         stay: forget that session with --agents"
    )]
    InPrivacyPhrase,
    #[strum(
        to_string = "it would no longer parse as {format} with the words overwritten: edit or \
                         delete it by hand"
    )]
    WouldNotParse { format: &'static str },
    #[strum(to_string = "every filler would spell the words again: edit or delete it by hand")]
    NoFiller,
    #[strum(to_string = "it is in a binary format that overwriting could break: delete it, or \
                         remove the words with the program that wrote it")]
    Binary,
    #[strum(
        to_string = "it holds some of what is forgotten, but is not valid JSON: repair it and \
                         run this again, or delete it"
    )]
    DamagedJson,
    #[strum(to_string = "its last line is still being written: run this again")]
    UnfinishedLine,
    #[strum(
        to_string = "the cut words cannot be told apart in it: forget the whole source, or the \
                         words with --text"
    )]
    CutNotFound,

    // Names and links.
    #[strum(to_string = "its name holds the words: rename or delete it")]
    InName,
    #[strum(to_string = "it is a link to a path that holds the words: delete it")]
    InLinkTarget,
    #[strum(
        to_string = "it is a link that leads out of the granted folders: pass its target with --in"
    )]
    LinkLeadsOut,
    #[strum(to_string = "it is a link, and links are not followed: clean its target by hand")]
    LinkNotFollowed,
    #[strum(to_string = "it has other hard links, which keep its content: delete those")]
    HardLinks,
    #[strum(
        to_string = "it has another hard link that is skipped or was not granted, and that would \
                         change too: grant that one with --in, or replace this file by a copy"
    )]
    LinkedOutside,
    #[strum(to_string = "it is compressed and has other hard links, which would keep the words: \
                         delete the other links and run this again")]
    CompressedHardLinks,

    // Containers.
    #[strum(to_string = "{remedy}")]
    ProgramsOwn { remedy: &'static str },
    #[strum(
        to_string = "it is an object in a git history: rewrite that history and prune it (git \
                         filter-repo), or delete the .git folder"
    )]
    GitObject,
    #[strum(to_string = "git's packs are not searched: look with `git log --all -p`, and rewrite \
                         that history or delete the .git folder")]
    GitPacks,
    #[strum(
        to_string = "it is in an agent's snapshots of a project, which only its undo needs: quit \
                         the agent and delete {folder}"
    )]
    InSnapshots { folder: String },
    #[strum(to_string = "git's packs are not searched, and these are an agent's snapshots of a \
                         project, which only its undo needs: quit the agent and delete {folder}")]
    PackedSnapshots { folder: String },
    #[strum(to_string = "it is an archive ({kind}): delete it, or pack it again without them")]
    InArchive { kind: &'static str },
    #[strum(to_string = "it is an archive ({kind}): unpack it and pass that folder with --in")]
    Archive { kind: &'static str },
    #[strum(to_string = "it holds an archive or a database: unpack it and pass that with --in")]
    NestedContainer,
    #[strum(to_string = "the words are in packed data inside it that cannot be written back: \
                         delete that part, or remove them with the program that wrote it")]
    InPackedData,
    #[strum(to_string = "it holds packed data ({kind}) that is damaged, too large or of a kind \
                         that cannot be opened: look with the program that wrote it, or delete it")]
    PackedUnopened { kind: &'static str },
    #[strum(to_string = "it unpacks to {gib} GiB or more: unpack it and pass that with --in")]
    UnpacksTooLarge { gib: u64 },

    // Databases. SQLite's own messages can quote the schema or a value, so none is passed on.
    #[strum(to_string = "the database's schema holds the words: change it with the program that \
                         owns it, or delete the database")]
    InSchema,
    #[strum(
        to_string = "the words are in a number in the database, which overwriting could break: \
                         change it with the program that owns it, or delete the database"
    )]
    InNumber,
    #[strum(to_string = "a row has the words and also their cell's hash or length, which \
                         overwriting would make false: delete it with the program that owns it")]
    HashedCell,
    #[strum(to_string = "its free pages or its WAL hold packed data that cannot be opened: quit \
                         its program, and clear them with `sqlite3 FILE VACUUM`")]
    PackedInFreeSpace,
    #[strum(to_string = "a cell with millions of JSON values holds some of what is forgotten: \
                         change it with the program that owns it")]
    CellTooLarge,
    #[strum(
        to_string = "a full-text index in it cannot be rebuilt and may keep the words: rebuild \
                         it with the program that owns it, or delete the database"
    )]
    IndexNotRebuilt,
    #[strum(to_string = "the database is locked: quit the program that uses it and run this again")]
    DatabaseLocked,
    #[strum(
        to_string = "the database or its folder is read-only: make both writable and run this again"
    )]
    DatabaseReadOnly,
    #[strum(to_string = "the disk is full: free some space and run this again")]
    DiskFull,
    #[strum(to_string = "the database needs more memory than is free: delete it")]
    OutOfMemory,
    #[strum(
        to_string = "the disk failed to read or write the database: check it and run this again"
    )]
    DiskFailed,
    #[strum(to_string = "the database is damaged: repair or delete it")]
    DatabaseDamaged,
    #[strum(
        to_string = "a rule of the database refuses the filler: delete those rows, or the database"
    )]
    FillerRefused,
    #[strum(
        to_string = "the database needs its own program's extensions: clean it there, or delete it"
    )]
    NeedsExtensions,
    #[strum(to_string = "its {suffix} file is not a regular file: delete that one")]
    IrregularSideFile { suffix: &'static str },
    #[strum(
        to_string = "its {suffix} file cannot be read ({cause}): check that file's permissions"
    )]
    UnreadableSideFile { suffix: &'static str, cause: String },

    // What other sessions share.
    #[strum(to_string = "{agent} session {session} builds on it, so it stays with its turns \
                         blanked: forget that session, then this one again")]
    BaseOf { agent: &'static str, session: String },
    #[strum(to_string = "it is another session that shares turns with this one: forget that \
                         session too, or those turns by their refs")]
    Fork,
    #[strum(to_string = "session {session} in it shares turns with this one: forget that session \
                         too, or those turns by their refs")]
    HoldsFork { session: String },
    #[strum(to_string = "another session uses it too: forget that session, or delete it by hand")]
    SharedAttachment,
    #[strum(to_string = "a prompt that stays has the same paste: forgetting by text reaches it")]
    SharedPaste,

    // Reading and writing.
    #[strum(
        to_string = "{why}, which is too much to look through: forget the words by text, or delete it"
    )]
    TooLarge { why: String },
    #[strum(
        to_string = "it is too large to be read as settings, so the folders that it names were \
                         not searched: shorten it and run this again"
    )]
    SettingsTooLarge,
    #[strum(to_string = "it does not parse, so the folders that it names were not searched: \
                         correct it and run this again")]
    SettingsInvalid,
    #[strum(to_string = "it cannot be {verb} ({cause}): {remedy}")]
    Io { verb: &'static str, cause: String, remedy: &'static str },
    #[strum(to_string = "the agent keeps it locked: quit the agent and run this again")]
    Locked,
    #[strum(
        to_string = "another program changed it meanwhile: quit that program and run this again"
    )]
    ChangedMeanwhile,
    #[strum(
        to_string = "it was left as it is, since the copies that failed are found by it: run this again"
    )]
    HeldBack,
    #[strum(to_string = "its private turns could not be noted first ({cause}); run this again")]
    TombstonesFailed { cause: String },
    #[strum(to_string = "a copy was written here after the preview; run this again")]
    WrittenAfterPreview,
}

/// A place that may repeat the words in another form. It is left to the owner, and changes no exit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Note {
    #[strum(to_string = "a summary that the agent wrote later may retell the turns: read it")]
    Summary,
    #[strum(
        to_string = "other turns or tool calls in it repeat the words: forgetting by text reaches those"
    )]
    Repeated,
    #[strum(to_string = "a private turn mentions it, but so does one that stays: read it")]
    SharedAttachment,
    #[strum(
        to_string = "the agent has changed this memory since then, and it may repeat the words: read it"
    )]
    Memory,
}

impl std::error::Error for Obstacle {}

impl From<Obstacle> for io::Error {
    fn from(obstacle: Obstacle) -> Self {
        Self::other(obstacle)
    }
}

impl Obstacle {
    /// Whether `--drop-reasoning` removes it.
    pub fn is_reasoning(&self) -> bool {
        matches!(self, Self::InReasoning | Self::ReasoningFollows)
    }

    /// `None` for a file that has vanished, which holds nothing.
    pub fn reading(cause: &io::Error) -> Option<Self> {
        Self::of("read", cause)
    }

    pub fn writing(cause: &io::Error) -> Option<Self> {
        Self::of("changed", cause)
    }

    fn of(verb: &'static str, cause: &io::Error) -> Option<Self> {
        if let Some(own) = cause.get_ref().and_then(|inner| inner.downcast_ref::<Self>()) {
            return Some(own.clone());
        }
        let remedy = match cause.kind() {
            ErrorKind::NotFound => return None,
            ErrorKind::PermissionDenied if cfg!(target_os = "macos") => {
                "check its permissions, or allow this terminal under Privacy & Security, and run this again"
            }
            ErrorKind::Unsupported => "unpack it with its own program, and pass that with --in",
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                "check its permissions and its folder's, and run this again"
            }
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
                "free some disk space and run this again"
            }
            _ => "repair or delete it, or unpack it if it needs a dictionary, and run this again",
        };
        Some(Self::Io { verb, cause: cause.to_string(), remedy })
    }
}
