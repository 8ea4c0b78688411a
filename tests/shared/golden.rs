//! The golden links, which the native tests and the browser tests both replay.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// How far a log-likelihood may be from lm-evaluation-harness's.
pub const TOLERANCE: f64 = 0.005;

/// A path within `tests/fixtures`.
pub fn fixture(path: &str) -> PathBuf {
    let package = std::env::var_os("CARGO_MANIFEST_DIR").expect("tests are run through cargo");
    let candidates = Path::new(&package).ancestors().map(|folder| folder.join("tests/fixtures"));
    { candidates }.find(|folder| folder.is_dir()).unwrap().join(path)
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub struct Golden {
    pub name: String,
    /// A fragment, with its `#`.
    pub link: String,
    /// A Hub id, or a folder within the fixtures.
    pub model: String,
    /// The file that the link asks for.
    pub data: Option<PathBuf>,
}

impl Golden {
    pub fn all() -> Vec<Self> {
        let links: Vec<Value> =
            serde_json::from_slice(&std::fs::read(fixture("golden/links.json")).unwrap()).unwrap();
        let text = |link: &Value, key: &str| link[key].as_str().unwrap().to_owned();
        let golden = |link: &Value| Self {
            name: text(link, "name"),
            link: text(link, "link"),
            model: text(link, "model"),
            data: link["data"].as_str().map(fixture),
        };
        links.iter().map(golden).collect()
    }

    pub fn is_tiny(&self) -> bool {
        self.model.starts_with("models/")
    }

    /// The harness's scores of every query that the link asked when it was made.
    pub fn queries(&self) -> Vec<Value> {
        json_lines(&std::fs::read_to_string(fixture(&format!("golden/{}.jsonl", self.name))).unwrap())
    }

    /// Checks the samples of a new run of the link.
    pub fn assert_matches(&self, samples: &str) {
        // That model's tokenizer has no “é” and no “/”, so the questions that hold them are left out.
        let unknown_signs: &[&str] = if self.name == "t5-own-file" { &["1", "2"] } else { &[] };
        let mut expected = self.queries();
        expected.retain(|query| unknown_signs.iter().all(|item| query["item"] != *item));
        self.assert_has(samples, &expected);
    }

    /// Checks a samples file: the same bytes in every prompt, and the harness's scores.
    pub fn assert_has(&self, samples: &str, expected: &[Value]) {
        let (name, got) = (&self.name, json_lines(samples));
        assert!(!expected.is_empty());
        assert_eq!(got.len(), expected.len(), "{name}: queries");
        for (got, expected) in got.iter().zip(expected) {
            for key in ["item", "condition", "gold", "prompt", "continuations"] {
                assert_eq!(got[key], expected[key], "{name}: {key}");
            }
            let [ours, theirs] = [got, expected]
                .map(|row| serde_json::from_value::<Vec<f64>>(row["loglikelihoods"].clone()).unwrap());
            let close = ours.len() == theirs.len()
                && ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() <= TOLERANCE);
            assert!(close, "{name}: {ours:?}, but the harness has {theirs:?} for {}", got["prompt"]);
        }
    }
}
