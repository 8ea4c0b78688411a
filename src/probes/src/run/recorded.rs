//! From readings to trials. A report is untrusted, so a reading that does not fit is passed over.

use brittle_base::format::capitalize;
use brittle_eval::probe::{FEATURES, NULL_ANGLE, OTHERS_ANGLES, ROW_ANGLES, Reading, SCORES, TENT, WORDS};

use super::ProbedTrial;

const MAX_LAYERS: usize = 256;
const MAX_WIDTH: usize = 16_384;

/// The names and widths of a run's layers, as its first reading has them.
#[derive(Default)]
pub(super) struct Layers(Vec<(String, usize)>);

impl Layers {
    /// Adds a reading to its trial, and returns the weights of any words. It gives the scores only if
    /// it has one for each of `answers`.
    pub fn read(&mut self, reading: Option<&Reading>, answers: usize, trial: &mut ProbedTrial) -> Vec<f32> {
        let mut parts = reading.and_then(Reading::parts).unwrap_or_default();
        let mut take = |name| parts.iter().position(|own| own.0 == name).map(|at| parts.remove(at).1);
        if let Some(scores) = take(SCORES).filter(|scores| scores.len() == answers) {
            trial.scores = scores.into_iter().map(f64::from).collect();
        }
        let repaired = take(TENT).map(|own| own[0].round() as usize).filter(|&own| own < trial.scores.len());
        trial.repaired.extend(repaired.map(|answer| (TENT.into(), answer)));
        trial.null_angle = take(NULL_ANGLE).map(|angle| angle[0].into());
        let [rows, others, words] =
            [ROW_ANGLES, OTHERS_ANGLES, WORDS].map(|name| take(name).unwrap_or_default());
        trial.angles = rows.into_iter().zip(others).map(Into::into).collect();
        let own: Vec<_> = parts.iter().map(|(name, values)| (name.to_string(), values.len())).collect();
        let is_sound = own.len() <= MAX_LAYERS && own.iter().all(|&(_, width)| width <= MAX_WIDTH);
        if self.0.is_empty() && is_sound && own.last().is_some_and(|(name, _)| name == FEATURES) {
            self.0.clone_from(&own);
        }
        if own == self.0 {
            trial.layers = parts.into_iter().map(|(_, values)| values).collect();
        }
        words
    }

    /// Such as "Stage 1" for the tap `stage.0`.
    pub fn titles(&self) -> Vec<String> {
        let title = |(name, _): &(String, usize)| {
            let numbered =
                name.split_once('.').and_then(|(stack, index)| Some((stack, index.parse::<u16>().ok()?)));
            numbered.map_or("Last".into(), |(stack, index)| {
                format!("{:.20} {}", capitalize(stack), u32::from(index) + 1)
            })
        };
        self.0.iter().map(title).collect()
    }
}
