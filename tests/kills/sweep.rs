//! A sweep for words, and a clean of the agents' copies.

use super::{KEPT, assert_killed, at, moments};
use crate::support::databases::{assert_sound, database, open};
use crate::support::decode::{holders, lines};
use crate::support::doctor::fault;
use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{Call, Json, SECRET, World, files_under, json, json_lines, marker, place};

/// The agents' files, with the secret in transcripts, a compressed rollout and a database.
struct Agents {
    world: World,
    transcripts: Vec<String>,
    database: String,
    files: usize,
}

impl Agents {
    fn new() -> Self {
        let world = World::new();
        let claude = || Claude::new(&world).user(SECRET).assistant(KEPT).user(SECRET).save(&world);
        let codex = Codex::new(&world, Shape::Legacy).user(SECRET).assistant(KEPT);
        let transcripts = vec![claude(), claude(), codex.save_compressed(&world)];
        let database = database(&world, "codex/state_5.sqlite", SECRET);
        world.json(&["import", "--agents"]);
        let agents = Self {
            files: files_under(&world.path("codex/sessions")).len(),
            world,
            transcripts,
            database,
        };
        assert!(agents.world.holds(SECRET) && holders(&agents.world, SECRET) >= 4);
        agents
    }

    fn sweep(&self) -> Call {
        self.world.with_words(SECRET, &["forget", "--json", "--agents"])
    }

    /// Checks what a kill left, and that running the command again finishes the job.
    #[track_caller]
    fn recover(&self) {
        let world = &self.world;
        for path in &self.transcripts {
            assert!(json_lines(&lines(path)).contains(KEPT));
        }
        let is_reported = is_unfinished(world);
        let preview =
            world.with_words(SECRET, &["forget", "--json", "--agents", "--dry-run"]).run();
        if preview.status.success() {
            assert!(is_reported || world.holds(SECRET), "a cut-off sweep is not reported");
            self.sweep().on_terminal().confirm().exits(0);
        } else {
            self.sweep().run().exits(1);
        }
        assert!(!world.holds(SECRET) && holders(world, SECRET) == 0 && !is_unfinished(world));
        assert_eq!(files_under(&world.path("codex/sessions")).len(), self.files);
        assert_sound(&open(&self.database));
        world.assert_intact();
    }
}

/// Whether `status` reports a sweep as unfinished. If so, `doctor` must too.
#[track_caller]
fn is_unfinished(world: &World) -> bool {
    let is_unfinished = world.json(&["status"])["sweep_unfinished"] == true;
    assert!(!is_unfinished || fault(world, "sweep").contains("cut off"));
    is_unfinished
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn a_killed_sweep_is_reported_until_it_is_run_again() {
    for point in
        ["forget-committed", "sweep-file:3", "sweep-patch:2", "sweep-repacked", "sweep-done"]
    {
        let agents = Agents::new();
        assert_killed(&at(point, agents.sweep()).on_terminal().confirm());
        assert!(is_unfinished(&agents.world) && !agents.world.holds(SECRET));
        agents.recover();
    }
}

#[test]
fn a_sweep_on_a_full_disk_breaks_no_file_and_says_what_is_left() {
    const FULL: &str = r#"
        disk=$TMPDIR/disk
        mkdir "$disk"
        mount -t tmpfs -o size=2m tmpfs "$disk"
        cp -a "$CODEX_HOME/." "$disk"
        rm -r "$CODEX_HOME"/*
        mount --bind "$disk" "$CODEX_HOME"
        cat /dev/zero >"$disk/filler" 2>/dev/null || true
        "$@" && status=0 || status=$?
        rm "$disk/filler"
        umount "$CODEX_HOME"
        cp -a "$disk/." "$CODEX_HOME"
        exit "$status"
    "#;
    let agents = Agents::new();
    let args = ["forget", "--json", "--agents", "--text-file", "-"];
    let Some(call) = agents.world.call_with_mounts(FULL, &args) else { return };
    let reply = call.stdin(SECRET).on_terminal().confirm().exits(4).json();
    assert!(place(&reply["remaining"], &agents.transcripts[2])["why"].text().contains("space"));
    assert!(is_unfinished(&agents.world) && !agents.world.holds(SECRET));
    agents.recover();
}

#[test]
fn a_sweep_killed_at_any_moment_breaks_no_file() {
    let first = Agents::new();
    let terminal = first.sweep().on_terminal().agree();
    for delay in moments(|| drop(terminal.finish().exits(0))) {
        let agents = Agents::new();
        agents.sweep().on_terminal().agree().kill_after(delay);
        agents.recover();
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn a_killed_clean_is_reported_until_it_is_run_again() {
    for point in ["forget-committed", "clean-file:2", "clean-done"] {
        for is_whole_session in [true, false] {
            let world = World::new();
            let session = Claude::new(&world).user(SECRET).assistant(KEPT);
            session.save(&world);
            let entry = json!({
                "display": SECRET, "pastedContents": {}, "timestamp": 1_772_600_767_000_u64,
                "project": world.project(), "sessionId": session.session,
            });
            world.write("claude/history.jsonl", json_lines(&[entry]));
            world.json(&["import", "--agents"]);
            assert!(world.holds(SECRET) && holders(&world, SECRET) == 2);
            let what: &[&str] =
                if is_whole_session { &["--session", &session.session] } else { &["s1"] };
            let clean = || world.call(&[&["forget", "--json", "--agents"], what].concat());

            assert_killed(&at(point, clean()).on_terminal().confirm());
            assert!(is_unfinished(&world) && !world.holds(SECRET));
            // A sweep for other words does not do this job, so it must not settle it.
            world.with_words(&marker(1), &["forget", "--agents"]).run().exits(1);
            assert!(is_unfinished(&world));

            let is_left = holders(&world, SECRET) > 0;
            let output =
                if is_left { clean().on_terminal().confirm().exits(0) } else { clean().run() };
            assert!(holders(&world, SECRET) == 0 && !is_unfinished(&world), "{output}");
        }
    }
}
