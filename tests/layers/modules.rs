//! The host's files, and which of them uses an item of which, read with regular expressions.
//!
//! A name is followed through `use` lines to the file that defines it, so declaring a child and
//! re-exporting its items is no import. Method calls and items that macros define are not seen.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

static TESTS: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^(pub\S* )?mod tests \{"));
static COMMENT_OR_LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    regex(r##"//.*|\bb?r#"(?s:.*?)"#|\bb?r"[^"]*"|"(\\(?s:.)|[^"\\])*"|'(\\.|[^'\\])'"##)
});
static CHILD: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?m)^(#\[cfg\(test\)\]\n)?(?:pub\S* )?mod (\w+);"));
static USE: LazyLock<Regex> = LazyLock::new(|| regex(r"(pub\S* )?\buse ([^;]+);"));
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?m)^(?:\S+ )*?(?:(?:const )?fn|struct|enum|trait|type|const|static|macro_rules!) (\w+)",
    )
});
/// A path, a type or a constant, or a call. The group marks a field, a method or a definition.
static MENTION: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(\.\.|(\.|\bfn ))?\b(\w+(?:::\w+)+|[A-Z]\w*|\w+!?\()"));

pub struct Module {
    /// From the top of the source.
    pub file: PathBuf,
    /// The file without its tests.
    pub text: String,
    defined: BTreeSet<String>,
    /// Each name that a `use` brings in, or `*`, with its path.
    uses: Vec<(String, String)>,
    /// The paths in its code and in its private `use` lines.
    mentions: BTreeSet<String>,
}

impl Module {
    fn parse(file: PathBuf, text: String, code: &str) -> Self {
        let (mut uses, mut mentions) = (Vec::new(), BTreeSet::new());
        for found in USE.captures_iter(code) {
            for leaf in leaves(&found[2]) {
                let leaf = leaf.replace("::self", "");
                let last = (&*leaf, leaf.rsplit("::").next().unwrap());
                let (path, name) = leaf.split_once(" as ").unwrap_or(last);
                uses.push((name.to_owned(), path.trim_end_matches("::*").to_owned()));
                if found.get(1).is_none() {
                    mentions.insert(path.to_owned());
                }
            }
        }
        let body = USE.replace_all(code, "");
        let paths = MENTION.captures_iter(&body).filter(|found| found.get(2).is_none());
        mentions.extend(paths.map(|found| found[3].trim_end_matches(['!', '(']).to_owned()));
        let defined = DEFINITION.captures_iter(code).map(|found| found[1].to_owned()).collect();
        Self { file, text, defined, uses, mentions }
    }
}

/// Expands the braces of a `use` line.
fn leaves(tree: &str) -> Vec<String> {
    let (mut prefixes, mut leaves) = (Vec::new(), Vec::new());
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let name = piece.trim_end_matches(['{', '}', ',']).trim();
        if piece.ends_with('{') {
            prefixes.push(name);
        } else if !name.is_empty() {
            leaves.push(prefixes.concat() + name);
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    leaves
}

/// Every module that is no test, by its path from `crate`.
pub struct Modules(BTreeMap<String, Module>);

/// For each file, the others that it imports, each with one of the items.
pub type Imports<'a> = BTreeMap<&'a Path, BTreeMap<&'a Path, &'a str>>;

impl Modules {
    pub fn read(source: &Path) -> Self {
        let mut modules = BTreeMap::new();
        let mut unread = vec![("crate".to_owned(), PathBuf::from("main.rs"))];
        while let Some((path, file)) = unread.pop() {
            let text = fs::read_to_string(source.join(&file)).unwrap();
            let text = TESTS.split(&text).next().unwrap();
            let code = COMMENT_OR_LITERAL.replace_all(text, "");
            for child in CHILD.captures_iter(&code).filter(|child| child.get(1).is_none()) {
                let child = format!("{path}::{}", &child[2]);
                let stem: PathBuf = child.split("::").skip(1).collect();
                let files = [stem.with_extension("rs"), stem.join("mod.rs")];
                let file = files.into_iter().find(|file| source.join(file).exists());
                unread.push((child, file.unwrap()));
            }
            modules.insert(path, Module::parse(file, text.to_owned(), &code));
        }
        Self(modules)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Module> {
        self.0.values()
    }

    pub fn imports(&self) -> Imports<'_> {
        let mut imports = Imports::new();
        for (path, module) in &self.0 {
            let others = imports.entry(&module.file).or_default();
            for mention in &module.mentions {
                others.extend(self.definer(path, mention, 0).map(|file| (file, mention.as_str())));
            }
            others.remove(module.file.as_path());
        }
        imports
    }

    /// The file that defines the item which `path` names inside `scope`. A module is no item.
    fn definer(&self, scope: &str, path: &str, detours: usize) -> Option<&Path> {
        // Globs can lead back to where they began, and `use a::a` seems to.
        let module = self.0.get(scope).filter(|_| detours < 6)?;
        let (first, rest) = path.split_once("::").unwrap_or((path, ""));
        let inner = match first {
            "crate" => "crate".to_owned(),
            "self" => scope.to_owned(),
            "super" => scope.rsplit_once("::")?.0.to_owned(),
            child => format!("{scope}::{child}"),
        };
        if !rest.is_empty() && self.0.contains_key(&inner) {
            return self.definer(&inner, rest, detours);
        }
        if module.defined.contains(first) {
            return Some(&module.file);
        }
        if let Some((_, target)) = module.uses.iter().find(|(name, _)| name == first) {
            return self.definer(scope, &format!("{target}{}", &path[first.len()..]), detours + 1);
        }
        let mut globs = module.uses.iter().filter(|(name, _)| name == "*");
        globs.find_map(|(_, glob)| self.definer(scope, &format!("{glob}::{path}"), detours + 1))
    }
}
