//! What a test-time repair did under one condition.

use serde::Serialize;

use crate::change::Verdict;

/// A repair beside the unrepaired model, on the same items. Shares run from 0 to 1, and without labels are
/// of the answers that stay.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RepairRow {
    /// The repair's id.
    #[serde(skip)]
    pub repair: &'static str,
    /// The condition's, or `all-perturbed` for several together.
    pub id: String,
    /// The condition's name in a table.
    #[serde(skip)]
    pub title: String,
    /// The items that the repair answered.
    pub n: usize,
    /// The share of them that is right without it.
    pub unrepaired: f64,
    /// The share that is right with it.
    pub repaired: f64,
    /// The second less the first.
    pub delta: f64,
    /// For `delta`: Tango's, or over several conditions Student's on the items' means.
    pub interval: [f64; 2],
    /// Items that it made worse.
    pub lost: usize,
    /// Items that it made better.
    pub gained: usize,
    /// McNemar's exact test, or over several conditions the exact sign-flip test on the items' means.
    pub p: f64,
    /// The same, adjusted for all that is tested of this repair.
    pub p_holm: f64,
    /// Absent for unchanged items without labels, where another answer may as well be a correction.
    pub verdict: Option<Effect>,
}

/// A [`Verdict`] in the words of a repair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Helps,
    Hurts,
    Unclear,
}

impl Effect {
    /// The one rule for a repair's sentence, table and exports.
    pub fn of(delta: f64, p_holm: f64) -> Self {
        match Verdict::of(delta, p_holm) {
            Verdict::Rise => Self::Helps,
            Verdict::Fall => Self::Hurts,
            Verdict::Unclear => Self::Unclear,
        }
    }

    /// As a table's cell has it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Helps => "Helps",
            Self::Hurts => "Hurts",
            Self::Unclear => "No clear effect",
        }
    }
}
