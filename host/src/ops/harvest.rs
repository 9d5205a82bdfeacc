//! Storing a pull request's discussion, all of it or none.

use std::path::Path;
use std::rc::Rc;

use serde::Serialize;

use super::Context;
use super::intake::{Counts, Intake, Masked, Provenance};
use crate::ingest::github::{self, Address, Hosts, Repository};
use crate::model::error::{Code, Error, Result};
use crate::model::{Author, SourceId, SourceKind, Via};
use crate::os::folders;
use crate::store::Looks;

#[derive(Serialize)]
pub struct Harvested {
    /// `owner/repo#12`, which is also the session of its sources.
    pub pull_request: String,
    #[serde(flatten)]
    pub counts: Counts,
    pub sources: Vec<Gathered>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Gathered {
    #[serde(rename = "ref")]
    pub id: SourceId,
    pub kind: SourceKind,
    pub author: Author,
    pub association: Option<String>,
}

pub fn harvest(context: &Context, pr: &str) -> Result<Harvested> {
    context.may_write()?;
    let folder = context.checkout()?;
    let (own, hosts) = (own_repository(context, folder.as_deref())?, Hosts::configured());
    let address = address(pr, context.via, own.as_ref(), folder.is_some())?;
    let exclusions = context.store.exclusions()?;
    let admit = |Repository { host, path }: &Repository| {
        // A name without a dot stands for any host.
        let name = format!("{}/{path}", host.as_deref().unwrap_or("any"));
        let is_excluded = exclusions.iter().any(|own| own.covers(&Looks::of_name(&name)).is_some())
            || context
                .store
                .is_excluded(&folders::recorded_repository(&format!("https://{name}")))?;
        if is_excluded { Err(super::exclude::refusal()) } else { Ok(()) }
    };
    address.repository.iter().try_for_each(admit)?;
    let host = host(&address, own.as_ref(), context.via, &hosts)?;
    let github::PullRequest { name, url, items, warnings } =
        github::fetch(&address, folder.as_deref(), host, admit)?;
    let from =
        Rc::new(Provenance { project: context.project.clone(), agent: None, file: Some(url) });
    let items = items.into_iter().map(|item| Masked::new(item, Rc::clone(&from)));
    let items: Vec<Masked> = items.collect::<Result<_>>()?;

    let (store, mut counts) = (&context.store, Counts::default());
    let admitted: Vec<Option<SourceId>> = store.write(|| {
        let mut intake = Intake::new(store, &mut counts);
        items.iter().map(|item| intake.admit(item)).collect()
    })?;
    store.catch_up()?;

    let (scope, mut sources) = (context.scope()?, Vec::new());
    for id in admitted.into_iter().flatten() {
        sources.extend(store.source(scope, id)?.map(|source| Gathered {
            id,
            kind: source.kind,
            author: source.author,
            association: source.association,
        }));
    }
    Ok(Harvested { pull_request: name, counts, sources, warnings })
}

/// That of its `origin` now, which need not be the one that named it.
fn own_repository(context: &Context, folder: Option<&Path>) -> Result<Option<Repository>> {
    let Context { store, project, .. } = context;
    let on_disk = match &project.folder {
        Some(_) => project.traces.remotes.clone(),
        None => folder.map(|folder| folders::project_of(folder).traces.remotes).unwrap_or_default(),
    };
    let stored = store.entry_of(&context.project)?.unwrap_or_default();
    let name = on_disk.first().or(stored.remotes.last()).unwrap_or(&project.identity);
    Ok(Repository::of_project(name))
}

/// The host to ask. `None` leaves that to `gh`, which picks one that it is set up for.
fn host<'a>(
    address: &'a Address,
    own: Option<&'a Repository>,
    via: Via,
    hosts: &Hosts,
) -> Result<Option<&'a str>> {
    let named = address.repository.as_ref().and_then(|asked| asked.host.as_deref());
    // On the default host, the project's own name is someone else's repository.
    let means_own = via != Via::Cli
        || address.repository.as_ref().is_none_or(|asked| own.is_some_and(|own| own.is(asked)));
    match named.or(own.and_then(|own| own.host.as_deref())) {
        Some(host) if hosts.has(host) => Ok(Some(host)),
        Some(host) if named.is_some() || (means_own && !hosts.may_have(host)) => Err(Error::new(
            Code::GhLogin,
            format!("gh is not set up for {host}, so it was not asked"),
            format!(
                "If that is a GitHub server, run `gh auth login --hostname {host}`. Otherwise give the pull request's URL."
            ),
        )),
        _ => Ok(None),
    }
}

fn address(pr: &str, via: Via, own: Option<&Repository>, has_folder: bool) -> Result<Address> {
    let mut address = Address::parse(pr)?;
    match &address.repository {
        Some(asked) if via != Via::Cli && !own.is_some_and(|own| own.is(asked)) => {
            return Err(Error::usage(
                "that pull request is not in this project's repository",
                "Give a number alone, or ask the owner to run `efface harvest` in a terminal.",
            ));
        }
        None if !has_folder => address.repository = Some(own.cloned().ok_or_else(no_repository)?),
        _ => {}
    }
    Ok(address)
}

fn no_repository() -> Error {
    Error::usage("this project has no repository to look in", "Give owner/repo#12 or the URL.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_reaches_only_its_own_repository() {
        let allowed = |pr, via, project| {
            address(pr, via, Repository::of_project(project).as_ref(), true).is_ok()
        };
        let shop = "github.com/acme/shop";
        for pr in ["12", "Acme/Shop#12", "https://github.com/acme/shop/pull/12"] {
            assert!(allowed(pr, Via::Mcp, shop), "{pr}");
        }
        for pr in ["acme/payroll#12", "https://example.com/acme/shop/pull/12"] {
            assert!(!allowed(pr, Via::Mcp, shop) && allowed(pr, Via::Cli, shop), "{pr}");
        }
        assert!(!allowed("acme/shop#12", Via::Mcp, "/acme/shop"));
    }
}
