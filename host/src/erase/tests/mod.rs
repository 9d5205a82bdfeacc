//! Sweeps of temporary folders.

mod databases;
mod files;
mod identity;
mod places;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::*;
use crate::text::finder::{Finder, Words};

const SECRET: &str = "plum-7Qx-harbor-5512";

struct Site {
    _temp: tempfile::TempDir,
    root: PathBuf,
    finder: Rc<Finder>,
}

fn findings(scan: &Scan) -> Vec<&findings::Findings> {
    scan.files.values().map(|file| &file.found).collect()
}

impl Site {
    fn new() -> Self {
        Self::seeking(SECRET)
    }

    fn seeking(words: &str) -> Self {
        let temp = tempfile::Builder::new().prefix("odd ?#%").tempdir().unwrap();
        let finder = Rc::new(Finder::new(&[Words::new(words.to_owned()).unwrap()]).unwrap());
        Self { root: temp.path().canonicalize().unwrap(), _temp: temp, finder }
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn grant(&self, folders: &[&str], skip: &[&str]) -> Places {
        let paths = |names: &[&str]| names.iter().map(|n| self.root.join(n)).collect::<Vec<_>>();
        Places::grant(&paths(folders), false, &paths(skip), &self.root.join("store")).unwrap()
    }

    fn scan(&self) -> Scan {
        scan(&self.grant(&[""], &[]), &*self.finder, Options::default())
    }

    fn plan(&self, places: Places) -> Erasure {
        let words = Selection::Words(Rc::clone(&self.finder));
        Erasure::plan(places, words, Items::default(), Options::default())
    }

    /// Gives the failures.
    fn sweep(&self) -> Vec<(PathBuf, Obstacle)> {
        let outcome = self.plan(self.grant(&[""], &[])).carry_out(BTreeMap::new(), None);
        outcome.failures.into_iter().collect()
    }

    /// Proves that `files` files hold the words, and that a sweep leaves none.
    fn erase(&self, files: usize) {
        let found = self.scan();
        assert_eq!(found.unreadable, [].into());
        assert_eq!(found.cleanable().filter(|(_, f)| f.found.matches > 0).count(), files);
        assert_eq!(self.sweep(), []);
        let after = self.scan();
        assert_eq!((self.names(&after), after.unreadable), (vec![], [].into()));
    }

    fn names(&self, found: &Scan) -> Vec<String> {
        found.files.keys().map(|path| self.name(path)).collect()
    }

    fn name(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap().display().to_string()
    }

    fn contents(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = fs::read_dir(&self.root).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    }

    fn holds(&self, text: &str) -> bool {
        let has = |bytes: &Vec<u8>| memchr::memmem::find(bytes, text.as_bytes()).is_some();
        self.contents().values().any(has)
    }
}
