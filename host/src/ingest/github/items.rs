//! Turning GitHub's replies into items.

use std::fmt::Display;

use super::replies::{Comment, Commit, Event, Post, User};
use crate::model::{Author, Item, Origin, SourceKind, Time};

pub struct Items<'a> {
    host: &'a str,
    session: &'a str,
    items: Vec<Item>,
}

/// Who said something, and when.
#[derive(Clone, Copy)]
struct Byline<'a> {
    user: Option<&'a User>,
    association: Option<&'a str>,
    at: Option<&'a str>,
}

impl<'a> Byline<'a> {
    fn of(comment: &'a Comment) -> Self {
        Self {
            user: comment.user.as_ref(),
            association: comment.author_association.as_deref(),
            at: comment.created_at.as_deref(),
        }
    }

    fn login(self) -> &'a str {
        self.user.map_or("A deleted account", |user| &user.login)
    }

    fn is_bot(self) -> bool {
        self.user.is_some_and(|user| user.kind == "Bot" || user.login.ends_with("[bot]"))
    }
}

impl<'a> Items<'a> {
    pub fn new(host: &'a str, session: &'a str) -> Self {
        Self { host, session, items: Vec::new() }
    }

    pub fn finish(self) -> Vec<Item> {
        self.items
    }

    pub fn post(&mut self, kind: SourceKind, post: &Post) {
        let by = Byline {
            user: post.user.as_ref(),
            association: post.author_association.as_deref(),
            at: post.created_at.as_deref(),
        };
        let text = format!("{}\n\n{}", post.title, post.body.as_deref().unwrap_or_default());
        self.push(kind, post.id, by, &text);
    }

    pub fn comments(&mut self, kind: SourceKind, comments: Vec<Comment>) {
        for comment in &comments {
            let text = comment.body.as_deref().unwrap_or_default();
            self.push(kind, comment.id, Byline::of(comment), text);
        }
    }

    /// A verdict is an event of its own, so that a review holds only its author's words.
    pub fn reviews(&mut self, mut reviews: Vec<Comment>) {
        reviews.retain(|review| review.state.as_deref() != Some("PENDING"));
        for review in &reviews {
            let verdict = match review.state.as_deref() {
                Some("APPROVED") => "approved",
                Some("CHANGES_REQUESTED") => "requested changes to",
                _ => continue,
            };
            let by = Byline::of(review);
            let text = format!("{} {verdict} the pull request", by.login());
            self.push(SourceKind::PrEvent, format!("review-{}", review.id), by, &text);
        }
        self.comments(SourceKind::Review, reviews);
    }

    pub fn commits(&mut self, commits: Vec<Commit>) {
        for Commit { sha, commit, author } in &commits {
            let at = commit.author.as_ref().and_then(|signature| signature.date.as_deref());
            let by = Byline { user: author.as_ref(), association: None, at };
            self.push(SourceKind::CommitMessage, sha, by, &commit.message);
        }
    }

    pub fn events(&mut self, timeline: &[Event]) {
        for event in timeline {
            let (Some(id), Some(deed)) = (event.id, deed(event)) else { continue };
            let at = event.created_at.as_deref();
            let by = Byline { user: event.actor.as_ref(), association: None, at };
            self.push(SourceKind::PrEvent, id, by, &format!("{} {deed}", by.login()));
        }
    }

    fn push(&mut self, kind: SourceKind, id: impl Display, by: Byline<'_>, text: &str) {
        // GitHub's editor saves CRLF, which nobody types into a quote.
        let text = text.trim_end().replace("\r\n", "\n");
        if text.is_empty() {
            return;
        }
        self.items.push(Item {
            origin: Origin::github(self.host, kind, &id.to_string()),
            id: Some(format!("{kind}/{id}")),
            kind,
            author: if by.is_bot() { Author::Bot } else { Author::Person },
            association: by.association.filter(|_| !by.is_bot()).map(str::to_owned),
            session: Some(self.session.to_owned()),
            at: by.at.and_then(|at| Time::parse(at).ok()),
            text,
        });
    }
}

/// Words for the events that bear on a pull request's fate. A change of title is not among them,
/// since it would bring the old title back after that was forgotten.
fn deed(event: &Event) -> Option<String> {
    let label = || event.label.as_ref().map(|label| &label.name);
    Some(match event.event.as_deref()? {
        "merged" => match &event.commit_id {
            Some(commit) => format!("merged the pull request as {commit}"),
            None => "merged the pull request".to_owned(),
        },
        name @ ("closed" | "reopened") => format!("{name} the pull request"),
        "ready_for_review" => "marked the pull request ready for review".to_owned(),
        "convert_to_draft" => "made the pull request a draft".to_owned(),
        "review_dismissed" => "dismissed a review".to_owned(),
        "head_ref_force_pushed" => "force-pushed the branch".to_owned(),
        "labeled" => format!("added the label {}", label()?),
        "unlabeled" => format!("removed the label {}", label()?),
        _ => return None,
    })
}
