//! Whether Codex runs a hook. It skips one until `config.toml` holds a hash of its definition.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use toml_edit::{Document, Item};

use super::json::{Json, split};
use crate::os::folders;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Skipped {
    Untrusted,
    /// It was trusted with another command or timeout.
    Modified,
    Disabled,
}

/// Codex shortens a longer timeout of `SessionEnd` before it hashes it.
const MOST_SESSION_END_SECONDS: u64 = 3;

/// Why Codex skips the hook at `pointer` in `hooks`, the text of `file`.
pub fn skipped(
    config: &Document<&str>,
    file: &Path,
    hooks: &Json,
    pointer: &str,
) -> Option<Skipped> {
    let ["", "hooks", event, group, "hooks", index] = pointer.split('/').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let event = snake_case(event);
    let (ending, file) = (format!(":{event}:{group}:{index}"), folders::absolute(file));
    let states = config.get("hooks").and_then(|hooks| hooks.get("state")?.as_table_like());
    // Codex resolves links in `CODEX_HOME`, but not in `HOME`.
    let is_this_hook = |key: &str| {
        key.strip_suffix(&ending).is_some_and(|path| folders::absolute(Path::new(path)) == file)
    };
    let states = states.iter().flat_map(|states| states.iter());
    let states: Vec<&Item> = states.filter(|(key, _)| is_this_hook(key)).map(|s| s.1).collect();
    let trusted: Vec<&str> =
        states.iter().filter_map(|s| s.get("trusted_hash")?.as_str()).collect();
    if states.iter().any(|state| state.get("enabled").and_then(Item::as_bool) == Some(false)) {
        Some(Skipped::Disabled)
    } else if trusted.is_empty() {
        Some(Skipped::Untrusted)
    } else {
        (!trusted.contains(&hash(hooks, pointer, &event)?.as_str())).then_some(Skipped::Modified)
    }
}

/// The SHA-256 of the hook as compact JSON with sorted keys. `None` if the owner has given it
/// fields whose part in Codex's hash is not known.
fn hash(hooks: &Json, pointer: &str, event: &str) -> Option<String> {
    let group: Map<String, Value> = hooks.get(split(split(pointer).0).0)?;
    let mut hook: BTreeMap<String, Value> = hooks.get(pointer)?;
    let known = ["async", "command", "statusMessage", "timeout", "type"];
    let is_known = |(key, value): (&String, &Value)| known.contains(&&**key) && !value.is_null();
    if group.len() > 1 || !hook.iter().all(is_known) {
        return None;
    }
    let most = if event == "session_end" { MOST_SESSION_END_SECONDS } else { u64::MAX };
    hook.insert("timeout".to_owned(), hook.get("timeout")?.as_u64()?.clamp(1, most).into());
    hook.entry("async".to_owned()).or_insert(false.into());
    let identity = json!({"event_name": event, "hooks": [hook]});
    Some(format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string()))))
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        snake.extend((letter.is_ascii_uppercase() && !snake.is_empty()).then_some('_'));
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
