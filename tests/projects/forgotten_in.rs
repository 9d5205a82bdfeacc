//! `forget --forgotten-in`.

use std::fs;

use crate::support::transcripts::Claude;
use crate::support::{World, json, marker};

/// Both hold one session of three messages and a memory, and `here` has its transcript.
fn two_machines() -> (World, World, String) {
    let (here, there) = (World::new(), World::new());
    let session = (0..3)
        .fold(Claude::new(&here), |session, n| session.user(format!("So {} it is", marker(n))));
    let transcript = session.save(&here);
    here.json(&["import", "--agents"]);
    here.json(&["remember", &marker(3), "--key", "code"]);
    there.call(&["import", "-"]).stdin(here.run(&["export"]).stdout).run().exits(0);
    (here, there, transcript)
}

fn export(from: &World, to: &World, flags: &[&str]) -> String {
    to.write("there.jsonl", from.run(&[&["export"], flags].concat()).exits(0).stdout)
}

#[test]
fn what_was_erased_there_goes_here_and_in_the_agents_files() {
    let (here, there, transcript) = two_machines();
    here.run(&["forget", "--forgotten-in", &export(&there, &here, &[])]).exits(1);
    there.forget(&[&there.source_with(&marker(0)).reference, "r1"]);
    let file = export(&there, &here, &[]);
    here.run(&["import", &file]).exits(0).says(&format!("efface forget --forgotten-in {file}"));
    assert!(here.holds(&marker(0)) && here.holds(&marker(3)));
    here.run(&["forget", "--forgotten-in", &file]).exits(3);
    here.forget(&["--forgotten-in", &file, "--agents"]);
    assert_eq!([0, 1, 3].map(|n| here.holds(&marker(n))), [false, true, false]);
    assert!(!fs::read_to_string(transcript).unwrap().contains(&marker(0)));
    here.run(&["forget", "--forgotten-in", &file]).exits(0).says("Nothing was left");
}

#[test]
fn what_was_only_cut_there_is_listed_until_it_is_cut_here() {
    let (here, there, _) = two_machines();
    there.forget_text(&marker(1), &[], 0);
    let args = ["forget", "--forgotten-in", &export(&there, &here, &[])];
    here.run(&args).exits(4).says("s2").says("--text");
    assert!(here.holds(&marker(1)));
    here.forget_text(&marker(1), &[], 0);
    here.run(&args).exits(1);
}

#[test]
fn an_export_of_another_project_or_a_broken_one_erases_nothing() {
    let (here, there, _) = two_machines();
    there.forget_text(&marker(1), &[], 0);
    there.json(&["remember", "Mulch the beds", "--project", "garden"]);
    let narrowed = export(&there, &here, &["--project", "garden"]);
    here.run(&["forget", "--forgotten-in", &narrowed]).exits(4).says("whole store");
    let whole = there.run(&["export"]).stdout;
    for text in [
        &whole[..whole.find("\"type\":\"source\"").unwrap()],
        "",
        &json!({"id": 1, "text": "a"}).to_string(),
    ] {
        here.run(&["forget", "--forgotten-in", &here.write("bad.jsonl", text)])
            .exits(2)
            .says("efface export");
    }
    assert!(here.holds(&marker(1)));
}
