//! Runs tiny models of each architecture, and compares their answers with those of transformers and timm.

use brittle_pixels::decode;
use brittle_tensors::device::Compute;
use brittle_text::query::{Mode, Request};
use serde::Deserialize;

use crate::files::{ModelFiles, read_whole};
use crate::images::Classifier;
use crate::{Error, ModelReply, Result, TextModel};

/// How far a log-likelihood or a logit may be from the reference's.
const TOLERANCE: f32 = 0.005;

/// An input, and what the reference gives for it.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Golden {
    Language {
        prompt: String,
        continuations: Vec<String>,
        loglikelihoods: Vec<f32>,
        written: String,
        max_tokens: u32,
    },
    Classes {
        prompt: String,
        continuations: Vec<String>,
        logits: Vec<f32>,
    },
    /// The picture is among the model's files.
    Picture {
        picture: String,
        logits: Vec<f32>,
    },
}

impl Golden {
    /// The largest difference from the reference's scores. It fails if that is too large, or if the model
    /// writes another text.
    pub async fn run(&self, files: impl ModelFiles, compute: &Compute) -> Result<f32> {
        let request = |prompt: &String, continuations: &Vec<String>, mode| {
            [Request { prompt: prompt.clone(), continuations: continuations.clone(), mode, pair: None }]
        };
        let (scores, expected) = match self {
            Self::Language { prompt, continuations, loglikelihoods, written, max_tokens } => {
                let model = TextModel::load(&files, compute).await?;
                let mode = Mode::Write { until: Vec::new(), max_tokens: *max_tokens };
                let replies = model.reply(&request(prompt, &Vec::new(), mode)).await?;
                if replies != [Some(ModelReply::Text(written.clone()))] {
                    return Err(Error::SelfTest("it wrote another text".into()));
                }
                (model.score(&request(prompt, continuations, Mode::Score)).await?.remove(0), loglikelihoods)
            }
            Self::Classes { prompt, continuations, logits } => {
                let model = TextModel::load(&files, compute).await?;
                (model.score(&request(prompt, continuations, Mode::Classify)).await?.remove(0), logits)
            }
            Self::Picture { picture, logits } => {
                let photo = decode(&read_whole(&files, picture).await?)
                    .map_err(|error| Error::file(picture, error))?;
                let model = Classifier::load(files, compute).await?;
                (model.logits(&[photo.framed(model.framing())]).await?.pop(), logits)
            }
        };
        let scores = scores.filter(|scores| scores.len() == expected.len());
        let scores = scores.ok_or_else(|| Error::SelfTest("scores are missing".into()))?;
        let difference = scores.iter().zip(expected).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        if difference > TOLERANCE {
            return Err(Error::SelfTest(format!("a score was off by {difference}")));
        }
        Ok(difference)
    }
}
