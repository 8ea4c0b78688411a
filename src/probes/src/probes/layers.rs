//! A linear probe at each layer, and how far each layer's representation moves.

use brittle_base::draw::Draws;
use brittle_base::figure::{Axis, Chart, Scale, Share};
use brittle_base::format::percent;
use brittle_base::paper;
use brittle_eval::probe::FITTED_PER_CLASS;
use serde_json::json;

use crate::finding::{Case, Found, Probe};
use crate::maths::linear::{Ridge, centred_gram, cka, cka_by_chance};
use crate::show::{line, number, plot, point, share, share_at, shares, table};
use crate::study::{FOLDS, ProbedRun, Trials, labels, layer, split};

pub static LAYER_PROBE: Probe = Probe {
    id: "layer-probe",
    how_to_read: "Where the perturbed line falls away from the unchanged one, the label is no longer where that layer kept it; a CKA of 100% means that the layer arranges the items as before.",
    caveat: "The probe is a ridge classifier with five folds, fitted on unchanged items. A layer is its mean over pixels or tokens, or in a decoder the token before the answer.",
    sources: &[
        paper!("1610.01644", "Understanding intermediate layers using linear classifier probes"),
        paper!("1905.00414", "Similarity of Neural Network Representations Revisited"),
    ],
    examine,
};

/// One layer's probe under each set, and then its control.
fn probe(study: &ProbedRun, sets: &[(usize, Trials)], classes: &[usize], at: usize) -> Vec<Option<Share>> {
    let mut counts = vec![[0; 2]; sets.len() + 1];
    for fold in 0..FOLDS {
        let (training, _) = split(&sets[0].1, fold);
        if training.is_empty() {
            continue;
        }
        let wanted = labels(&training, classes);
        let shuffled =
            Draws::new(study.seed, &fold.to_string(), "layer-probe").sample(wanted.clone(), wanted.len());
        let ridge = Ridge::fit(&layer(&training, at), &[&wanted, &shuffled], classes.len());
        let tested = sets.iter().map(|set| (0, &set.1)).chain([(1, &sets[0].1)]);
        for ((head, trials), [right, n]) in tested.zip(&mut counts) {
            let (_, tests) = split(trials, fold);
            if !tests.is_empty() {
                let answers = ridge.predict(head, &layer(&tests, at));
                *right += answers.iter().zip(labels(&tests, classes)).filter(|&(&a, b)| a == b).count();
                *n += tests.len();
            }
        }
    }
    counts.into_iter().map(|[right, n]| Share::of(right, n)).collect()
}

/// One layer's CKA with the baseline under each perturbed set.
fn similarities(study: &ProbedRun, sets: &[(usize, Trials)], at: usize) -> Vec<Option<f64>> {
    let whole = centred_gram(&layer(&sets[0].1, at));
    let similarity = |(_, trials): &(usize, Trials)| {
        let part = (trials.len() < sets[0].1.len()).then(|| centred_gram(&layer(&study.before(trials), at)));
        cka(part.as_ref().unwrap_or(&whole), &centred_gram(&layer(trials, at)))
    };
    [None].into_iter().chain(sets[1..].iter().map(similarity)).collect()
}

