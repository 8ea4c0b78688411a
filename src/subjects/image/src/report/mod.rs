//! From a run's results to its figures and sentences.

mod band;
mod biases;
mod classes;
mod corruption;
mod figures;
mod prose;
mod warnings;

use brittle_core::figure::{Figure, Share, Table};
use brittle_core::format::{percent, range};
use brittle_core::message::DeviceInfo;
use brittle_core::order::sort;
use brittle_core::perturb::Params;
use brittle_core::report::{Change, ConditionSummary, Warning, Weakness};
use brittle_core::result::{BASELINE, BASELINE_LABEL, LeftOut};
use serde::Serialize;

pub use self::band::CriticalBand;
pub use self::biases::{ClassBias, ShapeBias, SpectralBias};
pub use self::classes::{ByClass, ClassDrop};
pub use self::corruption::CorruptionError;
use crate::album::Skipped;
use crate::classes::Match;
use crate::experiment::Experiment;
use crate::run::Run;
use crate::spec::Condition;

/// Everything that a run found. Shares run from 0 to 1, and intervals are 95%.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// Opens the experiment in the page.
    pub link: String,
    /// What was run.
    pub experiment: Experiment,
    /// The same, in one line.
    pub caption: String,
    /// Images in the run.
    pub planned: usize,
    /// Images done, skipped ones included.
    pub finished: usize,
    /// The result in a sentence or two.
    pub finding: String,
    /// Reasons not to take the finding at face value.
    pub warnings: Vec<Warning>,
    /// The accuracy of always giving the commonest class; absent without labels.
    pub majority: Option<f64>,
    /// What each label was taken to mean.
    pub matches: Vec<Match>,
    /// The baseline, then each perturbed condition.
    pub conditions: Vec<Row>,
    /// The conditions that lowered accuracy, the worst first.
    pub weaknesses: Vec<Weakness>,
    /// The mean error over corruptions, if any were swept.
    pub corruption_error: Option<CorruptionError>,
    /// For each condition that has cue-conflict images.
    pub shape_bias: Vec<ShapeBias>,
    /// For each filter that was swept.
    pub spectral_bias: Vec<SpectralBias>,
    /// If band-limited noise was swept.
    pub critical_band: Option<CriticalBand>,
    /// For each class, under counterfactual edits.
    pub class_bias: Vec<ClassBias>,
    /// Accuracy over the ten copies of augmented validation.
    pub augmented_validation: Option<Share>,
    /// The images that have no result, and why.
    pub skipped: Vec<Skipped>,
    /// Where it ran.
    pub device: Option<DeviceInfo>,
}

/// The figures of one condition. Without labels, it has no accuracy.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Row {
    /// As for text.
    #[serde(flatten)]
    pub figures: ConditionSummary,
    /// How often the answer was not the unchanged image's.
    pub changed: Option<Share>,
}

impl Run {
    /// Its figures, with a link to the site at `site`.
    pub fn summary(&self, site: &str) -> Summary {
        let all = [None].into_iter().chain(self.conditions().into_iter().map(Some));
        let mut conditions: Vec<_> =
            all.enumerate().map(|(place, condition)| self.row(place, condition)).collect();
        Change::adjust(conditions.iter_mut().filter_map(|row| row.figures.change.as_mut()));
        let broken = self
            .results
            .iter()
            .filter_map(|own| Some(Skipped { item: own.item.clone(), reason: own.skipped.clone()? }));
        let shape_bias = biases::shape(self, &conditions);
        Summary {
            link: self.experiment.link(site),
            experiment: self.experiment.clone(),
            caption: prose::caption(self),
            planned: self.planned,
            finished: self.results.len(),
            finding: prose::finding(self, &conditions, &shape_bias),
            warnings: warnings::all(self, &conditions[0].figures),
            majority: self.majority(),
            matches: self.matches.clone(),
            weaknesses: self.weaknesses(&conditions),
            conditions,
            corruption_error: CorruptionError::of(self),
            shape_bias,
            spectral_bias: biases::spectral(self),
            critical_band: CriticalBand::of(self),
            class_bias: biases::by_class(self),
            augmented_validation: self.swept("augment").and_then(|places| self.share(&places)),
            skipped: self.unread.iter().cloned().chain(broken).collect(),
            device: self.device.clone(),
        }
    }

    /// The places of a perturbation's trials by level, if it was run at every level.
    pub(crate) fn swept(&self, id: &str) -> Option<Vec<usize>> {
        let own: Vec<_> = (1..).zip(self.conditions()).filter(|(_, own)| own.perturbation.id == id).collect();
        let place = |level| own.iter().find(|(_, own)| own.level == level).map(|(place, _)| *place);
        (0..own.first()?.1.perturbation.levels.len()).map(place).collect()
    }

    fn row(&self, place: usize, condition: Option<Condition>) -> Row {
        let (pairs, is_labelled) = (self.pairs(place), self.is_labelled());
        let accuracy = self.share(&[place]).filter(|_| is_labelled);
        let changed =
            self.under(place).filter(|result| result.trials[place].answer != result.trials[0].answer).count();
        let guarded = self.scored().count() - pairs.n;
        let figures = ConditionSummary {
            id: condition.map_or(BASELINE.into(), Condition::id),
            label: condition.map_or(BASELINE_LABEL, |own| own.perturbation.label).into(),
            method: condition.map(Condition::method).unwrap_or_default(),
            params: Params::from_iter(
                condition.map(|own| (own.perturbation.setting.into(), own.level_id().into())),
            ),
            n: pairs.n,
            accuracy: accuracy.map(|share| share.value),
            accuracy_interval: accuracy.and_then(|share| share.interval).unwrap_or([0.0, 1.0]),
            chance: accuracy.map(|_| 1.0 / self.answers.len() as f64),
            left_out: (guarded > 0).then_some((LeftOut::NamedByLabel, guarded)).into_iter().collect(),
            change: condition.filter(|_| is_labelled).and_then(|_| Change::of(pairs)),
        };
        Row { figures, changed: condition.and_then(|_| Share::of(changed, pairs.n)) }
    }

