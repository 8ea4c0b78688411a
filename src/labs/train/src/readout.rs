//! An arm's measurements while they are still on the device.

use brittle_engine::device::Compute;
use brittle_engine::{Error, Result};
use brittle_labs_spec::frame::{LabOutcome, LabReading};
use burn::tensor::Tensor;

/// No sound run has a value or a weight this large.
const BLOWN_UP: f32 = 1e15;
/// Nor a loss this large.
const HOPELESS: f64 = 1e6;

type Finish = Box<dyn FnOnce(&[f32], &mut LabReading)>;

/// Tensors, each with what makes part of a reading of its values.
#[derive(Default)]
pub struct Readout {
    tensors: Vec<Tensor<1>>,
    finishes: Vec<Finish>,
    /// What needed no device.
    pub known: LabReading,
}

impl Readout {
    /// Calls `finish` with the tensor's values, after those that were added before.
    pub fn then<const D: usize>(
        &mut self,
        tensor: Tensor<D>,
        finish: impl FnOnce(&[f32], &mut LabReading) + 'static,
    ) {
        self.tensors.push(tensor.reshape([-1]));
        self.finishes.push(Box::new(finish));
    }

    /// The mean of a tensor.
    pub fn value<const D: usize>(&mut self, key: &'static str, tensor: Tensor<D>) {
        self.then(tensor.mean(), move |own, reading| note(reading, key, own[0].into()));
    }

    /// A height for each of `places`.
    pub fn profile<const D: usize>(&mut self, key: &'static str, places: Vec<f64>, heights: Tensor<D>) {
        self.then(heights, move |own, reading| {
            note_profile(reading, key, &places, own.iter().map(|&own| own.into()))
        });
    }

    async fn read(self, compute: &Compute) -> Result<Option<LabReading>> {
        let (sizes, mut reading) = (Vec::from_iter(self.tensors.iter().map(|own| own.dims()[0])), self.known);
        let values = match compute.read(Tensor::cat(self.tensors, 0)).await {
            Ok(values) if values.iter().all(|value| value.abs() < BLOWN_UP) => values,
            Ok(_) | Err(Error::NotFinite) => return Ok(None),
            Err(error) => return Err(error),
        };
        let mut rest = &values[..];
        for (size, finish) in sizes.into_iter().zip(self.finishes) {
            finish(rest.split_off(..size).expect("every tensor was read"), &mut reading);
        }
        let heights = reading.profiles.values().flatten().map(|point| &point[1]);
        let is_finite = heights.chain(reading.values.values()).all(|value| value.is_finite());
        Ok((is_finite && reading.values.get("train_loss").is_none_or(|&loss| loss < HOPELESS))
            .then_some(reading))
    }

    /// Reads one for each arm of a trial.
    pub async fn outcome(arms: Vec<Self>, compute: &Compute) -> Result<LabOutcome> {
        let mut readings = Vec::new();
        for readout in arms {
            match readout.read(compute).await? {
                Some(reading) => readings.push(reading),
                None => return Ok(LabOutcome::Diverged(readings.len())),
            }
        }
        Ok(LabOutcome::Measured(readings))
    }
}

pub fn note(reading: &mut LabReading, key: &str, value: f64) {
    reading.values.insert(key.into(), value);
}

pub fn note_profile(
    reading: &mut LabReading,
    key: &str,
    places: &[f64],
    heights: impl IntoIterator<Item = f64>,
) {
    reading.profiles.insert(key.into(), places.iter().zip(heights).map(|(&x, y)| [x, y]).collect());
}
