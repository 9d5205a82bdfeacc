//! The command line: parse, call one operation, print.

mod args;
mod demo;
mod export;
mod forget;
mod guard;
mod hook;
mod list;
mod manuals;
mod memory;
mod model;
mod output;
mod private;
mod private_run;
mod project;
mod statusline;
mod topic;
mod usage;
mod words;

use std::path::Path;
use std::time::Duration;

use clap::Parser;
use indicatif::ProgressBar;

use self::args::{Cli, Command, Global, Hook};
use self::output::Output;
use crate::model::error::{Code, Error, Result};
use crate::ops::texts::Sought;
use crate::ops::{self, Context};
use crate::os::folders::{self, known};
use crate::render::guard::notices;
use crate::render::private::NotKept;
use crate::store::{Patience, SourceFilter, Store};
use crate::text::decode;

const MOST_RECORD_FILE_BYTES: usize = 128 << 20;
/// Reading less than this is over before a progress bar could be seen.
const LONG_WORK_BYTES: u64 = 8 << 20;

/// Returns the exit code.
pub fn run() -> u8 {
    // These two run at every prompt, and building the parser would take a tenth of their time.
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let (name, home) = match &words[..] {
        [name] => (name.to_str(), None),
        [name, flag, home] if flag == "--home" && Path::new(home).is_absolute() => {
            (name.to_str(), Some(Path::new(home)))
        }
        [name, ..]
            if name == "hook"
                && let Ok(line) = hook::Line::try_parse_from(&words) =>
        {
            return hook::run(line.global.home.as_deref(), &line.hook);
        }
        _ => (None, None),
    };
    match name {
        Some("hook") => return hook::run(home, &Hook::default()),
        Some("statusline") => return statusline::run(home, None, Output { json: false }),
        _ => {}
    }
    let Cli { global, command } = match usage::parse() {
        Ok(cli) => cli,
        Err(exit) => return exit,
    };
    let output = Output { json: global.json };
    let empty_result = private::empty_result(&command);
    let done = match dispatch(&global, command, output) {
        Err(error) if error.code == Code::NotKept => output.print(&NotKept::with(empty_result)),
        done => done,
    };
    done.unwrap_or_else(|error| output.fail(&error))
}

