//! Whether a model goes by shape or by texture where the two disagree.

use brittle_base::figure::{Share, Table};
use brittle_base::format::{p_value, percent};
use brittle_base::stats::{holm, is_clear};
use brittle_eval::summary::ConditionSummary;
use serde::Serialize;

use super::{sign_test_p, table, with_interval};
use crate::ImageRun;
use crate::run::ImageResults;

/// The answers to images whose shape and texture are of different classes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ShapeBias {
    /// The condition's id.
    pub condition: String,
    /// The condition's title.
    pub title: String,
    /// Answers that named the shape.
    pub shape: usize,
    /// Answers that named the texture.
    pub texture: usize,
    /// Answers that named neither.
    pub neither: usize,
    /// The shape's share of the answers that named either, if there were any.
    pub bias: Option<Share>,
    /// The exact test against an even split, with Holm's correction over the conditions.
    pub p_holm: f64,
}

impl ShapeBias {
    /// One for each condition that has images with conflicting cues.
    pub(super) fn of_run(run: &ImageRun, rows: &[ConditionSummary]) -> Vec<Self> {
        let mut biases: Vec<_> =
            rows.iter().enumerate().filter_map(|(condition, row)| Self::under(run, condition, row)).collect();
        let p_values: Vec<_> = biases.iter().map(|bias| bias.p_holm).collect();
        for (bias, adjusted) in biases.iter_mut().zip(holm(&p_values)) {
            bias.p_holm = adjusted;
        }
        biases
    }

    /// The bias under one condition, as if no other were tested.
    fn under(run: &ImageRun, condition: usize, row: &ConditionSummary) -> Option<Self> {
        let [mut shape, mut texture, mut neither] = [0; 3];
        for result in run.under(condition) {
            let trial = &result.trials[condition];
            match result.gold.zip(trial.rival).filter(|(gold, rival)| gold != rival) {
                Some((gold, _)) if trial.answer == gold => shape += 1,
                Some((_, rival)) if trial.answer == rival => texture += 1,
                Some(_) => neither += 1,
                None => {}
            }
        }
        (shape + texture + neither > 0).then(|| Self {
            condition: row.id.clone(),
            title: row.title(),
            shape,
            texture,
            neither,
            bias: Share::of(shape, shape + texture),
            p_holm: sign_test_p(shape, texture),
        })
    }

    /// The cue that the model clearly prefers, if there is one.
    pub fn preferred_cue(&self) -> Option<&'static str> {
        is_clear(self.p_holm).then_some(if self.shape > self.texture { "shape" } else { "texture" })
    }

    pub(super) fn sentence(&self) -> Option<String> {
        let verdict = match self.preferred_cue() {
            Some(cue) => format!("so it prefers {cue}"),
            None => "which could be an even split".into(),
        };
        Some(format!(
            "Where shape and texture disagreed and it named either, it went by shape {} of the time, \
             {verdict}.",
            percent(self.bias?.value)
        ))
    }

    pub(super) fn table(biases: &[Self]) -> Table {
        let note = "Of the answers that name the shape’s class or the texture’s, the share that name the \
                    shape’s. With no preference it would be 50%.";
        let columns = ["Condition", "Shape", "Texture", "Neither", "Shape bias", "Holm p", "Prefers"];
        table("Shape bias", note, &columns, biases.iter().map(Self::cells))
    }

    fn cells(&self) -> Vec<String> {
        vec![
            self.title.clone(),
            self.shape.to_string(),
            self.texture.to_string(),
            self.neither.to_string(),
            self.bias.map_or("none".into(), with_interval),
            p_value(self.p_holm),
            self.preferred_cue().unwrap_or("neither clearly").into(),
        ]
    }
}
