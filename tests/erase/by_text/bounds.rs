//! Where the sweep stops: at the edge of what was granted and confirmed, and at what it cannot clean.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::planting::Plant;
use crate::support::{CUT, Json, SECRET, World, json, place};

fn plant(world: &World, relative: &str) -> Plant {
    Plant::new(world, relative, "saw § here\n", SECRET)
}

#[test]
fn only_granted_folders_are_swept() {
    let world = World::new();
    let [a, b, agent, project] =
        ["a/1.txt", "b/deep/.hidden", "claude/debug/1.txt", "orchard/.env"]
            .map(|p| plant(&world, p));
    let grant = ["--in", "../a", "--in", &world.folder("b"), "--in", &world.folder("b/deep")];
    let reply = world.forget_text(SECRET, &grant, 0);
    assert_eq!(reply["files"].items().len(), 2, "{reply}");
    assert_eq!(reply["not_searched"], json!([world.path("claude")]));
    a.assert_cleaned(SECRET);
    b.assert_cleaned(SECRET);
    agent.assert_untouched();

    world.forget_text(SECRET, &["--agents"], 0);
    agent.assert_cleaned(SECRET);
    project.assert_untouched();
}

#[test]
fn the_agents_default_folders_are_swept_when_no_variable_moves_them() {
    let world = World::new();
    let plants = ["home/.claude/debug/1.txt", "home/.codex/log/1.log"].map(|p| plant(&world, p));
    let other = plant(&world, "home/notes.txt");
    let call = world.with_words(SECRET, &["forget", "--agents"]);
    call.without_env("CLAUDE_CONFIG_DIR")
        .without_env("CODEX_HOME")
        .on_terminal()
        .confirm()
        .exits(0);
    plants.iter().for_each(|plant| plant.assert_cleaned(SECRET));
    other.assert_untouched();
}

#[test]
fn a_folder_with_a_ref_or_one_that_is_missing_is_bad_usage() {
    let world = World::new();
    let [said] = world.say([SECRET]);
    world.call(&["forget", &said.reference, "--in", "."]).on_terminal().finish().exits(2);
    let call = world.with_words(SECRET, &["forget", "--in", "missing"]);
    call.on_terminal().finish().exits(2).says("missing");
    assert_eq!(world.texts(), [SECRET]);
}

#[test]
fn a_granted_folder_may_contain_the_store() {
    let world = World::new();
    world.say([&format!("The shed opens with {SECRET}.")]);
    let reply = world.forget_text(SECRET, &["--in", &world.folder("")], 0);
    assert_eq!(reply["files"].column("path"), [world.path("lines.jsonl").to_str().unwrap()]);
    assert_eq!(world.texts(), [format!("The shed opens with {CUT}.")]);
    assert!(!world.holds(SECRET));
}

#[test]
fn no_link_is_followed_out() {
    let world = World::new();
    let (inside, outside) = (plant(&world, "claude/in.txt"), plant(&world, "away/out.txt"));
    symlink(&outside.path, world.path("claude/file")).unwrap();
    symlink("../away", world.path("claude/folder")).unwrap();
    symlink(".", world.path("claude/loop")).unwrap();
    symlink("in.txt", world.path("claude/latest")).unwrap();

    let output =
        world.with_words(SECRET, &["forget", "--json", "--agents"]).on_terminal().confirm();
    let reply = output.json();
    assert_eq!(reply["files"].column("path"), [&inside.path]);
    inside.assert_cleaned(SECRET);
    outside.assert_untouched();
    let named = format!("{} {}", reply["remaining"], reply["not_searched"]);
    assert!(named.contains("claude/file") && named.contains("claude/folder"), "{reply}");
}

#[test]
fn a_file_that_becomes_a_link_during_the_dialog_is_not_followed() {
    let world = World::new();
    let (inside, outside) = (plant(&world, "claude/in.txt"), plant(&world, "away/out.txt"));
    let mut dialog = world.with_words(SECRET, &["forget", "--agents"]).on_terminal();
    dialog.prompt();
    fs::remove_file(&inside.path).unwrap();
    symlink(&outside.path, &inside.path).unwrap();
    dialog.confirm().says("in.txt");
    outside.assert_untouched();
}

