//! Runs saved in the browser's IndexedDB as they go.
//!
//! The store `runs` holds a [`Record`] under each link's fragment, and `results` holds each item's result
//! under `[fragment, index]`, all as JSON text. `runs` also holds a [`RunGroup`] under the fragment of each
//! link with several models. Users keep these, so a new field of any of those types needs a default, and any
//! other change needs a new [`FORMAT`] and a migration.

use std::rc::Rc;

use brittle_base::device::DeviceInfo;
use brittle_eval::summary::Warning;
use idb::{Database, KeyRange, ObjectStore, Query, Transaction, TransactionMode};
use js_sys::Array;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

const FORMAT: u32 = 1;
const RUNS: &str = "runs";
const RESULTS: &str = "results";

/// All that is saved of a run, apart from its results.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub fragment: String,
    pub caption: String,
    pub finding: String,
    pub planned: usize,
    pub finished: usize,
    pub device: Option<DeviceInfo>,
    /// In seconds since 1970.
    pub saved_at: f64,
    /// The subject's details of the run, as JSON. It may be empty if the subject has none, and it may have
    /// further fields, which are ignored.
    #[serde(rename = "rest", default)]
    pub details: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub data_warnings: Vec<Warning>,
}

/// An experiment with several models, each of which has a record of its own once it has results.
#[derive(Clone, Serialize, Deserialize)]
pub struct RunGroup {
    pub fragment: String,
    /// The fragments of its models' runs.
    pub members: Vec<String>,
}

/// All that is saved, but for the results.
#[derive(Default)]
pub struct Listing {
    pub records: Vec<Record>,
    pub groups: Vec<RunGroup>,
}

/// A run as it is stored, with each result as JSON text.
pub struct StoredRun {
    pub record: Record,
    pub results: Vec<JsValue>,
}

/// One subject's database. Every operation gives `None` if the browser refuses it.
#[derive(Clone)]
pub struct Archive(Rc<Database>);

impl Archive {
    pub async fn open(database: &str) -> Option<Self> {
        let builder = Database::builder(database).version(FORMAT);
        let builder = builder
            .add_object_store(ObjectStore::builder(RUNS))
            .add_object_store(ObjectStore::builder(RESULTS));
        Some(Self(Rc::new(builder.build().await.ok()?)))
    }

    fn begin(&self, mode: TransactionMode) -> Option<(Transaction, ObjectStore, ObjectStore)> {
        let transaction = self.0.transaction(&[RUNS, RESULTS], mode).ok()?;
        let runs = transaction.object_store(RUNS).ok()?;
        let results = transaction.object_store(RESULTS).ok()?;
        Some((transaction, runs, results))
    }

    pub async fn list(&self) -> Option<Listing> {
        let (_, runs, _) = self.begin(TransactionMode::ReadOnly)?;
        let values = runs.get_all(None, None).ok()?.await.ok()?;
        Some(Listing {
            records: values.iter().filter_map(parse).collect(),
            groups: values.iter().filter_map(parse).collect(),
        })
    }

    /// Saves a run whose first `already_saved` results were given here before. `result` gives the JSON of the
    /// result with an index.
    ///
    /// A saved run that got further is left as it is. Another tab may have saved that, so it is looked up
    /// within the transaction that writes.
    pub async fn save(
        &self,
        record: &Record,
        already_saved: usize,
        result: &dyn Fn(usize) -> Option<JsValue>,
    ) -> Option<()> {
        let (transaction, runs, results) = self.begin(TransactionMode::ReadWrite)?;
        let stored = runs.get(JsValue::from(&record.fragment)).ok()?.await.ok()?;
        let stored = stored.as_ref().and_then(parse::<Record>).map_or(0, |stored| stored.finished);
        if stored > record.finished {
            return Some(());
        }
        // A run that overtakes the saved one replaces all its results.
        let first_new = if stored == already_saved { already_saved } else { 0 };
        for index in first_new..record.finished {
            results.put(&result(index)?, Some(&key(&record.fragment, index))).ok()?;
        }
        runs.put(&json(record)?, Some(&JsValue::from(&record.fragment))).ok()?;
        // Committed at once, so that it outlives a page that is closed straight after.
        committed(transaction.commit().ok()?).await
    }

    pub async fn save_group(&self, group: &RunGroup) -> Option<()> {
        let (transaction, runs, _) = self.begin(TransactionMode::ReadWrite)?;
        runs.put(&json(group)?, Some(&JsValue::from(&group.fragment))).ok()?;
        committed(transaction).await
    }

    /// The saved run of a link.
    pub async fn load(&self, fragment: &str) -> Option<StoredRun> {
        let (_, runs, results) = self.begin(TransactionMode::ReadOnly)?;
        read(&runs, &results, fragment).await
    }

    /// Deletes whatever is saved under these fragments, and gives the runs among it.
    pub async fn remove(&self, fragments: &[String]) -> Option<Vec<StoredRun>> {
        let (transaction, runs, results) = self.begin(TransactionMode::ReadWrite)?;
        let mut removed = Vec::new();
        for fragment in fragments {
            removed.extend(read(&runs, &results, fragment).await);
            runs.delete(JsValue::from(fragment)).ok()?;
            results.delete(first_keys(fragment, usize::MAX)?).ok()?;
        }
        committed(transaction).await.map(|()| removed)
    }

    pub async fn put_back(&self, StoredRun { record, results }: &StoredRun) -> Option<()> {
        self.save(record, 0, &|index| results.get(index).cloned()).await
    }
}

/// A run's record, and its results as far as they are there without a gap.
async fn read(runs: &ObjectStore, results: &ObjectStore, fragment: &str) -> Option<StoredRun> {
    let record = runs.get(JsValue::from(fragment)).ok()?.await.ok()??;
    let record: Record = parse(&record)?;
    let keys = results.get_all_keys(Some(first_keys(fragment, record.finished)?), None).ok()?.into_future();
    let values = results.get_all(Some(first_keys(fragment, record.finished)?), None).ok()?.into_future();
    let is_next = |(index, key): &(usize, JsValue)| Array::from(key).get(1) == *index as f64;
    let finished = keys.await.ok()?.into_iter().enumerate().take_while(is_next).count();
    let mut values = values.await.ok()?;
    values.truncate(finished);
    Some(StoredRun { record: Record { finished, ..record }, results: values })
}

async fn committed(transaction: Transaction) -> Option<()> {
    transaction.await.ok()?.is_committed().then_some(())
}

fn key(fragment: &str, index: usize) -> JsValue {
    Array::of2(&fragment.into(), &(index as f64).into()).into()
}

/// The keys of a run's first `count` results.
fn first_keys(fragment: &str, count: usize) -> Option<Query> {
    Some(KeyRange::bound(&key(fragment, 0), &key(fragment, count), None, Some(true)).ok()?.into())
}

pub fn json(value: &impl Serialize) -> Option<JsValue> {
    Some(serde_json::to_string(value).ok()?.into())
}

pub fn parse<T: DeserializeOwned>(text: &JsValue) -> Option<T> {
    serde_json::from_slice(text.as_string()?.as_bytes()).ok()
}
