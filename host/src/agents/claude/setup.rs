//! efface in Claude Code's settings and hooks.

use super::Claude;
use crate::agents::setup::Setup;

impl Setup for Claude {}