#[test]
fn a_pipe_is_not_opened() {
    use std::io::{Read, Write};

    let world = World::new();
    let file = plant(&world, "claude/in.txt");
    let pipes = ["claude/idle.jsonl", "claude/busy.jsonl"].map(|name| world.path(name));
    assert!(std::process::Command::new("mkfifo").args(&pipes).status().unwrap().success());
    let mut busy = fs::File::options().read(true).write(true).open(&pipes[1]).unwrap();
    busy.write_all(SECRET.as_bytes()).unwrap();

    assert_eq!(world.forget_text(SECRET, &["--agents"], 0)["files"].column("path"), [&file.path]);
    rustix::io::ioctl_fionbio(&busy, true).unwrap();
    assert_eq!(busy.read(&mut [0; 64]).unwrap(), SECRET.len());
}

#[test]
fn a_skipped_path_is_left_alone_and_remains() {
    let world = World::new();
    let [swept, file, nested] = ["claude/plans-old.md", "claude/notes.md", "claude/plans/a/1.md"]
        .map(|relative| plant(&world, relative));
    let args = ["--agents", "--skip", &file.path, "--skip", "../claude/plans"];
    let reply = world.forget_text(SECRET, &args, 4);
    assert_eq!(reply["files"].column("path"), [&swept.path]);
    place(&reply["remaining"], &file.path);
    place(&reply["remaining"], world.path("claude/plans"));
    swept.assert_cleaned(SECRET);
    file.assert_untouched();
    nested.assert_untouched();
}

#[test]
fn a_file_that_starts_to_match_during_the_dialog_remains() {
    let world = World::new();
    let confirmed = plant(&world, "claude/first.txt");
    world.write("claude/grown.txt", "saw ");
    let mut dialog = world.with_words(SECRET, &["forget", "--json", "--agents"]).on_terminal();
    assert_eq!(dialog.prompt(), 1);
    let late = ["claude/grown.txt", "claude/new/made.txt"].map(|relative| plant(&world, relative));

    let reply = dialog.confirm().exits(4).json();
    confirmed.assert_cleaned(SECRET);
    for plant in &late {
        place(&reply["remaining"], &plant.path);
        plant.assert_untouched();
    }
    assert_eq!(world.forget_text(SECRET, &["--agents"], 0)["remaining"], json!([]));
    late.iter().for_each(|plant| plant.assert_cleaned(SECRET));
}

#[test]
fn a_confirmed_file_that_is_rewritten_during_the_dialog_is_cleaned_where_the_words_now_are() {
    let world = World::new();
    plant(&world, "claude/notes.txt");
    let mut dialog = world.with_words(SECRET, &["forget", "--agents"]).on_terminal();
    dialog.prompt();
    let moved = Plant::new(&world, "claude/notes.txt", "a longer beginning, § and §\n", SECRET);
    dialog.confirm().exits(0);
    moved.assert_cleaned(SECRET);
}

#[test]
fn git_objects_remain_with_a_remedy() {
    let world = World::new();
    let notes = plant(&world, "codex/memories/MEMORY.md");
    let commit =
        "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a";
    let call = world.shell(commit).env("PATH", std::env::var_os("PATH").unwrap());
    call.cwd(world.path("codex/memories")).run().exits(0);

    let reply = world.forget_text(SECRET, &["--agents"], 4);
    let entry = place(&reply["remaining"], world.path("codex/memories/.git"));
    assert!(entry["why"].text().to_lowercase().contains("git"), "{entry}");
    notes.assert_cleaned(SECRET);
    let show =
        world.shell("git show HEAD:MEMORY.md").env("PATH", std::env::var_os("PATH").unwrap());
    show.cwd(world.path("codex/memories")).run().exits(0).says(SECRET);
}

