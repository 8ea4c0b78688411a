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

use brittle_engine::Result;
use brittle_engine::device::Compute;
use brittle_labs_spec::setting::Settings;

use crate::descent::Rule;
use crate::dice::TensorRng;
use crate::readout::Readout;

/// One seed of one run.
pub trait Trial {
    /// Takes the step that follows `taken` others.
    fn step(&mut self, taken: u32, settings: &Settings);

    /// A readout for each of the lab's arms.
    fn measure(&self, settings: &Settings, with_pictures: bool) -> Vec<Readout>;
}

pub async fn start(lab: &str, settings: &Settings, seed: u32, compute: &Compute) -> Result<Box<dyn Trial>> {
    let dice = &TensorRng::new(seed, compute.device());
    Ok(match lab {
        "grokking" if settings.get("model") == "circuits" => Box::new(circuits::start(dice)),
        "grokking" => Box::new(grokking::start(settings, dice)),
        "linear-grokking" => Box::new(linear_grokking::start(settings, dice)),
        "xor-overfitting" => Box::new(xor_overfitting::start(settings, dice)),
        "random-labels" => Box::new(random_labels::start(settings, dice)),
        "simplicity-bias" => Box::new(simplicity_bias::start(settings, dice)),
        "spurious-memorization" => Box::new(spurious_memorization::start(settings, dice)),
        "large-batch" => Box::new(large_batch::start(settings, dice)),
        "warm-start" => Box::new(warm_start::start(settings, dice)),
        "double-descent" => Box::new(double_descent::start(settings, dice)),
        "ood-value" => Box::new(ood_value::start(settings, dice)),
        "flatness" => Box::new(flatness::start(settings, dice)),
        "redshift" => Box::new(redshift::start(settings, dice)),
        "weak-to-strong" => Box::new(weak_to_strong::start(settings, dice, compute).await?),
        "length" => Box::new(length::start(settings, dice)),
        "chomsky" => Box::new(chomsky::start(settings, dice)),
        _ => unreachable!("the plan was checked, and a test starts every lab"),
    })
}

/// With the lab's `rate`, and its `decay` if it has one.
fn adam(settings: &Settings) -> Rule {
    let decay = if settings.0.contains_key("decay") { settings.number("decay") } else { 0.0 };
    Rule::AdamW { rate: settings.number("rate"), decay }
}

fn descent(settings: &Settings) -> Rule {
    Rule::Descent { rate: settings.number("rate") }
}
