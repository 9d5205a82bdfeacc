//! `snapshot`, `diff` and `rollback`. A snapshot is a checkpoint.

use serde_json::{Value, json};

use super::tokens;
use crate::mcp::arguments::Arguments;
use crate::mcp::dialects::arguments::open_schema;
use crate::mcp::dialects::json::{data, joined};
use crate::mcp::tool::{Effect, Step, Tool};
use crate::model::error::{Error, Result};
use crate::ops::Context;
use crate::ops::memory::checkpoint::{self, Difference, Named, Rollback};
use crate::store::Checkpoint;

pub const SNAPSHOT: Tool = Tool {
    name: "snapshot",
    description: "Note which version each memory is at, or list such snapshots, newest first. A \
        snapshot copies no value, so it cannot bring back a purged one.",
    schema: || {
        let properties = json!({
            "action": {"type": "string", "enum": ["create", "list"], "default": "create"},
            "label": {"type": "string"},
            "idempotency_key": {"type": "string"},
        });
        open_schema(&[], properties)
    },
    effect: Effect::Adds,
    run: |context, arguments| {
        if is_second(arguments, "action", ["create", "list"])? {
            let all = checkpoint::list(context)?.checkpoints;
            return data(json!({"snapshots": all.iter().rev().map(snapshot).collect::<Value>()}));
        }
        let label = arguments.optional_text("label")?;
        let made = checkpoint::create(context, label.as_deref(), &arguments.conditions()?)?;
        data(json!({"success": true, "snapshot": snapshot(&made)}))
    },
};

pub const DIFF: Tool = Tool {
    name: "diff",
    description: "Name the keys that changed from a snapshot to another, or to now. It shows no values.",
    schema: || {
        let id = json!({"type": "string"});
        open_schema(&["from_snapshot_id"], json!({"from_snapshot_id": id, "to_snapshot_id": id}))
    },
    effect: Effect::Reads,
    run: |context, arguments| {
        let from = id(arguments, "from_snapshot_id")?;
        let to = arguments.optional_text("to_snapshot_id")?;
        let to = to.map(|_| id(arguments, "to_snapshot_id")).transpose()?;
        let Difference { added, revised, retired, erased } = checkpoint::diff(context, from, to)?;
        data(json!({
            "counts": {
                "added": added.len(), "modified": revised.len(), "removed": retired.len(),
                "purged": erased,
            },
            "added": keys(&added), "modified": keys(&revised), "removed": keys(&retired),
        }))
    },
};

pub const ROLLBACK: Tool = Tool {
    name: "rollback",
    description: "Bring back the values of a snapshot, as new versions. Purged keys stay gone, and \
        keys saved since stay. Preview first, show the owner the counts, then execute with the \
        preview's token.",
    schema: || {
        let properties = json!({
            "snapshot_id": {"type": "string"},
            "reason": {"type": "string"},
            "mode": {"type": "string", "enum": ["preview", "execute"], "default": "preview"},
            "confirmation_token": {"type": "string"},
            "idempotency_key": {"type": "string"},
        });
        open_schema(&["snapshot_id", "reason"], properties)
    },
    effect: Effect::Adds,
    run: rollback,
};

fn rollback(context: &Context, arguments: &Arguments) -> Result<Step> {
    let (id, reason) = (id(arguments, "snapshot_id")?, arguments.text("reason")?);
    let conditions = arguments.conditions()?;
    if !is_second(arguments, "mode", ["preview", "execute"])? {
        let planned = checkpoint::rollback(context, id, &reason, true, &conditions)?;
        let token = tokens::issue(planned.effect())?;
        return data(joined(outcome(&planned), json!({"confirmationToken": token})));
    }
    let token = arguments.optional_text("confirmation_token")?.unwrap_or_default();
    let approve = |planned: &Rollback| tokens::spend(token.trim(), &planned.effect());
    data(outcome(&checkpoint::rollback_if(context, id, &reason, &conditions, approve)?))
}

fn outcome(rollback: &Rollback) -> Value {
    let Rollback { restored, not_restored, newer, .. } = rollback;
    json!({
        "success": true,
        "mode": if rollback.dry_run { "preview" } else { "execute" },
        "counts": {"restored": restored, "not_restored": not_restored, "kept": newer},
        "restored": keys(&rollback.memories),
        "replayed": rollback.replayed,
    })
}

fn snapshot(checkpoint: &Checkpoint) -> Value {
    let Checkpoint { id, label, at, memories, .. } = checkpoint;
    json!({"id": id.to_string(), "label": label, "created_at": at, "total_entries": memories})
}

fn keys(memories: &[Named]) -> Vec<String> {
    memories.iter().map(|named| named.key.clone().unwrap_or_else(|| named.id.to_string())).collect()
}

fn id(arguments: &Arguments, name: &str) -> Result<u32> {
    arguments.text(name)?.trim().parse().map_err(|_| {
        let hint = "Nothing was done. `snapshot` with the action `list` gives the ids.";
        Error::usage(format!("`{name}` is not the id of a snapshot"), hint)
    })
}

/// Which of two words an argument is. The first is the default.
fn is_second(arguments: &Arguments, name: &str, [first, second]: [&str; 2]) -> Result<bool> {
    match arguments.optional_text(name)?.map(|word| word.trim().to_lowercase()) {
        Some(word) if word == second => Ok(true),
        Some(word) if word != first => Err(Error::usage(
            format!("`{name}` must be {first} or {second}"),
            "Nothing was done. Correct it and call again.",
        )),
        _ => Ok(false),
    }
}
