//! Where the store and the agents' folders are. Nothing here touches the disk.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::model::Agent;
use crate::model::error::{Error, Result};

/// A variable that names a path. An empty one counts as unset.
pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn user_home() -> Result<PathBuf> {
    etcetera::home_dir().map_err(|_| no_home())
}

fn no_home() -> Error {
    Error::usage("cannot find the home folder", "Set HOME, or pass --home.")
}

/// The store's folder: `--home`, else `EFFACE_HOME`, else the platform's data folder.
pub fn store_home(flag: Option<&Path>) -> Result<PathBuf> {
    let path = match flag.map(Path::to_owned).or_else(|| variable("EFFACE_HOME")) {
        Some(path) => path,
        None => {
            let platform = etcetera::base_strategy::choose_native_strategy();
            platform.map_err(|_| no_home())?.data_dir().join("efface")
        }
    };
    std::path::absolute(&path).map_err(|cause| Error::io("find", &path, &cause))
}

pub const AGENTS: [Agent; 2] = [Agent::Claude, Agent::Codex];

pub fn agent_home(agent: Agent) -> Result<PathBuf> {
    let (name, default) = match agent {
        Agent::Claude => ("CLAUDE_CONFIG_DIR", ".claude"),
        Agent::Codex => ("CODEX_HOME", ".codex"),
    };
    variable(name).map_or_else(|| Ok(user_home()?.join(default)), Ok)
}

/// Picks entries of a folder by their names.
pub type Names = fn(&str) -> bool;

/// A place to which an agent copies what was said. It need not exist.
pub enum Copies {
    /// A file, or a folder with all that it holds.
    At(PathBuf),
    /// Some entries of a folder that other programs use too.
    Among(PathBuf, Names),
}

/// `setting` looks a key up in Claude Code's `settings.json`.
pub fn claude_copies(setting: impl Fn(&[&str]) -> Option<String>) -> Result<Vec<Copies>> {
    let home = user_home()?;
    let named = |name: &str| {
        let configured = setting(&["env", name]).filter(|value| !value.is_empty());
        variable(name).into_iter().chain(configured.map(PathBuf::from))
    };
    let is_heap_dump: Names = |name| name.ends_with(".heapsnapshot");
    let mut copies = vec![
        Copies::At(agent_home(Agent::Claude)?),
        Copies::Among(home.clone(), |name| name.starts_with(".claude.json")),
        Copies::Among(home.clone(), is_heap_dump),
        Copies::Among(home.join("Desktop"), is_heap_dump),
    ];
    let caches = [home.join(".cache"), home.join("Library/Caches")];
    for cache in caches.into_iter().chain(variable("XDG_CACHE_HOME")) {
        copies.push(Copies::At(cache.join("claude-cli-nodejs")));
    }
    // On macOS it writes to /tmp whatever TMPDIR says.
    let shared = cfg!(target_os = "macos").then(|| PathBuf::from("/tmp"));
    for temp in named("CLAUDE_CODE_TMPDIR").chain([temp_folder()]).chain(shared) {
        copies.push(Copies::Among(temp, |name| {
            name == format!("claude-{}", rustix::process::getuid().as_raw())
        }));
    }
    let bodies = named("OTEL_LOG_RAW_API_BODIES")
        .filter_map(|value| Some(PathBuf::from(value.to_str()?.strip_prefix("file:")?)));
    let memory = setting(&["autoMemoryDirectory"]).map(PathBuf::from);
    let moved = named("CLAUDE_CODE_DEBUG_LOGS_DIR").chain(bodies).chain(memory);
    let root = agent_home(Agent::Claude)?;
    copies.extend(moved.filter_map(|path| configured(&path, &home, &root)).map(Copies::At));
    Ok(copies)
}

/// `setting` looks a key up in Codex's `config.toml`.
pub fn codex_copies(setting: impl Fn(&str) -> Option<String>) -> Result<Vec<Copies>> {
    let (home, root) = (user_home()?, agent_home(Agent::Codex)?);
    let folder = |key| configured(Path::new(&setting(key)?), &home, &root);
    let mut copies =
        vec![Copies::At(root.clone()), Copies::Among(temp_folder(), |name| name == "hook_outputs")];
    for folder in folder("sqlite_home").into_iter().chain(variable("CODEX_SQLITE_HOME")) {
        copies.push(Copies::Among(folder, |name| name.contains(".sqlite") || name == "db-backups"));
    }
    copies.extend(folder("log_dir").map(|folder| {
        Copies::Among(folder, |name| {
            (name.starts_with("codex") && name.contains(".log"))
                || (name.starts_with("logs_") && name.contains(".sqlite"))
        })
    }));
    Ok(copies)
}

/// mem0's history and settings, and the default folders of its local vector stores.
pub fn mem0_copies() -> Result<Vec<Copies>> {
    let home =
        variable("MEM0_DIR").map_or_else(|| user_home().map(|home| home.join(".mem0")), Ok)?;
    // It names /tmp whatever TMPDIR says.
    let vectors = ["qdrant", "chroma", "faiss"].map(|name| Path::new("/tmp").join(name));
    Ok([home].into_iter().chain(vectors).map(Copies::At).collect())
}

/// The owner's table of adapters, in the platform's folder for settings.
pub fn adapters_file() -> Result<PathBuf> {
    let platform = etcetera::choose_base_strategy().map_err(|_| no_home())?;
    Ok(platform.config_dir().join("efface/adapters.toml"))
}

fn temp_folder() -> PathBuf {
    variable("TMPDIR").unwrap_or_else(|| "/tmp".into())
}

/// A path from a settings file, which may start at `~` or at the agent's folder.
fn configured(path: &Path, home: &Path, root: &Path) -> Option<PathBuf> {
    let whole = path.strip_prefix("~").map_or_else(|_| root.join(path), |rest| home.join(rest));
    (!path.as_os_str().is_empty()).then_some(whole)
}
