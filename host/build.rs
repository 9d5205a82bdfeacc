//! Compiles the committed component to machine code, so that the program needs no compiler.

#![allow(clippy::disallowed_methods, reason = "the build script is no part of the program")]

#[path = "src/sandbox/config.rs"]
mod config;

use std::path::Path;
use std::{env, fs};

use sha2::{Digest, Sha256};
use wasmtime::{Engine, Result};

const COMPONENT: &str = "host/component/efface.wasm";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={COMPONENT}");
    let component = fs::read(COMPONENT)?;
    println!("cargo::rustc-env=COMPONENT_SHA256={}", hex::encode(Sha256::digest(&component)));

    // Clippy builds no program, and so can check one for a target that Cranelift was built without.
    let compiled = if cfg!(clippy) { Vec::new() } else { compile(&component)? };
    fs::write(Path::new(&env::var("OUT_DIR")?).join("efface.cwasm"), compiled)?;
    Ok(())
}

fn compile(component: &[u8]) -> Result<Vec<u8>> {
    let mut config = config::config();
    // Naming the target keeps this machine's CPU features out of code that may run on another.
    config.target(&env::var("TARGET")?)?;
    Engine::new(&config)?.precompile_component(component)
}
