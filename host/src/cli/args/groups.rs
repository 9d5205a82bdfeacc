//! The help's list of commands in groups, the daily ones first.

use std::fmt::Write;

use clap::{Command, CommandFactory};

use super::Cli;

const GROUPS: [(&str, &str); 6] = [
    ("Daily commands", "search recent read ui remember forget status"),
    ("Setup commands", "demo setup import model index agents doctor"),
    ("Privacy commands", "leaks verify guard private exclude log"),
    ("Memory commands", "list brief record revise retire unretire history checkpoint"),
    ("Data commands", "project export harvest excerpt"),
    ("Commands for other programs", "mcp hook statusline component completions man"),
];

pub fn grouped() -> Command {
    let program = Cli::command();
    let (header, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let mut list = String::new();
    for (title, names) in GROUPS {
        let _ = writeln!(list, "{header}{title}:{header:#}");
        for command in names.split(' ').filter_map(|name| program.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let about = textwrap::wrap(&about, 65).join(&format!("\n{:15}", ""));
            let _ = writeln!(list, "  {literal}{:11}{literal:#}  {about}", command.get_name());
        }
        list.push('\n');
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    program.help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_is_in_one_group() {
        let mut listed = Vec::from_iter(GROUPS.iter().flat_map(|(_, names)| names.split(' ')));
        let program = Cli::command();
        let mut all = Vec::from_iter(program.get_subcommands().map(Command::get_name));
        listed.sort_unstable();
        all.sort_unstable();
        assert_eq!(listed, all);
    }
}
