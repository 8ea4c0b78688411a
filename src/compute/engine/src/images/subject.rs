//! One image under one condition.

use brittle_image::album::{Content, Photo};
use brittle_image::judge::{AnswerRule, probabilities};
use brittle_image::message::{ModelView, ViewRequest, data_url};
use brittle_image::overlay::overlay;
use brittle_image::result::ImageTrial;
use brittle_image::spec::ImageCondition;
use brittle_pixels::perturb::ApplyToImage;
use brittle_pixels::{Noise, Picture};

use super::{Classifier, PhotoSource, picture};
use crate::Result;
use crate::files::ModelFiles;

/// An image, and what the model sees of it unchanged.
pub(super) struct Subject<'a> {
    pub photo: &'a Photo,
    pub picture: Picture,
    pub seed: u32,
    pub judge: &'a AnswerRule,
}

/// What a trial keeps of its perturbation: its edit and its rival.
pub(super) type Notes = (Option<String>, Option<usize>);

impl Subject<'_> {
    pub async fn under(
        &self,
        condition: Option<ImageCondition>,
        model: &Classifier<impl ModelFiles>,
    ) -> Result<(Picture, Notes)> {
        let (Self { photo, picture, judge, .. }, plain) = (self, (None, self.judge.gold(self.photo.rival)));
        let Some(ImageCondition { perturbation, level }) = condition else {
            return Ok((picture.clone(), plain));
        };
        let noise = &mut Noise::new(self.seed, &photo.id, perturbation.id);
        Ok(match (perturbation.apply, photo.content) {
            (ApplyToImage::Pixels(apply), _) => (apply(picture, level, noise), plain),
            (ApplyToImage::Scene(apply), Content::Scene(scene)) => {
                let edited = apply(&scene, level, noise);
                (edited.scene.draw(picture.width), (Some(edited.edit), judge.gold(edited.rival)))
            }
            (ApplyToImage::Scene(_), Content::Stored(_)) => unreachable!("a plan refuses that"),
            (ApplyToImage::Attack(attack), _) => {
                let target = match judge.gold(photo.label) {
                    Some(gold) => gold,
                    None => {
                        ImageTrial::of(
                            &judge.scores(&model.logits(std::slice::from_ref(picture)).await?[0]),
                            None,
                        )
                        .answer
                    }
                };
                (model.attack(picture, (attack, level), (judge, target), noise).await?, plain)
            }
        })
    }
}

impl<F: ModelFiles> Classifier<F> {
    /// What it sees of an image unchanged, or what follows "skipped, because".
    pub async fn picture(&self, photo: &Photo, photos: &impl PhotoSource) -> Result<Picture, String> {
        picture(photo, photos, self.framing).await
    }

    /// One image under one condition, with the very pixels that a run has. `picture` is it unchanged.
    pub async fn look(
        &self,
        ViewRequest { photo, condition, seed, judge, explain }: &ViewRequest,
        picture: Picture,
    ) -> Result<ModelView> {
        let subject = Subject { photo, picture, seed: *seed, judge };
        let (picture, _) = subject.under(condition.as_deref().and_then(ImageCondition::find), self).await?;
        let shares = probabilities(&judge.scores(&self.logits(std::slice::from_ref(&picture)).await?[0]));
        let mut top: Vec<_> = shares.into_iter().enumerate().collect();
        top.sort_by(|a, b| b.1.total_cmp(&a.1));
        top.truncate(5);
        let map = if *explain { Some(self.explain(&picture, judge, top[0].0).await?) } else { None };
        Ok(ModelView {
            explained: map.map(|map| data_url(&overlay(&picture, &map))),
            picture: data_url(&picture),
            top,
        })
    }
}
