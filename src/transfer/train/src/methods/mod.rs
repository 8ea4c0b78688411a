//! A model of some rows, by any method. Nothing is selected, and every setting is fixed beforehand.

mod examples;
mod logistic;
mod method;
mod mlp;
mod network;
mod objectives;
mod pseudo_domains;
mod sensitivity;

use std::collections::{BTreeMap, BTreeSet};

use brittle_tensors::{TensorRng, matrix};
use burn::tensor::Tensor;

use self::examples::Examples;
pub(crate) use self::method::LOGISTIC;
use self::method::Method;
use self::network::Network;
use crate::encoder::Encoder;
use crate::recipe::Recipe;
use crate::scores::Answer;

/// The logit of a class that a model never saw.
const UNSEEN_LOGIT: f64 = -1e9;

/// A model, with the encoder that was fitted to the same rows.
pub struct Fitted<'a> {
    pub(crate) encoder: Encoder<'a>,
    /// The class of every row of the data.
    labels: &'a [usize],
    /// How many classes the data has.
    class_count: usize,
    /// The classes that its rows had, in order. It has an output for each.
    seen_classes: Vec<usize>,
    predictor: Predictor,
    rng: TensorRng,
}

#[allow(clippy::large_enum_variant, reason = "a model has one, and it is small beside its weights")]
enum Predictor {
    /// Its rows had only one class.
    Constant,
    Linear(Tensor<2>),
    Network(Network),
}

/// A tensor's values, row by row.
#[allow(clippy::disallowed_methods, reason = "these models are only ever on the CPU")]
pub(crate) fn read<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().try_into_vec().expect("it holds floats")
}

impl<'a> Fitted<'a> {
    /// Trains on `rows`. `labels` and `domain_of` have an entry for every row of the data.
    pub(crate) fn new(
        recipe: &Recipe<'a>,
        rows: &[usize],
        (labels, class_count): (&'a [usize], usize),
        domain_of: &[usize],
        rng: TensorRng,
    ) -> Self {
        let seen_classes: BTreeSet<_> = rows.iter().map(|&row| labels[row]).collect();
        let mut fitted = Self {
            encoder: Encoder::fit(&recipe.features, rows),
            labels,
            class_count,
            seen_classes: seen_classes.into_iter().collect(),
            predictor: Predictor::Constant,
            rng,
        };
        if fitted.seen_classes.len() > 1 {
            let examples = fitted.examples(rows, |row| domain_of[row]);
            fitted.predictor = match Method::with_id(recipe.method) {
                Method::Logistic => Predictor::Linear(logistic::fit(examples, None, &fitted.rng.device)),
                Method::Network(method) => Predictor::Network(Network::fit(&examples, method, &fitted.rng)),
            };
        }
        fitted
    }

    /// Encodes `rows`, leaving out those of a class that it never saw.
    fn examples(&self, rows: &[usize], domain_of: impl Fn(usize) -> usize) -> Examples {
        let mut kept_rows = Vec::new();
        let mut labels = Vec::new();
        let mut domains = BTreeMap::<_, Vec<_>>::new();
        for &row in rows {
            if let Ok(output) = self.seen_classes.binary_search(&self.labels[row]) {
                domains.entry(domain_of(row)).or_default().push(kept_rows.len());
                kept_rows.push(row);
                labels.push(output);
            }
        }
        Examples {
            x: self.encoder.encode(&kept_rows),
            width: self.encoder.width,
            labels,
            classes: self.seen_classes.len(),
            domains: domains.into_values().collect(),
        }
    }

    /// All that it has learned, but for its encoder.
    pub fn weights(&self) -> Vec<f32> {
        match &self.predictor {
            Predictor::Constant => Vec::new(),
            Predictor::Linear(weights) => read(weights.clone()),
            Predictor::Network(network) => network.weights.iter().cloned().flat_map(read).collect(),
        }
    }

    /// Its answers to `rows`, of which there must be at least one.
    pub fn answers(&self, rows: &[usize]) -> Vec<Answer> {
        self.answers_to(rows, self.encoder.encode(rows))
    }

    /// Its answers to rows that are already encoded as `x`.
    pub(crate) fn answers_to(&self, rows: &[usize], x: Vec<f32>) -> Vec<Answer> {
        self.answers_by(&self.predictor, rows, x)
    }

    /// The answers of a copy that was fine-tuned on `local_rows` alone.
    pub(crate) fn answers_after(&self, local_rows: &[usize], rows: &[usize]) -> Vec<Answer> {
        let examples = self.examples(local_rows, |_| 0);
        let fine_tuned = match &self.predictor {
            Predictor::Linear(weights) if !examples.x.is_empty() => {
                Predictor::Linear(logistic::fit(examples, Some(weights), &self.rng.device))
            }
            Predictor::Network(network) if !examples.x.is_empty() => {
                Predictor::Network(network.fine_tuned(&examples, &self.rng))
            }
            _ => return self.answers(rows),
        };
        self.answers_by(&fine_tuned, rows, self.encoder.encode(rows))
    }

    fn answers_by(&self, predictor: &Predictor, rows: &[usize], x: Vec<f32>) -> Vec<Answer> {
        let x = matrix(x, self.encoder.width, &self.rng.device);
        let scores = match predictor {
            Predictor::Constant => vec![0.0; rows.len()],
            Predictor::Linear(weights) => logistic::scores(weights, &x),
            Predictor::Network(network) => read(network.pass(&x).scores),
        };
        let answer = |(&row, scores): (&usize, &[f32])| {
            let mut logits = vec![UNSEEN_LOGIT; self.class_count];
            self.seen_classes.iter().zip(scores).for_each(|(&class, &score)| logits[class] = score.into());
            Answer { row, gold: self.labels[row], logits }
        };
        rows.iter().zip(scores.chunks(self.seen_classes.len())).map(answer).collect()
    }

    /// For each row, what its output layer reads.
    pub(crate) fn features(&self, rows: &[usize]) -> Vec<Vec<f32>> {
        let mut values = self.encoder.encode(rows);
        if let Predictor::Network(network) = &self.predictor {
            values = read(network.pass(&matrix(values, self.encoder.width, &self.rng.device)).features);
        }
        values.chunks(values.len() / rows.len()).map(<[f32]>::to_vec).collect()
    }
}
