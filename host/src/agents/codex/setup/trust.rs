//! Whether Codex runs a hook. It skips one until `config.toml` holds a hash of its definition.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use toml_edit::{DocumentMut, Item};

use crate::agents::setup::{HookObstacle, HookPosition, RegisteredHooks};
use crate::os::folders;

/// Codex shortens a longer timeout of `SessionEnd`, also before it hashes it.
pub const MOST_SESSION_END_SECONDS: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Skipped {
    Untrusted,
    /// It was trusted with another command or timeout.
    Modified,
    Disabled,
}

/// Names the hooks that are skipped for the same reason as the first.
pub fn obstacle(config: &DocumentMut, hooks: &RegisteredHooks) -> Option<HookObstacle> {
    let reason = |hook: &HookPosition| skipped(config, hooks, hook);
    let why = hooks.positions.iter().find_map(reason)?;
    let alike = hooks.positions.iter().filter(|hook| reason(hook) == Some(why));
    let events = alike.map(|hook| hook.event).collect::<Vec<_>>().join(", ");
    let (state, verb) = match why {
        Skipped::Untrusted => ("not trusted", "trust"),
        Skipped::Modified => ("changed since they were trusted", "trust"),
        Skipped::Disabled => ("turned off", "turn on"),
    };
    Some(HookObstacle {
        detail: format!("the hooks are registered, but Codex skips those {state}: {events}"),
        next: format!("Start Codex, open /hooks and {verb} efface's hooks."),
    })
}

/// A plugin's hooks are kept under its name. How its files are hashed is not known.
pub fn plugin_obstacle(config: &DocumentMut) -> Option<HookObstacle> {
    let states = config.get("hooks").and_then(|hooks| hooks.get("state")?.as_table_like());
    let is_trusted = ["session_start", "user_prompt_submit", "stop"].iter().all(|event| {
        states.iter().flat_map(|states| states.iter()).any(|(key, state)| {
            key.starts_with("efface@")
                && key.contains(&format!(":{event}:"))
                && state.get("trusted_hash").is_some()
                && state.get("enabled").and_then(Item::as_bool) != Some(false)
        })
    });
    (!is_trusted).then(|| HookObstacle {
        detail: "the plugin is installed, but Codex skips its hooks, which are not trusted"
            .to_owned(),
        next: "Start Codex, open /hooks and trust efface's hooks.".to_owned(),
    })
}

fn skipped(config: &DocumentMut, hooks: &RegisteredHooks, hook: &HookPosition) -> Option<Skipped> {
    let ending = format!(":{}:{}:{}", snake_case(hook.event), hook.group, hook.index);
    let file = folders::absolute(hooks.file);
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
        (!trusted.contains(&hash(hooks.settings, hook)?.as_str())).then_some(Skipped::Modified)
    }
}

/// The SHA-256 of the hook as compact JSON with sorted keys. `None` if the owner has given it
/// fields whose part in Codex's hash is not known.
fn hash(settings: &Value, position: &HookPosition) -> Option<String> {
    let group = settings.pointer(&position.group_pointer())?.as_object()?;
    let hook = settings.pointer(&position.pointer())?.as_object()?;
    let mut hook = BTreeMap::from_iter(hook.clone());
    let known = ["async", "command", "statusMessage", "timeout", "type"];
    let is_known = |(key, value): (&String, &Value)| known.contains(&&**key) && !value.is_null();
    if group.len() > 1 || !hook.iter().all(is_known) {
        return None;
    }
    let most =
        if position.event == "SessionEnd" { MOST_SESSION_END_SECONDS.into() } else { u64::MAX };
    hook.insert("timeout".to_owned(), hook.get("timeout")?.as_u64()?.clamp(1, most).into());
    hook.entry("async".to_owned()).or_insert(false.into());
    let identity = json!({"event_name": snake_case(position.event), "hooks": [hook]});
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
