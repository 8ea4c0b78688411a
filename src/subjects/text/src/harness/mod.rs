//! An experiment as a task for lm-evaluation-harness, and the harness's log as a run.

mod log;
mod task;

use brittle_base::data::Tags;
use serde::{Deserialize, Serialize};

pub use self::log::{ImportError, import};
pub use self::task::{ExportError, export};
use crate::query::{Query, Request};
use crate::result::LeftOut;

/// The revision of an imported run's model, where none was given.
pub const NO_REVISION: &str = "unknown";

/// What a document carries so that its answer can be imported. It travels as a string, which the harness
/// leaves alone. Users' logs hold it, so its fields keep their names in JSON.
#[derive(Serialize, Deserialize)]
struct QueryRecord {
    /// A hash that tells one export from another.
    export: String,
    /// The item's index in the run, and the query's among those of the item.
    #[serde(rename = "place")]
    indices: [usize; 2],
    query: Query,
    /// Only an item's first query has it.
    #[serde(rename = "head", default, skip_serializing_if = "Option::is_none")]
    item: Option<ItemRecord>,
}

/// What the queries of one item share.
#[derive(Serialize, Deserialize)]
struct ItemRecord {
    /// The experiment, as a link's fragment.
    experiment: String,
    planned: usize,
    item: String,
    tags: Tags,
    /// Each condition's id, with its number of queries.
    trials: Vec<(String, Result<usize, LeftOut>)>,
}

/// A request's continuations as the model gets them: a reply in a chat starts without a space.
fn continuations(request: &Request, is_chat: bool) -> impl Iterator<Item = &str> {
    request.continuations.iter().map(move |text| if is_chat { text.trim_start() } else { text })
}
