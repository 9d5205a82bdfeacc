//! The selections and edits that the command line's tests do not reach.

#![allow(clippy::disallowed_methods, reason = "the tests lay out folders of their own")]

use std::fs;
use std::path::Path;
use std::rc::Rc;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::erase::by_turn::cuts;
use crate::erase::edit::json::Draft;
use crate::erase::edit::source::{Source, Text};
use crate::erase::{Erasure, Extent, Items, Options, Places, Selection, Turns};
use crate::model::Origin;

fn uuid(number: usize) -> String {
    format!("7e57ab1e-0000-4000-8000-{number:012x}")
}

fn write(root: &Path, path: &str, text: impl AsRef<[u8]>) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), text).unwrap();
}

fn prompt(session: usize, number: usize, cwd: &str, text: &str) -> String {
    let line = json!({"type": "user", "sessionId": uuid(session), "uuid": uuid(number),
        "cwd": cwd, "message": {"role": "user", "content": text}});
    format!("{line}\n")
}

fn clean(root: &Path, selection: &Selection) {
    let places = Places::grant(&[root.to_owned()], false, &[], &root.join("store")).unwrap();
    let erasure = Erasure::plan(places, selection.clone(), Items::default(), Options::default());
    assert!(!erasure.plan.scan.files.is_empty());
    let outcome = erasure.carry_out(Default::default(), None);
    assert!(outcome.remaining.is_empty() && !outcome.has_matches);
}

/// The names and bytes of all that the folder holds.
fn everything(root: &Path) -> String {
    let entries = crate::os::folders::Folder::grant(root).unwrap().walk().into_iter();
    let read = |path: &Path| fs::read(root.join(path)).unwrap_or_default();
    entries.map(|e| format!("{:?} {}\n", e.path, String::from_utf8_lossy(&read(&e.path)))).collect()
}

#[test]
fn a_project_goes_with_its_folders_settings_and_history() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let (mut history, mut settings, mut config) = (String::new(), json!({}), String::new());
    let db = rusqlite::Connection::open(root.join("state_5.sqlite")).unwrap();
    db.execute_batch("CREATE TABLE threads (id TEXT PRIMARY KEY, cwd TEXT)").unwrap();
    for (n, name) in [(10, "acme"), (20, "fern")] {
        let cwd = format!("/work/{name}");
        write(root, &format!("projects/-work-{name}/{}.jsonl", uuid(n)), prompt(n, n, &cwd, name));
        write(root, &format!("projects/-work-{name}/memory/MEMORY.md"), name);
        let header = json!({"type": "session_meta", "payload": {"id": uuid(n + 1), "cwd": cwd}});
        write(root, &format!("sessions/rollout-{}.jsonl", uuid(n + 1)), format!("{header}\n"));
        // These two sessions' transcripts have aged out.
        write(root, &format!("debug/{}.txt", uuid(n + 2)), name);
        history +=
            &format!("{}\n", json!({"display": name, "project": cwd, "sessionId": uuid(n + 2)}));
        db.execute("INSERT INTO threads VALUES (?1, ?2)", (uuid(n + 3), &cwd)).unwrap();
        history += &format!("{}\n", json!({"text": name, "session_id": uuid(n + 3)}));
        history += &format!("{}\n", json!({"display": name, "project": cwd}));
        settings["projects"][&cwd] = json!({"history": [{"display": name}]});
        config += &format!("[projects.\"{cwd}\"]\ntrust_level = \"trusted\"\n\n");
    }
    drop(db);
    write(root, "history.jsonl", &history);
    write(root, ".claude.json", serde_json::to_string_pretty(&settings).unwrap());
    write(root, "config.toml", &config);
    let before = everything(root);
    assert_eq!(before.matches("acme").count(), before.matches("fern").count());

    clean(root, &Selection::Folders(Rc::new(|cwd| cwd.starts_with("/work/acme"))));
    let after = everything(root);
    assert!(!after.contains("acme") && (10..14).all(|n| !after.contains(&uuid(n))), "{after}");
    assert_eq!(after.matches("fern").count(), before.matches("fern").count());
    let read = |name: &str| fs::read_to_string(root.join(name)).unwrap();
    settings["projects"].as_object_mut().unwrap().remove("/work/acme");
    assert_eq!(serde_json::from_str::<Value>(&read(".claude.json")).unwrap(), settings);
    assert!(read("config.toml").parse::<toml_edit::DocumentMut>().is_ok());
    assert_eq!(read("history.jsonl").len(), history.len());
}

