//! `efface hook`: what an agent runs at each event. It never fails the agent, and only the guard blocks.

mod directives;
mod event;
mod guard;
mod history;
mod private;
mod reply;
mod succession;

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use self::directives::Unanswered;
use self::event::{Event, Kind, Start};
use self::reply::Reply;
use crate::agents::Agent;
use crate::model::error::{Code, Error, Result};
use crate::model::{GLOBAL, Via};
use crate::ops::brief::Reader;
use crate::ops::capture::notes::{Fault, Note, Trouble};
use crate::ops::project::doubts;
use crate::ops::{self, Context, capture};
use crate::os::folders::{self, known};
use crate::render::guard::notices;
use crate::render::{Show, as_data};
use crate::store::{Patience, Store, Window};
use crate::text::page::Page;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Capture,
    Guard,
    /// It captures, unless a hook from `setup` does.
    Plugin,
}

/// Returns the exit code, which is 0 whatever happens. `doctor` shows what went wrong.
pub fn run(home: Option<&Path>, agent: Option<&dyn Agent>, role: Role) -> u8 {
    let (home, only_guards) = (known::store_home(home), role == Role::Guard);
    let guarded = home.as_deref().ok().filter(|home| ops::guard::state::is_on(home));
    let (mut unread, mut directives) = (Unread::default(), Unanswered::default());
    // Until the guard has answered, a failure leaves the turn unguarded.
    let mut unguarded = guarded;
    let handled = catch_unwind(AssertUnwindSafe(|| {
        let event = event::read(agent)?;
        if only_guards && guarded.is_none()
            || role == Role::Plugin && ops::setup::has_hooks(event.sender)
        {
            return Ok(());
        }
        let folder = event.cwd.clone().map_or_else(folders::working_folder, Ok);
        let store = home.clone().and_then(|home| Store::open(&home, Patience::HOOK));
        let mut verdict = Reply::default();
        if let Some(home) = guarded.filter(|_| only_guards || event.kind() == Kind::Prompt) {
            verdict =
                guard::check(home, &store, &event, folder.as_deref().unwrap_or(Path::new("")))?;
        }
        unguarded = None;
        if only_guards || verdict.decision.is_some() {
            verdict.send(event.format, event.kind());
            return Ok(());
        }
        directives = Unanswered::of(&event);
        directives.warning = verdict.owner;
        unread.transcripts.extend(event.transcripts().map(Path::to_owned));
        let folder = unread.folder.insert(folder?).clone();
        handle(store, &event, &folder, &mut unread, &mut directives)
    }));
    if let Err(error) = handled.unwrap_or_else(|_| Err(Error::internal("the hook crashed"))) {
        if let Some(home) = unguarded {
            let format = agent.map(|agent| agent.hook_format()).unwrap_or_default();
            guard::failed(home, &error, false).send(format, Kind::Other);
        }
        directives.fail(&error);
        home.iter().filter(|_| !only_guards).for_each(|home| unread.note(home, error.code));
    }
    0
}

/// The hook was registered with arguments that this version does not take.
pub fn misconfigured() -> u8 {
    if let Ok(home) = known::store_home(None) {
        Fault::note(&home, Code::Usage);
    }
    let _ = writeln!(std::io::stderr(), "efface hook: bad arguments; run efface setup again");
    0
}

fn handle(
    store: Result<Store>,
    event: &Event,
    folder: &Path,
    unread: &mut Unread,
    directives: &mut Unanswered,
) -> Result<()> {
    let store = store.inspect_err(|e| private::unopened(event, e))?;
    // No transcript would repeat a memory that a power loss took.
    if directives.is_empty() {
        store.favour_speed()?;
    }
    let project = folders::project_of(folder);
    store.notice(&project)?;
    let context = Context::for_agent(store, Via::Hook, project)?;
    let open = context.store.open_windows()?;
    // The brief goes out first, since capturing can wait for a lock or outlast the agent's timeout.
    if event.kind() == Kind::SessionStart {
        start_session(&context, event, &open)?;
    }
    if context.store.is_excluded(&context.project)? {
        directives.act(&context, true);
        return Ok(());
    }
    directives.hear(&context, event, &open)?;
    directives.tell(private::switched(&context, event, &open)?);
    let reads_chat = directives.reads_chat();
    if !reads_chat {
        directives.act(&context, true);
    }
    if let Some(session) = event.session().filter(|_| !crate::os::overlay::is_inside()) {
        ops::private::session::attend(&context, &open, session, event.is_typed())?;
    }
    let captured = match ops::private::is_everywhere(&open) {
        true => Ok(()),
        false => {
            capture_all(&context, event, unread, reads_chat || event.kind() == Kind::SessionStart)
        }
    };
    directives.act(&context, captured.is_ok());
    captured?;
    context.store.trim_wal()
}

