//! An arm's measurements while they are still on the device.

use brittle_labs_spec::reading::{LabOutcome, LabReading};
use brittle_tensors::device::Compute;
use brittle_tensors::{Error, Result};
use burn::tensor::Tensor;

/// A run has diverged if any value that is read is this large.
const DIVERGED_VALUE: f32 = 1e15;
/// It has also diverged if its training loss is this large.
const DIVERGED_LOSS: f64 = 1e6;

/// Adds to a reading, given a tensor's values.
type Recorder = Box<dyn FnOnce(&[f32], &mut LabReading)>;

/// Tensors that will be read together, each with the function that makes part of a reading from it.
#[derive(Default)]
pub struct Readout {
    tensors: Vec<Tensor<1>>,
    recorders: Vec<Recorder>,
    /// The part of the reading that needs no device, such as a theory's prediction.
    pub from_host: LabReading,
}

impl Readout {
    /// Calls `record` with the tensor's values, after the functions that were added before.
    pub fn when_read<const D: usize>(
        &mut self,
        tensor: Tensor<D>,
        record: impl FnOnce(&[f32], &mut LabReading) + 'static,
    ) {
        self.tensors.push(tensor.reshape([-1]));
        self.recorders.push(Box::new(record));
    }

    /// Records the mean of a tensor. It replaces any earlier value with this key.
    pub fn value<const D: usize>(&mut self, key: &'static str, tensor: Tensor<D>) {
        self.when_read(tensor.mean(), move |mean, reading| note(reading, key, mean[0].into()));
    }

    /// Records a curve, with one of `heights` for each of `xs`.
    pub fn profile<const D: usize>(&mut self, key: &'static str, xs: Vec<f64>, heights: Tensor<D>) {
        self.when_read(heights, move |heights, reading| {
            note_profile(reading, key, &xs, heights.iter().copied().map(f64::from))
        });
    }

    /// Gives `None` if the arm has diverged.
    async fn read(self, compute: &Compute) -> Result<Option<LabReading>> {
        let sizes: Vec<_> = self.tensors.iter().map(|tensor| tensor.dims()[0]).collect();
        let values = match compute.read(Tensor::cat(self.tensors, 0)).await {
            Ok(values) if values.iter().all(|value| value.abs() < DIVERGED_VALUE) => values,
            Ok(_) | Err(Error::NotFinite) => return Ok(None),
            Err(error) => return Err(error),
        };
        let mut reading = self.from_host;
        let mut unrecorded = &values[..];
        for (size, record) in sizes.into_iter().zip(self.recorders) {
            record(unrecorded.split_off(..size).expect("every tensor was read"), &mut reading);
        }
        let heights = reading.profiles.values().flatten().map(|[_, height]| height);
        let is_finite = heights.chain(reading.values.values()).all(|value| value.is_finite());
        let has_sound_loss = reading.values.get("train_loss").is_none_or(|&loss| loss < DIVERGED_LOSS);
        Ok((is_finite && has_sound_loss).then_some(reading))
    }

    /// Reads the readout of each arm of a trial, and stops at the first arm that has diverged.
    pub async fn outcome(arms: Vec<Self>, compute: &Compute) -> Result<LabOutcome> {
        let mut readings = Vec::new();
        for (arm, readout) in arms.into_iter().enumerate() {
            match readout.read(compute).await? {
                Some(reading) => readings.push(reading),
                None => return Ok(LabOutcome::Diverged(arm)),
            }
        }
        Ok(LabOutcome::Measured(readings))
    }
}

pub fn note(reading: &mut LabReading, key: &str, value: f64) {
    reading.values.insert(key.into(), value);
}

pub fn note_profile(reading: &mut LabReading, key: &str, xs: &[f64], heights: impl IntoIterator<Item = f64>) {
    reading.profiles.insert(key.into(), xs.iter().zip(heights).map(|(&x, y)| [x, y]).collect());
}
