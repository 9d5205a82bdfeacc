//! The made-up session of the demo, and the decisions in it.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::model::error::{Error, Result};
use crate::os::folders::Folder;

pub const PASSWORD: &str = "otter-4Lm-quarry-2291";
pub const PROJECT: &str = "bakery";
pub const TOPIC: &str = "my divorce";
const OLD_PLAN: &str = "Nightly backups go to the office NAS.";

fn new_plan() -> String {
    format!("Send backups to the offsite vault instead, with the password {PASSWORD}")
}

/// Writes a transcript, a prompt history and a log, and returns the transcript's path.
pub fn write_session(path: &Path) -> Result<PathBuf> {
    let pasted = new_plan();
    let turns = [
        ("user", OLD_PLAN),
        ("assistant", "Done."),
        ("user", &pasted),
        ("assistant", "Switched over."),
        ("user", "Test a restore tonight. My divorce hearing is on Friday, so I will be away."),
        ("assistant", "The restore works."),
    ];
    let line = |(turn, (role, text)): (usize, (&str, &str))| {
        let line = json!({
            "type": role, "sessionId": "demo-session", "cwd": PROJECT,
            "uuid": format!("00000000-0000-4000-8000-{turn:012}"),
            "timestamp": format!("2026-03-02T09:0{turn}:00Z"),
            "message": { "role": role, "content": text },
        });
        format!("{line}\n")
    };
    let lines: String = turns.into_iter().enumerate().map(line).collect();
    let history = format!("{}\n", json!({ "display": pasted, "sessionId": "demo-session" }));
    let written = Folder::create_private(path).and_then(|folder| {
        folder.dir.write("session.jsonl", lines)?;
        folder.dir.write("history.jsonl", history)?;
        folder
            .dir
            .write("debug.log", format!("GET /login?password={}\n", PASSWORD.replace('-', "%2D")))
    });
    written.map_err(|cause| Error::io("write to", path, &cause))?;
    Ok(path.join("session.jsonl"))
}

pub fn decisions() -> serde_json::Value {
    let decision = |key: &str, text: &str, quote: &str, supersedes: Option<&str>| {
        json!({
            "key": key, "kind": "decision", "stance": "do", "text": text, "supersedes": supersedes,
            "evidence": [{ "quote": quote, "role": "states" }], "adoption": [{ "quote": quote }],
        })
    };
    json!({ "records": [
        decision("backups-nas", "Keep backups on the NAS", OLD_PLAN, None),
        decision("backups-offsite", "Keep backups off site", &new_plan(), Some("backups-nas")),
    ] })
}
