//! The command line's downloads, from a stand-in for the Hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use brittle_core::model::catalog;

use crate::support::{assert_refused, brittle};

#[test]
fn a_bad_download_is_reported_and_never_cached() {
    for (response, expected) in [
        ("200 OK\r\nContent-Length: 19\r\n\r\n<html>Log in</html>", "does not match its checksum"),
        ("200 OK\r\nContent-Length: 1401\r\n\r\n{", "Cannot download"),
        ("404 Not Found\r\nContent-Length: 0\r\n\r\n", "404"),
    ] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let server = std::thread::spawn(move || {
            let mut stream = listener.accept().unwrap().0;
            let request: Vec<_> = BufReader::new(&stream)
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            write!(stream, "HTTP/1.1 {response}").unwrap();
            request
        });
        let cache = tempfile::tempdir().unwrap();
        assert_refused(
            brittle(&["run"])
                .env("HF_ENDPOINT", endpoint)
                .env("NO_PROXY", "*")
                .env("BRITTLE_CACHE", cache.path()),
            expected,
        );

        let model = catalog().remove(0).model;
        assert_eq!(
            server.join().unwrap()[0],
            format!("GET /{}/resolve/{}/config.json HTTP/1.1", model.id, model.revision)
        );
        assert_eq!(std::fs::read_dir(cache.path().join(model.folder())).unwrap().count(), 0);
    }
}
