//! Gets axe-core, the script with which the browser tests check accessibility.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::http::download;
use crate::files::integrity;
use crate::process::run;

const PACKAGE: &str = "axe-core@4.14.1";
const SCRIPT: &str = "axe.min.js";
const SCRIPT_HASH: &str = "sha256-KTSJmUUM3yhJqOcLeRL8LahahJ2jnA0NU5T1HUqe2Vw=";
/// A content delivery network that serves single files of JavaScript packages.
const CDN: &str = "https://cdn.jsdelivr.net/npm";

/// Puts `axe.min.js` in `folder`, unless it is there. Where npm is installed it is asked first, because it
/// knows the local mirror on a closed network.
pub fn install(folder: &Path) -> Result<()> {
    install_checked(&folder.join(SCRIPT), SCRIPT_HASH, || {
        through_npm().or_else(|_| download(&format!("{CDN}/{PACKAGE}/{SCRIPT}")))
    })
    .context("The tests of accessibility need axe-core")
}

fn install_checked(path: &Path, hash: &str, fetch: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
    if fs::read(path).is_ok_and(|script| integrity(&script) == hash) {
        return Ok(());
    }
    let script = fetch()?;
    ensure!(integrity(&script) == hash, "The download does not match its checksum");
    Ok(fs::write(path, script)?)
}

fn through_npm() -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir()?;
    let arguments = ["install", "--silent", "--no-save", "--ignore-scripts", PACKAGE, "--prefix"];
    run(Command::new("npm").args(arguments).arg(scratch.path()))?;
    Ok(fs::read(scratch.path().join("node_modules/axe-core").join(SCRIPT))?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::http::serve;

    #[test]
    fn only_the_pinned_script_is_kept_and_it_is_downloaded_once() {
        let host = tempfile::tempdir().unwrap();
        fs::write(host.path().join("right.js"), "axe").unwrap();
        fs::write(host.path().join("wrong.js"), "Please log in").unwrap();
        let address = serve(host.path());
        let tools = tempfile::tempdir().unwrap();
        let script = tools.path().join(SCRIPT);
        let install_from = |name: &str| {
            install_checked(&script, &integrity(b"axe"), || download(&format!("{address}/{name}")))
        };

        assert!(install_from("missing.js").unwrap_err().to_string().contains("Cannot download"));
        assert!(install_from("wrong.js").unwrap_err().to_string().contains("checksum"));
        assert!(!script.exists());
        install_from("right.js").unwrap();
        install_from("missing.js").unwrap();
        assert_eq!(fs::read(&script).unwrap(), b"axe");
    }
}
