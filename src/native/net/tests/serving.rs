//! What the server gives away, and to whom it stops listening.

use std::fs;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::time::Duration;

use tempfile::TempDir;

/// Serves the folder `site` of a new folder, which also holds `secret.txt`.
fn start(stall_limit: Duration) -> (TempDir, SocketAddr) {
    let folder = tempfile::tempdir().unwrap();
    let site = folder.path().join("site");
    for name in ["sub", ".git"] {
        fs::create_dir_all(site.join(name)).unwrap();
    }
    fs::write(site.join("page.txt"), "0123456789").unwrap();
    for name in ["../secret.txt", ".env", ".git/config"] {
        fs::write(site.join(name), "secret").unwrap();
    }
    let listener = brittle_net::listen((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || brittle_net::serve_with_stall_limit(listener, &site, stall_limit));
    (folder, address)
}

/// A limit that no test reaches.
const LONG_LIMIT: Duration = Duration::from_secs(60);

fn send(server: SocketAddr, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server).unwrap();
    stream.set_read_timeout(Some(LONG_LIMIT)).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    stream
}

fn get(server: SocketAddr, path: &str, headers: &str) -> String {
    let request = format!("GET {path} HTTP/1.1\r\nhost: site\r\nconnection: close\r\n{headers}\r\n");
    std::io::read_to_string(send(server, &request)).unwrap()
}

fn header<'a>(response: &'a str, name: &str) -> &'a str {
    response.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap()
}

#[test]
fn hidden_files_and_those_outside_the_folder_are_not_found() {
    let (_folder, server) = start(LONG_LIMIT);
    for path in ["/.env", "/%2eenv", "/.git/config", "/../secret.txt", "/sub/%2e%2e/.env", "/sub%2f..%2f.env"]
    {
        assert!(get(server, path, "").starts_with("HTTP/1.1 404"), "{path}");
    }
    assert!(get(server, "/page.txt?a=.b", "").ends_with("0123456789"));
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_is_followed_only_within_the_folder() {
    let (folder, server) = start(LONG_LIMIT);
    let secret = folder.path().join("secret.txt");
    let link = |target: &std::path::Path, name: &str| {
        std::os::unix::fs::symlink(target, folder.path().join("site").join(name)).unwrap();
    };
    for name in ["out.txt", "sub/index.html", "twin.txt.gz"] {
        link(&secret, name);
    }
    link(folder.path(), "up");
    link(".env".as_ref(), "env.txt");
    link("page.txt".as_ref(), "in.txt");
    for path in ["/out.txt", "/sub/", "/twin.txt", "/up/secret.txt", "/env.txt"] {
        assert!(get(server, path, "accept-encoding: gzip\r\n").starts_with("HTTP/1.1 404"), "{path}");
    }
    assert!(get(server, "/in.txt", "").ends_with("0123456789"));
}

#[test]
fn a_part_is_sent_only_of_the_version_that_the_client_has() {
    let (_folder, server) = start(LONG_LIMIT);
    let part =
        |version: &str| get(server, "/page.txt", &format!("range: bytes=7-\r\nif-range: {version}\r\n"));
    let fresh = part(header(&get(server, "/page.txt", ""), "last-modified"));
    assert!(fresh.starts_with("HTTP/1.1 206") && fresh.ends_with("\r\n789"), "{fresh}");
    for stale in ["Mon, 01 Jan 2001 00:00:00 GMT", "\"tag\""].map(part) {
        assert!(stale.starts_with("HTTP/1.1 200") && stale.ends_with("0123456789"), "{stale}");
    }
}

#[test]
fn a_redirect_stays_on_the_host() {
    let (_folder, server) = start(LONG_LIMIT);
    for path in ["/sub", "//sub", "///sub"] {
        assert_eq!(header(&get(server, path, ""), "location"), "/sub/");
    }
}

#[test]
fn a_client_that_stalls_in_its_request_is_dropped() {
    let (_folder, server) = start(Duration::from_millis(100));
    for start in ["", "GET /page.txt HTTP/1.1\r\nhost:"] {
        let mut answer = String::new();
        send(server, start).read_to_string(&mut answer).expect("the server closes the connection");
        assert!(!answer.contains("0123456789"));
    }
}
