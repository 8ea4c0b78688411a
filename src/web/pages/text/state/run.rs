//! The results of one experiment so far.

use std::ops::Range;
use std::rc::Rc;

use brittle_base::device::DeviceInfo;
use brittle_base::link;
use brittle_eval::report::Report;
use brittle_text::item::Item;
use brittle_text::message::{CPU_STEP_QUERIES, TextJob};
use brittle_text::perturb::{ONLY, TextPerturbation, TextSpec, strength};
use brittle_text::plan::TextPlan;
use brittle_text::repair::PromptRepair;
use brittle_text::result::ItemResult;
use brittle_text::{TextExperiment, TextRun, TextSummary};
use brittle_ui::archive::Record;
use brittle_ui::engine::Work;
use brittle_ui::{browser, runner};

/// Items with the plan that they are asked by.
pub struct Questions {
    pub plan: TextPlan,
    pub items: Rc<[Item]>,
}

impl Work for Questions {
    type TextJob = TextJob;
    type Reply = ItemResult;

    fn share_items(&self) -> usize {
        CPU_STEP_QUERIES.div_ceil(self.plan.labels().count())
    }

    fn job(&self, id: u32, items: Range<usize>) -> TextJob {
        let (experiment, examples) = (self.plan.experiment().clone(), self.plan.examples().to_vec());
        TextJob { id, experiment, first: items.start, items: self.items[items].to_vec(), examples }
    }

    fn grain(&self) -> usize {
        self.plan.experiment().methods().grain()
    }
}

#[derive(Clone)]
pub struct Run {
    report: Report,
    pub results: Vec<Rc<ItemResult>>,
    pub summary: TextSummary,
    is_from_file: bool,
}

/// The report follows from the results.
impl PartialEq for Run {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Rc<ItemResult>, &Rc<ItemResult>)| Rc::ptr_eq(a, b) || a == b;
        self.summary == other.summary && self.results.iter().zip(&other.results).all(is_same)
    }
}

impl Run {
    pub fn new(plan: TextPlan, planned: usize) -> Self {
        let report = Report::new(plan, planned);
        Self { summary: report.summary(&browser::site()), report, results: Vec::new(), is_from_file: false }
    }

    pub fn from_file(saved: TextRun) -> Self {
        let plan = TextPlan::new(saved.experiment).expect("a run was validated when it was read");
        let mut run = Self { is_from_file: true, ..Self::new(plan, saved.planned) };
        runner::Run::receive(&mut run, saved.results, saved.device);
        run
    }

    pub fn saved(&self) -> TextRun {
        let TextSummary { experiment, planned, device, .. } = &self.summary;
        let results = self.results.iter().map(|result| ItemResult::clone(result)).collect();
        TextRun { experiment: experiment.clone(), planned: *planned, device: device.clone(), results }
    }

    /// Gives the results of an experiment's own run the tags of its `items`, which are in their order.
    pub fn retag(self: &mut Rc<Self>, items: &[Item]) {
        if !self.is_from_file && self.results.iter().zip(items).any(|(result, item)| result.tags != item.tags)
        {
            for (result, item) in Rc::make_mut(self).results.iter_mut().zip(items) {
                Rc::make_mut(result).tags.clone_from(&item.tags);
            }
        }
    }
}

impl runner::Run for Run {
    const DATABASE: &str = "brittle";
    type Work = Questions;
    type Result = ItemResult;

    fn fragment(&self) -> String {
        self.summary.experiment.fragment()
    }

    fn progress(&self) -> (usize, usize) {
        (self.summary.finished, self.summary.planned)
    }

    fn is_from_file(&self) -> bool {
        self.is_from_file
    }

    fn can_continue(&self) -> bool {
        !self.is_from_file && self.summary.experiment.correction().is_none()
    }

    fn settings(fragment: &str) -> String {
        TextExperiment::from_link(fragment).map(|experiment| settings(&experiment)).unwrap_or_default()
    }

    fn receive(&mut self, results: Vec<ItemResult>, device: Option<DeviceInfo>) {
        for result in results {
            self.report.add(&result);
            self.results.push(Rc::new(result));
        }
        let device = runner::devices(self.summary.device.take(), device);
        self.summary = TextSummary { device, ..self.report.summary(&browser::site()) };
    }

    fn record(&self) -> Record {
        let TextSummary { caption, finding, planned, finished, device, .. } = self.summary.clone();
        // The list of saved runs has the count already.
        let caption = caption.split("; so far ").next().unwrap_or_default().into();
        let (fragment, saved_at) = (self.fragment(), browser::now());
        Record { fragment, caption, finding, planned, finished, device, saved_at, rest: String::new() }
    }

    fn result(&self, index: usize) -> &ItemResult {
        &self.results[index]
    }

    fn restore(record: Record, results: Vec<ItemResult>) -> Option<Self> {
        let mut run =
            Self::new(TextPlan::new(TextExperiment::from_link(&record.fragment).ok()?).ok()?, record.planned);
        run.receive(results, record.device);
        Some(run)
    }
}

/// An experiment's perturbations, remedies and probes in words.
fn settings(experiment: &TextExperiment) -> String {
    /// With more perturbations than this, their settings are left unsaid.
    const DETAILED: usize = 3;
    let mut parts = Vec::new();
    for spec in &experiment.perturbations {
        let stage = |(known, stage): (&'static TextPerturbation, &TextSpec)| {
            let param = |key: &str| stage.params.get(key);
            let mut details: Vec<String> =
                known.choices(&stage.params).map(|choice| choice.label.into()).collect();
            let only = known
                .conditions_for(&stage.params)
                .iter()
                .find(|one| param(ONLY).is_some_and(|id| id == one.id));
            details.extend(only.map(|one| one.label.into()));
            details.extend(param(strength::KEY).map(|value| format!("strength {value}")));
            if details.is_empty() || experiment.perturbations.len() > DETAILED {
                return known.label.into();
            }
            format!("{} ({})", known.label, details.join(", "))
        };
        let stages: Vec<String> = spec.chain().unwrap_or_default().into_iter().map(stage).collect();
        parts.push(stages.join(", then "));
    }
    parts.extend(parts.is_empty().then(|| "No perturbation".into()));
    parts.extend(experiment.repairs.iter().filter_map(|id| Some(PromptRepair::find(id)?.label.into())));
    parts.extend(experiment.methods().0.iter().map(|method| method.label.into()));
    parts.extend(experiment.correction().map(|_| "from before a correction".into()));
    parts.join("; ")
}
