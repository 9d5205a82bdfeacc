//! What `doctor` finds.

use std::fs;

use regex::Regex;
use sha2::{Digest, Sha256};

use super::{Json, Value, World, json};

/// The cause and the next step of the one check that must have failed.
#[track_caller]
pub fn fault(world: &World, name: &str) -> String {
    let report = world.json(&["doctor"]);
    let check = report["checks"].row("name", name);
    assert!(report["ok"] == false && check["ok"] == false, "{report}");
    format!("{} {}", check["detail"].text(), check["next"].text())
}

#[track_caller]
pub fn assert_healthy(world: &World) {
    let report = world.json(&["doctor"]);
    assert_eq!(report["ok"], true, "{report}");
}

/// Writes what Codex writes when the owner trusts every hook.
pub fn trust_hooks(world: &World) {
    let (file, config) = (world.path("codex/hooks.json"), world.path("codex/config.toml"));
    let hooks: Value = fs::read_to_string(&file).unwrap().parse().unwrap();
    let mut text = fs::read_to_string(&config).unwrap();
    let capital = Regex::new(r"\B([A-Z])").unwrap();
    for (event, groups) in hooks["hooks"].as_object().unwrap() {
        let event = capital.replace_all(event, "_$1").to_lowercase();
        for (index, group) in groups.items().iter().enumerate() {
            let (command, timeout) = (&group["hooks"][0]["command"], &group["hooks"][0]["timeout"]);
            let hook =
                json!({"async": false, "command": command, "timeout": timeout, "type": "command"});
            let hash = Sha256::digest(json!({"event_name": event, "hooks": [hook]}).to_string());
            text += &format!("\n[hooks.state.'{}:{event}:{index}:0']\n", file.display());
            text += &format!("trusted_hash = 'sha256:{}'\n", hex::encode(hash));
        }
    }
    fs::write(config, text).unwrap();
}
