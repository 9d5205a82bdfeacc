//! The programs that are only swept, and where each keeps what was said, on Linux and macOS.
//!
//! A row takes only what holds conversations: no settings, no logins, no code, no project's files.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Program,
    Shell,
    /// The same two from the owner's settings, which may name a file in a project.
    Added,
    AddedShell,
}

impl Kind {
    pub fn is_shell(self) -> bool {
        matches!(self, Self::Shell | Self::AddedShell)
    }

    pub(super) fn is_added(self) -> bool {
        matches!(self, Self::Added | Self::AddedShell)
    }
}

/// One store of a program. A program whose stores differ in what is safe has several rows.
pub struct Row {
    pub title: &'static str,
    pub kind: Kind,
    /// Each starts with `~`, `$VARIABLE` or `/`. `$APP` is the folder of desktop applications.
    pub roots: &'static [&'static str],
    /// Files and folders from each root. `*` stands for any part of one name.
    pub entries: &'static [&'static str],
    /// What the owner is told where overwriting is not safe. Such a store is never changed.
    pub remedy: Option<&'static str>,
    /// Why a search cannot see all that it holds.
    pub unseen: Option<&'static str>,
}

type Paths = &'static [&'static str];

pub const fn row(title: &'static str, roots: Paths, entries: Paths) -> Row {
    Row { title, kind: Kind::Program, roots, entries, remedy: None, unseen: None }
}

const fn shell(title: &'static str, roots: Paths, entries: Paths) -> Row {
    Row { kind: Kind::Shell, ..row(title, roots, entries) }
}

impl Row {
    const fn listed(self, remedy: &'static str) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    const fn unseen(self, why: &'static str) -> Self {
        Self { unseen: Some(why), ..self }
    }
}

const VS_CODE: Paths = &[
    "$APP/Code/User",
    "$APP/Code - Insiders/User",
    "$APP/Code - OSS/User",
    "$APP/VSCodium/User",
    "~/.vscode-server/data/User",
    "~/.vscode-server-insiders/data/User",
];
/// Those that take VS Code's extensions.
const EDITORS: Paths = &[
    VS_CODE[0],
    VS_CODE[1],
    VS_CODE[2],
    VS_CODE[3],
    VS_CODE[4],
    VS_CODE[5],
    "$APP/Cursor/User",
    "$APP/Windsurf/User",
    "~/.cursor-server/data/User",
];
/// An editor's databases have the prompts that were typed, and its extensions' lists of tasks.
const EDITOR_STATE: Paths = &[
    "globalStorage/state.vscdb",
    "globalStorage/state.vscdb.backup",
    "workspaceStorage/*/state.vscdb",
    "workspaceStorage/*/state.vscdb.backup",
];
const CURSOR: Paths = &["~/.cursor", "$XDG_CONFIG_HOME/cursor", "$CURSOR_CONFIG_DIR"];
const ZED: Paths = &["$XDG_DATA_HOME/zed", "~/Library/Application Support/Zed"];
const CLAUDE_MEM: Paths = &["~/.claude-mem", "$CLAUDE_MEM_DATA_DIR"];
const AGENTMEMORY: Paths = &[
    "~/.agentmemory",
    "~/.agentmemory/data",
    "$XDG_DATA_HOME/agentmemory",
    "$APP/agentmemory",
    "$AGENTMEMORY_DATA_DIR",
];
const MEM0_VECTORS: &str =
    "it is in mem0's vector store: delete that memory with mem0, or delete this store";
const ATUIN: Paths = &["$XDG_DATA_HOME/atuin", "$ATUIN_DATA_DIR"];

