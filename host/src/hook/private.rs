//! What the hook does about private windows: a live prompt's phrases, and a session's start.

use super::event::{Event, Kind, Start};
use super::reply::Reply;
use super::succession::{self, Standing};
use crate::model::error::{Error, Result};
use crate::ops::private::{self, session};
use crate::ops::{Context, capture};
use crate::render::directive::advice;
use crate::render::private::heard;
use crate::store::Window;
use crate::text::directive::{self, Phrases};
use crate::text::page::shorten;

const FORGET_FLOW: &str = "The owner asks to forget something. Nothing has been removed, and no \
    private window has opened. Find what they mean with efface's search, and ask if it is unclear. \
    Show it with forget_preview, then call forget_apply with those refs and this message's. Do not \
    repeat the words.";
const INSIDE: &str = "This session is off the record: efface keeps nothing that you save, and its \
    search works as usual. Write nothing of it to any other memory. resume_note can keep where the \
    work stood before.";
const OWN_WINDOW: &str =
    "efface: this session's private window is open until `back on the record`.";
const INHERITED: &str = "efface: this session is off the record, as the one before it was, until \
    you say `back on the record`.";
const PUBLIC: &str = "efface: what you say in this session is stored. The private window that is \
    open covers another session. Say `off the record` for one here.";
const IN_PRIVATE_RUN: &str = "efface: this session is private until `efface private run` ends.";

/// Acts on the prompt's phrases, and gives the words of it that lie outside the session's windows.
pub fn hear(
    context: &Context,
    event: &Event,
    prompt: &str,
    open: &[Window],
    reply: &mut Reply,
) -> Result<String> {
    let phrases = Phrases::of(prompt);
    if phrases.as_ref().is_some_and(Phrases::asks_to_forget) {
        reply.model += &advice(FORGET_FLOW);
    }
    // Without the transcript, the rows still tell. Capture reports one that cannot be read.
    let windows = || event.transcript().and_then(|path| capture::window_state(context, path).ok());
    let Some(phrases) = phrases.filter(|phrases| phrases.opens() || phrases.closes()) else {
        let is_public = session::depth(context, event.session(), windows())? == 0;
        return Ok(if is_public { prompt.to_owned() } else { String::new() });
    };
    if crate::os::overlay::is_inside() {
        reply.owner = IN_PRIVATE_RUN.to_owned();
        return Ok(String::new());
    }
    let unnamed = || Error::input("the event names no session", "Run efface setup again.");
    let name = event.session().ok_or_else(unnamed)?;
    let passage = session::hear(context, name, windows(), &phrases)?;
    let earlier = context.store.windows()?.passed_through(name);
    reply.owner = heard(&passage, name, &earlier, open);
    if passage.depth > 0 {
        reply.model += &advice(INSIDE);
    }
    Ok(passage.public)
}

/// What the owner is told of the prompt's phrases when they could not be acted on.
pub fn unheard(prompt: &str, error: &Error) -> Option<String> {
    let phrases = Phrases::of(directive::trim(prompt))?;
    let outcome = match (phrases.opens(), phrases.closes()) {
        (true, _) => {
            "could not store the private window. The conversation itself still stays out, but what \
             the agent saves with its tools may be kept"
        }
        (false, true) => "could not close the private window, so it may still be open",
        (false, false) => "cannot forget anything now, and nothing was removed",
    };
    Some(format!("efface {outcome}. The cause: {}. {}", shorten(&error.message, 300), error.hint))
}

/// Tells the owner where a session stands that starts, or is resumed.
pub fn greet(context: &Context, event: &Event, open: &[Window], reply: &mut Reply) {
    let standing = match crate::os::overlay::is_inside() {
        true => Standing::Unrelated,
        false => succession::start(context, event, open).unwrap_or_else(Standing::NotInherited),
    };
    if private::is_everywhere(open) {
        reply.owner = "efface: a private window is open over the whole store.".to_owned();
        return;
    }
    reply.owner = match &standing {
        Standing::Unrelated => return,
        Standing::Private => OWN_WINDOW.to_owned(),
        Standing::Inherited => INHERITED.to_owned(),
        Standing::NotInherited(error) => not_inherited(error),
        Standing::Public => PUBLIC.to_owned(),
    };
    if matches!(standing, Standing::Private | Standing::Inherited) {
        reply.model += &advice(INSIDE);
    }
}

/// Without the store there is no telling whether the session before this one was private.
pub fn unopened(event: &Event, error: &Error) {
    if event.kind() == Kind::SessionStart && matches!(event.start(), Start::Clear | Start::Fork) {
        Reply { owner: not_inherited(error), ..Reply::default() }
            .send(event.format, Kind::SessionStart);
    }
}

fn not_inherited(error: &Error) -> String {
    format!(
        "efface could not carry a private window over to this session. If you want one, say `off \
         the record` again. The cause: {}.",
        shorten(&error.message, 300)
    )
}

/// The notice for a stored prompt that follows a private one in another session. An agent can switch
/// to a session that it has loaded without any other event.
pub fn switched(context: &Context, event: &Event, open: &[Window]) -> Result<Option<&'static str>> {
    let Some(name) = event.prompt().and(event.session()) else { return Ok(None) };
    if private::is_everywhere(open) || succession::latest(context, open)?.is_none() {
        return Ok(None);
    }
    let windows = event.transcript().and_then(|path| capture::window_state(context, path).ok());
    Ok((session::depth(context, Some(name), windows)? == 0).then_some(PUBLIC))
}
