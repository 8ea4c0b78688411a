//! A linear probe at each layer, and how far each layer's representation moves.

use brittle_base::draw::Draws;
use brittle_base::figure::{Axis, Chart, Scale, Share, Table};
use brittle_base::format::percent;
use brittle_base::paper;
use brittle_eval::probe::FITTED_PER_CLASS;
use serde_json::{Value, json};

use crate::maths::linear::{Ridge, centred_gram, cka, cka_by_chance};
use crate::method::{Probe, ProbeInput, ProbeOutput};
use crate::run::{FOLDS, ItemTrial, ProbedRun, TrialSet, in_fold, labels, layer, majority, outside_fold};
use crate::show::{line, number, plot, point, share, share_at, shares, table};

pub static LAYER_PROBE: Probe = Probe {
    id: "layer-probe",
    how_to_read: "Where the perturbed line falls away from the unchanged one, the label is no longer \
                  where that layer kept it; a CKA of 100% means that the layer arranges the items as \
                  before.",
    caveat: "The probe is a ridge classifier with five folds, fitted on unchanged items. A layer is its \
             mean over pixels or tokens, or in a decoder the token before the answer.",
    sources: &[
        paper!("1610.01644", "Understanding intermediate layers using linear classifier probes"),
        paper!("1905.00414", "Similarity of Neural Network Representations Revisited"),
    ],
    examine,
};

/// The indices of the ridge classifiers that are fitted on the true labels and on shuffled ones.
const TRUE_HEAD: usize = 0;
const SHUFFLED_HEAD: usize = 1;

/// What was measured at one layer.
struct Layer<'a> {
    name: &'a str,
    /// The probe's accuracy on each set. It is `None` if no probe was fitted.
    accuracies: Vec<Option<Share>>,
    /// The accuracy on the baseline of a probe that was fitted on shuffled labels.
    control: Option<Share>,
    /// Each set's CKA with the baseline. The baseline's own is `None`.
    ckas: Vec<Option<f64>>,
    /// The CKA that the set in focus would have if its items were paired with the baseline's at random.
    cka_by_chance: Option<f64>,
}

/// Every layer's measures, from the input to the output.
struct Layers<'a> {
    layers: Vec<Layer<'a>>,
    /// The index of the perturbed set that is shown.
    focus: Option<usize>,
    /// Its title, or nothing.
    focus_title: String,
}

fn examine(input: &ProbeInput) -> Result<ProbeOutput, String> {
    let run = input.run;
    let sets = run.feature_sets()?;
    let classes = run.classes_among(&sets[0].trials, FITTED_PER_CLASS);
    let focus = input.focus(&sets);
    // Without classes there is no probe, and without a perturbation there is no CKA.
    if let (Err(why), None) = (&classes, focus) {
        return Err(why.clone());
    }
    let measure = |index: usize| {
        let (accuracies, control) = match &classes {
            Ok(classes) => probe_accuracies(run, &sets, classes, index),
            Err(_) => (vec![None; sets.len()], None),
        };
        let cka_by_chance = focus.and_then(|focus| {
            let trials = &sets[focus].trials;
            cka_by_chance(
                &centred_gram(&layer(&run.baseline_of(trials), index)),
                &centred_gram(&layer(trials, index)),
            )
        });
        Layer { name: &run.layers[index], accuracies, control, ckas: ckas(run, &sets, index), cka_by_chance }
    };
    let layers = Layers {
        layers: (0..run.layers.len()).map(measure).collect(),
        focus,
        focus_title: focus.map(|focus| run.title(sets[focus].condition)).unwrap_or_default(),
    };
    let majority = majority(&sets[0].trials);
    let opening = match &classes {
        Ok(_) => layers.probe_sentences(run.noun, majority).ok_or("The items fall in too few folds.")?,
        Err(why) => format!("No probe was fitted. {why}"),
    };
    Ok(ProbeOutput {
        statement: opening + &layers.movement_sentence().unwrap_or_default(),
        chart: layers.chart(run),
        tables: vec![layers.table()],
        values: layers.values(run, &sets, classes.is_ok().then_some(majority)),
        repair_rows: Vec::new(),
    })
}

