//! What is kept of a tool call: its commands or files, and a failure's error lines.
//!
//! A text is masked before it is shortened, since half a key has no shape to be known by.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::action::{COMMAND_MARK, ERROR_MARK};
use crate::text::filler::is_filler;
use crate::text::json::{Object, Value};
use crate::text::mask;

const COMMAND_BYTES: usize = 400;
const ERROR_BYTES: usize = 200;
const MOST_LINES: usize = 20;
const MOST_ERRORS: usize = 5;
/// So much is read at each end of a long output.
const OUTPUT_BYTES: usize = 64 << 10;
const FAILED: &str = "failed";

const COMMANDS: [&str; 2] = ["command", "cmd"];
const FILES: [&str; 6] =
    ["file_path", "filePath", "path", "notebook_path", "absolute_path", "filename"];

macro_rules! pattern {
    ($name:ident, $pattern:expr) => {
        static $name: LazyLock<Regex> =
            LazyLock::new(|| Regex::new($pattern).expect("the pattern is valid"));
    };
}
pattern!(OWN_CALL, r#"(?-u)efface(["']?([ \t]|\\\r?\n)+[-a-z]|__)"#);
pattern!(SCRIPTED_COMMAND, r#"\b(?:cmd|command)"? *: *("(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`)"#);
pattern!(PATCHED_FILE, r#"\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\n"\\]+)"#);
pattern!(HEREDOC, r#"(?:^|[^<])<<([-~]?)[ \t]*(?:'([^']+)'|"([^"]+)"|\\?([^\s<>;&|()'"]+))"#);
pattern!(ASSIGNMENT, r"(?-u)^\s*(export )?[\w.]+ ?=");
pattern!(COLOUR, r"\x1b\[[0-9;?]*[A-Za-z]");
pattern!(
    ERROR,
    r"(?-u)(?i:error\b|exception\b|\berr!|\b(fail(s|ed|ure|ing)?|fatal|panic(ked)?|denied|refused|cannot|can't|could not|unable to|invalid|timed out|not found|no such|already exists|does not exist|sqlstate)\b|^\s*(code|errno):)|\bE[A-Z]{5,}:"
);

/// `None` for a call of efface itself, whose arguments are stored elsewhere or must not be, and for
/// one that was blanked.
pub fn of_call(tool: &str, input: Option<Value<'_>>) -> Option<String> {
    let script = input.and_then(Value::string).unwrap_or_default();
    let members = input.and_then(Value::object).or_else(|| Object::parse(script.trim()));
    let (mut commands, mut files) = (Vec::new(), Vec::new());
    if let Some(members) = &members {
        commands.extend(COMMANDS.iter().find_map(|name| command(members.get(name)?)));
        files.extend(FILES.iter().find_map(|name| members.string(name)).map(String::from));
    } else {
        commands.extend(SCRIPTED_COMMAND.captures_iter(&script).map(|found| {
            serde_json::from_str(&found[1])
                .unwrap_or_else(|_| found[1][1..found[1].len() - 1].into())
        }));
    }
    let is_own = |text: &str| text.contains("efface") && OWN_CALL.is_match(text);
    if tool.contains("efface")
        || members.is_none() && is_own(&script)
        || commands.iter().any(|command| is_own(command))
        || commands.iter().chain(&files).any(|text| is_filler(text))
    {
        return None;
    }
    const PATCH: &str = "*** Begin Patch";
    if let Some(input) = input.filter(|input| input.raw().contains(PATCH)) {
        files.extend(PATCHED_FILE.captures_iter(input.raw()).map(|found| found[1].to_owned()));
        commands.retain(|command| !command.contains(PATCH));
    }
    let tool = short(tool, ERROR_BYTES).replace(' ', "_");
    let commands = commands.iter().map(|it| format!("{COMMAND_MARK}{}", without_heredocs(it)));
    let lines = commands.chain(files).take(MOST_LINES);
    let lines = Vec::from_iter(lines.map(|line| format!("{tool} {}", short(&line, COMMAND_BYTES))));
    Some(if lines.is_empty() { tool } else { lines.join("\n") })
}

/// Only lines that read as errors, since the rest of an output may be a file's contents.
pub fn add_failure(text: &mut String, output: &str) {
    if text.contains(&format!("\n{ERROR_MARK}")) {
        return;
    }
    let (start, end) = (
        output.floor_char_boundary(OUTPUT_BYTES),
        output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_BYTES)),
    );
    let ends = output.get(start..end).map_or(output.to_owned(), |_| {
        let head = output[..start].rsplit_once('\n').unwrap_or_default().0;
        format!("{head}\n{}", output[end..].split_once('\n').unwrap_or_default().1)
    });
    let plain = COLOUR.replace_all(&ends, "");
    let masked = mask::clean(&plain).text;
    // After its first line, a file tool's error quotes the file.
    let is_command = text.contains(&format!(" {COMMAND_MARK}"));
    let (mut errors, most) = (Vec::new(), if is_command { MOST_ERRORS } else { 1 });
    for line in masked.lines().filter(|line| ERROR.is_match(line) && !ASSIGNMENT.is_match(line)) {
        let line = short(line, ERROR_BYTES);
        if errors.len() < most && !errors.contains(&line) {
            errors.push(line);
        }
    }
    errors.extend(errors.is_empty().then(|| FAILED.to_owned()));
    text.extend(errors.iter().flat_map(|line| ["\n", ERROR_MARK, line]));
}

/// A string, or a program with its arguments, of which a shell's script is all that matters.
fn command(value: Value<'_>) -> Option<String> {
    let words = || {
        let words = Vec::from_iter(value.array()?.into_iter().filter_map(Value::string));
        Some(match &words[..] {
            [_, flag, script] if flag.starts_with('-') && flag.ends_with('c') => script.to_string(),
            _ => words.join(" "),
        })
    };
    value.string().map(String::from).or_else(words)
}

fn without_heredocs(command: &str) -> String {
    let (mut kept, mut ends) = (String::new(), Vec::<(bool, &str)>::new());
    for line in command.lines() {
        if let Some(&(may_indent, end)) = ends.first() {
            let line = if may_indent { line.trim_start_matches('\t') } else { line };
            if line == end || line.trim_end_matches([')', '"', '\'']) == end {
                ends.remove(0);
            }
            continue;
        }
        if line.contains("<<") {
            ends.extend(HEREDOC.captures_iter(line).map(|found| {
                let (_, [indent, end]) = found.extract();
                (!indent.is_empty(), end)
            }));
        }
        kept.extend([line, "\n"]);
    }
    kept
}

/// On one line, and ending with a whole word and `…`, by which the finder knows a phrase's beginning.
fn short(text: &str, bytes: usize) -> String {
    let mut line = String::new();
    for word in mask::clean(text).text.split_whitespace() {
        line.push_str(if line.is_empty() { "" } else { " " });
        if line.len() + word.len() > bytes {
            return line + "…";
        }
        line.push_str(word);
    }
    line
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn summary(tool: &str, input: serde_json::Value) -> Option<String> {
        of_call(tool, Value::parse(&input.to_string()))
    }

    #[test]
    fn contents_are_left_out_in_every_shape_of_input() {
        let patch = "*** Begin Patch\n*** Update File: a b.rs\n+body\n*** End Patch";
        let heredocs = "cat <<'A' >x; cat <<-B\nbody\nA\nbody\n\tB\nmake <<<in";
        for (input, text) in [
            (json!({"file_path": "/a.rs", "content": "body"}), "T /a.rs"),
            (json!({"command": heredocs}), "T $ cat <<'A' >x; cat <<-B make <<<in"),
            (json!(r#"{"command":["bash","-lc","ls -l"]}"#), "T $ ls -l"),
            (json!({"command": ["apply_patch", patch]}), "T a b.rs"),
            (json!(patch), "T a b.rs"),
            (json!(r#"text(await tools.run({cmd: "ls \"a\""}))"#), "T $ ls \"a\""),
            (json!({"query": "body"}), "T"),
            (json!({"command": "cat <<'.' <<1E\nbody\n.\n  1E\nbody\n1E"}), "T $ cat <<'.' <<1E"),
        ] {
            assert_eq!(summary("T", input).unwrap(), text);
        }
    }

    #[test]
    fn effaces_own_calls_are_none() {
        assert_eq!(summary("mcp__efface__search", json!({})), None);
        assert_eq!(summary("T", json!({"command": "cd x && ~/bin/efface search y"})), None);
        assert_eq!(summary("T", json!("tools.mcp__efface__search({})")), None);
        assert_eq!(summary("T", json!({"command": "efface \\\n  verify"})), None);
        assert!(summary("T", json!({"command": "cd efface && ls"})).is_some());
    }

    #[test]
    fn a_failure_keeps_its_error_lines_alone() {
        let mut text = "T a.rs".to_owned();
        add_failure(&mut text, "String not found in file.\nString: on error, retry");
        assert_eq!(text, "T a.rs\n! String not found in file.");
        let mut text = "T $ x".to_owned();
        add_failure(&mut text, "ON_ERROR=db\n\x1b[31mERROR\x1b[0m:  42P05\nTypeError: x\nok\n");
        assert_eq!(text, "T $ x\n! ERROR: 42P05\n! TypeError: x");
    }
}
