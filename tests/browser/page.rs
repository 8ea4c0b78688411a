//! Drives the page as a user would: by the words on its controls.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use brittle_text::TextExperiment;
use serde_json::{Value, json};
use tempfile::TempDir;
use thirtyfour::prelude::*;

use crate::golden::Golden;
use crate::server::{self, Host};

/// Polls of 100 ms before giving up: long enough for a real model on a busy machine.
const PATIENCE: usize = 1800;
const RESULTS: &str = "//button[.='Save report']";
pub const START: &str = "//button[contains(@class, 'run') and not(@disabled)]";
pub const ALERT: &str = "//*[@role='alert']";
pub const STATUS: &str = "//*[@role='status']";

struct Driver(Child);

impl Drop for Driver {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// A fresh browser and a host of its own. The fields drop in this order, browser first.
pub struct Page {
    pub browser: WebDriver,
    _driver: Driver,
    downloads: TempDir,
    host: Arc<Mutex<Host>>,
    pub address: String,
}

pub fn golden(name: &str) -> Golden {
    Golden::all().into_iter().find(|golden| golden.name == name).unwrap()
}

/// The link of a golden experiment after `edit`, as it is written today.
pub fn edited_link(name: &str, edit: impl FnOnce(&mut TextExperiment)) -> String {
    let mut experiment = TextExperiment::from_link(&golden(name).link).unwrap();
    edit(&mut experiment);
    experiment.versioned().link("")
}

fn start_driver() -> (Driver, String) {
    let program = std::env::var_os("CHROMEDRIVER").unwrap_or_else(|| "chromedriver".into());
    let mut driver = Driver(Command::new(program).arg("--port=0").stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(driver.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    let port = lines
        .find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned()));
    (driver, format!("http://127.0.0.1:{}", port.unwrap()))
}

impl Page {
    /// Opens a page, as [`go`](Self::go) takes it.
    pub async fn open(fragment: &str) -> Self {
        Self::open_on(Host::default(), fragment).await
    }

    /// The same, with a stand-in for the Hub.
    pub async fn open_with_hub(fragment: &str) -> Self {
        Self::open_on(Host { has_hub: true, ..Host::default() }, fragment).await
    }

    pub async fn open_on(host: Host, fragment: &str) -> Self {
        let (driver, url) = start_driver();
        let downloads = tempfile::tempdir().unwrap();
        let mut options = DesiredCapabilities::chrome();
        // `--enable-unsafe-webgpu` gives a software adapter where there is no GPU.
        let flags = "--headless --window-size=1440,1000 --enable-unsafe-webgpu --disable-quic --no-first-run \
            --disable-background-networking --disable-component-update --disable-sync --disable-dev-shm-usage \
            --use-fake-device-for-media-stream --use-fake-ui-for-media-stream";
        let is_root = Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout == b"0\n");
        for flag in flags.split_whitespace().chain(is_root.then_some("--no-sandbox")) {
            options.add_arg(flag).unwrap();
        }
        let preferences = json!({"download.default_directory": downloads.path(), "profile.default_content_setting_values.automatic_downloads": 1});
        options.add_experimental_option("prefs", preferences).unwrap();

        let host = Arc::new(Mutex::new(host));
        let address = server::start(Arc::clone(&host)).await;
        let page = Self {
            browser: WebDriver::new(url, options).await.unwrap(),
            _driver: driver,
            downloads,
            host,
            address,
        };
        page.go(fragment).await;
        page
    }

    /// Loads a page anew. A fragment alone, which may be empty, is for the page for text.
    pub async fn go(&self, place: &str) {
        let page = if place.is_empty() || place.starts_with('#') { "text.html" } else { "" };
        self.browser.goto("about:blank").await.unwrap();
        self.browser.goto(format!("{}{page}{place}", self.address)).await.unwrap();
        let has_models =
            !page.is_empty() || place.starts_with("text.html") || place.starts_with("images.html");
        self.find(if has_models {
            "//select[@aria-label='Model']/option"
        } else {
            "//*[@id='app']//*[self::h2 or self::h3]"
        })
        .await;
    }

    /// Does something in a lesson's frame, once that has its button to start.
    pub async fn in_frame<T>(&self, act: impl AsyncFnOnce() -> T) -> T {
        self.find("//iframe").await.enter_frame().await.unwrap();
        self.find(START).await;
        let done = act().await;
        self.browser.enter_default_frame().await.unwrap();
        done
    }

    /// Presses Copy link within an element, and gives that link without the site's address.
    pub async fn copied(&self, within: &str) -> String {
        self.click(&format!("{within}//button[.='Copy link']")).await;
        let link =
            self.find(&format!("{within}//input[@aria-label='Link']")).await.value().await.unwrap().unwrap();
        link.strip_prefix(&self.address).unwrap().into()
    }

    /// Sends a command of Chromium's own protocol.
    pub async fn command(&self, name: &str, parameters: Value) {
        self.browser.cdp().send_raw(name, parameters).await.unwrap();
    }

