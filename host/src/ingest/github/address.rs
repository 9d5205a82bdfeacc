//! The ways to name a pull request or an issue. Only what these patterns admit reaches `gh`.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::error::{Error, Result};
use crate::model::remote_key;

const HOST: &str = r"[a-z0-9][a-z0-9.-]{0,252}";
/// A repository's name may hold dots, but is never dots alone.
const PATH: &str = r"\w[\w-]{0,99}/\.{0,2}[\w-][\w.-]{0,99}";

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let url = format!(r"(?:https?://)?({HOST})/({PATH})/(?:pull|issues)/(\d+)(?:[/?#][!-~]*)?");
    pattern(&format!(r"(?i-u)^(?:{url}|(?:({PATH})?#)?(\d+))$"))
});

/// Comments and code come first, to use up the examples that templates keep in them.
static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
    let keyword = r"(?-u:\b)(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+";
    pattern(&format!(r"(?is)<!--.*?-->|```.*?```|`[^`\n]*`|{keyword}([a-z0-9_.:/-]*[#/][0-9]+)"))
});

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    /// `None` leaves the choice to `gh`.
    pub host: Option<String>,
    /// `owner/repo`.
    pub path: String,
}

impl Repository {
    /// The repository that a project's identity names, if it has that form.
    pub fn of_project(identity: &str) -> Option<Self> {
        Address::find(&format!("{}/pull/1", remote_key(identity)))?.repository
    }

    pub fn is(&self, other: &Self) -> bool {
        let hosts = self.host.as_ref().zip(other.host.as_ref());
        hosts.is_none_or(|(a, b)| a == b) && self.path.eq_ignore_ascii_case(&other.path)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub repository: Option<Repository>,
    pub number: u64,
}

impl Address {
    pub fn parse(text: &str) -> Result<Self> {
        Self::find(text.trim()).ok_or_else(|| {
            Error::usage(
                "that does not name a pull request",
                "Give its number, owner/repo#12, or its URL.",
            )
        })
    }

    pub(super) fn find(text: &str) -> Option<Self> {
        let found = ADDRESS.captures(text)?;
        let part = |index| found.get(index).map(|part| part.as_str());
        let number = part(3).or(part(5))?.parse().ok().filter(|number| *number > 0)?;
        let host = part(1).map(|host| host.to_lowercase().replace("www.github.com", "github.com"));
        let repository = part(2).or(part(4)).map(|path| Repository { host, path: path.to_owned() });
        Some(Self { repository, number })
    }

    /// The issues that a description names after a word such as "fixes".
    pub(super) fn closed_by(body: &str) -> Vec<Self> {
        CLOSING.captures_iter(body).filter_map(|found| Self::find(found.get(1)?.as_str())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closing_keywords_count_in_prose_alone() {
        let body = "Fixes #1, closes: acme/shop#2.\r\nRESOLVED https://github.com/acme/shop/issues/3\n\
                    See #4, prefixes #5, fix 6 bugs <!-- Fixes #7 --> `fixes #8`\n```\nfixes #9\n```";
        let numbers: Vec<u64> = Address::closed_by(body).iter().map(|a| a.number).collect();
        assert_eq!(numbers, [1, 2, 3]);
    }
}
