//! TENT for text classifiers. It is given no label.

use brittle_base::model::CONFIG;
use brittle_image::judge::probabilities;
use brittle_text::query::Request;

use crate::files::{ModelFiles, read_json};
use crate::model::Encoded;
use crate::models::dial::Dials;
use crate::models::{self, Loaded};
use crate::tuning::{TENT, Tunable, entropy_slopes};
use crate::{Error, Result, TextModel, packing};

/// The tokens of one pass, all of whose activations are kept for the gradient.
const TOKENS: usize = 256;

impl TextModel {
    /// Loads the copy of a classifier that [`tent`](Self::tent) tunes, from the files that it was loaded from.
    pub async fn load_tunable(&self, files: &impl ModelFiles) -> Result<()> {
        if self.is_classifier() && self.tunable.get().is_none() {
            let (device, dials) = (self.compute().device().clone().autodiff(), Dials::default());
            let config = read_json(files, CONFIG).await?;
            let loading = models::load(&config, files, self.precision, &device, Some(&dials));
            if let Loaded::Classifier(network) = self.compute().guard(loading).await? {
                self.tunable.get_or_init(|| Tunable { network, dials: dials.take() });
            }
        }
        Ok(())
    }

    /// The scores of requests that a classifier can answer, after one step that lowers their mean entropy.
    pub async fn tent(&self, requests: &[Request]) -> Result<Vec<Vec<f32>>> {
        let tunable = self.tunable.get().ok_or_else(|| Error::unsupported("it was not loaded for tuning"))?;
        let asked = self.encode_all(requests)?.into_iter().map(|own| match own {
            Encoded::Classify(text, classes) => Ok((text, classes)),
            _ => Err(Error::unsupported("a text is too long for it")),
        });
        let (texts, classes): (Vec<_>, Vec<_>) = asked.collect::<Result<_>>()?;
        let batches = packing::greedy_groups(Vec::from_iter(&texts), TOKENS, |_, text| text.ids.len());
        let passes =
            || batches.iter().map(|batch| tunable.network.logits(batch, &mut |_, activations| activations));
        let scores =
            |logits: &[f32], classes: &[usize]| Vec::from_iter(classes.iter().map(|&class| logits[class]));
        let mut each = classes.iter();
        let slopes = |logits: &[f32]| {
            let (classes, mut all) = (each.next().expect("each text has a row"), vec![0.0; logits.len()]);
            let own = scores(logits, classes);
            classes
                .iter()
                .zip(entropy_slopes(&own, &probabilities(&own), texts.len()))
                .for_each(|(&class, slope)| all[class] += slope);
            all
        };
        let tuned = async {
            tunable.tune(self.compute(), TENT, passes(), slopes).await?;
            self.compute().read_all(passes().map(|logits| logits.inner()).collect()).await
        };
        let logits = self.compute().guard(tuned).await?;
        Ok(logits
            .chunks(tunable.network.classes.len())
            .zip(&classes)
            .map(|(own, classes)| scores(own, classes))
            .collect())
    }
}
