//! The participation ratio, and the dimension and utility of the classes' manifolds.

use std::collections::BTreeMap;

use brittle_base::draw::Draws;
use brittle_base::figure::Table;
use brittle_base::format::capitalize;
use brittle_base::paper;
use nalgebra::DVector;
use serde_json::json;

use super::marker::{Marker, MarkerRow};
use crate::maths::geometry::{Dichotomy, Manifolds, manifolds};
use crate::maths::linear::{centred_gram, participation_ratio};
use crate::maths::statistics::probit;
use crate::method::{Probe, ProbeInput, ProbeOutput};
use crate::run::{ItemTrial, ProbedRun, TrialSet, features};
use crate::show::{number, share, table};

pub static GEOMETRY: Probe = Probe {
    id: "geometry",
    how_to_read: "Each mark is a condition: a lower participation ratio means that the items have \
                  collapsed into fewer directions.",
    caveat: "The manifold formulas are from secondary sources, since the authors’ estimator is not \
             public. They take up to 10 classes with 5 to 50 items each, and grow with that number. The \
             paper’s markers foretell transfer to new classes; for corruptions it finds accuracy the \
             better guide.",
    sources: &[paper!(
        "2603.01879",
        "Diagnosing Generalization Failures from Representational Geometry Markers"
    )],
    examine,
};

/// The random dichotomies that the manifolds' measures are averaged over.
const DRAWS: usize = 200;
const MAX_CLASSES: usize = 10;
const MIN_PER_CLASS: usize = 5;
const MAX_PER_CLASS: usize = 50;

fn examine(input: &ProbeInput) -> Result<ProbeOutput, String> {
    let run = input.run;
    let sets = run.feature_sets()?;
    // The ratio grows with the number of items, so every condition gives the same number.
    let count = sets.iter().map(|set| set.trials.len()).min().expect("there is a baseline");
    let ratio =
        |trials: &[ItemTrial], count: usize| participation_ratio(&centred_gram(&features(&trials[..count])));
    let marker = Marker::new("Participation ratio", run, &sets, count, &ratio);
    let baseline =
        marker.rows.first().filter(|row| row.condition == 0).ok_or("Every item has the same features.")?;
    let mut statement = format!(
        "{}, the features spread over about {} directions. {}",
        capitalize(run.baseline_term()),
        number(baseline.value, 1),
        marker.verdict(run)
    );

    let mut tables = Vec::new();
    let mut manifolds_by_id = BTreeMap::new();
    let shown: Vec<_> = input.baseline_and_focus(&sets).into_iter().map(|index| &sets[index]).collect();
    match ClassManifolds::measure(run, &shown) {
        Err(why) => statement += &format!(" No manifolds were measured. {why}"),
        Ok(measured) => {
            statement += &measured.sentence(run);
            tables.push(measured.table(run));
            manifolds_by_id.extend(
                measured.by_condition.iter().map(|&(condition, measures)| (run.id(condition), measures)),
            );
        }
    }
    let cells = |row: &MarkerRow| vec![run.title(row.condition), share(row.score), number(row.value, 1)];
    tables.push(table(
        "Participation ratio",
        &format!("Over {count} items."),
        &["Condition", run.metric_label(), "Ratio"],
        marker.rows.iter().map(cells),
    ));
    let ratios: Vec<_> = marker
        .rows
        .iter()
        .map(|row| json!({"id": run.id(row.condition), "participation_ratio": row.value}))
        .collect();
    let values = json!({
        "spearman": marker.spearman(),
        "spearman_p": marker.spearman_p(),
        "conditions": ratios,
        "manifolds": manifolds_by_id,
    });
    Ok(ProbeOutput { statement, chart: marker.chart(run), tables, values, repair_rows: Vec::new() })
}

/// The manifolds under a few conditions. All are of the same classes, with as many items of each.
struct ClassManifolds {
    /// Each condition's index with its measures, the baseline first.
    by_condition: Vec<(usize, Manifolds)>,
    classes: usize,
    per_class: usize,
}

fn of_class<'a>(set: &TrialSet<'a>, class: usize) -> impl Iterator<Item = ItemTrial<'a>> {
    set.trials.iter().copied().filter(move |item_trial| item_trial.trial.gold == Some(class))
}

impl ClassManifolds {
    fn measure(run: &ProbedRun, sets: &[&TrialSet]) -> Result<Self, String> {
        let size = |class: usize| sets.iter().map(|set| of_class(set, class).count()).min().unwrap_or(0);
        let mut classes = run.classes_among(&sets[0].trials, 1)?;
        classes.retain(|&class| size(class) >= MIN_PER_CLASS);
        classes.truncate(MAX_CLASSES);
        if classes.len() < 2 {
            return Err(format!("They need two classes with {MIN_PER_CLASS} {}s each.", run.noun));
        }
        let per_class = classes.iter().map(|&class| size(class)).fold(MAX_PER_CLASS, usize::min);
        let draws = dichotomies(run.seed, sets[0].trials[0].trial.feature_count(), classes.len());
        let mut by_condition = Vec::new();
        for set in sets {
            let members: Vec<_> =
                classes.iter().flat_map(|&class| of_class(set, class).take(per_class)).collect();
            let measures =
                manifolds(&features(&members), &draws).ok_or("The features are too much alike.")?;
            by_condition.push((set.condition, measures));
        }
        Ok(Self { by_condition, classes: classes.len(), per_class })
    }

    /// It starts with a space.
    fn sentence(&self, run: &ProbedRun) -> String {
        let in_words = |measures: &Manifolds| {
            format!("{} and a utility of {}", number(measures.dimension, 1), number(measures.utility, 2))
        };
        let (_, baseline) = &self.by_condition[0];
        let perturbed = match self.by_condition.get(1) {
            Some((condition, measures)) => {
                format!("; under “{}”, {}", run.title(*condition), in_words(measures))
            }
            None => String::new(),
        };
        format!(" The classes’ manifolds have a dimension of {}{perturbed}.", in_words(baseline))
    }

    fn table(&self, run: &ProbedRun) -> Table {
        let cells =
            |&(condition, Manifolds { dimension, utility, radius, capacity }): &(usize, Manifolds)| {
                let mut cells = vec![run.title(condition)];
                cells.extend([dimension, utility, radius, capacity].map(|value| number(value, 3)));
                cells
            };
        let note = format!("{} classes of {} items, and {DRAWS} draws.", self.classes, self.per_class);
        let columns = ["Condition", "Dimension", "Utility", "Radius", "Capacity"];
        table("Class manifolds", &note, &columns, self.by_condition.iter().map(cells))
    }
}

fn dichotomies(seed: u32, feature_count: usize, classes: usize) -> Vec<Dichotomy> {
    let mut rng = Draws::new(seed, "", "geometry");
    let draw = |_| Dichotomy {
        // The probit of a uniform number is a standard normal one.
        direction: DVector::from_fn(feature_count, |_, _| {
            probit(rng.bits() as f64 / u64::MAX as f64, 1 << 30)
        }),
        signs: (0..classes).map(|_| [1.0, -1.0][rng.below(2)]).collect(),
    };
    (0..DRAWS).map(draw).collect()
}
