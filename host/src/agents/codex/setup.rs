//! efface in Codex's settings and hooks.

use super::Codex;
use crate::agents::setup::Setup;

impl Setup for Codex {}
