//! The calls of efface's tools. Their arguments hold a record's text, but not yet its ref.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::sync::LazyLock;

use regex::Regex;

use super::items::Items;
use super::marks::{self, NOTE_TOOL, WRITING_TOOLS};
use crate::agents::{self, Lists};
use crate::erase::by_turn::{copies, whole_line};
use crate::erase::edit::source::{Source, descend};
use crate::erase::inventory::Transcript;
use crate::model::{RecordId, Ref};
use crate::text::json::{Object, Value};

/// The arguments that are stored as a record's own words.
const SAVED: &[&str] = &["text", "why", "content", "context", "value", "metadata"];

/// A record's number in the reply to a write, and its key where one call saves several.
static RECEIPT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let shapes = [
        r"\(r(\d+), version \d",
        r#""id\\*":\\*"r(\d+)"#,
        r#""entry_?[vV]ersion\\*":\\*"(\d+)"#,
        r"\\nr(\d+)  (\S+(?: \S+)*)  ",
    ];
    Regex::new(&shapes.join("|")).ok()
});

pub struct Call<'a> {
    tool: Cow<'a, str>,
    pub arguments: Value<'a>,
}

impl<'a> Call<'a> {
    /// A script or a shell command counts if it names efface or one of its writing tools.
    pub fn of(object: &Object<'a>) -> Option<Self> {
        let arguments =
            agents::names(|schema| schema.inputs).find_map(|name| copies::at(object, name))?;
        let tool = agents::names(|schema| schema.tool_names)
            .chain(["name"])
            .find_map(|name| object.string(name))?;
        let server =
            agents::names(|schema| schema.server_names).find_map(|name| object.string(name));
        let is_ours = |text: &str| text.contains("efface");
        let script = arguments.object().map_or(Some(arguments), |members| {
            agents::names(|schema| schema.commands).find_map(|name| members.get(name))
        });
        let calls_ours = |script: Value| {
            ["efface ", "efface_"].iter().any(|name| script.raw().contains(name))
                || WRITING_TOOLS.iter().any(|tool| script.raw().contains(&format!("_{tool}(")))
        };
        let found = WRITING_TOOLS.iter().any(|own| tool.ends_with(own))
            || is_ours(&tool)
            || server.is_some_and(|name| is_ours(&name))
            || script.is_some_and(calls_ours);
        found.then_some(Self { tool, arguments })
    }
}

/// What a transcript's calls saved as one of the records, going by the refs in their replies. That
/// is the text before it was masked, and all there is to go by once the store has lost it. If the
/// session `is_removed`, the notes that it left for the next one go too.
pub fn saved_texts(file: &Transcript, items: &Items, is_removed: bool) -> io::Result<Vec<String>> {
    let (mut texts, mut calls) = (Vec::new(), HashMap::<String, String>::new());
    file.each_line(|_, source| {
        let awaits_reply = || calls.keys().any(|id| source.text().contains(id));
        if !marks::may_hold_call(source.text()) && !awaits_reply() {
            return;
        }
        let Some(line) = source.json() else { return };
        descend(line, &mut |value| {
            let Some(object) = value.object() else { return };
            let call = Call::of(&object);
            let call = call.filter(|call| WRITING_TOOLS.iter().any(|own| call.tool.ends_with(own)));
            let ids = whole_line::call_ids(Lists::of(file.agent), &object);
            let Some(Call { tool, arguments }) = call else {
                for arguments in ids.filter_map(|id| calls.remove(&id)) {
                    texts.extend(receipted(&arguments, value.raw(), items));
                }
                return;
            };
            let arguments = arguments.string().unwrap_or(arguments.raw().into());
            if is_removed && tool.ends_with(NOTE_TOOL) {
                let note = saved(&arguments, None);
                texts.extend(note.iter().flat_map(|note| note.lines().map(str::to_owned)));
            }
            match agents::names(|schema| schema.inline_results)
                .find_map(|name| copies::at(&object, name))
            {
                Some(reply) => texts.extend(receipted(&arguments, reply.raw(), items)),
                None => calls.extend(ids.map(|id| (id, arguments.to_string()))),
            }
        });
    })?;
    Ok(texts)
}

fn receipted(arguments: &str, reply: &str, items: &Items) -> Vec<String> {
    let texts = RECEIPT.iter().flat_map(|shapes| shapes.captures_iter(reply)).filter_map(|found| {
        let mut captured = found.iter().skip(1).flatten().map(|part| part.as_str());
        let record = Ref::Record(RecordId(captured.next()?.parse().ok()?));
        items.has(record).then(|| saved(arguments, captured.next()))
    });
    texts.flatten().collect()
}

/// The words of the record with that key, or with no key of the one memory.
fn saved(arguments: &str, key: Option<&str>) -> Vec<String> {
    let (mut texts, source) =
        (Vec::from_iter(key.map(str::to_owned)), Source::new(arguments.as_bytes()));
    let mut add = |value: Value| {
        let is_it = |record: &Object| key.is_none_or(|key| record.is("key", &[key]));
        let Some(record) = value.object().filter(is_it) else { return };
        let options = record.get("options").and_then(Value::array).unwrap_or_default();
        for part in options.into_iter().filter_map(Value::object).chain([record]) {
            for member in SAVED.iter().filter_map(|name| part.get(name)) {
                descend(member, &mut |leaf| texts.extend(leaf.scalar().map(Cow::into_owned)));
                texts.extend(member.string().is_none().then(|| member.raw().to_owned()));
            }
        }
    };
    match (source.json(), key) {
        (Some(arguments), Some(_)) => descend(arguments, &mut add),
        (arguments, _) => arguments.into_iter().for_each(add),
    }
    texts
}
