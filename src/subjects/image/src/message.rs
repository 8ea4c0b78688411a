//! What the page and its workers say to each other about images.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use brittle_base::data::DataRef;
use brittle_base::data::mapping::Mapping;
use brittle_eval::export::Document;
use brittle_pixels::Picture;
use serde::{Deserialize, Serialize};

use crate::album::{Album, Photo};
use crate::judge::AnswerRule;
use crate::plan::TrainingSet;
use crate::result::PhotoResult;
use crate::{ImageExperiment, ImageRun};

/// Work for the engine.
#[derive(Debug, Serialize, Deserialize)]
pub struct ImageJob {
    /// Comes back with every reply.
    pub id: u32,
    /// What to do.
    pub task: ImageTask,
    /// For each stored image of the task, its id and the URL of its bytes.
    pub urls: Vec<(String, String)>,
}

/// What the engine can do with images.
#[derive(Debug, Serialize, Deserialize)]
pub enum ImageTask {
    /// Trains the small CNN, which comes before anything else that it does. There is no reply.
    Train(TrainingSet),
    /// Scores each image under every condition. The first has this place in the run.
    Score(Box<ImageExperiment>, AnswerRule, Vec<Photo>, usize),
    /// Shows one image under one condition.
    Look(Box<ViewRequest>),
}

/// One image to be shown with the model's answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ViewRequest {
    /// The image.
    pub photo: Photo,
    /// A condition's id, or else the image is unchanged.
    pub condition: Option<String>,
    /// The experiment's.
    pub seed: u32,
    /// How answers are found.
    pub judge: AnswerRule,
    /// Whether to find where the model looked, which takes a gradient.
    pub explain: bool,
}

/// What the engine gives.
#[derive(Debug, Serialize, Deserialize)]
pub enum ImageReply {
    /// For each image of [`ImageTask::Score`].
    Scored(PhotoResult),
    /// For [`ImageTask::Look`]; or what follows "skipped, because".
    Seen(Result<ModelView, String>),
}

/// What a model saw, and made of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelView {
    /// The very pixels, as a data URL.
    pub picture: String,
    /// The five likeliest answers, with their probabilities.
    pub top: Vec<(usize, f32)>,
    /// Grad-CAM for the first of them, laid over the picture, as a data URL.
    pub explained: Option<String>,
}

/// Work for the clerk. Any files travel beside it.
#[derive(Serialize, Deserialize)]
pub enum ImageFileRequest {
    /// Opens reports, or else reads the images of this name with this mapping. They may be those that an
    /// experiment pins.
    OpenImages(String, Mapping, Option<Box<DataRef>>),
    /// Opens reports.
    ImageReports,
    /// As [`Examine`](brittle_text::file_requests::TextFileRequest::Examine) does for text.
    ExamineImages(Vec<ImageRun>, usize, String),
    /// As [`Compare`](brittle_text::file_requests::TextFileRequest::Compare) does for text.
    CompareImages(Vec<ImageRun>),
    /// Writes the runs of an experiment, with links to the page at this address.
    WriteImages(Document, Box<ImageExperiment>, Vec<ImageRun>, String),
    /// Writes a row for each class under each condition, as CSV.
    WriteClasses(Vec<ImageRun>),
}

/// What the clerk makes of the files that it is given.
#[derive(Serialize, Deserialize)]
pub enum Opened {
    /// A set of images. What was unpacked travels beside it.
    Album(Indexed),
    /// Each report's experiment, with its runs, of which it may have none.
    Reports(Vec<(ImageExperiment, Vec<ImageRun>)>),
}

/// A set of images that was read.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Indexed {
    /// The set.
    pub album: Album,
    /// Some of its images, small and square, for previews: each one's id, and its [`Picture::rgb`] in base64.
    pub thumbnails: Vec<(String, String)>,
    /// The hash by which the experiment pins these files, if it is from when their labels were read otherwise.
    pub earlier_sha256: Option<String>,
}

/// The side of a thumbnail.
pub const THUMBNAIL: usize = 224;

/// A picture as an `img` element can show it.
pub fn data_url(picture: &Picture) -> String {
    format!("data:image/png;base64,{}", STANDARD.encode(picture.png()))
}

impl Indexed {
    /// Adds a square of [`THUMBNAIL`] pixels.
    pub fn add_thumbnail(&mut self, id: &str, picture: &Picture) {
        self.thumbnails.push((id.into(), STANDARD.encode(&picture.rgb)));
    }

    /// Each thumbnail with its image's id.
    pub fn pictures(&self) -> Vec<(String, Picture)> {
        let picture = |(id, text): &(String, String)| {
            Some((
                id.clone(),
                Picture { width: THUMBNAIL, height: THUMBNAIL, rgb: STANDARD.decode(text).ok()? },
            ))
        };
        self.thumbnails.iter().filter_map(picture).collect()
    }
}
