//! A model of some rows, by any method. Nothing is selected, and every setting is fixed beforehand.

mod logistic;
mod network;
mod objectives;
mod pseudo_domains;
mod sensitivity;

use std::collections::{BTreeMap, BTreeSet};

use brittle_labs_train::dice::{TensorRng, matrix};
use burn::tensor::Tensor;

use self::network::Network;
use crate::case::Recipe;
use crate::encoder::Encoder;
use crate::scores::Answer;

/// The one method that draws nothing.
pub(crate) const LOGISTIC: &str = "logistic";
/// The logit of a class that a model never saw.
const UNSEEN: f64 = -1e9;

/// A model, with the encoder of its own rows.
pub struct Fitted<'a> {
    pub(crate) encoder: Encoder<'a>,
    targets: (&'a [usize], usize),
    /// Those that it saw, in order.
    classes: Vec<usize>,
    head: Head,
    dice: TensorRng,
}

#[allow(clippy::large_enum_variant, reason = "a model has one, and it is small beside its weights")]
enum Head {
    /// It saw one class.
    Constant,
    Linear(Tensor<2>),
    Network(Network),
}

/// Encoded rows.
struct Examples {
    x: Vec<f32>,
    width: usize,
    /// Each below `classes`.
    labels: Vec<usize>,
    classes: usize,
    /// The places of each domain's rows.
    domains: Vec<Vec<usize>>,
}

#[allow(clippy::disallowed_methods, reason = "these models are only ever on the CPU")]
pub(crate) fn read<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().try_into_vec().expect("it holds floats")
}

impl<'a> Fitted<'a> {
    pub(crate) fn new(
        recipe: &Recipe<'a>,
        rows: &[usize],
        targets: (&'a [usize], usize),
        domain_of: &[usize],
        dice: TensorRng,
    ) -> Self {
        let classes = Vec::from_iter(BTreeSet::from_iter(rows.iter().map(|&row| targets.0[row])));
        let mut own = Self {
            encoder: Encoder::fit(&recipe.features, rows),
            targets,
            classes,
            head: Head::Constant,
            dice,
        };
        if own.classes.len() > 1 {
            let examples = own.examples(rows, |row| domain_of[row]);
            own.head = match recipe.method {
                LOGISTIC => Head::Linear(logistic::fit(examples, None, &own.dice.device)),
                method => Head::Network(Network::fit(&examples, method, &own.dice)),
            };
        }
        own
    }

    /// Without those of a class that it never saw.
    fn examples(&self, rows: &[usize], domain_of: impl Fn(usize) -> usize) -> Examples {
        let known = rows
            .iter()
            .filter_map(|&row| Some((row, self.classes.binary_search(&self.targets.0[row]).ok()?)));
        let ((rows, labels), mut domains) = (known.unzip::<_, _, Vec<_>, _>(), BTreeMap::<_, Vec<_>>::new());
        rows.iter().enumerate().for_each(|(at, &row)| domains.entry(domain_of(row)).or_default().push(at));
        let (x, width) = (self.encoder.encode(&rows), self.encoder.width);
        Examples { x, width, labels, classes: self.classes.len(), domains: domains.into_values().collect() }
    }

    /// All that it has learned, but for its encoder.
    pub fn weights(&self) -> Vec<f32> {
        match &self.head {
            Head::Constant => Vec::new(),
            Head::Linear(weights) => read(weights.clone()),
            Head::Network(network) => network.weights.iter().cloned().flat_map(read).collect(),
        }
    }

    /// For at least one row.
    pub fn answers(&self, rows: &[usize]) -> Vec<Answer> {
        self.answer(&self.head, rows, self.encoder.encode(rows))
    }

    /// The same from rows that are encoded already.
    pub(crate) fn answers_to(&self, rows: &[usize], x: Vec<f32>) -> Vec<Answer> {
        self.answer(&self.head, rows, x)
    }

    /// The same after training on from its weights, on the rows of `local` alone.
    pub(crate) fn answers_after(&self, local: &[usize], rows: &[usize]) -> Vec<Answer> {
        let examples = self.examples(local, |_| 0);
        let head = match &self.head {
            Head::Linear(weights) if !examples.x.is_empty() => {
                Head::Linear(logistic::fit(examples, Some(weights), &self.dice.device))
            }
            Head::Network(network) if !examples.x.is_empty() => {
                Head::Network(network.tuned(&examples, &self.dice))
            }
            _ => return self.answers(rows),
        };
        self.answer(&head, rows, self.encoder.encode(rows))
    }

    fn answer(&self, head: &Head, rows: &[usize], x: Vec<f32>) -> Vec<Answer> {
        let x = matrix(x, self.encoder.width, &self.dice.device);
        let scores = match head {
            Head::Constant => vec![0.0; rows.len()],
            Head::Linear(weights) => logistic::scores(weights, &x),
            Head::Network(network) => read(network.pass(&network.weights, &x).scores),
        };
        let answer = |(&row, own): (&usize, &[f32])| {
            let mut logits = vec![UNSEEN; self.targets.1];
            self.classes.iter().zip(own).for_each(|(&class, &score)| logits[class] = score.into());
            Answer { row, gold: self.targets.0[row], logits }
        };
        rows.iter().zip(scores.chunks(self.classes.len())).map(answer).collect()
    }

    /// For each row, what its output layer reads.
    pub(crate) fn features(&self, rows: &[usize]) -> Vec<Vec<f32>> {
        let mut all = self.encoder.encode(rows);
        if let Head::Network(network) = &self.head {
            all = read(
                network.pass(&network.weights, &matrix(all, self.encoder.width, &self.dice.device)).features,
            );
        }
        all.chunks(all.len() / rows.len()).map(<[f32]>::to_vec).collect()
    }
}
