//! Downloads a tool.

use std::time::Duration;

use anyhow::{Context, Result};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

/// The largest download, Chrome, has about 200 MB.
const MAX_BYTES: u64 = 1_000_000_000;
const STALL_LIMIT: Duration = Duration::from_secs(60);

pub fn download(url: &str) -> Result<Vec<u8>> {
    eprintln!("Downloading {url}");
    let agent = Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_connect(Some(STALL_LIMIT))
        .timeout_per_read(Some(STALL_LIMIT))
        .build()
        .new_agent();
    let bytes = agent
        .get(url)
        .call()
        .and_then(|response| response.into_body().into_with_config().limit(MAX_BYTES).read_to_vec());
    bytes.with_context(|| format!("Cannot download {url}"))
}

/// Serves a folder on loopback until the tests end, and returns its address.
#[cfg(test)]
pub fn serve(folder: &std::path::Path) -> String {
    let listener = brittle_net::listen(([127, 0, 0, 1], 0).into()).unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let folder = folder.to_owned();
    std::thread::spawn(move || brittle_net::serve(listener, &folder));
    address
}
