//! Storing some lines of a file in the project, so that a record can cite them.

use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;
use serde::Serialize;

use super::Context;
use super::intake::{Counts, Intake, Masked, Provenance};
use crate::ingest::git;
use crate::model::error::{Code, Error, Result};
use crate::model::limit::TEXT;
use crate::model::{Author, Item, Origin, SourceId, SourceKind, Time, Via};
use crate::os::folders::{self, Folder};
use crate::text::page::counted;
use crate::text::{decode, mask};

#[derive(Serialize)]
pub struct Excerpted {
    /// `None` when the lines were kept out, as forgotten or private.
    #[serde(rename = "ref")]
    pub source: Option<SourceId>,
    /// `path:FROM-TO`.
    pub id: String,
    #[serde(flatten)]
    pub counts: Counts,
}

pub fn excerpt(context: &Context, spec: &str) -> Result<Excerpted> {
    context.may_write()?;
    let (file, from, to) = parse(spec)?;
    let root = context.checkout()?.ok_or_else(|| {
        Error::usage(
            "this project has no folder",
            "Run this in its folder, or pass that to --project.",
        )
    })?;
    let folder = Folder::grant(&root).map_err(|cause| Error::io("open", &root, &cause))?;
    let path = locate(context, &folder, Path::new(file))?;
    let (bytes, modified) = read(&folder, Path::new(&path))?;
    let text = decode::text(&bytes)?.replace("\r\n", "\n");
    let (range, to) = lines(&text, from, to)?;
    let clean = mask::clean_part(&text, range);

    let (names, lines) = (context.store.origin_names(&context.project)?, format!("{from}-{to}"));
    let under = |version: String| {
        Vec::from_iter(names.iter().map(|name| Origin::excerpt(name, &path, &lines, &version)))
    };
    let by_commit = git::commit_of(&folder.path, &path, &bytes).map(under).unwrap_or_default();
    let origins = [by_commit, under(modified.as_nanosecond().to_string())].concat();
    let id = mask::clean(&format!("{path}:{lines}")).text.into_owned();
    let provenance = Provenance {
        project: context.project.clone(),
        agent: None,
        file: Some(folder.path.join(&path).to_string_lossy().into_owned()),
    };

    let (store, mut counts) = (&context.store, Counts::default());
    let source = store.write(|| {
        let item = Item {
            // Committing a file does not change it, so an origin from before the commit holds.
            origin: store.known_origin(&context.project, &origins)?.unwrap_or(origins[0]),
            id: Some(id.clone()),
            kind: SourceKind::FileExcerpt,
            // Not the owner: an agent can write a file, and could then cite it as an adoption.
            author: Author::Person,
            association: None,
            session: None,
            at: Some(Time(modified.as_millisecond())),
            text: clean.text.into_owned(),
        };
        Intake::new(store, &mut counts).admit(&Masked::new(item, Rc::new(provenance))?)
    })?;
    store.catch_up()?;
    counts.masked += counts.added * clean.masked as u64;
    Ok(Excerpted { source, id, counts })
}

fn parse(spec: &str) -> Result<(&str, usize, usize)> {
    let parts = || {
        let (file, lines) = spec.trim().rsplit_once(':')?;
        let (from, to) = lines.split_once('-').unwrap_or((lines, lines));
        let (from, to) = (from.trim().parse().ok()?, to.trim().parse().ok()?);
        (!file.is_empty() && 0 < from && from <= to).then_some((file, from, to))
    };
    parts().ok_or_else(|| {
        Error::usage(
            "that is not a file and a range of its lines",
            "Write it like src/main.rs:10-25 or src/main.rs:10. Lines count from 1.",
        )
    })
}

/// The file's one name below the project's folder, however it was spelled. This settles the name
/// only: it is the folder's handle that keeps the read inside.
fn locate(context: &Context, folder: &Folder, file: &Path) -> Result<String> {
    let working = folders::working_folder().ok().filter(|_| context.via == Via::Cli);
    let base = working.filter(|working| working.starts_with(&folder.path));
    let spelled = base.as_ref().unwrap_or(&folder.path).join(file);
    let canonical = folders::canonical(&spelled);
    // A missing file is placed too, so that the refusal does not tell what exists outside.
    let whole = canonical.as_ref().map_or_else(|_| folders::absolute(&spelled), Clone::clone);
    let outside = || {
        Error::usage("that file is outside the project", "Name a file in the project's own folder.")
    };
    let path = whole.strip_prefix(&folder.path).map_err(|_| outside())?;
    let mut between = path.ancestors().skip(1).filter(|part| !part.as_os_str().is_empty());
    let nested = between.find(|part| folder.dir.exists(part.join(".git")));
    let inner =
        nested.map(|part| context.store.as_stored(folders::project_of(&folder.path.join(part))));
    if inner.transpose()?.is_some_and(|inner| inner.identity != context.project.identity) {
        return Err(outside());
    }
    canonical.map_err(|cause| Error::io("read", file, &cause))?;
    Ok(path.to_string_lossy().into_owned())
}

/// The content, and when it last changed.
fn read(folder: &Folder, path: &Path) -> Result<(Vec<u8>, Timestamp)> {
    let whole = || -> io::Result<_> {
        let (file, mut bytes) = (folder.read(path)?, Vec::new());
        (&file).take(TEXT.most as u64 + 1).read_to_end(&mut bytes)?;
        Ok((bytes, Timestamp::try_from(file.metadata()?.modified()?).map_err(io::Error::other)?))
    };
    let (bytes, modified) = whole().map_err(|cause| Error::io("read", path, &cause))?;
    if bytes.len() > TEXT.most {
        let message = format!("the file is over the limit of {TEXT}");
        return Err(Error::new(Code::TooLarge, message, "Copy the lines to a smaller file."));
    }
    Ok((bytes, modified))
}

/// Where the lines stand, without the last line end, and the last of them that the file has.
fn lines(text: &str, from: usize, to: usize) -> Result<(Range<usize>, usize)> {
    let count = text.lines().count();
    if from > count {
        let message = format!("the file has only {}", counted(count, "line"));
        return Err(Error::input(message, "Check the line numbers."));
    }
    let end_of = |line| text.split_inclusive('\n').take(line).map(str::len).sum::<usize>();
    let (start, end) = (end_of(from - 1), end_of(to));
    let chosen = text[start..end].strip_suffix('\n').unwrap_or(&text[start..end]);
    if chosen.trim().is_empty() {
        return Err(Error::input("those lines are blank", "Check the line numbers."));
    }
    Ok((start..start + chosen.len(), to.min(count)))
}
