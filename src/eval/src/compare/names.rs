//! What tells runs apart: their names, and a note on how they differ.

use brittle_base::format::count;

use super::{Compared, NamedRun};
use crate::experiment::Experiment;
use crate::run::Run;

/// Something that experiments can differ in: its name, and what gives an experiment's value in words.
pub type Facet<S> = (&'static str, fn(&Experiment<S>) -> String);

/// What experiments can differ in apart from their models. The data comes first.
fn setup_facets<S: Compared>() -> Vec<Facet<S>> {
    let data: Facet<S> =
        ("data", |experiment| format!("{} #{:.7}", experiment.data.name, experiment.data.sha256));
    let seed: Facet<S> = ("seed", |experiment| format!("seed {}", experiment.seed));
    let limit: Facet<S> = ("limit", |experiment| match experiment.limit {
        Some(limit) => count(limit as usize, S::NOUN),
        None => format!("all {}s", S::NOUN),
    });
    [&[data], S::FACETS, &[seed, limit]].concat()
}

/// A different name for each run: its model's, with as much else as it takes.
pub fn names<'a, S: Compared>(runs: impl IntoIterator<Item = &'a Run<S>>) -> Vec<String> {
    let experiments: Vec<_> = runs.into_iter().map(|run| &run.experiment).collect();
    let model: [Facet<S>; 2] = [
        ("model", |experiment| experiment.model.id.clone()),
        ("revision", |experiment| format!("revision {:.7}", experiment.model.revision)),
    ];
    let short_name =
        |experiment: &&Experiment<S>| format!("{}{}", experiment.model.name(), experiment.precision.suffix());
    let mut names: Vec<_> = experiments.iter().map(short_name).collect();
    for (_, value_of) in model.into_iter().chain(setup_facets()) {
        names = told_apart(&names, experiments.iter().map(|experiment| value_of(experiment)).collect());
    }
    told_apart(&names, (1..=names.len()).map(|number| format!("run {number}")).collect())
}

/// Adds its value to each name that another run shares with a different value.
fn told_apart(names: &[String], values: Vec<String>) -> Vec<String> {
    let runs = || names.iter().zip(&values);
    let extend = |(name, value): (&String, &String)| {
        let helps = runs().any(|(other_name, other_value)| other_name == name && other_value != value);
        if helps { format!("{name}, {value}") } else { name.clone() }
    };
    runs().map(extend).collect()
}

/// Says what two runs differ in apart from the model, and whether they could be paired.
pub(super) fn note<S: Compared>(
    first: &NamedRun<S>,
    second: &NamedRun<S>,
    is_paired: bool,
) -> Option<String> {
    let (a, b) = (&first.run.experiment, &second.run.experiment);
    // The same data may go by two names.
    let facets = setup_facets().into_iter().skip(usize::from(a.data.sha256 == b.data.sha256));
    let mut differences: Vec<_> = facets
        .filter(|(_, value_of)| value_of(a) != value_of(b))
        .map(|(name, value_of)| format!("{name} ({}; {})", value_of(a), value_of(b)))
        .collect();
    differences.extend((a.model != b.model && a.precision != b.precision).then(|| "precision".into()));
    differences
        .extend((a.perturbations != b.perturbations).then(|| "perturbations or their settings".into()));

    let both = format!("{} and {}", first.name, second.name);
    let unpaired = format!("did not get the same {}s, so they are not tested against each other", S::NOUN);
    match (differences.is_empty(), is_paired) {
        (true, true) => None,
        (true, false) => Some(format!("{both} {unpaired}.")),
        (false, true) => Some(format!("{both} differ in {}.", differences.join(", "))),
        (false, false) => Some(format!("{both} differ in {}. They {unpaired}.", differences.join(", "))),
    }
}
