//! Gives each task a fresh Chromium, which fetches it from a loopback host and posts the outcome.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::HeaderValue;
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::{get, post};
use tower_http::services::ServeDir;

use super::task::{Outcome, Task};
use crate::process::is_root;

const FLAGS: &str = "--headless --window-size=1500,1000 --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --disable-quic --disable-dev-shm-usage --enable-unsafe-webgpu";
/// Headless Chromium on Linux reaches a GPU only with these. Without a GPU, they make it hang.
const VULKAN_FLAGS: &str = "--enable-gpu --ignore-gpu-blocklist --enable-features=Vulkan \
    --use-angle=vulkan --disable-vulkan-surface";
const POLL: Duration = Duration::from_millis(500);
/// Two hours. A crashed tab posts nothing, so there must be a limit.
const MAX_POLLS: u32 = 2 * 2 * 3600;

/// How the pages are served.
#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    /// No special headers, like most free static hosts.
    Plain,
    /// Cross-origin isolated, which gives the peers threads and lets Brittle share its weights.
    Isolated,
}

/// The JSON that the page fetches, and the JSON that it posts back.
#[derive(Default)]
struct Mailbox {
    task: String,
    outcome: Option<String>,
}

/// Runs tasks in Chromium, one at a time.
pub struct Runner {
    mailbox: Arc<Mutex<Mailbox>>,
    /// The port of each kind of [`Host`].
    ports: Vec<u16>,
    /// Kept between tasks, for its cache of models.
    profile: tempfile::TempDir,
}

fn chromium() -> Command {
    Command::new(std::env::var_os("CHROME").map_or_else(|| "chromium".into(), PathBuf::from))
}

pub fn browser_version() -> Result<String> {
    let output =
        chromium().arg("--version").output().context("Put chromium on PATH, or name it in CHROME")?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}

impl Runner {
    /// Serves `folder`, which holds the site, the peers and the benchmark's page.
    pub async fn open(folder: &Path) -> Result<Self> {
        let mailbox = Arc::<Mutex<Mailbox>>::default();
        let outbox = Arc::clone(&mailbox);
        let inbox = Arc::clone(&mailbox);
        // The site's worker, with a count of its calls to WebGPU.
        let worker = format!(
            "import \"/bench/count.js\";\n{}",
            std::fs::read_to_string(folder.join("site/worker.js"))?
        );
        let plain = Router::new()
            .route("/task", get(async move || outbox.lock().expect("no panic").task.clone()))
            .route(
                "/outcome",
                post(async move |body: String| inbox.lock().expect("no panic").outcome = Some(body)),
            )
            .route("/site/worker.js", get(async || ([("content-type", "text/javascript")], worker)))
            .nest_service("/site", ServeDir::new(folder.join("site")))
            .nest_service("/peer", ServeDir::new(folder))
            .nest_service("/bench", ServeDir::new(folder.join("bench")))
            .layer(DefaultBodyLimit::disable());
        let isolated = plain.clone().layer(map_response(async |mut response: Response| {
            let headers = response.headers_mut();
            headers.insert("cross-origin-opener-policy", HeaderValue::from_static("same-origin"));
            headers.insert("cross-origin-embedder-policy", HeaderValue::from_static("require-corp"));
            response
        }));
        let mut ports = Vec::new();
        for router in [plain, isolated] {
            let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
            ports.push(listener.local_addr()?.port());
            tokio::spawn(axum::serve(listener, router).into_future());
        }
        Ok(Self { mailbox, ports, profile: tempfile::tempdir_in(folder)? })
    }

    pub async fn run(&self, task: &Task, host: Host) -> Result<Outcome> {
        *self.mailbox.lock().expect("no panic") =
            Mailbox { task: serde_json::to_string(task)?, outcome: None };
        let mut browser = self.start_browser(host)?;
        let mut peak_bytes = None;
        let mut posted = None;
        for _ in 0..MAX_POLLS {
            tokio::time::sleep(POLL).await;
            peak_bytes = peak_bytes.max(memory_bytes(browser.id()));
            posted = self.mailbox.lock().expect("no panic").outcome.take();
            if posted.is_some() || browser.try_wait()?.is_some() {
                break;
            }
        }
        // It is asked to end rather than killed, so that it writes its cache out.
        if browser.try_wait()?.is_none()
            && Command::new("kill").arg(browser.id().to_string()).status().is_err()
        {
            browser.kill()?;
        }
        let status = browser.wait()?;
        let Some(posted) = posted else { bail!("Chromium gave no result ({status})") };
        let outcome: Result<Outcome, String> = serde_json::from_str(&posted)?;
        let outcome = outcome.map_err(|error| anyhow!("The benchmark’s page failed: {error}"))?;
        Ok(Outcome { peak_bytes, ..outcome })
    }

    fn start_browser(&self, host: Host) -> std::io::Result<Child> {
        let has_gpu = ["/dev/nvidiactl", "/dev/dri/renderD128"].iter().any(|path| Path::new(path).exists());
        chromium()
            .args(FLAGS.split_whitespace())
            .args(VULKAN_FLAGS.split_whitespace().filter(|_| has_gpu))
            .args(is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", self.profile.path().display()))
            .arg(format!("http://127.0.0.1:{}/bench/", self.ports[host as usize]))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    }
}

/// The proportional set size of a process and its descendants, which only Linux gives.
fn memory_bytes(process: u32) -> Option<u64> {
    let rollup = std::fs::read_to_string(format!("/proc/{process}/smaps_rollup")).ok()?;
    let kibibytes: u64 = rollup.split_once("\nPss:")?.1.split_whitespace().next()?.parse().ok()?;
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten();
    let children: String =
        threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("children"))).collect();
    let descendants: u64 =
        children.split_whitespace().filter_map(|child| memory_bytes(child.parse().ok()?)).sum();
    Some(1024 * kibibytes + descendants)
}
