//! What probes keep of a forward pass: one vector for each input at each layer.

use brittle_eval::probe::{ChosenMethods, FEATURES, NULL_ANGLE, Need, OTHERS_ANGLES, ROW_ANGLES};
use brittle_probes::maths::null_space::{Angles, OutputLayer};
use brittle_tensors::device::Compute;
use brittle_tensors::kernels::means;
use brittle_tensors::upload;
use burn::tensor::Tensor;

use crate::Result;
use crate::taps::Tap;

/// The named vectors of one input, in the order of the pass. A reading is made of them.
pub(crate) type NamedVectors = Vec<(String, Vec<f32>)>;

/// Which vectors the chosen probes need. The default is none.
#[derive(Clone, Copy, Default)]
pub(crate) struct WhatToRecord {
    /// What the output layer reads.
    pub features: bool,
    /// The output of every layer.
    pub layers: bool,
    /// The angles between the features and the output layer.
    pub angles: bool,
}

impl WhatToRecord {
    /// For the item at this index of a run, and those that are scored with it.
    pub fn of(methods: &ChosenMethods, index: usize) -> Self {
        let is_watched = methods.watch(index);
        Self {
            features: is_watched,
            layers: is_watched && methods.need(Need::Layers),
            angles: is_watched && methods.need(Need::Angles),
        }
    }
}

/// One batch's vectors, still on the device.
pub(crate) struct Recorder {
    wanted: WhatToRecord,
    inputs: usize,
    /// Each tap's name, with `[inputs, width]`.
    layers: Vec<(String, Tensor<2>)>,
}

impl Recorder {
    pub fn new(wanted: WhatToRecord, inputs: usize) -> Self {
        Self { wanted, inputs, layers: Vec::new() }
    }

    /// Keeps the mean over each input's `rows` of a tap, if it is wanted.
    pub fn record(&mut self, tap: &str, x: &Tensor<2>, rows: impl FnOnce() -> Vec<[u32; 2]>) {
        if tap == FEATURES && self.wanted.features {
            self.layers.push((FEATURES.into(), x.clone()));
        } else if tap == "decoder.output" && self.wanted.features {
            self.layers.push((FEATURES.into(), means(x, &rows(), false)));
        } else if tap.ends_with(|c: char| c.is_ascii_digit()) && self.wanted.layers {
            self.layers.push((tap.into(), means(x, &rows(), false)));
        }
    }

    /// The vectors of each input of each batch.
    pub async fn read(batches: Vec<Self>, compute: &Compute) -> Result<Vec<NamedVectors>> {
        let mut of_every_input = Vec::new();
        for Self { inputs, layers, .. } in batches {
            let mut of_batch = vec![NamedVectors::new(); inputs];
            for (name, layer) in layers {
                let values = compute.read(layer).await?;
                for (vectors, row) in of_batch.iter_mut().zip(values.chunks(values.len() / inputs)) {
                    vectors.push((name.clone(), row.into()));
                }
            }
            of_every_input.extend(of_batch);
        }
        Ok(of_every_input)
    }
}

/// Adds the angles between the features, which are the last of `vectors`, and an output layer.
pub(crate) fn add_angles(vectors: &mut NamedVectors, layer: Option<&OutputLayer>) {
    if let Some(layer) = layer
        && let Some((_, features)) = vectors.last()
        && let Some(Angles { null, rows, others }) = layer.angles(features)
    {
        for (name, angles) in [(NULL_ANGLE, vec![null]), (ROW_ANGLES, rows), (OTHERS_ANGLES, others)] {
            vectors.push((name.into(), angles.into_iter().map(|angle| angle as f32).collect()));
        }
    }
}

/// The weights of each output of a classifier. `pass` runs any one input through a tap.
///
/// The features are replaced by a row of zeros and then by each unit vector. A weight is how far an output's
/// logit for a unit vector is above that for zeros, which is its bias.
pub(crate) async fn output_rows(
    compute: &Compute,
    pass: impl FnOnce(&mut Tap) -> Tensor<2>,
) -> Result<Vec<Vec<f32>>> {
    // [1 + width, outputs]
    let logits = pass(&mut |name, x| {
        if name != FEATURES {
            return x;
        }
        let [_, width] = x.dims();
        let zeros_then_identity = (0..(1 + width) * width).map(|at| f32::from(at / width == 1 + at % width));
        upload(zeros_then_identity.collect(), [1 + width, width], &x.device())
    });
    let [_, outputs] = logits.dims();
    let logits = compute.read(logits).await?;
    let (biases, for_units) = logits.split_at(outputs);
    let row = |output: usize| {
        for_units[output..].iter().step_by(outputs).map(|logit| logit - biases[output]).collect()
    };
    Ok((0..outputs).map(row).collect())
}
