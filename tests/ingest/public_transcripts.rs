//! Real session files, from the folder that `EFFACE_TRANSCRIPTS` names.

use std::fs;
use std::path::Path;

use regex::bytes::Regex;

use crate::support::databases::{assert_sound, database, open};
use crate::support::decode::files_holding;
use crate::support::planting::{AWKWARD, Plant, in_every_encoding, in_every_place, json_spellings};
use crate::support::{Json, World, copy_folder, files_under, json, json_lines, scan};

#[test]
#[ignore = "needs a folder of transcripts in EFFACE_TRANSCRIPTS"]
fn every_file_imports_once_and_a_forgotten_message_stays_out() {
    let given = std::env::var_os("EFFACE_TRANSCRIPTS").expect("set EFFACE_TRANSCRIPTS");
    let world = World::new();
    let folder = world.folder("transcripts");
    copy_folder(Path::new(&given), Path::new(&folder));

    let mut files = files_under(Path::new(&folder));
    files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    assert!(!files.is_empty());
    for file in &files {
        world.json(&["import", file.to_str().unwrap()]);
    }
    let stored = world.stored();
    assert!(stored.len() >= files.len(), "only {} messages", stored.len());
    for author in ["owner", "assistant"] {
        world.sources().row("author", author);
    }
    for wrapper in ["<environment_context>", "<system-reminder>", "<local-command-stdout>"] {
        assert!(stored.iter().all(|said| !said.text.starts_with(wrapper)), "{wrapper}");
    }
    assert_eq!(world.json(&["import", &folder])["added"], 0);

    // A message whose ending no other has, so that the scan speaks of it alone.
    let all = stored.iter().map(|said| said.text.to_lowercase()).collect::<String>();
    let (doomed, ending) = stored
        .iter()
        .filter_map(|said| Some((said, said.text.get(said.text.len().checked_sub(9)?..)?)))
        .find(|(_, ending)| {
            ending.contains(' ') && all.matches(&ending.to_lowercase()).count() == 1
        })
        .unwrap();
    assert!(world.holds(ending));
    world.forget(&[&doomed.reference]);

    let third = world.json(&["import", &folder]);
    assert!(third["added"] == 0 && third["forgotten"] != 0, "{third}");
    assert_eq!(world.stored().len(), stored.len() - 1);
    assert!(!world.holds(ending));
}