fn start_session(context: &Context, event: &Event, open: &[Window]) -> Result<()> {
    let mut page = Page::plain();
    let reader = match event.start() {
        Start::Clear | Start::Other => {
            Reader::NewSession { agent: event.sender, session: event.session() }
        }
        Start::Resume | Start::Fork | Start::Compact => Reader::SessionGoingOn,
    };
    let brief = ops::brief::brief(context, reader)?;
    brief.show(&mut page);
    let mut reply = Reply { model: page.into_text(), ..Reply::default() };
    // The agents send an earlier brief again with the rest of the conversation.
    let earlier =
        event.transcript().filter(|_| matches!(event.start(), Start::Resume | Start::Fork));
    if earlier.is_some_and(|path| history::has_brief(context, path, &reply.model)) {
        reply.model.clear();
    }
    // A note that a busy store holds on to waits for the next start.
    let note = (event.start() != Start::Compact)
        .then(|| ops::private::note::take(context).ok()?)
        .flatten();
    if let Some(note) = &note {
        reply.model.push_str(&as_data(&format!(
            "A note of where the work stood, given only this once:\n{note}"
        )));
    }
    private::greet(context, event, open, &mut reply);
    if event.start() != Start::Compact {
        tell_doubts(
            context,
            brief.records.iter().all(|own| own.record.project == GLOBAL),
            &mut reply,
        )?;
    }
    // The guard tells of these itself.
    if !ops::guard::state::is_on(context.store.home()) {
        notices::gaps(context.store.knowledge()).iter().for_each(|gap| reply.tell(gap));
    }
    reply.send(event.format, Kind::SessionStart);
    note.map_or(Ok(()), |_| context.store.clear().map(drop))
}

/// An empty brief is when the owner would miss another project's memory. The model is not told of that one.
fn tell_doubts(context: &Context, is_brief_empty: bool, reply: &mut Reply) -> Result<()> {
    if let Some(doubt) = doubts::doubtful_exclusion(&context.store, &context.project)? {
        reply.tell(&format!("efface: {doubt}"));
    } else if is_brief_empty
        && let Some(doubt) = doubts::doubts(&context.store.registry()?, &context.project).first()
    {
        reply.tell(&format!("efface: {} If it is, run: {}", doubt.sentence(), doubt.command));
    }
    Ok(())
}

/// A `thorough` capture also reads on in the project's other recent sessions.
fn capture_all(
    context: &Context,
    event: &Event,
    unread: &mut Unread,
    thorough: bool,
) -> Result<()> {
    for path in event.transcripts() {
        capture::read_on(context, path)?;
        unread.transcripts.retain(|other| other != path);
    }
    if thorough { capture::recent(context) } else { capture::backlog(context) }
}

/// The event's transcripts that are yet to be captured.
#[derive(Default)]
struct Unread {
    transcripts: Vec<PathBuf>,
    folder: Option<PathBuf>,
}

impl Unread {
    fn note(&self, home: &Path, code: Code) {
        // A folder or a pipe would never be read, and its note never removed.
        let leave = |path: &&PathBuf| {
            let note = Note::new(path, self.folder.as_deref(), code);
            !folders::is_irregular(path) && note.leave(home, Trouble::Unread).is_ok()
        };
        let noted = self.transcripts.iter().filter(leave).count();
        if noted == 0 || noted < self.transcripts.len() {
            Fault::note(home, code);
        }
    }
}
