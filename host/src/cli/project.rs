//! `efface project`.

use clap::Subcommand;

use super::output::Output;
use crate::model::error::Result;
use crate::ops::{Context, project};

#[derive(Subcommand)]
pub enum Command {
    /// Show its names, remotes and folders, and the projects that may be the same
    #[command(after_help = "Examples:\n  efface project show\n  efface project show shop")]
    Show {
        /// A project's name or folder [default: this one]
        #[arg(value_name = "PROJECT")]
        name: Option<String>,
    },
    /// Give it another name. The old one still finds it
    #[command(
        allow_missing_positional = true,
        after_help = "Examples:\n  efface project rename storefront\n  efface project rename shop storefront"
    )]
    Rename {
        /// A project's name or folder [default: this one]
        #[arg(value_name = "PROJECT")]
        old: Option<String>,
        /// The new name
        name: String,
    },
    /// Move all of one project into another. This cannot be undone
    #[command(after_help = "Example:\n  efface project merge old-shop ~/work/shop")]
    Merge {
        /// The name or folder of the project that goes
        from: String,
        /// That of the project that stays
        into: String,
    },
}

pub fn run(context: &Context, command: Command, output: Output) -> Result<u8> {
    let store = &context.store;
    let named = |name: Option<String>| {
        name.map_or(Ok(context.project.clone()), |name| Context::project_named(store, &name))
    };
    match command {
        Command::Show { name } => output.print(&project::show(store, named(name)?)?),
        Command::Rename { old, name } => {
            output.print(&project::rename(context, named(old)?, &name)?)
        }
        Command::Merge { from, into } => output.print(&project::merge(context, &from, &into)?),
    }
}
