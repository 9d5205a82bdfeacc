//! What only looks like efface's own stays, and what cannot be reached is listed.

use super::{KEPT, brief, briefed, called, forget, printed, text};
use crate::support::decode::holders;
use crate::support::mcp::Era;
use crate::support::transcripts::Claude;
use crate::support::{SECRET, Value, World, json};

#[test]
fn a_brief_that_is_written_during_the_dialog_or_skipped_remains() {
    let world = World::new();
    world.json(&["remember", "--pin", SECRET]);
    let brief = brief(&world);
    let skipped = briefed(Claude::new(&world), &brief).save(&world);
    let mut dialog =
        world.call(&["forget", "--json", "--agents", "r1", "--skip", &skipped]).on_terminal();
    let count = dialog.prompt();
    let late = briefed(Claude::new(&world), &brief).save(&world);
    let reply = dialog.press(&format!("{count}\n")).finish().exits(4).json();
    let places: Vec<&Value> =
        reply["remaining"].as_array().unwrap().iter().map(|row| &row["place"]).collect();
    assert_eq!((places, holders(&world, SECRET)), (vec![&json!(skipped), &json!(late)], 2));
}

#[test]
fn the_owners_files_and_other_tools_calls_are_left_alone() {
    let world = World::new();
    world.json(&["remember", "--pin", SECRET]);
    let (brief, claude) = (brief(&world), Claude::new(&world));
    world.write(&format!("claude/file-history/{}/ab12@v1", claude.session), &brief);
    world.write("claude/CLAUDE.md", &brief);
    let reply = json!({"id": "r1", "content": KEPT}).to_string();
    let path = called(claude, "Write", &json!({"content": SECRET}), &reply).save(&world);
    let before = text(&path);
    assert_eq!(forget(&world, &["r1"], 0)["files"], json!([]));
    assert_eq!((text(&path), holders(&world, SECRET)), (before, 3));
}

#[test]
fn without_agents_the_projects_later_sessions_are_listed_and_no_others() {
    let world = World::new();
    let start = |claude: Claude| {
        let claude = claude.user("Good morning");
        claude.hook(&world, "SessionStart", json!({"source": "startup"}));
        claude.append(&world)
    };
    let earlier = start(Claude::new(&world));
    world.json(&["remember", "--pin", SECRET]);
    let (later, foreign) =
        (start(Claude::new(&world)), start(Claude::working_in(&world.folder("elsewhere"))));

    let preview = world.mcp(Era::Handshake).call("forget_preview", json!({"sources": ["r1"]})).ok();
    assert!(preview.contains(&later) && !preview.contains(&foreign) && !preview.contains(&earlier));
    let remaining = world.forget(&["r1"])["remaining"].take();
    assert_eq!((remaining.as_array().unwrap().len(), &remaining[0]["place"]), (1, &json!(later)));
}

#[test]
fn a_turns_own_lines_behind_bars_are_no_quotation() {
    let (world, row) = (World::new(), "  | staging | db1.example.org | eu-west |");
    let prompt = format!("login {SECRET} is in:\n- hosts\n{row}\ndone");
    let path = Claude::new(&world).user(&*prompt).save(&world);
    world.json(&["import", "--agents"]);
    assert!(holders(&world, SECRET) > 0);
    forget(&world, &[&world.source_with(SECRET).cut(SECRET)], 0);
    assert!(text(&path).contains(row) && holders(&world, SECRET) == 0);
}

#[test]
fn other_programs_bars_and_refs_are_left_alone() {
    let world = World::new();
    let error = "error: mismatched types\n  |\n  |     expected due to this type here\n";
    world.say([error]);
    let steps = r#""steps":[{"id":"s1","title":"Build the image","value":4200}]"#;
    let outputs = [
        error.to_owned(),
        "Owner\n  | postgres\n".to_owned(),
        format!(r#"{{"ref":"main",{steps}}}"#),
        format!(r#"{{"ref":"s1","title":"Stage one",{steps}}}"#),
    ];
    let paths = outputs.map(|output| printed(&world, "look", &output));
    let read = || paths.each_ref().map(|path| text(path));
    let before = read();
    world.verify(&format!("postgres://app:{SECRET}@db"), &["--agents"], 0);
    forget(&world, &["s1"], 0);
    assert_eq!(read(), before);
}

#[test]
fn a_later_turns_tool_call_that_repeats_a_part_of_a_turn_is_listed() {
    for (command, listed) in [(format!("echo login {SECRET}"), 1), ("echo the login".into(), 0)] {
        let world = World::new();
        let claude = Claude::new(&world).user(&*format!("the login is {SECRET} today"));
        let claude = claude.user("Go on.");
        let path = called(claude, "Bash", &json!({"command": command}), "ok").save(&world);
        world.json(&["import", "--agents"]);
        let remaining = forget(&world, &["s1"], 0)["remaining"].take();
        let rows = remaining.as_array().unwrap().iter();
        assert_eq!(rows.filter(|row| row["place"] == *path).count(), listed);
    }
}
