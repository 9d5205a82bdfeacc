//! What the owner and the model said in a message, apart from what Gemini CLI put there.

use std::borrow::Cow;

use crate::agents::transcripts::Damage;
use crate::agents::words;
use crate::model::Author;
use crate::text::json::{Object, Value};

pub const SESSION_CONTEXT: &str = "session_context";
/// Elements that it puts into the owner's turn.
const INJECTED: &[&str] = &[SESSION_CONTEXT, "hook_context", "state_snapshot"];
/// After this a prompt has the files that it names with `@`.
const ATTACHED: &str = "--- Content from referenced files ---";

/// How the messages begin that it writes in the owner's name, and in the model's.
const NOTICES: &[&str] = &[
    "[Function Response: ",
    "System: Please continue",
    "System: Potential loop",
    "I ran the following shell command:\n",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor",
];
const ACKNOWLEDGEMENT: &str = "Got it. Thanks for the additional context!";
const INTERRUPTED: &str = "[The previous response was interrupted";

/// The members of the parts that hold no speech.
const SILENT: &[&str] = &[
    "functionCall",
    "functionResponse",
    "inlineData",
    "fileData",
    "executableCode",
    "codeExecutionResult",
    "thoughtSignature",
];
const UNKNOWN_PART: Damage =
    "the message has only parts of an unknown kind; a newer efface may be able to read it";

pub fn author(message: &Object) -> Option<Author> {
    match &*message.string("type")? {
        "user" => Some(Author::Owner),
        "gemini" => Some(Author::Assistant),
        _ => None,
    }
}

/// The texts of a content, which is a string, a part, or a list of either. Reasoning is left out.
pub fn texts(content: Option<Value<'_>>) -> Result<Vec<Cow<'_, str>>, Damage> {
    let content = content.ok_or("the message has no `content`")?;
    let (mut texts, mut has_unknown) = (Vec::new(), false);
    for part in content.array().unwrap_or_else(|| vec![content]) {
        match part.object() {
            Some(part) if part.has("functionResponse") => return Ok(Vec::new()),
            Some(part) if part.flag("thought") => {}
            Some(part) if part.has("text") => texts.extend(part.string("text")),
            Some(part) => has_unknown |= !SILENT.iter().any(|name| part.has(name)),
            None => texts.push(part.string().ok_or(UNKNOWN_PART)?),
        }
    }
    if has_unknown && texts.is_empty() { Err(UNKNOWN_PART) } else { Ok(texts) }
}

pub fn spoken(author: Author, texts: &[Cow<str>]) -> Option<String> {
    let begins = |starts: &[&str]| starts.iter().any(|start| opens_with(texts, start));
    if author != Author::Owner {
        let is_stock = begins(&[ACKNOWLEDGEMENT, INTERRUPTED]);
        return words::join(texts, |text| text.into()).filter(|_| !is_stock);
    }
    let mut own = Vec::new();
    for text in texts.iter().filter(|_| !begins(NOTICES)) {
        let attached = text.find(ATTACHED);
        own.push(Cow::from(&text[..attached.unwrap_or(text.len())]));
        if attached.is_some() {
            break;
        }
    }
    words::join(&own, typed)
}

pub fn typed(text: &str) -> Cow<'_, str> {
    words::without(text, INJECTED)
}

/// The model's own replies are recorded as one string, and with its name.
pub fn is_generated_reply(message: &Object) -> bool {
    let is_string = message.get("content").is_some_and(|content| content.raw().starts_with('"'));
    author(message) == Some(Author::Assistant) && !is_string && !message.has("model")
}

/// Whether it is what Gemini CLI has the model answer to a summary.
pub fn acknowledges_summary(message: &Object) -> bool {
    is_generated_reply(message)
        && texts(message.get("content")).is_ok_and(|texts| opens_with(&texts, ACKNOWLEDGEMENT))
}

fn opens_with(texts: &[Cow<str>], start: &str) -> bool {
    texts.first().is_some_and(|text| text.starts_with(start))
}