    fn weaknesses(&self, rows: &[Row]) -> Vec<Weakness> {
        let weakness = |(place, Row { figures: row, .. }): (usize, &Row)| {
            let change = row.change.as_ref().filter(|change| change.delta < 0.0)?;
            let (id, title, interval) =
                (row.id.clone(), row.title(), self.pairs(place).joint_interval(rows.len() - 1));
            Some(Weakness { id, title, n: row.n, delta: change.delta, interval, clear: change.is_clear() })
        };
        let mut ranked: Vec<_> = rows.iter().enumerate().filter_map(weakness).collect();
        sort(&mut ranked, |a, b| b.clear.cmp(&a.clear).then(a.delta.total_cmp(&b.delta)));
        ranked
    }

    /// Its charts, the most telling first.
    pub fn figures(&self) -> Vec<Figure> {
        figures::all(self)
    }
}

impl Summary {
    /// The place of the condition that changed most answers.
    pub fn worst(&self) -> Option<usize> {
        let changed = |place: &usize| self.conditions[*place].changed.map_or(0.0, |share| share.value);
        (1..self.conditions.len())
            .filter(|&place| self.conditions[place].figures.n > 0)
            .rev()
            .max_by(|a, b| changed(a).total_cmp(&changed(b)))
    }

    /// A row for each condition.
    pub fn results(&self) -> Table {
        let is_labelled = self.conditions[0].figures.accuracy.is_some();
        let kept = if is_labelled { ConditionSummary::COLUMNS.len() } else { 2 };
        let row = |Row { figures, changed }: &Row| {
            let changed =
                changed.map(|share| if is_labelled { percent(share.value) } else { with_interval(share) });
            figures.cells().into_iter().take(kept).chain([changed.unwrap_or_default()]).collect()
        };
        let note = if is_labelled {
            "Each change is measured on the same images with and without it, with Tango’s paired interval and McNemar’s exact test. Holm p allows for testing several conditions; a change is called clear when it is under 0.05."
        } else {
            "Without labels there is no accuracy. Each share has Wilson’s 95% interval."
        };
        let baselines = self.majority.zip(self.conditions[0].figures.chance).map(|(majority, chance)| {
            let (majority, chance) = (percent(majority), 100.0 * chance);
            format!("Always giving the commonest class would score {majority}, and guessing {chance:.1}%. ")
        });
        let columns = [&ConditionSummary::COLUMNS[..kept], &["Answer changed"]].concat();
        let title = if self.finished < self.planned { "So far" } else { "Results" };
        table(title, &(baselines.unwrap_or_default() + note), &columns, self.conditions.iter().map(row))
    }

    /// The tables of its further analyses.
    pub fn tables(&self) -> Vec<Table> {
        let weaknesses = self.weaknesses.iter().take(10).map(|own| own.cells().into());
        let note = "Up to ten falls, the clear ones first. These intervals are widened so that all conditions’ hold together.";
        let is_broad = self.experiment.perturbations.len() > 3;
        let validation = self
            .augmented_validation
            .map(|share| vec!["Mean over the ten copies".into(), with_interval(share)]);
        let tables = [
            self.corruption_error.as_ref().map(CorruptionError::table),
            is_broad.then(|| table("Weaknesses, worst first", note, &Weakness::COLUMNS, weaknesses)),
            Some(ShapeBias::table(&self.shape_bias)),
            Some(SpectralBias::table(&self.spectral_bias)),
            self.critical_band.as_ref().map(CriticalBand::table),
            Some(ClassBias::table(&self.class_bias)),
            Some(table(
                "Augmented validation",
                "Add further models to rank them by it.",
                &["Measure", "Value"],
                validation,
            )),
        ];
        tables.into_iter().flatten().filter(|table| !table.rows.is_empty()).collect()
    }

    /// The first of the images that have no result, if there are any.
    pub fn skipped_table(&self) -> Option<Table> {
        const SHOWN: usize = 200;
        let rows = self.skipped.iter().take(SHOWN).map(|own| vec![own.item.clone(), own.reason.clone()]);
        let note = if self.skipped.len() > SHOWN { "The report file lists the rest." } else { "" };
        let title = format!("{} skipped", brittle_core::format::count(self.skipped.len(), "image"));
        (!self.skipped.is_empty()).then(|| table(&title, note, &["Image", "Because"], rows))
    }
}

/// A table whose items are images, whatever a shared heading calls them.
pub(crate) fn table(
    title: &str,
    note: &str,
    columns: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Table {
    let columns = columns.iter().map(|heading| heading.replace("Questions", "Images")).collect();
    Table { title: title.into(), note: note.into(), columns, rows: rows.into_iter().collect() }
}

pub(crate) fn with_interval(share: Share) -> String {
    let interval = share.interval.map(|ends| format!(" ({})", range(ends, percent)));
    percent(share.value) + &interval.unwrap_or_default()
}
