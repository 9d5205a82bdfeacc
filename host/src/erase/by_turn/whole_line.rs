//! Blanking all that a line says, while an agent can still resume from it.

use std::collections::HashMap;
use std::ops::Range;

use crate::agents::Lists;
use crate::erase::by_text::stream::{Block, Fields, find_seal};
use crate::erase::edit::json::Draft;
use crate::erase::edit::source::{Text, children, descend};
use crate::text::filler::{FILLER_MARK, filler};
use crate::text::json::{Object, Value};

const DEEPEST: usize = 32;

/// How the members end that tie lines together.
const STRUCTURE_ENDINGS: &[&str] =
    &["Id", "Ids", "ID", "_id", "_ids", "Uuid", "Uuids", "UUID", "_uuid", "_at", "Mode", "_kind"];

pub fn blank(lists: Lists, draft: &mut Draft, value: Value) {
    walk(lists, draft, value, false, 0);
}

/// For a value that a tool or the owner wrote, in which the keys go too.
pub fn blank_free(lists: Lists, draft: &mut Draft, value: Value) {
    walk(lists, draft, value, true, 0);
}

fn walk(lists: Lists, draft: &mut Draft, value: Value, is_free: bool, depth: usize) {
    if depth == DEEPEST {
        return draft.wipe(value);
    }
    let object = value.object().filter(|_| !is_free);
    if object.is_some_and(|block| replace_attachment(lists, draft, value, &block)) {
        return;
    }
    let locked = fields(draft, value, 0).block(range(draft, value)).map(|b| b.locked().clone());
    if is_free && locked.is_none() {
        blank_keys(lists, draft, value);
    }
    for (name, child) in children(value) {
        let start = draft.range(child.raw()).start as u64;
        let is_structure = match is_free {
            true => name == "type" && is_tag(lists, child),
            false => is_structure(lists, &name),
        };
        let is_sealed = locked.as_ref().is_some_and(|locked| locked.contains(&start))
            || !is_free && seal(lists, draft, &name, child).is_some();
        if is_structure || is_sealed {
            continue;
        }
        match Text::of(child) {
            // The agent parses this string as JSON.
            Some(text)
                if lists.lists(|schema| schema.json_strings, &name)
                    && draft.rewrite(&text, "{}") => {}
            Some(text) => draft.fill(&text),
            None if is_free && child.scalar().is_some() => draft.wipe(child),
            None => walk(lists, draft, child, is_free || is_free_form(lists, &name), depth + 1),
        }
    }
}

/// Whether a member or a column is a label, or ties lines together.
pub fn is_structure(lists: Lists, name: &str) -> bool {
    lists.keys().any(|keys| keys.labels.split(' ').any(|label| label == name))
        || STRUCTURE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn is_free_form(lists: Lists, name: &str) -> bool {
    lists.lists(|schema| schema.inputs, name) || lists.lists(|schema| schema.free_form, name)
}

/// Keys of one length are numbered, so that they stay distinct.
fn blank_keys(lists: Lists, draft: &mut Draft, value: Value) {
    let mut counts = HashMap::<usize, usize>::new();
    for quoted in value.members().into_iter().filter_map(|(key, _)| key).map(Value::raw) {
        let key = &quoted[1..quoted.len() - 1];
        if lists.lists(|schema| schema.tool_keys, key) {
            continue;
        }
        let count = counts.entry(key.len()).or_default();
        let number = count.to_string();
        *count += 1;
        if let Some(room) = key.len().checked_sub(number.len()) {
            draft.put(draft.range(key), &[filler(room), number.into_bytes()].concat());
        }
    }
}

fn is_tag(lists: Lists, value: Value) -> bool {
    value.string().is_some_and(|tag| lists.lists(|schema| schema.tool_types, &tag))
}

/// A provider refuses an image whose data is filler, so a text block takes its place.
pub fn replace_attachment(lists: Lists, draft: &mut Draft, value: Value, block: &Object) -> bool {
    let mut images = lists.schemas().flat_map(|schema| schema.images);
    let image = images.find(|image| block.is("type", image.types) && block.has(image.member));
    let Some(kind) = image.map(|image| image.text_type) else { return false };
    draft.replace(value, &format!(r#"{{"type":"{kind}","text":"{FILLER_MARK}"}}"#))
}

/// The signed or encrypted reasoning in a line.
pub fn reasoning(lists: Lists, draft: &Draft, line: Value) -> Vec<Block> {
    let mut blocks = Vec::new();
    if find_seal(line.raw().as_bytes()).is_some() {
        descend(line, &mut |value| {
            let members = value.object().into_iter().flat_map(Object::into_members);
            blocks.extend(members.filter_map(|(name, member)| seal(lists, draft, &name, member)));
            blocks.extend(fields(draft, value, 2).block(range(draft, value)));
        });
    }
    blocks
}

fn seal(lists: Lists, draft: &Draft, name: &str, member: Value) -> Option<Block> {
    let [b'"', inside @ .., b'"'] = member.raw().as_bytes() else { return None };
    let seal = lists.schemas().flat_map(|schema| schema.seals).find(|seal| seal.key == name)?;
    Block::member(seal, inside, range(draft, member))
}

/// Of an object, and of those up to `depth` below it.
fn fields(draft: &Draft, value: Value, depth: usize) -> Fields {
    let mut all = Fields::default();
    for (name, member) in value.object().into_iter().flat_map(Object::into_members) {
        let name = name.as_bytes();
        match member.raw().as_bytes() {
            [b'"', inside @ .., b'"'] => all.string(name, inside, range(draft, member)),
            [b'[', ..] => all.array(name, range(draft, member)),
            [b'{', ..] if depth > 0 => all.object(name, &fields(draft, member, depth - 1)),
            _ => {}
        }
    }
    all
}

fn range(draft: &Draft, value: Value) -> Range<u64> {
    let Range { start, end } = draft.range(value.raw());
    start as u64..end as u64
}

/// The ids by which other lines, rows and files refer to a tool call or a subagent.
pub fn call_ids(lists: Lists, block: &Object) -> impl Iterator<Item = String> {
    let is_call = block.has("type") || block.has("name");
    let own = (!block.has("role") && is_call).then_some("id");
    let names =
        lists.names(|schema| schema.call_ids).chain(lists.names(|schema| schema.subagent_ids));
    names.chain(own).filter_map(|name| Some(block.string(name)?.into_owned()))
}
