//! Builds a real component from a few lines of WAT and the plans that it is to hand over.

use wasmtime::Engine;
use wasmtime::component::Component;
use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};
use wit_parser::Resolve;

use super::scene::honest_plan;
use crate::model::RecordId;
use crate::model::error::Result;
use crate::model::plan::{Effect, Plan};
use crate::sandbox::bindings::{Cross, types};
use crate::sandbox::config::config;
use crate::sandbox::guest::Guest;

const PLAN_AT: u32 = 1024;
const OTHER_PLAN_AT: u32 = 2048;

const WASI: &str = "package wasi:random@0.2.0; interface random { get-random-u64: func() -> u64; }";
const WASI_IMPORT: &str =
    r#"(import "wasi:random/random@0.2.0" "get-random-u64" (func $random (result i64)))"#;
/// The encoder leaves out the imports that a module does not use.
const WORLD: &str = "package efface:test;
    world hostile { include efface:forget/guest@1.0.0; import wasi:random/random@0.2.0; }";

/// The parts of `guest.wat` that differ between guests.
#[derive(Clone)]
pub struct Kit {
    pub plan: Plan,
    pub other_plan: Plan,
    /// Leaves the address of a plan on the stack.
    pub preview: &'static str,
    pub forget: &'static str,
    pub imports_wasi: bool,
}

impl Kit {
    pub fn honest() -> Self {
        Self {
            plan: honest_plan(),
            other_plan: Plan::default(),
            preview: "(global.get $plan)",
            forget: "(call $ask_and_commit (local.get $prompt))",
            imports_wasi: false,
        }
    }

    pub fn forgetting(forget: &'static str) -> Self {
        Self { forget, ..Self::honest() }
    }

    pub fn previewing(preview: &'static str) -> Self {
        Self { preview, ..Self::honest() }
    }

    pub fn planning(alter: impl FnOnce(&mut Plan)) -> Self {
        let mut kit = Self::honest();
        alter(&mut kit.plan);
        kit
    }

    pub fn link(&self) -> Result<Guest> {
        let text = include_str!("guest.wat")
            .replace("{imports}", if self.imports_wasi { WASI_IMPORT } else { "" })
            .replace("{plan_at}", &PLAN_AT.to_string())
            .replace("{other_plan_at}", &OTHER_PLAN_AT.to_string())
            .replace("{plan}", &lower(&self.plan, PLAN_AT))
            .replace("{other_plan}", &lower(&self.other_plan, OTHER_PLAN_AT))
            .replace("{preview}", self.preview)
            .replace("{forget}", self.forget);
        let component = wrap(wat::parse_str(text).unwrap());
        Guest::link(&Component::new(&Engine::new(&config()).unwrap(), component).unwrap())
    }
}

fn wrap(mut module: Vec<u8>) -> Vec<u8> {
    let mut resolve = Resolve::default();
    resolve.push_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/wit")).unwrap();
    resolve.push_str("wasi.wit", WASI).unwrap();
    let package = resolve.push_str("hostile.wit", WORLD).unwrap();
    let world = resolve.select_world(&[package], None).unwrap();
    embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8).unwrap();
    ComponentEncoder::default().validate(true).module(&module).unwrap().encode().unwrap()
}

/// `ok(plan)` as it lies in memory from `at`, written as a WAT string.
fn lower(plan: &Plan, at: u32) -> String {
    let lists: [Vec<Vec<u32>>; 5] = [
        plan.sources.iter().map(|id| vec![id.0]).collect(),
        plan.records.iter().map(|id| vec![id.0]).collect(),
        plan.cuts.iter().map(|cut| vec![cut.source.0, cut.span.start, cut.span.end]).collect(),
        plan.lost.iter().map(|id| vec![id.0]).collect(),
        plan.effects.iter().map(effect_words).collect(),
    ];
    let mut words = vec![0; 1 + 2 * lists.len()];
    for (index, list) in lists.iter().enumerate() {
        words[1 + 2 * index] = at + 4 * words.len() as u32;
        words[2 + 2 * index] = list.len() as u32;
        words.extend(list.iter().flatten());
    }
    words.iter().flat_map(|word| word.to_le_bytes()).map(|byte| format!("\\{byte:02x}")).collect()
}

fn effect_words(effect: &Effect) -> Vec<u32> {
    let types::Effect { record, before, after, ground, .. } = effect.cross();
    let cases = u32::from_le_bytes([before as u8, after as u8, ground as u8, 0]);
    let link = |id: Option<RecordId>| id.map_or([0, 0], |id| [1, id.0]);
    [[record, cases], link(effect.supersedes), link(effect.holder)].concat()
}