#[test]
fn a_folder_that_two_projects_share_keeps_the_other() {
    let folder = tempfile::tempdir().unwrap();
    for (n, cwd) in [(1, "/a/b"), (2, "/a-b")] {
        write(folder.path(), &format!("projects/-a-b/{}.jsonl", uuid(n)), prompt(n, n, cwd, "hi"));
    }
    clean(folder.path(), &Selection::Folders(Rc::new(|cwd| cwd == "/a/b")));
    let after = everything(folder.path());
    assert!(!after.contains(&uuid(1)) && after.contains(&prompt(2, 2, "/a-b", "hi")));
}

#[test]
fn many_turns_go_in_one_pass() {
    let folder = tempfile::tempdir().unwrap();
    let text = |n: usize| format!("{} {n}", ["stale", "fresh"][n % 2]);
    for session in 0..20 {
        let turns = (session * 50..).take(50).map(|n| prompt(session, n, "/a", &text(n)));
        let path = format!("projects/-a/{}.jsonl", uuid(session));
        write(folder.path(), &path, turns.collect::<String>());
    }
    assert_eq!(everything(folder.path()).matches("stale").count(), 500);
    let even = (0..1000).step_by(2).map(|n| (Origin::of(&["claude", &uuid(n)]), Extent::Whole));
    clean(folder.path(), &Selection::Turns(Turns { chosen: even.collect(), ..Turns::default() }));
    let after = everything(folder.path());
    assert_eq!((after.matches("stale").count(), after.matches("fresh").count()), (0, 500));
}

#[test]
fn a_cut_is_found_beside_masks_and_words_that_recur() {
    let words = |said, kept| -> Option<Vec<String>> {
        Some(cuts::pieces(said, kept)?.iter().map(|piece| piece.words().to_owned()).collect())
    };
    assert_eq!(words("a x and y and KEY", "a [forgotten] and [masked:key]").unwrap(), ["x and y"]);
    assert_eq!(words("a <private>p</private>b\nc d", "a [forgotten] d").unwrap(), ["b", "c"]);
    assert_eq!(words("another text", "a [forgotten] d"), None);
}

#[test]
fn a_part_is_filled_over_whole_escapes() {
    let source = Source::new(br#""\u00e9\ud83d\udd11\ud83e a\n\"b\u00e9 c""#);
    let (mut draft, text) = (Draft::of(&source), Text::of(source.json().unwrap()).unwrap());
    draft.fill_part(&text, text.words.find('a').unwrap()..text.words.find(" c").unwrap());
    assert_eq!(draft.finish().unwrap(), br#""\u00e9\ud83d\udd11\ud83e [forgotten]_ c""#);
}

proptest! {
    #[test]
    fn pruning_leaves_the_other_members(list: Vec<bool>, pretty: bool) {
        let document = |list: &[bool]| json!({"a,b": list, "c": [{"d": list}]});
        let text = if pretty { format!("{:#}", document(&list)) } else { document(&list).to_string() };
        let source = Source::new(text.as_bytes());
        let mut draft = Draft::of(&source);
        draft.prune(source.json().unwrap(), &|_| false, &|_, value| value.raw() == "true");
        let pruned = draft.finish().unwrap_or_else(|| text.clone().into());
        let left: Vec<bool> = list.into_iter().filter(|goes| !goes).collect();
        prop_assert_eq!(serde_json::from_slice::<Value>(&pruned).unwrap(), document(&left));
    }
}
