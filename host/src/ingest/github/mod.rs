//! A pull request and its linked issues as items, fetched through the `gh` program.

mod address;
mod gh;
mod hosts;
mod items;
mod replies;

use std::collections::BTreeSet;
use std::path::Path;

pub use address::{Address, Repository};

use self::gh::Gh;
pub use self::hosts::Hosts;
use self::items::Items;
use self::replies::{Comment, Commit, Event, Post};
use crate::model::error::Result;
use crate::model::{Item, SourceKind};

/// Anyone can link an issue to a public pull request, and each costs two requests.
const MOST_LINKED_ISSUES: usize = 100;

pub struct PullRequest {
    /// `owner/repo#12`.
    pub name: String,
    pub url: String,
    pub items: Vec<Item>,
    /// What had to be left out.
    pub warnings: Vec<String>,
}

/// `folder` is the checkout in which `gh` looks up an address that names no repository, and
/// `host` serves one that names no host. `admit` sees the repository that answered, before any more is read.
pub fn fetch(
    address: &Address,
    folder: Option<&Path>,
    host: Option<&str>,
    admit: impl Fn(&Repository) -> Result<()>,
) -> Result<PullRequest> {
    let (asked, number) = (address.repository.as_ref(), address.number);
    let gh = Gh::new(folder, asked.and_then(|repository| repository.host.as_deref()).or(host));
    let path = asked.map_or("{owner}/{repo}", |repository| &repository.path);
    let pull: Post = gh.one(&format!("repos/{path}/pulls/{number}"))?;
    // The reply knows the repository's present name, after a rename too.
    let Some(repository) = Address::find(&pull.html_url).and_then(|found| found.repository) else {
        return Err(gh::unreadable("it gives no address for the pull request"));
    };
    admit(&repository)?;
    let at = |rest: &str| format!("repos/{}/{rest}", repository.path);
    let name = format!("{}#{number}", repository.path);
    let mut items = Items::new(repository.host.as_deref().unwrap_or_default(), &name);
    let mut warnings = Vec::new();

    items.post(SourceKind::PrBody, &pull);
    items.comments(SourceKind::PrComment, gh.all(&at(&format!("issues/{number}/comments")))?);
    items.reviews(gh.all(&at(&format!("pulls/{number}/reviews")))?);
    items.comments(SourceKind::ReviewComment, gh.all(&at(&format!("pulls/{number}/comments")))?);
    let commits: Vec<Commit> = gh.all(&at(&format!("pulls/{number}/commits")))?;
    if commits.len() < pull.commits {
        warnings.push(format!("GitHub lists only {} of {} commits", commits.len(), pull.commits));
    }
    items.commits(commits);
    let timeline: Vec<Event> = gh.all(&at(&format!("issues/{number}/timeline")))?;
    items.events(&timeline);

    let linked = linked_issues(&repository, &pull, &timeline);
    if linked.len() > MOST_LINKED_ISSUES {
        warnings.push(format!("read only {MOST_LINKED_ISSUES} of {} linked issues", linked.len()));
    }
    for issue in linked.into_iter().filter(|issue| *issue != number).take(MOST_LINKED_ISSUES) {
        let read = || {
            let post: Post = gh.one(&at(&format!("issues/{issue}")))?;
            // GitHub follows an issue that was moved to another repository.
            let comments = issue_in(&repository, &post)
                .map(|_| gh.all::<Comment>(&at(&format!("issues/{issue}/comments"))));
            Ok(comments.transpose()?.map(|comments| (post, comments)))
        };
        match gh.unless_refused(read)? {
            Ok(Some((post, comments))) => {
                items.post(SourceKind::IssueBody, &post);
                items.comments(SourceKind::IssueComment, comments);
            }
            Ok(None) => {}
            Err(why) => warnings.push(format!("the linked issue #{issue} {why}")),
        }
    }
    let items = items.finish();
    Ok(PullRequest { name, url: pull.html_url, items, warnings })
}

fn linked_issues(repository: &Repository, pull: &Post, timeline: &[Event]) -> BTreeSet<u64> {
    let closed = Address::closed_by(pull.body.as_deref().unwrap_or_default())
        .into_iter()
        .filter(|address| address.repository.as_ref().is_none_or(|named| named.is(repository)))
        .map(|address| address.number);
    let mentioning = timeline
        .iter()
        .filter_map(|event| issue_in(repository, event.source.as_ref()?.issue.as_ref()?));
    closed.chain(mentioning).collect()
}

/// Its number, unless it is a pull request or lives elsewhere.
fn issue_in(repository: &Repository, post: &Post) -> Option<u64> {
    let address = Address::find(&post.html_url).filter(|_| post.pull_request.is_none())?;
    address.repository?.is(repository).then_some(address.number)
}
