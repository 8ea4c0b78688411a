//! The analyses, one file each.

mod groups;
mod importance;
mod matrix;
mod methods;
mod new_samples;
pub mod probes;
mod shift;
mod shrink;
mod slices;
mod splits;

use brittle_base::figure::{Chart, Figure, Series, Shape, Share, Table, slug};
use brittle_base::format::quote;
use brittle_base::paper::Paper;
use brittle_probes::show::share;
use brittle_transfer_spec::catalog::ANALYSES;
use brittle_transfer_spec::study::TransferStudy;
use serde_json::Value;

use crate::case::Case;
use crate::gain::{Gain, Marks};
use crate::methods::LOGISTIC;

/// Its name and help are in the catalogue.
pub struct Analysis {
    pub id: &'static str,
    pub how_to_read: &'static str,
    /// How it is done, and where that departs from its sources.
    pub caveat: &'static str,
    pub sources: &'static [Paper],
    /// An error says why the data cannot show it.
    pub examine: fn(&Case) -> Result<Found, String>,
}

pub struct Found {
    pub statement: String,
    pub chart: Chart,
    pub tables: Vec<Table>,
    pub values: Value,
}

static OPTIONAL: [&Analysis; 7] = [
    &matrix::MATRIX,
    &shift::SHIFT,
    &new_samples::NEW_SAMPLES,
    &groups::GROUPS,
    &importance::IMPORTANCE,
    &slices::SLICES,
    &shrink::SHRINK,
];

/// Each with its heading.
pub fn chosen(study: &TransferStudy) -> Vec<(&'static str, &'static Analysis)> {
    let declared = |id: &str| *OPTIONAL.iter().find(|own| own.id == id).expect("every analysis is declared");
    let optional = ANALYSES.iter().filter(|own| study.asks(own.id)).map(|own| (own.label, declared(own.id)));
    let compared = (study.methods != [LOGISTIC]).then_some(("Does another method help?", &methods::METHODS));
    [("Random split, or a new domain", &splits::SPLITS)].into_iter().chain(compared).chain(optional).collect()
}

/// The name of the line that marks what no model at all would earn.
const COMMONEST: &str = "commonest class";
/// Under a table of gains.
const GAINS_NOTE: &str = "Differences are in points, with 95% intervals that are paired over the rows. Whether one could be chance allows for how many there are, by Holm’s method.";

/// A dashed line at the commonest class's accuracy, across these sizes.
fn commonest_line(accuracy: f64, sizes: [usize; 2]) -> Option<(String, Vec<[f64; 2]>)> {
    Some((COMMONEST.into(), sizes.map(|size| [size as f64, accuracy]).into()))
}

fn exact(value: f64) -> Option<Share> {
    Some(Share { value, interval: None })
}

fn series(label: &str, values: impl IntoIterator<Item = Option<Share>>) -> Series {
    Series { label: label.into(), values: values.into_iter().collect() }
}

/// Bars of accuracy, for categories of this kind.
fn bars(
    title: &str,
    kind: &str,
    categories: impl IntoIterator<Item = impl ToString>,
    series: Vec<Series>,
) -> Figure {
    Figure {
        id: slug(title),
        title: title.into(),
        note: String::new(),
        shape: Shape::Bars,
        category_name: kind.into(),
        value_name: "Accuracy".into(),
        categories: categories.into_iter().map(|own| own.to_string()).collect(),
        series,
        reference: None,
    }
}

/// The place of the first of the lowest values.
fn lowest(values: impl IntoIterator<Item = f64>) -> usize {
    values.into_iter().enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a value").0
}

impl Case<'_> {
    /// The name of the domain at this place, for a sentence.
    fn called(&self, place: usize) -> String {
        quote(&self.data.domains[place].name)
    }

    /// What always giving the commonest class earns on the rows of `marks`.
    fn majority(&self, marks: &Marks) -> Marks {
        marks.instead(|row| self.data.labels[row] == self.data.commonest)
    }

    /// A sentence about `model`, unless its marks clearly beat the commonest class.
    pub(crate) fn no_better(&self, model: &str, marks: &Marks) -> Option<String> {
        let majority = self.majority(marks);
        let gain = Gain::of(&majority, marks);
        let how = if gain.mean > 0.0 { "is not clearly better" } else { "does no better" };
        let (class, accuracy) = (self.data.commonest_name(), share(majority.accuracy()));
        (!gain.is_positive()).then(|| {
            format!("Always answering {class}, the commonest class, gets {accuracy}, and {model} {how}.")
        })
    }
}
