//! Shell completions and the man page, both made from the command line's grammar.

use std::io::{self, Write};

use clap::builder::PossibleValuesParser;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::args::{self, Cli};
use super::output::{self, Output};
use crate::agents;
use crate::model::State;
use crate::model::error::{Error, Result};

const EXITS: [(&str, &str); 5] = [
    ("0", "Done."),
    ("1", "Nothing matched, or a check found what it looks for."),
    ("2", "Bad usage or a failure."),
    ("3", "An erasure was not confirmed."),
    ("4", "Copies remain, clearing is unfinished, or a place could not be read."),
];

fn variables() -> Vec<(&'static str, &'static str)> {
    let mut variables =
        vec![("EFFACE_HOME", "The store's folder. On Linux the default is ~/.local/share/efface.")];
    variables.extend(agents::ALL.iter().flat_map(|agent| agent.documented_variables()));
    variables.push(("NO_COLOR", "Turns colour off."));
    variables
}

pub fn completions(shell: Shell, output: Output) -> Result<u8> {
    // The generator panics when a write fails, so it is kept away from standard output.
    let mut script = Vec::new();
    // Their own parsers take other spellings too, and so list no values.
    let mut program = Cli::command()
        .mut_subcommand("setup", |setup| offering(setup, "agent", &args::agents::names()))
        .mut_subcommand("hook", |hook| offering(hook, "agent", &args::agents::names()))
        .mut_subcommand("list", |list| offering(list, "state", State::NAMES));
    clap_complete::generate(shell, &mut program, "efface", &mut script);
    print(&script, output)
}

fn offering(command: Command, argument: &str, values: &[&'static str]) -> Command {
    command.mut_arg(argument, |argument| argument.value_parser(PossibleValuesParser::new(values)))
}

/// One page for all commands, so that there is one file to install.
pub fn man(output: Output) -> Result<u8> {
    let mut page = Vec::new();
    write_page(&mut page).map_err(Error::internal)?;
    print(&page, output)
}

fn print(bytes: &[u8], output: Output) -> Result<u8> {
    let text = String::from_utf8_lossy(bytes);
    match output.json {
        true => output::write(&output::json(&serde_json::json!({ "text": text }))?)?,
        false => output::write(&text)?,
    }
    Ok(0)
}

fn write_page(page: &mut Vec<u8>) -> io::Result<()> {
    let program = Cli::command();
    let man = Man::new(program.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    man.render_options_section(page)?;
    write_examples(&program, page)?;
    for command in program.get_subcommands() {
        write_command("efface", command, page)?;
    }
    let mut roff = Roff::new();
    for (section, entries) in [("EXIT STATUS", &EXITS[..]), ("ENVIRONMENT", &variables())] {
        roff.control("SH", [section]);
        for &(name, meaning) in entries {
            roff.control("TP", []).text([roman(name)]).text([roman(meaning)]);
        }
    }
    roff.to_writer(page)
}

fn write_command(parent: &str, command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let name = format!("{parent} {}", command.get_name());
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    Roff::new().control("SH", [name.as_str()]).text([roman(about)]).to_writer(page)?;

    let man = Man::new(command.clone().bin_name(&name).disable_help_flag(true));
    let mut sections = Vec::new();
    man.render_synopsis_section(&mut sections)?;
    if command.get_arguments().next().is_some() {
        man.render_options_section(&mut sections)?;
    }
    page.write_all(String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ").as_bytes())?;
    write_examples(command, page)?;
    command.get_subcommands().try_for_each(|inner| write_command(&name, inner, page))
}

/// Unfilled, or roff would run the examples together.
fn write_examples(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let mut roff = Roff::new();
    roff.control("PP", []).control("nf", []);
    for line in command.get_after_help().map(ToString::to_string).unwrap_or_default().lines() {
        roff.text([roman(line)]);
    }
    roff.control("fi", []).to_writer(page)
}
