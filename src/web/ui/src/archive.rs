//! Runs saved in the browser's IndexedDB as they go.
//!
//! The store `runs` holds a [`Record`] under each link's fragment, and `results` holds each
//! item's result under `[fragment, index]`, all as JSON text. `runs` also holds a [`Comparison`] under
//! the fragment of each link with several models. Users keep these, so a new field of
//! any of those types needs a default, and any other change a new [`FORMAT`] and a migration.

use std::rc::Rc;

use brittle_base::device::DeviceInfo;
use idb::{Database, KeyRange, ObjectStore, Query, Transaction, TransactionMode};
use js_sys::Array;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

use crate::runner::Run;

const FORMAT: u32 = 1;
const RUNS: &str = "runs";
const RESULTS: &str = "results";

/// What the list of saved runs shows of one.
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
    /// What else a run needs to be restored, in its own format.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub rest: String,
}

/// An experiment with several models, each of which has a record of its own once it has results.
#[derive(Clone, Serialize, Deserialize)]
pub struct Comparison {
    pub fragment: String,
    /// The fragments of its models' runs.
    pub members: Vec<String>,
}

/// All that is saved, but for the results.
#[derive(Default)]
pub struct Listing {
    pub records: Vec<Record>,
    pub comparisons: Vec<Comparison>,
}

/// A run that was taken out of the archive, with its results as they were stored.
pub struct Removed(Record, Vec<JsValue>);

/// Every operation gives `None` if the browser refuses it.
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
        let (runs, results) = (transaction.object_store(RUNS).ok()?, transaction.object_store(RESULTS).ok()?);
        Some((transaction, runs, results))
    }

    pub async fn list(&self) -> Option<Listing> {
        let (_, runs, _) = self.begin(TransactionMode::ReadOnly)?;
        let all = runs.get_all(None, None).ok()?.await.ok()?;
        Some(Listing {
            records: all.iter().filter_map(parse).collect(),
            comparisons: all.iter().filter_map(parse).collect(),
        })
    }

    /// Saves a run that had `before` results when it was last given here.
    pub async fn save<R: Run>(&self, run: &R, before: usize) -> Option<()> {
        self.put(&run.record(), before, &|index| json(run.result(index))).await
    }

    /// Leaves a saved run that got further as it is. Another tab may have saved that, so it is looked up
    /// within the transaction that writes.
    async fn put(
        &self,
        record: &Record,
        before: usize,
        result: &dyn Fn(usize) -> Option<JsValue>,
    ) -> Option<()> {
        let (transaction, runs, results) = self.begin(TransactionMode::ReadWrite)?;
        let stored = runs.get(JsValue::from(&record.fragment)).ok()?.await.ok()?;
        let stored = stored.as_ref().and_then(parse::<Record>).map_or(0, |stored| stored.finished);
        if stored > record.finished {
            return Some(());
        }
        // A run that overtakes the saved one replaces all its results.
        let from = if stored == before { before } else { 0 };
        for index in from..record.finished {
            results.put(&result(index)?, Some(&key(&record.fragment, index))).ok()?;
        }
        runs.put(&json(record)?, Some(&JsValue::from(&record.fragment))).ok()?;
        // Committed at once, so that it outlives a page that is closed straight after.
        committed(transaction.commit().ok()?).await
    }

    pub async fn save_comparison(&self, comparison: &Comparison) -> Option<()> {
        let (transaction, runs, _) = self.begin(TransactionMode::ReadWrite)?;
        runs.put(&json(comparison)?, Some(&JsValue::from(&comparison.fragment))).ok()?;
        committed(transaction).await
    }

    /// The saved run of a link.
    pub async fn load<R: Run>(&self, fragment: &str) -> Option<R> {
        let (_, runs, results) = self.begin(TransactionMode::ReadOnly)?;
        let (record, results) = read(&runs, &results, fragment).await?;
        let results: Vec<_> = results.iter().map_while(parse).collect();
        R::restore(record, Some(results).filter(|results| !results.is_empty())?)
    }

    /// Deletes whatever is saved under these fragments, and gives the runs among it.
    pub async fn remove(&self, fragments: &[String]) -> Option<Vec<Removed>> {
        let (transaction, runs, results) = self.begin(TransactionMode::ReadWrite)?;
        let mut removed = Vec::new();
        for fragment in fragments {
            let run = read(&runs, &results, fragment).await;
            removed.extend(run.map(|(record, results)| Removed(record, results)));
            runs.delete(JsValue::from(fragment)).ok()?;
            results.delete(first(fragment, usize::MAX)?).ok()?;
        }
        committed(transaction).await.map(|()| removed)
    }

    pub async fn put_back(&self, Removed(record, results): &Removed) -> Option<()> {
        self.put(record, 0, &|index| results.get(index).cloned()).await
    }
}

/// A run's record, and its results as far as they are there without a gap.
async fn read(runs: &ObjectStore, results: &ObjectStore, fragment: &str) -> Option<(Record, Vec<JsValue>)> {
    let record: Record = parse(&runs.get(JsValue::from(fragment)).ok()?.await.ok()??)?;
    let keys = results.get_all_keys(Some(first(fragment, record.finished)?), None).ok()?.into_future();
    let values = results.get_all(Some(first(fragment, record.finished)?), None).ok()?.into_future();
    let is_next = |(index, key): &(usize, JsValue)| Array::from(key).get(1) == *index as f64;
    let finished = keys.await.ok()?.into_iter().enumerate().take_while(is_next).count();
    let mut values = values.await.ok()?;
    values.truncate(finished);
    Some((Record { finished, ..record }, values))
}

async fn committed(transaction: Transaction) -> Option<()> {
    transaction.await.ok()?.is_committed().then_some(())
}

fn key(fragment: &str, index: usize) -> JsValue {
    Array::of2(&fragment.into(), &(index as f64).into()).into()
}

/// The keys of a run's first `count` results.
fn first(fragment: &str, count: usize) -> Option<Query> {
    Some(KeyRange::bound(&key(fragment, 0), &key(fragment, count), None, Some(true)).ok()?.into())
}

fn json(value: &impl Serialize) -> Option<JsValue> {
    Some(serde_json::to_string(value).ok()?.into())
}

fn parse<T: DeserializeOwned>(text: &JsValue) -> Option<T> {
    serde_json::from_slice(text.as_string()?.as_bytes()).ok()
}
