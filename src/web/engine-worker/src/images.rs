//! Jobs on images.

use std::collections::HashMap;

use brittle_base::message::Event;
use brittle_base::model::ModelCard;
use brittle_engine::device::Compute;
use brittle_engine::images::{Classifier, ImageEvaluation, PhotoSource};
use brittle_image::album::{Photo, Stored};
use brittle_image::message::{ImageJob, ImageReply, ImageTask, ViewRequest};
use brittle_image::plan::{SMALL_CNN, TrainingSet};
use brittle_pixels::Picture;
use js_sys::Uint8Array;
use wasm_bindgen::JsValue;
use web_sys::Response;

use crate::jobs::Host;
use crate::store::Blobs;
use crate::{Failure, post, scope, settle};

pub struct Images {
    compute: Compute,
    /// The small CNN is absent until it is trained.
    model: Option<Classifier<Blobs>>,
    /// The image that was last looked at, so that a slider need not decode it again.
    last: Option<(Photo, Picture)>,
}

/// The blob URL of each image, by its id.
pub struct Urls(pub HashMap<String, String>);

pub enum Work {
    Score(Box<ImageEvaluation>),
    Look(Box<ViewRequest>),
}

/// The bytes behind a blob URL.
pub async fn fetch(url: &str) -> Option<Vec<u8>> {
    let response: Response = settle(scope().fetch_with_str(url)).await.ok()?;
    Some(Uint8Array::new(&settle::<JsValue>(response.array_buffer().ok()?).await.ok()?).to_vec())
}

impl PhotoSource for Urls {
    async fn read(&self, id: &str, _: Stored) -> Result<Vec<u8>, String> {
        let read = async { fetch(self.0.get(id)?).await };
        Ok(read.await.ok_or("its file has changed or moved since it was chosen")?)
    }
}

impl Images {
    pub async fn load(card: &ModelCard, files: Blobs, compute: Compute) -> Result<Self, Failure> {
        let model =
            if card.model.id == SMALL_CNN { None } else { Some(Classifier::load(files, &compute).await?) };
        Ok(Self { compute, model, last: None })
    }

    async fn train(&mut self, training: &TrainingSet, urls: &Urls) -> Result<(), Failure> {
        let mut told = None;
        let tell = |share: f64| {
            let done = (share * 99.0) as u32;
            if told.replace(done) != Some(done) {
                post(&Event::Training(done));
            }
        };
        self.model = Some(Classifier::train(training, urls, &self.compute, tell).await?);
        post(&Event::Training(100));
        Ok(())
    }
}

impl Host for Images {
    type ImageJob = ImageJob;
    type Rest = (Work, Urls);
    type ImageReply = ImageReply;

    async fn start(
        &mut self,
        ImageJob { id, task, urls }: ImageJob,
    ) -> Result<Option<(u32, Self::Rest)>, Failure> {
        let urls = Urls(urls.into_iter().collect());
        let work = match task {
            ImageTask::Train(training) => return self.train(&training, &urls).await.map(|()| None),
            ImageTask::Score(experiment, judge, photos, first) => {
                let run = ImageEvaluation::new(experiment.conditions()?, experiment.seed, judge, photos);
                Work::Score(run.with_methods(experiment.methods(), first).into())
            }
            ImageTask::Look(look) => Work::Look(look),
        };
        Ok(Some((id, (work, urls))))
    }

    async fn step(
        &mut self,
        (work, urls): Self::Rest,
    ) -> Result<(Vec<ImageReply>, Option<Self::Rest>), Failure> {
        match (work, &self.model) {
            (_, None) => Err("The small CNN has not been trained.".into()),
            (Work::Score(mut run), Some(model)) => {
                let replies = run
                    .step(model, &urls)
                    .await?
                    .into_iter()
                    .map(|own| ImageReply::Scored(own.result))
                    .collect();
                Ok((replies, (!run.is_done()).then_some((Work::Score(run), urls))))
            }
            (Work::Look(look), Some(model)) => {
                let picture = match self.last.take().filter(|(photo, _)| *photo == look.photo) {
                    Some((_, picture)) => Ok(picture),
                    None => model.picture(&look.photo, &urls).await,
                };
                self.last = picture.clone().ok().map(|picture| (look.photo.clone(), picture));
                let sight = match picture {
                    Ok(picture) => Ok(model.look(&look, picture).await?),
                    Err(why) => Err(why),
                };
                Ok((vec![ImageReply::Seen(sight)], None))
            }
        }
    }
}
