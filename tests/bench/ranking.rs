//! How often a turn that answers a question is in the top five, against plain BM25.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::library::Shared;
use crate::machine::Machine;
use crate::plain::Plain;
use crate::report::{self, Target};
use crate::{Options, Result, measure};

const TOP: u32 = 5;
/// The category of LoCoMo's questions that the conversation does not answer.
const ADVERSARIAL: u64 = 5;

/// Source lines, and objects with a `question` and the ids of its `evidence`.
struct Chat {
    turns: Vec<Value>,
    questions: Vec<Value>,
}

pub fn run(options: &Options, _: &mut Shared) -> Result<()> {
    if options.locomo.is_none() && options.recall.is_none() {
        println!("Skipped: it needs --recall or --locomo.");
    }
    options.recall.iter().try_for_each(|folder| rate(options, &chats_in(folder)?, [60.0, 68.0]))?;
    options.locomo.iter().try_for_each(|file| rate(options, &locomo(file)?, [70.0, 74.0]))
}

/// `targets` are without the model and with it.
fn rate(options: &Options, chats: &[Chat], targets: [f64; 2]) -> Result<()> {
    let [mut asked, mut by_words, mut by_meaning, mut by_bm25] = [0; 4];
    for Chat { turns, questions } in chats {
        let machine = Machine::new(options)?;
        machine.import(turns.iter().cloned())?;
        // Sources are numbered from 1 in the order of their lines.
        let right = |item: &Value| {
            let cited =
                (1..).zip(turns).filter(|(_, it)| list(&item["evidence"]).contains(&it["id"]));
            Vec::from_iter(cited.map(|(id, _): (u32, _)| id))
        };
        let all =
            questions.iter().filter_map(|item| Some((item["question"].as_str()?, right(item))));
        let questions = Vec::from_iter(all.filter(|(_, right)| !right.is_empty()));
        let answered = |search: &dyn Fn(&str) -> Result<Vec<u32>>| {
            let hit = |(question, right): &(&str, Vec<u32>)| {
                Ok(usize::from(search(question)?.iter().any(|id| right.contains(id))))
            };
            questions.iter().map(hit).sum::<Result<usize>>()
        };
        let ((plain, _), ours) =
            (Plain::copy(&machine)?, |it: &str| Ok(machine.search(it, TOP)?.1));
        asked += questions.len();
        by_bm25 += answered(&|it| Ok(plain.search(it, TOP)?.iter().map(|hit| hit.0).collect()))?;
        by_words += answered(&ours)?;
        if options.model.is_some() {
            machine.install_model(options)?;
            measure::run(machine.efface().arg("index"), 0)?;
            by_meaning += answered(&ours)?;
        }
    }
    if asked == 0 {
        return Err("there are no questions there".into());
    }
    println!("{asked} questions on {} conversations", chats.len());
    let share = |hits: usize| 100.0 * hits as f64 / asked as f64;
    let detail = format!("plain BM25 has {:.1}%", share(by_bm25));
    report::figure(
        "% in the top 5, by words",
        share(by_words),
        Target::AtLeast(targets[0]),
        &detail,
    );
    if options.model.is_some() {
        let what = "% in the top 5, with the model";
        report::figure(what, share(by_meaning), Target::AtLeast(targets[1]), &detail);
    }
    Ok(())
}

fn chats_in(folder: &Path) -> Result<Vec<Chat>> {
    let lines = |path: String| -> Result<Vec<Value>> {
        let text = fs::read_to_string(path)?;
        let values = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
        Ok(values.into_iter().collect::<serde_json::Result<_>>()?)
    };
    let mut chats = Vec::new();
    for entry in fs::read_dir(folder)? {
        if let Some(name) = entry?.path().to_string_lossy().strip_suffix(".sources.jsonl") {
            let turns = lines(format!("{name}.sources.jsonl"))?;
            chats.push(Chat { turns, questions: lines(format!("{name}.questions.jsonl"))? });
        }
    }
    Ok(chats)
}

fn locomo(file: &Path) -> Result<Vec<Chat>> {
    let samples: Vec<Value> = serde_json::from_slice(&fs::read(file)?)?;
    let chat = |sample: &Value| {
        let questions = list(&sample["qa"]).iter().filter(|item| item["category"] != ADVERSARIAL);
        Chat { turns: turns(&sample["conversation"]), questions: questions.cloned().collect() }
    };
    Ok(samples.iter().map(chat).collect())
}

/// The conversation as source lines.
fn turns(conversation: &Value) -> Vec<Value> {
    let mut lines = Vec::new();
    let sessions = (1..).map_while(|number| conversation.get(format!("session_{number}")));
    for (session, turns) in sessions.enumerate() {
        // Such as `1:56 pm on 8 May, 2023`.
        let time = conversation[format!("session_{}_date_time", session + 1)].as_str();
        let at = time.and_then(|time| Some(time.split_once(" on ")?.1.replace(',', "")));
        for turn in list(turns) {
            let [speaker, text] =
                ["speaker", "text"].map(|field| turn[field].as_str().unwrap_or(""));
            lines.push(json!({"id": turn["dia_id"], "text": format!("{speaker}: {text}"),
                "kind": "session_message", "session": session, "at": at}));
        }
    }
    lines
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
