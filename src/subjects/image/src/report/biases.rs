//! What a model goes by: shape or texture, low or high frequencies, and each factor of a scene.

use std::collections::BTreeMap;

use brittle_base::figure::{Share, Table};
use brittle_base::format::{p_value, percent, points};
use brittle_base::stats::{Paired, holm, is_clear};
use brittle_eval::summary::ConditionSummary;
use brittle_pixels::perturb::ImagePerturbation;
use serde::Serialize;

use super::{table, with_interval};
use crate::ImageRun;
use crate::run::ImageResults;

/// An edit that was made less often is not named as a class's worst.
const MIN_EDITS: usize = 3;

/// The answers to images whose shape and texture are of different classes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ShapeBias {
    /// The condition's id.
    pub condition: String,
    /// Its title.
    pub title: String,
    /// Answers that named the shape.
    pub shape: usize,
    /// Answers that named the texture.
    pub texture: usize,
    /// Answers that named neither.
    pub neither: usize,
    /// The shape's share of the first two, if there were any.
    pub bias: Option<Share>,
    /// The exact test against an even split, with Holm's correction over the conditions.
    pub p_holm: f64,
}

/// The exact test of whether one of two outcomes is commoner.
fn sign_test(gained: usize, lost: usize) -> f64 {
    Paired { n: gained + lost, kept: 0, gained, lost }.p()
}

pub(super) fn shape(run: &ImageRun, rows: &[ConditionSummary]) -> Vec<ShapeBias> {
    let bias = |(place, figures): (usize, &ConditionSummary)| {
        let mut counts = [0; 3];
        for result in run.under(place) {
            let trial = &result.trials[place];
            if let Some((gold, rival)) = result.gold.zip(trial.rival).filter(|(gold, rival)| gold != rival) {
                counts[[gold, rival].iter().position(|&own| own == trial.answer).unwrap_or(2)] += 1;
            }
        }
        let ([shape, texture, neither], condition, title) = (counts, figures.id.clone(), figures.title());
        (counts != [0; 3]).then(|| ShapeBias {
            condition,
            title,
            shape,
            texture,
            neither,
            bias: Share::of(shape, shape + texture),
            p_holm: sign_test(shape, texture),
        })
    };
    let mut all = Vec::from_iter(rows.iter().enumerate().filter_map(bias));
    let adjusted = holm(&Vec::from_iter(all.iter().map(|bias| bias.p_holm)));
    all.iter_mut().zip(adjusted).for_each(|(bias, p)| bias.p_holm = p);
    all
}

impl ShapeBias {
    /// The cue that the model clearly prefers, if there is one.
    pub fn preferred_cue(&self) -> Option<&'static str> {
        is_clear(self.p_holm).then_some(if self.shape > self.texture { "shape" } else { "texture" })
    }

    pub(super) fn sentence(&self) -> Option<String> {
        let verdict = self
            .preferred_cue()
            .map_or("which could be an even split".into(), |cue| format!("so it prefers {cue}"));
        Some(format!(
            "Where shape and texture disagreed and it named either, it went by shape {} of the time, {verdict}.",
            percent(self.bias?.value)
        ))
    }

    pub(super) fn table(all: &[Self]) -> Table {
        let row = |own: &Self| {
            let counts = [own.shape, own.texture, own.neither].map(|count| count.to_string());
            [own.title.clone()]
                .into_iter()
                .chain(counts)
                .chain([own.bias.map_or("none".into(), with_interval), p_value(own.p_holm)])
                .chain([own.preferred_cue().unwrap_or("neither clearly").into()])
                .collect()
        };
        let note = "Of the answers that name the shape’s class or the texture’s, the share that name the shape’s. With no preference it would be 50%.";
        table(
            "Shape bias",
            note,
            &["Condition", "Shape", "Texture", "Neither", "Shape bias", "Holm p", "Prefers"],
            all.iter().map(row),
        )
    }
}

/// How much of its accuracy a model keeps under a filter.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpectralBias {
    /// `low-pass` or `high-pass`.
    pub filter: &'static str,
    /// For each level, the accuracy over the unchanged accuracy.
    pub kept: Vec<(&'static str, f64)>,
    /// The mean of those.
    pub mean: f64,
}

pub(super) fn spectral(run: &ImageRun) -> Vec<SpectralBias> {
    let bias = |filter| {
        let clean = run.share(&[0]).filter(|share| share.value > 0.0)?.value;
        let ratios =
            run.swept(filter)?.into_iter().filter_map(|place| Some(run.share(&[place])?.value / clean));
        let kept: Vec<_> = ImagePerturbation::find(filter)?.levels.iter().copied().zip(ratios).collect();
        Some(SpectralBias {
            filter,
            mean: kept.iter().map(|(_, ratio)| ratio).sum::<f64>() / kept.len() as f64,
            kept,
        })
    };
    ["low-pass", "high-pass"].into_iter().filter_map(bias).collect()
}

