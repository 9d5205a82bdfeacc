//! The variables that keep a run out of the real home, each with its place in a throwaway folder.

pub const FOLDERS: [(&str, &str); 10] = [
    ("HOME", "home"),
    ("TMPDIR", "tmp"),
    ("EFFACE_HOME", "store"),
    ("CLAUDE_CONFIG_DIR", "claude"),
    ("CODEX_HOME", "codex"),
    ("XDG_CACHE_HOME", "home/cache"),
    ("XDG_CONFIG_HOME", "home/config"),
    ("XDG_DATA_HOME", "home/data"),
    ("XDG_STATE_HOME", "home/state"),
    ("XDG_RUNTIME_DIR", "home/run"),
];