pub const ROWS: &[Row] = &[
    row("Cursor", &["$APP/Cursor/User"], EDITOR_STATE),
    row("Cursor", CURSOR, &["projects/*/agent-transcripts", "projects/*/agent-tools"]),
    row("Cursor", CURSOR, &["projects/*/terminals", "plans", "ai-tracking/ai-code-tracking.db"]),
    row("Cursor CLI", CURSOR, &["prompt_history.json"]),
    row("Cursor CLI", CURSOR, &["chats"]).listed(
        "Cursor finds each part of a chat by its hash, which overwriting would make false: quit \
         Cursor and delete that chat's folder",
    ),
    row("VS Code", VS_CODE, EDITOR_STATE),
    row(
        "VS Code",
        VS_CODE,
        &[
            "workspaceStorage/*/chatSessions",
            "globalStorage/emptyWindowChatSessions",
            "globalStorage/transferredChatSessions",
            "workspaceStorage/*/GitHub.copilot-chat/transcripts",
            "workspaceStorage/*/GitHub.copilot-chat/debug-logs",
            "workspaceStorage/*/GitHub.copilot-chat/chat-session-resources",
            "globalStorage/github.copilot-chat/session-store.db",
        ],
    ),
    row("Windsurf", &["$APP/Windsurf/User"], EDITOR_STATE),
    // Beside a task's own files, Cline and Roo can keep a git repository of the project.
    row(
        "Cline",
        EDITORS,
        &[
            "globalStorage/saoudrizwan.claude-dev/tasks/*/*.*",
            "globalStorage/saoudrizwan.claude-dev/state/taskHistory.json",
        ],
    ),
    row(
        "Cline",
        &["~/.cline/data", "$CLINE_DIR/data", "$CLINE_DATA_DIR"],
        &[
            "tasks/*/*.*",
            "state/taskHistory.json",
            "sessions",
            "teams",
            "db",
            "logs",
            "user_input_history.jsonl",
        ],
    ),
    row("Cline", &["$CLINE_SESSION_DATA_DIR", "$CLINE_TEAM_DATA_DIR", "$CLINE_DB_DATA_DIR"], &[""]),
    row(
        "Roo Code",
        EDITORS,
        &[
            "globalStorage/rooveterinaryinc.roo-cline/tasks/*.json",
            "globalStorage/rooveterinaryinc.roo-cline/tasks/*/*.*",
            "globalStorage/rooveterinaryinc.roo-cline/tasks/*/command-output",
        ],
    ),
    row(
        "Roo Code",
        &["~/.vscode-mock/global-storage/tasks"],
        &["*.json", "*/*.*", "*/command-output"],
    ),
    row("Roo Code", &["~/.roo"], &["cli-history.json"]),
    row(
        "Qwen Code",
        &["~/.qwen", "$QWEN_HOME", "$QWEN_RUNTIME_DIR"],
        &["projects", "tmp", "todos", "debug/*.txt"],
    ),
    row("Amp", &["$XDG_DATA_HOME/amp"], &["threads", "history.jsonl"]),
    row("Amp", &["$XDG_CACHE_HOME/amp"], &["logs"]),
    row(
        "Goose",
        &["$XDG_DATA_HOME/goose", "$GOOSE_PATH_ROOT/data"],
        &["sessions", "projects.json"],
    ),
    row(
        "Goose",
        &["$XDG_STATE_HOME/goose", "$XDG_CONFIG_HOME/goose", "$GOOSE_PATH_ROOT/state"],
        &["logs", "history.txt"],
    ),
    row("Zed", ZED, &["threads/threads.db", "conversations", "db/0-*/db.sqlite"]),
    row(
        "Zed",
        &["$XDG_CONFIG_HOME/zed", "$XDG_STATE_HOME/zed", "$XDG_STATE_HOME/Zed"],
        &["conversations"],
    ),
    row("Zed", ZED, &["threads/*.mdb"])
        .listed("it is Zed's older store of threads, in LMDB: quit Zed and delete its folder"),
    // A session's other folders have the files that the owner gave it or had it make.
    row(
        "Claude Desktop",
        &["$APP/Claude/local-agent-mode-sessions", "$APP/Claude/claude-code-sessions"],
        &[
            "*/*/local_*.json",
            "*/*/local_*/*.jsonl",
            "*/*/local_*/.claude/*.jsonl",
            "*/*/local_*/.claude/projects",
        ],
    ),
    row("Claude Desktop", &["$APP/Claude"], &["IndexedDB", "Local Storage"])
        .listed(
            "it is in LevelDB, whose checksums overwriting would make false: delete the chat in \
             Claude Desktop, quit it, and delete this store's folder",
        )
        .unseen("LevelDB compresses a part of it"),
    row(
        "claude-mem",
        CLAUDE_MEM,
        &["claude-mem.db*", "logs", "backups", "archives", "trash", "corpora"],
    ),
    row("claude-mem", CLAUDE_MEM, &["chroma", "vector-db"]).listed(
        "it is in Chroma, whose vectors are made from the words: stop claude-mem's worker and \
         delete this store's folder, which is only its search index",
    ),
    row("agentmemory", AGENTMEMORY, &["standalone.json", "capture-spool"]),
    row("agentmemory", AGENTMEMORY, &["state_store.db", "stream_store"]).listed(
        "it is in agentmemory's binary store: delete that memory or session with agentmemory, or \
         stop it and delete the file",
    ),
    row("agentmemory", AGENTMEMORY, &["snapshots"])
        .listed("it is in agentmemory's snapshots, which are a git repository: delete that folder"),
    row("mem0", &["~/.mem0", "$MEM0_DIR"], &["history.db"]),
    row("mem0", &["~/.mem0", "$MEM0_DIR"], &["vector_store.db"]).listed(MEM0_VECTORS),
    row("mem0", &["/tmp"], &["qdrant", "chroma", "faiss"]).listed(MEM0_VECTORS),
    shell("bash", &["~"], &[".bash_history", ".bash_history-*.tmp", ".bash_sessions/*.history*"]),
    shell(
        "zsh",
        &["~", "$ZDOTDIR"],
        &[".zsh_history", ".zsh_history.new", ".zhistory", ".histfile", ".zsh_sessions/*.history*"],
    ),
    // A shell seldom exports the variables that would say so.
    shell("zsh", &["$XDG_CONFIG_HOME/zsh", "$XDG_STATE_HOME/zsh"], &[".zsh_history", "history"]),
    shell("bash", &["$XDG_STATE_HOME/bash"], &["history"]),
    shell("fish", &["$XDG_DATA_HOME/fish"], &["*_history"]),
    shell("HISTFILE", &["$HISTFILE"], &[""]),
    shell("atuin", ATUIN, &["history.db", "ai_sessions.db"]),
    shell("atuin", ATUIN, &["records.db"])
        .listed("it is atuin's log for syncing: delete the command with atuin, or this database")
        .unseen("it is encrypted, and has its own copy of each command"),
];
