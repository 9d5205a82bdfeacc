//! The chats of older versions, each of which is one JSON document.

use std::path::Path;

use crate::text::json::Object;

/// A header and then each message on a line, at the offset that it has in the document. Erasing
/// finds a turn by those offsets.
pub fn lines(_path: &Path, document: &str) -> Option<String> {
    let chat = Object::parse(document.trim())?;
    let messages = chat.get("messages").filter(|list| list.raw().starts_with('['))?;
    let kind = chat.get("kind").map_or("null", |kind| kind.raw());
    let session = chat.get("sessionId")?.raw();
    let mut lines = format!("{{\"sessionId\":{session},\"projectHash\":0,\"kind\":{kind}}}\n");
    for (_, message) in messages.members() {
        let start = message.raw().as_ptr().addr() - document.as_ptr().addr();
        if let Some(gap) = start.checked_sub(lines.len())?.checked_sub(1) {
            lines.extend(std::iter::repeat_n(' ', gap).chain(['\n']));
        }
        lines.push_str(&message.raw().replace(['\n', '\r'], " "));
        lines.push('\n');
    }
    Some(lines)
}
