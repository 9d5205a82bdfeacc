//! The names of repositories on servers, as `host/path`, and when two of them are one.

/// Hosts that are another one's door for SSH or the web.
const DOORS: &[&str] = &["ssh.", "altssh.", "www."];

pub struct Remote<'a> {
    pub host: String,
    pub path: &'a str,
    /// Then the host may be an alias in the owner's SSH settings.
    pub is_ssh: bool,
}

impl<'a> Remote<'a> {
    /// Any spelling of a URL, without its credentials and its port. `None` for a local path.
    pub fn parse(url: &'a str) -> Option<Self> {
        let (scheme, (authority, path)) = match url.split_once("://") {
            Some(("file", _)) => return None,
            // A password may hold a slash, so the credentials go before the path is split off.
            Some((scheme, rest)) => (scheme, rest.rsplit('@').next()?.split_once('/')?),
            None => ("ssh", url.split_once(':').filter(|(host, _)| !host.contains('/'))?),
        };
        let host = authority.rsplit('@').next()?;
        let host = match host.rsplit_once(':') {
            Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => name,
            _ => host,
        };
        let path = path.split(['?', '#']).next()?.trim_matches('/');
        let path = path.strip_suffix(".git").unwrap_or(path);
        Some(Self { host: host.to_lowercase(), path, is_ssh: scheme.contains("ssh") })
    }

    pub fn name(&self) -> String {
        format!("{}/{}", self.host, self.path)
    }
}

/// Equal for all names of one repository. A folder's path is its own key.
pub fn remote_key(name: &str) -> String {
    let lower = name.to_lowercase();
    let Some((host, path)) = lower.split_once('/').filter(|(host, _)| !host.is_empty()) else {
        return name.to_owned();
    };
    let door = DOORS.iter().find_map(|door| host.strip_prefix(door).filter(|h| h.contains('.')));
    let (host, path) = (door.unwrap_or(host), path.strip_suffix(".git").unwrap_or(path));
    let owner = match host.strip_suffix(".visualstudio.com") {
        None if host != "dev.azure.com" => return format!("{host}/{path}"),
        owner => owner.filter(|owner| *owner != "vs-ssh"),
    };
    let is_name = |part: &&str| !["v3", "_git", "_ssh", "defaultcollection"].contains(part);
    let mut parts: Vec<&str> = owner.into_iter().chain(path.split('/').filter(is_name)).collect();
    // A repository that is called like its Azure project may be named without that.
    if parts.len() == 3 && parts[1] == parts[2] {
        parts.pop();
    }
    format!("dev.azure.com/{}", parts.join("/"))
}

/// Whether the two are one, or would be if a host is an alias that no settings explain.
pub fn may_be_one_remote(a: &str, b: &str) -> bool {
    let (a, b) = (remote_key(a), remote_key(b));
    let parts = a.split_once('/').zip(b.split_once('/'));
    a == b
        || parts.is_some_and(|((a, own), (b, other))| {
            own == other && (may_be_alias(a, b) || may_be_alias(b, a))
        })
}

/// As people name them: `work`, `github.work` or `github.com-work` for `github.com`.
pub fn may_be_alias(alias: &str, host: &str) -> bool {
    let first = |name: &'_ str| name.split(['.', '-']).next().map(str::to_owned);
    let is_extended =
        alias.strip_prefix(host).is_some_and(|rest| rest.starts_with(['.', '-', '_']));
    let is_short =
        alias.matches('.').count() == 1 && !alias.ends_with(".com") && first(alias) == first(host);
    !alias.is_empty() && !host.is_empty() && (!alias.contains('.') || is_extended || is_short)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(url: &str) -> String {
        remote_key(&Remote::parse(url).unwrap().name())
    }

    #[test]
    fn every_spelling_of_a_remote_has_one_key() {
        for url in [
            "https://example.com/acme/shop.git",
            "https://me:p/w@Example.com:443/Acme/Shop/",
            "git@example.com:acme/shop.git",
            "ssh://git@ssh.example.com:443/acme/shop",
        ] {
            assert_eq!(key(url), "example.com/acme/shop", "{url}");
        }
        for url in [
            "https://acme@dev.azure.com/acme/retail/_git/shop",
            "git@ssh.dev.azure.com:v3/acme/retail/shop",
            "https://acme.visualstudio.com/DefaultCollection/retail/_git/shop",
            "acme@vs-ssh.visualstudio.com:v3/acme/retail/shop",
        ] {
            assert_eq!(key(url), "dev.azure.com/acme/retail/shop", "{url}");
        }
        assert!(Remote::parse("../shop").is_none());
        assert_ne!(remote_key("/work/Shop"), remote_key("/work/shop"));
    }

    #[test]
    fn only_a_host_that_reads_as_an_alias_leaves_doubt() {
        let is_doubt = |name| may_be_one_remote(name, "github.com/acme/shop");
        assert!(
            ["work/acme/shop", "github.work/acme/shop", "github.com-2/acme/shop"]
                .iter()
                .all(|n| is_doubt(n))
        );
        for name in
            ["gitlab.com/acme/shop", "github.acme.com/acme/shop", "work/acme/x", "/acme/shop"]
        {
            assert!(!is_doubt(name), "{name}");
        }
    }
}
