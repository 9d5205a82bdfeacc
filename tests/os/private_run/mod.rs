//! `private run`: what is written inside vanishes, and all else passes through.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::net::UnixListener;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};

use crate::support::{Output, SECRET, World, marker, program, scan};

const SETTINGS: &str = "home/config/efface/adapters.toml";
/// mem0's row names places in the machine's own /tmp.
const NO_MEM0: &str = "[mem0]\nenabled = false\n";
const WRITE: &str = r#"python3 writer.py "$CODEX_HOME""#;

/// A world in which Codex has files and Claude Code has none, unless mounts are forbidden.
fn world() -> Option<World> {
    let world = World::new();
    drop(world.call_with_mounts("", &[])?);
    world.write(SETTINGS, NO_MEM0);
    world.write("orchard/writer.py", include_str!("writer.py"));
    for name in ["old.txt", "replaced.txt", "mapped.bin", "tree/branch/leaf"] {
        world.write(&format!("codex/{name}"), "before".repeat(9));
    }
    let database = rusqlite::Connection::open(world.path("codex/notes.db")).unwrap();
    database
        .execute_batch("CREATE TABLE notes (text); INSERT INTO notes VALUES ('before')")
        .unwrap();
    Some(world)
}

/// Runs a script in which `$E` is the program.
fn shell(world: &World, script: &str) -> Output {
    world.shell(script).env("E", program()).run()
}

fn inside(world: &World, script: &str) -> Output {
    world.call(&["private", "run", "--", "sh", "-ec", script]).env("E", program()).run()
}

/// The mode and the bytes of everything in a folder.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let mut all = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let entry = path.symlink_metadata().unwrap();
        if entry.is_dir() {
            all.extend(snapshot(&path));
        }
        all.insert(path.clone(), (entry.mode(), fs::read(&path).unwrap_or_default()));
    }
    all
}

fn read(world: &World, path: &str) -> String {
    fs::read_to_string(world.path(path)).unwrap()
}

#[test]
fn every_way_of_writing_works_and_vanishes() {
    let Some(world) = world() else { return };
    let (codex, word) = (world.path("codex"), marker(1));
    let before = snapshot(&codex);
    let output = inside(&world, &format!("{WRITE} {word}; echo real > result")).exits(0);
    assert_eq!(output.stdout, format!("read back {word}\n"));
    output.says("stay in memory").says(&format!("{}: 8 files", codex.display()));
    assert_eq!(snapshot(&codex), before);
    assert!(scan(&world.path(""), &[&word]).is_empty());
    assert_eq!(read(&world, "orchard/result"), "real\n");

    shell(&world, &format!("{WRITE} {word}")).exits(0);
    assert!(!scan(&codex, &[&word]).is_empty());
}

#[test]
fn a_kill_of_the_command_or_of_efface_leaves_nothing() {
    let Some(world) = world() else { return };
    world.folder("store");
    let before = snapshot(&world.path(""));
    for victim in ["$$", "$PPID"] {
        let output =
            inside(&world, &format!("{WRITE} {SECRET}; kill -KILL {victim}; exec sleep 600"));
        assert_eq!(output.says("read back").status.signal(), Some(9));
        assert_eq!(snapshot(&world.path("")), before);
    }
}

#[test]
fn two_windows_nest_and_a_third_is_refused() {
    let Some(world) = world() else { return };
    let (before, outer, inner) = (snapshot(&world.path("codex")), marker(1), marker(2));
    let script = format!(
        r#"{WRITE} {outer}
        "$E" private run -- {WRITE} {inner}
        "$E" private run -- grep -q {outer} "$CODEX_HOME/text"
        if grep -rq {inner} "$CODEX_HOME"; then exit 9; fi
        "$E" private run -- "$E" private run -- touch ran"#
    );
    inside(&world, &script).exits(2).says(&format!("read back {inner}")).says("at most two");
    assert!(!world.path("orchard/ran").exists());
    assert_eq!(snapshot(&world.path("codex")), before);
}