/// The cross-validated accuracy on each set of a probe at one layer, and that of its control on the baseline.
/// Both are fitted on the baseline alone.
fn probe_accuracies(
    run: &ProbedRun,
    sets: &[TrialSet],
    classes: &[usize],
    index: usize,
) -> (Vec<Option<Share>>, Option<Share>) {
    let baseline = &sets[0].trials;
    let mut outcomes_by_set = vec![Vec::new(); sets.len()];
    let mut control_outcomes = Vec::new();
    for fold in 0..FOLDS {
        let training = outside_fold(baseline, fold);
        if training.is_empty() {
            continue;
        }
        let true_labels = labels(&training, classes);
        let mut rng = Draws::new(run.seed, &fold.to_string(), "layer-probe");
        let shuffled = rng.sample(true_labels.clone(), true_labels.len());
        let ridge = Ridge::fit(&layer(&training, index), &[&true_labels, &shuffled], classes.len());
        let test = |head: usize, trials: &[ItemTrial]| -> Vec<bool> {
            let tests = in_fold(trials, fold);
            if tests.is_empty() {
                return Vec::new();
            }
            let answers = ridge.predict(head, &layer(&tests, index));
            answers.into_iter().zip(labels(&tests, classes)).map(|(answer, label)| answer == label).collect()
        };
        for (set, outcomes) in sets.iter().zip(&mut outcomes_by_set) {
            outcomes.extend(test(TRUE_HEAD, &set.trials));
        }
        control_outcomes.extend(test(SHUFFLED_HEAD, baseline));
    }
    let accuracy = |outcomes: Vec<bool>| {
        Share::of(outcomes.iter().filter(|&&is_right| is_right).count(), outcomes.len())
    };
    (outcomes_by_set.into_iter().map(accuracy).collect(), accuracy(control_outcomes))
}

/// One layer's CKA between each perturbed set and the same items unchanged.
fn ckas(run: &ProbedRun, sets: &[TrialSet], index: usize) -> Vec<Option<f64>> {
    let baseline = &sets[0].trials;
    let whole_gram = centred_gram(&layer(baseline, index));
    let similarity = |TrialSet { trials, .. }: &TrialSet| {
        let lacks_items = trials.len() < baseline.len();
        let partial_gram = lacks_items.then(|| centred_gram(&layer(&run.baseline_of(trials), index)));
        cka(partial_gram.as_ref().unwrap_or(&whole_gram), &centred_gram(&layer(trials, index)))
    };
    [None].into_iter().chain(sets[1..].iter().map(similarity)).collect()
}

fn value(accuracy: Option<Share>) -> Option<f64> {
    accuracy.map(|accuracy| accuracy.value)
}

