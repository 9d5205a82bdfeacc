//! Keeping a forgotten project's tombstones in force under each of its names, without the names.
//!
//! The origin of a source line or an excerpt hashes one identity of its project. So when a project
//! with several names is erased, its identities are kept encrypted under each name. Only a later
//! project that has one of those names can read them.

use std::collections::BTreeSet;

use super::registry::{Entry, stored_name};
use crate::model::error::Result;
use crate::model::{Origin, Project, ProjectId, remote_key};
use crate::store::Store;

/// The identities are padded to a multiple of this, and follow a nonce of this length.
const BLOCK: usize = 32;

impl Store {
    /// Each identity under which an item of this project may have been stored or forgotten, its
    /// present one first.
    pub fn origin_names(&self, project: &Project) -> Result<Vec<String>> {
        let (registry, traces) = (self.registry()?, &project.traces);
        let entry = registry.find(project).and_then(|id| registry.projects.get(&id));
        let root = traces.root.iter().map(|root| root.to_string_lossy().into_owned());
        let on_disk = traces.released.iter().chain(&traces.claimed_by).chain(&traces.remotes);
        let mut names: BTreeSet<String> = on_disk.cloned().chain(root).collect();
        names.extend(entry.iter().flat_map(|entry| entry.identities()).cloned());
        let locks = names
            .iter()
            .chain([&project.identity])
            .cloned()
            .chain(entry.into_iter().flat_map(locks_of));
        let mut pending: Vec<String> = locks.collect();
        // What was unsealed may be the name of a project that was forgotten before that one.
        while let Some(name) = pending.pop() {
            let key = remote_key(&stored_name(name));
            let sql = "SELECT names FROM sealed_names WHERE lock = ?1";
            for sealed in self.values::<Vec<u8>>(sql, [lock(&key)])? {
                let Some((nonce, body)) = sealed.split_first_chunk() else { continue };
                let text = String::from_utf8_lossy(&cipher(&key, nonce, body)).into_owned();
                let unsealed = text.split('\0').filter(|name| !name.is_empty()).map(str::to_owned);
                pending.extend(unsealed.filter(|name| names.insert(name.clone())));
            }
        }
        names.remove(&project.identity);
        Ok([project.identity.clone()].into_iter().chain(names).collect())
    }

    /// Call before the project is erased. It keeps nothing if no origin can depend on a name.
    pub fn seal_names(&self, id: ProjectId) -> Result<()> {
        let sql =
            "SELECT EXISTS (SELECT 1 FROM forgotten WHERE project = ?1 AND origin IS NOT NULL)
                       OR EXISTS (SELECT 1 FROM sources s WHERE project = ?1 AND name IS NOT NULL
                           AND (SELECT agent FROM sessions WHERE id = s.session) IS NULL)";
        let registry = self.registry()?;
        let Some(entry) =
            registry.projects.get(&id).filter(|_| self.count(sql, [id]).is_ok_and(|n| n > 0))
        else {
            return Ok(());
        };
        for name in BTreeSet::from_iter(locks_of(entry)) {
            let others =
                Vec::from_iter(entry.identities().filter(|other| **other != name).cloned());
            if !others.is_empty() {
                let (key, Origin(nonce), mut text) =
                    (remote_key(&name), Origin::random()?, others.join("\0").into_bytes());
                text.resize(text.len().next_multiple_of(2 * BLOCK), 0);
                let sealed = [&nonce[..], &cipher(&key, &nonce, &text)].concat();
                self.run(
                    "INSERT INTO sealed_names (lock, names) VALUES (?1, ?2)",
                    (lock(&key), sealed),
                )?;
            }
        }
        Ok(())
    }
}

fn locks_of(entry: &Entry) -> impl Iterator<Item = String> {
    entry
        .names()
        .cloned()
        .chain(entry.folders().map(|folder| folder.to_string_lossy().into_owned()))
}

fn lock(key: &str) -> Origin {
    Origin::of(&["sealed-names", key])
}

/// SHA-256 in counter mode, which both seals and opens.
fn cipher(key: &str, nonce: &[u8; BLOCK], bytes: &[u8]) -> Vec<u8> {
    let nonce = hex::encode(nonce);
    let stream =
        (0_u32..).flat_map(|block| Origin::of(&["seal", key, &nonce, &block.to_string()]).0);
    bytes.iter().zip(stream).map(|(byte, pad)| byte ^ pad).collect()
}
