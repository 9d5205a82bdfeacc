//! The only connection that efface opens.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};

use super::files::{Pinned, REPOSITORY};

const HUB: &str = "https://huggingface.co";

pub fn endpoint() -> String {
    let chosen = std::env::var("HF_ENDPOINT").ok().filter(|url| !url.trim().is_empty());
    chosen.as_deref().unwrap_or(HUB).trim().trim_end_matches('/').to_owned()
}

#[expect(
    deprecated,
    reason = "the files are public and pinned, and the other provider is a long C build"
)]
pub fn download(file: &Pinned) -> Result<impl Read + use<>, ureq::Error> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let agent = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_recv_response(Some(Duration::from_secs(120)))
        .timeout_recv_body(Some(Duration::from_secs(1800)))
        .build()
        .new_agent();
    let url = format!("{}/{REPOSITORY}/resolve/main/{}", endpoint(), file.path);
    Ok(agent.get(url).call()?.into_body().into_reader())
}
