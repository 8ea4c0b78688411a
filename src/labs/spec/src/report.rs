//! A record as JSON, for `brittle lab --json` and the page's download.

use serde_json::{Map, Value, json};

use crate::record::LabRecord;
use crate::stopping::RULES;
use crate::trail::Trail;

/// The first run's first seed at the top, and every seed of every run under `runs`. `correction` is
/// what the link that it was opened from had to say.
pub fn json(record: &LabRecord, link: &str, device: &str, correction: Option<&str>) -> Value {
    let by_arm = |own: &dyn Fn(usize) -> Value| -> Value {
        record.plan.lab().arms.iter().enumerate().map(|(arm, [id, _])| (*id, own(arm))).collect()
    };
    let trial = |run: usize, (index, seed): (usize, u32)| {
        let trail = &record.trails[run][index];
        let values = |arm: usize| trail.latest.get(arm).map_or(json!({}), |own| json!(own.values));
        let mut last = values(0);
        last["step"] = json!(trail.kept.last().map(|(step, _)| step));
        last["arms"] = by_arm(&values);
        json!({
            "seed": seed,
            "curves": by_arm(&|arm| curves(trail, arm)),
            "profiles": by_arm(&|arm| json!(trail.latest.get(arm).map(|own| &own.profiles))),
            "early_stopping": by_arm(&|arm| stops(trail, arm)),
            "final": last,
            "verdict": record.verdict(run, index),
            "diverged": trail.diverged.map(|(step, _)| step),
        })
    };
    let run = |run: usize| {
        json!({
            "seeds": Vec::from_iter(record.plan.each_seed().enumerate().map(|seed| trial(run, seed))),
            "expected_best": by_arm(&|arm| json!(record.expected_best(run, arm))),
        })
    };
    let mut all = trial(0, (0, record.plan.seed));
    all["lab"] = json!(record.plan.lab);
    all["claim"] = json!(record.plan.lab().claim);
    all["link"] = json!(link);
    all["device"] = json!(device);
    all["warnings"] =
        correction.iter().map(|message| json!({"id": "corrected", "message": message})).collect();
    all["plan"] = json!(record.plan);
    all["runs"] = (0..record.trails.len()).map(run).collect();
    all
}

/// A list for `step`, and one as long for each key, with `null` where a step has no such value.
fn curves(trail: &Trail, arm: usize) -> Value {
    let mut lists = Map::new();
    for key in trail.kept.iter().flat_map(|(_, arms)| arms[arm].keys()) {
        lists
            .entry(key)
            .or_insert_with(|| trail.kept.iter().map(|(_, arms)| json!(arms[arm].get(key))).collect());
    }
    lists.insert("step".into(), trail.kept.iter().map(|(step, _)| *step).collect());
    lists.into()
}

fn stops(trail: &Trail, arm: usize) -> Value {
    let watch = trail.watches.get(arm).filter(|watch| watch.is_active());
    watch.map_or(Value::Null, |watch| {
        RULES.iter().zip(watch.stops).map(|([id, ..], stop)| (*id, json!(stop))).collect()
    })
}
