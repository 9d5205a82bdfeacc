use std::os::unix::fs::symlink;

use rustix::fs::{FlockOperation, flock};

use super::*;
use crate::os::folders::known::Copies;

#[test]
fn only_what_was_granted_is_searched_and_each_file_once() {
    let site = Site::new();
    for name in ["in/a", "in/deep/b", "in/skipped/c", "out/d", "out/one", "out/picked/e"] {
        site.write(name, SECRET);
    }
    fs::hard_link(site.write("store/efface.db", SECRET), site.root.join("in/twin")).unwrap();
    symlink("../out/d", site.root.join("in/leaves")).unwrap();
    symlink("deep", site.root.join("in/stays")).unwrap();
    let _socket = std::os::unix::net::UnixListener::bind(site.root.join("in/s")).unwrap();
    let mut places = site.grant(&["in/deep", "in", "out/one", "store"], &["in/skipped"]);
    places.add(Copies::Among(site.root.join("out"), |name| name == "picked"), None);
    places.add(Copies::At(site.root.join("missing")), None);
    let found = scan(&places, &*site.finder, Options::default());
    assert_eq!(
        site.names(&found),
        ["in/a", "in/deep/b", "in/skipped/c", "out/one", "out/picked/e"]
    );
    let unreadable: Vec<_> = found.unreadable.iter().map(|(path, _)| site.name(path)).collect();
    assert_eq!(unreadable, ["in/leaves"]);
    assert!(site.plan(places).carry_out(BTreeMap::new(), None).failures.is_empty());
    assert_eq!(site.names(&site.scan()), ["in/skipped/c", "out/d"]);
    assert_eq!(site.names(&scan_raw(&site.root.join("store"), &*site.finder)), ["store/efface.db"]);
    assert!(Places::grant(&[site.root.join("missing")], false, &[], &site.root).is_err());
}

#[test]
fn files_are_grouped_by_what_they_are_for() {
    for (path, group) in [
        (".claude/projects/p/s.jsonl.superseded-1", Group::Transcripts),
        (".claude/debug/s.txt", Group::Logs),
        (".codex/logs_2.sqlite", Group::Logs),
        ("me/.claude.json.backup", Group::Settings),
        (".claude/file-history/s/auth.json", Group::Snapshots),
        ("shop/auth.json", Group::Settings),
        (".claude/plans/a.md", Group::Other),
    ] {
        let site = Site::new();
        let path = site.write(path, SECRET);
        assert_eq!(site.scan().files[&path].target.group(), group, "{path:?}");
    }
}

#[test]
fn sessions_that_still_run_are_named() {
    let (site, pid) = (Site::new(), std::process::id());
    site.write("claude/projects/-shop/aa-1.jsonl", SECRET);
    site.write("codex/sessions/rollout-2026-bb-2.jsonl", SECRET);
    site.write(&format!("claude/sessions/{}.json", i32::MAX), r#"{"sessionId":"aa-1"}"#);
    let lock = fs::File::open(site.write("codex/thread-writer-locks/bb-2.lock", "")).unwrap();
    let found = site.scan();
    let files: Vec<_> = found.files.values().map(|file| &file.target).collect();
    let running = || running(&site.grant(&[""], &[]), &files, &[]);
    for (record, count) in [
        (r#"{"sessionId":"aa-1"}"#, 1),
        (r#"{"sessionId":"stale","cwd":"/shop"}"#, 1),
        (r#"{"sessionId":"other","cwd":"/garden"}"#, 0),
    ] {
        site.write(&format!("claude/sessions/{pid}.json"), record);
        assert_eq!(running().len(), count, "{record}");
    }
    flock(&lock, FlockOperation::LockExclusive).unwrap();
    assert!(running().values().map(|session| &session.name).eq(["Codex session bb-2"]));

    for (server, is_up) in [(i32::MAX as u32, false), (pid, true)] {
        site.write("codex/app-server-daemon/daemon.pid", format!(r#"{{"pid":{server}}}"#));
        assert!(running().values().map(|one| one.ending.contains("server")).eq([is_up]));
    }
}
