//! The files that efface hands to other runtimes, and what each component's bytes say of it.

use serde::Serialize;
use sha2::{Digest, Sha256};
use wasmparser::{Parser, Payload};

use super::budget::Budget;
use crate::model::error::{Error, Result};

#[derive(Clone, Copy)]
pub struct Shipped {
    pub name: &'static str,
    pub bytes: &'static [u8],
}

macro_rules! shipped {
    ($folder:literal, $name:literal) => {
        Shipped { name: $name, bytes: include_bytes!(concat!($folder, $name)) }
    };
}

/// The build script compiles this same file into the code that the program runs.
pub const GUEST: Shipped = shipped!("../../component/", "efface.wasm");
pub const JUDGE: Shipped = shipped!("../../component/", "efface-judge.wasm");
pub const CASES: Shipped = shipped!("../../component/", "cases.json");
pub const WIT: [Shipped; 3] = [
    shipped!("../../../", "wit/imports.wit"),
    shipped!("../../../", "wit/types.wit"),
    shipped!("../../../", "wit/world.wit"),
];

#[derive(Serialize)]
pub struct Description {
    pub file: &'static str,
    pub sha256: String,
    pub size: u64,
    pub package: &'static str,
    pub version: &'static str,
    pub imports: Vec<&'static str>,
    pub exports: Vec<&'static str>,
}

pub fn describe(component: Shipped) -> Result<Description> {
    let (imports, exports) = names(component.bytes).map_err(Error::internal)?;
    let (package, version) = (exports.iter())
        .find_map(|name| Some((name.split_once('/')?.0, name.split_once('@')?.1)))
        .ok_or_else(|| Error::internal("the component exports no versioned interface"))?;
    Ok(Description {
        file: component.name,
        sha256: hex::encode(Sha256::digest(component.bytes)),
        size: component.bytes.len() as u64,
        package,
        version,
        imports,
        exports,
    })
}

/// The outermost imports and exports. What is nested inside can reach no further than those.
fn names(component: &[u8]) -> wasmparser::Result<(Vec<&str>, Vec<&str>)> {
    let (mut imports, mut exports, mut depth) = (Vec::new(), Vec::new(), 0);
    for payload in Parser::new(0).parse_all(component) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    imports.push(import?.name.name);
                }
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    exports.push(export?.name.name);
                }
            }
            _ => {}
        }
    }
    Ok((imports, exports))
}

/// What this program allows one call. An item is a source, a record or a citation.
#[derive(Serialize)]
pub struct Limits {
    pub memory_bytes: Limit,
    pub fuel: Limit,
}

#[derive(Serialize)]
pub struct Limit {
    pub base: u64,
    pub per_item: u64,
}

pub fn limits() -> Limits {
    let limit = |of: fn(Budget) -> u64| {
        let base = of(Budget::for_items(0));
        Limit { base, per_item: of(Budget::for_items(1)) - base }
    };
    Limits { memory_bytes: limit(|all| all.memory_bytes as u64), fuel: limit(|all| all.fuel) }
}