fn dispatch(global: &Global, command: Command, output: Output) -> Result<u8> {
    let stores_text = matches!(
        command,
        Command::Import(_)
            | Command::Harvest { .. }
            | Command::Excerpt { .. }
            | Command::Record { .. }
            | Command::Memory(memory::Command::Remember { .. } | memory::Command::Revise { .. })
    );
    let context = || {
        let context = global.context()?;
        let gaps = notices::gaps(context.store.knowledge());
        gaps.iter().filter(|_| stores_text).for_each(|gap| output::warn(gap));
        Ok::<_, Error>(context)
    };
    match command {
        Command::Demo => demo::run(output),
        Command::Import(args) => {
            let request = ops::import::Request {
                paths: &args.paths,
                agents: args.agents,
                since: args.since,
                dry_run: args.dry_run,
                progress: &progress,
            };
            output.print(&ops::import::import(&context()?, &request)?)
        }
        Command::Export => export::run(global),
        Command::Harvest { pr } => output.print(&ops::harvest::harvest(&context()?, &pr)?),
        Command::Excerpt { lines } => output.print(&ops::excerpt::excerpt(&context()?, &lines)?),
        Command::Record { file } => {
            let text = decode::text(&folders::read_named(&file, MOST_RECORD_FILE_BYTES)?)?;
            let document = ops::record::Document::parse(&text)?;
            output.print(&ops::record::save(&context()?, &document)?)
        }
        Command::Search(args) => {
            let args::Search { sources, all, limit, no_text, since, until, author, .. } = args;
            let (session, agent) = (args.session.as_deref(), args.agent.map(|agent| agent.name()));
            let filter =
                SourceFilter { session, agent, author, since, until, ..Default::default() };
            let (query, file) = (&args.query.join(" "), args.file.as_deref());
            let request =
                ops::search::Request { query, sources, all, limit, no_text, filter, file };
            output.print(&ops::search::search(&context()?, &request)?)
        }
        Command::Recent { limit, agent } => {
            output.print(&ops::recent::recent(&context()?, limit, agent.map(|agent| agent.name()))?)
        }
        Command::List(args) => list::run(&context()?, &args, output),
        Command::Read { refs, turns, actions } => output.print(&ops::read::read(
            &context()?,
            &refs,
            ops::read::Around { turns, actions },
        )?),
        Command::Model(command) => model::run(&context()?.store, command, output),
        Command::Index => model::index(&context()?.store, output),
        Command::Ui { .. } if global.json => {
            Err(Error::usage("`efface ui` prints no JSON", "Run it without --json."))
        }
        Command::Ui { agents } => {
            let global = global.clone();
            crate::ui::browse(move || global.context(), agents).map(|()| 0)
        }
        Command::Status => output.print(&ops::status::status(&context()?)?),
        Command::Private(command) => private::run(global, command, output),
        Command::Project(command) => project::run(&context()?, command, output),
        Command::Brief => output.print(&ops::brief::brief(&context()?, ops::brief::Reader::Owner)?),
        Command::Agents => output.print(&ops::survey::survey()?),
        Command::Setup { agent, remove, guard } => {
            let home = known::store_home(global.home.as_deref())?;
            guard.then(|| ops::guard::state::switch(&home, true)).transpose()?;
            match agent {
                None => output.print(&ops::setup_all::change_all(&home, remove)),
                Some(agent) if remove => output.print(&ops::setup::remove(agent, &home)?),
                Some(agent) => output.print(&ops::setup::add(agent, &home)?),
            }
        }
        Command::Guard(command) => {
            guard::run(&known::store_home(global.home.as_deref())?, command, output)
        }
        Command::Component { write } => output.print(&ops::component::component(write.as_deref())?),
        Command::Doctor => {
            output.print(&ops::doctor::doctor(&known::store_home(global.home.as_deref())?))
        }
        Command::Mcp { any_project, tools: dialect, plugin } => {
            let (home, project) = (global.home.as_deref(), global.project.as_deref());
            crate::mcp::serve(&crate::mcp::Options { home, project, any_project, dialect, plugin })
                .map(|()| 0)
        }
        Command::Completions { shell } => manuals::completions(shell, output),
        Command::Man => manuals::man(output),
        Command::Hook(args) => Ok(hook::run(global.home.as_deref(), &args)),
        Command::Statusline => {
            Ok(statusline::run(global.home.as_deref(), global.project.as_deref(), output))
        }
        Command::Verify { text, places } => {
            let grants = places.grants().for_words()?;
            let (home, sought) =
                (known::store_home(global.home.as_deref())?, Sought::new(vec![text.read()?])?);
            output.print(&ops::verify::verify(&home, sought, &grants)?)
        }
        Command::Leaks(places) => {
            output.print(&ops::leaks::leaks(&context()?.store, &places.grants().for_words()?)?)
        }
        Command::Memory(command) => memory::run(&context()?, command, output),
        Command::Exclude(command) => {
            let store = context()?.store;
            output.print(&match command {
                args::Exclude::Add { dir } => ops::exclude::add(&store, &dir)?,
                args::Exclude::Remove { dir } => ops::exclude::remove(&store, &dir)?,
                args::Exclude::List => ops::exclude::list(&store)?,
            })
        }
        Command::Log { check: true, .. } => output.print(&ops::log::check(&context()?)?),
        Command::Log { limit, .. } => {
            output.print(&ops::log::log(&context()?, limit.unwrap_or(u32::MAX))?)
        }
        Command::Forget(args) => forget::run(global, args, output),
    }
}

impl Global {
    fn context(&self) -> Result<Context> {
        let store = Store::open(&known::store_home(self.home.as_deref())?, Patience::NORMAL)?;
        Context::for_owner(store, self.project.as_deref())
    }
}

fn progress(bytes: u64) -> ProgressBar {
    if bytes < LONG_WORK_BYTES {
        return ProgressBar::hidden();
    }
    let bar = output::progress("{decimal_bytes} of {decimal_total_bytes}");
    bar.set_length(bytes);
    bar.enable_steady_tick(Duration::from_millis(250));
    bar
}
