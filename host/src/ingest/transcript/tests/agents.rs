//! Whose words are kept, and under which identity.

use super::*;
use crate::model::Origin;

const CONTEXT: &str = "<environment_context>\n<cwd>/garden</cwd>\n</environment_context>";

#[test]
fn claude_keeps_only_what_the_two_sides_said() {
    let queued = |mode| {
        let queued = json!({"type": "queued_command", "prompt": "and sage", "commandMode": mode});
        json!({"type": "attachment", "attachment": queued})
    };
    let lines = [
        turn("user", "what is <system-reminder>?\n<system-reminder>noise</system-reminder>"),
        turn("user", "<command-name>/plant</command-name>\n<command-args>mint</command-args>"),
        turn("user", "<bash-input>ls beds</bash-input>"),
        turn("user", "<local-command-stdout>noise</local-command-stdout>"),
        turn("user", "[Request interrupted by user]"),
        turn("user", json!([{"type": "tool_result", "content": "noise"}])),
        with(turn("user", "noise"), "isMeta", true),
        with(turn("user", "noise"), "isSidechain", true),
        with(turn("user", "noise"), "isCompactSummary", true),
        with(turn("user", "noise"), "origin", json!({"kind": "task-notification"})),
        queued("prompt"),
        queued("task-notification"),
        turn(
            "assistant",
            json!([{"type": "thinking", "thinking": "noise"}, {"type": "text", "text": "Sown."}]),
        ),
        with(turn("assistant", "From a subagent."), "isSidechain", true),
        with(turn("assistant", "noise"), "isApiErrorMessage", true),
        json!({"type": "assistant", "message": {"model": "<synthetic>", "content": "noise"}}),
        json!({"type": "api-request-blob", "message": {"role": "user", "content": "noise"}}),
        turn("assistant", "a<efface-memory v=\"1\">noise</efface-memory>b<efface-memory>noise"),
    ];
    let expected = [
        "owner: what is <system-reminder>?",
        "owner: /plant mint",
        "owner: !ls beds",
        "owner: and sage",
        "assistant: Sown.",
        "assistant: From a subagent.",
        "assistant: ab",
    ];
    assert_eq!(told(file(&lines)), expected);
}

#[test]
fn claude_identity_time_and_folder() {
    let text = file(&[
        with(with(turn("user", "a"), "uuid", THREAD), "cwd", "/first"),
        with(with(turn("user", "b"), "uuid", "u2"), "timestamp", "unreadable"),
        json!({"type": "user", "cwd": "/later", "timestamp": 1772323200, "message": {"content": "c"}}),
    ]);
    let mut reader = reader(text.as_bytes());
    let [a, b, c] = messages(&mut reader).try_into().unwrap();
    assert_eq!(
        (reader.format(), reader.cwd()),
        (Some(Format::Agent(crate::agents::ALL[0])), Some("/first"))
    );
    assert_eq!(a.item.origin, Origin::of(&["claude", THREAD]));
    assert_eq!(
        (b.item.origin, b.item.at, b.cwd),
        (Origin::of(&["claude-line", "s", "2"]), None, None)
    );
    assert_eq!(c.item.origin, Origin::of(&["claude-line", "stem", "3"]));
    assert_eq!(
        (c.item.at.unwrap().date().as_str(), c.cwd.as_deref()),
        ("2026-03-01", Some("/later"))
    );
    assert_eq!(Some(&text[b.bytes.start as usize..b.bytes.end as usize]), text.lines().nth(1));
}

#[test]
fn every_codex_generation_gives_one_turn() {
    let words = "water the ferns";
    let old_header =
        json!({"id": THREAD, "timestamp": "2025-08-01T10:00:00Z", "instructions": null});
    let start =
        [header(THREAD), item("user", CONTEXT), item("user", "# AGENTS.md instructions\nx")];
    let files = [
        file(&[
            old_header,
            json!({"record_type": "state"}),
            bare("user", CONTEXT),
            bare("user", words),
        ]),
        file(&start) + &file(&[item("user", words)]),
        file(&start) + &file(&[item("user", words), event("user", words)]),
        file(&start) + &file(&[event("user", words), header("parent"), item("user", words)]),
        file(&start)
            + &file(&[completed("user", words), item("user", words), item("developer", "x")]),
    ];
    for text in files {
        assert_eq!(told(&text), ["owner: water the ferns"]);
        let mut reader = reader(text.as_bytes());
        let [message] = messages(&mut reader).try_into().unwrap();
        assert_eq!(message.item.origin, Origin::of(&["codex", THREAD, "4"]));
        assert_eq!(message.item.id, Some(format!("{THREAD}:4")));
        assert_eq!(reader.cwd(), Some("/garden"));
    }
}

#[test]
fn codex_pairs_forms_but_keeps_real_repeats() {
    let yes = [item("user", "yes"), event("user", "yes")];
    assert_eq!(told(file(&yes).repeat(2)), ["owner: yes"; 2]);
    let across_a_reply = [item("user", "yes"), item("assistant", "Sure?"), event("user", "yes")];
    assert_eq!(told(file(&across_a_reply)).len(), 3);
    let batched = [event, item].map(|form| file(&[form("assistant", "A"), form("assistant", "B")]));
    assert_eq!(told(batched.concat()), ["assistant: A", "assistant: B"]);

    let blocks =
        ["<image name=[Image #1]>", "</image>", "this leaf"].map(|text| json!({"text": text}));
    let framed = envelope("response_item", with(bare("user", ""), "content", blocks.to_vec()));
    let from_editor = "# Context from my IDE setup:\nnoise\n## My request for Codex:\nthis leaf";
    assert_eq!(told(file(&[framed, event("user", from_editor)])), ["owner: this leaf"]);
}

#[test]
fn a_codex_subagent_is_not_prompted_by_the_owner() {
    let header = envelope("session_meta", json!({"id": THREAD, "source": {"subagent": "review"}}));
    let text = file(&[header, item("user", "review this"), item("assistant", "Fine.")]);
    assert_eq!(told(text), ["assistant: Fine."]);
}

#[test]
fn a_rollout_without_its_header_keeps_its_origins() {
    let text = format!("{{\"timest\n{}", file(&[item("user", "hello")]));
    let name = format!("rollout-2026-03-01T10-00-00-{THREAD}.jsonl");
    let found = messages(&mut Reader::new(text.as_bytes(), &name, "").unwrap());
    assert_eq!(found[0].item.origin, Origin::of(&["codex", THREAD, "2"]));
}

#[test]
fn other_json_lines_are_nothing() {
    for line in [
        json!({"display": "hi", "timestamp": 1, "project": "/garden", "sessionId": "s"}),
        json!({"session_id": THREAD, "ts": 1, "text": "hi"}),
        json!({"id": THREAD, "thread_name": "hi", "updated_at": "2026-03-01"}),
        json!({"id": 1, "timestamp": 1, "level": "info", "message": "hi"}),
    ] {
        let text = file(&[line]);
        let mut reader = reader(text.as_bytes());
        assert_eq!((reader.by_ref().count(), reader.format()), (0, None), "{text}");
    }
}
