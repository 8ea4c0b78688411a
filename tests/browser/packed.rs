//! The archive of `cargo xtask pack`, behind `brittle serve`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::chrome::KillOnDrop;
use crate::page::{Page, START, STATUS, golden};
use crate::server::path_from_xtask;

/// `brittle serve`, serving the unpacked archive.
struct Served {
    _process: KillOnDrop,
    /// The host and the port.
    host: String,
    /// Holds the site as its folder `brittle`.
    folder: tempfile::TempDir,
}

fn unpack(into: &Path) {
    let archive = File::open(path_from_xtask("BRITTLE_TOOLS").join("packed.zip")).unwrap();
    zip::ZipArchive::new(archive).unwrap().extract(into).unwrap();
}

impl Served {
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        unpack(folder.path());
        let mut command = Command::new(path_from_xtask("BRITTLE_COMMAND"));
        command.args(["serve", "brittle", "--port", "0"]).current_dir(&folder).stdout(Stdio::piped());
        let mut process = KillOnDrop(command.spawn().unwrap());
        let line = BufReader::new(process.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let host = line.strip_prefix("Brittle is at http://").unwrap().trim_end_matches('/').into();
        Self { _process: process, host, folder }
    }

    /// The head of the answer, and the connection, from which its body is still to be read.
    fn ask(&self, path: &str, headers: &str) -> (String, BufReader<TcpStream>) {
        let mut connection = TcpStream::connect(&self.host).unwrap();
        write!(connection, "GET {path} HTTP/1.0\r\n{headers}\r\n").unwrap();
        let mut answer = BufReader::new(connection);
        let head: Vec<_> =
            answer.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        (head.join("\n"), answer)
    }
}

/// A request, and what it must be answered with.
struct Download {
    path: &'static str,
    headers: &'static str,
    content_type: &'static str,
    body: Vec<u8>,
}

#[test]
fn sixty_download_the_workers_at_once_from_loopback_and_nothing_outside_the_folder() {
    let served = Served::start();
    assert!(served.host.starts_with("127.0.0.1:"));
    let accepts_gzip = "Accept-Encoding: gzip\r\n";
    let downloads = [
        ("/engine_bg.wasm.gz", accepts_gzip, "application/gzip", "engine_bg.wasm.gz"),
        ("/file-worker_bg.wasm", "", "application/wasm", "file-worker_bg.wasm"),
        ("/file-worker_bg.wasm", accepts_gzip, "application/wasm", "file-worker_bg.wasm.gz"),
    ]
    .map(|(path, headers, content_type, file)| {
        let body = fs::read(served.folder.path().join("brittle").join(file)).unwrap();
        Download { path, headers, content_type, body }
    });
    // All have begun before any is read.
    let students = downloads.iter().cycle().take(60);
    let begun: Vec<_> = students.map(|wanted| (wanted, served.ask(wanted.path, wanted.headers))).collect();
    std::thread::scope(|scope| {
        for (wanted, (head, mut connection)) in begun {
            scope.spawn(move || {
                let mut body = Vec::new();
                connection.read_to_end(&mut body).unwrap();
                assert!(head.contains(wanted.content_type) && body == wanted.body, "{head}");
            });
        }
    });

    assert!(served.ask("/engine_bg.wasm.gz", "Range: bytes=10-\r\n").0.contains(" 206 "));
    fs::write(served.folder.path().join("private.txt"), "marks").unwrap();
    for path in ["/../private.txt", "/%2e%2e/private.txt", "/models/"] {
        assert!(served.ask(path, "").0.contains(" 404 "), "{path}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn under_a_sub_path_it_runs_its_model_on_its_data_and_a_lesson() {
    let served = Served::start();
    let mut page = Page::blank().await;
    let site = served.folder.path().join("brittle");
    // The site moves down, so that no page can rely on a file at the top.
    fs::remove_dir_all(&site).unwrap();
    unpack(&site.join("some/course"));
    page.address = format!("http://{}/some/course/brittle/", served.host);
    page.go(&golden("t5-paraphrase").link).await;
    page.unfold("Another data set").await;
    page.enter("A file’s address", "hf://datasets/this/site/arc.parquet").await;
    page.expect("//p[@class='caption']", "arc.parquet").await;
    page.run().await;
    page.expect(STATUS, "Scored").await;
    page.go("lessons.html#another-hospital").await;
    page.in_frame(async || page.click(START).await).await;
    page.find("//h3[.='What happened, and why']").await;
}