impl SpectralBias {
    pub(super) fn table(all: &[Self]) -> Table {
        const SHOWN: [&str; 5] = ["0.1", "0.3", "0.5", "0.7", "0.9"];
        let row = |own: &Self| {
            let shown = own.kept.iter().filter(|(level, _)| SHOWN.contains(level)).map(|(_, ratio)| *ratio);
            [own.filter.into()].into_iter().chain(shown.chain([own.mean]).map(percent)).collect()
        };
        let note = "The part of the unchanged score that remains, by the share of frequencies kept. A high mean under the low-pass filter says that coarse structure is enough for the model.";
        table(
            "Spectral bias",
            note,
            &[&["Filter"], &SHOWN[..], &["Mean of all levels"]].concat(),
            all.iter().map(row),
        )
    }
}

/// What counterfactual edits do to the probability of a class, on images of that class.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassBias {
    /// Its name.
    pub class: String,
    /// Its images.
    pub n: usize,
    /// Each factor, with the mean change.
    pub factors: Vec<(&'static str, f64)>,
    /// The edit with the largest mean fall, and that change.
    pub worst: Option<(String, f64)>,
    /// The factors and edits that clearly move the probability one way: by a sign test over the images, with
    /// Holm's correction over every class's.
    pub clear: Vec<String>,
}

pub(super) fn by_class(run: &ImageRun) -> Vec<ClassBias> {
    let (places, conditions) =
        (run.places(|own| own.perturbation.id == "counterfactual"), run.perturbed_conditions());
    let mean = |changes: &[f64]| changes.iter().sum::<f64>() / changes.len() as f64;
    // Each test's class, its factor or edit, and its p.
    let mut tests = Vec::new();
    let bias = |(class, name): (usize, &String)| {
        let mut test = |subject: &str, changes: &[f64]| {
            let [rises, falls] =
                [1.0, -1.0].map(|sign| changes.iter().filter(|&change| change * sign > 0.0).count());
            // A mean that a few images pull the other way is not what the test found.
            let agrees = (rises > falls) == (mean(changes) > 0.0);
            tests.push((
                name.clone(),
                subject.to_owned(),
                if agrees { sign_test(rises, falls) } else { 1.0 },
            ));
        };
        let own: Vec<_> = run.scored().filter(|result| result.gold == Some(class)).collect();
        own.first()?;
        let (mut factors, mut edits) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for &place in &places {
            let changes: Vec<_> =
                own.iter().map(|own| f64::from(own.trials[place].target - own.trials[0].target)).collect();
            for (result, change) in own.iter().zip(&changes) {
                edits.entry(&result.trials[place].edit).or_default().push(*change);
            }
            test(conditions[place - 1].level_id(), &changes);
            factors.push((conditions[place - 1].level_id(), mean(&changes)));
        }
        let common = edits.iter().filter(|(_, changes)| changes.len() >= MIN_EDITS);
        common.clone().for_each(|(edit, changes)| edit.iter().for_each(|edit| test(edit, changes)));
        let falls = common
            .filter_map(|(edit, changes)| Some(((*edit).clone()?, mean(changes))))
            .filter(|own| own.1 < 0.0);
        Some(ClassBias {
            class: name.clone(),
            n: own.len(),
            factors,
            worst: falls.min_by(|a, b| a.1.total_cmp(&b.1)),
            clear: Vec::new(),
        })
    };
    let mut all = Vec::from_iter(
        run.details.answers.iter().enumerate().filter(|_| !places.is_empty()).filter_map(bias),
    );
    let adjusted = holm(&Vec::from_iter(tests.iter().map(|&(.., p)| p)));
    for ((class, subject, _), _) in tests.into_iter().zip(adjusted).filter(|&(_, p)| is_clear(p)) {
        all.iter_mut()
            .find(|bias| bias.class == class)
            .expect("a tested class has a row")
            .clear
            .push(subject);
    }
    all
}

impl ClassBias {
    pub(super) fn table(all: &[Self]) -> Table {
        let row = |own: &Self| {
            let cell = |subject: &str, change: f64| {
                points(change) + if own.clear.iter().any(|clear| clear == subject) { " *" } else { "" }
            };
            let worst = own.worst.as_ref().map(|(edit, change)| format!("{edit} ({})", cell(edit, *change)));
            let changes = own.factors.iter().map(|(factor, change)| cell(factor, *change));
            [own.class.clone(), own.n.to_string()]
                .into_iter()
                .chain(changes)
                .chain([worst.unwrap_or_default()])
                .collect()
        };
        let factors: Vec<_> =
            all.iter().take(1).flat_map(|own| &own.factors).map(|(factor, _)| *factor).collect();
        let note = "The mean change in the right class’s probability, in points, when one factor is edited. A star marks a clear change, allowing for all that are tested; the others could be luck. The worst edit is picked after the fact, among those made at least three times, so it overstates.";
        table(
            "The bias of each class",
            note,
            &[&["Class", "Images"], &factors[..], &["Worst edit"]].concat(),
            all.iter().map(row),
        )
    }
}