#[test]
fn an_unknown_binary_format_remains() {
    let world = World::new();
    let text = plant(&world, "claude/notes.txt");
    let parts: [&[u8]; 2] = [b"\x89BIN\0\0\x01\x02\xff\0\0\0\x10", b"\0\x9c\x03\0"];
    let binary = Plant::between(&world, "claude/state.bin", &parts, SECRET.as_bytes());
    let reply = world.forget_text(SECRET, &["--agents"], 4);
    assert!(place(&reply["remaining"], &binary.path)["why"].text().contains("binary"), "{reply}");
    binary.assert_untouched();
    text.assert_cleaned(SECRET);
}

#[test]
fn words_that_cannot_be_cleaned_are_not_reported_as_no_match() {
    let world = World::new();
    let binary = world.write("claude/state.bin", format!("\0\x01\x02\0{SECRET}\0"));
    let output = world.with_words(SECRET, &["forget", "--json", "--agents"]).run().exits(4);
    place(&output.json()["remaining"], binary);
}

#[test]
fn a_damaged_archive_remains_and_is_not_replaced() {
    let world = World::new();
    plant(&world, "codex/notes.txt");
    let mut packed = zstd::encode_all(format!("{SECRET} ").repeat(99).as_bytes(), 0).unwrap();
    packed.truncate(packed.len() - 3);
    let path = world.write("codex/sessions/rollout-a.jsonl.zst", &packed);
    place(&world.forget_text(SECRET, &["--agents"], 4)["remaining"], &path);
    assert_eq!(fs::read(path).unwrap(), packed);
}

#[test]
fn a_name_that_holds_the_words_remains_and_is_not_printed() {
    let world = World::new();
    let named = plant(&world, &format!("claude/plans/use-{SECRET}.md"));
    world.write(&format!("claude/{}/empty.txt", SECRET.to_lowercase()), "");
    let reply = world.forget_text(SECRET, &["--agents"], 4);
    named.assert_cleaned(SECRET);
    for start in ["claude/plans/".to_owned(), format!("claude/{CUT}")] {
        let entry = place(&reply["remaining"], world.path(&start));
        assert!(entry["place"].text().contains(CUT), "{entry}");
        assert!(entry["why"].text().contains("name"), "{entry}");
    }
    assert!(!world.holds(SECRET));
}

#[test]
fn what_cannot_be_read_or_written_remains() {
    let world = World::new();
    let [open, closed, _, fixed] =
        ["claude/open.txt", "claude/closed.txt", "claude/shut/1.txt", "claude/fixed.txt"]
            .map(|relative| plant(&world, relative));
    let shut = world.folder("claude/shut");
    let args = ["forget", "--json", "--agents", "--text-file", "-"];
    let Some(call) = world.call_unprivileged(&args) else { return };
    let chmod = |path: &str, mode| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    chmod(&closed.path, 0);
    chmod(&shut, 0);
    chmod(&fixed.path, 0o400);

    let output = call.stdin(SECRET).on_terminal().confirm();
    chmod(&shut, 0o700);
    let reply = output.exits(4).json();
    open.assert_cleaned(SECRET);
    place(&reply["remaining"], &closed.path);
    place(&reply["remaining"], &shut);
    if fs::read_to_string(&fixed.path).unwrap().contains(SECRET) {
        place(&reply["remaining"], &fixed.path);
    }
    assert_eq!(fs::metadata(&fixed.path).unwrap().permissions().mode() & 0o777, 0o400);
}

#[test]
fn huge_settings_take_little_memory_and_are_named_if_they_are_not_read() {
    let (world, zeros) = (World::new(), "0,".repeat(4 << 20));
    let moved = json!(world.folder("moved"));
    world.write(
        "claude/settings.json",
        format!("{{\"a\":[{zeros}0],\"autoMemoryDirectory\":{moved}}}"),
    );
    let config = world.write("codex/config.toml", format!("a = [{zeros}0]"));
    let files = ["moved/MEMORY.md", "codex/log/1.log"].map(|file| world.write(file, SECRET));
    let call = world.capped("verify --json --agents --text-file -").stdin(SECRET);
    let reply = call.run().exits(1).json();
    files.iter().for_each(|file| _ = place(&reply["found"], file));
    assert_eq!(reply["unreadable"].column("place"), [config]);
}
