//! Running a command whose writes to the covered folders vanish.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use super::adapters::Table;
use super::servers;
use crate::model::error::{Error, Result};
use crate::os::folders::known::Copies;
use crate::os::folders::{self, Folder};
use crate::os::overlay::{self, Overlay, Plan};
use crate::store::{self, Patience, Store};

pub struct Request<'a> {
    pub store_home: &'a Path,
    pub cover: &'a [PathBuf],
    pub command: &'a [OsString],
}

/// What the owner is told along the way.
pub enum Notice<'a> {
    Covering(&'a Plan),
    Discarded(&'a [(PathBuf, usize)]),
    Warning(String),
}

pub fn run(request: &Request, tell: impl Fn(Notice)) -> Result<ExitStatus> {
    let Some((program, arguments)) = request.command.split_first() else {
        return Err(Error::usage("there is no command to run", "Name it after `--`."));
    };
    let warn = |warnings: Vec<String>| warnings.into_iter().map(Notice::Warning).for_each(&tell);
    let adapters = Table::load()?;
    let plan = plan(request, &adapters)?;
    let missing = request.cover.iter().filter(|path| folders::is_missing(path));
    warn(
        missing
            .map(|path| format!("{} does not exist: check the spelling of --cover", path.display()))
            .collect(),
    );
    let is_nested = overlay::is_inside();
    let is_outermost = || !is_nested && !has_window(request.store_home);
    if is_outermost() {
        warn(adapters.start());
    }
    let status = Overlay::mount(&plan).and_then(|mounted| {
        tell(Notice::Covering(&plan));
        warn(surprises(&plan));
        let status = mounted.run(program, arguments);
        plan.emptied().for_each(|folder| servers::end(folder));
        let outcome = mounted.unmount(&plan);
        tell(Notice::Discarded(&outcome.discarded));
        warn(outcome.warnings);
        status
    });
    if is_outermost() {
        warn(adapters.stop());
    }
    status
}

/// Whether a window over the whole store keeps the adapters started.
fn has_window(home: &Path) -> bool {
    let open = || Store::open(home, Patience::NORMAL)?.open_windows();
    !folders::is_missing(&home.join(store::FILE_NAME))
        && open().is_ok_and(|windows| windows.iter().any(|window| window.session.is_none()))
}

fn plan(request: &Request, adapters: &Table) -> Result<Plan> {
    // Made first, or a store that is new would be in memory with the folder around it.
    let store = Folder::create_private(request.store_home)
        .map_err(|cause| Error::io("create", request.store_home, &cause))?
        .path;
    let mut places = adapters.places()?;
    places.extend(request.cover.iter().cloned().map(Copies::At));
    let plan = Plan::of(places, &adapters.server_folders()?)?;
    // SQLite's three files would part ways, and what is forgotten inside would come back.
    if plan.covers(&store) || plan.screens().any(|folder| *folder == store) {
        return Err(Error::usage(
            format!("efface's own store, {}, would be covered", store.display()),
            "Cover the folders beside it, or move the store and set EFFACE_HOME.",
        ));
    }
    let working = folders::absolute(&folders::working_folder()?);
    for path in request.cover.iter().map(|path| folders::absolute(path)) {
        // A screen there would hold the project's new files in memory until the end.
        let around = |folder: &PathBuf| folder.starts_with(&working) && path.starts_with(folder);
        if !folders::is_folder(&path) && plan.screens().any(around) {
            return Err(Error::usage(
                format!(
                    "cannot cover {}: it is within the working folder, and is not a folder",
                    path.display()
                ),
                "Make the folder first.",
            ));
        }
    }
    // A file that is moved there would be deleted for real, and its copy would wait in memory.
    if plan.screens().any(|folder| *folder == working) {
        return Err(Error::usage(
            format!(
                "cannot start in {}: it has covered entries, so its new files would wait in memory",
                working.display()
            ),
            "Change to your project's folder, or to any folder within this one, and run this again.",
        ));
    }
    Ok(plan)
}

fn surprises(plan: &Plan) -> Vec<String> {
    const MOST_NAMED: usize = 3;
    let links = plan.links_out();
    let leads_out = |link: &PathBuf| {
        format!(
            "{} is a link out of the covered folders, and writes through it are real",
            link.display()
        )
    };
    let mut warnings: Vec<String> = links.iter().take(MOST_NAMED).map(leads_out).collect();
    if links.len() > MOST_NAMED {
        warnings.push(format!("{} links lead out in all", links.len()));
    }
    if plan.covers(&folders::absolute(Path::new("."))) {
        warnings.push("the working folder is covered, so what is written there will vanish".into());
    }
    warnings
}
