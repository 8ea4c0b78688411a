//! The participation ratio, and the dimension and utility of the classes' manifolds.

use std::collections::BTreeMap;

use brittle_base::draw::Draws;
use brittle_base::format::capitalize;
use brittle_base::paper;
use nalgebra::DVector;
use serde_json::json;

use super::marker::Marker;
use crate::finding::{Case, Found, Probe};
use crate::maths::geometry::{Manifolds, manifolds};
use crate::maths::linear::{centred_gram, participation_ratio};
use crate::maths::statistics::probit;
use crate::show::{number, share, table};
use crate::study::{ProbedRun, Trials, features};

pub static GEOMETRY: Probe = Probe {
    id: "geometry",
    how_to_read: "Each mark is a condition: a lower participation ratio means that the items have collapsed into fewer directions.",
    caveat: "The manifold formulas are from secondary sources, since the authors’ estimator is not public. They take up to 10 classes with 5 to 50 items each, and grow with that number. The paper’s markers foretell transfer to new classes; for corruptions it finds accuracy the better guide.",
    sources: &[paper!(
        "2603.01879",
        "Diagnosing Generalization Failures from Representational Geometry Markers"
    )],
    examine,
};

const DRAWS: usize = 200;
const MAX_CLASSES: usize = 10;
const PER_CLASS: [usize; 2] = [5, 50];

/// The manifolds of the same classes under each set, with as many items of each, and that number.
fn class_manifolds(study: &ProbedRun, sets: &[&Trials]) -> Result<(Vec<Manifolds>, [usize; 2]), String> {
    let members =
        |trials: &Trials, class: usize| trials.iter().filter(|own| own.1.gold == Some(class)).count();
    let size = |class| sets.iter().map(|trials| members(trials, class)).min().unwrap_or(0);
    let sizes = study.classes(sets[0], 1)?.into_iter().map(|class| (class, size(class)));
    let sizes: BTreeMap<_, _> = sizes.filter(|&(_, size)| size >= PER_CLASS[0]).take(MAX_CLASSES).collect();
    let each = sizes.values().copied().min().filter(|_| sizes.len() >= 2);
    let each = each
        .ok_or_else(|| format!("They need two classes with {} {}s each.", PER_CLASS[0], study.noun))?
        .min(PER_CLASS[1]);
    let points = |trials: &&Trials| {
        let of_class =
            |&class: &usize| trials.iter().copied().filter(move |own| own.1.gold == Some(class)).take(each);
        features(&Vec::from_iter(sizes.keys().flat_map(of_class)))
    };
    let (points, mut random) =
        (Vec::from_iter(sets.iter().map(points)), Draws::new(study.seed, "", "geometry"));
    let mut draw = |_| {
        let normal = DVector::from_fn(points[0].nrows(), |_, _| {
            probit(random.bits() as f64 / u64::MAX as f64, 1 << 30)
        });
        (normal, sizes.keys().map(|_| [1.0, -1.0][random.below(2)]).collect())
    };
    let draws: Vec<_> = (0..DRAWS).map(&mut draw).collect();
    let found: Option<_> = points.iter().map(|points| manifolds(points, &draws)).collect();
    Ok((found.ok_or("The features are too much alike.")?, [sizes.len(), each]))
}

fn examine(case: &Case) -> Result<Found, String> {
    let (study, sets) = (case.own, case.own.paired_sets()?);
    // The ratio grows with the number of items, so every condition gives the same number.
    let count = sets.iter().map(|set| set.1.len()).min().expect("there is a baseline");
    let ratio =
        |trials: &Trials, count: usize| participation_ratio(&centred_gram(&features(&trials[..count])));
    let marker = Marker::new("Participation ratio", study, &sets, count, &ratio);
    let baseline = marker.rows.first().filter(|row| row.0 == 0).ok_or("Every item has the same features.")?;
    let mut statement = format!(
        "{}, the features spread over about {} directions. {}",
        capitalize(study.terms()[0]),
        number(baseline.1, 1),
        marker.verdict(case)
    );
    let cells =
        |&(place, ratio, held): &(usize, f64, f64)| vec![case.title(place), share(held), number(ratio, 1)];
    let mut tables = vec![table(
        "Participation ratio",
        &format!("Over {count} items."),
        &["Condition", study.measure(), "Ratio"],
        marker.rows.iter().map(cells),
    )];

    let (places, shown): (Vec<_>, Vec<_>) =
        case.shown(&sets).into_iter().map(|index| (sets[index].0, &sets[index].1)).unzip();
    let mut by_condition = BTreeMap::new();
    match class_manifolds(study, &shown) {
        Err(why) => statement += &format!(" No manifolds were measured. {why}"),
        Ok((found, [classes, each])) => {
            let both = |own: &Manifolds| {
                format!("{} and a utility of {}", number(own.dimension, 1), number(own.utility, 2))
            };
            let after = found.get(1).map(|own| format!("; under “{}”, {}", case.title(places[1]), both(own)));
            statement += &format!(
                " The classes’ manifolds have a dimension of {}{}.",
                both(&found[0]),
                after.unwrap_or_default()
            );
            let cells = |(&place, own): (&usize, &Manifolds)| {
                let values =
                    [own.dimension, own.utility, own.radius, own.capacity].map(|value| number(value, 3));
                [&[case.title(place)], &values[..]].concat()
            };
            let (note, columns) = (
                format!("{classes} classes of {each} items, and {DRAWS} draws."),
                ["Condition", "Dimension", "Utility", "Radius", "Capacity"],
            );
            tables.insert(0, table("Class manifolds", &note, &columns, places.iter().zip(&found).map(cells)));
            by_condition.extend(places.iter().map(|&place| case.condition(place)).zip(found));
        }
    }
    let ratios =
        marker.rows.iter().map(|row| json!({"id": case.condition(row.0), "participation_ratio": row.1}));
    let values = json!({"spearman": marker.spearman(), "spearman_p": marker.spearman_p(), "conditions": Vec::from_iter(ratios), "manifolds": by_condition});
    Ok(Found { statement, chart: marker.chart(case), tables, values, repair_rows: Vec::new() })
}
