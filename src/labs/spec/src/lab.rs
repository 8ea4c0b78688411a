//! What a lab declares. Its controls, checks, charts and help follow from that.

use brittle_base::figure::Scale;
use brittle_base::paper::Paper;
use serde::Serialize;

use crate::setting::{Setting, Settings};
use crate::trail::Trail;

/// One question about generalization, and the networks that answer it.
#[derive(Serialize)]
pub struct Lab {
    /// Permanent: links hold it.
    pub id: &'static str,
    /// That of its links. It rises when the same settings and seed would give other figures.
    pub version: u32,
    /// What has been corrected since version 1, worded for [`Plan::correction`](crate::plan::LabPlan::correction).
    #[serde(skip)]
    pub corrections: &'static [&'static str],
    /// Its name on the page.
    pub label: &'static str,
    /// What it asks.
    pub question: &'static str,
    /// What is trained, and what to look for.
    pub help: &'static str,
    /// How it departs from its papers.
    pub caveat: &'static str,
    /// Where it is from.
    pub papers: &'static [Paper],
    /// The id and the name of each model that trains in a run. `final` repeats the first's values.
    pub arms: &'static [[&'static str; 2]],
    /// Beside `seed`, `seeds` and `steps`, which every lab has.
    pub settings: &'static [Setting],
    /// The length of a run, unless another is given.
    pub steps: u32,
    /// The steps between measurements, once a run is under way.
    #[serde(skip)]
    pub every: u32,
    /// How steps are spaced on its charts.
    #[serde(skip)]
    pub time: Scale,
    /// The first is the one to look at.
    #[serde(skip)]
    pub charts: &'static [LabChart],
    /// Further runs that are worth a look.
    #[serde(skip)]
    pub ideas: &'static [Idea],
    /// What counts as showing the effect.
    pub claim: &'static str,
    /// Whether a run so far bears the claim out, given its last settings.
    #[serde(skip)]
    pub judge: fn(&Trail, &Settings) -> LabVerdict,
}

/// What one seed's run says about a lab's claim.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LabVerdict {
    /// Whether the claim holds.
    pub shown: bool,
    /// The figures that decide it, whichever way.
    pub statement: String,
}

/// Some of a run's values, for every arm that has them.
pub struct LabChart {
    /// What it shows.
    pub title: &'static str,
    /// The name and the scale of the axis across, if that is not the step. The lines are then profiles.
    pub across: Option<(&'static str, Scale)>,
    /// Those of the axis upwards.
    pub up: (&'static str, Scale),
    /// Up to four keys of values, each with its name.
    pub lines: &'static [[&'static str; 2]],
    /// How to read it.
    pub note: &'static str,
}

/// A plan to try.
pub struct Idea {
    /// What its button says.
    pub label: &'static str,
    /// For each run, its settings as [`Plan::set`](crate::plan::LabPlan::set) takes them, with spaces between.
    pub runs: &'static [&'static str],
}

impl Lab {
    /// The setting with this id.
    pub fn setting(&self, id: &str) -> Option<&'static Setting> {
        self.settings.iter().find(|setting| setting.id == id)
    }

    /// The step of the next measurement after `step`. They are closer early on, where much happens.
    pub fn measured_after(&self, step: u32) -> u32 {
        let gap = |at: u32| (at / 8).clamp(1, self.every).max((at / 100).min(10 * self.every));
        let mut all = std::iter::successors(Some(0), |&at| Some(at + gap(at)));
        all.find(|&at| at > step).expect("the steps go on")
    }
}
