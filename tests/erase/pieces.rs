//! Copies that a tool broke up, in a transcript and in the store, and look-alikes that are no copies.

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::disguises::secrets::{Kind, Secret, bytes, in_lines};
use crate::support::random::Random;
use crate::support::transcripts::Claude;
use crate::support::{Json, SECRET, Value, World, json, place};

const PASSWORD: &str = "plum-7Qx-harbor-5512";
const AGENTS: &[&str] = &["--agents"];

/// A session in which the assistant says each of `texts`, in its transcript and in the store.
fn session(world: &World, texts: &[&str]) -> String {
    let say =
        |session: Claude, text: &&str| session.assistant(&format!("It shows\n{text}\nand ends"));
    let path = texts.iter().fold(Claude::new(world).user("What does it show?"), say).save(world);
    world.json(&["import", &path]);
    path
}

fn replies(path: &str) -> Vec<String> {
    let text = |line: &str| {
        let line: Value = serde_json::from_str(line).unwrap();
        line["message"]["content"][0]["text"].text().to_owned()
    };
    fs::read_to_string(path).unwrap().lines().skip(1).map(text).collect()
}

/// Forgets `words` where only `shown` stands for them, after which none of `parts` may be left.
#[track_caller]
fn assert_forgets(words: &str, shown: &str, parts: &[&str]) -> Value {
    let world = World::new();
    let path = session(&world, &[shown]);
    let copies = || [replies(&path).remove(0), world.texts().remove(1)];
    assert!(copies().iter().all(|text| parts.iter().all(|part| text.contains(part))), "{shown}");
    let found = world.verify(words, AGENTS, 1);
    place(&found["found"], &path);
    found["found"].row("place", "s2");

    let reply = world.forget_text(words, AGENTS, 0);
    for text in copies() {
        assert!(text.starts_with("It shows\n") && text.ends_with("\nand ends"), "{text}");
        assert!(!parts.iter().any(|part| text.contains(part)), "{text}");
    }
    assert!(!parts.iter().any(|part| world.holds(part)), "the store's bytes hold {shown}");
    world.verify(words, AGENTS, 0);
    reply
}

/// Forgets a whole copy of `words`, beside which `bystander` must stay as it is.
#[track_caller]
fn assert_spares(words: &str, bystander: &str) {
    let world = World::new();
    let path = session(&world, &[bystander, words]);
    let (before, stored) = (replies(&path), world.texts());
    world.forget_text(words, AGENTS, 0);
    let after = replies(&path);
    assert_eq!(after[0], before[0]);
    assert_ne!(after[1], before[1]);
    // Once masked, two URLs that differ only in their passwords are the same text.
    if stored[1] != stored[2] {
        assert_eq!(world.texts()[1], stored[1]);
    }
    world.verify(words, AGENTS, 0);
}

#[test]
fn every_line_of_a_key_goes_however_a_tool_shows_it() {
    let key = Secret::new(Kind::Pem, &mut Random(3)).text;
    // Without its armour, the key is not masked and so reaches the store.
    let lines: Vec<&str> = key.lines().filter(|line| line.len() == 64).collect();
    let parts: Vec<&str> = lines.iter().map(|line| &line[48..60]).collect();
    let each = |show: fn(usize, &str) -> String| {
        Vec::from_iter(lines.iter().enumerate().map(|(at, line)| show(at + 2, line))).join("\n")
    };
    for shown in [
        each(|number, line| format!("{number:>6}\t{line}")),
        each(|number, line| format!("{number:>6}→{line}")),
        each(|_, line| format!("+{line}")),
        each(|_, line| format!("    {line}")),
        json!(lines).to_string(),
    ] {
        assert_forgets(&key, &shown, &parts);
    }
}

#[test]
fn a_key_goes_from_a_tools_list_of_lines() {
    let world = World::new();
    let key = Secret::new(Kind::Pem, &mut Random(3));
    let lines: Vec<String> = key.text.lines().map(|line| format!("+{line}")).collect();
    let patch = json!({"toolUseResult": {"structuredPatch": [{"lines": lines}]}});
    let path = Claude::new(&world).user("Save it.").marked(patch).save(&world);
    world.verify(&key.text, AGENTS, 1);
    world.forget_text(&key.text, AGENTS, 0);
    let after = fs::read(path).unwrap();
    assert_eq!(key.piece_in(&after), None);
    let line: Value = serde_json::from_slice(&after).unwrap();
    assert_eq!(line["toolUseResult"]["structuredPatch"][0]["lines"].items().len(), lines.len());
}

