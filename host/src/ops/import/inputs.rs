//! The files that an import reads.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indicatif::ProgressBar;

use crate::agents;
use crate::ingest::containers::{self, container};
use crate::ingest::transcript::{Reader, Reading};
use crate::model::Time;
use crate::model::error::{Error, Result};
use crate::os::folders::{self, Folder, Found};

pub struct Request<'a> {
    pub paths: &'a [PathBuf],
    pub agents: bool,
    /// Leave out what is older, or undated.
    pub since: Option<Time>,
    pub dry_run: bool,
    /// Given the number of bytes to read, makes the bar that follows them.
    pub progress: &'a dyn Fn(u64) -> ProgressBar,
}

pub(super) enum Input {
    Stdin,
    Named(PathBuf),
    Inside { folder: Arc<Folder>, path: PathBuf, transcripts_only: bool },
}

impl Input {
    /// Absolute, or `-`.
    pub fn path(&self) -> PathBuf {
        match self {
            Self::Stdin => "-".into(),
            Self::Named(path) => folders::absolute(path),
            Self::Inside { folder, path, .. } => folder.path.join(path),
        }
    }

    /// The working folder that a transcript begins in, with the repository if it records one.
    pub fn recorded_repository(&self) -> Option<(String, String)> {
        let path = self.path();
        // A pipe can be read only once.
        if container(&path).is_some() || !path.is_absolute() || folders::is_irregular(&path) {
            return None;
        }
        let mut reader = Reader::new(self.open().ok()?, "", "").ok()?;
        while reader.cwd().is_none() && reader.next().is_some() && reader.may_be_transcript() {}
        Some((reader.cwd()?.to_owned(), reader.repository()?.to_owned()))
    }

    pub fn open(&self) -> Result<Box<dyn Read>> {
        let path = self.path();
        Ok(match self {
            _ if container(&path).is_some() => {
                Box::new(containers::open(&path).map_err(|e| Error::io("read", &path, &e))?)
            }
            Self::Stdin => Box::new(std::io::stdin()),
            Self::Named(path) => Box::new(folders::open_named(path)?),
            Self::Inside { folder, path, .. } => {
                Box::new(folder.read(path).map_err(|e| Error::io("read", &self.path(), &e))?)
            }
        })
    }
}

/// Every file to read, and their size. A path that does not open fails before anything is stored.
pub(super) fn inputs(
    request: &Request<'_>,
    warnings: &mut Vec<String>,
) -> Result<(Vec<Input>, u64)> {
    let (mut inputs, mut bytes, mut granted) = (Vec::new(), 0, Vec::new());
    for path in request.paths {
        if path == Path::new("-") {
            inputs.push(Input::Stdin);
        } else if folders::is_folder(path) {
            granted.push((Folder::grant(path).map_err(|e| Error::io("open", path, &e))?, false));
        } else {
            bytes += folders::size_of(path)?;
            inputs.push(Input::Named(path.clone()));
        }
    }
    for agent in agents::ALL.iter().filter(|_| request.agents) {
        for path in agent.transcript_folders()? {
            if folders::is_folder(&path) {
                granted
                    .push((Folder::grant(&path).map_err(|e| Error::io("open", &path, &e))?, true));
            } else if agent.container(&path).is_some() && !folders::is_missing(&path) {
                inputs.push(Input::Named(path));
            }
        }
    }
    for (folder, transcripts_only) in granted {
        let folder = Arc::new(folder);
        for entry in folder.walk() {
            let whole = folder.path.join(&entry.path);
            match entry.found {
                Found::File { bytes: size } if holds_lines(&whole) => {
                    bytes += size;
                    inputs.push(Input::Inside {
                        folder: folder.clone(),
                        path: entry.path,
                        transcripts_only,
                    });
                }
                Found::Link if holds_lines(&whole) || folders::is_folder(&whole) => {
                    warnings.push(format!("{} is a link, and was not followed", whole.display()));
                }
                Found::Unreadable(cause) => {
                    warnings.push(Error::io("read", &whole, &cause).message)
                }
                _ => {}
            }
        }
    }
    if inputs.is_empty() {
        warnings.push("no .jsonl file was found there".to_owned());
    }
    Ok((inputs, bytes))
}

/// Also `x.jsonl.zst`, `x.jsonl.superseded-1`, and what an agent renders as lines.
fn holds_lines(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    container(path).is_some()
        || !agents::ALL.iter().any(|agent| agent.is_side_file(&name))
            && name.split('.').skip(1).any(|ending| matches!(ending, "jsonl" | "ndjson"))
}
