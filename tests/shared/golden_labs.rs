//! Links to labs, with what they must measure.

use serde_json::Value;

use crate::golden::fixture;

/// A link, and what training it must end with.
pub struct Trained {
    pub link: String,
    /// For some arms, some of their last values.
    arms: Value,
}

impl Trained {
    /// The links that PyTorch trained too.
    pub fn by_pytorch() -> Vec<Self> {
        Self::read("labs.json")
    }

    /// One for each lab, with the values of the Brittle that wrote it.
    pub fn golden() -> Vec<Self> {
        let mut first_version = Self::read("golden/labs-1.json");
        // In `weak-to-strong`, the plain student's labels and the teacher's test have been corrected since.
        for arms in first_version.iter_mut().filter_map(|trained| trained.arms.as_object_mut()) {
            arms.retain(|arm, _| !["student", "teacher"].contains(&&**arm));
        }
        first_version.into_iter().chain(Self::read("golden/labs-2.json")).collect()
    }

    fn read(name: &str) -> Vec<Self> {
        let entries: Vec<Value> = serde_json::from_slice(&std::fs::read(fixture(name)).unwrap()).unwrap();
        let read = |entry: &Value| Self {
            link: entry["link"].as_str().unwrap().into(),
            arms: entry["arms"].clone(),
        };
        entries.iter().map(read).collect()
    }

    pub fn assert_matches(&self, report: &Value) {
        for (arm, values) in self.arms.as_object().unwrap() {
            for (key, wanted) in values.as_object().unwrap() {
                let measured = &report["final"]["arms"][arm][key];
                let wanted = wanted.as_f64().unwrap();
                // PyTorch's sharpness is exact, and Brittle's a finite difference.
                let tolerance = if key == "sharpness" { 1e-2 } else { 1e-4 };
                let is_near =
                    measured.as_f64().is_some_and(|value| (value - wanted).abs() <= tolerance * wanted.abs());
                assert!(is_near, "{} {arm} {key}: {measured}, and not {wanted}", report["lab"]);
            }
        }
    }
}
