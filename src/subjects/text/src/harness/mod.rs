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

/// What a document carries for the way back. It travels as a string, which the harness leaves alone.
#[derive(Serialize, Deserialize)]
struct Ticket {
    /// Tells one export from another.
    export: String,
    /// The item's place in the run, and the query's among those of the item.
    place: [usize; 2],
    query: Query,
    /// On an item's first query.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    head: Option<Head>,
}

/// What the queries of one item share.
#[derive(Serialize, Deserialize)]
struct Head {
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
