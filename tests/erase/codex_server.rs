//! What Codex's background server keeps in its folder: links, sockets and its own program.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::path::Path;

use crate::support::transcripts::{Codex, Shape};
use crate::support::{Json, SECRET, World, json};

const RELEASE: &str = "codex/packages/app-server-daemon/releases/1.0.0";

fn link(world: &World, relative: &str, target: impl AsRef<Path>) -> String {
    let path = world.path(relative);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(target, &path).unwrap();
    path.to_str().unwrap().to_owned()
}

fn program(world: &World, relative: &str) -> String {
    let path = world.write(relative, [b"\x7fELF\0\0\0\0", SECRET.as_bytes()].concat());
    fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
    path
}

#[test]
fn links_that_can_hide_no_copy_leave_nothing_remaining() {
    let world = World::new();
    let _socket = UnixListener::bind(world.path("socket")).unwrap();
    link(&world, "codex/app-server-control/app-server-control.sock", world.path("socket"));
    link(&world, "codex/app-server-daemon/daemon-updater.sock", world.path("gone"));
    link(&world, "codex/log/codex-tui.log", "/dev/null");
    link(&world, "codex/history.jsonl", "/dev/null");
    link(&world, "codex/tmp/arg0/codex-arg0Ab12/apply_patch", program(&world, "npm/bin/codex"));
    let rollout = Codex::new(&world, Shape::Legacy).user(SECRET);
    rollout.save(&world);

    world.forget_text(SECRET, &["--agents"], 0);
    assert_eq!(world.verify(SECRET, &["--agents"], 0)["unreadable"], json!([]));
    assert_eq!(world.json(&["leaks", "--agents"])["unreadable"], json!([]));
    assert_eq!(world.forget(&["--session", &rollout.thread, "--agents"])["remaining"], json!([]));
}

#[test]
fn links_that_could_hide_a_copy_are_named() {
    let world = World::new();
    let named = [
        link(&world, "codex/tmp/arg0/codex-arg0Ab12/folder", world.folder("away")),
        link(&world, "codex/tmp/arg0/codex-arg0Ab12/notes", world.write("away/notes", SECRET)),
        link(&world, "codex/tool", program(&world, "away/tool")),
    ];
    assert_eq!(world.verify(SECRET, &["--agents"], 4)["unreadable"].column("place"), named);
}

#[test]
fn only_the_programs_and_archives_that_codex_downloads_are_passed_over() {
    let world = World::new();
    let installed = program(&world, &format!("{RELEASE}/bin/codex"));
    world.write("codex/packages/download.zip", b"PK\x03\x04");
    world.write("codex/.tmp/plugins/.git/objects/pack/pack-1.pack", b"PACK\0\0\0\x02");
    let notes = world.write(&format!("{RELEASE}/notes.txt"), SECRET);
    let before = fs::read(&installed).unwrap();
    assert_eq!(world.forget_text(SECRET, &["--agents"], 0)["files"].column("path"), [&notes]);
    assert_eq!(fs::read(&installed).unwrap(), before);

    let built = program(&world, "codex/worktrees/shop/packages/tool");
    let archive = world.write("codex/sessions.zip", b"PK\x03\x04");
    let reply = world.with_words(SECRET, &["verify", "--json", "--agents"]).run().json();
    assert_eq!(reply["found"].column("place"), [&built]);
    assert_eq!(reply["unreadable"].column("place"), [&archive]);
}

#[test]
fn a_session_that_the_server_holds_is_waited_for_and_not_quit() {
    let world = World::new();
    let rollout = Codex::new(&world, Shape::Legacy).user(SECRET);
    rollout.save(&world);
    let lock = world.write(&format!("codex/thread-writer-locks/{}.lock", rollout.thread), "");
    let lock = fs::File::open(lock).unwrap();
    lock.lock().unwrap();
    // The test's own process stands in for the server.
    let server = json!({"pid": std::process::id()});
    world.write("codex/app-server-daemon/daemon.pid", server.to_string());

    let output = world.with_words(SECRET, &["forget", "--agents"]).on_terminal().confirm();
    output.exits(0).says("a minute").says("daemon stop").never_says("Quit that session");
}
