//! Codex's debug log, whose rows often name no thread.

use std::sync::LazyLock;

use regex::Regex;

use crate::agents::files::StreamedLog;
use crate::model::Time;
use crate::text::json::Object;

pub const LOG: StreamedLog = StreamedLog {
    piece: "codex_tui::markdown_stream",
    reply_end: "codex_tui::app::agent_message_consolidation",
    opening: "push_delta: \"",
    body: "feedback_log_body",
    call_prefix: "call_",
    paths,
    interruption,
};

/// An absolute path: a span's working folder, in quotes, or bare.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"cwd=(/[^}]*)\}|"(/[^"]*)"|[ =`(](/[^\s"}`,)]*)"#).expect("the pattern is valid")
});

fn paths(body: &str) -> Vec<&str> {
    PATH.captures_iter(body).map(|found| found.extract::<1>().1[0]).collect()
}

fn interruption(line: &Object) -> Option<Time> {
    let event = line.get("payload").filter(|event| event.raw().contains("turn_aborted"))?;
    event.object()?.is("type", &["turn_aborted"]).then(|| line.time("timestamp"))?
}
