//! What the store and the agents' folders hold when a snapshot's commands run.

use std::os::unix::fs::symlink;

use crate::support::records::{decision, finding};
use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{SECRET, World, json, json_lines};

const CLAUDE_SESSION: &str = "c1a0de00-0000-4000-8000-000000000001";
const CODEX_THREAD: &str = "c0de0000-0000-4000-8000-000000000002";

/// An imported session of each agent, both with the secret, and two records. `s1` is the first
/// prompt to Claude Code.
pub fn two_sessions(world: &World) {
    let prompt = format!("The shed code is {SECRET}. Lock it at night.");
    let claude = Claude::with_id(world, CLAUDE_SESSION)
        .user(&*prompt)
        .assistant(&format!("I will use {SECRET}."))
        .user("Prune the pears in March.");
    let codex = Codex::with_id(world, Shape::Paginated, CODEX_THREAD)
        .user(&format!("Try {SECRET} on the gate."))
        .assistant("The gate is open.");
    for transcript in [claude.save(world), codex.save(world)] {
        world.json(&["import", &transcript]);
    }
    let entry = json!({
        "display": prompt, "pastedContents": {}, "timestamp": 1_772_600_767_000_u64,
        "project": world.project(), "sessionId": CLAUDE_SESSION,
    });
    world.write("claude/history.jsonl", json_lines(&[entry]));
    world.record(&[
        decision("lock-at-night", &world.source_with("shed").quoting("Lock it at night.")),
        finding("pruning", &world.source_with("pears")),
    ]);
}

/// Signed reasoning after the secret.
pub fn reasoning(world: &World) {
    let block = json!({"type": "thinking", "thinking": "Hm.", "signature": "EqQBCkYIBRgCKkB3fJm0"});
    Claude::with_id(world, "c1a0de00-0000-4000-8000-000000000003")
        .user(format!("Is {SECRET} strong?"))
        .assistant_block(block)
        .save(world);
}

/// Copies that a sweep cannot change or cannot see, and two that it warns of.
pub fn obstacles(world: &World) {
    reasoning(world);
    world.write("claude/cache/keys.json", json!({SECRET: true}).to_string());
    world.write("claude/debug/kept.txt", SECRET);
    world.write("claude/debug/logs.zip", b"PK\x03\x04\x14\0\0\0\x08\0");
    symlink(world.write("elsewhere/notes.md", SECRET), world.path("codex/notes.md")).unwrap();
    world.write("claude/settings.json", json!({"env": {"SHED": SECRET}}).to_string());
    world.write(&format!("claude/file-history/{CLAUDE_SESSION}/0a1b@v1"), SECRET);
}