    pub fn host(&self) -> MutexGuard<'_, Host> {
        self.host.lock().unwrap()
    }

    /// How often a file was asked for.
    pub fn requests(&self, name: &str) -> usize {
        self.host().requests.iter().filter(|path| path.ends_with(name)).count()
    }

    pub async fn script(&self, script: &str, arguments: Vec<Value>) -> Value {
        self.browser.execute(script, arguments).await.unwrap().json().clone()
    }

    /// Replaces a property of the page's `navigator`.
    pub async fn pretend(&self, property: &str, value: f64) {
        self.script(&format!("Object.defineProperty(navigator, '{property}', {{ value: {value} }})"), vec![])
            .await;
    }

    pub async fn until<T>(&self, what: &str, probe: impl AsyncFn() -> Option<T>) -> T {
        for _ in 0..PATIENCE {
            if let Some(found) = probe().await {
                return found;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        panic!(
            "waited in vain for {what}, with the page at:\n{}",
            self.script("return document.body.innerText", vec![]).await.as_str().unwrap()
        );
    }

    /// Waits for an element.
    pub async fn find(&self, xpath: &str) -> WebElement {
        self.until(xpath, async || self.browser.find(By::XPath(xpath)).await.ok()).await
    }

    pub async fn count(&self, xpath: &str) -> usize {
        self.browser.find_all(By::XPath(xpath)).await.unwrap().len()
    }

    pub async fn text(&self, xpath: &str) -> String {
        self.find(xpath).await.text().await.unwrap()
    }

    /// Waits for an element to hold some words, and returns all its text.
    pub async fn expect(&self, xpath: &str, words: &str) -> String {
        self.text(&format!("{xpath}[contains(., \"{words}\")]")).await
    }

    pub async fn click(&self, xpath: &str) {
        self.find(xpath).await.click().await.unwrap();
    }

    pub async fn press(&self, button: &str) {
        self.click(&format!("//button[.='{button}' and not(@disabled)]")).await;
    }

    pub async fn can_run(&self) -> bool {
        self.find("//button[.='Run']").await.is_enabled().await.unwrap()
    }

    /// The checkbox, radio button or number field with this label.
    pub async fn input(&self, label: &str) -> WebElement {
        self.find(&format!("//label[starts-with(normalize-space(), '{label}')]/input")).await
    }

    pub async fn select(&self, label: &str, option: &str) {
        self.click(&format!("//select[@aria-label='{label}']/option[starts-with(., '{option}')]")).await;
    }

    pub async fn use_device(&self, device: &str) {
        self.click("//summary[.='Expert settings']").await;
        self.select("Device", device).await;
    }

    pub async fn choose_file(&self, path: &Path) {
        self.choose("Use your own file", path).await;
    }

    /// Gives a file or a folder to the button with this label.
    pub async fn choose(&self, label: &str, path: &Path) {
        self.input(label).await.send_keys(path.canonicalize().unwrap().to_str().unwrap()).await.unwrap();
    }

    /// Drops files, each a name and its content, on the page.
    pub async fn drop_files(&self, files: &[(&str, &str)]) {
        let script = "const dataTransfer = new DataTransfer();
            for (const [name, content] of arguments[0]) dataTransfer.items.add(new File([content], name));
            document.querySelector('h1').dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));";
        self.script(script, vec![json!(files)]).await;
    }

    /// Drops files or folders of the disk on the page.
    pub async fn drop_paths(&self, paths: &[&Path]) {
        let data = json!({"items": [], "files": paths, "dragOperationsMask": 1});
        for step in ["dragEnter", "dragOver", "drop"] {
            self.command("Input.dispatchDragEvent", json!({"type": step, "x": 20, "y": 20, "data": data}))
                .await;
        }
    }

    /// Has the next engine stall on the CPU once it has scored one more item.
    pub async fn stall(&self) {
        self.host().worker_prelude = "self.setTimeout = () => 0;".into();
        self.use_device("CPU").await;
    }

    /// Loads the page again, with an engine that works.
    pub async fn reload(&self) {
        self.host().worker_prelude.clear();
        self.browser.refresh().await.unwrap();
    }

    /// Types into a field in place of what it holds, and presses Enter.
    pub async fn enter(&self, label: &str, text: &str) {
        let field = self.input(label).await;
        field.send_keys(Key::Control + "a").await.unwrap();
        field.send_keys(format!("{text}\n")).await.unwrap();
    }

    pub async fn unfold(&self, summary: &str) {
        self.click(&format!("//summary[starts-with(., '{summary}')]")).await;
    }

    /// The experiment in the address bar.
    pub async fn experiment(&self) -> TextExperiment {
        TextExperiment::from_link(self.browser.current_url().await.unwrap().as_str()).unwrap()
    }

    /// Waits for the run to end, and fails on any message in place of a result.
    pub async fn finish(&self) {
        self.find(&format!("{RESULTS} | {ALERT}")).await;
        if self.count(ALERT).await > 0 {
            panic!("{}", self.text(ALERT).await);
        }
    }

    pub async fn has_results(&self) -> bool {
        self.count(RESULTS).await > 0
    }

    /// The content of the file that a button has just saved.
    pub async fn saved(&self, name: &str) -> Vec<u8> {
        let path = self.downloads.path().join(name);
        let content =
            self.until(name, async || std::fs::read(&path).ok().filter(|bytes| !bytes.is_empty())).await;
        std::fs::remove_file(path).unwrap();
        content
    }

    pub async fn save(&self, button: &str, name: &str) -> String {
        self.press(button).await;
        String::from_utf8(self.saved(name).await).unwrap()
    }

    pub async fn report(&self) -> Value {
        serde_json::from_str(&self.save("Save report", "brittle-report.json").await).unwrap()
    }

    pub async fn samples(&self) -> String {
        self.save("Save prompts and scores", "brittle-samples.jsonl").await
    }
}
