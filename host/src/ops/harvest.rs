//! Storing a pull request's discussion, all of it or none.

use std::rc::Rc;

use serde::Serialize;

use super::Context;
use super::intake::{Counts, Intake, Masked, Provenance};
use crate::ingest::github::{self, Address, Repository};
use crate::model::error::{Error, Result};
use crate::model::{Author, SourceId, SourceKind, Via};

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
    let address = address(pr, context.via, &context.project.identity, folder.is_some())?;
    let is_asked = |identity: &str| {
        Repository::of_project(identity)
            .zip(address.repository.as_ref())
            .is_some_and(|(own, asked)| own.is(asked))
    };
    if context.store.exclusions()?.iter().any(|exclusion| is_asked(&exclusion.identity)) {
        return Err(super::exclude::refusal());
    }
    // `gh api` would ask its default host, where the same name is someone else's repository.
    let own = Repository::of_project(&context.project.identity);
    let github::PullRequest { name, url, items, warnings } =
        github::fetch(&address, folder.as_deref(), own.as_ref().and_then(Repository::server))?;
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

fn address(pr: &str, via: Via, project: &str, has_folder: bool) -> Result<Address> {
    let mut address = Address::parse(pr)?;
    let own = Repository::of_project(project);
    match &address.repository {
        Some(asked) if via != Via::Cli && !own.as_ref().is_some_and(|own| own.is(asked)) => {
            return Err(Error::usage(
                "that pull request is not in this project's repository",
                "Give a number alone, or ask the owner to run `efface harvest` in a terminal.",
            ));
        }
        None if !has_folder => address.repository = Some(own.ok_or_else(no_repository)?),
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
        let allowed = |pr, via, project| address(pr, via, project, true).is_ok();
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
