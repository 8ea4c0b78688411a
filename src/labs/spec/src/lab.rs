//! What a lab declares. Its controls, checks, charts and help follow from that.

use brittle_base::figure::Scale;
use brittle_base::paper::Paper;
use serde::Serialize;

use crate::history::SeedHistory;
use crate::setting::{Labelled, Setting, Settings};

/// One question about generalization, and the networks that answer it.
#[derive(Serialize)]
pub struct Lab {
    /// Links hold the id, so it never changes.
    pub id: &'static str,
    /// The version of the lab's links. It rises when the same settings and seed would give other figures.
    pub version: u32,
    /// What has been corrected since version 1, as phrases for the notice that an old link shows.
    #[serde(skip)]
    pub corrections: &'static [&'static str],
    /// The lab's name on the page.
    pub label: &'static str,
    pub question: &'static str,
    /// What is trained, and what to look for.
    pub help: &'static str,
    /// How the lab departs from its papers.
    pub caveat: &'static str,
    pub papers: &'static [Paper],
    /// The models that train side by side in each seed. A report's `final` repeats the values of the first.
    pub arms: &'static [Labelled],
    /// Its settings other than `seed`, `seeds` and `steps`, which every lab has.
    pub settings: &'static [Setting],
    /// The default length of a run.
    pub steps: u32,
    /// The number of steps between measurements, once a run is under way.
    #[serde(skip)]
    pub measure_every: u32,
    /// How steps are spaced on its charts.
    #[serde(skip)]
    pub step_scale: Scale,
    /// The main chart comes first.
    #[serde(skip)]
    pub charts: &'static [LabChart],
    /// Further runs that are worth a look.
    #[serde(skip)]
    pub ideas: &'static [Idea],
    /// What counts as showing the effect.
    pub claim: &'static str,
    /// Decides whether a seed's measurements so far bear the claim out, given its latest settings.
    #[serde(skip)]
    pub judge: fn(&SeedHistory, &Settings) -> LabVerdict,
}

/// What one seed's run says about a lab's claim.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LabVerdict {
    /// Whether the claim holds.
    pub shown: bool,
    /// The figures that decide it, whether it holds or not.
    pub statement: String,
}

/// A chart of some of a run's values, for every arm that has them.
pub struct LabChart {
    pub title: &'static str,
    /// The name and scale of the horizontal axis. With one, the lines are profiles;
    /// without, they follow the steps.
    pub x_axis: Option<(&'static str, Scale)>,
    /// The name and scale of the vertical axis.
    pub y_axis: (&'static str, Scale),
    /// The keys of up to four values or profiles, each with its name in the legend.
    pub lines: &'static [Labelled],
    /// How to read the chart.
    pub note: &'static str,
}

/// A plan that the page suggests trying.
pub struct Idea {
    /// What its button says.
    pub label: &'static str,
    /// For each run, its settings as `key=value` or `key@STEP=value`, with spaces between them.
    pub runs: &'static [&'static str],
}

impl Lab {
    pub fn setting(&self, id: &str) -> Option<&'static Setting> {
        self.settings.iter().find(|setting| setting.id == id)
    }

    /// The step of the next measurement after `step`.
    pub fn measured_after(&self, step: u32) -> u32 {
        let mut next = 0;
        while next <= step {
            // Measurements are dense early on, where much happens, and thin out again in a very long run.
            let usual_gap = (next / 8).clamp(1, self.measure_every);
            let late_gap = (next / 100).min(10 * self.measure_every);
            next += usual_gap.max(late_gap);
        }
        next
    }

    /// Whether a run that plays by itself is measured at this step.
    pub fn is_scheduled(&self, step: u32) -> bool {
        step == 0 || self.measured_after(step - 1) == step
    }
}
