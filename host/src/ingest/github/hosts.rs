//! The hosts that `gh` is set up for. Given any other, it would send that an enterprise token.

use crate::model::may_be_alias;
use crate::os::folders::{known, settings};

pub struct Hosts(Vec<String>);

impl Hosts {
    /// github.com, `GH_HOST`, and the hosts in `gh`'s settings.
    pub fn configured() -> Self {
        let folder = known::variable("GH_CONFIG_DIR")
            .or_else(|| Some(known::variable("XDG_CONFIG_HOME")?.join("gh")))
            .or_else(|| Some(known::user_home().ok()?.join(".config/gh")));
        let text = folder
            .and_then(|folder| settings::read(&folder.join("hosts.yml")).ok()?)
            .unwrap_or_default();
        let lines = text
            .trim_start_matches('\u{feff}')
            .lines()
            .filter(|line| !line.starts_with([' ', '\t', '#']));
        let listed = lines
            .filter_map(|line| Some(line.split_once(':')?.0.trim_matches(['"', '\'']).to_owned()));
        let chosen = std::env::var("GH_HOST").into_iter().chain(["github.com".to_owned()]);
        Self(chosen.chain(listed).map(|host| host.to_lowercase()).collect())
    }

    pub fn has(&self, host: &str) -> bool {
        self.0.iter().any(|own| own == host)
    }

    /// Whether it reads as an SSH alias for one of them, which `gh` may be able to look up.
    pub fn may_have(&self, alias: &str) -> bool {
        self.0.iter().any(|own| may_be_alias(alias, own))
    }
}
