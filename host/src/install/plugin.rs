//! Hooks as a source file that the agent loads, and that efface owns whole.

use super::edit::{BOM, Edit};
use super::launch::Launch;

/// Begins the file, and tells it from one of the owner's in the same place.
const MARK: &str =
    "// efface setup rewrites and removes this file. Delete this line to make it yours.";
const DECLARATION: &str = "const COMMAND";
const GUARD_DECLARATION: &str = "const GUARD";
const PLACEHOLDER: &str = r#"["efface", "hook"]"#;

/// `source` with the command filled in. A JSON array is also one in JavaScript.
pub fn text(source: &str, launch: &Launch, flags: &[String], guards: bool) -> String {
    let words = [launch.program.clone()].into_iter().chain(launch.args("hook", flags));
    let command = serde_json::Value::from_iter(words).to_string();
    let line = |line: &str| match line.starts_with(GUARD_DECLARATION) {
        true => line.replace("false", &guards.to_string()),
        false => line.replace(PLACEHOLDER, &command),
    };
    format!("{MARK}\n{}", String::from_iter(source.split_inclusive('\n').map(line)))
}

pub fn guards(file: &Edit) -> bool {
    let mut lines = file.before.iter().flat_map(|text| text.lines());
    lines.any(|line| line.starts_with(GUARD_DECLARATION) && line.contains("true"))
}

pub fn is_owners(file: &Edit) -> bool {
    file.before.as_ref().is_some_and(|text| !text.contains(MARK))
}

/// The command that the file runs.
pub fn launch(file: &Edit) -> Option<Launch> {
    let (_, declared) = file.before.as_ref()?.split_once(DECLARATION)?;
    let (_, value) = declared.split_once('=')?;
    let words: Vec<String> = serde_json::Deserializer::from_str(value).into_iter().next()?.ok()?;
    let (program, args) = words.split_first()?;
    Some(Launch::parse(program, args, "hook").0)
}

/// Whether it is efface's, but from another version.
pub fn is_outdated(file: &Edit, source: &str) -> bool {
    let (Some(saved), Some(launch)) = (&file.before, launch(file)) else { return false };
    let current = text(source, &launch, &launch.flags, guards(file));
    !is_owners(file) && !saved.trim_start_matches(BOM).lines().eq(current.lines())
}
