//! What a method declares, and what it finds.

use brittle_base::figure::{Chart, Panel, Table};
use brittle_base::format::count;
use brittle_base::paper::Paper;
use brittle_eval::probe::{MIN_ITEMS, Method, Need, RepairRow};
use serde::Serialize;
use serde::ser::SerializeMap;
use serde_json::Value;

use crate::study::{ProbedRun, ProbedTrial, Trials};
use crate::{probes, repairs};

/// The declaration of a probe or a repair. Its id, name and needs are in [`Method`].
pub(crate) struct Probe {
    pub id: &'static str,
    /// One plain sentence on how to read its figure.
    pub how_to_read: &'static str,
    /// Where it departs from its source, or could not be checked against it.
    pub caveat: &'static str,
    pub sources: &'static [Paper],
    /// An error says why the run cannot show it.
    pub examine: fn(&Case) -> Result<Found, String>,
}

/// What a probe is given.
pub(crate) struct Case<'a> {
    pub id: &'static str,
    pub own: &'a ProbedRun,
    /// Every run at hand, its own among them.
    pub all: &'a [ProbedRun],
    under: &'a str,
}

/// What a probe gives.
pub(crate) struct Found {
    pub statement: String,
    pub chart: Chart,
    pub tables: Vec<Table>,
    pub values: Value,
    pub repair_rows: Vec<RepairRow>,
}

/// What one method found.
#[derive(Serialize)]
pub struct ProbeFinding {
    /// Which.
    #[serde(skip)]
    pub method: &'static Method,
    /// Whether the run could show it.
    pub available: bool,
    /// What it found, or why it could not.
    pub finding: String,
    /// One plain sentence on the figure.
    pub how_to_read: &'static str,
    /// Where it departs from its source, or could not be checked against it.
    pub caveat: &'static str,
    /// The papers.
    pub sources: &'static [Paper],
    /// The numbers, for programs.
    pub values: Value,
    /// Its one chart.
    pub figure: Option<Chart>,
    /// The numbers, for readers.
    pub tables: Vec<Table>,
    /// The rows of a repair's table.
    #[serde(skip)]
    repair_rows: Vec<RepairRow>,
}

/// In JSON, the fields `probes` and `test_time_repairs`, each keyed by id and absent if empty.
#[derive(Default)]
pub struct ProbeFindings(pub Vec<ProbeFinding>);

impl ProbeFindings {
    /// The rows of every repair's table.
    pub fn repair_rows(&self) -> Vec<RepairRow> {
        self.0.iter().flat_map(|finding| finding.repair_rows.clone()).collect()
    }
}

impl Serialize for ProbeFindings {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (key, is_repair) in [("probes", false), ("test_time_repairs", true)] {
            let own = self.0.iter().filter(|own| own.method.is_repair() == is_repair);
            let own = std::collections::BTreeMap::from_iter(own.map(|own| (own.method.id, own)));
            if !own.is_empty() {
                map.serialize_entry(key, &own)?;
            }
        }
        map.end()
    }
}

fn declaration(method: &Method) -> &'static Probe {
    let mut all = probes::REGISTRY.iter().chain(repairs::REGISTRY);
    all.find(|probe| probe.id == method.id).expect("every method is declared")
}

/// The papers that a method is from, of which there is at least one.
pub fn sources(method: &Method) -> &'static [Paper] {
    declaration(method).sources
}

/// Says what of a run a method that is made from readings did not see.
fn omissions(study: &ProbedRun, method: &Method) -> String {
    if ![Need::Features, Need::Layers, Need::Angles].contains(&method.need) {
        return String::new();
    }
    let sizes = (0..study.conditions.len()).map(|place| study.trials(place, ProbedTrial::has_scores).len());
    let small = sizes.filter(|&size| size < MIN_ITEMS).count();
    let unread = (0..study.conditions.len()).filter(|&place| study.is_unread(place)).count();
    let notes = [
        (
            small,
            format!(
                "This leaves out {}, for lack of {MIN_ITEMS} items whose scores compare with the unchanged ones.",
                count(small, "condition")
            ),
        ),
        (
            unread,
            format!(
                "Under {} the model reads the same as before, so its features cannot show a change.",
                count(unread, "condition")
            ),
        ),
    ];
    notes.iter().filter(|(count, _)| *count > 0).map(|(_, note)| format!(" {note}")).collect()
}

/// The findings of the study at `place`. They look closest at the condition with the id `under`, or
/// else at the one that changed most answers.
pub fn examine(all: &[ProbedRun], place: usize, under: &str) -> ProbeFindings {
    ProbeFindings(
        all[place].methods.0.iter().map(|method| finding(method, &all[place], all, under)).collect(),
    )
}

/// As [`ProbeFindings::repair_rows`], without working out any probe.
pub fn repair_rows(study: &ProbedRun) -> Vec<RepairRow> {
    let repairs = study.methods.0.iter().filter(|method| method.is_repair());
    repairs.flat_map(|method| finding(method, study, &[], "").repair_rows).collect()
}

fn finding(method: &'static Method, study: &ProbedRun, all: &[ProbedRun], under: &str) -> ProbeFinding {
    let &Probe { id, how_to_read, caveat, sources, examine } = declaration(method);
    let (finding, figure, tables, values, repair_rows) = match examine(&Case { id, own: study, all, under }) {
        Ok(Found { statement, chart, tables, values, repair_rows }) => {
            (statement + &omissions(study, method), Some(chart), tables, values, repair_rows)
        }
        Err(why) => (why, None, Vec::new(), Value::Null, Vec::new()),
    };
    let available = figure.is_some();
    ProbeFinding {
        method,
        available,
        finding,
        how_to_read,
        caveat,
        sources,
        values,
        figure,
        tables,
        repair_rows,
    }
}

impl ProbeFinding {
    /// It as a page shows it. `caption` says what was run.
    pub fn panel(self, caption: &str) -> Panel {
        Panel {
            id: self.method.id.into(),
            statement: self.finding,
            drawing: self.figure.map(|chart| chart.drawing(caption, self.how_to_read)),
            tables: self.tables,
            caveat: self.caveat.into(),
            sources: self.sources.iter().map(|paper| [paper.title, paper.url].map(String::from)).collect(),
        }
    }
}

impl Case<'_> {
    /// The index among `sets` of the perturbed one to look at closest. The choice sees no label.
    pub fn focus(&self, sets: &[(usize, Trials)]) -> Option<usize> {
        let changed = |&index: &usize| {
            let trials = &sets[index].1;
            let changed = trials.iter().filter(|own| !self.own.stays(own));
            changed.count() as f64 / trials.len() as f64
        };
        let asked = (1..sets.len()).find(|&index| self.own.conditions[sets[index].0].id == self.under);
        asked.or_else(|| (1..sets.len()).rev().max_by(|a, b| changed(a).total_cmp(&changed(b))))
    }

    /// The indices of the baseline's set and of any [`focus`](Self::focus).
    pub fn shown(&self, sets: &[(usize, Trials)]) -> Vec<usize> {
        [0].into_iter().chain(self.focus(sets)).collect()
    }

    pub fn title(&self, place: usize) -> String {
        self.own.conditions[place].title.clone()
    }

    pub fn condition(&self, place: usize) -> &str {
        &self.own.conditions[place].id
    }
}
