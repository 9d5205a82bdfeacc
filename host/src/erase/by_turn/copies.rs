//! Where a transcript's line, or a row made from one, says a turn again.

use crate::agents;
use crate::agents::files::Repeats;
use crate::erase::edit::source::Text;
use crate::model::Author;
use crate::text::json::{Object, Value};

/// The content of one message.
pub struct Repeat<'a> {
    pub author: Author,
    pub content: Value<'a>,
    /// It is written before the turn itself, as a queued prompt is.
    pub is_early: bool,
}

impl<'a> Repeat<'a> {
    pub fn texts(&self) -> Vec<Text<'a>> {
        let block = |block: Value<'a>| Text::of(block.object().map_or(Some(block), text_of)?);
        self.content
            .array()
            .unwrap_or_else(|| vec![self.content])
            .into_iter()
            .filter_map(block)
            .collect()
    }
}

fn text_of(block: Object<'_>) -> Option<Value<'_>> {
    block.get("text")
}

/// The messages on a line, oldest first. A tool's call or result is none, whatever it says.
pub fn on<'a>(line: &Object<'a>) -> Vec<Repeat<'a>> {
    let mut repeats = Vec::new();
    gather(line, 0, &mut repeats);
    repeats
}

/// The second list of messages that a compaction keeps, beside its history.
pub fn retained<'a>(line: &Object<'a>) -> Vec<Repeat<'a>> {
    let context = line.object("payload").and_then(|payload| payload.object("retained_context"));
    let lists = [("user_messages", Author::Owner), ("assistant_messages", Author::Assistant)];
    let mut repeats = Vec::new();
    for (name, author) in lists {
        let messages = context.as_ref().and_then(|context| context.get(name)?.array());
        let texts = messages.into_iter().flatten().filter_map(|one| one.object()?.get("text"));
        repeats.extend(texts.map(|content| Repeat { author, content, is_early: false }));
    }
    repeats
}

fn gather<'a>(object: &Object<'a>, depth: usize, repeats: &mut Vec<Repeat<'a>>) {
    const MESSAGE: &[&str] = &["content", "message", "text"];
    const BY_ROLE: [Repeats; 2] = [
        Repeats::of(Author::Owner, &["user"], MESSAGE),
        Repeats::of(Author::Assistant, &["assistant"], MESSAGE),
    ];
    let by_role = BY_ROLE.iter().find(|rule| object.is("role", rule.types));
    let by_type =
        || agents::keys().flat_map(|keys| keys.repeats).find(|r| object.is("type", r.types));
    if let Some(rule) = by_role.or_else(by_type)
        && let Some(content) = rule.members.iter().find_map(|name| object.get(name))
    {
        let (author, is_early) = (rule.author, (rule.is_early)(object));
        return repeats.push(Repeat { author, content, is_early });
    }
    let wrappers = agents::keys().flat_map(|keys| keys.wrappers);
    for value in wrappers.filter_map(|name| object.get(name)).filter(|_| depth < 4) {
        let values = value.array().unwrap_or_else(|| vec![value]);
        values.iter().filter_map(|v| v.object()).for_each(|v| gather(&v, depth + 1, repeats));
    }
}
