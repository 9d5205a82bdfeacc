//! Registering efface in an agent's settings files. The agent's own program is never run.

mod edit;
mod entries;
mod json;
mod launch;
mod notes;
mod plugin;
mod program;
mod registration;
mod settings;
mod toml;

pub use self::edit::{Change, Edit, Part};
pub use self::launch::{Launch, quoted};
pub use self::program::is_on_path;
pub use self::registration::{HookStatus, is_installed};
pub use self::settings::{Settings, is_set_up};
pub use self::toml::lines_of as toml_lines;
