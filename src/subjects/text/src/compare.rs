//! What a comparison of runs on text adds to the shared one.

use brittle_base::format::count;
use brittle_eval::compare::{Compared, Comparison, Facet, NamedRun};

use crate::experiment::{is_before_corrections, shot_count};
use crate::{Text, TextExperiment};

impl Compared for Text {
    const FACETS: &[Facet<Self>] = &[
        ("scoring", |experiment| format!("by {}", experiment.options.scoring.label())),
        ("chat template", |experiment| {
            if experiment.options.chat_template { "chat template" } else { "no template" }.into()
        }),
        ("examples", |experiment| count(shots_run(experiment), "example")),
    ];

    /// Says first if any model is stuck on one letter.
    fn refine_comparison(comparison: &mut Comparison, runs: &[NamedRun<Self>]) {
        let is_stuck =
            |run: &&NamedRun<Self>| run.summary.warnings.iter().any(|warning| warning.id == "stuck");
        let stuck: Vec<_> = runs.iter().filter(is_stuck).map(|run| run.name.as_str()).collect();
        if !stuck.is_empty() {
            comparison.finding = format!(
                "{} {} stuck on one letter, so score by option text to compare what the models know. {}",
                stuck.join(" and "),
                if stuck.len() == 1 { "is" } else { "are each" },
                comparison.finding
            );
        }
    }
}

/// How many examples a run had. One that was stored before the corrections had only those that it asked for.
fn shots_run(experiment: &TextExperiment) -> usize {
    if is_before_corrections(experiment) { experiment.options.shots as usize } else { shot_count(experiment) }
}
