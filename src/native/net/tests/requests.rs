//! The rules for requests that the command line and the browser share, on a made-up host that never makes a
//! test wait.

use std::cell::RefCell;

use brittle_base::data::hub::{HubFile, HubSet, Listing};
use brittle_base::hub::transport::{DownloadError, Head, Transport, ask, download};
use brittle_base::model::{FileHasher, ModelFile};
use pollster::block_on;
use serde_json::{Value, json};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
/// Tuesday 14 November 2023, 22:13:20.
const NOW: u64 = 1_700_000_000;

/// A status, headers and a body.
type Answer = (u16, Vec<(&'static str, String)>, Vec<u8>);

/// A made-up host that records what it is asked, and how long it is waited for.
struct Host<F> {
    /// Gives the answer for an address, the first byte that is wanted, and the number of earlier requests.
    answer: F,
    asked: RefCell<Vec<(String, u64)>>,
    waits: RefCell<Vec<u32>>,
}

fn host<F: Fn(&str, u64, usize) -> Answer>(answer: F) -> Host<F> {
    Host { answer, asked: RefCell::default(), waits: RefCell::default() }
}

impl<F: Fn(&str, u64, usize) -> Answer> Transport for Host<F> {
    type Body = Option<Vec<u8>>;

    async fn get(&self, url: &str, from: u64) -> Result<(Head, Self::Body), String> {
        let (status, headers, body) = (self.answer)(url, from, self.asked.borrow().len());
        self.asked.borrow_mut().push((url.into(), from));
        let header = |name: &str| Some(headers.iter().find(|header| header.0 == name)?.1.clone());
        Ok((Head::new(status, header, NOW), Some(body)))
    }

    async fn read(&self, body: &mut Self::Body) -> Result<Option<Vec<u8>>, String> {
        Ok(body.take())
    }

    async fn wait(&self, seconds: u32, _: &str) {
        self.waits.borrow_mut().push(seconds);
    }
}

#[test]
fn a_busy_host_is_given_the_time_that_it_asks_for() {
    for (status, header, value, wait) in [
        (429, "retry-after", "120", 120),
        (503, "retry-after", "Tue, 14 Nov 2023 22:14:50 GMT", 90),
        (429, "ratelimit", r#""resolvers";r=0;t=281"#, 281),
        (500, "ratelimit", r#""resolvers";r=2996;t=281"#, 2),
        (429, "retry-after", "soon", 2),
    ] {
        let host = host(|_, _, tries| {
            (if tries == 0 { status } else { 200 }, vec![(header, value.into())], "ok".into())
        });
        assert_eq!(block_on(ask(&host, "a")).unwrap().1, b"ok");
        assert_eq!(host.waits.take(), [wait], "{value}");
    }
}

#[test]
fn waiting_outlasts_the_hubs_window_but_has_an_end() {
    let waits = |status, headers: Vec<_>| {
        let host = host(|_, _, _| (status, headers.clone(), Vec::new()));
        (block_on(ask(&host, "a")).unwrap_err(), host.waits.take())
    };
    assert_eq!(waits(429, vec![]).1, [2, 4, 8, 16, 32, 60, 60, 60, 60]);
    assert_eq!(waits(502, vec![]), ("the server answered 502".into(), vec![2, 4, 8, 16, 32, 60]));
    let (cause, none) = waits(429, vec![("retry-after", "3600".into())]);
    assert!(cause.ends_with("a wait of 60 min") && none.is_empty(), "{cause}");
}

const TEXT: &[u8] = b"hello world\n";

/// Downloads [`TEXT`] after `start`, and gives what the sink then holds.
fn resume(host: &impl Transport, start: &[u8]) -> (Result<(), DownloadError>, Vec<u8>) {
    // From `echo 'hello world' | git hash-object --stdin`.
    let git_blob = Some("3b18e512dba79e4c8300dd08aeb37f8e728b8dad".into());
    let file = ModelFile { name: "a".into(), size: 12, sha256: String::new(), git_blob, part_of: None };
    let mut hasher = FileHasher::expecting(&file);
    let mut sink = start.to_vec();
    hasher.update(start);
    (block_on(download(host, "a", &file, hasher, &mut sink)), sink)
}

#[test]
fn a_download_ends_with_the_right_bytes_whatever_was_left_of_it() {
    for start in [&b""[..], b"hello", b"jello", TEXT, b"hello world\nand more"] {
        let two_at_a_time =
            host(|_, from, _| (206, vec![], TEXT[from as usize..].iter().copied().take(2).collect()));
        assert_eq!(resume(&two_at_a_time, start).1, TEXT);
        let (outcome, bytes) = resume(&host(|_, _, _| (200, vec![], TEXT.into())), start);
        assert!(outcome.is_ok() && bytes == TEXT);
    }
}

#[test]
fn other_bytes_are_dropped_and_a_start_is_kept() {
    let (outcome, kept) = resume(&host(|_, _, _| (200, vec![], "hello w0rld\n".into())), b"hel");
    assert!(matches!(outcome, Err(DownloadError::Bad(_))) && kept.is_empty());
    let (outcome, kept) = resume(&host(|_, _, _| (200, vec![], "hello".into())), b"");
    assert!(matches!(outcome, Err(DownloadError::Unfinished { .. })) && kept == b"hello");
}

const PATHS: [&str; 13] = [
    "data/test-00001-of-00002.parquet",
    "data/train-00000-of-00001.parquet",
    "data/test-00000-of-00002.parquet",
    "default/test/0000.parquet",
    "default/test/0001.parquet",
    "default/test/README.md",
    "hashed/test-00000-of-00002-9f3c.parquet",
    "hashed/test-00001-of-00002-01ab.parquet",
    "holed/test-00000-of-00003.parquet",
    "large/test-00000-of-00002.parquet",
    "large/test-00001-of-00002.parquet",
    "years/2022.csv",
    "years/2023.csv",
];

/// Lists a repository of [`PATHS`] at any revision, an entry to a page.
/// Also gives the first address asked for.
fn list(file: Option<HubFile>) -> (Result<Listing, String>, String) {
    let host = host(|url, _, _| {
        let (url, page) =
            url.split_once("?cursor=").map_or((url, 0), |(url, page)| (url, page.parse().unwrap()));
        let Some((_, folder)) = url.split_once(&format!("/tree/{COMMIT}")) else {
            return (200, vec![], json!({"sha": COMMIT}).to_string().into());
        };
        let mut entries: Vec<Value> = Vec::new();
        for path in PATHS.map(|path| format!("/{path}")) {
            let Some(below) = path.strip_prefix(&format!("{folder}/")) else { continue };
            let (name, kind) = below.split_once('/').map_or((below, "file"), |(name, _)| (name, "directory"));
            let size = if path.starts_with("/large") { 150_000_000 } else { 10 };
            entries.push(
                json!({"type": kind, "path": format!("{folder}/{name}")[1..], "size": size, "oid": COMMIT}),
            );
        }
        entries.dedup();
        let next = format!(r#"<https://elsewhere.invalid/tree?cursor={}>; rel="next""#, page + 1);
        let link = (page + 1 < entries.len()).then_some(("link", next));
        (200, link.into_iter().collect(), json!(entries[page..=page]).to_string().into())
    });
    let listing = block_on(file.unwrap().list(&host, "hub")).map(Option::unwrap);
    let asked = host.asked.take();
    assert!(asked.iter().all(|(url, _)| url.starts_with("hub/api/datasets/a/b/")));
    (listing, asked[0].0.clone())
}

fn names(listing: &Listing) -> Vec<&str> {
    listing.files.iter().map(|file| &*file.name).collect()
}

#[test]
fn an_address_gives_every_shard_of_its_table_and_a_link_that_gives_the_same() {
    for (typed, pinned, indices) in [
        ("data/test-00001-of-00002.parquet", "data/test-*-of-00002.parquet", &[2, 0][..]),
        ("data/test-*", "data/test-*", &[2, 0]),
        ("data/train-00000-of-00001.parquet", PATHS[1], &[1]),
        ("default/test/", "default/test/0*.parquet", &[3, 4]),
        ("default/test/0000.parquet", "default/test/0*.parquet", &[3, 4]),
        ("hashed", "hashed/test-*-of-00002-*.parquet", &[6, 7]),
        ("large/test-00000-of-00002*.parquet", PATHS[9], &[9]),
        ("years/2023.csv", PATHS[12], &[12]),
    ] {
        let listing = list(HubFile::parse(&format!("hf://datasets/a/b/{typed}"))).0.unwrap();
        assert_eq!(listing.name, format!("a/b@{COMMIT}/{pinned}"));
        assert_eq!(names(&listing), indices.iter().map(|&index| PATHS[index]).collect::<Vec<_>>());
        assert_eq!(list(HubFile::new(&listing.name)).0.unwrap().files, listing.files);
    }
}

#[test]
fn a_link_to_one_shard_of_a_branch_keeps_its_name_and_its_rows() {
    let path = "a/b/data/test-00000-of-00002.parquet";
    let listing = list(HubFile::new(path)).0.unwrap();
    assert_eq!((&*listing.name, names(&listing)), (path, vec![PATHS[2]]));
}

#[test]
fn what_is_not_one_whole_table_is_refused_with_its_cause() {
    for (typed, cause) in [
        ("data", "such as “test-*-of-00002.parquet” or “train-*-of-00001.parquet”"),
        ("default", "not one table"),
        ("data/none.parquet", "no such public file"),
        ("holed/test-00000-of-00003.parquet", "only 1 of its 3 shards"),
        ("large", "end the address in “test-00000-of-00002*.parquet”"),
    ] {
        let refusal = list(HubFile::parse(&format!("hf://datasets/a/b/{typed}"))).0.unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_revision_is_one_part_of_the_address_however_it_was_written() {
    for (start, revision) in [
        ("hf://datasets/a/b@~parquet", "refs%2Fconvert%2Fparquet"),
        ("hf://datasets/a/b@refs/convert/parquet", "refs%2Fconvert%2Fparquet"),
        ("hf://datasets/a/b@refs/pr/12", "refs%2Fpr%2F12"),
        ("https://huggingface.co/datasets/a/b/blob/refs%2Fpr%2F12", "refs%2Fpr%2F12"),
        ("https://huggingface.co/datasets/a/b/resolve/refs/pr/12", "refs%2Fpr%2F12"),
        ("https://huggingface.co/datasets/a/b/tree/main", "main"),
    ] {
        let (listing, first) = list(HubFile::parse(&format!("{start}/years/2023.csv")));
        assert_eq!(first, format!("hub/api/datasets/a/b/revision/{revision}"));
        assert_eq!(names(&listing.unwrap()), [PATHS[12]]);
    }
}

#[test]
fn the_catalogue_is_pinned_and_known_at_any_revision() {
    assert!(HubSet::ALL.iter().all(|set| set.file().is_pinned()));
    assert_eq!(HubSet::at("cais/mmlu/all/test-00000-of-00001.parquet").unwrap().id, "mmlu");
}

#[test]
fn a_phone_that_does_not_report_its_memory_is_not_given_a_desktops_model() {
    let phone = brittle_base::machine::Machine { cores: 4, memory: None, touch: true, shares_memory: false };
    assert!(phone.refusal(310_000_000).is_none() && phone.refusal(990_000_000).is_some());
}
