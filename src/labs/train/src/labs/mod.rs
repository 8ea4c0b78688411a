//! The training of each lab that `brittle_labs_spec::catalog` declares.

mod chomsky;
mod circuits;
mod double_descent;
mod flatness;
mod grokking;
mod large_batch;
mod length;
mod linear_grokking;
mod ood_value;
mod random_labels;
mod redshift;
mod simplicity_bias;
mod spurious_memorization;
mod warm_start;
mod weak_to_strong;
mod xor_overfitting;

use brittle_labs_spec::setting::Settings;
use brittle_tensors::Result;
use brittle_tensors::TensorRng;
use brittle_tensors::device::Compute;
use brittle_tensors::training::UpdateRule;

use crate::readout::Readout;

/// One seed of one run of a lab. Each lab's file has a `start` that makes its own.
pub trait Trial {
    /// Takes the step that follows `taken` others.
    fn step(&mut self, taken: u32, settings: &Settings);

    /// A readout for each of the lab's arms.
    fn measure(&self, settings: &Settings, with_pictures: bool) -> Vec<Readout>;
}

/// Makes the data and the first weights of the lab with this id.
pub async fn start(lab: &str, settings: &Settings, seed: u32, compute: &Compute) -> Result<Box<dyn Trial>> {
    let rng = &TensorRng::new(seed, compute.device());
    Ok(match lab {
        "grokking" if settings.get("model") == "circuits" => Box::new(circuits::start(settings, rng)),
        "grokking" => Box::new(grokking::start(settings, rng)),
        "linear-grokking" => Box::new(linear_grokking::start(settings, rng)),
        "xor-overfitting" => Box::new(xor_overfitting::start(settings, rng)),
        "random-labels" => Box::new(random_labels::start(settings, rng)),
        "simplicity-bias" => Box::new(simplicity_bias::start(settings, rng)),
        "spurious-memorization" => Box::new(spurious_memorization::start(settings, rng)),
        "large-batch" => Box::new(large_batch::start(settings, rng)),
        "warm-start" => Box::new(warm_start::start(settings, rng)),
        "double-descent" => Box::new(double_descent::start(settings, rng)),
        "ood-value" => Box::new(ood_value::start(settings, rng)),
        "flatness" => Box::new(flatness::start(settings, rng)),
        "redshift" => Box::new(redshift::start(settings, rng)),
        "weak-to-strong" => Box::new(weak_to_strong::start(settings, rng, compute).await?),
        "length" => Box::new(length::start(settings, rng)),
        "chomsky" => Box::new(chomsky::start(settings, rng)),
        _ => unreachable!("the plan was checked, and a test starts every lab"),
    })
}

/// AdamW with the lab's `rate`, and its `decay` if it has one.
fn adam(settings: &Settings) -> UpdateRule {
    let decay = if settings.0.contains_key("decay") { settings.number("decay") } else { 0.0 };
    UpdateRule::adam_w(settings.number("rate"), decay)
}

/// Plain gradient descent with the lab's `rate`.
fn descent(settings: &Settings) -> UpdateRule {
    UpdateRule::descent(settings.number("rate"))
}
