//! The fields of GitHub's REST replies that are read. A deleted account is a null user.

use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct User {
    pub login: String,
    #[serde(rename = "type")]
    pub kind: String,
}

/// A pull request or an issue.
#[derive(Deserialize)]
pub struct Post {
    pub id: u64,
    pub html_url: String,
    pub title: String,
    pub body: Option<String>,
    pub user: Option<User>,
    pub author_association: Option<String>,
    pub created_at: Option<String>,
    /// How many a pull request has.
    #[serde(default)]
    pub commits: usize,
    /// Present on an issue that is really a pull request.
    pub pull_request: Option<IgnoredAny>,
}

/// A comment of any kind, or a review.
#[derive(Deserialize)]
pub struct Comment {
    pub id: u64,
    pub body: Option<String>,
    pub user: Option<User>,
    pub author_association: Option<String>,
    #[serde(alias = "submitted_at")]
    pub created_at: Option<String>,
    /// A review's verdict.
    pub state: Option<String>,
}

#[derive(Deserialize)]
pub struct Commit {
    pub sha: String,
    pub commit: GitCommit,
    pub author: Option<User>,
}

#[derive(Deserialize)]
pub struct GitCommit {
    pub message: String,
    pub author: Option<Signature>,
}

#[derive(Deserialize)]
pub struct Signature {
    pub date: Option<String>,
}

/// An entry of the timeline. Which fields it has depends on `event`.
#[derive(Deserialize)]
pub struct Event {
    pub event: Option<String>,
    pub id: Option<u64>,
    pub actor: Option<User>,
    pub created_at: Option<String>,
    pub commit_id: Option<String>,
    pub label: Option<Label>,
    pub source: Option<Mention>,
}

#[derive(Deserialize)]
pub struct Label {
    pub name: String,
}

#[derive(Deserialize)]
pub struct Mention {
    pub issue: Option<Post>,
}