impl Layers<'_> {
    fn focus_accuracy(&self, layer: &Layer) -> Option<Share> {
        layer.accuracies[self.focus?]
    }

    fn focus_cka(&self, layer: &Layer) -> Option<f64> {
        layer.ckas[self.focus?]
    }

    /// How well the last layer's probe reads the label, if any fold could be tested.
    fn probe_sentences(&self, noun: &str, majority: f64) -> Option<String> {
        let last = self.layers.last()?;
        let unchanged = last.accuracies[0]?;
        let control = last.control?;
        let perturbed = match self.focus_accuracy(last) {
            Some(accuracy) => format!(", and {} under “{}”", percent(accuracy.value), self.focus_title),
            None => String::new(),
        };
        let intervals = unchanged.interval.zip(control.interval);
        let doubt = if intervals.is_some_and(|([low, _], [_, control_high])| low > control_high) {
            ""
        } else {
            " From the unchanged items that is no clear difference, so the label may not be there to read."
        };
        Some(format!(
            "At the last layer a probe reads the label of {} of unchanged {noun}s{perturbed}. With \
             shuffled labels it gets {}, and the commonest class earns {}.{doubt}",
            percent(unchanged.value),
            percent(control.value),
            percent(majority)
        ))
    }

    /// A sentence, after a space, on the layer that the perturbation moves most.
    fn movement_sentence(&self) -> Option<String> {
        let ckas = self.layers.iter().filter_map(|layer| Some((layer, self.focus_cka(layer)?)));
        let (layer, lowest) = ckas.min_by(|(_, a), (_, b)| a.total_cmp(b))?;
        Some(format!(
            " Under “{}” the representation moves most at “{}” (CKA {}, where items paired at random give \
             {}).",
            self.focus_title,
            layer.name,
            number(lowest, 2),
            number(layer.cka_by_chance, 2)
        ))
    }

    fn chart(&self, run: &ProbedRun) -> Chart {
        let accuracy_trace = |label: &str, accuracy_at: &dyn Fn(&Layer) -> Option<Share>| {
            let marks = self.layers.iter().enumerate().filter_map(|(index, layer)| {
                let accuracy = accuracy_at(layer)?;
                Some(share_at(index as f64, accuracy, format!("{}: {}", layer.name, share(accuracy.value))))
            });
            line(label, marks)
        };
        let cka_marks = self.layers.iter().enumerate().filter_map(|(index, layer)| {
            let cka = self.focus_cka(layer)?;
            Some(point([index as f64, cka], format!("{}: {}", layer.name, number(cka, 2))))
        });
        let traces = vec![
            accuracy_trace("Probe, unchanged", &|layer| layer.accuracies[0]),
            accuracy_trace(&format!("Probe, {}", self.focus_title), &|layer| self.focus_accuracy(layer)),
            line("CKA, unchanged with perturbed", cka_marks),
            accuracy_trace("Probe, shuffled labels", &|layer| {
                Some(Share { interval: None, ..layer.control? })
            }),
        ];
        let axes =
            [Axis::new("Layer", Scale::Names(run.layers.clone())), shares("Accuracy of the probe, and CKA")];
        Chart::Plot(plot("The label, and the representation, at each layer", axes, traces))
    }

    fn table(&self) -> Table {
        let cells = |layer: &Layer| {
            vec![
                layer.name.into(),
                share(value(layer.accuracies[0])),
                share(value(self.focus_accuracy(layer))),
                share(value(layer.control)),
                number(self.focus_cka(layer), 2),
                number(layer.cka_by_chance, 2),
            ]
        };
        let note = self.focus.map(|_| format!("Perturbed is “{}”.", self.focus_title)).unwrap_or_default();
        let columns = ["Layer", "Unchanged", "Perturbed", "Shuffled labels", "CKA", "CKA by chance"];
        table("Probes and CKA by layer", &note, &columns, self.layers.iter().map(cells))
    }

    fn values(&self, run: &ProbedRun, sets: &[TrialSet], majority: Option<f64>) -> Value {
        let by_layer =
            |figure: &dyn Fn(&Layer) -> Option<f64>| -> Vec<_> { self.layers.iter().map(figure).collect() };
        let condition = |(index, set): (usize, &TrialSet)| {
            json!({
                "id": run.id(set.condition),
                "n": set.trials.len(),
                "accuracy": by_layer(&|layer| value(layer.accuracies[index])),
                "cka": by_layer(&|layer| layer.ckas[index]),
            })
        };
        let conditions: Vec<_> = sets.iter().enumerate().map(condition).collect();
        json!({
            "layers": run.layers,
            "control": by_layer(&|layer| value(layer.control)),
            "majority": majority,
            "cka_by_chance": by_layer(&|layer| layer.cka_by_chance),
            "conditions": conditions,
        })
    }
}
