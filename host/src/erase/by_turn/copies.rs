//! Where a transcript's line, or a row made from one, says a turn again.

use crate::agents::Lists;
use crate::agents::schema::Repeats;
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
        let blocks = self.content.array().unwrap_or_else(|| vec![self.content]);
        let text = |block: Value<'a>| block.object().map_or(Some(block), |block| block.get("text"));
        blocks.into_iter().filter_map(text).filter_map(Text::of).collect()
    }
}

/// The messages on a line, oldest first. A tool's call or result is none, whatever it says.
pub fn on<'a>(lists: Lists, line: &Object<'a>) -> Vec<Repeat<'a>> {
    let mut repeats = Vec::new();
    gather(lists, line, 0, &mut repeats);
    repeats
}

/// The value at a path whose names have dots between them.
pub fn at<'a>(object: &Object<'a>, path: &str) -> Option<Value<'a>> {
    match path.split_once('.') {
        Some((name, rest)) => at(&object.object(name)?, rest),
        None => object.get(path),
    }
}

fn gather<'a>(lists: Lists, object: &Object<'a>, depth: usize, repeats: &mut Vec<Repeat<'a>>) {
    const MESSAGE: &[&str] = &["content", "message", "text", "parts"];
    const BY_ROLE: [Repeats; 2] = [
        Repeats::of(Author::Owner, &["user"], MESSAGE),
        Repeats::of(Author::Assistant, &["assistant", "model"], MESSAGE),
    ];
    let by_role = BY_ROLE.iter().find(|rule| object.is("role", rule.types));
    let by_type =
        || lists.schemas().flat_map(|schema| schema.repeats).find(|r| object.is("type", r.types));
    if let Some(rule) = by_role.or_else(by_type)
        && let Some(content) = rule.members.iter().find_map(|path| at(object, path))
    {
        let (author, is_early) = (rule.author, (rule.is_early)(object));
        return repeats.push(Repeat { author, content, is_early });
    }
    let wrappers = lists.names(|schema| schema.wrappers);
    for value in wrappers.filter_map(|name| object.get(name)).filter(|_| depth < 4) {
        let values = value.array().unwrap_or_else(|| vec![value]);
        values
            .iter()
            .filter_map(|v| v.object())
            .for_each(|v| gather(lists, &v, depth + 1, repeats));
    }
}
