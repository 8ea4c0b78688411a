//! Items' scores before and after something, and the statistics that suit their metric.

use brittle_base::bootstrap::{self, ratios};
use brittle_base::figure::Share;
use brittle_base::stats::Paired;

use crate::change::Change;
use crate::metric::{Metric, Score};

/// Each item's two scores. Reports, comparisons and slices all count with it, so they agree on every test.
#[derive(Clone, Debug)]
pub struct PairedScores {
    metric: &'static Metric,
    /// For any metric, `gained` and `lost` are the items that got better and worse.
    counts: Paired,
    /// Empty for a binary metric, which needs only the counts.
    scores: Vec<[Score; 2]>,
}

impl PairedScores {
    /// No items yet.
    pub fn new(metric: &'static Metric) -> Self {
        Self { metric, counts: Paired::default(), scores: Vec::new() }
    }

    /// Counts one item.
    pub fn add(&mut self, before: Score, after: Score) {
        if self.metric.is_binary() {
            return self.counts.add(before.value > 0.0, after.value > 0.0);
        }
        // It has the sign of the difference of the two ratios, and is defined where a weight is zero.
        let rise = if before.weight == after.weight {
            after.value - before.value
        } else {
            after.value * before.weight - before.value * after.weight
        };
        self.counts.add(self.metric.is_worsened_by(rise), self.metric.is_worsened_by(-rise));
        self.scores.push([before, after]);
    }

    /// How many items there are, and how many got better and worse.
    pub fn counts(&self) -> Paired {
        self.counts
    }

    /// The metric before, with its interval, unless there are no items.
    pub fn before(&self) -> Option<Share> {
        self.estimate(self.counts.lost, |[before, _]| before)
    }

    /// The metric after, with its interval, unless there are no items.
    pub fn after(&self) -> Option<Share> {
        self.estimate(self.counts.gained, |[_, after]| after)
    }

    /// `only_here` is the number of items that are right only on the `side` that is wanted.
    fn estimate(&self, only_here: usize, side: fn([f64; 2]) -> f64) -> Option<Share> {
        if self.metric.is_binary() {
            return Share::of(self.counts.kept + only_here, self.counts.n);
        }
        let value = side(ratios(self.scores.iter().copied()));
        let interval = Some(bootstrap::interval(&self.scores, side, 1)).filter(|[low, _]| !low.is_nan());
        value.is_finite().then_some(Share { value, interval })
    }

    /// The change, as if it were the only one tested, unless there are no items.
    pub fn change(&self) -> Option<Change> {
        let (metric, Paired { gained, lost, .. }) = (self.metric, self.counts);
        if metric.is_binary() {
            return Change::of(self.counts).map(|change| Change { metric, ..change });
        }
        let [before, after] = ratios(self.scores.iter().copied());
        let delta = Some(after - before).filter(|delta| delta.is_finite())?;
        let p = bootstrap::permutation_p(&self.scores);
        Some(Change { metric, before, delta, interval: self.joint_interval(1), p, p_holm: p, gained, lost })
    }

    /// The change's interval, widened by Bonferroni's rule so that `count` such intervals hold together.
    pub fn joint_interval(&self, count: usize) -> [f64; 2] {
        if self.metric.is_binary() {
            self.counts.joint_interval(count)
        } else {
            bootstrap::interval(&self.scores, |[before, after]| after - before, count)
        }
    }
}
