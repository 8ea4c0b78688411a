//! What probes keep of a forward pass: one vector for each input at each layer.

use brittle_eval::probe::{ChosenMethods, FEATURES, NULL_ANGLE, Need, OTHERS_ANGLES, ROW_ANGLES};
use brittle_probes::maths::null_space::{Angles, OutputLayer};
use burn::tensor::Tensor;

use crate::Result;
use crate::device::Compute;
use crate::kernels::{means, upload};
use crate::taps::Tap;

/// The named vectors of one input, of which a reading is made.
pub(crate) type Parts = Vec<(String, Vec<f32>)>;

/// What to record. The default is nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Watch {
    pub features: bool,
    pub layers: bool,
    pub angles: bool,
}

impl Watch {
    /// For the item at this place of a run, and those scored with it.
    pub fn of(methods: &ChosenMethods, index: usize) -> Self {
        let on = |need| methods.watch(index) && methods.need(need);
        Self { features: methods.watch(index), layers: on(Need::Layers), angles: on(Need::Angles) }
    }
}

/// One batch's vectors, still on the device.
pub(crate) struct Recorder {
    watch: Watch,
    inputs: usize,
    layers: Vec<(String, Tensor<2>)>,
}

impl Recorder {
    pub fn new(watch: Watch, inputs: usize) -> Self {
        Self { watch, inputs, layers: Vec::new() }
    }

    /// Keeps the mean over each input's `rows` of a tap, if it is wanted.
    pub fn record(&mut self, tap: &str, x: &Tensor<2>, rows: impl FnOnce() -> Vec<[u32; 2]>) {
        if tap == FEATURES && self.watch.features {
            self.layers.push((FEATURES.into(), x.clone()));
        } else if tap == "decoder.output" && self.watch.features {
            self.layers.push((FEATURES.into(), means(x, &rows(), false)));
        } else if tap.ends_with(|c: char| c.is_ascii_digit()) && self.watch.layers {
            self.layers.push((tap.into(), means(x, &rows(), false)));
        }
    }

    /// The parts of each input of each batch.
    pub async fn read(batches: Vec<Self>, compute: &Compute) -> Result<Vec<Parts>> {
        let mut all = Vec::new();
        for Self { inputs, layers, .. } in batches {
            let mut parts = vec![Parts::new(); inputs];
            for (name, layer) in layers {
                let values = compute.read(layer).await?;
                let vectors = values.chunks(values.len() / inputs);
                parts.iter_mut().zip(vectors).for_each(|(parts, own)| parts.push((name.clone(), own.into())));
            }
            all.extend(parts);
        }
        Ok(all)
    }
}

/// The rows of sequences of these lengths that lie one after another.
pub(crate) fn in_turn(lengths: impl IntoIterator<Item = usize>) -> Vec<[u32; 2]> {
    let next = |end: &mut u32, length: usize| Some([std::mem::replace(end, *end + length as u32), *end]);
    lengths.into_iter().scan(0, next).collect()
}

/// Adds the angles of the features, which are the last part, to an output layer.
pub(crate) fn add_angles(parts: &mut Parts, layer: Option<&OutputLayer>) {
    if let Some(Angles { null, rows, others }) =
        layer.zip(parts.last()).and_then(|(layer, last)| layer.angles(&last.1))
    {
        let named = [(NULL_ANGLE, vec![null]), (ROW_ANGLES, rows), (OTHERS_ANGLES, others)];
        parts.extend(
            named.map(|(name, angles)| (name.into(), angles.into_iter().map(|own| own as f32).collect())),
        );
    }
}

/// The weights of each output of a classifier, found from its logits for no features and for each alone.
/// `pass` runs any input through a tap.
pub(crate) async fn output_rows(
    compute: &Compute,
    pass: impl FnOnce(&mut Tap) -> Tensor<2>,
) -> Result<Vec<Vec<f32>>> {
    let logits = pass(&mut |name, x| {
        let width = x.dims()[1];
        let units = || (0..(1 + width) * width).map(|at| f32::from(at / width == 1 + at % width)).collect();
        if name == FEATURES { upload(units(), [1 + width, width], &x.device()) } else { x }
    });
    let (outputs, logits) = (logits.dims()[1], compute.read(logits).await?);
    let row = |output: usize| {
        logits[outputs + output..].iter().step_by(outputs).map(|own| own - logits[output]).collect()
    };
    Ok((0..outputs).map(row).collect())
}
