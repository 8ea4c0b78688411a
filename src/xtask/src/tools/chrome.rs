//! Finds Chromium or Chrome with a driver of the same version, or else installs the two.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::chrome_for_testing;
use crate::process::{is_root, run};

/// Names on `PATH`, and the places where macOS has the browsers.
const BROWSERS: [&str; 7] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/// A browser, and a ChromeDriver that can drive it.
#[derive(Debug, PartialEq)]
pub struct Chrome {
    /// Without it, the driver looks for its browser itself.
    pub browser: Option<PathBuf>,
    pub driver: PathBuf,
}

/// Takes the first of these that works:
///
/// 1. the driver that `CHROMEDRIVER` names, with the browser that `CHROME` names, if any;
/// 2. a browser and a driver on `PATH` whose versions match;
/// 3. Debian's packages, if this is Debian and they can be installed without a password;
/// 4. Chrome for Testing, which is downloaded into `tools` once.
pub fn find_or_install(tools: &Path) -> Result<Chrome> {
    let named_browser = env::var_os("CHROME").map(PathBuf::from);
    if let Some(driver) = env::var_os("CHROMEDRIVER") {
        run(Command::new(&driver).arg("--version")).context("CHROMEDRIVER must name a ChromeDriver")?;
        return Ok(Chrome { browser: named_browser, driver: driver.into() });
    }
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    if let Some(browser) = named_browser {
        return matching_pair(&[browser], &folders).context(
            "No chromedriver on PATH has the version of the browser in CHROME. Name one in CHROMEDRIVER",
        );
    }
    let installed = || matching_pair(&BROWSERS.map(PathBuf::from), &folders);
    if let Some(chrome) = installed() {
        return Ok(chrome);
    }
    if is_debian() && is_root() {
        match install_debian_packages().and_then(|()| installed().context("they are not on PATH")) {
            Ok(chrome) => return Ok(chrome),
            Err(error) => eprintln!("Debian’s Chromium and its driver cannot be used: {error:#}"),
        }
    }
    let (browser, driver) = chrome_for_testing::install(&tools.join("chrome")).context(
        "The browser tests need Chromium or Chrome, and a ChromeDriver of the same version. Install them \
         (Debian: apt-get install chromium chromium-driver), or name them in CHROME and CHROMEDRIVER",
    )?;
    Ok(Chrome { browser: Some(browser), driver })
}

/// The first of `browsers` for which one of `folders` has a driver with the same major version.
fn matching_pair(browsers: &[PathBuf], folders: &[PathBuf]) -> Option<Chrome> {
    // Joining an absolute path leaves it as it is.
    let installed = |name: &Path| -> Vec<(PathBuf, u32)> {
        let mut paths: Vec<_> = folders.iter().map(|folder| folder.join(name)).collect();
        paths.dedup();
        paths.into_iter().filter_map(|path| major_version(&path).map(|version| (path, version))).collect()
    };
    let drivers = installed(Path::new("chromedriver"));
    browsers.iter().flat_map(|name| installed(name)).find_map(|(browser, version)| {
        let (driver, _) = drivers.iter().find(|(_, driver_version)| *driver_version == version)?;
        Some(Chrome { browser: Some(browser), driver: driver.clone() })
    })
}

/// Reads 156 from an answer such as "Chromium 156.0.8078.73 built on Debian".
fn major_version(program: &Path) -> Option<u32> {
    let answer = Command::new(program).arg("--version").output().ok()?.stdout;
    String::from_utf8_lossy(&answer).split_whitespace().find_map(|word| word.split_once('.')?.0.parse().ok())
}

/// Ubuntu does not count: its package only installs a snap, which a container cannot run.
fn is_debian() -> bool {
    fs::read_to_string("/etc/os-release").is_ok_and(|text| text.lines().any(|line| line == "ID=debian"))
}

fn install_debian_packages() -> Result<()> {
    eprintln!("Installing Debian’s chromium and chromium-driver for the browser tests");
    for arguments in ["update -qq", "install --yes -qq chromium chromium-driver"] {
        run(Command::new("apt-get").args(arguments.split(' ')).env("DEBIAN_FRONTEND", "noninteractive"))?;
    }
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_browser_is_paired_only_with_a_driver_of_its_major_version() {
        let folder = tempfile::tempdir().unwrap();
        for (name, answer) in [
            ("chromium", "Chromium 150.0.1.2 built on Debian 12.5"),
            ("google-chrome", "Google Chrome 156.0.8078.73"),
            ("chromedriver", "ChromeDriver 156.0.8078.10 (abc)"),
        ] {
            let program = folder.path().join(name);
            fs::write(&program, format!("#!/bin/sh\necho '{answer}'\n")).unwrap();
            fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
        }
        let folders = [folder.path().join("missing"), folder.path().into()];
        let expected = Chrome {
            browser: Some(folder.path().join("google-chrome")),
            driver: folder.path().join("chromedriver"),
        };
        assert_eq!(matching_pair(&["chromium".into(), "google-chrome".into()], &folders), Some(expected));
        assert_eq!(matching_pair(&["chromium".into(), "chrome".into()], &folders), None);
    }
}
