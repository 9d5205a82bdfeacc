//! Parsing the arguments, and wording bad usage like any other failure.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser};

use super::args::{Cli, Command, Private, grouped};
use super::output::Output;
use crate::model::error::{Code, Error, Result};

/// On `Err` everything has been printed, and it holds the exit code.
pub fn parse() -> Result<Cli, u8> {
    let words: Vec<OsString> = std::env::args_os().collect();
    let output = Output { json: flags(&words).any(|word| word == "--json") };
    let cause = match Cli::try_parse_from(&words) {
        Ok(cli) => return without_stray_json(cli).map_err(|error| output.fail(&error)),
        Err(cause) => cause,
    };
    let command = command_at(&words);
    let is = |name: &str| command.is_some_and(|at| words[at] == name);
    let is_query = is("search") && cause.kind() == ErrorKind::UnknownArgument;
    if let Some(cli) = command.filter(|_| is_query).and_then(|start| as_query(&words, start)) {
        return Ok(cli);
    }
    let is_help =
        cause.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand && !output.json;
    if is_help || !cause.use_stderr() {
        let _ = grouped().try_get_matches_from(&words).err().unwrap_or(cause).print();
        return Err(if is_help { 2 } else { 0 });
    }
    // To an agent, a hook's exit code 2 means "block the prompt".
    if is("hook") {
        return Err(crate::hook::misconfigured());
    }
    if is("statusline") {
        return Err(super::statusline::fault(Code::Usage, output));
    }
    Err(output.fail(&explain(&cause, &words, is_query)))
}

fn flags(words: &[OsString]) -> impl Iterator<Item = &OsString> {
    words.iter().take_while(|word| *word != "--")
}

/// Where the command's name stands in arguments that did not parse. A key, a project or a folder
/// may be called `hook` or `search` too.
fn command_at(words: &[OsString]) -> Option<usize> {
    let grammar = Cli::command();
    let is_value = |at: usize| words[at - 1] == "--home" || words[at - 1] == "--project";
    (1..flags(words).count())
        .find(|&at| grammar.find_subcommand(&words[at]).is_some() && !is_value(at))
}

/// `--json` is global, so the grammar lets it through where the output has a format of its own.
/// The hook alone ignores it, since it never fails.
fn without_stray_json(cli: Cli) -> Result<Cli> {
    let (name, hint) = match &cli.command {
        _ if !cli.global.json => return Ok(cli),
        Command::Export => ("export", "It always prints JSON Lines."),
        Command::Mcp { .. } => ("mcp", "It always speaks JSON-RPC."),
        Command::Private(Private::Run(_)) => {
            ("private run", "Its output is that of the command that it runs.")
        }
        _ => return Ok(cli),
    };
    Err(Error::usage(format!("{name} takes no --json"), hint))
}

/// Any text is a query, also one that starts with a single dash, such as `-Wall`.
fn as_query(words: &[OsString], start: usize) -> Option<Cli> {
    let is_flag = |word: &str| {
        word.strip_prefix("--").is_some_and(|name| {
            name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-') || name.contains('=')
        })
    };
    let spaced = |(index, word): (usize, &OsString)| match word.to_str() {
        Some(text) if index > start && text.starts_with('-') && !is_flag(text) => {
            format!(" {text}").into()
        }
        _ => word.clone(),
    };
    Cli::try_parse_from(words.iter().enumerate().map(spaced)).ok()
}

/// Where a secret may have been typed as an argument, the complaint does not repeat any.
fn explain(cause: &clap::Error, words: &[OsString], is_query: bool) -> Error {
    let discreet =
        words.iter().any(|word| ["forget", "verify", "guard"].iter().any(|own| word == own));
    let text = cause.render().to_string();
    let mut paragraphs =
        text.split("\n\n").map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "));
    let mut message =
        paragraphs.next().unwrap_or_default().trim_start_matches("error: ").to_owned();
    if discreet && matches!(cause.kind(), ErrorKind::UnknownArgument | ErrorKind::TooManyValues) {
        message = "an argument is not one that this command takes".to_owned();
    }
    let similar =
        [ContextKind::SuggestedArg, ContextKind::SuggestedSubcommand].map(|kind| cause.get(kind));
    let hint = match similar.into_iter().flatten().next() {
        _ if is_query => "Put -- in front of a query that looks like a flag.".to_owned(),
        Some(similar) => format!("Did you mean {similar}? --help shows the usage."),
        None => "--help shows the usage.".to_owned(),
    };
    Error::usage(message, hint)
}
