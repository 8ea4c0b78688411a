//! A set of images at hand. The user's files are read in place, and never copied.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use brittle_base::data::mapping::Mapping;
use brittle_base::data::{DataRef, Source};
use brittle_image::album::{Album, Content, Photo, SCENES, Stored};
use brittle_image::message::{ImageJob, ImageTask, Indexed, THUMBNAIL};
use brittle_pixels::Picture;
use gloo::file::{Blob, ObjectUrl};

use crate::app::Intake;

pub struct Set {
    pub pin: DataRef,
    /// The hash by which an old link pins the same files.
    pub earlier_sha256: Option<String>,
    /// What it was read from, unless it is built in.
    pub intake: Option<Intake>,
    pub album: Album,
    /// The ids of the images that can be shown without a model.
    pub samples: Vec<String>,
    /// What the album's stretches are of.
    blobs: Vec<Blob>,
    thumbnails: RefCell<HashMap<String, Rc<Picture>>>,
    /// Of the stretches that workers were told about. A URL holds no bytes.
    urls: RefCell<HashMap<String, ObjectUrl>>,
}

impl PartialEq for Set {
    fn eq(&self, other: &Self) -> bool {
        self.pin == other.pin
    }
}

impl Set {
    pub fn scenes() -> Self {
        let album = Album::scenes();
        let samples = album.photos.iter().take(12).map(|photo| photo.id.clone()).collect();
        let pin = album.pin(Source::Builtin, SCENES, Mapping::default());
        Self {
            pin,
            earlier_sha256: None,
            intake: None,
            album,
            samples,
            blobs: Vec::new(),
            thumbnails: RefCell::default(),
            urls: RefCell::default(),
        }
    }

    pub fn new(pin: DataRef, intake: Intake, indexed: Indexed, blobs: Vec<Blob>) -> Self {
        let pictures = indexed.pictures();
        let samples = pictures.iter().map(|(id, _)| id.clone()).collect();
        let thumbnails =
            RefCell::new(pictures.into_iter().map(|(id, picture)| (id, picture.into())).collect());
        let Indexed { album, earlier_sha256, .. } = indexed;
        Self {
            pin,
            earlier_sha256,
            intake: Some(intake),
            album,
            samples,
            blobs,
            thumbnails,
            urls: RefCell::default(),
        }
    }

    /// Whether it is what `pin` stands for, under any name.
    pub fn is(&self, pin: &DataRef) -> bool {
        self.pin.source == pin.source
            && (self.pin.sha256 == pin.sha256 || self.earlier_sha256.as_ref() == Some(&pin.sha256))
    }

    pub fn photo(&self, id: &str) -> Option<&Photo> {
        self.album.photos.iter().find(|photo| photo.id == id)
    }

    /// That of a sample, or of any scene.
    pub fn thumbnail(&self, photo: &Photo) -> Option<Rc<Picture>> {
        let mut known = self.thumbnails.borrow_mut();
        if let Content::Scene(scene) = photo.content {
            known.entry(photo.id.clone()).or_insert_with(|| scene.draw(THUMBNAIL).into());
        }
        known.get(&photo.id).cloned()
    }

    /// The task, with where a worker finds its images.
    pub fn job(&self, id: u32, task: ImageTask) -> ImageJob {
        let photos = match &task {
            ImageTask::Train(training) => &training.photos,
            ImageTask::Score(_, _, photos, _) => photos,
            ImageTask::Look(look) => std::slice::from_ref(&look.photo),
        };
        let mut known = self.urls.borrow_mut();
        let url = |photo: &Photo| {
            let Content::Stored(Stored { file, start, length, .. }) = photo.content else { return None };
            let url = known
                .entry(photo.id.clone())
                .or_insert_with(|| self.blobs[file].slice(start, start + length).into());
            Some((photo.id.clone(), url.to_string()))
        };
        ImageJob { id, urls: photos.iter().filter_map(url).collect(), task }
    }
}
