//! The secret values of a settings file or a key file.

mod documents;
mod lines;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::mask::{self, Setting};

/// A shorter line of a key or a long value could stand in any text.
const FEWEST_IN_LINE: usize = 16;
const FEWEST: usize = 6;
const LONGEST_NAME: usize = 64;
const UNNAMED: &str = "a value with no name";

/// It holds secrets, so it cannot be printed.
#[derive(Default)]
pub struct Secrets {
    /// Each with the name of its setting.
    pub values: BTreeMap<String, String>,
    /// The names of the passwords that are too short or too common to be looked for.
    pub too_common: BTreeSet<String>,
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
        _ if name.contains("pgpass") => lines::pgpass(text),
        _ if text.trim_start().starts_with('{') => documents::json(text).ok_or("JSON")?,
        _ => lines::assignments(text),
    };
    let mut secrets = Secrets::default();
    for (name, value) in &pairs {
        // An item of Compose's `environment` is an assignment itself.
        let inner = lines::assignment(value).filter(|_| name.to_lowercase().starts_with("env"));
        let (name, value) = inner.map_or((&**name, &**value), |(name, at)| (name, &value[at..]));
        secrets.judge(name, value.trim());
    }
    // A key's lines, or a password in a comment.
    for (found, value) in mask::values(text.as_bytes()) {
        let is_comment = || {
            text[..found.range.start]
                .rsplit('\n')
                .next()
                .is_some_and(|line| line.trim_start().starts_with(['#', ';']))
        };
        if !mask::is_ordinary(&value) && (value.contains('\n') || is_comment()) {
            secrets.add(UNNAMED, value);
        }
    }
    secrets.too_common.retain(|name| secrets.values.values().all(|known| known != name));
    Ok(secrets)
}

impl Secrets {
    /// A value in base64, as Kubernetes has them, is judged by what it spells too.
    fn judge(&mut self, name: &str, value: &str) {
        let decoded =
            BASE64_STANDARD.decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let decoded =
            decoded.filter(|text| !text.contains(|c: char| c.is_control() && !c.is_whitespace()));
        if let Some(Setting::Secret(inner)) =
            decoded.map(|text| mask::judge_setting(name, text.trim()))
        {
            inner.into_iter().chain([value.to_owned()]).for_each(|value| self.add(name, value));
        }
        match mask::judge_setting(name, value) {
            Setting::Ordinary => {}
            Setting::TooCommon => _ = self.too_common.insert(shown(name)),
            Setting::Secret(values) => values.into_iter().for_each(|value| self.add(name, value)),
        }
    }

    /// Each line also stands for itself, since tools number, indent and cut them.
    fn add(&mut self, name: &str, value: String) {
        let is_body = |line: &&str| line.len() >= FEWEST_IN_LINE && !line.starts_with("-----");
        let whole =
            Some(&*value).filter(|value| value.len() >= FEWEST && !value.starts_with("-----"));
        for value in value.lines().map(str::trim).filter(is_body).chain(whole) {
            self.values.entry(value.to_owned()).or_insert_with(|| shown(name));
        }
    }
}

/// In a file of another format than was assumed, what stands before a `=` may be a secret too.
fn shown(name: &str) -> String {
    let is_plain = (1..=LONGEST_NAME).contains(&name.len())
        && mask::judge_setting("", name) == Setting::Ordinary;
    if is_plain { name } else { UNNAMED }.to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const VALUE: &str = "blue otter#4471";

    fn values(name: &str, text: &str) -> Vec<String> {
        secrets(Path::new(name), text).unwrap().values.into_keys().collect()
    }

    #[test]
    fn a_value_is_known_as_its_program_reads_it() {
        for (name, text, value) in [
            ("a.yaml", "data: {db-url: cGc6Ly9hOnc4S3EyekxwQGRi}", "w8Kq2zLp"),
            ("a.properties", r"db.password=w8Kq\:2zLp", "w8Kq:2zLp"),
            ("a.properties", "a=1\ndb.password w8Kq2zLp", "w8Kq2zLp"),
            ("a.properties", "db.password=w8Kq\\\n  2zLp", "w8Kq2zLp"),
            (".env", r"PASSWORD='w8Kq'\''2zLp'", "w8Kq'2zLp"),
            (".env", "PASSWORD=red-otter-4471#ours", "red-otter-4471"),
            (".env", "#OLD_PASSWORD=w8Kq2zLp", "w8Kq2zLp"),
        ] {
            assert!(values(name, text).contains(&value.to_owned()), "{text}");
        }
    }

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
            ("a.yaml", "passwords: {db: blue otter#4471, user: pg-admin}\nsecrets: [db_password]"),
            ("a.yaml", "environment:\n  - DB_PASSWORD=blue otter#4471\n  - PORT=5432"),
            ("a.json", r#"{"password": {"value": "blue otter#4471"}}"#),
            ("a.env", "MOTTO=\"unclosed\nPASSWORD='blue otter#4471'\n"),
            (".pgpass", "db:*:app:shop:blue otter#4471\n"),
            ("a.ini", "; ours\n[db]\nhost: db.internal\nPassword: blue otter#4471\n"),
            ("_netrc", "machine db.internal\n login shop password \"blue otter#4471\"\n"),
        ] {
            assert_eq!(values(name, text), [VALUE], "{text}");
        }
    }

    #[test]
    fn a_key_file_gives_its_lines() {
        let body = ["q8Zt4LmW0xVb7RkP2nYc".repeat(3), "Hs6dJ1uE9oAg5TfN3iKw".repeat(3) + "=="];
        let label = ["PRIVATE", "KEY-----"].join(" ");
        let key = format!("-----BEGIN {label}\n{}\n-----END {label}\n", body.join("\n"));
        for text in [key, format!("# ours\n{}", body.join("\n"))] {
            assert_eq!(values("id", &text), [&*body[1], &*body[0]]);
        }
        assert_eq!(values("db.key", "blue-otter-4471\n"), ["blue-otter-4471"]);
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
                prop_assert!(values.keys().all(|value| value.len() >= 6));
            }
        }
    }
}
