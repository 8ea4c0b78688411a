//! Any model and any data file from a stand-in for the Hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::mpsc::{Receiver, channel};

use brittle_base::model::{FileHasher, ModelFile};
use brittle_text::TextExperiment;
use serde_json::Value;
use tempfile::TempDir;

use crate::hub_files::{COMMIT, answer};
use crate::support::{assert_refused, brittle, printed, report, words};

/// What a stand-in was asked.
#[derive(Clone)]
pub struct Request {
    pub path: String,
    headers: Vec<String>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

/// Sends an answer. `head` is its status with any headers. Then the connection is closed.
pub fn send(mut stream: &TcpStream, head: &str, body: &[u8]) {
    write!(stream, "HTTP/1.1 {head}\r\nConnection: close\r\n\r\n").unwrap();
    stream.write_all(body).unwrap();
}

/// Answers as the Hub does.
pub fn serve(request: &Request, stream: &TcpStream) {
    let Some(body) = answer(&request.path) else { return send(stream, "404 -\r\nContent-Length: 0", &[]) };
    let from = request.header("range").map(|range| range["bytes=".len()..range.len() - 1].parse().unwrap());
    let status = if from.is_some() { 206 } else { 200 };
    let part = &body[from.unwrap_or(0)..];
    send(stream, &format!("{status} -\r\nContent-Length: {}", part.len()), part);
}

/// A stand-in for the Hub, with a cache for the commands that use it.
pub struct Hub {
    pub address: String,
    pub requests: Receiver<Request>,
    pub cache: TempDir,
}

impl Hub {
    pub fn start() -> Self {
        Self::answering(|request, stream| serve(request, &stream))
    }

    pub fn answering(mut respond: impl FnMut(&Request, TcpStream) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (sender, requests) = channel();
        let address = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let headers: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let request = Request { path: headers[0].split(' ').nth(1).unwrap().into(), headers };
                sender.send(request.clone()).unwrap();
                respond(&request, stream);
            }
        });
        Self { address, requests, cache: tempfile::tempdir().unwrap() }
    }

    /// The paths that were asked for since the last call.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.requests.try_iter().map(|request| request.path)
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = brittle(&words(line));
        command
            .env("HF_ENDPOINT", &self.address)
            .env_remove("HF_TOKEN")
            .env("NO_PROXY", "*")
            .env("BRITTLE_CACHE", self.cache.path());
        command
    }

    pub fn run(&self, flags: &str) -> Command {
        self.command(&format!("run --device cpu --json --limit 3 {flags}"))
    }

    pub fn report(&self, flags: &str) -> Value {
        serde_json::from_str(&printed(&mut self.run(flags))).unwrap()
    }
}

#[test]
fn a_sharded_model_and_data_from_the_hub_are_pinned_and_then_run_from_the_cache() {
    let hub = Hub::start();
    let first = hub.report("--model team/tiny-qwen3 --data hf://datasets/team/data/arc.parquet");
    let link = first["link"].as_str().unwrap();
    assert_eq!(TextExperiment::from_link(link).unwrap().model.revision, COMMIT);
    assert_eq!(hub.paths().filter(|path| path.ends_with(".safetensors")).count(), 3);
    let local = report("run --model models/tiny-qwen3 --data data/arc.parquet --limit 3");
    assert_eq!(first["conditions"], local["conditions"]);

    assert_eq!(hub.report(link), first);
    assert_eq!(hub.paths().count(), 0);
    assert_eq!(Hub::start().report(link), first);
}

#[test]
fn a_model_that_cannot_run_is_refused_before_its_weights_are_asked_for() {
    let hub = Hub::start();
    for (model, expected) in [
        ("gated", "is gated"),
        ("mamba", "its model_type is “mamba”"),
        ("huge", "is too large"),
        ("lora", "LoRA adapter"),
        ("nothing", "has no public model"),
        ("tiny-bert", "is a classifier"),
    ] {
        assert_refused(&mut hub.run(&format!("--model team/{model}")), expected);
    }
    assert!(hub.paths().all(|path| path.starts_with("/api/") || path.ends_with("/config.json")));
}

#[test]
fn only_a_model_that_is_not_there_cannot_be_had() {
    let hub = Hub::start();
    for (model, is_missing) in [("mamba", false), ("nothing", true)] {
        let message = hub.run(&format!("--model team/{model}")).output().unwrap().stderr;
        assert_eq!(String::from_utf8(message).unwrap().contains("cannot be had"), is_missing, "{model}");
    }
}

#[test]
fn a_catalogue_set_is_read_by_its_short_name_and_checked_against_a_link() {
    let hub = Hub::start();
    let first = hub.report("--model models/tiny-t5 --data mmlu");
    assert!(first["caption"].as_str().unwrap().contains("on MMLU"));
    let mut experiment = TextExperiment::from_link(first["link"].as_str().unwrap()).unwrap();
    experiment.data.name = "team/data/reviews.parquet".into();
    assert_refused(&mut hub.run(&format!("{} --model models/tiny-t5", experiment.link(""))), "hashes differ");
    experiment.data.name = "team/data/../../../api/whoami".into();
    assert_refused(&mut hub.run(&experiment.link("")), "is no file on the Hub");
}

#[test]
fn a_small_file_is_verified_by_the_id_that_git_gives_it() {
    // From `echo 'hello world' | git hash-object --stdin`.
    let git_blob = Some("3b18e512dba79e4c8300dd08aeb37f8e728b8dad".into());
    let file = ModelFile { name: "a".into(), size: 12, sha256: String::new(), git_blob, part_of: None };
    for (text, is_it) in [("hello world\n", true), ("hello w0rld\n", false)] {
        let mut hasher = FileHasher::expecting(&file);
        hasher.update(text.as_bytes());
        assert_eq!(hasher.verify(&file).is_ok(), is_it);
    }
}

#[test]
fn a_model_of_images_and_a_set_of_them_come_from_the_hub() {
    let hub = Hub::start();
    let data = "hf://datasets/team/data/photos.parquet";
    let mut command =
        hub.run(&format!("--model team/tiny-vit --data {data} --among unlabelled --perturb hue"));
    let first: Value = serde_json::from_str(&printed(&mut command)).unwrap();
    assert_eq!(
        (&first["experiment"]["data"]["source"], &first["skipped"]),
        (&"hub".into(), &Value::Array(Vec::new()))
    );
    let again: Value = serde_json::from_str(&printed(&mut hub.run(first["link"].as_str().unwrap()))).unwrap();
    assert_eq!(again["conditions"], first["conditions"]);
}