#[test]
fn a_user_who_is_not_root_keeps_their_id_and_can_nest() {
    let Some(world) = world() else { return };
    let before = snapshot(&world.path("codex"));
    // That user may have no way into the folder of the build.
    shell(&world, r#"cp "$E" efface"#).exits(0);
    let (user, become_user) = match rustix::process::geteuid().as_raw() {
        0 => (4242, "chown -R 4242:4242 .. && setpriv --reuid 4242 --regid 4242 --clear-groups"),
        user => (user, ""),
    };
    let nested = format!("id -u; {WRITE} {SECRET}; ./efface private run -- {WRITE} {}", marker(1));
    let output = shell(&world, &format!("{become_user} ./efface private run -- sh -ec '{nested}'"));
    let output = output.exits(0).never_says("warning");
    assert_eq!(output.stdout, format!("{user}\nread back {SECRET}\nread back {}\n", marker(1)));
    assert_eq!(snapshot(&world.path("codex")), before);
}

#[test]
fn files_and_missing_folders_are_covered_and_their_neighbours_are_not() {
    let Some(world) = world() else { return };
    world.write("home/.claude.json", "before");
    world.write("home/.profile", "before ");
    world.folder("store");
    let mut expected: Vec<PathBuf> = snapshot(&world.path("")).into_keys().collect();
    let script = format!(
        r#"cd; grep -q before .claude.json
        echo {SECRET} > .claude.json.tmp.1; mv .claude.json.tmp.1 .claude.json
        echo {SECRET} > .claude.json.backup; grep -q {SECRET} .claude.json
        for folder in "$CLAUDE_CONFIG_DIR" "$XDG_CACHE_HOME/claude-cli-nodejs" \
            "$TMPDIR/claude-$(id -u)" "$TMPDIR/hook_outputs"; do
            mkdir -p "$folder"; echo {SECRET} > "$folder/log"
        done
        echo after >> .profile; mkdir new; echo kept > new/file"#
    );
    inside(&world, &script).exits(0).says(".claude.json.backup: 1 file").never_says("warning");
    assert_eq!(read(&world, "home/.claude.json"), "before");
    assert_eq!(read(&world, "home/.profile"), "before after\n");
    assert_eq!(read(&world, "home/new/file"), "kept\n");
    expected.extend(["home/new", "home/new/file"].map(|path| world.path(path)));
    expected.sort();
    assert_eq!(snapshot(&world.path("")).into_keys().collect::<Vec<_>>(), expected);
}

#[test]
fn an_odd_name_and_a_working_folder_are_covered_and_a_link_out_is_named() {
    let Some(world) = world() else { return };
    let odd = world.folder(r"a,b:c \d");
    symlink(world.project(), Path::new(&odd).join("away")).unwrap();
    let call =
        world.call(&["private", "run", "--cover", ".", "--", "sh", "-c", "echo hi >f; cat f"]);
    let output = call.cwd(&odd).run().exits(0).says("away is a link out");
    assert_eq!(output.says("working folder is covered").stdout, "hi\n");
    assert!(!Path::new(&odd).join("f").exists());
}

#[test]
fn a_process_that_outlives_the_command_stays_covered() {
    let Some(world) = world() else { return };
    let late = r#"(read go < go; echo late > "$CODEX_HOME/late"; cat "$CODEX_HOME/late" > done) &"#;
    let script =
        format!(r#"mkfifo go done; "$E" private run -- sh -c '{late}' && echo > go && cat done"#);
    assert_eq!(shell(&world, &script).exits(0).stdout, "late\n");
    assert!(!world.path("codex/late").exists());
}

#[test]
fn a_codex_server_outside_cannot_be_found() {
    let Some(world) = world() else { return };
    let socket = world.path("tmp/socket");
    let _server = UnixListener::bind(&socket).unwrap();
    world.folder("codex/app-server-control");
    symlink(&socket, world.path("codex/app-server-control/app-server-control.sock")).unwrap();
    world.write("codex/app-server-daemon/daemon.pid", r#"{"pid": 0}"#);
    let before = snapshot(&world.path("codex"));
    let list = r#"find "$CODEX_HOME"/app-server-* -mindepth 1"#;
    assert_eq!(shell(&world, list).stdout.lines().count(), 2);
    let output = inside(&world, &format!(r#"{list}; "$E" private run -- {list}"#)).exits(0);
    assert_eq!(output.never_says("warning").says("No file was written").stdout, "");
    assert_eq!(snapshot(&world.path("codex")), before);
}

#[test]
fn a_codex_server_inside_ends_with_the_run_and_a_stale_pid_ends_nothing() {
    let Some(world) = world() else { return };
    let start = r#"folder="$CODEX_HOME/app-server-daemon"; mkdir -p "$folder"
        setsid sh -c 'echo ready > ready; read line <> never; echo survived' &
        echo "{\"pid\": $!}" > "$folder/daemon.pid"; read line < ready
        echo "{\"pid\": $OUTSIDER}" > "$folder/daemon-updater.pid""#;
    world.write("orchard/start", start);
    // The pipe closes only once the server has ended, either way.
    let script = r#"mkfifo ready never go; (read line < go; echo outsider) & export OUTSIDER=$!
        { "$E" private run -- sh -e start; exec 3<> never; echo >&3; exec >&-; read line < ready; } |
            { cat; echo > ready; }
        echo > go; wait"#;
    assert_eq!(shell(&world, script).exits(0).stdout, "outsider\n");
}

#[test]
fn input_signals_the_terminal_and_the_exit_code_pass_through() {
    let Some(world) = world() else { return };
    let run = |script| world.call(&["private", "run", "--", "sh", "-c", script]);
    assert_eq!(run("cat; exit 7").stdin("typed").run().exits(7).stdout, "typed");
    run("trap 'exit 8' TERM; kill $PPID; while :; do sleep 0.1; done").run().exits(8);
    let waiting = run("echo ready > /dev/tty; exec sleep 600").on_terminal();
    let output = waiting.answer("ready", "\x03").finish().says("Private run ended");
    assert_eq!(output.status.signal(), Some(2));
}

#[test]
fn it_refuses_to_run_uncovered() {
    let Some(world) = world() else { return };
    for (options, why) in [
        (r#"3>> "$CODEX_HOME/old.txt""#, "descriptor 3"),
        (r#"4< "$CODEX_HOME""#, "descriptor 4"),
        (r#"--cover "$EFFACE_HOME""#, "own store"),
        ("--cover missing", "Make the folder first"),
    ] {
        shell(&world, &format!(r#""$E" private run {options} -- touch ran"#)).exits(2).says(why);
    }
    let script = r#"mount -t tmpfs tmpfs "$CODEX_HOME/tree"; "$@""#;
    let call = world.call_with_mounts(script, &["private", "run", "--", "touch", "ran"]).unwrap();
    call.run().exits(2).says("is a mount within");
    world.write("codex/config.toml", "#\n".repeat(1 << 20));
    inside(&world, "touch ran").exits(2).says("config.toml is over the limit");
    assert!(!world.path("orchard/ran").exists());
}

#[test]
fn inside_efface_keeps_nothing_and_sweeps_no_covered_folder() {
    let Some(world) = world() else { return };
    world.say(["The orchard is watered on Mondays"]);
    world.write("codex/leak.txt", SECRET);
    world.write("orchard/words", SECRET);
    world.write(
        "orchard/lines.jsonl",
        r#"{"id":"x","kind":"session_message","author":"owner","text":"Pears"}"#,
    );
    let bare = r#"env -i "$E" --home "$EFFACE_HOME""#;
    inside(&world, &format!("{bare} import lines.jsonl")).exits(0).says("nothing was kept");
    assert_eq!(world.texts(), ["The orchard is watered on Mondays"]);
    inside(&world, r#""$E" search --sources watered"#).exits(0).says("Mondays");
    inside(&world, r#""$E" verify --text-file words --agents"#).says("leak.txt");
    for place in ["--agents", r#"--in "$CODEX_HOME/tree""#, "--in .."] {
        let forget = format!(r#""$E" forget --text-file words {place}"#);
        inside(&world, &forget).exits(2).says("outside `private run`");
    }
}

#[test]
fn adapters_stop_after_writes_are_back_whatever_the_others_do() {
    let Some(world) = world() else { return };
    world.folder("home/notes");
    let rows = r#"
        [notes]
        cover = ["~/notes"]
        start = "touch started"
        stop = ["sh", "-c", "ls ~/notes > ~/notes/seen"]
        [hanging]
        stop = "sleep 600"
        timeout = 1
        [failing]
        stop = "false"
        [Codex]
        enabled = false
    "#;
    world.write(SETTINGS, format!("\u{feff}{NO_MEM0}{rows}").replace('\n', "\r\n"));
    let output = inside(&world, r#"test -e started; touch ~/notes/secret "$CODEX_HOME/real""#);
    output.exits(0).says("adapter hanging failed").says("adapter failing failed");
    assert_eq!(read(&world, "home/notes/seen"), "seen\n");
    assert!(world.path("codex/real").exists());
}

#[test]
fn only_the_outermost_window_starts_and_stops_adapters() {
    let Some(world) = world() else { return };
    let rows = r#"[log]
        start = "sh -c 'echo start >> log'"
        stop = "sh -c 'echo stop >> log'""#;
    world.write(SETTINGS, format!("{NO_MEM0}{rows}"));
    inside(&world, r#""$E" private run -- true"#).exits(0);
    shell(&world, r#""$E" private start && "$E" private run -- true && "$E" private stop"#)
        .exits(0);
    assert_eq!(read(&world, "orchard/log"), "start\nstop\n".repeat(2));
}

#[test]
fn a_fault_in_the_settings_is_named_by_file_and_line() {
    let world = World::new();
    for line in ["covers = []", "cover = ['relative']", "stop = 4", "enabled = 'no'", "= ="] {
        world.write(SETTINGS, format!("\n[notes]\n{line}\n"));
        inside(&world, "touch ran").exits(2).says("adapters.toml, line 3");
    }
    assert!(!world.path("orchard/ran").exists());
}

#[test]
fn it_does_not_start_in_a_folder_that_would_be_in_memory() {
    let Some(world) = world() else { return };
    shell(&world, r#"cd; "$E" private run -- touch ran"#).exits(2).says("Change to your project");
    assert!(!world.path("home/ran").exists());
    shell(&world, r#"cd; mkdir work; cd work; "$E" private run -- touch ran"#).exits(0);
    assert!(world.path("home/work/ran").exists());
}

#[test]
fn a_cover_that_does_not_exist_is_pointed_out() {
    let Some(world) = world() else { return };
    let script = r#""$E" private run --cover "$HOME/notse" -- true"#;
    shell(&world, script).exits(0).says("notse does not exist");
}
