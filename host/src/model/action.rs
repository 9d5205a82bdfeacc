//! The lines of an action's text: `TOOL $ COMMAND`, `TOOL PATH`, and `! ERROR`.

pub const COMMAND_MARK: &str = "$ ";
pub const ERROR_MARK: &str = "! ";

/// Each with its tool.
fn subjects(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines()
        .filter(|line| !line.starts_with(ERROR_MARK))
        .filter_map(|line| line.split_once(' '))
}

/// The files that it names, each with whether the tool's name says that it changes them.
pub fn files(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let changes = |tool: &str| {
        let tool = tool.to_lowercase();
        ["edit", "write", "patch", "replace", "create", "exec", "shell"]
            .iter()
            .any(|it| tool.contains(it))
    };
    let named = subjects(text).filter(|(_, subject)| !subject.starts_with(COMMAND_MARK));
    named.map(move |(tool, file)| (file, changes(tool)))
}

/// Whether a file, or a word of a command, is `path` or ends in it.
pub fn touches(text: &str, path: &str) -> bool {
    let is_it = |name: &str| {
        name.strip_suffix(path).is_some_and(|before| before.is_empty() || before.ends_with('/'))
    };
    subjects(text).any(|(_, subject)| {
        is_it(subject) || subject.split([' ', '"', '\'', '=', '<', '>', ';', '(', ')']).any(is_it)
    })
}
