//! Downloads Chrome for Testing, which is Google's build of Chrome that needs no installation,
//! and its driver.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::Value;
use zip::ZipArchive;

use super::http::download;

/// Lists the archives of the newest version of each channel.
const INDEX: &str =
    "https://googlechromelabs.github.io/chrome-for-testing/last-known-good-versions-with-downloads.json";

/// Puts the stable version in `folder`, unless that exists. Returns the paths of the browser and the driver.
pub fn install(folder: &Path) -> Result<(PathBuf, PathBuf)> {
    let (platform, browser) = match (OS, ARCH) {
        ("linux", "x86_64") => ("linux64", "chrome"),
        ("macos", "aarch64") => ("mac-arm64", MAC_BROWSER),
        ("macos", "x86_64") => ("mac-x64", MAC_BROWSER),
        ("windows", "x86_64") => ("win64", "chrome.exe"),
        _ => bail!("There is no Chrome for Testing for {OS} on {ARCH}"),
    };
    unpack_once(INDEX, platform, folder)?;
    let browser = folder.join(format!("chrome-{platform}")).join(browser);
    let driver = folder.join(format!("chromedriver-{platform}/chromedriver{EXE_SUFFIX}"));
    Ok((browser, driver))
}

const MAC_BROWSER: &str = "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing";

fn unpack_once(index_url: &str, platform: &str, folder: &Path) -> Result<()> {
    if folder.exists() {
        return Ok(());
    }
    let index: Value = serde_json::from_slice(&download(index_url)?)?;
    // The folder only gets its name once it is complete.
    let unfinished = tempfile::tempdir_in(folder.parent().context("the folder has no parent")?)?;
    for program in ["chrome", "chromedriver"] {
        let mut archives = index["channels"]["Stable"]["downloads"][program].as_array().into_iter().flatten();
        let url = archives
            .find(|archive| archive["platform"] == platform)
            .and_then(|archive| archive["url"].as_str())
            .with_context(|| format!("{index_url} lists no {program} for {platform}"))?;
        ZipArchive::new(Cursor::new(download(url)?))?.extract(unfinished.path())?;
    }
    Ok(fs::rename(unfinished.keep(), folder)?)
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::io::Write;

    use serde_json::json;
    use zip::write::SimpleFileOptions;
    use zip::{CompressionMethod, ZipWriter};

    use super::*;
    use crate::tools::http::serve;

    /// Writes `PROGRAM.zip`, laid out as Google's archives are. The program's content is its name.
    fn write_archive(host: &Path, program: &str) {
        let mut zip = ZipWriter::new(File::create(host.join(format!("{program}.zip"))).unwrap());
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .unix_permissions(0o755);
        zip.start_file(format!("{program}-linux64/{program}"), options).unwrap();
        zip.write_all(program.as_bytes()).unwrap();
        zip.finish().unwrap();
    }

    #[test]
    fn both_programs_are_unpacked_once_and_a_failed_download_leaves_nothing() {
        let host = tempfile::tempdir().unwrap();
        let address = serve(host.path());
        let archives = |program: &str| {
            json!([
                {"platform": "win64", "url": format!("{address}/other.zip")},
                {"platform": "linux64", "url": format!("{address}/{program}.zip")},
            ])
        };
        let downloads = json!({"chrome": archives("chrome"), "chromedriver": archives("chromedriver")});
        let index = json!({"channels": {"Stable": {"downloads": downloads}}});
        fs::write(host.path().join("index.json"), index.to_string()).unwrap();
        let tools = tempfile::tempdir().unwrap();
        let folder = tools.path().join("chrome");
        let unpack = |platform| unpack_once(&format!("{address}/index.json"), platform, &folder);

        assert!(unpack("mac-x64").unwrap_err().to_string().contains("lists no chrome for mac-x64"));
        write_archive(host.path(), "chrome");
        assert!(unpack("linux64").unwrap_err().to_string().contains("chromedriver.zip"));
        assert_eq!(fs::read_dir(tools.path()).unwrap().count(), 0);

        write_archive(host.path(), "chromedriver");
        unpack("linux64").unwrap();
        fs::remove_file(host.path().join("index.json")).unwrap();
        unpack("linux64").unwrap();
        for program in ["chrome", "chromedriver"] {
            let path = folder.join(format!("{program}-linux64/{program}"));
            assert_eq!(fs::read_to_string(&path).unwrap(), program);
            #[cfg(unix)]
            assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o755);
        }
    }
}
