//! `efface forget`.

use std::cell::RefCell;
use std::rc::Rc;

use super::args::{Forget, Global};
use super::output::{self, Output};
use super::{topic, words};
use crate::model::Ref;
use crate::model::error::{Code, Error, Result};
use crate::ops::forget::{self, Outcome, Report, Request, Target};
use crate::ops::memory::Conditions;
use crate::ops::places::Grants;
use crate::ops::restore::ForgottenThere;
use crate::ops::texts::Sought;
use crate::ops::topic::Topic;
use crate::ops::{self, Context};
use crate::os::folders;
use crate::render::dialog::terminal::TerminalDialog;
use crate::text::finder::Words;

pub fn run(global: &Global, args: Forget, output: Output) -> Result<u8> {
    let by_text = args.text.is_given() || args.leaks;
    check_usage(&args, by_text)?;
    if args.all && global.project.is_none() && !args.global {
        return Err(Error::usage(
            "--all forgets one project",
            "Name it with --project; `efface list --projects` shows them.",
        ));
    }
    if args.global && global.project.is_some() {
        return Err(Error::usage("--global names no project", "Give either it or --project."));
    }
    let grants = Grants { skip: args.skip.clone(), ..args.places.grants() };
    let grants = if by_text { grants.for_words()? } else { grants };
    if by_text && !grants.left_out().agents.is_empty() {
        output::warn("The agents' folders are not searched; --agents includes them.");
    }
    if args.private_only && !grants.agents {
        output::warn("The agent's own copy of the private turns stays; --agents blanks it.");
    }
    if by_text && global.project.is_some() {
        output::warn("Words are forgotten in every project; --project does not narrow that.");
    }
    let context = match (global.context()?, &args.key) {
        (context, _) if args.global => context.global(),
        (context, Some(key)) => context.around(key)?,
        (context, None) => context,
    };
    if args.is_about() && args.dry_run {
        return output.print(&args.topic(&context)?.gather(&context, &grants, &[])?);
    }
    let mut report = carry_out(&context, &args, grants)?;
    if let Some(error) =
        report.error.as_mut().filter(|it| it.code == Code::NotFound && args.names_no_ref())
    {
        error.hint.push_str(" To forget a topic, run `efface forget --about`; for exact words, `efface forget --text`.");
    }
    // Finding no words is the good end of a second sweep, and so is not called an error.
    if !(by_text && report.outcome == Outcome::NoMatch) {
        report.error.iter().for_each(|error| output.explain(error));
    } else if let (Some(error), false) = (&report.error, output.json) {
        output::warn(&format!("Nothing to forget: {}. {}", error.message, error.hint));
    }
    output.print(&report)
}

impl Forget {
    fn is_about(&self) -> bool {
        self.about || self.about_file.is_some()
    }

    fn topic(&self, context: &Context) -> Result<Topic> {
        Topic::new(context, &topic::read(self.about_file.as_deref())?)
    }

    fn names_no_ref(&self) -> bool {
        self.refs.iter().flat_map(|list| Ref::split(list)).any(|word| Ref::parse(word).is_none())
    }
}

fn check_usage(args: &Forget, by_text: bool) -> Result<()> {
    if args.about && !args.refs.is_empty() {
        return Err(Error::usage(
            "the topic is never an argument",
            "Run this again with --about alone. If you just typed it, remove it from your shell's history too.",
        ));
    }
    if by_text && !args.refs.is_empty() {
        return Err(Error::usage(
            "the words to forget are never an argument",
            "Run this again with --text alone. If you just typed them, remove them from your shell's history too.",
        ));
    }
    if !by_text && !args.places.folders.is_empty() {
        return Err(Error::usage(
            "--in sweeps for words",
            "Use it with --text, --text-file or --leaks.",
        ));
    }
    if !by_text && args.places.shells {
        return Err(Error::usage(
            "--shells sweeps for words",
            "Use it with --text, --text-file or --leaks.",
        ));
    }
    if !by_text && args.keep_out {
        return Err(Error::usage(
            "--keep-out keeps words out",
            "Use it with --text, --text-file or --leaks.",
        ));
    }
    if args.private_only && args.session.is_none() {
        return Err(Error::usage("--private-only narrows a session", "Use it with --session ID."));
    }
    // A mistyped path would leave the file that was meant unprotected. It may hold the words.
    if let Some(at) = args.skip.iter().position(|path| folders::identity(path).is_err()) {
        return Err(Error::usage(
            format!("the path of --skip number {} cannot be found", at + 1),
            "Nothing was forgotten. Give the path as the preview shows it.",
        ));
    }
    Ok(())
}

fn carry_out(context: &Context, args: &Forget, mut grants: Grants) -> Result<Report> {
    let leaks = args.leaks.then(|| ops::leaks::leaks(&context.store, &grants)).transpose()?;
    let target = match &leaks {
        Some(leaks) if leaks.secrets.is_empty() => return forget::no_leaks(context, leaks),
        Some(leaks) if args.dry_run => by_words(leaks.values()),
        Some(leaks) => words::pick(leaks).and_then(by_words),
        None if args.is_about() => {
            args.topic(context).and_then(|it| topic::pick(context, it, &grants))
        }
        None => target(args),
    };
    let target = match target {
        Err(error) if matches!(error.code, Code::NotConfirmed | Code::NotFound) => {
            return Ok(Report::stopped(error, grants.not_searched()));
        }
        target => target?,
    };
    grants.skip.extend(leaks.into_iter().flat_map(|leaks| leaks.logins));
    let &Forget { with_records, drop_reasoning, private_only, keep_out, .. } = args;
    let reason = args.reason.clone();
    let request =
        Request { target, with_records, reason, grants, drop_reasoning, private_only, keep_out };
    match args.dry_run {
        true => forget::preview(context, &request),
        false => forget::forget(context, &request, Rc::new(RefCell::new(TerminalDialog))),
    }
}

fn target(args: &Forget) -> Result<Target> {
    Ok(match args {
        _ if args.text.is_given() => by_words(vec![args.text.read()?])?,
        Forget { forgotten_in: Some(export), .. } => {
            Target::ForgottenIn(Rc::new(ForgottenThere::read(export)?))
        }
        Forget { all: true, .. } => Target::Project,
        Forget { older_than: Some(time), .. } => Target::OlderThan(*time),
        Forget { key: Some(key), .. } => Target::Key(key.clone(), Conditions::default()),
        Forget { session: Some(id), .. } => Target::Session(id.clone()),
        Forget { refs, .. } => Target::Refs(refs.clone()),
    })
}

fn by_words(words: Vec<Words>) -> Result<Target> {
    Ok(Target::Words(Rc::new(Sought::new(words)?)))
}