/// Puts the password at the start of some texts of each transcript, each file in the next spelling.
fn plant_in_transcripts(world: &World, folder: &str) -> Vec<Plant> {
    let text = Regex::new(r#""(text|content|message|stdout)": ?""#).unwrap();
    let mut files = files_under(&world.path(folder));
    files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    let spellings = json_spellings(AWKWARD);
    let mut plants = Vec::new();
    for (file, (_, spelling)) in files.iter().zip(spellings.iter().cycle()) {
        let bytes = fs::read(file).unwrap();
        let mut parts = Vec::new();
        let mut start = 0;
        for opening in text.find_iter(&bytes).step_by(3) {
            parts.push(&bytes[start..opening.end()]);
            start = opening.end();
        }
        if !parts.is_empty() {
            parts.push(&bytes[start..]);
            let relative = file.strip_prefix(world.path("")).unwrap().to_str().unwrap();
            plants.push(Plant::between(world, relative, &parts, spelling.as_bytes()));
        }
    }
    plants
}

#[test]
#[ignore = "needs a folder of transcripts in EFFACE_TRANSCRIPTS"]
fn a_password_in_every_place_and_encoding_is_forgotten_and_nothing_else_changes() {
    let given = std::env::var_os("EFFACE_TRANSCRIPTS").expect("set EFFACE_TRANSCRIPTS");
    let world = World::new();
    let folder = world.folder("claude/projects/public");
    copy_folder(Path::new(&given), Path::new(&folder));
    let mut plants = plant_in_transcripts(&world, "claude/projects/public");
    assert!(plants.len() >= json_spellings(AWKWARD).len());
    let transcripts: Vec<String> = plants.iter().map(|plant| plant.path.clone()).collect();
    let mut others = files_under(Path::new(&folder));
    others.retain(|file| !transcripts.iter().any(|path| file == path));
    let other_bytes = || others.iter().map(|file| fs::read(file).unwrap()).collect::<Vec<_>>();
    plants.extend(in_every_place(&world, AWKWARD));
    plants.extend(in_every_encoding(&world, "codex/attachments", AWKWARD));
    let logs = database(&world, "codex/logs_2.sqlite", AWKWARD);

    let messages = || {
        let counts = |path: &String| {
            let reply =
                world.json(&["import", "--dry-run", "--home", &world.folder("empty"), path]);
            (path.clone(), reply["added"].as_u64().unwrap(), reply["damaged"].as_u64().unwrap())
        };
        transcripts.iter().map(counts).collect::<Vec<_>>()
    };
    let (messages_before, other_bytes_before) = (messages(), other_bytes());
    assert!(messages_before.iter().any(|(_, added, _)| *added > 0));
    world.json(&["import", "--agents"]);

    let preview = world.preview_text(AWKWARD, &["--agents"]);
    preview["files"].row("path", &logs);
    for plant in &plants {
        preview["files"].row("path", &plant.path);
        plant.assert_untouched();
    }

    let call = world.with_words(AWKWARD, &["forget", "--json", "--agents"]);
    let output = call.on_terminal().confirm().never_says("harbor");
    let reply = output.json();
    let remaining = reply["remaining"].column("why");
    assert!(remaining.iter().all(|why| why.contains("--drop-reasoning")), "{remaining:?}");
    output.exits(if remaining.is_empty() { 0 } else { 4 });
    assert_eq!(files_holding(&world.path(""), AWKWARD), [] as [&Path; 0]);
    plants.iter().for_each(|plant| plant.assert_cleaned(AWKWARD));
    assert_sound(&open(logs));
    assert!(other_bytes() == other_bytes_before);
    assert_eq!(messages(), messages_before);
}

#[test]
#[ignore = "needs a folder of transcripts in EFFACE_TRANSCRIPTS"]
fn a_project_goes_from_the_store_and_the_agents_and_no_other_is_touched() {
    let given = std::env::var_os("EFFACE_TRANSCRIPTS").expect("set EFFACE_TRANSCRIPTS");
    let world = World::new();
    let homes = ["claude", "codex"].map(|agent| world.path(agent));
    for (from, to) in ["claude-home", "codex-home"].iter().zip(&homes) {
        copy_folder(&Path::new(&given).join(from), to);
    }
    let history = |project: &str, said: &str| json!({"display": said, "project": project, "sessionId": said.len().to_string()});
    let lines =
        [history("/home/demo/infra", "Rotate the deploy keys"), history("/home/demo/lab", "Stays")];
    world.write("claude/history.jsonl", json_lines(&lines));
    world.json(&["import", "--agents"]);
    let words = ["demo/infra", "Rotate the deploy keys", "nightly deploy stall"];
    let holders = |words: &[&'static str]| {
        [&homes[0], &homes[1], &world.store()].map(|folder| scan(folder, words).len())
    };
    assert!(holders(&words).iter().all(|count| *count >= 2));
    let files = || {
        homes.iter().flat_map(|home| files_under(home)).map(|file| (fs::read(&file).unwrap(), file))
    };
    let others: Vec<_> =
        files().filter(|(bytes, _)| !String::from_utf8_lossy(bytes).contains(words[0])).collect();
    let mut sources = world.sources().as_array().unwrap().clone();
    sources.retain(|source| source["project"] != "infra");

    world.forget(&["--all", "--project", "infra", "--agents"]);
    assert_eq!(holders(&words), [0; 3]);
    assert_eq!(
        files().filter(|(_, file)| !file.ends_with("history.jsonl")).collect::<Vec<_>>(),
        others
    );
    assert!(
        fs::read_to_string(homes[0].join("history.jsonl")).unwrap().contains(&lines[1].to_string())
    );
    assert_eq!(world.sources(), json!(sources));
}
