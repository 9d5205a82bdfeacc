//! Installing and removing the model for search by meaning, and embedding what has no vector yet.

use std::io::Read;
use std::path::Path;

use indicatif::ProgressBar;
use serde::Serialize;

use crate::meaning::files::{self, Pinned};
use crate::meaning::{self, Encoder, Use, passages};
use crate::model::error::{Code, Error, Result};
use crate::model::{Scope, SourceId};
use crate::os::fail_point;
use crate::os::folders::{self, Folder};
use crate::store::{Embedded, Store};

/// The sources of one transaction: at most this much is lost if the work is cut off.
const BATCH: usize = 32;

#[derive(Serialize)]
pub struct ModelStatus {
    pub model: &'static str,
    pub installed: bool,
    /// Why an installed one cannot be used.
    pub fault: Option<String>,
    pub folder: String,
    /// Sources with a vector, and without. Actions get none.
    pub indexed: u64,
    pub missing: u64,
    /// What this run embedded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub added: Option<u64>,
}

pub fn status(store: &Store) -> Result<ModelStatus> {
    let home = store.home();
    let (all, indexed) =
        store.read(|| Ok((store.count_sources(Scope::All)?, store.embedded()?.count())))?;
    let fault = files::hashed(home).err().map(|error| error.message);
    Ok(ModelStatus {
        model: files::REPOSITORY,
        installed: !files::is_absent(home) && fault.is_none(),
        fault,
        folder: files::folder(home).display().to_string(),
        indexed,
        missing: all.saturating_sub(indexed),
        added: None,
    })
}

/// `from` is a copy of the model's repository. Nothing is kept unless both files are right.
pub fn install(store: &Store, from: Option<&Path>, bar: &ProgressBar) -> Result<ModelStatus> {
    if !matches!(files::hashed(store.home()), Ok(Some(_))) {
        bar.set_length(files::ALL.iter().map(|file| file.bytes).sum());
        let contents = files::ALL.iter().map(|file| fetch(file, from, bar));
        let contents = contents.collect::<Result<Vec<_>>>().inspect(|_| bar.finish_and_clear())?;
        let path = files::folder(store.home());
        let failed = |cause| Error::io("write to", &path, &cause);
        let folder = Folder::create_private(&path).map_err(failed)?;
        for (file, content) in files::ALL.iter().zip(contents) {
            file.put(&folder, &content).map_err(failed)?;
        }
    }
    status(store)
}

fn fetch(file: &Pinned, from: Option<&Path>, bar: &ProgressBar) -> Result<Vec<u8>> {
    let unreachable = |cause: &dyn std::fmt::Display| {
        let hint = "Nothing was installed. Try again, set HF_ENDPOINT to a mirror, or give a copy of \
                    the model's repository with --from.";
        let host = meaning::endpoint();
        let host = host.rsplit('@').next().unwrap_or_default();
        Error::new(Code::Io, format!("could not get {} from {host}: {cause}", file.path), hint)
    };
    let content = match from.map(|folder| folder.join(file.path)) {
        Some(path) => {
            let input: Box<dyn Read> = Box::new(folders::open_named(&path)?);
            file.content(bar.wrap_read(input)).map_err(|cause| Error::io("read", &path, &cause))?
        }
        None => {
            let input = meaning::download(file).map_err(|cause| unreachable(&cause))?;
            file.content(bar.wrap_read(input)).map_err(|cause| unreachable(&cause))?
        }
    };
    content.ok_or_else(|| {
        let hint = format!(
            "Nothing was installed. Get the whole file from {}; a git clone has it only with LFS.",
            files::REPOSITORY
        );
        Error::input(format!("{} does not have the pinned hash", file.path), hint)
    })
}

/// The vectors go too, since nothing else can use them.
pub fn remove(store: &Store) -> Result<ModelStatus> {
    let path = files::folder(store.home());
    if !folders::is_missing(&path) {
        let removed = Folder::grant(&path).and_then(|folder| folder.dir.remove_open_dir_all());
        removed.map_err(|cause| Error::io("remove", &path, &cause))?;
    }
    store.write(|| store.drop_all_vectors())?;
    store.clear()?;
    status(store)
}

/// Newest first, on every core.
pub fn index(store: &Store, bar: &ProgressBar) -> Result<ModelStatus> {
    let encoder = Encoder::load(store.home(), Use::Bulk)?.ok_or_else(|| {
        let hint = "Run `efface model install`. Search by words needs no model and no index.";
        Error::usage("no model is installed", hint)
    })?;
    let (missing, mut added) = (store.unembedded(Scope::All)?, 0);
    bar.set_length(missing.len() as u64);
    let cores = meaning::cores();
    for ids in missing.chunks(BATCH * cores) {
        let batch = Batch::read(store, ids)?;
        added += batch.embed(&encoder, cores)?.write(store)?;
        bar.inc(ids.len() as u64);
    }
    bar.finish_and_clear();
    Ok(ModelStatus { added: Some(added), ..status(store)? })
}

/// Sources on their way to vectors. No transaction is open meanwhile, so a forget need not wait.
pub struct Batch {
    sources: Vec<Embedded>,
    passages: Vec<(usize, String)>,
}

impl Batch {
    pub fn read(store: &Store, ids: &[SourceId]) -> Result<Self> {
        let mut batch = Self { sources: Vec::new(), passages: Vec::new() };
        store.read(|| {
            for &id in ids {
                let Some(source) = store.source(Scope::All, id)? else { continue };
                let (text, at) = (store.source_text(id)?, batch.sources.len());
                let parts = passages(&text, source.author).into_iter();
                batch.passages.extend(parts.map(|part| (at, text[part].to_owned())));
                batch.sources.push(Embedded { id, edition: source.edition, signs: Vec::new() });
            }
            Ok(())
        })?;
        Ok(batch)
    }

    pub fn embed(mut self, encoder: &Encoder, cores: usize) -> Result<Self> {
        let texts = Vec::from_iter(self.passages.iter().map(|(_, text)| &**text));
        let vectors = encoder.encode_all(&texts, cores)?;
        for ((at, _), vector) in self.passages.drain(..).zip(vectors) {
            self.sources[at].signs.push(vector.signs());
        }
        fail_point::reach("vectors-made");
        Ok(self)
    }

    /// Returns how many sources got their vectors.
    pub fn write(self, store: &Store) -> Result<u64> {
        store.write(|| store.add_vectors(&self.sources))
    }
}
