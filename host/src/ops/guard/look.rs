//! Looking for secrets in what is about to reach the model.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::os::folders::{self, known};
use crate::text::mask;

/// Of a file that a prompt attaches, or that has the whole of a long output.
const MOST_FILE_BYTES: usize = 64 << 20;
const MOST_ATTACHED: usize = 100;
const LONGEST_PATH: usize = 1024;
/// A string of base64 this long is an image, which a mask on a chance match would spoil.
const IMAGE_BYTES: usize = 4096;

/// The names of the masks.
pub type Kinds = BTreeSet<&'static str>;

/// In the files that a prompt attaches with `@`, which the agent reads without calling a tool.
pub fn in_attachments(prompt: &str, folder: &Path) -> Kinds {
    let starts =
        prompt.match_indices('@').filter(|(at, _)| !prompt[..*at].ends_with(char::is_alphanumeric));
    let file = |(at, _)| {
        let rest = &prompt[at + 1..prompt.floor_char_boundary(at + LONGEST_PATH)];
        let name =
            shlex::Shlex::new(rest).next().or(rest.split_whitespace().next().map(String::from))?;
        let name = name.split('#').next()?.trim_end_matches(['.', ',', ';', ':', '?', '!', ')']);
        Some(match name.strip_prefix("~/") {
            Some(rest) => known::user_home().ok()?.join(rest),
            None => folder.join(name),
        })
    };
    let files = BTreeSet::from_iter(starts.filter_map(file));
    files
        .iter()
        .filter_map(|path| file_text(path))
        .take(MOST_ATTACHED)
        .flat_map(|text| in_text(&text))
        .collect()
}

pub fn in_file(path: &Path) -> Kinds {
    in_text(&file_text(path).unwrap_or_default())
}

/// Masks every string, number and name of a tool's output, and keeps its shape.
pub fn mask_output(output: &mut Value) -> Kinds {
    match output {
        Value::String(text) if !is_image(text) => {
            let Some((masked, kinds)) = mask::without_certain(text) else { return Kinds::new() };
            *text = masked;
            kinds.into_iter().collect()
        }
        Value::Array(items) => items.iter_mut().flat_map(mask_output).collect(),
        Value::Number(number) => {
            let mut text = Value::from(number.to_string());
            let kinds = mask_output(&mut text);
            if !kinds.is_empty() {
                *output = text;
            }
            kinds
        }
        Value::Object(members) => {
            let mut kinds = Kinds::new();
            for (name, mut value) in std::mem::take(members) {
                let (name, in_name) = mask::without_certain(&name).unwrap_or((name, Vec::new()));
                kinds.extend(in_name.into_iter().chain(mask_output(&mut value)));
                members.insert(name, value);
            }
            kinds
        }
        _ => Kinds::new(),
    }
}

pub(super) fn file_text(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&folders::read_regular(path, MOST_FILE_BYTES).ok()?).into_owned())
}

pub fn in_text(text: &str) -> Kinds {
    mask::without_certain(text).into_iter().flat_map(|(_, kinds)| kinds).collect()
}

fn is_image(text: &str) -> bool {
    let data = text.strip_prefix("data:").and_then(|url| url.split_once(";base64,"));
    let is_base64 = |b: u8| b.is_ascii_alphanumeric() || b"+/=".contains(&b);
    let data = data.map_or(text, |(_, data)| data);
    data.len() >= IMAGE_BYTES && data.contains('/') && data.bytes().all(is_base64)
}
