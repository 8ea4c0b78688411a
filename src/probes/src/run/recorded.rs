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
    /// Adds a reading to its trial, and returns the weights of any words. It takes the reading's scores only
    /// if there is one for each of the run's `answers`.
    pub fn read(&mut self, reading: Option<&Reading>, answers: usize, trial: &mut ProbedTrial) -> Vec<f32> {
        let mut parts = reading.and_then(Reading::parts).unwrap_or_default();
        let mut take = |wanted| {
            let index = parts.iter().position(|&(name, _)| name == wanted)?;
            Some(parts.remove(index).1)
        };
        if let Some(scores) = take(SCORES).filter(|scores| scores.len() == answers) {
            trial.scores = scores.into_iter().map(f64::from).collect();
        }
        if let Some(answer) = take(TENT).map(|values| values[0].round() as usize)
            && answer < trial.scores.len()
        {
            trial.repaired.insert(TENT.into(), answer);
        }
        trial.null_angle = take(NULL_ANGLE).map(|angle| angle[0].into());
        let [row_angles, others_angles, word_weights] =
            [ROW_ANGLES, OTHERS_ANGLES, WORDS].map(|name| take(name).unwrap_or_default());
        trial.angles = row_angles.into_iter().zip(others_angles).map(Into::into).collect();

        // The parts that remain are layers.
        let shapes: Vec<_> = parts.iter().map(|(name, values)| (name.to_string(), values.len())).collect();
        let is_within_limits =
            shapes.len() <= MAX_LAYERS && shapes.iter().all(|&(_, width)| width <= MAX_WIDTH);
        if self.0.is_empty() && is_within_limits && shapes.last().is_some_and(|(name, _)| name == FEATURES) {
            self.0.clone_from(&shapes);
        }
        if shapes == self.0 {
            trial.layers = parts.into_iter().map(|(_, values)| values).collect();
        }
        word_weights
    }

    /// Each layer's name in a chart, such as "Stage 1" for `stage.0`.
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
