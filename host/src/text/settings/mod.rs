//! The secret values of a settings file or a key file.

mod documents;
mod lines;

use std::path::Path;

use super::mask::{self, Setting};

/// A shorter line of a key or a long value could stand in any text.
const FEWEST_IN_LINE: usize = 16;
const LONGEST_NAME: usize = 64;

/// It holds secrets, so it cannot be printed.
#[derive(Default)]
pub struct Secrets {
    pub values: Vec<String>,
    /// Of the settings that are secret.
    pub names: Vec<String>,
    /// Of the passwords that are too short or too common to be looked for.
    pub too_common: Vec<String>,
}

/// The error is the name of the format that the text does not have.
pub fn secrets(path: &Path, text: &str) -> Result<Secrets, &'static str> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let pairs = match name.rsplit('.').next().unwrap_or_default() {
        _ if text.trim().is_empty() => Vec::new(),
        "json" | "jsonc" => documents::json(text).ok_or("JSON")?,
        "yaml" | "yml" => documents::yaml(text).ok_or("YAML")?,
        "toml" => documents::toml(text).ok_or("TOML")?,
        _ if name.contains("netrc") => lines::netrc(text).ok_or("netrc")?,
        _ if text.trim_start().starts_with('{') => documents::json(text).ok_or("JSON")?,
        _ => lines::assignments(text),
    };
    let mut secrets = Secrets::default();
    for (name, value) in &pairs {
        match mask::judge_setting(name, value.trim()) {
            Setting::Ordinary => {}
            Setting::TooCommon => secrets.too_common.push(shown(name)),
            Setting::Secret(values) => secrets.add(shown(name), values),
        }
    }
    // A key's lines, a line of `.pgpass`, or a password in a comment.
    for (found, value) in mask::values(text.as_bytes()) {
        let is_new =
            || !secrets.values.iter().any(|known| value.contains(known) || known.contains(&value));
        if !mask::is_ordinary(&value) && (value.contains('\n') || is_new()) {
            secrets.add(found.shape.to_owned(), vec![value]);
        }
    }
    for list in [&mut secrets.values, &mut secrets.names, &mut secrets.too_common] {
        list.sort();
        list.dedup();
    }
    Ok(secrets)
}

impl Secrets {
    /// Each line stands for itself, since tools number, indent and cut them.
    fn add(&mut self, name: String, values: Vec<String>) {
        self.names.push(name);
        for value in values {
            let is_body = |line: &&str| line.len() >= FEWEST_IN_LINE && !line.starts_with("-----");
            match value.contains('\n') {
                true => self
                    .values
                    .extend(value.lines().map(str::trim).filter(is_body).map(String::from)),
                false => self.values.push(value),
            }
        }
    }
}

/// In a file of another format than was assumed, what stands before a `=` may be a secret too.
fn shown(name: &str) -> String {
    let is_plain = name.len() <= LONGEST_NAME && mask::judge_setting("", name) == Setting::Ordinary;
    if is_plain { name.to_owned() } else { "a value".to_owned() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const VALUE: &str = "blue otter#4471";

    #[test]
    fn each_format_gives_its_secret_and_nothing_else() {
        for (name, text) in [
            (
                ".env",
                "PORT=5432\r\n\r\nexport DB_PASSWORD=\"blue otter#4471\" # ours\r\nDEBUG=true",
            ),
            (".env.local", "db_password = blue otter#4471 # ours\n"),
            (
                "A.JSON",
                "{\"db\": [{\"host\": \"db.internal\", \"password\": \"blue\\u0020otter#4471\",}]} // ours",
            ),
            ("a.json", r#"{"env": [{"name": "DB_PASSWORD", "value": "blue otter#4471"}]}"#),
            ("a.yml", "a: 1\n---\ndb:\n  port: 5432\n  password: >-\n    blue\n    otter#4471\n"),
            ("a.yaml", "passwords:\n  - blue otter#4471\nusers: [postgres]\n"),
            (
                "a.toml",
                "[db]\nport = 5432\n[[db.login]]\nauth = { password = 'blue otter#4471' }\n",
            ),
            ("a.ini", "; ours\n[db]\nhost: db.internal\nPassword: blue otter#4471\n"),
            ("_netrc", "machine db.internal\n login shop password \"blue otter#4471\"\n"),
        ] {
            let mut values = secrets(Path::new(name), text).unwrap().values;
            values.retain(|value| value != r"blue\u0020otter#4471");
            assert_eq!(values, [VALUE], "{text}");
        }
    }

    #[test]
    fn a_key_file_gives_its_lines() {
        let body = ["q8Zt4LmW0xVb7RkP2nYc".repeat(3), "Hs6dJ1uE9oAg5TfN3iKw".repeat(3) + "=="];
        let label = ["PRIVATE", "KEY-----"].join(" ");
        let key = format!("-----BEGIN {label}\n{}\n-----END {label}\n", body.join("\n"));
        let mut values = secrets(Path::new("id"), &key).unwrap().values;
        values.reverse();
        assert_eq!(values, body);
        assert_eq!(
            secrets(Path::new("db.key"), "blue-otter-4471\n").unwrap().values,
            ["blue-otter-4471"]
        );
    }

    #[test]
    fn a_broken_document_names_its_format() {
        for (name, format) in [("a.json", "JSON"), ("a.yaml", "YAML"), ("a.toml", "TOML")] {
            assert_eq!(secrets(Path::new(name), "{\"a\": [").err(), Some(format));
        }
    }

    proptest! {
        #[test]
        fn no_text_gives_an_empty_value(text in "(password|[=:\"'#\\\\ \n{}é-]|\\PC{1,9}){0,20}") {
            for name in ["a", "a.json", "a.yaml", "a.toml", "netrc"] {
                let values = secrets(Path::new(name), &text).unwrap_or_default().values;
                prop_assert!(values.iter().all(|value| value.len() >= 6));
            }
        }
    }
}