fn examine(case: &Case) -> Result<Found, String> {
    let (study, names) = (case.own, &case.own.layers);
    let sets = study.paired_sets()?;
    let (classes, focus, control) =
        (study.classes(&sets[0].1, FITTED_PER_CLASS), case.focus(&sets), sets.len());
    if let (Err(why), None) = (&classes, focus) {
        return Err(why.clone());
    }
    let probed =
        |at| classes.as_ref().map_or(vec![None; control + 1], |classes| probe(study, &sets, classes, at));
    let read: Vec<_> = (0..names.len()).map(probed).collect();
    let alike: Vec<_> = (0..names.len()).map(|at| similarities(study, &sets, at)).collect();
    let (under, last) = (focus.map(|index| case.title(sets[index].0)).unwrap_or_default(), names.len() - 1);
    let value = |at: usize, index: Option<usize>| Some(read[at][index?]?.value);
    let moved = |at: usize| alike[at][focus?];

    let mut statement = match (&classes, read[last][0], read[last][control]) {
        (Err(why), ..) => format!("No probe was fitted. {why}"),
        (_, Some(own), Some(control)) => {
            let after = value(last, focus).map(|own| format!(", and {} under “{under}”", percent(own)));
            let is_clear =
                own.interval.zip(control.interval).is_some_and(|(own, control)| own[0] > control[1]);
            let doubt = if is_clear {
                ""
            } else {
                " From the unchanged items that is no clear difference, so the label may not be there to read."
            };
            let (noun, own, control) = (study.noun, percent(own.value), percent(control.value));
            format!(
                "At the last layer a probe reads the label of {own} of unchanged {noun}s{}. With shuffled labels it gets {control}, and the commonest class earns {}.{doubt}",
                after.unwrap_or_default(),
                percent(ProbedRun::majority(&sets[0].1))
            )
        }
        _ => return Err("The items fall in too few folds.".into()),
    };
    let unrelated = |at: usize| {
        let trials = &sets[focus?].1;
        cka_by_chance(&centred_gram(&layer(&study.before(trials), at)), &centred_gram(&layer(trials, at)))
    };
    let unrelated: Vec<_> = (0..names.len()).map(unrelated).collect();
    if let Some((at, least)) =
        (0..names.len()).filter_map(|at| Some((at, moved(at)?))).min_by(|a, b| a.1.total_cmp(&b.1))
    {
        statement += &format!(
            " Under “{under}” the representation moves most at “{}” (CKA {}, where items paired at random give {}).",
            names[at],
            number(least, 2),
            number(unrelated[at], 2)
        );
    }

    let trace = |label: &str, index: Option<usize>, has_interval: bool| {
        let mark = |at: usize| {
            let own = read[at][index?]?;
            let own = Share { interval: own.interval.filter(|_| has_interval), ..own };
            Some(share_at(at as f64, own, format!("{}: {}", names[at], share(own.value))))
        };
        line(label, (0..names.len()).filter_map(mark))
    };
    let similarity =
        |at: usize| Some(point([at as f64, moved(at)?], format!("{}: {}", names[at], number(moved(at), 2))));
    let traces = vec![
        trace("Probe, unchanged", Some(0), true),
        trace(&format!("Probe, {under}"), focus, true),
        line("CKA, unchanged with perturbed", (0..names.len()).filter_map(similarity)),
        trace("Probe, shuffled labels", Some(control), false),
    ];
    let axes = [Axis::new("Layer", Scale::Names(names.clone())), shares("Accuracy of the probe, and CKA")];
    let row = |at: usize| {
        let cells = [Some(0), focus, Some(control)].map(|index| share(value(at, index)));
        [&[names[at].clone()], &cells[..], &[number(moved(at), 2), number(unrelated[at], 2)]].concat()
    };
    let note = if under.is_empty() { String::new() } else { format!("Perturbed is “{under}”.") };
    let columns = ["Layer", "Unchanged", "Perturbed", "Shuffled labels", "CKA", "CKA by chance"];
    let by_layer = |index: usize| Vec::from_iter((0..names.len()).map(|at| value(at, Some(index))));
    let condition = |(index, (place, trials)): (usize, &(usize, Trials))| {
        let cka = Vec::from_iter(alike.iter().map(|layer| layer[index]));
        json!({"id": case.condition(*place), "n": trials.len(), "accuracy": by_layer(index), "cka": cka})
    };
    Ok(Found {
        statement,
        chart: Chart::Plot(plot("The label, and the representation, at each layer", axes, traces)),
        tables: vec![table("Probes and CKA by layer", &note, &columns, (0..names.len()).map(row))],
        values: json!({"layers": names, "control": by_layer(control), "majority": classes.is_ok().then(|| ProbedRun::majority(&sets[0].1)), "cka_by_chance": unrelated, "conditions": Vec::from_iter(sets.iter().enumerate().map(condition))}),
        repair_rows: Vec::new(),
    })
}