#[test]
fn a_quoted_or_escaped_password_goes() {
    assert_forgets("Winter2026!plum", r"Winter2026\!plum", &["Winter2026", "!plum"]);
    assert_forgets("it's-plum-5512", r"'it'\''s-plum-5512'", &["plum-5512", r"it'\"]);
    assert_forgets("it's-plum-5512", "'it''s-plum-5512'", &["plum-5512", "it''s"]);
    assert_forgets("plum&harbor-5512", "plum&amp;harbor-5512", &["plum&", "harbor-5512"]);
}

#[test]
fn a_wrapped_password_loses_both_halves() {
    for gap in ["\n", "\r\n", "\n    ", " │\n│ "] {
        assert_forgets(
            PASSWORD,
            &format!("plum-7Qx-h{gap}arbor-5512"),
            &["plum-7Qx", "arbor-5512"],
        );
    }
}

#[test]
fn a_password_that_was_cut_short_goes_and_counts_as_a_piece() {
    for (shown, part) in
        [("plum-7Qx-harbor-551…", "7Qx-harbor"), ("…lum-7Qx-harbor-5512", "7Qx-harbor")]
    {
        let reply = assert_forgets(PASSWORD, shown, &[part]);
        assert_eq!(
            [&reply["files"][0]["pieces"], &reply["sources"][0]["pieces"]],
            [1, 1],
            "{reply}"
        );
    }
}

#[test]
fn a_whole_copy_is_not_counted_as_a_piece() {
    let reply = assert_forgets(PASSWORD, PASSWORD, &[PASSWORD]);
    assert_eq!([&reply["files"][0]["pieces"], &reply["sources"][0]["pieces"]], [0, 0], "{reply}");
}

#[test]
fn the_rotated_password_stays() {
    assert_spares(PASSWORD, "plum-7Qx-harbor-5513");
    assert_spares(PASSWORD, "plum-7Qx-harbor-9047");
    assert_spares(SECRET, &format!("{}B8", &SECRET[..14]));
}

#[test]
fn another_token_key_or_url_stays() {
    for kind in [Kind::Jwt, Kind::Pem, Kind::PrefixedKey, Kind::Url] {
        let secret = Secret::new(kind, &mut Random(5));
        assert_spares(&secret.text, &secret.look_alike);
    }
}

#[test]
fn another_key_with_the_same_first_line_stays() {
    // OpenSSH's format puts only names and lengths into the first line of an Ed25519 key.
    let start = b"openssh-key-v1\0\0\0\0\x04none\0\0\0\x04none\0\0\0\0\0\0\0\x01\0\0\0\x33\0\0\0\x0bssh-ed25519\0\0\0\x20";
    let label = ["OPENSSH", "PRIVATE", "KEY"].join(" ");
    let [key, other] = [1, 2].map(|seed| {
        let body = STANDARD.encode([&start[..], &bytes(190, &mut Random(seed))].concat());
        format!("-----BEGIN {label}-----\n{}\n-----END {label}-----", in_lines(&body, 70))
    });
    assert_spares(&key, &other);
}

#[test]
fn a_header_an_armour_line_and_a_host_stay() {
    for kind in [Kind::Jwt, Kind::Pem, Kind::Url] {
        let secret = Secret::new(kind, &mut Random(5));
        assert_spares(&secret.text, &secret.shared);
    }
}

#[test]
fn an_ordinary_phrase_stays() {
    assert_spares("the staging server is under the stairs", "Mind the box under the stairs.");
    assert_spares("production-database-7Qx5512", "Restart the production-database now.");
}

#[test]
fn hex_in_a_plain_file_goes() {
    for shown in [hex::encode(PASSWORD), hex::encode_upper(format!("key={PASSWORD}\n"))] {
        let world = World::new();
        let path = world.write("saved/notes.txt", format!("sent {shown} at noon\n"));
        let grant = ["--in", &world.folder("saved")];
        world.verify(PASSWORD, &grant, 1);
        world.forget_text(PASSWORD, &grant, 0);
        let text = fs::read_to_string(path).unwrap().to_lowercase();
        assert!(text.starts_with("sent ") && text.ends_with(" at noon\n"), "{text}");
        let is_left = |part| text.contains(&hex::encode(part));
        assert!(!PASSWORD.as_bytes().windows(4).any(is_left), "{text}");
        world.verify(PASSWORD, &grant, 0);
    }
}

#[test]
fn verify_reports_a_weaker_trace_and_still_exits_0() {
    let rotated = format!("{}B8", &SECRET[..14]);
    for trace in [&SECRET[..9], &SECRET[3..13], &SECRET[5..], &rotated] {
        let world = World::new();
        let path = world.write("saved/notes.txt", format!("saw {trace} there\n"));
        world.write("saved/other.txt", "saw nothing there\n");
        let reply = world.verify(SECRET, &["--in", &world.folder("saved")], 0);
        assert_eq!(reply["found"], json!([]));
        assert_eq!(reply["traces"], json!([{"place": path, "matches": 1}]), "{trace}");
    }
}

#[test]
fn words_that_overlap_themselves_are_one_match() {
    let world = World::new();
    let path = world.write("claude/full.log", "ab".repeat(3000));
    let reply = world.forget_text(&"ab".repeat(100), &["--agents"], 0);
    assert_eq!(reply["files"].row("path", &path)["matches"], 1);
    assert!(!std::fs::read_to_string(path).unwrap().contains("ab"));
}
